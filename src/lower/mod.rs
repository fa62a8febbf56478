//! Checks the types of a scenario and lowers it to a program, in one walk over its outline.
//!
//! Expressions evaluate to [`value::Value`]s made of graph nodes, so constants fold as they go. Rules
//! become effects, and [`plan`] arranges those into passes. After a fault the walk goes on with the next
//! statement, so that one run reports as much as it can.

pub mod builtins;
mod cells;
mod deposit;
mod dimensions;
mod expr;
mod files;
mod forces;
mod imprint;
mod index;
mod links;
mod names;
mod number;
mod offspring;
mod operators;
mod origins;
mod overlay;
mod pairs;
mod particle;
mod picture;
mod plan;
mod pool;
mod reactions;
mod readouts;
mod roster;
mod rough;
mod rules;
mod scope;
mod species;
mod start;
mod substrate;
mod sums;
mod value;
mod world;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use names::{BUILT_IN, WORDS};
pub use picture::{ANGLES, FPS, MAX_SIDE, fps_rule};
use plan::{Phase, Storage, Task};
use scope::{Role, Scope};
pub use value::Type;

use crate::check::{Definition, Outline, listed, suggestion};
use crate::diagnostic::{Problem, Sources, Span};
use crate::ir::graph::{Graph, I};
use crate::ir::{BufferId, Domain, Effect, NodeId, Plan, Pool, PoolId, Program, Tally};
use crate::model::Model;
use crate::param::Param;
use crate::syntax::ast::{Declaration, Expr, Name};

/// The most steps in a run. It leaves room to add to `step` and stay exact.
pub const MAX_STEPS: u32 = 2_000_000_000;
/// Particles drift out of order slowly, so they are sorted only this often.
const SORT_EVERY: u32 = 32;
/// The newborn are out of order at once, and the dead take up lanes.
const SORT_EVERY_WITH_BIRTHS: u32 = 8;

/// Marks a fault that has already been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub type Lowered<T> = Result<T, Failed>;

/// What the caller puts in place of the file's own values.
#[derive(Default)]
pub struct Overrides {
    /// What paths are relative to.
    pub folder: std::path::PathBuf,
    pub params: Vec<(Name, Expr)>,
    pub seed: Option<u64>,
    pub frames: Option<u32>,
    pub every: Option<u32>,
    pub skip: Option<u32>,
    pub fps: Option<f64>,
    pub size: Option<[u32; 2]>,
    pub deep: bool,
    pub orbit: [f64; 2],
    /// Whether the particles may come from a run under other rules, and so be of any number.
    pub recounts: bool,
}

/// All that is known so far about one scenario.
pub struct Lowering<'g> {
    graph: &'g Graph,
    sources: &'g Sources,
    outline: &'g Outline<'g>,
    overrides: &'g Overrides,
    problems: Vec<Problem>,
    /// What to say for each `Stop`.
    causes: Vec<Problem>,
    storage: Storage,

    scope: Scope<'g>,
    /// The functions whose bodies are being evaluated.
    inlining: Vec<&'g str>,
    depth: usize,
    work: usize,
    /// Whether a limit has been passed, after which nothing more is evaluated.
    given_up: bool,

    definitions: HashMap<String, names::Progress<'g>>,
    /// The faults that each top-level definition can meet during the run.
    global_checks: BTreeMap<String, Vec<Effect>>,
    /// The declared names that something refers to.
    used: HashSet<Span>,
    tables: HashMap<Vec<NodeId>, BufferId>,
    /// Each sum or maximum that is taken, with its terms.
    tallies: Vec<(Tally, sums::Operands)>,
    seed_words: Option<[I<'g>; 2]>,
    /// Whether anything has drawn on the seed since this was cleared.
    is_seeded: bool,

    world: world::World,
    species: Vec<species::Species<'g>>,
    pools: Vec<pool::PoolLayout>,
    layers: Vec<substrate::Layer<'g>>,
    /// Whether all state has its columns and grids, so that it can be measured.
    laid_out: bool,
    start_checks: Vec<Effect>,
    running: substrate::Running<'g>,
    deposits: deposit::Deposits<'g>,
    walls: Option<cells::Walls>,
    contests: cells::Contests<'g>,
    /// What cells see of particles, before those move.
    looks: Vec<Task>,
    census: offspring::Census,
    params: HashMap<&'g str, Param>,
    /// The files that have been read, each with a hash of its contents.
    inputs: BTreeMap<std::path::PathBuf, u64>,
    files: files::Files,
    overlays: overlay::Overlays,
    canvas: Option<picture::Canvas<'g>>,
}

/// The model, unless there are errors, and every error and warning.
pub fn lower(declarations: &[Declaration], sources: &Sources, overrides: &Overrides) -> (Option<Model>, Vec<Problem>) {
    let (graph, mut problems) = (Graph::default(), Vec::new());
    let outline = Outline::new(declarations, &mut problems);
    let mut lowering = Lowering {
        graph: &graph,
        sources,
        outline: &outline,
        overrides,
        problems,
        causes: Vec::new(),
        storage: Storage::new(),
        scope: Scope::new(&graph, Role::Constant, ""),
        inlining: Vec::new(),
        depth: 0,
        work: 0,
        given_up: false,
        definitions: HashMap::new(),
        global_checks: BTreeMap::new(),
        used: HashSet::new(),
        tables: HashMap::new(),
        tallies: Vec::new(),
        seed_words: None,
        is_seeded: false,
        world: world::World::new(vec![512.0; 2], 1.0, world::Edges::Wrap),
        species: Vec::new(),
        pools: Vec::new(),
        layers: Vec::new(),
        laid_out: false,
        start_checks: Vec::new(),
        running: substrate::Running::default(),
        deposits: deposit::Deposits::default(),
        walls: None,
        contests: cells::Contests::default(),
        looks: Vec::new(),
        params: HashMap::new(),
        inputs: BTreeMap::new(),
        files: files::Files::default(),
        overlays: overlay::Overlays::default(),
        census: offspring::Census::default(),
        canvas: None,
    };
    let model = lowering.model();
    lowering.carry_on(model.as_ref().map(|_| ()).map_err(|failed| *failed));
    (model.ok(), lowering.problems)
}

impl<'g> Lowering<'g> {
    fn model(&mut self) -> Lowered<Model> {
        self.check_overrides();
        let world = self.lay_out_world();
        self.carry_on(world);
        self.lay_out_species();
        self.is_seeded = false;
        let walls = self.lay_out_walls();
        let has_random_walls = self.is_seeded;
        let mut grids = self.lay_out_substrates();
        grids.extend(walls);
        self.spend(0, Span::default())?;
        let pools: Vec<PoolId> = (0..self.pools.len()).map(PoolId::at).collect();
        let mut applicants = Vec::new();
        let mut particles: Vec<Task> = pools.iter().map(|&pool| self.start_pool(pool, &mut applicants)).collect();
        let placing = self.place(&applicants);
        self.laid_out = true;

        for &(name, definition) in self.outline.names.values() {
            if matches!(definition, Definition::Param { .. } | Definition::Let(_) | Definition::Measure(_)) {
                let value = self.defined(name, definition, name.span);
                self.carry_on(value.map(|_| ()));
            }
        }
        let checks = Task::new("globals", Domain::Once, self.global_checks.values().flatten().cloned().collect());
        let (until, forces, limit) = (self.until(), self.forces(), self.limit());
        self.open_bidding();
        let mut act: Vec<Task> = pools.iter().map(|&pool| self.act(pool, &forces)).collect();
        let after = self.land_deposits(&mut act);
        self.close_bidding();
        act.push(self.share_out());
        let evictions = self.evictions().unwrap_or_default();
        let housing = evictions.iter().filter(|_| self.species.iter().any(|it| it.has_offspring)).cloned().collect();
        let reactions = self.react(&evictions);
        let alive = self.storage.global(self.pools.iter().map(|pool| pool.count).sum());
        let (census, overruns) = self.keep_census(alive, limit.unwrap_or(0));
        let spread = self.spread();
        let (memories, remember) = self.memories();
        let painting = self.lower_picture();
        let mut readouts = Vec::new();
        let (measures, kinds) = (self.measures(&mut readouts), self.kinds(&mut readouts));
        if self.problems.iter().any(Problem::is_error) {
            return Err(Failed);
        }
        self.warn_of_unused_names();

        let (painting, (end, until)) = (painting?, until?.unzip());
        let finished: Vec<Pool> = self.pools.iter().map(pool::PoolLayout::finish).collect();
        // Particles that roam over a family of substrates fill the cache that many times sooner.
        let members = self.layers.iter().map(|layer| layer.member + 1).max().unwrap_or(1);
        let usual = (SORT_EVERY / members).max(SORT_EVERY_WITH_BIRTHS);
        let period = |pool: PoolId| if self.pools[pool.index()].grows { SORT_EVERY_WITH_BIRTHS } else { usual };
        let counting = self.walls.take().map(|walls| Task::new("start", self.cells(), walls.counting));
        particles.extend(counting);
        let mut start: Vec<Phase> =
            [Phase::of(grids)].into_iter().chain(placing?).chain([Phase::of(particles)]).collect();
        start.extend(pools.iter().map(|&pool| Phase::Tidy { pool, every: 1 }));
        let mut step: Vec<Phase> =
            until.into_iter().flat_map(|until| [Phase::of(vec![until]), Phase::Checkpoint]).collect();
        step.extend(
            [vec![checks], std::mem::take(&mut self.looks), act, after, housing]
                .map(Phase::of)
                .into_iter()
                .chain(reactions),
        );
        step.extend([vec![census], spread, vec![remember]].map(Phase::of));
        step.extend(pools.iter().map(|&pool| Phase::Tidy { pool, every: period(pool) }));
        start.iter_mut().chain(&mut step).for_each(|phase| self.drop_unused_columns(phase));
        let observe = vec![Phase::of(vec![Task::new("globals", Domain::Once, readouts)])];
        let mut phases = [start, step, observe, painting.meter, painting.paint].into_iter();
        let plans =
            Plan::ALL.map(|plan| self.storage.plan(self.graph, plan, phases.next().unwrap_or_default(), &finished));
        let program = Program {
            space: self.world.space.clone(),
            buffers: std::mem::take(&mut self.storage.buffers),
            globals: std::mem::take(&mut self.storage.globals),
            pools: finished,
            limit: limit?,
            plans,
        };
        Ok(Model {
            program: Arc::new(program),
            seed: self.seed()?,
            quantum: self.world.quantum(),
            cells: self.world.shape(),
            kinds,
            pools: self.pools.iter().map(pool::PoolLayout::named).collect(),
            substrates: self.substrate_names(),
            measures,
            memories,
            until: end,
            overruns,
            alive,
            origins: self.origins(has_random_walls)?,
            params: self.params_in_order(),
            inputs: std::mem::take(&mut self.inputs).into_keys().collect(),
            causes: std::mem::take(&mut self.causes),
            picture: painting.picture,
        })
    }

    /// Drops stores to the heading, say, of a pool that turned out never to read it.
    fn drop_unused_columns(&self, phase: &mut Phase) {
        let unused: Vec<BufferId> = self.pools.iter().flat_map(pool::PoolLayout::unused_columns).collect();
        for task in phase.tasks_mut() {
            for effects in task.loops.iter_mut().map(|repeat| &mut repeat.effects).chain([&mut task.effects]) {
                effects.retain(|effect| !matches!(effect, Effect::Store { buffer, .. } if unused.contains(buffer)));
            }
        }
    }

    fn check_overrides(&mut self) {
        let is_param = |name: &&str| matches!(self.outline.names.get(name), Some((_, Definition::Param { .. })));
        let params: Vec<&str> = self.outline.names.keys().copied().filter(is_param).collect();
        for (name, _) in self.overrides.params.iter().filter(|(name, _)| !params.contains(&name.text.as_str())) {
            let help = match self.outline.names.get(name.text.as_str()) {
                Some((_, definition)) => format!("it is a `{}`, and only a `param` can be set", definition.keyword()),
                None if params.is_empty() => "it has no params; declare one as `param name = value`".to_owned(),
                None => suggestion(&name.text, params.clone())
                    .unwrap_or(format!("it has {}", listed(params.clone(), "and"))),
            };
            self.fail(Problem::error(name.span, format!("the scenario has no param named `{}`", name.text)).help(help));
        }
    }

    fn warn_of_unused_names(&mut self) {
        let values =
            self.outline.names.values().filter(|it| matches!(it.1, Definition::Param { .. } | Definition::Let(_)));
        let functions = self.outline.functions.values().map(|function| (&function.name, "fn"));
        for (name, keyword) in values.map(|(name, definition)| (*name, definition.keyword())).chain(functions) {
            if !self.used.contains(&name.span) {
                self.problems.push(Problem::warning(name.span, format!("{keyword} `{}` is never used", name.text)));
            }
        }
    }

    fn fail(&mut self, problem: Problem) -> Failed {
        // A statement may be lowered many times, once for each member of a family for example.
        if self.problems.len() < 10_000 {
            self.problems.push(problem);
        }
        Failed
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Failed {
        self.fail(Problem::error(span, message))
    }

    /// Reports that a limit has been passed, and ends evaluation.
    fn give_up(&mut self, span: Span, message: String) -> Failed {
        if std::mem::replace(&mut self.given_up, true) { Failed } else { self.error(span, message) }
    }

    /// Goes on past a fault. Nothing may fail unreported, since the rest would then run without it.
    fn carry_on(&mut self, outcome: Lowered<()>) {
        if outcome.is_err() && !self.problems.iter().any(Problem::is_error) {
            self.problems
                .push(Problem::general("part of this scenario could not be compiled; please report it as a bug"));
        }
    }

    /// The characters at `span` that mean something, which layout and comments do not change.
    fn plain_text(&self, span: Span) -> String {
        let lines = self.sources.text(span).split(['\n', '\r']).flat_map(|line| line.split("//").next());
        lines.flat_map(str::chars).filter(|&it| !it.is_whitespace() && it != ',').collect()
    }

    /// The author's words at `span`, shortened to fit a message.
    fn quote(&self, span: Span) -> String {
        let words = self.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
        match words.char_indices().nth(48) {
            Some((cut, _)) => format!("`{}...`", &words[..cut]),
            None => format!("`{words}`"),
        }
    }
}
