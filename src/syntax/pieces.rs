//! A scenario as the flat run of words and signs that the grammar found in it, for laying it out afresh.

use super::reader::{Pair, Reader, first_word};
use super::{Rule, parse};
use crate::diagnostic::Problem;

/// A whole name, literal, operator or mark. Between two are only blanks, comments and `;`.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
    pub role: Role,
    pub starts_statement: bool,
}

/// What the text of a piece does not say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The first word of a rule.
    Verb,
    /// A leading `-`.
    Sign,
    /// A `(` or `[` that belongs to what stands before it, as in a call or an index.
    Suffix,
    Other,
}

impl Piece<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The pieces of a text with no mistakes of syntax, or else those mistakes.
pub fn pieces(text: &str) -> Result<Vec<Piece<'_>>, Vec<Problem>> {
    parse(Rule::file, text, 0, |reader, pairs| {
        reader.items(Rule::file, pairs.clone(), Reader::declaration);
        let mut cutter = Cutter { written: text, tidy: reader.text, pieces: Vec::new(), starts_statement: false };
        if reader.problems.is_empty() {
            pairs.for_each(|pair| cutter.cut(pair, Role::Other));
        }
        Some(cutter.pieces)
    })
}

struct Cutter<'a, 't> {
    written: &'a str,
    tidy: &'t str,
    pieces: Vec<Piece<'a>>,
    starts_statement: bool,
}

impl Cutter<'_, '_> {
    fn cut(&mut self, pair: Pair, role: Role) {
        let (rule, span) = (pair.as_rule(), pair.as_span());
        self.starts_statement |= matches!(rule, Rule::declaration | Rule::statement);
        let role = match rule {
            Rule::prefix if pair.as_str() == "-" => Role::Sign,
            Rule::index | Rule::parameters | Rule::group => Role::Suffix,
            _ => role,
        };
        if is_whole(rule) {
            return self.push(span.start(), span.end(), role);
        }
        let (mut done, mut previous) = (span.start(), None);
        for part in pair.into_inner() {
            self.marks(done, part.as_span().start(), role);
            let part_role = match (rule, previous, part.as_rule()) {
                (Rule::action, None, _) => Role::Verb,
                (_, Some(Rule::name), Rule::enclosed) => Role::Suffix,
                _ => Role::Other,
            };
            (done, previous) = (part.as_span().end(), Some(part.as_rule()));
            self.cut(part, part_role);
        }
        self.marks(done, span.end(), role);
    }

    /// Takes the keywords and marks that a rule spells out between its parts.
    fn marks(&mut self, mut start: usize, end: usize, bracket_role: Role) {
        while start < end {
            let rest = &self.tidy[start..end];
            let length = if rest.starts_with("->") { 2 } else { first_word(rest).len().max(1) };
            match &rest[..length] {
                " " | "\n" | ";" => {}
                // `deposit(trail, 5)` has two arguments, and `deposit (trail, 5)` has one.
                "(" if self.pieces.last().is_some_and(|last| (last.role, last.end()) == (Role::Verb, start)) => {
                    self.push(start, start + length, Role::Suffix)
                }
                "(" | "[" => self.push(start, start + length, bracket_role),
                _ => self.push(start, start + length, Role::Other),
            }
            start += length;
        }
    }

    fn push(&mut self, start: usize, end: usize, role: Role) {
        let starts_statement = std::mem::take(&mut self.starts_statement);
        self.pieces.push(Piece { text: &self.written[start..end], start, role, starts_statement });
    }
}

/// Whether a match can have no blank within it.
fn is_whole(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, size | angle | number | boolean | color | text | name | word | prefix | infix | assign)
}
