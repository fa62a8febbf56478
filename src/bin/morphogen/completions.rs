//! `morphogen completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        // clap_complete panics if a write fails, as one to a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Command::command(), env!("CARGO_BIN_NAME"), &mut script);
        report::bytes(&script)
    }
}
