//! Smooth noise.

use crate::harness::*;

const FIELDS: &str = "
    world { size: 250x170 }
    substrate now { start: noise(position, 0.4, scale: 12) }
    substrate soon { start: noise(position, 0.41, scale: 12) }
    substrate later { start: noise(position, -2.6, scale: 12) }
    substrate afar { start: noise(position + (-250, 340), 0.4, scale: 12) }
    species p { count: 50; position: floor(anywhere()) + (0.5, 0.5); var error = 1; error = now - noise(position, 0.4, scale: 12) }";

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let product = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    product(a, b) / (product(a, a) * product(b, b)).sqrt()
}

/// The field moved by some cells, round the torus.
fn shifted(cells: &[f64], [dx, dy]: [usize; 2]) -> Vec<f64> {
    (0..cells.len()).map(|at| cells[(at / 250 + dy) % 170 * 250 + (at + dx) % 250]).collect()
}

#[test]
fn noise_is_one_smooth_and_seamless_field_that_fills_its_range() {
    let state = run(FIELDS, 1);
    let now = state.cells("now");
    assert!(now.iter().all(|it| it.abs() <= 1.0) && now.iter().any(|&it| it > 0.7) && now.iter().any(|&it| it < -0.7));
    assert_near(mean(now.iter().copied()), 0.0, 0.08);
    for [near, far] in [[[1, 0], [30, 0]], [[0, 1], [0, 30]]] {
        assert_all_near(&shifted(&now, near), &now, 0.4);
        assert!(correlation(&now, &shifted(&now, near)) > 0.95);
        assert_near(correlation(&now, &shifted(&now, far)), 0.0, 0.15);
    }
    assert_all_near(&state.cells("soon"), &now, 0.05);
    assert_near(correlation(&now, &state.cells("later")), 0.0, 0.15);
    assert_all_near(&state.cells("afar"), &now, 1e-4);
    assert_eq!(state.column("p", "error"), [0.0; 50]);
}

#[test]
fn noise_follows_the_seed_and_repeats_only_on_a_torus() {
    let state = |text: &str, seed| agreed(&seeded(text, seed, &[]), 0, &fast_engines());
    assert_near(correlation(&state(FIELDS, 1).cells("now"), &state(FIELDS, 2).cells("now")), 0.0, 0.15);
    let walled = state(&FIELDS.replace("250x170", "250x170; edges: bounce"), 1);
    assert_near(correlation(&walled.cells("now"), &walled.cells("afar")), 0.0, 0.15);
}
