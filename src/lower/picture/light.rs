//! Between sRGB and linear light, by tables that are the same on every machine.

use std::sync::LazyLock;

use crate::ir::bounds::Bounds;
use crate::ir::graph::{F, I};
use crate::ir::maths::power;
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, BufferId, Node};
use crate::lower::plan::Storage;

/// The last entry of each table. It is a multiple of 255, so that 8-bit colours come back exactly.
const LAST: u32 = 255 * 8;

/// Light for evenly spaced sRGB values.
static LIGHT: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let light = |srgb: f32| match srgb {
        ..=0.04045 => Float::new(srgb / 12.92),
        _ => power(Float::new((srgb + 0.055) / 1.055), Float::new(2.4)),
    };
    (0..=LAST).map(|at| light(at as f32 / LAST as f32).min(1.0).0).collect()
});

/// The nearest 8-bit level for evenly spaced square roots of light, which spares entries for the darks.
static LEVELS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let halfway: Vec<f32> = LIGHT.iter().skip(4).step_by(8).map(|&bits| f32::from_bits(bits)).collect();
    let roots = (0..=LAST).map(|at| at as f32 / LAST as f32);
    roots.map(|root| halfway.partition_point(|&light| light < root * root) as u32).collect()
});

/// The light of an 8-bit level.
pub fn of_level(level: u8) -> f32 {
    f32::from_bits(LIGHT[usize::from(level) * 8])
}

#[derive(Clone, Copy)]
pub struct Tables {
    light: BufferId,
    levels: BufferId,
}

impl Tables {
    pub fn new(storage: &mut Storage) -> Self {
        Self {
            light: storage.buffer(Buffer::Table(LIGHT.clone())),
            levels: storage.buffer(Buffer::Table(LEVELS.clone())),
        }
    }

    /// The light of an sRGB channel.
    pub fn light<'g>(self, srgb: F<'g>) -> F<'g> {
        Float(look_up(self.light, unit(srgb)).0).assume(Bounds::between(0.0, 1.0))
    }

    /// The 8-bit sRGB level of some light.
    pub fn level<'g>(self, light: F<'g>) -> I<'g> {
        look_up(self.levels, unit(light).sqrt())
    }
}

/// Kept from 0 to 1. A NaN becomes 0, since a picture is never a reason to stop.
pub fn unit(x: F<'_>) -> F<'_> {
    if x.bounds().is_within(0.0, 1.0) { x } else { x.max(0.0).min(1.0) }
}

fn look_up(table: BufferId, share: F<'_>) -> I<'_> {
    Int(share.0.graph.add(Node::Lookup { table, index: share.mul_add(LAST as f32, 0.5).truncate().0.id }))
}
