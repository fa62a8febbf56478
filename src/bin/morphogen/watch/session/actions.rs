//! What the page's controls do.

use morphogen::{Error, Handover};
use serde::Deserialize;
use serde_json::Value;

use super::{Change, Live, Session};
use crate::watch::export::save_still;
use crate::watch::view;

/// What the page can ask for.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Action {
    /// Moves a param, or with a null puts it back as the file has it.
    Set {
        name: String,
        value: Value,
    },
    Play {
        on: bool,
    },
    Step,
    Restart,
    /// Any seed, if none is given.
    Seed {
        seed: Option<String>,
    },
    Speed {
        times: Option<f64>,
    },
    /// Degrees added to the yaw and the pitch of the camera.
    Orbit {
        by: [f64; 2],
    },
    Still,
    Gif,
    Cancel,
    Write,
}

impl Session {
    pub(super) fn act(&mut self, action: Action) -> Result<(), Error> {
        let Some(Live { draft, scenario, .. }) = &self.live else { return Ok(()) };
        let (mut draft, file) = (draft.clone(), self.draft.source.path());
        match action {
            Action::Set { name, value } => {
                let Some(param) = scenario.params().iter().find(|param| param.name == name) else { return Ok(()) };
                match view::changed(&param.value, &value) {
                    Some(to) if to == param.value => return Ok(()),
                    Some(to) => draft.moved.insert(name, to.to_string()),
                    None => draft.moved.remove(&name),
                };
                // An edit may have made it a count or the like.
                let scenario = draft.compile().inspect_err(|_| self.wholes.clear())?;
                if let Handover::Restarted(reason) = self.take_over(draft, scenario, Change::Rules)? {
                    self.notice = (self.notice.0 + 1, format!("restarted, because {reason}"));
                }
                // The slider may have been all that was wrong with the last save.
                let is_stale =
                    self.live.as_ref().is_some_and(|live| live.draft.source.text() != self.draft.source.text());
                if is_stale && self.draft.compile().is_ok() {
                    self.load();
                }
            }
            Action::Seed { seed } => {
                let seed = crate::options::seed(seed.as_deref().unwrap_or("random").trim());
                draft.settings.seed = Some(seed.map_err(|rule| Error::Engine(rule.into()))?);
                let scenario = draft.compile_afresh(false)?;
                self.take_over(draft, scenario, Change::Start)?;
            }
            Action::Restart => {
                let scenario = scenario.clone();
                self.take_over(draft, scenario, Change::Start)?;
            }
            Action::Play { on } => self.is_playing = on,
            Action::Step => {
                self.is_playing = false;
                self.pace.owe_frame(scenario);
            }
            Action::Speed { times } => self.pace.set_speed(times),
            Action::Orbit { by } => {
                draft.settings.orbit = by;
                let scenario = draft.compile()?;
                self.take_over(draft, scenario, Change::View)?;
            }
            Action::Still => {
                let saved = self.board.frame().map(|shown| save_still(file, scenario, &shown.0, &shown.1["step"]));
                saved.into_iter().for_each(|outcome| self.tell_of(outcome));
            }
            Action::Gif => self.exports.render_gif(file, scenario, &self.engine),
            Action::Cancel => self.exports.running = [None, None],
            Action::Write => {
                let written = draft.write_back().map(|()| format!("wrote the sliders to {}", file.display()));
                self.tell_of(written);
            }
        }
        Ok(())
    }
}
