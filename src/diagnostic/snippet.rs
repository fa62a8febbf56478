//! The lines that a report shows, clipped and made safe to print.
//!
//! miette never sees the source itself: it panics past column 65,535 and prints control characters as they are.

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::sources::Place;

/// The most characters shown of one line.
const WIDTH: usize = 160;
/// The most characters shown to each side of a span's start, in a line longer than that.
const MARGIN: usize = 50;

/// One line for each labelled span, at made-up offsets.
#[derive(Clone, Debug, Default)]
pub(super) struct Snippet {
    marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
struct Mark {
    label: LabeledSpan,
    file: String,
    line: usize,
    column: usize,
    shown: String,
    /// Where `shown` starts. Marks on the same line share it, and are drawn together.
    offset: usize,
}

impl Snippet {
    /// Marks a place. Marks are shown in the order they were added.
    pub fn mark(&mut self, place: &Place, words: Option<String>, primary: bool) {
        let (text, start) = (place.line_text, place.covered.start);
        let (mut from, mut to) = (0, text.len());
        if text.chars().nth(WIDTH).is_some() {
            from = text[..start].char_indices().nth_back(MARGIN).map_or(from, |(at, _)| at);
            to = text[start..].char_indices().nth(MARGIN).map_or(to, |(at, _)| start + at);
        }
        let end = place.covered.end.min(to);
        let ellipsis = |clipped| if clipped { "…" } else { "" };
        let before = ellipsis(from > 0).to_owned() + &printable(&text[from..start]);
        let marked = printable(&text[start..end]);
        let shown = format!("{before}{marked}{}{}\n", printable(&text[end..to]), ellipsis(to < text.len()));

        let (file, line) = (printable(place.file), place.line);
        let offset = match self.marks.last() {
            Some(last) if (&last.file, last.line, &last.shown) == (&file, line, &shown) => last.offset,
            Some(last) => last.offset + last.shown.len() + 1,
            None => 0,
        };
        let label = if primary { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
        let label = label(words, (offset + before.len(), marked.len()));
        self.marks.push(Mark { label, file, line, column: place.column(), shown, offset });
    }

    pub fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.marks.iter().map(|mark| mark.label.clone())
    }
}

impl SourceCode for Snippet {
    /// Refuses a span over two lines, which makes miette draw each under a heading of its own.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (start, end) = (span.offset(), span.offset() + span.len());
        let holders = self.marks.iter().filter(|mark| mark.offset <= start && end <= mark.offset + mark.shown.len());
        let mark = holders.min_by_key(|mark| mark.label.offset().abs_diff(start)).ok_or(MietteError::OutOfBounds)?;
        let (file, data, whole) = (mark.file.clone(), mark.shown.as_bytes(), (mark.offset, mark.shown.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(file, data, whole, mark.line - 1, mark.column - 1, 1)))
    }
}

/// Replaces the characters that would command a terminal or reorder its text. Line feeds stay.
pub fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        '\n' => Some(c),
        '\t' => Some(' '),
        '\r' | '\u{feff}' => None,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ if c.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    text.chars().filter_map(replace).collect()
}
