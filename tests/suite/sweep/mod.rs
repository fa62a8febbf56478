//! `morphogen sweep`, as a user or a cluster would call it.

mod again;
#[cfg(unix)]
mod clusters;
mod pictures;
mod tables;

use std::collections::BTreeMap;
use std::process::{Command, Output};

use crate::command::Folder;

/// Its counts and measures follow from its params by hand. A `leak` of 0 stops it at the third step.
const COLONY: &str = "
param ants = 10 in 2..20
param dose = 2 in 0.5..4
param turn = 30deg in 10deg..80deg
param leak = 1
world { size: 16x8 }
substrate trail { }
species ant { count: ants; var load = 0; load = 1 / (step - 2 + leak * 9); heading += turn; forward 1; deposit trail, dose }
measure laid = sum(trail)
render { frames: 4; every: 2 }
";

/// A CSV file.
struct Table {
    header: Vec<String>,
    rows: Vec<csv::StringRecord>,
}

impl Table {
    fn read(folder: &Folder, name: &str) -> Self {
        let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
        let header = reader.headers().unwrap().iter().map(String::from).collect();
        Self { header, rows: reader.records().map(Result::unwrap).collect() }
    }

    #[track_caller]
    fn column(&self, name: &str) -> Vec<&str> {
        let at = self.header.iter().position(|it| it == name).unwrap_or_else(|| panic!("{name} in {:?}", self.header));
        self.rows.iter().map(|row| &row[at]).collect()
    }

    #[track_caller]
    fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

/// The table of a sweep of `s.rd` into `out`.
#[track_caller]
fn swept(folder: &Folder, options: &str, status: i32) -> Table {
    folder.call(&format!("sweep s.rd -o out {options}"), status);
    Table::read(folder, "out/results.csv")
}

/// A hash of every file under a folder, hidden ones too.
fn contents(folder: &Folder, name: &str) -> BTreeMap<String, u64> {
    let mut all = BTreeMap::new();
    for entry in folder.list(name) {
        let path = format!("{name}/{entry}");
        match std::fs::read(folder.path(&path)) {
            Ok(bytes) => _ = all.insert(entry, xxhash_rust::xxh3::xxh3_64(&bytes)),
            Err(_) => all.extend(contents(folder, &path).into_iter().map(|(it, hash)| (format!("{entry}/{it}"), hash))),
        }
    }
    all
}

#[track_caller]
fn succeeds(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// A shell in the folder, which finds the command and anything in the folder's `bin`.
#[cfg(unix)]
fn shell(folder: &Folder, line: &str) -> Command {
    let ours = std::path::Path::new(env!("CARGO_BIN_EXE_morphogen")).parent().unwrap();
    let path = format!("{}:{}:{}", folder.path("bin").display(), ours.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(folder.path("")).env("PATH", path).env_remove("SLURM_ARRAY_TASK_ID");
    shell
}
