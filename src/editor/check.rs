//! The errors and warnings of a text that is being edited.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Problem, Sources, Span};
use crate::{Error, Scenario, Settings, syntax};

/// All that compiling `text` reports, as if it stood in the file at `path`.
///
/// Reading a pipe would use up what it holds, or never end, so a text that names one has only its syntax checked.
pub fn check(path: &Path, text: &str) -> Vec<Diagnostic> {
    let is_stream = |name: &str| {
        let found = path.parent().unwrap_or(path).join(name).metadata();
        found.is_ok_and(|it| !it.is_file() && !it.is_dir())
    };
    let stream = syntax::skim(text).into_iter().find(|token| syntax::unquoted(token.text).is_some_and(is_stream));
    let problems = if let Some(range) = stream.map(|token| token.range()) {
        let message = "this is a pipe or a device, so only the scenario's syntax is checked here";
        let warning = Problem::warning(Span { start: range.start, end: range.end }, message);
        syntax::parse_file(text, 0).err().unwrap_or_else(|| vec![warning.help("`morphogen check` checks the rest")])
    } else {
        match Scenario::compile(path, text, &Settings::default()) {
            Ok(scenario) => return scenario.warnings().to_vec(),
            Err(Error::Scenario(diagnostics)) => return diagnostics,
            Err(other) => vec![Problem::general(other.to_string())],
        }
    };
    Sources::report(path, text, problems)
}
