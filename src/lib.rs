//! Morphogen turns a small declarative `.rd` file into a simulation on the CPU or the GPU, and renders it.
//!
//! A [`Scenario`] is a checked file, and a [`Simulation`] runs one on an [`Engine`]. A scenario and a seed give
//! the same bits on every back end.
//!
//! ```
//! use morphogen::{Engine, Scenario, Settings, Simulation};
//!
//! let text = "
//!     world { size: 64x64 }
//!     substrate trail { blur box: 3 }
//!     species ant { count: 100; wander 1; deposit trail, 2 }
//!     measure laid = sum(trail)
//! ";
//! let scenario = Scenario::parse(text, &Settings::default())?;
//! let mut simulation = Simulation::new(&scenario, &Engine::default())?;
//! simulation.advance(10)?;
//! assert_eq!(simulation.statistics()?.get("laid").map(f64::round), Some(2000.0));
//! assert_eq!(simulation.frame()?.width, 64);
//! # Ok::<(), morphogen::Error>(())
//! ```

mod check;
mod cpu;
mod diagnostic;
pub mod editor;
mod error;
mod gpu;
#[cfg(feature = "import")]
pub mod import;
mod input;
mod ir;
mod lower;
mod model;
mod oracle;
mod output;
mod param;
mod recipe;
mod reference;
mod scenario;
mod sim;
mod source;
mod syntax;

pub use cpu::Simd;
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use gpu::{Adapter, adapters};
pub use output::{
    Clip, Compromise, ContactSheet, Curve, Encoded, Encoder, Existing, Frame, Heading, MadeFolders, MeansChart,
    OutputError, StagedFile, Tile,
};
pub use param::{Constant, Param};
pub use recipe::Recipe;
pub use reference::reference;
pub use scenario::{Scenario, Settings};
pub use sim::{
    Backend, Checkpoint, CheckpointFile, Dump, Engine, Grid, Handover, Hardware, Monitor, Particles, PlotFile,
    Simulation, Statistics, StatisticsFile,
};
pub use source::Source;
