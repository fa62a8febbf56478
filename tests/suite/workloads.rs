//! The benchmark workloads, against answers that independent programs agree on.

use morphogen::{Scenario, Settings, Simd};

use crate::harness::*;

fn workload(name: &str, settings: &Settings) -> Scenario {
    Scenario::load(in_repository(&format!("benches/workloads/{name}.rd")), settings).unwrap()
}

/// The pattern repeats every 64 cells, so any multiple of that has the same mean.
#[test]
fn gray_scott_reaches_the_known_mean() {
    let small = agreed(&workload("gray-scott", &set(&["side=128"])), 1100, &fast_engines());
    let full = agreed(&workload("gray-scott", &set(&[])), 1100, &[cpu(2, Simd::Auto)]);
    assert_near(small.get("mean_v"), 0.160500, 1e-6);
    assert_near(full.get("mean_v"), 0.160500, 1e-6);
}

/// Each cell gains 5 a step on average and keeps 0.9, which settles at 45 whatever the agents do.
#[test]
fn physarum_lays_the_same_trail_on_each_back_end() {
    let state = agreed(&workload("physarum", &set(&["side=200", "agents=40_000"])), 200, &fast_engines());
    assert_near(state.get("trail_mean"), 45.0, 0.005);
}

/// Only agents that steer rightly gather this much. One dense knot can lift a run far above the band, hence the median.
#[test]
fn physarum_gathers_into_a_network() {
    let mut contrasts = [1, 2, 3].map(|seed| {
        let scenario = workload("physarum", &Settings { seed: Some(seed), ..Settings::default() });
        let state = agreed(&scenario, 400, &[cpu(2, Simd::Auto)]);
        assert_near(state.get("trail_mean"), 45.0, 0.005);
        (state.get("trail_square") / state.get("trail_mean").powi(2) - 1.0).sqrt()
    });
    contrasts.sort_by(f64::total_cmp);
    assert!((3.6..4.3).contains(&contrasts[1]), "deviation over mean: {contrasts:?}");
}
