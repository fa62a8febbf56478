//! Awkward worlds, and their neighbours found by trying every pair in f64.

use morphogen::{Engine, Scenario, Simd};

use crate::harness::*;

/// Declares what a [`Case`] sets. Particles that start at `start(index)` are spread out, clumped or coincident.
const PREAMBLE: &str = "
param extent = (1, 1); param reach = 1; param clumped = 0; param knot = (0, 0); param spread = 1
fn start(i) = if i % 10 < clumped then knot + spread * (random(), random()) else anywhere()
";

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub edges: &'static str,
    pub size: [f64; 2],
    pub range: f64,
    /// Tenths of the particles that lie in a square of side `spread`, whose corner is `knot`.
    pub clumped: usize,
    pub knot: [f64; 2],
    pub spread: f64,
    pub seed: u64,
}

/// How one point lies from another.
pub struct Pair {
    pub other: usize,
    pub offset: [f64; 2],
    pub r: f64,
}

impl Case {
    /// One case for each way in which neighbours are commonly missed or counted twice, and then random ones.
    pub fn all(edges: &'static str) -> Vec<Self> {
        let case = |size, range, clumped, knot, spread| Self { edges, size, range, clumped, knot, spread, seed: 1 };
        let mut cases = vec![
            // The range does not divide the width.
            case([100.0, 100.0], 7.25, 0, [0.0; 2], 0.0),
            // Under three cells on one axis, and then on both.
            case([300.0, 9.0], 4.0, 0, [0.0; 2], 0.0),
            case([5.0, 200.0], 6.0, 0, [0.0; 2], 0.0),
            case([21.0, 25.0], 10.0, 0, [0.0; 2], 0.0),
            // The range is over half the world, and then over all of it.
            case([40.0, 30.0], 23.0, 0, [0.0; 2], 0.0),
            case([40.0, 30.0], 500.0, 0, [0.0; 2], 0.0),
            // A huge world that is empty but for one clump.
            case([50_000.0, 30_000.0], 1.5, 9, [41_000.0, 29_990.0], 8.0),
            // A clump much smaller than the range, and coincident particles.
            case([64.0, 48.0], 5.0, 8, [63.0, 0.0], 0.5),
            case([64.0, 48.0], 5.0, 3, [0.0; 2], 0.0),
        ];
        cases.extend(seeds(12).map(|seed| {
            let mut dice = Dice(seed);
            let size = [(); 2].map(|()| (4 + dice.below(200)) as f64);
            let range = size[0] * dice.pick(&[0.03125, 0.125, 0.25, 0.34375, 0.5, 0.625]);
            let knot = size.map(|side| dice.below(side as usize - 3) as f64);
            Self { seed, ..case(size, range, dice.pick(&[0, 0, 5, 10]), knot, dice.pick(&[0.0, 1.0, 3.0])) }
        }));
        cases
    }

    pub fn scenario(&self, text: &str) -> Scenario {
        let params = [
            format!("extent=({}, {})", self.size[0], self.size[1]),
            format!("knot=({}, {})", self.knot[0], self.knot[1]),
            format!("reach={}", self.range),
            format!("clumped={}", self.clumped),
            format!("spread={}", self.spread),
        ];
        seeded(&format!("{PREAMBLE}world {{ size: extent; edges: {} }}\n{text}", self.edges), self.seed, &params)
    }

    /// Each world has shaders of its own, so the edge modes share out the cases that the GPU runs.
    pub fn engines(at: usize, edges: &str) -> Vec<Engine> {
        let turn = EDGES.iter().position(|&it| it == edges).unwrap_or(0);
        if at < 9 && at % 3 == turn { fast_engines() } else { vec![cpu(1, Simd::Auto)] }
    }

    /// The `points` within `range` of `from`, but for the one numbered `own`.
    ///
    /// There is no answer if rounding could decide whether a pair is in range, or which way round is shorter.
    pub fn around(
        &self,
        from: [f64; 2],
        own: Option<usize>,
        points: &[[f64; 2]],
        range: impl Fn(usize) -> f64,
    ) -> Option<Vec<Pair>> {
        let mut pairs = Vec::new();
        for (other, point) in points.iter().enumerate().filter(|(other, _)| Some(*other) != own) {
            let wraps = self.edges == "wrap";
            let offset = [0, 1].map(|axis| {
                let (apart, side) = (point[axis] - from[axis], self.size[axis]);
                if wraps { apart - side * (apart / side).round() } else { apart }
            });
            let (r, range) = (offset[0].hypot(offset[1]), range(other));
            let opposite = wraps && (0..2).any(|axis| offset[axis].abs() == self.size[axis] / 2.0);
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
