//! Lets the rules of an edited scenario take over a run.

use super::snapshot::Snapshot;
use super::{Engine, Simulation};
use crate::model::{Binds, Origin};
use crate::{Error, Scenario};

/// What became of a run under an edited scenario.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Handover {
    /// The particles, the substrates, the `var`s and the step carry on. What is new has its starting values.
    CarriedOn,
    /// It is back at step 0, for this reason.
    Restarted(String),
}

impl Simulation {
    /// This run under the rules of `scenario`. The state is matched by name.
    ///
    /// A change to the world, a count or a starting value starts it again. This simulation is left as it was, so it
    /// can go on if the new rules turn out faulty.
    pub fn hand_over(&mut self, scenario: &Scenario) -> Result<(Self, Handover), Error> {
        let (before, after) = (&self.scenario.model.origins, &scenario.model.origins);
        let changed = [Binds::State, Binds::Start].into_iter().find_map(|binds| Origin::changed(before, after, binds));
        let reason = changed.map(|origin| format!("{origin} changed"));
        // Its particles would start in cells that others have moved into.
        let is_exclusive = |origin: &&Origin| origin.part == "exclusive" && origin.print != 0;
        let newcomer = after.iter().filter(is_exclusive).find(|new| !before.iter().any(|old| old.is_like(new)));
        let reason = reason.or(newcomer.map(|origin| format!("{} is new, and exclusive", origin.owner)));
        let reason = reason.or(self.is_stopped().then(|| "a fault had stopped the run".into()));
        if let Some(reason) = reason {
            return Ok((self.restarted(scenario)?, Handover::Restarted(reason)));
        }
        let snapshot = self.snapshot()?;
        if let Some(reason) = snapshot.lacks(&scenario.model) {
            return Ok((self.restarted(scenario)?, Handover::Restarted(reason)));
        }
        let next = self.alongside(&snapshot.fitted(scenario)?, &snapshot)?;
        Ok((next, Handover::CarriedOn))
    }

    /// A copy, which goes on just as this one would.
    pub fn fork(&mut self) -> Result<Self, Error> {
        let snapshot = self.snapshot()?;
        self.alongside(&self.scenario, &snapshot)
    }

    /// A run of `scenario` from its start, on the same engine.
    pub fn restarted(&self, scenario: &Scenario) -> Result<Self, Error> {
        Self::on_threads(scenario, &self.engine, self.threads.clone())
    }

    /// It stays on this back end, since opening another would stall the run.
    fn alongside(&self, scenario: &Scenario, snapshot: &Snapshot) -> Result<Self, Error> {
        let engine = Engine { backend: self.hardware.backend, ..self.engine.clone() };
        let mut next =
            Self { engine: self.engine.clone(), ..Self::on_threads(scenario, &engine, self.threads.clone())? };
        next.restore(snapshot).map(|()| next)
    }
}
