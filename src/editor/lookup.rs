//! What the words of a document stand for: help, definitions, uses, an outline and highlights.

use std::ops::Range;

use super::document::Document;
use super::vocabulary::{self, Kind, Meaning, Origin};
use crate::lower::Type;
use crate::lower::builtins::Presence;
use crate::syntax::{BREAKS, is_word};

/// The most bytes that are quoted of a declaration, or of its comment.
const LONGEST_QUOTE: usize = 400;

/// Something that the language or the scenario has a name for.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// Without a colon or brackets.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// How it is written or declared, as code.
    pub usage: String,
    /// What it means, as Markdown.
    pub help: String,
    /// The author's comment on its declaration, as plain text.
    pub comment: String,
}

/// An entry in the outline of a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Its name, or else how it starts, as in `react a -> b`.
    pub name: String,
    /// [`Kind::Keyword`] if it has no name.
    pub kind: Kind,
    /// All of its declaration.
    pub range: Range<usize>,
    /// Its name or its keyword.
    pub focus: Range<usize>,
    /// What its block declares.
    pub children: Vec<Symbol>,
}

impl<'a> Document<'a> {
    /// The word at a cursor, and what it stands for.
    pub fn help(&self, offset: usize) -> Option<(Range<usize>, Term)> {
        let at = self.word_at(offset)?;
        Some((self.tokens[at].range(), self.term(self.meaning(at)?)))
    }

    /// Where the name at a cursor is declared.
    pub fn definition(&self, offset: usize) -> Option<Range<usize>> {
        Some(self.tokens[self.declarer(self.word_at(offset)?)?].range())
    }

    /// Wherever the name at a cursor has the same meaning, its declaration included.
    pub fn uses(&self, offset: usize) -> Vec<Range<usize>> {
        let Some(declarer) = self.word_at(offset).and_then(|at| self.declarer(at)) else { return Vec::new() };
        let is_use = |&at: &usize| self.word(at) == self.word(declarer) && self.declarer(at) == Some(declarer);
        (0..self.tokens.len()).filter(is_use).map(|at| self.tokens[at].range()).collect()
    }

    fn declarer(&self, at: usize) -> Option<usize> {
        if let Origin::Own(declarer) = self.meaning(at)?.origin { Some(declarer) } else { None }
    }

    /// The declarations, in order.
    pub fn symbols(&self) -> Vec<Symbol> {
        let is_head = |&at: &usize| self.tokens[at].statement == at && self.tokens[at].within.is_none();
        let heads: Vec<usize> = (0..self.tokens.len()).filter(is_head).chain([self.tokens.len()]).collect();
        let symbol = |head: usize, end: usize| {
            let own = self.meaning(head).and_then(|_| (head + 1 < end).then(|| self.own(head + 1))?);
            let (name, kind, focus) = match own {
                Some(own) => (own.name.into(), own.kind, head + 1),
                None => (self.quote(head, &[",", "{", ";"]), self.meaning(head)?.kind, head),
            };
            let range = self.tokens[head].start..self.tokens[end - 1].range().end;
            Some(Symbol { name, kind, range, focus: self.tokens[focus].range(), children: Vec::new() })
        };
        let declarations = heads.windows(2).filter_map(|pair| {
            let named = (pair[0] + 2..pair[1]).filter(|&at| self.own(at).is_some_and(|it| it.kind == Kind::Variable));
            let children = named.filter_map(|at| symbol(at - 1, at + 1)).collect();
            Some(Symbol { children, ..symbol(pair[0], pair[1])? })
        });
        declarations.collect()
    }

    /// The comments, the literals and the words whose meaning is known, in order. None spans two lines.
    pub fn highlights(&self) -> Vec<(Range<usize>, Kind)> {
        let mut all: Vec<(Range<usize>, Kind)> = Vec::new();
        let mut done = 0;
        for (at, token) in self.tokens.iter().enumerate() {
            all.extend(self.comments(done..token.start));
            done = token.range().end;
            let is_digits = |word: &str| word.starts_with(|letter: char| letter.is_ascii_digit());
            let is_inner = token.text == "." && self.beside(at, -1) != "."
                || matches!(token.text, "+" | "-")
                    && is_digits(self.beside(at, -1))
                    && self.word(at - 1).ends_with(['e', 'E']);
            let kind = match token.text {
                word if word == "#" || self.beside(at, -1) == "#" => Some(Kind::Color),
                word if word.starts_with('"') => Some(Kind::Text),
                word if is_digits(word) || is_inner && is_digits(self.beside(at, 1)) => Some(Kind::Number),
                word if word.starts_with(is_word) => self.meaning(at).map(|meaning| meaning.kind),
                _ => None,
            };
            match all.last_mut() {
                Some((last, same)) if last.end == token.start && kind == Some(*same) => last.end = done,
                _ => all.extend(kind.map(|kind| (token.range(), kind))),
            }
        }
        all.extend(self.comments(done..self.text.len()));
        all
    }

    fn comments(&self, gap: Range<usize>) -> impl Iterator<Item = (Range<usize>, Kind)> {
        let mut end = gap.start;
        self.text[gap].split_inclusive(BREAKS).filter_map(move |row| {
            let start = end;
            end += row.len();
            Some((start + row.find("//")?..start + row.trim_end().len(), Kind::Comment))
        })
    }

    pub(super) fn term(&self, meaning: Meaning) -> Term {
        let (name, mut comment) = (meaning.name, String::new());
        let (usage, help) = match meaning.origin {
            Origin::Plain { usage, help } => (usage.into(), help.into()),
            Origin::Property(it) => (format!("{name}:"), format!("{}.\n\nDefault: {}", it.help, it.default)),
            Origin::Callable(it) => (vocabulary::usage(meaning).unwrap_or_default(), it.help.into()),
            Origin::Label(callable, parameter) => {
                let takes = match parameter.ty {
                    Type::Any | Type::Syntax => String::new(),
                    ty => format!(".\n\n`{name}:` takes {}", ty.describe()),
                };
                let usage = match parameter.presence {
                    Presence::Default(value) => format!("{name}: {value}"),
                    _ => format!("{name}:"),
                };
                (usage, format!("{}{takes}", callable.help))
            }
            Origin::Own(at) if self.word(at - 1) == "for" => (self.quote(at - 1, &["]"]), String::new()),
            Origin::Own(at) => {
                let head = self.tokens[at].statement;
                comment = if head + 1 == at { self.comment_on(head) } else { comment };
                (self.quote(head, &["{", "}", ";"]), String::new())
            }
        };
        Term { name: name.into(), kind: meaning.kind, usage, help, comment }
    }

    /// A statement from the token `from` on, on one line, as far as one of `stops` outside any further bracket.
    fn quote(&self, from: usize, stops: &[&str]) -> String {
        let (first, mut quote) = (self.tokens[from], String::new());
        for (at, token) in self.tokens.iter().enumerate().skip(from) {
            if token.statement != first.statement || token.within == first.within && stops.contains(&token.text) {
                break;
            } else if quote.len() + token.text.len() > LONGEST_QUOTE {
                return quote + "…";
            }
            quote += if at == from || self.touches(at) { "" } else { " " };
            quote += token.text;
        }
        quote
    }

    /// The comment beside the line that a statement starts, or else those on the lines just above it.
    fn comment_on(&self, head: usize) -> String {
        let start = self.tokens[head].start;
        let gap = |at: usize| {
            let end = self.tokens.get(at).map_or(self.text.len(), |next| next.start);
            at.checked_sub(1).map_or(0, |last| self.tokens[last].range().end)..end
        };
        let mut gaps = (head + 1..=self.tokens.len()).take(LONGEST_QUOTE).map(|at| &self.text[gap(at)]);
        let rest_of_line = gaps.find(|gap| gap.contains(BREAKS) || gap.contains("//")).unwrap_or("");
        let beside = rest_of_line.split(BREAKS).next().and_then(|rest| rest.trim().strip_prefix("//"));

        let before = self.text[gap(head).start..start].replace("\r\n", "\n");
        // The first row is the end of a line of code, and the last is the statement's indentation.
        let rows: Vec<&str> = before.split(BREAKS).skip(usize::from(head > 0)).collect();
        let above =
            rows.iter().rev().skip(1).map_while(|row| row.trim_matches(['\u{feff}', ' ', '\t']).strip_prefix("//"));
        let mut lines: Vec<&str> = beside.map_or_else(|| above.collect(), |line| vec![line]);
        lines.reverse();
        let comment = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
        comment[..comment.floor_char_boundary(LONGEST_QUOTE)].into()
    }
}
