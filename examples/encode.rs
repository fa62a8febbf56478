//! Encodes frames that come from elsewhere, with no simulation: raw RGBA bytes in, any of the formats out.
//!
//! Run it with `cargo run --release --example encode -- frames.rgba 800 600 out.gif`.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use morphogen::{Clip, Encoder, Existing, Frame};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, width, height, output] = &arguments[..] else {
        return Err("usage: encode FRAMES.rgba WIDTH HEIGHT OUTPUT".into());
    };
    let (mut input, width, height): (File, u32, u32) = (File::open(input)?, width.parse()?, height.parse()?);
    let area = width as usize * height as usize;
    let clip = Clip::new(width, height, (input.metadata()?.len() / (4 * area.max(1) as u64)).try_into()?);
    let mut encoder = Encoder::create(Path::new(output), &clip)?;
    for number in 0..clip.frames {
        let mut pixels = vec![[0; 4]; area];
        input.read_exact(pixels.as_flattened_mut())?;
        if encoder.wants(number) {
            encoder.push(Frame { width, height, pixels, deep: Vec::new() })?;
        }
    }
    Ok(encoder.finish(Existing::Replace)?)
}
