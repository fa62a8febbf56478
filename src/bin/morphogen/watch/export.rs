//! Renders beside the preview: `-o` on each save, and the GIFs and stills that the page asks for.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use morphogen::{Clip, Encoder, Engine, Error, Existing, Monitor, Scenario, Simulation};

use super::Message;
use crate::job::refuse_overwriting;
use crate::resume::unused;

/// A render under way. Dropping it cancels it.
pub struct Export {
    pub path: PathBuf,
    steps: u64,
    monitor: Monitor,
    outcome: Receiver<Result<String, Error>>,
}

impl Export {
    fn start(path: PathBuf, scenario: &Scenario, engine: &Engine, session: Sender<Message>) -> Self {
        let (engine, (sender, outcome)) = (Engine { monitor: Monitor::default(), ..engine.clone() }, channel());
        let export =
            Self { path: path.clone(), steps: scenario.rendered_steps(), monitor: engine.monitor.clone(), outcome };
        let scenario = scenario.clone();
        std::thread::spawn(move || {
            let _ = sender.send(render(&path, &scenario, &engine));
            let _ = session.send(Message::Wake);
        });
        export
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        (f64::from(self.monitor.steps()) / self.steps.max(1) as f64).min(1.0)
    }
}

impl Drop for Export {
    /// Waiting lets it remove its drafts, and keeps it from landing after the render that replaces it.
    fn drop(&mut self) {
        self.monitor.interrupt();
        let _ = self.outcome.recv();
    }
}

fn render(path: &Path, scenario: &Scenario, engine: &Engine) -> Result<String, Error> {
    let (began, mut encoder) = (Instant::now(), Encoder::create(path, &scenario.clip())?);
    Simulation::new(scenario, engine)?.render(&mut encoder, |_| Ok(()))?;
    let encoded = encoder.close(|| engine.monitor.is_interrupted())?;
    if engine.monitor.is_interrupted() {
        return Err(Error::Interrupted);
    }
    let compromises: String = encoded.compromises.iter().map(|it| format!("; {it}")).collect();
    encoded.commit(Existing::Replace)?;
    Ok(format!("wrote {} in {:.1} s{compromises}", path.display(), began.elapsed().as_secs_f64()))
}

pub struct Exports {
    pub output: Option<PathBuf>,
    /// That of `-o`, and that of the page's button.
    pub running: [Option<Export>; 2],
    session: Sender<Message>,
}

impl Exports {
    pub fn new(output: Option<PathBuf>, session: Sender<Message>) -> Self {
        Self { output, running: [None, None], session }
    }

    /// A comment may name the output, which is then no reason to render again.
    pub fn writes(&self, file: &Path) -> bool {
        self.output.as_deref().is_some_and(|output| refuse_overwriting(&[file], Some(output), &[]).is_err())
    }

    /// Cancels the last render to `-o`, and starts another.
    pub fn render_output(&mut self, file: &Path, scenario: &Scenario, engine: &Engine) -> Result<(), Error> {
        let Some(output) = self.output.clone() else { return Ok(()) };
        self.running[0] = None;
        let inputs: Vec<&Path> = scenario.inputs().iter().map(PathBuf::as_path).chain([file]).collect();
        refuse_overwriting(&inputs, Some(&output), &[])?;
        self.running[0] = Some(Export::start(output, scenario, engine, self.session.clone()));
        Ok(())
    }

    pub fn render_gif(&mut self, file: &Path, scenario: &Scenario, engine: &Engine) {
        self.running[1] = None;
        // The file of `-o` may not exist yet, and is about to be replaced.
        let name = named_after(file, if self.output.is_some() { "-preview.gif" } else { ".gif" });
        self.running[1] = Some(Export::start(name, scenario, engine, self.session.clone()));
    }

    /// What has become of a render that has just ended, if one has.
    pub fn ended(&mut self) -> Option<Result<String, Error>> {
        self.running.iter_mut().find_map(|slot| slot.as_ref()?.outcome.try_recv().ok().inspect(|_| *slot = None))
    }
}

/// A free name in the current folder.
fn named_after(file: &Path, ending: &str) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    unused(name.as_ref())
}

pub fn save_still(
    file: &Path,
    scenario: &Scenario,
    frame: &morphogen::Frame,
    step: impl std::fmt::Display,
) -> Result<String, Error> {
    let path = named_after(file, &format!("-step-{step}.png"));
    let mut encoder = Encoder::create(&path, &Clip { frames: 1, max_bytes: None, ..scenario.clip() })?;
    encoder.push(frame.clone())?;
    encoder.finish(Existing::Keep)?;
    Ok(format!("wrote {}", path.display()))
}
