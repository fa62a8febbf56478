//! What `format` makes of a text.

use morphogen::editor::format;
use morphogen::{Error, Scenario, Settings, Simd, Simulation};

use crate::determinism::BUSY;
use crate::diagnostics::cases;
use crate::gallery::scenarios_in;
use crate::harness::*;
use crate::manual::snippets;

#[track_caller]
fn assert_formats(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let expected = format!("{expected}\n");
        assert_eq!(format(text).unwrap(), expected);
        assert_eq!(format(&expected).unwrap(), expected);
    }
}

#[test]
fn spaces() {
    assert_formats(&[
        ("param  a=1e-3 in - 1 .. 2", "param a = 1e-3 in -1..2"),
        ("param a = .2 in .1 .. .5", "param a = .2 in .1 .. .5"),
        ("let a=-b ^ -2*( c--d )%f (x,y :2 ,) . x [ 0 ]", "let a = -b^-2 * (c - -d) % f(x, y: 2,).x[0]"),
        (
            "let a=if(b<=1)and not(c)then[1]else[i for i in(0..2)]",
            "let a = if (b <= 1) and not (c) then [1] else [i for i in (0..2)]",
        ),
        ("fn f (a,b)=min(a,else:#F80)", "fn f(a, b) = min(a, else: #F80)"),
        ("var é=0,next:\"a  //b;\"", "var é = 0, next: \"a  //b;\""),
        (
            "world{size:800x600;;seed:1_000;};substrate s [ 2 ]{}",
            "world { size: 800x600; seed: 1_000 }\nsubstrate s[2] { }",
        ),
        ("react a [0]+b->nothing,rate:1{first . e+=2}", "react a[0] + b -> nothing, rate: 1 { first.e += 2 }"),
        (
            "render{forward-1;forward - .5;draw[a,b];a [0]-=1}",
            "render { forward -1; forward -.5; draw [a, b]; a[0] -= 1 }",
        ),
        ("render{deposit( a,5 );deposit   (a,5)}", "render { deposit(a, 5); deposit (a, 5) }"),
    ]);
}

#[test]
fn lines() {
    assert_formats(&[
        ("\n\n  let a = 1\n\n\n\n\tlet b = 2 ;\n\n", "let a = 1\n\nlet b = 2"),
        (
            "render\n{\n\nif a\n{ die }\nelse\n{ a; b\nc }\n\n}",
            "render {\n  if a { die } else {\n    a; b\n    c\n  }\n}",
        ),
        (
            "render { steer a,\n b,\n       c; x = 1 +\n        2 }",
            "render {\n  steer a,\n    b,\n    c\n  x = 1 +\n    2\n}",
        ),
        ("let a = if b\n      then 1\n else 2", "let a = if b\n  then 1\n  else 2"),
        ("let a = f(\n1, g([\n2\n]),\n)", "let a = f(\n  1, g([\n    2\n  ]),\n)"),
        ("react a ->\n b, rate: 1 {\nfirst.e = 1 }", "react a ->\n  b, rate: 1 {\n  first.e = 1\n}"),
    ]);
    assert_eq!(format(" \n;\n").unwrap(), "");
}

#[test]
fn matrices_are_lined_up() {
    assert_formats(&[
        ("let m = [\n[1,-0.5],//a\n[-1,2],\n]", "let m = [\n  [ 1, -0.5],   //a\n  [-1,    2],\n]"),
        ("let m = [(1,0),\n(10,a+b)]", "let m = [( 1,     0),\n         (10, a + b)]"),
        ("let m = [[ 1, 0], [-1,  0]]", "let m = [[1, 0], [-1, 0]]"),
        ("let m = [\n[1],\n[10, 2]]", "let m = [\n  [1],\n  [10, 2]]"),
    ]);
}

#[test]
fn comments_keep_their_places() {
    assert_formats(&[
        ("  // a  \n\n\n//b", "// a\n\n//b"),
        ("let a = 1 // a\nlet bc = 2 // b", "let a = 1   // a\nlet bc = 2   // b"),
        ("let a=1    // a\nlet b=2\nlet cde=3  // c", "let a = 1     // a\nlet b = 2\nlet cde = 3   // c"),
        ("let a=1 // a\n        // b\n// c", "let a = 1   // a\n            // b\n// c"),
        (
            "render // a\n{ // b\n\n// c\ndie; // d\n\n// e\n\n}",
            "render   // a\n{   // b\n  // c\n  die   // d\n\n  // e\n}",
        ),
        (
            "render {\nif a { }\n// or\nelse { }\nb 1,\n// c\n 2\n}",
            "render {\n  if a { }\n  // or\n  else { }\n  b 1,\n    // c\n    2\n}",
        ),
    ]);
}

fn read(path: &std::path::PathBuf) -> String {
    std::fs::read_to_string(path).unwrap().replace('\r', "")
}

/// The gallery, the manual's snippets, the cases of the diagnostics, and a scenario with a little of everything.
pub fn corpus() -> Vec<String> {
    let pages = std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|path| path.is_file()).collect();
    pages.sort();
    let mut texts: Vec<String> = scenarios_in("scenarios").iter().map(read).collect();
    texts.extend(pages.iter().flat_map(|page| snippets(&read(page))).map(|snippet| snippet.1));
    for file in scenarios_in("tests/suite/cases").iter().map(read) {
        texts.extend(cases(&file).map(|case| case.split_once('\n').unwrap().1.to_owned()));
    }
    texts.push(BUSY.into());
    texts
}

/// The same scenario with other blanks, breaks and comments. It knows only the rules that the manual gives.
fn scrambled(text: &str, dice: &mut Dice) -> String {
    let (mut out, mut brackets) = (String::new(), 0);
    let unit = dice.pick(&[" ", "\t", "    ", "\u{a0}"]);
    for line in text.lines() {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        let indent = unit.repeat(code.len() - code.trim_start().len());
        // After a break, a statement that starts on the deeper line would have to run on deeper still.
        let may_wrap = !code.contains([';', '{']);
        let (letters, mut is_quoted): (Vec<char>, _) = (code.trim().chars().collect(), false);
        out += &indent;
        for (at, &letter) in letters.iter().enumerate() {
            let (last, next) = (letters[at.saturating_sub(1)], *letters.get(at + 1).unwrap_or(&' '));
            is_quoted ^= letter == '"';
            brackets += i32::from(!is_quoted && "([".contains(letter)) - i32::from(!is_quoted && ")]".contains(letter));
            let wrap = format!("{}\n{indent}{}", dice.pick(&["", "", " // x", "  // y\n\n//z"]), unit.repeat(20));
            let is_optional = ",:=*{};".contains(last) || "=*{}".contains(next);
            match (letter, dice.below(6)) {
                _ if is_quoted => out.push(letter),
                (' ', 0) if brackets > 0 || may_wrap && ",+*=".contains(last) => out += &wrap,
                (' ', 0..3) if is_optional => {}
                (' ', 3) => out += " \t ",
                ('(' | '[', 0) => out += &format!("{letter}{wrap}"),
                (')' | ']', 0) => out += &format!("{wrap}{letter}"),
                ('{' | ';', 0 | 1) => out += &format!("{letter}\n{indent}"),
                ('{' | '}', 2) if at > 0 => out += &format!("\n{indent}{letter}"),
                (')' | ']' | ',' | '^' | ':' | ';', 3) => out += &format!(" {letter} "),
                _ => out.push(letter),
            }
        }
        out +=
            &format!("{}{comment}\n{}", unit.repeat(dice.below(3)), dice.pick(&["", "", "", "\n", " \n\n", "// w\n"]));
    }
    out.replace('\n', dice.pick(&["\n", "\n", "\r\n", "\r"]))
}

fn comments(text: &str) -> Vec<&str> {
    text.split(['\n', '\r']).filter_map(|line| Some(line[line.find("//")?..].trim_end())).collect()
}

fn letters(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || letter == ';', "")
}

#[test]
fn any_layout_settles_at_once_and_loses_nothing() {
    let sound: Vec<String> = corpus().into_iter().filter(|text| format(text).is_ok()).collect();
    assert!(sound.len() > 150, "only {} texts parse", sound.len());
    for (seed, original) in seeds(3 * sound.len() as u64).zip(sound.iter().cycle()) {
        let text = scrambled(original, &mut Dice(seed));
        let once = format(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(format(&once).unwrap(), once, "from\n{text}");
        assert_eq!((comments(&once), letters(&once)), (comments(&text), letters(&text)));
        assert!(!once.contains('\t') && once.split(['\n', '\r']).all(|line| line == line.trim_end()), "{once}");
    }
}

/// The digest after a step, or else how many faults there are.
fn outcome(text: &str) -> Result<u64, usize> {
    let scenario = Scenario::compile(&in_repository("scenarios/any.rd"), text, &Settings::default());
    let digest = scenario.and_then(|scenario| {
        let mut simulation = Simulation::new(&scenario, &cpu(1, Simd::Auto))?;
        simulation.advance(1).and_then(|()| simulation.digest())
    });
    digest.map_err(|error| if let Error::Scenario(faults) = error { faults.len() } else { 0 })
}

/// A scenario with small worlds and crowds: each whole number is cut to its first two digits.
fn shrunk(text: &str) -> String {
    let cut = |word: &str| match word.split('x').all(|side| side.replace('_', "").parse::<u64>().is_ok()) {
        true => word.split('x').map(|side| &side[..side.len().min(2)]).collect::<Vec<_>>().join("x"),
        false => word.to_owned(),
    };
    let in_word = |letter: char| letter.is_alphanumeric() || "_#.".contains(letter);
    let words = text.split_inclusive(|letter| !in_word(letter));
    words
        .map(|it| it.split_at(it.trim_end_matches(|letter| !in_word(letter)).len()))
        .map(|it| cut(it.0) + it.1)
        .collect()
}

#[test]
fn no_digest_changes() {
    let mut digests = 0;
    // A run that is stopped has no digest, and may take long to find that out.
    let texts = corpus().into_iter().filter(|text| !text.contains("^ stop: "));
    for (original, seed) in texts.map(|text| shrunk(&text)).zip(0..).filter(|(text, _)| format(text).is_ok()) {
        let formatted = format(&scrambled(&original, &mut Dice(seed))).unwrap();
        let before = outcome(&original);
        assert_eq!(outcome(&formatted), before, "{formatted}");
        digests += usize::from(before.is_ok());
    }
    assert!(digests > 70, "only {digests} texts ran");
}

#[test]
fn far_columns_do_not_multiply_the_size() {
    let name = "a".repeat(5000);
    let text = format!("let {name} = [[{name}, 1], // a\n{}]", "[1, 1], // b\n".repeat(5000));
    assert!(format(&text).unwrap().len() < 2 * text.len());
}
