//! Saved runs, through the library.

use std::path::Path;

use morphogen::{Checkpoint, CheckpointFile, Engine, Scenario, Settings, Simd, Simulation};

use crate::harness::*;

const SMALL: &str = "
world { size: 6x4 }
var peak = 0, next: peak + 1
substrate trail { decay 0.1 }
species ant { count: 3; var fed = false; fed = chance(0.5); forward 1; deposit trail, 1 }
react ant -> ant + ant, chance: 0.2
";

fn save(scenario: &Scenario, engine: &Engine, steps: u64, path: &Path) {
    let mut simulation = Simulation::new(scenario, engine).unwrap();
    simulation.advance(steps).unwrap();
    CheckpointFile::create(path).unwrap().write(&mut simulation).unwrap();
}

fn resume(scenario: &Scenario, engine: &Engine, path: &Path) -> Result<Simulation, String> {
    Checkpoint::read(path).and_then(|it| Simulation::resume(scenario, engine, &it)).map_err(|it| it.to_string())
}

fn unbroken(scenario: &Scenario, steps: u64) -> u64 {
    agreed(scenario, steps, &[cpu(2, Simd::Auto)]).digest
}

#[test]
fn every_scenario_of_the_gallery_resumes_to_the_same_bits() {
    let (folder, engine) = (tempfile::tempdir().unwrap(), cpu(2, Simd::Auto));
    let path = folder.path().join("c");
    for file in crate::gallery::scenarios_in("scenarios") {
        let (name, scenario) = (file.display(), Scenario::load(&file, &Settings::default()).unwrap());
        let mut original = Simulation::new(&scenario, &engine).unwrap();
        original.advance(3).unwrap();
        CheckpointFile::create(&path).unwrap().write(&mut original).unwrap();
        let digests = [original, resume(&scenario, &engine, &path).unwrap()].map(|mut simulation| {
            simulation.advance(3).unwrap();
            simulation.digest().unwrap()
        });
        assert_eq!(digests[0], digests[1], "{name}");
    }
}

#[test]
fn a_run_passes_from_each_back_end_to_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c");
    let busy = Scenario::load(in_repository("tests/suite/scenarios/busy.rd"), &set(&["border=absorb"])).unwrap();
    let crowded =
        "world { size: 16x12 }\nwall position.x < 1\nreact cell -> cell + cell, chance: 0.4, place: anywhere()
        species cell { count: 5; exclusive: true; if blocked { heading += 90deg }; forward 1 }";
    let solid = "world { size: 9x7x5 }\nspecies dot { count: 30; friction: 0.1; diffuse 0.1 }
        force on: dot, from: dot, range: 2, pull: 0.1";
    for scenario in [busy, compile(crowded), compile(solid)] {
        save(&scenario, &cpu(1, Simd::Auto), 0, &path);
        let mut simulation = None;
        for engine in fast_engines().iter().chain(&engines()) {
            let resumed = simulation.insert(resume(&scenario, engine, &path).unwrap());
            resumed.advance(3).unwrap();
            CheckpointFile::create(&path).unwrap().write(resumed).unwrap();
        }
        let mut simulation = simulation.unwrap();
        assert_eq!(simulation.digest().unwrap(), unbroken(&scenario, simulation.steps().into()));
    }
}

#[test]
fn the_limit_counts_the_particles_that_were_born_before_the_save() {
    let folder = tempfile::tempdir().unwrap();
    let (path, engine) = (folder.path().join("c"), cpu(1, Simd::Auto));
    let scenario = compile("world { limit: 100 }\nspecies cell { count: 1; spawn cell }");
    save(&scenario, &engine, 6, &path);
    let overrun = resume(&scenario, &engine, &path).unwrap().advance(1).unwrap_err().to_string();
    assert!(overrun.contains("at step 6, the population passed the limit"), "{overrun}");
}

#[test]
fn a_checkpoint_of_format_1_resumes() {
    let path = in_repository("tests/suite/scenarios/format-1.checkpoint");
    let scenario = Scenario::parse(SMALL, &Settings { seed: Some(7), ..Settings::default() }).unwrap();
    let checkpoint = Checkpoint::read(&path).unwrap();
    assert_eq!((checkpoint.steps(), checkpoint.settings(Settings::default()).seed), (4, Some(7)));
    assert_eq!(checkpoint.changed_start(&scenario), None);
    let mut resumed = resume(&scenario, &oracle(), &path).unwrap();
    resumed.advance(4).unwrap();
    assert_eq!(resumed.digest().unwrap(), unbroken(&scenario, 8));
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scenario) = (folder.path().join("c"), compile(SMALL));
    save(&scenario, &oracle(), 4, &path);
    let whole = std::fs::read(&path).unwrap();
    let refusal = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Checkpoint::read(&path).err().expect("it was accepted").to_string()
    };
    for at in 0..whole.len() {
        assert!(refusal(&whole[..at]).contains("cut short"), "{at}");
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        let said = refusal(&changed);
        assert!(at < 23 || said.contains("damaged") || said.contains("cut short"), "{at}: {said}");
    }
    assert!(refusal(&[&whole[..], b"\n"].concat()).contains("damaged"));
    assert!(refusal(SMALL.as_bytes()).contains("it is not a checkpoint"));
    assert!(refusal(b"morphogen checkpoint 2\n").contains("format 2, which needs a later Morphogen"));
}

#[test]
fn a_checkpoint_of_another_scenario_is_refused_with_the_difference() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c");
    save(&compile(SMALL), &oracle(), 4, &path);
    let cases = [
        ("6x4", "6x5", "`size` of the world was different"),
        ("count: 3", "count: 4", "`count` of species `ant` was different"),
        ("ant", "bee", "it holds species `ant`, which this scenario lacks"),
        ("var fed = false; fed = chance(0.5);", "", "it holds `var fed` of species `ant`, which this scenario lacks"),
        ("world", "substrate mud { }\nworld", "it lacks substrate `mud`"),
        ("substrate trail { decay 0.1 }", "substrate trail { }\nvar low = 0, next: 1", "it lacks var `low`"),
    ];
    for (old, new, cause) in cases {
        let said = resume(&compile(&SMALL.replace(old, new)), &oracle(), &path).err().unwrap();
        assert!(said.ends_with(cause), "{said}");
    }
}

#[test]
fn a_checkpoint_with_right_checksums_and_impossible_values_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scenario) = (folder.path().join("c"), compile("species dot { count: 1 }"));
    save(&scenario, &oracle(), 0, &path);
    let mut bytes = std::fs::read(&path).unwrap();
    // The last word is the particle's y.
    bytes.truncate(bytes.len() - 12);
    bytes.extend(u32::MAX.to_le_bytes());
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    std::fs::write(&path, bytes).unwrap();
    assert!(resume(&scenario, &oracle(), &path).err().unwrap().ends_with("values that no run could reach"));
}
