//! A picture drawn large and then shrunk, which smooths its edges.

use plotters::coord::Shift;
use plotters::prelude::*;

/// Samples along each side of a pixel.
pub const SCALE: i32 = 3;

pub type Point = (i32, i32);

/// Samples, white at first. Places and lengths on it are in samples.
pub struct Canvas {
    width: usize,
    samples: Vec<[u8; 3]>,
}

impl Canvas {
    pub fn new(width: i32, height: i32) -> Self {
        Self { width: width as usize, samples: vec![[255; 3]; width as usize * height as usize] }
    }

    /// Lends the samples to plotters.
    pub fn area(&mut self) -> DrawingArea<BitMapBackend<'_>, Shift> {
        let size = (self.width as u32, (self.samples.len() / self.width) as u32);
        BitMapBackend::with_buffer(self.samples.as_flattened_mut(), size).into_drawing_area()
    }

    /// Draws through `points` with a round pen. One point makes a dot.
    ///
    /// The thick lines of plotters vary in width with their slope, grow spikes at sharp turns, and take a minute
    /// over a long noisy series.
    pub fn stroke(&mut self, points: &[Point], radius: f32, RGBColor(red, green, blue): RGBColor) {
        let height = (self.samples.len() / self.width) as i32;
        for (&a, &b) in points.iter().zip(points.iter().skip(1).chain(points.last())) {
            let (top, bottom) = if a.1 <= b.1 { (a, b) } else { (b, a) };
            let (dx, dy) = ((bottom.0 - top.0) as f32, (bottom.1 - top.1) as f32);
            // The pen reaches furthest right on a row when its centre is this far below it, and left when above.
            let lean = radius * dx / dx.hypot(dy).max(1.0);
            for row in (top.1 - radius as i32).max(0)..(bottom.1 + radius as i32 + 1).min(height) {
                let depth = (row - top.1) as f32;
                let edge = |side: f32| {
                    let centre = (depth + side * lean).clamp(0.0, dy);
                    let along = if dy > 0.0 { centre / dy } else { f32::from(side * dx > 0.0) };
                    let reach = (radius * radius - (centre - depth).powi(2)).max(0.0).sqrt();
                    ((top.0 as f32 + along * dx + side * reach + 1.0) as usize).min(self.width)
                };
                let span = edge(-1.0)..edge(1.0);
                self.samples[row as usize * self.width..][span].fill([red, green, blue]);
            }
        }
    }

    /// Tints the band that joins upright `bars`, each a top and a bottom, which run from left to right.
    pub fn shade(&mut self, bars: &[[Point; 2]], RGBColor(red, green, blue): RGBColor, opacity: f32) {
        let height = (self.samples.len() / self.width) as i32;
        for (from, to) in bars.iter().zip(&bars[1..]) {
            for x in from[0].0.max(0)..to[0].0.min(self.width as i32) {
                let [top, bottom] =
                    [0, 1].map(|end| from[end].1 + (to[end].1 - from[end].1) * (x - from[0].0) / (to[0].0 - from[0].0));
                for y in top.max(0)..bottom.min(height) {
                    let sample = &mut self.samples[y as usize * self.width + x as usize];
                    for (level, tint) in sample.iter_mut().zip([red, green, blue]) {
                        *level = (f32::from(*level) * (1.0 - opacity) + f32::from(tint) * opacity) as u8;
                    }
                }
            }
        }
    }

    /// Averages each square of samples into a pixel.
    pub fn shrink(&self) -> Vec<[u8; 4]> {
        const SIDE: usize = SCALE as usize;
        let pixel = |band: &[[u8; 3]], left: usize| {
            let square = || (0..SIDE).flat_map(|row| &band[row * self.width + left..][..SIDE]);
            let mean =
                |channel: usize| square().map(|sample| usize::from(sample[channel])).sum::<usize>() / SIDE.pow(2);
            [mean(0) as u8, mean(1) as u8, mean(2) as u8, 255]
        };
        let bands = self.samples.chunks(self.width * SIDE);
        bands.flat_map(|band| (0..self.width).step_by(SIDE).map(move |left| pixel(band, left))).collect()
    }
}
