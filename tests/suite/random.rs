//! The distributions of the random functions, and which draws are shared.

use std::f64::consts::PI;

use crate::harness::*;

/// Kolmogorov's test that `samples` are uniform from 0 to 1. A right generator fails it once in 100,000 seeds.
#[track_caller]
fn assert_uniform(samples: impl IntoIterator<Item = f64>) {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    let count = samples.len() as f64;
    let furthest = samples.iter().enumerate().map(|(rank, it)| (it - rank as f64 / count).abs()).fold(0.0, f64::max);
    assert!(furthest * count.sqrt() < 2.47, "the distribution is {furthest} from uniform");
    assert!(samples[0] > -1e-6 && samples[samples.len() - 1] < 1.0 + 1e-6);
}

#[track_caller]
fn assert_independent(a: &[f64], b: &[f64]) {
    assert_uniform(a.iter().zip(b).map(|(a, b)| (a + b).fract()));
    assert_mean(a.iter().zip(b).map(|(a, b)| (a - 0.5) * (b - 0.5)), 0.0);
}

#[test]
fn each_function_has_its_distribution() {
    let text = "
        world { size: 300x100 }
        species p {
          count: 50_000
          var unit = random(); var up_to = random(7); var between = random(-3, 5); var bell = normal()
          var rare = chance(0.01); var never = chance(0); var always = chance(1); var narrow = random(1e7, 1e7 + 2)
          var disc = in_disc((5, -5), 2); var ring = on_circle((5, -5), 2); var box = in_rect((4, 1), (2, 9))
          var entry = random_matrix(2)[1, 0]
          forward 0
        }";
    let state = run_large(text, 0);
    let column = |name: &str| state.column("p", name).iter().copied();
    let ranges = [("unit", 0.0, 1.0), ("up_to", 0.0, 7.0), ("between", -3.0, 5.0), ("entry", -1.0, 1.0)];
    let places =
        [("x", 0.0, 300.0), ("y", 0.0, 100.0), ("heading", 0.0, 360.0), ("box.x", 2.0, 4.0), ("box.y", 1.0, 9.0)];
    for (name, lo, hi) in ranges.into_iter().chain(places) {
        assert_uniform(column(name).map(|it| (it - lo) / (hi - lo)));
    }
    assert!(column("narrow").all(|it| it == 1e7 || it == 1e7 + 1.0), "the upper end was drawn");
    for (power, moment) in [(1, 0.0), (2, 1.0), (3, 0.0), (4, 3.0)] {
        assert_mean(column("bell").map(|it| it.powi(power)), moment);
    }
    assert_mean(column("bell").map(|it| f64::from(it > 1.959964)), 0.025);
    for (name, share) in [("rare", 0.01), ("never", 0.0), ("always", 1.0)] {
        assert_mean(column(name), share);
    }
    let offsets =
        |name: &str| column(&format!("{name}.x")).zip(column(&format!("{name}.y"))).map(|(x, y)| (x - 5.0, y + 5.0));
    assert_uniform(offsets("disc").map(|(x, y)| (x * x + y * y) / 4.0));
    offsets("ring").for_each(|(x, y)| assert_near(x.hypot(y), 2.0, 1e-5));
    for name in ["disc", "ring"] {
        assert_uniform(offsets(name).map(|(x, y)| y.atan2(x) / (2.0 * PI) + 0.5));
    }
}

#[test]
fn draws_are_independent_between_calls_steps_particles_and_cells() {
    let text = "
        world { size: 128x100 }
        fn fresh() = random()
        substrate s[2] { start: random() }
        substrate t { t = random() }
        substrate u { u = t }
        species p[2] {
          count: 12_800
          var start = random(); var before = 0; var now = 0; var calls = (0, 0); var listed = [0, 0]
          before = now
          now = random()
          calls = (fresh(), fresh())
          listed = [random() for i in 0..2]
        }
        species q { count: 12_800; var start = random() }";
    let state = run_large(text, 2);
    let of_particles = ["start", "before", "now", "calls.x", "calls.y", "listed[0]", "listed[1]"];
    let mut draws: Vec<Vec<f64>> = of_particles.iter().map(|name| state.column("p[0]", name).to_vec()).collect();
    draws.extend([state.column("p[1]", "now").to_vec(), state.column("q", "start").to_vec()]);
    draws.extend(["s[0]", "s[1]", "t", "u"].map(|name| state.cells(name)));
    for (at, these) in draws.iter().enumerate() {
        assert_uniform(these.iter().copied());
        [1, 128].iter().for_each(|&lag| assert_independent(these, &these[lag..]));
        draws[..at].iter().for_each(|those| assert_independent(these, those));
    }
}

#[test]
fn a_param_draws_once_and_a_let_once_a_step() {
    let text = "
        param fixed = random()
        let shared = random()
        fn spread(x) = x - x
        species p {
          count: 50
          var of_param = 0; var of_let = 0; var of_argument = 1
          of_param = fixed; of_let = shared; of_argument = spread(random())
        }";
    let [first, second] = [1, 2].map(|steps| run(text, steps));
    assert_eq!(first.column("p", "of_param"), [second.column("p", "of_param")[0]; 50]);
    assert_eq!(first.column("p", "of_let"), [first.column("p", "of_let")[0]; 50]);
    assert_ne!(first.column("p", "of_let"), second.column("p", "of_let"));
    assert_eq!(first.column("p", "of_argument"), [0.0; 50]);
}
