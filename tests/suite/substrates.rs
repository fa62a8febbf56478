//! The rules of substrates, against plain loops and closed forms.

use morphogen::Simd;

use crate::harness::*;

/// A grid, with what lies beyond its edges.
struct Plain<'a> {
    cells: Vec<f64>,
    width: i32,
    edges: &'a str,
}

impl Plain<'_> {
    fn at(&self, x: i32, y: i32) -> f64 {
        let inside = |at: i32, side: i32| match self.edges {
            "wrap" => Some(at.rem_euclid(side)),
            "bounce" => Some(at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side))),
            _ => (0..side).contains(&at).then_some(at),
        };
        let place = inside(x, self.width).zip(inside(y, self.cells.len() as i32 / self.width));
        place.map_or(0.0, |(x, y)| self.cells[(y * self.width + x) as usize])
    }

    fn map(&self, rule: impl Fn(i32, i32) -> f64) -> Vec<f64> {
        (0..self.cells.len() as i32).map(|at| rule(at % self.width, at / self.width)).collect()
    }

    fn blurred(&self, width: i32, gaussian: bool) -> Vec<f64> {
        let weight = |offset: i32| {
            let full = if gaussian { (-0.5 * (6.0 * f64::from(offset) / f64::from(width)).powi(2)).exp() } else { 1.0 };
            if 2 * offset.abs() == width { full / 2.0 } else { full }
        };
        let offsets = || -(width / 2)..=width / 2;
        let total: f64 = offsets().map(weight).sum();
        self.map(|x, y| {
            let row = |dy| offsets().map(|dx| weight(dx) * self.at(x + dx, y + dy)).sum::<f64>() * weight(dy);
            offsets().map(row).sum::<f64>() / (total * total)
        })
    }

    fn laplacian(&self, x: i32, y: i32) -> f64 {
        self.at(x - 1, y) + self.at(x + 1, y) + self.at(x, y - 1) + self.at(x, y + 1) - 4.0 * self.at(x, y)
    }
}

#[test]
fn filters_and_stencils_equal_plain_loops() {
    let blurs = [("box", 1), ("box", 2), ("box", 3), ("box", 4), ("gaussian", 9), ("gaussian", 20), ("box", 71)];
    let blurred: String =
        blurs.iter().map(|(kind, n)| format!("substrate {kind}{n} {{ start: noise; blur {kind}: {n} }}\n")).collect();
    for edges in EDGES {
        for (width, height) in [(37, 11), (3, 2), (1, 1), (64, 3)] {
            let text = format!(
                "world {{ size: {width}x{height}; edges: {edges} }}
                 substrate noise {{ start: random() }}
                 substrate curved {{ curved = laplacian(noise) }}
                 substrate ringed {{ ringed = around(noise) }}
                 substrate spread {{ start: noise; diffuse 0.1 }}
                 {blurred}"
            );
            let engines = if width == 37 || width == 3 { engines() } else { vec![oracle(), cpu(2, Simd::Auto)] };
            let state = agreed(&compile(&text), 1, &engines);
            let plain = Plain { cells: state.cells("noise"), width, edges };
            for (kind, n) in blurs {
                assert_all_near(&state.cells(&format!("{kind}{n}")), &plain.blurred(n, kind == "gaussian"), 2e-6);
            }
            assert_all_near(&state.cells("curved"), &plain.map(|x, y| plain.laplacian(x, y)), 2e-6);
            let spread = plain.map(|x, y| plain.at(x, y) + 0.1 * plain.laplacian(x, y));
            assert_all_near(&state.cells("spread"), &spread, 2e-6);
            let plain = Plain { edges: if edges == "wrap" { edges } else { "absorb" }, ..plain };
            let ring = |x, y| (0..9).map(|i| plain.at(x + i % 3 - 1, y + i / 3 - 1)).sum::<f64>() - plain.at(x, y);
            assert_all_near(&state.cells("ringed"), &plain.map(ring), 2e-6);
        }
    }
}

#[test]
fn diffusion_has_variance_two_d_t() {
    // Each step takes three sub-steps.
    let text = "
        world { size: 162x162; cell: 2; dt: 0.5 }
        substrate s { start: if distance(position, center) < 1 then 1 else 0; diffuse 2.5 }";
    let cells = run_large(text, 40).cells("s");
    let moment = |of: fn(f64, f64) -> f64| -> f64 {
        let from_centre = |index: usize| 2.0 * (index as f64 - 40.0);
        cells.iter().enumerate().map(|(at, mass)| mass * of(from_centre(at % 81), from_centre(at / 81))).sum()
    };
    assert_near(moment(|_, _| 1.0), 1.0, 1e-5);
    assert_near(moment(|x, _| x), 0.0, 1e-4);
    assert_near(moment(|x, _| x * x), 100.0, 0.01);
    assert_near(moment(|_, y| y * y), 100.0, 0.01);
    assert!(cells.iter().all(|&mass| mass >= 0.0));
}

#[test]
fn only_absorbing_edges_lose_mass() {
    for edges in EDGES {
        let text = format!(
            "world {{ size: 21x10; edges: {edges} }}
             substrate first {{ start: random() * position.x }}
             substrate boxed {{ start: first; blur box: 4 }}
             substrate wide {{ start: first; blur gaussian: 31 }}
             substrate even {{ start: first; diffuse 0.3 }}
             substrate uneven {{ start: first; diffuse 0.01 * position.x }}"
        );
        let state = run(&text, 50);
        for name in ["boxed", "wide", "even", "uneven"] {
            let kept = mean(state.cells(name)) / mean(state.cells("first"));
            assert!(if edges == "absorb" { kept < 0.6 } else { (kept - 1.0).abs() < 1e-5 }, "{name}, {edges}: {kept}");
        }
    }
}

#[test]
fn rules_see_their_own_running_value_and_others_before_any_formula() {
    let text = "
        world { size: 3x1 }
        substrate a { start: 8; decay 0.5; a += b; a *= 2; decay 0.5 }
        substrate b { start: 100; decay 0.75; b += a; clamp 0, 28.5 + position.x / 2 }
        substrate c { start: position.x; c *= 2; c = sample(c, position + (1, 0)); c += laplacian(c) }
        substrate d {
          start: position.x
          if d > 2 { d = 10 } else if d > 1 { let twice = 2 * d; d = twice } else { decay 1 }
        }
        substrate ring[3] { start: kind; ring[kind] = 10 * ring[(kind + 1) % 3] + sum(ring) }";
    let state = run(text, 1);
    assert_eq!(state.cells("a"), [29.0; 3]);
    assert_eq!(state.cells("b"), [28.75, 29.0, 29.0]);
    assert_eq!(state.cells("c"), [3.0, -1.0, 7.0]);
    assert_eq!(state.cells("d"), [0.0, 3.0, 10.0]);
    assert_eq!([0, 1, 2].map(|member| state.cells(&format!("ring[{member}]"))[0]), [13.0, 23.0, 3.0]);
}

#[test]
fn substrates_hold_vectors_and_colours() {
    let text = "
        world { size: 2x1 }
        substrate wind { start: position; wind = rotate(wind, 90deg) }
        substrate paint { start: if position.x < 1 then #f00 else #00f; blur box: 2; paint.g = wind.x }";
    let state = run(text, 1);
    assert_eq!(state.cells("wind"), [-0.5, 0.5, -0.5, 1.5]);
    assert_eq!(state.cells("paint"), [0.5, 0.5, 0.5, 1.0, 0.5, 1.5, 0.5, 1.0]);
}

#[test]
fn the_r_pentomino_settles_at_116_cells() {
    // On a torus of this size its six gliders miss each other and the rest, as they do on the plane.
    let text = "
        world { size: 300x130 }
        fn at(p, x, y) = floor(p - center) == (x, y)
        substrate life {
          start: if at(position, 1, 0) or at(position, 2, 0) or at(position, 0, 1) or at(position, 1, 1) or
            at(position, 1, 2) then 1 else 0
          let near = around(life)
          life = if near == 3 or (near == 2 and life == 1) then 1 else 0
        }
        measure alive = count(where: life == 1)";
    assert_eq!(run_large(text, 1103).get("alive"), 116.0);
}
