//! The properties that each kind of block takes.

/// A `name: value` line that a block accepts.
pub struct Property {
    pub name: &'static str,
    /// As the manual shows it.
    pub default: &'static str,
    pub help: &'static str,
}

const fn property(name: &'static str, default: &'static str, help: &'static str) -> Property {
    Property { name, default, help }
}

/// The kinds of block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    World,
    Species,
    Substrate,
    Render,
}

impl BlockKind {
    pub const ALL: [Self; 4] = [Self::World, Self::Species, Self::Substrate, Self::Render];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::World => "world",
            Self::Species => "species",
            Self::Substrate => "substrate",
            Self::Render => "render",
        }
    }

    pub fn properties(self) -> &'static [Property] {
        match self {
            Self::World => WORLD,
            Self::Species => SPECIES,
            Self::Substrate => SUBSTRATE,
            Self::Render => RENDER,
        }
    }
}

const WORLD: &[Property] = &[
    property(
        "size",
        "`512x512`",
        "Width and height, in world units. A depth, as in `200x200x200`, makes it three-dimensional",
    ),
    property("edges", "`wrap`", "`wrap` joins opposite edges, `bounce` reflects, and `absorb` removes what leaves"),
    property("seed", "`1`", "The whole number that every random draw follows from"),
    property("dt", "`1`", "The time that one step stands for. It scales `rate:`, `diffuse` and `time`"),
    property("cell", "`1`", "The width of a cell of substrates, walls and exclusion, which must divide the size"),
    property(
        "limit",
        "20 million, or twice the start",
        "The most particles that may be alive. Passing it stops the run",
    ),
    property("until", "none", "A condition that ends the run, checked as each step begins"),
];

const SPECIES: &[Property] = &[
    property("count", "`0`", "How many there are at the start; in a family, of each member"),
    property("from", "none", "The path of a table with a row for each particle, in place of `count`"),
    property("position", "`anywhere()`", "Where each starts"),
    property("heading", "`random(360deg)`", "Which way each faces at the start"),
    property("velocity", "zero", "The starting velocity. A particle with one moves by it when its rules end"),
    property("friction", "`0`", "The share of velocity lost each step"),
    property("max_speed", "none", "A cap on the length of the velocity"),
    property("exclusive", "`false`", "Whether it keeps other exclusive particles out of its cell"),
    property("color", "evenly spread hues", "The colour of its dots"),
    property("radius", "by how crowded the world is", "The radius of its dots, in world units"),
];

const SUBSTRATE: &[Property] = &[property("start", "`0`", "The starting value, as an expression of `position`")];

const RENDER: &[Property] = &[
    property(
        "size",
        "the world's, at most 1024 a side, or `720x720` in three dimensions",
        "Width and height, in pixels",
    ),
    property("frames", "`200`", "How many frames to render"),
    property("every", "`1`", "Steps per frame"),
    property("skip", "`0`", "Steps before the first frame"),
    property("fps", "`25`", "Frames per second of playback"),
    property("background", "`#000`", "The colour behind everything, which may be transparent"),
    property("view", "`center`", "The point in the middle of the picture. It may move"),
    property("zoom", "`1`", "How many times larger the world is shown. It may change"),
    property("loop", "`0`", "How many further frames are faded into the first, for a seamless loop"),
];
