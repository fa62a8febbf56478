//! A scenario and a seed give the same bits, whatever runs them and however the file is laid out.

use morphogen::{Engine, Scenario, Settings, Simd, Simulation};

use crate::harness::*;

/// Something of everything: steering, even and uneven deposits, far jumps, families, stencils and feedback.
pub const BUSY: &str = include_str!("scenarios/busy.rd");

fn busy(size: &str, edges: &str, agents: u32) -> Scenario {
    Scenario::parse(BUSY, &set(&[&format!("extent={size}"), &format!("border={edges}"), &format!("agents={agents}")]))
        .unwrap()
}

#[test]
fn back_ends_agree_after_a_thousand_steps() {
    let engines: Vec<Engine> = fast_engines().into_iter().chain(narrower_cpus()).collect();
    for edges in EDGES {
        let state = agreed(&busy("35x23", edges, 70), 1000, &engines);
        assert!(state.get("moth[0]") > 0.0 && state.get("speed") > 0.0, "nothing is left to compare");
    }
}

/// Large enough that every pass is split, and that deposits land outside the rows of their task.
#[test]
fn thread_counts_agree_after_a_thousand_steps() {
    for (edges, steps) in [("wrap", 1000), ("bounce", 100), ("absorb", 100)] {
        let state = agreed(&busy("301x203", edges, 15_013), steps, &[1, 2, 5].map(|it| cpu(it, Simd::Auto)));
        assert!(state.get("ant") > 1000.0, "too few are left to split");
    }
}

#[test]
fn many_workgroups_agree_with_many_threads() {
    let engines: Vec<Engine> = [cpu(5, Simd::Auto), cpu(3, Simd::Baseline)].into_iter().chain(gpu()).collect();
    let scenario = busy("301x203", "absorb", 15_013);
    assert!(agreed(&scenario, 40, &engines).get("ant") < 15_013.0, "none left the world");
    assert_eq!(painted(&scenario, 3, &engines).width, 301);
}

#[test]
fn tiny_and_thin_worlds_agree_with_the_oracle() {
    for edges in EDGES {
        for size in ["1x1", "3x2", "33x1", "2x65"] {
            let engines = if size == "3x2" || size == "1x1" { engines() } else { vec![oracle(), cpu(2, Simd::Auto)] };
            assert_eq!(agreed(&busy(size, edges, 7), 40, &engines).statistics.step, 40);
        }
    }
}

#[test]
fn pixels_agree() {
    let engines: Vec<Engine> = engines().into_iter().chain(narrower_cpus()).collect();
    for size in [None, Some([150, 101]), Some([23, 17])] {
        let scenario = Scenario::parse(BUSY, &Settings { size, ..Settings::default() }).unwrap();
        let frame = painted(&scenario, 20, &engines);
        assert!(frame.pixels.iter().any(|pixel| *pixel != frame.pixels[0]), "the picture is flat");
    }
}

/// A change here changes every user's results. If that is meant, pin the new values.
#[test]
fn digests_are_pinned() {
    let physarum =
        Scenario::load(in_repository("benches/workloads/physarum.rd"), &set(&["side=100", "agents=3000"])).unwrap();
    let digest = |scenario| format!("{:016x}", agreed(&scenario, 100, &[cpu(1, Simd::Auto)]).digest);
    assert_eq!([physarum, compile(BUSY)].map(digest), ["64136ba2b4911e53", "929c409f4795736a"]);
}

#[test]
fn looking_at_a_run_does_not_change_it() {
    let scenario = compile(BUSY);
    for engine in fast_engines() {
        let mut simulation = Simulation::new(&scenario, &engine).unwrap();
        for steps in [0, 1, 2, 30, 7] {
            simulation.advance(steps).unwrap();
            simulation.statistics().unwrap();
            simulation.frame().unwrap();
            simulation.particles().unwrap();
        }
        simulation.profile(10).unwrap();
        assert_eq!(simulation.digest().unwrap(), run_on_cpu(BUSY, 50).digest, "{:?}", engine.backend);
    }
}

#[test]
fn the_seed_and_the_step_change_the_digest() {
    let digest = |seed, steps| {
        let scenario = Scenario::parse(BUSY, &Settings { seed, ..Settings::default() }).unwrap();
        agreed(&scenario, steps, &[cpu(1, Simd::Auto)]).digest
    };
    assert_eq!(digest(None, 5), digest(Some(1), 5));
    for other in [digest(Some(1), 6), digest(Some(2), 5), digest(Some(1 << 32 | 1), 5)] {
        assert_ne!(digest(None, 5), other);
    }
}

#[test]
fn the_order_of_declarations_changes_nothing() {
    let (right, mut dice) = (run_on_cpu(BUSY, 20).digest, Dice(1));
    let mut declarations: Vec<&str> = BUSY.split("\n\n").collect();
    for _ in 0..10 {
        (1..declarations.len()).for_each(|at| declarations.swap(at, dice.below(at + 1)));
        let text = declarations.join("\n");
        assert_eq!(run_on_cpu(&text, 20).digest, right, "{text}");
    }
}

#[test]
fn comments_layout_measures_and_drawing_change_nothing() {
    let variants = [
        BUSY.replace('\n', " // random() ünïcode\n\n"),
        BUSY.replace(", ", ",\n\t\t\t\t\t\t").replace(" * ", "*"),
        BUSY.replace("\n  forward", "; forward"),
        format!("{BUSY}\nparam another = random()\nmeasure extra = mean(random() + another, over: ant)"),
        BUSY[..BUSY.find("render {").unwrap()].to_owned(),
    ];
    let right = run_on_cpu(BUSY, 20).digest;
    for text in variants {
        assert_ne!(text, BUSY);
        assert_eq!(run_on_cpu(&text, 20).digest, right, "{text}");
    }
}

#[test]
fn the_encoding_of_a_file_changes_nothing() {
    let marked = format!("\u{feff}// Größe\n{BUSY}").replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("busy.rd");
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        std::fs::write(&path, bytes).unwrap();
        let scenario = Scenario::load(&path, &Settings::default()).unwrap();
        assert_eq!(agreed(&scenario, 5, &[cpu(1, Simd::Auto)]).digest, run_on_cpu(BUSY, 5).digest);
    }
}
