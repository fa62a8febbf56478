//! The snippets in the README and the pages of `docs` are whole scenarios.

use morphogen::{Scenario, Settings, Simd, Simulation};

use crate::harness::*;

/// Each block fenced as `rd`, with the line of its opening fence.
pub fn snippets(page: &str) -> Vec<(usize, String)> {
    let mut lines = page.lines().zip(1..);
    let mut found = Vec::new();
    while let Some((_, number)) = lines.find(|it| it.0.trim() == "```rd") {
        let body: Vec<&str> = lines.by_ref().map(|it| it.0).take_while(|line| line.trim() != "```").collect();
        found.push((number, body.join("\n")));
    }
    found
}

#[test]
fn every_snippet_compiles_and_runs_a_step() {
    let within = |folder| std::fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    // A snippet may name the gallery's input files, so it is saved beside copies of them.
    let folder = tempfile::tempdir().unwrap();
    for input in within("scenarios").filter(|path| path.is_file()) {
        std::fs::copy(&input, folder.path().join(input.file_name().unwrap())).unwrap();
    }
    let file = folder.path().join("snippet.rd");

    let pages = within("docs").filter(|path| path.extension().is_some_and(|it| it == "md"));
    let (mut tried, mut failures) = (0, Vec::new());
    for page in pages.chain([in_repository("README.md")]) {
        for (line, text) in snippets(&std::fs::read_to_string(&page).unwrap()) {
            std::fs::write(&file, text).unwrap();
            let outcome = Scenario::load(&file, &Settings::default())
                .and_then(|scenario| Simulation::new(&scenario, &cpu(2, Simd::Auto))?.advance(1));
            failures.extend(outcome.err().map(|error| format!("{}:{line}: {error}", page.display())));
            tried += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(tried > 10, "only {tried} snippets were found");
}
