//! Tracks what a viewer shows, and turns each frame into a patch over it.

use std::ops::Range;

use super::lzw::Lzw;
use super::palette::{Rgb, rgb};
use super::quantiser::CLEAR;
use crate::output::Frame;

/// Colours are packed into words here so that the comparisons vectorise. No pixel packs to this one.
pub const NOTHING: u32 = u32::MAX;

pub fn pack([r, g, b]: Rgb) -> u32 {
    u32::from_le_bytes([r, g, b, 0])
}

pub fn unpack(colour: u32) -> Rgb {
    rgb(colour.to_le_bytes())
}

#[derive(Default)]
pub struct Screen {
    /// The last frame, as it was drawn.
    drawn: Vec<u32>,
    /// The last frame, as a viewer shows it.
    shown: Vec<u32>,
}

impl Screen {
    /// The last frame as it was drawn, and as it is shown.
    pub fn layers(&mut self, area: usize) -> (&mut [u32], &mut [u32]) {
        self.drawn.resize(area, NOTHING);
        self.shown.resize(area, NOTHING);
        (&mut self.drawn, &mut self.shown)
    }

    /// Empties the screen for a frame with transparency. A pixel that is less than half opaque then counts as drawn
    /// already, so it is never painted, and it takes the `background`, so it costs the palette nothing.
    pub fn wipe(&mut self, frame: &mut Frame, background @ [r, g, b]: Rgb) {
        let (drawn, shown) = self.layers(frame.pixels.len());
        shown.fill(NOTHING);
        for (pixel, drawn) in frame.pixels.iter_mut().zip(drawn) {
            (*pixel, *drawn) = if pixel[3] < 128 { ([r, g, b, 0], pack(background)) } else { (*pixel, NOTHING) };
        }
    }

    /// Moves on to `frame`. A pixel that was drawn the same stays the same, whatever has become of the palette.
    ///
    /// `dense` is the frame as indices into `table`, and `sparse` is memory to reuse.
    pub fn paint(&mut self, frame: &Frame, table: Vec<Rgb>, mut dense: Vec<u8>, mut sparse: Vec<u8>) -> Patch {
        let (width, area) = (frame.width as usize, frame.pixels.len());
        let (drawn, shown) = self.layers(area);
        let packed: [u32; 256] = std::array::from_fn(|index| table.get(index).copied().map_or(NOTHING, pack));

        sparse.resize(area, CLEAR);
        let mut colours = vec![NOTHING; width];
        for start in (0..area).step_by(width) {
            let row = start..start + width;
            let (pixels, dense) = (&frame.pixels[row.clone()], &mut dense[row.clone()]);
            for (&index, colour) in dense.iter().zip(&mut colours) {
                *colour = packed[usize::from(index)];
            }
            compare(pixels, &colours, &mut drawn[row.clone()], &mut shown[row.clone()], dense, &mut sparse[row]);
        }
        Patch { width, table, dense, sparse }
    }
}

/// Clears the indices of a row that must not, or need not, be painted.
// As arguments of a call, the slices are known not to overlap.
#[inline(never)]
fn compare(
    pixels: &[[u8; 4]],
    colours: &[u32],
    drawn: &mut [u32],
    shown: &mut [u32],
    dense: &mut [u8],
    sparse: &mut [u8],
) {
    let n = pixels.len();
    let (colours, drawn, shown) = (&colours[..n], &mut drawn[..n], &mut shown[..n]);
    let (dense, sparse) = (&mut dense[..n], &mut sparse[..n]);
    for x in 0..n {
        let (pixel, colour, index, before) =
            (u32::from_le_bytes(pixels[x]) & 0xff_ffff, colours[x], dense[x], shown[x]);
        let (still, same) = (pixel == drawn[x], colour == before);
        sparse[x] = if still | same { CLEAR } else { index };
        dense[x] = if still & !same { CLEAR } else { index };
        shown[x] = if still { before } else { colour };
        drawn[x] = pixel;
    }
}

/// Two ways to paint one frame over the last, with the same result.
pub struct Patch {
    width: usize,
    table: Vec<Rgb>,
    /// Clear only where it has to be. Best when most things move, since clear pixels would break up runs.
    pub dense: Vec<u8>,
    /// Clear wherever it can be.
    pub sparse: Vec<u8>,
}

/// The two ways are compared on this fraction of the rows.
const TRIAL_FRACTION: usize = 24;

impl Patch {
    /// Crops to what changed, and compresses whichever way does better on a sample of the rows.
    pub fn compress(&self, lzw: &mut Lzw) -> gif::Frame<'static> {
        let (columns, rows) = changed(&self.sparse, self.width);
        let mut compress = |indices: &[u8], step| {
            let rows = indices.chunks(self.width).take(rows.end).skip(rows.start).step_by(step);
            lzw.compress(rows.map(|row| &row[columns.clone()]), self.table.len())
        };
        let dense_wins = compress(&self.dense, TRIAL_FRACTION).len() < compress(&self.sparse, TRIAL_FRACTION).len();
        let codes = compress(if dense_wins { &self.dense } else { &self.sparse }, 1);
        framed(columns, rows, &self.table, codes)
    }
}

/// The columns and rows that hold every index that paints. A frame cannot be empty, so no change gives one pixel.
pub fn changed(indices: &[u8], width: usize) -> (Range<usize>, Range<usize>) {
    let spans = indices.chunks(width).enumerate().filter_map(|(y, row)| {
        let painted = |&index: &u8| index != CLEAR;
        Some((row.iter().position(painted)?..row.iter().rposition(painted)? + 1, y..y + 1))
    });
    spans
        .reduce(|(a, top), (b, bottom)| (a.start.min(b.start)..a.end.max(b.end), top.start..bottom.end))
        .unwrap_or((0..1, 0..1))
}

/// A frame that paints a part of the screen with compressed indices.
pub fn framed(columns: Range<usize>, rows: Range<usize>, table: &[Rgb], codes: Vec<u8>) -> gif::Frame<'static> {
    gif::Frame {
        transparent: Some(CLEAR),
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        palette: Some(table.as_flattened().to_vec()),
        buffer: codes.into(),
        ..Default::default()
    }
}
