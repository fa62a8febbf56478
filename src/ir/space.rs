//! Geometry that the back ends share: the world in integer quanta, and the layout of grids.

use super::BLOCK;

/// The box that particles live in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// The length of each axis, in quanta.
    pub extent: Vec<u32>,
    pub wraps: bool,
    /// The width in quanta of the tiles that particles are sorted into for locality, if they are dense enough.
    pub tile: u32,
}

impl Space {
    /// No axis is longer, so that a coordinate plus a move, reflected, stays within `i32`.
    pub const MAX_EXTENT: u32 = 1 << 29;
    pub const MAX_AXES: usize = 3;

    pub fn axes(&self) -> usize {
        self.extent.len()
    }

    /// The share of the world that a search with this `reach` looks through.
    pub fn share(&self, reach: Option<u32>) -> f64 {
        let along = |&extent: &u32| (2.0 * f64::from(reach.unwrap_or(0)) / f64::from(extent)).min(1.0);
        self.extent.iter().map(along).product()
    }
}

/// The layout of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub width: u32,
    pub height: u32,
    /// Words from one row to the next. The padding, a block at least, is the back end's to use.
    pub stride: u32,
}

impl Shape {
    pub fn new(width: u32, height: u32) -> Self {
        let stride = width.next_multiple_of(BLOCK as u32) + BLOCK as u32;
        // Rows a large power of two apart would all compete for the same cache sets.
        Self { width, height, stride: if stride.is_multiple_of(256) { stride + BLOCK as u32 } else { stride } }
    }

    pub fn words(self) -> usize {
        self.stride as usize * self.height as usize
    }

    pub fn cells(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The rows of a buffer, without their padding.
    pub fn rows(self, words: &[u32]) -> impl Iterator<Item = &[u32]> {
        words.chunks(self.stride as usize).take(self.height as usize).map(move |row| &row[..self.width as usize])
    }
}
