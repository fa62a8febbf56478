//! Particles that keep others out of their cells, and those that eat from them.

use std::collections::HashSet;

use morphogen::{Simd, Simulation};

use crate::harness::*;

/// How many particles of the named species there are, all of which must be in different cells.
#[track_caller]
fn in_distinct_cells(particles: &[morphogen::Particles], names: &[&str]) -> usize {
    let chosen = particles.iter().filter(|it| names.contains(&it.species.as_str()));
    let cells = chosen.flat_map(|it| it.column("x").unwrap().iter().zip(it.column("y").unwrap()));
    let cells: Vec<_> = cells.map(|(x, y)| (*x as u32, *y as u32)).collect();
    assert_eq!(cells.iter().collect::<HashSet<_>>().len(), cells.len());
    cells.len()
}

#[test]
fn no_two_exclusive_particles_ever_share_a_cell() {
    for edges in EDGES {
        let scenario = compile(&format!(
            "world {{ size: 24x18; edges: {edges} }}\nwall distance(position, center) < 3
            species a {{ count: 90; exclusive: true; wander 1; if blocked {{ forward 3 }}; if chance(0.2) {{ spawn a, position: position + (1, 0) }} }}
            species b {{ count: 60; exclusive: true; velocity: (0.6, 0.9); if chance(0.1) {{ position = anywhere() }} }}
            species rock {{ count: 30; exclusive: true }}
            species ghost {{ count: 150; wander 2; if chance(0.1) {{ become c }} }}
            species c {{ exclusive: true; if chance(0.2) {{ become ghost }} }}
            react a + a -> c, range: 1.5, chance: 0.1
            react ghost -> a, chance: 0.02
            react c -> a, chance: 0.1, place: anywhere()
            react nothing -> a, rate: 10"
        ));
        let mut simulation = Simulation::new(&scenario, &cpu(2, Simd::Auto)).unwrap();
        for _ in 0..200 {
            assert!(in_distinct_cells(&simulation.particles().unwrap(), &["a", "b", "c", "rock"]) > 60);
            simulation.advance(1).unwrap();
        }
        let engines = if edges == "wrap" { fast_engines() } else { vec![oracle(), cpu(1, Simd::Sse4)] };
        assert_eq!(agreed(&scenario, if edges == "wrap" { 40 } else { 1 }, &engines).get("rock"), 30.0);
    }
}

#[test]
fn exclusive_particles_can_fill_every_free_cell() {
    let text = "world { size: 64x50 }\nwall position.y < 10
        species a { count: 1000; exclusive: true; wander 1 }\nspecies b { count: 1560; exclusive: true }";
    assert_eq!(in_distinct_cells(&run_large(text, 2).particles, &["a", "b"]), 64 * 40);
}

#[test]
fn a_move_goes_only_into_a_cell_that_was_empty_as_it_began() {
    let text = "world { size: 8x4 }
        species car { count: 3; exclusive: true; position: (index + 0.25, 0.5); var stuck = [false, false, false]
          move (1, 0); stuck[0] = blocked; move (1, 0); stuck[1] = blocked; move (0.5, 0); stuck[2] = blocked }";
    let state = run(text, 1);
    assert_eq!(state.column("car", "x"), [0.75, 2.75, 4.75]);
    assert_eq!(
        [0, 1, 2].map(|at| state.column("car", &format!("stuck[{at}]")).to_vec()),
        [[1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0; 3]]
    );
}

#[test]
fn a_contested_cell_has_one_winner_and_no_favourite() {
    let side = |name: &str, x: f64, by: i32| {
        format!(
            "species {name} {{ count: 2000; exclusive: true; position: (index % 40 * 3 + {x}, floor(index / 40) + 0.5)
            var won = false; move ({by}, 0); won = not blocked }}\n"
        )
    };
    let state = run_large(&format!("world {{ size: 120x50 }}\n{}{}", side("a", 0.5, 1), side("b", 2.5, -1)), 1);
    assert!(state.column("a", "won").iter().zip(state.column("b", "won")).all(|(a, b)| a + b == 1.0));
    assert_binomial(state.column("a", "won").iter().sum(), 2000.0, 0.5);
}

#[test]
fn births_and_changes_into_a_taken_cell_are_cancelled() {
    let text = "world { size: 8x4; limit: 12 }
        species rock { count: 1; exclusive: true; position: (0.5, 0.5); spawn rock; spawn rock, position: (5.5, 0.5) }
        species dust { count: 5; position: (floor(index / 3) + 0.5, 0.5); become rock }";
    // The three on the rock stay dust, and so does the second of the two beside it.
    let state = run(text, 30);
    assert_eq!([state.get("rock"), state.get("dust")], [3.0, 4.0]);
    assert_eq!(in_distinct_cells(&state.particles, &["rock"]), 3);
}

#[test]
fn takers_share_in_proportion_to_their_demands() {
    let text = "world { size: 4x1 }\nsubstrate food { start: [6, 100, -2, 1][position.x] }
        species a { count: 4; position: (index + 0.5, 0.5); var got = 0; var more = 0; got = take(food, 3); more = take(food, 40 * got) }
        species b { count: 4; position: (index + 0.5, 0.5); var got = 0; got = take(food, if position.x > 3 then 1e30 else 9); deposit food, 0.5 }";
    let state = run(text, 1);
    assert_all_near(state.column("a", "got"), &[1.5, 3.0, 0.0, 0.0], 1e-6);
    assert_all_near(state.column("b", "got"), &[4.5, 9.0, 0.0, 1.0], 1e-6);
    // A take that depends on another gets what all of those have left.
    assert_all_near(state.column("a", "more"), &[0.0, 88.0, 0.0, 0.0], 1e-5);
    assert_all_near(&state.cells("food"), &[0.5, 0.5, -1.5, 0.5], 1e-6);
}

#[test]
fn taking_conserves_mass() {
    for edges in ["wrap", "bounce"] {
        let text = format!(
            "world {{ size: 30x20; edges: {edges} }}\nwall abs(position.x - position.y) < 1
            substrate food[2] {{ start: random(3); blur box: 3 }}
            species a[2] {{ count: 300; var eaten = 0; wander 1; eaten += take(food[kind], random(0.2))
              if eaten > 1 {{ eaten = eaten / 2; spawn a }} }}
            species b {{ count: 200; exclusive: true; var eaten = 0; eaten += take(food[0], 0.01); forward 1; eaten += take(food[1], 0.02) }}
            measure eaten = sum(eaten, over: all)\nmeasure left = sum(food[0] + food[1])\nmeasure least = min(min(food[0], food[1]))"
        );
        let [before, after] = [0, 25].map(|steps| run_large(&text, steps));
        assert_near(after.get("left") + after.get("eaten"), before.get("left"), 1e-5 * before.get("left"));
        assert!(
            after.get("eaten") > 0.5 * before.get("left") && after.get("least") >= 0.0 && after.get("a[0]") > 300.0
        );
    }
}
