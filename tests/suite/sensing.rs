//! What particles read from substrates.

use crate::harness::*;

#[test]
fn steering_follows_its_rule_for_every_order_of_readings() {
    // The three sensors stand in three rows, and each particle has its own reading for each row.
    let text = "
        world { size: 40x40 }
        species p {
          count: 27 * 200; position: center; heading: 0
          var minus = index % 3; var front = floor(index / 3) % 3; var plus = floor(index / 9) % 3
          steer if position.y < 18 then minus else if position.y > 22 then plus else front,
            distance: 9, spread: 30deg, turn: 20deg
        }";
    let state = run(text, 1);
    let [minus, front, plus, heading] = ["minus", "front", "plus", "heading"].map(|name| state.column("p", name));
    let mut tosses = Vec::new();
    for i in 0..heading.len() {
        let (minus, front, plus) = (minus[i], front[i], plus[i]);
        if front < minus.min(plus) {
            assert!([20.0, 340.0].contains(&heading[i]));
            tosses.push(f64::from(heading[i] == 20.0));
        } else {
            let side = if plus > minus { 20.0 } else { 340.0 };
            let right = if front > minus.max(plus) || minus == plus { 0.0 } else { side };
            assert_eq!(heading[i], right, "with readings {minus}, {front} and {plus}");
        }
    }
    assert_eq!(tosses.len(), 5 * 200);
    assert_mean(tosses, 0.5);
}

#[test]
fn sensors_wrap_or_read_zero_beyond_an_edge() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 20x12; cell: 2; edges: {edges} }}
             substrate s {{ start: 100 * position.x + position.y }}
             species p {{
               count: 1; position: (2.5, 4.5); heading: 90deg
               var read = [0, 0, 0, 0, 0, 0, 0]
               read = [s, sense(s, 4, 0), sense(s, 6, -90deg), sample(s, (19.9, 0)),
                       sense(s + 1, 3, 90deg), sense(s, 8, 0), sample(s, (-2001, 1205))]
             }}"
        );
        let state = run(&text, 1);
        let read: Vec<f64> = (0..7).map(|i| state.column("p", &format!("read[{i}]"))[0]).collect();
        assert_eq!(read[..4], [305.0, 309.0, 905.0, 1901.0]);
        assert_eq!(read[4..], if edges == "wrap" { [1906.0, 301.0, 1905.0] } else { [0.0; 3] });
    }
}

#[test]
fn particles_sense_the_step_as_it_began_and_deposit_where_they_are() {
    let text = "
        world { size: 4x1 }
        substrate s { decay 0.5 }
        species p {
          count: 1; position: (0.5, 0.5)
          var read = 0
          deposit s, 8
          read = s
          move (1, 0)
          deposit s, 64
        }";
    let state = run(text, 2);
    assert_eq!(state.cells("s"), [2.0, 20.0, 32.0, 0.0]);
    assert_eq!(state.column("p", "read"), [32.0]);
}

/// The cell of a 12x9 world of cells 2 wide that holds a point, unless that is beyond an edge.
fn cell_at([x, y]: [f64; 2], edges: &str) -> Option<usize> {
    let inside = edges == "wrap" || ((0.0..24.0).contains(&x) && (0.0..18.0).contains(&y));
    inside.then(|| (y.rem_euclid(18.0) / 2.0) as usize * 12 + (x.rem_euclid(24.0) / 2.0) as usize)
}

fn beside([x, y]: [f64; 2], distance: f64, degrees: f64) -> [f64; 2] {
    [x + distance * degrees.to_radians().cos(), y + distance * degrees.to_radians().sin()]
}

/// Checks that two angles in degrees point the same way.
#[track_caller]
fn assert_faces(got: f64, right: f64) {
    assert_near((got - right + 180.0).rem_euclid(360.0), 180.0, 1e-3);
}

#[test]
fn a_wide_sensor_takes_the_mean_of_its_cells() {
    type Field = fn([f64; 2], f64, f64) -> f64;
    // Of the cell alone; linear, with parts of the particle's own; and neither.
    let fields: [(&str, u32, Field); 3] = [
        ("s[0]^2 + position.x / 50", 5, |s, _, x| s[0] * s[0] + x / 50.0),
        ("s[if taste > 0.5 then 1 else 0] - taste * s[0] / 2 + taste", 4, |s, taste, _| {
            s[usize::from(taste > 0.5)] - taste * s[0] / 2.0 + taste
        }),
        ("abs(s[1] - taste)", 2, |s, taste, _| (s[1] - taste).abs()),
    ];
    for edges in ["wrap", "bounce"] {
        let species = fields.iter().enumerate().map(|(i, (field, width, _))| {
            format!(
                "species p{i} {{
                   count: 150; var taste = random(); var before = heading
                   steer {field}, distance: 5, spread: 50deg, turn: 20deg, width: {width}
                 }}\n"
            )
        });
        let world = format!("world {{ size: 24x18; cell: 2; edges: {edges} }}; substrate s[2] {{ start: random() }}\n");
        let state = run(&(world + &species.collect::<String>()), 1);
        let layers = [state.cells("s[0]"), state.cells("s[1]")];
        for (i, &(_, width, field)) in fields.iter().enumerate() {
            let name = format!("p{i}");
            let [taste, before, after] = ["taste", "before", "heading"].map(|it| state.column(&name, it));
            for (at, position) in state.positions(&name).into_iter().enumerate() {
                let [minus, front, plus] = [-50.0, 0.0, 50.0].map(|side| {
                    let [x, y] = beside(position, 5.0, before[at] + side);
                    let half = f64::from(width) / 2.0;
                    let offsets = (-3..=3).map(f64::from).map(|by| (2.0 * by, (half + 0.5 - by.abs()).clamp(0.0, 1.0)));
                    let square = offsets.clone().flat_map(|across| offsets.clone().map(move |down| (across, down)));
                    let terms = square.filter_map(|((dx, across), (dy, down))| {
                        let cell = cell_at([x, y], edges).and(cell_at([x + dx, y + dy], edges))?;
                        let centre = (cell % 12 * 2 + 1) as f64;
                        Some(across * down * field([layers[0][cell], layers[1][cell]], taste[at], centre))
                    });
                    terms.sum::<f64>()
                });
                let turn = after[at] - before[at];
                if front < minus.min(plus) {
                    assert_near(turn.to_radians().sin().abs(), 20f64.to_radians().sin(), 1e-4);
                } else if front > minus.max(plus) || minus == plus {
                    assert_faces(turn, 0.0);
                } else {
                    assert_faces(turn, 20f64.copysign(plus - minus));
                }
            }
        }
    }
}

#[test]
fn rings_of_sensors_find_the_highest_reading_and_the_slope() {
    for edges in ["wrap", "absorb"] {
        let text = format!(
            "world {{ size: 24x18; cell: 2; edges: {edges} }}
             substrate s {{ start: random(1, 2) }}
             substrate slope {{ start: (0, 0); slope = uphill(s, distance: 4.5, sensors: 3) }}
             species p {{
               count: 200; var before = heading; var slope_here = (0, 0); var turns = [0deg, 0deg]
               slope_here = uphill(s, distance: 4.5, sensors: 3)
               snap s, attract: 7, sensors: 5; let lured = heading; heading = before
               snap s, repel: 4, sensors: 5; turns = [lured, heading]; heading = before
               snap s, attract: 7, repel: 4, sensors: 5
             }}"
        );
        let state = run(&text, 1);
        let cells = state.cells("s");
        let read =
            |from, distance, degrees| cell_at(beside(from, distance, degrees), edges).map_or(0.0, |it| cells[it]);
        let slope = |from: [f64; 2]| {
            let terms = [0.0, 120.0, 240.0].map(|way| beside([0.0; 2], read(from, 4.5, way), way));
            [0, 1].map(|axis| mean(terms.map(|term| term[axis])))
        };
        let centres = (0..108).map(|cell| [cell % 12, cell / 12].map(|at| f64::from(2 * at + 1)));
        assert_all_near(&state.cells("slope"), &centres.flat_map(slope).collect::<Vec<_>>(), 1e-5);

        let [before, lured, repelled, both] =
            ["before", "turns[0]", "turns[1]", "heading"].map(|it| state.column("p", it));
        let slopes = state.vectors("p", ["slope_here.x", "slope_here.y"]);
        for (i, position) in state.positions("p").into_iter().enumerate() {
            assert_all_near(&slopes[i], &slope(position), 1e-5);
            let [lure, foe] = [7.0, 4.0].map(|distance| {
                let ring = (0..5).map(|at| before[i] + 72.0 * f64::from(at));
                ring.map(|way| (read(position, distance, way), way)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
            });
            assert_faces(lured[i], lure.1);
            assert_faces(repelled[i], foe.1 + 180.0);
            assert_faces(both[i], if foe.0 > lure.0 { foe.1 + 180.0 } else { lure.1 });
        }
    }
}

#[test]
fn level_ground_turns_nothing_and_a_tie_favours_neither_side() {
    let text = "
        world { size: 40x40 }
        substrate level { start: 0.7 }
        species calm {
          count: 1; heading: 33deg; var slope = (1, 1)
          snap level, attract: 5, repel: 3; snap level, repel: 3, sensors: 3; slope = uphill(level, distance: 3)
        }
        species torn { count: 2000; position: center; heading: 0; snap round(abs(position.y - 20)), attract: 9 }";
    let state = run(text, 1);
    assert_eq!(["heading", "slope.x", "slope.y"].map(|it| state.column("calm", it)[0]), [33.0, 0.0, 0.0]);
    assert!(state.column("torn", "heading").iter().all(|heading| [90.0, 270.0].contains(heading)));
    assert_mean(state.column("torn", "heading").iter().copied(), 180.0);
}
