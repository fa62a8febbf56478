//! The cells that one particle's deposit reaches, and the weight of each. A disc or a stamp is a loop over cells.

mod stamp;

use super::world::Edges;
use super::{Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::ir::Node;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I};
use crate::ir::word::{Float, Int};

/// In cells.
const MAX_RADIUS: f32 = 100.0;
/// Added to a disc's offsets, so that each packs into a byte.
const BIAS: i32 = 128;

pub struct Imprint<'g> {
    /// How many rounds the particle takes, unless it reaches only one cell.
    pub rounds: Option<I<'g>>,
    /// The most that `rounds` can be.
    pub most_cells: u32,
    /// A point in this round's cell, whether anything lands there, and the factor on the amount.
    pub point: Vec<I<'g>>,
    pub lands: B<'g>,
    pub weight: F<'g>,
    /// No round's weight is larger in size.
    pub heaviest: F<'g>,
}

impl<'g> Imprint<'g> {
    /// The cell that holds `point`.
    pub fn cell(point: Vec<I<'g>>) -> Self {
        let graph = point[0].0.graph;
        let one = graph.float(1.0);
        Self { rounds: None, most_cells: 1, point, lands: graph.truth(true), weight: one, heaviest: one }
    }
}

impl<'g> Lowering<'g> {
    fn round(&self) -> I<'g> {
        Int(self.graph.add(Node::Round))
    }

    /// A round for each of `rounds` cells, of which this one is `offset` cells from that of `point`. What passes an
    /// edge goes where the substrate would: round it, back in, or away.
    fn cells_round(&self, point: &[I<'g>], offset: [F<'g>; 2], rounds: I<'g>, most_cells: u32) -> Imprint<'g> {
        let (world, centre) = (&self.world, self.world.cell_centre(point));
        let [x, y] =
            [0, 1].map(|axis| world.travel(axis, centre[axis], offset[axis] * world.quanta_per_cell(), world.edges));
        let lost = (x.crossed | y.crossed) & (world.edges == Edges::Absorb);
        let lands = self.round().lt(rounds) & !lost;
        Imprint { rounds: Some(rounds), most_cells, lands, ..Imprint::cell(vec![x.at, y.at]) }
    }

    /// A cone over the cells whose centres are within `radius` of that of the cell at `point`. Its weights sum to 1.
    pub fn disc(&mut self, point: &[I<'g>], radius: F<'g>, active: B<'g>, span: Span) -> Lowered<Imprint<'g>> {
        self.require_not_negative(radius, "`radius`", span)?;
        let longest = (radius.bounds().hi / self.world.cell).max(1.0);
        if longest > MAX_RADIUS {
            let most = MAX_RADIUS * self.world.cell;
            let problem = match radius.known() {
                Some(radius) => {
                    Problem::error(span, format!("the radius of a deposit can be at most {most}, not {radius}"))
                        .help(format!("that is {MAX_RADIUS} cells; a `blur` spreads further, and for less"))
                }
                None => Problem::error(span, format!("a radius that changes needs an upper limit of at most {most}"))
                    .help(format!("write `radius: min({}, 10)`, with a limit that suits it", self.sources.text(span))),
            };
            return Err(self.fail(problem));
        }
        // Nearest first, the cells of any smaller disc come first too. Its weights, `radius - distance`, then sum to
        // `radius * count - distances`, and tables give those two by the largest squared distance inside.
        let (reach, squares) = (longest as i32, (longest * longest).ceil() as i32);
        let square = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x * x + y * y, y, x)));
        let mut cells: Vec<(i32, i32, i32)> = square.filter(|cell| cell.0 < squares).collect();
        cells.sort_unstable();
        let counts: Vec<usize> = (0..squares).map(|most| cells.partition_point(|cell| cell.0 <= most)).collect();
        let sums = cells.iter().scan(0.0, |sum, cell| {
            *sum += f64::from(cell.0).sqrt();
            Some(*sum as f32)
        });
        let sums: Vec<f32> = sums.collect();
        let distances = self.table(counts.iter().map(|&count| sums[count - 1].to_bits()));
        let counts = self.table(counts.iter().map(|&count| count as u32));
        let offsets = self.table(cells.iter().map(|&(_, y, x)| ((y + BIAS) << 8 | (x + BIAS)) as u32));

        let radius = (radius / self.world.cell).max(1.0).min(Float(self.graph.tuned(longest.to_bits())));
        let inmost = (radius * radius).ceil().truncate() - 1;
        let count = Int(self.look_up(counts, inmost));
        let total = count.to_float().mul_add(radius, -Float(self.look_up(distances, inmost)));

        let packed = Int(self.look_up(offsets, self.round()));
        let [x, y] = [packed & 0xff, packed >> 8]
            .map(|biased| (biased.to_float() - BIAS as f32).assume(Bounds::between(-longest, longest)));
        let weight = (radius - x.mul_add(x, y * y).sqrt()).max(0.0) * (total.like(1.0) / total);
        Ok(Imprint { weight, ..self.cells_round(point, [x, y], active.select(count, 0), cells.len() as u32) })
    }
}
