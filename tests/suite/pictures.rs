//! The pixels of a frame, against colours worked out by hand.

use morphogen::Frame;

use crate::harness::*;

fn picture(text: &str) -> Frame {
    painted(&compile(text), 0, &engines())
}

/// The linear light of an sRGB byte.
fn light(byte: u8) -> f64 {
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
