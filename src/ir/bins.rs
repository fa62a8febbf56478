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
        let (each, most) = (1.0 / count.max(1) as f64, Self::most(count, reach.is_some()));
        let holding = |particles: f64| side_of_share(space, particles * each / clumping.ratio());
        let is_crowded = reach.is_some_and(|reach| f64::from(reach) >= holding(4.0));
        let [width, height] = match reach.map(|reach| f64::from(reach.max(1))) {
            None => [f64::from(space.tile).max(side_of_share(space, 9.0 * each)); 2],
            // Particles that stand together in memory then have much the same neighbours.
            Some(reach) if is_crowded => [0.25, 1.0].map(|share| share * reach.min(holding(36.0))),
            // With few neighbours the cost is in starting each run, so rows are high enough for two to do.
            Some(reach) => {
                let section = space.extent[2..].iter().map(|&depth| f64::from(depth).min(2.0 * reach)).product::<f64>();
                let volume = space.extent.iter().map(|&extent| f64::from(extent)).product::<f64>();
                let for_one = volume * each / clumping.ratio() / (2.0 * reach * section);
                [for_one.clamp(reach / 2.0, 2.0 * reach), 2.0 * reach]
            }
        };
        let widths = &[width, height, height][..space.axes()];
        let (mut axes, mut left) = (Vec::new(), most);
        for axis in (1..widths.len()).rev() {
            // Where boxes must share bins, the part of the world that has none in common is about as long each way.
            let side = side_of_boxes(&space.extent[..axis], &widths[..=axis], left as f64);
            let bins = Axis::new(space.extent[axis], height, ((side / height) as usize).min(left / 8));
            left /= bins.count as usize;
            axes.insert(0, bins);
        }
        axes.insert(0, Axis::new(space.extent[0], width, left));
        Self { axes, is_crowded }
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

/// The side of a square or a cube that takes up a share of the space. A thin slab cuts the cube short.
fn side_of_share(space: &Space, share: f64) -> f64 {
    let mut sides: Vec<f64> = space.extent.iter().map(|&extent| f64::from(extent)).collect();
    sides.sort_by(|a, b| b.total_cmp(a));
    let among = |axes: usize| (share * sides[..axes].iter().product::<f64>()).powf(1.0 / axes as f64);
    (2..=sides.len()).map(among).fold(0.0, f64::max)
}

/// The side of a square or a cube that holds `count` boxes of these `widths`, where the first axes end at `extents`.
fn side_of_boxes(extents: &[u32], widths: &[f64], count: f64) -> f64 {
    let with_whole = |chosen: usize| {
        let whole = extents.iter().enumerate().filter(|(axis, _)| chosen >> axis & 1 != 0);
        let taken: f64 = whole.map(|(axis, &extent)| f64::from(extent).max(widths[axis])).product();
        (count * widths.iter().product::<f64>() / taken).powf(1.0 / (widths.len() as u32 - chosen.count_ones()) as f64)
    };
    (0..1 << extents.len()).map(with_whole).fold(0.0, f64::max)
}
