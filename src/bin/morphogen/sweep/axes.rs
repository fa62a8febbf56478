//! From `--vary` and `--random` to the values that each param takes.

use std::collections::HashSet;
use std::hash::Hash;

use morphogen::{Constant, Error, Param, Scenario, Settings};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::plan::MOST_RUNS;
use super::range::Range;
use super::values::{Item, Vary};
use super::{Sweep, counted};
use crate::report::{self, Outcome};

/// A draw that repeats an earlier one is passed over, until this many in a row have.
const MOST_REPEATS: usize = 1000;

/// Params that change together.
pub struct Axis {
    pub names: Vec<String>,
    /// Each has an expression for each name. No two are the same.
    pub points: Vec<Vec<String>>,
    pub is_drawn: bool,
}

/// Refuses options that contradict each other.
pub fn check(sweep: &Sweep) -> Outcome {
    let mut named = HashSet::new();
    for vary @ Vary { name, text, .. } in &sweep.vary {
        if !named.insert(name) {
            return Err(report::wrong_call(format_args!(
                "`{name}` is varied twice; list all its values in one --vary"
            )));
        } else if is_set(sweep, name) {
            return Err(report::wrong_call(format_args!("`{name}` is both set and varied")));
        } else if vary.is_drawn() && sweep.random.is_none() {
            let help = format!("say how many values, as in `{text}:5`, or draw from it with --random");
            return Err(report::wrong_call(format_args!("`{text}` is a range; {help}")));
        }
    }
    if sweep.seeds.is_some() && sweep.simulation.seed.is_some() && sweep.random.is_none() {
        return Err(report::wrong_call("--seeds gives each run its seed, so leave out --seed"));
    }
    // By now the option has become a number.
    let typed: Vec<_> = std::env::args_os().collect();
    let is_random = typed.windows(2).any(|pair| pair == ["--seed", "random"] || pair[1] == "--seed=random");
    if is_random && sweep.cluster.shard.is_some() {
        return Err(report::wrong_call("with `--seed random`, each shard would pick its own; give a number"));
    }
    Ok(())
}

fn is_set(sweep: &Sweep, name: &str) -> bool {
    sweep.simulation.set.iter().any(|set| set.split('=').next().map(str::trim) == Some(name))
}

/// The draws, if there are any, and then each other `--vary` in its order.
pub fn of(sweep: &Sweep, scenario: &Scenario, settings: &Settings, seeds: usize) -> Outcome<Vec<Axis>> {
    let size = |item: &Item| if let Item::Range { count: Some(count), .. } = item { *count as f64 } else { 1.0 };
    let grid: f64 = sweep.vary.iter().map(|vary| vary.items.iter().map(size).sum::<f64>()).product();
    let runs = grid * seeds as f64 * f64::from(sweep.random.unwrap_or(1));
    if runs > MOST_RUNS as f64 {
        return Err(report::wrong_call(format_args!(
            "that makes {runs} runs, and a sweep can have at most {MOST_RUNS}"
        )));
    }
    let (known, mut axes, mut drawn) = (Known { sweep, scenario, settings }, Vec::new(), Vec::new());
    for vary in &sweep.vary {
        let (param, mut values) = (known.param(&vary.name)?, Vec::new());
        for item in &vary.items {
            match item {
                Item::One(text) => values.push(known.checked(param, text)?),
                Item::Range { ends, count: None } => drawn.push(known.range(param, ends.as_ref())?),
                Item::Range { ends, count: Some(count) } => {
                    values.extend(known.range(param, ends.as_ref())?.grid(*count))
                }
            }
        }
        if !vary.is_drawn() {
            let points = distinct(values).into_iter().map(|value| vec![value]).collect();
            axes.push(Axis { names: vec![vary.name.clone()], points, is_drawn: false });
        }
    }
    if let Some(count) = sweep.random {
        if drawn.is_empty() {
            let is_free = |it: &&Param| !is_set(sweep, &it.name) && sweep.vary.iter().all(|vary| vary.name != it.name);
            let free = scenario.params().iter().filter(|it| it.range.is_some()).filter(is_free);
            drawn = free.map(|param| known.range(param, None)).collect::<Result<_, _>>()?;
        }
        if drawn.is_empty() {
            let help = "declare one, as in `param reach = 9 in 1..40`, or give one, as in `--vary reach=1..40`";
            return Err(Error::Engine(format!("--random has no range to draw from; {help}")).into());
        }
        axes.insert(0, draws(&drawn, count as usize, scenario.seed()));
    }
    let distinct = axes.iter().map(|axis| axis.points.len()).product::<usize>() * seeds;
    if (distinct as f64) < runs {
        report::note(format_args!("some values come to the same, which leaves {} of {runs}", counted(distinct, "run")));
    }
    Ok(axes)
}

/// The first of each, in order.
pub fn distinct<T: Clone + Eq + Hash>(mut all: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.clone()));
    all
}

/// Each param has a generator of its own, so its values stay the same when draws or other params are added.
fn draws(ranges: &[Range], count: usize, seed: u64) -> Axis {
    let generator = |range: &Range| Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(range.name.as_bytes(), seed));
    let mut generators: Vec<_> = ranges.iter().map(generator).collect();
    let (mut points, mut seen, mut repeats) = (Vec::new(), HashSet::new(), 0);
    while points.len() < count && repeats < MOST_REPEATS {
        let point: Vec<String> = ranges.iter().zip(&mut generators).map(|(range, it)| range.draw(it)).collect();
        repeats = if seen.insert(point.clone()) { 0 } else { repeats + 1 };
        points.extend((repeats == 0).then_some(point));
    }
    Axis { names: ranges.iter().map(|range| range.name.clone()).collect(), points, is_drawn: true }
}

/// The scenario, as what gives expressions their meaning.
struct Known<'a> {
    sweep: &'a Sweep,
    scenario: &'a Scenario,
    settings: &'a Settings,
}

impl Known<'_> {
    fn param(&self, name: &str) -> Result<&Param, Error> {
        let params = self.scenario.params();
        params.iter().find(|param| param.name == name).ok_or_else(|| {
            let mut names: Vec<_> = params.iter().map(|param| format!("`{}`", param.name)).collect();
            names.sort_by_cached_key(|known| strsim::osa_distance(known, name));
            names.truncate(12);
            let help =
                if names.is_empty() { "the scenario has none".into() } else { format!("it has {}", names.join(", ")) };
            Error::Engine(format!("cannot vary `{name}`: the scenario has no param of that name; {help}"))
        })
    }

    fn evaluate(&self, param: &Param, text: &str, source: &str) -> Result<Constant, Error> {
        let mut settings = self.settings.clone();
        settings.params.push(format!("{}={text}", param.name));
        let scenario = Scenario::compile(&self.sweep.file, source, &settings)?;
        Ok(scenario.params().iter().find(|it| it.name == param.name).unwrap_or(param).value.clone())
    }

    /// What an expression comes to, even if the scenario cannot run with that value.
    fn value(&self, param: &Param, text: &str) -> Result<Constant, Error> {
        self.evaluate(param, text, self.scenario.source()).or_else(|error| {
            let params = self.scenario.params().iter().map(|it| format!("param {} = {}\n", it.name, it.value));
            self.evaluate(param, text, &params.collect::<String>()).map_err(|_| error)
        })
    }

    /// Refuses a slip in a value now. One that is well formed, but does not suit the scenario, fails only its own runs.
    fn checked(&self, param: &Param, text: &str) -> Result<String, Error> {
        let is_plain = matches!(param.value, Constant::Number(_)) && text.bytes().all(|it| it.is_ascii_digit());
        match (!is_plain).then(|| self.value(param, text)) {
            Some(Err(Error::Scenario(faults)))
                if faults.iter().any(|it| it.is_error() && it.file() == Some("--set")) =>
            {
                Err(Error::Scenario(faults))
            }
            _ => Ok(text.into()),
        }
    }

    fn range(&self, param: &Param, ends: Option<&[String; 2]>) -> Result<Range, Error> {
        let name = &param.name;
        let ends = match ends {
            Some([low, high]) => [self.value(param, low)?, self.value(param, high)?],
            None => param.range.clone().ok_or_else(|| {
                Error::Engine(format!(
                    "`{name}` is declared with no range; give its values, as in `--vary {name}=a..b:5`"
                ))
            })?,
        };
        Range::new(param, ends, self.scenario.needs_whole(name))
    }
}
