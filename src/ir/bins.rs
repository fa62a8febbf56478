//! Divides the space into boxes, so that a search looks only at nearby particles. No result depends on how.

use super::Space;
use super::word::{Int, Mask, Word};

/// Boxes numbered along x first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bins {
    pub axes: Vec<Axis<u32>>,
    /// Whether a search finds a dozen neighbours or more, so that it pays to take them several at a time.
    pub is_crowded: bool,
}

/// How much denser particles are around a typical one than over the whole world, as a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clumping(u32);

impl Clumping {
    /// About how many particles a sort looks at to find it.
    pub const SAMPLES: usize = 128;

    pub fn ratio(self) -> f64 {
        (1u64 << self.0) as f64
    }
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
        let first = count.equals(Int(self.count)).select(count.like(0), self.bin(lo));
        Span { first, count, crosses: (under | over) & wraps }
    }
}

impl Bins {
    /// The most bins that `count` particles are ever given.
    pub fn most(count: usize, for_searches: bool) -> usize {
        64 + if for_searches { 2 * count } else { count / 8 }
    }

    /// Bins for searches that `reach` so many quanta, or else for locality alone.
    pub fn new(space: &Space, count: usize, reach: Option<u32>, clumping: Clumping) -> Self {
        let area = f64::from(space.extent[0]) * f64::from(space.extent[1]);
        let even = (area / count.max(1) as f64).sqrt();
        let spacing = even / clumping.ratio().sqrt();
        let is_crowded = reach.is_some_and(|reach| f64::from(reach) >= 2.0 * spacing);
        let [width, height] = match reach.map(|reach| f64::from(reach.max(1))) {
            None => [f64::from(space.tile).max(3.0 * even); 2],
            // Particles that stand together in memory then have much the same neighbours.
            Some(reach) if is_crowded => [0.25, 1.0].map(|share| share * reach.min(6.0 * spacing)),
            // With few neighbours the cost is in starting each run, so rows are high enough for two to do.
            Some(reach) => [(spacing * spacing / (2.0 * reach)).clamp(reach / 2.0, 2.0 * reach), 2.0 * reach],
        };
        // Where boxes must share bins, the part of the world that has none in common is about square.
        let most = Self::most(count, reach.is_some()) as f64;
        let down = (most * width / height).sqrt().max(most * width / f64::from(space.extent[0])).min(most / 8.0);
        let rows = Axis::new(space.extent[1], height, down as usize);
        Self { axes: vec![Axis::new(space.extent[0], width, most as usize / rows.count as usize), rows], is_crowded }
    }

    /// How clumped `count` particles are, if the bin of a typical one holds `occupancy` of them.
    pub fn clumping(&self, count: usize, occupancy: f64) -> Clumping {
        let in_box = |axis: &Axis<u32>| 65_536.0 / f64::from(axis.scale.max(1)) * f64::from(1 << axis.shift);
        let share: f64 = self.axes.iter().map(|axis| (in_box(axis) / f64::from(axis.extent)).min(1.0)).product();
        let excess = occupancy - 1.0 - count as f64 / self.len() as f64;
        // A sample is noisy, and so a small excess is none.
        Clumping(if excess < 0.5 { 0 } else { ((1.0 + excess / (share * count as f64)) as u64).max(1).ilog2() })
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.count as usize).product()
    }
}
