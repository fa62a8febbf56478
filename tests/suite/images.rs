//! Images and patterns as inputs.

use std::path::PathBuf;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, Luma, LumaA, Rgb, RgbImage, Rgba, RgbaImage};
use morphogen::{Error, Scenario, Settings, Simd};

use crate::harness::*;

/// A scenario's folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn save(&self, name: &str, image: impl Into<DynamicImage>) {
        image.into().save(self.path(name)).unwrap();
    }

    fn load(&self, text: &str) -> Result<Scenario, Error> {
        self.write("test.rd", text);
        Scenario::load(self.path("test.rd"), &Settings::default())
    }

    #[track_caller]
    fn compile(&self, text: &str) -> Scenario {
        self.load(text).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The cells of a substrate that starts as `start`. Only the host has a part in what is tested this way.
    #[track_caller]
    fn cells(&self, size: &str, start: &str) -> Vec<f64> {
        let scenario = self.compile(&format!("world {{ size: {size} }}; substrate s {{ start: {start} }}"));
        agreed(&scenario, 0, &[cpu(1, Simd::Auto)]).cells("s")
    }

    #[track_caller]
    fn assert_refuses(&self, start: &str, words: &str) {
        let error = self.load(&format!("substrate s {{ start: {start} }}")).err().expect("it compiled").to_string();
        assert!(error.contains(words), "{error}");
    }
}

fn grey(width: u32, levels: &[u8]) -> GrayImage {
    GrayImage::from_raw(width, levels.len() as u32 / width, levels.to_vec()).unwrap()
}

/// A JPEG that is white in its top left corner, with an EXIF orientation.
fn jpeg(orientation: u8) -> Vec<u8> {
    let image = RgbImage::from_fn(48, 32, |x, y| Rgb([if x < 16 && y < 16 { 255 } else { 0 }; 3]));
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 95);
    let exif = [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat();
    encoder.set_exif_metadata(exif).unwrap();
    encoder.encode_image(&image).unwrap();
    bytes
}

#[test]
fn ordinary_kinds_of_file_give_brightness_times_alpha() {
    let folder = Folder::new();
    folder.save("grey.png", grey(2, &[51, 255]));
    folder.save("deep.png", ImageBuffer::from_fn(2, 1, |x, _| Luma([[13_107u16, 1][x as usize]])));
    folder.save("veiled.png", ImageBuffer::from_fn(2, 1, |x, _| LumaA([255u8, [51, 0][x as usize]])));
    folder.save(
        "deep-rgba.png",
        ImageBuffer::from_fn(2, 1, |x, _| Rgba([[65_535u16, 0, 0, 65_535], [0, 65_535, 0, 13_107]][x as usize])),
    );
    let mut indexed = png::Encoder::new(std::fs::File::create(folder.path("indexed.jpg")).unwrap(), 2, 1);
    indexed.set_color(png::ColorType::Indexed);
    indexed.set_depth(png::BitDepth::One);
    indexed.set_palette(&[255, 255, 255, 0, 0, 255][..]);
    indexed.set_trns(&[102][..]);
    indexed.write_header().unwrap().write_image_data(&[0b0100_0000]).unwrap();
    for (name, right) in [
        ("grey.png", [0.2, 1.0]),
        ("deep.png", [0.2, 1.0 / 65_535.0]),
        ("veiled.png", [0.2, 0.0]),
        ("deep-rgba.png", [0.2126, 0.7152 * 0.2]),
        // A PNG, whatever its name says.
        ("indexed.jpg", [0.4, 0.0722]),
    ] {
        assert_all_near(&folder.cells("2x1", &format!("image(\"{name}\")")), &right, 1e-7);
    }
    assert_all_near(
        &folder.cells("2x1", "image_color(\"indexed.jpg\")"),
        &[1.0, 1.0, 1.0, 0.4, 0.0, 0.0, 1.0, 1.0],
        1e-7,
    );
    for (orientation, size, white) in [(1, "3x2", 0), (3, "3x2", 5), (6, "2x3", 1), (8, "2x3", 4)] {
        folder.write("photo.jpg", jpeg(orientation));
        let right: Vec<f64> = (0..6).map(|cell| f64::from(cell == white)).collect();
        assert_all_near(&folder.cells(size, "image(\"photo.jpg\")"), &right, 0.01);
    }
}

#[test]
fn an_image_is_centred_stretched_or_cropped() {
    let folder = Folder::new();
    folder.save("a.png", grey(4, &[1, 2, 3, 4]));
    let levels = |size: &str, fit: &str| folder.cells(size, &format!("round(255 * image(\"a.png\"{fit}))"));
    assert_eq!(levels("4x3", ""), [[0.0; 4], [1.0, 2.0, 3.0, 4.0], [0.0; 4]].concat());
    assert_eq!(levels("6x1", ", fit: contain"), [0.0, 1.0, 2.0, 3.0, 4.0, 0.0]);
    assert_eq!(levels("4x3", ", fit: stretch"), [1.0, 2.0, 3.0, 4.0].repeat(3));
    assert_eq!(levels("4x2", ", fit: cover"), [2.0, 2.0, 3.0, 3.0].repeat(2));
}

#[test]
fn a_maze_stays_crisp_in_cells_sensors_and_pictures() {
    let (folder, mut dice) = (Folder::new(), Dice(1));
    let walls: Vec<u8> = (0..35).map(|_| dice.pick(&[0, 255])).collect();
    folder.save("maze.png", grey(7, &walls));
    let wall =
        |x: f64, y: f64| if (3.0..24.0).contains(&x) { walls[y as usize / 3 * 7 + x as usize / 3 - 1] } else { 0 };
    let right: Vec<u8> = (0..27 * 15).map(|cell| wall(f64::from(cell % 27), f64::from(cell / 27))).collect();
    for substrate in ["", "substrate s { start: image(\"./maze.png\") }"] {
        let scenario = folder.compile(&format!(
            "world {{ size: 27x15; edges: bounce }}; {substrate}
             species p {{ count: 300; heading: 0; var ahead = 0; ahead = sense(image_color(\"maze.png\").g, 4, 0) }}
             render {{ draw image(\"maze.png\"), levels: 0..1, palette: [#000, #fff] }}"
        ));
        assert_eq!(scenario.inputs().len(), 1);
        let state = agreed(&scenario, 1, &engines());
        for ([x, y], ahead) in state.positions("p").into_iter().zip(state.column("p", "ahead")) {
            assert_eq!(ahead * 255.0, f64::from(wall(x + 4.0, y)));
        }
        if !substrate.is_empty() {
            assert_eq!(state.cells("s"), right.iter().map(|&it| f64::from(it / 255)).collect::<Vec<_>>());
        }
        assert_eq!(painted(&scenario, 0, &engines()).pixels.iter().map(|it| it[0]).collect::<Vec<_>>(), right);
    }
}

#[test]
fn a_shrunken_image_is_averaged() {
    let folder = Folder::new();
    folder.save("checks.png", GrayImage::from_fn(600, 600, |x, y| Luma([255 * ((x + y) % 2) as u8])));
    assert_all_near(&folder.cells("7x7", "image(\"checks.png\")"), &[0.5; 49], 1e-3);
    let drawn =
        folder.compile("render { size: 20x20; draw image(\"checks.png\"), levels: 0..1, palette: [#000, #fff] }");
    assert!(painted(&drawn, 0, &[oracle()]).pixels.iter().all(|pixel| pixel[0].abs_diff(128) <= 1));
    folder.save("three.png", grey(3, &[255, 0, 51]));
    assert_all_near(&folder.cells("2x1", "image(\"three.png\")"), &[2.0 / 3.0, 0.4 / 3.0], 1e-7);
    // The colour of what is transparent must not bleed into its neighbours.
    folder.save("half.png", RgbaImage::from_fn(2, 2, |x, _| Rgba([[255, 0, 0, 255], [0, 255, 0, 0]][x as usize])));
    assert_all_near(&folder.cells("1x1", "image_color(\"half.png\")"), &[1.0, 0.0, 0.0, 0.5], 0.002);
}

#[test]
fn points_land_in_proportion_to_brightness_or_opacity() {
    let folder = Folder::new();
    let levels = [0, 20, 255, 100, 0, 135];
    folder.save("bright.png", grey(3, &levels));
    folder.save("opaque.png", RgbaImage::from_fn(3, 2, |x, y| Rgba([0, 0, 0, levels[(3 * y + x) as usize]])));
    let scenario = folder.compile(
        "world { size: 3x4 }
         param spot = in_image(\"bright.png\")
         species bright { count: 10_000; position: in_image(\"bright.png\") }
         species opaque { count: 10_000; position = in_image(\"opaque.png\") }
         measure under_spot = sample(image(\"bright.png\"), spot)",
    );
    let state = agreed(&scenario, 1, &engines());
    assert!(state.get("under_spot") > 0.0);
    for species in ["bright", "opaque"] {
        let points = state.positions(species);
        for (pixel, level) in levels.into_iter().enumerate() {
            let hits =
                points.iter().filter(|it| [it[0] as usize, it[1] as usize] == [pixel % 3, pixel / 3 + 1]).count();
            assert_binomial(hits as f64, 10_000.0, f64::from(level) / 510.0);
        }
        assert_mean(points.iter().map(|it| (it[0].fract() - 0.5).powi(2)), 1.0 / 12.0);
    }
}

#[test]
fn red_in_a_stamp_adds_and_green_removes() {
    let folder = Folder::new();
    let pixels = [[0, 255, 0, 255], [255, 255, 255, 255], [255, 0, 9, 102]];
    folder.save("stamp.png", RgbaImage::from_fn(3, 1, |x, _| Rgba(pixels[x as usize])));
    let scenario = folder.compile(
        "world { size: 1x5 }; substrate s { }
         species p { count: 1; position: center; heading: 90deg; deposit s, 5, stamp: \"stamp.png\" }",
    );
    assert_all_near(&agreed(&scenario, 1, &engines()).cells("s"), &[0.0, -5.0, 0.0, 2.0, 0.0], 1e-6);
}

#[test]
fn a_faulty_image_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.save("black.png", GrayImage::new(40, 40));
    folder.assert_refuses("in_image(\"black.png\")", "all that shows of black.png is black");
    folder.save("clear.png", RgbaImage::new(4, 4));
    folder.assert_refuses("in_image(\"clear.png\")", "is transparent");
    for (bytes, format) in [(std::fs::read(folder.path("black.png")).unwrap(), "PNG"), (jpeg(1), "JPEG")] {
        for kept in [12, bytes.len() / 2, bytes.len() - 20] {
            folder.write("cut", &bytes[..kept]);
            folder.assert_refuses("image(\"cut\")", &format!("the {format} data is damaged or cut short"));
        }
    }
    folder.write("moving.gif", "GIF89a");
    folder.assert_refuses("image(\"moving.gif\")", "it is a GIF file; save it as PNG or JPEG");
    // It has next to no pixels, so only a check of the header can say this.
    let huge = png::Encoder::new(std::fs::File::create(folder.path("huge.png")).unwrap(), 60_000, 50_000);
    huge.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    folder.assert_refuses("image(\"huge.png\")", "it is 60000x50000, and the limit is 134217728 pixels");
}

#[test]
fn a_pattern_is_read_however_it_was_saved() {
    let folder = Folder::new();
    let glider = [[0.0; 5], [0.0, 0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0, 0.0], [0.0, 1.0, 1.0, 1.0, 0.0], [0.0; 5]];
    for text in [
        "#N Glider\n#C x = 9\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\nFound by Richard Guy.",
        "\u{feff}#C saved on Windows\r\n\r\nx=3,y=3,rule=B3/S23:T20,20\r\nbo$2\r\nbo$ 3o\r\n",
        "x = 0, y = 0\rbo$\r#C a remark\r2bo$3o!",
        "bo$2bo$3o!",
        "x = 3, y = 3, rule = LifeHistory\n.A$2.A$3A!",
    ] {
        folder.write("a.rle", text);
        assert_eq!(folder.cells("5x5", "pattern(\"a.rle\")"), glider.concat(), "{text}");
    }
    folder.write("a.rle", "x = 3, y = 3\nB2pA2$X.yO!");
    assert_eq!(folder.cells("3x3", "pattern(\"a.rle\")"), [2.0, 25.0, 25.0, 0.0, 0.0, 0.0, 24.0, 0.0, 255.0]);
    for (text, words) in [
        ("x = 3, y = 1\n\nbo?!", "line 3 has `?`"),
        ("x = three, y = 1\no!", "line 1 is not a header"),
        ("x = 3, y = 1\nbo12", "cut short"),
        ("x = 3, y = 1\n99999999999999999999o!", "passes 2000000000 cells"),
        ("!Name: Glider\n.O.\n..O\nOOO\n", "it is not RLE"),
        ("", "it is not RLE"),
    ] {
        folder.write("a.rle", text);
        folder.assert_refuses("pattern(\"a.rle\")", words);
    }
}

#[test]
fn a_pattern_larger_than_the_world_shows_its_middle_with_a_warning() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 2000000000, y = 1000001\no500000$999999999bobo5b7o!");
    let scenario = folder.compile("world { size: 3x3 }; substrate s { start: pattern(\"a.rle\") }");
    assert!(scenario.warnings()[0].message().contains("cuts off 8 of its live cells"));
    assert_eq!(agreed(&scenario, 0, &engines()).cells("s"), [0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
}
