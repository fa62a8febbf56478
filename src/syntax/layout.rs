//! Decides which line breaks end a statement, which takes the indentation that a grammar cannot compare.
//!
//! The result is a text of the same length, so offsets carry over. Comments and other line breaks become spaces, and
//! so does any statement whose quotes or brackets are reported here.

use super::tokens::{Flaw, Token, declares, scan};
use super::{MOST_BYTES, MOST_NESTING, MOST_PROBLEMS};
use crate::diagnostic::Problem;

/// A word, a quoted text or a single sign, and what it is a part of. Each is given by its place among the others.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub text: &'a str,
    pub start: usize,
    /// The first of its statement or declaration.
    pub statement: usize,
    /// The innermost `(`, `[` or `{` that it stands in, or that it closes.
    pub within: Option<usize>,
}

impl Placed<'_> {
    pub fn range(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The shape of a text that may be half written. It ends early where the text passes a limit.
pub fn skim(text: &str) -> Vec<Placed<'_>> {
    let (mut placed, mut brackets) = (Vec::<Placed>::new(), Vec::new());
    lay_out(if text.len() > MOST_BYTES { "" } else { text }, 0, |layout, token| {
        let index = |known: Token| placed.partition_point(|it| it.start < known.start);
        let statement = index(layout.statement.map_or(token, |it| it.first));
        if placed.last().is_some_and(|last| last.statement != statement) || matches!(token.text, "{" | "}") {
            brackets.clear();
        }
        let within = brackets.last().copied().or_else(|| layout.blocks.last().map(|block| index(block.0)));
        match token.text {
            "(" | "[" if brackets.len() < MOST_NESTING => brackets.push(placed.len()),
            ")" | "]" => drop(brackets.pop()),
            _ => {}
        }
        placed.push(Placed { text: token.text, start: token.start, statement, within });
    });
    placed
}

/// The text as the grammar reads it, and the problems that kept anything out of it.
pub fn tidy(text: &str, base: usize) -> (String, Vec<Problem>) {
    lay_out(text, base, |_, _| {})
}

fn lay_out<'a>(text: &'a str, base: usize, mut meet: impl FnMut(&Layout<'a>, Token<'a>)) -> (String, Vec<Problem>) {
    let (tokens, problems) = scan(text, base);
    let unclosed = tokens.iter().fold(0_usize, |open, token| match token.text {
        "{" => open + 1,
        "}" => open.saturating_sub(1),
        _ => open,
    });
    let tidy = vec![b' '; text.len()];
    let mut layout = Layout { base, tidy, problems, unclosed, ..Layout::default() };
    for (at, &token) in tokens.iter().enumerate() {
        if token.starts_line && at > 0 {
            layout.line_break(tokens[at - 1], token, declares(&tokens[at..]));
        }
        meet(&layout, token);
        layout.token(token);
        if layout.brackets + layout.blocks.len() > MOST_NESTING {
            let problem = Problem::error(token.span(base), format!("brackets nest more than {MOST_NESTING} deep"));
            layout.problems.push(problem.help("name the inner parts with `let` or `fn`"));
            return (String::new(), layout.problems);
        }
    }
    layout.end_declaration(text.len());
    (String::from_utf8(layout.tidy).expect("only whole tokens are copied and blanked"), layout.problems)
}

#[derive(Default)]
struct Layout<'a> {
    base: usize,
    tidy: Vec<u8>,
    problems: Vec<Problem>,
    statement: Option<Statement<'a>>,
    /// Each open `{`, and the statement that it belongs to.
    blocks: Vec<(Token<'a>, Statement<'a>)>,
    /// How many `(` and `[` are open, of those that do close.
    brackets: usize,
    /// How many `{` in the whole text lack a `}` and are not yet reported.
    unclosed: usize,
    /// A `{` of this declaration that took a `}` indented for an outer block.
    suspect: Option<Token<'a>>,
}

#[derive(Clone, Copy)]
struct Statement<'a> {
    first: Token<'a>,
    flawed: Option<Token<'a>>,
    /// Whether an `if` stands after its first word.
    has_if: bool,
}

impl<'a> Layout<'a> {
    fn line_break(&mut self, last: Token, next: Token<'a>, declares: bool) {
        let leaves_block = self.blocks.first().is_some_and(|(_, outer)| next.indent <= outer.first.indent);
        if self.brackets > 0 {
            return;
        } else if declares && leaves_block && self.unclosed > 0 {
            self.end_declaration(last.end());
        } else if let Some(statement) = &mut self.statement {
            let deeper = next.indent > statement.first.indent;
            let continues = match next.text {
                "{" => last.text != "}",
                "else" if last.text == "}" => true,
                // The lines of a broken bracket go with it, rather than each being reported.
                _ if statement.flawed.is_some() => {
                    !declares && (deeper || last.wants_more() || last.flaw == Some(Flaw::Unclosed))
                }
                "then" | "else" if !deeper && statement.has_if => {
                    statement.flawed = Some(Token { flaw: Some(Flaw::Shallow), ..next });
                    true
                }
                "then" | "else" => deeper,
                _ => deeper && last.wants_more(),
            };
            if continues {
                return;
            }
            self.end_statement(last.end());
        }
        self.tidy[last.end()] = b'\n';
    }

    fn token(&mut self, mut token: Token<'a>) {
        self.tidy[token.start..token.end()].copy_from_slice(token.text.as_bytes());
        match token.text {
            ";" if self.brackets == 0 => return self.end_statement(token.start),
            ";" => token.flaw = Some(Flaw::Semicolon),
            "}" => return self.end_block(token),
            "(" | "[" if token.flaw.is_none() => self.brackets += 1,
            ")" | "]" if token.flaw.is_none() => self.brackets -= 1,
            _ => {}
        }
        let statement = self.statement.get_or_insert(Statement { first: token, flawed: None, has_if: false });
        statement.has_if |= token.text == "if" && token.start > statement.first.start;
        if token.flaw.is_some() && statement.flawed.is_none_or(|earlier| token.flaw < earlier.flaw) {
            statement.flawed = Some(token);
        }
        if token.text == "{" {
            self.blocks.extend(self.statement.take().map(|owner| (token, owner)));
        }
    }

    fn end_statement(&mut self, end: usize) {
        if let Some(Statement { first, flawed: Some(token), .. }) = self.statement.take() {
            self.tidy[first.start..end].fill(b' ');
            if self.problems.len() < MOST_PROBLEMS {
                self.problems.extend(token.problem(self.base));
            }
        }
    }

    fn end_block(&mut self, closer: Token) {
        self.end_statement(closer.start);
        let Some((opener, owner)) = self.blocks.pop() else { return };
        self.statement = Some(owner);
        if self.blocks.is_empty() {
            self.suspect = None;
        } else if closer.starts_line && closer.indent < owner.first.indent {
            self.suspect.get_or_insert(opener);
        }
    }

    /// Any block still open here is never closed.
    fn end_declaration(&mut self, end: usize) {
        self.end_statement(end);
        if let (Some(&(_, outermost)), Some(&(innermost, _))) = (self.blocks.first(), self.blocks.last()) {
            let flawed = Some(Token { flaw: Some(Flaw::Unclosed), ..self.suspect.take().unwrap_or(innermost) });
            self.unclosed = self.unclosed.saturating_sub(self.blocks.len());
            self.blocks.clear();
            self.statement = Some(Statement { flawed, ..outermost });
            self.end_statement(end);
        }
    }
}
