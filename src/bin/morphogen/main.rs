//! The `morphogen` command. Results go to standard output, and everything else to standard error.

mod batch;
mod bench;
mod check;
mod completions;
mod devices;
mod film;
mod fmt;
mod gallery;
mod import;
mod job;
mod lsp;
mod new;
mod options;
mod render;
mod report;
mod resume;
mod run;
mod sweep;
mod watch;

use std::process::ExitCode;

use clap::Parser;

/// Turns a small `.rd` file into a simulation of particles and substrates, and renders it.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
enum Command {
    /// Renders scenarios to a GIF, a PNG, a PNG sequence, an APNG, an MP4 or a WebM
    Render(render::Render),
    /// Shows a scenario live in the browser, and takes up each change to it
    Watch(watch::Watch),
    /// Renders or runs a scenario over many values and seeds, and gathers a table and a contact sheet
    Sweep(sweep::Sweep),
    /// Simulates with no pictures, and prints the counts, the measures and the digest
    Run(run::Run),
    /// Times a scenario, and prints the result as JSON
    Bench(bench::Bench),
    /// Reports every error and warning, and runs nothing
    Check(check::Check),
    /// Starts a scenario from one of the gallery, or from a picture that Morphogen rendered
    New(new::New),
    /// Writes a scenario from another tool's file
    Import(import::Import),
    /// Lists the scenarios of the gallery
    List,
    /// Lists the CPU and the GPU adapters
    Devices,
    /// Prints every property, rule and function of the language
    Reference,
    /// Lays scenarios out in the standard way
    Fmt(fmt::Fmt),
    /// Serves an editor over standard input and output, as a language server
    Lsp(lsp::Lsp),
    /// Prints a script that completes these commands in a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Render(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Bench(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Watch(command) => command.execute(),
        Command::Sweep(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Fmt(command) => command.execute(),
        Command::Lsp(command) => command.execute(),
        Command::Completions(command) => command.execute(),
        Command::List => gallery::list(),
        Command::Devices => devices::execute(),
        Command::Reference => report::result(morphogen::reference()),
    };
    outcome.map_or_else(report::Failure::exit_code, |()| ExitCode::SUCCESS)
}
