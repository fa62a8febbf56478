//! Loops that give values: a few words are worked out again from themselves, for as long as a condition holds.

use super::graph::{B, I};
use super::word::Int;
use super::{Kernel, Node, NodeId};

/// The most words that a recurrence carries.
pub const SLOTS: usize = 6;
/// Every recurrence must end within this many turns, whatever its inputs. Software adapters cut long loops short.
pub const MAX_TURNS: u32 = 16_384;

/// A loop of at least one turn. It reads nothing of a round or a pair, and holds no other loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    /// What each slot starts as, what each becomes in a turn, and whether another turn follows.
    pub inputs: [NodeId; 2 * SLOTS + 1],
    used: u8,
}

impl Recurrence {
    /// The slots that are in use, each with its start and its next value.
    pub fn slots(&self) -> Vec<(usize, NodeId, NodeId)> {
        let slot = |at: usize| (at, self.inputs[at], self.inputs[SLOTS + at]);
        (0..self.used.into()).map(slot).collect()
    }

    pub fn again(&self) -> NodeId {
        self.inputs[2 * SLOTS]
    }

    /// What a turn works out.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.inputs.into_iter().skip(SLOTS)
    }

    /// The nodes of `kernel` that are its results, each with its slot.
    pub fn results(&self, kernel: &Kernel) -> Vec<(NodeId, usize)> {
        let result = |(at, node): (usize, &Node)| match *node {
            Node::Ended { of, slot } if of == *self => Some((NodeId::at(at), slot.into())),
            _ => None,
        };
        kernel.nodes.iter().enumerate().filter_map(result).collect()
    }
}

/// What `start` comes to, if `turn` is applied to it for as long as that says to go on.
pub fn iterate<'g, const N: usize>(
    start: [I<'g>; N],
    turn: impl FnOnce([I<'g>; N]) -> ([I<'g>; N], B<'g>),
) -> [I<'g>; N] {
    const { assert!(N <= SLOTS) };
    let graph = start[0].0.graph;
    let (next, again) = turn(std::array::from_fn(|slot| Int(graph.add(Node::Carried(slot as u8)))));
    let mut of = Recurrence { inputs: [graph.literal(0).id; _], used: N as u8 };
    for slot in 0..N {
        (of.inputs[slot], of.inputs[SLOTS + slot]) = (start[slot].0.id, next[slot].0.id);
    }
    of.inputs[2 * SLOTS] = again.0.id;
    std::array::from_fn(|slot| Int(graph.add(Node::Ended { of, slot: slot as u8 })))
}
