//! Writes a sweep: each thread walks the runs of sorted particles around its own point.

use super::globals::Globals;
use super::shader::Array;
use super::text::{Body, Text, Type};
use crate::ir::bins::{Axis, Span};
use crate::ir::search::{Fold, FoldKind, Inputs, TERM_BITS, square, twin_offset};
use crate::ir::word::{Float, Int};
use crate::ir::{NodeId, Space};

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
    pub offset: [Text<'b>; Space::MAX_AXES],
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

/// A [`Span`] in the order of memory: the bins that go on `round` from the start of the axis come first, and then
/// those from `first` to `end`.
struct Stretch<'b> {
    round: Int<Text<'b>>,
    first: Int<Text<'b>>,
    end: Int<Text<'b>>,
    count: Int<Text<'b>>,
    /// How many the axis has.
    bins: Int<Text<'b>>,
}

impl<'b> Stretch<'b> {
    fn of(&Span { first, count, .. }: &Span<Text<'b>>, axis: &Axis<Text<'b>>) -> Self {
        let (end, bins) = (first + count, Int(axis.count));
        Self { round: end - end.umin(bins), first, end: end.umin(bins), count, bins }
    }

    fn nth(&self, at: Int<Text<'b>>) -> Int<Text<'b>> {
        at.lt(self.round).select(at, at - self.round + self.first)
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
    pub inputs: Inputs<Text<'b>>,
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
        let [reach, _, _, point @ ..] = self.inputs;
        (0..self.folds.len()).for_each(|fold| {
            (0..3).for_each(|part| body.line(format_args!("var {} = 0u;", self.variable(fold, part))))
        });
        body.block(format_args!("if {}", self.wanted.b()), || {
            let axes: Vec<_> = sorted.axes.iter().map(|axis| axis.as_ref().map(|word| body.word(word))).collect();
            let spans: Vec<_> =
                axes.iter().zip(point).map(|(axis, at)| axis.span(Int(at), Int(reach), sorted.wraps)).collect();
            let stretches: Vec<_> = spans.iter().zip(&axes).map(|(span, axis)| Stretch::of(span, axis)).collect();
            let crosses = spans[1..].iter().fold(spans[0].crosses, |any, span| any | span.crosses).0;
            // Bound here, these stay out of the loops.
            (0..axes.len()).filter(|_| sorted.in_fours).for_each(|axis| _ = self.images(axis));
            // The pool may have grown since it was sorted.
            let count = self.start(axes[1..].iter().fold(Int(axes[0].count), |bins, axis| bins * Int(axis.count)));
            body.line("var run = 0u; var other = 0u;");
            let layer = |first_row| self.layer([&stretches[0], &stretches[1]], first_row, crosses, &count, terms);
            if let Some(layers) = stretches.get(2) {
                body.line("var layer = 0u;");
                body.block(format_args!("for (; layer < {}; layer++)", layers.count.0.u()), || {
                    layer(Some(layers.nth(Int(body.word("layer"))) * Int(axes[1].count)));
                });
                self.globals.require_ended(body, &format!("layer >= {}", layers.count.0.u()));
            } else {
                layer(None);
            }
            if sorted.in_fours {
                // That leaves those at the very point, which share its bin, and the last few of the pool.
                let inside = |(axis, at): (&Axis<Text<'b>>, Text<'b>)| {
                    (axis.bin(Int(at).umin(Int(axis.extent) - 1)), Int(axis.count))
                };
                let bins: Vec<_> = axes.iter().zip(point).map(inside).rev().collect();
                let bin = bins[1..].iter().fold(bins[0].0, |outer, &(bin, count)| outer * count + bin);
                let (first, end) = (self.start(bin), self.start(bin + 1));
                body.block("for (run = 0u; run < 2u; run++)", || {
                    body.line(format_args!("other = select({count} & ~3u, {first}, run == 0u);"));
                    let end = body.word(format!("select({count}, min({end}, {count} & ~3u), run == 0u)")).u();
                    self.run(&end, 1, &|| self.one(sorted.wraps, true, terms));
                });
            }
        });
        (0..self.folds.len()).map(|fold| [0, 1, 2].map(|part| body.word(self.variable(fold, part)))).collect()
    }

    /// The first particle of a bin.
    fn start(&self, bin: Int<Text<'b>>) -> String {
        self.body.word(self.sorted.starts.get(&bin.0.u())).u()
    }

    /// Walks the runs of one layer of bins, whose rows are numbered from `first_row`. The pool holds `count`.
    fn layer(
        &self,
        [columns, rows]: [&Stretch<'b>; 2],
        first_row: Option<Int<Text<'b>>>,
        crosses: Text<'b>,
        count: &str,
        terms: Terms<'_, 'b>,
    ) {
        let (body, sorted, split) = (self.body, self.sorted, columns.round.umin(1));
        let runs = (rows.count << split).0.u();
        body.block(format_args!("for (run = 0u; run < {runs}; run++)"), || {
            let run = Int(body.word("run"));
            let (row, round) = (rows.nth(run >> split), (run & 1).lt(split));
            let base = first_row.map_or(row, |first| first + row) * columns.bins;
            let first = self.start(round.select(base, base + columns.first));
            let mut end = self.start(base + round.select(columns.round, columns.end));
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
    }

    fn coordinate(&self, axis: usize) -> Int<Text<'b>> {
        let [_, _, _, point @ ..] = self.inputs;
        Int(point[axis])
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
        let (from, extent) = (self.coordinate(axis), Int(self.body.word(&self.sorted.axes[axis].extent)));
        let (is_low, half) = (from.lt(extent >> 1), extent >> 1);
        let lower = is_low.select(from, from - extent);
        [is_low.select(from + half, from - half - 1), lower, lower + extent]
    }

    /// A candidate with its offset, and the square of that. Its other words are asked for now, so that they arrive
    /// together with its position and not after it.
    fn candidate(&self, lane: Text<'b>, part: Option<char>, wraps: bool) -> (Neighbour<'b>, Float<Text<'b>>) {
        let (body, sorted, mut neighbour) =
            (self.body, self.sorted, Neighbour { lane, part, near: None, offset: [lane; _] });
        let along = |axis: usize| {
            let (from, to) = (self.coordinate(axis), Int(neighbour.read(body, &sorted.position[axis])));
            if !wraps {
                return (to - from).to_float();
            }
            let [turn, lower, higher] = self.images(axis);
            (to - turn.lt(to).select(higher, lower)).to_float()
        };
        let offset: Vec<_> = (0..sorted.axes.len()).map(along).collect();
        neighbour.offset.iter_mut().zip(&offset).for_each(|(part, along)| *part = along.0);
        self.columns.iter().for_each(|column| _ = neighbour.read(body, column));
        (neighbour, square(&offset))
    }

    /// Takes the candidate `other`. Of what is `left_over` from fours, run 0 has only those at no distance.
    fn one(&self, wraps: bool, left_over: bool, terms: Terms<'_, 'b>) {
        let (body, [_, limit, identity, ..], axes) = (self.body, self.inputs, self.sorted.axes.len());
        let (mut neighbour, squared) = self.candidate(body.word("other"), None, wraps);
        let (mut near, is_twin) = (squared.le(Float(limit)), squared.bits().equals(0));
        if left_over {
            near = near & (is_twin | Int(body.word("run")).equals(1));
        }
        let near = self.itself.map_or(near, |itself| near & !Int(neighbour.lane).equals(Int(itself)));
        body.block(format_args!("if {}", near.0.b()), || {
            if self.wants_offsets {
                let vector = |parts: &[Text<'b>]| {
                    format!("vec{axes}({})", parts.iter().map(|part| part.f()).collect::<Vec<_>>().join(", "))
                };
                body.line(format_args!("var offset = {};", vector(&neighbour.offset[..axes])));
                body.block(format_args!("if {}", is_twin.0.b()), || {
                    let parted = twin_offset(Int(identity), Int(neighbour.read(body, &self.sorted.identity)), axes);
                    body.line(format_args!("offset = {};", vector(&Vec::from_iter(parted.iter().map(|it| it.0)))));
                });
                for (axis, part) in neighbour.offset[..axes].iter_mut().enumerate() {
                    *part = body.bind(Type::Float, format!("offset[{axis}]"));
                }
            }
            self.fold(neighbour, terms(neighbour));
        });
    }

    /// Takes the four candidates from `4 * other`, apart from any at no distance.
    fn four(&self, wraps: bool, terms: Terms<'_, 'b>) {
        let (body, [_, limit, ..]) = (self.body, self.inputs);
        let four = [(0, 'x'), (1, 'y'), (2, 'z'), (3, 'w')].map(|(at, part)| {
            let (neighbour, squared) = self.candidate(body.word(format!("4u * other + {at}u")), Some(part), wraps);
            (neighbour, squared.le(Float(limit)) & !squared.bits().equals(0))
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
