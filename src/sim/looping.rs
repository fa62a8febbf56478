//! Seamless loops: frames from past the end of a clip are faded into its first ones.

use rayon::prelude::*;

use crate::output::Frame;

/// `frame` with `share` of `later` mixed in. Squares of levels stand for light, which is near enough for a fade.
pub fn faded(mut frame: Frame, later: &Frame, share: f32) -> Frame {
    fade(&mut frame.pixels, &later.pixels, share, |level| level as u8);
    fade(&mut frame.deep, &later.deep, share, |level| level as u16);
    frame
}

fn fade<T: Copy + Send + Sync + Into<f32>>(pixels: &mut [[T; 4]], later: &[[T; 4]], share: f32, level: fn(f32) -> T) {
    pixels.par_iter_mut().zip(later).with_min_len(1 << 14).for_each(|(pixel, later)| {
        let [own, later] = [*pixel, *later].map(|pixel| pixel.map(Into::into));
        let weights = [own[3] * (1.0 - share), later[3] * share];
        let alpha = weights[0] + weights[1];
        let mixed = |at: usize| {
            ((own[at] * own[at] * weights[0] + later[at] * later[at] * weights[1]) / alpha.max(1e-9)).sqrt()
        };
        *pixel = [mixed(0), mixed(1), mixed(2), alpha].map(|it| level(it + 0.5));
    });
}
