//! Forces, against brute force and the table of curves.

use morphogen::{Scenario, Simd};

use crate::brute::{Case, written};
use crate::harness::*;

const AFFINITY: [[f64; 2]; 2] = [[0.3, -0.7], [0.9, 0.1]];
const REACH: [[f64; 2]; 2] = [[1.0, 0.5], [0.25, 0.75]];

/// A species for each law, so that each velocity shows one force.
const PULLED: &str = "
param affinity = [[0.3, -0.7], [0.9, 0.1]]
param share = [[1, 0.5], [0.25, 0.75]]
species mote[2] { count: 80; position: start(index) }
species steep { count: 60; position: start(index) }
species far { count: 60; position: start(index) }
force on: mote, from: mote, range: reach * share[kind, other.kind], pull: tent(r / reach, affinity[kind, other.kind])
force on: steep, from: mote, range: reach, pull: 1 / (r * r + 0.001)
force on: far, from: mote, range: all, pull: 1 / (1 + r)";

fn tent(d: f64, a: f64, core: f64) -> f64 {
    if d <= core { d / core - 1.0 } else { a * (1.0 - (2.0 * d - 1.0 - core).abs() / (1.0 - core)).max(0.0) }
}

fn velocities(state: &State, species: &str) -> Vec<[f64; 2]> {
    state.vectors(species, ["vx", "vy"])
}

#[test]
fn forces_equal_brute_force() {
    check_forces::<2>();
}

pub fn check_forces<const AXES: usize>() {
    for (case, engines) in Case::<AXES>::all() {
        // The pull is kept aside, where no edge can reflect it or carry it off.
        let keeping = "position: start(index); var pull = zero(); pull = velocity; velocity = zero()";
        let scenario = case.scenario(&PULLED.replace("position: start(index)", keeping));
        let state = agreed(&scenario, 1, &engines);
        let motes = ["mote[0]", "mote[1]"].map(|name| state.along_axes(name, "")).concat();
        let check =
            |species: &str, first: Option<usize>, range: &dyn Fn(usize) -> f64, law: &dyn Fn(f64, usize) -> f64| {
                let pulls = state.along_axes::<AXES>(species, "pull.");
                for (lane, from) in state.along_axes(species, "").into_iter().enumerate() {
                    let pairs = case.around(from, first.map(|it| it + lane), &motes, |other| range(other / 80));
                    // The direction between twins is drawn by lot.
                    let Some(pairs) = pairs.filter(|pairs| pairs.iter().all(|it| it.r > 0.0)) else { continue };
                    for (axis, &got) in pulls[lane].iter().enumerate() {
                        let terms = pairs.iter().map(|it| law(it.r, it.other / 80) * it.offset[axis] / it.r);
                        case.assert_sum(species, got, terms);
                    }
                }
            };
        for kind in 0..2 {
            let law = |r: f64, other: usize| tent(r / case.range, AFFINITY[kind][other], 0.3);
            check(&format!("mote[{kind}]"), Some(80 * kind), &|other| case.range * REACH[kind][other], &law);
        }
        check("steep", None, &|_| case.range, &|r, _| 1.0 / (r * r + 0.001));
        check("far", None, &|_| f64::INFINITY, &|r, _| 1.0 / (1.0 + r));
    }
}

/// A law's peak may be far above what most pairs feel, and they must not be rounded away for it.
#[test]
fn a_steep_law_keeps_its_faint_tail() {
    let text = "world { size: 400x400; edges: bounce }
        species p { count: 2; position: (100 + 150 * index, 200) }
        force on: p, from: p, range: all, pull: 1 / (r * r + 0.001)";
    let right = 1.0 / (150.0 * 150.0 + 0.001);
    assert_all_near(run(text, 1).column("p", "vx"), &[right, -right], 1e-4 * right);
}

#[test]
fn the_curves_follow_their_table() {
    let text = "species p { count: 50; var d = (index + 0.5) / 40
        var curves = [tent(d, -0.6), ramp(d, -0.6), blend(d, -0.6),
          tent(d, 2, core: 0.5), ramp(d, 2, core: 0.5), blend(d, 2, core: 0.5)] }";
    let state = run(text, 0);
    for (lane, &d) in state.column("p", "d").iter().enumerate() {
        let right = [(-0.6, 0.3), (2.0, 0.5)].map(|(a, core)| {
            let (push, fade) = (d / core - 1.0, a * (1.0 - d).max(0.0));
            [tent(d, a, core), if d <= core { push } else { fade }, if d <= core { push + fade } else { fade }]
        });
        let got = [0, 1, 2, 3, 4, 5].map(|at| state.column("p", &format!("curves[{at}]"))[lane]);
        assert_all_near(&got, right.as_flattened(), 1e-6);
    }
}

#[test]
fn twins_part_in_opposite_directions_that_favour_no_side() {
    check_twins::<2>();
}

pub fn check_twins<const AXES: usize>() {
    let text = format!(
        "world {{ size: {} }}
        species p {{ count: 2000; position: (index % 1000 % 40, floor(index % 1000 / 40){}) * 10 }}
        force on: p, from: p, range: 2, pull: -0.5",
        written(&[512.0; AXES]),
        ", 1".repeat(AXES - 2)
    );
    let moves = run_large(&text, 1).along_axes::<AXES>("p", "v");
    for (one, twin) in moves.iter().zip(&moves[1000..]) {
        assert_eq!(*one, twin.map(|it| -it));
        assert_near(length(one), 0.5, 1e-4);
    }
    for axis in 0..AXES {
        assert_mean(moves[..1000].iter().map(|it| it[axis]), 0.0);
        assert_mean(moves[..1000].iter().map(|it| it[axis] * it[axis]), 0.25 / AXES as f64);
    }
}

#[test]
fn symmetric_forces_conserve_momentum() {
    for law in ["0.05 * tent(r / 9, [[0.5, -0.2], [-0.2, 0.8]][kind, other.kind])", "0.02 / (r * r + 0.01)"] {
        let text = format!(
            "world {{ size: 70x45 }}
            species p[2] {{ count: 200; position: if index < 20 then center else anywhere() }}
            force on: p, from: p, range: 9, pull: {law}"
        );
        let state = run_large(&text, 100);
        let moves = [velocities(&state, "p[0]"), velocities(&state, "p[1]")].concat();
        let speed = mean(moves.iter().map(|it| it[0].hypot(it[1])));
        assert!(speed > 0.05);
        // All that is lost is the rounding of each velocity, once a step.
        (0..2).for_each(|axis| assert_near(mean(moves.iter().map(|it| it[axis])), 0.0, 1e-6 * speed));
    }
}

#[test]
fn friction_and_then_the_cap_act_on_the_pull_and_nothing_acts_back() {
    let text = "species sun { count: 1; position: (100, 100); velocity: (0, 0) }
        species dust { count: 2; position: (100, 130 - 40 * index); friction: 0.5; max_speed: 4 }
        force on: dust, from: sun, range: 50, pull: r / 2";
    let state = run(text, 1);
    assert_all_near(state.column("dust", "y"), &[126.0, 92.5], 1e-4);
    assert_eq!(velocities(&state, "sun"), [[0.0; 2]]);
}

#[test]
fn the_life_workload_reaches_the_known_speed_and_crowding() {
    let path = in_repository("benches/workloads/life.rd");
    let crowding = "species mote[6] { var near = 0; if step == 299 { near = count(over: mote, range: reach) }";
    let text = std::fs::read_to_string(&path).unwrap().replace("species mote[6] {", crowding);
    let state = agreed(&compile(&(text + "\nmeasure crowd = mean(near, over: mote)")), 300, &[cpu(2, Simd::Auto)]);
    let [speed, crowd] = ["mean_speed", "crowd"].map(|name| state.get(name));
    println!("speed {speed}, neighbours {crowd}");
    assert!((1.7..1.9).contains(&speed) && (175.0..190.0).contains(&crowd), "{speed} and {crowd}");
    agreed(&Scenario::load(path, &set(&["side=160", "each=167"])).unwrap(), 100, &fast_engines());
}
