//! Reactions against published runs and closed forms.

use std::f64::consts::PI;

use morphogen::{Scenario, Simd, Simulation, Statistics};

use crate::harness::*;

/// The statistics at each of `steps`, on the CPU.
fn course(scenario: &Scenario, steps: &[u64]) -> Vec<Statistics> {
    let mut simulation = Simulation::new(scenario, &cpu(1, Simd::Auto)).unwrap();
    let at = |&step: &u64| {
        simulation.advance(step - u64::from(simulation.steps())).unwrap();
        simulation.statistics().unwrap()
    };
    steps.iter().map(at).collect()
}

/// Runs under many seeds.
struct Ensemble(Vec<Vec<Statistics>>);

impl Ensemble {
    /// The first run is repeated on each back end, which ties them all to the CPU's statistics.
    fn of(text: &str, runs: u64, steps: &[u64]) -> Self {
        agreed(&seeded(text, 0, &[]), steps[steps.len() - 1], &fast_engines());
        Self((0..runs).map(|seed| course(&seeded(text, seed, &[]), steps)).collect())
    }

    fn samples(&self, moment: usize, name: &str) -> Vec<f64> {
        self.0.iter().map(|run| run[moment].get(name).unwrap()).collect()
    }

    /// The two criteria of the Discrete Stochastic Model Test Suite (Evans, Gillespie and Wilkinson).
    #[track_caller]
    fn assert_moments(&self, name: &str, right: [(f64, f64); 2]) {
        for (moment, (mu, sd)) in right.into_iter().enumerate() {
            let samples = self.samples(moment, name);
            let (n, got) = (samples.len() as f64, mean(samples.iter().copied()));
            let variance = mean(samples.iter().map(|it| (it - mu).powi(2)));
            let (z, y) = (n.sqrt() * (got - mu) / sd, (n / 2.0).sqrt() * (variance / (sd * sd) - 1.0));
            println!("{name}: mean {got:.3}, sd {:.3}, z {z:.2}, y {y:.2}", variance.sqrt());
            assert!(z.abs() < 3.0 && y.abs() < 5.0, "mean {got} and variance {variance}, for {mu} and {sd} squared");
        }
    }
}

#[test]
fn predators_and_prey_stay_in_the_bands_of_an_independent_program() {
    let text = "
        world { size: 800x600 }
        species hare { count: 50; wander 1 }
        species fox { count: 50; wander 1 }
        react fox + hare -> fox + fox, range: 28, chance: 0.1, every: 5
        react hare -> hare + hare, chance: 0.026, every: 5, place: anywhere()
        react fox -> nothing, chance: 0.026, every: 5";
    assert_in_the_predator_prey_bands(text);
}

/// Checks the counts of `hare` and `fox` against the 2.5%, 50% and 97.5% points of 200 runs of another program.
pub fn assert_in_the_predator_prey_bands(text: &str) {
    const RUNS: u64 = 100;
    let ensemble = Ensemble::of(text, RUNS, &[250, 500, 750, 1000]);
    let hares = [[87, 117, 154], [245, 354, 469], [470, 781, 1168], [0, 12, 176]];
    let foxes = [[15, 27, 39], [10, 28, 61], [68, 215, 527], [385, 658, 1164]];
    for (name, bands) in [("hare", hares), ("fox", foxes)] {
        for (moment, band) in bands.into_iter().enumerate() {
            let mut samples = ensemble.samples(moment, name);
            samples.sort_by(f64::total_cmp);
            println!("{name}: {:?} for {band:?}", [2, 50, 97].map(|at| samples[at]));
            for (point, share) in band.map(f64::from).into_iter().zip([0.025, 0.5, 0.975]) {
                // The band's own points come from 200 runs, and so have an error too.
                let error = 4.0 * f64::sqrt(share * (1.0 - share) * (1.0 / RUNS as f64 + 1.0 / 200.0));
                let below = |point: f64| samples.partition_point(|&it| it < point) as f64 / RUNS as f64;
                assert!(below(point) <= share + error && below(point + 1.0) >= share - error, "{name}: {samples:?}");
            }
        }
    }
}

/// Three species on the course's torus, and their counts at every tenth step.
fn system(counts: [u32; 3], strides: [u32; 3], reactions: &str, steps: u64) -> Vec<[f64; 3]> {
    let species = |at: usize| format!("species s{at} {{ count: {}; wander {} }}\n", counts[at], strides[at]);
    let scenario = compile(&format!("world {{ size: 800x600 }}\n{}{reactions}", [0, 1, 2].map(species).concat()));
    agreed(&scenario, 30, &fast_engines());
    let moments = course(&scenario, &(0..=steps).step_by(10).collect::<Vec<_>>());
    moments.iter().map(|it| [0, 1, 2].map(|at| f64::from(it.counts[at].1))).collect()
}

#[test]
fn cyclic_games_keep_their_total_and_pass_the_lead_to_whoever_beats_the_leader() {
    for chance in [1.0, 0.15] {
        let beats = |a: usize| format!("react s{a} + s{} -> s{a} + s{a}, range: 4, chance: {chance}\n", (a + 2) % 3);
        let counts = system([12_000, 4000, 4000], [1; 3], &[0, 1, 2].map(beats).concat(), 200);
        assert!(counts.iter().all(|it| it.iter().sum::<f64>() == 20_000.0 && !it.contains(&0.0)));
        let leader = |it: &[f64; 3]| (0..3).max_by(|&a, &b| it[a].total_cmp(&it[b])).unwrap();
        let mut leaders: Vec<usize> = counts.iter().map(leader).collect();
        leaders.dedup();
        assert!(leaders.starts_with(&[0, 1, 2]), "{leaders:?} in {counts:?}");
    }
}

/// In SIRS and in particle Gray-Scott, as many enter the third state as leave it once things have settled.
#[test]
fn an_infection_with_fading_immunity_becomes_endemic() {
    for (strides, catch, recover, relapse) in [([1; 3], 0.1, 0.05, 0.05), ([4, 1, 4], 0.5, 0.04, 0.06)] {
        let reactions = format!(
            "react s1 + s0 -> s1 + s1, range: 10, chance: {catch}
            react s1 -> s2, chance: {recover}
            react s2 -> s0, chance: {relapse}"
        );
        let counts = system([4800, 200, 0], strides, &reactions, 1200);
        assert!(counts.iter().all(|it| it.iter().sum::<f64>() == 5000.0 && it[1] > 0.0));
        let [ill, immune] = [1, 2].map(|at| mean(counts[40..].iter().map(|it| it[at])));
        // Those who caught it in a step may recover in that step, before they are counted.
        let right = recover / (1.0 - recover) / relapse;
        // About 80,000 pass through each state, which gives an error of half a percent.
        assert_near(immune / ill, right, 0.02 * right);
    }
}

#[test]
fn a_food_chain_without_a_check_on_its_middle_needs_its_top() {
    let reactions = "
        react s1 + s0 -> s1 + s1, range: 8, chance: 0.1, every: 5
        react s2 + s1 -> s2 + s2, range: 8, chance: 0.1, every: 5
        react s0 -> s0 + s0, chance: 0.02, every: 5, place: anywhere()
        react s2 -> nothing, chance: 0.025, every: 5";
    let [with, without] = [600, 0].map(|top| system([600, 500, top], [3; 3], reactions, 1000));
    assert!(without.is_sorted_by_key(|it| it[1]) && without[100][0] < 30.0, "{without:?}");
    assert!(with.iter().flatten().all(|&count| count > 30.0), "{with:?}");
}

#[test]
fn of_two_predators_on_one_prey_the_longer_lived_excludes_the_other() {
    let reactions = "
        react s1 + s0 -> s1 + s1, range: 8, chance: 0.1, every: 5
        react s2 + s0 -> s2 + s2, range: 8, chance: 0.1, every: 5
        react s0 -> s0 + s0, chance: 0.04, every: 5, place: anywhere()
        react s1 -> nothing, chance: 0.02, every: 5
        react s2 -> nothing, chance: 0.03, every: 5";
    let [prey, hardy, frail] = system([600, 500, 500], [3; 3], reactions, 6000)[600];
    assert!(prey > 0.0 && hardy > 0.0 && frail == 0.0, "{prey}, {hardy}, {frail}");
}

#[test]
fn birth_and_death_match_dsmts_00001() {
    let text = "world { dt: 0.1 }; species x { count: 100 }
        react x -> x + x, rate: 0.1
        react x -> nothing, rate: 0.11";
    Ensemble::of(text, 400, &[100, 500]).assert_moments("x", [(90.484, 13.447), (60.653, 22.387)]);
}

#[test]
fn immigration_and_death_match_dsmts_00020() {
    let text = "world { dt: 0.1 }; species x { }
        react nothing -> x, rate: 1
        react x -> nothing, rate: 0.1";
    Ensemble::of(text, 400, &[100, 500]).assert_moments("x", [(6.321, 2.514), (9.933, 3.152)]);
}

#[test]
fn dimerisation_matches_dsmts_00030() {
    let text = "world { size: 8x8; dt: 0.1 }; species p { count: 100 }; species dimer { }
        react p + p -> dimer, range: all, rate: 0.001
        react dimer -> p + p, rate: 0.01";
    let ensemble = Ensemble::of(text, 150, &[100, 500]);
    ensemble.assert_moments("p", [(52.214, 5.512), (28.542, 4.789)]);
    assert!(ensemble.0.iter().flatten().all(|it| it.counts[0].1 + 2 * it.counts[1].1 == 100));
}

#[test]
fn competing_decays_share_in_proportion_to_their_rates() {
    let text = "species a { count: 100_000 }; species b { }; species c { }; species d { }
        react a -> b, rate: 0.1
        react a -> c, rate: 0.05
        react a -> d, rate: 0.01";
    let state = run_large(text, 10);
    for (name, share) in [("a", 0.2019), ("b", 0.4988), ("c", 0.2494), ("d", 0.0499)] {
        assert_binomial(state.get(name), 1e5, share);
    }
}

#[test]
fn particles_that_change_species_keep_diffusing_at_their_rate() {
    let text = "world { size: 400x400; dt: 0.5 }
        species a { count: 20_000; position: center; diffuse 2 }
        species b { wander 2 }
        react a -> b, rate: 0.1
        react b -> a, rate: 0.1";
    // A stride of 2 is 1 of diffusion per step, as is 2 per unit of time.
    let state = run_large(text, 40);
    for (species, axis) in [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")] {
        assert_mean(state.column(species, axis).iter().map(|it| (it - 200.0).powi(2)), 2.0 * 2.0 * 20.0);
    }
}

/// A body makes each pair roll for itself. Without one the catalysts are only counted.
#[test]
fn the_first_step_converts_with_the_contact_probability() {
    for body in ["", "{ first.meals += 1 }"] {
        let text = format!(
            "world {{ size: 300x200 }}
            species fox {{ count: 4000; var meals = 0 }}; species hare {{ count: 4000 }}
            react fox + hare -> fox + fox, range: 3.7, chance: 0.3 {body}"
        );
        let spared = (1.0 - 0.3 * PI * 3.7 * 3.7 / 60_000.0).powi(4000);
        assert_mean(Ensemble::of(&text, 40, &[1]).samples(0, "hare"), 4000.0 * spared);
    }
}

#[test]
fn birth_and_death_by_rate_have_the_right_mean_at_a_coarse_step() {
    let text = "param birth = 0.5; param death = 0.3
        species x { count: 2000 }; species waste { }
        react x -> x + x, rate: birth
        react x -> x + waste, rate: 2
        react x -> nothing, rate: death";
    agreed(&compile(text), 3, &engines());
    for (birth, death) in [(0.5, 0.3), (1.0, 0.0), (1.5, 2.0)] {
        let params = [format!("birth={birth}"), format!("death={death}")];
        let runs = Ensemble((0..30).map(|seed| course(&seeded(text, seed, &params), &[3])).collect());
        let growth: f64 = birth - death;
        assert_mean(runs.samples(0, "x"), 2000.0 * (3.0 * growth).exp());
        assert_mean(runs.samples(0, "waste"), 2000.0 * 2.0 * (3.0 * growth).exp_m1() / growth);
    }
}

#[test]
fn a_source_is_poisson_at_any_rate() {
    let text = "param flow = 1; world { dt: 0.5 }; species x { die }; react nothing -> x, rate: 2 * flow";
    for (flow, steps) in [(0.004, 20_000), (0.7, 4000), (40.0, 2000), (900.0, 1000), (30_000.0, 200)] {
        let scenario = seeded(text, 1, &[format!("flow={flow}")]);
        let moments = course(&scenario, &(1..=steps).collect::<Vec<_>>());
        let counts = || moments.iter().map(|it| it.get("x").unwrap());
        let error = |variance: f64| 4.0 * (variance / steps as f64).sqrt();
        assert_near(mean(counts()), flow, error(flow));
        assert_near(mean(counts().map(|it| (it - flow).powi(2))), flow, error(flow + 2.0 * flow * flow));
    }
    agreed(&seeded(text, 1, &["flow=900".into()]), 5, &engines());
}

#[test]
fn the_rps_workload_converts_at_the_known_rate() {
    let path = in_repository("benches/workloads/rps.rd");
    let mut counting = std::fs::read_to_string(&path).unwrap();
    // Each particle notes its species before the reactions, so that a measure can tell who has changed.
    for (at, name) in ["rock", "paper", "scissors"].into_iter().enumerate() {
        let own = format!("species {name} {{");
        counting = counting.replace(&own, &format!("{own} var was = {at}; was = {at};"));
        counting += &format!("\nmeasure new_{name} = count(over: {name}, where: was != {at})");
    }
    let moments = course(&compile(&counting), &(1..=220).collect::<Vec<_>>());
    let conversions: Vec<f64> = moments.iter().map(|it| it.measures.iter().map(|it| it.1).sum()).collect();
    let later = mean(conversions[20..].iter().copied());
    println!("conversions: {} and then {later}", conversions[0]);
    assert_near(conversions[0], 36_104.0, 4.0 * 36_104f64.sqrt());
    assert_near(later, 18_200.0, 0.02 * 18_200.0);
    agreed(&Scenario::load(path, &set(&["side=140", "each=1000"])).unwrap(), 5, &engines());
}
