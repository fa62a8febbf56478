//! Builds expressions, sharing equal ones and folding constants as it goes.

use std::cell::RefCell;
use std::collections::HashMap;

use super::bounds::Bounds;
use super::kernel::reachable;
use super::op::{MAX_ARGS, Op};
use super::word::{Float, Int, Mask, flushed};
use super::{BufferId, Node, NodeId, Varies};

/// An arena of nodes. Each points only at earlier ones.
#[derive(Default)]
pub struct Graph {
    entries: RefCell<Vec<Entry>>,
    shared: RefCell<HashMap<Node, NodeId>>,
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    varies: Varies,
    bounds: Bounds,
    is_rough: bool,
}

/// A node together with its graph, so that arithmetic on it adds nodes.
#[derive(Clone, Copy)]
pub struct Val<'g> {
    pub graph: &'g Graph,
    pub id: NodeId,
}

/// A float in a graph.
pub type F<'g> = Float<Val<'g>>;
/// An integer in a graph.
pub type I<'g> = Int<Val<'g>>;
/// A truth value in a graph.
pub type B<'g> = Mask<Val<'g>>;

impl Graph {
    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    pub fn get(&self, id: NodeId) -> Val<'_> {
        Val { graph: self, id }
    }

    /// The node equal to `node`, which is added if there is none.
    pub fn add(&self, node: Node) -> Val<'_> {
        let found = self.shared.borrow().get(&node).copied();
        self.get(found.unwrap_or_else(|| {
            let id = self.fold(node).unwrap_or_else(|| self.push(node));
            self.shared.borrow_mut().insert(node, id);
            id
        }))
    }

    pub fn literal(&self, bits: u32) -> Val<'_> {
        self.add(Node::Literal(bits))
    }

    /// A constant that is never shared by value, so the graph has the same shape whatever it is.
    pub fn tuned(&self, bits: u32) -> Val<'_> {
        self.get(self.push(Node::Tuned(bits)))
    }

    pub fn float(&self, value: f32) -> F<'_> {
        Float(self.literal(flushed(value)))
    }

    pub fn tuned_float(&self, value: f32) -> F<'_> {
        Float(self.tuned(flushed(value)))
    }

    pub fn int(&self, value: u32) -> I<'_> {
        Int(self.literal(value))
    }

    pub fn truth(&self, value: bool) -> B<'_> {
        Mask(self.literal(u32::from(value).wrapping_neg()))
    }

    pub fn gather<'g>(&'g self, buffer: BufferId, index: I<'g>) -> Val<'g> {
        self.add(Node::Gather { buffer, index: index.0.id })
    }

    /// `roots` and all that they depend on, in order, not looking inside nodes that are `opaque`.
    pub fn reachable(&self, roots: impl IntoIterator<Item = NodeId>, opaque: impl Fn(Val) -> bool) -> Vec<NodeId> {
        reachable(roots, |id| (!opaque(self.get(id))).then(|| self.get(id).node()))
    }

    /// `root` with each node in `replaced` exchanged for its entry there. What is rebuilt is added to `replaced`.
    pub fn rewritten(&self, root: Val, replaced: &mut HashMap<NodeId, NodeId>) -> Val<'_> {
        for id in self.reachable([root.id], |value| replaced.contains_key(&value.id)) {
            if !replaced.contains_key(&id) {
                let node = self.get(id).node();
                let rebuilt = node.renamed(|input| replaced[&input], |buffer| buffer);
                replaced.insert(id, if rebuilt == node { id } else { self.add(rebuilt).id });
            }
        }
        self.get(replaced[&root.id])
    }

    fn push(&self, node: Node) -> NodeId {
        let varies = node.varies(|input| self.get(input).varies());
        let bounds = match node {
            Node::Literal(bits) | Node::Tuned(bits) => Bounds::exactly(f32::from_bits(bits)),
            Node::Apply { op, args, .. } => Bounds::after(op, args.map(|arg| self.get(arg).bounds())),
            _ => Bounds::ANY,
        };
        let is_rough = matches!(node, Node::Apply { op, args, .. }
            if op == Op::RootAndInverse || args.iter().any(|&arg| self.get(arg).is_rough()));
        let mut entries = self.entries.borrow_mut();
        entries.push(Entry { node, varies, bounds, is_rough });
        NodeId::at(entries.len() - 1)
    }

    /// A simpler node that has exactly the same bits, if there is one.
    fn fold(&self, node: Node) -> Option<NodeId> {
        const ONE: u32 = 1f32.to_bits();
        let Node::Apply { op, args, part } = node else { return None };
        let values = args.map(|arg| self.get(arg));
        if values.iter().all(|value| value.known().is_some()) {
            let bits = op.apply(values.map(|value| value.known().unwrap_or(0)))[usize::from(part)];
            let literal = values.iter().all(|value| value.literal().is_some());
            return Some(if literal { self.literal(bits) } else { self.tuned(bits) }.id);
        }
        let [a, b, c, ..] = args;
        Some(match (op, values[0].literal(), values[1].literal()) {
            (Op::Select, Some(0), _) => c,
            (Op::Select, Some(_), _) => b,
            (Op::Select, ..) if b == c => b,
            (Op::And | Op::Or, ..) if a == b => a,
            (Op::And | Op::Shl, Some(0), _) | (Op::Or, Some(u32::MAX), _) => a,
            (Op::And, _, Some(0)) | (Op::Or, _, Some(u32::MAX)) => b,
            (Op::And, Some(u32::MAX), _) | (Op::Or | Op::Xor | Op::IAdd, Some(0), _) | (Op::FMul, Some(ONE), _) => b,
            (Op::And, _, Some(u32::MAX))
            | (Op::Or | Op::Xor | Op::IAdd | Op::ISub | Op::Shl | Op::Shr, _, Some(0))
            | (Op::IMul | Op::UDiv, _, Some(1))
            | (Op::FMul | Op::FDiv, _, Some(ONE)) => a,
            (Op::FDiv, _, Some(bits)) if bits << 9 == 0 && (1.0 / f32::from_bits(bits)).is_normal() => {
                (Float(values[0]) * (1.0 / f32::from_bits(bits))).0.id
            }
            (Op::UDiv, _, Some(by)) if by.is_power_of_two() => (Int(values[0]) >> by.ilog2()).0.id,
            (Op::NotFinite, ..) if values[0].bounds().is_finite() => self.truth(false).0.id,
            _ => return None,
        })
    }
}

impl<'g> Val<'g> {
    /// Both results of `op`; a single result stands twice.
    pub fn apply(op: Op, args: &[Self]) -> [Self; 2] {
        let graph = args[0].graph;
        let args: [NodeId; MAX_ARGS] = std::array::from_fn(|i| args.get(i).unwrap_or(&args[0]).id);
        let first = graph.add(Node::Apply { op, args, part: 0 });
        [first, if op.arity().1 == 2 { graph.add(Node::Apply { op, args, part: 1 }) } else { first }]
    }

    fn entry(self) -> Entry {
        self.graph.entries.borrow()[self.id.index()]
    }

    pub fn node(self) -> Node {
        self.entry().node
    }

    pub fn varies(self) -> Varies {
        self.entry().varies
    }

    /// Where it lies, read as a float.
    pub fn bounds(self) -> Bounds {
        self.entry().bounds
    }

    /// Whether it is worked out from a root that is only nearly right, so that it has no exact value to keep.
    pub fn is_rough(self) -> bool {
        self.entry().is_rough
    }

    /// Its bits, if they are the same throughout a run.
    pub fn known(self) -> Option<u32> {
        match self.node() {
            Node::Literal(bits) | Node::Tuned(bits) => Some(bits),
            _ => None,
        }
    }

    /// Its bits, if no parameter can change them either.
    pub fn literal(self) -> Option<u32> {
        self.known().filter(|_| matches!(self.node(), Node::Literal(_)))
    }
}

impl<'g> F<'g> {
    pub fn known(self) -> Option<f32> {
        self.0.known().map(f32::from_bits)
    }

    pub fn bounds(self) -> Bounds {
        self.0.bounds()
    }

    /// Records a fact that analysis cannot see. It must hold wherever this node is used.
    pub fn assume(self, bounds: Bounds) -> Self {
        if self.known().is_none() {
            let entry = &mut self.0.graph.entries.borrow_mut()[self.0.id.index()];
            entry.bounds = entry.bounds.meet(bounds);
        }
        self
    }
}

impl B<'_> {
    pub fn known(self) -> Option<bool> {
        self.0.known().map(|bits| bits != 0)
    }
}

impl PartialEq for Val<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Val<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.id.fmt(f)
    }
}
