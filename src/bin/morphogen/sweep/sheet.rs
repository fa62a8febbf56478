//! Arranges a sweep's runs on a contact sheet.

use std::io;
use std::ops::Range;

use morphogen::{ContactSheet, Heading, Tile};

use super::counted;
use super::folder::Folder;
use super::plan::Plan;
use super::table::Table;

/// With more runs than these, a sheet shows an even sample.
const MOST_TILES: usize = 2500;
const MOST_IN_LINE: usize = 100;
/// A grid that is longer than this, and so many times as long as it is wide, is a ribbon that reads better wrapped.
const LONG: usize = 24;
const MOST_ELONGATION: usize = 12;

/// A way to show the runs in rows and columns.
pub struct Grid {
    /// The sides of the plan before this one run down, and the others across.
    split: usize,
    down: usize,
    pub across: usize,
}

impl Grid {
    /// The squarest, if two things or more are varied.
    pub fn of(plan: &Plan) -> Option<Self> {
        let sides = plan.sides();
        let grids = (1..sides.len()).map(|split| {
            let down = sides[..split].iter().product();
            Self { split, down, across: plan.len() / down }
        });
        let grid = grids.filter(|it| it.down > 1 && it.across > 1).min_by_key(|it| it.down.max(it.across))?;
        (grid.down.max(grid.across) <= LONG.max(MOST_ELONGATION * grid.down.min(grid.across))).then_some(grid)
    }
}

/// At most `most` of the numbers below `count`, evenly spread from the first to the last.
pub fn sample(count: usize, most: usize) -> Vec<usize> {
    let kept = count.min(most);
    (0..kept).map(|at| at * (count - 1) / (kept - 1).max(1)).collect()
}

pub fn png(table: &Table, folder: &Folder) -> io::Result<Option<Vec<u8>>> {
    let (plan, mut sheet) = (table.plan, ContactSheet::default());
    let tile = |number: usize, caption: Vec<String>| {
        let row = &table.rows[number];
        let picture = row.results().map(|_| folder.thumbnail(&row.run.fingerprint));
        Tile { picture: picture.ok_or_else(|| row.status().into()), caption }
    };
    if plan.extension().is_none() {
        return Ok(None);
    } else if let Some(Grid { split, down, across }) = Grid::of(plan) {
        let kept = (MOST_TILES as f64 / plan.len() as f64).sqrt().min(1.0);
        let [rows, columns] = [down, across].map(|it| sample(it, MOST_IN_LINE.min((it as f64 * kept) as usize)));
        let firsts: Vec<usize> = rows.iter().map(|row| row * across).collect();
        sheet.rows = headings(table, 0..split, &firsts);
        sheet.columns = headings(table, split..plan.sides().len(), &columns);
        sheet.across = columns.len();
        sheet.tiles =
            firsts.iter().flat_map(|first| columns.iter().map(move |it| tile(first + it, Vec::new()))).collect();
    } else {
        // A small tile has room for one line, which must then tell it from the others.
        let caption = |number: usize| match table.rows[number].run.labels() {
            labels if labels.len() == 1 => labels,
            labels => [vec![format!("run {number}")], labels].concat(),
        };
        sheet.tiles = sample(plan.len(), MOST_TILES).into_iter().map(|number| tile(number, caption(number))).collect();
        let tiles = sheet.tiles.len();
        sheet.across = if tiles <= 5 { tiles } else { (1.5 * tiles as f64).sqrt().ceil() as usize };
    }
    let sampled = if sheet.tiles.len() < plan.len() { format!("{} of ", sheet.tiles.len()) } else { String::new() };
    sheet.title = format!("{}, {sampled}{}", plan.title(), counted(plan.len(), "run"));
    sheet.png().map(Some)
}

/// What these sides of the plan come to in each of some runs.
fn headings(table: &Table, sides: Range<usize>, runs: &[usize]) -> Vec<Heading> {
    let plan = table.plan;
    let heading = |name: &str, side: usize, value: &dyn Fn(usize) -> String| Heading {
        name: name.into(),
        values: runs.iter().map(|&run| value(plan.place(run)[side])).collect(),
    };
    let of_side = |side: usize| match plan.axes.get(side) {
        Some(axis) => {
            let names = axis.names.iter().enumerate();
            names.map(|(param, name)| heading(name, side, &|at| axis.points[at][param].clone())).collect()
        }
        None if plan.seeds.len() == 1 => Vec::new(),
        None => vec![heading("seed", side, &|at| plan.seeds[at].unwrap_or_default().to_string())],
    };
    sides.flat_map(of_side).collect()
}
