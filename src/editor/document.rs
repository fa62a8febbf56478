//! A text that may be half written, and the part that each of its words plays.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::vocabulary::Kind;
use crate::check::{BlockKind, MAX_MEMBERS};
use crate::syntax::{self, Placed, is_word};

/// A scenario's text, read as far as it can be. Places in it are byte offsets.
pub struct Document<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Placed<'a>>,
    /// The tokens that declare each name, in order.
    pub(super) declared: BTreeMap<(Scope, &'a str), Vec<usize>>,
    /// The `{` of each species.
    pub(super) species: BTreeMap<&'a str, usize>,
    /// Those of the species that each statement names.
    pub(super) named: HashMap<usize, BTreeSet<usize>>,
}

/// Where a declared name holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Values,
    Functions,
    /// After this `{`, `[` or `fn`.
    Within(usize),
}

/// What a word is there for, going by its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// It starts a declaration or a statement, and is not assigned to.
    Head,
    /// A name where it is declared.
    New(Kind, Scope),
    /// Before the colon of an argument.
    Label,
    /// After a dot.
    Member,
    Callee,
    Value,
    /// After a whole value, where only an operator can stand.
    Operator,
}

impl<'a> Document<'a> {
    /// Reads any text. One that is too large for a scenario reads as empty.
    pub fn new(text: &'a str) -> Self {
        let (declared, species, named) = Default::default();
        let mut document = Self { text, tokens: syntax::skim(text), declared, species, named };
        for (at, token) in document.tokens.iter().enumerate() {
            if let Some(Part::New(_, scope)) = document.part(at) {
                document.declared.entry((scope, token.text)).or_default().push(at);
            }
            let opens_species = (token.text, token.within, document.word(token.statement)) == ("{", None, "species");
            if opens_species && document.species.len() < MAX_MEMBERS {
                document.species.insert(document.word(token.statement + 1), at);
            }
        }
        for token in &document.tokens {
            if let Some(&block) = document.species.get(token.text) {
                document.named.entry(token.statement).or_default().insert(block);
            }
        }
        document
    }

    /// The text of a token, or nothing past the last.
    pub(super) fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text so many tokens on or back, within the same statement.
    pub(super) fn beside(&self, at: usize, by: isize) -> &'a str {
        let token = at.checked_add_signed(by).and_then(|other| self.tokens.get(other));
        token.filter(|it| it.statement == self.tokens[at].statement).map_or("", |it| it.text)
    }

    /// Whether no blank stands between a token and the one before.
    pub(super) fn touches(&self, at: usize) -> bool {
        at > 0 && self.tokens[at - 1].range().end == self.tokens[at].start
    }

    /// The word at a cursor, which may stand just after it.
    pub(super) fn word_at(&self, offset: usize) -> Option<usize> {
        let after = self.tokens.partition_point(|token| token.start <= offset);
        (0..after).rev().take(2).find(|&at| offset <= self.tokens[at].range().end && self.part(at).is_some())
    }

    /// The brackets and braces round a token, from the innermost.
    pub(super) fn enclosing(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.tokens[at].within, |&opener| self.tokens[opener].within)
    }

    /// The first token of the declaration that a token is in.
    pub(super) fn declaration(&self, at: usize) -> usize {
        self.tokens[self.enclosing(at).last().unwrap_or(at)].statement
    }

    /// Whether a token is between braces.
    pub(super) fn is_in_block(&self, at: usize) -> bool {
        self.tokens[self.tokens[at].statement].within.is_some()
    }

    /// The kind of block that a token is in. The body of a reaction is of no kind.
    pub(super) fn block(&self, at: usize) -> Option<BlockKind> {
        let keyword = self.word(self.declaration(at));
        BlockKind::ALL.into_iter().find(|kind| kind.keyword() == keyword && self.is_in_block(at))
    }

    /// `None` for signs and literals.
    pub(super) fn part(&self, at: usize) -> Option<Part> {
        let (last, next) = (self.beside(at, -1), self.beside(at, 1));
        if !is_name(self.word(at)) || last == "#" {
            return None;
        }
        Some(if self.tokens[at].statement == at {
            let is_changed = matches!(next, "+" | "-" | "*" | "/") && self.beside(at, 2) == "=";
            if next == "=" || is_changed { Part::Value } else { Part::Head }
        } else if let Some((kind, scope)) = self.declares(at) {
            Part::New(kind, scope)
        } else if last == "." && self.beside(at, -2) != "." {
            Part::Member
        } else if next == ":" {
            Part::Label
        } else if self.follows_value(at) {
            Part::Operator
        } else if next == "(" && !wants_value(self.word(at)) {
            Part::Callee
        } else {
            Part::Value
        })
    }

    fn declares(&self, at: usize) -> Option<(Kind, Scope)> {
        let Placed { statement, within, .. } = self.tokens[at];
        let scope = within.map_or(Scope::Values, Scope::Within);
        match (self.word(statement), at - statement, self.is_in_block(at)) {
            ("let" | "var", 1, _) | ("measure", 1, false) => Some((Kind::Variable, scope)),
            ("param", 1, false) => Some((Kind::Param, scope)),
            ("species", 1, false) => Some((Kind::Species, scope)),
            ("substrate", 1, false) => Some((Kind::Substrate, scope)),
            ("fn", 1, false) => Some((Kind::Function, Scope::Functions)),
            ("fn", _, false) if within == Some(statement + 2) => Some((Kind::Argument, Scope::Within(statement))),
            _ => (self.beside(at, -1) == "for" && within.is_some()).then_some((Kind::Argument, scope)),
        }
    }

    fn follows_value(&self, at: usize) -> bool {
        let last = self.word(at - 1);
        let ends_value = last.starts_with(is_word) && !wants_value(last) || last.ends_with([')', ']', '}', '"']);
        ends_value && at - 1 != self.tokens[at].statement
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| is_word(letter) && !letter.is_ascii_digit())
}

fn wants_value(word: &str) -> bool {
    syntax::JOINING_WORDS.contains(&word)
}
