//! What the repository ships beside the code.

use std::path::PathBuf;

use morphogen::{Scenario, Settings, Simd};

use crate::harness::*;

/// The `.rd` files in a folder of the repository, at any depth.
pub fn scenarios_in(folder: impl Into<PathBuf>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(in_repository("").join(folder.into())).into_iter().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let within = |path: PathBuf| if path.is_dir() { scenarios_in(path) } else { vec![path] };
    paths.into_iter().flat_map(within).filter(|path| path.extension().is_some_and(|it| it == "rd")).collect()
}

pub fn load(name: &str, params: &[&str]) -> Scenario {
    let scenario = Scenario::load(in_repository(&format!("scenarios/{name}.rd")), &set(params));
    scenario.unwrap_or_else(|error| panic!("{error}"))
}

pub fn after(name: &str, params: &[&str], steps: u64) -> State {
    agreed(&load(name, params), steps, &[cpu(2, Simd::Auto)])
}

#[test]
fn every_scenario_is_free_of_warnings_and_the_same_on_each_back_end() {
    for (at, path) in [scenarios_in("scenarios"), scenarios_in("benches/workloads")].concat().into_iter().enumerate() {
        let scenario = Scenario::load(&path, &Settings::default()).unwrap_or_else(|error| panic!("{error}"));
        assert!(scenario.warnings().is_empty(), "{}: {}", path.display(), scenario.warnings()[0]);
        let engines = if is_brief() && at % 8 != 0 { vec![cpu(2, Simd::Auto)] } else { fast_engines() };
        let stop = compare(&scenario, 3, &engines).map(Result::err);
        assert_eq!(stop, Ok(None), "{}", path.display());
    }
}

#[test]
fn the_reference_page_is_current() {
    let page = std::fs::read_to_string(in_repository("docs/reference.md")).unwrap().replace('\r', "");
    assert!(page == morphogen::reference() + "\n", "run `cargo run -- reference > docs/reference.md`");
}

#[test]
fn every_scenario_has_a_row_and_a_thumbnail_in_the_gallery() {
    let page = std::fs::read_to_string(in_repository("docs/gallery.md")).unwrap();
    let scenarios = scenarios_in("scenarios");
    for path in &scenarios {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (link, thumbnail) = (format!("(../scenarios/{name}.rd)"), format!("images/gallery/{name}.jpg"));
        let has_row = page.lines().any(|row| row.contains(&link) && row.contains(&thumbnail));
        assert!(has_row, "docs/gallery.md needs a row for {name}");
        let has_thumbnail = in_repository(&format!("docs/{thumbnail}")).is_file();
        assert!(has_thumbnail, "run `cargo run --release --example thumbnails {name}`");
    }
    let thumbnails = std::fs::read_dir(in_repository("docs/images/gallery")).unwrap().count();
    assert_eq!(thumbnails, scenarios.len(), "docs/images/gallery holds a thumbnail of no scenario");
}
