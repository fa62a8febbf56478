//! `index.html`: one file with no outside parts, which shows each run with the command that does it again.

use html_escape::encode_quoted_attribute as escaped;

use super::counted;
use super::folder::{CLIPS, PLOT};
use super::gather::Tally;
use super::sheet::{Grid, sample};
use super::table::{Row, Table, number_cell};

/// With more runs than this, a page shows an even sample. Browsers would crawl.
const MOST_RUNS: usize = 5000;
const MOST_COLUMNS: usize = 40;
/// A wider grid would leave its clips too small, so it is wrapped.
const MOST_ACROSS: usize = 8;

/// `links` are the other files that were gathered.
pub fn html(table: &Table, links: &[&str]) -> String {
    let (plan, Tally { failed, pending }) = (table.plan, Tally::of(&table.rows));
    let shown: Vec<&Row> = sample(table.rows.len(), MOST_RUNS).into_iter().map(|at| &table.rows[at]).collect();
    let axes = plan.axes.iter().map(|axis| {
        format!(
            "{} of {}",
            counted(axis.points.len(), if axis.is_drawn { "draw" } else { "value" }),
            axis.names.join(", ")
        )
    });
    let sides: Vec<String> = axes.chain([counted(plan.seeds.len(), "seed")]).collect();
    let mut summary = format!("{}: {}", counted(plan.len(), "run"), escaped(&sides.join(" × ")));
    for (count, words) in
        [(failed, "failed"), (pending, "not yet run"), (plan.len() - shown.len(), "only in the table")]
    {
        summary.extend((count > 0).then(|| format!(" · <strong>{count} {words}</strong>")));
    }
    let nav: String = links.iter().map(|name| format!(r#"<a href="{name}">{name}</a>"#)).collect();
    let plot = links.contains(&PLOT).then(|| {
        let spread = "Means over the seeds, with one standard deviation to each side.";
        let caption = if plan.seeds.len() > 1 { format!("<figcaption>{spread}</figcaption>") } else { String::new() };
        format!(r#"<figure><img src="{PLOT}" alt="Charts of the counts and measures">{caption}</figure>"#)
    });
    let body = match (plan.extension(), plot.unwrap_or_default()) {
        (Some(extension), plot) => cards(table, &shown, extension) + &plot,
        (None, plot) => plot + &lines(table, &shown),
    };
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
<header><h1>{title}</h1><p>{summary}</p><nav>{nav}</nav></header>
{body}
<script>
{script}</script>
</html>
"#,
        title = escaped(&plan.title()),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    )
}

fn command(row: &Row) -> String {
    let command = row.run.command(row.seed());
    format!(r#"<div class="command"><code>{}</code><button>Copy</button></div>"#, escaped(&command))
}

/// The title and the value of the step, each count and measure, and the digest. They are empty if the run has none.
fn results<'a>(table: &'a Table, row: &Row) -> Vec<(&'a str, String)> {
    let step = ("step", number_cell(row.results().map(|it| it.end().step.into())));
    let columns = table.columns.iter().take(MOST_COLUMNS).enumerate();
    let columns = columns.map(|(at, column)| (column.title.as_str(), number_cell(table.last(at, row))));
    let digest = ("digest", row.results().map(|it| it.digest.clone()).unwrap_or_default());
    [step].into_iter().chain(columns).chain([digest]).collect()
}

fn cause(row: &Row) -> String {
    escaped(row.error().unwrap_or("not yet run")).into()
}

fn cards(table: &Table, rows: &[&Row], extension: &str) -> String {
    let card = |row: &&Row| {
        let labels = row.run.labels();
        let picture = row.record.as_ref().and_then(|it| it.clip()).map(|clip| {
            let (name, [width, height], alt) = (escaped(&clip.name), clip.size, labels.join(", "));
            let source = format!(r#"src="{CLIPS}/{name}" width="{width}" height="{height}""#);
            let picture = match extension {
                "mp4" | "webm" => format!(r#"<video {source} preload="none" muted loop playsinline></video>"#),
                _ => format!(r#"<img {source} loading="lazy" alt="{}">"#, escaped(&alt)),
            };
            format!(r#"<a href="{CLIPS}/{name}">{picture}</a>"#)
        });
        let picture = picture.unwrap_or_else(|| format!(r#"<p class="{}">{}</p>"#, row.status(), cause(row)));
        let labels: String = labels.iter().map(|label| format!("<li>{}</li>", escaped(label))).collect();
        let results = results(table, row).into_iter().filter(|(_, value)| !value.is_empty());
        let results: String =
            results.map(|(title, value)| format!("<dt>{}</dt><dd>{}</dd>", escaped(title), escaped(&value))).collect();
        let (number, command) = (row.run.number, command(row));
        format!(
            "<article id=\"run-{number}\">{picture}<ul>{labels}</ul>{command}\
             <details><summary>run {number}</summary><dl>{results}</dl></details></article>\n"
        )
    };
    let grid = Grid::of(table.plan).filter(|grid| grid.across <= MOST_ACROSS && rows.len() == table.plan.len());
    let across = grid.map(|grid| format!(r#" class="grid" style="--across: {}""#, grid.across)).unwrap_or_default();
    format!("<main{across}>\n{}</main>", rows.iter().map(card).collect::<String>())
}

fn lines(table: &Table, rows: &[&Row]) -> String {
    let titles = results(table, rows[0]).into_iter().map(|(title, _)| title);
    let titles = ["run"].into_iter().chain(table.params.iter().map(String::as_str)).chain(["seed"]).chain(titles);
    let head: String = titles.chain(["command"]).map(|title| format!("<th>{}</th>", escaped(title))).collect();
    let line = |row: &&Row| {
        let cell = |text: &str| format!("<td>{}</td>", escaped(text));
        let (number, results) = (row.run.number, results(table, row));
        let values: String = row.values().map(cell).collect();
        let seed = cell(&row.seed().map(|seed| seed.to_string()).unwrap_or_default());
        let results: String = match row.results() {
            Some(_) => results.iter().map(|(_, value)| cell(value)).collect(),
            None => format!(r#"<td class="{}" colspan="{}">{}</td>"#, row.status(), results.len(), cause(row)),
        };
        format!("<tr id=\"run-{number}\"><td>{number}</td>{values}{seed}{results}<td>{}</td></tr>\n", command(row))
    };
    format!("<table>\n<tr>{head}</tr>\n{}</table>", rows.iter().map(line).collect::<String>())
}
