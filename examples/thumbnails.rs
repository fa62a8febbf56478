//! Renders the last frame of each scenario to a thumbnail for `docs/gallery.md`.
//!
//! Run it with `cargo run --release --example thumbnails`. Add names, such as `boids coral`, to make only those.

use std::error::Error;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::{FilterType, resize};
use image::{DynamicImage, RgbImage};
use morphogen::{Encoder, Engine, Existing, Scenario, Settings, Simulation};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WIDTH: u32 = 280;
const MOST_BYTES: usize = 30_000;
const GAMMA: f32 = 2.2;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (scenarios, gallery) = (root.join("scenarios"), root.join("docs/images/gallery"));
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    if names.is_empty() {
        for entry in std::fs::read_dir(&scenarios)? {
            names.extend(entry?.file_name().to_string_lossy().strip_suffix(".rd").map(String::from));
        }
        names.sort();
    }

    std::fs::create_dir_all(&gallery)?;
    for name in names {
        let frame = last_frame(&scenarios.join(format!("{name}.rd"))).map_err(|error| format!("{name}: {error}"))?;
        let jpeg = compress(&shrink(&frame))?;
        std::fs::write(gallery.join(format!("{name}.jpg")), &jpeg)?;
        println!("{name}.jpg: {} kB", jpeg.len() / 1000);
    }
    Ok(())
}

/// Goes by way of a PNG, so that exposure and afterglow have seen the earlier frames, as they have in the animation.
fn last_frame(path: &Path) -> Result<DynamicImage> {
    let scenario = Scenario::load(path, &Settings::default())?;
    let folder = tempfile::tempdir()?;
    let still = folder.path().join("last.png");
    let mut encoder = Encoder::create(&still, &scenario.clip())?;
    Simulation::new(&scenario, &Engine::default())?.render(&mut encoder, |_| Ok(()))?;
    encoder.finish(Existing::Replace)?;
    Ok(image::open(still)?)
}

/// Averages light and not sRGB codes, which would dim small dots and thin lines.
fn shrink(frame: &DynamicImage) -> RgbImage {
    let mut light = frame.to_rgb32f();
    light.iter_mut().for_each(|channel| *channel = channel.powf(GAMMA));
    let height = (WIDTH * frame.height()).div_ceil(frame.width());
    let mut small = resize(&light, WIDTH, height, FilterType::Triangle);
    small.iter_mut().for_each(|channel| *channel = channel.powf(GAMMA.recip()));
    DynamicImage::from(small).into_rgb8()
}

/// The best JPEG that fits in `MOST_BYTES`, or failing that the smallest that is worth looking at.
fn compress(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut jpeg = Vec::new();
    for quality in (40..=92).rev().step_by(4) {
        jpeg.clear();
        JpegEncoder::new_with_quality(&mut jpeg, quality).encode_image(picture)?;
        if jpeg.len() <= MOST_BYTES {
            break;
        }
    }
    Ok(jpeg)
}
