//! `morphogen render`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use morphogen::{Clip, Compromise, Encoder, Engine, Error, Settings};

use crate::batch;
use crate::film::{Film, Unfinished};
use crate::job::{Job, MONITOR, Options};
use crate::options::PictureOptions;
use crate::report::{self, Outcome};
use crate::resume::{suffixed, unused};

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

/// What the checkpoint of an interrupted render is named after: the scenario, in the folder of the output.
fn checkpoint_name(file: &Path, output: &Path) -> PathBuf {
    let is_device = output.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    let folder = output.parent().filter(|_| !is_device).unwrap_or(Path::new(""));
    folder.join(file.file_stem().unwrap_or_default())
}

/// The frames that are left. A checkpoint from outside this animation has it begin there, or at its `skip` if later.
fn remaining_clip(job: &mut Job) -> Result<Clip, Error> {
    let Job { scenario, checkpoint: Some(checkpoint) } = job else { return Ok(job.scenario.clip()) };
    let first = checkpoint.frames(scenario);
    if first.is_none() && scenario.steps_before(0) < checkpoint.steps().into() {
        *scenario = scenario.with(&Settings { skip: Some(checkpoint.steps()), ..scenario.settings().clone() })?;
    }
    match (scenario.clip(), first.unwrap_or(0)) {
        (clip, first) if first >= clip.frames => Err(Error::Engine(format!(
            "the checkpoint comes after {first} frames, so none is left; `--frames` counts them all, as in `--frames {}`",
            2 * u64::from(first)
        ))),
        (clip, first) => Ok(Clip { first, ..clip }),
    }
}

impl Render {
    pub fn execute(self) -> Outcome {
        let outputs: HashSet<PathBuf> = self.files.iter().map(|file| default_output(file)).collect();
        if self.files.len() > 1
            && (self.output.is_some() || self.options.has_tables() || outputs.len() < self.files.len())
        {
            let message = "several scenarios would write the same file; give them different names and leave out \
                           --output, --stats, --plot, --dump, --save and --resume, or render them one at a time";
            return Err(report::wrong_call(message));
        }
        if let [file] = &self.files[..] {
            let (job, clip, steps) = self.load(file)?;
            return Ok(self.render(file, job, clip, &self.options.engine(steps))?);
        }
        batch::run(&self.files, &self.options.engine(0), |file, turn| {
            let (job, clip, steps) = self.load(file)?;
            let rendered = turn.simulate(&job.scenario.clone(), steps, |engine| self.render(file, job, clip, engine));
            Ok(rendered?)
        })
    }

    fn asked(&self, file: &Path) -> PathBuf {
        self.output.clone().unwrap_or_else(|| default_output(file))
    }

    /// A job, with the frames and the steps that are left of it.
    fn load(&self, file: &Path) -> Result<(Job, Clip, u64), Error> {
        let mut job = self.options.load(file, Some(&self.asked(file)), self.picture.settings())?;
        let clip = remaining_clip(&mut job)?;
        let steps = job.scenario.rendered_steps() - job.steps_done();
        Ok((job, clip, steps))
    }

    fn render(&self, file: &Path, job: Job, clip: Clip, engine: &Engine) -> Result<(), Error> {
        let (began, asked) = (Instant::now(), self.asked(file));
        // An animation cannot be added to, so its remainder goes beside its beginning.
        let is_remainder = clip.first > 0 && Encoder::is_animation(&asked);
        let output = if is_remainder && asked.is_file() {
            unused(&suffixed(&asked, &format!(".from-{}", clip.first)))
        } else {
            asked.clone()
        };
        let encoder = Encoder::create(&output, &clip)?;
        let (label, end) = (output.display().to_string(), job.scenario.rendered_steps());
        let (mut simulation, mut tables) = self.options.start(job, engine)?;
        let is_still = !encoder.wants(clip.first);
        let mut frames = 0;
        let Film { run, encoded } = report::with_progress(&label, end, &MONITOR, || {
            let unfinished = if is_still { Unfinished::KeepStill } else { Unfinished::Keep };
            Film::shoot(&mut simulation, encoder, unfinished, |simulation| {
                frames += 1;
                tables.record(simulation)
            })
        })?;
        if frames == 0 && run.is_ok() && !is_still {
            return Err(Error::Engine("`until:` had ended the run by the checkpoint, so no frame is left".into()));
        }
        let (mut written, mut sides) = (if is_still { 1 } else { frames }, [clip.width, clip.height]);
        for &compromise in encoded.iter().flat_map(|encoded| &encoded.compromises) {
            report::note(format_args!("{label}: {compromise}"));
            match compromise {
                Compromise::Frames { kept, .. } => written = kept,
                Compromise::Shrunk(size) | Compromise::Padded(size) => sides = size,
                _ => {}
            }
        }
        let mut next = self.options.continuation("render", file);
        next.option("-o", self.output.as_ref());
        next.fallback = Some(checkpoint_name(file, &asked));
        next.option("--depth", clip.is_deep.then_some("16"));
        next.option("--max-bytes", clip.max_bytes.map(|bytes| bytes.to_string()));
        let is_complete = clip.first + frames == clip.frames;
        tables.finish(&mut simulation, encoded, run, (!is_complete).then_some(next))?;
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
