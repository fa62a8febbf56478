//! What a configuration says.

use super::arithmetic::Variables;
use crate::diagnostic::Span;

/// A number, and the name that the file has for it, if it has one.
#[derive(Clone, Default)]
pub struct Number {
    pub value: f64,
    pub alias: Option<String>,
}

#[derive(Default)]
pub struct Model {
    pub dim: usize,
    /// The low and the high one of each axis.
    pub walls: [[Option<Wall>; 2]; 3],
    pub start: f64,
    pub stop: Option<f64>,
    pub dt: Option<f64>,
    pub seed: Option<f64>,
    pub species: Vec<Species>,
    pub reactions: Vec<Reaction>,
    pub background: Option<[u8; 3]>,
    /// Whether a display size is a radius in the world, and not a width in pixels.
    pub draws_balls: bool,
    /// The name and the place of each statement that was skipped.
    pub skipped: Vec<(String, Span)>,
    pub variables: Variables,
    /// The statement that ends a block which has been refused.
    pub block_end: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Wall {
    pub at: f64,
    /// `r`, `p`, `a` or `t`.
    pub kind: char,
    pub span: Span,
}

#[derive(Default)]
pub struct Species {
    pub name: String,
    pub difc: Number,
    pub drift: Vec<f64>,
    pub batches: Vec<Batch>,
    pub color: Option<[u8; 3]>,
    pub display_size: Option<f64>,
}

/// The molecules of one `mol` statement.
pub struct Batch {
    pub count: Number,
    /// The least and greatest coordinate on each axis, unless they are anywhere along it.
    pub place: Vec<Option<[f64; 2]>>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Reaction {
    pub name: String,
    pub reactants: Vec<usize>,
    pub products: Vec<usize>,
    pub rate: Option<Number>,
    pub probability: Option<Number>,
    pub radius: Option<Number>,
    /// Whether each product stays where its reactant was, and a rate is for a pair within the radius.
    pub is_confspread: bool,
    pub span: Span,
}
