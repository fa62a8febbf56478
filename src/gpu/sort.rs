//! The shaders of a counting sort by bin: rank, total, scan and move.

use super::globals::Globals;
use super::heaps::Place;
use super::shader::{Access, Array, GROUP, Shader};
use super::text::{Body, Dialect};
use crate::ir::bins::{Bins, Clumping};
use crate::ir::word::Int;
use crate::ir::{DEAD, GlobalId, Pool, PoolId};

/// Bins that one workgroup scans. It matches `ROUNDS` in `scan.wgsl`.
pub const SCANNED: usize = 8 * GROUP;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Counts each bin, and numbers the particles within it.
    Rank,
    /// Sums the counts of each workgroup's bins.
    Total,
    /// Turns counts into starts, and clears them for next time.
    Scan,
    /// Copies every column into its twin, in order.
    Move,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Rank, Self::Total, Self::Scan, Self::Move];
}

/// The buffers that sorting a pool needs beside its columns, as entries of the machine's places.
pub struct Scratch {
    pub counts: usize,
    pub totals: usize,
    pub starts: usize,
    pub ranks: usize,
    pub twins: Vec<usize>,
}

pub struct Sort<'a> {
    pub id: PoolId,
    pub pool: &'a Pool,
    pub scratch: &'a Scratch,
}

impl Sort<'_> {
    /// The places that a part uses, and how.
    pub fn uses(&self, part: Part) -> Vec<(usize, Access)> {
        let Scratch { counts, totals, starts, ranks, ref twins } = *self.scratch;
        let read = |column: &crate::ir::BufferId| (column.index(), Access::Read);
        let position = self.pool.position.iter().map(read);
        match part {
            Part::Rank => position
                .chain([(counts, Access::Atomic), (ranks, Access::Write)])
                .chain(self.pool.mortal.iter().map(read))
                .collect(),
            Part::Total => vec![(counts, Access::Read), (totals, Access::Write)],
            Part::Scan => vec![(counts, Access::Write), (totals, Access::Read), (starts, Access::Write)],
            Part::Move => {
                let columns = self.pool.columns.iter().map(read).chain(twins.iter().map(|&twin| (twin, Access::Write)));
                position.chain([(starts, Access::Read), (ranks, Access::Read)]).chain(columns).collect()
            }
        }
    }

    pub fn write(
        &self,
        part: Part,
        bins: &Bins,
        places: &[(Place, Access)],
        globals: &Globals,
        dialect: Dialect,
    ) -> Shader {
        let (mut shader, arrays) = Shader::new(places, if part == Part::Scan { Access::Write } else { Access::Read });
        let (halted, count, before) = (globals.halted(), globals.count(self.id), globals.count_before(self.id));
        let [sum, samples] = globals.occupancy(self.id);
        let main = match part {
            Part::Rank | Part::Move => {
                shader.in_a_row((places[0].0.words as usize).div_ceil(GROUP));
                let (position, rest) = arrays.split_at(self.pool.position.len());
                let key = key(&mut shader, position, bins, dialect);
                let (limit, work) = match part {
                    Part::Rank => (count, rank(rest)),
                    _ => (before, relocate(rest) + &sample(&rest[0], count, [sum, samples])),
                };
                format!(
                    "let lane = flat * {GROUP}u + thread;
                    if (values[{halted}] != 0u) | (lane >= values[{limit}]) {{ return; }}
                    {key}{work}"
                )
            }
            Part::Total | Part::Scan => {
                // One bin past the last gives the end of the last.
                shader.in_a_row((bins.len() + 1).div_ceil(SCANNED));
                let (counts, totals, last) = (&arrays[0], &arrays[1], shader.constant(bins.len() as u32));
                let each_bin = |work: String| {
                    let opening =
                        format!("for (var row = 0u; row < ROUNDS; row++) {{ let at = row * {GROUP}u + thread;");
                    format!("{opening} let bin = flat * {SCANNED}u + at; {work} }}")
                };
                let work = match part {
                    Part::Total => format!(
                        "var sum = 0u;\n{}
                        atomicAdd(&total, sum); workgroupBarrier(); if thread == 0u {{ {} }}",
                        each_bin(format!("sum += {};", counts.get("bin"))),
                        totals.set("flat", "atomicLoad(&total)")
                    ),
                    _ => format!(
                        "{}
                        var earlier = 0u;
                        for (var at = thread; at < flat; at += {GROUP}u) {{ earlier += {}; }}
                        atomicAdd(&total, earlier);
                        scan_counted(thread);
                        earlier = atomicLoad(&total);\n{}",
                        each_bin(format!("counted[spaced(at)] = {};", counts.get("bin"))),
                        totals.get("at"),
                        each_bin(format!(
                            "let start = earlier + counted[spaced(at)]; {} {}
                            if bin == {last} {{ values[{before}] = values[{count}]; values[{count}] = start; {} {} }}",
                            arrays[2].set("bin", "start"),
                            counts.set("bin", "0u"),
                            globals.write(sum, "0u"),
                            globals.write(samples, "0u")
                        )),
                    ),
                };
                // `values` is written here, so an early return on it would not be uniform, which barriers need.
                format!(
                    "if thread == 0u {{ skip = values[{halted}]; }}\nif workgroupUniformLoad(&skip) != 0u {{ return; }}\n{work}"
                )
            }
        };
        shader.finish(dialect, GROUP, include_str!("wgsl/scan.wgsl"), &main)
    }
}

/// Writes the bin of the particle `lane`, as `key`.
fn key(shader: &mut Shader, position: &[Array], bins: &Bins, dialect: Dialect) -> String {
    let body = Body::new(dialect);
    let key = position.iter().zip(&bins.axes).rev().fold(Int(body.constant(0)), |key, (column, axis)| {
        let axis = axis.map(|word| body.word(shader.constant(word)));
        key * Int(axis.count) + axis.bin(Int(body.word(column.get("lane"))))
    });
    body.line(format_args!("let key = {};", key.0.u()));
    body.finish()
}

fn rank(arrays: &[Array]) -> String {
    let alive = arrays.get(2).map_or("true".to_owned(), |tags| format!("{} != {DEAD}u", tags.get("lane")));
    format!(
        "var rank = {DEAD}u;\nif {alive} {{ rank = {}; }}\n{}",
        arrays[0].add("key", "1u"),
        arrays[1].set("lane", "rank")
    )
}

fn relocate(arrays: &[Array]) -> String {
    let (columns, twins) = arrays[2..].split_at(arrays.len() / 2 - 1);
    let loads = columns.iter().enumerate().map(|(at, column)| format!("let word{at} = {};\n", column.get("lane")));
    let stores = twins.iter().enumerate().map(|(at, twin)| twin.set("to", &format!("word{at}")) + "\n");
    let (loads, stores) = (loads.collect::<String>(), stores.collect::<String>());
    format!(
        "{loads}let rank = {};\nif rank == {DEAD}u {{ return; }}\nlet to = {} + rank;\n{stores}",
        arrays[1].get("lane"),
        arrays[0].get("key")
    )
}

/// Tallies the size of the bin of each particle that lands on one of a few evenly spaced lanes.
fn sample(starts: &Array, count: usize, [sum, samples]: [GlobalId; 2]) -> String {
    format!(
        "if (to & ((1u << firstLeadingBit(values[{count}] / {}u + 1u)) - 1u)) == 0u {{
atomicAdd(&tallies[{}], min({} - {}, 1u << 23u));
atomicAdd(&tallies[{}], 1u);
}}\n",
        Clumping::SAMPLES,
        sum.0,
        starts.get("key + 1u"),
        starts.get("key"),
        samples.0
    )
}
