//! Particles in three dimensions.

mod motion;
mod pairs;
