//! The walk over the grammar's matches: where they stand, and how it goes on after a mistake.

use super::ast::Name;
use super::tokens::JOINERS;
use super::{MOST_PROBLEMS, Rule};
use crate::diagnostic::{Problem, Span};

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub type Pairs<'a> = pest::iterators::Pairs<'a, Rule>;
/// Boxed, since every frame of the recursion holds several.
pub type Read<T> = Result<T, Box<Problem>>;

pub struct Reader<'a> {
    pub written: &'a str,
    /// The same, as tidied by layout.
    pub text: &'a str,
    pub base: usize,
    pub problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    /// Reads each declaration or statement that has no gap, and reports the first mistake of each of the others.
    pub fn items<T>(
        &mut self,
        parent: Rule,
        pairs: Pairs<'a>,
        read: impl Fn(&mut Self, Pair<'a>) -> Read<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let mut broken: Option<Pair> = None;
        for pair in pairs.filter(|pair| pair.as_rule() != Rule::EOI) {
            let known = self.problems.len();
            if known >= MOST_PROBLEMS {
                break;
            }
            let item = match self.first_mistake(&pair, parent) {
                Some(problem) => Err(problem.into()),
                None => read(self, first(&pair)),
            };
            let failed = item.is_err() || self.problems.len() > known;
            match item {
                Ok(item) => items.push(item),
                Err(_) if broken.is_some_and(|broken| self.is_debris(&pair, &broken)) => {}
                Err(problem) => self.problems.push(*problem),
            }
            broken = failed.then_some(pair);
        }
        items
    }

    /// Whether `pair` is likely a piece of the `broken` item before it, and so no mistake of its own.
    fn is_debris(&self, pair: &Pair, broken: &Pair) -> bool {
        // A block that lost a brace leaves indented lines, then a `}`.
        let is_indented = || self.written[..pair.as_span().start()].ends_with([' ', '\t']);
        let text = broken.as_str().trim_end();
        match pair.as_rule() {
            Rule::declaration => false,
            Rule::stray if broken.as_rule() != Rule::statement && (pair.as_str() == "}" || is_indented()) => true,
            _ => text.ends_with(JOINERS) && !text.ends_with("++") && !text.ends_with("--"),
        }
    }

    /// Where `part`, a slice of the text, stands.
    pub fn locate(&self, part: &str) -> Span {
        let start = self.base + (part.as_ptr().addr() - self.text.as_ptr().addr());
        Span { start, end: start + part.len() }
    }

    /// A match that ends in an optional part takes in the spaces before it, which a span leaves out.
    pub fn span(&self, pair: &Pair) -> Span {
        self.locate(pair.as_str().trim_end_matches(' '))
    }

    pub fn name(&self, pair: &Pair) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }

    /// The text at `span`, on one line and short enough for a message.
    pub fn quote(&self, span: Span) -> String {
        shorten(&self.text[span.start - self.base..span.end - self.base])
    }
}

pub fn shorten(text: &str) -> String {
    let mut letters = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let short: String = letters.by_ref().take(40).collect();
    if letters.next().is_some() { short + "…" } else { short }
}

/// The next part of a match that has no gaps.
pub fn next<'a>(parts: &mut Pairs<'a>) -> Pair<'a> {
    parts.next().expect("the grammar requires this part")
}

pub fn first<'a>(pair: &Pair<'a>) -> Pair<'a> {
    next(&mut pair.clone().into_inner())
}

/// The next part, if it is a `rule`.
pub fn next_if<'a>(parts: &mut Pairs<'a>, rule: Rule) -> Option<Pair<'a>> {
    parts.peek().filter(|part| part.as_rule() == rule).and_then(|_| parts.next())
}

/// The letters and digits that `text` starts with.
pub fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_letter).len()]
}

pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
