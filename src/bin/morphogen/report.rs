//! Everything that the command prints: results, diagnostics and progress.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use miette::{MietteDiagnostic, Report};
use morphogen::{Diagnostic, Error, Monitor};

/// How often a bar is drawn.
const TICK: Duration = Duration::from_millis(100);

/// The bar of a batch. Its runs print as they end, so it is lifted for each line.
static BATCH_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A failure that has already been explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Faulty = 1,
    WrongCall = 2,
    Interrupted = 130,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(self as u8)
    }
}

/// Converting an error explains it, so `?` is all that a command needs.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Scenario(all) => diagnostics(&all),
            Error::Stopped { diagnostic, .. } | Error::Overrun { diagnostic, .. } => diagnostics(&[*diagnostic]),
            Error::Interrupted => {
                note("interrupted");
                return Self::Interrupted;
            }
            other => note(format_args!("{:?}", Report::new(MietteDiagnostic::new(other.to_string())))),
        }
        Self::Faulty
    }
}

pub fn diagnostics(all: &[Diagnostic]) {
    all.iter().for_each(|diagnostic| note(format_args!("{:?}", Report::new(diagnostic.clone()))));
}

/// A line on standard error. If that is closed there is nobody to tell.
pub fn note(line: impl Display) {
    let write = || drop(writeln!(io::stderr(), "{line}"));
    BATCH_BAR.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map_or_else(write, |bar| bar.suspend(write));
}

/// Explains an error under a heading, which runs that fail at the same moment cannot part from it.
pub fn about(heading: impl Display, error: Error) -> Failure {
    static SPEAKING: Mutex<()> = Mutex::new(());
    let _speaking = SPEAKING.lock().unwrap_or_else(PoisonError::into_inner);
    note(heading);
    error.into()
}

/// Says why the arguments make no sense together.
pub fn wrong_call(why: impl Display) -> Failure {
    note(format_args!("error: {why}"));
    Failure::WrongCall
}

/// A line on standard output.
pub fn result(line: impl Display) -> Outcome {
    bytes(format!("{line}\n").as_bytes())
}

/// Exactly these bytes on standard output.
pub fn bytes(bytes: &[u8]) -> Outcome {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Engine(format!("cannot write to standard output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Does `each` for every item, going on past faults but not past an interruption.
pub fn for_all<T>(items: &[T], mut each: impl FnMut(&T) -> Outcome) -> Outcome {
    let mut outcome = Ok(());
    for item in items {
        match each(item) {
            Err(Failure::Interrupted) => return Err(Failure::Interrupted),
            result => outcome = outcome.and(result),
        }
    }
    outcome
}

/// Runs `work`, with a bar on a terminal that shows how many of `runs` it has counted off.
pub fn with_count<T>(runs: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
    let bar = ProgressBar::new(runs as u64);
    let show = |bar| *BATCH_BAR.lock().unwrap_or_else(PoisonError::into_inner) = bar;
    if bar.is_hidden() {
        return work(&|| {});
    }
    bar.set_style(style("{elapsed} {wide_bar:.magenta/black} run {human_pos}/{human_len}, {eta} left"));
    bar.enable_steady_tick(TICK);
    show(Some(bar.clone()));
    let done = work(&|| bar.inc(1));
    show(None);
    bar.finish_and_clear();
    done
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// Runs `work`, with a bar on a terminal that shows how many of `steps` are done.
pub fn with_progress<T>(label: &str, steps: u64, monitor: &Monitor, work: impl FnOnce() -> T) -> T {
    let bar = ProgressBar::new(steps).with_message(label.to_owned());
    if bar.is_hidden() || BATCH_BAR.lock().unwrap_or_else(PoisonError::into_inner).is_some() {
        return work();
    }
    bar.set_style(style("{msg} {wide_bar:.magenta/black} step {human_pos}/{human_len}, {eta} left"));
    std::thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(monitor.steps().into());
            }
            bar.finish_and_clear();
        });
        work()
    })
}
