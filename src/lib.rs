//! Morphogen turns a small declarative `.rd` file into a simulation, and renders it.

pub mod diagnostic;
