//! `morphogen render`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::CommandFactory;
use morphogen::{Compromise, Encoder, Error, OutputError, Settings};

use crate::job::{MONITOR, Options};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Render {
    /// The scenarios
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// x.gif, x.apng, x.mp4, x.webm, x.png (the last frame), or dir/ or dir/%04d.png (a sequence) [default: the
    /// scenario's name, as a GIF]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How many frames to render
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Steps before the first frame
    #[arg(long, value_name = "N")]
    skip: Option<u32>,
    /// Steps per frame
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// Frames per second of playback
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    /// Bits a channel, in a PNG, a sequence or an APNG
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = ["8", "16"])]
    depth: String,
    /// Gives up as little as it can to fit a GIF or a video in this size, such as 8MB or 500k
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_bytes: Option<u64>,
    #[command(flatten)]
    options: Options,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("write a width and a height in pixels, as in 800x600")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or("write a number of bytes, as in 8MB, 2.5MiB, 500k or 100000")
}

fn default_output(file: &Path) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(".gif");
    name.into()
}

impl Render {
    pub fn execute(self) -> Outcome {
        let outputs: HashSet<PathBuf> = self.files.iter().map(|file| default_output(file)).collect();
        if self.files.len() > 1
            && (self.output.is_some() || self.options.has_tables() || outputs.len() < self.files.len())
        {
            let message = "several scenarios would write the same file; give them different names and leave out \
                           --output, --stats, --plot and --dump, or render them one at a time";
            crate::Command::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        report::for_all(&self.files, |file| Ok(self.render(file)?))
    }

    fn render(&self, file: &Path) -> Result<(), Error> {
        let (began, &Self { frames, every, skip, fps, size, max_bytes, .. }) = (Instant::now(), self);
        let output = self.output.clone().unwrap_or_else(|| default_output(file));
        let scenario = self.options.load(
            file,
            Some(&output),
            Settings { frames, every, skip, fps, size, deep: self.depth == "16", max_bytes, ..Settings::default() },
        )?;
        let clip = scenario.clip();
        let mut encoder = Encoder::create(&output, &clip)?;
        let (label, steps) = (output.display().to_string(), scenario.rendered_steps());
        let (mut simulation, mut tables) = self.options.start(&scenario, steps)?;
        let is_still = !encoder.wants(0);
        let mut frames = 0;
        let (run, encoded) = report::with_progress(&label, steps, &MONITOR, || {
            let run = simulation.render(&mut encoder, |simulation| {
                frames += 1;
                tables.record(simulation)
            });
            // Closing may be long, and may fail, so it comes before any file is replaced.
            let is_sound = matches!(run, Ok(()) | Err(Error::Overrun { .. }));
            match is_sound.then(|| encoder.close(|| MONITOR.is_interrupted())).transpose() {
                Err(OutputError::NoFrames { .. }) if run.is_err() => Ok((run, None)),
                encoded => encoded.map(|encoded| (run, encoded)),
            }
        })?;
        let (mut written, mut sides) = (if is_still { 1 } else { frames }, [clip.width, clip.height]);
        for &compromise in encoded.iter().flat_map(|encoded| &encoded.compromises) {
            report::note(format_args!("{label}: {compromise}"));
            match compromise {
                Compromise::Frames { kept, .. } => written = kept,
                Compromise::Shrunk(size) | Compromise::Padded(size) => sides = size,
                _ => {}
            }
        }
        tables.finish(&mut simulation, encoded, run)?;
        let size = std::fs::metadata(&output)
            .ok()
            .filter(|it| it.is_file())
            .map(|it| format!(", {},", indicatif::DecimalBytes(it.len())));
        report::note(format_args!(
            "wrote {label}: {written} frame{} of {}x{}{} in {:.1} s, on {}",
            if written == 1 { "" } else { "s" },
            sides[0],
            sides[1],
            size.unwrap_or_default(),
            began.elapsed().as_secs_f64(),
            simulation.hardware().device,
        ));
        Ok(())
    }
}
