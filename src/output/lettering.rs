//! The font of plots and contact sheets.

use std::sync::Once;

use plotters::prelude::*;

/// Plotters keeps one table of fonts for the whole program, so this name is ours alone.
const FONT: &str = "morphogen";

pub fn font(size: i32, color: RGBColor) -> TextStyle<'static> {
    static REGISTER: Once = Once::new();
    // If the font were refused, drawing with it would say so.
    REGISTER.call_once(|| _ = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()));
    (FONT, size).into_font().color(&color)
}

pub fn width(font: &TextStyle, text: &str) -> i32 {
    font.font.box_size(text).map_or(0, |(width, _)| width as i32)
}

/// A long text loses its middle, since members of a family and values of a param differ at the end.
pub fn shortened(text: &str, most: usize) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    if letters.len() > most.max(2) {
        letters.splice(most.max(2) / 2 - 1..letters.len() - most.div_ceil(2), ['…']);
    }
    letters.into_iter().collect()
}

/// As much of a text as fits in `room`.
pub fn fitted(font: &TextStyle, text: &str, room: i32) -> String {
    let most = text.chars().count().min((room / width(font, "ii").max(1)) as usize * 2);
    let mut shorter = (2..=most).rev().map(|most| shortened(text, most));
    shorter.find(|text| width(font, text) <= room).unwrap_or_else(|| shortened(text, 2))
}
