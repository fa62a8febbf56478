//! Where a table starts, what separates its cells, and which of its rows hold nothing.

use std::collections::HashSet;
use std::io::Cursor;

use csv::{Reader, ReaderBuilder, StringRecord};

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';
/// The last wins a tie, so a table of one column counts as separated by commas.
pub const SEPARATORS: [u8; 5] = [SPACES, b'|', b'\t', b';', b','];
/// How many rows with something in them are searched for the header, and how long it may be. They keep the refusal
/// of a file that is no table quick.
pub const MOST_TITLES: usize = 1000;
const MOST_HEADER_BYTES: usize = 1 << 16;

/// The row that names the columns.
#[derive(Clone, Copy)]
pub struct Header {
    /// Its first byte.
    pub start: usize,
    /// Its line, counting from 1.
    pub line: usize,
    pub separator: u8,
}

impl Header {
    /// Finds the first row that names a `known` column, in text whose lines end with `\n`.
    pub fn find(text: &str, known: &[&str]) -> Result<Self, String> {
        let mut end = 0;
        let rows = text.split('\n').zip(1..).filter_map(|(row, line)| {
            end += row.len() + 1;
            // NumPy writes the header as a comment.
            let row = row.strip_prefix('#').unwrap_or(row);
            row.contains(char::is_alphanumeric).then_some((row, end - 1 - row.len(), line))
        });
        let rows = rows.take(MOST_TITLES).filter_map(|(row, start, line)| {
            let scores = SEPARATORS.map(|separator| (score(row, separator, known), separator));
            let ((named, ..), separator) = scores.into_iter().max_by_key(|&(score, _)| score)?;
            Some((named, Self { start, line, separator }))
        });
        // A title may well have a column's name among its words, so spaces are the last resort.
        let rows: Vec<_> = rows.collect();
        let first = |spaced| rows.iter().position(|(named, row)| *named > 0 && (row.separator == SPACES) == spaced);
        if let Some(first) = first(false).or_else(|| first(true)) {
            // A row just above one that names more columns is a title too.
            let titles = rows[first..].windows(2).take_while(|pair| pair[1].0 > pair[0].0).count();
            return Ok(rows[first + titles].1);
        }
        let names = known.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let cause = if text.trim().is_empty() { "the file is empty" } else { "the file has no header" };
        Err(format!("{cause}; start it with a row that names its columns, from among {names}"))
    }
}

/// How well `separator` splits a header. Most known columns wins, then anything but spaces, then most cells.
fn score(row: &str, separator: u8, known: &[&str]) -> (usize, bool, usize) {
    let record = split(row, separator);
    let named: HashSet<_> = record.iter().filter_map(|cell| position(cell.trim(), known)).collect();
    (named.len(), separator != SPACES, record.len())
}

/// Finds `name` exactly, or else in any letter case.
pub fn position(name: &str, names: &[impl AsRef<str>]) -> Option<usize> {
    let names = || names.iter().map(AsRef::as_ref);
    let lower = name.to_lowercase();
    names().position(|other| other == name).or_else(|| names().position(|other| other.to_lowercase() == lower))
}

/// The cells of one line. It has none if it is too long for a header, or leaves a quote open.
pub fn split(row: &str, separator: u8) -> StringRecord {
    let mut record = StringRecord::new();
    if row.len() <= MOST_HEADER_BYTES {
        let _ = Records::new(row, separator, 1).and_then(|mut records| records.next(&mut record));
    }
    record
}

/// The rows of a text, split into cells.
pub struct Records {
    reader: Reader<Cursor<Vec<u8>>>,
    first_line: usize,
}

impl Records {
    /// Reads text whose lines end with `\n`, and are numbered from `first_line`.
    pub fn new(text: &str, separator: u8, first_line: usize) -> Result<Self, String> {
        let body = unpad(text, separator).map_err(|lines| {
            format!("row {} opens a quote that is never closed; add or remove a `\"`", first_line + lines)
        })?;
        let reader =
            ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(Cursor::new(body));
        Ok(Self { reader, first_line })
    }

    /// Fills `record` with the next row, and gives the line on which that starts.
    pub fn next(&mut self, record: &mut StringRecord) -> Result<Option<usize>, String> {
        let is_read = self.reader.read_record(record).map_err(|error| error.to_string())?;
        Ok(record.position().filter(|_| is_read).map(|position| {
            // A record's position comes before any empty lines that were skipped to reach it.
            let rest = &self.reader.get_ref().get_ref()[position.byte() as usize..];
            self.first_line + position.line() as usize - 1 + rest.iter().take_while(|&&byte| byte == b'\n').count()
        }))
    }
}

/// Drops the blanks before each cell, since the csv crate sees a quote only at the very start of one. A run of
/// spaces thereby becomes one separator.
///
/// Fails with the number of lines before a quote that is never closed, which would swallow the rows after it.
fn unpad(text: &str, separator: u8) -> Result<Vec<u8>, usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Start,
        Plain,
        Quoted,
        /// After a quote that either closes the cell or is the first of a doubled pair.
        Closed,
    }
    let (mut out, mut state, mut opened) = (Vec::with_capacity(text.len()), State::Start, 0);
    for (at, byte) in text.bytes().enumerate() {
        let byte = if byte == b'\t' && separator == SPACES { SPACES } else { byte };
        state = match (state, byte) {
            (State::Quoted, b'"') => State::Closed,
            (State::Quoted, _) | (State::Closed, b'"') => State::Quoted,
            (State::Start, b'"') => {
                opened = at;
                State::Quoted
            }
            (State::Start, b' ') => continue,
            _ if byte == separator || byte == b'\n' => State::Start,
            (State::Start, b'\t') => continue,
            _ => State::Plain,
        };
        // Spaces at the end of a line do not stand before an empty cell.
        if byte == b'\n' && state == State::Start && out.last() == Some(&SPACES) {
            out.pop();
        }
        out.push(byte);
    }
    if state == State::Quoted { Err(text[..opened].matches('\n').count()) } else { Ok(out) }
}

/// Whether a row is empty, a comment, a rule of dashes or a Markdown fence. A spreadsheet's `#N/A` is not a comment.
pub fn is_filler(record: &StringRecord) -> bool {
    let is_rule = |cell: &str| cell.contains("--") && cell.bytes().all(|byte| b"-:+".contains(&byte));
    record.get(0).is_some_and(|first| ["#", "```"].contains(&first) || first.starts_with("# "))
        || record.iter().map(str::trim).all(|cell| cell.is_empty() || is_rule(cell))
}
