//! Writes a kernel as a shader.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::gates;
use super::globals::Globals;
use super::memory::Memory;
use super::search::{Neighbour, Sorted, Walk};
use super::shader::{Access, Array, GROUP, Shader};
use super::text::{Body, Dialect, Text};
use crate::ir::bins::Bins;
use crate::ir::formulas::term;
use crate::ir::op::Op;
use crate::ir::recurrence::Recurrence;
use crate::ir::search::PairPart;
use crate::ir::word::{Float, Int, Mask, Word};
use crate::ir::{
    Buffer, BufferId, Domain, Effect, GlobalId, Kernel, Loop, Merge, Node, NodeId, Outside, PoolId, Program, Shape,
    Tally, Varies,
};

/// Lanes that a thread takes of a small kernel, to keep more loads in flight. Cells in a column also share taps.
const CELLS_EACH: usize = 4;
const PARTICLES_EACH: usize = 2;
/// A smaller pool is searched in less time than the longer shader takes to compile.
const LEAST_IN_FOURS: usize = 4096;
/// A workgroup holds its place until its slowest thread is done, so one that searches a crowd is small.
const SEARCHING_GROUP: usize = 64;
/// The longest table that a workgroup keeps a copy of, and the most of those.
const STAGED: usize = 256;
const MAX_STAGED: usize = 8;
/// The most columns in a workgroup.
const ACROSS: usize = 128;

/// Which of a kernel's effects a shader carries out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Share {
    Births,
    Rest,
}

/// What a shader needs to know beyond its kernel.
pub struct Setting<'a> {
    pub dialect: Dialect,
    pub program: &'a Program,
    pub globals: &'a Globals,
    pub memory: &'a Memory,
    /// All that the kernel touches, its searches included.
    pub buffers: &'a [BufferId],
    /// How each pool is sorted.
    pub bins: &'a [Bins],
    pub share: Share,
}

/// What each node has been written as, so far.
type Values<'b> = Vec<Option<Text<'b>>>;

/// The loop that nodes are being written in.
#[derive(Clone, Copy)]
enum Within<'b> {
    Lane,
    Round(Text<'b>),
    Pair(Neighbour<'b>),
    /// Of the recurrence whose first result is this node.
    Turn(usize),
}

/// One of the lanes that a thread works on.
#[derive(Clone, Copy)]
struct Lane<'b> {
    /// The particle or the column, kept in range.
    x: Text<'b>,
    /// Rows below the thread's first.
    row: i32,
    exists: Text<'b>,
}

struct Writer<'b> {
    kernel: &'b Kernel,
    varies: Vec<Varies>,
    setting: &'b Setting<'b>,
    body: &'b Body,
    arrays: HashMap<BufferId, Array>,
    sorted: HashMap<PoolId, Sorted>,
    /// The tables that are copied to the workgroup, in order.
    staged: Vec<BufferId>,
    /// How many a workgroup has.
    threads: usize,
    /// The way to each tuned constant.
    tuned: HashMap<usize, String>,
    shape: Option<Shape>,
    /// The edge rule under which a load shares its address with the taps of other rows.
    outside: Outside,
    effects: &'b [Effect],
    loops: Vec<&'b Loop>,
}

pub fn write(kernel: &Kernel, setting: &Setting) -> Shader {
    let (births, memory) = (setting.share == Share::Births, setting.memory);
    let effects = if births { &[] } else { &kernel.effects[..] };
    let loops: Vec<&Loop> = kernel.loops.iter().filter(|repeat| repeat.bears.is_some() == births).collect();
    let all_effects = effects.iter().chain(loops.iter().flat_map(|repeat| &repeat.effects));
    let needed =
        kernel.needed_by(all_effects.clone().flat_map(Effect::inputs).chain(loops.iter().map(|repeat| repeat.times)));
    let access = |buffer: BufferId| {
        let writes = all_effects.clone().filter(|effect| effect.buffers().contains(&buffer));
        writes.map(|it| if let Effect::Scatter { .. } = it { Access::Atomic } else { Access::Write }).max()
    };
    let uses: Vec<_> =
        setting.buffers.iter().map(|&id| (memory.places[id.index()], access(id).unwrap_or(Access::Read))).collect();
    let once = kernel.domain == Domain::Once;
    let (mut shader, arrays) = Shader::new(&uses, if once { Access::Write } else { Access::Read });
    let arrays: HashMap<BufferId, Array> = setting.buffers.iter().copied().zip(arrays).collect();
    let sorted = kernel.searched().into_iter().map(|id| {
        let pool = &setting.program.pools[id.index()];
        let sorted = Sorted {
            position: pool.position.iter().map(|column| arrays[column].clone()).collect(),
            identity: arrays[&pool.identity].clone(),
            starts: arrays[&BufferId::at(memory.scratch[id.index()].starts)].clone(),
            axes: setting.bins[id.index()].axes.iter().map(|axis| axis.map(|word| shader.constant(word))).collect(),
            wraps: setting.program.space.wraps,

            in_fours: setting.bins[id.index()].is_crowded && memory.capacities[id.index()] >= LEAST_IN_FOURS,
        };
        if sorted.in_fours {
            let columns = setting
                .buffers
                .iter()
                .filter(|it| setting.program.buffers.get(it.index()) == Some(&Buffer::Column(id)));
            columns.for_each(|column| shader.read_in_fours(&arrays[column]));
        }
        (id, sorted)
    });
    let sorted: HashMap<PoolId, Sorted> = sorted.collect();
    let tuned = kernel.nodes.iter().enumerate().filter_map(|(at, node)| match *node {
        Node::Tuned(bits) => Some((at, shader.constant(bits))),
        _ => None,
    });
    let tuned = tuned.collect();

    let (shape, lanes, each) = match kernel.domain {
        Domain::Once => (None, 1, 1),
        Domain::Particles(pool) => (None, memory.capacities[pool.index()], PARTICLES_EACH),
        Domain::Grid(shape) => (Some(shape), shape.cells(), CELLS_EACH),
    };
    let small = lanes >= 1 << 19
        && kernel.loops.is_empty()
        && sorted.is_empty()
        && kernel.nodes.len() < 100
        && !kernel.nodes.iter().any(|node| matches!(node, Node::Carried(_)));
    let outside =
        kernel.nodes.iter().find_map(|it| if let Node::Tap { outside, .. } = it { Some(*outside) } else { None });
    let (body, varies, outside) = (&Body::new(setting.dialect), kernel.variation(), outside.unwrap_or(Outside::Mirror));
    let threads = match kernel.domain {
        Domain::Once => 1,
        Domain::Particles(_) if sorted.values().any(|it| it.in_fours) => SEARCHING_GROUP,
        _ => GROUP,
    };
    let is_small = |table: &BufferId| memory.places[table.index()].words as usize <= STAGED;
    let staged = kernel.nodes.iter().zip(&varies).filter_map(|node| match node {
        (Node::Lookup { table, .. }, Varies::ByPair) if sorted.values().any(|it| it.in_fours) => Some(*table),
        _ => None,
    });
    let staged = staged.filter(is_small).collect::<BTreeSet<_>>().into_iter().take(MAX_STAGED).collect();
    let writer = Writer {
        kernel,
        varies,
        setting,
        body,
        arrays,
        sorted,
        staged,
        threads,
        tuned,
        shape,
        outside,
        effects,
        loops,
    };
    let staging = writer.stage_tables();
    let lanes = writer.lanes(&mut shader, if small { each } else { 1 }, lanes);
    // Every lane reads before any writes, which both the IR and the memory system want.
    let blank = vec![None; kernel.nodes.len()];
    let values: Vec<Values> =
        lanes.iter().map(|lane| writer.evaluate(*lane, blank.clone(), &needed, Within::Lane)).collect();
    for (lane, values) in lanes.iter().zip(&values) {
        body.block(format_args!("if {}", lane.exists.b()), || writer.effects(*lane, values));
    }
    let declarations = writer.reduce(&lanes, &values) + &staging;
    shader.finish(setting.dialect, threads, &declarations, &body.finish())
}

impl<'b> Writer<'b> {
    /// Copies the small tables that pairs look up, which are quicker to reach there. Returns the declarations.
    fn stage_tables(&self) -> String {
        let mut declarations = String::new();
        for (at, table) in self.staged.iter().map(|table| &self.arrays[table]).enumerate() {
            let _ = writeln!(declarations, "var<workgroup> staged{at}: array<u32, {STAGED}>;");
            let (word, threads) = (table.get(&format!("min(at, {} - 1u)", table.words)), self.threads);
            self.body.line(format_args!(
                "for (var at = thread; at < {STAGED}u; at += {threads}u) {{ staged{at}[at] = {word}; }}"
            ));
            self.body.line("workgroupBarrier();");
        }
        declarations
    }

    fn is_offset(&self, id: NodeId) -> bool {
        matches!(self.kernel.nodes[id.index()], Node::Pair { part: PairPart::Offset(_), .. })
    }

    /// Opens the shader, and sizes its dispatch.
    fn lanes(&self, shader: &mut Shader, each: usize, capacity: usize) -> Vec<Lane<'b>> {
        let (body, halted) = (self.body, self.setting.globals.halted());
        match self.kernel.domain {
            Domain::Once => {
                body.line(gates::opening(self.setting.globals));
                vec![Lane { x: body.constant(0), row: 0, exists: body.constant(u32::MAX) }]
            }
            Domain::Particles(pool) => {
                shader.in_a_row(capacity.div_ceil(self.threads * each));
                // The newborn have been counted by the time that the rest of their parents' kernel runs.
                let after_births = self.setting.share == Share::Rest && self.kernel.bears().contains(&pool);
                let count = if after_births { Globals::count_before } else { Globals::count };
                body.line(format_args!("let count = values[{}];", count(self.setting.globals, pool)));
                body.line(format_args!(
                    "if (values[{halted}] != 0u) | (flat * {}u >= count) {{ return; }}",
                    self.threads * each
                ));
                let lane = |at: usize| {
                    let (x, count) = (
                        Int(body.word(format!("flat * {}u + {}u + thread", self.threads * each, self.threads * at))),
                        Int(body.word("count")),
                    );
                    Lane { x: x.umin(count - 1).0, row: 0, exists: x.lt(count).0 }
                };
                (0..each).map(lane).collect()
            }
            Domain::Grid(Shape { width, height, .. }) => {
                let across = (width as usize).next_power_of_two().clamp(32, ACROSS);
                let down = GROUP / across;
                shader.groups = [width.div_ceil(across as u32), height.div_ceil((down * each) as u32)];
                body.line(format_args!("if values[{halted}] != 0u {{ return; }}"));
                body.line(format_args!("let top = (group.y * {down}u + thread / {across}u) * {each}u;"));
                let (x, top) =
                    (Int(body.word(format!("group.x * {across}u + thread % {across}u"))), Int(body.word("top")));
                let lane = |row: u32| Lane {
                    x: x.umin(width - 1).0,
                    row: row as i32,
                    exists: (x.lt(width) & (top + row).lt(height)).0,
                };
                (0..each as u32).map(lane).collect()
            }
        }
    }

    /// The cell that stands for `at + by` on an axis of `cells`, and whether there is one. It is always in range.
    fn resolve(&self, at: Text<'b>, by: i32, cells: u32, outside: Outside) -> (Int<Text<'b>>, Option<Text<'b>>) {
        let ring = |length: u32| {
            let ahead = Int(at) + i64::from(by).rem_euclid(length.into()) as u32;
            ahead.umin(ahead - length).umin(length - 1)
        };
        match outside {
            Outside::Wrap => (ring(cells), None),
            Outside::Mirror => (ring(2 * cells).umin(Int(at).like(2 * cells - 1) - ring(2 * cells)), None),
            Outside::Zero => ((Int(at) + by as u32).umin(cells - 1), Some((Int(at) + by as u32).below(cells).0)),
        }
    }

    fn tap(&self, lane: Lane<'b>, grid: BufferId, [dx, dy]: [i32; 2], outside: Outside) -> Text<'b> {
        let Some(shape) = self.shape else { return self.body.word(self.arrays[&grid].get(&lane.x.u())) };
        let (x, in_x) = if dx == 0 { (Int(lane.x), None) } else { self.resolve(lane.x, dx, shape.width, outside) };
        let (y, in_y) = self.resolve(self.body.word("top"), lane.row + dy, shape.height, outside);
        let word = self.body.word(self.arrays[&grid].get(&(y * shape.stride + x).0.u()));
        in_x.into_iter().chain(in_y).fold(word, |word, inside| inside.select(word, word.constant(0)))
    }

    /// Writes the `needed` nodes that `values` lacks, as far as they can be known `within` this loop.
    fn evaluate(&self, lane: Lane<'b>, mut values: Values<'b>, needed: &[bool], within: Within<'b>) -> Values<'b> {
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

    fn effects(&self, lane: Lane<'b>, values: &Values<'b>) {
        let (body, globals) = (self.body, self.setting.globals);
        for repeat in &self.loops {
            let needed = self.kernel.needed_by(repeat.effects.iter().flat_map(Effect::inputs));
            let times = values[repeat.times.index()].map_or(String::new(), Text::u);
            body.block(format_args!("if {times} != 0u"), || {
                let mut condition = format!("turn < {times}");
                if let Some(pool) = repeat.bears {
                    let (count, births) = (globals.count(pool), globals.births(pool).0);
                    body.line(format_args!("let newborn = values[{count}] + atomicAdd(&tallies[{births}], {times});"));
                    condition = format!(
                        "({condition}) & (newborn + turn < {})",
                        self.arrays[&self.setting.program.pools[pool.index()].identity].words
                    );
                }
                body.line("var turn = 0u;");
                body.block(format_args!("for (; {condition}; turn++)"), || {
                    let values = self.evaluate(lane, values.clone(), &needed, Within::Round(body.word("turn")));
                    let index = if repeat.bears.is_some() { "newborn + turn".to_owned() } else { self.index(lane) };
                    repeat.effects.iter().for_each(|effect| self.effect(effect, &index, &values));
                });
                globals.require_ended(body, &format!("!({condition})"));
            });
        }
        self.effects.iter().for_each(|effect| self.effect(effect, &self.index(lane), values));
    }

    /// The lane's own place in a buffer.
    fn index(&self, lane: Lane<'b>) -> String {
        let row = self.shape.map_or(String::new(), |shape| format!("(top + {}u) * {}u + ", lane.row, shape.stride));
        row + &lane.x.u()
    }

    fn effect(&self, effect: &Effect, own: &str, values: &Values<'b>) {
        let (body, of) = (self.body, |id: NodeId| values[id.index()].expect("an effect's inputs are written"));
        match *effect {
            Effect::Store { buffer, value } => body.line(self.arrays[&buffer].set(own, &of(value).u())),
            Effect::Set { global, value } => body.line(self.setting.globals.write(global, &of(value).u())),
            Effect::Scatter { buffer: low, merge, index, amount } => {
                let (low, index, amount) = (&self.arrays[&low], of(index).u(), of(amount).u());
                body.block(format_args!("if {index} < {}", low.words), || match merge {
                    Merge::Max => body.line(low.raise(&index, &amount)),
                    Merge::Add => body.line(format_args!("{};", low.add(&index, &amount))),
                    Merge::AddWide(high) => {
                        body.line(format_args!(
                            "let carry = u32({} + {amount} < {amount}) - ({amount} >> 31u);",
                            low.add(&index, &amount)
                        ));
                        body.line(format_args!("if carry != 0u {{ {}; }}", self.arrays[&high].add(&index, "carry")));
                    }
                });
            }
            Effect::Stop { cause, when } => {
                let when = of(when).b();
                body.line(format_args!("if {when} {{ atomicMax(&tallies[{}], {}u); }}", GlobalId::STOPPED.0, !cause.0));
            }
            Effect::Reduce { .. } => {}
        }
    }

    /// Folds each reduction within the workgroup, so that one thread of it touches the global. Returns the declarations.
    fn reduce(&self, lanes: &[Lane<'b>], values: &[Values<'b>]) -> String {
        let body = self.body;
        let reductions = self.effects.iter().filter_map(|effect| match *effect {
            Effect::Reduce { into, value } => Some((into, value)),
            _ => None,
        });
        let (mut slots, mut totals) = (0, String::new());
        for (into, value) in reductions {
            let term = |(lane, values): (&Lane<'b>, &Values<'b>)| {
                Some(lane.exists.select(values[value.index()]?, body.constant(0)).u())
            };
            let terms: Vec<String> = lanes.iter().zip(values).filter_map(term).collect();
            match into {
                Tally::Max(global) => {
                    let largest =
                        terms[1..].iter().fold(terms[0].clone(), |largest, term| format!("max({largest}, {term})"));
                    body.line(format_args!("atomicMax(&partial[{slots}], {largest});"));
                    let _ = writeln!(totals, "atomicMax(&tallies[{}], atomicLoad(&partial[{slots}]));", global.0);
                    slots += 1;
                }
                // The halves of each term are summed apart, and a workgroup is too small for either sum to overflow.
                Tally::Sum { low, high } => {
                    let sum = |part: &dyn Fn(&String) -> String| terms.iter().map(part).collect::<Vec<_>>().join(" + ");
                    body.line(format_args!(
                        "atomicAdd(&partial[{slots}], {});",
                        sum(&|term| format!("({term} & 0xffffu)"))
                    ));
                    let upper = sum(&|term| format!("bitcast<u32>(bitcast<i32>({term}) >> 16u)"));
                    body.line(format_args!("atomicAdd(&partial[{}], {upper});", slots + 1));
                    let _ = writeln!(
                        totals,
                        "add_wide({}u, {}u, atomicLoad(&partial[{slots}]), atomicLoad(&partial[{}]));",
                        low.0,
                        high.0,
                        slots + 1
                    );
                    slots += 2;
                }
            }
        }
        if slots == 0 {
            return String::new();
        }
        body.line("workgroupBarrier();");
        body.block("if thread == 0u", || body.line(totals));
        format!("var<workgroup> partial: array<atomic<u32>, {slots}>;\n{}", include_str!("wgsl/wide.wgsl"))
    }
}
