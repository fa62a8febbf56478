//! The behaviour that makes each scenario of walls and cells what it is.

use std::collections::{HashSet, VecDeque};

use morphogen::{Scenario, Simd, Simulation};

use crate::gallery::{after, load};
use crate::harness::*;

/// Some counts or measures, at the start and then every `stride` steps.
fn series<const N: usize>(scenario: &Scenario, names: [&str; N], rows: usize, stride: u64) -> Vec<[f64; N]> {
    let mut simulation = Simulation::new(scenario, &cpu(2, Simd::Auto)).unwrap();
    let row = |at| {
        simulation.advance(if at == 0 { 0 } else { stride }).unwrap();
        let statistics = simulation.statistics().unwrap();
        names.map(|name| statistics.get(name).unwrap())
    };
    (0..rows).map(row).collect()
}

fn cell_of([x, y]: [f64; 2], width: usize) -> usize {
    y as usize * width + x as usize
}

fn centre_of(cell: usize, width: usize) -> [f64; 2] {
    [cell % width, cell / width].map(|it| it as f64 + 0.5)
}

/// The four neighbours of a cell on a torus.
fn beside(cell: usize, width: usize, cells: usize) -> [usize; 4] {
    let (x, row) = (cell % width, cell - cell % width);
    [row + (x + 1) % width, row + (x + width - 1) % width, (cell + width) % cells, (cell + cells - width) % cells]
}

/// The steps from `start` to each cell that can be reached through open ones.
fn flood(open: &[bool], width: usize, start: usize) -> Vec<Option<usize>> {
    let mut steps = vec![None; open.len()];
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((cell, far)) = queue.pop_front() {
        if open[cell] && steps[cell].is_none() {
            steps[cell] = Some(far);
            queue.extend(beside(cell, width, open.len()).map(|next| (next, far + 1)));
        }
    }
    steps
}

/// How many separate holes of 20 cells or more a trail has.
fn holes(trail: &[f64], width: usize) -> f64 {
    let usual = mean(trail.iter().copied());
    let mut bare: Vec<bool> = trail.iter().map(|&it| it < usual).collect();
    let mut found = 0.0;
    while let Some(start) = bare.iter().position(|&it| it) {
        let hole = flood(&bare, width, start);
        found += f64::from(hole.iter().flatten().count() >= 20);
        bare.iter_mut().zip(hole).for_each(|(bare, steps)| *bare &= steps.is_none());
    }
    found
}

/// The distance from each cell of a square torus to the nearest of `sites`, by trying them all.
fn nearest(sites: &[usize], side: usize) -> Vec<f64> {
    let short = |a: usize, b: usize| a.abs_diff(b).min(side - a.abs_diff(b)) as f64;
    let apart = |a: usize, b: usize| short(a % side, b % side).hypot(short(a / side, b / side));
    (0..side * side).map(|cell| sites.iter().map(|&site| apart(cell, site)).fold(f64::INFINITY, f64::min)).collect()
}

#[test]
fn jones_agents_never_share_a_cell() {
    let state = after("jones", &[], 200);
    let taken: HashSet<usize> = state.positions("mold").into_iter().map(|it| cell_of(it, 200)).collect();
    assert_eq!(taken.len(), 6000);
}

#[test]
fn jones_mesh_coarsens_and_stays_finer_with_narrow_sensors() {
    let mesh = |spread, steps| holes(&after("jones", &[spread], steps).cells("trail"), 200);
    let [early, late] = [100, 2500].map(|steps| mesh("spread=45deg", steps));
    assert!(late >= 3.0, "the mesh has fallen apart");
    assert_above(early, 4.0 * late);
    assert_above(mesh("spread=10deg", 2500), 1.3 * late);
}

/// Checks that the mould ends on the shortest way through a plan of 25 by 17 blocks, and gives that way.
fn solve(open: &[bool], params: &[&str]) -> Vec<usize> {
    let ends = [25 + 1, 15 * 25 + 23];
    let [out, back] = ends.map(|end| flood(open, 25, end));
    let on_path = |block: &usize| out[*block].zip(back[*block]).map(|(a, b)| a + b) == out[ends[1]];
    let mut path: Vec<usize> = (0..open.len()).filter(on_path).collect();
    path.sort_by_key(|&block| out[block]);
    assert_eq!(Some(path.len() - 1), out[ends[1]], "two ways tie for the shortest");

    // Filling in the dead ends leaves the routes.
    let mut routes = open.to_vec();
    let blind = |routes: &[bool], block| beside(block, 25, routes.len()).iter().filter(|&&it| routes[it]).count() < 2;
    while let Some(block) = (0..open.len()).find(|&it| routes[it] && !ends.contains(&it) && blind(&routes, it)) {
        routes[block] = false;
    }
    let detours: Vec<usize> = (0..open.len()).filter(|it| routes[*it] && !path.contains(it)).collect();
    let dead_ends: Vec<usize> = (0..open.len()).filter(|&it| open[it] && !routes[it]).collect();
    assert!(detours.len() > 10 && dead_ends.len() > 10);

    let mut agents = vec![0.0; open.len()];
    for place in after("maze", &[&["block=6"], params].concat(), 1800).positions("mold") {
        agents[cell_of(place.map(|it| it / 6.0), 25)] += 1.0;
    }
    assert!(agents.iter().zip(open).all(|(&agents, &open)| open || agents == 0.0));
    let [on, round, astray] = [&path, &detours, &dead_ends].map(|blocks| mean(blocks.iter().map(|&it| agents[it])));
    assert_above(on, 20.0 * round);
    assert_above(on, 20.0 * astray);
    assert_above(path.iter().map(|&it| agents[it]).fold(on, f64::min), 0.1 * on);
    path
}

#[test]
fn the_mould_settles_on_the_shortest_way_through_the_maze_and_on_the_next_if_that_is_shut() {
    let plan = image::open(in_repository("scenarios/maze.png")).unwrap().into_luma8();
    let mut plan = image::imageops::resize(&plan, 25, 17, image::imageops::FilterType::Nearest);
    let open = |plan: &image::GrayImage| plan.iter().map(|&it| it > 127).collect::<Vec<bool>>();
    let first = solve(&open(&plan), &[]);

    let shut = first[first.len() / 4] as u32;
    plan.put_pixel(shut % 25, shut / 25, image::Luma([0]));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shut.png");
    plan.save(&file).unwrap();
    let second = solve(&open(&plan), &[&format!("plan=\"{}\"", file.display()).replace('\\', "/")]);
    assert!(second.len() > first.len());
}

#[test]
fn the_network_joins_every_oat_flake() {
    // The most flakes that one connected piece of the mould's body touches, and the share of the world that it covers.
    let network = |nourishment| {
        let state = after("transport", &["side=200", "oats=8", nourishment], 1200);
        let veins: Vec<bool> = state.cells("crowd").iter().map(|&it| it > 1.0).collect();
        let oats: Vec<usize> = state.positions("oat").into_iter().map(|it| cell_of(it, 200)).collect();
        let joined = |&from: &usize| flood(&veins, 200, from);
        let most = oats.iter().map(joined).map(|piece| oats.iter().filter(|&&it| piece[it].is_some()).count()).max();
        (most.unwrap(), mean(veins.iter().map(|&it| f64::from(it))))
    };
    let (joined, covered) = network("nourishment=60");
    assert_eq!(joined, 8);
    assert_above(0.2, covered);
    assert_above(4.0, network("nourishment=0").0 as f64);
}

#[test]
fn ants_lose_no_food_and_bring_more_home_with_trails() {
    // The share of the food that is in the nest, every 100 steps.
    let stored = |marking| {
        let colony = load("ants", &["side=160", "ants=400", "heap=4", marking]);
        let rows = series(&colony, ["left", "carried", "stored"], 16, 100);
        for [left, carried, stored] in &rows {
            assert_near(left + carried + stored, rows[0][0], 0.01);
        }
        rows.iter().map(|row| row[2] / rows[0][0]).collect::<Vec<f64>>()
    };
    let [marked, unmarked] = ["marking=1", "marking=0"].map(stored);
    assert_above(marked[5], 2.0 * unmarked[5]);
    assert_above(marked[15], 0.99);
}

#[test]
fn the_voronoi_picture_is_the_distance_to_the_nearest_seed() {
    // A substrate sees the particles as the step began.
    let [before, state] = [19, 20].map(|steps| after("voronoi", &["side=64", "seeds=9"], steps));
    let seeds: Vec<usize> = before.positions("seed").into_iter().map(|it| cell_of(it, 64)).collect();
    assert_all_near(&state.cells("gap"), &nearest(&seeds, 64), 1e-4);
}

#[test]
fn the_holes_of_the_mould_brighten_with_their_distance_from_a_vein() {
    let scenario = load("mould-distance", &["side=80"]);
    let engines = [cpu(2, Simd::Auto)];
    let trail = agreed(&scenario, 60, &engines).cells("trail");
    let veins: Vec<usize> = (0..trail.len()).filter(|&it| trail[it] > 6.0).collect();
    let (gaps, frame) = (nearest(&veins, 80), painted(&scenario, 60, &engines));
    let green = |cell| f64::from(frame.pixels[cell_of(centre_of(cell, 80).map(|it| it * 10.0), 800)][1]);
    // Each band is one contour wide.
    let band = |from: f64| mean((0..gaps.len()).filter(|&it| (from..from + 4.0).contains(&gaps[it])).map(green));
    assert_above(band(5.0), band(1.0) + 20.0);
    assert_above(band(9.0), band(5.0) + 20.0);
}

#[test]
fn the_aggregate_has_a_fractal_dimension_near_1_7() {
    let state = after("aggregation", &["side=160", "supply=0.01"], 12_000);
    let mut grown: Vec<(f64, [f64; 2])> =
        state.column("ice", "age").iter().copied().zip(state.positions("ice")).collect();
    grown.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = HashSet::new();
    let places: Vec<[f64; 2]> = grown.iter().map(|it| it.1).filter(|&it| seen.insert(cell_of(it, 160))).collect();
    // Mass grows as the radius of gyration to the power of the dimension.
    let gyration = |mass: usize| {
        let middle = [0, 1].map(|axis| mean(places[..mass].iter().map(|it| it[axis])));
        mean(places[..mass].iter().map(|[x, y]| (x - middle[0]).powi(2) + (y - middle[1]).powi(2))).sqrt()
    };
    let (early, late) = (100, places.len());
    assert_above(late as f64, 1000.0);
    assert_near((late as f64 / early as f64).ln() / (gyration(late) / gyration(early)).ln(), 1.7, 0.12);
}

#[test]
fn wolves_sheep_and_grass_persist_and_oscillate() {
    let rows = series(&load("wolves-sheep-grass", &["side=160"]), ["pasture", "sheep", "wolf"], 260, 10);
    // The first boom and crash come from the start, and are left out.
    let [grass, sheep, wolves] = [0, 1, 2].map(|column| rows[40..].iter().map(|row| row[column]).collect::<Vec<f64>>());
    let correlation = |first: &[f64], then: &[f64], lag: usize| {
        let [first, then] = [first, then].map(|values| {
            let usual = mean(values.iter().copied());
            let spread = mean(values.iter().map(|it| (it - usual).powi(2))).sqrt();
            values.iter().map(|it| (it - usual) / spread).collect::<Vec<f64>>()
        });
        mean(first.iter().zip(&then[lag..]).map(|(a, b)| a * b))
    };
    for values in [&grass, &sheep, &wolves] {
        let [least, most] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap());
        assert_above(least, 0.0);
        assert_above(most, 1.5 * least);
        // Half a cycle on, a high has become a low.
        assert_above(-0.3, correlation(values, values, 13));
    }
    // Each peaks after what it eats.
    assert_above(correlation(&grass, &sheep, 9), 0.5);
    assert_above(correlation(&sheep, &wolves, 6), 0.5);
}

#[test]
fn ink_flows_round_the_posts_and_none_is_lost_on_the_way() {
    let opacity = |steps| -> Vec<f64> {
        after("ink", &["height=100", "speed=1", "gusts=0"], steps).cells("ink").into_iter().skip(3).step_by(4).collect()
    };
    // The front has passed the first post by then, and has reached no edge.
    let [first, second, third] = [10, 50, 90].map(|steps| opacity(steps).iter().sum::<f64>());
    assert_above(second - first, 1000.0);
    assert_near((third - second) / (second - first), 1.0, 0.01);

    let ink = opacity(90);
    let ring = |radii: std::ops::Range<f64>, from_x: f64| {
        let within = |[x, y]: [f64; 2]| x > from_x && radii.contains(&(x - 40.0).hypot(y - 48.0));
        mean((0..ink.len()).filter(|&it| within(centre_of(it, 200))).map(|it| ink[it]))
    };
    assert_eq!(ring(0.0..6.4, 0.0), 0.0);
    assert_above(ring(6.6..10.0, 44.0), 0.2);
}
