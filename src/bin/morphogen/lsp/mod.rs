//! `morphogen lsp`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Lsp {}

impl Lsp {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`lsp` is not built yet".into()).into())
    }
}
