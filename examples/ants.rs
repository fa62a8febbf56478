//! Compiles a scenario with an override, steps it, reads its statistics, and renders `ants.gif`.
//!
//! Run it with `cargo run --release --example ants`.

use std::path::Path;

use morphogen::{Encoder, Engine, Error, Existing, Scenario, Settings, Simulation};

const ANTS: &str = "
    param reach = 9 in 1..40
    world { size: 320x320 }
    substrate trail { blur box: 3; decay 0.1 }
    species ant {
      count: 30_000
      steer trail, distance: reach, spread: 30deg, turn: 30deg
      forward 1
      deposit trail, 1
      if chance(0.01) { position = anywhere() }
    }
    measure peak = max(trail)
    render { frames: 100; draw trail }
";

fn main() -> Result<(), Error> {
    let settings = Settings { params: vec!["reach=5".into()], seed: Some(7), ..Settings::default() };
    let scenario = Scenario::parse(ANTS, &settings)?;
    let mut simulation = Simulation::new(&scenario, &Engine::default())?;

    for _ in 0..5 {
        simulation.advance(20)?;
        let statistics = simulation.statistics()?;
        println!("step {}: the trail peaks at {:.1}", statistics.step, statistics.get("peak").unwrap_or_default());
    }

    // The animation carries on from the present state.
    let mut encoder = Encoder::create(Path::new("ants.gif"), &scenario.clip())?;
    simulation.render(&mut encoder, |_| Ok(()))?;
    encoder.finish(Existing::Replace)?;
    println!("wrote ants.gif, digest {:016x}", simulation.digest()?);
    Ok(())
}
