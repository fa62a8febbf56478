//! A PNG or JPEG file, upright, as pixels of 16-bit sRGB and alpha.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

/// The most pixels in an image, and the most cells that are kept of a pattern.
pub const MOST_PIXELS: u64 = 1 << 27;
const MOST_ALONG: u32 = 65_536;
/// A channel at full strength.
const FULL: f64 = 65_535.0;

/// Red, green and blue, each times alpha, and then alpha. All run from 0 to 1, and they may be averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tint(pub [f64; 4]);

impl Tint {
    /// Rec. 709 luma, times alpha.
    pub fn brightness(self) -> f64 {
        let [r, g, b, _] = self.0;
        // In this form a grey keeps its exact value.
        g + 0.2126 * (r - g) + 0.0722 * (b - g)
    }

    /// The colour as 8-bit RGBA, with red in the low byte. What is wholly transparent is black.
    pub fn packed(self) -> u32 {
        let [r, g, b, alpha] = self.0;
        let straight = if alpha > 0.0 { [r / alpha, g / alpha, b / alpha, alpha] } else { [0.0; 4] };
        u32::from_le_bytes(straight.map(|channel| (channel * 255.0 + 0.5) as u8))
    }
}

/// A decoded image.
pub struct Raster(DynamicImage);

impl Raster {
    /// Reads a file, whose contents say what format it has. An error leaves the file's name to the caller.
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = super::read_bytes(path, super::MOST_BYTES, "an image")?;
        let format = image::guess_format(&bytes).map_err(|_| "it is not a PNG or JPEG file".to_owned())?;
        let name = format!("{format:?}").to_uppercase();
        let damaged = || format!("the {name} data is damaged or cut short");
        let describe = |error: ImageError| match error {
            _ if !format.reading_enabled() => format!("it is a {name} file; save it as PNG or JPEG"),
            ImageError::Limits(_) => format!("it is too large; the limit is {MOST_PIXELS} pixels"),
            ImageError::Unsupported(_) => format!("this kind of {name} is not supported; save it as a plain PNG"),
            _ => damaged(),
        };
        if format == ImageFormat::Jpeg && !jpeg_is_whole(&bytes) {
            return Err(damaged());
        }
        let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::default());
        limits.max_alloc = Some(8 * MOST_PIXELS);
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(describe)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MOST_ALONG || !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            return Err(format!(
                "it is {width}x{height}, and the limit is {MOST_PIXELS} pixels and {MOST_ALONG} a side"
            ));
        }
        let orientation = decoder.orientation().map_err(describe)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(describe)?;
        image.apply_orientation(orientation);
        Ok(Self(image))
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.0.width(), self.0.height()]
    }

    /// The pixels of row `y`. Rows are widened one at a time, so that a large image is never held twice.
    pub fn row(&self, y: u32) -> Vec<Tint> {
        let (color, width) = (self.0.color(), self.0.width() as usize);
        let (step, channels) = (usize::from(color.bytes_per_pixel()), usize::from(color.channel_count()));
        let tint = |pixel: &[u8]| {
            let channel = |at: usize| match step / channels {
                1 => f64::from(u16::from(pixel[at]) * 257),
                _ => f64::from(u16::from_ne_bytes([pixel[2 * at], pixel[2 * at + 1]])),
            };
            let alpha = if color.has_alpha() { channel(channels - 1) / FULL } else { 1.0 };
            let [r, g, b] = if color.has_color() { [0, 1, 2] } else { [0; 3] }.map(|at| channel(at) / FULL * alpha);
            Tint([r, g, b, alpha])
        };
        self.0.as_bytes()[y as usize * width * step..][..width * step].chunks(step).map(tint).collect()
    }

    /// Whether any pixel is less than opaque.
    pub fn has_transparency(&self) -> bool {
        self.0.color().has_alpha() && (0..self.0.height()).any(|y| self.row(y).iter().any(|tint| tint.0[3] < 1.0))
    }
}

/// Whether a JPEG has its end marker. The decoder would fill what is missing with grey, and say nothing.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    // The segments of metadata are skipped, since a thumbnail in one has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xff, 0xe0..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}
