//! The intermediate representation, where the language and the back ends meet.
//!
//! A [`Program`] names some buffers and globals, all of 32-bit words that start at zero, and holds a
//! few plans. A plan is a list of passes, and most passes run a [`Kernel`]. Nothing here knows what a
//! species or a palette is.
//!
//! Every operation is defined to the bit (see [`word::Word`]), and every effect is independent of the
//! order of lanes. So any back end that follows this module gives the same results.

pub mod bins;
pub mod bounds;
pub mod formulas;
pub mod graph;
mod kernel;
pub mod machine;
pub mod maths;
pub mod noise;
pub mod op;
pub mod recurrence;
pub mod search;
mod space;
#[cfg(test)]
mod tests;
pub mod word;

pub use kernel::{Domain, Effect, Kernel, Loop, Merge, Node, Outside, Tally, Varies};
pub use space::{Shape, Space};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
handles!(
    /// A node of a graph or of a kernel.
    NodeId,
    /// A column of particles, a grid or a table.
    BufferId,
    /// A single word.
    GlobalId,
    /// Particles that are stored together.
    PoolId,
    /// A reason to stop a run. Earlier rules have lower ones.
    CauseId
);

impl GlobalId {
    /// The number of the step under way, from 0.
    pub const STEP: Self = Self(0);
    /// The number of steps begun.
    pub const NEXT_STEP: Self = Self(1);
    /// The complement of the cause that stopped the run, so that it is zero until then.
    pub const STOPPED: Self = Self(2);
    /// How many globals every program has.
    pub const FIXED: usize = 3;
}

/// The tag of a particle that is gone. The next sort drops it.
pub const DEAD: u32 = u32::MAX;
/// An index at which a scatter does nothing.
pub const NOWHERE: u32 = u32::MAX;
/// Rows of grids and columns of pools are padded to a multiple of this, so that vectors never straddle an end.
pub const BLOCK: usize = 32;

/// All that a back end needs to run a scenario.
#[derive(Clone, Debug)]
pub struct Program {
    pub space: Space,
    pub buffers: Vec<Buffer>,
    /// What each global starts as.
    pub globals: Vec<u32>,
    pub pools: Vec<Pool>,
    /// If a kernel would bear more particles than this, a back end may bear none. The plan must then stop the run.
    pub limit: u32,
    /// Indexed by [`Plan`].
    pub plans: [Vec<Pass>; Plan::ALL.len()],
}

/// The jobs that a program can be asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plan {
    /// Gives the state its starting values.
    Start,
    Step,
    /// Works out counts and measures.
    Observe,
    /// Samples the fields that need automatic exposure.
    Meter,
    Paint,
}

impl Plan {
    pub const ALL: [Self; 5] = [Self::Start, Self::Step, Self::Observe, Self::Meter, Self::Paint];
}

/// An array of words.
#[derive(Clone, Debug, PartialEq)]
pub enum Buffer {
    /// A word per particle.
    Column(PoolId),
    Grid(Shape),
    /// Fixed contents.
    Table(Vec<u32>),
}

/// Particles that share their columns.
#[derive(Clone, Debug)]
pub struct Pool {
    /// How many lanes it has at the start.
    pub count: u32,
    /// The columns that hold state, which a sort keeps together. Others are scratch.
    pub columns: Vec<BufferId>,
    /// A column whose words tell particles apart, all but certainly.
    pub identity: BufferId,
    /// A column per axis.
    pub position: Vec<BufferId>,
    /// The column that may hold [`DEAD`], if particles can die.
    pub mortal: Option<BufferId>,
    /// A column whose every word is [`DEAD`] or else below this number, if there is one.
    pub tags: Option<(BufferId, u32)>,
}

/// One entry of a plan.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The heading that its time is reported under.
    pub stage: &'static str,
    /// It runs on steps `every - 1`, `2 * every - 1` and so on.
    pub every: u32,
    pub action: Action,
}

/// What a pass does.
#[derive(Clone, Debug)]
pub enum Action {
    Run(Kernel),
    /// Exchanges the contents of two buffers of one size.
    Swap(BufferId, BufferId),
    /// Drops the dead, and puts particles that are near in space near in memory.
    ///
    /// `reach` is about how many quanta the searches after it will cover, if there are any.
    Sort {
        pool: PoolId,
        reach: Option<u32>,
    },
    /// If the tally `unsettled` is not zero, zeroes it and goes `back` so many passes. Those only run kernels.
    Again {
        unsettled: GlobalId,
        back: usize,
    },
}

impl Program {
    pub fn plan(&self, plan: Plan) -> &[Pass] {
        &self.plans[plan as usize]
    }

    /// The buffers that `plans` touch, each once. Others need no memory.
    pub fn buffers_of(&self, plans: &[Plan]) -> Vec<BufferId> {
        let touched = plans.iter().flat_map(|&plan| self.plan(plan)).flat_map(|pass| match &pass.action {
            Action::Run(kernel) => kernel.buffers(),
            Action::Swap(a, b) => vec![*a, *b],
            Action::Sort { pool, .. } => self.pools[pool.index()].columns.clone(),
            Action::Again { .. } => Vec::new(),
        });
        touched.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The buffers that a simulation needs whether or not it is drawn.
    pub fn state_buffers(&self) -> Vec<BufferId> {
        self.buffers_of(&[Plan::Start, Plan::Step, Plan::Observe])
    }

    /// The kernels of every plan.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.plans
            .iter()
            .flatten()
            .filter_map(|pass| if let Action::Run(kernel) = &pass.action { Some(kernel) } else { None })
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.kernels().flat_map(Kernel::all_effects)
    }

    pub fn is_searched(&self, id: PoolId) -> bool {
        self.plans
            .iter()
            .flatten()
            .any(|pass| matches!(pass.action, Action::Sort { pool, reach: Some(_) } if pool == id))
    }

    /// The words that a buffer takes, when each pool has room for `capacity` particles.
    pub fn words(&self, buffer: BufferId, capacity: impl Fn(PoolId) -> usize) -> usize {
        match &self.buffers[buffer.index()] {
            Buffer::Column(pool) => capacity(*pool).max(1).next_multiple_of(BLOCK),
            Buffer::Grid(shape) => shape.words(),
            Buffer::Table(words) => words.len(),
        }
    }
}
