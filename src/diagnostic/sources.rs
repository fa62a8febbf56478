//! The texts that make up a scenario, laid out in one address space.

use std::ops::Range;

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// The file, then the text of each override.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    sources: Vec<Source>,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
    base: usize,
    line_starts: Vec<usize>,
}

/// A span as a reader finds it.
pub(super) struct Place<'a> {
    pub file: &'a str,
    /// From 1.
    pub line: usize,
    /// The line that the span starts on, without its ending.
    pub line_text: &'a str,
    /// The part of `line_text` that the span covers.
    pub covered: Range<usize>,
    pub excerpt: &'a str,
    /// Where `excerpt` stands in its own text.
    pub range: Range<usize>,
}

impl Place<'_> {
    /// In characters, from 1.
    pub fn column(&self) -> usize {
        self.line_text[..self.covered.start].trim_start_matches('\u{feff}').chars().count() + 1
    }
}

/// The first byte of each line, whichever way lines end.
pub fn line_starts(text: &str) -> Vec<usize> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect()
}

impl Sources {
    /// Adds a text and returns the span of all of it.
    pub fn add(&mut self, name: &str, text: &str) -> Span {
        // The gap keeps an empty span at the end of one text out of the next.
        let base = self.sources.last().map_or(0, |last| last.base + last.text.len() + 1);
        self.sources.push(Source { name: name.into(), text: text.into(), base, line_starts: line_starts(text) });
        Span { start: base, end: base + text.len() }
    }

    /// What is written at `span`.
    pub fn text(&self, span: Span) -> &str {
        self.place(span).map_or("", |place| place.excerpt)
    }

    /// The line that `span` starts on, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.place(span).map_or(1, |place| place.line)
    }

    /// A span that overruns its text is cut to fit, since a report must never be the thing that fails.
    pub(super) fn place(&self, span: Span) -> Option<Place<'_>> {
        let Source { name, text, base, line_starts } = self.sources.iter().rfind(|it| it.base <= span.start)?;
        let start = text.floor_char_boundary(span.start - base);
        let end = text.ceil_char_boundary(span.end.saturating_sub(*base).clamp(start, text.len()));
        let line = line_starts.partition_point(|&at| at <= start);
        let from = line_starts[line - 1];
        let line_text = text[from..*line_starts.get(line).unwrap_or(&text.len())].trim_end_matches(['\n', '\r']);
        let on_line = |at: usize| (at - from).min(line_text.len());
        let covered = on_line(start)..on_line(end);
        Some(Place { file: name, line, line_text, covered, excerpt: &text[start..end], range: start..end })
    }
}
