//! Huge, deep and mangled text gets a tree or a refusal, never a panic or a long wait.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::outline::Outline;
use super::{SCENARIOS, bound, parse_expression, parse_file};
use crate::diagnostic::Problem;

fn refusal(text: &str) -> Option<String> {
    bound(text, parse_file).err().map(|errors| errors[0].message().into())
}

#[test]
fn nesting_is_limited() {
    for (open, close) in [("(", ")"), ("[", "]"), ("f(a: ", ")"), ("m[", "]"), ("[1 for i in -", "]")] {
        let nested = |depth, core| format!("let x = {}{core}{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(refusal(&nested(64, "1")), None);
        assert_eq!(refusal(&nested(64, "1 +")).unwrap(), format!("expected a value, found `{close}`"));
        assert_eq!(refusal(&nested(65, "1")).unwrap(), "brackets nest more than 64 deep");
        assert!(refusal(&open.repeat(50_000)).unwrap().ends_with("is never closed"));
    }
    let blocks = |depth| format!("render {{{}{}}}", "if a {".repeat(depth), "}".repeat(depth));
    assert_eq!(refusal(&blocks(63)), None);
    assert_eq!(refusal(&blocks(50_000)).unwrap(), "brackets nest more than 64 deep");
}

#[test]
fn chains_are_limited() {
    let links = [("1 + ", ""), ("2 ^ ", ""), ("-", ""), ("not ", ""), ("", ".x"), ("", "[0]")];
    for (before, after) in links.into_iter().chain([("if a then 1 else ", ""), ("if ", " then 1 else 2")]) {
        let chain = |length| format!("let x = {}a{}", before.repeat(length), after.repeat(length));
        Outline::default().file(&parse_file(&chain(499), 0).unwrap());
        for length in [500, 20_000] {
            assert_eq!(refusal(&chain(length)).unwrap(), "this expression is more than 500 operations deep");
        }
    }
    let sum = " + 1".repeat(300);
    assert!(refusal(&format!("let x = f([(a{sum})]){sum}")).is_some());
}

#[test]
fn long_texts() {
    assert_eq!(refusal(&format!("param x = [{}]", "1.5, ".repeat(100_000))), None);
    assert_eq!(refusal(&format!("render {{ if a {{}}{} }}", " else if a {}".repeat(20_000))), None);
    assert_eq!(refusal(&" ".repeat((4 << 20) + 1)).unwrap(), "the text is larger than 4 MiB");
    for junk in ["x\n", "(\n", "# a\n", "“", "} ", "world {\n", "a"] {
        assert!(refusal(&junk.repeat(100_000)).unwrap().len() < 100);
    }
}

const PIECES: &str = "( ) [ ] { } , ; : = . .. - -> + ^ < \" “ ' # #f /* // if then else for in not let var next \
                      species react nothing x 1 1x 2deg é ° × 速 \n \r \t \u{a0} \u{feff} \u{0} \u{301}";

fn mangled() -> impl Strategy<Value = String> {
    let piece = select(PIECES.split(' ').chain(["", " "]).collect::<Vec<_>>());
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, piece), 1..12);
    let texts = SCENARIOS.into_iter().chain(["", "f(a, b: [1])", "render { if a {} else {} }", "var a = 1, next: 2"]);
    (select(texts.collect::<Vec<_>>()), edits).prop_map(|(text, edits)| {
        let mut text = text.to_owned();
        for (at, removed, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + removed), piece);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 3000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mangled_text_gives_sound_spans(text in mangled()) {
        let mut outline = Outline::default();
        let file = parse_file(&text, 9).map(|file| outline.file(&file));
        let expr = parse_expression(&text, 9).map(|expr| outline.expr(&expr));
        for problems in [file, expr].into_iter().filter_map(Result::err) {
            prop_assert!(!problems.is_empty());
            let described = format!("{problems:?}");
            prop_assert!(!described.contains("cannot be read"), "the grammar refused it");
            outline.spans.extend(problems.iter().flat_map(Problem::spans));
        }
        for span in outline.spans {
            prop_assert!(text.get(span.start - 9..span.end - 9).is_some(), "{:?}", span);
        }
    }
}
