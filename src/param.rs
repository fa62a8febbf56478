//! A scenario's params as plain values, for sliders and sweeps.

use std::fmt::{self, Display};

/// A `param`, with any override applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// What `--set` calls it.
    pub name: String,
    /// Its value in this scenario.
    pub value: Constant,
    /// The ends of `in lo..hi`, if it has that. Those of a list may be single values, which hold for each item.
    pub range: Option<[Constant; 2]>,
}

/// The value of a param. It displays as an `.rd` expression that has this value.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Exact if it is whole, and otherwise the shortest decimal for its `f32`.
    Number(f64),
    /// In degrees.
    Angle(f64),
    /// `true` or `false`.
    Bool(bool),
    /// A component for each axis.
    Vector(Vec<f64>),
    /// sRGB and alpha, each from 0 to 1.
    Color([f64; 4]),
    /// A matrix is a list of rows.
    List(Vec<Constant>),
    /// A path, a range, a species or a word such as `wrap`, as it would be written.
    Other(String),
}

impl Constant {
    /// A value from `lo` to `hi`, of which each number is the next `share` of the way. `None` if the two differ in
    /// shape, or hold anything but numbers.
    pub fn between(lo: &Self, hi: &Self, share: &mut dyn FnMut() -> f64) -> Option<Self> {
        let mut mix = |lo: &f64, hi: &f64| match lo + (hi - lo) * share() {
            whole if whole.fract() == 0.0 => whole,
            mixed => shortest(mixed as f32),
        };
        Some(match (lo, hi) {
            (Self::Number(lo), Self::Number(hi)) => Self::Number(mix(lo, hi)),
            (Self::Angle(lo), Self::Angle(hi) | Self::Number(hi @ 0.0)) | (Self::Number(lo @ 0.0), Self::Angle(hi)) => {
                Self::Angle(mix(lo, hi))
            }
            (Self::Vector(lo), Self::Vector(hi)) if lo.len() == hi.len() => {
                Self::Vector(lo.iter().zip(hi).map(|(lo, hi)| mix(lo, hi)).collect())
            }
            (Self::Color(lo), Self::Color(hi)) => Self::Color(std::array::from_fn(|at| mix(&lo[at], &hi[at]))),
            (Self::List(lo), Self::List(hi)) if lo.len() == hi.len() => {
                Self::List(lo.iter().zip(hi).map(|(lo, hi)| Self::between(lo, hi, share)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// The double with the same shortest decimal, so that 0.1 prints as 0.1.
pub(crate) fn shortest(float: f32) -> f64 {
    format!("{float:e}").parse().unwrap_or(f64::NAN)
}

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
            items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::Number(number) if *number != 0.0 && !(1e-6..1e16).contains(&number.abs()) => write!(f, "{number:e}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Angle(degrees) => write!(f, "{}deg", Self::Number(*degrees)),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Vector(parts) => write!(f, "({})", joined(parts.iter().copied().map(Self::Number))),
            Self::Color(channels) => {
                let channels = &channels[..if channels[3] == 1.0 { 3 } else { 4 }];
                let level = |channel: &f64| (channel * 255.0).round() as u8;
                if channels.iter().all(|channel| f32::from(level(channel)) / 255.0 == *channel as f32) {
                    write!(f, "#{}", channels.iter().map(|it| format!("{:02x}", level(it))).collect::<String>())
                } else {
                    write!(f, "rgb({})", joined(channels.iter().copied().map(Self::Number)))
                }
            }
            Self::List(items) => write!(f, "[{}]", joined(items)),
            Self::Other(written) => f.write_str(written),
        }
    }
}
