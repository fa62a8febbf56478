//! What has been painted so far, as an expression over pixels in linear light, and the levels that it comes to.

use super::camera::Camera;
use super::light::{Transfer, unit};
use super::scene::Scene;
use super::view::Viewport;
use crate::ir::graph::{F, I};
use crate::ir::op::intrinsic;
use crate::ir::{Effect, Shape};
use crate::lower::plan::Task;
use crate::model::Meter;

/// Light that is brighter than the picture can show is half way to white when its excess is the root of this.
const HALF_WHITE: f32 = 6.0;

/// How a layer meets what is under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Add,
    Over,
}

pub struct Canvas<'g> {
    pub viewport: Viewport<'g>,
    /// In a world with a depth, what looks at it, and the dots that were drawn last.
    pub camera: Option<Camera<'g>>,
    pub scene: Option<Scene<'g>>,
    /// The lanes that fields are worked out on: the cells if there are substrates, or else the pixels.
    pub fields: Shape,
    pub transfer: Transfer,
    /// Red, green and blue, each times the alpha, and then that.
    pub light: [F<'g>; 4],
    pub backdrop: [F<'g>; 4],
    pub is_transparent: bool,
    /// Whether light added to the background would show.
    pub dark: bool,
    pub painted: bool,
    /// Whether there may be more light than white has.
    pub has_added: bool,
    pub dots: Vec<Task>,
    pub meters: Vec<(Meter, Task)>,
    /// What a frame keeps for the next.
    pub remembered: Vec<Effect>,
}

impl<'g> Canvas<'g> {
    /// Paints `light`, which covers the share `cover` of each pixel.
    pub fn paint(&mut self, light: &[F<'g>], cover: F<'g>, blend: Blend) {
        let alpha = (blend == Blend::Over).then(|| cover.like(1.0));
        for (under, light) in self.light.iter_mut().zip(light.iter().copied().chain(alpha)) {
            *under = match blend {
                Blend::Add => light.mul_add(cover, *under),
                Blend::Over if cover.0.literal() == Some(1f32.to_bits()) => light,
                Blend::Over => intrinsic::mix(*under, light, cover.min(1.0)),
            };
        }
        (self.painted, self.has_added) = (true, self.has_added || blend == Blend::Add);
    }

    /// The level of red, green, blue and alpha in each pixel.
    pub fn levels(&self) -> [I<'g>; 4] {
        let (inside, transfer) = (self.viewport.shows_world(), self.transfer);
        let [red, green, blue, mut alpha] = [0, 1, 2, 3].map(|at| inside.select(self.light[at], self.backdrop[at]));
        let (mut colour, one) = ([red, green, blue], alpha.like(1.0));
        let brightest = |[red, green, blue]: [F<'g>; 3]| red.max(green).max(blue);
        if self.has_added {
            // What fits is left exactly as it is. What does not keeps its hue, and pales as it brightens.
            let peak = brightest(colour).max(1.0).min(1e9);
            let (fitting, excess) = (one / peak, (peak - 1.0) * (peak - 1.0));
            colour = colour.map(|channel| intrinsic::mix(channel * fitting, one, excess / (excess + HALF_WHITE)));
        }
        if self.is_transparent {
            // Light that covers nothing gets the alpha under which it looks the same over black, as viewers mix in sRGB.
            let (covered, peak) = (unit(alpha), unit(brightest(colour)));
            let per_cover = one / covered.max(peak).max(1e-9);
            colour = colour.map(|channel| channel * per_cover);
            alpha = intrinsic::mix(covered, one, transfer.srgb((peak - covered) / (one - covered).max(1e-9)));
        }
        let [red, green, blue] = colour.map(|channel| transfer.level(channel));
        [red, green, blue, transfer.linear_level(if self.is_transparent { unit(alpha) } else { one })]
    }
}
