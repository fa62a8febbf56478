//! Compiles a sweep: what varies by pair becomes a kernel of its own, over a task's private arrays.

use std::collections::HashMap;

use super::code::Code;
use crate::ir::op::Op;
use crate::ir::search::{FoldKind, PairPart, Sweep};
use crate::ir::{BufferId, Domain, Effect, Kernel, Node, NodeId, PoolId, Varies};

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
    pub inputs: [usize; 5],
    pub wanted: Vec<usize>,
    /// Slots whose value is copied to each of the lane's pairs.
    pub spreads: Vec<(usize, BufferId)>,
    pub offsets: [BufferId; 2],
    pub wants_offsets: bool,
    pub carried: Carried,
    pub carried_in: BufferId,
    /// If all that it does is count the neighbours whose carried word equals one of the lane's, the slot of that.
    pub sought: Option<usize>,
    pub body: Code,
    pub folds: Vec<FoldCode>,
    /// How many private arrays it uses.
    pub arrays: usize,
}

/// The nodes that a sweep's terms need: those that vary by pair, and those that they read from the lane.
pub fn body_nodes(kernel: &Kernel, varies: &[Varies], sweep: &Sweep) -> Vec<NodeId> {
    let mut pending: Vec<NodeId> = sweep.folds.iter().flat_map(|(fold, _)| fold.terms()).collect();
    let mut found = std::collections::BTreeSet::new();
    while let Some(id) = pending.pop() {
        let node = &kernel.nodes[id.index()];
        if found.insert(id)
            && varies[id.index()] == Varies::ByPair
            && !matches!(node, Node::Pair { .. } | Node::Other { .. })
        {
            pending.extend(node.inputs());
        }
    }
    found.into_iter().collect()
}

/// `private` is the first buffer past the program's, `slot` finds a node of the lane, and `compile` does the body.
pub fn compile(
    kernel: &Kernel,
    sweep: &Sweep,
    private: usize,
    slot: &dyn Fn(NodeId) -> usize,
    compile: &dyn Fn(&Kernel) -> Code,
) -> SweepCode {
    let varies = kernel.variation();
    let ids = body_nodes(kernel, &varies, sweep);
    let nodes = || ids.iter().map(|id| kernel.nodes[id.index()]);
    let columns: Vec<BufferId> =
        nodes().filter_map(|it| if let Node::Other { column, .. } = it { Some(column) } else { None }).collect();
    let by_lane = nodes().any(|it| matches!(it, Node::Pair { part: PairPart::Lane, .. }))
        || sweep.folds.iter().any(|(fold, _)| fold.kind == FoldKind::Best);
    let carried =
        if let ([column], false) = (&columns[..], by_lane) { Carried::Column(*column) } else { Carried::Lane };

    let mut arrays = private..;
    let mut array = || BufferId::at(arrays.next().unwrap_or(0));
    let (offsets, carried_in) = ([array(), array()], array());
    let (mut body, mut spreads) = (vec![Node::Load(carried_in)], Vec::new());
    let mut local: HashMap<NodeId, NodeId> = HashMap::new();
    for &id in &ids {
        let node = match kernel.nodes[id.index()] {
            Node::Pair { part: PairPart::Offset(axis), .. } => Node::Load(offsets[usize::from(axis)]),
            Node::Other { column, .. } if carried == Carried::Lane => Node::Gather { buffer: column, index: NodeId(0) },
            Node::Pair { .. } | Node::Other { .. } => {
                local.insert(id, NodeId(0));
                continue;
            }
            node if varies[id.index()] == Varies::ByPair
                || matches!(node, Node::Literal(_) | Node::Tuned(_) | Node::Global(_)) =>
            {
                node.renamed(|input| local[&input], |buffer| buffer)
            }
            _ => {
                spreads.push((slot(id), array()));
                Node::Load(spreads[spreads.len() - 1].1)
            }
        };
        local.insert(id, NodeId::at(body.len()));
        body.push(node);
    }

    let mut terms: HashMap<NodeId, BufferId> = HashMap::new();
    let mut effects = Vec::new();
    let folds = sweep.folds.iter().map(|(fold, parts)| {
        let terms = fold.terms().map(|term| {
            *terms.entry(term).or_insert_with(|| {
                let buffer = array();
                effects.push(Effect::Store { buffer, value: local[&term] });
                buffer
            })
        });
        FoldCode { kind: fold.kind, terms, results: parts.map(|part| part.map(slot)) }
    });
    let folds = folds.collect();
    let mut body =
        compile(&Kernel { domain: Domain::Particles(sweep.search.pool), nodes: body, effects, loops: Vec::new() });
    // Private arrays are always in the cache.
    body.streams.clear();
    let mut wanted: Vec<usize> = sweep.folds.iter().map(|(fold, _)| slot(fold.wanted())).collect();
    wanted.dedup();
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
        sought: sought(kernel, &varies, sweep).map(slot),
        body,
        folds,
        arrays: array().index() - private,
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
