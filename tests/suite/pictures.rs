//! The pixels of a frame, against colours worked out by hand.

use morphogen::{Encoder, Existing, Frame, Scenario, Settings, Simd, Simulation};

use crate::harness::*;

fn picture(text: &str) -> Frame {
    painted(&compile(text), 0, &engines())
}

/// The linear light of an sRGB byte.
pub fn light(byte: u8) -> f64 {
    let level = f64::from(byte) / 255.0;
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn every_level_of_a_colour_field_comes_out_as_it_went_in() {
    let text = "
        world { size: 256x1 }
        substrate s { start: rgb(floor(position.x) / 255, 1 - floor(position.x) / 255, 0.2) }
        render { draw s }";
    let right: Vec<[u8; 4]> = (0..=255).map(|level| [level, 255 - level, 51, 255]).collect();
    assert_eq!(picture(text).pixels, right);
}

#[test]
fn levels_span_the_palette_and_the_origin_is_top_left() {
    let text = "
        world { size: 3x2 }
        substrate s { start: if position.y < 1 then 10 * position.x else [-99, 99, 15][position.x] }
        render { size: 6x4; draw s, palette: [red, lime, blue], levels: 5..25, smooth: false }";
    let [red, lime, blue] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let [top, bottom] = [[red, red, lime, lime, blue, blue], [red, red, blue, blue, lime, lime]];
    assert_eq!(picture(text).pixels, [top, top, bottom, bottom].concat());
}

#[test]
fn layers_blend_in_linear_light() {
    let blended = |rest: &str| {
        picture(&format!("world {{ size: 1x1 }}\nsubstrate s {{ start: #f00 }}\nrender {{ {rest} }}")).pixels[0]
    };
    assert_eq!(blended("background: #00f; draw s, opacity: 0.25, blend: over"), [137, 0, 225, 255]);
    assert_eq!(blended("background: #00f; draw s, opacity: 0.25, blend: add"), [137, 0, 255, 255]);
}

#[test]
fn a_dot_gives_the_light_of_its_area_from_where_its_particle_is() {
    for (radius, x) in [(0.15, 10.25), (1.0, 10.3), (4.0, 10.3), (4.0, 0.6)] {
        let frame = picture(&format!(
            "world {{ size: 32x20 }}
             species p {{ count: 1; position: ({x}, 7.25); color: white; radius: {radius} }}
             render {{ size: 64x40 }}"
        ));
        let moment = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
            // Offsets from the particle, the short way round.
            let dx = |at: usize| ((at % 64) as f64 + 0.5 - 2.0 * x + 32.0).rem_euclid(64.0) - 32.0;
            frame.pixels.iter().enumerate().map(|(at, it)| light(it[0]) * of(dx(at), (at / 64) as f64 - 14.0)).sum()
        };
        let (total, area) = (moment(&|_, _| 1.0), std::f64::consts::PI * 4.0 * radius * radius);
        assert_near(total / area, 1.0, 0.07);
        assert_near(moment(&|dx, _| dx) / total, 0.0, 0.05);
        assert_near(moment(&|_, dy| dy) / total, 0.0, 0.05);
    }
}

#[test]
fn automatic_exposure_does_not_depend_on_the_scale_of_a_field() {
    let scaled =
        |scale: &str| picture(&format!("world {{ size: 40x9 }}\nsubstrate s {{ start: position.x * {scale} }}"));
    let plain = scaled("1");
    assert!(light(plain.pixels[39][1]) > light(plain.pixels[0][1]) + 0.5, "the ramp does not show");
    for scale in ["2 ^ -40", "2 ^ 60"] {
        assert_eq!(scaled(scale).pixels, plain.pixels, "{scale}");
    }
}

/// A dot near a corner of a torus, over a field.
const SCENE: &str = "world { size: 40x30 }
    substrate s { start: sin(position.x * pi / 10) * sin(position.y * pi / 15) }
    species p { count: 1; position: (1, 28); color: #0f0; radius: 3 }";

fn scene(settings: &str) -> Vec<[u8; 4]> {
    picture(&format!("{SCENE}\nrender {{ {settings}; draw s, levels: -1..1; draw p }}")).pixels
}

#[track_caller]
fn assert_alike(got: impl IntoIterator<Item = [u8; 4]>, right: impl IntoIterator<Item = [u8; 4]>) {
    let levels = |pixels: Vec<[u8; 4]>| pixels.as_flattened().iter().map(|&it| f64::from(it)).collect::<Vec<_>>();
    assert_all_near(&levels(Vec::from_iter(got)), &levels(Vec::from_iter(right)), 1.0);
}

#[test]
fn a_view_slides_round_a_torus_and_a_zoom_is_a_crop_of_a_larger_picture() {
    let (plain, large) = (scene("size: 40x30"), scene("size: 120x90"));
    let shifted = (0..1200).map(|at| plain[(at / 40 + 13) % 30 * 40 + (at + 23) % 40]);
    assert_alike(scene("view: (83 + step, 28)"), shifted);
    let cropped = (0..1200).map(|at| large[(at / 40 + 69) % 90 * 120 + (at % 40 + 109) % 120]);
    assert_alike(scene("view: (3, 28); zoom: 3 + progress"), cropped);
}

#[test]
fn a_world_that_is_zoomed_out_stands_on_the_background() {
    let text = "world { size: 40x40; edges: bounce }\nrender { zoom: 0.5; view: (0, 20); background: #00f; draw position.y > 20, palette: [red, lime] }";
    let frame = picture(text);
    let [red, lime, blue] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    assert_eq!(
        [(19, 15), (20, 9), (20, 10), (39, 29), (39, 30)].map(|(x, y)| frame.pixels[40 * y + x]),
        [blue, blue, red, lime, blue]
    );
}

#[test]
fn a_streak_covers_its_capsule_and_fades_along_it() {
    let text = "param tail = (0, 0)\nworld { size: 48x48 }\nspecies p { count: 1; position: (5.3, 40.8); color: white; radius: 2 }\nrender { draw p, tail: tail }";
    for [x, y] in [[0.0, 0.0], [17.0, 0.0], [-13.0, 13.0], [3.0, -20.0], [-19.5, -8.0], [0.2, 0.4]] {
        let frame = painted(&seeded(text, 1, &[format!("tail=({x}, {y})")]), 0, &fast_engines());
        let right = (0..48 * 48).map(|at: usize| {
            let [dx, dy] =
                [(at % 48) as f64 - 4.8, (at / 48) as f64 - 40.3].map(|it| (it + 24.0).rem_euclid(48.0) - 24.0);
            let along = ((dx * x + dy * y) / f64::max(x * x + y * y, 1e-9)).clamp(0.0, 1.0);
            let cover = |along: f64| (2.5 - (dx - along * x).hypot(dy - along * y)).clamp(0.0, 1.0) * (1.0 - along);
            cover(0.0).max(cover(along))
        });
        assert_all_near(
            &frame.pixels.iter().map(|it| light(it[0])).collect::<Vec<_>>(),
            &right.collect::<Vec<_>>(),
            0.01,
        );
    }
}

#[test]
fn light_beyond_white_pales_smoothly_and_keeps_its_hue() {
    let text = "world { size: 200x1 }\nspecies p { count: 30_000; position: (200 * sqrt(index / 30_000), 0.5); radius: 3; color: #f40 }
        render { draw p, blend: add, opacity: 0.005 }";
    let pixels = &painted(&compile(text), 0, &fast_engines()).pixels[5..190];
    // The dots add 0.13 more light to each pixel than to the last, and no channel may rise faster.
    assert!(pixels.windows(2).all(|pair| (0..3).all(|at| (light(pair[1][at]) - light(pair[0][at])).abs() < 0.15)));
    assert!(pixels.iter().all(|it| it[0] > it[1] && it[1] >= it[2]));
    assert!(pixels[0][2] == 0 && pixels[184][2] > 230, "{:?}", pixels[184]);
}

#[test]
fn a_glow_adds_its_share_of_light_evenly_round_a_source_and_none_from_the_background() {
    let text =
        "param reach = 1\nworld { size: 101x90 }\nspecies p { count: 1; position: (2, 45); radius: 6; color: #808080 }
        render { background: #003; draw p, blend: add; glow reach, strength: 0.5 }";
    for (reach, engines) in [(3.0, vec![oracle(), cpu(1, Simd::Auto)]), (24.0, fast_engines())] {
        let frame = painted(&seeded(text, 1, &[format!("reach={reach}")]), 0, &engines);
        let moment = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
            let dx = |at: usize| ((at % 101) as f64 + 49.0).rem_euclid(101.0) - 50.5;
            frame.pixels.iter().enumerate().map(|(at, it)| light(it[0]) * of(dx(at), (at / 101) as f64 - 44.5)).sum()
        };
        let total = moment(&|_, _| 1.0);
        assert_near(total / (light(128) * std::f64::consts::PI * 36.0), 1.5, 0.06);
        let variance = 9.0 + reach * reach * (0.55 / 4.0 + 0.45 / 64.0) / 3.0;
        assert_all_near(
            &[moment(&|x, _| x * x) / total, moment(&|_, y| y * y) / total],
            &[variance; 2],
            0.15 * variance,
        );
        assert_eq!(frame.pixels[52], [0, 0, 51, 255]);
    }
}

#[test]
fn an_afterglow_fades_toward_a_dark_or_a_light_background() {
    for (background, ink, right) in
        [("black", "white", [0.25, 0.5, 1.0, 0.0]), ("white", "black", [0.75, 0.5, 0.0, 1.0])]
    {
        let scenario = compile(&format!(
            "world {{ size: 16x1 }}\nrender {{ background: {background}; draw floor(position.x) == step, color: {ink}, levels: 0..1; afterglow 0.5 }}"
        ));
        for engine in engines() {
            let mut simulation = Simulation::new(&scenario, &engine).unwrap();
            let frames = [0, 1, 1].map(|steps| simulation.advance(steps).and_then(|()| simulation.frame()).unwrap());
            assert_all_near(&[0, 1, 2, 3].map(|x| light(frames[2].pixels[x][1])), &right, 0.005);
        }
    }
}

#[test]
fn on_a_transparent_background_paint_has_its_cover_and_light_its_brightness_as_alpha() {
    let pixels =
        |draw: &str| picture(&format!("world {{ size: 16x1 }}\nrender {{ background: transparent; {draw} }}")).pixels;
    let paint = pixels("draw position.x < 8, color: #48c, levels: 0..1, blend: over, opacity: 0.4");
    assert_eq!([paint[0], paint[15]], [[0x44, 0x88, 0xcc, 102], [0; 4]]);
    let glow = pixels("draw position.x < 8, palette: [black, #800000], levels: 0..1");
    assert_eq!([glow[0], glow[15]], [[255, 0, 0, 128], [0; 4]]);
}

#[test]
fn a_deep_frame_has_every_level() {
    let text = "world { size: 256x256 }\nrender { draw floor(position.x) + 256 * floor(position.y), levels: 0..65535, palette: [black, yellow] }";
    let scenario = Scenario::parse(text, &Settings { deep: true, ..Settings::default() }).unwrap();
    for engine in fast_engines() {
        let frame = Simulation::new(&scenario, &engine).unwrap().frame().unwrap();
        assert_eq!(frame.deep, (0..=u16::MAX).map(|level| [level, level, 0, u16::MAX]).collect::<Vec<_>>());
        assert_eq!(frame.pixels[257 * 77], [77, 77, 0, 255]);
    }
}

#[test]
fn of_several_substrates_one_that_is_full_nearly_everywhere_is_shown_by_its_hollows() {
    let frame =
        picture("world { size: 40x4 }\nsubstrate u { start: if position.x < 4 then 0.5 else 1 }\nsubstrate v { }");
    assert!(frame.pixels[20] == [0, 0, 0, 255] && frame.pixels[1][2] > 200, "{:?}", frame.pixels[1]);
}

#[test]
fn a_loop_fades_further_frames_into_its_first_ones() {
    let scenario = compile(
        "world { size: 16x1 }\nrender { frames: 6; loop: 3; draw floor(position.x) == step, color: white, levels: 0..1 }",
    );
    for engine in fast_engines() {
        let folder = tempfile::tempdir().unwrap();
        let mut encoder = Encoder::create(folder.path(), &scenario.clip()).unwrap();
        let mut simulation = Simulation::new(&scenario, &engine).unwrap();
        simulation.render(&mut encoder, |_| Ok(())).unwrap();
        encoder.finish(Existing::Replace).unwrap();
        assert_eq!((simulation.steps(), folder.path().join("0006.png").exists()), (5, false));
        for (frame, own) in [0.25, 0.5, 0.75, 1.0, 1.0, 1.0].into_iter().enumerate() {
            let picture = image::open(folder.path().join(format!("{frame:04}.png"))).unwrap().into_rgb8();
            let right = (0..16).map(|x| if x == frame { own } else { f64::from(x == frame + 6) * (1.0 - own) });
            assert_all_near(
                &picture.pixels().map(|it| light(it[0])).collect::<Vec<_>>(),
                &right.collect::<Vec<_>>(),
                0.05,
            );
        }
    }
}
