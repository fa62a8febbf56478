//! The behaviour that makes each scenario of trails what it is, mostly against the same file with its cause removed.

use crate::gallery::after;
use crate::harness::*;

/// The variance over the mean of the counts in squares `width` wide. It is 1 for points that are placed at random.
fn clumping(points: &[[f64; 2]], side: usize, width: usize) -> f64 {
    let across = side / width;
    let mut counts = vec![0.0; across * across];
    points.iter().for_each(|it| counts[it[1] as usize / width * across + it[0] as usize / width] += 1.0);
    let usual = mean(counts.iter().copied());
    mean(counts.iter().map(|count| (count - usual).powi(2))) / usual
}

fn apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[test]
fn a_haze_alone_gathers_particles_or_spaces_them_out() {
    let spread = |params: &[&str]| clumping(&after("trail-attraction", params, 120).positions("mote"), 512, 32);
    assert_above(spread(&["repel=0"]), 5.0);
    assert_above(0.7, spread(&["attract=0"]));
}

#[test]
fn a_dense_haze_makes_patterns_within_the_speed_cap() {
    let state = after("trail-attraction-dense", &["side=128"], 200);
    assert_above(clumping(&state.positions("mote"), 128, 8), 5.0);
    let speeds = state.vectors("mote", ["vx", "vy"]).into_iter().map(|velocity| apart(velocity, [0.0; 2]));
    assert_near(speeds.fold(0.0, f64::max), 1.0, 1e-5);
}

#[test]
fn stamps_dig_beside_their_ridges_and_change_over_time() {
    let state = after("stamps", &["side=64"], 40);
    let ink = state.cells("ink");
    assert!(ink.iter().any(|&it| it > 5.0) && ink.iter().any(|&it| it < -2.0));
    assert_above(clumping(&state.positions("printer"), 64, 4), 1.4);
    let [changing, fixed] =
        [&["side=64"][..], &["side=64", "morph=0deg"]].map(|it| [1, 2].map(|steps| after("stamps", it, steps).digest));
    assert!(changing[0] == fixed[0] && changing[1] != fixed[1]);
}

#[test]
fn the_flow_draws_wisps_into_tendrils() {
    let alignment = |follow| {
        let state = after("tendrils", &["side=200", "stray=0.1", follow], 150);
        let (flow, places) = (state.cells("flow"), state.positions("wisp"));
        let pairs = places.into_iter().zip(state.vectors("wisp", ["vx", "vy"]));
        mean(pairs.map(|([x, y], [vx, vy])| {
            let flow = &flow[2 * (y as usize * 200 + x as usize)..];
            (flow[0] * vx + flow[1] * vy) / flow[0].hypot(flow[1])
        }))
    };
    assert_above(alignment("follow=0.5"), 0.9);
    assert_above(0.8, alignment("follow=0"));
}

#[test]
fn each_trail_eats_the_next() {
    let [fed, fasting] = ["appetite=0.3", "appetite=0"].map(|it| after("hungry-moulds", &["side=64", it], 1));
    for (eater, eaten) in [(0, 1), (1, 2), (2, 0)] {
        let [eater, whole] = [eater, eaten].map(|member| fasting.cells(&format!("trail[{member}]")));
        let left: Vec<f64> = whole.iter().zip(eater).map(|(whole, eater)| whole / (1.0 + 0.3 * eater)).collect();
        assert_all_near(&fed.cells(&format!("trail[{eaten}]")), &left, 1e-5);
    }
}

#[test]
fn contagion_spreads_outward_by_its_trail() {
    let [early, late] = [15, 60].map(|steps| after("contagion", &["side=200"], steps));
    let reach = |state: &State| {
        let sick = state.positions("mold").into_iter().zip(state.column("mold", "sick")).filter(|it| *it.1 == 1.0);
        sick.map(|(place, _)| apart(place, [100.0; 2])).fold(0.0, f64::max)
    };
    assert_above(45.0, reach(&early));
    assert_above(reach(&late), reach(&early) + 10.0);
    assert_above(late.get("infected"), 3.0 * early.get("infected"));
    let [first, last] = [0, 15].map(|steps| after("contagion", &["side=200", "virulence=0"], steps).get("infected"));
    assert_eq!(first, last);
}

#[test]
fn free_running_agents_gather_into_veins_and_share_cells() {
    let state = after("millions", &["side=256", "agents=120_000"], 80);
    let mut trail = state.cells("trail");
    trail.sort_by(f64::total_cmp);
    // A step adds 1 for each agent and keeps 0.8.
    assert_near(trail.iter().sum(), 4.0 * 120_000.0, 1.0);
    assert_above(trail[trail.len() * 9 / 10..].iter().sum(), 0.6 * 4.0 * 120_000.0);
}

#[test]
fn the_adaptive_mould_runs_faster_on_busy_trails() {
    let [before, then] = [60, 61].map(|steps| after("adaptive-mould", &["side=128"], steps));
    let (trail, moves) = (before.cells("trail"), before.positions("mold").into_iter().zip(then.positions("mold")));
    let (mut paces, mut right) = (Vec::new(), 0.0);
    for (from, to) in moves {
        let under = trail[from[1] as usize * 128 + from[0] as usize];
        paces.push(0.4 + 2.6 * (under / (under + 8.0)).powi(3));
        right += f64::from((apart(from, to) - paces[paces.len() - 1]).abs() < 1e-3);
    }
    // The rest crossed an edge or were reborn.
    assert_above(right, 0.96 * paces.len() as f64);
    assert!(paces.iter().any(|&it| it < 0.5) && paces.iter().any(|&it| it > 1.5));
}

#[test]
fn pair_forces_give_the_strands_a_thickness() {
    let [pushing, meek] =
        ["push=0.6", "push=0"].map(|it| after("jostling-mould", &["side=100", it], 100).positions("cell"));
    assert_above(clumping(&pushing, 100, 10), 3.0);
    assert_above(clumping(&meek, 100, 1), 1.3 * clumping(&pushing, 100, 1));
}

#[test]
fn gardeners_start_the_waves_and_break_them() {
    let garden = |sowing| after("gardeners", &["side=128", "agents=600", sowing], 80);
    assert!(garden("sowing=0").cells("medium").iter().all(|&it| it == 0.0));
    let state = garden("sowing=0.0006");
    let (medium, trodden) = (state.cells("medium"), state.cells("trodden"));
    let firing: Vec<f64> = medium.iter().zip(&trodden).filter(|it| *it.0 == 24.0).map(|it| *it.1).collect();
    assert!(firing.len() > 100 && firing.iter().all(|&it| it < 0.25));
    assert_above(mean(trodden.iter().map(|&it| f64::from(it >= 0.25))), 0.1);
}

#[test]
fn the_r_pentomino_from_its_file_has_116_cells_at_generation_1103() {
    assert_eq!(after("r-pentomino", &[], 0).get("population"), 5.0);
    assert_eq!(after("r-pentomino", &["board=1024x1024"], 1103).get("population"), 116.0);
}

#[test]
fn the_logo_forms_in_its_own_colours_and_then_blows_away() {
    let logo = image::open(in_repository("scenarios/logo.png")).unwrap().into_rgba8();
    let at_home = |steps| {
        let state = after("dissolving-logo", &["grains=3000"], steps);
        let tints = state.positions("grain").into_iter().zip(state.vectors("grain", ["tint.r", "tint.b"]));
        mean(tints.map(|([x, y], tint)| {
            let [r, _, b, alpha] = logo.get_pixel(x as u32, y as u32).0.map(f64::from);
            f64::from(alpha > 0.0 && tint.map(|channel| (channel * 255.0).round()) == [r, b])
        }))
    };
    assert_eq!(at_home(5), 1.0);
    assert_above(0.2, at_home(300));
}
