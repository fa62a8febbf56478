//! Paints a frame in fewer bytes, by letting a pixel take a nearby colour if that makes an LZW string longer.
//!
//! The eye misses errors in texture and finds them on smooth ground, so a pixel's allowance follows the contrast
//! around it. The background and flat areas have none, and a pixel that stands still is left alone.

use super::lzw::Lzw;
use super::palette::{Rgb, distance, rgb};
use super::quantiser::CLEAR;
use super::screen::{NOTHING, Screen, changed, framed, pack, unpack};
use crate::output::Frame;

/// On smooth ground, the squared allowance is this many times smaller than the greatest.
const SMOOTH: u32 = 24;
/// A colour that covers one pixel in this many is a flat area, and not a step of a gradient.
const FLAT: usize = 16;
/// How many other entries a pixel may try.
const MOST_NEIGHBOURS: usize = 12;

/// Moves `screen` on to `frame`, with no channel off by more than `levels` as a root mean square.
pub fn paint(
    frame: &Frame,
    screen: &mut Screen,
    indices: &[u8],
    table: &[Rgb],
    levels: f64,
    lzw: &mut Lzw,
) -> gif::Frame<'static> {
    let (width, most) = (frame.width as usize, (3.0 * levels * levels) as u32);
    let (neighbours, allowances) = (neighbours(table, most), allowances(frame, indices, most, table[0]));
    let (drawn, shown) = screen.layers(frame.pixels.len());

    let mut painted = indices.to_vec();
    for (at, (&pixel, index)) in frame.pixels.iter().zip(&mut painted).enumerate() {
        let (pixel, colour) = (rgb(pixel), table[usize::from(*index)]);
        // An error that texture hid is mended once the texture has gone, or it would stay behind as a ghost.
        let is_near = || distance(unpack(shown[at]), pixel) <= distance(colour, pixel) + allowances[at];
        if shown[at] == pack(colour) || (drawn[at] == pack(pixel) && (shown[at] == NOTHING || is_near())) {
            *index = CLEAR;
        }
        drawn[at] = pack(pixel);
    }

    let (columns, rows) = changed(&painted, width);
    let (mut coder, mut string) = (lzw.begin(table.len()), None);
    for at in rows.clone().flat_map(|y| y * width + columns.start..y * width + columns.end) {
        let (own, allowance) = (indices[at], allowances[at]);
        let colour = table[usize::from(own)];
        // The first index that is near enough and `serves`.
        let choose = |serves: &dyn Fn(u8) -> bool| {
            if painted[at] == CLEAR {
                return [CLEAR, own].into_iter().find(|&it| serves(it) && (it == CLEAR || shown[at] == pack(colour)));
            }
            if shown[at] != NOTHING && distance(unpack(shown[at]), colour) <= allowance && serves(CLEAR) {
                return Some(CLEAR);
            }
            let near = neighbours[usize::from(own)].iter().take_while(|&&(gap, _)| gap <= allowance);
            near.map(|&(_, index)| index).chain([own]).find(|&index| serves(index))
        };
        let index = string.and_then(|code| choose(&|index| coder.knows(code, index)));
        let index = index.or_else(|| choose(&|_| true)).unwrap_or(own);
        string = Some(string.map_or(index.into(), |code| coder.extend(code, &[index])));
        if index != CLEAR {
            shown[at] = pack(table[usize::from(index)]);
        }
    }
    framed(columns, rows, table, coder.end(string))
}

/// For each index, the entries that may stand in for it, nearest first, with their squared distances.
///
/// They come from a thinned palette, since strings of fewer symbols recur more often.
fn neighbours(table: &[Rgb], most: u32) -> Vec<Vec<(u32, u8)>> {
    let mut thinned: Vec<(Rgb, u8)> = Vec::new();
    for (&colour, index) in table.iter().zip(0..=u8::MAX).skip(1) {
        if thinned.iter().all(|&(kept, _)| distance(kept, colour) > most * 5 / 8) {
            thinned.push((colour, index));
        }
    }
    let near = |&colour: &Rgb| {
        let mut near: Vec<_> = thinned.iter().map(|&(kept, index)| (distance(kept, colour), index)).collect();
        near.sort_unstable();
        near.truncate(MOST_NEIGHBOURS);
        near
    };
    table.iter().map(near).collect()
}

/// The squared distance by which each pixel may be off.
fn allowances(frame: &Frame, indices: &[u8], most: u32, background: Rgb) -> Vec<u32> {
    let (width, height) = (frame.width as usize, frame.height as usize);
    let row = |y: usize| &frame.pixels[y * width..][..width];
    let mut counts = [0; 256];
    indices.iter().for_each(|&index| counts[usize::from(index)] += 1);
    let is_common = counts.map(|count: usize| count * FLAT >= indices.len());
    let mut allowances = Vec::with_capacity(frame.pixels.len());
    for y in 0..height {
        let (above, here, below) = (row(y.saturating_sub(1)), row(y), row((y + 1).min(height - 1)));
        allowances.extend((0..width).map(|x| {
            let pixel = rgb(here[x]);
            let contrast = |a, b| distance(pixel, rgb(a)).max(distance(pixel, rgb(b)));
            let across = contrast(here[x.saturating_sub(1)], here[(x + 1).min(width - 1)]);
            let down = contrast(above[x], below[x]);
            // An edge has contrast one way only, and hides less than grain does.
            let hidden = (3 * across.min(down) + across.max(down)) / 2;
            let is_flat = across + down == 0 && is_common[usize::from(indices[y * width + x])];
            if pixel == background || is_flat { 0 } else { (most / SMOOTH + hidden).min(most) }
        }));
    }
    allowances
}
