//! Runs a recurrence over a tile. Lanes that have ended are packed away, so its cost follows the turns that each
//! lane takes and not those of the slowest.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};

use super::code::{Code, Setting};
use super::cutter::Cutter;
use super::loops::{self, Fold, Operand, load, store};
use super::tile::Worker;
use crate::ir::recurrence::Recurrence;
use crate::ir::{BLOCK, BufferId, Kernel, Node, NodeId, Varies};

pub struct TurnCode {
    /// Slots of the tile, each with the array that it is copied to.
    inputs: Vec<(usize, BufferId)>,
    /// The arrays that a turn leaves, each with the one that the next turn reads it from.
    moves: Vec<(BufferId, BufferId)>,
    /// Those that a turn leaves, each with the slot that takes it after the last.
    results: Vec<(BufferId, usize)>,
    again: BufferId,
    /// Which lane of the tile each word belongs to.
    lanes: BufferId,
    pub body: Code,
    pub arrays: usize,
}

/// What a recurrence reads of the lane.
pub fn lane_inputs(kernel: &Kernel, varies: &[Varies], of: &Recurrence) -> Vec<NodeId> {
    let is_fixed = |id: NodeId| varies[id.index()] != Varies::ByTurn;
    kernel.reachable(of.inputs, is_fixed).into_iter().filter(|&id| is_fixed(id)).collect()
}

impl TurnCode {
    /// `slot` finds a node of the lane.
    pub fn new(kernel: &Kernel, of: &Recurrence, setting: &Setting, slot: &dyn Fn(NodeId) -> usize) -> Self {
        let varies = &kernel.variation();
        let mut cutter = Cutter { kernel, varies, setting, arrays: 0 };
        let (again, lanes) = (cutter.array(), cutter.array());
        let (mut inputs, mut moves, mut results) = (Vec::new(), vec![(lanes, lanes)], Vec::new());
        let (mut given, mut outputs) = (Vec::new(), vec![(of.again(), again)]);
        let read = kernel.reachable(of.roots(), |id| varies[id.index()] != Varies::ByTurn);
        for (at, start, next) in of.slots() {
            let (before, after) = (cutter.array(), cutter.array());
            let carried = read.iter().find(|id| kernel.nodes[id.index()] == Node::Carried(at as u8));
            given.extend(carried.map(|&id| (id, Node::Load(before))));
            inputs.push((slot(start), before));
            outputs.push((next, after));
            moves.push((after, before));
            results.extend(of.results(kernel).into_iter().filter(|it| it.1 == at).map(|(id, _)| (after, slot(id))));
        }
        for id in read {
            if cutter.is_of_lane(id) {
                let array = cutter.array();
                given.push((id, Node::Load(array)));
                inputs.push((slot(id), array));
                moves.push((array, array));
            }
        }
        let body = cutter.code(&outputs, &given, Node::Literal(0));
        Self { inputs, moves, results, again, lanes, body, arrays: cutter.arrays }
    }

    /// Runs it for so many lanes, whose operands are in `table`, and leaves the results there.
    pub fn run(&self, level: Level, body: &mut Worker, table: &[Operand], mut active: usize) {
        let array = |array: BufferId| Operand::lanes(body.memory.padded(array));
        for &(slot, to) in &self.inputs {
            match table[slot] {
                Operand { words, step: 0 } => {
                    loops::sequence(level, array(to), words[0].get(), 0, active.div_ceil(BLOCK))
                }
                Operand { words, .. } => loops::copy(&words[..active], &array(to).words[..active]),
            }
        }
        loops::sequence(level, array(self.lanes), 0, 1, active.div_ceil(BLOCK));
        while active > 0 {
            body.over(active);
            let array = |array: BufferId| body.memory.padded(array);
            let going = -loops::fold(level, Fold::SignedSum, Operand::lanes(array(self.again)), active) as usize;
            if going == active {
                let moves = self.moves.iter().filter(|(from, to)| from != to);
                moves.for_each(|&(from, to)| loops::copy(&array(from)[..active], &array(to)[..active]));
                continue;
            }
            // A lane that goes on is written again when it ends.
            for &(from, to) in &self.results {
                let words = array(self.lanes)[..active].iter().zip(array(from));
                words.for_each(|(lane, word)| table[to].words[lane.get() as usize].set(word.get()));
            }
            if going > 0 {
                dispatch!(level, simd => self.pack(simd, body, active));
            }
            active = going;
        }
    }

    #[inline(always)]
    fn pack<S: Simd>(&self, simd: S, body: &Worker, active: usize) {
        let again = body.memory.padded(self.again);
        for &(from, to) in &self.moves {
            let (from, to, mut packed) = (body.memory.padded(from), body.memory.padded(to), 0);
            for at in (0..active).step_by(S::u32s::LEN) {
                let goes = !load(simd, again, at).simd_eq(0);
                store::<S>(to, packed, load(simd, from, at).compress(goes));
                packed += goes.to_bitmask().count_ones() as usize;
            }
        }
    }
}
