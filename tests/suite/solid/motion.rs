//! Moves, edges, random points, vectors, noise and tables in space.

use morphogen::{Dump, Scenario, Settings, Simd, Simulation};

use crate::harness::*;

/// Where each particle of `p` is, from the middle of a world 200 across.
fn from_centre(state: &State) -> Vec<[f64; 3]> {
    state.along_axes("p", "").into_iter().map(|point| point.map(|at| at - 100.0)).collect()
}

/// Checks that offsets favour no axis and no side, and that their squares have this mean.
#[track_caller]
fn assert_isotropic(offsets: &[[f64; 3]], square: f64) {
    assert_mean(offsets.iter().map(|it| length(it).powi(2) + 1e-9), square);
    for axis in 0..3 {
        assert_mean(offsets.iter().map(|it| it[axis]), 0.0);
        assert_mean(offsets.iter().map(|it| it[axis] * it[axis]), square / 3.0);
        assert_mean(offsets.iter().map(|it| it[axis] * it[(axis + 1) % 3]), 0.0);
    }
}

#[test]
fn the_mean_squared_displacement_is_six_d_t() {
    let text = "world { size: 200x200x200; dt: 0.25 }\nspecies p { count: 20_000; position: center; diffuse 1.5 }";
    assert_isotropic(&from_centre(&run_large(text, 20)), 6.0 * 1.5 * 5.0);
}

#[test]
fn a_wander_and_a_sphere_are_exact_in_length_and_even_in_direction() {
    for rules in ["position: center; wander 7", "position: on_circle(center, 7)"] {
        let offsets =
            from_centre(&run_large(&format!("world {{ size: 200x200x200 }}\nspecies p {{ count: 9000; {rules} }}"), 1));
        offsets.iter().for_each(|it| assert_near(length(it), 7.0, 1e-4));
        for axis in 0..3 {
            // Each coordinate of an even direction is uniform.
            assert_mean(offsets.iter().map(|it| it[axis]), 0.0);
            assert_binomial(offsets.iter().filter(|it| it[axis] > 3.5).count() as f64, 9000.0, 0.25);
        }
    }
}

#[test]
fn random_points_fill_a_ball_and_a_box_evenly() {
    let points = |place: &str| {
        from_centre(&run_on_cpu(
            &format!("world {{ size: 200x200x200 }}\nspecies p {{ count: 9000; position: {place} }}"),
            0,
        ))
    };
    let ball = points("in_disc(center, 10)");
    assert!(ball.iter().all(|it| length(it) < 10.0001));
    assert_binomial(ball.iter().filter(|&it| length(it) < 5.0).count() as f64, 9000.0, 0.125);
    assert_isotropic(&ball, 60.0);
    assert_isotropic(&points("in_rect(center - 10, center + 10)"), 100.0);
    assert_isotropic(&points("anywhere()"), 10_000.0);
}

#[test]
fn each_kind_of_edge_acts_along_z() {
    let after = |edges: &str| {
        let rules = "count: 1; position: (1, 2, 28); velocity: (1, -3, 5)";
        run(&format!("world {{ size: 10x20x30; edges: {edges} }}\nspecies p {{ {rules} }}"), 1)
    };
    assert_eq!(after("wrap").along_axes("p", ""), [[2.0, 19.0, 3.0]]);
    assert_eq!(
        ["", "v"].map(|prefix| after("bounce").along_axes("p", prefix)[0]),
        [[2.0, 1.0, 27.0], [1.0, 3.0, -5.0]]
    );
    let leaving = "world { size: 10x20x30; edges: absorb }\nspecies p { count: 4; position: (5, 5, 25.5 + index); move (0, 0, 3) }";
    assert_eq!(run(leaving, 1).column("p", "z"), [28.5, 29.5]);
}

#[test]
fn functions_of_vectors_take_three_components() {
    for (expression, right) in [
        ("cross((1, 2, 3), (-2, 0.5, 4))", [6.5, -10.0, 4.5]),
        ("normalize((2, 3, 6))", [2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0]),
        ("rotate((1, 2, 3), 90deg)", [-2.0, 1.0, 3.0]),
        ("rotate((1, 2, 3), 90deg, about: (0, 0, 5))", [-2.0, 1.0, 3.0]),
        ("rotate((1, 2, 3), 120deg, about: (1, 1, 1))", [3.0, 1.0, 2.0]),
        ("rotate((1, 2, 3), 50deg, about: (0, 0, 0))", [1.0, 2.0, 3.0]),
        ("direction(90deg) + center", [5.0, 11.0, 15.0]),
        ("(distance((1, 1, 1), (9, 18, 25)), dot(size, (1, 1, 1)), angle((1, 1, 9)) / 1deg)", [7.0, 60.0, 45.0]),
    ] {
        let state = run_on_cpu(&format!("world {{ size: 10x20x30 }}\nmeasure m = {expression}"), 0);
        assert_all_near(&["m.x", "m.y", "m.z"].map(|name| state.get(name)), &right, 1e-5);
    }
    assert_eq!(run_on_cpu("measure m = cross((2, 1), (1, 3))", 0).get("m"), 5.0);
}

#[test]
fn noise_is_smooth_seamless_and_as_varied_along_z_as_along_x() {
    let text = "world { size: 160x160x160 }
        fn change(by) = noise(position + by, 0.3, scale: 16) - noise(position, 0.3, scale: 16)
        species p { count: 6000; var slope = (change((1, 0, 0)), change((0, 1, 0)), change((0, 0, 1)))
          var seam = change((0, 0, 160)) }";
    let state = run_on_cpu(text, 0);
    assert_all_near(state.column("p", "seam"), &[0.0; 6000], 1e-4);
    let slopes = state.along_axes::<3>("p", "slope.");
    assert!(slopes.iter().flatten().all(|slope| slope.abs() < 0.4));
    let [x, y, z] = [0, 1, 2].map(|axis| mean(slopes.iter().map(|it| it[axis].abs())));
    assert_above(x, 0.02);
    assert_all_near(&[y / x, z / x], &[1.0; 2], 0.1);
}

#[test]
fn a_dump_starts_the_same_particles_again() {
    let (folder, world) = (tempfile::tempdir().unwrap(), "world { size: 10x20x30 }\n");
    let first = compile(&format!("{world}species p {{ count: 40; var way = anywhere(); accelerate 0.01 * way }}"));
    let mut simulation = Simulation::new(&first, &cpu(1, Simd::Auto)).unwrap();
    simulation.advance(3).unwrap();
    Dump::create(folder.path(), &first).unwrap().write(&mut simulation).unwrap();

    let text = format!("{world}species p {{ from: \"particles.csv\"; var way = center }}");
    let again = || Scenario::compile(&folder.path().join("again.rd"), &text, &Settings::default());
    assert!(again().unwrap().warnings().is_empty());
    assert_eq!(agreed(&again().unwrap(), 0, &engines()).particles, simulation.particles().unwrap());

    std::fs::write(folder.path().join("particles.csv"), "x,y\n1,2\n").unwrap();
    assert!(again().err().unwrap().to_string().contains("there is a column `x` but no `z`"));
}
