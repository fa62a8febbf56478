//! Mistakes and their exact reports, from `refused.txt`.
//!
//! A case is a text followed by its reports, each `>> line | spanned text | message | hint`. A blank line ends it.

use super::{bound, parse_expression, parse_file};
use crate::diagnostic::Diagnostic;

fn reports<T>(result: Result<T, Vec<Diagnostic>>) -> String {
    let report = |error: &Diagnostic| {
        let (line, hint) = (error.position().unwrap().0, error.hint().unwrap());
        format!(">> {line} | {} | {error} | {hint}", error.excerpt())
    };
    result.err().unwrap_or_default().iter().map(report).collect::<Vec<_>>().join("\n")
}

#[test]
fn files() {
    for case in include_str!("refused.txt").replace('\r', "").trim_end().split("\n\n") {
        let (text, expected) = case.split_at(case.find(">> ").unwrap_or(case.len()));
        assert_eq!(reports(bound(text, parse_file)), expected, "{text}");
    }
}

#[test]
fn lone_expressions() {
    let cases = [
        ("", ">> 1 |  | expected a value | write a number, such as `1`"),
        ("(1", ">> 1 | ( | this `(` is never closed | add the matching `)`"),
        ("1 2", ">> 1 | 2 | unexpected `2` | give one value"),
        ("1; 2", ">> 1 | 2 | unexpected `2` | give one value"),
        ("1\u{200b}", ">> 1 | \u{200b} | unexpected character U+200B | delete it, or retype it as plain text"),
    ];
    for (text, expected) in cases {
        assert_eq!(reports(bound(text, parse_expression)), expected);
    }
}
