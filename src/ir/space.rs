//! Geometry that the back ends share: the world in integer quanta, the layout of grids, and bins.

use super::BLOCK;

/// The box that particles live in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// The length of each axis, in quanta.
    pub extent: Vec<u32>,
    /// The width in quanta of the tiles that particles are sorted into for locality, if they are dense enough.
    pub tile: u32,
}

impl Space {
    /// No axis is longer, so that a coordinate plus a move, reflected, stays within `i32`.
    pub const MAX_EXTENT: u32 = 1 << 29;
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

/// A division of the space into boxes, numbered along x first. It never affects results.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    pub axes: Vec<Axis>,
}

/// The bins along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub count: u32,
    /// The low bits of a coordinate that are ignored, so that the product with `scale` fits a word.
    pub shift: u32,
    /// Bins per 2^16 of what is left.
    pub scale: u32,
}

impl Axis {
    /// The most bins along an axis.
    const MAX: f64 = 16_384.0;

    /// Bins of at least `width` quanta, or as near to that as can be.
    fn new(extent: u32, width: f64) -> Self {
        let shift = (extent - 1).checked_ilog2().unwrap_or(0).saturating_sub(15);
        let steps = f64::from(((extent - 1) >> shift) + 1);
        let scale = ((f64::from(extent) / width).clamp(1.0, Self::MAX.min(steps)).floor() * 65_536.0 / steps) as u32;
        let axis = Self { count: 0, shift, scale };
        Self { count: axis.bin(extent - 1) + 1, ..axis }
    }

    /// The bin of a coordinate. It never decreases as the coordinate grows.
    #[inline(always)]
    pub fn bin(self, coordinate: u32) -> u32 {
        (coordinate >> self.shift).wrapping_mul(self.scale) >> 16
    }
}

impl Bins {
    /// Bins about `widths` wide, made wider until there are at most `most`.
    pub fn new(space: &Space, widths: &[f64], most: usize) -> Self {
        let mut factor = 1.0;
        loop {
            let axes =
                space.extent.iter().zip(widths).map(|(&extent, width)| Axis::new(extent, width.max(1.0) * factor));
            let bins = Self { axes: axes.collect() };
            if bins.len() <= most.max(1) {
                return bins;
            }
            factor *= 1.1;
        }
    }

    /// Bins for sorting `count` particles for locality alone.
    pub fn tiles(space: &Space, count: usize) -> Self {
        Self::new(space, &[f64::from(space.tile); 3], count / 8)
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.count as usize).product()
    }
}
