//! A pattern for a cellular automaton, in Golly's run-length encoding.

use std::ops::Range;
use std::path::Path;

use super::{MOST_BYTES, read_bytes, with_line_feeds};

/// The longest side, which keeps every coordinate within a `u32`.
const MOST_CELLS: u32 = 2_000_000_000;
const MOST_RUNS: usize = 1 << 25;
/// `A` to `X` name this many states, and each prefix from `p` on names as many again.
const LETTERS: u32 = 24;

/// Cells side by side that have one state, other than 0.
pub struct Run {
    pub columns: Range<u32>,
    pub row: u32,
    pub state: u32,
}

#[derive(Default)]
pub struct Pattern {
    /// As the header gives it, or larger if the runs reach further.
    pub size: [u32; 2],
    pub runs: Vec<Run>,
}

impl Pattern {
    /// Reads a file. An error names the line, and leaves the file's name to the caller.
    pub fn read(path: &Path) -> Result<Self, String> {
        Self::parse(&with_line_feeds(crate::syntax::decode(&read_bytes(path, MOST_BYTES, "a pattern")?)?))
    }

    /// Likewise, from text whose lines end with `\n`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = text.split('\n').map(str::trim).zip(1usize..);
        let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).peekable();
        let header = lines.next_if(|(line, _)| line.contains('='));
        let size = header.map(|(line, number)| {
            size_in(line).ok_or(format!("line {number} is not a header like `x = 3, y = 3, rule = B3/S23`"))
        });
        let mut pattern = Self { size: size.transpose()?.unwrap_or_default(), runs: Vec::new() };

        let letters = lines.flat_map(|(line, number)| line.chars().map(move |letter| (letter, number)));
        let ended = pattern.read_runs(letters.filter(|(letter, _)| !letter.is_whitespace()))?;
        // Golly's other formats would otherwise pass for one row, or for none.
        if header.is_none() && (!ended || pattern.runs.is_empty()) {
            return Err("it is not RLE: there is no header like `x = 3, y = 3`, and no cells that end in `!`".into());
        }
        Ok(pattern)
    }

    /// Takes in letters, each with its line, and says whether a `!` ended them.
    fn read_runs(&mut self, letters: impl Iterator<Item = (char, usize)>) -> Result<bool, String> {
        let (mut letters, mut count, mut x, mut y) = (letters.peekable(), None::<u32>, 0u32, 0u32);
        while let Some((letter, line)) = letters.next() {
            if let Some(digit) = letter.to_digit(10) {
                count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                continue;
            }
            let times = count.take().unwrap_or(1);
            let numbered = |letter: char| u32::from(letter) - u32::from('A') + 1;
            let foreign = || format!("line {line} has `{}`, which is no state of a cell", letter.escape_debug());
            let state = match letter {
                '!' => return Ok(true),
                '$' => {
                    (x, y) = (0, y.saturating_add(times));
                    continue;
                }
                'b' | '.' => 0,
                'o' => 1,
                'A'..='X' => numbered(letter),
                'p'..='y' => {
                    let (last, _) = letters.next_if(|(next, _)| ('A'..='X').contains(next)).ok_or_else(foreign)?;
                    (u32::from(letter) - u32::from('o')) * LETTERS + numbered(last)
                }
                _ => return Err(foreign()),
            };
            let columns = x..x.saturating_add(times);
            x = columns.end;
            if x > MOST_CELLS || y >= MOST_CELLS {
                return Err(format!("on line {line} the pattern passes {MOST_CELLS} cells a side"));
            }
            if self.runs.len() == MOST_RUNS && state != 0 {
                return Err(format!("on line {line} the pattern passes {MOST_RUNS} runs of live cells"));
            }
            self.size = [self.size[0].max(x), self.size[1].max(y + 1)];
            self.runs.extend((state != 0).then_some(Run { columns, row: y, state }));
        }
        count.map_or(Ok(false), |count| Err(format!("it is cut short, after the count {count}")))
    }
}

/// The `x` and `y` of a header. The rule is the scenario's to state, so it is skipped.
fn size_in(header: &str) -> Option<[u32; 2]> {
    let field = |name: &str| {
        let mut fields = header.split(',').filter_map(|field| field.split_once('='));
        fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?.1.trim().parse().ok()
    };
    Some([field("x")?, field("y")?])
}
