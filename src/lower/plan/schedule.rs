//! Fuses the tasks of a phase into as few kernels as their reads allow, and places what they store.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Draft, Resource, Storage, Task};
use crate::ir::graph::Graph;
use crate::ir::{Action, Buffer, BufferId, Domain, Effect, Node};

/// The last kernel of a phase to read a buffer, and whether that one reads other lanes of it.
#[derive(Clone, Copy)]
struct LastRead {
    kernel: usize,
    remote: bool,
}

impl LastRead {
    /// Whether `kernel` may overwrite the buffer.
    fn allows_write_in(self, kernel: usize) -> bool {
        self.kernel < kernel || (self.kernel == kernel && !self.remote)
    }
}

impl Storage {
    /// The producers that `task` needs directly. Measures count only if they are being scheduled.
    fn needs(&self, graph: &Graph, task: &Task, measures: bool) -> BTreeSet<usize> {
        let resource = |node: Node| match node {
            Node::Global(global) => [measures.then_some(Resource::Global(global)), Some(Resource::Interim(global))],
            _ => [node.buffer().map(Resource::Buffer), node.buffer().map(Resource::Accumulator)],
        };
        task.nodes(graph)
            .flat_map(resource)
            .flatten()
            .filter_map(|it| self.made_by.get(&it))
            .flatten()
            .copied()
            .collect()
    }

    /// The producers of the measures that `tasks` read.
    pub(super) fn measures_read_by<'t>(&self, graph: &Graph, tasks: impl Iterator<Item = &'t Task>) -> BTreeSet<usize> {
        let read = tasks.flat_map(|task| task.nodes(graph)).filter_map(|node| match node {
            Node::Global(global) => self.made_by.get(&Resource::Global(global)),
            _ => None,
        });
        read.flatten().copied().collect()
    }

    /// The passes for `tasks`, the producers in `wanted`, and whatever those need.
    pub(super) fn schedule(&mut self, graph: &Graph, tasks: Vec<Task>, wanted: BTreeSet<usize>) -> Vec<Draft> {
        let mut kernels = self.fuse(graph, tasks, wanted);
        let mut last_reads: BTreeMap<BufferId, LastRead> = BTreeMap::new();
        for (kernel, task) in kernels.iter().enumerate() {
            let searched =
                |node: Node| self.searches.get(&node).into_iter().flat_map(|(_, columns)| columns.iter().copied());
            for (node, buffer) in
                task.nodes(graph).flat_map(|node| searched(node).chain(node.buffer()).map(move |it| (node, it)))
            {
                let last = last_reads.entry(buffer).or_insert(LastRead { kernel, remote: false });
                let remote = (last.kernel == kernel && last.remote) || !matches!(node, Node::Load(_));
                *last = LastRead { kernel, remote };
            }
        }
        self.clear_accumulators(graph, &mut kernels, &last_reads);
        self.place(kernels, &last_reads)
    }

    /// Merges tasks of one domain whose inputs are ready at the same time.
    fn fuse(&self, graph: &Graph, tasks: Vec<Task>, wanted: BTreeSet<usize>) -> Vec<Task> {
        let measures = !wanted.is_empty();
        let stage = tasks.first().map_or("measure", |task| task.stage);
        let tasks = tasks.into_iter().filter(|task| task.all_effects().next().is_some());
        let tasks: Vec<_> = tasks.map(|task| (self.needs(graph, &task, measures), task)).collect();
        let mut pending: Vec<usize> = tasks.iter().flat_map(|(needs, _)| needs).chain(&wanted).copied().collect();
        let mut producers: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        while let Some(producer) = pending.pop() {
            producers.entry(producer).or_insert_with(|| {
                let needs = self.needs(graph, &self.producers[producer], measures);
                pending.extend(&needs);
                needs
            });
        }

        let mut levels = HashMap::new();
        let mut level = |needs: &BTreeSet<usize>| level_after(needs, &producers, &mut levels);
        let made = producers.iter().map(|(&id, needs)| (level(needs), Task { stage, ..self.producers[id].clone() }));
        let mut all: Vec<(usize, Task)> = made.collect();
        all.extend(tasks.into_iter().map(|(needs, task)| (level(&needs), task)));
        let last = all.iter().map(|(level, _)| *level).max().unwrap_or(0);

        let mut kernels: Vec<Vec<Task>> = Vec::new();
        for (level, mut task) in all {
            // Producers must not run over the newborn.
            let level = if task.loops.iter().any(|repeat| repeat.bears.is_some()) { last } else { level };
            kernels.resize_with(kernels.len().max(level + 1), Vec::new);
            match kernels[level].iter_mut().find(|kernel| kernel.domain == task.domain) {
                Some(kernel) => {
                    kernel.effects.append(&mut task.effects);
                    kernel.loops.append(&mut task.loops);
                }
                None => kernels[level].push(task),
            }
        }
        kernels.concat()
    }

    /// Zeroes each accumulator in the first kernel of its shape that may overwrite it.
    fn clear_accumulators(&self, graph: &Graph, kernels: &mut Vec<Task>, last_reads: &BTreeMap<BufferId, LastRead>) {
        for (&buffer, last) in last_reads.iter().filter(|(buffer, _)| self.accumulators.contains(buffer)) {
            let Buffer::Grid(shape) = self.buffers[buffer.index()] else { continue };
            let (stage, domain) = (kernels[last.kernel].stage, Domain::Grid(shape));
            let fits = |at: &usize| kernels[*at].domain == domain && last.allows_write_in(*at);
            let at = (0..kernels.len()).find(fits).unwrap_or(kernels.len());
            if at == kernels.len() {
                kernels.push(Task::new(stage, domain, Vec::new()));
            }
            kernels[at].effects.push(Effect::Store { buffer, value: graph.literal(0).id });
        }
    }

    /// Stores in place where nothing still reads the old contents. Otherwise a spare takes the new ones.
    fn place(&mut self, kernels: Vec<Task>, last_reads: &BTreeMap<BufferId, LastRead>) -> Vec<Draft> {
        let may_write =
            |buffer: BufferId, kernel: usize| last_reads.get(&buffer).is_none_or(|it| it.allows_write_in(kernel));
        let (mut drafts, mut swaps) = (Vec::new(), Vec::new());
        let mut stand_ins: HashMap<BufferId, BufferId> = HashMap::new();
        let mut busy: HashSet<BufferId> = HashSet::new();
        for (at, mut task) in kernels.into_iter().enumerate() {
            let reads = stand_ins.clone();
            stand_ins.retain(|stand_in, spare| !may_write(*stand_in, at) || !busy.remove(spare));
            for effect in &mut task.effects {
                let Effect::Store { buffer, .. } = effect else { continue };
                let temporary = self.made_by.contains_key(&Resource::Buffer(*buffer));
                if temporary || !may_write(*buffer, at) {
                    let spare = self.spare_like(*buffer, &busy);
                    busy.insert(spare);
                    if temporary {
                        stand_ins.insert(*buffer, spare);
                    } else {
                        swaps.push(Draft::Ready(task.stage, Action::Swap(*buffer, spare)));
                        // The newborn must be in the buffer that ends up holding the column.
                        for effect in task.loops.iter_mut().flat_map(|repeat| &mut repeat.effects) {
                            match effect {
                                Effect::Store { buffer: column, .. } if column == buffer => *column = spare,
                                _ => {}
                            }
                        }
                    }
                    *buffer = spare;
                }
            }
            drafts.push(Draft::Kernel { task, reads });
        }
        drafts.append(&mut swaps);
        drafts
    }

    fn spare_like(&mut self, model: BufferId, busy: &HashSet<BufferId>) -> BufferId {
        let kind = self.buffers[model.index()].clone();
        let free = self.spares.iter().find(|spare| self.buffers[spare.index()] == kind && !busy.contains(spare));
        free.copied().unwrap_or_else(|| {
            let spare = self.buffer(kind);
            self.spares.push(spare);
            spare
        })
    }
}

/// How many kernels must run one after another before all of `needs` are made.
fn level_after(
    needs: &BTreeSet<usize>,
    producers: &BTreeMap<usize, BTreeSet<usize>>,
    levels: &mut HashMap<usize, usize>,
) -> usize {
    let after = |need: &usize| {
        let level = levels.get(need).copied().unwrap_or_else(|| level_after(&producers[need], producers, levels));
        levels.insert(*need, level);
        level + 1
    };
    needs.iter().map(after).max().unwrap_or(0)
}
