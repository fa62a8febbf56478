//! Lays an image over a grid of cells.
//!
//! The result is a grid of patches. Where the image is enlarged a patch is one pixel, over the cells whose centres it
//! holds, so edges stay crisp. Where it is shrunk a patch is one cell, with the mean of the pixels under it. So there
//! are never more patches than pixels, nor than cells.

use std::ops::Range;

use super::raster::{Raster, Tint};

/// How an image meets a grid of another shape. It is always centred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fit {
    /// All of it shows, in its own shape.
    Contain,
    Stretch,
    /// It fills the grid in its own shape, and what overhangs is cut off.
    Cover,
}

/// One column or row of patches.
pub struct Strip {
    pub cells: Range<u32>,
    /// Each pixel under it, with its share.
    pixels: Vec<(u32, f64)>,
}

/// Where something `length` long starts, so that its middle cell is the middle one of `cells`.
pub fn centred(length: u64, cells: u32) -> i64 {
    i64::from(cells / 2) - (length / 2) as i64
}

impl Fit {
    /// The columns and the rows of patches, for an image of `pixels` on a grid of `cells`.
    pub fn strips(self, pixels: [u32; 2], cells: [u32; 2]) -> [Vec<Strip>; 2] {
        let scales = [0, 1].map(|axis| f64::from(cells[axis]) / f64::from(pixels[axis]));
        [0, 1].map(|axis| {
            let scale = match self {
                Self::Contain => scales[0].min(scales[1]),
                Self::Stretch => scales[axis],
                Self::Cover => scales[0].max(scales[1]),
            };
            strips(pixels[axis].into(), ((f64::from(pixels[axis]) * scale).round() as u64).max(1), cells[axis])
        })
    }
}

/// The strips of an axis whose `pixels` are spread over `length` cells, of which the grid shows at most `cells`.
fn strips(pixels: u128, length: u64, cells: u32) -> Vec<Strip> {
    let (origin, length) = (centred(length, cells), u128::from(length));
    let mut strips: Vec<Strip> = Vec::new();
    for cell in 0..cells {
        let Some(at) = u128::try_from(i64::from(cell) - origin).ok().filter(|&at| at < length) else { continue };
        // In these units a cell is `pixels` long, and a pixel `length`.
        let (start, end) = (at * pixels, (at + 1) * pixels);
        let under = if pixels <= length {
            vec![(((start + end) / (2 * length)) as u32, 1.0)]
        } else {
            let overlap = |pixel: u128| end.min((pixel + 1) * length) - start.max(pixel * length);
            (start / length..end.div_ceil(length)).map(|it| (it as u32, overlap(it) as f64 / pixels as f64)).collect()
        };
        match strips.last_mut() {
            Some(last) if last.pixels == under => last.cells.end += 1,
            _ => strips.push(Strip { cells: cell..cell + 1, pixels: under }),
        }
    }
    strips
}

impl Raster {
    /// The tint of each patch, row by row.
    pub fn patches<'a>(&'a self, [columns, rows]: &'a [Vec<Strip>; 2]) -> impl Iterator<Item = Tint> + 'a {
        rows.iter().flat_map(move |row| {
            let mut means = vec![Tint::default(); columns.len()];
            for &(y, down) in &row.pixels {
                let tints = self.row(y);
                for (mean, column) in means.iter_mut().zip(columns) {
                    for &(x, across) in &column.pixels {
                        mean.0 = std::array::from_fn(|at| mean.0[at] + tints[x as usize].0[at] * (across * down));
                    }
                }
            }
            means
        })
    }
}
