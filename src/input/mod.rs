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
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::StringRecord;

pub use self::fit::{Fit, centred};
use self::layout::Header;
use self::number::Marks;
pub use self::pattern::Pattern;
pub use self::raster::{MOST_PIXELS, Raster, Tint};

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
        let text = crate::syntax::decode(&read_bytes(path, "a table")?)?;
        Self::parse(text, known)
    }

    fn parse(mut text: String, known: &[&str]) -> Result<Self, String> {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let Header { start, line, separator } = Header::find(&text, known)?;
        let body = layout::unpad(&text[start..], separator).map_err(|lines| {
            format!("row {} opens a quote that is never closed; add or remove a `\"`", line + lines)
        })?;
        drop(text);

        let (mut reader, mut record) = (layout::reader(&body, separator), StringRecord::new());
        let mut next = |record: &mut StringRecord| reader.read_record(record).map_err(|error| error.to_string());
        next(&mut record)?;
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
        while next(&mut record)? {
            // A record's position comes before any empty lines that were skipped to reach it.
            let position = record.position().expect("a reader gives positions");
            let skipped = body[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
            if !layout::is_filler(&record) {
                sheet.push(&header, &record, line + position.line() as usize - 1 + skipped, separator)?;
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

fn read_bytes(path: &Path, kind: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let length = File::open(path).and_then(|file| match file.metadata()?.len() {
        // A pipe tells its length only by being read.
        ..=MOST_BYTES => Ok(file.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64),
        length => Ok(length),
    });
    match length.map_err(|error| crate::output::describe(&error))? {
        ..=MOST_BYTES => Ok(bytes),
        _ => Err(format!("the file is larger than {} GiB, the limit for {kind}", MOST_BYTES >> 30)),
    }
}

/// The number of cells up to the last that is not empty.
fn filled(record: &StringRecord) -> usize {
    (0..record.len()).rfind(|&at| !record[at].trim().is_empty()).map_or(0, |at| at + 1)
}

/// As much of a cell as fits in a message, on one line.
fn excerpt(text: &str) -> String {
    let end = text.char_indices().enumerate().find(|&(count, (_, letter))| count == 40 || letter.is_control());
    end.map_or(text.into(), |(_, (at, _))| format!("{}…", &text[..at]))
}
