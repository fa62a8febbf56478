//! The options that several commands share.

use std::path::Path;

use morphogen::{Backend, Engine, Settings, Simd};

use crate::job::MONITOR;
use crate::report;

/// What is simulated, and on what.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Simulation")]
pub struct SimulationOptions {
    /// Overrides a param; the value is an .rd expression. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<String>,
    /// Overrides the world's seed; `random` picks one and prints it
    #[arg(long, value_name = "N|random", value_parser = seed)]
    pub seed: Option<u64>,
    /// What runs it; each gives the same bits
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Threads to simulate and encode with [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// A cap on the CPU's instruction set
    #[arg(long, value_enum, default_value_t, hide_short_help = true)]
    pub simd: Simd,
    /// Uses the GPU adapter with this in its name
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub adapter: Option<String>,
}

impl SimulationOptions {
    /// `picture` with the params and the seed.
    pub fn settings(&self, picture: Settings) -> Settings {
        Settings { params: self.set.clone(), seed: self.seed, ..picture }
    }

    /// An engine that Ctrl-C interrupts.
    pub fn engine(&self) -> Engine {
        Engine {
            backend: self.backend,
            threads: self.threads.map(usize::from),
            simd: self.simd,
            adapter: self.adapter.clone(),
            planned_steps: None,
            monitor: MONITOR.clone(),
        }
    }
}

/// What replaces the properties of the `render` block.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// How many frames to render
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Steps before the first frame
    #[arg(long, value_name = "N")]
    pub skip: Option<u32>,
    /// Steps per frame
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub every: Option<u32>,
    /// Frames per second of playback
    #[arg(long, value_name = "N")]
    pub fps: Option<f64>,
    /// Bits a channel, in a PNG, a sequence or an APNG
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = ["8", "16"])]
    pub depth: String,
    /// Gives up as little as it can to fit a GIF or a video in this size, such as 8MB or 500k
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_bytes: Option<u64>,
}

impl PictureOptions {
    pub fn settings(&self) -> Settings {
        let &Self { frames, every, skip, fps, size, max_bytes, .. } = self;
        Settings { frames, every, skip, fps, size, deep: self.depth == "16", max_bytes, ..Settings::default() }
    }
}

/// The arguments that give these settings.
pub fn words(settings: &Settings) -> Vec<String> {
    let Settings { params, seed, frames, every, skip, fps, size, orbit: _, deep, max_bytes } = settings;
    let options = [
        ("--seed", seed.map(|it| it.to_string())),
        ("--frames", frames.map(|it| it.to_string())),
        ("--every", every.map(|it| it.to_string())),
        ("--skip", skip.map(|it| it.to_string())),
        ("--fps", fps.map(|it| it.to_string())),
        ("--size", size.map(|[width, height]| format!("{width}x{height}"))),
        ("--max-bytes", max_bytes.map(|it| it.to_string())),
        ("--depth", deep.then(|| "16".into())),
    ];
    let options = params.iter().map(|param| ("--set", Some(param.clone()))).chain(options);
    options.filter_map(|(option, value)| Some([option.into(), value?])).flatten().collect()
}

/// A path as an argument that cannot be taken for an option.
pub fn operand(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.starts_with('-') { format!("./{path}") } else { path.into() }
}

/// Words as a POSIX shell would read them back.
pub fn shell_line(words: impl IntoIterator<Item = String>) -> String {
    let words: Vec<String> = words.into_iter().collect();
    let line = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str));
    line.expect("only a zero byte could be refused")
}

pub fn setting(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("write it as name=value") }
}

pub fn seed(text: &str) -> Result<u64, &'static str> {
    if text != "random" {
        return text.replace('_', "").parse().map_err(|_| "a seed is a whole number from 0 up, or `random`");
    }
    // Short enough to copy by hand.
    let seed = rand::random_range(0..1_000_000_000);
    report::note(format_args!("seed {seed}"));
    Ok(seed)
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("write a width and a height in pixels, as in 800x600")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or("write a number of bytes, as in 8MB, 2.5MiB, 500k or 100000")
}
