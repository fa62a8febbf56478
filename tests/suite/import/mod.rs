//! `import`: each format against an independent answer, and what becomes of files that are awkward or wrong.

mod command;
mod golly;
mod particle_life;
mod smoldyn;
mod table;

use morphogen::import::{Imported, import};
use morphogen::{Error, Scenario, Settings, Simd};

use crate::command::Folder;
use crate::harness::*;

fn sample(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/suite/import/samples").join(name)).unwrap()
}

fn try_import(name: &str, contents: impl AsRef<[u8]>, particles: Option<&str>) -> Result<Imported, Error> {
    let folder = Folder::with("");
    folder.write(name, contents);
    let particles = particles.inspect(|text| folder.write("start.csv", text)).map(|_| folder.path("start.csv"));
    import(&folder.path(name), particles.as_deref(), "out")
}

/// Compiles an import beside its files. It must be formatted, and draw no warning.
#[track_caller]
fn compiled(imported: &Imported, settings: &Settings) -> Scenario {
    let (folder, source) = (Folder::with(&imported.source), &imported.source);
    imported.files.iter().for_each(|(name, contents)| folder.write(name, contents));
    let scenario = Scenario::load(folder.path("s.rd"), settings).unwrap_or_else(|error| panic!("{error}\n{source}"));
    assert!(scenario.warnings().is_empty(), "{:?}\n{source}", scenario.warnings());
    assert_eq!(&morphogen::editor::format(source).unwrap(), source);
    scenario
}

#[track_caller]
fn imported(name: &str, contents: impl AsRef<[u8]>) -> Imported {
    try_import(name, contents, None).unwrap_or_else(|error| panic!("{error}"))
}

/// The state of an import after some steps on the CPU.
#[track_caller]
fn after(imported: &Imported, steps: u64, params: &[&str]) -> State {
    agreed(&compiled(imported, &set(params)), steps, &[cpu(1, Simd::Auto)])
}

/// Checks that a file is refused with `words`, where a place reads `name:line:column`.
#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, words: &str) {
    match try_import(name, contents, None) {
        Ok(imported) => panic!("`{words}` was expected, but it gave\n{}", imported.source),
        Err(error) => assert!(error.to_string().contains(words), "`{words}` is not in: {error}"),
    }
}

/// Whatever a damaged file gives must be a refusal, or a scenario that compiles.
#[test]
fn damaged_files_are_refused_or_compile() {
    let golly = "#CXRLE Pos=-2,-1\nx = 3, y = 3, rule = B36/S23:T20,16\nb2o$2o$bo!".to_owned();
    let names = ["hunt.csv", "hunt-start.csv", "orbits.json", "cycle.txt", "binding.txt"];
    let scraps = ["", "\n", ",", " ", "-", "0", "1e99", "1e-44", "\"", "#", "é", "nan", "/", "99999999999", ".5"];
    for (name, text) in names.map(|name| (name, sample(name))).into_iter().chain([("r.rle", golly)]) {
        let mut accepted = 0;
        for seed in seeds(60) {
            let (mut dice, mut text) = (Dice(seed), text.clone());
            let at = dice.below(text.len());
            text.replace_range(at..(at + dice.pick(&[0, 1, 1, 2, 12])).min(text.len()), dice.pick(&scraps));
            if let Ok(imported) = try_import(name, &text, None) {
                compiled(&imported, &Settings::default());
                accepted += 1;
            }
        }
        assert!(accepted > 0, "{name}");
    }
}
