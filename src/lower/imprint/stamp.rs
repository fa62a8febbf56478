//! Stamps: a matrix or an image, turned to the heading.
//!
//! A turn is some quarter turns and three shears. Each shear slides whole rows or columns and interpolates along
//! them, which keeps their sums and leaves an even area even. So at any heading the total is the same, and there are
//! neither holes nor ripples.

use super::Imprint;
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int, flushed};
use crate::ir::{BufferId, Domain, Node, Shape, Varies};
use crate::lower::value::{Type, Value};
use crate::lower::{Failed, Lowered, Lowering};

/// The most rows or columns.
const MAX_SIDE: usize = 128;
/// The most entries in a stamp that changes over time, and in one that differs between particles. Each is code.
const MAX_CHANGING: usize = 289;
const MAX_PERSONAL: usize = 81;
/// How many cells the three interpolations can carry an entry, along the stamp's rows and along its columns.
const SMEAR: [f64; 2] = [2.14, 1.71];

/// The entries row by row, with a zero after each row.
enum Entries<'g> {
    Table(BufferId),
    /// A grid of one row, which is filled once a step.
    Grid(BufferId),
    Values(Vec<Value<'g>>),
}

struct Stamp<'g> {
    /// Columns and rows.
    size: [usize; 2],
    entries: Entries<'g>,
    heaviest: F<'g>,
}

impl<'g> Lowering<'g> {
    /// The cells that `stamp` covers, with its middle on the cell at `point`.
    pub fn stamp(&mut self, point: &[I<'g>], stamp: &Value<'g>, active: B<'g>, span: Span) -> Lowered<Imprint<'g>> {
        let stamp = match stamp {
            Value::Text(_) => self.image_stamp(stamp, span)?,
            _ => self.matrix_stamp(stamp, span)?,
        };
        let heading = self.heading("stamp:", span)?;
        let quarters = intrinsic::round(heading * (1.0 / 90.0));
        let (cos, sin) = intrinsic::direction(quarters.mul_add(-90.0, heading));
        let (slide, lift) = (sin / (cos + 1.0), -sin);

        // The rounds cover a box that holds the stamp at any turn of up to 45 degrees.
        let middle = stamp.size.map(|side| (side - 1) as f64 / 2.0);
        let reach = [0, 1].map(|axis| {
            let (along, across) = (middle[axis], middle[1 - axis]);
            let turned = if along >= across {
                along * along + across * across
            } else {
                (along + across) * (along + across) / 2.0
            };
            (turned.sqrt() + SMEAR[axis]).floor() as f32
        });
        let [columns, rows] = reach.map(|reach| 2.0 * reach + 1.0);
        let round = self.round().to_float();
        let row = ((round + 0.5) * (1.0 / columns)).floor();
        let (x, y) = (row.mul_add(-columns, round) - reach[0], row - reach[1]);

        let [middle_x, middle_y] = middle.map(|at| at as f32);
        let weight = interpolated(y.mul_add(slide, x), |x| {
            interpolated(x.mul_add(lift, y + middle_y), |row| {
                let along = (row - middle_y).mul_add(slide, x + middle_x);
                let row = row.truncate();
                interpolated(along, |column| self.entry(&stamp, column.truncate(), row, span))
            })
        })?;

        let (cos, sin) = intrinsic::direction(quarters * 90.0);
        let furthest = reach[0].max(reach[1]);
        let offset = <[F; 2]>::from(intrinsic::rotate(x, y, intrinsic::round(cos), intrinsic::round(sin)))
            .map(|by| by.max(-furthest).min(furthest));
        let cells = (columns * rows) as u32;
        let imprint = self.cells_round(point, offset, active.select(self.graph.int(cells), 0), cells);
        Ok(Imprint { lands: imprint.lands & !weight.equals(0.0), weight, heaviest: stamp.heaviest, ..imprint })
    }

    /// An entry, or zero beyond the stamp.
    fn entry(&mut self, stamp: &Stamp<'g>, column: I<'g>, row: I<'g>, span: Span) -> Lowered<F<'g>> {
        let [columns, rows] = stamp.size.map(|side| side as u32);
        let index = (row.umin(rows) * (columns + 1) + column.umin(columns)).umin(rows * (columns + 1) - 1);
        Ok(match &stamp.entries {
            &Entries::Table(table) => Float(self.look_up(table, index)),
            &Entries::Grid(buffer) => Float(self.graph.gather(buffer, index)),
            Entries::Values(values) => self.pick(values, index, span)?.number().ok_or(Failed)?.float,
        })
    }

    /// Red adds and green removes, a pixel to a cell.
    fn image_stamp(&mut self, path: &Value<'g>, span: Span) -> Lowered<Stamp<'g>> {
        let file = self.named_file(path, "stamp: \"stamp.png\"", span)?;
        let image = self.image(&file)?;
        let size = self.stamp_size(image.size().map(|side| side as usize), span)?;
        let row = |y: u32| image.row(y).into_iter().map(|tint| (tint.0[0] - tint.0[1]) as f32).chain([0.0]);
        let entries: Vec<f32> = (0..size[1] as u32).flat_map(row).collect();
        if entries.iter().all(|&entry| entry == 0.0) {
            let problem = Problem::warning(span, format!("{} stamps nothing", file.name));
            self.problems.push(problem.help("red adds and green removes, so white, grey and yellow cancel out"));
        }
        Ok(self.fixed_stamp(size, &entries))
    }

    fn fixed_stamp(&mut self, size: [usize; 2], entries: &[f32]) -> Stamp<'g> {
        let heaviest = self.graph.tuned_float(entries.iter().fold(0.0, |most, entry| entry.abs().max(most)));
        Stamp { size, entries: Entries::Table(self.table(entries.iter().copied().map(flushed))), heaviest }
    }

    fn matrix_stamp(&mut self, matrix: &Value<'g>, span: Span) -> Lowered<Stamp<'g>> {
        let rows: Option<Vec<&[Value]>> = matrix.items().and_then(|rows| rows.iter().map(Value::items).collect());
        let Some(rows) = rows.filter(|rows| rows.iter().any(|row| !row.is_empty())) else {
            let problem =
                Problem::error(span, format!("a stamp must be a matrix or an image, not {}", matrix.describe()));
            return Err(
                self.fail(problem.help("write its rows, as in `[[-1, 0, 1]]`, or a path such as `\"stamp.png\"`"))
            );
        };
        if rows.iter().any(|row| row.len() != rows[0].len()) {
            return Err(self.error(span, "the rows of this stamp differ in length"));
        }
        let (size, zero) = (self.stamp_size([rows[0].len(), rows.len()], span)?, self.graph.float(0.0));
        let mut values = Vec::new();
        for entry in rows.iter().flat_map(|row| row.iter().cloned().chain([zero.into()])) {
            values.push(self.expect(entry, Type::Number, "each entry of a stamp", span)?);
        }
        let floats = Value::list(values.clone()).floats().ok_or(Failed)?;
        // One check stands for them all.
        self.require_finite(&[floats.iter().fold(zero, |sum, entry| sum + entry.abs())], span)?;
        if let Some(known) = floats.iter().map(|entry| entry.known()).collect::<Option<Vec<f32>>>() {
            return Ok(self.fixed_stamp(size, &known));
        }

        let personal = matrix.varies() > Varies::ByStep;
        let (most, how) =
            if personal { (MAX_PERSONAL, "differs between particles") } else { (MAX_CHANGING, "changes over time") };
        if size[0] * size[1] > most {
            let message = format!("a stamp that {how} can have at most {most} entries, not {}", size[0] * size[1]);
            let help = "deposit several fixed stamps instead, each with an amount that changes";
            return Err(self.fail(Problem::error(span, message).help(help)));
        }
        let heaviest = floats.iter().fold(zero, |most, entry| entry.abs().max(most));
        if personal {
            return Ok(Stamp { size, entries: Entries::Values(values), heaviest });
        }
        let own = self.pick(&values, Int(self.graph.add(Node::Lane(0))), span)?.number().ok_or(Failed)?.float;
        let grid = self.storage.materialise(own.0, Domain::Grid(Shape::new(values.len() as u32, 1)));
        Ok(Stamp { size, entries: Entries::Grid(grid), heaviest })
    }

    fn stamp_size(&mut self, [columns, rows]: [usize; 2], span: Span) -> Lowered<[usize; 2]> {
        if columns.max(rows) > MAX_SIDE {
            let message = format!("a stamp can be at most {MAX_SIDE}x{MAX_SIDE}, not {columns}x{rows}");
            return Err(self.fail(Problem::error(span, message).help("each of its pixels or entries covers one cell")));
        }
        Ok([columns, rows])
    }
}

/// What lies at `at`, between the values that `whole` gives for the whole numbers on either side.
fn interpolated<'g>(at: F<'g>, mut whole: impl FnMut(F<'g>) -> Lowered<F<'g>>) -> Lowered<F<'g>> {
    let before = at.floor();
    Ok(intrinsic::mix(whole(before)?, whole(before + 1.0)?, at - before))
}
