//! The `morphogen` command.

fn main() {}
