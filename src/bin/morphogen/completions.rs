//! `morphogen completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::report::{self, Outcome};

/// The generated script answers a bare Tab with options, where a file is far likelier. With no answer Bash lists files.
const BASH_FILES_FIRST: &str = r#"
_morphogen_files_first() {
    _morphogen "$@"
    if [[ -z $2 && ${COMPREPLY[0]-} == -* ]]; then
        COMPREPLY=($(compgen -W "${COMPREPLY[*]}" -X '-*'))
    fi
    return 0
}
complete -F _morphogen_files_first -o bashdefault -o default morphogen
"#;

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
        if self.shell == Shell::Bash {
            script.extend(BASH_FILES_FIRST.as_bytes());
        }
        report::bytes(&script)
    }
}
