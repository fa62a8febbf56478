//! Compiles a sweep for a [crowd](super::crowd), where each vector holds a party of lanes beside one neighbour.

use std::collections::BTreeMap;

use super::code::Code;
use super::cutter::Cutter;
use super::sweep::body_nodes;
use crate::ir::op::Op;
use crate::ir::search::{FoldKind, PairPart, Sweep};
use crate::ir::{BufferId, Kernel, Node, NodeId, Varies};

/// With more kinds than this, a party would work out more rows than it has neighbours to use them for.
const MAX_KINDS: u32 = 31;

/// One loop over the pairs, which adds to the folds that it names by their place in the sweep.
pub enum Folding {
    Plain {
        fold: usize,
        kind: FoldKind,
        terms: [BufferId; 2],
    },
    /// The sums of the [term](crate::ir::formulas::term) of each component of the offset, as in a force. The scale is
    /// the product of `factors` in their order, of which the second is the same for every pair.
    Pull {
        folds: Vec<usize>,
        factors: [BufferId; 3],
    },
}

/// What depends on a neighbour only through its tag, such as `affinity[kind, other.kind]`. A party works that out
/// once for each tag.
pub struct ByKind {
    pub code: Code,
    pub column: BufferId,
    /// The tags that there are. One more row stands for the dead.
    pub kinds: u32,
    /// Holds the tag of each row.
    pub tags: BufferId,
    /// Where the code leaves the rows of each value, and the array that takes a row for each neighbour.
    pub rows: Vec<(BufferId, BufferId)>,
}

pub struct CrowdCode {
    pub offsets: Vec<BufferId>,
    /// The square of the offset. It is a NaN where a lane meets itself.
    pub squared: BufferId,
    /// The neighbour's lane, if that is read.
    pub lanes: Option<BufferId>,
    /// Columns, each with the array that takes the neighbour's word of it.
    pub others: Vec<(BufferId, BufferId)>,
    /// Slots of the lane, each with an array that holds one block of the party's words.
    pub repeating: Vec<(usize, BufferId)>,
    pub by_kind: Option<ByKind>,
    pub body: Code,
    pub foldings: Vec<Folding>,
}

impl CrowdCode {
    pub fn new(cutter: &mut Cutter, sweep: &Sweep, slot: &dyn Fn(NodeId) -> usize) -> Self {
        let (kernel, varies, pool) = (cutter.kernel, cutter.varies, sweep.search.pool);
        let node = |id: NodeId| kernel.nodes[id.index()];
        let (groups, axes) = (group_folds(cutter, sweep), cutter.axes(pool));
        let operands = || groups.iter().flat_map(|(_, operands)| operands).copied();
        let tags = cutter.setting.pools[pool.index()].tags.filter(|&(_, kinds)| kinds <= MAX_KINDS);
        let is_by_kind = by_kind(cutter, sweep, tags.map(|(column, _)| column));
        let is_given = |id: NodeId| {
            let of_search = matches!(node(id), Node::Pair { .. } | Node::Other { .. });
            of_search || varies[id.index()] != Varies::ByPair || is_square(kernel, id, axes)
        };
        let is_row = |id: NodeId| is_by_kind[id.index()] && !is_given(id);

        let (offsets, squared) = (cutter.array_for_each_axis(pool), cutter.array());
        let wants_lanes = sweep.folds.iter().any(|(fold, _)| fold.kind == FoldKind::Best);
        let mut lanes = wants_lanes.then(|| cutter.array());
        let (mut others, mut repeating, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        let mut arrays: BTreeMap<NodeId, BufferId> = BTreeMap::new();
        let in_body = kernel.reachable(operands(), |id| is_given(id) || is_row(id));
        let in_rows = kernel.reachable(in_body.iter().copied().filter(|&id| is_row(id)), is_given);
        for &id in in_body.iter().chain(in_rows.iter().filter(|&&id| varies[id.index()] != Varies::ByPair)) {
            if arrays.contains_key(&id) {
                continue;
            }
            let array = match node(id) {
                _ if is_square(kernel, id, axes) => squared,
                Node::Pair { part: PairPart::Offset(axis), .. } => offsets[usize::from(axis)],
                Node::Pair { part: PairPart::Lane, .. } => *lanes.get_or_insert_with(|| cutter.array()),
                Node::Other { column, .. } => others.push_mut((column, cutter.array())).1,
                _ if is_row(id) => rows.push_mut((id, cutter.array(), cutter.array())).2,
                _ if cutter.is_of_lane(id) || (is_given(id) && operands().any(|it| it == id)) => {
                    repeating.push_mut((slot(id), cutter.array())).1
                }
                _ => continue,
            };
            arrays.insert(id, array);
        }

        let given: Vec<(NodeId, Node)> = arrays.iter().map(|(&id, &array)| (id, Node::Load(array))).collect();
        let by_kind = tags.filter(|_| !rows.is_empty()).map(|(column, kinds)| {
            let tags = cutter.array();
            let of_lane = given.iter().copied().filter(|(id, _)| varies[id.index()] != Varies::ByPair);
            let tag = in_rows.iter().filter(|&&id| matches!(node(id), Node::Other { .. }));
            let given: Vec<_> = of_lane.chain(tag.map(|&id| (id, Node::Load(tags)))).collect();
            let outputs: Vec<_> = rows.iter().map(|&(id, table, _)| (id, table)).collect();
            let code = cutter.code(&outputs, &given, Node::Literal(0));
            ByKind { code, column, kinds, tags, rows: rows.iter().map(|&(_, table, array)| (table, array)).collect() }
        });

        let mut outputs = Vec::new();
        let mut array = |id: NodeId| *arrays.entry(id).or_insert_with(|| outputs.push_mut((id, cutter.array())).1);
        let foldings = groups.iter().map(|(folds, operands)| match operands[..] {
            [a, b, c] => Folding::Pull { folds: folds.clone(), factors: [a, b, c].map(&mut array) },
            _ => Folding::Plain {
                fold: folds[0],
                kind: sweep.folds[folds[0]].0.kind,
                terms: [array(operands[0]), array(operands[1])],
            },
        });
        let foldings = foldings.collect();
        let body = cutter.code(&outputs, &given, Node::Literal(0));
        Self { offsets, squared, lanes, others, repeating, by_kind, body, foldings }
    }
}

/// The folds of each loop, and what it reads: the three factors of a pull, or else a term and a tie-break.
fn group_folds(cutter: &Cutter, sweep: &Sweep) -> Vec<(Vec<usize>, Vec<NodeId>)> {
    let node = |id: NodeId| cutter.kernel.nodes[id.index()];
    let product = |id: NodeId| match node(id) {
        Node::Apply { op: Op::FMul | Op::Scaled, args: [a, b, ..], .. } => Some((a, b)),
        _ => None,
    };
    let scale_along = |at: usize, axis: u8| match node(sweep.folds[at].0.terms()[0]) {
        Node::Apply { op: Op::Term, args: [value, scale, ..], .. }
            if cutter.kernel.offset_axis(value) == Some(axis) =>
        {
            Some(scale).filter(|_| sweep.folds[at].0.kind == FoldKind::Sum)
        }
        _ => None,
    };
    let wanted = |at: usize| sweep.folds[at].0.wanted();
    let pull = |x: usize| {
        let scale = scale_along(x, 0).filter(|scale| cutter.varies[scale.index()] == Varies::ByPair)?;
        let along = |axis: u8| {
            (0..sweep.folds.len()).find(|&it| scale_along(it, axis) == Some(scale) && wanted(it) == wanted(x))
        };
        let others = (1..cutter.axes(sweep.search.pool) as u8).map(along);
        let folds = [Some(x)].into_iter().chain(others).collect::<Option<Vec<_>>>()?;
        let (strength, inverse) = product(scale)?;
        let (strength, unit) = product(strength).filter(|(_, unit)| cutter.varies[unit.index()] != Varies::ByPair)?;
        Some((folds, vec![strength, unit, inverse])).filter(|_| cutter.varies[strength.index()] == Varies::ByPair)
    };
    let mut groups: Vec<_> = (0..sweep.folds.len()).filter_map(pull).collect();
    for (at, (fold, _)) in sweep.folds.iter().enumerate() {
        if !groups.iter().any(|(folds, _)| folds.contains(&at)) {
            groups.push((vec![at], fold.terms().to_vec()));
        }
    }
    groups
}

/// For each node, whether all that it reads of the pair is the neighbour's word of `tags`.
fn by_kind(cutter: &Cutter, sweep: &Sweep, tags: Option<BufferId>) -> Vec<bool> {
    let mut marks = vec![false; cutter.varies.len()];
    let of_pair = |id: &NodeId| cutter.varies[id.index()] == Varies::ByPair;
    for id in body_nodes(cutter.kernel, cutter.varies, sweep).into_iter().filter(of_pair) {
        marks[id.index()] = match cutter.kernel.nodes[id.index()] {
            Node::Other { column, .. } => Some(column) == tags,
            Node::Pair { .. } => false,
            node => node.inputs().iter().all(|input| marks[input.index()] || !of_pair(input)),
        };
    }
    marks
}

/// Whether a node is the [square](crate::ir::search::square) of the pair's offset along so many axes.
fn is_square(kernel: &Kernel, id: NodeId, axes: usize) -> bool {
    let Node::Apply { op, args: [a, b, rest, ..], .. } = kernel.nodes[id.index()] else { return false };
    let (parts, last) = ([a, b].map(|it| kernel.offset_axis(it)), Some(axes as u8 - 1));
    match axes {
        2 => op == Op::Squared && parts == [Some(0), last],
        _ => op == Op::Fma && parts == [last; 2] && is_square(kernel, rest, axes - 1),
    }
}
