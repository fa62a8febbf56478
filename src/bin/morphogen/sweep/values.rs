//! How `--vary`, `--seeds` and `--shard` are spelt.

use std::str::FromStr;

use super::plan::MOST_RUNS;

/// One `--vary`.
#[derive(Clone, Debug, PartialEq)]
pub struct Vary {
    pub name: String,
    pub items: Vec<Item>,
    /// As it was typed.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// An expression.
    One(String),
    /// With no ends it is the declared range, and with no count it is drawn from.
    Range { ends: Option<[String; 2]>, count: Option<usize> },
}

impl Vary {
    pub fn is_drawn(&self) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Range { count: None, .. }))
    }
}

impl FromStr for Vary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_at(text.find(['=', ':']).unwrap_or(text.len()));
        let items = match values.strip_prefix('=') {
            Some(values) => split(values, ",").into_iter().map(item).collect::<Result<_, _>>()?,
            None => vec![Item::Range { ends: None, count: values.strip_prefix(':').map(count).transpose()? }],
        };
        let vary = Self { name: name.trim().into(), items, text: text.into() };
        if vary.name.is_empty() {
            Err("start with the name of a param, as in reach=5..20:4".into())
        } else if vary.is_drawn() && vary.items.len() > 1 {
            Err("a range in a list needs a number of values, as in 0,5..20:4".into())
        } else {
            Ok(vary)
        }
    }
}

fn item(text: &str) -> Result<Item, String> {
    let (values, count) = match split(text, ":")[..] {
        [values] => (values, None),
        [values, how_many] => (values, Some(count(how_many)?)),
        _ => return Err("write a range as a..b:n, for n values from a to b".into()),
    };
    match split(values, "..")[..] {
        [""] => Err("a value is missing".into()),
        [one] if count.is_none() => Ok(Item::One(one.into())),
        [low, high] if !low.is_empty() && !high.is_empty() && !high.starts_with('=') && !values.contains("...") => {
            Ok(Item::Range { ends: Some([low.into(), high.into()]), count })
        }
        _ => Err("write a range as a..b:n, for n values from a to b".into()),
    }
}

fn count(text: &str) -> Result<usize, String> {
    let count = whole(text).filter(|count| (2..=MOST_RUNS).contains(count));
    count.ok_or(format!("after `:` comes the number of values, from 2 to {MOST_RUNS}, and not the step between them"))
}

fn whole<T: FromStr>(text: &str) -> Option<T> {
    text.trim().replace('_', "").parse().ok()
}

/// The trimmed parts between those `mark`s that stand outside brackets and quotes.
fn split<'a>(text: &'a str, mark: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(mark) => {
                parts.push(text[start..at].trim());
                start = at + mark.len();
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

#[derive(Clone, Debug, PartialEq)]
pub struct Seeds {
    pub all: Vec<u64>,
    /// As it was typed.
    pub text: String,
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            let ends = whole::<u64>(first).zip(whole(last)).filter(|(first, last)| first <= last);
            let (first, last) = ends.ok_or("write whole numbers from 0 up, as in 1..8 or 3,5,9")?;
            if last - first >= (MOST_RUNS - all.len()) as u64 {
                return Err(format!("a sweep can have at most {MOST_RUNS} runs"));
            }
            all.extend(first..=last);
        }
        Ok(Self { all: super::axes::distinct(all), text: text.into() })
    }
}

/// Runs are dealt out in turn, so that a param which makes them slower weighs on all shards alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: usize,
    of: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, of: 1 };

    pub fn has(self, run: usize) -> bool {
        run % self.of == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').and_then(|(index, of)| whole(index).zip(whole(of))) {
            Some((index, of)) if index < of => Ok(Self { index, of }),
            _ => Err("write I/N with I below N; shards count from 0, so those of 4 are 0/4 to 3/4"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_count_only_outside_brackets_and_quotes() {
        let one = |text: &str| Item::One(text.into());
        let items = |text: &str| text.parse::<Vary>().unwrap().items;
        assert_eq!(items("m=[i for i in 0..3], [1, 2]"), [one("[i for i in 0..3]"), one("[1, 2]")]);
        assert_eq!(
            items(r#"f="../a,(b:.png",noise(p, scale: 2)"#),
            [one(r#""../a,(b:.png""#), one("noise(p, scale: 2)")]
        );
        let ends = Some(["(0, 1)".into(), "(-2, .5)".into()]);
        assert_eq!(items("v = 8x6, (0, 1)..(-2, .5) : 1_0"), [one("8x6"), Item::Range { ends, count: Some(10) }]);
        assert_eq!(items("é:3"), [Item::Range { ends: None, count: Some(3) }]);
    }
}
