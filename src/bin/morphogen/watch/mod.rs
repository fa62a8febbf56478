//! `morphogen watch`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Watch {}

impl Watch {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`watch` is not built yet".into()).into())
    }
}
