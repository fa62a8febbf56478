//! The formatter, the language server, and the files for editors and shells.

mod client;
mod fmt;
mod layout;
mod server;
mod setup;
mod words;
