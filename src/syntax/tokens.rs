//! Cuts text into just enough pieces to find comments, quotes and matching brackets.

use super::{MOST_PROBLEMS, is_top_level};
use crate::diagnostic::{Problem, Span};

const QUOTES: [char; 8] = ['"', '\'', '`', '“', '”', '„', '‘', '’'];
pub const BREAKS: [char; 2] = ['\n', '\r'];
const TAB_WIDTH: usize = 4;

/// A word or number, a quoted text, or any other single character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// Of its line, in columns.
    pub indent: usize,
    pub starts_line: bool,
    pub flaw: Option<Flaw>,
}

/// What keeps a statement from the grammar. A flaw can cause those listed after it, so the least is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    OpenQuote,
    WrongQuote,
    /// A closing bracket of the wrong kind for the one opened here.
    WrongCloser(u32),
    Unclosed,
    Unopened,
    Semicolon,
    /// A `then` or `else` that starts a line no deeper than its statement.
    Shallow,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self, base: usize) -> Span {
        Span { start: base + self.start, end: base + self.end() }
    }

    /// Whether a statement cannot end with this.
    pub fn wants_more(&self) -> bool {
        JOINING_WORDS.contains(&self.text) || self.text.ends_with(JOINERS)
    }

    pub fn problem(&self, base: usize) -> Option<Problem> {
        let (text, span) = (self.text, self.span(base));
        let opener = Span { end: span.start + 1, ..span };
        Some(match self.flaw? {
            Flaw::OpenQuote => {
                Problem::error(opener, "this quote is never closed").help("end the text with `\"` on the same line")
            }
            Flaw::WrongQuote => Problem::error(span, "text needs straight double quotes")
                .help(format!("write `\"{}\"`", text.trim_matches(QUOTES))),
            Flaw::WrongCloser(at) => Problem::error(span, format!("this `{text}` is closed by the wrong bracket"))
                .also(Span { start: base + at as usize, end: base + at as usize + 1 }, "closed here")
                .help(format!("close it with `{}`", partner(text))),
            Flaw::Unclosed => Problem::error(span, format!("this `{text}` is never closed"))
                .help(format!("add the matching `{}`", partner(text))),
            Flaw::Unopened => Problem::error(span, format!("this `{text}` closes nothing"))
                .help(format!("remove it, or add the matching `{}`", partner(text))),
            Flaw::Shallow => Problem::error(span, format!("this `{text}` is cut off from its `if`"))
                .help("indent it deeper than the line that the statement starts on"),
            Flaw::Semicolon => Problem::error(span, "`;` cannot stand inside brackets")
                .help("separate values with `,`; a matrix is a list of rows, as in `[[1, 0], [0, 1]]`"),
        })
    }
}

/// The words that a value must follow.
pub const JOINING_WORDS: [&str; 7] = ["and", "or", "not", "if", "then", "else", "in"];
/// The last characters of the comma and of the operators written as symbols.
pub const JOINERS: [char; 12] = [',', '+', '-', '*', '/', '%', '^', '=', '<', '>', ':', '.'];

fn partner(bracket: &str) -> &'static str {
    match bracket {
        "(" => ")",
        ")" => "(",
        "[" => "]",
        "]" => "[",
        _ => "}",
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Wider than the grammar's words, so that no name is cut into a keyword.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blank(c) || QUOTES.contains(&c))
}

fn length_until(text: &str, stop: impl Fn(char) -> bool) -> usize {
    text.find(stop).unwrap_or(text.len())
}

/// The tokens of `text`, and a problem for each comment in another language's style.
pub fn scan(text: &str, base: usize) -> (Vec<Token<'_>>, Vec<Problem>) {
    let (mut tokens, mut problems) = (Vec::<Token>::new(), Vec::new());
    let (mut start, mut indent, mut starts_line) = (0, 0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let mut foreign_comment = |mark: &str| {
            if problems.len() < MOST_PROBLEMS {
                let span = Span { start: base + start, end: base + start + mark.len() };
                problems.push(not_a_comment(span, mark));
            }
        };
        start += match first {
            '\n' | '\r' => {
                (indent, starts_line) = (0, true);
                1
            }
            _ if is_blank(first) => {
                if starts_line && first != '\u{feff}' {
                    indent += if first == '\t' { TAB_WIDTH - indent % TAB_WIDTH } else { 1 };
                }
                first.len_utf8()
            }
            '/' if rest.starts_with("//") => length_until(rest, |c| BREAKS.contains(&c)),
            '/' if rest.starts_with("/*") => {
                foreign_comment("/*");
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            }
            '#' if !is_color(&rest[1..], tokens.last()) => {
                foreign_comment("#");
                length_until(rest, |c| BREAKS.contains(&c))
            }
            _ => {
                let (length, flaw) = match first {
                    _ if QUOTES.contains(&first) => quoted(rest, first),
                    _ if is_word(first) => (length_until(rest, |c| !is_word(c)), None),
                    _ => (first.len_utf8(), None),
                };
                tokens.push(Token { text: &rest[..length], start, indent, starts_line, flaw });
                starts_line = false;
                length
            }
        };
    }
    match_brackets(&mut tokens);
    (tokens, problems)
}

pub fn not_a_comment(span: Span, mark: &str) -> Problem {
    Problem::error(span, format!("`{mark}` does not start a comment")).help("start each line of a comment with `//`")
}

/// Whether what follows a `#` is meant as a colour, even a malformed one.
fn is_color(after: &str, previous: Option<&Token>) -> bool {
    let word = &after[..length_until(after, |c| !is_word(c))];
    let value_is_due = previous.is_none_or(|token| token.wants_more() || matches!(token.text, "(" | "["));
    !word.is_empty() && (value_is_due || word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The length of the text that `rest` opens with.
fn quoted(rest: &str, quote: char) -> (usize, Option<Flaw>) {
    let (opening, inside) = (quote.len_utf8(), &rest[quote.len_utf8()..]);
    let closed_by = |quotes: &[char]| {
        let (at, last) = inside.char_indices().find(|(_, c)| quotes.contains(c) || BREAKS.contains(c))?;
        quotes.contains(&last).then_some(opening + at + last.len_utf8())
    };
    if quote == '"'
        && let Some(length) = closed_by(&['"'])
    {
        return (length, None);
    }
    // An open quote stops short of brackets, which most likely belong to the code around it.
    let open = || opening + length_until(inside, |c| BREAKS.contains(&c) || ")]{}".contains(c));
    match closed_by(&QUOTES) {
        Some(length) => (length, Some(Flaw::WrongQuote)),
        None => (open(), Some(if quote == '"' { Flaw::OpenQuote } else { Flaw::WrongQuote })),
    }
}

/// Whether `tokens` start a line with a declaration, and not with a mere name such as `wall` or `force`.
pub fn declares(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    let is_name = || second.text.starts_with(is_word) && !second.wants_more() && second.text != "for";
    first.starts_line && is_top_level(first.text) && (second.text == "{" || is_name())
}

/// Flaws each `(`, `)`, `[` and `]` that has no partner. No pair reaches across a brace or into a declaration.
fn match_brackets(tokens: &mut [Token]) {
    let mut open: Vec<usize> = Vec::new();
    for at in 0..tokens.len() {
        if declares(&tokens[at..]) {
            open.clear();
        }
        match tokens[at].text {
            "(" | "[" => {
                tokens[at].flaw = Some(Flaw::Unclosed);
                open.push(at);
            }
            closer @ (")" | "]") => {
                let mut innermost = open.iter().rev().take(2);
                if let Some(skipped) = innermost.position(|&opener| tokens[opener].text == partner(closer)) {
                    let index = open.len() - 1 - skipped;
                    tokens[open[index]].flaw = None;
                    open.truncate(index);
                } else {
                    tokens[at].flaw = Some(Flaw::Unopened);
                    if let Some(opener) = open.pop() {
                        tokens[opener].flaw = Some(Flaw::WrongCloser(tokens[at].start as u32));
                    }
                }
            }
            "{" | "}" => open.clear(),
            _ => {}
        }
    }
}
