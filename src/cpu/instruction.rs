//! The instructions of the CPU back end. Their operands are places in a table.

use super::loops::{Fold, Routine, Slots};
use super::taps::Tap;
use crate::ir::{BufferId, CauseId, GlobalId, NodeId};

/// What an entry of the operand table points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Register(usize),
    Constant(u32),
    Global(GlobalId),
    /// The tile's row of a grid.
    Row,
    Round,
    /// Takes a result that nothing reads.
    Discard,
    /// The tile's lanes of a buffer.
    Window(BufferId),
    /// Set by the tap that gives this node.
    Tap(NodeId),
}

pub enum Instruction {
    Compute(Routine, Slots),
    Lane {
        axis: u8,
        to: usize,
    },
    /// Points `to` at nearby cells. At an edge they are put together in `scratch`.
    Tap {
        tap: Tap,
        to: usize,
        scratch: usize,
    },
    Gather {
        buffer: BufferId,
        index: usize,
        to: usize,
    },
    Pick {
        buffers: Vec<BufferId>,
        choice: usize,
        index: usize,
        to: usize,
    },
    Scatter {
        target: usize,
        index: usize,
        amount: usize,
    },
    Reduce {
        tally: usize,
        value: usize,
    },
    Stop {
        cause: CauseId,
        test: Fold,
        value: usize,
    },
    Repeat {
        times: usize,
        round: usize,
        bears: bool,
        body: Vec<Instruction>,
    },
    /// Takes a word for each particle that this round bears.
    Bear {
        born: usize,
        value: usize,
    },
    Search(usize),
    Iterate(usize),
}
