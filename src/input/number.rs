//! Numbers with a decimal point or a decimal comma.
//!
//! `1,234` is either a little over one or over a thousand. It is read only when another cell settles which.

use std::borrow::Cow;

const MARKS: [char; 2] = ['.', ','];
/// What is put between thousands, other than the two marks.
const GROUPERS: [char; 7] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’', '_'];

/// What a file shows of how it uses the point, and of how it uses the comma.
#[derive(Debug)]
pub struct Marks {
    uses: [Use; 2],
    /// Semicolons come from places where a point may separate thousands.
    doubt_points: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Never,
    /// Only where it could separate thousands.
    Unclear,
    Decimal,
}

impl Marks {
    pub fn new(separator: u8) -> Self {
        Self { uses: [Use::Never; 2], doubt_points: separator == b';' }
    }

    /// Learns from a cell. All of them are observed before any is read.
    pub fn observe(&mut self, text: &str) {
        for (mark, seen) in MARKS.into_iter().zip(&mut self.uses) {
            if *seen != Use::Decimal && text.contains(mark) && parse(text).is_some() {
                *seen = if could_be_thousands(text) { Use::Unclear } else { Use::Decimal };
            }
        }
    }

    /// The number in `text`, or the end of a sentence that says what is wrong with it.
    pub fn read(&self, text: &str) -> Result<f64, String> {
        let Some(number) = parse(text) else {
            return match ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)) {
                Some(truth) => Ok(truth as f64),
                None if parse(&text.replace(MARKS, "").replace(GROUPERS, "")).is_some() => {
                    Err("is not a plain number; write it without thousands separators".into())
                }
                None => Err("is not a number".into()),
            };
        };
        if !number.is_finite() {
            return Err("is not a finite number".into());
        }
        let [points, commas] = self.uses;
        let (own, other, doubted) = match text.bytes().find(|byte| b".,".contains(byte)) {
            None => return Ok(number),
            Some(b'.') => (points, commas, self.doubt_points || commas != Use::Never),
            Some(_) => (commas, points, true),
        };
        if own == Use::Unclear && doubted {
            let (whole, decimal) =
                (text.replace(MARKS, ""), if other == Use::Decimal { swap_marks(text) } else { text.into() });
            Err(format!("is ambiguous; write `{whole}` for the whole number, or `{decimal}0` for the fraction"))
        } else if other == Use::Decimal {
            Err("is in a file that mixes decimal points and decimal commas; use one of them throughout".into())
        } else {
            Ok(number)
        }
    }
}

fn swap_marks(text: &str) -> String {
    if text.contains(',') { text.replace(',', ".") } else { text.replace('.', ",") }
}

/// Reads a number with at most one mark, taken as the decimal one.
pub fn parse(text: &str) -> Option<f64> {
    let plain = text.is_ascii() && !text.contains(',');
    let text: Cow<str> = if plain { text.into() } else { text.replace(',', ".").replace('−', "-").into() };
    text.parse().ok()
}

fn could_be_thousands(text: &str) -> bool {
    text.trim_start_matches(['+', '-', '−']).split_once(MARKS).is_some_and(|(head, tail)| {
        matches!((head.len(), tail.len()), (1..=3, 3))
            && !head.starts_with('0')
            && tail.bytes().all(|byte| byte.is_ascii_digit())
    })
}
