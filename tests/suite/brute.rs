//! Awkward worlds, and their neighbours found by trying every pair in f64.

use std::array::from_fn;

use morphogen::{Engine, Scenario, Simd};

use crate::harness::*;

/// Declares what a [`Case`] sets. Particles that start at `start(index)` are spread out, clumped or coincident.
const PREAMBLE: &str = "
param extent = ONES; param reach = 1; param clumped = 0; param knot = ONES; param spread = 1
fn start(i) = if i % 10 < clumped then knot + spread * random(ONES) else anywhere()
fn zero() = 0 * ONES
";

#[derive(Clone, Copy, Debug)]
pub struct Case<const AXES: usize> {
    pub edges: &'static str,
    pub size: [f64; AXES],
    pub range: f64,
    /// Tenths of the particles that lie in a square or a cube of side `spread`, whose corner is `knot`.
    pub clumped: usize,
    pub knot: [f64; AXES],
    pub spread: f64,
    pub seed: u64,
}

/// How one point lies from another.
pub struct Pair<const AXES: usize> {
    pub other: usize,
    pub offset: [f64; AXES],
    pub r: f64,
}

/// A size, a range, and then what is `clumped`, its `knot` and its `spread`. A plane has only the first two axes.
pub type Setup = ([f64; 3], f64, usize, [f64; 3], f64);

/// One for each way in which neighbours are commonly missed or counted twice.
const AWKWARD: [Setup; 9] = [
    // The range does not divide the width.
    ([100.0, 100.0, 30.0], 7.25, 0, [0.0; 3], 0.0),
    // Under three cells on one axis, and then on all.
    ([300.0, 9.0, 20.0], 4.0, 0, [0.0; 3], 0.0),
    ([5.0, 200.0, 40.0], 6.0, 0, [0.0; 3], 0.0),
    ([21.0, 25.0, 28.0], 10.0, 0, [0.0; 3], 0.0),
    // The range is over half the world, and then over all of it.
    ([40.0, 30.0, 35.0], 23.0, 0, [0.0; 3], 0.0),
    ([40.0, 30.0, 35.0], 500.0, 0, [0.0; 3], 0.0),
    // A huge world that is empty but for one clump.
    ([50_000.0, 30_000.0, 40_000.0], 1.5, 9, [41_000.0, 29_990.0, 39_996.0], 8.0),
    // A clump much smaller than the range, and coincident particles.
    ([64.0, 48.0, 20.0], 5.0, 8, [63.0, 0.0, 19.75], 0.5),
    ([64.0, 48.0, 20.0], 5.0, 3, [0.0; 3], 0.0),
];

/// Slabs that are far thinner than the range, across each axis, and a rod.
const THIN: [Setup; 4] = [
    ([60.0, 50.0, 0.25], 6.0, 0, [0.0; 3], 0.0),
    ([60.0, 0.25, 50.0], 6.0, 0, [0.0; 3], 0.0),
    ([0.25, 60.0, 50.0], 6.0, 0, [0.0; 3], 0.0),
    ([1.0, 2.0, 300.0], 6.0, 0, [0.0; 3], 0.0),
];

/// How a vector is written.
pub fn written(parts: &[f64]) -> String {
    format!("({})", parts.iter().map(f64::to_string).collect::<Vec<_>>().join(", "))
}

impl<const AXES: usize> Case<AXES> {
    pub fn new(edges: &'static str, (size, range, clumped, knot, spread): Setup) -> Self {
        let [size, knot] = [size, knot].map(|parts| from_fn(|axis| parts[axis]));
        Self { edges, size, range, clumped, knot, spread, seed: 1 }
    }

    /// The awkward cases and then random ones, under every kind of edge, each with the engines that are to run it.
    pub fn all() -> impl Iterator<Item = (Self, Vec<Engine>)> {
        let chosen = [&AWKWARD[..], &THIN[..if AXES > 2 { THIN.len() } else { 0 }]].concat();
        EDGES.into_iter().enumerate().flat_map(move |(turn, edges)| {
            // Each world has shaders of its own, so the edge modes share out the cases that the GPU runs.
            let period = if is_brief() { 6 } else { 3 };
            let engines = move |at: usize| if at % period == turn { fast_engines() } else { vec![cpu(1, Simd::Auto)] };
            let chosen =
                chosen.clone().into_iter().enumerate().map(move |(at, it)| (Self::new(edges, it), engines(at)));
            chosen.chain(seeds(12).map(move |seed| (Self::random(edges, seed), vec![cpu(1, Simd::Auto)])))
        })
    }

    fn random(edges: &'static str, seed: u64) -> Self {
        let mut dice = Dice(seed);
        let size = [(); AXES].map(|()| (4 + dice.below(200)) as f64);
        let range = size[0] * dice.pick(&[0.03125, 0.125, 0.25, 0.34375, 0.5, 0.625]);
        let knot = size.map(|side| dice.below(side as usize - 3) as f64);
        let (clumped, spread) = (dice.pick(&[0, 0, 5, 10]), dice.pick(&[0.0, 1.0, 3.0]));
        Self { edges, size, range, clumped, knot, spread, seed }
    }

    pub fn scenario(&self, text: &str) -> Scenario {
        let params = [
            format!("extent={}", written(&self.size)),
            format!("knot={}", written(&self.knot)),
            format!("reach={}", self.range),
            format!("clumped={}", self.clumped),
            format!("spread={}", self.spread),
        ];
        let preamble = PREAMBLE.replace("ONES", &written(&[1.0; AXES]));
        seeded(&format!("{preamble}world {{ size: extent; edges: {} }}\n{text}", self.edges), self.seed, &params)
    }

    /// The `points` within `range` of `from`, but for the one numbered `own`.
    ///
    /// There is no answer if rounding could decide whether a pair is in range, or which way round is shorter.
    pub fn around(
        &self,
        from: [f64; AXES],
        own: Option<usize>,
        points: &[[f64; AXES]],
        range: impl Fn(usize) -> f64,
    ) -> Option<Vec<Pair<AXES>>> {
        let mut pairs = Vec::new();
        for (other, point) in points.iter().enumerate().filter(|(other, _)| Some(*other) != own) {
            let wraps = self.edges == "wrap";
            let offset = from_fn(|axis| {
                let (apart, side) = (point[axis] - from[axis], self.size[axis]);
                if wraps { apart - side * (apart / side).round() } else { apart }
            });
            let (r, range) = (length(&offset), range(other));
            let opposite = wraps && (0..AXES).any(|axis| offset[axis].abs() == self.size[axis] / 2.0);
            if (r / range - 1.0).abs() < 1e-6 || (opposite && r < range) {
                return None;
            }
            pairs.extend((r <= range).then_some(Pair { other, offset, r }));
        }
        Some(pairs)
    }

    /// Checks a sum to 1e-4, or to that share of the size of its terms where they are larger than 1.
    #[track_caller]
    pub fn assert_sum(&self, what: &str, got: f64, terms: impl Iterator<Item = f64>) {
        let (right, size) = terms.fold((0.0, 0.0), |(sum, size), term: f64| (sum + term, size + term.abs()));
        assert!((got - right).abs() <= 1e-4 * size.max(1.0), "{what} is {got}, not {right}, in {self:?}");
    }
}
