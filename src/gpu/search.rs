//! Writes a sweep: each thread walks the runs of sorted particles around its own point.

use super::globals::Globals;
use super::shader::Array;
use super::text::{Body, Text, Type};
use crate::ir::NodeId;
use crate::ir::bins::{Axis, Span};
use crate::ir::search::{Fold, FoldKind, TERM_BITS, squared, twin_offset};
use crate::ir::word::{Float, Int};

/// A sorted pool, as one shader reaches it.
pub struct Sorted {
    pub position: Vec<Array>,
    pub identity: Array,
    pub starts: Array,
    pub axes: Vec<Axis<String>>,
    pub wraps: bool,
    /// Whether runs are long enough to be read four particles at a time.
    pub in_fours: bool,
}

/// The neighbour that a thread is looking at.
#[derive(Clone, Copy)]
pub struct Neighbour<'b> {
    pub lane: Text<'b>,
    pub offset: [Text<'b>; 2],
    /// Whether it is in range, if it may not be. If not, its terms must be zero.
    pub near: Option<Text<'b>>,
    /// Which of four it is, if they are read together.
    part: Option<char>,
}

impl<'b> Neighbour<'b> {
    /// Its word of a column.
    pub fn read(self, body: &'b Body, column: &Array) -> Text<'b> {
        match self.part {
            Some(part) => body.word(format!("{}.{part}", body.word(column.get_four("other")).u())),
            None => body.word(column.get(&self.lane.u())),
        }
    }
}

/// Writes the terms of each fold.
type Terms<'a, 'b> = &'a dyn Fn(Neighbour<'b>) -> Vec<[Text<'b>; 2]>;

/// One thread's search.
pub struct Walk<'a, 'b> {
    pub body: &'b Body,
    pub sorted: &'a Sorted,
    /// A number that no other search in the shader has, for its variables.
    pub id: usize,
    /// As in [`Search::inputs`](crate::ir::search::Search::inputs).
    pub inputs: [Text<'b>; 5],
    pub wanted: Text<'b>,
    pub itself: Option<Text<'b>>,
    pub wants_offsets: bool,
    /// The columns that the terms read.
    pub columns: Vec<&'a Array>,
    pub folds: &'a [(Fold, [Option<NodeId>; 3])],
    pub globals: &'a Globals,
}

impl<'b> Walk<'_, 'b> {
    fn variable(&self, fold: usize, part: usize) -> String {
        format!("fold{}_{fold}_{part}", self.id)
    }

    /// Writes the search, and returns the parts of each fold.
    pub fn write(&self, terms: Terms<'_, 'b>) -> Vec<[Text<'b>; 3]> {
        let (body, sorted) = (self.body, self.sorted);
        let [x, y, reach, ..] = self.inputs;
        (0..self.folds.len()).for_each(|fold| {
            (0..3).for_each(|part| body.line(format_args!("var {} = 0u;", self.variable(fold, part))))
        });
        body.block(format_args!("if {}", self.wanted.b()), || {
            let [across, down] = [0, 1].map(|axis| sorted.axes[axis].as_ref().map(|word| body.word(word)));
            let (columns, rows) =
                (across.span(Int(x), Int(reach), sorted.wraps), down.span(Int(y), Int(reach), sorted.wraps));
            // Bins that go on round from the start of an axis come first, so that runs are met in the order of memory.
            let beyond = |span: &Span<Text<'b>>, count: Text<'b>| {
                let end = span.first + span.count;
                (end - end.umin(Int(count)), end.umin(Int(count)))
            };
            let ((columns_round, right), (rows_round, _)) = (beyond(&columns, across.count), beyond(&rows, down.count));
            let split = columns_round.umin(1);
            let (runs, crosses) = ((rows.count << split).0.u(), (columns.crosses | rows.crosses).0);
            let start = |bin: Int<Text<'b>>| body.word(sorted.starts.get(&bin.0.u())).u();
            // Bound here, these stay out of the loops.
            (0..2).filter(|_| sorted.in_fours).for_each(|axis| _ = self.images(axis));
            // The pool may have grown since it was sorted.
            let count = start(Int(across.count) * Int(down.count));
            body.line("var run = 0u; var other = 0u;");
            body.block(format_args!("for (; run < {runs}; run++)"), || {
                let run = Int(body.word("run"));
                let (row, round) = (run >> split, (run & 1).lt(split));
                let base = row.lt(rows_round).select(row, row - rows_round + rows.first) * Int(across.count);
                let (first, mut end) =
                    (start(round.select(base, base + columns.first)), start(base + round.select(columns_round, right)));
                if sorted.in_fours {
                    // Whole fours take in a few particles from beside the run. None is met twice, so that is harmless.
                    end = body.word(format!("select(min({end} + 3u, {count}) >> 2u, 0u, {first} == {end})")).u();
                    body.line(format_args!("other = select(max(other, {first} >> 2u), other, {end} == 0u);"));
                } else {
                    body.line(format_args!("other = {first};"));
                }
                let run = |wraps: bool| match sorted.in_fours {
                    true => self.run(&end, 4, &|| self.four(wraps, terms)),
                    false => self.run(&end, 1, &|| self.one(wraps, false, terms)),
                };
                if sorted.wraps {
                    // Nearly every thread takes the second copy, which does no wrapping.
                    body.block(format_args!("if {}", crosses.b()), || run(true));
                    body.block("else", || run(false));
                } else {
                    run(false);
                }
            });
            self.globals.require_ended(body, &format!("run >= {runs}"));
            if sorted.in_fours {
                // That leaves those at the very point, which share its bin, and the last few of the pool.
                let inside = |axis: Axis<Text<'b>>, at: Text<'b>| axis.bin(Int(at).umin(Int(axis.extent) - 1));
                let bin = inside(down, y) * Int(across.count) + inside(across, x);
                let (first, end) = (start(bin), start(bin + 1));
                body.block("for (run = 0u; run < 2u; run++)", || {
                    body.line(format_args!("other = select({count} & ~3u, {first}, run == 0u);"));
                    let end = body.word(format!("select({count}, min({end}, {count} & ~3u), run == 0u)")).u();
                    self.run(&end, 1, &|| self.one(sorted.wraps, true, terms));
                });
            }
        });
        (0..self.folds.len()).map(|fold| [0, 1, 2].map(|part| body.word(self.variable(fold, part)))).collect()
    }

    /// Whether a fold is a sum that may need its high word.
    fn is_wide(&self, fold: usize) -> bool {
        self.folds[fold].0.kind == FoldKind::Sum && self.folds[fold].1[1].is_some()
    }

    /// Takes `other` to `end`, with so many candidates in `each` round. Wide sums are carried after each stretch.
    fn run(&self, end: &str, each: u32, round: &dyn Fn()) {
        let body = self.body;
        let wide: Vec<usize> = (0..self.folds.len()).filter(|&fold| self.is_wide(fold)).collect();
        let stretch = |end: &str| body.block(format_args!("for (; other < {end}; other++)"), round);
        if wide.is_empty() {
            stretch(end);
        } else {
            body.block(format_args!("while other < {end}"), || {
                body.line(format_args!("let pause = min({end}, other + {}u);", (1 << (31 - TERM_BITS)) / each));
                stretch("pause");
                for &fold in &wide {
                    let [low, high, partial] = [0, 1, 2].map(|part| self.variable(fold, part));
                    body.line(format_args!(
                        "{low} += {partial}; {high} += u32({low} < {partial}) - ({partial} >> 31u); {partial} = 0u;"
                    ));
                }
            });
        }
        self.globals.require_ended(body, &format!("other >= {end}"));
    }

    /// What [`separation`](crate::ir::search::separation) comes to for one point: the coordinate past which a
    /// candidate is nearer to the higher of two images of the point, and those images.
    fn images(&self, axis: usize) -> [Int<Text<'b>>; 3] {
        let (from, extent) = (Int(self.inputs[axis]), Int(self.body.word(&self.sorted.axes[axis].extent)));
        let (is_low, half) = (from.lt(extent >> 1), extent >> 1);
        let lower = is_low.select(from, from - extent);
        [is_low.select(from + half, from - half - 1), lower, lower + extent]
    }

    /// A candidate with its offset, and the square of that. Its other words are asked for now, so that they arrive
    /// together with its position and not after it.
    fn candidate(&self, lane: Text<'b>, part: Option<char>, wraps: bool) -> (Neighbour<'b>, Float<Text<'b>>) {
        let (body, sorted, neighbour) =
            (self.body, self.sorted, Neighbour { lane, part, near: None, offset: [lane; 2] });
        let [dx, dy] = [0, 1].map(|axis| {
            let (from, to) = (Int(self.inputs[axis]), Int(neighbour.read(body, &sorted.position[axis])));
            if !wraps {
                return (to - from).to_float();
            }
            let [turn, lower, higher] = self.images(axis);
            (to - turn.lt(to).select(higher, lower)).to_float()
        });
        self.columns.iter().for_each(|column| _ = neighbour.read(body, column));
        (Neighbour { offset: [dx.0, dy.0], ..neighbour }, squared(dx, dy))
    }

    /// Takes the candidate `other`. Of what is `left_over` from fours, run 0 has only those at no distance.
    fn one(&self, wraps: bool, left_over: bool, terms: Terms<'_, 'b>) {
        let (body, [.., limit, identity]) = (self.body, self.inputs);
        let (mut neighbour, squared) = self.candidate(body.word("other"), None, wraps);
        let (mut near, is_twin) = (squared.le(Float(limit)), squared.bits().equals(0));
        if left_over {
            near = near & (is_twin | Int(body.word("run")).equals(1));
        }
        let near = self.itself.map_or(near, |itself| near & !Int(neighbour.lane).equals(Int(itself)));
        body.block(format_args!("if {}", near.0.b()), || {
            if self.wants_offsets {
                body.line(format_args!("var offset = vec2({}, {});", neighbour.offset[0].f(), neighbour.offset[1].f()));
                body.block(format_args!("if {}", is_twin.0.b()), || {
                    let (x, y) = twin_offset(Int(identity), Int(neighbour.read(body, &self.sorted.identity)));
                    body.line(format_args!("offset = vec2({}, {});", x.0.f(), y.0.f()));
                });
                neighbour.offset = ["offset.x", "offset.y"].map(|part| body.bind(Type::Float, part.to_owned()));
            }
            self.fold(neighbour, terms(neighbour));
        });
    }

    /// Takes the four candidates from `4 * other`, apart from any at no distance.
    fn four(&self, wraps: bool, terms: Terms<'_, 'b>) {
        let (body, limit) = (self.body, Float(self.inputs[3]));
        let four = [(0, 'x'), (1, 'y'), (2, 'z'), (3, 'w')].map(|(at, part)| {
            let (neighbour, squared) = self.candidate(body.word(format!("4u * other + {at}u")), Some(part), wraps);
            (neighbour, squared.le(limit) & !squared.bits().equals(0))
        });
        let any = four[1..].iter().fold(four[0].1, |any, it| any | it.1);
        body.block(format_args!("if {}", any.0.b()), || {
            for (neighbour, near) in four {
                self.fold(neighbour, terms(Neighbour { near: Some(near.0), ..neighbour }));
            }
        });
    }

    fn fold(&self, neighbour: Neighbour<'b>, terms: Vec<[Text<'b>; 2]>) {
        for (fold, [term, tie]) in terms.into_iter().enumerate() {
            let ([first, second, third], term, tie) =
                ([0, 1, 2].map(|part| self.variable(fold, part)), term.u(), tie.u());
            self.body.line(match self.folds[fold].0.kind {
                FoldKind::Sum => format!("{} += {term};", if self.is_wide(fold) { third } else { first }),
                FoldKind::Max => format!("{first} = max({first}, {term});"),
                FoldKind::Best => format!(
                    "if ({term} > {first}) | (({term} == {first}) & ({tie} > {second})) {{ {first} = {term}; {second} = {tie}; {third} = {}; }}",
                    neighbour.lane.u()
                ),
            });
        }
    }
}
