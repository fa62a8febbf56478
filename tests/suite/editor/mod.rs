//! The formatter, the language server, and the files for editors and shells.

mod fmt;
mod layout;
