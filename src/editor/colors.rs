//! The colours that a text spells out, for swatches and pickers.

use std::ops::Range;

use csscolorparser::Color;

use super::document::{Document, Part};
use super::vocabulary::{Kind, Origin};
use crate::syntax::ast::ExprKind;
use crate::syntax::parse_expression;

/// No `rgb` or `hsl` of plain numbers has more tokens.
const LONGEST_CALL: usize = 32;

impl Document<'_> {
    /// Each colour in hex, by name, or as `rgb` or `hsl` of plain numbers: its sRGB and alpha, from 0 to 1.
    pub fn colors(&self) -> Vec<(Range<usize>, [f32; 4])> {
        (0..self.tokens.len()).filter_map(|at| self.color(at)).collect()
    }

    fn color(&self, at: usize) -> Option<(Range<usize>, [f32; 4])> {
        let (word, start) = (self.word(at), self.tokens[at].start);
        let last = match (word, self.part(at)) {
            ("#", _) => at + 1,
            ("rgb" | "hsl", Some(Part::Callee)) if matches!(self.meaning(at)?.origin, Origin::Callable(_)) => {
                (at..at + LONGEST_CALL).find(|&closer| self.word(closer) == ")")?
            }
            (_, Some(Part::Value)) if self.meaning(at)?.kind == Kind::Color => at,
            _ => return None,
        };
        let range = start..self.tokens.get(last)?.range().end;
        let color = match word {
            "rgb" | "hsl" => called(&self.text[range.clone()])?,
            _ => csscolorparser::parse(&self.text[range.clone()]).ok()?,
        };
        Some((range, color.clamp().to_array()))
    }
}

fn called(text: &str) -> Option<Color> {
    let ExprKind::Call(call) = parse_expression(text, 0).ok()?.kind else { return None };
    let is_hsl = call.name.text == "hsl";
    let channels = call.arguments.iter().enumerate().map(|(at, argument)| match argument.value.kind {
        _ if argument.label.is_some() => None,
        ExprKind::Angle(degrees) if is_hsl && at == 0 => Some(degrees as f32),
        ExprKind::Number(value) if !is_hsl || at > 0 || value == 0.0 => Some(value as f32),
        _ => None,
    });
    let make = if is_hsl { Color::from_hsla } else { Color::new };
    match channels.collect::<Option<Vec<f32>>>()?[..] {
        [a, b, c] => Some(make(a, b, c, 1.0)),
        [a, b, c, alpha] => Some(make(a, b, c, alpha)),
        _ => None,
    }
}

/// A colour in hex, as `rgb` and as `hsl`. The form that is already `written` comes first.
pub fn color_spellings([r, g, b, alpha]: [f32; 4], written: &str) -> Vec<String> {
    let color = Color::new(r, g, b, alpha).clamp();
    let round = |value: f32, scale: f32| (value * scale).round() / scale;
    let list = |values: &[f32]| {
        let alpha = Some(&color.a).filter(|&&alpha| round(alpha, 1000.0) < 1.0);
        values.iter().chain(alpha).map(|&value| round(value, 1000.0).to_string()).collect::<Vec<_>>().join(", ")
    };
    let [hue, saturation, lightness, _] = color.to_hsla();
    // A grey has no hue.
    let hue = if hue.is_nan() { 0.0 } else { round(hue, 10.0) };
    let mut spellings = vec![
        color.to_css_hex().to_string(),
        format!("rgb({})", list(&[color.r, color.g, color.b])),
        format!("hsl({hue}deg, {})", list(&[saturation, lightness])),
    ];
    spellings.sort_by_key(|spelling| !written.starts_with(&spelling[..3]));
    spellings
}
