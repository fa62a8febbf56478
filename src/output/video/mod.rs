//! MP4 and WebM, as browsers play them: 4:2:0, with the colour space named and the index at the front.
//!
//! Frames are piped to ffmpeg, which keeps a steady quality. If the result passes [`Clip::max_bytes`], it is encoded
//! again in two passes, at the rate that fits.

mod ffmpeg;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use self::ffmpeg::Ffmpeg;
use super::{Clip, Compromise, Encoded, Frame, OutputError, Sink, StagedFile, Stop, over};

/// The pixels are sRGB. Left to itself, ffmpeg would convert with one matrix, and players undo that with another.
const COLOUR_FILTERS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,\
                              setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOUR_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

/// An encoder may overshoot its rate, so it is asked for less each time, this many times at most.
const ATTEMPTS: usize = 5;
/// Below this many bits a pixel there is no picture left, and x264 refuses to try.
const LEAST_BITS: f64 = 0.005;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    H264,
    Vp9,
}

impl Codec {
    fn encoder(self) -> &'static str {
        match self {
            Self::H264 => "libx264",
            Self::Vp9 => "libvpx-vp9",
        }
    }

    /// Checks that there is an ffmpeg to write it with.
    pub fn require(self, path: &Path) -> Result<(), OutputError> {
        // Asking takes longer than a small clip of a batch does, so a yes is remembered.
        static FOUND: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
        if !FOUND[self as usize].load(Ordering::Relaxed) {
            ffmpeg::require(self.encoder()).map_err(|cause| OutputError::Ffmpeg { path: path.into(), cause })?;
            FOUND[self as usize].store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

pub struct Video {
    file: StagedFile,
    clip: Clip,
    codec: Codec,
    pushed: u32,
    threads: usize,
    /// Started at the first frame, which is when the threads are known. It must end before its folder is removed.
    ffmpeg: Option<Ffmpeg>,
    scratch: TempDir,
}

impl Video {
    pub fn create(path: &Path, clip: &Clip, codec: Codec) -> Result<Self, OutputError> {
        let file = StagedFile::create(path)?;
        let scratch = file.scratch()?;
        fs::write(scratch.path().join("tags"), tags(clip)).map_err(|error| OutputError::io(path, error))?;
        codec.require(path)?;
        Ok(Self { file, clip: clip.clone(), codec, pushed: 0, threads: 1, ffmpeg: None, scratch })
    }

    fn failed(&self, cause: String) -> OutputError {
        OutputError::Ffmpeg { path: self.file.path().into(), cause }
    }

    /// H.264 cannot crop its 4:2:0 to an odd size. VP9 can.
    fn size(&self) -> [u32; 2] {
        [self.clip.width, self.clip.height].map(|side| side + if self.codec == Codec::H264 { side % 2 } else { 0 })
    }

    fn is_flattened(&self) -> bool {
        self.clip.is_transparent && self.codec == Codec::H264
    }

    /// Starts to encode `input` as the file `name`.
    fn start(&self, input: &str, quality: &str, name: &str) -> Result<Ffmpeg, OutputError> {
        let layout = if self.clip.is_transparent && !self.is_flattened() { "yuva420p" } else { "yuv420p" };
        let rest = match self.codec {
            Codec::H264 => "-preset medium -movflags +faststart -f mp4",
            Codec::Vp9 => "-deadline good -cpu-used 4 -row-mt 1 -f webm",
        };
        let arguments = format!(
            "{input} -f ffmetadata -i tags -map 0:v -map_metadata 1 -c:v {} -pix_fmt {layout} {COLOUR_TAGS} \
             -threads {} {quality} -fflags +bitexact {rest} {name}",
            self.codec.encoder(),
            self.threads,
        );
        Ffmpeg::start(self.scratch.path(), &arguments).map_err(|cause| self.failed(cause))
    }

    /// Waits for the file `name`, and gives its length.
    fn wait(&self, mut ffmpeg: Ffmpeg, name: &str, stop: Stop) -> Result<u64, OutputError> {
        while !ffmpeg.is_done() {
            stop()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        ffmpeg.wait().map_err(|cause| self.failed(cause))?;
        let length = fs::metadata(self.scratch.path().join(name)).map_or(0, |found| found.len());
        if length == 0 { Err(self.failed("ffmpeg wrote nothing".into())) } else { Ok(length) }
    }

    /// Encodes the file `best`, of `least` bytes, as a file `fitted` of at most `limit`. Gives the bits a second.
    fn fit(&self, limit: u64, mut least: u64, stop: Stop) -> Result<u64, OutputError> {
        let seconds = f64::from(self.pushed) / self.clip.fps;
        let pixels = f64::from(self.clip.width) * f64::from(self.clip.height) * self.clip.fps;
        let (mut rate, slowest) = (0.97 * 8.0 * limit as f64 / seconds, (LEAST_BITS * pixels).max(1000.0));
        // ffmpeg's own VP9 decoder drops alpha. The rate is stated because WebM rounds its times to milliseconds.
        let decoder = if self.codec == Codec::Vp9 { "-c:v libvpx-vp9" } else { "" };
        let input = format!("{decoder} -r {} -i best", self.clip.fps);
        for attempt in 0..ATTEMPTS {
            rate = rate.max(slowest);
            let pass = |pass| {
                self.wait(self.start(&input, &format!("-b:v {rate:.0} -pass {pass}"), "fitted")?, "fitted", stop)
            };
            if attempt == 0 {
                pass(1)?;
            }
            let length = match pass(2) {
                // x264 knows when a rate is out of its reach.
                Err(OutputError::Ffmpeg { cause, .. }) if cause.contains("bitrate is too low") => break,
                length => length?,
            };
            if length <= limit {
                return Ok((8.0 * length as f64 / seconds) as u64);
            }
            least = least.min(length);
            if rate <= slowest {
                break;
            }
            rate *= (0.97 * limit as f64 / length as f64).powi(attempt as i32 + 1);
        }
        Err(OutputError::TooLarge { path: self.file.path().into(), limit, least })
    }
}

impl Sink for Video {
    fn push(&mut self, mut frame: Frame) -> Result<(), OutputError> {
        let [width, height] = self.size();
        if self.ffmpeg.is_none() {
            self.threads = rayon::current_num_threads().min(16);
            let input = format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {} -i pipe:0", self.clip.fps);
            let quality = if self.codec == Codec::H264 { "-crf 17" } else { "-crf 22 -b:v 0" };
            self.ffmpeg = Some(self.start(&input, &format!("-vf {COLOUR_FILTERS} {quality}"), "best")?);
        }
        if self.is_flattened() {
            frame.pixels.iter_mut().for_each(|pixel| *pixel = over(*pixel, self.clip.background));
        }
        let pixels = padded(frame, width as usize, height as usize);
        self.pushed += 1;
        let fed = self.ffmpeg.as_mut().expect("it has been started").feed(pixels.as_flattened());
        fed.map_err(|cause| self.failed(cause))
    }

    fn close(mut self: Box<Self>, stop: Stop) -> Result<Encoded, OutputError> {
        let ffmpeg = self.ffmpeg.take().ok_or_else(|| self.failed("ffmpeg did not start".into()))?;
        let length = self.wait(ffmpeg, "best", &|| Ok(()))?;
        let limit = self.clip.max_bytes.filter(|&limit| length > limit);
        let rate = match limit.map(|limit| self.fit(limit, length, stop)).transpose() {
            Err(OutputError::Interrupted) => None,
            rate => rate?,
        };
        self.file.append(&self.scratch.path().join(if rate.is_some() { "fitted" } else { "best" }))?;
        let compromises = [
            (self.size() != [self.clip.width, self.clip.height]).then_some(Compromise::Padded(self.size())),
            self.is_flattened().then_some(Compromise::Flattened(self.clip.background)),
            limit.map(|_| rate.map_or(Compromise::Unfitted, Compromise::Bitrate)),
        ];
        Encoded::file(self.file, compromises.into_iter().flatten().collect())
    }
}

/// The recipe in ffmpeg's format for metadata.
fn tags(clip: &Clip) -> String {
    let escaped = |text: &String| {
        ["\\", "=", ";", "#", "\n", "\r"]
            .iter()
            .fold(text.clone(), |text, mark| text.replace(mark, &format!("\\{mark}")))
    };
    format!(";FFMETADATA1\ncomment={}\n", clip.recipe.as_ref().map(escaped).unwrap_or_default())
}

/// Repeats the last column and row, which shows less than a border would.
fn padded(frame: Frame, width: usize, height: usize) -> Vec<[u8; 4]> {
    if frame.pixels.len() == width * height {
        return frame.pixels;
    }
    let mut pixels = Vec::with_capacity(width * height);
    let rows = frame.pixels.chunks(frame.width as usize);
    for row in rows.clone().chain(rows.rev()).take(height) {
        pixels.extend(row.iter().chain(row.last()).take(width));
    }
    pixels
}
