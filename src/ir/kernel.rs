//! Kernels: straight-line scalar code that runs once per lane of a domain.

use std::collections::HashSet;

use super::op::{MAX_ARGS, Op};
use super::recurrence::Recurrence;
use super::search::{Fold, PairPart, Search};
use super::{BufferId, CauseId, GlobalId, NodeId, PoolId, Shape};

/// A pure expression that gives one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A constant that is part of the scenario's structure, and may enter shader text.
    Literal(u32),
    /// A constant that a parameter or the seed may change. It reaches shaders through a table.
    Tuned(u32),
    Global(GlobalId),
    /// The lane's place along an axis of its domain. Particles have only axis 0.
    Lane(u8),
    /// The lane's own word of a buffer.
    Load(BufferId),
    /// The word of a nearby cell.
    Tap {
        grid: BufferId,
        dx: i32,
        dy: i32,
        outside: Outside,
    },
    /// Any word of a buffer. An index past the end reads the last word.
    Gather {
        buffer: BufferId,
        index: NodeId,
    },
    /// A gather from a table. Tables never change, so it varies no more than its index does.
    Lookup {
        table: BufferId,
        index: NodeId,
    },
    /// Which round of a [`Loop`] this is, from 0.
    Round,
    Search(Search),
    Pair {
        search: NodeId,
        part: PairPart,
    },
    /// The neighbour's word of a column.
    Other {
        search: NodeId,
        column: BufferId,
    },
    Fold(Fold),
    /// A slot of a recurrence, as a turn begins.
    Carried(u8),
    /// A slot of a recurrence after its last turn.
    Ended {
        of: Recurrence,
        slot: u8,
    },
    /// Result `part` of `op`. Unused arguments repeat the first.
    Apply {
        op: Op,
        args: [NodeId; MAX_ARGS],
        part: u8,
    },
}

/// What a [`Node::Tap`] reads beyond the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    Wrap,
    Mirror,
    Zero,
}

impl Outside {
    /// The cell that stands for `at`, on an axis of `cells`.
    #[inline]
    pub fn resolve(self, at: i64, cells: u32) -> Option<usize> {
        let cells = i64::from(cells);
        match self {
            _ if (0..cells).contains(&at) => Some(at as usize),
            // Division is slow, and most taps reach less than a whole turn.
            Self::Wrap if (-cells..2 * cells).contains(&at) => Some((at - at.signum() * cells) as usize),
            Self::Wrap => Some(at.rem_euclid(cells) as usize),
            Self::Mirror => Some(at.rem_euclid(2 * cells).min((-1 - at).rem_euclid(2 * cells)) as usize),
            Self::Zero => None,
        }
    }
}

/// How often a node's value changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    ByStep,
    ByLane,
    ByRound,
    ByPair,
    ByTurn,
}

impl Node {
    pub fn inputs(&self) -> &[NodeId] {
        match self {
            Self::Gather { index, .. } | Self::Lookup { index, .. } => std::slice::from_ref(index),
            Self::Apply { op, args, .. } => &args[..op.arity().0],
            Self::Search(search) => &search.inputs,
            Self::Pair { search, .. } | Self::Other { search, .. } => std::slice::from_ref(search),
            Self::Fold(fold) => &fold.inputs,
            Self::Ended { of, .. } => &of.inputs,
            _ => &[],
        }
    }

    /// The buffer that it reads.
    pub fn buffer(&self) -> Option<BufferId> {
        match *self {
            Self::Load(buffer) | Self::Gather { buffer, .. } | Self::Other { column: buffer, .. } => Some(buffer),
            Self::Tap { grid: buffer, .. } | Self::Lookup { table: buffer, .. } => Some(buffer),
            _ => None,
        }
    }

    pub fn varies(&self, of_input: impl Fn(NodeId) -> Varies) -> Varies {
        let own = match self {
            Self::Literal(_) | Self::Tuned(_) | Self::Apply { .. } => Varies::Never,
            Self::Global(_) | Self::Lookup { .. } => Varies::ByStep,
            Self::Lane(_) | Self::Load(_) | Self::Tap { .. } | Self::Gather { .. } => Varies::ByLane,
            Self::Round => Varies::ByRound,
            Self::Search(_) | Self::Pair { .. } | Self::Other { .. } => Varies::ByPair,
            Self::Carried(_) => Varies::ByTurn,
            Self::Fold(_) | Self::Ended { .. } => return Varies::ByLane,
        };
        self.inputs().iter().map(|&input| of_input(input)).fold(own, Varies::max)
    }

    /// The same node over other inputs and buffers.
    pub fn renamed(mut self, node: impl Fn(NodeId) -> NodeId, buffer: impl Fn(BufferId) -> BufferId) -> Self {
        match &mut self {
            Self::Load(id) | Self::Tap { grid: id, .. } => *id = buffer(*id),
            Self::Gather { buffer: id, index }
            | Self::Lookup { table: id, index }
            | Self::Other { column: id, search: index } => {
                (*id, *index) = (buffer(*id), node(*index));
            }
            Self::Apply { args, .. } => *args = args.map(node),
            Self::Search(search) => search.inputs = search.inputs.map(node),
            Self::Pair { search, .. } => *search = node(*search),
            Self::Fold(fold) => fold.inputs = fold.inputs.map(node),
            Self::Ended { of, .. } => of.inputs = of.inputs.map(node),
            Self::Literal(_) | Self::Tuned(_) | Self::Global(_) | Self::Lane(_) | Self::Round | Self::Carried(_) => {}
        }
        self
    }
}

/// A change that a lane makes. No effect depends on the order in which lanes run.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Writes the lane's own word. The kernel may `Load` that buffer, but not read other lanes of it.
    Store { buffer: BufferId, value: NodeId },
    /// Writes a global. Only the single lane of [`Domain::Once`] may.
    Set { global: GlobalId, value: NodeId },
    /// Merges `amount` into the word at `index`. An index past the end does nothing.
    Scatter { buffer: BufferId, merge: Merge, index: NodeId, amount: NodeId },
    /// Folds `value` into globals, over all lanes.
    Reduce { into: Tally, value: NodeId },
    /// Ends the run where `when` holds. The lowest cause wins, and the plan halts at its next `Once` kernel.
    Stop { cause: CauseId, when: NodeId },
}

/// How a scattered word meets the one that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Add,
    /// A signed sum, whose high word is in this buffer.
    AddWide(BufferId),
    /// The unsigned maximum.
    Max,
}

impl Merge {
    pub fn high(self) -> Option<BufferId> {
        if let Self::AddWide(high) = self { Some(high) } else { None }
    }

    /// The new word, and what to add to the high one.
    #[inline(always)]
    pub fn apply(self, word: u32, amount: u32) -> [u32; 2] {
        if self == Self::Max { [word.max(amount), 0] } else { add_wide([word, 0], (amount as i32).into()) }
    }
}

/// A global that every lane contributes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tally {
    /// A 64-bit sum of signed words.
    Sum { low: GlobalId, high: GlobalId },
    /// The unsigned maximum.
    Max(GlobalId),
}

impl Tally {
    /// Its globals, which all start from zero.
    pub fn globals(self) -> Vec<GlobalId> {
        match self {
            Self::Sum { low, high } => vec![low, high],
            Self::Max(global) => vec![global],
        }
    }

    /// Folds in a term, or the result for some lanes.
    pub fn absorb(self, globals: &mut [u32], part: i64) {
        match self {
            Self::Sum { low, high } => {
                let sum = add_wide([globals[low.index()], globals[high.index()]], part);
                [globals[low.index()], globals[high.index()]] = sum;
            }
            Self::Max(global) => globals[global.index()] = globals[global.index()].max(part as u32),
        }
    }
}

/// Adds to a 64-bit integer that is held as its low and high words.
fn add_wide([low, high]: [u32; 2], amount: i64) -> [u32; 2] {
    let sum = (u64::from(high) << 32 | u64::from(low)).wrapping_add_signed(amount);
    [sum as u32, (sum >> 32) as u32]
}

impl Effect {
    pub fn inputs(&self) -> Vec<NodeId> {
        match *self {
            Self::Store { value, .. } | Self::Set { value, .. } | Self::Reduce { value, .. } => vec![value],
            Self::Scatter { index, amount, .. } => vec![index, amount],
            Self::Stop { when, .. } => vec![when],
        }
    }

    /// The buffers that it writes.
    pub fn buffers(&self) -> Vec<BufferId> {
        match *self {
            Self::Store { buffer, .. } => vec![buffer],
            Self::Scatter { buffer, merge, .. } => [buffer].into_iter().chain(merge.high()).collect(),
            Self::Set { .. } | Self::Reduce { .. } | Self::Stop { .. } => Vec::new(),
        }
    }

    /// Carries it out for one lane whose nodes have `values`, if it is an effect on globals.
    pub fn apply_to_globals(&self, values: &[u32], globals: &mut [u32]) {
        match *self {
            Self::Set { global, value } => globals[global.index()] = values[value.index()],
            Self::Reduce { into, value } => into.absorb(globals, i64::from(values[value.index()] as i32)),
            Self::Stop { cause, when } => {
                Tally::Max(GlobalId::STOPPED).absorb(globals, (!cause.0 & values[when.index()]).into());
            }
            Self::Store { .. } | Self::Scatter { .. } => {}
        }
    }

    /// The same effect over other inputs.
    pub fn renamed(&self, node: impl Fn(NodeId) -> NodeId) -> Self {
        match *self {
            Self::Store { buffer, value } => Self::Store { buffer, value: node(value) },
            Self::Set { global, value } => Self::Set { global, value: node(value) },
            Self::Scatter { buffer, merge, index, amount } => {
                Self::Scatter { buffer, merge, index: node(index), amount: node(amount) }
            }
            Self::Reduce { into, value } => Self::Reduce { into, value: node(value) },
            Self::Stop { cause, when } => Self::Stop { cause, when: node(when) },
        }
    }
}

/// Effects that each lane repeats `times` times.
///
/// A back end may run further rounds to keep lanes together, so those must be made to do nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub times: NodeId,
    /// If there is one, each of the lane's own rounds adds a particle to this pool once the kernel is done, and the
    /// loop's stores fill its columns.
    pub bears: Option<PoolId>,
    pub effects: Vec<Effect>,
}

/// The lanes that a kernel runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// One lane, for what is worked out once a step.
    Once,
    Particles(PoolId),
    /// Cells or pixels.
    Grid(Shape),
}

/// Nodes read the state as it was when the kernel began, and effects then change it.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub domain: Domain,
    pub nodes: Vec<Node>,
    pub effects: Vec<Effect>,
    pub loops: Vec<Loop>,
}

impl Kernel {
    /// Its effects, those in loops included.
    pub fn all_effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().chain(self.loops.iter().flat_map(|repeat| &repeat.effects))
    }

    /// The pools that it adds particles to, each once.
    pub fn bears(&self) -> Vec<PoolId> {
        self.loops
            .iter()
            .filter_map(|repeat| repeat.bears)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// The pools that it searches, which it also reads the positions and identities of.
    pub fn searched(&self) -> Vec<PoolId> {
        let pools = self.nodes.iter().filter_map(|node| if let Node::Search(it) = node { Some(it.pool) } else { None });
        pools.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Each buffer that it reads or writes, once, in order of first use.
    pub fn buffers(&self) -> Vec<BufferId> {
        let mut seen = std::collections::HashSet::new();
        let written = self.all_effects().flat_map(Effect::buffers);
        self.nodes.iter().filter_map(Node::buffer).chain(written).filter(|&buffer| seen.insert(buffer)).collect()
    }

    /// `roots` and what they depend on, in order, not looking past nodes that are `given`.
    pub fn reachable(&self, roots: impl IntoIterator<Item = NodeId>, given: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        reachable(roots, |id| (!given(id)).then(|| self.nodes[id.index()]))
    }

    /// The axis, if this node is a component of a pair's offset.
    pub fn offset_axis(&self, id: NodeId) -> Option<u8> {
        if let Node::Pair { part: PairPart::Offset(axis), .. } = self.nodes[id.index()] { Some(axis) } else { None }
    }

    /// Whether each node is one of `roots`, or something that they depend on.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        self.needed_in(Varies::Never, roots)
    }

    /// Likewise, not looking past nodes that change less often than `least`.
    pub fn needed_in(&self, least: Varies, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let varies = self.variation();
        let mut needed = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|id| needed[id.index()] = true);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if needed[at] && varies[at] >= least {
                node.inputs().iter().for_each(|id| needed[id.index()] = true);
            }
        }
        needed
    }

    /// How often each node changes.
    pub fn variation(&self) -> Vec<Varies> {
        let mut varies: Vec<Varies> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            varies.push(node.varies(|input| varies[input.index()]));
        }
        varies
    }

    /// Works out every node for one lane, given the values of those that are not constants or operations.
    pub fn evaluate(&self, values: &mut Vec<u32>, mut read: impl FnMut(&Node, &[u32]) -> u32) {
        values.clear();
        for node in &self.nodes {
            let value = match *node {
                Node::Literal(bits) | Node::Tuned(bits) => bits,
                Node::Apply { op, args, part } => op.apply(args.map(|arg| values[arg.index()]))[usize::from(part)],
                _ => read(node, values),
            };
            values.push(value);
        }
    }
}

/// `roots` and what they depend on, in order. `open` gives each node that is to be looked inside.
pub(super) fn reachable(roots: impl IntoIterator<Item = NodeId>, open: impl Fn(NodeId) -> Option<Node>) -> Vec<NodeId> {
    let (mut seen, mut pending) = (HashSet::new(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        if seen.insert(id)
            && let Some(node) = open(id)
        {
            pending.extend(node.inputs());
        }
    }
    let mut ids = Vec::from_iter(seen);
    ids.sort_unstable();
    ids
}
