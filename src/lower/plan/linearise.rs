//! Copies each kernel out of the graph. What changes only once a step is hoisted into `Once` kernels.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Draft, Storage, Task};
use crate::ir::graph::{Graph, Val};
use crate::ir::word::Int;
use crate::ir::{Action, BufferId, Domain, Effect, GlobalId, Kernel, Loop, Node, NodeId, Pass, Plan, Varies};

fn is_hoisted(value: Val) -> bool {
    value.varies() == Varies::ByStep
}

/// The drafts so far, each with how often it runs, and where effects for the single lane can still go.
#[derive(Default)]
struct Timeline {
    drafts: Vec<(Draft, u32)>,
    /// The place of the last `Once` kernel.
    once: usize,
    /// The globals that have been reduced into since then.
    fresh: HashSet<GlobalId>,
}

impl Timeline {
    fn begin_once(&mut self) {
        self.once = self.drafts.len();
        self.drafts
            .push((Draft::Kernel { task: Task::new("globals", Domain::Once, Vec::new()), reads: HashMap::new() }, 1));
        self.fresh.clear();
    }

    /// Adds an effect to the last `Once` kernel, or to a new one if its inputs came later.
    fn add_once(&mut self, graph: &Graph, effect: Effect) {
        let inputs = graph.reachable(effect.inputs(), |_| false);
        if inputs.into_iter().any(|id| matches!(graph.get(id).node(), Node::Global(it) if self.fresh.contains(&it))) {
            self.begin_once();
        }
        self.add_at(self.once, effect);
    }

    fn add_at(&mut self, at: usize, effect: Effect) {
        if let (Draft::Kernel { task, .. }, _) = &mut self.drafts[at] {
            task.effects.push(effect);
        }
    }
}

impl Storage {
    pub(super) fn linearise(&mut self, graph: &Graph, plan: Plan, drafts: Vec<(Draft, u32)>) -> Vec<Pass> {
        let (mut timeline, begun) = (Timeline::default(), Int(graph.add(Node::Global(GlobalId::NEXT_STEP))));
        timeline.begin_once();
        timeline.add_at(0, Effect::Set { global: GlobalId::STEP, value: begun.0.id });
        if plan == Plan::Step {
            timeline.add_at(0, Effect::Set { global: GlobalId::NEXT_STEP, value: (begun + 1).0.id });
        }
        let (mut ready, mut tallies) = (HashSet::new(), BTreeSet::new());
        for (draft, every) in drafts {
            match &draft {
                Draft::Checkpoint => timeline.begin_once(),
                Draft::Kernel { task, .. } if task.domain == Domain::Once => {
                    task.effects.iter().for_each(|effect| timeline.add_once(graph, effect.clone()));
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
                    timeline.drafts.push((draft, every));
                }
                Draft::Ready(..) => timeline.drafts.push((draft, every)),
            }
        }
        tallies.into_iter().for_each(|global| timeline.add_at(0, Effect::Set { global, value: graph.literal(0).id }));
        let finish = |(at, (draft, every)): (usize, (Draft, u32))| match draft {
            Draft::Ready(stage, action) => Some(Pass { stage, every, action }),
            Draft::Kernel { task, reads } => {
                Some(Pass { stage: task.stage, every, action: Action::Run(self.kernel(graph, &task, &reads, at == 0)) })
            }
            Draft::Checkpoint => None,
        };
        timeline.drafts.into_iter().enumerate().filter_map(finish).collect()
    }

    fn kernel(&self, graph: &Graph, task: &Task, reads: &HashMap<BufferId, BufferId>, opening: bool) -> Kernel {
        let hoisted = |value: Val| task.domain != Domain::Once && is_hoisted(value);
        let ids = in_sweeps(graph, graph.reachable(task.roots(), hoisted));
        let places: HashMap<NodeId, NodeId> = ids.iter().copied().zip((0..).map(NodeId)).collect();
        let local = |id: NodeId| places[&id];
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
            loops: task
                .loops
                .iter()
                .map(|it| Loop { times: local(it.times), bears: it.bears, effects: effects(&it.effects) })
                .collect(),
        }
    }
}

/// Reorders nodes so that folds over one search stand side by side, unless one needs another's result.
fn in_sweeps(graph: &Graph, mut ids: Vec<NodeId>) -> Vec<NodeId> {
    let mut depths: HashMap<NodeId, usize> = HashMap::new();
    for &id in &ids {
        let node = graph.get(id).node();
        let deepest = node.inputs().iter().filter_map(|input| depths.get(input)).max().copied().unwrap_or(0);
        depths.insert(id, deepest + usize::from(matches!(node, Node::Fold(_))));
    }
    ids.sort_by_key(|&id| {
        let sweep = if let Node::Fold(fold) = graph.get(id).node() { fold.search().0 } else { u32::MAX };
        // A literal may first have been met as the value of a param, so its place must not depend on when that was.
        (depths[&id], sweep, graph.get(id).literal().map_or(u64::MAX, u64::from), id)
    });
    ids
}
