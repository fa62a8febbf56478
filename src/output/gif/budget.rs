//! Makes a GIF fit in a number of bytes.
//!
//! What shows least is given up first: the exact colours of busy areas, then frames, then size. Each trial covers the
//! whole clip with one setting, so the quality is even from start to end, and only one frame is in memory.

use std::fs;
use std::path::PathBuf;

use image::imageops::{FilterType, resize};
use image::{ImageBuffer, Rgba};
use tempfile::TempDir;

use super::player::Player;
use super::writer::Writer;
use super::{MIN_DELAY, TICKS_PER_SECOND};
use crate::output::{Clip, Compromise, Encoded, Existing, Frame, OutputError, StagedFile, Stop};

/// Beyond this many levels, the grain is worse than fewer or smaller frames.
const MOST_TOLERANCE: f64 = 32.0;
/// Below this rate, motion falls apart.
const LEAST_FPS: f64 = 12.0;
/// Of each side. A smaller picture is no longer the one that was asked for.
const LEAST_SCALE: f64 = 0.25;
/// A trial that uses this share of the limit is not worth bettering.
const FULL: f64 = 0.96;
const MOST_REFINEMENTS: usize = 5;

pub struct Budget {
    file: StagedFile,
    clip: Clip,
    limit: u64,
    scratch: TempDir,
}

#[derive(Clone, Copy)]
struct Setting {
    tolerance: f64,
    /// One frame in this many is kept.
    step: u32,
    scale: f64,
}

impl Budget {
    pub fn new(file: StagedFile, clip: &Clip, limit: u64) -> Result<Self, OutputError> {
        Ok(Self { scratch: file.scratch()?, file, clip: clip.clone(), limit })
    }

    fn at(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The file for the GIF at its best.
    pub fn draft(&self) -> Result<StagedFile, OutputError> {
        StagedFile::create(&self.at("draft"))
    }

    /// Completes the output from its draft, which has this many frames.
    pub fn fit(mut self, draft: StagedFile, frames: u32, stop: Stop) -> Result<Encoded, OutputError> {
        let length = self.keep(draft)?;
        let setting = (length > self.limit).then(|| self.search(length, stop)).transpose();
        if let Err(OutputError::Interrupted) = setting {
            self.file.append(&self.at("draft"))?;
            return Encoded::file(self.file, vec![Compromise::Unfitted]);
        }
        let setting = setting?;
        self.file.append(&self.at(if setting.is_some() { "fitted" } else { "draft" }))?;
        let compromises = setting.map(|setting| {
            [
                Some(Compromise::Colours(setting.tolerance.ceil() as u32)),
                (setting.step > 1)
                    .then_some(Compromise::Frames { step: setting.step, kept: frames.div_ceil(setting.step) }),
                (setting.scale < 1.0).then_some(Compromise::Shrunk(self.size(setting))),
            ]
        });
        Encoded::file(self.file, compromises.into_iter().flatten().flatten().collect())
    }

    /// Leaves the best trial that fits as the file `fitted`.
    fn search(&self, draft: u64, stop: Stop) -> Result<Setting, OutputError> {
        let most_step = (self.clip.fps.min(TICKS_PER_SECOND / MIN_DELAY) / LEAST_FPS) as u32;
        let aim = self.limit as f64 * (1.0 + FULL) / 2.0;
        let mut setting = Setting { tolerance: MOST_TOLERANCE, step: 1, scale: 1.0 };
        let mut length = self.trial(setting, stop)?;
        while length > self.limit {
            let excess = length as f64 / aim;
            if setting.step < most_step {
                setting.step = ((f64::from(setting.step) * excess).ceil() as u32).min(most_step);
            } else if setting.scale > LEAST_SCALE {
                setting.scale = (setting.scale * (1.0 / excess.sqrt()).min(0.95)).max(LEAST_SCALE);
            } else {
                return Err(OutputError::TooLarge { path: self.file.path().into(), limit: self.limit, least: length });
            }
            length = self.trial(setting, stop)?;
        }

        // Spare bytes buy colour back. On logarithmic scales, length is nearly a straight line in tolerance.
        let mut over = (0.0, draft);
        for _ in 0..MOST_REFINEMENTS {
            if length as f64 >= FULL * self.limit as f64 {
                break;
            }
            let share = ((over.1 as f64 / aim).ln() / (over.1 as f64 / length as f64).ln()).clamp(0.1, 0.9);
            let tolerance = (1.0 + over.0) * ((1.0 + setting.tolerance) / (1.0 + over.0)).powf(share) - 1.0;
            match self.trial(Setting { tolerance, ..setting }, stop)? {
                fitting if fitting <= self.limit => (setting.tolerance, length) = (tolerance, fitting),
                too_long => over = (tolerance, too_long),
            }
        }
        Ok(setting)
    }

    fn size(&self, setting: Setting) -> [u32; 2] {
        [self.clip.width, self.clip.height].map(|side| ((f64::from(side) * setting.scale) as u32).max(1))
    }

    /// Encodes the draft again, and gives the length.
    fn trial(&self, setting: Setting, stop: Stop) -> Result<u64, OutputError> {
        let (path, [width, height]) = (self.file.path(), self.size(setting));
        let failed = |error| OutputError::io(path, error);
        let (file, clip) = (StagedFile::create(&self.at("trial"))?, Clip { width, height, ..self.clip.clone() });
        let mut writer = Writer::new(file, path, &clip, Some(setting.tolerance))?;
        let mut player = Player::open(&self.at("draft")).map_err(failed)?;
        while let Some((frame, delay)) = player.take(setting.step).map_err(failed)? {
            stop()?;
            writer.push(shrunk(frame, width, height), delay)?;
        }
        let length = self.keep(writer.finish()?)?;
        if length <= self.limit {
            fs::rename(self.at("trial"), self.at("fitted")).map_err(failed)?;
        }
        Ok(length)
    }

    /// Completes a file of the scratch folder, and gives its length.
    fn keep(&self, file: StagedFile) -> Result<u64, OutputError> {
        let path = file.path().to_owned();
        let kept = match file.commit(Existing::Replace) {
            Err(OutputError::Io { cause, .. }) => Err(cause),
            other => other.map(|()| fs::metadata(path))?,
        };
        kept.map(|found| found.len()).map_err(|error| OutputError::io(self.file.path(), error))
    }
}

fn shrunk(frame: Frame, width: u32, height: u32) -> Frame {
    if (frame.width, frame.height) == (width, height) {
        return frame;
    }
    let whole = ImageBuffer::<Rgba<u8>, _>::from_raw(frame.width, frame.height, frame.pixels.as_flattened());
    let small = resize(&whole.expect("a frame has all its pixels"), width, height, FilterType::Triangle);
    // Clear pixels are black, and dividing by alpha takes their share out again.
    let straight = |&Rgba([r, g, b, alpha]): &Rgba<u8>| {
        let [r, g, b] = [r, g, b].map(|channel| (u16::from(channel) * 255 / u16::from(alpha.max(1))).min(255) as u8);
        [r, g, b, alpha]
    };
    Frame { width, height, pixels: small.pixels().map(straight).collect(), deep: Vec::new() }
}
