//! What an editor needs to know of a scenario's text.
//!
//! [`format()`] needs a text that parses. A [`Document`] does not: it works from the tokens and the statements that
//! layout finds in any text. What the language offers comes from the tables that the checker reads.
//!
//! ```
//! use morphogen::editor::Document;
//!
//! let text = "substrate trail { }\nspecies ant { steer trail, distance: 9, ";
//! let (_, offered) = Document::completions(text, text.len());
//! assert_eq!(offered.iter().map(|term| &term.name).collect::<Vec<_>>(), ["spread", "turn", "width"]);
//! assert_eq!(Document::new(text).definition(text.rfind("trail").unwrap()), Some(10..15));
//! ```

mod calls;
mod check;
mod colors;
mod completion;
mod document;
mod format;
mod lines;
mod lookup;
mod scopes;
mod vocabulary;

pub use calls::Signature;
pub use check::check;
pub use colors::color_spellings;
pub use document::Document;
pub use format::{Formatted, format};
pub use lines::Lines;
pub use lookup::{Symbol, Term};
pub use vocabulary::Kind;
