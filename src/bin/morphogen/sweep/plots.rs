//! Chooses the charts of a sweep: each count and measure at the end against what is varied, and over time.

use std::collections::BTreeMap;
use std::io;

use morphogen::{Curve, MeansChart};

use super::plan::Plan;
use super::table::{Row, Table, mean_and_deviation, plain_number};

pub const MOST_COLUMNS: usize = 12;
/// More would not move a mean by a pixel, and all their moments are in memory at once.
const MOST_SEEDS: usize = 2000;
/// More lines than this cannot be told apart.
const MOST_CURVES: usize = 12;
/// Drawn params have a chart each, side by side.
const MOST_DRAWN: usize = 3;

/// Whether the charts over time take this run in.
pub fn follows(plan: &Plan, run: usize) -> bool {
    shows_time(plan) && run % plan.seeds.len() < MOST_SEEDS
}

fn shows_time(plan: &Plan) -> bool {
    plan.len() / plan.seeds.len() <= MOST_CURVES
}

pub fn png(table: &Table) -> io::Result<Option<Vec<u8>>> {
    let of_column = |column: usize| {
        let mut charts = at_the_end(table, column);
        charts.extend(shows_time(table.plan).then(|| over_time(table, column)));
        charts
    };
    let mut rows: Vec<Vec<MeansChart>> = (0..table.columns.len().min(MOST_COLUMNS)).map(of_column).collect();
    // That nothing changes is worth a picture only if seeds were tried to see.
    if table.plan.seeds.len() == 1 || rows.iter().any(|row| changes(row)) {
        rows.retain(|row| changes(row));
    }
    let across = rows.first().map_or(0, Vec::len);
    let across = if across == 1 && rows.len() > 3 { 2 } else { across };
    (across > 0).then(|| MeansChart::png(&rows.concat(), across)).transpose()
}

fn changes(charts: &[MeansChart]) -> bool {
    let points = charts.iter().flat_map(|chart| &chart.curves).flat_map(|curve| &curve.points);
    let points = points.filter(|[_, mean, _]| mean.is_finite());
    points.clone().next().is_some_and(|first| points.clone().any(|&[_, mean, reach]| mean != first[1] || reach > 0.0))
}

fn point(x: f64, values: impl Iterator<Item = f64>) -> [f64; 3] {
    let [mean, deviation] = mean_and_deviation(values);
    [x, mean.unwrap_or(f64::NAN), deviation.unwrap_or(0.0)]
}

fn labels<'a>(values: impl Iterator<Item = &'a (&'a str, &'a str)>) -> String {
    values.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}

fn at_the_end(table: &Table, column: usize) -> Vec<MeansChart> {
    let plan = table.plan;
    let is_numeric =
        |param: usize| table.rows.iter().all(|row| row.values().nth(param).and_then(plain_number).is_some());
    let of_params = plan.axes.iter().enumerate().flat_map(|(at, axis)| axis.names.iter().map(move |_| (at, axis)));
    let mut choices: Vec<_> = of_params.enumerate().filter(|(_, (_, axis))| axis.points.len() > 1).collect();
    choices.sort_by_cached_key(|&(param, (_, axis))| (!is_numeric(param), std::cmp::Reverse(axis.points.len())));
    let Some(&(_, (along, axis))) = choices.first() else { return Vec::new() };
    let is_crowded = plan.len() / plan.seeds.len() / axis.points.len() > MOST_CURVES;

    let chart = |param: usize| {
        let (mut curves, is_numeric) = (BTreeMap::new(), is_numeric(param));
        for rows in table.ensembles() {
            let mut place = plan.place(rows[0].run.number);
            let rank = place.remove(along) as f64;
            let x = rows[0].values().nth(param).and_then(plain_number).filter(|_| is_numeric).unwrap_or(rank + 1.0);
            let curve = curves.entry(if is_crowded { Vec::new() } else { place }).or_insert_with(|| {
                let others = rows[0].run.values.iter().filter(|(name, _)| axis.names.iter().all(|it| it != name));
                Curve { name: labels(others), points: Vec::new() }
            });
            curve.points.push(point(x, rows.iter().filter_map(|row| table.last(column, row))));
        }
        let (name, value) = table.rows[0].run.values[param];
        let unit = if value.ends_with("deg") { ", in degrees" } else { "" };
        MeansChart {
            x: format!("{name}{}", if is_numeric { unit } else { ", by place in its list" }),
            y: format!("{} at the end", table.columns[column].title),
            is_joined: is_numeric && !axis.is_drawn && !is_crowded,
            curves: curves.into_values().collect(),
        }
    };
    choices.iter().filter(|(_, (at, _))| *at == along).take(MOST_DRAWN).map(|&(param, _)| chart(param)).collect()
}

fn over_time(table: &Table, column: usize) -> MeansChart {
    let curve = |rows: &[Row]| {
        let runs: Vec<_> = rows.iter().take(MOST_SEEDS).filter_map(Row::results).collect();
        let longest = runs.iter().max_by_key(|results| (results.end().step, results.moments.len()));
        let at = |step: u32| {
            // A run that `until:` has ended stays as it was left.
            let values = runs.iter().filter_map(|results| {
                let so_far = results.moments.partition_point(|moment| moment.step <= step);
                table.value(column, results, &results.moments[so_far.checked_sub(1)?])
            });
            point(step.into(), values)
        };
        let points = longest.into_iter().flat_map(|it| &it.moments).map(|moment| at(moment.step)).collect();
        Curve { name: labels(rows[0].run.values.iter()), points }
    };
    let (y, curves) = (table.columns[column].title.clone(), table.ensembles().map(curve).collect());
    MeansChart { x: "step".into(), y, is_joined: true, curves }
}
