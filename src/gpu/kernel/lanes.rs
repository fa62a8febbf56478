//! Which lanes a thread works on, and where they and their neighbours are in a buffer.

use super::{Lane, Share, Writer};
use crate::gpu::gates;
use crate::gpu::globals::Globals;
use crate::gpu::shader::{GROUP, Shader};
use crate::gpu::text::Text;
use crate::ir::word::{Int, Word};
use crate::ir::{BufferId, Domain, Outside, Shape};

/// The most columns in a workgroup.
const ACROSS: usize = 128;

impl<'b> Writer<'b> {
    /// Opens the shader, and sizes its dispatch.
    pub(super) fn lanes(&self, shader: &mut Shader, each: usize, capacity: usize) -> Vec<Lane<'b>> {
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

    pub(super) fn tap(&self, lane: Lane<'b>, grid: BufferId, [dx, dy]: [i32; 2], outside: Outside) -> Text<'b> {
        let Some(shape) = self.shape else { return self.body.word(self.arrays[&grid].get(&lane.x.u())) };
        let (x, in_x) = if dx == 0 { (Int(lane.x), None) } else { self.resolve(lane.x, dx, shape.width, outside) };
        let (y, in_y) = self.resolve(self.body.word("top"), lane.row + dy, shape.height, outside);
        let word = self.body.word(self.arrays[&grid].get(&(y * shape.stride + x).0.u()));
        in_x.into_iter().chain(in_y).fold(word, |word, inside| inside.select(word, word.constant(0)))
    }
}
