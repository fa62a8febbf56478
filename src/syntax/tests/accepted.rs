//! Text that parses, and the tree it gives.

use super::outline::Outline;
use super::{SCENARIOS, bound, parse_expression, parse_file};

/// Formatting must not change it.
fn outline(text: &str) -> String {
    let outline = |text: &str| {
        let declarations = bound(text, parse_file).unwrap_or_else(|errors| panic!("{text}: {}", errors[0]));
        Outline::default().file(&declarations)
    };
    let written = outline(text);
    assert_eq!(outline(&crate::editor::format(text).unwrap()), written);
    written
}

#[test]
fn expressions() {
    let cases = [
        ("[9, .5, 1e-3, 1_000, 2E+2, 16777217]", "[9, 0.5, 0.001, 1000, 200, 16777217]"),
        ("[45deg, 22.5deg, 1e-2rad]", "[45.00deg, 22.50deg, 0.57deg]"),
        ("[800x600, 200x200x200, 2.5x4, (3, 4,)]", "[<800, 600>, <200, 200, 200>, <2.5, 4>, <3, 4>]"),
        ("[#f80, #F808]", "[#[255, 136, 0, 255], #[255, 136, 0, 136]]"),
        ("#ff880080", "#[255, 136, 0, 128]"),
        ("f(\"a // (b's #\\\", true)", "f(\"a // (b's #\\\", <true>)"),
        ("[0..n, 1..2.5, -45deg..45deg, .1 .. .5]", "[(0..n), (1..2.5), ((-45.00deg)..45.00deg), (0.1..0.5)]"),
        ("a - b - c * d % e / f", "((a - b) - (((c * d) % e) / f))"),
        ("-a^2 + 2^-1 * a^b^c", "((-(a ^ 2)) + ((2 ^ (-1)) * (a ^ (b ^ c))))"),
        ("-a * --b", "((-a) * (-(-b)))"),
        ("a or not b < c + 1 and d", "(a or ((not (b < (c + 1))) and d))"),
        ("(a <= b) != (c>=-d)", "((a <= b) != (c >= (-d)))"),
        ("x * if c then 1 else 2 + 3", "(x * (c ? 1 : (2 + 3)))"),
        ("if a then if b then 1 else 2 else if c then 3 else 4", "(a ? (b ? 1 : 2) : (c ? 3 : 4))"),
        ("if a or b then 1 else 2..5", "(((a or b) ? 1 : 2)..5)"),
        ("-m[i, j].x + f()[0]", "((-m[i][j].x) + f()[0])"),
        ("[i * i\nfor i in 0..n]", "[(i * i) for i in (0..n)]"),
        ("min(if a then r else 1, over: s, else: 0,)", "min((a ? r : 1), over: s, else: 0)"),
        ("in_disc(index, iffy, order, notes, truer)", "in_disc(index, iffy, order, notes, truer)"),
        ("größe + 速度 + _a1 + e\u{301}in", "(((größe + 速度) + _a1) + e\u{301}in)"),
        (" [] // none\n", "[]"),
    ];
    for (text, expected) in cases {
        let expr = bound(text, parse_expression).unwrap_or_else(|errors| panic!("{text}: {}", errors[0]));
        assert_eq!(Outline::default().expr(&expr), expected);
    }
}

#[test]
fn statements() {
    let cases = [
        ("die; forward -1;; forward .5", "die(); forward((-1)); forward(0.5)"),
        ("forward (a + b) * 2; forward(a) * 2", "forward(((a + b) * 2)); forward((a * 2))"),
        ("forward(1); die(); deposit(trail, 5)", "forward(1); die(); deposit(trail, 5)"),
        ("steer(trail, distance: 9); blur (box: 3)", "steer(trail, distance: 9); blur(box: 3)"),
        ("move(1, 0); move (1, 0); draw [a, b]", "move(<1, 0>); move(<1, 0>); draw([a, b])"),
        ("count: count; from: \"a\"; var render = 0", "count: count; from: \"a\"; var render = 0"),
        ("x -= 1; a[kind].x *= 2; letter = 1; wall /= 2", "x -= 1; a[kind].x *= 2; letter = 1; wall /= 2"),
        ("if a { die } else if b {} else { let c = 1 }", "if a {die()} else if b {} else {let c = 1}"),
        ("if a\n{\n}\n// or\nelse\n{\n}\niffy 1", "if a {} else {}; iffy(1)"),
        ("steer a, // why\n\n  turn: 1,\n  width:\n  2\ndie", "steer(a, turn: 1, width: 2); die()"),
        ("x =\n  a +\n  b and\n  c", "x = ((a + b) and c)"),
        ("x = if a\n  then 1\n  else\n    2\ndie", "x = (a ? 1 : 2); die()"),
        ("move (\n1\n,\n2\n)\n  die", "move(<1, 2>); die()"),
    ];
    for (text, expected) in cases {
        assert_eq!(outline(&format!("render {{\n{text}\n}}")), format!("render {{{expected}}}"));
    }
}

#[test]
fn declarations() {
    let cases = [
        ("", ""),
        ("param x = 9 in 1..40; param force = 1", "param x = 9 in (1..40); param force = 1"),
        ("var peak = 0,\n  next: max(peak, n)", "var peak = 0 next max(peak, n)"),
        ("fn f() = 1; fn g(a, b,) = a", "fn f() = 1; fn g(a, b) = a"),
        ("let length = 1; measure measure = 2", "let length = 1; measure measure = 2"),
        ("species wall {}\nsubstrate dot[n + 1]\n{\n}", "species wall[] {}; substrate dot[(n + 1)] {}"),
        ("world { size: 8x8x8 }", "world {size: <8, 8, 8>}"),
        ("react nothing -> nothing_much, rate: 4", "react(rate: 4) [] -> [nothing_much]"),
        ("react a[0]+b->nothing", "react() [a[0] b] -> []"),
        ("react a + b ->\n  a, once: true { first.e += 2 }", "react(once: <true>) [a b] -> [a]{first.e += 2}"),
        ("force on: a, from: b; wall (x - 1) > 2", "force(on: a, from: b); wall(((x - 1) > 2))"),
    ];
    for (text, expected) in cases {
        assert_eq!(outline(text), expected);
    }
}

#[test]
fn spans_cover_what_was_written() {
    let text = "react a -> b[1] , when: ( x ) * -y.z  { if c { die  } else { } }";
    let mut outline = Outline::default();
    outline.file(&parse_file(text, 7).unwrap());
    let spanned: Vec<_> = outline.spans.iter().map(|span| &text[span.start - 7..span.end - 7]).collect();
    let expected = "a|b[1]|b|1|react a -> b[1] , when: ( x ) * -y.z|react|when|( x ) * -y.z|( x )|-y.z|y.z|y|z|\
                    react|c|if|die|die|else";
    assert_eq!(spanned.join("|"), expected);
}

#[test]
fn scenarios_read_the_same_from_any_editor() {
    for text in SCENARIOS.into_iter().chain(["let a = 1 +\n  2\n"]) {
        let variants = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace("  ", "\t"),
            text.replace(' ', "\u{a0}"),
            format!("\u{feff}{}", text.trim_end()),
        ];
        for variant in variants {
            assert_eq!(outline(&variant), outline(text));
        }
    }
}
