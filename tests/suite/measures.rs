//! Sums, means, extremes and counts, against the state that they are of.

use crate::harness::*;

#[test]
fn summaries_of_particles_equal_those_of_their_variables() {
    let text = "
        species a { count: 1001; var v = normal() * 1000 }
        species b[3] { count: 77; var v = random() - 5 * (kind + 1) }
        measure total = sum(v, over: a)
        measure average = mean(v, over: [a, b[1]])
        measure least = min(v, over: all)
        measure most = max(v, over: b)
        measure positive = count(over: a, where: v > 0)
        measure upper = mean(v, over: a, where: v > 0)
        measure share = mean(v > 0, over: a)
        measure each = [max(v, over: b[k]) for k in 0..3]
        measure kinds = sum(kind, over: b)
        measure middle = mean(position, over: a)
        measure everyone = count(over: [all, a])";
    let state = run(text, 0);
    let (a, b) = (state.column("a", "v"), [0, 1, 2].map(|member| state.column(&format!("b[{member}]"), "v")));
    let positive: Vec<f64> = a.iter().copied().filter(|&v| v > 0.0).collect();
    let most = |values: &[f64]| values.iter().copied().fold(f64::MIN, f64::max);
    assert_near(state.get("total"), a.iter().sum(), 0.01);
    assert_near(state.get("average"), mean([a, b[1]].concat()), 1e-4);
    assert_eq!(state.get("least"), a.iter().copied().fold(0.0, f64::min));
    assert_eq!(state.get("most"), most(b[0]));
    assert_eq!(state.get("positive"), positive.len() as f64);
    assert_near(state.get("share"), positive.len() as f64 / 1001.0, 1e-7);
    assert_near(state.get("upper"), mean(positive), 1e-3);
    assert_eq!([0, 1, 2].map(|member| state.get(&format!("each[{member}]"))), b.map(most));
    assert_eq!((state.get("kinds"), state.get("everyone")), (231.0, 1232.0));
    assert_near(state.get("middle.y"), mean(state.column("a", "y").to_vec()), 1e-4);
}

#[test]
fn summaries_of_cells_leave_out_the_padding_of_rows() {
    let text = "
        world { size: 35x3 }
        substrate s { start: -position.x }
        substrate tiny { start: 1e-20 * position.y }
        substrate family[2] { start: kind + 1 }
        measure total = sum(s); measure average = mean(s + 1); measure least = min(-s); measure most = max(s)
        measure left = count(where: s > -10); measure there = mean(s, where: position.x < 10)
        measure small = sum(tiny); measure spread = mean((s - mean(s)) ^ 2)
        measure members = sum(family); measure together = mean(sum(family))";
    let state = run(text, 0);
    let exact =
        [("total", -1837.5), ("average", -16.5), ("least", 0.5), ("most", -0.5), ("left", 30.0), ("there", -5.0)];
    let derived = [("spread", 102.0), ("members[0]", 105.0), ("members[1]", 210.0), ("together", 3.0)];
    for (name, right) in exact.into_iter().chain(derived) {
        assert_eq!(state.get(name), right, "{name}");
    }
    assert_near(state.get("small"), 157.5e-20, 1e-24);
}

/// A limit that is far above the terms must not cost them their precision.
#[test]
fn small_terms_under_a_generous_limit_are_kept() {
    let text = "
        world { size: 10x10 }
        substrate s { start: 1e-10 }
        measure squashed = mean(tanh(s))";
    assert_near(run(text, 0).get("squashed"), 1e-10, 1e-15);
}

#[test]
fn a_summary_of_nothing_is_its_else() {
    let text = "
        species none { var v = 1 }
        species some { count: 5; var v = 0 }
        measure plain = [count(over: none), sum(v, over: none), mean(v, over: none),
          min(v, over: none), max(v, over: none)]
        measure given = [mean(v, over: none, else: 7), max(1 / v, over: some, where: v > 0, else: -7),
          min(v, over: some, else: 7)]";
    let values: Vec<f64> = run(text, 1).statistics.measures.into_iter().map(|(_, value)| value).collect();
    assert_eq!(values, [0.0, 0.0, 0.0, 0.0, 0.0, 7.0, -7.0, 0.0]);
}

#[test]
fn the_mean_of_angles_is_circular() {
    let text = "
        species p { count: 2; heading: if index == 0 then 350deg else 30deg }
        measure course = mean(heading, over: p)
        measure listed = mean([170deg, -150deg])";
    let state = run(text, 0);
    assert_near(state.get("course"), 10.0, 1e-4);
    assert_near(state.get("listed"), -170.0, 1e-4);
}

#[test]
fn particles_that_left_are_not_measured() {
    let text = "
        world { size: 10x10; edges: absorb }
        species p[2] { count: 10; position: (index + 0.5, 5); var number = index; move (1 + kind, 0) }
        measure last = max(number, over: p); measure total = sum(number, over: p[1]); measure left = count(over: p)";
    let state = run(text, 3);
    assert_eq!(["p[0]", "p[1]", "last", "total", "left"].map(|name| state.get(name)), [7.0, 4.0, 6.0, 6.0, 11.0]);
}

#[test]
fn rules_read_measures_and_memories_as_the_step_began() {
    let text = "
        world { size: 2x2; dt: 0.5 }
        let doubled = 2 * mass
        measure mass = sum(s)
        var a = 0, next: b
        var b = 1, next: a + b
        var peak = -1, next: max(peak, mass)
        substrate s { start: 1; s *= 3; s += mean(s) - mass / 4 }
        species p {
          count: 1
          var read = [0, 0, 0, 0]
          read = [doubled, a, step, time]
        }
        measure now = [a, b, peak, step, time]";
    let state = run(text, 6);
    assert_eq!([0, 1, 2, 3].map(|i| state.column("p", &format!("read[{i}]"))[0]), [8.0 * 243.0, 5.0, 5.0, 2.5]);
    assert_eq!([0, 1, 2, 3, 4].map(|i| state.get(&format!("now[{i}]"))), [8.0, 13.0, 4.0 * 243.0, 6.0, 3.0]);
    assert_eq!(state.get("mass"), 4.0 * 729.0);
}

#[test]
fn progress_runs_over_the_rendered_frames() {
    let text = "measure done = progress\nrender { skip: 10; frames: 5; every: 2 }";
    assert_eq!([0, 10, 12, 17, 18, 30].map(|steps| run(text, steps).get("done")), [0.0, 0.0, 0.25, 0.875, 1.0, 1.0]);
}

#[test]
fn counts_and_indices_stay_exact_past_the_range_of_floats() {
    let text = "
        param many = 2 ^ 24 + 3
        world { size: 64x64 }
        species p { count: many; position: (if index == many - 2 then 9 else index % 2, 0) }
        measure odd = count(over: p, where: position.x == 1)
        measure marked = count(over: p, where: position.x == 9)
        measure others = count(over: p, where: position.x < 9) - 1";
    // Reading so many particles back would take longer than the rest of the test.
    for engine in fast_engines() {
        let statistics = morphogen::Simulation::new(&compile(text), &engine).unwrap().statistics().unwrap();
        let values: Vec<f64> = statistics.columns().map(|(_, value)| value).collect();
        assert_eq!(values, [16_777_219.0, 8_388_608.0, 1.0, 16_777_217.0]);
    }
}

#[test]
fn the_step_stays_exact_past_the_range_of_floats() {
    let text = "
        var hits = 0, next: hits + (if step == 16_777_217 then 1 else 0)
        measure now = [step, step % 10, hits]";
    let state = run_on_cpu(text, 16_777_219);
    assert_eq!([0, 1, 2].map(|i| state.get(&format!("now[{i}]"))), [16_777_219.0, 9.0, 1.0]);
}
