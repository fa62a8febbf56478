//! Runs a scenario on several back ends, insists that they agree, and hands back what they agreed on.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use morphogen::{Backend, Engine, Error, Frame, Grid, Particles, Scenario, Settings, Simd, Simulation, Statistics};

pub const EDGES: [&str; 3] = ["wrap", "bounce", "absorb"];

/// Past the first of the sorts that come every 32 steps.
const BRIEF_STEPS: u64 = 34;

/// `MORPHOGEN_BRIEF` is for a software adapter on few cores. The GPU then follows only the start of a long run and
/// takes fewer of a test's cases.
pub fn is_brief() -> bool {
    std::env::var_os("MORPHOGEN_BRIEF").is_some()
}

/// Everything that can be read from a simulation.
pub struct State {
    pub digest: u64,
    pub statistics: Statistics,
    pub particles: Vec<Particles>,
    pub grids: Vec<Grid>,
}

/// A fault during a run.
#[derive(Debug, PartialEq)]
pub struct Stop {
    pub step: u32,
    pub message: String,
    /// The text of the rule, and its line and column.
    pub rule: String,
    pub position: (usize, usize),
}

impl State {
    fn of(simulation: &mut Simulation) -> Result<Self, Error> {
        Ok(Self {
            digest: simulation.digest()?,
            statistics: simulation.statistics()?,
            particles: simulation.particles()?,
            grids: simulation.substrates()?,
        })
    }

    /// A count or a measure.
    #[track_caller]
    pub fn get(&self, name: &str) -> f64 {
        self.statistics.get(name).unwrap_or_else(|| panic!("no `{name}` in {:?}", self.statistics))
    }

    /// `x`, `y`, `heading`, `vx`, `vy` or a variable, for each particle of a species.
    #[track_caller]
    pub fn column(&self, species: &str, name: &str) -> &[f64] {
        let found = self.particles.iter().find(|it| it.species == species).and_then(|it| it.column(name));
        found.unwrap_or_else(|| panic!("no column `{name}` of `{species}`"))
    }

    /// Some columns side by side, such as `x` and `y`.
    #[track_caller]
    pub fn vectors<const N: usize>(&self, species: &str, names: [&str; N]) -> Vec<[f64; N]> {
        let columns = names.map(|name| self.column(species, name));
        (0..columns[0].len()).map(|lane| columns.map(|column| column[lane])).collect()
    }

    /// The columns `x`, `y` and perhaps `z`, each after a prefix such as `v` or `pull.`.
    #[track_caller]
    pub fn along_axes<const AXES: usize>(&self, species: &str, prefix: &str) -> Vec<[f64; AXES]> {
        let names: [String; AXES] = std::array::from_fn(|axis| format!("{prefix}{}", ["x", "y", "z"][axis]));
        self.vectors(species, names.each_ref().map(String::as_str))
    }

    #[track_caller]
    pub fn positions(&self, species: &str) -> Vec<[f64; 2]> {
        self.along_axes(species, "")
    }

    /// The cells of a substrate, by row.
    #[track_caller]
    pub fn cells(&self, name: &str) -> Vec<f64> {
        let grid = self.grids.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no substrate `{name}`"));
        grid.values.iter().copied().map(f64::from).collect()
    }

    /// The first thing that is not the same in `other`, in words.
    fn difference(&self, other: &Self) -> Option<String> {
        fn first<T: Copy + Into<f64>>(name: String, ours: &[T], theirs: &[T]) -> Option<String> {
            let bits = |values: &[T], at: usize| values.get(at).map(|&it| it.into().to_bits());
            let at = (0..ours.len().max(theirs.len())).find(|&at| bits(ours, at) != bits(theirs, at))?;
            let [ours, theirs] = [ours, theirs].map(|values| bits(values, at).map(f64::from_bits));
            Some(format!("{name} at {at}: {ours:?} against {theirs:?}"))
        }
        let columns = self.particles.iter().zip(&other.particles).flat_map(|(ours, theirs)| {
            let pairs = ours.columns.iter().zip(&theirs.columns);
            pairs.map(|(a, b)| first(format!("`{}` of `{}`", a.0, ours.species), &a.1, &b.1))
        });
        let grids = self.grids.iter().zip(&other.grids).map(|(a, b)| first(a.name.clone(), &a.values, &b.values));
        let statistics = self.statistics.columns().zip(other.statistics.columns());
        let statistics = statistics.map(|(a, b)| first(format!("`{}`", a.0), &[a.1], &[b.1]));
        let digest = (self.digest != other.digest).then(|| "the digest alone".to_owned());
        columns.chain(grids).chain(statistics).flatten().next().or(digest)
    }
}

pub fn oracle() -> Engine {
    Engine { backend: Backend::Oracle, threads: Some(1), ..Engine::default() }
}

pub fn cpu(threads: usize, simd: Simd) -> Engine {
    Engine { backend: Backend::Cpu, threads: Some(threads), simd, ..Engine::default() }
}

/// The GPU, if there is an adapter.
pub fn gpu() -> Option<Engine> {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let found = morphogen::adapters().iter().any(|adapter| adapter.fault.is_none());
        if !found {
            // Straight to the stream, since the test runner hides what a passing test prints.
            let _ = writeln!(std::io::stderr(), "note: no usable GPU adapter, so the GPU is not tested");
        }
        found
    });
    assert!(*FOUND || std::env::var_os("CI").is_none(), "CI needs a GPU adapter; a software one will do");
    FOUND.then(|| Engine { backend: Backend::Gpu, threads: Some(1), ..Engine::default() })
}

/// The CPU and the GPU.
pub fn fast_engines() -> Vec<Engine> {
    [cpu(2, Simd::Auto)].into_iter().chain(gpu()).collect()
}

/// The oracle, the CPU and the GPU.
pub fn engines() -> Vec<Engine> {
    [oracle()].into_iter().chain(fast_engines()).collect()
}

/// The CPU at each level below its best.
pub fn narrower_cpus() -> Vec<Engine> {
    vec![cpu(1, Simd::Avx2), cpu(1, Simd::Sse4), cpu(1, Simd::Baseline)]
}

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Settings that override some params, each as `name=value`.
pub fn set(params: &[&str]) -> Settings {
    Settings { params: params.iter().map(|&param| param.to_owned()).collect(), ..Settings::default() }
}

#[track_caller]
pub fn compile(text: &str) -> Scenario {
    Scenario::parse(text, &Settings::default()).unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

/// A scenario under another seed, with some params overridden.
#[track_caller]
pub fn seeded(text: &str, seed: u64, params: &[String]) -> Scenario {
    let settings = Settings { seed: Some(seed), params: params.to_vec(), ..Settings::default() };
    Scenario::parse(text, &settings).unwrap_or_else(|error| panic!("{error}\nwith {params:?} in\n{text}"))
}

fn advanced(scenario: &Scenario, steps: u64, engine: &Engine) -> Result<Simulation, Error> {
    let mut simulation = Simulation::new(scenario, engine)?;
    simulation.advance(steps).map(|()| simulation)
}

fn name(engine: &Engine) -> String {
    format!("{:?} ({:?}, {} threads)", engine.backend, engine.simd, engine.threads.unwrap_or(0))
}

/// The state or the stop that all of `engines` reach, or else how two of them differ.
pub fn compare(scenario: &Scenario, steps: u64, engines: &[Engine]) -> Result<Result<State, Stop>, String> {
    if is_brief() && steps > BRIEF_STEPS && engines.iter().any(|it| it.backend == Backend::Gpu) {
        let _ = compare(scenario, BRIEF_STEPS, engines)?;
        let others: Vec<Engine> = engines.iter().filter(|it| it.backend != Backend::Gpu).cloned().collect();
        return compare(scenario, steps, &others);
    }
    let outcome = |engine| match advanced(scenario, steps, engine).and_then(|mut it| State::of(&mut it)) {
        Ok(state) => Ok(Ok(state)),
        Err(Error::Stopped { step, diagnostic } | Error::Overrun { step, diagnostic }) => Ok(Err(Stop {
            step,
            message: diagnostic.message().to_owned(),
            rule: diagnostic.excerpt().to_owned(),
            position: diagnostic.position().unwrap_or_default(),
        })),
        Err(error) => Err(format!("{} failed: {error}", name(engine))),
    };
    let first = outcome(&engines[0])?;
    for engine in &engines[1..] {
        let difference = match (&first, &outcome(engine)?) {
            (Ok(ours), Ok(theirs)) => ours.difference(theirs),
            (Err(ours), Err(theirs)) if ours == theirs => None,
            (ours, theirs) => Some(format!("stopping: {:?} against {:?}", ours.as_ref().err(), theirs.as_ref().err())),
        };
        if let Some(difference) = difference {
            return Err(format!("{} and {} differ in {difference}", name(&engines[0]), name(engine)));
        }
    }
    Ok(first)
}

/// The state that all of `engines` reach.
#[track_caller]
pub fn agreed(scenario: &Scenario, steps: u64, engines: &[Engine]) -> State {
    match compare(scenario, steps, engines) {
        Ok(Ok(state)) => state,
        Ok(Err(stop)) => panic!("the run stopped: {stop:?}"),
        Err(difference) => panic!("{difference}"),
    }
}

/// The state after `steps` on the oracle, the CPU and the GPU.
#[track_caller]
pub fn run(text: &str, steps: u64) -> State {
    agreed(&compile(text), steps, &engines())
}

/// As [`run`], for work that is too much for the oracle.
#[track_caller]
pub fn run_large(text: &str, steps: u64) -> State {
    agreed(&compile(text), steps, &fast_engines())
}

/// As [`run`], for what no back end has a part in.
#[track_caller]
pub fn run_on_cpu(text: &str, steps: u64) -> State {
    agreed(&compile(text), steps, &[cpu(1, Simd::Auto)])
}

/// The picture that all of `engines` paint after `steps`.
#[track_caller]
pub fn painted(scenario: &Scenario, steps: u64, engines: &[Engine]) -> Frame {
    let paint = |engine| advanced(scenario, steps, engine).and_then(|mut it| it.frame()).unwrap();
    let first = paint(&engines[0]);
    for engine in &engines[1..] {
        let differing = first.pixels.iter().zip(paint(engine).pixels).position(|(ours, theirs)| *ours != theirs);
        assert_eq!(differing, None, "{} and {} differ at this pixel", name(&engines[0]), name(engine));
    }
    first
}

#[track_caller]
pub fn assert_near(got: f64, right: f64, tolerance: f64) {
    assert!((got - right).abs() <= tolerance, "{got} is not within {tolerance} of {right}");
}

#[track_caller]
pub fn assert_above(larger: f64, smaller: f64) {
    assert!(larger > smaller, "{larger} is not above {smaller}");
}

#[track_caller]
pub fn assert_all_near(got: &[f64], right: &[f64], tolerance: f64) {
    assert_eq!(got.len(), right.len());
    for (at, (got, right)) in got.iter().zip(right).enumerate() {
        assert!((got - right).abs() <= tolerance, "at {at}, {got} is not within {tolerance} of {right}");
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn length(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |length, &part| length.hypot(part))
}

/// Checks that independent samples have the mean `right`, to four standard errors.
#[track_caller]
pub fn assert_mean(samples: impl IntoIterator<Item = f64>, right: f64) {
    let samples: Vec<f64> = samples.into_iter().collect();
    let got = mean(samples.iter().copied());
    let variance = mean(samples.iter().map(|it| (it - got).powi(2)));
    assert_near(got, right, 4.0 * (variance / samples.len() as f64).sqrt());
}

/// Checks the successes among independent trials, to four standard deviations.
#[track_caller]
pub fn assert_binomial(got: f64, trials: f64, chance: f64) {
    assert_near(got, trials * chance, 4.0 * (trials * chance * (1.0 - chance)).sqrt());
}

/// Seeded choices for the tests that make up their input (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((x ^ (x >> 31)) % limit as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// The seeds of a property test. Setting `MORPHOGEN_EFFORT=20` tries twenty times as many.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("MORPHOGEN_EFFORT").map_or(1, |times| times.parse().expect("a whole number"))
}
