//! Runs the cases in `cases/*.rd`, so that a new test of a message needs no Rust.
//!
//! A case starts with `=== name`. Under each faulty line, a comment marks the span and gives the report:
//!
//! ```text
//! === unknown-name
//! measure m = trial
//! //          ^^^^^ error: nothing is named `trial`
//! //          help: did you mean `trail`, declared on line 1?
//! ```
//!
//! A span that starts in the first two columns is marked from the third. `stop:` in place of `error:` is a fault that
//! every back end must meet within 10 steps. A case with no marks must compile and run without any report.
//! `MORPHOGEN_ACCEPT=1` writes the present reports into the files.

use morphogen::{Diagnostic, Error, Scenario, Settings};

use crate::gallery::scenarios_in;
use crate::harness::{compare, engines};

const STEPS: u64 = 10;

/// A line of a scenario, from 1, and a comment to go under it.
type Mark = (usize, String);

fn is_mark(line: &str) -> bool {
    line.strip_prefix("//").is_some_and(|rest| ["^", "help: "].iter().any(|it| rest.trim_start().starts_with(it)))
}

fn mark((line, column): (usize, usize), excerpt: &str, report: &str, hint: Option<&str>) -> Mark {
    let (start, width) = (column.saturating_sub(1), excerpt.lines().next().unwrap_or("").chars().count());
    let indent = " ".repeat(start.saturating_sub(2));
    let carets = "^".repeat((start + width).saturating_sub(start.max(2)).max(1));
    let help = hint.map_or(String::new(), |hint| format!("//{indent}help: {hint}\n"));
    (line.max(1), format!("//{indent}{carets} {report}\n{help}"))
}

fn marks_of(diagnostics: &[Diagnostic]) -> Vec<Mark> {
    let marked = |it: &Diagnostic| {
        let report = format!("{}: {it}", if it.is_error() { "error" } else { "warning" });
        mark(it.position().unwrap_or_default(), it.excerpt(), &report, it.hint())
    };
    diagnostics.iter().map(marked).collect()
}

fn reports(text: &str) -> Vec<Mark> {
    match Scenario::parse(text, &Settings::default()) {
        Err(Error::Scenario(diagnostics)) => marks_of(&diagnostics),
        Err(other) => panic!("{other}\n{text}"),
        Ok(scenario) => {
            let stop = compare(&scenario, STEPS, &engines()).unwrap_or_else(|fault| panic!("{fault}\n{text}")).err();
            let stop = stop.map(|it| mark(it.position, &it.rule, &format!("stop: {}", it.message), None));
            marks_of(scenario.warnings()).into_iter().chain(stop).collect()
        }
    }
}

/// A case with its marks replaced by those that it earns.
fn marked_afresh(case: &str) -> String {
    let (name, body) = case.split_once('\n').unwrap();
    let lines: Vec<&str> = body.lines().filter(|line| !is_mark(line)).collect();
    let marks = reports(&lines.join("\n"));
    let under = |number| marks.iter().filter(move |mark| mark.0 == number).map(|mark| mark.1.as_str());
    let marked = lines.iter().zip(1..).map(|(line, number)| format!("{line}\n{}", under(number).collect::<String>()));
    format!("{name}\n{}", marked.collect::<String>())
}

/// The text of each case of a file, from its name on.
pub fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.split("=== ").skip(1)
}

#[test]
fn each_case_earns_exactly_its_marks() {
    let (files, mut faults) = (scenarios_in("tests/suite/cases"), String::new());
    assert!(!files.is_empty());
    for path in files {
        let file = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        let earned: Vec<String> = cases(&file).map(marked_afresh).collect();
        if std::env::var_os("MORPHOGEN_ACCEPT").is_some() {
            std::fs::write(&path, format!("=== {}", earned.join("=== "))).unwrap();
            continue;
        }
        for (written, earned) in cases(&file).zip(&earned).filter(|(written, earned)| written != earned) {
            faults += &format!("{} has\n=== {written}but earns\n=== {earned}", path.display());
        }
    }
    assert!(faults.is_empty(), "{faults}If the change is meant, run again with MORPHOGEN_ACCEPT=1.");
}

fn refusal(text: &str) -> String {
    Scenario::parse(text, &Settings::default()).err().expect("it compiled").to_string()
}

/// Written out, each of these would outlast the universe. Where exactly the limit is met is of no interest.
#[test]
fn explosive_growth_is_refused_with_one_error() {
    let chain = |first: &str, next: fn(usize) -> String, last: &str| {
        format!("{first}\n{}\n{last}", (1..=80).map(next).collect::<Vec<_>>().join("\n"))
    };
    let calls = chain("fn f0(x) = x + 1", |i| format!("fn f{i}(x) = f{0}(f{0}(x))", i - 1), "measure m = f80(step)");
    let lists = chain("let l0 = [step]", |i| format!("let l{i} = [l{0}, l{0}]", i - 1), "measure m = l80");
    let loops = "measure m = sum([sum([sum([i for i in 0..9999]) for j in 0..9999]) for k in 0..9999])".to_owned();
    let stencils = format!("substrate s {{ }}\nspecies p {{ forward {}s{} }}", "around(".repeat(30), ")".repeat(30));
    for (text, words) in [(calls, "operations"), (lists, "values"), (loops, "operations"), (stencils, "operations")] {
        let message = refusal(&text);
        assert!(message.contains(words) && message.lines().count() == 1, "{message}");
    }
}

#[test]
fn a_long_chain_of_definitions_is_refused_before_the_stack_ends() {
    let chain: String = (0..5000).map(|i| format!("let a{i} = a{} + 1\n", i + 1)).collect();
    assert!(refusal(&format!("{chain}let a5000 = 1\nmeasure m = a0")).contains("nested more than"));
}
