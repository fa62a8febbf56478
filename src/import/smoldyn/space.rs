//! Smoldyn's box as a world, whose low corner is at zero.

use super::model::{Batch, Model, Wall};
use crate::diagnostic::Problem;
use crate::import::script::{number, rounded, vector};

/// Beyond a transparent wall there is room for this many deviations of the whole run's diffusion.
const DEVIATIONS: f64 = 6.0;

pub struct Space {
    pub axes: Vec<Axis>,
    /// The type of the walls that are not transparent.
    pub walls: char,
}

pub struct Axis {
    low: f64,
    high: f64,
    /// The room on each side of the box.
    pub margin: f64,
}

impl Axis {
    /// The length of the box.
    pub fn length(&self) -> f64 {
        self.high - self.low
    }

    /// The length of the world.
    pub fn side(&self) -> f64 {
        self.length() + 2.0 * self.margin
    }

    /// Smoldyn's coordinate where the world's is zero.
    pub fn origin(&self) -> f64 {
        self.low - self.margin
    }
}

impl Space {
    pub fn new(model: &Model, duration: f64) -> Result<Self, Problem> {
        let (mut axes, mut solid) = (Vec::new(), None::<Wall>);
        for (axis, walls) in model.walls[..model.dim].iter().enumerate() {
            let [Some(low), Some(high)] = *walls else {
                let problem = Problem::general(format!("axis {axis} of the model has no boundaries"));
                return Err(problem.help(format!("add a statement such as `boundaries {axis} 0 100 r`")));
            };
            if low.at >= high.at {
                return Err(Problem::error(high.span, "the low wall must lie below the high one"));
            }
            let is_open = low.kind == 't';
            let like = if is_open { low } else { *solid.get_or_insert(low) };
            if let Some(odd) = [low, high].into_iter().find(|wall| wall.kind != like.kind) {
                let problem = Problem::error(odd.span, "the edges of a world are all alike, and these walls differ");
                return Err(problem.also(like.span, "from these").help("make them all `r`, all `p` or all `a`"));
            }
            let places =
                model.species.iter().flat_map(|it| &it.batches).filter_map(|it| Some((it.place[axis]?, it.span)));
            let outside = places.map(|([a, b], span)| ((low.at - a).max(b - high.at), span));
            let outside = outside.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, span)) = outside.filter(|_| !is_open) {
                return Err(
                    Problem::error(span, "these molecules start outside the boundaries").also(low.span, "set here")
                );
            }
            let travel = model.species.iter().map(|it| {
                DEVIATIONS * (2.0 * it.difc.value * duration).sqrt()
                    + it.drift.get(axis).map_or(0.0, |it| it.abs() * duration)
            });
            // The twentieth is for the parting of products, and for rounding.
            let room = travel.fold(0.0, f64::max) + outside.map_or(0.0, |it| it.0);
            let margin = if is_open { rounded(room + (room + high.at - low.at) / 20.0, 2) } else { 0.0 };
            axes.push(Axis { low: low.at, high: high.at, margin });
        }
        Ok(Self { axes, walls: solid.map_or('r', |wall| wall.kind) })
    }

    pub fn is_padded(&self) -> bool {
        self.axes.iter().any(|axis| axis.margin > 0.0)
    }

    /// A random point with the least and greatest coordinates of `place`, and otherwise anywhere in the box.
    pub fn point(&self, place: &[Option<[f64; 2]>]) -> String {
        if place.iter().all(Option::is_none) && !self.is_padded() {
            return "anywhere()".into();
        }
        vector(self.axes.iter().zip(place).map(|(axis, ends)| {
            match ends.unwrap_or([axis.low, axis.high]).map(|end| number(end - axis.origin())) {
                [least, greatest] if least == greatest => least,
                [least, greatest] => format!("random({least}, {greatest})"),
            }
        }))
    }

    /// The coordinates of a batch that starts at one point, as cells of a table.
    pub fn cells(&self, batch: &Batch) -> Option<String> {
        let cell = |(axis, ends): (&Axis, &Option<[f64; 2]>)| {
            ends.filter(|[least, greatest]| least == greatest).map(|[at, _]| format!(",{}", number(at - axis.origin())))
        };
        self.axes.iter().zip(&batch.place).map(cell).collect()
    }
}
