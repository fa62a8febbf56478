//! `morphogen sweep`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Sweep {}

impl Sweep {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`sweep` is not built yet".into()).into())
    }
}
