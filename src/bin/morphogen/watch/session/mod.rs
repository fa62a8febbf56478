//! Runs the simulation, and lets saves and the page change it.

mod actions;
mod status;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use morphogen::{Engine, Error, Frame, Handover, Scenario, Simulation, Statistics};
use serde_json::Value;

pub use self::actions::Action;
use super::Message;
use super::board::Board;
use super::draft::Draft;
use super::export::Exports;
use super::files::Files;
use super::pace::{Pace, every};
use crate::report;

/// Ctrl-C and the progress of a render are looked at this often.
const LONGEST_REST: Duration = Duration::from_millis(100);
/// The seconds of playing over which a GPU has to repay opening it.
const LIKELY_SECONDS: f64 = 60.0;

/// Whether a fault is in the last save, or came up while the last good version ran.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blame {
    Save,
    Run,
}

/// How a version differs from the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Rules,
    View,
    Start,
}

/// The last good version, under way.
struct Live {
    draft: Draft,
    scenario: Scenario,
    simulation: Simulation,
}

struct Painting {
    frame: Frame,
    statistics: Statistics,
    /// The shaders that this version has had to compile.
    compiled: usize,
    took: Duration,
}

impl Painting {
    fn of(simulation: &mut Simulation) -> Result<Self, Error> {
        let (began, frame, statistics) = (Instant::now(), simulation.frame()?, simulation.statistics()?);
        Ok(Self { frame, statistics, compiled: simulation.shaders_compiled(), took: began.elapsed() })
    }
}

pub struct Session {
    /// That of the last save, which may be faulty.
    draft: Draft,
    live: Option<Live>,
    files: Files,
    engine: Engine,
    board: Arc<Board>,
    exports: Exports,
    pace: Pace,
    is_playing: bool,
    /// Whether a fault has ended the run.
    is_stopped: bool,
    /// Whether the board has the present state.
    is_shown: bool,
    /// Whether the board lacks a change to any of these fields.
    is_changed: bool,
    /// Counts the versions that have taken over, and the starts.
    version: u64,
    run: u64,
    /// By [`Blame`].
    faults: [Vec<Value>; 2],
    /// The last thing that the user was told, and how many there have been.
    notice: (u64, String),
    /// Whether each param takes only whole numbers, which is slow to find out.
    wholes: HashMap<String, bool>,
}

impl Session {
    pub fn new(draft: Draft, files: Files, engine: Engine, board: Arc<Board>, exports: Exports) -> Self {
        Self {
            draft,
            live: None,
            files,
            engine,
            board,
            pace: Pace::new(),
            // A render gets every core until somebody wants to see the preview.
            is_playing: exports.output.is_none(),
            exports,
            is_stopped: false,
            is_shown: false,
            is_changed: true,
            version: 0,
            run: 0,
            faults: Default::default(),
            notice: Default::default(),
            wholes: HashMap::new(),
        }
    }

    /// Goes on until Ctrl-C.
    pub fn run(mut self, inbox: &Receiver<Message>) -> Result<(), Error> {
        self.load();
        let mut is_awaited = !self.is_playing;
        while !self.engine.monitor.is_interrupted() {
            if is_awaited && self.board.wants_frame() {
                (is_awaited, self.is_playing, self.is_changed) = (false, true, true);
            }
            let rest = self.play().unwrap_or_else(|error| {
                self.is_stopped = true;
                self.fail(Blame::Run, error);
                LONGEST_REST
            });
            while let Some(outcome) = self.exports.ended() {
                self.tell_of(outcome);
            }
            if std::mem::take(&mut self.is_changed) || self.exports.running.iter().any(Option::is_some) {
                self.pin_state();
            }
            let first = inbox.recv_timeout(rest.min(LONGEST_REST)).ok();
            self.attend(first.into_iter().chain(inbox.try_iter()).collect());
        }
        Err(Error::Interrupted)
    }

    /// Takes a slice of steps and paints a frame, if either is due. Returns how long nothing more will be.
    fn play(&mut self) -> Result<Duration, Error> {
        let Some(Live { scenario, simulation, .. }) = self.live.as_mut().filter(|_| !self.is_stopped) else {
            return Ok(LONGEST_REST);
        };
        let (is_playing, began, before) =
            (self.is_playing && !simulation.has_ended(), Instant::now(), simulation.steps());
        let steps = self.pace.steps_due(scenario, before, is_playing);
        if steps > 0 {
            simulation.advance(steps)?;
            self.pace.note_steps(steps, began.elapsed());
            self.is_shown &= simulation.steps() == before;
            self.is_changed |= simulation.has_ended();
        }
        let is_racing = self.pace.speed.is_none() || u64::from(simulation.steps()) < scenario.steps_before(0);
        let are_more = self.pace.owes_steps() || (is_playing && (is_racing || self.pace.rest().is_zero()));
        if !self.is_shown && self.board.wants_frame() && self.pace.may_paint(are_more) {
            let painting = Painting::of(simulation)?;
            self.show(painting);
        }
        if !is_playing {
            self.pace.note_pause();
        }
        Ok(match (are_more, is_playing) {
            (true, _) => Duration::ZERO,
            (_, true) => self.pace.rest(),
            _ => LONGEST_REST,
        })
    }

    /// Of several saves, only the last is taken up.
    fn attend(&mut self, messages: Vec<Message>) {
        let last_save = messages.iter().rposition(|message| matches!(message, Message::Saved(_)));
        for (at, message) in messages.into_iter().enumerate() {
            match message {
                Message::Saved(Ok(source)) if Some(at) == last_save => {
                    self.draft.source = source;
                    self.load();
                }
                Message::Saved(Err(error)) if Some(at) == last_save => self.fail(Blame::Save, error),
                Message::Act(action, _doing) => {
                    self.act(action).unwrap_or_else(|error| self.fail(Blame::Run, error));
                    self.pin_state();
                }
                Message::Saved(_) | Message::Wake => {}
            }
        }
    }

    /// Takes up the last save.
    fn load(&mut self) {
        let mut draft = self.draft.clone();
        self.files.follow(draft.files().into_iter().filter(|file| !self.exports.writes(file)).collect());
        let scenario = draft.compile_afresh(true);
        let loaded = scenario.and_then(|scenario| {
            report::diagnostics(scenario.warnings());
            let handover = self.take_over(draft.clone(), scenario.clone(), Change::Rules)?;
            self.exports.render_output(draft.source.path(), &scenario, &self.engine).map(|()| handover)
        });
        match loaded {
            Ok(handover) => {
                self.faults = Default::default();
                let step = self.live.as_ref().map_or(0, |live| live.simulation.steps());
                match handover {
                    _ if self.version == 1 => {}
                    Handover::CarriedOn => self.tell(format!("reloaded at step {step}")),
                    Handover::Restarted(reason) => self.tell(format!("restarted, because {reason}")),
                }
            }
            Err(error) => self.fail(Blame::Save, error),
        }
    }

    /// Lets `scenario` run in place of the last good version, if it gets through a frame, and new rules a step.
    fn take_over(&mut self, draft: Draft, scenario: Scenario, change: Change) -> Result<Handover, Error> {
        let planned_steps = Some((LIKELY_SECONDS * scenario.fps() * every(&scenario) as f64) as u64);
        let (mut simulation, handover) = match &mut self.live {
            Some(live) if change != Change::Start => live.simulation.hand_over(&scenario)?,
            _ => (
                Simulation::new(&scenario, &Engine { planned_steps, ..self.engine.clone() })?,
                Handover::Restarted(String::new()),
            ),
        };
        let steps = u64::from(change == Change::Rules);
        let painting = if self.is_playing || change == Change::Start {
            simulation.advance(steps)?;
            Painting::of(&mut simulation)?
        } else {
            // A copy takes the step, and the fading of `afterglow` that each painting brings.
            let mut trial = simulation.fork()?;
            let painting = Painting::of(&mut trial)?;
            trial.advance(steps).map(|()| painting)?
        };
        self.draft = Draft { source: self.draft.source.clone(), ..draft.clone() };
        self.pace.note_new_rules(&scenario);
        self.live = Some(Live { draft, scenario, simulation });
        (self.is_stopped, self.is_changed, self.faults[Blame::Run as usize]) = (false, true, Vec::new());
        (self.version, self.run) = (self.version + 1, self.run + u64::from(handover != Handover::CarriedOn));

        self.show(painting);
        Ok(handover)
    }
}
