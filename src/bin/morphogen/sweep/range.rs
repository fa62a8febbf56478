//! Values between two ends, rounded so that labels and commands are short.

use morphogen::{Constant, Error, Param};
use rand::Rng;

/// The share of its spacing that a value of a grid may be moved by, and the share of its range that a draw may.
const GRID_ROUNDING: f64 = 1e-5;
const DRAW_ROUNDING: f64 = 1e-4;

pub struct Range {
    pub name: String,
    ends: [Constant; 2],
    is_whole: bool,
}

impl Range {
    pub fn new(param: &Param, ends: [Constant; 2], is_whole: bool) -> Result<Self, Error> {
        let [low, high] = ends.map(|end| shaped(end, &param.value));
        if Constant::between(&low, &high, &mut || 0.0).is_none() {
            let help = format!("list the values, as in `--vary '{}={low},{high}'`", param.name);
            return Err(Error::Engine(format!("no values lie between `{low}` and `{high}`; {help}")));
        }
        Ok(Self { name: param.name.clone(), ends: [low, high], is_whole })
    }

    /// Evenly spaced values, of which the first and the last are the ends.
    pub fn grid(&self, count: usize) -> Vec<String> {
        let gaps = (count - 1) as f64;
        let value = |at: usize| match self.ends {
            [Constant::Number(low), Constant::Number(high)] if self.is_whole => {
                Constant::Number((low + (high - low) * at as f64 / gaps).round() + 0.0)
            }
            _ if at == 0 || at == count - 1 => self.ends[at.min(1)].clone(),
            _ => self.value(&mut || at as f64 / gaps, GRID_ROUNDING / gaps),
        };
        (0..count).map(|at| value(at).to_string()).collect()
    }

    pub fn draw(&self, generator: &mut impl Rng) -> String {
        // Only the generator's bits are promised to stay the same, and not what rand makes of them.
        let mut share = || (generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        match self.ends {
            [Constant::Number(a), Constant::Number(b)] if self.is_whole => {
                let (low, high) = (a.min(b).ceil(), a.max(b).floor());
                Constant::Number(low + (share() * (high - low + 1.0)).floor()).to_string()
            }
            _ => self.value(&mut share, DRAW_ROUNDING).to_string(),
        }
    }

    fn value(&self, share: &mut dyn FnMut() -> f64, rounding: f64) -> Constant {
        let [mut low, mut high] = self.ends.clone();
        let mut value = Constant::between(&low, &high, share).expect("the ends have been tried");
        if let Constant::Color(channels) = &mut value {
            channels.iter_mut().for_each(|channel| *channel = (*channel * 255.0).round() / 255.0);
            return value;
        }
        for (number, (low, high)) in
            numbers(&mut value).into_iter().zip(numbers(&mut low).into_iter().zip(numbers(&mut high)))
        {
            // Formatting gives the same digits on every machine, which a logarithm might not.
            let slack = format!("{:e}", (*high - *low).abs() * rounding);
            if let Some(decimals) = slack.split_once("e-").and_then(|(_, exponent)| exponent.parse::<usize>().ok()) {
                let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(*number);
                // Adding zero takes the sign off a zero.
                *number = rounded.clamp(low.min(*high), low.max(*high)) + 0.0;
            }
        }
        value
    }
}

/// An end in the shape of the param's value. That of a list may be one value, which holds for each item.
fn shaped(end: Constant, like: &Constant) -> Constant {
    match (end, like) {
        (end @ Constant::List(_), _) => end,
        (end, Constant::List(items)) => Constant::List(items.iter().map(|item| shaped(end.clone(), item)).collect()),
        (end, _) => end,
    }
}

fn numbers(constant: &mut Constant) -> Vec<&mut f64> {
    match constant {
        Constant::Number(number) | Constant::Angle(number) => vec![number],
        Constant::Vector(parts) => parts.iter_mut().collect(),
        Constant::Color(channels) => channels.iter_mut().collect(),
        Constant::List(items) => items.iter_mut().flat_map(numbers).collect(),
        Constant::Bool(_) | Constant::Other(_) => Vec::new(),
    }
}
