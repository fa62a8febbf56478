//! Writes a kernel as a shader.

use std::collections::HashMap;
use std::fmt::Write;

use super::heaps::Place;
use super::shader::{Access, Array, GROUP, Globals, Shader};
use super::text::{Body, Dialect, Text};
use crate::ir::word::{Int, Word};
use crate::ir::{BufferId, Domain, Effect, GlobalId, Kernel, Node, NodeId, Outside, Shape, Tally, Varies};

/// Lanes that a thread takes of a small kernel, to keep more loads in flight. Cells in a column also share taps.
const CELLS_EACH: usize = 4;
const PARTICLES_EACH: usize = 2;
/// The most columns in a workgroup.
const ACROSS: usize = 128;

/// What a shader needs to know beyond its kernel.
pub struct Setting<'a> {
    pub dialect: Dialect,
    pub globals: &'a Globals,
    /// Where each of the kernel's buffers is.
    pub places: &'a [(BufferId, Place)],
    /// The most lanes that its pool can have.
    pub capacity: usize,
    pub lanes: usize,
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
    body: &'b Body,
    globals: &'b Globals,
    arrays: HashMap<BufferId, Array>,
    /// The way to each tuned constant.
    tuned: HashMap<usize, String>,
    shape: Option<Shape>,
    /// The edge rule under which a load shares its address with the taps of other rows.
    outside: Outside,
}

pub fn write(kernel: &Kernel, setting: &Setting) -> Shader {
    let access = |buffer: BufferId| {
        let writes = kernel.all_effects().filter(|effect| effect.buffers().contains(&buffer));
        writes.map(|it| if let Effect::Scatter { .. } = it { Access::Atomic } else { Access::Write }).max()
    };
    let uses: Vec<_> = setting.places.iter().map(|&(id, place)| (place, access(id).unwrap_or(Access::Read))).collect();
    let once = kernel.domain == Domain::Once;
    let (mut shader, arrays) = Shader::new(&uses, if once { Access::Write } else { Access::Read });
    let tuned = kernel.nodes.iter().enumerate().filter_map(|(at, node)| match *node {
        Node::Tuned(bits) => Some((at, shader.constant(bits))),
        _ => None,
    });
    let body = Body::new(setting.dialect);
    let writer = Writer {
        kernel,
        body: &body,
        globals: setting.globals,
        arrays: setting.places.iter().map(|(id, _)| *id).zip(arrays).collect(),
        tuned: tuned.collect(),
        shape: if let Domain::Grid(shape) = kernel.domain { Some(shape) } else { None },
        outside: kernel
            .nodes
            .iter()
            .find_map(|it| if let Node::Tap { outside, .. } = it { Some(*outside) } else { None })
            .unwrap_or(Outside::Mirror),
    };

    let small = setting.lanes >= 1 << 19 && kernel.loops.is_empty() && kernel.nodes.len() < 100;
    let each = if !small {
        1
    } else if writer.shape.is_some() {
        CELLS_EACH
    } else {
        PARTICLES_EACH
    };
    let lanes = writer.lanes(&mut shader, each, setting.capacity);
    // Every lane reads before any writes, which both the IR and the memory system want.
    let values: Vec<Vec<Option<Text>>> = lanes.iter().map(|lane| writer.evaluate(*lane, Vec::new(), None)).collect();
    for (lane, values) in lanes.iter().zip(&values) {
        body.block(format_args!("if {}", lane.exists.b()), || writer.effects(*lane, values));
    }
    let declarations = writer.reduce(&lanes, &values);
    shader.finish(setting.dialect, if once { 1 } else { GROUP }, &declarations, &body.finish())
}

impl<'b> Writer<'b> {
    /// Opens the shader, and sizes its dispatch.
    fn lanes(&self, shader: &mut Shader, each: usize, capacity: usize) -> Vec<Lane<'b>> {
        let (body, halted) = (self.body, self.globals.halted());
        match self.kernel.domain {
            Domain::Once => {
                body.line(format_args!(
                    "if {} != 0u {{ values[{halted}] = 1u; return; }}",
                    self.globals.read(GlobalId::STOPPED)
                ));
                vec![Lane { x: body.constant(0), row: 0, exists: body.constant(u32::MAX) }]
            }
            Domain::Particles(pool) => {
                shader.in_a_row(capacity.div_ceil(GROUP * each));
                body.line(format_args!("let count = values[{}];", self.globals.count(pool)));
                body.line(format_args!(
                    "if (values[{halted}] != 0u) | (flat * {}u >= count) {{ return; }}",
                    GROUP * each
                ));
                let lane = |at: usize| {
                    let (x, count) = (
                        Int(body.word(format!("flat * {}u + {}u + thread", GROUP * each, GROUP * at))),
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

    /// Writes the nodes that `values` lacks. Those that need a round are left out unless there is one.
    fn evaluate(
        &self,
        lane: Lane<'b>,
        mut values: Vec<Option<Text<'b>>>,
        round: Option<(Text<'b>, &[bool])>,
    ) -> Vec<Option<Text<'b>>> {
        let body = self.body;
        values.resize(self.kernel.nodes.len(), None);
        for (at, (node, varies)) in self.kernel.nodes.iter().zip(self.kernel.variation()).enumerate() {
            if values[at].is_some() || (varies == Varies::ByRound && round.is_none_or(|(_, needed)| !needed[at])) {
                continue;
            }
            let input = |id: NodeId| values[id.index()].expect("nodes follow their inputs");
            values[at] = Some(match *node {
                Node::Literal(bits) => body.constant(bits),
                Node::Tuned(_) => body.word(&self.tuned[&at]),
                Node::Global(global) => body.word(self.globals.read(global)),
                Node::Lane(0) => lane.x,
                Node::Lane(_) => body.word(format!("top + {}u", lane.row)),
                Node::Load(buffer) => self.tap(lane, buffer, [0, 0], self.outside),
                Node::Tap { grid, dx, dy, outside } => self.tap(lane, grid, [dx, dy], outside),
                Node::Gather { buffer, index } | Node::Lookup { table: buffer, index } => {
                    let array = &self.arrays[&buffer];
                    body.word(array.get(&format!("min({}, {} - 1u)", input(index).u(), array.words)))
                }
                Node::Round => round.map_or(lane.x, |(round, _)| round),
                Node::Apply { op, args, part } => op.apply(args.map(input))[usize::from(part)],
            });
        }
        values
    }

    fn effects(&self, lane: Lane<'b>, values: &[Option<Text<'b>>]) {
        for repeat in &self.kernel.loops {
            let needed = self.kernel.needed_by(repeat.effects.iter().flat_map(Effect::inputs));
            let times = values[repeat.times.index()].map_or(String::new(), Text::u);
            self.body.block(format_args!("for (var turn = 0u; turn < {times}; turn++)"), || {
                let values = self.evaluate(lane, values.to_vec(), Some((self.body.word("turn"), &needed)));
                repeat.effects.iter().for_each(|effect| self.effect(effect, lane, &values));
            });
        }
        self.kernel.effects.iter().for_each(|effect| self.effect(effect, lane, values));
    }

    fn effect(&self, effect: &Effect, lane: Lane<'b>, values: &[Option<Text<'b>>]) {
        let (body, of) = (self.body, |id: NodeId| values[id.index()].expect("an effect's inputs are written"));
        match *effect {
            Effect::Store { buffer, value } => {
                let row =
                    self.shape.map_or(String::new(), |shape| format!("(top + {}u) * {}u + ", lane.row, shape.stride));
                body.line(self.arrays[&buffer].set(&format!("{row}{}", lane.x.u()), &of(value).u()));
            }
            Effect::Set { global, value } => body.line(self.globals.write(global, &of(value).u())),
            Effect::Scatter { low, high, index, amount } => {
                let (low, index, amount) = (&self.arrays[&low], of(index).u(), of(amount).u());
                body.block(format_args!("if {index} < {}", low.words), || match high {
                    None => body.line(format_args!("{};", low.add(&index, &amount))),
                    Some(high) => {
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
    fn reduce(&self, lanes: &[Lane<'b>], values: &[Vec<Option<Text<'b>>>]) -> String {
        let body = self.body;
        let reductions = self.kernel.effects.iter().filter_map(|effect| match *effect {
            Effect::Reduce { into, value } => Some((into, value)),
            _ => None,
        });
        let (mut slots, mut totals) = (0, String::new());
        for (into, value) in reductions {
            let term = |(lane, values): (&Lane<'b>, &Vec<Option<Text<'b>>>)| {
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
