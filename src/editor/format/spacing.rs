//! Where lines break, and how many spaces stand between the pieces of a line.

use std::ops::Range;

use crate::syntax::{BREAKS, Piece, Role};

/// Cells that differ in width by more than this make no table worth lining up.
const MOST_PADDING: usize = 12;

/// What joins a piece to the one before it.
#[derive(Clone, Copy)]
pub struct Joint {
    pub breaks: bool,
    /// If it does not break.
    pub spaces: usize,
}

/// What is written before the piece `at`, or after the last.
pub fn gap(text: &str, pieces: &[Piece], at: usize) -> Range<usize> {
    pieces[..at].last().map_or(0, Piece::end)..pieces.get(at).map_or(text.len(), |piece| piece.start)
}

/// The joint before each piece.
pub fn joints(text: &str, pieces: &[Piece]) -> Vec<Joint> {
    let joint = |at: usize| {
        let Some(last) = pieces[..at].last() else { return Joint { breaks: true, spaces: 0 } };
        let gap = &text[gap(text, pieces, at)];
        let rises = pieces[at].text == "{" || (last.text, pieces[at].text) == ("}", "else");
        Joint { breaks: gap.contains("//") || gap.contains(BREAKS) && !rises, spaces: is_spaced(pieces, at).into() }
    };
    let mut joints: Vec<Joint> = (0..pieces.len()).map(joint).collect();
    break_statements(pieces, &mut joints);
    align_matrices(pieces, &mut joints);
    joints
}

fn is_spaced(pieces: &[Piece], at: usize) -> bool {
    let (last, next) = (pieces[at - 1], pieces[at]);
    // `0...5` would not be a range.
    let is_loose_range = |dots: usize| pieces[dots + 1].text.starts_with('.');
    match (last.text, next.text) {
        ("..", _) => is_loose_range(at - 1),
        (_, "..") => is_loose_range(at),
        ("(" | "[" | "^" | ".", _) | (_, ")" | "]" | "^" | "." | "," | ":") => false,
        _ => last.role != Role::Sign && next.role != Role::Suffix,
    }
}

/// Starts a line with each declaration, after each statement of several lines, and inside each such block's braces.
///
/// So a statement that runs on always starts on a line indented for its block.
fn break_statements(pieces: &[Piece], joints: &mut [Joint]) {
    // Each open `{`, and the start of the statement that it belongs to.
    let mut blocks = Vec::new();
    let (mut statement, mut line) = (0, 0);
    for (at, piece) in pieces.iter().enumerate() {
        if piece.starts_statement {
            joints[at].breaks |= blocks.is_empty() || line > statement && pieces[at - 1].text != "{";
            statement = at;
        } else if piece.text == "{" {
            blocks.push((at, statement));
        } else if let Some((opener, owner)) = blocks.pop_if(|_| piece.text == "}") {
            joints[at].breaks |= line > opener;
            joints[opener + 1].breaks |= joints[at].breaks;
            statement = owner;
        }
        if joints[at].breaks {
            line = at;
        }
    }
}

/// Lines up the columns of each list that is written with a row on each line.
fn align_matrices(pieces: &[Piece], joints: &mut [Joint]) {
    let (mut closers, mut open) = (vec![None; pieces.len()], Vec::new());
    for (at, piece) in pieces.iter().enumerate() {
        match piece.text {
            "(" | "[" => open.push(at),
            ")" | "]" => open.pop().into_iter().for_each(|opener| closers[opener] = Some(at)),
            _ => {}
        }
    }
    let items = |opener: usize| {
        let (mut items, mut start, mut at) = (Vec::new(), opener + 1, opener + 1);
        while closers[opener].is_some_and(|closer| at <= closer) {
            if pieces[at].text == "," || closers[opener] == Some(at) {
                items.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            at = closers[at].unwrap_or(at) + 1;
        }
        items
    };
    for list in (0..pieces.len()).filter(|&at| pieces[at].text == "[") {
        let rows = items(list);
        let is_row = |row: &Range<usize>| {
            closers[row.start] == Some(row.end - 1)
                && (joints[row.start].breaks || row.start == list + 1)
                && !joints[row.start + 1..row.end].iter().any(|joint| joint.breaks)
        };
        if rows.len() > 1 && rows.iter().all(is_row) {
            align(&rows.iter().map(|row| items(row.start)).collect::<Vec<_>>(), pieces, joints);
        }
    }
}

/// Pads each cell on its left to the width of its column.
fn align(rows: &[Vec<Range<usize>>], pieces: &[Piece], joints: &mut [Joint]) {
    if rows.iter().any(|row| row.len() != rows[0].len()) {
        return;
    }
    let width =
        |cell: &Range<usize>| cell.clone().map(|at| joints[at].spaces + pieces[at].text.chars().count()).sum::<usize>();
    let mut paddings = Vec::new();
    for column in 0..rows[0].len() {
        let widest = rows.iter().map(|row| width(&row[column])).max().unwrap_or(0);
        paddings.extend(rows.iter().map(|row| (row[column].start, widest - width(&row[column]))));
    }
    if paddings.iter().all(|&(_, padding)| padding <= MOST_PADDING) {
        paddings.into_iter().for_each(|(at, padding)| joints[at].spaces += padding);
    }
}
