//! Writes a sweep: each thread walks the runs of sorted particles around its own point.

use super::shader::Array;
use super::text::{Body, Text};
use crate::ir::bins::Axis;
use crate::ir::search::{Fold, FoldKind, TERM_BITS, separation, squared, twin_offset};
use crate::ir::word::{Float, Int};
use crate::ir::{GlobalId, NodeId};

/// A sorted pool, as one shader reaches it.
pub struct Sorted {
    pub position: Vec<Array>,
    pub identity: Array,
    pub starts: Array,
    pub axes: Vec<Axis<String>>,
    pub wraps: bool,
}

/// The neighbour that a thread is looking at.
#[derive(Clone, Copy)]
pub struct Neighbour<'b> {
    pub lane: Text<'b>,
    pub offset: [Text<'b>; 2],
}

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
    /// The tally that tells the host of a loop that the adapter cut short.
    pub cut_short: Option<GlobalId>,
}

impl<'b> Walk<'_, 'b> {
    fn variable(&self, fold: usize, part: usize) -> String {
        format!("fold{}_{fold}_{part}", self.id)
    }

    /// Writes the search, in which `terms` writes the terms of each fold. Returns the parts of each fold.
    pub fn write(&self, terms: &dyn Fn(Neighbour<'b>) -> Vec<[Text<'b>; 2]>) -> Vec<[Text<'b>; 3]> {
        let (body, sorted) = (self.body, self.sorted);
        let [x, y, reach, ..] = self.inputs;
        (0..self.folds.len()).for_each(|fold| {
            (0..3).for_each(|part| body.line(format_args!("var {} = 0u;", self.variable(fold, part))))
        });
        body.block(format_args!("if {}", self.wanted.b()), || {
            let [across, down] = [0, 1].map(|axis| sorted.axes[axis].as_ref().map(|word| body.word(word)));
            let (columns, rows) =
                (across.span(Int(x), Int(reach), sorted.wraps), down.span(Int(y), Int(reach), sorted.wraps));
            let right = columns.first + columns.count;
            // Where the bins go on round from the start of a row, that row is two runs.
            let split = Int(across.count).lt(right).select(right.like(1), 0);
            let (runs, crosses) = ((rows.count << split).0.u(), (columns.crosses | rows.crosses).0);
            body.line("var run = 0u;");
            body.block(format_args!("for (; run < {runs}; run++)"), || {
                let run = Int(body.word("run"));
                let (row, second) = (rows.first + (run >> split), (run & split).equals(1));
                let base = row.umin(row - Int(down.count)) * Int(across.count);
                let bins = [
                    second.select(base, base + columns.first),
                    base + second.select(right - Int(across.count), right.umin(Int(across.count))),
                ];
                let [first, end] = bins.map(|bin| body.word(sorted.starts.get(&bin.0.u())).u());
                body.line(format_args!("var other = {first};"));
                if sorted.wraps {
                    // Nearly every thread takes the second copy, which does no wrapping.
                    body.block(format_args!("if {}", crosses.b()), || self.run(&end, true, terms));
                    body.block("else", || self.run(&end, false, terms));
                } else {
                    self.run(&end, false, terms);
                }
                self.require(&format!("other >= {end}"));
            });
            self.require(&format!("run >= {runs}"));
        });
        (0..self.folds.len()).map(|fold| [0, 1, 2].map(|part| body.word(self.variable(fold, part)))).collect()
    }

    fn require(&self, finished: &str) {
        self.cut_short.iter().for_each(|tally| {
            self.body.line(format_args!("if !({finished}) {{ atomicStore(&tallies[{}], 1u); }}", tally.0))
        });
    }

    /// Goes from `other` to `end`. A sum that may need its high word is carried after each stretch.
    fn run(&self, end: &str, wraps: bool, terms: &dyn Fn(Neighbour<'b>) -> Vec<[Text<'b>; 2]>) {
        let body = self.body;
        let is_wide = |fold: &usize| self.folds[*fold].0.kind == FoldKind::Sum && self.folds[*fold].1[1].is_some();
        let wide: Vec<usize> = (0..self.folds.len()).filter(is_wide).collect();
        let stretch = |end: &str| {
            body.block(format_args!("for (; other < {end}; other++)"), || self.candidate(wraps, &wide, terms))
        };
        if wide.is_empty() {
            return stretch(end);
        }
        body.block(format_args!("while other < {end}"), || {
            body.line(format_args!("let pause = min({end}, other + {}u);", 1 << (31 - TERM_BITS)));
            stretch("pause");
            for &fold in &wide {
                let [low, high, partial] = [0, 1, 2].map(|part| self.variable(fold, part));
                body.line(format_args!(
                    "{low} += {partial}; {high} += u32({low} < {partial}) - ({partial} >> 31u); {partial} = 0u;"
                ));
            }
        });
    }

    fn candidate(&self, wraps: bool, wide: &[usize], terms: &dyn Fn(Neighbour<'b>) -> Vec<[Text<'b>; 2]>) {
        let (body, sorted, lane) = (self.body, self.sorted, self.body.word("other"));
        let [x, y, _, limit, identity] = self.inputs;
        let [dx, dy] = [(0, x), (1, y)].map(|(axis, from)| {
            let to = Int(body.word(sorted.position[axis].get(&lane.u())));
            if wraps { separation(Int(from), to, Int(body.word(&sorted.axes[axis].extent))) } else { to - Int(from) }
                .to_float()
        });
        // Asked for now, these arrive together with the position and not after it.
        self.columns.iter().for_each(|column| _ = body.word(column.get(&lane.u())));
        let near = squared(dx, dy).le(Float(limit));
        let near = self.itself.map_or(near, |itself| near & !Int(lane).equals(Int(itself)));
        body.block(format_args!("if {}", near.0.b()), || {
            let mut offset = [dx.0, dy.0];
            if self.wants_offsets {
                body.line(format_args!("var offset = vec2({}, {});", dx.0.f(), dy.0.f()));
                body.block(format_args!("if {}", squared(dx, dy).bits().equals(0).0.b()), || {
                    let (x, y) = twin_offset(Int(identity), Int(body.word(sorted.identity.get(&lane.u()))));
                    body.line(format_args!("offset = vec2({}, {});", x.0.f(), y.0.f()));
                });
                offset = ["offset.x", "offset.y"].map(|part| body.bind(super::text::Type::Float, part.to_owned()));
            }
            for (fold, [term, tie]) in terms(Neighbour { lane, offset }).into_iter().enumerate() {
                let ([first, second, third], term, tie) = ([0, 1, 2].map(|part| self.variable(fold, part)), term.u(), tie.u());
                body.line(match self.folds[fold].0.kind {
                    FoldKind::Sum => format!("{} += {term};", if wide.contains(&fold) { third } else { first }),
                    FoldKind::Max => format!("{first} = max({first}, {term});"),
                    FoldKind::Best => format!(
                        "if ({term} > {first}) | (({term} == {first}) & ({tie} > {second})) {{ {first} = {term}; {second} = {tie}; {third} = other; }}"
                    ),
                });
            }
        });
    }
}
