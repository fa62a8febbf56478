//! Searches: how a lane looks at the particles around it.
//!
//! A [`Search`] node stands for each neighbour in turn. Nodes that depend on it vary by pair, and a [`Fold`]
//! brings them back to one value for the lane. The pool must have been sorted since it last moved.

use std::ops::Range;

use super::formulas::{hash, uniform};
use super::maths::{direction, root_and_inverse};
use super::word::{Float, Int, Word};
use super::{Kernel, Node, NodeId, PoolId, Space};

/// The terms of a [`FoldKind::Sum`] are under 2 to this power in size, so that 1,024 of them fit a word.
pub const TERM_BITS: u32 = 21;

/// What a search is given: an integer that no neighbour's offset exceeds, the limit, the lane's identity, and the
/// point. In a plane, the point's last coordinate stands twice.
pub type Inputs<T> = [T; 3 + Space::MAX_AXES];

/// The particles of a pool whose offset from a point has a [`square`] of at most a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Search {
    pub pool: PoolId,
    /// Whether the lanes are that pool's own, so that each must pass over itself.
    pub among_itself: bool,
    pub inputs: Inputs<NodeId>,
}

/// What a search knows of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PairPart {
    /// From the point to the neighbour along an axis, in quanta, as a float. See also [`twin_offset`].
    Offset(u8),
    /// The neighbour's lane.
    Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldKind {
    /// The low and high words of the sum of signed terms.
    Sum,
    /// The unsigned maximum, or zero.
    Max,
    /// The term, the tie-break and the lane of the neighbour for which those two are highest, or zeros.
    Best,
}

/// One word of the result of folding a term over a lane's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub kind: FoldKind,
    pub part: u8,
    /// The search, a mask of the lanes that want the result (others may get anything), the term and the tie-break.
    pub inputs: [NodeId; 4],
}

impl Fold {
    pub fn search(&self) -> NodeId {
        self.inputs[0]
    }

    pub fn wanted(&self) -> NodeId {
        self.inputs[1]
    }

    pub fn terms(&self) -> [NodeId; 2] {
        [self.inputs[2], self.inputs[3]]
    }
}

/// Folds that share one pass over the neighbours.
pub struct Sweep {
    pub search: Search,
    /// The nodes that it gives.
    pub nodes: Range<usize>,
    /// Each distinct fold, with the node for each part of it that is used.
    pub folds: Vec<(Fold, [Option<NodeId>; 3])>,
}

impl Kernel {
    /// The sweep that begins at node `first`, if that is a fold. Lowering puts the folds of a sweep side by side.
    pub fn sweep(&self, first: usize) -> Option<Sweep> {
        let Node::Fold(opening) = self.nodes[first] else { return None };
        let Node::Search(search) = self.nodes[opening.search().index()] else { return None };
        let mut sweep = Sweep { search, nodes: first..first, folds: Vec::new() };
        for node in &self.nodes[first..] {
            let Node::Fold(fold) = *node else { break };
            if fold.search() != opening.search() || fold.inputs.iter().any(|input| input.index() >= first) {
                break;
            }
            let whole = Fold { part: 0, ..fold };
            let known = sweep.folds.iter().position(|(it, _)| *it == whole).unwrap_or(sweep.folds.len());
            sweep.folds.resize(sweep.folds.len().max(known + 1), (whole, [None; 3]));
            sweep.folds[known].1[usize::from(fold.part)] = Some(NodeId::at(sweep.nodes.end));
            sweep.nodes.end += 1;
        }
        Some(sweep)
    }
}

/// `to - from`, the short way round a ring. The reverse is always exactly its opposite.
#[inline(always)]
pub fn separation<W: Word>(from: Int<W>, to: Int<W>, extent: Int<W>) -> Int<W> {
    let (apart, half) = (to - from, extent >> 1);
    apart - half.lt(apart).select(extent, 0) + (apart + half).lt(0).select(extent, 0)
}

#[inline(always)]
pub fn squared<W: Word>(x: Float<W>, y: Float<W>) -> Float<W> {
    y.mul_add(y, x * x)
}

/// The square of an offset along two axes or more.
#[inline(always)]
pub fn square<W: Word>(offset: &[Float<W>]) -> Float<W> {
    let mut sum = squared(offset[0], offset[1]);
    for &part in &offset[2..] {
        sum = part.mul_add(part, sum);
    }
    sum
}

/// The offset between two particles at one point, in place of zero. It has a hashed direction, opposite for the
/// two. It is so short that its square is zero, and times the inverse root of zero it has length 1.
pub fn twin_offset<W: Word>(own: Int<W>, other: Int<W>, axes: usize) -> Vec<Float<W>> {
    let (lower, length) = (own.umin(other), 1.0 / root_and_inverse(Float::new(0.0)).1.get());
    let bits = hash(hash(lower, own.like(0x9e37_79b9)), own + other);
    let (x, y) = direction(uniform(bits) * 360.0);
    let length = own.equals(lower).select(x.like(length), -length);
    if axes == 2 {
        return vec![x * length, y * length];
    }
    let z = uniform(hash(bits, lower)).mul_add(2.0, -1.0);
    let across = root_and_inverse(z.mul_add(-z, 1.0)).0 * length;
    vec![x * across, y * across, z * length]
}
