//! Writes the nodes of a kernel, with the searches and recurrences that some of them stand for.

use super::{Lane, STAGED, Values, Within, Writer};
use crate::gpu::search::{Neighbour, Walk};
use crate::ir::formulas::term;
use crate::ir::op::Op;
use crate::ir::recurrence::Recurrence;
use crate::ir::search::PairPart;
use crate::ir::word::{Float, Mask, Word};
use crate::ir::{Node, NodeId, Varies};

impl<'b> Writer<'b> {
    fn is_offset(&self, id: NodeId) -> bool {
        self.kernel.offset_axis(id).is_some()
    }

    /// Writes the `needed` nodes that `values` lacks, as far as they can be known `within` this loop.
    pub(super) fn evaluate(
        &self,
        lane: Lane<'b>,
        mut values: Values<'b>,
        needed: &[bool],
        within: Within<'b>,
    ) -> Values<'b> {
        let body = self.body;
        for (at, node) in self.kernel.nodes.iter().enumerate() {
            let knowable = match within {
                Within::Lane => self.varies[at] <= Varies::ByLane,
                Within::Round(_) => self.varies[at] == Varies::ByRound,
                Within::Pair(_) => self.varies[at] == Varies::ByPair,
                Within::Turn(_) => self.varies[at] == Varies::ByTurn,
            };
            if values[at].is_some() || !needed[at] || !knowable {
                continue;
            }
            let input = |id: NodeId| values[id.index()].expect("nodes follow their inputs");
            values[at] = Some(match (*node, within) {
                (Node::Literal(bits), _) => body.constant(bits),
                (Node::Tuned(_), _) => body.word(&self.tuned[&at]),
                (Node::Global(global), _) => body.word(self.setting.globals.read(global)),
                (Node::Lane(0), _) => lane.x,
                (Node::Lane(_), _) => body.word(format!("top + {}u", lane.row)),
                (Node::Load(buffer), _) => self.tap(lane, buffer, [0, 0], self.outside),
                (Node::Tap { grid, dx, dy, outside }, _) => self.tap(lane, grid, [dx, dy], outside),
                (Node::Lookup { table, index }, Within::Pair(_)) if self.staged.contains(&table) => body.word(format!(
                    "staged{}[min({}, {}u)]",
                    self.staged.partition_point(|&it| it < table),
                    input(index).u(),
                    STAGED - 1
                )),
                // An offset is finite, so one choice of the scale leaves out the pair from all the terms that share it.
                (Node::Apply { op: Op::Term, args, .. }, Within::Pair(Neighbour { near: Some(near), .. }))
                    if self.is_offset(args[0]) =>
                {
                    term(Float(input(args[0])), Mask(near).select(Float(input(args[1])), 0.0)).0
                }
                (Node::Gather { buffer, index } | Node::Lookup { table: buffer, index }, _) => {
                    let array = &self.arrays[&buffer];
                    body.word(array.get(&format!("min({}, {} - 1u)", input(index).u(), array.words)))
                }
                (Node::Apply { op, args, part }, _) => op.apply(args.map(input))[usize::from(part)],
                (Node::Round, Within::Round(round)) => round,
                (Node::Pair { part: PairPart::Offset(axis), .. }, Within::Pair(it)) => it.offset[usize::from(axis)],
                (Node::Pair { part: PairPart::Lane, .. }, Within::Pair(it)) => it.lane,
                (Node::Other { column, .. }, Within::Pair(it)) => it.read(body, &self.arrays[&column]),
                (Node::Carried(slot), Within::Turn(first)) => body.word(format!("slot{first}_{slot}")),
                (Node::Ended { of, .. }, _) => {
                    self.iterate((at, of), lane, &mut values);
                    continue;
                }
                (Node::Fold(_), _) => {
                    self.sweep(at, lane, &mut values, needed);
                    continue;
                }
                _ => continue,
            });
        }
        values
    }

    /// Writes the search whose first needed fold is node `first`, and fills in what it gives.
    fn sweep(&self, first: usize, lane: Lane<'b>, values: &mut Values<'b>, needed: &[bool]) {
        let Some(mut sweep) = self.kernel.sweep(first) else { return };
        sweep.folds.retain(|(_, parts)| parts.iter().flatten().any(|part| needed[part.index()]));
        let of = |values: &Values<'b>, id: NodeId| values[id.index()].expect("a sweep follows its inputs");
        let in_body = self.kernel.needed_in(Varies::ByPair, sweep.folds.iter().flat_map(|(fold, _)| fold.terms()));
        let wanted = sweep.folds.iter().map(|(fold, _)| of(values, fold.wanted())).reduce(Word::or);

        let column = |(node, needed): (&Node, &bool)| match node {
            Node::Other { column, .. } if *needed => Some(&self.arrays[column]),
            _ => None,
        };
        let walk = Walk {
            body: self.body,
            sorted: &self.sorted[&sweep.search.pool],
            id: first,
            inputs: sweep.search.inputs.map(|id| of(values, id)),
            wanted: wanted.map_or(lane.exists, |wanted| wanted.and(lane.exists)),
            itself: sweep.search.among_itself.then_some(lane.x),
            wants_offsets: (0..in_body.len()).any(|at| in_body[at] && self.is_offset(NodeId::at(at))),
            columns: self.kernel.nodes.iter().zip(&in_body).filter_map(column).collect(),
            folds: &sweep.folds,
            globals: self.setting.globals,
        };
        let results = walk.write(&|neighbour| {
            let values = self.evaluate(lane, values.clone(), &in_body, Within::Pair(neighbour));
            let term = |id: NodeId| match (self.kernel.nodes[id.index()], neighbour.near) {
                (Node::Apply { op: Op::Term, args, .. }, _) if self.is_offset(args[0]) => of(&values, id),
                (_, near) => near.map_or(of(&values, id), |near| near.select(of(&values, id), near.constant(0))),
            };
            sweep.folds.iter().map(|(fold, _)| fold.terms().map(term)).collect()
        });
        for ((_, parts), results) in sweep.folds.iter().zip(results) {
            parts
                .iter()
                .zip(results)
                .for_each(|(part, result)| part.iter().for_each(|id| values[id.index()] = Some(result)));
        }
    }

    /// Writes the recurrence whose first needed result is node `first`, and fills in what it gives.
    fn iterate(&self, (first, of): (usize, Recurrence), lane: Lane<'b>, values: &mut Values<'b>) {
        let (body, slots) = (self.body, of.slots());
        let read = |values: &Values<'b>, id: NodeId| values[id.index()].expect("a recurrence follows its inputs");
        for &(slot, start, _) in &slots {
            body.line(format_args!("var slot{first}_{slot} = {};", read(values, start).u()));
        }
        body.line(format_args!("var again{first} = true;"));
        body.block(format_args!("while again{first}"), || {
            let needed = self.kernel.needed_in(Varies::ByTurn, of.roots());
            let turn = self.evaluate(lane, values.clone(), &needed, Within::Turn(first));
            let assign =
                |&(slot, _, next): &(usize, NodeId, NodeId)| format!("slot{first}_{slot} = {};", read(&turn, next).u());
            body.line(format_args!(
                "again{first} = {}; {}",
                read(&turn, of.again()).b(),
                slots.iter().map(assign).collect::<String>()
            ));
        });
        self.setting.globals.require_ended(body, &format!("!again{first}"));
        for (id, slot) in of.results(self.kernel) {
            values[id.index()] = Some(body.word(format!("slot{first}_{slot}")));
        }
    }
}
