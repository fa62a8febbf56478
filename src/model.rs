//! A lowered scenario: its program, and where in that program each of the author's names lives.

use std::sync::Arc;

use crate::diagnostic::Problem;
use crate::ir::{BufferId, CauseId, GlobalId, PoolId, Program, Shape};

pub struct Model {
    pub program: Arc<Program>,
    pub seed: u64,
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
    /// What to say for each cause of a stop.
    pub causes: Vec<Problem>,
    /// The cause that is no fault: `until:` holds.
    pub until: Option<CauseId>,
    /// The causes that say that the population passed its limit.
    pub overruns: Vec<CauseId>,
    pub picture: Picture,
}

/// A species, or one member of a family.
pub struct Kind {
    /// `fox`, or `mote[2]`.
    pub name: String,
    pub pool: PoolId,
    pub tag: u32,
    /// Holds how many there are, after the `Observe` plan.
    pub count: GlobalId,
    /// Its state apart from its position.
    pub attributes: Vec<Attribute>,
}

pub struct PoolColumns {
    pub identity: Vec<BufferId>,
    pub tag: Option<BufferId>,
}

/// A column that a dump shows under `name`.
#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub column: BufferId,
    pub encoding: Encoding,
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
    /// A float becomes the double with the same shortest decimal, so that 0.1 prints as 0.1.
    pub fn decode(self, word: u32) -> f64 {
        match self {
            Self::Float => format!("{:e}", f32::from_bits(word)).parse().unwrap_or(f64::NAN),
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
    /// Whether a frame depends on those that were painted before it.
    pub remembers: bool,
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
