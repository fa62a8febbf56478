//! The two kinds of Particle Life, against plain programs of their formulas.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;

const MATRIX: [[f64; 3]; 3] = [[0.8, 0.5, -0.3], [-0.4, 0.6, 0.7], [0.35, -0.6, 0.2]];

#[derive(Clone, Copy)]
struct Mote {
    kind: usize,
    at: [f64; 2],
    velocity: [f64; 2],
}

/// For each mote, the sum of `pull(own kind, other kind, distance)` times the direction to the other.
fn pulls(motes: &[Mote], torus: Option<f64>, pull: impl Fn(usize, usize, f64) -> f64) -> Vec<[f64; 2]> {
    let on = |own: &Mote| {
        motes.iter().fold([0.0; 2], |sum, other| {
            let apart = [0, 1].map(|axis| other.at[axis] - own.at[axis]);
            let apart = apart.map(|d| torus.map_or(d, |side| d - side * (d / side).round()));
            let r = apart[0].hypot(apart[1]);
            [0, 1].map(|axis| sum[axis] + if r > 0.0 { pull(own.kind, other.kind, r) * apart[axis] / r } else { 0.0 })
        })
    };
    motes.iter().map(on).collect()
}

/// Checks that each of `motes` has a twin in `state`, and that there are no others.
#[track_caller]
fn assert_same(state: &State, motes: &[Mote], tolerance: f64) {
    for kind in 0..3 {
        let got = state.positions(&format!("mote[{kind}]"));
        assert_eq!(got.len(), motes.iter().filter(|it| it.kind == kind).count());
        for Mote { at, .. } in motes.iter().filter(|it| it.kind == kind) {
            let nearest = got.iter().map(|it| (it[0] - at[0]).hypot(it[1] - at[1])).fold(f64::MAX, f64::min);
            assert_near(nearest, 0.0, tolerance);
        }
    }
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn save(particles: &str, matrix: &str, physics: &str) -> Vec<u8> {
    zipped(&[("particles.tsv", particles), ("physics.toml", physics), ("matrix.tsv", matrix), ("img.png", "")])
}

#[test]
fn a_save_of_particle_life_follows_its_formula() {
    let (radius, friction, force, dt) = (0.15, 0.8, 3.0, 0.02);
    for boundaries in ["periodic", "clamped"] {
        let mut dice = Dice(5);
        let mut draw = || dice.below(1_000_000) as f64 / 1e6;
        let mote =
            |at: usize| Mote { kind: at % 3, at: [draw(), draw()], velocity: [2.0 * draw() - 1.0, 2.0 * draw() - 1.0] };
        let mut motes: Vec<Mote> = (0..200).map(mote).collect();
        let row = |it: &Mote| {
            format!("{}\t{}\t{:E}\t{:E}\t{}\n", it.at[0], it.at[1], it.velocity[0], it.velocity[1], it.kind)
        };
        let imported = imported(
            "s.zip",
            save(
                &format!("x\ty\tvx\tvy\tcolor\n{}", motes.iter().map(row).collect::<String>()),
                &MATRIX.map(|row| row.map(|it| it.to_string()).join("\t")).join("\n"),
                &format!("boundaries = \"{boundaries}\"\nradius = {radius}\nfriction = {friction}\nforce = {force}\n"),
            ),
        );
        let (wraps, mut crossings) = (boundaries == "periodic", 0);
        for _ in 0..10 {
            let pulls = pulls(&motes, wraps.then_some(1.0), |own, other, r| match r / radius {
                d @ ..0.3 => d / 0.3 - 1.0,
                d @ ..1.0 => MATRIX[own][other] * (1.0 - (2.0 * d - 1.3).abs() / 0.7),
                _ => 0.0,
            });
            for (mote, pull) in motes.iter_mut().zip(pulls) {
                for (axis, pull) in pull.into_iter().enumerate() {
                    mote.velocity[axis] =
                        mote.velocity[axis] * f64::powf(friction, 60.0 * dt) + radius * force * dt * pull;
                    let to = mote.at[axis] + mote.velocity[axis] * dt;
                    mote.at[axis] = if wraps { to.rem_euclid(1.0) } else { to.clamp(0.0, 1.0) };
                    crossings += usize::from(mote.at[axis] != to);
                }
            }
        }
        assert!(crossings > 5);
        assert_same(&agreed(&compiled(&imported, &Settings::default()), 10, &fast_engines()), &motes, 2e-6);
    }
}

#[test]
fn a_save_is_read_as_spreadsheets_and_zip_tools_leave_it() {
    let (particles, matrix) = ("x\ty\tvx\tvy\tcolor\n0.5\t0.25\t0\t1.5\t1\n", "1\t-0.5\n0.25\t0\n");
    let resaved = |text: &str| format!("\u{feff}{}", text.to_uppercase().replace('.', ",").replace('\n', "\t\r\n\r\n"));
    let again = zipped(&[
        ("save/Matrix.tsv", &resaved(&format!("Attractions\n{matrix}"))),
        ("__MACOSX/save/._matrix.tsv", "\0"),
        ("save/particles.tsv", &resaved(particles).replace('\t', ";")),
        ("save/physics.toml", "\u{feff}radius = 0.02\r\nforce = 1\r\n"),
    ]);
    assert_eq!(imported("s.zip", again), imported("s.zip", save(particles, matrix, "")));
}

#[test]
fn a_faulty_save_is_refused() {
    let (particles, matrix) = ("x\ty\tvx\tvy\tcolor\n0.5\t0.5\t0\t0\t1\n", "1\t0\n0\t1\n");
    let good = save(particles, matrix, "");
    // A comment that packs to almost nothing, and then the same with a false size in the directory.
    let bomb = save(particles, matrix, &"#".repeat((16 << 20) + 1));
    let (mut liar, size) = (bomb.clone(), ((16u32 << 20) + 1).to_le_bytes());
    (0..liar.len() - 4).filter(|&at| bomb[at..at + 4] == size).for_each(|at| liar[at + 3] = 0);
    for (bytes, words) in [
        (save(particles, "1\t0\n0\n", ""), "s.zip/matrix.tsv:2:1: the matrix has 2 rows"),
        (save(particles, "1", ""), "row 2, column `color` must be from 0 to 0, not 1"),
        (save(&particles.replace("0.5", "-0.5"), matrix, ""), "row 2, column `x` must be from 0 to 1"),
        (save(&particles.replace("vy", "mass"), matrix, ""), "it has no column `vy`"),
        (save(particles, matrix, "force = 1\ngravity = 9"), "s.zip/physics.toml:2:1: unknown field `gravity`"),
        (save(particles, matrix, "boundaries = \"open\""), "physics.toml:1:14: unknown variant `open`"),
        (save(particles, matrix, "friction = 2"), "physics.toml:1:12: the friction must be from 0 to 1"),
        (zipped(&[("a.txt", "")]), "it holds no matrix.tsv"),
        (good[..good.len() / 2].to_vec(), "the archive is damaged or cut short"),
        (bomb, "physics.toml: the file is larger than 16 MiB"),
        (liar, "s.zip: physics.toml: "),
    ] {
        assert_refused("s.zip", bytes, words);
    }
}

#[test]
fn a_sandbox_preset_follows_its_formula() {
    let preset: serde_json::Value = serde_json::from_str(&sample("orbits.json")).unwrap();
    let imported = imported("p.json", sample("orbits.json"));
    let state = |steps| after(&imported, steps, &["motes=240", "side=200", "repel=2"]);
    let start = state(0);
    let of_kind = |kind| {
        start.positions(&format!("mote[{kind}]")).into_iter().map(move |at| Mote { kind, at, velocity: [0.0; 2] })
    };
    let mut motes: Vec<Mote> = (0..3).flat_map(of_kind).collect();
    for _ in 0..10 {
        let pulls = pulls(&motes, Some(200.0), |own, other, r| {
            let [force, least, greatest] =
                ["forces", "minRadius", "maxRadius"].map(|it| preset["matrices"][it][own][other].as_f64().unwrap());
            let middle = (least + greatest) / 2.0;
            if r < least {
                2.0 * (r / least - 1.0)
            } else {
                force * (1.0 - (r - middle).abs() / (middle - least)).max(0.0)
            }
        });
        for (mote, pull) in motes.iter_mut().zip(pulls) {
            mote.velocity = [0, 1].map(|axis| (mote.velocity[axis] + 1.5 * pull[axis]) * (1.0 - 0.25));
            mote.at = [0, 1].map(|axis| (mote.at[axis] + mote.velocity[axis] / 60.0).rem_euclid(200.0));
        }
    }
    assert_same(&state(10), &motes, 1e-3);
    assert!(imported.source.contains("[#ff4d6d, #ffc94d, #38b6ff]"));
}

#[test]
fn a_preset_may_be_sparse_but_not_wrong() {
    let sparse = imported("p.json", r#"{"meta": {"name": "a\nspecies b {}"}, "matrices": {"forces": [[1]]}}"#);
    assert_eq!(after(&sparse, 1, &["motes=10"]).particles.len(), 1);
    assert_eq!(sparse.notes, ["it has no radii, so all are 18 and 48"]);
    // Radii that leave no core, or no tent, must not be divided by.
    let flat =
        r#"{"matrices": {"forces": [[1, 1], [1, 1]], "minRadius": [[0, 9], [0, 9]], "maxRadius": [[9, 9], [0, 5]]}}"#;
    assert_eq!(after(&imported("p.json", flat), 3, &["motes=200", "side=40"]).get("mote[1]"), 100.0);

    let preset = sample("orbits.json");
    for (text, words) in [
        (
            preset.replace("\"species\": 3", "\"gravity\": 3"),
            "p.json:5:25: this is not a Sandbox Science preset: unknown field",
        ),
        (preset.replace("[24, 13, 15]", "[24, 13]"), "`matrices.minRadius` must have 3 rows of 3 numbers"),
        (preset.replace(", \"#38B6FF\"", ""), "`colors` is for 2 species"),
        (preset.replace("\"v\": 1", "\"v\": 2"), "version 2"),
        (preset[..200].to_owned(), "EOF while parsing"),
        ("{}".to_owned(), "it has no `matrices.forces`"),
    ] {
        assert_refused("p.json", text, words);
    }
}
