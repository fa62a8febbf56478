//! A lowered scenario: its program, and where in that program each of the author's names lives.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Problem;
use crate::ir::{BufferId, CauseId, GlobalId, PoolId, Program, Shape};
use crate::param::{Param, shortest};

/// The names of the lower and the upper word of a particle's identity. No variable can have a name like these.
pub const IDENTITY: [&str; 2] = ["#identity", "#identity.high"];

pub struct Model {
    pub program: Arc<Program>,
    pub seed: u64,
    /// In the order of the file.
    pub params: Vec<Param>,
    pub origins: Vec<Origin>,
    /// The files that were read besides the scenario.
    pub inputs: Vec<std::path::PathBuf>,
    /// World units per quantum of position.
    pub quantum: f64,
    pub cells: Shape,
    /// In the order of the file, as are `substrates` and `measures`.
    pub kinds: Vec<Kind>,
    pub pools: Vec<PoolColumns>,
    pub substrates: Vec<Substrate>,
    pub measures: Vec<Readout>,
    /// The words of each top-level `var`.
    pub memories: Vec<(String, GlobalId)>,
    /// How many particles there are, which the limit on them is held against.
    pub alive: GlobalId,
    /// What to say for each cause of a stop.
    pub causes: Vec<Problem>,
    /// The cause that is no fault: `until:` holds.
    pub until: Option<CauseId>,
    /// The causes that say that the population passed its limit.
    pub overruns: Vec<CauseId>,
    pub picture: Picture,
}

impl Model {
    pub fn kinds_in(&self, pool: PoolId) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(move |kind| kind.pool == pool)
    }

    /// All the state of a particle but its tag.
    pub fn columns_of(&self, kind: &Kind) -> Vec<Column> {
        let (pool, space) = (&self.pools[kind.pool.index()], &self.program.space);
        let column = |name: &str, buffer: BufferId, holds: Holds| Column { name: name.into(), buffer, holds };
        let identity = IDENTITY.iter().zip(&pool.identity).map(|(name, &it)| column(name, it, Holds::Anything));
        let axes = ["x", "y", "z"].iter().zip(&self.program.pools[kind.pool.index()].position).zip(&space.extent);
        let position = axes.map(|((name, &it), &extent)| column(name, it, Holds::Coordinate(extent)));
        let flags = [("#blocked", pool.blocked), ("#housed", pool.housed)];
        let flags = flags.into_iter().filter_map(|(name, it)| Some(column(name, it?, Holds::Truth)));
        let attributes = kind.attributes.iter().map(|it| match it.encoding {
            Encoding::Truth => column(&it.key(), it.column, Holds::Truth),
            _ => column(&it.key(), it.column, if it.name == "heading" { Holds::Heading } else { Holds::Float }),
        });
        identity.chain(position).chain(flags).chain(attributes).collect()
    }
}

/// A word of each particle's state, under the name that a checkpoint gives it.
pub struct Column {
    pub name: String,
    pub buffer: BufferId,
    pub holds: Holds,
}

/// What kernels take every word of a column to be.
#[derive(Clone, Copy)]
pub enum Holds {
    Anything,
    /// Below this many quanta.
    Coordinate(u32),
    Heading,
    Float,
    Truth,
}

/// A fingerprint of one of the things that decide how a run starts. Checkpoints hold these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// Such as "the world", or "species `fox`".
    pub owner: String,
    pub part: String,
    pub binds: Binds,
    pub print: u64,
}

/// What no longer holds when an origin changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binds {
    /// The state of one run is none of the other's.
    State,
    /// The two would have started differently.
    Start,
    /// Automatic exposure has to begin afresh.
    Exposure,
}

impl Origin {
    pub fn is_like(&self, other: &Self) -> bool {
        self.owner == other.owner && self.part == other.part
    }

    /// The first of `after` that `before` has with another fingerprint.
    pub fn changed<'a>(before: &[Self], after: &'a [Self], binds: Binds) -> Option<&'a Self> {
        let prints: HashMap<_, _> = before.iter().map(|it| ((&it.owner, &it.part), it.print)).collect();
        after
            .iter()
            .find(|it| it.binds == binds && prints.get(&(&it.owner, &it.part)).is_some_and(|&old| old != it.print))
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &*self.part {
            "[]" => write!(f, "the shape of {}", self.owner),
            part => write!(f, "`{part}` of {}", self.owner),
        }
    }
}

/// A species, or one member of a family.
pub struct Kind {
    /// `fox`, or `mote[2]`.
    pub name: String,
    pub pool: PoolId,
    pub tag: u32,
    /// Holds how many there are, after the `Observe` plan.
    pub count: GlobalId,
    /// How many the run starts with.
    pub starting: u32,
    /// Its state apart from its position.
    pub attributes: Vec<Attribute>,
}

pub struct PoolColumns {
    pub identity: Vec<BufferId>,
    pub tag: Option<BufferId>,
    pub blocked: Option<BufferId>,
    pub housed: Option<BufferId>,
    /// Whether the program takes it that the pool keeps its starting size, and that each of its kinds does.
    pub keeps_total: bool,
    pub keeps_counts: bool,
}

/// A column that a dump shows under `name`.
#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub column: BufferId,
    pub encoding: Encoding,
}

impl Attribute {
    /// Its name in a checkpoint, which keeps a condition apart from a number that had the same name.
    pub fn key(&self) -> String {
        if self.encoding == Encoding::Truth { format!("{}?", self.name) } else { self.name.clone() }
    }
}

/// A substrate, or one member of a family.
pub struct Substrate {
    pub name: String,
    /// A grid per component.
    pub grids: Vec<BufferId>,
}

/// A column of the statistics, which the `Observe` plan leaves in a global.
pub struct Readout {
    pub name: String,
    pub global: GlobalId,
    pub encoding: Encoding,
}

/// How a word stands for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Float,
    Integer,
    Truth,
}

impl Encoding {
    pub fn decode(self, word: u32) -> f64 {
        match self {
            Self::Float => shortest(f32::from_bits(word)),
            Self::Integer => (word as i32).into(),
            Self::Truth => (word & 1).into(),
        }
    }
}

/// Which steps become frames: frame `i` shows the state after `skip + i * every` steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub frames: u32,
    pub every: u32,
    pub skip: u32,
}

impl Timing {
    pub fn steps_before(self, frame: u32) -> u64 {
        u64::from(self.skip) + u64::from(frame) * u64::from(self.every)
    }
}

pub struct Picture {
    pub shape: Shape,
    /// After the `Paint` plan, these hold RGBA from the lowest bits up: 8 bits each in one grid, or 16 in two.
    pub pixels: Vec<BufferId>,
    pub timing: Timing,
    pub fps: f64,
    pub background: [u8; 4],
    /// How many frames past the last are faded into the first.
    pub faded: u32,
    /// The grids through which a frame depends on those that were painted before it.
    pub remembered: Vec<BufferId>,
    pub meters: Vec<Meter>,
}

/// A field with automatic exposure.
pub struct Meter {
    /// Samples of it, after the `Meter` plan.
    pub samples: BufferId,
    pub shape: Shape,
    /// Where `Paint` reads the low level, the high level and the gamma.
    pub exposure: [GlobalId; 3],
    /// Whether the levels may run backwards, for a field that is high nearly everywhere.
    pub may_invert: bool,
}

/// The SplitMix64 finaliser: a permutation in which each bit depends on all.
pub fn scramble(x: u64) -> u64 {
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
