//! Params as values, and runs that are handed over to edited rules.

use morphogen::{Constant, Engine, Handover, Scenario, Settings, Simd, Simulation};

use crate::harness::*;

const POND: &str = "
param pace = 1
param spread = 4
param many = 30
fn near(p) = in_disc(p, spread)
let home = center
world { size: 40x24 }
var peak = 0, next: max(peak, step)
substrate trail { start: position.x; blur box: 3 }
species fox { count: 20; var age = 0; age += 1; wander pace; deposit trail, 1 }
species hare { count: many; position: near(home); wander 1 }
measure highest = peak
measure hares = count(over: hare)
";

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(POND.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

/// A run of `before` for 5 steps, and what `after` makes of it.
fn handed(before: &str, after: &str, engine: &Engine) -> (Simulation, Simulation, Handover) {
    let mut old = Simulation::new(&compile(before), engine).unwrap();
    old.advance(5).unwrap();
    let (new, handover) = old.hand_over(&compile(after)).unwrap();
    (old, new, handover)
}

/// The rows of some columns of a species, in an order that does not depend on identities.
fn rows(simulation: &mut Simulation, species: &str, names: &[&str]) -> Vec<Vec<f64>> {
    let all = simulation.particles().unwrap().into_iter().find(|it| it.species == species).unwrap();
    let row = |at| names.iter().map(|name| all.column(name).unwrap()[at]).collect();
    let mut rows: Vec<Vec<f64>> = (0..all.columns[0].1.len()).map(row).collect();
    rows.sort_by(|a, b| a.partial_cmp(b).unwrap());
    rows
}

#[test]
fn a_new_rule_acts_as_if_it_had_been_switched_on_at_that_step() {
    let switched =
        edited(&[("wander pace", "wander if step < 5 then 1 else 3"), ("3 }", "3; if step >= 5 { trail *= 0.5 } }")]);
    let right = run(&switched, 9).digest;
    for engine in engines() {
        let (_, mut new, handover) =
            handed(POND, &edited(&[("pace = 1", "pace = 3"), ("3 }", "3; trail *= 0.5 }")]), &engine);
        assert_eq!((handover, new.steps()), (Handover::CarriedOn, 5));
        new.advance(4).unwrap();
        assert_eq!(new.digest().unwrap(), right);
    }
}

#[test]
fn only_the_world_the_counts_and_the_starting_values_restart_a_run() {
    let cases = [
        (("40x24", "40x32"), Some("`size` of the world changed")),
        (("40x24", "40x24; seed: 2"), Some("`seed` of the world changed")),
        (("40x24", "40x24; edges: bounce"), Some("`edges` of the world changed")),
        (("measure", "wall position.x < 2\nmeasure"), Some("`wall` of the world changed")),
        (("many = 30", "many = 31"), Some("`count` of species `hare` changed")),
        (("spread = 4", "spread = 5"), Some("`position` of species `hare` changed")),
        (("in_disc", "on_circle"), Some("`position` of species `hare` changed")),
        (("home = center", "home = center / 2"), Some("`position` of species `hare` changed")),
        (("count: 20;", "count: 20; heading: 0;"), Some("`heading` of species `fox` changed")),
        (("age = 0", "age = 1"), Some("`var age` of species `fox` changed")),
        (("position.x", "position.y"), Some("`start` of substrate `trail` changed")),
        (("peak = 0", "peak = 1"), Some("`start` of var `peak` changed")),
        (("measure", "species owl { exclusive: true }\nmeasure"), Some("species `owl` is new, and exclusive")),
        (("40x24", "(20 * 2, 24); dt: 0.5"), None),
        (("count: 20", "count: 2 * 10"), None),
        (("near(home)", "near( // Here.\n home, )"), None),
        (("max(peak, step)", "peak + 1"), None),
        (("measure", "render { draw hare }\nmeasure"), None),
    ];
    for (edit, reason) in cases {
        let (_, new, handover) = handed(POND, &edited(&[edit]), &cpu(1, Simd::Auto));
        assert_eq!(handover, reason.map_or(Handover::CarriedOn, |it| Handover::Restarted(it.into())), "{edit:?}");
        assert_eq!(new.steps(), if reason.is_some() { 0 } else { 5 });
    }
}

#[test]
fn particles_survive_their_pools_being_joined_and_parted_and_keep_their_own_luck() {
    let linked = edited(&[(
        "measure",
        "react fox + hare -> fox + fox, range: 1, chance: 0\nreact hare -> hare + hare, chance: 0.1\nmeasure",
    )]);
    for (before, after) in [(POND, &*linked), (&linked, POND)] {
        let digests = engines().into_iter().map(|engine| {
            let (mut old, mut new, handover) = handed(before, after, &engine);
            assert_eq!(handover, Handover::CarriedOn);
            assert_eq!(rows(&mut new, "fox", &["x", "y", "age"]), rows(&mut old, "fox", &["x", "y", "age"]));
            assert_eq!(rows(&mut new, "hare", &["x", "y"]), rows(&mut old, "hare", &["x", "y"]));
            assert_eq!(new.substrates().unwrap(), old.substrates().unwrap());
            assert_eq!(new.statistics().unwrap(), old.statistics().unwrap());
            new.advance(3).unwrap();
            new.digest().unwrap()
        });
        assert!(digests.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
    }
    // Two particles of one identity would draw the same numbers.
    let drawing = linked.replace("age += 1", "age = random()").replace("wander 1", "var age = 0; age = random()");
    let (_, mut new, _) = handed(POND, &drawing, &cpu(1, Simd::Auto));
    new.advance(1).unwrap();
    let (foxes, hares) = (rows(&mut new, "fox", &["age"]), rows(&mut new, "hare", &["age"]));
    assert!(foxes.iter().all(|draw| !hares.contains(draw)));
}

#[test]
fn what_is_new_takes_its_starting_values_and_what_is_gone_is_dropped() {
    let after = edited(&[
        ("var age = 0;", "var age = 0; var luck = index + random(); forward 1;"),
        (
            "species hare { count: many; position: near(home); wander 1 }",
            "species owl { count: 7 }\nsubstrate mud { start: 2 }",
        ),
        ("over: hare", "over: owl"),
    ]);
    for engine in engines() {
        let (mut old, mut new, handover) = handed(POND, &after, &engine);
        let mut fresh = Simulation::new(&compile(&after), &engine).unwrap();
        assert_eq!(handover, Handover::CarriedOn);
        assert_eq!(new.statistics().unwrap().counts, [("fox".into(), 20), ("owl".into(), 7)]);
        assert_eq!(rows(&mut new, "fox", &["x", "age"]), rows(&mut old, "fox", &["x", "age"]));
        assert_eq!(rows(&mut new, "fox", &["luck", "heading"]), rows(&mut fresh, "fox", &["luck", "heading"]));
        assert_eq!(rows(&mut new, "owl", &["x"]), rows(&mut fresh, "owl", &["x"]));
        assert_eq!(new.substrates().unwrap()[1].values, [2.0; 40 * 24]);
    }
}

#[test]
fn a_run_restarts_if_it_has_stopped_or_if_no_particle_can_give_a_new_variable_its_value() {
    let engine = cpu(1, Simd::Auto);
    let born = "species seed { }\nreact nothing -> seed, rate: 9";
    let (_, _, handover) = handed(born, &born.replace("{ }", "{ var age = 3 }"), &engine);
    assert_eq!(handover, Handover::Restarted("`age` is new to species `seed`".into()));

    let mut broken = Simulation::new(&compile(&edited(&[("age += 1", "age = 1 / (2 - step)")])), &engine).unwrap();
    assert!(broken.advance(5).is_err());
    assert_eq!(broken.hand_over(&compile(POND)).unwrap().1, Handover::Restarted("a fault had stopped the run".into()));
}

#[test]
fn a_changed_input_file_restarts_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let load = |table: &str| {
        std::fs::write(folder.path().join("p.csv"), table).unwrap();
        let text = "param table = \"p.csv\"\nspecies dot { from: table; wander 1 }";
        Scenario::compile(&folder.path().join("s.rd"), text, &Settings::default()).unwrap()
    };
    let mut simulation = Simulation::new(&load("x,y\n1,2\n"), &cpu(1, Simd::Auto)).unwrap();
    assert_eq!(simulation.hand_over(&load("x,y\n1,2\n")).unwrap().1, Handover::CarriedOn);
    let restarted = Handover::Restarted("`from` of species `dot` changed".into());
    assert_eq!(simulation.hand_over(&load("x,y\n1,3\n")).unwrap().1, restarted);
}

#[test]
fn params_read_back_as_they_print() {
    let text = "
        param z = 0.1 in 0..1
        param seed = 2^40 + 1
        param turn = 0.5rad in 0..90deg
        param tiny = -1e-9
        param on = not false
        param board = 8x6
        param ink = #ff880080
        param tint = hsl(33deg, 0.7, 0.4)
        param grid = random_matrix(2)
        param border = bounce
        param levels = 0..3
        param kinds = 4 in 2..4
        world { size: board; edges: border }
        species dot[kinds] { count: 1; wander z }
    ";
    let scenario = compile(text);
    let printed: Vec<String> = scenario.params().iter().map(|it| format!("{}={}", it.name, it.value)).collect();
    assert_eq!(
        printed[..7],
        ["z=0.1", "seed=1099511627777", "turn=28.64789deg", "tiny=-1e-9", "on=true", "board=(8, 6)", "ink=#ff880080"]
    );
    assert_eq!(printed[9..], ["border=bounce", "levels=0..3", "kinds=4"]);
    assert_eq!(seeded(text, 99, &printed).params(), scenario.params());
    let [lo, hi] = scenario.params()[2].range.clone().unwrap();
    assert_eq!(Constant::between(&lo, &hi, &mut || 0.25), Some(Constant::Angle(22.5)));
    assert!(scenario.needs_whole("kinds") && !scenario.needs_whole("z"));
}

#[test]
fn changing_a_param_compiles_no_shader() {
    let Some(engine) = gpu() else { return };
    let text = "
        param reach = 3.3
        param fade = 0.11
        param ink = #f80
        world { size: 24x24 }
        substrate trail { decay fade }
        species dot { count: 20; friction: fade; steer trail, distance: reach, spread: 30deg, turn: 9deg; deposit trail, reach }
        force on: dot, from: dot, range: reach, pull: fade * tent(r / reach, 0.7)
        render { size: 24x24; draw trail, opacity: fade; draw dot, color: ink }
    ";
    let compiled = |simulation: &mut Simulation| {
        simulation.advance(1).and_then(|()| simulation.frame()).unwrap();
        simulation.shaders_compiled()
    };
    let mut simulation = Simulation::new(&compile(text), &engine).unwrap();
    assert!(compiled(&mut simulation) > 0);
    for params in [["reach=2", "fade=0.5"], ["reach=4", "fade=0.25"], ["reach=3.5", "ink=#20c0ff"]] {
        let (mut next, _) = simulation.hand_over(&Scenario::parse(text, &set(&params)).unwrap()).unwrap();
        assert_eq!(compiled(&mut next), 0, "{params:?}");
    }
}

#[test]
fn a_world_of_three_dimensions_carries_on_too() {
    let text = "world { size: 9x7x5 }\nspecies dot { count: 30; accelerate (0, 0, PULL) }";
    let right = run_on_cpu(&text.replace("PULL", "if step < 5 then 0.1 else -0.2"), 8).digest;
    let (_, mut new, _) = handed(&text.replace("PULL", "0.1"), &text.replace("PULL", "-0.2"), &cpu(1, Simd::Auto));
    new.advance(3).unwrap();
    assert_eq!(new.digest().unwrap(), right);
}

#[test]
fn a_new_variable_is_a_particles_own_even_when_its_pool_is_joined_to_another() {
    let before = "species a { count: 7 }\nspecies b { count: 10; var id = index }";
    let after = before.replace("index", "index; var twin = index") + "\nreact a -> b, chance: 0";
    let (_, mut new, _) = handed(before, &after, &cpu(1, Simd::Auto));
    assert_eq!(rows(&mut new, "b", &["id", "twin"]), (0..10).map(|it| vec![f64::from(it); 2]).collect::<Vec<_>>());
}
