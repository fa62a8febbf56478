//! Tests of the library and the command from the outside, in one binary so that the adapter is opened once.
//!
//! With no GPU adapter the GPU's part of each test is skipped, unless the variable `CI` is set.

#[cfg(feature = "cli")]
mod command;
mod determinism;
mod diagnostics;
mod expressions;
mod gallery;
mod harness;
mod measures;
mod motion;
mod mutations;
#[cfg(feature = "cli")]
mod outputs;
mod pictures;
mod random;
mod sensing;
mod substrates;
mod values;
mod workloads;
