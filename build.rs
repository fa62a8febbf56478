//! The command holds a copy of `scenarios/`, and the compiler alone would not notice a new file there.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
}
