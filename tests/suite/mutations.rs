//! Damaged scenarios are refused with a located message or else run; nothing panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use morphogen::{Error, Scenario, Settings, Simd, Simulation};

use crate::determinism::BUSY;
use crate::diagnostics::cases;
use crate::gallery::scenarios_in;
use crate::harness::{Dice, compare, cpu, oracle, seeds};

const AWKWARD: &str = "0 -1 0.5 1e38 1e-38 4294967296 90deg true [] [[]] [1,2] [red] (0,0) 0..0 1..3 red magma \
    \"x\" all wrap step kind index position heading velocity size progress blocked random() mean(trail) \
    ant moth moth[1] scent trail";

/// Words and numbers, and each other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let in_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|letter| !in_word(letter)).unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(rest.split_at(length).0);
        rest = &rest[length..];
    }
    tokens
}

fn mutant(original: &str, vocabulary: &[&str], dice: &mut Dice) -> String {
    let mut parts = tokens(original);
    for _ in 0..=dice.below(2) {
        // Most changes swap a word for a value, which gets past the parser to the checker.
        let is_word = |at: &usize| parts[*at].starts_with(char::is_alphanumeric);
        let words: Vec<usize> = (0..parts.len()).filter(is_word).collect();
        let (word, other, anywhere) = (dice.pick(&words), dice.pick(&words), dice.below(parts.len()));
        match dice.below(8) {
            0 => parts[anywhere] = "",
            1 => parts.insert(anywhere, dice.pick(vocabulary)),
            2 => parts[word] = dice.pick(vocabulary),
            3 | 4 => parts[word] = parts[other],
            _ => parts[word] = dice.pick(&AWKWARD.split_whitespace().collect::<Vec<_>>()),
        }
    }
    parts.concat()
}

/// Whether the text compiled.
fn check(text: &str) -> bool {
    let scenario = match Scenario::parse(text, &Settings::default()) {
        Ok(scenario) => scenario,
        Err(Error::Scenario(diagnostics)) => {
            assert!(diagnostics.iter().any(|it| it.is_error()), "refused without an error");
            for it in diagnostics {
                assert!(!format!("{it} {:?}", it.hint()).contains("report it as a bug"), "{it}");
                assert!(it.position().is_some(), "`{it}` points nowhere");
            }
            return false;
        }
        Err(other) => panic!("{other}"),
    };
    let engines = [cpu(1, Simd::Auto), oracle()];
    // A mutant may ask for any amount of work, so only small ones are run.
    if let Ok(mut simulation) = Simulation::new(&scenario, &engines[0])
        && simulation.peak_bytes() < 200_000
    {
        assert_eq!(compare(&scenario, 2, &engines).err(), None);
        assert!(matches!(simulation.frame(), Ok(_) | Err(Error::Stopped { .. })));
    }
    true
}

#[test]
fn no_mutant_breaks_the_checker() {
    let files: Vec<String> =
        scenarios_in("tests/suite/cases").iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let unmarked = |case: &str| case.lines().skip(1).filter(|it| !it.starts_with("//")).collect::<Vec<_>>().join("\n");
    let faulty: Vec<String> = files.iter().flat_map(|file| cases(file)).map(unmarked).collect();
    let sound = unmarked(BUSY).replace("67x45", "9x7").replace("150", "5");
    let reference = morphogen::reference();
    let named = reference.split('`').skip(1).step_by(2).flat_map(tokens);
    let vocabulary: Vec<&str> = named.chain(tokens(&sound)).filter(|token| *token != " ").collect();
    let mut compiled = 0;
    for seed in seeds(2000) {
        let mut dice = Dice(seed);
        let original = if seed % 2 == 0 { &sound } else { &faulty[dice.below(faulty.len())] };
        let text = mutant(original, &vocabulary, &mut dice);
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&text)));
        compiled += u32::from(outcome.unwrap_or_else(|_| panic!("the mutant was\n{text}")));
    }
    assert!(compiled > 50, "only {compiled} mutants compiled");
}
