//! Finds pairs of cheap operations that can share a loop. Each keeps its own rounding, so no result changes.

use std::collections::HashMap;

use fearless_simd::Level;

use super::loops::{Chain, Routine, routine};
use super::sweep::body_nodes;
use super::turns::lane_inputs;
use crate::ir::op::{Formula, Op, WithFormula, formula};
use crate::ir::{BufferId, Effect, Kernel, Node, NodeId, Varies};

/// Makes a routine for an instruction set.
type Maker = fn(Level) -> Routine;

#[derive(Default)]
pub struct Fused {
    /// The nodes that take one of their arguments' work into their own loop, with the inputs that they then have.
    chains: HashMap<NodeId, (Maker, Vec<NodeId>)>,
    /// What the results of sweeps and recurrences read of the lane, and what picks read.
    reads: HashMap<NodeId, Vec<NodeId>>,
    /// The selects that pick one of several gathers at one index, each with the buffer for each choice.
    pub picked: HashMap<NodeId, Vec<BufferId>>,
    /// For each condition that only says "this is not finite" to a stop, the value to look at.
    pub watched: HashMap<NodeId, NodeId>,
}

impl Fused {
    pub fn inputs<'a>(&'a self, kernel: &'a Kernel, id: NodeId) -> &'a [NodeId] {
        let inputs = self.chains.get(&id).map(|(_, inputs)| inputs).or(self.reads.get(&id));
        inputs.map_or(kernel.nodes[id.index()].inputs(), Vec::as_slice)
    }

    pub fn routine(&self, op: Op, id: NodeId) -> Maker {
        struct Plain;
        impl WithFormula for Plain {
            type Output = Maker;
            fn with<F: Formula>(self) -> Maker {
                routine::<F>
            }
        }
        self.chains.get(&id).map_or_else(|| op.with(Plain), |(routine, _)| *routine)
    }
}

macro_rules! chains {
    ($($inner:tt => $($outer:ident $at:literal),*;)*) => {
        /// The loop in which `inner` gives argument `at` of `outer`.
        fn chain(inner: Op, outer: Op, at: usize) -> Option<Maker> {
            $($(if (outer, at) == (Op::$outer, $at) {
                chains!(@inner inner $inner $outer $at);
            })*)*
            None
        }
    };
    (@inner $op:ident [$($inner:ident),*] $outer:ident $at:literal) => {$(
        if $op == Op::$inner {
            return Some(routine::<Chain<formula::$inner, formula::$outer, $at>>);
        }
    )*};
}

chains! {
    [FAdd, FSub, FMul] => FAdd 0, FAdd 1, FSub 0, FSub 1, FMul 0, FMul 1, Settle 0;
    [FLt, FLe, FEq, IEq] => Select 0;
    [FMul] => Wrap 1;
    [FMax] => FMin 0, FMin 1;
    [Fma] => Truncate 0, Bearing 0, Settle 0;
    [Scaled, Line] => FMul 0, FMul 1, FAbs 0, FAdd 0, FAdd 1, FSub 0, FSub 1, FMin 1, FMax 1, Select 1, Select 2;
    [FAbs] => Line 0;
    [Hash] => Hash 0, Uniform 0;
}

pub fn fuse(kernel: &Kernel) -> Fused {
    let mut fused = Fused::default();
    let applied = |id: NodeId| match kernel.nodes[id.index()] {
        Node::Apply { op, args, .. } => Some((op, args[0])),
        _ => None,
    };
    let ids = (0..kernel.nodes.len()).map(NodeId::at);
    let settled: HashMap<NodeId, NodeId> = ids
        .clone()
        .filter_map(|id| applied(id).filter(|(op, _)| *op == Op::Settle).map(|(_, value)| (value, id)))
        .collect();

    let mut readers = vec![0; kernel.nodes.len()];
    for effect in kernel.all_effects() {
        let mut inputs = effect.inputs();
        if let (Effect::Stop { when, .. }, Some((Op::NotFinite, value))) = (effect, applied(inputs[0])) {
            // Settling keeps what is not finite, and watching after it leaves the value with one reader.
            inputs = vec![settled.get(&value).copied().unwrap_or(value)];
            fused.watched.insert(*when, inputs[0]);
        }
        inputs.iter().for_each(|id| readers[id.index()] += 1);
    }
    kernel.loops.iter().for_each(|repeat| readers[repeat.times.index()] += 1);
    for (at, node) in kernel.nodes.iter().enumerate().rev() {
        if readers[at] > 0 {
            node.inputs().iter().for_each(|id| readers[id.index()] += 1);
        }
    }

    let varies = kernel.variation();
    for id in ids {
        if let Some(sweep) = kernel.sweep(id.index()).filter(|_| !fused.reads.contains_key(&id)) {
            let read =
                body_nodes(kernel, &varies, &sweep).into_iter().filter(|it| varies[it.index()] != Varies::ByPair);
            let inputs = read.chain(sweep.search.inputs).chain(sweep.folds.iter().map(|(fold, _)| fold.wanted()));
            fused.reads.insert(id, inputs.collect());
            fused.reads.extend(sweep.nodes.skip(1).map(|later| (NodeId::at(later), vec![id])));
        }
        if let (Node::Ended { of, .. }, false) = (kernel.nodes[id.index()], fused.reads.contains_key(&id)) {
            fused.reads.extend(of.results(kernel).into_iter().map(|(later, _)| (later, vec![id])));
            fused.reads.insert(id, lane_inputs(kernel, &varies, &of));
        }
        if let Some((buffers, inputs)) = picked_gather(kernel, id) {
            fused.picked.insert(id, buffers);
            fused.reads.insert(id, inputs.to_vec());
            continue;
        }
        let (Some((outer, _)), inputs) = (applied(id), kernel.nodes[id.index()].inputs()) else { continue };
        let found = inputs.iter().enumerate().find_map(|(at, &input)| {
            let alone = readers[input.index()] == 1 && varies[input.index()] == varies[id.index()];
            let inner = applied(input).filter(|_| alone && !fused.chains.contains_key(&input))?.0;
            let inputs = [kernel.nodes[input.index()].inputs(), &inputs[..at], &inputs[at + 1..]].concat();
            Some((chain(inner, outer, at)?, inputs))
        });
        fused.chains.extend(found.map(|found| (id, found)));
    }
    fused
}

/// The buffers, the choice and the index, if `id` gathers from the first buffer unless the choice is the number of
/// another. Reading one member of a family does.
fn picked_gather(kernel: &Kernel, mut id: NodeId) -> Option<(Vec<BufferId>, [NodeId; 2])> {
    let node = |id: NodeId| kernel.nodes[id.index()];
    let mut options = Vec::new();
    while let Node::Apply { op: Op::Select, args: [test, chosen, rest, ..], .. } = node(id) {
        let Node::Apply { op: Op::IEq, args: [choice, number, ..], .. } = node(test) else { return None };
        let (Node::Literal(number), Node::Gather { buffer, index }) = (node(number), node(chosen)) else { return None };
        options.push((number, buffer, [choice, index]));
        id = rest;
    }
    let (Node::Gather { buffer: first, index }, &(_, _, inputs)) = (node(id), options.first()?) else { return None };
    let is_alike = options.iter().rev().zip(1..).all(|(option, number)| (option.0, option.2) == (number, inputs));
    let buffers = [first].into_iter().chain(options.iter().rev().map(|option| option.1));
    (is_alike && index == inputs[1]).then(|| (buffers.collect(), inputs))
}
