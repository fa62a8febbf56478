//! The runs of a sweep, in their fixed order, and what tells each from every other.

use std::path::PathBuf;

use morphogen::{Error, Scenario, Settings};
use xxhash_rust::xxh3::xxh3_64;

use super::Sweep;
use super::axes::{self, Axis};
use super::inputs::Inputs;
use crate::options::{operand, shell_line, words};
use crate::report::{self, Outcome};

pub const MOST_RUNS: usize = 1_000_000;
/// The most bytes of a clip's name that spell out its values.
const LONGEST_NAME: usize = 80;

pub enum Work {
    Steps(u64),
    /// Clips with this extension.
    Clips(String),
}

pub struct Plan {
    /// As it was typed.
    pub file: PathBuf,
    /// With no param varied.
    pub scenario: Scenario,
    pub work: Work,
    /// The last changes fastest, and the seed faster still.
    pub axes: Vec<Axis>,
    /// With no `--seed` or `--seeds` this is one `None`, which leaves the seed to the scenario.
    pub seeds: Vec<Option<u64>>,
    settings: Settings,
    inputs: Inputs,
    /// The hash of what all runs depend on.
    common: u64,
    /// The same for each point of each axis.
    points: Vec<Vec<u64>>,
}

pub struct Run<'a> {
    pub plan: &'a Plan,
    pub number: usize,
    /// The name and the expression of each varied param.
    pub values: Vec<(&'a str, &'a str)>,
    pub seed: Option<u64>,
    /// It stays the same when the scenario is edited or the sweep is widened, so a result replaces its forerunner.
    pub identity: String,
    /// It changes with anything that could change the result.
    pub fingerprint: String,
}

impl Plan {
    pub fn new(sweep: &Sweep) -> Outcome<Self> {
        let mut settings = sweep.simulation.settings(sweep.picture.settings());
        axes::check(sweep)?;
        let scenario = Scenario::load(&sweep.file, &settings)?;
        report::diagnostics(scenario.warnings());
        let given = settings.seed;
        let seeds = sweep.seeds.as_ref().map_or(vec![given], |seeds| seeds.all.iter().copied().map(Some).collect());
        let axes = axes::of(sweep, &scenario, &settings, seeds.len())?;
        settings.seed = None;
        let work = sweep.steps.map_or(Work::Clips(sweep.format.to_lowercase()), Work::Steps);

        let mut inputs = Inputs::beside(&sweep.file);
        let texts = [scenario.source()].into_iter().chain(settings.params.iter().map(String::as_str));
        let texts: Vec<u64> = texts.map(|text| inputs.fingerprint(text)).collect();
        let common = hash(&(env!("CARGO_PKG_VERSION"), texts, words(&settings), sweep.steps));
        let mut of_point =
            |point: &Vec<String>| point.iter().fold(0, |sum, it| inputs.fingerprint(it).wrapping_add(sum));
        let points = axes.iter().map(|axis| axis.points.iter().map(&mut of_point).collect()).collect();
        Ok(Self { file: sweep.file.clone(), scenario, work, axes, seeds, settings, inputs, common, points })
    }

    pub fn len(&self) -> usize {
        self.sides().iter().product()
    }

    /// How many points each axis has, and then how many seeds there are.
    pub fn sides(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.points.len()).chain([self.seeds.len()]).collect()
    }

    /// Where a run stands along each of the [sides](Self::sides).
    pub fn place(&self, mut number: usize) -> Vec<usize> {
        let mut place = self.sides();
        place.iter_mut().rev().for_each(|side| (*side, number) = (number % *side, number / *side));
        place
    }

    /// The varied params.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().flat_map(|axis| &axis.names).map(String::as_str)
    }

    /// The scenario's name, without its folder.
    pub fn title(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn extension(&self) -> Option<&str> {
        if let Work::Clips(extension) = &self.work { Some(extension) } else { None }
    }

    /// It changes with any run's fingerprint, and with their order.
    pub fn fingerprint(&self) -> u64 {
        hash(&(
            self.common,
            &self.points,
            self.names().collect::<Vec<_>>(),
            &self.seeds,
            self.title(),
            self.extension(),
        ))
    }

    pub fn run(&self, number: usize) -> Run<'_> {
        let place = self.place(number);
        let of_axes = self.axes.iter().zip(&place).flat_map(|(axis, &at)| &axis.points[at]);
        let values: Vec<(&str, &str)> = self.names().zip(of_axes.map(String::as_str)).collect();
        let (mut sorted, seed) = (values.clone(), self.seeds[place[self.axes.len()]]);
        // Neither depends on the order of the options.
        sorted.sort_unstable();
        let named = self.points.iter().zip(&place).fold(0, |sum, (points, &at)| points[at].wrapping_add(sum));
        let identity = hash(&(self.title(), sorted, seed, self.extension()));
        let [identity, fingerprint] = [identity, hash(&(identity, self.common, named))].map(|it| format!("{it:016x}"));
        Run { plan: self, number, values, seed, identity, fingerprint }
    }
}

impl Run<'_> {
    fn settings(&self) -> Settings {
        let mut settings = Settings { seed: self.seed, ..self.plan.settings.clone() };
        settings.params.extend(self.values.iter().map(|(name, value)| format!("{name}={value}")));
        settings
    }

    /// From the text that the sweep began with, whatever has happened to the file since.
    pub fn compile(&self) -> Result<Scenario, Error> {
        let scenario = self.plan.scenario.with(&self.settings())?;
        self.plan.inputs.verify(&scenario).map(|()| scenario)
    }

    /// What sets it apart, such as `reach = 9` and `seed 3`.
    pub fn labels(&self) -> Vec<String> {
        let seed = self.seed.filter(|_| self.plan.seeds.len() > 1 || self.values.is_empty());
        let values = self.values.iter().map(|(name, value)| format!("{name} = {value}"));
        values.chain(seed.map(|seed| format!("seed {seed}"))).collect()
    }

    /// A name that says what the clip shows, and that is safe in any file system, shell and address.
    pub fn clip_name(&self) -> Option<String> {
        let values = self.values.iter().map(|(name, value)| format!("{name}={value}"));
        let parts: Vec<String> = values.chain(self.seed.map(|seed| format!("seed={seed}"))).collect();
        let name = parts.join("_");
        let plain = name.split(|it: char| !it.is_ascii_alphanumeric() && !"=._-".contains(it));
        let name = plain.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_");
        let name = name[..name.len().min(LONGEST_NAME)].trim_start_matches(['=', '.', '_', '-']);
        let name = if name.is_empty() { "run" } else { name };
        Some(format!("{name}_{}.{}", self.fingerprint, self.plan.extension()?))
    }

    /// The command that does this run alone, in the folder that the sweep was started in.
    pub fn command(&self, seed: Option<u64>) -> String {
        let (verb, last) = match &self.plan.work {
            Work::Steps(steps) => ("run", ["--steps".into(), steps.to_string()]),
            Work::Clips(extension) => ("render", ["-o".into(), format!("run-{}.{extension}", self.number)]),
        };
        let first = ["morphogen".into(), verb.into(), operand(&self.plan.file)];
        let settings = Settings { seed: self.seed.or(seed), ..self.settings() };
        shell_line(first.into_iter().chain(words(&settings)).chain(last))
    }
}

/// The same on every machine, which `std::hash` is not.
fn hash(parts: &impl serde::Serialize) -> u64 {
    xxh3_64(&serde_json::to_vec(parts).expect("it holds only numbers and text"))
}
