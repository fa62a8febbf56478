//! Where the globals are on the device, and the few that the back end adds to the program's.

use super::text::{Body, Dialect};
use crate::ir::{Effect, GlobalId, PoolId, Program};

/// Those that many lanes add to are atomics, in a buffer of their own, so that the rest can be cached.
pub struct Globals {
    pub is_tally: Vec<bool>,
    /// How many are the program's.
    pub own: usize,
}

impl Globals {
    pub fn new(program: &Program) -> Self {
        let mut globals = Self { is_tally: Vec::new(), own: program.globals.len() };
        globals.is_tally = vec![false; globals.count(PoolId::at(program.pools.len()))];
        let reduced = program
            .effects()
            .flat_map(|it| if let Effect::Reduce { into, .. } = it { into.globals() } else { Vec::new() });
        let of_pool = |pool: PoolId| [globals.births(pool)].into_iter().chain(globals.occupancy(pool));
        let of_pools: Vec<GlobalId> = (0..program.pools.len()).map(PoolId::at).flat_map(of_pool).collect();
        for tally in reduced.chain(of_pools).chain([GlobalId::STOPPED, globals.cut_short()]) {
            globals.is_tally[tally.index()] = true;
        }
        globals
    }

    /// Holds a [`Halt`](super::gates::Halt), or zero.
    pub fn halted(&self) -> usize {
        self.own
    }

    /// How many gates have been passed.
    pub fn gates(&self) -> usize {
        self.own + 1
    }

    /// Set if the adapter ended a loop early, as software ones do after 65,535 rounds.
    pub fn cut_short(&self) -> GlobalId {
        GlobalId::at(self.own + 2)
    }

    /// How many lanes a pool has.
    pub fn count(&self, pool: PoolId) -> usize {
        self.own + 3 + 5 * pool.index()
    }

    /// How many it had before the sort or the births that are under way.
    pub fn count_before(&self, pool: PoolId) -> usize {
        self.count(pool) + 1
    }

    /// How many newborn wait past its end.
    pub fn births(&self, pool: PoolId) -> GlobalId {
        GlobalId::at(self.count(pool) + 2)
    }

    /// For some particles of the last sort, the sum of how many their bins held, and how many were sampled.
    pub fn occupancy(&self, pool: PoolId) -> [GlobalId; 2] {
        [3, 4].map(|at| GlobalId::at(self.count(pool) + at))
    }

    /// Tells the host unless the loop before has `ended` of its own accord, where the adapter might have cut it short.
    pub fn require_ended(&self, body: &Body, ended: &str) {
        if body.dialect == Dialect::Fenced {
            body.line(format_args!("if !({ended}) {{ {} }}", self.write(self.cut_short(), "1u")));
        }
    }

    pub fn read(&self, global: GlobalId) -> String {
        match self.is_tally[global.index()] {
            true => format!("atomicLoad(&tallies[{}])", global.0),
            false => format!("values[{}]", global.0),
        }
    }

    pub fn write(&self, global: GlobalId, value: &str) -> String {
        match self.is_tally[global.index()] {
            true => format!("atomicStore(&tallies[{}], {value});", global.0),
            false => format!("values[{}] = {value};", global.0),
        }
    }
}
