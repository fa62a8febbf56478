//! The three-dimensional scenarios do what they say.

use crate::gallery::after;
use crate::harness::*;

fn apart(a: [f64; 3], b: [f64; 3]) -> f64 {
    length(&[0, 1, 2].map(|axis| a[axis] - b[axis]))
}

#[test]
fn motes_gather_by_colour_inside_their_bowl() {
    let state = after("particle-life-3d", &["motes=1500"], 80);
    let of_kind = |kind| state.along_axes(&format!("mote[{kind}]"), "").into_iter().map(move |at| (kind, at));
    let motes: Vec<(usize, [f64; 3])> = (0..6).flat_map(of_kind).collect();
    let is_beside_its_kind = |&(kind, at): &(usize, [f64; 3])| {
        let others = motes.iter().filter(|it| it.1 != at).map(|it| (apart(at, it.1), it.0));
        f64::from(others.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1 == kind)
    };
    // By chance it would be a sixth.
    assert_above(mean(motes.iter().step_by(5).map(is_beside_its_kind)), 0.6);
    assert!(motes.iter().all(|it| apart(it.1, [150.0; 3]) < 130.0));
}

#[test]
fn starlings_fly_with_their_neighbours_only_if_they_align() {
    let order = |alignment: &str| after("murmuration", &["birds=1500", alignment], 80).get("order");
    assert_above(order("alignment=0.2"), order("alignment=0") + 0.2);
}

#[test]
fn the_flame_is_a_front_that_spreads_and_leaves_embers_behind() {
    let [early, late] = [8, 20].map(|steps| after("front-3d", &["side=50"], steps));
    assert_above(late.get("radius"), early.get("radius") + 5.0);
    let embers = mean(late.along_axes("ember", "").into_iter().map(|at| apart(at, [25.0; 3])));
    assert_above(late.get("radius"), embers + 2.0);
    assert_eq!(["fuel", "flame", "ember"].map(|name| late.get(name)).iter().sum::<f64>(), 18_780.0);
}
