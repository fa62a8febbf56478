use std::fs::File;
use std::io::BufReader;

use super::axis::Axis;
use super::*;

const NAMES: [&str; 5] = ["prey", "predator", "mass", "speed", "drift"];

fn plot(x: Option<&str>, y: &[&str], rows: &[[f64; 5]]) -> (tempfile::TempDir, Plot) {
    let folder = tempfile::tempdir().unwrap();
    let mut plot = Plot::create(&folder.path().join("plot.png"), &NAMES, 2, x, y).unwrap();
    rows.iter().zip(0..).for_each(|(row, step)| plot.push(step, row));
    (folder, plot)
}

/// The columns of pixels that hold the first series' colour.
fn inked(frame: &Frame) -> Vec<usize> {
    let ink = panel::PALETTE[0].to_be_bytes();
    let holds = |x| frame.pixels.iter().skip(x).step_by(frame.width as usize).any(|pixel| pixel[..3] == ink[1..]);
    (0..frame.width as usize).filter(|&x| holds(x)).collect()
}

#[test]
fn bad_requests_are_refused_at_the_start() {
    let refusal =
        |path: &str, names: &[&str], x, y| Plot::create(path.as_ref(), names, 1, x, y).err().unwrap().to_string();
    assert!(refusal("a.svg", &NAMES, None, &[]).ends_with("so end its name with `.png`"));
    assert!(refusal("a.png", &NAMES, None, &["pery"]).contains("no column is named `pery`; choose from `prey`, "));
    assert!(refusal("a.png", &NAMES, Some("Mass"), &[]).contains("`Mass`; choose from `mass`, "));
    assert!(refusal("a.png", &["prey"], Some("prey"), &[]).contains("nothing to plot against `prey`"));
    assert!(refusal("missing/a.PNG", &NAMES, None, &[]).ends_with("there is no folder `missing`"));
}

#[test]
fn the_picture_appears_only_when_committed() {
    let (folder, plot) = plot(None, &["prey"], &[[1.0; 5], [2.0; 5]]);
    let (path, staged) = (folder.path().join("plot.png"), plot.finish().unwrap());
    assert!(!path.exists());
    staged.commit(crate::Existing::Replace).unwrap();
    let reader = ::png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().size(), (1200, 640));
}

#[test]
fn counts_share_a_panel_and_measures_go_by_scale() {
    let (_folder, plot) = plot(None, &[], &[[1.0, 9e4, 5e3, 0.1, 0.3], [2.0, 1e5, 7e3, 0.9, 1.2]]);
    let names = |group: &Vec<&Series>| group.iter().map(|series| &*series.column.name).collect::<Vec<_>>().join(" ");
    assert_eq!(plot.groups().iter().map(names).collect::<Vec<_>>(), ["prey predator", "mass", "speed drift"]);
}

#[test]
fn a_value_that_is_not_finite_breaks_the_line() {
    let rows = [1.0, 2.0, f64::NAN, f64::INFINITY, 2.0, 1.0].map(|value| [value; 5]);
    let columns = inked(&plot(None, &["mass"], &rows).1.draw().unwrap());
    let gaps: Vec<_> = columns.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 4).collect();
    assert_eq!(gaps.len(), 1);
    let share = gaps[0] as f64 / (columns[columns.len() - 1] - columns[0]) as f64;
    assert!((share - 0.6).abs() < 0.01, "{share}");
}

#[test]
fn awkward_values_are_drawn() {
    let wild = [[0.0, 4e9, f64::MAX, 5e-324, f64::NAN], [0.0, 4e9, f64::MIN, 0.0, f64::NAN]];
    for (x, y) in [(None, "prey"), (None, "mass"), (Some("mass"), "speed"), (Some("predator"), "drift")] {
        for rows in 0..=2 {
            let frame = plot(x, &[y], &wild[..rows]).1.draw().unwrap();
            assert_eq!(inked(&frame).is_empty(), rows == 0 || y == "drift", "{y} with {rows} rows");
        }
    }
}

#[test]
fn thinning_keeps_the_ends_the_peaks_and_the_gaps() {
    let mut trace = Trace::new(64);
    for row in 0..1_000_000 {
        let y = match row {
            123_457 => 9.0,
            123_458 => -9.0,
            500_000..600_000 => f64::NAN,
            _ => f64::from(row).sin(),
        };
        trace.push([row.into(), y]);
    }
    let stretches = trace.stretches();
    let ends: Vec<_> = stretches.iter().map(|points| (points[0][0], points[points.len() - 1][0])).collect();
    assert_eq!(ends, [(0.0, 499_999.0), (600_000.0, 999_999.0)]);
    assert!(stretches[0].windows(2).any(|pair| pair == [[123_457.0, 9.0], [123_458.0, -9.0]]));
    assert!(stretches.concat().len() <= 4 * 64);
}

#[test]
fn ticks_are_round_and_distinct() {
    let labels = |low, high, whole| {
        let axis = Axis::new(Extent { low, high }, 0.0, 4, whole);
        axis.ticks().map(|tick| axis.label(tick)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(labels(0.0, 2000.0, true), "0 500 1000 1500 2000");
    assert_eq!(labels(0.0, 2.0, true), "0 1 2");
    assert_eq!(labels(0.0, 0.0, true), "0 1");
    assert_eq!(labels(-0.1, 0.3, false), "−0.1 0 0.1 0.2 0.3");
    assert_eq!(labels(1000.01, 1000.05, false), "1000.01 1000.02 1000.03 1000.04 1000.05");
    assert_eq!(labels(f64::MIN, f64::MAX, false), "−1e308 0 1e308");
}

#[test]
fn the_pen_is_as_wide_at_every_slope() {
    for (dx, dy) in [(200, 0), (-200, 0), (0, 200), (120, 160), (-160, 120), (-192, -56), (0, 0)] {
        let mut canvas = canvas::Canvas::new(480, 480);
        canvas.stroke(&[(240, 240), (240 + dx, 240 + dy)], 10.5, plotters::style::BLACK);
        let area = canvas.shrink().iter().map(|pixel| 9.0 * f64::from(255 - pixel[0]) / 255.0).sum::<f64>();
        let exact = 21.0 * f64::from(dx).hypot(dy.into()) + std::f64::consts::PI * 10.5 * 10.5;
        assert!((area / exact - 1.0).abs() < 0.02, "{area} for {exact} at {dx}, {dy}");
    }
}
