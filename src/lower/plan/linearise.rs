//! Copies each kernel out of the graph. What changes only once a step is hoisted into `Once` kernels.

use std::collections::{HashMap, HashSet};

use super::{Draft, Storage, Task};
use crate::ir::graph::{Graph, Val};
use crate::ir::word::Int;
use crate::ir::{Action, BufferId, Domain, Effect, GlobalId, Kernel, Loop, Node, NodeId, Pass, Plan, Varies};

fn is_hoisted(value: Val) -> bool {
    value.varies() == Varies::ByStep
}

/// The drafts so far, and where effects for the single lane can still go.
struct Timeline {
    drafts: Vec<Draft>,
    /// The place of the last `Once` kernel.
    once: usize,
    /// The globals that have been reduced into since then.
    fresh: HashSet<GlobalId>,
}

impl Timeline {
    /// Adds an effect to the last `Once` kernel, or to a new one if its inputs came later.
    fn add_once(&mut self, graph: &Graph, effect: Effect) {
        let task = Task::new("globals", Domain::Once, vec![effect]);
        let too_early = task.nodes(graph).any(|node| matches!(node, Node::Global(it) if self.fresh.contains(&it)));
        match &mut self.drafts[self.once] {
            Draft::Kernel { task: once, .. } if !too_early => once.effects.extend(task.effects),
            _ => {
                self.once = self.drafts.len();
                self.drafts.push(Draft::Kernel { task, reads: HashMap::new() });
                self.fresh.clear();
            }
        }
    }
}

impl Storage {
    pub(super) fn linearise(&mut self, graph: &Graph, plan: Plan, drafts: Vec<Draft>) -> Vec<Pass> {
        let begun = Int(graph.add(Node::Global(GlobalId::NEXT_STEP)));
        let mut opening = vec![Effect::Set { global: GlobalId::STEP, value: begun.0.id }];
        if plan == Plan::Step {
            opening.push(Effect::Set { global: GlobalId::NEXT_STEP, value: (begun + 1).0.id });
        }
        let opening = Draft::Kernel { task: Task::new("globals", Domain::Once, opening), reads: HashMap::new() };
        let mut timeline = Timeline { drafts: vec![opening], once: 0, fresh: HashSet::new() };
        let (mut ready, mut tallies) = (HashSet::new(), Vec::new());
        for draft in drafts {
            match &draft {
                Draft::Kernel { task, .. } if task.domain == Domain::Once => {
                    task.effects.iter().for_each(|effect| timeline.add_once(graph, effect.clone()));
                    continue;
                }
                Draft::Kernel { task, .. } => {
                    let nodes = graph.reachable(task.roots(), is_hoisted).into_iter();
                    for value in nodes.filter(|&id| is_hoisted(graph.get(id)) && ready.insert(id)) {
                        let global = self.hoisted.get(&value).copied().unwrap_or_else(|| self.global(0));
                        self.hoisted.insert(value, global);
                        timeline.add_once(graph, Effect::Set { global, value });
                    }
                    for effect in task.all_effects() {
                        if let Effect::Reduce { into, .. } = effect {
                            timeline.fresh.extend(into.globals());
                            tallies.extend(into.globals());
                        }
                    }
                }
                Draft::Ready(_) => {}
            }
            timeline.drafts.push(draft);
        }
        tallies.sort();
        tallies.dedup();
        if let Draft::Kernel { task, .. } = &mut timeline.drafts[0] {
            task.effects.extend(tallies.into_iter().map(|global| Effect::Set { global, value: graph.literal(0).id }));
        }
        let finish = |(at, draft): (usize, Draft)| match draft {
            Draft::Ready(pass) => pass,
            Draft::Kernel { task, reads } => {
                Pass { stage: task.stage, every: 1, action: Action::Run(self.kernel(graph, &task, &reads, at == 0)) }
            }
        };
        timeline.drafts.into_iter().enumerate().map(finish).collect()
    }

    fn kernel(&self, graph: &Graph, task: &Task, reads: &HashMap<BufferId, BufferId>, opening: bool) -> Kernel {
        let hoisted = |value: Val| task.domain != Domain::Once && is_hoisted(value);
        let ids = graph.reachable(task.roots(), hoisted);
        let local = |id: NodeId| NodeId::at(ids.partition_point(|&earlier| earlier < id));
        let node = |&id: &NodeId| match graph.get(id).node() {
            _ if hoisted(graph.get(id)) => Node::Global(self.hoisted[&id]),
            // The opening kernel is the one that sets the step, so it must read what it is about to set.
            Node::Global(GlobalId::STEP) if opening => Node::Global(GlobalId::NEXT_STEP),
            node => node.renamed(local, |buffer| reads.get(&buffer).copied().unwrap_or(buffer)),
        };
        let effects = |effects: &[Effect]| {
            // Of several stops on one condition, only the first could ever be reported.
            let mut watched = HashSet::new();
            let needed = effects.iter().filter(|it| !matches!(it, Effect::Stop { when, .. } if !watched.insert(*when)));
            needed.map(|effect| effect.renamed(local)).collect()
        };
        Kernel {
            domain: task.domain,
            nodes: ids.iter().map(node).collect(),
            effects: effects(&task.effects),
            loops: task.loops.iter().map(|it| Loop { times: local(it.times), effects: effects(&it.effects) }).collect(),
        }
    }
}
