//! What particles add to substrates.

use crate::harness::*;

#[test]
fn three_million_deposits_in_one_cell_all_land() {
    let text = "
        world { size: 3x3 }
        substrate even { }; substrate bounded { }; substrate unbounded { }; substrate cancelled { }
        species p {
          count: 3_000_000; position: center
          var load = (1 + index % 4) * 1000
          deposit even, 5
          deposit bounded, clamp(-load, -200, 0)
          deposit unbounded, load
          deposit cancelled, load - 2500
        }";
    let state = run_large(text, 2);
    for (name, right) in [("even", 3e7), ("bounded", -1.2e9), ("unbounded", 1.5e10f32.into()), ("cancelled", 0.0)] {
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

/// Adds to a grid as a deposit does: what passes an edge wraps, is mirrored or is lost.
fn land(grid: &mut [f64], size: [i64; 2], edges: &str, cell: [i64; 2], amount: f64) {
    let [x, y] = [0, 1].map(|axis| match (cell[axis], size[axis], edges) {
        (at, cells, "wrap") => Some(at.rem_euclid(cells)),
        (at, cells, "bounce") => Some(at.rem_euclid(2 * cells).min((-1 - at).rem_euclid(2 * cells))),
        (at, cells, _) => (0..cells).contains(&at).then_some(at),
    });
    if let Some((x, y)) = x.zip(y) {
        grid[(y * size[0] + x) as usize] += amount;
    }
}

#[test]
fn a_disc_spreads_its_total_as_a_cone() {
    for edges in EDGES {
        // The widest discs go right round the world.
        let text = format!(
            "world {{ size: 22x8; cell: 2; edges: {edges} }}
             substrate even {{ }}; substrate flow[2] {{ start: (0, 0) }}
             species p[2] {{
               count: 12; var reach = random(12); var load = 1000 * normal()
               deposit even, 3, radius: 5, at: (21, 1)
               deposit flow[kind], (load, 1), radius: min(reach, 11)
             }}"
        );
        let state = run(&text, 1);
        let add_cone = |grid: &mut [f64], [x, y]: [f64; 2], radius: f64, total: f64| {
            let height = |[dx, dy]: [i64; 2]| ((radius / 2.0).max(1.0) - (dx as f64).hypot(dy as f64)).max(0.0);
            let square = (-6..=6).flat_map(|dy| (-6..=6).map(move |dx| [dx, dy]));
            let volume: f64 = square.clone().map(height).sum();
            for by in square {
                land(grid, [11, 4], edges, [x as i64 / 2 + by[0], y as i64 / 2 + by[1]], total * height(by) / volume);
            }
        };
        let mut even = vec![0.0; 44];
        add_cone(&mut even, [21.0, 1.0], 5.0, 72.0);
        assert_all_near(&state.cells("even"), &even, 1e-5);
        for member in 0..2 {
            let (name, mut flow) = (format!("p[{member}]"), [vec![0.0; 44], vec![0.0; 44]]);
            for (position, [reach, load]) in
                state.positions(&name).into_iter().zip(state.vectors(&name, ["reach", "load"]))
            {
                add_cone(&mut flow[0], position, reach.min(11.0), load);
                add_cone(&mut flow[1], position, reach.min(11.0), 1.0);
            }
            let got = state.cells(&format!("flow[{member}]"));
            for (part, tolerance) in [(0, 2e-3), (1, 1e-5)] {
                assert_all_near(&got.iter().copied().skip(part).step_by(2).collect::<Vec<_>>(), &flow[part], tolerance);
            }
        }
    }
}

#[test]
fn a_stamp_turns_with_the_heading_whether_it_is_fixed_or_not() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 7x5; edges: {edges} }}
             fn shape(nose) = [[1, 2, 0, 0, 0], [0, -3, 4, 5, nose], [0, 0, 0, 6, 0]]
             substrate fixed {{ }}; substrate timed {{ }}; substrate own {{ }}
             species p {{
               count: 8; heading: index * 90deg; var nose = index
               deposit fixed, 2, stamp: shape(7)
               deposit timed, nose, stamp: shape(step + 10)
               deposit own, 1, stamp: shape(nose)
             }}"
        );
        let state = run(&text, 2);
        let mut right = [(); 3].map(|()| vec![0.0; 35]);
        for (&[x, y], &own) in state.positions("p").iter().zip(state.column("p", "nose")) {
            for (grid, amount, nose) in [(0, 4.0, 7.0), (1, own, 10.0), (1, own, 11.0), (2, 2.0, own)] {
                for (entry, by) in [
                    (1.0, [-2, -1]),
                    (2.0, [-1, -1]),
                    (-3.0, [-1, 0]),
                    (4.0, [0, 0]),
                    (5.0, [1, 0]),
                    (nose, [2, 0]),
                    (6.0, [1, 1]),
                ] {
                    let [dx, dy] = (0..own as u32).fold(by, |[dx, dy], _| [-dy, dx]);
                    land(&mut right[grid], [7, 5], edges, [x as i64 + dx, y as i64 + dy], amount * entry);
                }
            }
        }
        for (name, right) in ["fixed", "timed", "own"].into_iter().zip(right) {
            assert_all_near(&state.cells(name), &right, 1e-4);
        }
    }
}

#[test]
fn a_turned_stamp_keeps_its_total_and_has_no_holes() {
    let text = "
        world { size: (32, 32 * 24) }
        substrate slab { }; substrate dot { }
        species p {
          count: 24; position: (16, 16 + 32 * index); heading: 15deg * index + (index % 2) * 7deg
          deposit slab, 1, stamp: [[1 for x in 0..16] for y in 0..9]
          deposit dot, 1, stamp: [[if x == 12 then 1 else 0 for x in 0..13]]
        }";
    let (state, offset) = (run_large(text, 1), |cell: usize| [cell % 32, cell / 32].map(|at| at as f64 - 16.0));
    let (slabs, dots) = (state.cells("slab"), state.cells("dot"));
    for ((slab, dot), heading) in slabs.chunks(1024).zip(dots.chunks(1024)).zip(state.column("p", "heading")) {
        let (sin, cos) = heading.to_radians().sin_cos();
        assert_near(slab.iter().sum(), 144.0, 1e-3);
        for (cell, &value) in slab.iter().enumerate() {
            let [x, y] = offset(cell);
            let beyond = ((x * cos + y * sin).abs() - 7.5).max((y * cos - x * sin).abs() - 4.0);
            if beyond.abs() > 2.2 {
                assert_near(value, f64::from(beyond < 0.0), 1e-5);
            }
        }
        let centroid = [0, 1].map(|axis| dot.iter().enumerate().map(|(cell, value)| value * offset(cell)[axis]).sum());
        assert_all_near(&centroid, &[6.0 * cos, 6.0 * sin], 1e-4);
    }
}

/// A crowd shares one grid among the members, and a few particles do not.
#[test]
fn deposits_reach_the_chosen_member_in_a_crowd_or_alone() {
    for count in [5, 3000] {
        let text = format!(
            "world {{ size: 13x7 }}
             substrate s[3] {{ }}
             species p {{ count: {count}; var pick = floor(random(3)); deposit s[pick], 2; deposit s[2 - pick], pick; deposit s[1], 64 }}"
        );
        let (state, mut right) = (run(&text, 2), [[0.0; 91]; 3]);
        for (&[x, y], &pick) in state.positions("p").iter().zip(state.column("p", "pick")) {
            for (member, amount) in [(pick, 2.0), (2.0 - pick, pick), (1.0, 64.0)] {
                right[member as usize][y as usize * 13 + x as usize] += 2.0 * amount;
            }
        }
        (0..3).for_each(|member| assert_eq!(state.cells(&format!("s[{member}]")), right[member]));
    }
}

/// Amounts with no bound land after the births, in lanes that the dead have used before.
#[test]
fn the_newborn_deposit_nothing_in_their_first_step() {
    let text = "
        world { size: 8x8 }
        substrate s { }
        species p {
          count: 50; var load = 1
          deposit s, load; deposit s, load, radius: 2
          if chance(0.4) { spawn p }
          if chance(0.4) { die }
        }
        measure alive = count(over: p)
        var deposits = 0, next: deposits + 2 * alive
        measure missing = deposits - sum(s)";
    let state = run(text, 30);
    assert!(state.get("alive") > 0.0);
    assert_near(state.get("missing"), 0.0, 0.01);
}

#[test]
fn a_colour_substrate_fades_once_and_into_what_is_beneath() {
    let pixels = |background: &str| {
        let text = format!(
            "world {{ size: 3x1 }}
             substrate ink {{ start: if position.x < 1 then #ff8000 else transparent; decay 0.6 }}
             species pen {{ count: 1; position: (1.5, 0.5); deposit ink, #00f, radius: 1 }}
             render {{ size: 3x1; background: {background}; draw ink }}"
        );
        painted(&compile(&text), 1, &engines()).pixels
    };
    assert_eq!(pixels("#000"), [[102, 51, 0, 255], [0, 0, 102, 255], [0, 0, 0, 255]]);
    assert_eq!(pixels("#fff"), [[255, 204, 153, 255], [153, 153, 255, 255], [255; 4]]);
}
