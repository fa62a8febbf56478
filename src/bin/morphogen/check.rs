//! `morphogen check`

use std::path::PathBuf;

use morphogen::{Scenario, Settings};

use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Check {
    /// The scenarios
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Overrides a param; the value is an .rd expression. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = crate::options::setting)]
    set: Vec<String>,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let settings = Settings { params: self.set, ..Settings::default() };
        report::for_all(&self.files, |file| {
            report::diagnostics(Scenario::load(file, &settings)?.warnings());
            report::result(format_args!("{}: ok", file.display()))
        })
    }
}
