//! Divides the space into boxes, so that a search looks only at nearby particles. No result depends on how.

use super::Space;
use super::word::{Int, Mask, Word};

/// Boxes numbered along x first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bins {
    pub axes: Vec<Axis<u32>>,
}

/// The bins along one axis, as words of some kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis<W> {
    pub extent: W,
    /// The low bits of a coordinate that are ignored, so that its product with `scale` fits a word.
    pub shift: W,
    /// Boxes per 2^16 of what is left.
    pub scale: W,
    /// How many boxes the axis is cut into. It is a multiple of `count`.
    pub boxes: W,
    /// How many bins there are. In a large and empty world boxes far apart share one, so that a clump in it
    /// is still finely divided.
    pub count: W,
    /// Takes a box to its bin.
    pub mask: W,
}

/// The bins that a search covers along an axis: `count` of them from `first`, going round past the last.
pub struct Span<W> {
    pub first: Int<W>,
    pub count: Int<W>,
    /// Whether it reaches across the seam of a torus.
    pub crosses: Mask<W>,
}

impl Axis<u32> {
    const MAX_BOXES: f64 = 16_384.0;

    /// Boxes of at least `width` quanta where the axis is that long, in `most` bins at most.
    fn new(extent: u32, width: f64, most: usize) -> Self {
        let shift = (extent - 1).checked_ilog2().unwrap_or(0).saturating_sub(15);
        let steps = f64::from(((extent - 1) >> shift) + 1);
        let wanted = (f64::from(extent) / width).clamp(1.0, Self::MAX_BOXES.min(steps)).floor();
        let axis =
            Self { extent, shift, scale: (wanted * 65_536.0 / steps) as u32, boxes: 0, count: 0, mask: u32::MAX };
        let boxes = axis.bin(Int(extent - 1)).0 + 1;
        if boxes as usize <= most {
            return Self { boxes, count: boxes, ..axis };
        }
        let count = 1 << most.max(1).ilog2();
        Self { boxes: boxes.next_multiple_of(count), count, mask: count - 1, ..axis }
    }
}

impl<T> Axis<T> {
    pub fn as_ref(&self) -> Axis<&T> {
        let Self { extent, shift, scale, boxes, count, mask } = self;
        Axis { extent, shift, scale, boxes, count, mask }
    }

    #[inline(always)]
    pub fn map<W>(self, mut word: impl FnMut(T) -> W) -> Axis<W> {
        let Self { extent, shift, scale, boxes, count, mask } = self;
        Axis {
            extent: word(extent),
            shift: word(shift),
            scale: word(scale),
            boxes: word(boxes),
            count: word(count),
            mask: word(mask),
        }
    }
}

impl<W: Word> Axis<W> {
    /// It never decreases as the coordinate grows, which is all that a search relies on.
    #[inline(always)]
    fn box_of(self, coordinate: Int<W>) -> Int<W> {
        ((coordinate >> Int(self.shift)) * Int(self.scale)) >> 16
    }

    #[inline(always)]
    pub fn bin(self, coordinate: Int<W>) -> Int<W> {
        self.box_of(coordinate) & Int(self.mask)
    }

    /// The bins that hold everything within `reach` of `at`.
    #[inline(always)]
    pub fn span(self, at: Int<W>, reach: Int<W>, wraps: bool) -> Span<W> {
        let (extent, boxes) = (Int(self.extent), Int(self.boxes));
        let (at, reach) = (at.umin(extent - 1), reach.umin(extent));
        let (lo, hi) = (at - reach, at + reach);
        let (under, over) = (lo.lt(0), !hi.lt(extent));
        let (lo, hi, laps) = match wraps {
            true => (lo.umin(lo + extent), hi.umin(hi - extent), under.select(boxes, 0) + over.select(boxes, 0)),
            false => (under.select(lo.like(0), lo), hi.umin(extent - 1), lo.like(0)),
        };
        let count = (self.box_of(hi) + laps + 1 - self.box_of(lo)).umin(Int(self.count));
        Span { first: self.bin(lo), count, crosses: (under | over) & wraps }
    }
}

impl Bins {
    /// The most bins that `count` particles are ever given.
    pub fn most(count: usize, for_searches: bool) -> usize {
        64 + if for_searches { 2 * count } else { count / 8 }
    }

    /// Bins for searches that `reach` so many quanta, or else for locality alone.
    pub fn new(space: &Space, count: usize, reach: Option<u32>) -> Self {
        let area = f64::from(space.extent[0]) * f64::from(space.extent[1]);
        let spacing = (area / count.max(1) as f64).sqrt();
        let [width, height] = match reach.map(|reach| f64::from(reach.max(1))) {
            None => [f64::from(space.tile).max(3.0 * spacing); 2],
            // With few neighbours the cost is in starting each run, so rows are high enough for two to do.
            Some(reach) if reach < 2.0 * spacing => {
                [(spacing * spacing / (2.0 * reach)).clamp(reach / 2.0, 2.0 * reach), 2.0 * reach]
            }
            Some(reach) => [reach / 4.0, reach],
        };
        let most = Self::most(count, reach.is_some());
        let rows = Axis::new(space.extent[1], height, most / 8);
        Self { axes: vec![Axis::new(space.extent[0], width, most / rows.count as usize), rows] }
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.count as usize).product()
    }
}
