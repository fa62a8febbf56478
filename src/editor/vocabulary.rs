//! What the language itself offers.
//!
//! Rules, functions, properties and colours bring their help from the checker's tables. Only the help of keywords and
//! built-in names is written here.

use crate::check::{BlockKind, Property};
use crate::lower::builtins::{
    Builtin, FORCE, FUNCTIONS, Parameter, REACT, WALL, color_names, function, palette_names, verbs,
};
use crate::lower::{BUILT_IN, WORDS};
use crate::syntax::KEYWORDS;

/// What a stretch of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Such as `species` or `if`.
    Keyword,
    /// What a block takes before a colon.
    Property,
    /// The verb of a rule.
    Rule,
    /// What a rule or a function takes before a colon.
    Label,
    /// A function, built in or not.
    Function,
    /// A name that a `fn` or a `for` binds.
    Argument,
    /// A `param`.
    Param,
    /// A `let`, `var` or `measure`, or a part of a value.
    Variable,
    /// A species.
    Species,
    /// A substrate.
    Substrate,
    /// Such as `position` or `step`.
    BuiltIn,
    /// A word with a fixed meaning, such as `wrap`.
    Word,
    /// A named palette.
    Palette,
    /// A colour, by name or in hex.
    Color,
    /// A number, an angle or a size.
    Number,
    /// Text in quotes.
    Text,
    /// A comment.
    Comment,
}

/// Something that a word may stand for.
#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// The scenario declares it, at this token.
    Own(usize),
    Plain {
        usage: &'static str,
        help: &'static str,
    },
    Property(&'static Property),
    Callable(Callable),
    Label(Callable, &'static Parameter),
}

/// A rule, a function, or a declaration that takes arguments.
#[derive(Clone, Copy)]
pub struct Callable {
    pub parameters: &'static [Parameter],
    pub help: &'static str,
}

/// How each is written, starting with its name, and what it means.
type Glossary = &'static [(&'static str, &'static str)];

const CALLED: &[Builtin<()>] = &[REACT, FORCE, WALL];

const DECLARATIONS: Glossary = &[
    ("param name = value in lo..hi", "A constant that `--set` replaces. The range is optional"),
    ("let name = value", "A value that is worked out once a step"),
    ("var name = start, next: value", "A memory, which takes its `next:` as each step ends"),
    ("fn name(a, b) = value", "A function, inlined where it is called"),
    ("measure name = value", "A column of the statistics"),
    ("world { }", "The size, the edges, the seed, and what ends the run"),
    ("render { }", "The picture"),
    ("species name { }", "Particles. `name[n]` declares a family of `n`"),
    ("substrate name { }", "A grid of cells. `name[n]` declares a family of `n`"),
];

pub const STATEMENTS: Glossary = &[
    ("let name = value", "Names a value for the rules below"),
    ("var name = start", "Gives each particle a variable"),
    ("if condition { } else { }", "Runs rules only where a condition holds"),
];

pub const BEFORE_VALUES: Glossary = &[
    ("if condition then a else b", "One of two values. The untaken side has no effect"),
    ("not condition", "The opposite"),
    ("true", "The condition that always holds"),
    ("false", "The condition that never holds"),
];

pub const AFTER_VALUES: Glossary = &[
    ("and", "Whether both conditions hold"),
    ("or", "Whether either condition holds"),
    ("then", "What an `if` gives where its condition holds"),
    ("else", "What an `if` gives or does otherwise"),
    ("for name in items", "Makes a list, as in `[i * i for i in 0..n]`"),
    ("in", "The range of a `param`, or the items of a `for`"),
];

pub const NEXT: Glossary = &[("next: value", "What a `var` becomes as a step ends, from the state as it began")];
pub const NOTHING: Glossary = &[("nothing", "The empty side of a source or a decay")];

const NAMES: Glossary = &[
    ("step", "The steps completed: 0 during the first"),
    ("time", "`step * dt`"),
    ("dt", "The time that one step stands for"),
    ("progress", "0 up to the first frame, rising to 1 at the last"),
    ("size", "The world's size"),
    ("center", "The middle of the world"),
    ("pi", "π"),
    ("position", "Where the particle or the sensor is, or the centre of the cell"),
    ("heading", "The way that the particle faces"),
    ("velocity", "What the particle moves by when its rules end"),
    ("kind", "The member's index in its family"),
    ("index", "The particle's number, from 0, in starting values only"),
    ("blocked", "Whether the particle's latest move met an edge, a wall or a taken cell"),
    ("walls", "Whether this place is in a wall"),
    ("all", "Every species, or a range with no limit"),
];

/// The built-in names that are a particle's own. Rules may assign to all but the last.
pub const OF_PARTICLES: [&str; 4] = ["position", "heading", "velocity", "kind"];
pub const DRAWN: Glossary = &[("box", "The edges of a world with a depth")];
pub const NEIGHBOUR: Glossary = &[("other", "The neighbour, as in `other.velocity`")];
pub const REACTANTS: Glossary =
    &[("first", "The first reactant, as in `first.energy`"), ("second", "The second reactant, as in `second.energy`")];
pub const OF_PAIRS: Glossary = &[
    ("r", "How far apart the two particles are"),
    ("offset", "The vector to the other particle"),
    ("toward", "The vector of length 1 toward the other particle"),
];
pub const COMPONENTS: Glossary = &[
    ("x", "The part of a vector that runs to the right"),
    ("y", "The part of a vector that runs down"),
    ("z", "The third part of a vector, in a world with a depth"),
    ("r", "The red of a colour, from 0 to 1"),
    ("g", "The green of a colour, from 0 to 1"),
    ("b", "The blue of a colour, from 0 to 1"),
    ("a", "The alpha of a colour, from 0 to 1"),
];

pub fn glossed(glossary: Glossary, kind: Kind) -> impl Iterator<Item = Meaning<'static>> {
    glossary.iter().map(move |&(usage, help)| Meaning {
        name: usage.split([' ', ':']).next().unwrap_or(usage),
        kind,
        origin: Origin::Plain { usage, help },
    })
}

fn plain(name: &'static str, kind: Kind, help: &'static str) -> Meaning<'static> {
    Meaning { name, kind, origin: Origin::Plain { usage: name, help } }
}

fn callable<Lower>(&Builtin { name, parameters, help, .. }: &Builtin<Lower>, kind: Kind) -> Meaning<'static> {
    Meaning { name, kind, origin: Origin::Callable(Callable { parameters, help }) }
}

pub fn declarations() -> impl Iterator<Item = Meaning<'static>> {
    KEYWORDS.into_iter().map(|name| {
        let called = CALLED.iter().map(|it| callable(it, Kind::Keyword));
        let mut known = glossed(DECLARATIONS, Kind::Keyword).chain(called);
        known.find(|it| it.name == name).unwrap_or(plain(name, Kind::Keyword, ""))
    })
}

pub fn properties(block: BlockKind) -> impl Iterator<Item = Meaning<'static>> {
    block.properties().iter().map(|it| Meaning { name: it.name, kind: Kind::Property, origin: Origin::Property(it) })
}

pub fn rules(block: BlockKind) -> impl Iterator<Item = Meaning<'static>> {
    verbs(block).map(|verb| callable(verb, Kind::Rule))
}

pub fn functions() -> impl Iterator<Item = Meaning<'static>> {
    FUNCTIONS.iter().flat_map(|(_, functions)| *functions).map(|function| callable(function, Kind::Function))
}

/// How a rule, a function or a declaration with arguments is written.
pub fn usage(meaning: Meaning) -> Option<String> {
    let Origin::Callable(Callable { help, .. }) = meaning.origin else { return None };
    let mut verbs = BlockKind::ALL.into_iter().flat_map(verbs);
    match meaning.kind {
        Kind::Function => function(meaning.name).map(|it| it.usage(false)),
        // Two kinds of block may each have a rule of one name.
        Kind::Rule => verbs.find(|it| (it.name, it.help) == (meaning.name, help)).map(|it| it.usage(true)),
        _ => CALLED.iter().find(|it| it.name == meaning.name).map(|it| it.usage(true)),
    }
}

fn name(name: &'static str, kind: Kind) -> Meaning<'static> {
    plain(name, kind, NAMES.iter().find(|it| it.0 == name).map_or("", |it| it.1))
}

pub fn built_in(names: impl IntoIterator<Item = &'static str>) -> impl Iterator<Item = Meaning<'static>> {
    names.into_iter().map(|it| name(it, Kind::BuiltIn))
}

/// The words that `takes` accepts, each with the `help` of what takes them.
pub fn words(takes: impl Fn(&str) -> bool, help: &'static str) -> impl Iterator<Item = Meaning<'static>> {
    WORDS.into_iter().filter(move |word| takes(word)).map(move |word| plain(word, Kind::Word, help))
}

/// The names that have a value in any expression.
pub fn values() -> &'static [Meaning<'static>] {
    static VALUES: std::sync::LazyLock<Vec<Meaning>> = std::sync::LazyLock::new(|| {
        let palettes = palette_names().map(|name| plain(name, Kind::Palette, "A palette: a list of colours"));
        let mut colors: Vec<_> = color_names().skip(palette_names().count()).chain(["transparent"]).collect();
        colors.sort_unstable();
        colors.dedup();
        let colors = colors.into_iter().map(|name| plain(name, Kind::Color, "A colour"));
        let names = built_in(BUILT_IN).chain([name("all", Kind::Word)]);
        names.chain(glossed(BEFORE_VALUES, Kind::Keyword)).chain(palettes).chain(colors).collect()
    });
    &VALUES
}

#[test]
fn every_keyword_and_built_in_name_has_help() {
    for meaning in declarations().chain(values().iter().copied()) {
        assert!(!matches!(meaning.origin, Origin::Plain { help: "", .. }), "`{}` needs a line of help", meaning.name);
    }
}
