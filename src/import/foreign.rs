//! The text of another tool's file, and refusals that point into it.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::MOST_RULE_BYTES;
use crate::Error;
use crate::diagnostic::{Problem, Sources, Span};
use crate::input::{self, Rows, Sheet, excerpt};

/// Any size that an `f32` can work with.
pub const ANY: RangeInclusive<f64> = -1e30..=1e30;
pub const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=1e30;
pub const POSITIVE: RangeInclusive<f64> = 1e-30..=1e30;
pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
/// A file with more faults than this is of another format, and the rest are not worth finding.
const MOST_PROBLEMS: usize = 1000;

pub struct Foreign {
    pub name: String,
    /// Its lines end with `\n`.
    pub text: String,
}

/// A cell or a word, and where it was written.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

impl Foreign {
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let text = crate::syntax::decode(bytes).map_err(|cause| Error::Read { path: name.into(), cause })?;
        Ok(Self { name: name.into(), text: input::with_line_feeds(text) })
    }

    /// Where a part of its text lies.
    pub fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Span { start, end: start + part.len() }
    }

    /// A part of its text.
    pub fn word(&self, part: &str) -> Word {
        Word { text: part.into(), span: self.span(part) }
    }

    /// Refuses a file that is too large to be one of rules.
    pub fn require_short(&self, kind: &str) -> Result<(), Error> {
        let is_short = self.text.len() as u64 <= MOST_RULE_BYTES;
        if is_short { Ok(()) } else { Err(self.fault(input::too_large(MOST_RULE_BYTES, kind))) }
    }

    /// Its rows, as a table with no header, and what reads their numbers.
    pub fn rows(&self, kind: &str) -> Result<(Vec<Vec<Word>>, Rows), Error> {
        self.require_short(kind)?;
        let mut table = Rows::parse(&self.text).map_err(|cause| self.fault(cause))?;
        let mut lines = self.text.split('\n').zip(1..);
        let rows = std::mem::take(&mut table.rows).into_iter().map(|(number, cells)| {
            let line = lines.find(|it| it.1 == number).map_or(&self.text[..0], |it| it.0);
            let mut rest = line;
            let place = |text: String| {
                // A cell with a quote or a line break in it is not written as it reads.
                let found = rest.find(&text).map(|at| rest[at..].split_at(text.len()));
                rest = found.map_or(&rest[rest.len()..], |it| it.1);
                Word { text, span: self.span(found.map_or(line, |it| it.0)) }
            };
            cells.into_iter().map(place).collect()
        });
        Ok((rows.collect(), table))
    }

    /// Reads each item, and refuses the file with all that was wrong.
    pub fn read_all<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        read: impl FnMut(T) -> Result<(), Problem>,
    ) -> Result<(), Error> {
        let problems: Vec<_> = items.into_iter().map(read).filter_map(Result::err).take(MOST_PROBLEMS).collect();
        if problems.is_empty() { Ok(()) } else { Err(self.refuse(problems)) }
    }

    pub fn refuse(&self, problems: Vec<Problem>) -> Error {
        let mut sources = Sources::default();
        sources.add(&self.name, &self.text);
        Error::Scenario(sources.bind(problems))
    }

    /// A refusal that belongs to no one place.
    pub fn fault(&self, cause: impl Display) -> Error {
        Error::Scenario(
            Sources::default().bind(vec![Problem::general(format!("cannot import {}: {cause}", self.name))]),
        )
    }
}

impl Word {
    /// An error whose message goes on from the word itself.
    pub fn error(&self, predicate: impl Display) -> Problem {
        Problem::error(self.span, format!("`{}` {predicate}", excerpt(&self.text)))
    }

    /// The number that it was `read` as, if that is one that `what` may be.
    pub fn within(&self, read: Result<f64, String>, what: &str, range: RangeInclusive<f64>) -> Result<f64, Problem> {
        within(read.map_err(|fault| self.error(fault))?, what, range).map_err(|cause| Problem::error(self.span, cause))
    }
}

/// The span of some words, of which there is at least one.
pub fn whole(words: &[Word]) -> Span {
    words[0].span.to(words[words.len() - 1].span)
}

/// `value`, or why `what` cannot be that.
pub fn within(value: f64, what: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let rule = match () {
        () if range.contains(&value) => return Ok(value),
        () if range == POSITIVE && value <= 0.0 => "above 0".into(),
        () if range == NOT_NEGATIVE && value < 0.0 => "0 or more".into(),
        () => format!("from {} to {}", super::script::number(*range.start()), super::script::number(*range.end())),
    };
    Err(format!("{what} must be {rule}, not {}", super::script::number(value)))
}

/// Where each of `names` is, in a table of particles that must have those columns and no others.
pub fn columns<const N: usize>(sheet: &Sheet, names: [&str; N]) -> Result<[usize; N], String> {
    if let Some(name) = names.iter().find(|name| sheet.column(name).is_none()) {
        return Err(format!("it has no column `{name}`"));
    }
    let found = names.map(|name| sheet.column(name).unwrap_or_default());
    match sheet.columns().enumerate().find(|(at, _)| !found.contains(at)) {
        Some((_, name)) => Err(format!("the column `{}` is not part of the format; remove it", excerpt(name))),
        None if sheet.rows() == 0 => Err("it has no particles".into()),
        None => Ok(found),
    }
}

/// The number in a cell, which must lie within `range`.
pub fn cell(sheet: &Sheet, row: usize, column: usize, range: RangeInclusive<f64>) -> Result<f64, String> {
    match sheet.number(row, column)? {
        Some(value) if range.contains(&value) => Ok(value),
        Some(value) => within(value, &sheet.place(row, column), range),
        None => Err(format!("{} is empty", sheet.place(row, column))),
    }
}
