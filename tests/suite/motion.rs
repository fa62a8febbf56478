//! How particles move, and what edges do to them.

use crate::harness::*;

fn assert_at(state: &State, species: &str, [x, y]: [f64; 2]) {
    assert_all_near(&[state.column(species, "x"), state.column(species, "y")].concat(), &[x, y], 1e-3);
}

#[test]
fn angles_run_from_x_toward_y() {
    let text = "
        world { size: 100x60 }
        species down { count: 1; position: (10, 10); heading: 90deg; forward 2 }
        species slant { count: 1; position: (10, 10); heading: 210deg; forward -2 }
        species square { count: 1; position: (10, 10); heading: 0; forward 3; heading -= 90deg }
        species mover { count: 1; position: (10, 10); move (1.5, -4) }
        species jumper { count: 1; position: (10, 10); position.x = position.x * 2 }";
    let state = run(text, 5);
    assert_at(&state, "down", [10.0, 20.0]);
    assert_at(&state, "slant", [10.0 + 5.0 * 3f64.sqrt(), 15.0]);
    assert_at(&state, "square", [13.0, 10.0]);
    assert_eq!(state.column("square", "heading"), [270.0]);
    assert_at(&state, "mover", [17.5, 50.0]);
    assert_at(&state, "jumper", [20.0, 10.0]);
}

#[test]
fn friction_and_the_speed_cap_come_before_the_move() {
    let text = "
        world { size: 100x100 }
        species faller { count: 1; position: (0, 0); friction: 0.25; accelerate (0, 2) }
        species capped { count: 1; position: (0, 0); velocity: (30, 40); max_speed: 5 }
        species resting { count: 1; position: (7, 7); velocity: (0, 0); max_speed: 0 }";
    let state = run(text, 6);
    let speeds = (1..=6).map(|step| 6.0 * (1.0 - 0.75f64.powi(step)));
    assert_at(&state, "faller", [0.0, speeds.clone().sum()]);
    assert_near(state.column("faller", "vy")[0], speeds.fold(0.0, f64::max), 1e-5);
    assert_at(&state, "capped", [18.0, 24.0]);
    assert_at(&state, "resting", [7.0, 7.0]);
}

/// A float of that size could not hold a step this small at all.
#[test]
fn positions_are_as_precise_far_from_the_origin_as_near_it() {
    let text = "
        world { size: 40000x100 }
        species p { count: 2; position: (index * 39000, 0); move (0.001, 0) }";
    let state = run(text, 100);
    let x = state.column("p", "x");
    assert_near((x[1] - x[0]).abs(), 39000.0, 1e-9);
    assert_near(x[0].min(x[1]), 0.1, 0.01);
}

#[test]
fn brownian_moves_have_variance_two_d_t() {
    let text = "
        world { size: 1000x700; dt: 0.25 }
        species p { count: 20_000; position: center; diffuse 3 }";
    let state = run_large(text, 40);
    let [x, y] =
        [("x", 500.0), ("y", 350.0)].map(|(axis, from)| state.column("p", axis).iter().map(move |at| at - from));
    for axis in [x.clone(), y.clone()] {
        assert_mean(axis.clone(), 0.0);
        assert_mean(axis.clone().map(|it| it * it), 60.0);
        assert_mean(axis.map(|it| it.powi(4)), 3.0 * 60.0 * 60.0);
    }
    assert_mean(x.zip(y).map(|(x, y)| x * y), 0.0);
}

#[test]
fn wandering_takes_exact_steps_in_independent_directions() {
    let text = "species p { count: 20_000; position: center; wander 3 }";
    let offsets = |steps| -> Vec<(f64, f64)> {
        let state = run_large(text, steps);
        state.column("p", "x").iter().zip(state.column("p", "y")).map(|(x, y)| (x - 256.0, y - 256.0)).collect()
    };
    let first = offsets(1);
    first.iter().for_each(|(x, y)| assert_near(x.hypot(*y), 3.0, 1e-5));
    for harmonic in 1..=4 {
        assert_mean(first.iter().map(|(x, y)| (y.atan2(*x) * f64::from(harmonic) + 1.0).cos()), 0.0);
    }
    assert_mean(offsets(50).iter().map(|(x, y)| x * x + y * y), 50.0 * 9.0);
}

/// Particles of many speeds, up to several worlds a step, that never land exactly on an edge.
fn flight(edges: &str) -> String {
    format!(
        "world {{ size: 50x30; edges: {edges} }}
         species p {{
           count: 200
           position: (20.25, 10.25)
           var speed = (index - 100) * 3.5
           velocity: (speed, speed / 7)
         }}
         species walker {{
           count: 1; position: (48, 15); heading: 60deg
           var stops = 0
           forward 2 * sqrt(2)
           if blocked {{ stops += 1 }}
         }}"
    )
}

#[test]
fn wrapping_edges_carry_any_speed_round() {
    let state = run(&flight("wrap"), 7);
    let speeds = state.column("p", "speed");
    let along = |from: f64, share: f64, side: f64| -> Vec<f64> {
        speeds.iter().map(|speed| (from + 7.0 * speed * share).rem_euclid(side)).collect()
    };
    assert_all_near(state.column("p", "x"), &along(20.25, 1.0, 50.0), 1e-4);
    assert_all_near(state.column("p", "y"), &along(10.25, 1.0 / 7.0, 30.0), 1e-4);
    assert_eq!(state.column("walker", "stops"), [0.0]);
}

#[test]
fn bouncing_edges_reflect_any_speed() {
    let state = run(&flight("bounce"), 3);
    for (axis, from, share, side) in [("x", 20.25, 1.0, 50.0), ("y", 10.25, 1.0 / 7.0, 30.0)] {
        // In a world unfolded by its mirrors, the path is straight.
        let unfolded = state.column("p", "speed").iter().map(|speed| {
            let (velocity, at) = (speed * share, (from + 3.0 * speed * share).rem_euclid(2.0 * side));
            if at < side { (at, velocity) } else { (2.0 * side - at, -velocity) }
        });
        let (places, velocities): (Vec<f64>, Vec<f64>) = unfolded.unzip();
        assert_all_near(state.column("p", axis), &places, 1e-4);
        assert_all_near(state.column("p", &format!("v{axis}")), &velocities, 1e-4);
    }
    assert_at(&state, "walker", [52.0 - 3.0 * 2f64.sqrt(), 15.0 + 3.0 * 6f64.sqrt()]);
    assert_eq!(state.column("walker", "heading"), [120.0]);
    assert_eq!(state.column("walker", "stops"), [1.0]);
}

#[test]
fn a_move_that_bounces_back_to_its_course_is_still_blocked() {
    let text = "
        world { size: 10x10; edges: bounce }
        species p {
          count: 50; position: (5.5, 5)
          var by = index; var stopped = false
          move (by, 0)
          stopped = blocked
        }";
    let state = run(text, 1);
    let right: Vec<f64> = state.column("p", "by").iter().map(|&by| f64::from(by >= 5.0)).collect();
    assert_eq!(state.column("p", "stopped"), right);
}

#[test]
fn absorbing_edges_remove_exactly_those_that_cross() {
    for steps in [1, 3, 100] {
        let state = run(&flight("absorb"), steps);
        let stays = |speed: &f64| (0.0..50.0).contains(&(20.25 + speed * steps as f64));
        let right: Vec<f64> = (-100..100).map(|it| f64::from(it) * 3.5).filter(stays).collect();
        let mut speeds = state.column("p", "speed").to_vec();
        speeds.sort_by(f64::total_cmp);
        assert_eq!(speeds, right);
        assert_eq!((state.get("p"), state.get("walker")), (right.len() as f64, f64::from(steps == 1)));
    }
}

#[test]
fn no_speed_escapes_the_world() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 50x30; edges: {edges} }}
             substrate s {{ }}
             species p {{ count: 500; wander 10 ^ random(3, 28); deposit s, 1 }}
             measure laid = sum(s)"
        );
        let (state, left) = (run(&text, 3), if edges == "absorb" { 0.0 } else { 500.0 });
        assert_eq!((state.get("p"), state.get("laid")), (left, 3.0 * left));
        assert!(state.column("p", "x").iter().all(|x| (0.0..50.0).contains(x)));
        assert!(state.column("p", "y").iter().all(|y| (0.0..30.0).contains(y)));
    }
}
