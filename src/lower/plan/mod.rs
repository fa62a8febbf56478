//! Turns effects over the graph into the passes of a plan.
//!
//! Lowering states what is to happen as [`Task`]s, in phases. [`schedule`] fuses tasks into kernels and
//! gives temporary grids their memory. [`linearise`] moves what changes only once a step out of the
//! kernels, and gives each kernel its own list of nodes.

mod linearise;
mod schedule;
mod sorting;

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ir::graph::{Graph, I, Val};
use crate::ir::{
    Action, Buffer, BufferId, Domain, Effect, GlobalId, Loop, Merge, Node, NodeId, Pass, Plan, Pool, PoolId, Shape,
    Tally,
};

/// Effects that must be in one kernel.
#[derive(Clone, Debug)]
pub struct Task {
    pub stage: &'static str,
    pub domain: Domain,
    pub effects: Vec<Effect>,
    pub loops: Vec<Loop>,
}

impl Task {
    pub fn new(stage: &'static str, domain: Domain, effects: Vec<Effect>) -> Self {
        Self { stage, domain, effects, loops: Vec::new() }
    }

    fn all_effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().chain(self.loops.iter().flat_map(|repeat| &repeat.effects))
    }

    fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.all_effects().flat_map(Effect::inputs).chain(self.loops.iter().map(|repeat| repeat.times))
    }

    /// Every node that it needs.
    fn nodes<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = Node> + use<'g> {
        graph.reachable(self.roots(), |_| false).into_iter().map(|id| graph.get(id).node())
    }
}

/// A part of a plan, which sees all that earlier parts did.
///
/// It runs on steps `every - 1`, `2 * every - 1` and so on.
pub enum Phase {
    /// Tasks that all read the state as the phase began.
    Tasks { tasks: Vec<Task>, every: u32 },
    /// Tasks that run one after another, and again for as long as they leave the tally `unsettled` above zero.
    Rounds { tasks: Vec<Task>, unsettled: GlobalId, every: u32 },
    /// Sorts a pool for locality, unless a search has it sorted as often.
    Tidy { pool: PoolId, every: u32 },
    /// Halts here if the run has been stopped.
    Checkpoint,
}

impl Phase {
    pub fn of(tasks: Vec<Task>) -> Self {
        Self::Tasks { tasks, every: 1 }
    }

    pub fn tasks_mut(&mut self) -> &mut [Task] {
        match self {
            Self::Tasks { tasks, .. } | Self::Rounds { tasks, .. } => tasks,
            Self::Tidy { .. } | Self::Checkpoint => &mut [],
        }
    }
}

/// Something that a task makes on demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    /// A stand-in, which is given memory for as long as it is read.
    Buffer(BufferId),
    Accumulator(BufferId),
    /// A measure, which is taken as the plan begins.
    Global(GlobalId),
    /// A tally that is taken in the phase that reads it.
    Interim(GlobalId),
}

/// The buffers and globals of a program in the making.
pub struct Storage {
    pub buffers: Vec<Buffer>,
    pub globals: Vec<u32>,
    /// Tasks that run only if something reads what they make.
    producers: Vec<Task>,
    made_by: HashMap<Resource, Vec<usize>>,
    /// The stand-in buffer for each node that is read from other lanes.
    materialised: HashMap<(NodeId, Domain), BufferId>,
    /// Buffers that are scattered into, and so must be zero again once they have been read.
    accumulators: HashSet<BufferId>,
    /// Buffers that hold nothing from one phase to the next.
    spares: Vec<BufferId>,
    /// How far each search reaches, and the columns that it reads without naming them.
    searches: HashMap<Node, (u32, Vec<BufferId>)>,
    /// The global that carries each once-a-step value to the kernels.
    hoisted: HashMap<NodeId, GlobalId>,
}

impl Storage {
    pub fn new() -> Self {
        Self {
            buffers: Vec::new(),
            globals: vec![0; GlobalId::FIXED],
            producers: Vec::new(),
            made_by: HashMap::new(),
            materialised: HashMap::new(),
            accumulators: HashSet::new(),
            spares: Vec::new(),
            searches: HashMap::new(),
            hoisted: HashMap::new(),
        }
    }

    pub fn buffer(&mut self, buffer: Buffer) -> BufferId {
        self.buffers.push(buffer);
        BufferId::at(self.buffers.len() - 1)
    }

    pub fn global(&mut self, start: u32) -> GlobalId {
        self.globals.push(start);
        GlobalId::at(self.globals.len() - 1)
    }

    /// A sum that starts from zero in each run of a plan.
    pub fn sum(&mut self) -> Tally {
        Tally::Sum { low: self.global(0), high: self.global(0) }
    }

    pub fn note_search(&mut self, search: Val, columns: Vec<BufferId>, reach: u32) {
        self.searches.insert(search.node(), (reach, columns));
    }

    /// A grid to scatter into, which the phase that reads it also clears.
    pub fn accumulator(&mut self, shape: Shape) -> BufferId {
        let id = self.buffer(Buffer::Grid(shape));
        self.accumulators.insert(id);
        id
    }

    /// Has the lanes of each source merge an amount at an index of an accumulator, in any phase that reads that.
    pub fn scatter(&mut self, buffer: BufferId, merge: Merge, sources: &[(Domain, I, I)]) {
        let results: Vec<_> = [buffer].into_iter().chain(merge.high()).map(Resource::Accumulator).collect();
        for &(domain, index, amount) in sources {
            let scatter = Effect::Scatter { buffer, merge, index: index.0.id, amount: amount.0.id };
            self.produce(&results, Task::new("", domain, vec![scatter]));
        }
    }

    pub fn produce(&mut self, results: &[Resource], task: Task) {
        results.iter().for_each(|&result| self.made_by.entry(result).or_default().push(self.producers.len()));
        self.producers.push(task);
    }

    /// A buffer that holds `value` for every lane of `domain`, so that other lanes can read it.
    pub fn materialise(&mut self, value: Val, domain: Domain) -> BufferId {
        if let Node::Load(buffer) = value.node() { buffer } else { self.materialise_checked(value, domain, Vec::new()) }
    }

    /// Likewise, with the faults that working it out can meet.
    pub fn materialise_checked(&mut self, value: Val, domain: Domain, mut checks: Vec<Effect>) -> BufferId {
        if let Some(&buffer) = self.materialised.get(&(value.id, domain)) {
            return buffer;
        }
        let buffer = self.buffer(match domain {
            Domain::Particles(pool) => Buffer::Column(pool),
            Domain::Grid(shape) => Buffer::Grid(shape),
            Domain::Once => Buffer::Grid(Shape::new(1, 1)),
        });
        checks.push(Effect::Store { buffer, value: value.id });
        self.produce(&[Resource::Buffer(buffer)], Task::new("", domain, checks));
        self.materialised.insert((value.id, domain), buffer);
        buffer
    }

    /// The passes that carry out `phases`, after any measures that they read.
    pub fn plan(&mut self, graph: &Graph, plan: Plan, phases: Vec<Phase>, pools: &[Pool]) -> Vec<Pass> {
        let mut parts: Vec<(Vec<Draft>, u32)> = Vec::new();
        for phase in phases {
            parts.push(match phase {
                Phase::Tasks { tasks, every } => (self.schedule(graph, tasks, BTreeSet::new()), every),
                Phase::Rounds { tasks, unsettled, every } => {
                    let mut drafts: Vec<Draft> =
                        tasks.into_iter().flat_map(|task| self.schedule(graph, vec![task], BTreeSet::new())).collect();
                    drafts.push(Draft::Ready("react", Action::Again { unsettled, back: drafts.len() }));
                    (drafts, every)
                }
                Phase::Tidy { pool, every } => (vec![Draft::Ready("sort", Action::Sort { pool, reach: None })], every),
                Phase::Checkpoint => (vec![Draft::Checkpoint], 1),
            });
        }
        let measures =
            self.measures_read_by(graph, parts.iter().flat_map(|(drafts, _)| drafts).filter_map(Draft::task));
        let mut measures = self.schedule(graph, Vec::new(), measures);
        // Whatever is hoisted from measures must have somewhere to go that is not in the middle of a repeated part.
        measures.extend((!measures.is_empty()).then_some(Draft::Checkpoint));
        parts.insert(0, (measures, 1));
        let drafts = self.with_sorts(graph, parts, pools);
        self.linearise(graph, plan, drafts)
    }
}

/// A pass whose kernel, if it has one, still lives in the graph.
enum Draft {
    Kernel {
        task: Task,
        /// The real buffer behind each stand-in that it reads.
        reads: HashMap<BufferId, BufferId>,
    },
    /// Its stage, and what it does.
    Ready(&'static str, Action),
    /// A new `Once` kernel.
    Checkpoint,
}

impl Draft {
    fn task(&self) -> Option<&Task> {
        if let Self::Kernel { task, .. } = self { Some(task) } else { None }
    }
}
