//! `become`, `die` and `spawn`, populations that swing widely, and the two ways in which a run ends early.

use morphogen::{Error, Simd, Simulation};

use crate::harness::*;

#[test]
fn back_ends_agree_while_a_population_grows_a_thousandfold_and_crashes() {
    let scenario = seeded(include_str!("scenarios/boom.rd"), 1, &["scale=0.08".into()]);
    let history = |engine: morphogen::Engine| {
        let legs = if is_brief() && engine.backend == morphogen::Backend::Gpu { 2 } else { 5 };
        let mut simulation = Simulation::new(&scenario, &engine).unwrap();
        let leg = |steps| {
            simulation.advance(steps).unwrap();
            (simulation.digest().unwrap(), simulation.statistics().unwrap())
        };
        [0, 60, 60, 20, 60].into_iter().take(legs).map(leg).collect::<Vec<_>>()
    };
    let right = history(cpu(1, Simd::Auto));
    let alive: Vec<u32> = right.iter().map(|it| it.1.counts.iter().map(|it| it.1).sum()).collect();
    assert!(alive[2] > 1000 * alive[0] && alive[4] < alive[2] / 100, "{alive:?}");
    [cpu(3, Simd::Auto)].into_iter().chain(gpu()).map(history).for_each(|got| assert_eq!(got, right[..got.len()]));
}

#[test]
fn become_carries_over_what_both_species_have_once_the_rules_end() {
    let text = "species grub { count: 4; position: (10, 20); heading: 90deg; var id = index; var fat = 1
          if id >= 2 { become moth, wings: 2 * id }
          fat += 5; forward 3
          if id == 3 { die }
        }
        species moth { var fat = 0; var wings = 0; var eggs = 7; fat = 100 }";
    let state = run(text, 1);
    assert_eq!(state.column("grub", "id"), [0.0, 1.0]);
    let moth = ["x", "y", "fat", "wings", "eggs"].map(|name| state.column("moth", name)).concat();
    assert_all_near(&moth, &[10.0, 23.0, 6.0, 4.0, 7.0], 1e-4);
}

#[test]
fn a_spawned_particle_starts_on_its_parent_unless_told_and_acts_from_the_next_step() {
    let text = "species tree { count: 1; position: (30, 40); var tint = 3
          spawn fruit
          spawn seed, position: position + (5, 0), tint: 8
          die
        }
        species fruit { var tint = 0; var age = 0; age += 1 }
        species seed { var tint = 0 }";
    let state = run(text, 3);
    assert_eq!(state.get("tree"), 0.0);
    assert_all_near(&["x", "tint", "age"].map(|name| state.column("fruit", name)).concat(), &[30.0, 3.0, 2.0], 1e-4);
    assert_all_near(&["x", "tint"].map(|name| state.column("seed", name)).concat(), &[35.0, 8.0], 1e-4);
}

#[test]
fn every_descendant_draws_for_itself() {
    let state = run_large(
        "species cell { count: 1; var luck = (0, 0); luck = (random(), random()); if step < 14 { spawn cell } }",
        15,
    );
    let mut draws = state.vectors("cell", ["luck.x", "luck.y"]);
    assert_mean(draws.iter().map(|it| it[0]), 0.5);
    draws.sort_by(|a, b| a.partial_cmp(b).unwrap());
    draws.dedup();
    assert_eq!(draws.len(), 1 << 14);
}

#[test]
fn a_population_may_reach_its_limit_but_not_pass_it() {
    let text = "world { limit: 96 }\nspecies a { count: 3 }\nreact a -> a + a";
    assert_eq!(run(text, 5).get("a"), 96.0);
    for engine in engines() {
        let outcome = Simulation::new(&compile(text), &engine).unwrap().advance(50);
        let Err(Error::Overrun { step, diagnostic }) = outcome else { panic!("{outcome:?}") };
        assert_eq!((step, diagnostic.position().unwrap().0), (5, 3));
    }
}

#[test]
fn the_dead_make_room_under_the_limit() {
    let text = "world { limit: 100 }; species a { count: 100; spawn a; die }";
    assert_eq!(run(text, 40).get("a"), 100.0);
}

#[test]
fn until_ends_a_run_in_the_first_state_where_it_holds() {
    let text = "species a { count: 1; wander 1 }; react a -> a + a; measure alive = count(over: a)";
    let right = run_on_cpu(text, 7).digest;
    for engine in engines() {
        let scenario = compile(&format!("{text}\nworld {{ until: alive > 100 }}"));
        let mut simulation = Simulation::new(&scenario, &engine).unwrap();
        for _ in 0..2 {
            simulation.advance(1000).unwrap();
            assert_eq!((simulation.has_ended(), simulation.steps(), simulation.digest().unwrap()), (true, 7, right));
        }
    }
}

#[test]
fn a_litter_too_large_to_bear_is_a_runaway() {
    for reaction in ["a -> a + a, rate: 100", "nothing -> a, rate: 1e30"] {
        let scenario = compile(&format!("species a {{ count: 9 }}; react {reaction}"));
        for engine in engines() {
            let outcome = Simulation::new(&scenario, &engine).unwrap().advance(2);
            assert!(matches!(outcome, Err(Error::Overrun { step: 0, .. })), "{outcome:?}");
        }
    }
}
