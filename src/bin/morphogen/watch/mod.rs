//! `morphogen watch`
//!
//! One thread runs the simulation, and takes [`Message`]s from the watcher of files and from the page. It pins frames
//! and its state to a [`Board`], from which the server answers, so it never waits for a viewer.

mod board;
mod draft;
mod export;
mod files;
mod pace;
mod server;
mod session;
mod view;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::channel;

use self::board::Board;
use self::draft::Draft;
use self::files::Files;
use self::session::Session;
use crate::options::{PictureOptions, SimulationOptions};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Watch {
    /// The scenario
    file: PathBuf,
    /// Renders to this again on each save, as `render` would
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The port of the preview; 0 picks any [default: the first free one from 7420]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Prints the address, but opens no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    simulation: SimulationOptions,
}

/// What the simulation's thread is asked to attend to.
enum Message {
    /// The scenario, or a file that it names, has changed. This is the scenario as it then was.
    Saved(Result<morphogen::Source, morphogen::Error>),
    /// From the page, which is answered when the sender is dropped.
    Act(session::Action, std::sync::mpsc::Sender<()>),
    /// A viewer waits for a frame, or a render has ended.
    Wake,
}

impl Watch {
    pub fn execute(self) -> Outcome {
        let (sender, inbox) = channel();
        let (engine, board) = (self.simulation.engine(), Arc::new(Board::default()));
        // Watching begins before the first reading, so that no save falls between the two.
        let files = Files::watch(&self.file, sender.clone());
        let draft = Draft::open(&self.file, self.simulation.settings(self.picture.settings()))?;
        let address = server::serve(self.port, board.clone(), sender.clone())?;
        report::result(&address)?;
        report::note(format_args!("watching {}; Ctrl-C stops", self.file.display()));
        if !self.no_open && self.output.is_none() && std::io::stderr().is_terminal() && has_desktop() {
            // The address has been printed, which is all that can be done if this fails.
            let _ = open::that_detached(&address);
        }
        Ok(Session::new(draft, files, engine, board, export::Exports::new(self.output, sender)).run(&inbox)?)
    }
}

/// Without one, the system might start a text browser in this terminal.
fn has_desktop() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_local = cfg!(any(windows, target_os = "macos")) && !is_set("SSH_CONNECTION");
    is_local || ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(is_set)
}
