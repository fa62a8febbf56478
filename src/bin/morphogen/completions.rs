//! `morphogen completions`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Completions {}

impl Completions {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`completions` is not built yet".into()).into())
    }
}
