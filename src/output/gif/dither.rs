//! Breaks up the bands that a palette leaves in a wide, smooth gradient of several hues.
//!
//! The pattern is fixed to the screen, so it does not crawl. Texture and exact colours are left as they are, and most
//! clips need none of this.

use super::palette::{Rgb, distance, rgb};
use super::quantiser::Quantiser;

/// Bayer's matrix, in sixteenths.
const THRESHOLDS: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// A pixel is on smooth ground if those this far to the left and above are within a squared distance of `SMOOTH`.
const REACH: usize = 2;
const SMOOTH: u32 = 12;
/// The squared distance between two entries at which their border shows, and that at which their mixture does.
const STEPS: std::ops::Range<i32> = 6..400;
/// One pixel in this many is looked at for bands, and one in `BANDED` of those must be in one.
const STRIDE: usize = 251;
const BANDED: usize = 16;

fn is_smooth(pixels: &[[u8; 4]], width: usize, at: usize) -> bool {
    let is_near = |back| distance(rgb(pixels[at]), rgb(pixels[at.checked_sub(back).unwrap_or(at)])) <= SMOOTH;
    is_near(REACH) && is_near(REACH * width)
}

/// Whether much of the frame is smooth, and yet off its colour by more than rounding.
pub fn is_banded(pixels: &[[u8; 4]], width: usize, indices: &[u8], table: &[Rgb]) -> bool {
    let is_off = |at: usize| distance(rgb(pixels[at]), table[usize::from(indices[at])]) > 2;
    let banded = (0..pixels.len()).step_by(STRIDE).filter(|&at| is_off(at) && is_smooth(pixels, width, at));
    banded.count() * STRIDE * BANDED > pixels.len()
}

/// Gives some pixels the entry beyond their colour, so that on average they are right.
pub fn dither(pixels: &[[u8; 4]], width: usize, indices: &mut [u8], table: &[Rgb], quantiser: &mut Quantiser) {
    let difference = |to: Rgb, from: Rgb| [0, 1, 2].map(|at| i32::from(to[at]) - i32::from(from[at]));
    let dot = |a: [i32; 3], b: [i32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    for (y, row) in indices.chunks_mut(width).enumerate() {
        for (x, index) in row.iter_mut().enumerate() {
            let (at, threshold, entry) = (y * width + x, THRESHOLDS[y % 4][x % 4], table[usize::from(*index)]);
            // A colour is never more than half way to another entry.
            if threshold >= 8 || rgb(pixels[at]) == entry || !is_smooth(pixels, width, at) {
                continue;
            }
            let error = difference(rgb(pixels[at]), entry);
            let along = |times: i32| [0, 1, 2].map(|at| (i32::from(entry[at]) + times * error[at]).clamp(0, 255) as u8);
            let mut beyond = [2, 4].into_iter().map(|times| quantiser.index_of(along(times)));
            let Some(other) = beyond.find(|other| other != index) else { continue };
            let step = difference(table[usize::from(other)], entry);
            if STEPS.contains(&dot(step, step)) && 32 * dot(error, step) > (2 * threshold + 1) * dot(step, step) {
                *index = other;
            }
        }
    }
}
