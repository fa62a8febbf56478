//! A table with no header, whose rows may differ in length.

use csv::StringRecord;

use super::layout::{self, Records, SEPARATORS, SPACES};
use super::number::{self, Marks};

/// How many rows are looked at to find the separator.
const SAMPLED_ROWS: usize = 200;

/// The rows that hold anything. A `#` starts a comment, and empty cells are left out.
pub struct Rows {
    /// The line on which each starts, from 1, and its cells without their quotes and padding.
    pub rows: Vec<(usize, Vec<String>)>,
    marks: Marks,
}

impl Rows {
    /// Reads text whose lines end with `\n`.
    pub fn parse(text: &str) -> Result<Self, String> {
        // A comment need not keep the rules for quotes.
        let is_comment = |line: &str| {
            let first = line.trim().split([',', ';', '|', '\t']).next().unwrap_or_default();
            comment_in(first) == Some(0) && !line.trim_end().ends_with('"')
        };
        let text: String = text.split('\n').flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"]).collect();
        let separator = separator(&text);
        let (mut records, mut record) = (Records::new(&text, separator, 1)?, StringRecord::new());
        let mut table = Self { rows: Vec::new(), marks: Marks::new(separator) };
        while let Some(line) = records.next(&mut record)? {
            let cells: Vec<String> = cells(&record).map(String::from).collect();
            if !cells.is_empty() && !layout::is_filler(&record) {
                cells.iter().for_each(|cell| table.marks.observe(cell));
                table.rows.push((line, cells));
            }
        }
        Ok(table)
    }

    /// The finite number in a cell, or the end of a sentence that says what is wrong with it.
    pub fn number(&self, cell: &str) -> Result<f64, String> {
        self.marks.read(cell)
    }
}

/// Where a comment starts in a cell. A spreadsheet's `#REF!` or `#N/A` is a faulty cell, and must not hide its row.
fn comment_in(cell: &str) -> Option<usize> {
    let is_code = |code: &str| code.bytes().all(|byte| byte.is_ascii_uppercase() || b"/0".contains(&byte));
    let code = cell.trim().strip_prefix('#').and_then(|it| it.strip_suffix(['!', '?']));
    cell.find('#').filter(|_| cell.trim() != "#N/A" && !code.is_some_and(is_code))
}

/// The cells before any comment, but for the empty ones.
fn cells(record: &StringRecord) -> impl Iterator<Item = &str> {
    let end = record.iter().position(|cell| comment_in(cell).is_some()).map_or(record.len(), |at| at + 1);
    let cells = record.iter().take(end).map(|cell| cell[..comment_in(cell).unwrap_or(cell.len())].trim());
    cells.filter(|cell| !cell.is_empty())
}

/// How many cells of a line are numbers.
pub fn numbers_in(line: &str, separator: u8) -> usize {
    // The second half of `1, 2` is set apart by a space, and the first half is not.
    cells(&layout::split(line, separator)).filter(|cell| !cell.ends_with(',') && number::parse(cell).is_some()).count()
}

/// The separator that sets most numbers apart. Commas and spaces lose ties, since they also stand within cells.
pub fn separator(text: &str) -> u8 {
    let rows: Vec<&str> = text.split('\n').filter(|row| row.contains(char::is_numeric)).take(SAMPLED_ROWS).collect();
    let numbers = |separator: u8| rows.iter().map(|row| numbers_in(row, separator)).sum::<usize>();
    let rank = |&separator: &u8| match numbers(separator) {
        0 => (0, separator == b',', false),
        count => (count, separator != SPACES && separator != b',', separator == b','),
    };
    SEPARATORS.into_iter().max_by_key(rank).unwrap_or(b',')
}
