//! Tests of the library and the command from the outside, in one binary so that the adapter is opened once.
//!
//! With no GPU adapter the GPU's part of each test is skipped, unless the variable `CI` is set.

mod brute;
mod checkpoints;
#[cfg(feature = "cli")]
mod command;
mod deposits;
mod determinism;
mod diagnostics;
#[cfg(feature = "cli")]
mod editor;
mod exclusion;
mod expressions;
mod fields;
mod forces;
#[cfg(feature = "cli")]
mod formats;
mod gallery;
mod gallery_cells;
mod gallery_trails;
mod handover;
mod harness;
mod images;
#[cfg(feature = "cli")]
mod import;
mod kinetics;
mod lifecycle;
mod manual;
mod measures;
mod motion;
mod mutations;
mod neighbours;
mod noise;
#[cfg(feature = "cli")]
mod outputs;
mod pictures;
mod random;
mod reactions;
#[cfg(feature = "cli")]
mod recipes;
#[cfg(feature = "cli")]
mod resuming;
mod sensing;
mod solid;
mod substrates;
#[cfg(feature = "cli")]
mod sweep;
#[cfg(feature = "cli")]
mod tables;
mod values;
mod walls;
#[cfg(feature = "cli")]
mod watch;
mod workloads;
