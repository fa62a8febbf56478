//! Particles in three dimensions.

mod gallery;
mod motion;
mod pairs;
mod pictures;
