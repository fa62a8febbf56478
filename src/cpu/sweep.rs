//! Compiles a sweep: what varies by pair becomes a kernel of its own, over a task's private arrays.

use std::collections::BTreeMap;

use super::code::{Code, Setting};
use super::crowd_code::CrowdCode;
use super::cutter::Cutter;
use crate::ir::op::Op;
use crate::ir::search::{FoldKind, Inputs, PairPart, Sweep};
use crate::ir::{BufferId, Kernel, Node, NodeId, PoolId, Varies};

/// The one word that the search copies for each neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    /// The only column that the body reads.
    Column(BufferId),
    /// The neighbour's lane, through which the body gathers.
    Lane,
}

pub struct FoldCode {
    pub kind: FoldKind,
    pub terms: [BufferId; 2],
    /// The slot that takes each part.
    pub results: [Option<usize>; 3],
}

/// Buffers that are named here lie past the program's own, in the task's private arrays.
pub struct SweepCode {
    pub pool: PoolId,
    pub among_itself: bool,
    /// The slots of the search's inputs, and of the masks of the lanes that want a result.
    pub inputs: Inputs<usize>,
    pub wanted: Vec<usize>,
    /// Slots whose value is copied to each of the lane's pairs.
    pub spreads: Vec<(usize, BufferId)>,
    pub offsets: Vec<BufferId>,
    pub wants_offsets: bool,
    pub carried: Carried,
    pub carried_in: BufferId,
    /// If all that it does is count the neighbours whose carried word equals one of the lane's, the slot of that.
    pub sought: Option<usize>,
    pub body: Code,
    pub folds: Vec<FoldCode>,
    /// The other way to run it, unless it only counts.
    pub crowd: Option<CrowdCode>,
    /// How many private arrays it uses.
    pub arrays: usize,
}

impl SweepCode {
    /// All the code that it may run over pairs.
    pub fn bodies(&self) -> impl Iterator<Item = &Code> {
        let by_kind = self.crowd.iter().flat_map(|crowd| &crowd.by_kind).map(|by_kind| &by_kind.code);
        [&self.body].into_iter().chain(self.crowd.iter().map(|crowd| &crowd.body)).chain(by_kind)
    }
}

/// The nodes that a sweep's terms need: those that vary by pair, and those that they read from the lane.
pub fn body_nodes(kernel: &Kernel, varies: &[Varies], sweep: &Sweep) -> Vec<NodeId> {
    kernel.reachable(sweep.folds.iter().flat_map(|(fold, _)| fold.terms()), |id| {
        varies[id.index()] != Varies::ByPair
            || matches!(kernel.nodes[id.index()], Node::Pair { .. } | Node::Other { .. })
    })
}

/// `slot` finds a node of the lane.
pub fn compile(kernel: &Kernel, sweep: &Sweep, setting: &Setting, slot: &dyn Fn(NodeId) -> usize) -> SweepCode {
    let varies = &kernel.variation();
    let ids = body_nodes(kernel, varies, sweep);
    let nodes = || ids.iter().map(|id| kernel.nodes[id.index()]);
    let columns: Vec<BufferId> =
        nodes().filter_map(|it| if let Node::Other { column, .. } = it { Some(column) } else { None }).collect();
    let by_lane = nodes().any(|it| matches!(it, Node::Pair { part: PairPart::Lane, .. }))
        || sweep.folds.iter().any(|(fold, _)| fold.kind == FoldKind::Best);
    let carried =
        if let ([column], false) = (&columns[..], by_lane) { Carried::Column(*column) } else { Carried::Lane };

    let mut cutter = Cutter { kernel, varies, setting, arrays: 0 };
    let (offsets, carried_in) = (cutter.array_for_each_axis(sweep.search.pool), cutter.array());
    let (mut given, mut spreads) = (Vec::new(), Vec::new());
    for &id in &ids {
        let node = match kernel.nodes[id.index()] {
            Node::Pair { part: PairPart::Offset(axis), .. } => Node::Load(offsets[usize::from(axis)]),
            Node::Other { column, .. } if carried == Carried::Lane => Node::Gather { buffer: column, index: NodeId(0) },
            Node::Pair { .. } | Node::Other { .. } => Node::Load(carried_in),
            _ if cutter.is_of_lane(id) => {
                spreads.push((slot(id), cutter.array()));
                Node::Load(spreads[spreads.len() - 1].1)
            }
            _ => continue,
        };
        given.push((id, node));
    }

    let mut terms: BTreeMap<NodeId, BufferId> = BTreeMap::new();
    let folds = sweep.folds.iter().map(|(fold, parts)| FoldCode {
        kind: fold.kind,
        terms: fold.terms().map(|term| *terms.entry(term).or_insert_with(|| cutter.array())),
        results: parts.map(|part| part.map(slot)),
    });
    let folds = folds.collect();
    let body = cutter.code(&Vec::from_iter(terms), &given, Node::Load(carried_in));
    let mut wanted: Vec<usize> = sweep.folds.iter().map(|(fold, _)| slot(fold.wanted())).collect();
    wanted.dedup();

    // Only one of the two ways runs at a time, so they share their arrays.
    let mut for_crowds = Cutter { arrays: 0, ..cutter };
    let sought = sought(kernel, varies, sweep).map(slot);
    SweepCode {
        pool: sweep.search.pool,
        among_itself: sweep.search.among_itself,
        inputs: sweep.search.inputs.map(slot),
        wanted,
        spreads,
        offsets,
        wants_offsets: nodes().any(|it| matches!(it, Node::Pair { part: PairPart::Offset(_), .. })),
        carried,
        carried_in,
        sought,
        body,
        folds,
        crowd: sought.is_none().then(|| CrowdCode::new(&mut for_crowds, sweep, slot)),
        arrays: cutter.arrays.max(for_crowds.arrays),
    }
}

/// The word of the lane, if the sweep is nothing but the sum of `(other == word) & 1`. Counting one kind is.
fn sought(kernel: &Kernel, varies: &[Varies], sweep: &Sweep) -> Option<NodeId> {
    let node = |id: NodeId| kernel.nodes[id.index()];
    let [(fold, _)] = &sweep.folds[..] else { return None };
    let Node::Apply { op: Op::And, args: [test, one, ..], .. } = node(fold.terms()[0]) else { return None };
    let Node::Apply { op: Op::IEq, args: [other, word, ..], .. } = node(test) else { return None };
    let counts =
        fold.kind == FoldKind::Sum && node(one) == Node::Literal(1) && matches!(node(other), Node::Other { .. });
    (counts && varies[word.index()] != Varies::ByPair).then_some(word)
}
