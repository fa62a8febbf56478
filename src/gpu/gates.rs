//! Lets the device decide what the host cannot know when it records a batch.
//!
//! A gate is a single thread. It can halt every later shader, and it counts itself when it does not, so the host
//! can tell where the device stopped, mend the cause, and record again from there.

use super::globals::Globals;
use super::shader::{Access, Shader};
use super::text::Dialect;
use crate::ir::{GlobalId, PoolId};

/// Why shaders are doing nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// A rule has stopped the run.
    Stopped = 1,
    /// A pool has no room for its newborn.
    Full,
    /// A repeated part needs more rounds than were recorded.
    Unsettled,
    /// It needs fewer, and the rest are being skipped.
    Idle,
}

/// What opens a `Once` kernel.
pub fn opening(globals: &Globals) -> String {
    let (halted, stopped) = (globals.halted(), globals.read(GlobalId::STOPPED));
    format!(
        "if values[{halted}] != 0u {{ return; }}
    if {stopped} != 0u {{ values[{halted}] = {}u; return; }}
    values[{}] += 1u;",
        Halt::Stopped as u32,
        globals.gates()
    )
}

/// Counts the newborn into their pools, each of which has room for so many lanes.
pub fn admit(globals: &Globals, pools: &[(PoolId, usize)], limit: u32, dialect: Dialect) -> Shader {
    let (mut shader, _) = Shader::new(&[], Access::Write);
    let (halted, limit) = (globals.halted(), shader.constant(limit));
    let (mut checks, mut counts) = (format!("if values[{halted}] != 0u {{ return; }}\n"), String::new());
    for (at, &(pool, capacity)) in pools.iter().enumerate() {
        let (births, count, before) = (globals.births(pool), globals.count(pool), globals.count_before(pool));
        checks += &format!(
            "let born{at} = select({0}, 0u, {0} > {limit});
            if values[{count}] + born{at} > {1} {{ values[{halted}] = {2}u; return; }}\n",
            globals.read(births),
            shader.constant(capacity as u32),
            Halt::Full as u32
        );
        counts += &format!(
            "values[{before}] = values[{count}]; values[{count}] += born{at}; {}\n",
            globals.write(births, "0u")
        );
    }
    shader.finish(dialect, 1, "", &format!("{checks}{counts}values[{}] += 1u;\n", globals.gates()))
}

/// Ends a round of a repeated part. Only the `last` that was recorded counts as a gate.
pub fn again(globals: &Globals, unsettled: GlobalId, last: bool, dialect: Dialect) -> Shader {
    let (halted, idle) = (globals.halted(), Halt::Idle as u32);
    let mut main = format!(
        "if values[{halted}] == 0u {{ values[{halted}] = select({idle}u, {}u, {} != 0u); {} }}\n",
        if last { Halt::Unsettled as u32 } else { 0 },
        globals.read(unsettled),
        globals.write(unsettled, "0u"),
    );
    if last {
        main += &format!(
            "if values[{halted}] == {idle}u {{ values[{halted}] = 0u; values[{}] += 1u; }}\n",
            globals.gates()
        );
    }
    Shader::new(&[], Access::Write).0.finish(dialect, 1, "", &main)
}
