//! The `morphogen` command. Results go to standard output, and everything else to standard error.

mod bench;
mod check;
mod devices;
mod gallery;
mod job;
mod new;
mod render;
mod report;
mod run;

use std::process::ExitCode;

use clap::Parser;

/// Turns a small `.rd` file into a simulation of particles and substrates, and renders it.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
enum Command {
    /// Renders scenarios to a GIF, a PNG, a PNG sequence, an APNG, an MP4 or a WebM
    Render(render::Render),
    /// Simulates with no pictures, and prints the counts, the measures and the digest
    Run(run::Run),
    /// Times a scenario, and prints the result as JSON
    Bench(bench::Bench),
    /// Reports every error and warning, and runs nothing
    Check(check::Check),
    /// Starts a scenario from one of the gallery, or from a picture that Morphogen rendered
    New(new::New),
    /// Lists the scenarios of the gallery
    List,
    /// Lists the CPU and the GPU adapters
    Devices,
    /// Prints every property, rule and function of the language
    Reference,
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Render(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Bench(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::List => gallery::list(),
        Command::Devices => devices::execute(),
        Command::Reference => report::result(morphogen::reference()),
    };
    outcome.map_or_else(report::Failure::exit_code, |()| ExitCode::SUCCESS)
}
