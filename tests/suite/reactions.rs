//! What each form of equation keeps, uses up and makes.

use morphogen::Simd;

use crate::harness::*;

/// Places particle `index` on a lattice, 10 apart, so that only those of one site meet.
const SITES: &str = "world { size: 1000x1000 }\nfn site(i) = (i % 100 * 10 + 5, floor(i / 100) % 100 * 10 + 5)\n";

fn on_sites(text: &str, steps: u64) -> State {
    run_large(&format!("{SITES}{text}"), steps)
}

fn counts<const N: usize>(state: &State, names: [&str; N]) -> [u32; N] {
    names.map(|name| state.get(name) as u32)
}

fn total(state: &State, species: &str, name: &str) -> f64 {
    state.column(species, name).iter().sum()
}

#[test]
fn binding_and_splitting_conserve_atoms() {
    let text = "world { size: 37x23 }
        species a { count: 300; diffuse 1 }; species b { count: 200; diffuse 1 }; species c { diffuse 0.3 }
        react a + b -> c, range: 2, chance: 0.6
        react c -> a + b, rate: 0.3";
    let [a, b, c] = counts(&run(text, 25), ["a", "b", "c"]);
    assert_eq!([a + c, b + c], [300, 200]);
    assert!(c > 50 && b > 10, "{b} and {c}");
}

#[test]
fn a_dense_clump_pairs_off_completely() {
    let text = "param spread = 1
        species a { count: 700; position: in_disc(center, spread) }
        species b { count: 500; position: in_disc(center, spread) }
        species p { count: 601; position: in_disc(center, spread) }
        species c { }; species dimer { }
        react a + b -> c, range: 3, chance: 1
        react p + p -> dimer, range: 3, chance: 1";
    for spread in ["spread=1", "spread=0"] {
        let state = agreed(&seeded(text, 1, &[spread.into()]), 1, &fast_engines());
        assert_eq!(counts(&state, ["a", "b", "c", "p", "dimer"]), [200, 0, 500, 1, 300]);
    }
}

#[test]
fn a_product_lies_midway_even_across_the_seam() {
    let text = "world { size: 100x60 }
        species a { count: 3; position: [(99, 30), (50, 0.5), (1.5, 59)][index] }
        species b { count: 3; position: [(2, 31), (51, 58.5), (99.5, 0.5)][index] }
        species c { }
        react a + b -> c, range: 4";
    assert_all_near(run(text, 1).positions("c").as_flattened(), &[0.5, 30.5, 50.5, 59.5, 0.5, 59.75], 1e-4);
}

#[test]
fn rivals_for_one_particle_share_by_rate_and_certain_ones_equally() {
    let text = "param left = 1; param right = 1
        species food { count: 10_000; position: site(index) }
        species a { count: 10_000; position: site(index) + (1, 0) }
        species b { count: 10_000; position: site(index) - (1, 0) }
        species fed_a { }; species fed_b { }";
    let catalysts = "react a + food -> a + fed_a, range: 2, chance: left
        react b + food -> b + fed_b, range: 2, chance: right";
    let partners = "react a + food -> fed_a, range: 2, chance: left
        react food + b -> fed_b, range: 2, chance: right";
    let one_of_each = "react a + food -> a + fed_a, range: 2, chance: left
        react food + b -> fed_b, range: 2, chance: right";
    let unary = "react food -> fed_a, chance: left\nreact food -> fed_b, chance: right";
    for reactions in [catalysts, partners, one_of_each, unary] {
        // A chance of 3/4 is twice the rate of a chance of 1/2.
        for (left, right, shares) in
            [(1.0, 1.0, [0.5; 2]), (0.75, 0.5, [7.0 / 12.0, 7.0 / 24.0]), (1.0, 0.9, [1.0, 0.0])]
        {
            let params = [format!("left={left}"), format!("right={right}")];
            let engines = if left < 1.0 { fast_engines() } else { vec![cpu(1, Simd::Auto)] };
            let state = agreed(&seeded(&format!("{SITES}{text}\n{reactions}"), 1, &params), 1, &engines);
            assert_binomial(state.get("fed_a"), 1e4, shares[0]);
            assert_binomial(state.get("fed_b"), 1e4, shares[1]);
        }
    }
}

#[test]
fn the_order_of_declarations_changes_nothing() {
    let mut lines = [
        "world { size: 40x30 }",
        "species a { count: 150; var fed = 0; diffuse 1 }",
        "species b { count: 150; diffuse 1; if chance(0.05) { spawn a } }",
        "species c { count: 150; friction: 0.5 }",
        "species loner { count: 20; wander 1 }",
        "react a + b -> a + a, range: 2, chance: 0.3 { first.fed += 1 }",
        "react b + c -> b + b, range: 2, chance: 0.3",
        "react c + a -> c + c, range: 1.5, chance: 0.3",
        "react a + a -> b, range: 1, chance: 0.2",
        "react c -> nothing, chance: 0.02",
        "react c -> nothing, chance: 0.03",
        "react c -> a, rate: 0.02",
        "react nothing -> b, rate: 3",
        "react nothing -> c, rate: 3",
        "force on: c, from: [a, loner], range: 3, pull: 0.1",
        "force on: c, from: c, range: 2, pull: -0.2 * random()",
    ];
    let (right, mut dice) = (run(&lines.join("\n"), 12).digest, Dice(1));
    for _ in seeds(12) {
        (1..lines.len()).for_each(|at| lines.swap(at, dice.below(at + 1)));
        assert_eq!(run_on_cpu(&lines.join("\n"), 12).digest, right, "{lines:#?}");
    }
}

#[test]
fn the_five_way_game_favours_no_one() {
    let beats = |a: usize, by: usize| format!("react s{a} + s{} -> s{a} + s{a}, range: 1.5\n", (a + by) % 5);
    let player = |a: usize| format!("species s{a} {{ count: 500; wander 1 }}\n{}{}", beats(a, 1), beats(a, 3));
    let text = format!("world {{ size: 100x100 }}\n{}", [0, 1, 2, 3, 4].map(player).concat());
    let runs: Vec<State> = (0..60).map(|seed| agreed(&seeded(&text, seed, &[]), 8, &[cpu(1, Simd::Auto)])).collect();
    (0..5).for_each(|at| assert_mean(runs.iter().map(|it| it.get(&format!("s{at}"))), 500.0));
    assert_eq!(agreed(&seeded(&text, 0, &[]), 8, &fast_engines()).digest, runs[0].digest);
}

#[test]
fn a_pair_of_one_species_rolls_as_its_equation_says() {
    let twins = |name: &str| format!("species {name} {{ count: 20_000; position: site(index); var id = index }}\n");
    let text = ["merging", "turning", "breeding", "vanishing"].map(twins).concat()
        + "species turned { }; species child { }
        react merging + merging -> merging, range: 1, chance: 0.3
        react turning + turning -> turning + turned, range: 1, chance: 0.3
        react breeding + breeding -> breeding + breeding + child, range: 1, chance: 0.3
        react vanishing + vanishing -> nothing, range: 1, chance: 0.3";
    let state = on_sites(&text, 1);
    assert_binomial(2e4 - state.get("merging"), 1e4, 0.3);
    assert_binomial(state.get("turned"), 2e4, 0.3);
    assert_binomial(state.get("child"), 1e4, 0.3);
    assert_binomial((2e4 - state.get("vanishing")) / 2.0, 1e4, 0.3);
    assert_eq!([state.get("breeding"), state.get("turning") + state.get("turned")], [2e4; 2]);

    let ids = state.column("merging", "id");
    let sites: std::collections::HashSet<u32> = ids.iter().map(|&id| id as u32 % 10_000).collect();
    assert_eq!(sites.len(), 10_000, "one of each pair is left");
    assert_binomial(1e4 - ids.iter().filter(|&&id| id < 1e4).count() as f64, 2e4 - ids.len() as f64, 0.5);
}

#[test]
fn a_catalyst_serves_any_number_or_just_one() {
    let text = |once: bool| {
        format!(
            "species wolf {{ count: 200; position: site(index); var energy = 1 }}
            species sheep {{ count: 500; position: site(index % 100) + (1, 0); var fat = 3 }}
            react wolf + sheep -> wolf, range: 2, once: {once} {{ first.energy += second.fat }}"
        )
    };
    for (once, meals) in [(false, 5.0), (true, 1.0)] {
        let state = on_sites(&text(once), 1);
        assert_eq!(state.get("sheep"), 500.0 - 100.0 * meals);
        assert_eq!(state.column("wolf", "energy"), [[1.0 + 3.0 * meals; 100], [1.0; 100]].concat());
    }
}

#[test]
fn a_catalyst_acts_as_it_was_when_the_phase_began() {
    let text = "species a { count: 1; position: (10, 10) }
        species b { count: 5; position: (11 + index, 10) }
        species c { count: 1; position: (9, 10) }
        react a + b -> a + a, range: 1.2
        react c + a -> c + c, range: 1.2";
    let state = run(text, 3);
    assert_eq!(counts(&state, ["a", "b", "c"]), [1, 2, 4]);
    assert_all_near(state.column("a", "x"), &[13.0], 1e-4);
}

#[test]
fn two_that_are_both_kept_react_once_for_each_pair() {
    let text = "species bee { count: 3; position: (10, 10 + index); var nectar = 0 }
        species flower { count: 4; position: (11, 10 + index); var nectar = 10 }
        species seed { }
        react bee + flower -> bee + flower + seed, range: 9 { first.nectar += 1; second.nectar -= 1 }";
    let state = run(text, 2);
    assert_eq!([state.column("bee", "nectar"), state.column("flower", "nectar")], [&[8.0; 3][..], &[4.0; 4]]);
    assert_all_near(state.column("seed", "x"), &[10.0; 24], 1e-4);
}

#[test]
fn products_take_the_state_of_what_they_replace() {
    let text = "species a { count: 1; position: (10, 10); var mass = 2; var age = 7 }
        species b { count: 1; position: (12, 10); var mass = 3 }
        species c { var mass = 0; var age = 0; var fresh = 5 }
        species d { var mass = 0 }
        species spark { }
        react a + b -> c + d + spark + spark, range: 3 { first.mass += second.mass }";
    let state = run(text, 1);
    let c = ["x", "mass", "age", "fresh"].map(|name| state.column("c", name)[0]);
    assert_all_near(&c, &[10.0, 5.0, 7.0, 5.0], 1e-4);
    assert_all_near(&["x", "mass"].map(|name| state.column("d", name)[0]), &[12.0, 3.0], 1e-4);
    assert_all_near(state.column("spark", "x"), &[10.0; 2], 1e-4);
}

#[test]
fn merging_drops_conserve_their_mass() {
    let text = "world { size: 30x30 }
        species drop { count: 400; var mass = 1 + index % 3; diffuse 1 }
        react drop + drop -> drop, range: 2, chance: 0.5 { first.mass += second.mass }";
    let state = run(text, 10);
    assert_eq!(total(&state, "drop", "mass"), 799.0);
    assert!(state.get("drop") < 100.0);
}

#[test]
fn when_sees_both_particles_and_their_distance() {
    let text = "species fish { count: 200; position: site(index % 100) + (index / 100, 0); var bulk = index }
        species a { count: 100; position: site(index); var id = index }
        species b { count: 100; position: site(index) + (0, (index + 0.5) / 25) }
        species old { var id = 0 }
        react fish + fish -> fish, range: 2, when: first.bulk > second.bulk and second.bulk < 30
        react a + b -> a, range: 5, when: r < 1
        react a -> old, when: id >= 90";
    let state = on_sites(text, 1);
    assert_eq!(state.column("fish", "bulk"), (30..200).map(f64::from).collect::<Vec<_>>());
    assert_eq!(counts(&state, ["a", "b", "old"]), [90, 75, 10]);
}

#[test]
fn place_moves_only_what_is_new() {
    let text = "species a { count: 500; position: (10, 10) }; species b { }; species c { }
        react a -> a + b, place: in_rect((100, 50), (120, 60))
        react nothing -> c, rate: 2000";
    let state = run(text, 1);
    assert_all_near(state.column("a", "x"), &[10.0; 500], 1e-4);
    assert!(state.positions("b").iter().all(|[x, y]| (100.0..=120.0).contains(x) && (50.0..=60.0).contains(y)));
    assert_mean(state.column("b", "x").iter().copied(), 110.0);
    assert_mean(state.column("c", "y").iter().copied(), 256.0);
    assert_mean(state.column("c", "x").iter().map(|x| (x - 256.0).powi(2)), 512.0 * 512.0 / 12.0);
}

#[test]
fn every_checks_on_its_own_steps_and_a_rate_makes_up_for_the_gaps() {
    let text = "species a { count: 1; var met = 0 }; species b { count: 1; var met = 0 }
        species third { }; species fourth { }; species atom { count: 10_000 }
        react a -> a + third, every: 3
        react a -> a + fourth, every: 4
        react a + b -> a + b, range: all, every: 2 { first.met += 1 }
        react b + a -> b + a, range: all, every: 5 { first.met += 1 }
        react atom -> nothing, rate: 0.1, every: 4";
    for steps in [2, 3, 11, 12] {
        let engines = if steps == 12 { fast_engines() } else { vec![cpu(1, Simd::Auto)] };
        let state = agreed(&compile(text), steps.into(), &engines);
        assert_eq!(counts(&state, ["third", "fourth"]), [steps / 3, steps / 4]);
        assert_eq!([total(&state, "a", "met"), total(&state, "b", "met")], [steps / 2, steps / 5].map(f64::from));
        assert_binomial(state.get("atom"), 1e4, (-0.4 * f64::from(steps / 4)).exp());
    }
}

#[test]
fn a_birth_by_chance_is_independent_of_the_parents_death() {
    let text = "species a { count: 20_000 }; species egg { }
        react a -> a + egg, chance: 0.4
        react a -> nothing, chance: 0.7";
    let state = run_large(text, 1);
    assert_binomial(state.get("egg"), 2e4, 0.4);
    assert_binomial(state.get("a"), 2e4, 0.3);
}

#[test]
fn families_react_by_member_or_as_a_whole() {
    let text = "species player[3] { count: 100; position: site(index) + (kind, 0) }
        species egg[3] { count: 10 }; species hen[3] { }
        species cell[2] { count: 5 }
        react player + player -> player + player[first.kind], range: 1.5, when: second.kind == first.kind + 1
        react egg -> hen
        react cell[1] -> cell[1] + cell[0]";
    let state = on_sites(text, 1);
    assert_eq!(counts(&state, ["player[0]", "player[1]", "player[2]"]), [200, 100, 0]);
    assert_eq!(counts(&state, ["hen[0]", "hen[1]", "hen[2]", "cell[0]", "cell[1]"]), [10, 10, 10, 10, 5]);
}

#[test]
fn a_member_is_the_same_reactant_however_it_is_spelt() {
    let text = "param hunter = 0
        species m[2] { count: 3; position: center; if kind == 0 { spawn m[1] } }
        species n[2] { count: 10_000 }
        react m[hunter] + m[1] -> m[0], range: 1
        react n -> n + n[kind], rate: 1";
    let state = run_on_cpu(text, 1);
    assert_eq!(counts(&state, ["m[0]", "m[1]"]), [3, 0]);
    // The descendants of one particle are geometric, with mean e and variance e * (e - 1).
    let e = std::f64::consts::E;
    assert_near(state.get("n[1]"), 1e4 * e, 4.0 * (1e4 * e * (e - 1.0)).sqrt());
}
