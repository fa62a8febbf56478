//! Cuts what varies by pair or by turn out of a kernel, as code of its own over a task's private arrays.

use std::collections::HashMap;

use super::code::{Code, Setting};
use crate::ir::{BufferId, Domain, Effect, Kernel, Node, NodeId, PoolId, Varies};

pub struct Cutter<'k> {
    pub kernel: &'k Kernel,
    pub varies: &'k [Varies],
    pub setting: &'k Setting,
    /// How many arrays it has handed out.
    pub arrays: usize,
}

impl Cutter<'_> {
    pub fn array(&mut self) -> BufferId {
        self.arrays += 1;
        BufferId::at(self.setting.buffers + self.arrays - 1)
    }

    pub fn axes(&self, pool: PoolId) -> usize {
        self.setting.pools[pool.index()].position.len()
    }

    pub fn array_for_each_axis(&mut self, pool: PoolId) -> Vec<BufferId> {
        (0..self.axes(pool)).map(|_| self.array()).collect()
    }

    /// Whether a node must be read from the lane, being neither a constant nor cut out.
    pub fn is_of_lane(&self, id: NodeId) -> bool {
        let is_constant = matches!(self.kernel.nodes[id.index()], Node::Literal(_) | Node::Tuned(_) | Node::Global(_));
        self.varies[id.index()] < Varies::ByPair && !is_constant
    }

    /// Code that leaves each of `outputs` in its array. It starts from `given`, whose nodes may read the first.
    pub fn code(&self, outputs: &[(NodeId, BufferId)], given: &[(NodeId, Node)], first: Node) -> Code {
        let given: HashMap<NodeId, Node> = given.iter().copied().collect();
        let ids = self.kernel.reachable(outputs.iter().map(|output| output.0), |id| given.contains_key(&id));
        let local = |id: NodeId| NodeId::at(1 + ids.partition_point(|&other| other < id));
        let node = |id: &NodeId| match given.get(id) {
            Some(node) => *node,
            None => self.kernel.nodes[id.index()].renamed(local, |buffer| buffer),
        };
        let nodes = [first].into_iter().chain(ids.iter().map(node)).collect();
        let effects = outputs.iter().map(|&(id, buffer)| Effect::Store { buffer, value: local(id) }).collect();
        let kernel = Kernel { domain: Domain::Once, nodes, effects, loops: Vec::new() };
        // Private arrays are always in the cache.
        Code { streams: Vec::new(), ..Code::new(&kernel, self.setting) }
    }
}
