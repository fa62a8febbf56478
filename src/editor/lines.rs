//! Places in a text as editors count them.

use crate::diagnostic::line_starts;
use crate::syntax::BREAKS;

/// Turns byte offsets into lines and UTF-16 columns, both from 0, and back.
#[derive(Clone, Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The end of each character that is not ASCII, in bytes and in UTF-16 units. It saves counting along a line.
    wide: Vec<(usize, usize)>,
}

impl<'a> Lines<'a> {
    /// Finds the lines of `text`.
    pub fn new(text: &'a str) -> Self {
        let (mut wide, mut units) = (Vec::new(), 0);
        for (at, letter) in text.char_indices() {
            units += letter.len_utf16();
            wide.extend((!letter.is_ascii()).then_some((at + letter.len_utf8(), units)));
        }
        Self { text, starts: line_starts(text), wide }
    }

    /// The line and the column of a byte.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let units = |offset: usize| {
            let passed = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
            passed.last().map_or(offset, |(end, units)| units + offset - end)
        };
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        (line, units(offset) - units(self.starts[line]))
    }

    /// The byte at a line and a column. Past the end of a line or of the text, it is that end.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.starts.get(line) else { return self.text.len() };
        let mut units = 0;
        let passes = |letter: char| {
            units += letter.len_utf16();
            units > column || BREAKS.contains(&letter)
        };
        self.text[start..].find(passes).map_or(self.text.len(), |at| start + at)
    }
}
