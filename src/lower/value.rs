//! The values of the language, each held as nodes of the graph.

use std::rc::Rc;

use crate::ir::Varies;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, Graph, I, Val};
use crate::ir::word::{Float, Int, Mask};

/// Whole numbers up to this size are exact as floats.
pub const EXACT_IN_FLOAT: i64 = 1 << 24;

/// A species, by its place in the alphabet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpeciesId(pub usize);

#[derive(Clone, Debug)]
pub enum Value<'g> {
    Number(Number<'g>),
    /// In degrees, so that the angles people write are exact.
    Angle(F<'g>),
    Bool(B<'g>),
    Vector(Vec<F<'g>>),
    /// sRGB and alpha.
    Color(Vec<F<'g>>),
    List(List<'g>),
    Range(Rc<[Value<'g>; 2]>),
    Text(Rc<str>),
    /// A bare word with a fixed meaning, such as `wrap`.
    Word(&'static str),
    /// A species, a family, or one `member` of a family.
    Species {
        id: SpeciesId,
        member: Option<Number<'g>>,
    },
}

/// A float, with an integer twin when it is known to be whole.
#[derive(Clone, Copy, Debug)]
pub struct Number<'g> {
    pub float: F<'g>,
    pub whole: Option<Whole<'g>>,
    /// Its floor, when it is a quotient of whole numbers too large for floats.
    pub floor: Option<Whole<'g>>,
}

/// An integer from `lo` to `hi`. `word` holds it only if it [fits](Whole::fits).
#[derive(Clone, Copy, Debug)]
pub struct Whole<'g> {
    pub word: I<'g>,
    pub lo: i64,
    pub hi: i64,
}

#[derive(Clone, Debug)]
pub struct List<'g> {
    pub items: Rc<[Value<'g>]>,
    /// How many values it holds at every depth.
    pub weight: usize,
}

/// What an argument or property must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Angle,
    Bool,
    Vector,
    Color,
    List,
    Range,
    OneOf(&'static [&'static str]),
    Any,
    /// Left unevaluated, for the built-in to evaluate where it chooses.
    Syntax,
}

impl Type {
    pub fn describe(self) -> String {
        match self {
            Self::Number => "a number".into(),
            Self::Angle => "an angle".into(),
            Self::Bool => "true or false".into(),
            Self::Vector => "a vector".into(),
            Self::Color => "a colour".into(),
            Self::List => "a list".into(),
            Self::Range => "a range".into(),
            Self::OneOf(words) => crate::check::listed(words.iter().copied(), "or"),
            Self::Any | Self::Syntax => "a value".into(),
        }
    }
}

impl<'g> Whole<'g> {
    pub fn fits(self) -> bool {
        i64::from(i32::MIN) < self.lo && self.hi <= i64::from(i32::MAX)
    }

    /// Whether its float is exact.
    pub fn is_small(self) -> bool {
        -EXACT_IN_FLOAT <= self.lo && self.hi <= EXACT_IN_FLOAT
    }

    pub fn known(self) -> Option<i64> {
        (self.word.0.known().is_some() && self.lo == self.hi).then_some(self.lo)
    }

    pub fn number(self) -> Number<'g> {
        let float = self.word.to_float().assume(Bounds::between(self.lo as f32, self.hi as f32));
        Number { float, whole: Some(self), floor: None }
    }
}

impl<'g> Number<'g> {
    /// A constant, which keeps its exact value if it is whole.
    pub fn constant(graph: &'g Graph, value: f64, tuned: bool) -> Self {
        let make = |bits: u32| if tuned { graph.tuned(bits) } else { graph.literal(bits) };
        let exact = value as i64;
        let whole = (value.fract() == 0.0 && value.abs() <= 2f64.powi(53)).then(|| Whole {
            word: Int(make(exact as u32)),
            lo: exact,
            hi: exact,
        });
        Self { float: Float(make(Float::new(value as f32).0)), whole, floor: None }
    }

    /// Its value, as exactly as it is known, if it is a constant.
    pub fn known(self) -> Option<f64> {
        self.whole.and_then(Whole::known).map(|whole| whole as f64).or(self.float.known().map(f64::from))
    }

    pub fn is_tuned(self) -> bool {
        self.float.0.literal().is_none()
    }
}

impl<'g> From<F<'g>> for Number<'g> {
    fn from(float: F<'g>) -> Self {
        let exact = float.known().filter(|value| value.fract() == 0.0 && value.abs() <= EXACT_IN_FLOAT as f32);
        let whole = exact.map(|value| Whole { word: float.truncate(), lo: value as i64, hi: value as i64 });
        Self { float, whole, floor: None }
    }
}

impl<'g> From<F<'g>> for Value<'g> {
    fn from(float: F<'g>) -> Self {
        Self::Number(float.into())
    }
}

impl<'g> Value<'g> {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Rc<[Self]> = items.into_iter().collect();
        Self::List(List { weight: items.iter().map(Self::weight).sum::<usize>() + 1, items })
    }

    pub fn weight(&self) -> usize {
        if let Self::List(list) = self { list.weight } else { 1 }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(list) = self { Some(&list.items) } else { None }
    }

    pub fn number(&self) -> Option<Number<'g>> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Number(_) => Type::Number,
            Self::Angle(_) => Type::Angle,
            Self::Bool(_) => Type::Bool,
            Self::Vector(_) => Type::Vector,
            Self::Color(_) => Type::Color,
            Self::List(_) => Type::List,
            Self::Range(_) => Type::Range,
            Self::Text(_) | Self::Word(_) | Self::Species { .. } => Type::Any,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Bool(_) => "a condition".into(),
            Self::List(list) => format!("a list of {}", list.items.len()),
            Self::Text(_) => "text".into(),
            Self::Word(word) => format!("`{word}`"),
            Self::Species { .. } => "a species".into(),
            _ => self.ty().describe(),
        }
    }

    /// This value as an angle, if it is a literal zero and `other` is an angle.
    pub fn beside(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Number(zero), Self::Angle(_)) if zero.float.0.literal() == Some(0) => Self::Angle(zero.float),
            _ => self.clone(),
        }
    }

    /// The floats of a number, angle, vector or colour, or of a list of those.
    pub fn floats(&self) -> Option<Vec<F<'g>>> {
        match self {
            Self::Number(Number { float, .. }) | Self::Angle(float) => Some(vec![*float]),
            Self::Vector(parts) | Self::Color(parts) => Some(parts.clone()),
            Self::List(list) => Some(list.items.iter().map(Self::floats).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }

    /// The words that hold it.
    pub fn words(&self) -> Vec<Val<'g>> {
        let mut words = Vec::new();
        self.map_words(&mut |word, _| {
            words.push(word);
            word
        });
        words
    }

    /// Whether it is made of numbers and conditions only, so that it can be stored.
    pub fn is_data(&self) -> bool {
        match self {
            Self::List(list) => list.items.iter().all(Self::is_data),
            _ => !matches!(self.ty(), Type::Any | Type::Range),
        }
    }

    pub fn varies(&self) -> Varies {
        self.words().iter().map(|word| word.varies()).max().unwrap_or(Varies::Never)
    }

    /// The same shape with each word replaced. `change` is told whether the word is a float.
    pub fn map_words(&self, change: &mut dyn FnMut(Val<'g>, bool) -> Val<'g>) -> Self {
        let mut float = |value: F<'g>| Float(change(value.0, true));
        match self {
            Self::Number(number) => float(number.float).into(),
            Self::Angle(angle) => Self::Angle(float(*angle)),
            Self::Vector(parts) => Self::Vector(parts.iter().copied().map(float).collect()),
            Self::Color(parts) => Self::Color(parts.iter().copied().map(float).collect()),
            Self::Species { id, member } => Self::Species { id: *id, member: member.map(|it| float(it.float).into()) },
            Self::Bool(truth) => Self::Bool(Mask(change(truth.0, false))),
            Self::List(list) => Self::list(list.items.iter().map(|item| item.map_words(change))),
            Self::Range(ends) => Self::Range(Rc::new([ends[0].map_words(change), ends[1].map_words(change)])),
            Self::Text(_) | Self::Word(_) => self.clone(),
        }
    }

    /// The same shape with each float replaced.
    pub fn map(&self, mut change: impl FnMut(F<'g>) -> F<'g>) -> Self {
        self.map_words(&mut |word, is_float| if is_float { change(Float(word)).0 } else { word })
    }

    /// The same shape, holding stored words. Whatever is stored has been checked to be finite.
    pub fn holding(&self, mut word: impl FnMut(usize) -> Val<'g>) -> Self {
        let mut next = 0..;
        self.map_words(&mut |_, is_float| {
            let word = word(next.next().unwrap_or(0));
            if is_float { Float(word).assume(Bounds::FINITE).0 } else { word }
        })
    }

    /// A name for each of its words: `name` itself, or `name.x`, `name[0]` and so on.
    pub fn word_names(&self, name: &str) -> Vec<String> {
        match self {
            Self::Vector(parts) => "xyz".chars().take(parts.len()).map(|axis| format!("{name}.{axis}")).collect(),
            Self::Color(_) => "rgba".chars().map(|channel| format!("{name}.{channel}")).collect(),
            Self::List(list) => {
                list.items.iter().enumerate().flat_map(|(i, item)| item.word_names(&format!("{name}[{i}]"))).collect()
            }
            _ => vec![name.to_owned()],
        }
    }

    /// One value made from the matching words of several, or `None` if their shapes differ.
    pub fn merge(values: &[&Self], choose: &mut dyn FnMut(&[Val<'g>]) -> Val<'g>) -> Option<Self> {
        let model = *values.iter().find(|value| matches!(value, Self::Angle(_))).or(values.first())?;
        let values: Vec<Self> = values.iter().map(|value| value.beside(model)).collect();
        if values.iter().any(|value| value.ty() != model.ty()) {
            return None;
        }
        match model {
            Self::List(list) => {
                let rows: Vec<&[Self]> = values.iter().filter_map(Self::items).collect();
                rows.iter().all(|row| row.len() == list.items.len()).then_some(())?;
                let column = |i: usize| Self::merge(&rows.iter().map(|row| &row[i]).collect::<Vec<_>>(), choose);
                (0..list.items.len()).map(column).collect::<Option<Vec<_>>>().map(Self::list)
            }
            Self::Number(_) => {
                let numbers: Vec<Number> = values.iter().filter_map(Self::number).collect();
                Some(Self::Number(merge_numbers(&numbers, choose)))
            }
            Self::Species { id, .. } => {
                let member = |value: &Self| match value {
                    Self::Species { id: other, member } if other == id => *member,
                    _ => None,
                };
                let members: Vec<Number> = values.iter().map(member).collect::<Option<_>>()?;
                Some(Self::Species { id: *id, member: Some(merge_numbers(&members, choose)) })
            }
            Self::Text(_) | Self::Word(_) => None,
            _ => {
                let words: Vec<Vec<Val>> = values.iter().map(Self::words).collect();
                let mut columns = (0..words[0].len()).map(|i| words.iter().map(|row| row[i]).collect::<Vec<_>>());
                Some(model.map_words(&mut |word, _| columns.next().map_or(word, |column| choose(&column))))
            }
        }
    }

    /// `a` where `condition` holds and otherwise `b`, or `None` if their shapes differ.
    pub fn select(condition: B<'g>, a: &Self, b: &Self) -> Option<Self> {
        Self::merge(&[a, b], &mut |words| condition.select(Int(words[0]), Int(words[1])).0)
    }
}

fn merge_numbers<'g>(numbers: &[Number<'g>], choose: &mut dyn FnMut(&[Val<'g>]) -> Val<'g>) -> Number<'g> {
    let float = Float(choose(&numbers.iter().map(|number| number.float.0).collect::<Vec<_>>()));
    if let Some(same) = numbers.iter().find(|number| number.float == float) {
        return *same;
    }
    let wholes: Option<Vec<Whole>> = numbers.iter().map(|number| number.whole.filter(|it| it.fits())).collect();
    let Some(wholes) = wholes else { return float.into() };
    let word = Int(choose(&wholes.iter().map(|whole| whole.word.0).collect::<Vec<_>>()));
    let (lo, hi) = match word.0.known() {
        Some(bits) => (i64::from(bits as i32), i64::from(bits as i32)),
        None => wholes.iter().fold((i64::MAX, i64::MIN), |(lo, hi), whole| (lo.min(whole.lo), hi.max(whole.hi))),
    };
    Number { float, whole: Some(Whole { word, lo, hi }), floor: None }
}
