//! `morphogen fmt`

use crate::report::Outcome;

#[derive(clap::Args)]
pub struct Fmt {}

impl Fmt {
    pub fn execute(self) -> Outcome {
        Err(morphogen::Error::Engine("`fmt` is not built yet".into()).into())
    }
}
