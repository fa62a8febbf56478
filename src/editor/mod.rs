//! What an editor needs to know of a scenario's text.

mod format;

pub use format::{Formatted, format};
