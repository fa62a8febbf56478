//! What the session tells the terminal and the page.

use morphogen::{Error, Param};
use serde_json::{Value, json};

use super::{Blame, Live, Painting, Session};
use crate::report::{self, Failure};
use crate::watch::view;

impl Session {
    pub(super) fn show(&mut self, Painting { frame, statistics, compiled, took }: Painting) {
        let facts = json!({
            "width": frame.width,
            "height": frame.height,
            "step": statistics.step,
            "rate": self.pace.rate,
            "counts": statistics.counts,
            "measures": statistics.measures,
            "version": self.version,
            "run": self.run,
            "compiled": compiled,
        });
        self.board.pin_frame(frame, facts);
        self.pace.note_painting(took);
        self.is_shown = true;
    }

    pub(super) fn tell(&mut self, words: String) {
        report::note(&words);
        (self.notice, self.is_changed) = ((self.notice.0 + 1, words), true);
    }

    pub(super) fn tell_of(&mut self, outcome: Result<String, Error>) {
        match outcome {
            Ok(words) => {
                self.faults[Blame::Run as usize].retain(|_| self.is_stopped);
                self.tell(words);
            }
            Err(error) => self.fail(Blame::Run, error),
        }
    }

    pub(super) fn fail(&mut self, blame: Blame, error: Error) {
        let source = &self.live.as_ref().filter(|_| blame == Blame::Run).map_or(&self.draft, |live| &live.draft).source;
        if !matches!(error, Error::Interrupted) {
            self.faults[blame as usize] = view::fault(&error, &source.path().display().to_string(), source.text());
            self.is_changed = true;
            let _ = Failure::from(error);
        }
    }

    pub(super) fn pin_state(&mut self) {
        let file = self.draft.source.path();
        let renders = self.exports.running.iter().flatten();
        let mut state = json!({
            "file": file.file_name().unwrap_or_default().to_string_lossy(),
            "playing": self.is_playing,
            "speed": self.pace.speed,
            "stopped": self.is_stopped,
            "stale": !self.faults[Blame::Save as usize].is_empty(),
            "faults": self.faults.concat(),
            "notice": self.notice,
            "renders": renders.map(|it| json!([it.path.to_string_lossy(), (it.progress() * 100.0).floor()])).collect::<Value>(),
        });
        if let Some(Live { draft, scenario, simulation }) = &self.live {
            let param = |param: &Param| {
                let written = draft.written.iter().find(|it| it.name == param.name).unwrap_or(param);
                let is_whole =
                    *self.wholes.entry(param.name.clone()).or_insert_with(|| scenario.needs_whole(&param.name));
                view::param(param, written, draft.moved.contains_key(&param.name), is_whole)
            };
            let warning = |it| view::diagnostic(it, &file.display().to_string(), draft.source.text());
            state["live"] = json!({
                "params": scenario.params().iter().map(param).collect::<Value>(),
                "warnings": scenario.warnings().iter().map(warning).collect::<Value>(),
                "seed": scenario.seed().to_string(),
                "device": simulation.hardware().device,
                "ended": simulation.has_ended(),
                "orbit": (scenario.dimensions() == 3).then_some(draft.settings.orbit),
            });
        }
        self.board.pin_state(state);
    }
}
