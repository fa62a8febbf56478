//! The results of all runs in common columns, and the CSV files of them.

use std::collections::{HashMap, HashSet};
use std::io;

use super::folder::CLIPS;
use super::plan::{Plan, Run};
use super::record::{Moment, Record, Results};

/// The columns that are always ours.
const OWN: [&str; 8] = ["run", "runs", "seed", "step", "digest", "status", "error", "clip"];

pub struct Row<'a> {
    pub run: Run<'a>,
    pub record: Option<Record>,
}

impl Row<'_> {
    pub fn results(&self) -> Option<&Results> {
        self.record.as_ref()?.results()
    }

    pub fn error(&self) -> Option<&str> {
        self.record.as_ref()?.outcome.as_ref().err().map(String::as_str)
    }

    pub fn status(&self) -> &'static str {
        self.record.as_ref().map_or("pending", |record| if record.outcome.is_ok() { "ok" } else { "failed" })
    }

    pub fn seed(&self) -> Option<u64> {
        self.run.seed.or_else(|| self.record.as_ref()?.seed)
    }

    /// What each varied param came to, or else its expression.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        let known = |name: &str| self.record.as_ref()?.values.get(name);
        self.run.values.iter().map(move |&(name, expression)| known(name).map_or(expression, |it| it))
    }

    /// Where the clip is, from the sweep's folder.
    pub fn clip(&self) -> Option<String> {
        Some(format!("{CLIPS}/{}", self.record.as_ref()?.clip()?.name))
    }
}

/// A count or a measure.
pub struct Column {
    pub title: String,
    name: String,
    is_count: bool,
}

impl Column {
    /// Its value at a moment of a run, if the run has it. `usually` is where most runs keep it.
    fn at(&self, usually: usize, results: &Results, moment: &Moment) -> Option<f64> {
        let is_it = |&at: &usize| results.columns.get(at) == Some(&self.name) && (at < results.counts) == self.is_count;
        *moment.values.get([usually].into_iter().chain(0..results.columns.len()).find(is_it)?)?
    }
}

pub struct Table<'a> {
    pub plan: &'a Plan,
    pub rows: Vec<Row<'a>>,
    /// The titles of the varied params.
    pub params: Vec<String>,
    /// Those of all runs, which differ when the size of a family is varied.
    pub columns: Vec<Column>,
}

impl<'a> Table<'a> {
    pub fn new(plan: &'a Plan, rows: Vec<Row<'a>>) -> Self {
        let mut taken: HashSet<String> = OWN.map(String::from).into();
        let mut title = |kind: &str, name: &str| {
            let mut title = name.to_owned();
            while !taken.insert(title.clone()) {
                title = format!("{kind}.{title}");
            }
            title
        };
        let column = |(name, is_count): (&str, bool)| Column {
            title: title(if is_count { "count" } else { "measure" }, name),
            name: name.into(),
            is_count,
        };
        let columns = merged(rows.iter().filter_map(Row::results)).into_iter().map(column).collect();
        Self { plan, params: plan.names().map(|name| title("param", name)).collect(), columns, rows }
    }

    pub fn value(&self, column: usize, results: &Results, moment: &Moment) -> Option<f64> {
        self.columns[column].at(column, results, moment)
    }

    pub fn last(&self, column: usize, row: &Row) -> Option<f64> {
        row.results().and_then(|results| self.value(column, results, results.end()))
    }

    /// The runs of each set of values, which differ only in their seeds.
    pub fn ensembles(&self) -> impl Iterator<Item = &[Row<'a>]> + Clone {
        self.rows.chunks(self.plan.seeds.len())
    }

    pub fn results(&self) -> io::Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let (params, columns) = (self.params.iter().map(String::as_str), self.columns.iter().map(|it| &*it.title));
        let last = ["digest", "status", "error"].into_iter().chain(self.plan.extension().map(|_| "clip"));
        csv.write_record(["run"].into_iter().chain(params).chain(["seed", "step"]).chain(columns).chain(last))?;
        for row in &self.rows {
            let mut cells = vec![row.run.number.to_string()];
            cells.extend(row.values().map(value_cell));
            cells.push(row.seed().map(|seed| seed.to_string()).unwrap_or_default());
            cells.push(number_cell(row.results().map(|it| it.end().step.into())));
            cells.extend((0..self.columns.len()).map(|column| number_cell(self.last(column, row))));
            let digest = row.results().map_or("", |it| &it.digest);
            cells.extend([digest, row.status(), row.error().unwrap_or_default()].map(text_cell));
            cells.extend(self.plan.extension().map(|_| row.clip().unwrap_or_default()));
            csv.write_record(cells)?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    }

    /// A row for each set of values, if there are several seeds.
    pub fn means(&self) -> io::Result<Option<Vec<u8>>> {
        if self.plan.seeds.len() == 1 {
            return Ok(None);
        }
        let mut csv = csv::Writer::from_writer(Vec::new());
        let columns = self.columns.iter().flat_map(|it| ["mean", "sd"].map(|what| format!("{what}({})", it.title)));
        csv.write_record(self.params.iter().cloned().chain(["runs".into()]).chain(columns))?;
        for rows in self.ensembles() {
            // A value that is drawn from the seed is no one number.
            let is_common = |at: usize| rows.iter().all(|row| row.values().nth(at) == rows[0].values().nth(at));
            let values = rows[0].values().zip(&rows[0].run.values).enumerate();
            let mut cells: Vec<_> =
                values.map(|(at, it)| value_cell(if is_common(at) { it.0 } else { it.1.1 })).collect();
            cells.push(rows.iter().filter_map(Row::results).count().to_string());
            for column in 0..self.columns.len() {
                cells.extend(mean_and_deviation(rows.iter().filter_map(|row| self.last(column, row))).map(number_cell));
            }
            csv.write_record(cells)?;
        }
        csv.into_inner().map(Some).map_err(|error| error.into_error())
    }
}

/// Every column of some runs, and whether it is a count. A new one goes right after the one that it follows in its run.
fn merged<'a>(runs: impl Iterator<Item = &'a Results>) -> Vec<(&'a str, bool)> {
    // A linked list, in which `None` is both ends.
    let mut next = HashMap::from([(None, None)]);
    for results in runs {
        let mut before = None;
        for (at, name) in results.columns.iter().enumerate() {
            let column = Some((name.as_str(), at < results.counts));
            if !next.contains_key(&column) {
                let after = next.insert(before, column).flatten();
                next.insert(column, after);
            }
            before = column;
        }
    }
    std::iter::successors(next[&None], |&column| next[&Some(column)]).collect()
}

/// The standard deviation is that of a sample, so it takes two values.
pub fn mean_and_deviation(values: impl Iterator<Item = f64>) -> [Option<f64>; 2] {
    let values: Vec<f64> = values.collect();
    let Some(&first) = values.first() else { return [None; 2] };
    // Counting from the first keeps the mean of equal values exact.
    let (count, sum) = (values.len() as f64, values.iter().map(|value| value - first).sum::<f64>());
    let mean = first + sum / count;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    [Some(mean), (count > 1.0).then(|| (squares / (count - 1.0)).sqrt())]
}

/// The number that an expression plainly is. An angle counts in degrees.
pub fn plain_number(expression: &str) -> Option<f64> {
    let digits = expression.strip_suffix("deg").unwrap_or(expression).replace('_', "");
    digits.parse().ok().filter(|it: &f64| it.is_finite() && !expression.starts_with('_'))
}

fn value_cell(expression: &str) -> String {
    plain_number(expression).map_or_else(|| text_cell(expression), |number| number_cell(Some(number)))
}

/// As short as reads back exactly.
pub fn number_cell(number: Option<f64>) -> String {
    number.map(|number| format!("{number:?}").trim_end_matches(".0").to_owned()).unwrap_or_default()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}
