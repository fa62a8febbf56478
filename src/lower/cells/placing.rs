//! Starts particles outside walls, and exclusive ones in distinct cells.
//!
//! A particle whose place is not free draws all its starting values again, so the start keeps its distribution over
//! what is free. A species is allowed more draws in stages, for as long as they place some of it, so that a region
//! with no room is refused quickly and a crowded one is still filled.

use std::collections::HashMap;

use crate::check::property;
use crate::diagnostic::Problem;
use crate::ir::graph::{B, I};
use crate::ir::op::intrinsic;
use crate::ir::recurrence::{MAX_TURNS, iterate};
use crate::ir::word::Int;
use crate::ir::{Buffer, BufferId, Domain, Effect, Merge, NOWHERE, Node, PoolId, Shape, Tally};
use crate::lower::plan::{Phase, Task};
use crate::lower::scope::Role;
use crate::lower::value::SpeciesId;
use crate::lower::{Lowered, Lowering};

/// Flags above a particle's count of draws: it has its place, or it is bidding for one.
const PLACED: u32 = 1 << 31;
const BIDDING: u32 = 1 << 30;
/// The draws that each particle is allowed at first, and how many times more a stage may allow.
const FIRST_DRAWS: u32 = 64;
const GROWTH: u32 = 16;
const STAGES: usize = 5;
/// So many draws for each cell all but surely find the last that is free.
const DRAWS_PER_CELL: usize = 32;

/// A pool whose starting places depend on how often each particle has drawn.
pub struct Applicant<'g> {
    pub pool: PoolId,
    /// The column of draws and flags.
    pub draws: BufferId,
    /// Each species, with its lanes and where those would start.
    pub species: Vec<(SpeciesId, B<'g>, Vec<I<'g>>)>,
}

impl<'g> Lowering<'g> {
    /// How often each lane has drawn its starting values before.
    pub fn draws_in(&self, column: BufferId) -> I<'g> {
        Int(self.graph.add(Node::Load(column))) & (BIDDING - 1)
    }

    /// The phases that find a free place for every particle, or else stop the run.
    pub fn place(&mut self, applicants: &[Applicant<'g>]) -> Lowered<Vec<Phase>> {
        if applicants.is_empty() {
            return Ok(Vec::new());
        }
        let (graph, shape) = (self.graph, Shape::new(self.species.len() as u32, 1));
        let [limits, held] = [shape, self.world.shape()].map(|shape| self.storage.buffer(Buffer::Grid(shape)));
        let (unsettled, key) = (self.storage.global(0), self.bidding_key(Role::Start, 0)?);
        let (mut steps, mut first_lane): ([Vec<Task>; 3], _) = Default::default();
        for applicant in applicants {
            let bid = intrinsic::hash(Int(graph.add(Node::Lane(0))) + Int(graph.tuned(first_lane)), key);
            let tasks = self.one_round(applicant, [limits, held], bid, Tally::Max(unsettled));
            steps.iter_mut().zip(tasks).for_each(|(step, task)| step.push(task));
            first_lane += self.pools[applicant.pool.index()].count;
        }

        let mut progress: Vec<_> =
            self.species.iter().map(|it| (graph.int(FIRST_DRAWS), Int(graph.tuned(it.total)))).collect();
        let mut phases = Vec::new();
        for stage in 1..=STAGES {
            let own = |(rest, at), &(limit, _)| (Int(graph.add(Node::Lane(0))).equals(at).select(limit, rest), at + 1);
            let store = Effect::Store { buffer: limits, value: progress.iter().fold((graph.int(0), 0), own).0.0.id };
            phases.push(Phase::of(vec![Task::new("start", Domain::Grid(shape), vec![store])]));
            phases.push(Phase::Rounds { tasks: steps.concat(), unsettled, every: 1 });
            let mut review = |applicant: &Applicant<'g>| self.review(applicant, &mut progress, stage == STAGES);
            phases.push(Phase::of(applicants.iter().map(&mut review).collect()));
        }
        Ok(phases)
    }

    /// Draws until a place is free, bids for it, and sees who won.
    fn one_round(
        &self,
        applicant: &Applicant<'g>,
        [limits, held]: [BufferId; 2],
        bid: I<'g>,
        unsettled: Tally,
    ) -> [Task; 3] {
        let (graph, draws) = (self.graph, self.draws_in(applicant.draws));
        let gather = |buffer: BufferId, index: I<'g>| Int(graph.gather(buffer, index));
        let (mut point, mut limit, mut is_exclusive) = (vec![graph.int(0); 2], graph.int(0), graph.truth(false));
        for (id, lanes, position) in &applicant.species {
            let is_random = graph.reachable(position.iter().map(|at| at.0.id), |_| false).contains(&draws.0.id);
            limit = lanes.select(if is_random { gather(limits, graph.int(id.0 as u32)) } else { graph.int(1) }, limit);
            point.iter_mut().zip(position).for_each(|(merged, &at)| *merged = lanes.select(at, *merged));
            is_exclusive = is_exclusive | (*lanes & self.species[id.0].is_exclusive);
        }

        let word = Int(graph.add(Node::Load(applicant.draws)));
        let is_open = |word: I<'g>| !word.lt(0) & word.lt(limit);
        let [drawn] = iterate([word], |[now]| {
            let mut replaced = HashMap::from([(draws.0.id, now.0.id)]);
            let point: Vec<I> = point.iter().map(|at| Int(graph.rewritten(at.0, &mut replaced))).collect();
            let is_taken = is_exclusive & !gather(held, self.world.cell_index(&point)).equals(0);
            let found = now | is_exclusive.select(now.like(BIDDING), PLACED);
            let next = is_open(now).select((is_taken | self.in_wall(Some(&point))).select(now + 1, found), now);
            ([next], is_open(next) & next.lt(word + MAX_TURNS))
        });
        let (cell, is_bidding) =
            (self.world.cell_index(&point), !(word & BIDDING).equals(0) & (is_exclusive.0.literal() != Some(0)));
        let index = is_bidding.select(cell, NOWHERE).0.id;
        let after = is_bidding.select(gather(held, cell).equals(bid).select(draws | PLACED, draws + 1), word);
        let store = |value: I| Effect::Store { buffer: applicant.draws, value: value.0.id };
        let bids = (is_exclusive.0.literal() != Some(0)).then_some(Effect::Scatter {
            buffer: held,
            merge: Merge::Max,
            index,
            amount: bid.0.id,
        });
        let verdict = vec![store(after), Effect::Reduce { into: unsettled, value: is_open(after).0.id }];
        [vec![store(drawn)], bids.into_iter().collect(), verdict]
            .map(|effects| Task::new("start", Domain::Particles(applicant.pool), effects))
    }

    /// Counts what a stage left unplaced, and updates each species' limit and count. The `last` stops the run instead.
    fn review(&mut self, applicant: &Applicant<'g>, progress: &mut [(I<'g>, I<'g>)], last: bool) -> Task {
        let (graph, mut effects) = (self.graph, Vec::new());
        for &(id, lanes, _) in &applicant.species {
            let is_unplaced = lanes & !Int(graph.add(Node::Load(applicant.draws))).lt(0);
            if last {
                effects.push(Effect::Stop { cause: self.cause(self.no_room(id)), when: is_unplaced.0.id });
                continue;
            }
            let into = self.storage.sum();
            effects.push(Effect::Reduce { into, value: (Int(is_unplaced.0) & 1).0.id });
            let ((limit, tried), left) = (progress[id.0], Int(graph.add(Node::Global(into.globals()[0]))));
            let cells = if self.species[id.0].is_exclusive { self.world.shape().cells() } else { 0 };
            let budget = Int(graph.tuned((DRAWS_PER_CELL * cells).clamp(1 << 18, 1 << 29) as u32));
            let earned = (tried / FIRST_DRAWS).lt(tried - left).select(limit * GROWTH, limit);
            let limit = earned.lt(budget / left).select(budget / left, earned).umin(budget).umin(1 << 22);
            progress[id.0] = (limit, left);
        }
        Task::new("start", Domain::Particles(applicant.pool), effects)
    }

    fn no_room(&self, id: SpeciesId) -> Problem {
        let (species, name) = (&self.species[id.0], &self.species[id.0].group.name);
        let given = ["position", "from", "count"].into_iter().find_map(|it| property(&species.group.block, it));
        let span = given.map_or(name.span, |expr| expr.span);
        match species.is_exclusive {
            true => Problem::error(span, format!("there are too few free cells where `{}` starts", name.text))
                .help("each exclusive particle needs a cell of its own: start fewer, or over a wider region"),
            false => Problem::error(span, format!("`{}` starts in a region that is all wall", name.text)),
        }
    }
}
