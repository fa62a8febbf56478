//! Between sRGB and linear light, with the same bits on every machine.

use std::sync::LazyLock;

use crate::ir::bounds::Bounds;
use crate::ir::graph::{F, I};
use crate::ir::maths::power;
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int, Word};
use crate::ir::{Buffer, BufferId, Node};
use crate::lower::plan::Storage;

/// The last entry of each table. It is a multiple of 255, so that 8-bit colours come back exactly.
const LAST: u32 = 255 * 8;

/// Light for evenly spaced sRGB values.
static LIGHT: LazyLock<Vec<u32>> =
    LazyLock::new(|| (0..=LAST).map(|at| decoded(Float::new(at as f32 / LAST as f32), power).0).collect());

/// The nearest 8-bit level for evenly spaced square roots of light, which spares entries for the darks.
static LEVELS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let halfway: Vec<f32> = LIGHT.iter().skip(4).step_by(8).map(|&bits| f32::from_bits(bits)).collect();
    let roots = (0..=LAST).map(|at| at as f32 / LAST as f32);
    roots.map(|root| halfway.partition_point(|&light| light < root * root) as u32).collect()
});

/// How a picture's values are turned to light and back.
#[derive(Clone, Copy)]
pub enum Transfer {
    /// Tables of light and of 8-bit levels, which are quick.
    Tables([BufferId; 2]),
    /// For 16 bits, which the tables are too coarse for.
    Formulas,
}

impl Transfer {
    pub fn new(storage: &mut Storage, is_deep: bool) -> Self {
        if is_deep {
            Self::Formulas
        } else {
            Self::Tables([&LIGHT, &LEVELS].map(|table| storage.buffer(Buffer::Table(table.to_vec()))))
        }
    }

    /// The light of an sRGB channel.
    pub fn light<'g>(self, srgb: F<'g>) -> F<'g> {
        let light = match self {
            Self::Tables([light, _]) if srgb.known().is_none() => Float(look_up(light, unit(srgb)).0),
            _ => decoded(unit(srgb), intrinsic::power),
        };
        light.assume(Bounds::between(0.0, 1.0))
    }

    /// The sRGB value of some light, from 0 to 1.
    pub fn srgb<'g>(self, light: F<'g>) -> F<'g> {
        let light = unit(light);
        let curved = intrinsic::power(light, light.like(1.0 / 2.4)).mul_add(1.055, -0.055);
        match self {
            Self::Tables(_) => self.level(light).to_float() * (1.0 / 255.0),
            Self::Formulas => unit(light.le(0.003_130_8).select(light * 12.92, curved)),
        }
    }

    /// Likewise, as a level of 8 or 16 bits.
    pub fn level<'g>(self, light: F<'g>) -> I<'g> {
        match self {
            Self::Tables([_, levels]) => look_up(levels, unit(light).sqrt()),
            Self::Formulas => self.linear_level(self.srgb(light)),
        }
    }

    /// The level of a share from 0 to 1.
    pub fn linear_level<'g>(self, share: F<'g>) -> I<'g> {
        share.mul_add(if let Self::Formulas = self { 65_535.0 } else { 255.0 }, 0.5).truncate()
    }
}

/// The light of an sRGB value from 0 to 1.
fn decoded<W: Word>(srgb: Float<W>, power: impl Fn(Float<W>, Float<W>) -> Float<W>) -> Float<W> {
    srgb.le(0.04045).select(srgb / 12.92, power((srgb + 0.055) / 1.055, srgb.like(2.4)).min(1.0))
}

/// Kept from 0 to 1. A NaN becomes 0, since a picture is never a reason to stop.
pub fn unit(x: F<'_>) -> F<'_> {
    if x.bounds().is_within(0.0, 1.0) { x } else { x.max(0.0).min(1.0) }
}

fn look_up(table: BufferId, share: F<'_>) -> I<'_> {
    Int(share.0.graph.add(Node::Lookup { table, index: share.mul_add(LAST as f32, 0.5).truncate().0.id }))
}
