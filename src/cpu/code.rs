//! Compiles a kernel to instructions over tiles.
//!
//! Loads cost nothing, since operands point straight into buffers, and most stores are the last
//! instruction writing there too. Other values share a few registers, which keeps a tile in the L1 cache.

use std::collections::HashMap;

use fearless_simd::Level;

use super::fusion::{self, Fused};
use super::instruction::{Instruction, Source};
use super::loops::{Fold, Slots, routine};
use super::sweep::{self, SweepCode};
use super::taps::Halo;
use super::turns::TurnCode;
use crate::ir::op::{Op, formula};
use crate::ir::recurrence::Recurrence;
use crate::ir::{BufferId, CauseId, Domain, Effect, Kernel, Loop, Merge, Node, NodeId, Pool, PoolId, Tally, Varies};

/// What code is compiled for.
pub struct Setting {
    pub level: Level,
    pub halo: Halo,
    /// How many buffers the program has.
    pub buffers: usize,
    pub pools: Vec<Pool>,
}

pub struct Code {
    pub domain: Domain,
    pub sources: Vec<Source>,
    pub registers: usize,
    pub instructions: Vec<Instruction>,
    /// What each scatter writes.
    pub targets: Vec<(BufferId, Merge)>,
    pub tallies: Vec<Tally>,
    /// The buffers that tiles pass through in order, each with the lowest row that is read below the tile's own.
    pub streams: Vec<(BufferId, usize)>,
    pub stored: Vec<BufferId>,
    /// The slots that point into buffers.
    pub windows: Vec<(usize, BufferId)>,
    pub sweeps: Vec<SweepCode>,
    pub recurrences: Vec<TurnCode>,
    /// The column that each `Bear` fills.
    pub born: Vec<(PoolId, BufferId)>,
}

/// An instruction whose operands are still nodes.
enum Item<'k> {
    Node(NodeId),
    Effect(&'k Effect),
    /// A stop on this value not being finite.
    Watch(CauseId, NodeId),
    Begin(&'k Loop),
    End,
}

struct Compiler<'k> {
    kernel: &'k Kernel,
    setting: &'k Setting,
    /// The pool that the loop being compiled adds to.
    bears: Option<PoolId>,
    varies: Vec<Varies>,
    fused: Fused,
    /// The last item to read each node.
    last_read: Vec<usize>,
    slots: Vec<Option<usize>>,
    known: HashMap<Source, usize>,
    /// For each node that is stored, a buffer that takes it, and the node that loads that buffer.
    stored: HashMap<NodeId, (BufferId, Option<usize>)>,
    /// The register that each node holds on to.
    held: Vec<(NodeId, usize)>,
    free: Vec<usize>,
    code: Code,
}

impl Code {
    pub fn new(kernel: &Kernel, setting: &Setting) -> Self {
        let looped = kernel.loops.iter().filter(|repeat| repeat.bears.is_none()).flat_map(|repeat| &repeat.effects);
        let written: Vec<BufferId> = kernel.effects.iter().chain(looped).flat_map(Effect::buffers).collect();
        let mut remote = kernel.nodes.iter().filter(|node| !matches!(node, Node::Load(_))).filter_map(Node::buffer);
        assert!(!remote.any(|buffer| written.contains(&buffer)), "a kernel reads other lanes of what it writes");

        let stored = kernel.effects.iter().filter_map(|effect| match *effect {
            Effect::Store { buffer, value } => {
                Some((value, (buffer, kernel.nodes.iter().position(|node| *node == Node::Load(buffer)))))
            }
            _ => None,
        });
        let buffers: Vec<BufferId> = stored.clone().map(|(_, (buffer, _))| buffer).collect();
        let mut compiler = Compiler {
            kernel,
            setting,
            bears: None,
            varies: kernel.variation(),
            fused: fusion::fuse(kernel),
            last_read: vec![0; kernel.nodes.len()],
            slots: vec![None; kernel.nodes.len()],
            known: HashMap::new(),
            stored: stored.collect(),
            held: Vec::new(),
            free: Vec::new(),
            code: Self {
                domain: kernel.domain,
                sources: Vec::new(),
                registers: 0,
                instructions: Vec::new(),
                targets: Vec::new(),
                tallies: Vec::new(),
                streams: streams(kernel, &buffers),
                stored: buffers,
                windows: Vec::new(),
                sweeps: Vec::new(),
                recurrences: Vec::new(),
                born: Vec::new(),
            },
        };
        let items = compiler.order();
        compiler.find_last_reads(&items);
        compiler.emit(&items);
        compiler.code
    }

    /// The code that it runs over private arrays.
    pub fn bodies(&self) -> impl Iterator<Item = &Self> {
        self.sweeps.iter().flat_map(SweepCode::bodies).chain(self.recurrences.iter().map(|it| &it.body))
    }

    /// How many of those arrays it needs.
    pub fn arrays(&self) -> usize {
        self.sweeps.iter().map(|it| it.arrays).chain(self.recurrences.iter().map(|it| it.arrays)).max().unwrap_or(0)
    }

    /// A rough count of the instructions that each lane runs.
    pub fn cost(&self) -> usize {
        let cost = |instruction: &Instruction| match instruction {
            Instruction::Repeat { body, .. } => 8 * body.len(),
            Instruction::Search(sweep) => 200 + 20 * self.sweeps[*sweep].body.cost(),
            Instruction::Iterate(at) => 8 * self.recurrences[*at].body.cost(),
            _ => 1,
        };
        self.instructions.iter().map(cost).sum()
    }
}

impl<'k> Compiler<'k> {
    fn inputs(&self, item: &Item) -> Vec<NodeId> {
        match item {
            Item::Node(id) => self.fused.inputs(self.kernel, *id).to_vec(),
            Item::Effect(effect) => effect.inputs(),
            Item::Watch(_, value) => vec![*value],
            Item::Begin(repeat) => vec![repeat.times],
            Item::End => Vec::new(),
        }
    }

    fn item(&self, effect: &'k Effect) -> Item<'k> {
        match *effect {
            Effect::Stop { cause, when } => {
                self.fused.watched.get(&when).map_or(Item::Effect(effect), |&value| Item::Watch(cause, value))
            }
            _ => Item::Effect(effect),
        }
    }

    /// The nodes that `items` need, in order, of those that change with the round or of those that do not.
    fn needed<'i>(&self, items: impl Iterator<Item = &'i Item<'i>>, in_loop: bool) -> Vec<NodeId> {
        let mut needed = vec![false; self.kernel.nodes.len()];
        items.flat_map(|item| self.inputs(item)).for_each(|id| needed[id.index()] = true);
        for at in (0..needed.len()).rev() {
            if needed[at] {
                self.fused.inputs(self.kernel, NodeId::at(at)).iter().for_each(|id| needed[id.index()] = true);
            }
        }
        (0..needed.len())
            .filter(|&at| needed[at] && (self.varies[at] == Varies::ByRound) == in_loop)
            .map(NodeId::at)
            .collect()
    }

    /// Nodes in order, each effect as soon as its inputs are ready, then the loops, then the stores.
    fn order(&self) -> Vec<Item<'k>> {
        let (stores, mut effects): (Vec<_>, Vec<_>) = self
            .kernel
            .effects
            .iter()
            .map(|it| self.item(it))
            .partition(|it| matches!(it, Item::Effect(Effect::Store { .. })));
        let mut tail = Vec::new();
        for repeat in &self.kernel.loops {
            let effects: Vec<Item> = repeat.effects.iter().map(|effect| self.item(effect)).collect();
            tail.push(Item::Begin(repeat));
            tail.extend(
                self.needed(effects.iter(), true).into_iter().map(Item::Node).chain(effects).chain([Item::End]),
            );
        }
        tail.extend(stores);

        let needed = self.needed(effects.iter().chain(&tail), false);
        let ready = |item: &Item| self.inputs(item).into_iter().max();
        effects.sort_by_key(ready);
        let (mut items, mut effects) = (Vec::new(), effects.into_iter().peekable());
        for id in needed {
            items.push(Item::Node(id));
            items.extend(std::iter::from_fn(|| effects.next_if(|effect| ready(effect) <= Some(id))));
        }
        items.extend(tail);
        items
    }

    fn find_last_reads(&mut self, items: &[Item]) {
        let mut loop_end = None;
        for (at, item) in items.iter().enumerate().rev() {
            for id in self.inputs(item) {
                // What a loop reads from outside must last through every round.
                let until = loop_end.filter(|_| self.varies[id.index()] != Varies::ByRound).unwrap_or(at);
                self.last_read[id.index()] = self.last_read[id.index()].max(until);
            }
            match item {
                Item::End => loop_end = Some(at),
                Item::Begin(_) => loop_end = None,
                _ => {}
            }
        }
    }

    fn slot(&mut self, source: Source) -> usize {
        *self.known.entry(source).or_insert_with(|| {
            if let Source::Window(buffer) = source {
                self.code.windows.push((self.code.sources.len(), buffer));
            }
            self.code.sources.push(source);
            self.code.sources.len() - 1
        })
    }

    fn of(&self, id: NodeId) -> usize {
        self.slots[id.index()].expect("nodes are compiled before their readers")
    }

    fn register(&mut self, holder: NodeId) -> usize {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.code.registers += 1;
            self.slot(Source::Register(self.code.registers - 1))
        });
        self.held.push((holder, slot));
        slot
    }

    /// Where item `at` leaves the node `id`: in the buffer that stores it, if nothing reads the old contents later.
    fn destination(&mut self, id: NodeId, at: usize) -> usize {
        let slot = match self.stored.get(&id) {
            Some(&(buffer, load)) if load.is_none_or(|load| self.last_read[load] <= at) => {
                self.slot(Source::Window(buffer))
            }
            _ => self.register(id),
        };
        *self.slots[id.index()].insert(slot)
    }

    fn emit(&mut self, items: &[Item]) {
        let mut outer: Option<(Vec<Instruction>, usize)> = None;
        for (at, item) in items.iter().enumerate() {
            // Each lane is read before it is written, so a result may take over the register of an argument.
            let done = self.held.extract_if(.., |(id, _)| self.last_read[id.index()] <= at);
            self.free.extend(done.map(|(_, slot)| slot));

            let instruction = match *item {
                Item::Node(id) => self.node(id, at),
                Item::Effect(effect) => self.effect(effect),
                Item::Watch(cause, value) => {
                    Some(Instruction::Stop { cause, test: Fold::AnyNotFinite, value: self.of(value) })
                }
                Item::Begin(repeat) => {
                    outer = Some((std::mem::take(&mut self.code.instructions), self.of(repeat.times)));
                    self.bears = repeat.bears;
                    None
                }
                Item::End => outer.take().map(|(before, times)| {
                    self.slots
                        .iter_mut()
                        .zip(&self.varies)
                        .filter(|it| *it.1 == Varies::ByRound)
                        .for_each(|it| *it.0 = None);
                    let body = std::mem::replace(&mut self.code.instructions, before);
                    Instruction::Repeat {
                        times,
                        round: self.slot(Source::Round),
                        bears: self.bears.take().is_some(),
                        body,
                    }
                }),
            };
            self.code.instructions.extend(instruction);
        }
    }

    fn alias(&mut self, id: NodeId, source: Source) -> usize {
        let slot = self.slot(source);
        *self.slots[id.index()].insert(slot)
    }

    fn node(&mut self, id: NodeId, at: usize) -> Option<Instruction> {
        let source = match self.kernel.nodes[id.index()] {
            Node::Literal(bits) | Node::Tuned(bits) => Source::Constant(bits),
            Node::Global(global) => Source::Global(global),
            Node::Round => Source::Round,
            Node::Lane(0) => return Some(Instruction::Lane { axis: 0, to: self.destination(id, at) }),
            Node::Lane(axis) => return Some(Instruction::Lane { axis, to: self.alias(id, Source::Row) }),
            // Stores come last and in any order, so one that copies another's old contents needs them kept.
            Node::Load(buffer) if self.stored.contains_key(&id) => {
                let (from, to) = (self.slot(Source::Window(buffer)), self.register(id));
                self.slots[id.index()] = Some(to);
                return Some(self.copy(from, to));
            }
            Node::Load(buffer) => Source::Window(buffer),
            // The later results of a sweep or a recurrence have their slots already.
            Node::Fold(_) => return self.slots[id.index()].is_none().then(|| self.sweep(id)).flatten(),
            Node::Ended { of, .. } => return self.slots[id.index()].is_none().then(|| self.iterate(of)),
            Node::Carried(_) => unreachable!("turns belong to a recurrence"),
            Node::Search(_) | Node::Pair { .. } | Node::Other { .. } => unreachable!("pairs belong to a sweep"),
            Node::Tap { grid, dx, dy, outside } => {
                let (to, scratch) = (self.alias(id, Source::Tap(id)), self.register(id));
                return Some(Instruction::Tap { tap: self.setting.halo.tap(grid, [dx, dy], outside), to, scratch });
            }
            Node::Gather { buffer, index } | Node::Lookup { table: buffer, index } => {
                return Some(Instruction::Gather { buffer, index: self.of(index), to: self.destination(id, at) });
            }
            Node::Apply { .. } if let Some(buffers) = self.fused.picked.get(&id).cloned() => {
                let [choice, index] = [0, 1].map(|at| self.of(self.fused.inputs(self.kernel, id)[at]));
                return Some(Instruction::Pick { buffers, choice, index, to: self.destination(id, at) });
            }
            // The second result of an instruction has its slot already.
            Node::Apply { op, part, .. } => {
                return self.slots[id.index()].is_none().then(|| self.compute(id, op, part, at));
            }
        };
        self.alias(id, source);
        None
    }

    fn compute(&mut self, id: NodeId, op: Op, part: u8, at: usize) -> Instruction {
        let mut slots = Slots::default();
        for (slot, &input) in slots.args.iter_mut().zip(self.fused.inputs(self.kernel, id)) {
            *slot = self.of(input);
        }
        slots.results = [self.destination(id, at); 2];
        if op.arity().1 == 2 {
            // Twins stand side by side. A result that nothing reads still needs somewhere to go.
            let twin = self.kernel.nodes.get(id.index() + 1).is_some_and(|next| {
                matches!(next, Node::Apply { op: same, part: 1, .. } if *same == op && part == 0)
                    && next.inputs() == self.kernel.nodes[id.index()].inputs()
            });
            slots.results[usize::from(1 - part)] =
                if twin { self.destination(NodeId::at(id.index() + 1), at) } else { self.slot(Source::Discard) };
        }
        Instruction::Compute(self.fused.routine(op, id)(self.setting.level), slots)
    }

    fn sweep(&mut self, first: NodeId) -> Option<Instruction> {
        let sweep = self.kernel.sweep(first.index())?;
        for at in sweep.nodes.clone() {
            self.slots[at] = Some(self.register(NodeId::at(at)));
        }
        let code = sweep::compile(self.kernel, &sweep, self.setting, &|id| self.of(id));
        self.code.sweeps.push(code);
        Some(Instruction::Search(self.code.sweeps.len() - 1))
    }

    fn iterate(&mut self, of: Recurrence) -> Instruction {
        for (id, _) in of.results(self.kernel) {
            self.slots[id.index()] = Some(self.register(id));
        }
        let code = TurnCode::new(self.kernel, &of, self.setting, &|id| self.of(id));
        self.code.recurrences.push(code);
        Instruction::Iterate(self.code.recurrences.len() - 1)
    }

    fn effect(&mut self, effect: &Effect) -> Option<Instruction> {
        if let (Some(pool), &Effect::Store { buffer, value }) = (self.bears, effect) {
            self.code.born.push((pool, buffer));
            return Some(Instruction::Bear { born: self.code.born.len() - 1, value: self.of(value) });
        }
        match *effect {
            Effect::Store { buffer, value } => {
                let (from, to) = (self.of(value), self.slot(Source::Window(buffer)));
                (from != to).then(|| self.copy(from, to))
            }
            Effect::Scatter { buffer, merge, index, amount } => {
                self.code.targets.push((buffer, merge));
                Some(Instruction::Scatter {
                    target: self.code.targets.len() - 1,
                    index: self.of(index),
                    amount: self.of(amount),
                })
            }
            Effect::Reduce { into, value } => {
                self.code.tallies.push(into);
                Some(Instruction::Reduce { tally: self.code.tallies.len() - 1, value: self.of(value) })
            }
            Effect::Stop { cause, when } => {
                Some(Instruction::Stop { cause, test: Fold::UnsignedMax, value: self.of(when) })
            }
            Effect::Set { .. } => unreachable!("only the single lane sets globals"),
        }
    }

    fn copy(&self, from: usize, to: usize) -> Instruction {
        Instruction::Compute(routine::<formula::Or>(self.setting.level), Slots { args: [from; _], results: [to; 2] })
    }
}

fn streams(kernel: &Kernel, stored: &[BufferId]) -> Vec<(BufferId, usize)> {
    let read = kernel.nodes.iter().filter_map(|node| match *node {
        Node::Load(buffer) => Some((buffer, 0)),
        Node::Tap { grid, dy, .. } => Some((grid, dy.max(0) as usize)),
        _ => None,
    });
    let mut streams: Vec<_> = read.chain(stored.iter().map(|&buffer| (buffer, 0))).collect();
    streams.sort_by(|a, b| b.cmp(a));
    streams.dedup_by_key(|(buffer, _)| *buffer);
    streams
}
