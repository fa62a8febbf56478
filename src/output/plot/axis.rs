//! Ranges and their ticks. The axes of plotters overflow on huge values, and lose their ticks on tiny ones.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The least and greatest of some finite values. Collecting extents gives their union, which may be empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub fn at(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// Half the length, which unlike the whole cannot overflow.
    pub fn radius(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }
}

impl FromIterator<Self> for Extent {
    fn from_iter<I: IntoIterator<Item = Self>>(extents: I) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        extents.into_iter().fold(empty, |a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) })
    }
}

/// An axis whose coordinates are values divided by a power of ten, so that they are near 1.
#[derive(Clone)]
pub struct Axis {
    exponent: i32,
    unit: f64,
    range: Range<f64>,
    spacing: f64,
}

impl Axis {
    /// Covers `extent` and a `margin` of its length at each end, with about `ticks` ticks, on integers if `whole`.
    pub fn new(extent: Extent, margin: f64, ticks: i32, whole: bool) -> Self {
        let Extent { low, high } = if extent.low <= extent.high { extent } else { Extent::at(0.0) };
        let size = low.abs().max(high.abs());
        let exponent = if size == 0.0 { 0 } else { (size.log10().floor() as i32).max(-300) };
        let unit = 10f64.powi(exponent);
        let (mut low, mut high) = (low / unit, high / unit);
        // What varies only by rounding is drawn as the constant that it is.
        if high - low < 1e-9 {
            (low, high) = (if whole && low == 0.0 { 0.0 } else { low - 1.0 }, high + 1.0);
        }
        let rough = ((high - low) / f64::from(ticks)).max(if whole { 1.0 / unit } else { 0.0 });
        let power = 10f64.powf(rough.log10().floor());
        let spacing = power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power * 1.3 >= rough).unwrap_or(10.0);
        let margin = margin * (high - low);
        Self { exponent, unit, range: low - margin..high + margin, spacing }
    }

    pub fn coordinate(&self, value: f64) -> f64 {
        value / self.unit
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        let (first, last) = (self.range.start / self.spacing - 1e-6, self.range.end / self.spacing + 1e-6);
        (first.ceil() as i64..=last.floor() as i64).map(|tick| tick as f64 * self.spacing)
    }

    /// The text of a tick, with just the digits that tell it from its neighbours.
    pub fn label(&self, tick: f64) -> String {
        let decimals = |exponent: i32| (-((self.spacing * 1.01).log10().floor() as i32) - exponent).max(0) as usize;
        let text = match self.exponent {
            _ if tick == 0.0 => "0".into(),
            exponent @ -4..=6 => format!("{:.*}", decimals(exponent), tick * self.unit),
            exponent => format!("{tick:.*}e{exponent}", decimals(0)),
        };
        text.replace('-', "−")
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let part = (value - self.range.start) / (self.range.end - self.range.start);
        from + (part * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks().collect() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, tick: &f64) -> String {
        self.label(*tick)
    }
}
