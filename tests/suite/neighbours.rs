//! Neighbour sums and contacts, against brute force.

use crate::brute::{Case, Setup};
use crate::harness::*;

const LOOKING: &str = "
species a {
  count: 150; position: start(index)
  var weight = random(-2, 5)
  var own = 0; var others = 0; var heavy = 0; var total = 0; var middle = zero()
  var least = 0; var most = 0; var closest = zero(); var everyone = 0
  own = count(over: a, range: reach)
  others = count(over: b, range: reach)
  heavy = count(over: b, range: reach, where: other.weight > weight)
  total = sum(other.weight * r / reach, over: b, range: reach)
  middle = mean(offset / reach, over: b, range: reach)
  least = min(r, over: b, range: reach, else: -1)
  most = max(other.weight, over: b, range: reach, else: -9)
  closest = nearest(over: b, range: reach)
  everyone = count(over: all, range: all)
}
species b { count: 170; position: start(index); var weight = random(-2, 5) }";

#[test]
fn particles_see_what_brute_force_sees() {
    check_sums::<2>();
}

pub fn check_sums<const AXES: usize>() {
    for (case, engines) in Case::<AXES>::all() {
        let (state, names) =
            (agreed(&case.scenario(LOOKING), 1, &engines), [("a", ""), ("b", ""), ("a", "middle."), ("a", "closest.")]);
        let [a, b, middles, closest] = names.map(|(species, prefix)| state.along_axes::<AXES>(species, prefix));
        let weights = state.column("b", "weight");
        let mut checked = 0;
        for (lane, &from) in a.iter().enumerate() {
            let [own, others] = [(Some(lane), &a), (None, &b)].map(|it| case.around(from, it.0, it.1, |_| case.range));
            let Some((own, others)) = own.zip(others) else { continue };
            let got = |name: &str| state.column("a", name)[lane];
            let heavy = others.iter().filter(|it| weights[it.other] > got("weight")).count();
            let right = [own.len(), others.len(), heavy, 319].map(|it| it as f64);
            assert_eq!(["own", "others", "heavy", "everyone"].map(got), right, "{case:?}");
            case.assert_sum("sum", got("total"), others.iter().map(|it| weights[it.other] * it.r / case.range));
            for (axis, &got) in middles[lane].iter().enumerate() {
                case.assert_sum("mean", got, others.iter().map(|it| it.offset[axis] / case.range / right[1]));
            }
            assert_eq!(got("most"), others.iter().map(|it| weights[it.other]).fold(-9.0, f64::max), "{case:?}");
            let nearest = others.iter().min_by(|a, b| a.r.total_cmp(&b.r));
            case.assert_sum("min", got("least"), [nearest.map_or(-1.0, |it| it.r)].into_iter());
            // Coincident particles are told apart by a tiny offset.
            assert_all_near(&closest[lane], &nearest.map_or([0.0; AXES], |it| it.offset), 7e-5);
            checked += 1;
        }
        assert!(checked > 100, "{case:?}");
    }
}

#[test]
fn cells_see_what_brute_force_sees() {
    let text = "species a { count: 120; position: start(index); var weight = random(-2, 5) }
        substrate near { near = count(over: a, range: reach) }
        substrate inside { inside = count(over: a) }
        substrate total { total = sum(other.weight * offset.x / reach, over: a, range: reach) }
        substrate average { average = mean(other.weight, over: a, range: reach, else: 9) }
        substrate most { most = max(other.weight, over: a, else: -9) }
        substrate gap { gap = length(nearest(over: a, range: reach)) }";
    for (case, engines) in Case::<2>::all().filter(|(it, _)| it.size[0] * it.size[1] < 5000.0) {
        let state = agreed(&case.scenario(text), 1, &engines);
        let (points, weights) = (state.positions("a"), state.column("a", "weight"));
        let [near, inside, total, average, most, gap] =
            ["near", "inside", "total", "average", "most", "gap"].map(|name| state.cells(name));
        for cell in 0..near.len() {
            let corner = [cell % case.size[0] as usize, cell / case.size[0] as usize].map(|it| it as f64);
            let within = || points.iter().zip(weights).filter(|it| it.0.map(f64::floor) == corner).map(|it| *it.1);
            assert_eq!(inside[cell], within().count() as f64, "{case:?}");
            assert_near(most[cell], within().fold(-9.0, f64::max), 1e-6);
            let Some(pairs) = case.around(corner.map(|it| it + 0.5), None, &points, |_| case.range) else {
                continue;
            };
            assert_eq!(near[cell], pairs.len() as f64, "{case:?}");
            case.assert_sum("sum", total[cell], pairs.iter().map(|it| weights[it.other] * it.offset[0] / case.range));
            let shares = pairs.iter().map(|it| weights[it.other] / near[cell]);
            case.assert_sum("mean", average[cell], shares.chain(pairs.is_empty().then_some(9.0)));
            case.assert_sum("nearest", gap[cell], pairs.iter().map(|it| it.r).reduce(f64::min).into_iter());
        }
    }
}

/// Whoever is left after certain reactions has no partner in range, and whoever is gone had one.
#[test]
fn contacts_happen_exactly_where_brute_force_finds_a_pair() {
    check_contacts::<2>();
}

pub fn check_contacts<const AXES: usize>() {
    let text = "
        species fox { count: 15; position: start(index) }
        species hare { count: 150; position: start(index); var id = index }
        species a { count: 120; position: start(index) }
        species b { count: 110; position: start(index) }
        species c { }
        react fox + hare -> fox, range: reach
        react a + b -> c, range: reach";
    for (case, engines) in Case::<AXES>::all() {
        let scenario = case.scenario(text);
        let (before, after) = (agreed(&scenario, 0, &[oracle()]), agreed(&scenario, 1, &engines));
        let is_alone = |from, others: &[_]| case.around(from, None, others, |_| case.range).map(|it| it.is_empty());
        for (id, hare) in before.along_axes("hare", "").into_iter().enumerate() {
            let lives = after.column("hare", "id").contains(&(id as f64));
            assert_ne!(is_alone(hare, &before.along_axes("fox", "")), Some(!lives), "{case:?}");
        }
        assert_eq!([after.get("a"), after.get("b")].map(|left| left + after.get("c")), [120.0, 110.0]);
        for a in before.along_axes("a", "") {
            let is_left = after.along_axes("a", "").contains(&a);
            let others = if is_left { after.along_axes("b", "") } else { before.along_axes("b", "") };
            assert_ne!(is_alone(a, &others), Some(!is_left), "{case:?}");
        }
    }
}

#[test]
fn a_pair_exactly_at_the_range_counts() {
    let text = "world { size: 10x12 }
        species p { count: 120; position: (index % 10, floor(index / 10)); var near = (0, 0)
          near = (count(over: p, range: 1), count(over: p, range: 3)) }";
    assert_eq!(run(text, 1).vectors("p", ["near.x", "near.y"]), [[4.0, 28.0]; 120]);
}

#[test]
fn neighbours_are_seen_as_the_step_began() {
    let text = "species p { count: 3; position: (10 + index, 10); var id = index + 1; var seen = 0
        id *= 10; move (0, 50 * id / 10)
        seen = sum(other.id, over: p, range: 1.5) }";
    assert_eq!(run(text, 1).column("p", "seen"), [2.0, 4.0, 2.0]);
}

#[test]
fn vicsek_flocks_align_at_low_noise_and_not_at_full() {
    let text = "param jitter = 1
        world { size: 10x10 }
        species bird {
          count: 400
          heading = angle(direction(heading) + sum(direction(other.heading), over: bird, range: 1))
          heading += jitter * random(-180deg, 180deg)
          forward 0.3
        }
        measure order = length(mean(direction(heading), over: bird))";
    let calm = agreed(&seeded(text, 1, &["jitter=0.02".into()]), 300, &fast_engines());
    assert!(calm.get("order") > 0.98, "{}", calm.get("order"));
    let noisy = (0..100).map(|seed| agreed(&seeded(text, seed, &[]), 3, &fast_engines()[..1]).get("order"));
    assert_mean(noisy, (std::f64::consts::PI / 1600.0).sqrt());
}

/// Each search here tests more pairs than a GPU's first submission may hold.
#[test]
fn a_long_search_that_is_run_in_slices_reaches_each_lane_once() {
    let particles = "species a { count: 8500; var seen = 0; seen += count(over: a, range: all) }";
    let state = agreed(&compile(particles), 2, &fast_engines());
    assert!(state.column("a", "seen").iter().all(|&seen| seen == 2.0 * 8499.0));

    let cells = "world { size: 300x250 }
        species a { count: 1000 }
        substrate seen { seen += count(over: a, range: all) }";
    assert!(agreed(&compile(cells), 2, &fast_engines()).cells("seen").iter().all(|&seen| seen == 2000.0));
}

/// Large crowded pools are searched in other ways, on both back ends. Some particles are twins, and some are dead.
#[test]
fn crowds_see_what_brute_force_sees() {
    check_crowds::<2>(&[
        ("wrap", ([97.0, 61.0, 0.0], 4.5, 1, [96.5, 0.0, 0.0], 2.0)),
        ("wrap", ([700.0, 7.0, 0.0], 5.0, 0, [0.0; 3], 0.0)),
        ("wrap", ([90_000.0, 70_000.0, 0.0], 3.0, 9, [89_990.0, 300.0, 0.0], 50.0)),
        ("bounce", ([61.0, 97.0, 0.0], 4.5, 0, [60.9, 96.9, 0.0], 0.0)),
    ]);
}

pub fn check_crowds<const AXES: usize>(worlds: &[(&'static str, Setup)]) {
    let text = "param liking = [[0.5, -0.2, 0.1], [0.3, 0.8, -0.6], [0, 0.4, 0.2]]
        species a[3] {
          count: 1367; position: if index < 9 then knot else start(index)
          var near = 0; var pull = zero(); var closest = zero(); var id = index
          near = count(over: a, range: reach); closest = nearest(over: a[1], range: reach)
          pull = velocity; velocity = zero()
          if step == 0 and id == 700 { die }
        }
        force on: a, from: a, range: reach, pull: tent(r / reach, liking[kind, other.kind])";
    for case in worlds.iter().map(|&(edges, setup)| Case::<AXES>::new(edges, setup)) {
        let state = agreed(&case.scenario(text), 2, &fast_engines());
        let points = ["a[0]", "a[1]", "a[2]"].map(|name| state.along_axes(name, "")).concat();
        let counts = state.column("a[0]", "near").iter().enumerate();
        let right = |lane: usize| Some(case.around(points[lane], Some(lane), &points, |_| case.range)?.len() as f64);
        let checked = counts.filter_map(|(lane, &got)| right(lane).map(|right| assert_eq!(got, right, "{case:?}")));
        assert!(checked.count() > 1300);
    }
}
