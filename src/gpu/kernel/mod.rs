//! Writes a kernel as a shader.

mod effects;
mod lanes;
mod values;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::globals::Globals;
use super::memory::Memory;
use super::search::{Neighbour, Sorted};
use super::shader::{Access, Array, GROUP, Shader};
use super::text::{Body, Dialect, Text};
use crate::ir::bins::Bins;
use crate::ir::{Buffer, BufferId, Domain, Effect, Kernel, Loop, Node, Outside, PoolId, Program, Shape, Varies};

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
}
