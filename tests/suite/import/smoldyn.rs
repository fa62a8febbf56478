//! Smoldyn's configurations, against closed forms and the radii that Smoldyn 2.76 prints.
//! `benches/smoldyn_peer.py --compare` runs the two side by side.

use std::f64::consts::PI;

use morphogen::Constant;

use super::*;

/// A configuration of six lines or seven, and then `body`.
fn boxed(dim: usize, side: f64, walls: &str, dt: f64, body: &str) -> String {
    let walls: String = (0..dim).map(|axis| format!("boundaries {axis} 0 {side} {walls}\n")).collect();
    format!("dim {dim}\n{walls}time_stop {}\ntime_step {dt}\nspecies A B C D\n{body}\nend_file\n", 1000.0 * dt)
}

fn param(imported: &Imported, name: &str) -> f64 {
    match compiled(imported, &Settings::default()).params().iter().find(|it| it.name == name).map(|it| &it.value) {
        Some(&Constant::Number(value)) => value,
        _ => panic!("no number `{name}` in\n{}", imported.source),
    }
}

#[test]
fn radii_are_those_that_smoldyn_prints() {
    for (body, name, printed) in [
        ("reaction f A + B -> C 1", "f_range", 0.142795),
        ("reaction f A + B -> C 20", "f_range", 0.912878),
        ("reaction f A + A -> C 0.5", "f_range", 0.142795),
        ("reaction f A + B -> C 1\nbinding_radius f 0.7", "f_range", 0.142795),
        ("reaction f A + B -> C 1\nreaction_probability f 0.1", "f_range", 0.301474),
        ("reaction f A + B <-> C 1 0.1", "ffwd_range", 0.133157),
        ("reaction f A + B <-> C 0.01 0.1", "ffwd_range", 0.0287933),
        ("reaction f A + B <-> C 1 0.1\nreaction_probability ffwd 0.1", "ffwd_range", 0.27791),
        ("reaction f A + B <-> C 1 0.1\nreaction_probability ffwd 0.1", "frev_apart", 0.807584),
        ("difc B 0.2\nreaction f A + B <-> C 1.5 0.5", "ffwd_range", 0.168306),
        ("difc B 0.2\nreaction f A + B <-> C 1.5 0.5", "frev_apart", 0.398386),
    ] {
        let imported = imported("m.txt", boxed(2, 100.0, "p", 0.01, &format!("difc all 1\n{body}")));
        assert_near(param(&imported, name) / printed, 1.0, 0.01);
    }
}

#[test]
fn with_small_steps_the_radius_gives_dois_rate() {
    let body = "difc all 1\nreaction f A + B -> C 5\nreaction_probability f 1e-4";
    let radius = param(&imported("m.txt", boxed(3, 100.0, "p", 1e-5, body)), "f_range");
    let depth = f64::sqrt(2.0 / 10.0);
    assert_near(4.0 * PI * 2.0 * (radius - depth * (radius / depth).tanh()), 5.0, 0.02);
}

#[test]
fn bimolecular_reactions_follow_mass_action_in_three_dimensions() {
    // They diffuse fast, or the early excess of close pairs would show.
    let run = |body: &str, steps| {
        after(&imported("m.txt", boxed(3, 40.0, "p", 0.02, &format!("difc all 10\n{body}"))), steps, &[])
    };
    // At 0.125 molecules to a unit of volume, and a time of 4, `k * c * t` is 1.
    let within =
        |got: f64, share: f64| assert_near(got, 8000.0 * share, 4.0 * f64::sqrt(8000.0 * share * (1.0 - share)));
    within(run("mol 8000 A u u u\nmol 8000 B u u u\nreaction f A + B -> C 2", 200).get("A"), 0.5);
    within(run("mol 8000 A u u u\nreaction f A + A -> C 1", 200).get("A"), 0.5);
    within(run("mol 8000 A u u u\nreaction f A + A -> A + C 2", 200).get("A"), 0.5);
    within(run("mol 8000 A u u u\nmol 8000 B u u u\nreaction f A + B -> C + B 2", 200).get("A"), f64::exp(-1.0));
    // Half are bound when `k_on * c / 2 = k_off`.
    let start = "mol 4000 A u u u\nmol 4000 B u u u\nmol 4000 C u u u";
    within(run(&format!("{start}\nreaction f A + B <-> C 8 0.5"), 300).get("C"), 0.5);
}

#[test]
fn decays_and_sources_have_their_means() {
    let run = |body: &str| after(&imported("m.txt", boxed(2, 10.0, "r", 1.0, body)), 10, &[]);
    let decays = run("mol 10000 A u u\nreaction b A -> B 0.1\nreaction c A -> C 0.05\nreaction d A -> D 0.01");
    for (name, right) in [("A", 0.2019), ("B", 0.4988), ("C", 0.2494), ("D", 0.0499)] {
        assert_binomial(decays.get(name), 1e4, right);
    }
    // Probabilities are tried in turn, so the second has only what the first leaves.
    let turns = run(
        "mol 10000 A u u\nreaction b A -> B\nreaction c A -> C\nreaction_probability b 0.6\nreaction_probability c 1",
    );
    assert_binomial(turns.get("B"), 1e4, 0.6);
    assert_near(run("reaction s 0 -> A 4").get("A"), 4000.0, 4.0 * f64::sqrt(4000.0));
}

#[test]
fn molecules_start_drift_and_spread_through_transparent_walls() {
    let text = "dim 2\nboundaries x -1 1\nboundaries y 2 4 t\nspecies A\ndifc A 2\ndrift A 3 0\n\
                time_start 1\ntime_stop 2\ntime_step 0.1\nmol 3000 A 0 3\nmol 1000 A -1--0.5 3";
    let imported = imported("m.txt", text);
    let [start, end] = [0, 99].map(|steps| after(&imported, steps, &[]));
    let middle = start.column("A", "x").iter().copied().fold(0.0, f64::max);
    assert_eq!(start.column("A", "x").iter().filter(|&&x| (-1.0..=-0.5).contains(&(x - middle))).count(), 1000);
    assert_mean(end.column("A", "x").iter().map(|x| x - middle), 3.0 - 0.75 / 4.0);
    assert_mean(end.column("A", "y").iter().map(|y| (y - start.column("A", "y")[0]).powi(2)), 4.0);

    let points: String = (1..=20).map(|at| format!("mol 2 B {at} 7\n")).collect();
    let listed = after(&super::imported("m.txt", boxed(2, 30.0, "r", 1.0, &points)), 0, &[]);
    assert_eq!(["x", "y"].map(|axis| listed.column("B", axis).iter().sum::<f64>()), [420.0, 280.0]);
}

#[test]
fn absorbing_walls_catch_those_that_touch_them_within_a_step() {
    let imported = imported("m.txt", boxed(2, 1.0, "a", 0.01, "difc A 1\nmol 20000 A 0.5 0.5"));
    let mode = |n: f64| 4.0 / (n * PI) * (n * PI / 2.0).sin() * (-(n * PI).powi(2) * 0.05).exp();
    assert_binomial(after(&imported, 5, &[]).get("A"), 2e4, (mode(1.0) + mode(3.0) + mode(5.0)).powi(2));
}

#[test]
fn conformational_spread_leaves_molecules_in_place() {
    let body = "mol 1 A 5 5\nmol 1 B 6 5\nmol 1 B 5 8\nreaction f A + B -> C + D\nconfspread_radius f 2";
    let state = after(&imported("m.txt", boxed(2, 10.0, "r", 1.0, body)), 1, &[]);
    assert_eq!(["B", "C", "D"].map(|it| state.positions(it)), [[[5.0, 8.0]], [[5.0, 5.0]], [[6.0, 5.0]]]);
}

#[test]
fn definitions_formulas_and_comments_are_worked_out() {
    let body = "define RATE 0.25\ndefine RATE 9\ndefine RATE2 2*RATE\ndefine PLACE u u\nvariable n = 2^3^2/4\n\
                /*\nmol 5 A u u\n*/\nifdefine RATE\nmol n A PLACE # some\nelse\nsurface\nendif\n\
                reaction f A -> B RATE\nreaction g B -> C RATE\nreaction h C(solution) -> 0 RATE2+sqrt(4)\n\
                graphics opengl\ncmd i 0 1 0.1 ifno A molcount out\nrandom_seed 77\nend_file\nsurface";
    let imported = imported("m.txt", format!("\u{feff}{}", boxed(2, 10.0, "r", 1.0, body).replace('\n', "\r\n")));
    assert_eq!(["n", "RATE", "h_rate"].map(|name| param(&imported, name)), [128.0, 0.25, 2.5]);
    assert_eq!(imported.source.matches("rate: RATE").count(), 2);
    assert_eq!(compiled(&imported, &Settings::default()).seed(), 77);
    assert_eq!(
        imported.notes,
        ["skipped what is only for display, output or speed: graphics (line 23), cmd molcount (line 24)"]
    );
}

#[test]
fn whatever_would_change_the_model_is_refused_by_line() {
    for (body, words) in [
        ("start_surface s\npanel sph 0 0 1 9\nend_surface", "m.txt:7:1: `start_surface` may change the model"),
        ("read_file more.txt", "m.txt:7:1: `read_file` may change"),
        ("product_placement f irrev", "m.txt:7:1"),
        ("cmd @ 5 killmol A", "m.txt:7:9: `killmol` is a command that may change the run"),
        ("cmd e ifless A 5 stop", "m.txt:7:18: `stop`"),
        ("difc A(front) 1", "m.txt:7:6: `A(front)` has a state on a surface"),
        ("difc E 1", "m.txt:7:6: `E` is not a species"),
        ("difc A -1", "m.txt:7:8: a diffusion coefficient must be 0 or more"),
        ("difc A 1|um2/s", "has units"),
        ("difc A 1 2", "m.txt:7:10: this is more than the statement takes"),
        ("mol 5 A u", "m.txt:7:1: this statement ends too soon"),
        ("mol 5 A 11 u", "m.txt:7:1: these molecules start outside"),
        ("boundaries 1 0 10 p", "m.txt:7:1: the edges of a world are all alike"),
        ("reaction f A + B + C -> D 1", "m.txt:7:1: a reaction has at most two reactants"),
        ("reaction compartment=c f A -> B 1", "m.txt:7:10"),
        ("reaction f A -> B", "m.txt:7:1: this reaction has no rate"),
        ("reaction f A + B -> C 1", "m.txt:7:1: neither reactant diffuses"),
        ("reaction f A + B -> B + A 1\nconfspread_radius f 1", "m.txt:7:1: this reaction moves a species"),
        ("reaction f A -> B 1\nreaction g A -> C\nreaction_probability g 0.1", "m.txt:7:1: this reaction competes"),
        ("define X XXXXXXXX\ndifc A X", "m.txt:8:8: `X` grows too long"),
        ("/*", "has no line that starts with `*/`"),
    ] {
        assert_refused("m.txt", boxed(2, 10.0, "r", 1.0, body), words);
    }
    assert_refused("m.txt", "dim 1", "m.txt:1:1: a world has two or three dimensions");
    assert_refused("m.txt", "dim 2\nspecies A\ntime_stop 1", "it has no `time_step` statement");
}
