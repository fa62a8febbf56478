//! `morphogen render`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::CommandFactory;
use morphogen::{Compromise, Encoder, Error, OutputError};

use crate::job::{MONITOR, Options};
use crate::options::PictureOptions;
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
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    options: Options,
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
        let began = Instant::now();
        let output = self.output.clone().unwrap_or_else(|| default_output(file));
        let scenario = self.options.load(file, Some(&output), self.picture.settings())?;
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
