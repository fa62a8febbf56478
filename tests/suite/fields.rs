//! Advection and distance maps.

use morphogen::Simd;

use crate::harness::*;

#[test]
fn a_uniform_flow_shifts_a_substrate_and_shares_out_the_fraction() {
    let text = "world { size: 12x8; cell: 2 }\nsubstrate s { start: if position == (1, 1) then (16, -32) else (0, 0); advect (-3.5, 21) }";
    let mut right = vec![0.0; 48];
    // That is 1.75 cells to the left and 10.5 down, round the torus.
    for (cell, share) in [(16, 6.0), (17, 2.0), (22, 6.0), (23, 2.0)] {
        (right[2 * cell], right[2 * cell + 1]) = (share, -2.0 * share);
    }
    assert_eq!(run(text, 1).cells("s"), right);
}

#[test]
fn a_vortex_carries_a_blob_round_and_leaves_level_ground_level() {
    let text = "world { size: 200x200; edges: bounce }
        fn spin(p) = if length(p) < 90 then rotate(p, 3deg) - p else (0, 0)
        substrate flow { start: spin(position - center) }
        substrate blob { start: if distance(position, (150, 100)) < 8 then 1 else 0; advect flow }
        substrate level { start: 1; advect flow }
        measure middle = sum(blob * position) / sum(blob)
        measure ripple = max(abs(level - 1), where: distance(position, center) < 70)";
    let state = run_large(text, 30);
    assert_all_near(&[state.get("middle.x"), state.get("middle.y")], &[100.0, 150.0], 0.01);
    assert!(state.get("ripple") < 0.03, "{}", state.get("ripple"));
}

#[test]
fn distance_maps_equal_brute_force() {
    let mut cases = vec![
        (37, 70, "wrap", 0.002),
        (70, 37, "bounce", 0.002),
        (1, 1, "wrap", 1.0),
        (9, 1, "wrap", 0.2),
        (1, 17, "absorb", 0.1),
    ];
    cases.extend(seeds(40).map(|seed| {
        let mut dice = Dice(seed);
        (1 + dice.below(70), 1 + dice.below(70), dice.pick(&EDGES), dice.pick(&[0.0, 0.001, 0.004, 0.02, 0.3]))
    }));
    for (at, (width, height, edges, density)) in cases.into_iter().enumerate() {
        let text = format!(
            "world {{ size: ({width}, {height}) / 2; cell: 0.5; edges: {edges}; seed: {at} }}
            substrate seeds {{ start: if chance({density}) then 1 else 0 }}\nsubstrate map {{ map = distance_to(seeds > 0) }}"
        );
        let engines = match at {
            0 | 1 => fast_engines(),
            2..5 => vec![oracle(), cpu(1, Simd::Baseline)],
            _ => vec![cpu(2, Simd::Auto)],
        };
        let state = agreed(&compile(&text), 1, &engines);
        let seeds: Vec<usize> =
            state.cells("seeds").iter().enumerate().filter(|it| *it.1 > 0.0).map(|it| it.0).collect();
        let apart = |a: usize, b: usize, side: usize| {
            a.abs_diff(b).min(if edges == "wrap" { side - a.abs_diff(b) } else { side }) as f64
        };
        let nearest = |cell: usize| {
            let each = seeds
                .iter()
                .map(|seed| apart(cell % width, seed % width, width).hypot(apart(cell / width, seed / width, height)));
            each.fold((width as f64).hypot(height as f64), f64::min) / 2.0
        };
        assert_all_near(&state.cells("map"), &(0..width * height).map(nearest).collect::<Vec<_>>(), 1e-5);
    }
}

#[test]
fn a_distance_map_is_a_field_for_starts_sensors_and_pictures() {
    let text = "world { size: 16x16; edges: bounce }
        substrate fixed { start: distance_to(position.x < 1) }
        species lamp { count: 1; position: (12.5, 3.5) }
        species moth { count: 1; position: (8.5, 6.5); heading: 0; var seen = (0, 0)
          seen = (distance_to(count(over: lamp, range: 0.5) > 0), sense(distance_to(fixed == 15), 3, 0)) }
        measure furthest = max(distance_to(count(over: lamp) > 0))
        render { draw distance_to(count(over: lamp) > 0), color: white, levels: 0..5 }";
    let state = run_large(text, 1);
    assert_eq!(state.vectors("moth", ["seen.x", "seen.y"]), [[5.0, 4.0]]);
    assert_near(state.get("furthest"), 12f64.hypot(12.0), 1e-5);
    let frame = painted(&compile(text), 0, &[cpu(1, Simd::Auto)]);
    assert_eq!([12, 13, 7].map(|x| frame.pixels[3 * 16 + x][0]), [0, 51, 255]);
}
