//! Images and patterns, laid over the world as tables.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::files::Named;
use super::scope::Place;
use super::{Lowered, Lowering};
use crate::diagnostic::Problem;
use crate::input::{Fit, MOST_PIXELS, Tint, centred};
use crate::ir::BufferId;
use crate::ir::graph::{F, I, Val};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int, flushed};

/// In a world with no cells, an image is laid over a grid with at most this many on the long side.
const FINEST: f64 = 2048.0;
/// An offset past the end of any table, even when it is added to another.
const BEYOND: u32 = 1 << 30;
/// The share of a patch that a drawn point keeps clear of each side, so that rounding cannot carry it next door.
const MARGIN: f32 = 1.0 / 512.0;

/// What is wanted of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// A float.
    Brightness(Fit),
    /// 8-bit RGBA.
    Color(Fit),
    /// A pattern's state, as a float.
    State,
}

/// A word for each patch of a grid of cells.
#[derive(Clone, Copy)]
struct Overlay {
    /// Row by row, and then a zero for whatever lies outside.
    words: BufferId,
    /// For each axis, what a cell adds to the index. There is no table where that is the cell's number times `steps`.
    offsets: [Option<BufferId>; 2],
    steps: [u32; 2],
}

/// Walker's alias tables, which pick a patch by its weight in one go. A patch is its column, and its row shifted by 16.
#[derive(Clone, Copy)]
struct Lottery {
    slots: u32,
    /// For each slot, the chance of its first patch, as a float.
    chances: BufferId,
    /// Each slot's two patches, side by side.
    patches: BufferId,
    /// For each axis, where each strip starts in world units, and where the last one ends.
    sides: [BufferId; 2],
}

#[derive(Default)]
pub struct Overlays {
    laid: HashMap<(PathBuf, Reading, [u32; 2]), Overlay>,
    lotteries: HashMap<(PathBuf, Fit), Lottery>,
}

impl<'g> Lowering<'g> {
    /// The word that `file` has at `point`, which is zero where it does not reach.
    pub fn read_overlay(&mut self, file: &Named, reading: Reading, point: &[I<'g>]) -> Lowered<Val<'g>> {
        let by_cell = reading == Reading::State || self.has_cells() || matches!(self.scope.place, Some(Place::Cell));
        let cells = match self.drawn_pixels() {
            _ if by_cell => self.cell_counts(),
            Some(pixels) => pixels,
            None => fine_grid(&self.world.size),
        };
        let key = (file.identity.clone(), reading, cells);
        let overlay = match self.overlays.laid.get(&key) {
            Some(&overlay) => overlay,
            None => self.lay(file, reading, cells)?,
        };
        self.overlays.laid.insert(key, overlay);
        let [x, y] = [0, 1].map(|axis| {
            let cell = if by_cell {
                point[axis] >> self.world.cell_shift()
            } else {
                let per_quantum = cells[axis] as f32 / self.world.space.extent[axis] as f32;
                (point[axis].to_float() * per_quantum).truncate().umin(cells[axis] - 1)
            };
            overlay.offsets[axis].map_or(cell * overlay.steps[axis], |offsets| Int(self.look_up(offsets, cell)))
        });
        Ok(self.look_up(overlay.words, x + y))
    }

    fn cell_counts(&self) -> [u32; 2] {
        [self.world.shape().width, self.world.shape().height]
    }

    fn lay(&mut self, file: &Named, reading: Reading, cells: [u32; 2]) -> Lowered<Overlay> {
        let (fit, word): (Fit, fn(Tint) -> u32) = match reading {
            Reading::Brightness(fit) => (fit, |tint| flushed((tint.brightness() as f32).clamp(0.0, 1.0))),
            Reading::Color(fit) => (fit, Tint::packed),
            Reading::State => return self.lay_pattern(file, cells),
        };
        let image = self.image(file)?;
        let strips = fit.strips(image.size(), cells);
        let words = image.patches(&strips).map(word).collect();
        Ok(self.overlay(words, strips.map(|strips| strips.into_iter().map(|it| it.cells).collect()), cells))
    }

    fn lay_pattern(&mut self, file: &Named, cells: [u32; 2]) -> Lowered<Overlay> {
        let pattern = self.pattern(file)?;
        let origin = [0, 1].map(|axis| centred(pattern.size[axis].into(), cells[axis]));
        let shown = |axis: usize, span: Range<u32>| {
            let [start, end] =
                [span.start, span.end].map(|at| (origin[axis] + i64::from(at)).clamp(0, cells[axis].into()));
            start as u32..end as u32
        };
        let [columns, rows] = [0, 1].map(|axis| shown(axis, 0..pattern.size[axis]));
        let [width, height] = pattern.size;
        if columns.len() as u64 * rows.len() as u64 > MOST_PIXELS {
            let message = format!("{} is {width}x{height}, and at most {MOST_PIXELS} cells can be placed", file.name);
            return Err(self.error(file.span, message));
        }
        let (mut words, mut lost) = (vec![0; columns.len() * rows.len()], 0);
        for run in &pattern.runs {
            let (across, down) = (shown(0, run.columns.clone()), shown(1, run.row..run.row + 1));
            lost += run.columns.len() - across.len() * down.len();
            if !down.is_empty() {
                let first =
                    (down.start - rows.start) as usize * columns.len() + (across.start - columns.start) as usize;
                words[first..][..across.len()].fill((run.state as f32).to_bits());
            }
        }
        if lost > 0 {
            let message = format!("{} overhangs the world, which cuts off {lost} of its live cells", file.name);
            let help = format!("it is {width}x{height}, and the world has {}x{} cells", cells[0], cells[1]);
            self.problems.push(Problem::warning(file.span, message).help(help));
        }
        Ok(self.overlay(words, [columns, rows].map(|span| span.map(|cell| cell..cell + 1).collect()), cells))
    }

    /// `strips` are the cells of each column of `words`, and those of each row.
    fn overlay(&mut self, mut words: Vec<u32>, strips: [Vec<Range<u32>>; 2], cells: [u32; 2]) -> Overlay {
        let steps = [1, strips[0].len() as u32];
        let offsets = [0, 1].map(|axis| {
            let mut offsets = vec![BEYOND; cells[axis] as usize];
            for (strip, at) in strips[axis].iter().zip(0..) {
                offsets[strip.start as usize..strip.end as usize].fill(at * steps[axis]);
            }
            (strips[axis].len() < offsets.len()).then(|| self.table(offsets))
        });
        words.push(0);
        Overlay { words: self.table(words), offsets, steps }
    }

    /// A random point, likelier where the image is brighter, or more opaque if it has transparency.
    pub fn point_in_image(&mut self, file: &Named, fit: Fit) -> Lowered<Vec<F<'g>>> {
        let key = (file.identity.clone(), fit);
        let lottery = match self.overlays.lotteries.get(&key) {
            Some(&lottery) => lottery,
            None => self.lottery(file, fit)?,
        };
        self.overlays.lotteries.insert(key, lottery);
        let (bits, slots) = (self.random_bits()?, Int(self.graph.tuned(lottery.slots)));
        let slot = bits - bits / slots * slots;
        let first = self.random_share()?.lt(Float(self.look_up(lottery.chances, slot)));
        let patch = Int(self.look_up(lottery.patches, first.select(slot << 1, (slot << 1) + 1)));
        let (size, strips) = (self.size()?, [patch & 0xffff, patch >> 16]);
        let along = |axis: usize| {
            // An image goes right through a world that has a depth.
            if axis >= strips.len() {
                return Ok(self.random_share()? * size[axis]);
            }
            let [start, end] = [0, 1].map(|end| Float(self.look_up(lottery.sides[axis], strips[axis] + end)));
            let share = self.random_share()?.mul_add(1.0 - 2.0 * MARGIN, MARGIN);
            Ok(intrinsic::mix(start, end, share).max(0.0).min(size[axis]))
        };
        (0..size.len()).map(along).collect()
    }

    fn lottery(&mut self, file: &Named, fit: Fit) -> Lowered<Lottery> {
        let (image, size) = (self.image(file)?, self.size()?.iter().filter_map(|it| it.known()).collect::<Vec<_>>());
        let cells = if self.has_cells() { self.cell_counts() } else { fine_grid(&size) };
        let (strips, by_opacity) = (fit.strips(image.size(), cells), image.has_transparency());
        let places = (0..strips[1].len()).flat_map(|y| (0..strips[0].len()).map(move |x| (x, y)));
        let weighed = image.patches(&strips).zip(places).map(|(tint, (x, y))| {
            let area = strips[0][x].cells.len() * strips[1][y].cells.len();
            ((x | y << 16) as u32, area as f64 * if by_opacity { tint.0[3] } else { tint.brightness() })
        });
        let (patches, weights): (Vec<u32>, Vec<f64>) = weighed.filter(|&(_, weight)| weight > 0.0).unzip();
        if patches.is_empty() {
            let look = if by_opacity { "transparent" } else { "black" };
            let problem = Problem::error(file.span, format!("all that shows of {} is {look}", file.name));
            return Err(
                self.fail(problem.help("points land where an image is bright, or opaque if it has transparency"))
            );
        }
        let (chances, aliases) = alias_tables(weights);
        let sides = [0, 1].map(|axis| {
            let sides = strips[axis].iter().map(|it| it.cells.start).chain(strips[axis].last().map(|it| it.cells.end));
            self.table(sides.map(|at| flushed((f64::from(at) * f64::from(size[axis]) / f64::from(cells[axis])) as f32)))
        });
        Ok(Lottery {
            slots: patches.len() as u32,
            chances: self.table(chances.into_iter().map(|chance| flushed(chance as f32))),
            patches: self.table(patches.iter().zip(aliases).flat_map(|(&own, alias)| [own, patches[alias as usize]])),
            sides,
        })
    }
}

/// A grid for a world of `size`. It has a whole number of cells to a unit if it can, so that pixels meet them exactly.
fn fine_grid(size: &[f32]) -> [u32; 2] {
    let per_unit = FINEST / f64::from(size[0].max(size[1]));
    let per_unit = if per_unit < 1.0 { per_unit } else { per_unit.floor() };
    [0, 1].map(|axis| ((f64::from(size[axis]) * per_unit).round() as u32).max(1))
}

/// For each item, the chance that its slot picks it, and the item that takes the rest of that slot.
fn alias_tables(mut shares: Vec<f64>) -> (Vec<f64>, Vec<u32>) {
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    shares.iter_mut().for_each(|share| *share /= mean);
    let mut aliases: Vec<u32> = (0..shares.len() as u32).collect();
    let (mut light, mut heavy): (Vec<u32>, Vec<u32>) = aliases.iter().partition(|&&at| shares[at as usize] < 1.0);
    while let (Some(short), Some(&donor)) = (light.pop(), heavy.last()) {
        aliases[short as usize] = donor;
        shares[donor as usize] -= 1.0 - shares[short as usize];
        if shares[donor as usize] < 1.0 {
            light.extend(heavy.pop());
        }
    }
    (shares, aliases)
}
