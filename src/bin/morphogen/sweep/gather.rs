//! From the records to the files that people look at.

use morphogen::{Error, OutputError};
use rayon::prelude::*;

use super::folder::{Folder, MEANS, PAGE, PLOT, SHEET, TABLE};
use super::plan::Plan;
use super::table::{Row, Table};
use super::values::Shard;
use super::{counted, page, plots, sheet};
use crate::report::{self, Failure, Outcome};

/// How many runs have no results.
#[derive(Clone, Copy, PartialEq)]
pub struct Tally {
    pub failed: usize,
    pub pending: usize,
}

impl Tally {
    pub fn of(rows: &[Row]) -> Self {
        let pending = rows.iter().filter(|row| row.record.is_none()).count();
        Self { failed: rows.iter().filter(|row| row.results().is_none()).count() - pending, pending }
    }

    /// Fails unless every run has its results.
    pub fn verdict(self) -> Outcome {
        if self.failed + self.pending == 0 {
            return Ok(());
        }
        let (failed, pending) = (counted(self.failed, "run"), self.pending);
        report::note(format_args!("{failed} failed and {pending} not yet run; see `status` in {TABLE}"));
        Err(Failure::Faulty)
    }
}

fn read<'a>(plan: &'a Plan, folder: &Folder) -> Vec<Row<'a>> {
    let row = |number| {
        let (run, is_followed) = (plan.run(number), plots::follows(plan, number));
        let mut record = folder.record(&run);
        if let Some(results) = record.as_mut().and_then(|it| it.outcome.as_mut().ok()).filter(|_| !is_followed) {
            results.moments = results.moments.split_off(results.moments.len() - 1);
        }
        Row { run, record }
    };
    (0..plan.len()).into_par_iter().map(row).collect()
}

/// Writes every gathered file. A shard that is not the last to end writes only a table of the runs so far.
pub fn all(plan: &Plan, folder: &Folder, shard: Shard) -> Outcome<Tally> {
    let mut rows = read(plan, folder);
    loop {
        let tally = Tally::of(&rows);
        let is_partial = tally.pending > 0 && shard != Shard::WHOLE;
        rows.retain(|row| !is_partial || row.record.is_some());
        let written = write(&Table::new(plan, rows), folder, is_partial)?;
        if tally.pending == 0 {
            folder.clear_drafts();
        }
        // Another process may have ended the sweep meanwhile, and had its files replaced by these older ones.
        rows = if tally.pending + tally.failed > 0 { read(plan, folder) } else { Vec::new() };
        let now = Tally::of(&rows);
        if now == tally || now.pending > 0 {
            written
                .iter()
                .try_for_each(|name| report::result(format_args!("wrote {}", folder.path(name).display())))?;
            if is_partial {
                report::note(format_args!("other shards have {} to go", counted(now.pending, "run")));
            }
            return Ok(tally);
        }
    }
}

/// Gives the names of the files that it wrote.
fn write(table: &Table, folder: &Folder, is_partial: bool) -> Result<Vec<&'static str>, Error> {
    let mut written = Vec::new();
    let mut put = |name: &'static str, contents: std::io::Result<Option<Vec<u8>>>| {
        let Some(bytes) = contents.map_err(|error| OutputError::io(&folder.path(name), error))? else {
            return folder.withdraw(name).map(|()| false);
        };
        written.push(name);
        folder.publish(name, &bytes, table.plan).map(|()| true)
    };
    put(TABLE, table.results().map(Some))?;
    if !is_partial {
        let (sheet, (plot, means)) =
            rayon::join(|| sheet::png(table, folder), || rayon::join(|| plots::png(table), || table.means()));
        let mut links = vec![TABLE];
        for (name, contents) in [(MEANS, means), (SHEET, sheet), (PLOT, plot)] {
            links.extend(put(name, contents)?.then_some(name));
        }
        put(PAGE, Ok(Some(page::html(table, &links).into_bytes())))?;
    }
    Ok(written)
}
