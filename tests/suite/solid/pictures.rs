//! What the camera sees, against pinhole geometry and layers composed by hand.

use morphogen::{Encoder, Existing, Frame, Recipe, Scenario, Settings, Simd, Simulation};

use crate::harness::*;
use crate::pictures::light;

/// The picture is 100 pixels a side, so the focal length is 160. At the centre a world unit is then a pixel.
fn scenario(species: &str, rules: &str) -> Scenario {
    let camera = "camera yaw: 0, pitch: 0, distance: 160, fog: 0";
    compile(&format!(
        "world {{ size: 200x200x200; edges: bounce }}\n{species}\nrender {{ size: 100x100; {camera}; {rules} }}"
    ))
}

fn picture(species: &str, rules: &str) -> Frame {
    painted(&scenario(species, rules), 0, &[cpu(1, Simd::Auto)])
}

fn ball(name: &str, offset: &str, looks: &str) -> String {
    format!("species {name} {{ count: 1; position: center + ({offset}); {looks} }}\n")
}

fn pixel(frame: &Frame, x: usize, y: usize) -> [f64; 3] {
    [0, 1, 2].map(|channel| light(frame.pixels[y * frame.width as usize + x][channel]))
}

/// The middle of what covers a transparent picture, and the radius of a disc of its area.
fn silhouette(frame: &Frame) -> [f64; 3] {
    let alphas = || frame.pixels.iter().zip(0..).map(|(pixel, at)| (f64::from(pixel[3]) / 255.0, [at % 100, at / 100]));
    let area: f64 = alphas().map(|it| it.0).sum();
    let middle = |axis: usize| alphas().map(|(alpha, at)| alpha * (f64::from(at[axis]) + 0.5)).sum::<f64>() / area;
    [middle(0), middle(1), (area / std::f64::consts::PI).sqrt()]
}

#[test]
fn a_ball_is_placed_and_sized_as_by_a_pinhole() {
    // Each rule, and how far to its right, below it and ahead of it the camera then has the ball.
    for (rule, [right, down, ahead]) in [
        ("", [20.0, -10.0, 200.0]),
        ("camera distance: 60", [20.0, -10.0, 100.0]),
        ("camera yaw: 90deg", [40.0, -10.0, 140.0]),
        ("camera yaw: 180deg", [-20.0, -10.0, 120.0]),
        ("camera pitch: 90deg", [20.0, -40.0, 150.0]),
        ("camera yaw: 90deg, pitch: -90deg", [40.0, -20.0, 170.0]),
        ("view: center + (30, 0, 100)", [-10.0, -10.0, 100.0]),
        ("zoom: 2", [20.0, -10.0, 100.0]),
        ("if step > 0 { camera yaw: 90deg }", [20.0, -10.0, 200.0]),
    ] {
        let frame =
            picture(&ball("p", "20, -10, 40", "radius: 4"), &format!("background: transparent; draw p; {rule}"));
        let scale = 160.0 / ahead;
        assert_all_near(&silhouette(&frame), &[50.0 + right * scale, 50.0 + down * scale, 4.0 * scale], 0.06);
    }
}

#[test]
fn the_default_camera_shows_the_whole_box_from_any_side_and_nothing_behind_it_is_seen() {
    let corners = "world { size: 300x100x200; edges: bounce }
        species p { count: 8; position: size * (index % 2, floor(index / 2) % 2, floor(index / 4)); radius: 1.5 }
        render { size: 100x100; background: transparent; draw p; draw box }";
    for orbit in [[0.0, 0.0], [26.0, -20.0], [100.0, 50.0]] {
        let scenario = Scenario::parse(corners, &Settings { orbit, ..Settings::default() }).unwrap();
        let frame = painted(&scenario, 0, &[cpu(1, Simd::Auto)]);
        let shown = frame.pixels.iter().zip(0..).filter(|it| it.0[3] > 0).flat_map(|(_, at)| [at % 100, at / 100]);
        let furthest = shown.map(|at: i32| (2 * at - 99).abs()).max().unwrap();
        assert!((70..99).contains(&furthest), "{furthest}");
    }
    let behind = picture(&ball("p", "0, 0, -60", "radius: 9"), "draw p, tail: (0, 0, 90); camera distance: 50");
    assert!(behind.pixels.iter().all(|&pixel| pixel == [0, 0, 0, 255]));
}

#[test]
fn the_nearer_ball_hides_the_further_in_any_order_of_drawing() {
    let balls =
        ball("near", "0, 0, -30", "radius: 8; color: #f00") + &ball("far", "0, 0, 30", "radius: 25; color: #00f");
    let together = picture(&balls, "draw all");
    let ([red, green, blue], beside) = (pixel(&together, 50, 50), pixel(&together, 64, 50));
    assert!(red > 0.5 && blue == green && beside[2] > 0.2 && beside[0] == beside[1]);
    for rules in ["draw near; draw far", "draw far; draw near"] {
        assert!(picture(&balls, rules).pixels == together.pixels);
    }
    for rules in ["draw near; afterglow 0; glow 0, strength: 0; draw far", "draw far, blend: add; draw near"] {
        assert_all_near(&pixel(&picture(&balls, rules), 50, 50), &[red, green, blue], 0.02);
    }
    let from_behind = pixel(&picture(&balls, "draw all; camera yaw: 180deg"), 50, 50);
    assert!(from_behind[2] > 0.5 && from_behind[0] == from_behind[1]);
    let added = pixel(&picture(&balls, "draw near, blend: add, opacity: 0.25; draw far"), 50, 50);
    assert!(added[2] > 0.4 && (added[0] - added[1] - 0.25).abs() < 0.01, "{added:?}");
}

#[test]
fn balls_that_are_not_opaque_let_their_share_of_the_light_through() {
    let row = "species p { count: 4; position: center + (0, 0, 20 * index); radius: 9 }";
    let frame = picture(row, "background: transparent; draw p, opacity: 0.4");
    assert_near(f64::from(frame.pixels[50 * 100 + 50][3]), 255.0 * (1.0 - 0.6f64.powi(4)), 1.0);

    // They are so thin that neither shades the other.
    let pair =
        ball("a", "0, 0, 0", "radius: 0.5; color: #f00c") + &ball("b", "0, 0, 0.01", "radius: 0.5; color: #00fc");
    let [red, green, blue] = pixel(&picture(&pair, "zoom: 60; draw all"), 50, 50);
    assert_near((blue - green) / (red - green), 0.2, 0.02);
}

#[test]
fn dust_that_is_finer_than_a_pixel_still_hides_what_is_behind_it() {
    let sheet = |name: &str, z: f64, color: &str| {
        format!(
            "species {name} {{ count: 12_000; position: in_rect((85, 85, {z}), (115, 115, {z} + 5)); color: {color}; radius: 0.3 }}\n"
        )
    };
    let frame = picture(&(sheet("near", 60.0, "#f00") + &sheet("far", 140.0, "#00f")), "draw all");
    let [red, _, blue] = [0, 1, 2].map(|channel| mean((45..55).map(|x| pixel(&frame, x, 50)[channel])));
    assert_above(red, 5.0 * blue);
}

#[test]
fn fog_fades_what_is_far_toward_the_background() {
    let pair = ball("a", "-20, 0, -60", "radius: 4; color: #f00") + &ball("b", "48, 0, 80", "radius: 9.6; color: #f00");
    let contrast = |rules: &str| {
        let frame = picture(&pair, &format!("background: #00f; draw all; {rules}"));
        [pixel(&frame, 18, 50), pixel(&frame, 82, 50)]
    };
    let ([near, far], [clear_near, clear_far]) = (contrast("camera fog: 1"), contrast(""));
    assert_all_near(&clear_near, &clear_far, 0.02);
    assert!(near[0] > 0.8 * clear_near[0] && far[0] < 0.5 * near[0] && far[2] > near[2] + 0.1, "{near:?} {far:?}");
}

#[test]
fn a_tail_passes_behind_what_is_in_front_of_it_and_before_the_rest() {
    let balls = ball("comet", "-30, 0, -30", "radius: 2; color: #f00")
        + &ball("first", "-15, 0, 0", "radius: 4; color: #00f")
        + &ball("second", "15, 0, 0", "radius: 4; color: #00f");
    let frame = picture(&balls, "draw comet, tail: (90, 0, 90); draw [first, second]");
    let ([before, behind], bare) = ([35, 65].map(|x| pixel(&frame, x, 50)), pixel(&frame, 50, 50));
    assert!(before[0] > before[1] + 0.2 && behind[0] == behind[1] && bare[0] > 0.1, "{before:?} {behind:?} {bare:?}");
}

#[test]
fn every_back_end_paints_the_same_pixels() {
    let text = "world { size: 30x20x25 }
        species p[2] { count: 25; velocity: on_circle((0, 0, 0), 1); var girth = random(0.1, 3) }
        species spark { count: 6; position: center }
        render { size: 24x20; view: (3, 4, time); camera yaw: 10deg * step, distance: 20; draw box
          draw p, radius: girth, opacity: 1 - 0.4 * kind, tail: -3 * velocity; draw spark, blend: add; afterglow 0.5 }";
    let frame = painted(&compile(text), 2, &[engines(), narrower_cpus()].concat());
    assert_above(frame.pixels.iter().filter(|pixel| pixel[..3] != [0; 3]).count() as f64, 100.0);
}

#[test]
fn an_orbit_is_carried_by_a_picture_and_written_into_its_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let recipe_of = |text: &str| {
        let settings = Settings { orbit: [12.3, -45.6], size: Some([40, 30]), frames: Some(1), ..Settings::default() };
        let (scenario, path) = (Scenario::parse(text, &settings).unwrap(), folder.path().join("still.png"));
        let mut encoder = Encoder::create(&path, &scenario.clip()).unwrap();
        Simulation::new(&scenario, &cpu(1, Simd::Auto)).unwrap().render(&mut encoder, |_| Ok(())).unwrap();
        encoder.finish(Existing::Replace).unwrap();
        (scenario, Recipe::read(&path).unwrap())
    };
    for (render, written) in [
        ("", "camera yaw: 42.3deg, pitch: -25.599998deg"),
        ("render { camera yaw: 10deg, pitch: 0 }", "camera yaw: 22.3deg, pitch: 0 - 45.6deg"),
        ("render { camera yaw: if step < 9 then 5deg else 0 }", "yaw: (if step < 9 then 5deg else 0) + 12.3deg"),
        ("render {\n  if step > 9 { camera pitch: 1deg * step }\n}", "pitch: 1deg * step - 45.6deg"),
    ] {
        let text = format!("world {{ size: 9x8x7 }}\nspecies p {{ count: 30; radius: 0.5 }}\n{render}");
        let (turned, recipe) = recipe_of(&text);
        let (baked, left) = recipe.bake();
        assert!(baked.contains(written) && left == Settings::default(), "{baked}");
        let [turned, again] = [turned, compile(&baked)].map(|it| painted(&it, 0, &[cpu(1, Simd::Auto)]).pixels);
        assert!(turned == again, "{baked}");
    }
    let (flat, recipe) = recipe_of("species p { count: 3 }");
    assert!(flat.dimensions() == 2 && !recipe.bake().0.contains("camera"));
    assert!(Scenario::parse("", &Settings { orbit: [f64::NAN, 0.0], ..Settings::default() }).is_err());
}
