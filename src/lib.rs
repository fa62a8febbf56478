//! Morphogen turns a small declarative `.rd` file into a simulation, and renders it.

pub mod diagnostic;
#[allow(missing_docs, reason = "the tree is not part of the public interface")]
pub mod syntax;
