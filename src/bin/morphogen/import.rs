//! `morphogen import`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Import {}

impl Import {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`import` is not built yet".into()).into())
    }
}
