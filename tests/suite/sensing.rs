//! What particles read from substrates, and what they add to them.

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

#[test]
fn a_million_deposits_in_one_cell_all_land() {
    let text = "
        world { size: 3x3 }
        substrate even { }; substrate bounded { }; substrate unbounded { }; substrate cancelled { }
        species p {
          count: 1_000_000; position: center
          var load = (1 + index % 4) * 1000
          deposit even, 5
          deposit bounded, clamp(-load, -200, 0)
          deposit unbounded, load
          deposit cancelled, load - 2500
        }";
    let state = run_large(text, 2);
    for (name, right) in [("even", 1e7), ("bounded", -4e8), ("unbounded", 5e9), ("cancelled", 0.0)] {
        assert_eq!(state.cells(name), [0.0, 0.0, 0.0, 0.0, right, 0.0, 0.0, 0.0, 0.0], "{name}");
    }
}

#[test]
fn uneven_deposits_add_up_at_any_scale() {
    let text = "
        param scale = 1
        world { size: 13x7 }
        substrate s { }; substrate flow { start: (0, 0) }; substrate own[2] { }
        species p[2] {
          count: 1500
          var load = normal() * scale
          deposit s, load
          deposit flow, (load, -2 * load)
          if load > 0 { deposit own[kind], load }
        }";
    for scale in [1e-15, 1.0, 1e25] {
        let state = run(&text.replace("scale = 1", &format!("scale = {scale:e}")), 1);
        let mut all = vec![0.0; 13 * 7];
        for member in 0..2 {
            let [x, y, load] = ["x", "y", "load"].map(|name| state.column(&format!("p[{member}]"), name));
            let mut own = vec![0.0; 13 * 7];
            for i in 0..1500 {
                let cell = y[i] as usize * 13 + x[i] as usize;
                all[cell] += load[i];
                own[cell] += load[i].max(0.0);
            }
            assert_all_near(&state.cells(&format!("own[{member}]")), &own, 1e-5 * scale);
        }
        assert_all_near(&state.cells("s"), &all, 1e-5 * scale);
        let flow: Vec<f64> = all.iter().flat_map(|sum| [*sum, -2.0 * sum]).collect();
        assert_all_near(&state.cells("flow"), &flow, 2e-5 * scale);
    }
}

/// A limit that is far above the amounts must not cost them their precision.
#[test]
fn small_deposits_under_a_generous_limit_are_kept() {
    let text = "
        world { size: 1x1 }
        substrate s { }
        species p { count: 100; var load = 1e-7; deposit s, clamp(load, 0, 255) }";
    assert_near(run(text, 1).cells("s")[0], 1e-5, 1e-10);
}

#[test]
fn a_deposit_at_a_point_beyond_an_edge_wraps_or_is_lost() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 3x1; edges: {edges} }}
             substrate s {{ }}
             species p {{ count: 2; deposit s, -1.5, at: (1.5, 0); deposit s, step + 1, at: (-0.5, 0.5) }}"
        );
        assert_eq!(run(&text, 2).cells("s"), [0.0, -6.0, if edges == "wrap" { 6.0 } else { 0.0 }]);
    }
}
