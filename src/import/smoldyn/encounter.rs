//! How fast molecules react that jump at each step, and may react when a jump leaves them within a radius.
//!
//! This is the model of Andrews and Bray (2004), with a chance of reacting as in Lipková, Zygalakis, Chapman and Erban
//! (2011). It is Doi's model when the jumps are small, and a well-stirred one when they are large.
//!
//! Lengths are in jumps: the deviation, on one axis, of a step of one molecule as seen from the other. Let `g(r)` be
//! the steady density of pairs just before they react, which is 1 far away. What is missing at `r` was removed at
//! earlier steps, so `1 - g(r) = chance * ∫ visits(r, s) g(s) ds` over the ball. In three dimensions `r * g(r)`
//! diffuses as on a line that absorbs at 0, which gives `visits` from the potential kernel of a walk on that line.

use std::f64::consts::PI;
use std::sync::LazyLock;

/// The shells into which the ball is cut.
const SHELLS: usize = 48;
/// From here on the potential kernel rises in a straight line.
const FAR: f64 = 6.0;
/// Stands for a distance of zero, which cannot be divided by.
const NEAR: f64 = 1e-4;
const SAMPLES: usize = 2048;

/// The steady state round a molecule.
pub struct Encounter {
    /// The radius of each shell, and `r * g(r) * chance * dr` there.
    shells: Vec<(f64, f64)>,
}

impl Encounter {
    pub fn new(radius: f64, chance: f64) -> Self {
        // Few pairs get deeper than this, and the shells are thinnest where the density changes most.
        let depth = radius.min(8.0 / chance.sqrt());
        let edge = |at: usize| radius - depth * (at as f64 / SHELLS as f64).powi(2);
        let shell = |at: usize| (edge(at).midpoint(edge(at + 1)), chance * (edge(at) - edge(at + 1)));
        let shells: Vec<_> = (0..SHELLS).map(shell).collect();
        let equation = |(at, &(r, _)): (usize, &(f64, f64))| {
            let mut row: Vec<f64> = shells.iter().map(|&(s, weight)| weight * visits(r, s)).chain([r]).collect();
            row[at] += 1.0;
            row
        };
        let solution = solve(shells.iter().enumerate().map(equation).collect());
        Self { shells: shells.iter().zip(solution).map(|(&(r, weight), u)| (r, weight * u)).collect() }
    }

    /// The volume that one molecule clears of partners in a step.
    pub fn swept(&self) -> f64 {
        4.0 * PI * self.shells.iter().map(|(r, removed)| r * removed).sum::<f64>()
    }

    /// The chance that two which start so far apart ever react.
    pub fn rebinding(&self, apart: f64) -> f64 {
        let apart = apart.max(NEAR);
        self.shells.iter().map(|&(s, removed)| removed * visits(apart, s)).sum::<f64>() / apart
    }
}

/// The length at which a rising function passes `target`.
pub fn length_at(target: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut lo, mut hi) = (1e-9f64, 1e9);
    while hi / lo > 1.0 + 1e-6 {
        let middle = (lo * hi).sqrt();
        if function(middle) < target { lo = middle } else { hi = middle }
    }
    lo
}

/// The density at `r`, summed over all later steps, of a walk from `s` on a line that absorbs at 0.
fn visits(r: f64, s: f64) -> f64 {
    potential(r + s) - potential(r - s)
}

/// The sum over all steps of the density of a Gaussian walk at its start, less that at `x`.
fn potential(x: f64) -> f64 {
    // It is sampled evenly in the square of `x`, in which it starts straight.
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        const STEPS: u32 = 64;
        let at = |half_square: f64| {
            let early: f64 = (1..=STEPS).map(f64::from).map(|n| -(-half_square / n).exp_m1() / n.sqrt()).sum();
            // The later steps as an integral, term by term of the exponential.
            let (from, mut term, mut late) = (f64::from(STEPS) + 0.5, -1.0, 0.0);
            for k in (1..12).map(f64::from) {
                term *= -half_square / from / k;
                late += term * from.sqrt() / (k - 0.5);
            }
            (early + late) / (2.0 * PI).sqrt()
        };
        (0..=SAMPLES).map(|sample| at(FAR * FAR / 2.0 * sample as f64 / SAMPLES as f64)).collect()
    });
    let place = (x / FAR).powi(2) * SAMPLES as f64;
    match TABLE.get(place as usize..).unwrap_or_default() {
        [below, above, ..] => below + (above - below) * place.fract(),
        _ => TABLE[SAMPLES] + x.abs() - FAR,
    }
}

/// Solves equations whose last column is the right-hand side. They are positive definite, so none need be swapped.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..rows.len() {
        let pivot: Vec<f64> = rows[at].iter().map(|value| value / rows[at][at]).collect();
        for row in &mut rows {
            let factor = row[at];
            row[at..].iter_mut().zip(&pivot[at..]).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[at] = pivot;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(got: f64, right: f64, share: f64) {
        assert!((got / right - 1.0).abs() < share, "{got} is not {right}");
    }

    #[test]
    fn the_limits_are_the_closed_forms() {
        // With a jump of 1, the diffusion coefficient is a half for each step.
        let smoluchowski = |radius: f64| 2.0 * PI * radius;
        assert_close(Encounter::new(1e4, 1.0).swept(), smoluchowski(1e4), 1e-3);
        assert_close(Encounter::new(1e4, 1.0).rebinding(5e4), 0.2, 1e-3);
        assert_close(Encounter::new(0.01, 0.3).swept(), 0.3 * 4.0 / 3.0 * PI * 1e-6, 1e-3);
        for (radius, hazard) in [(30.0, 1e-4), (100.0, 1e-4), (300.0, 1e-3)] {
            let depth = f64::sqrt(0.5 / hazard);
            let doi = smoluchowski(radius - depth * (radius / depth).tanh());
            assert_close(Encounter::new(radius, hazard).swept(), doi, 2e-3);
        }
    }
}
