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

/// As much of the start of a text as fits in `room`.
pub fn fitted(font: &TextStyle, text: &str, room: i32) -> String {
    let fits = |text: &str| width(font, text) <= room;
    if fits(text) {
        return text.into();
    }
    let starts = text.char_indices().map(|(end, _)| format!("{}…", &text[..end]));
    starts.take_while(|start| fits(start)).last().unwrap_or_default()
}
