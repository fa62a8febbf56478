//! Chooses the levels and gamma of a field from samples of it, and changes them slowly from frame to frame.

use crate::ir::maths::log;
use crate::ir::word::Float;

/// The share of samples that may be darker than black, and brighter than white.
const CLIPPED: f32 = 0.004;
/// Where the mean level should land, as far as a gamma that only brightens can put it.
const MEAN_LEVEL: f32 = 0.3;
const LEAST_GAMMA: f32 = 0.45;
/// How far a level moves toward its target in a frame. Widening is quicker, so that highlights do not burn out.
const WIDEN: f32 = 0.4;
const NARROW: f32 = 0.06;
/// The range never shrinks below this share of its widest, so that a field that fades is seen to fade.
const LEAST_RANGE: f32 = 0.02;

/// Checkpoints hold these fields under these names.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Exposure {
    /// The low level, the high level and the gamma, once the field has shown any contrast.
    settled: Option<[f32; 3]>,
    widest: f32,
    /// Whether the field is shown by how low it is.
    is_inverted: bool,
}

impl Exposure {
    /// The levels of black and of white, and the gamma, for this frame. Whether a field that `may_invert` does so is
    /// settled by the first frame in which it shows any contrast.
    pub fn update(&mut self, mut samples: Vec<f32>, may_invert: bool) -> [f32; 3] {
        samples.retain(|sample| sample.abs() < 1e37);
        if may_invert && self.settled.is_none() {
            let (least, most) = samples.iter().fold((f32::MAX, f32::MIN), |(lo, hi), &it| (lo.min(it), hi.max(it)));
            let high = samples.iter().filter(|&&sample| sample > most - 0.1 * (most - least)).count();
            self.is_inverted = 2 * high > samples.len();
        }
        let sign = if self.is_inverted { -1.0 } else { 1.0 };
        samples.iter_mut().for_each(|sample| *sample *= sign);
        let [black, white, gamma] = self.follow(samples);
        [black * sign, white * sign, gamma]
    }

    fn follow(&mut self, mut samples: Vec<f32>) -> [f32; 3] {
        let Some(target) = wanted(&mut samples) else {
            let flat = samples.first().copied().unwrap_or(0.0);
            // With nothing to go on, the field is taken to run from 0 to 1, or to twice its value.
            return self.settled.unwrap_or([flat.min(0.0), if flat > 1.0 { 2.0 * flat } else { 1.0 }, 1.0]);
        };
        let [lo, hi, gamma] = self.settled.unwrap_or(target);
        let toward = |from: f32, to: f32, widens: bool| from + (to - from) * if widens { WIDEN } else { NARROW };
        let (lo, hi) = (toward(lo, target[0], target[0] < lo), toward(hi, target[1], target[1] > hi));
        self.widest = self.widest.max(hi - lo);
        *self.settled.insert([lo, hi.max(lo + self.widest * LEAST_RANGE), toward(gamma, target[2], false)])
    }
}

/// What this frame alone would ask for, if it has any contrast.
fn wanted(samples: &mut [f32]) -> Option<[f32; 3]> {
    let ranked = |values: &mut [f32], share: f32| {
        let at = (values.len().checked_sub(1)? as f32 * share).round() as usize;
        Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
    };
    // The order of the samples decides the rounding of their mean, and selection does not leave a fixed one.
    let in_order = samples.to_vec();
    let brighter = |lo: f32| in_order.iter().copied().filter(|&sample| sample > lo).collect::<Vec<_>>();
    // The high level ranks only what is above the low one, so that a few bright cells on black still set it.
    let mut levels =
        |share: f32| ranked(samples, share).and_then(|lo| Some((lo, ranked(&mut brighter(lo), 1.0 - CLIPPED)?)));
    let (lo, hi) = levels(CLIPPED).or_else(|| levels(0.0)).filter(|(lo, hi)| hi - lo > 1e-30)?;
    let total: f64 = in_order.iter().map(|sample| f64::from(((sample - lo) / (hi - lo)).clamp(0.0, 1.0))).sum();
    let mean = ((total / in_order.len() as f64) as f32).clamp(1e-6, MEAN_LEVEL);
    Some([lo, hi, (log(Float::new(MEAN_LEVEL)) / log(Float::new(mean))).get().max(LEAST_GAMMA)])
}
