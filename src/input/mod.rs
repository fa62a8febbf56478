//! The files that a scenario reads: images (`raster`, `fit`), patterns (`pattern`), and here tables.
//!
//! A table as a person or a program saved it comes in; its cells go out, by row and column.
//!
//! `layout` finds the header and the separator, the csv crate splits the rows, and `number` reads a cell. An error
//! is a statement that names the row, and leaves the file's name to the caller.

mod fit;
mod layout;
mod number;
mod pattern;
mod raster;
#[cfg(feature = "import")]
mod rows;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::StringRecord;

pub use self::fit::{Fit, centred};
use self::layout::{Header, Records};
use self::number::Marks;
pub use self::pattern::Pattern;
pub use self::raster::{MOST_PIXELS, Raster, Tint};
#[cfg(feature = "import")]
pub use self::rows::Rows;
use crate::output::describe;

/// It also keeps every offset and row number within a `u32`.
const MOST_BYTES: u64 = 1 << 30;

/// A table with named columns. Rows count from 0, and leave out the header and all that is empty.
#[derive(Debug)]
pub struct Sheet {
    names: Vec<String>,
    /// Every cell, end to end and row by row.
    cells: String,
    /// Where each cell starts, and where the last one ends.
    bounds: Vec<u32>,
    /// The line of the file on which each row starts.
    lines: Vec<u32>,
    marks: Marks,
}

impl Sheet {
    /// Reads a file whose header names at least one of the `known` columns. What is above the header is skipped.
    pub fn read(path: &Path, known: &[&str]) -> Result<Self, String> {
        let text = crate::syntax::decode(&read_bytes(path, MOST_BYTES, "a table")?)?;
        Self::parse(text, known)
    }

    /// As [`read`](Self::read), from the text of a file.
    pub fn parse(text: String, known: &[&str]) -> Result<Self, String> {
        let text = with_line_feeds(text);
        Self::below(Header::find(&text, known)?, text, known)
    }

    /// Reads a table that may have no header, in which case its columns are `names`.
    #[cfg(feature = "import")]
    pub fn with_columns(text: String, names: &[&str]) -> Result<Self, String> {
        let mut text = with_line_feeds(text);
        let header = Header::find(&text, names).unwrap_or_else(|_| {
            let separator = rows::separator(&text);
            // Titles have no cell that is a number.
            let lines = text.split_inclusive('\n').take(layout::MOST_TITLES);
            let titles = lines.take_while(|line| rows::numbers_in(line, separator) == 0);
            let (start, line) = titles.fold((0, 0), |(start, line), title| (start + title.len(), line + 1));
            text.insert_str(start, &(names.join(&char::from(separator).to_string()) + "\n"));
            Header { start, line, separator }
        });
        Self::below(header, text, names)
    }

    fn below(Header { start, line, separator }: Header, text: String, known: &[&str]) -> Result<Self, String> {
        let mut records = Records::new(&text[start..], separator, line)?;
        drop(text);

        let mut record = StringRecord::new();
        records.next(&mut record)?;
        let mut header: Vec<String> = record.iter().map(|name| name.trim().into()).collect();
        header.truncate(filled(&record));
        let names: Vec<String> = header.iter().filter(|name| !name.is_empty()).cloned().collect();
        let mut seen = HashSet::new();
        // Names that differ in letter case are one column, unless the caller knows them both.
        let key = |name: &str| layout::position(name, known).map_or(name, |at| known[at]).to_owned();
        if let Some(name) = names.iter().find(|name| !seen.insert(key(name))) {
            return Err(format!("row {line} names the column `{}` twice; remove or rename one", excerpt(name)));
        }

        let mut sheet =
            Self { names, cells: String::new(), bounds: vec![0], lines: Vec::new(), marks: Marks::new(separator) };
        while let Some(line) = records.next(&mut record)? {
            if !layout::is_filler(&record) {
                sheet.push(&header, &record, line, separator)?;
            }
        }
        Ok(sheet)
    }

    fn push(&mut self, header: &[String], record: &StringRecord, line: usize, separator: u8) -> Result<(), String> {
        let (width, length) = (header.len(), filled(record).max(record.len().min(header.len())));
        if length != width {
            let fix = match separator {
                b',' if length > width => "put quotes around a cell that holds a comma",
                _ if length > width => "name the extra column, or remove it",
                b' ' => "between spaces, write an empty cell as `\"\"`",
                _ => "an empty cell still needs its separator",
            };
            let plural = if length == 1 { "" } else { "s" };
            return Err(format!("row {line} has {length} cell{plural}, but the header has {width}; {fix}"));
        }
        for (at, (name, cell)) in header.iter().zip(record.iter().map(str::trim)).enumerate() {
            if !name.is_empty() {
                self.cells.push_str(cell);
                self.bounds.push(self.cells.len() as u32);
                self.marks.observe(cell);
            } else if at > 0 && !cell.is_empty() {
                // The first column is let off, because data frames write their row numbers there without a name.
                return Err(format!("row {line} has `{}` in column {}, which has no name", excerpt(cell), at + 1));
            }
        }
        self.lines.push(line as u32);
        Ok(())
    }

    /// The names of the columns, as written.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The column with exactly this name, or else with this name in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        layout::position(name, &self.names)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// A cell, without its quotes and padding.
    pub fn text(&self, row: usize, column: usize) -> &str {
        let at = row * self.names.len() + column;
        &self.cells[self.bounds[at] as usize..self.bounds[at + 1] as usize]
    }

    /// Where a cell is, as an editor or a spreadsheet shows it.
    pub fn place(&self, row: usize, column: usize) -> String {
        format!("row {}, column `{}`", self.lines[row], excerpt(&self.names[column]))
    }

    /// The finite number in a cell, or `None` if it is empty. `true` is 1 and `false` is 0.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>, String> {
        let text = self.text(row, column);
        let number = (!text.is_empty()).then(|| self.marks.read(text)).transpose();
        number.map_err(|fault| format!("{} holds `{}`, which {fault}", self.place(row, column), excerpt(text)))
    }
}

/// The bytes of a file, which as `kind` may have at most `most`.
pub fn read_bytes(path: &Path, most: u64, kind: &str) -> Result<Vec<u8>, String> {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (length, file) = opened.map_err(|error| describe(&error))?;
    read_within(file, length, most, kind)
}

/// Likewise from a stream that claims a `length`. A pipe or an archive tells the true one only by being read.
pub fn read_within(stream: impl Read, length: u64, most: u64, kind: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    if length <= most && stream.take(most + 1).read_to_end(&mut bytes).map_err(|it| describe(&it))? as u64 <= most {
        return Ok(bytes);
    }
    Err(too_large(most, kind))
}

/// What to say of a file that passes its limit.
pub fn too_large(most: u64, kind: &str) -> String {
    let limit = if most < 1 << 30 { format!("{} MiB", most >> 20) } else { format!("{} GiB", most >> 30) };
    format!("the file is larger than {limit}, the limit for {kind}")
}

/// The text with every line ending as `\n`.
pub fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// The number of cells up to the last that is not empty.
fn filled(record: &StringRecord) -> usize {
    (0..record.len()).rfind(|&at| !record[at].trim().is_empty()).map_or(0, |at| at + 1)
}

/// As much of a cell as fits in a message, on one line.
pub fn excerpt(text: &str) -> String {
    let end = text.char_indices().enumerate().find(|&(count, (_, letter))| count == 40 || letter.is_control());
    end.map_or(text.into(), |(_, (at, _))| format!("{}…", &text[..at]))
}
