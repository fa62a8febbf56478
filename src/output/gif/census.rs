//! A short list of weighted colours that stands for a frame.

use super::palette::{MAX_COLOURS, Rgb, rgb};

const SAMPLES: usize = 1 << 14;

/// Distinct colours, each with the number of pixels that it stands for.
pub struct Census(pub Vec<(Rgb, u32)>);

/// How far a palette is from a census, in squared distance.
#[derive(Clone, Copy)]
pub struct Misfit {
    pub mean: f64,
    pub worst: u32,
    /// How many entries are the nearest to some colour.
    pub used: usize,
}

impl Census {
    /// A sample of the frame. Each `shift` gives another.
    pub fn sample(pixels: &[[u8; 4]], shift: usize) -> Self {
        let stride = pixels.len().div_ceil(SAMPLES);
        // An irregular offset keeps the sample from falling in step with a pattern.
        let offset = |n: usize| ((n as u32).wrapping_mul(0x9e37_79b9) >> 8) as usize;
        let pick = |(n, run): (usize, &[[u8; 4]])| run[(offset(n) + shift) % run.len()];
        let mut sample: Vec<_> = pixels.chunks(stride).enumerate().map(pick).collect();
        sample.sort_unstable_by_key(|&pixel| u32::from_le_bytes(pixel));
        Self(sample.chunk_by(|a, b| a == b).map(|run| (rgb(run[0]), (run.len() * stride) as u32)).collect())
    }

    /// Adds a colour from each part of colour space that the sample missed, so that even one pixel of a new hue is
    /// counted.
    pub fn with_strays(mut self, pixels: &[[u8; 4]]) -> Self {
        let mut sampled = [false; CELLS];
        self.0.iter().for_each(|&([r, g, b], _)| sampled[cell([r, g, b, 0])] = true);
        let mut missed = vec![([0; 3], 0); CELLS];
        for &pixel in pixels.iter().filter(|&&pixel| !sampled[cell(pixel)]) {
            let (colour, count) = &mut missed[cell(pixel)];
            (*colour, *count) = (rgb(pixel), *count + 1);
        }
        self.0.extend(missed.into_iter().filter(|&(_, count)| count > 0));
        self
    }

    pub fn pixels(&self) -> u64 {
        self.0.iter().map(|&(_, count)| u64::from(count)).sum()
    }

    /// Measures a palette, for which `nearest` gives the position of a colour's entry and its squared distance.
    pub fn misfit(&self, mut nearest: impl FnMut(Rgb) -> (usize, u32)) -> Misfit {
        let (mut total, mut worst, mut used) = (0, 0, [false; MAX_COLOURS]);
        for &(colour, count) in &self.0 {
            let (position, error) = nearest(colour);
            used[position] = true;
            total += u64::from(error) * u64::from(count);
            worst = worst.max(error);
        }
        Misfit { mean: total as f64 / self.pixels() as f64, worst, used: used.into_iter().filter(|&used| used).count() }
    }
}

const CELLS: usize = 1 << 15;

/// The top five bits of each channel.
fn cell(pixel: [u8; 4]) -> usize {
    let bits = u32::from_le_bytes(pixel) as usize;
    (bits >> 3 & 0x1f) | (bits >> 6 & 0x3e0) | (bits >> 9 & 0x7c00)
}
