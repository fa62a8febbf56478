//! Walls, for particles and for substrates.

use morphogen::Simd;

use crate::harness::*;

/// A ring one cell thick, whose cells touch only at their corners, on a world of 41x41.
const DIAMOND: &str = "fn ring(p) = abs(floor(p.x) - 20) + abs(floor(p.y) - 20)\nwall ring(position) == 12";

fn ring([x, y]: [f64; 2]) -> f64 {
    (x.floor() - 20.0).abs() + (y.floor() - 20.0).abs()
}

#[test]
fn nothing_starts_in_or_crosses_a_thin_wall_at_any_speed() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 41x41; edges: {edges} }}\n{DIAMOND}
            species p {{
              count: 600; var inside = ring(position) < 12; var pace = 10 ^ random(-1, 3)
              velocity: pace * direction(if index % 2 == 0 then 45deg * index else random(360deg))
              forward 1
            }}"
        );
        for (steps, engines) in [(0, fast_engines()), (12, fast_engines())] {
            let state = agreed(&compile(&text), steps, &engines);
            let inside = state.column("p", "inside");
            assert!(
                state
                    .positions("p")
                    .into_iter()
                    .zip(inside)
                    .all(|(at, &inside)| ring(at) != 12.0 && (ring(at) < 12.0) == (inside == 1.0))
            );
            // Redrawing keeps the start uniform over the open cells, of which 265 are inside.
            assert_binomial(inside.iter().sum(), 600.0, 265.0 / (41.0 * 41.0 - 48.0));
        }
    }
}

#[test]
fn a_wall_reflects_as_an_edge_does() {
    let rules = "count: 60; position: (10 + index % 7 * 2.3, 10 + index % 5 * 1.7); heading: 37deg * index
        velocity: (0.2 + index) * direction(29deg * index); var bumps = 0
        forward 0.9; if blocked { bumps += 1 }";
    let walled = format!("world {{ size: 32x32 }}\nwall position.x > 30 or position.y > 21\nspecies p {{ {rules} }}");
    let [walled, bounded] =
        [walled, format!("world {{ size: 30x21; edges: bounce }}\nspecies p {{ {rules} }}")].map(|it| run(&it, 6));
    for name in ["x", "y", "heading", "vx", "vy", "bumps"] {
        assert_all_near(walled.column("p", name), bounded.column("p", name), 1e-3);
    }
    assert!(walled.column("p", "bumps").iter().sum::<f64>() > 3.0);
}

#[test]
fn a_jump_into_a_wall_is_blocked_and_a_birth_there_is_cancelled() {
    let text = "world { size: 20x10 }\nwall position.x > 15
        species hopper { count: 2; position: (2, 2 + index); var stuck = false; position.x = 8 * position.y - 7; stuck = blocked }
        species seed { }\nreact nothing -> seed, rate: 2000";
    let state = run(text, 1);
    assert_eq!(state.positions("hopper"), [[9.0, 2.0], [2.0, 3.0]]);
    assert_eq!(state.column("hopper", "stuck"), [0.0, 1.0]);
    assert!(state.column("seed", "x").iter().all(|&x| x < 15.0));
    assert_near(state.get("seed"), 1500.0, 4.0 * 1500f64.sqrt());
}

#[test]
fn a_start_finds_a_small_opening() {
    let state =
        run_large("world { size: 100x100 }\nwall distance(position, (70, 30)) > 1\nspecies p { count: 300 }", 0);
    assert!(state.positions("p").iter().all(|[x, y]| (69.0..71.0).contains(x) && (29.0..31.0).contains(y)));
    assert_binomial(state.column("p", "x").iter().filter(|&&x| x < 70.0).count() as f64, 300.0, 0.5);
}

#[test]
fn substrates_keep_their_mass_on_each_side_of_a_wall() {
    let rules = [
        "blur box: 3",
        "blur gaussian: 14",
        "blur box: 90",
        "diffuse 0.3",
        "diffuse random(0.1)",
        "s[kind] += 0.1 * laplacian(s[kind])",
        "advect (0.4, -0.7)",
        "advect 30 * direction(360deg * noise(position, 0, scale: 9))",
    ];
    let rules: String = rules.iter().enumerate().map(|(at, rule)| format!("if kind == {at} {{ {rule} }}\n")).collect();
    for (edges, engines) in [("wrap", fast_engines()), ("bounce", fast_engines()), ("absorb", vec![cpu(2, Simd::Auto)])]
    {
        let scenario = compile(&format!(
            "world {{ size: 41x41; edges: {edges} }}\n{DIAMOND}\nsubstrate s[8] {{ start: random()\n{rules} }}"
        ));
        let [before, after] = [0, 6].map(|steps| agreed(&scenario, steps, &engines));
        for name in (0..8).map(|member| format!("s[{member}]")) {
            let mass = |state: &State, side: std::cmp::Ordering| -> f64 {
                let cells = state.cells(&name).into_iter().enumerate();
                cells
                    .filter(|(at, _)| ring([(at % 41) as f64, (at / 41) as f64]).total_cmp(&12.0) == side)
                    .map(|it| it.1)
                    .sum()
            };
            let [inside, wall, outside] =
                [-1, 0, 1].map(|side| [&before, &after].map(|state| mass(state, side.cmp(&0))));
            assert_eq!(wall, [0.0; 2], "{name}");
            assert_near(inside[1], inside[0], 1e-5 * inside[0]);
            assert!(
                if edges == "absorb" {
                    outside[1] < 0.99 * outside[0]
                } else {
                    (outside[1] / outside[0] - 1.0).abs() < 1e-5
                },
                "{name} {edges}"
            );
            assert_ne!(before.cells(&name), after.cells(&name));
        }
    }
}

/// Edges that bounce are tested against the filters' definitions elsewhere.
#[test]
fn a_walled_room_spreads_a_substrate_as_a_small_world_does() {
    let block = "substrate s { start: sin(position.x * position.y) + 1; blur gaussian: 25; s += 1 / s; blur box: 3; diffuse 0.2 }";
    let room = run(&format!("world {{ size: 12x9 }}\nwall position.x > 10 or position.y > 7\n{block}"), 2).cells("s");
    let world = run_on_cpu(&format!("world {{ size: 10x7; edges: bounce }}\n{block}"), 2).cells("s");
    assert_all_near(&room.chunks(12).take(7).flat_map(|row| &row[..10]).copied().collect::<Vec<_>>(), &world, 1e-5);
}

#[test]
fn sensors_reach_through_walls_and_can_read_them() {
    let text = "world { size: 12x4; cell: 2 }\nwall position.x > 4 and position.x < 6
        substrate s { start: position.x }
        species p { count: 1; position: (3, 1); heading: 0; var seen = [0, 0, 0]; var ahead = false
          seen = [sense(s, 2, 0), sense(s, 4, 0), laplacian(s)]; ahead = sense(walls, 2, 0); deposit s, 9, at: (5, 1) }
        measure solid = count(where: walls)";
    let state = run(text, 1);
    assert_eq!(
        ["seen[0]", "seen[1]", "seen[2]", "ahead"].map(|name| state.column("p", name)[0]),
        [0.0, 7.0, -0.5, 1.0]
    );
    assert_eq!((state.get("solid"), state.cells("s")[2]), (2.0, 0.0));
}

#[test]
fn walls_are_drawn_with_or_without_substrates() {
    for more in ["", "substrate s { }", "render { draw walls, color: #f00 }"] {
        let frame =
            painted(&compile(&format!("world {{ size: 20x20 }}\nwall position.x > 10\n{more}")), 0, &fast_engines());
        let (open, solid) = (frame.pixels[5], frame.pixels[15]);
        assert!(
            open[0] < 8 && solid[..3] == if more.contains("#f00") { [255, 0, 0] } else { [92, 97, 112] },
            "{open:?} {solid:?}"
        );
    }
}
