//! Writes the effects of a kernel: its loops, stores, scatters and reductions.

use std::fmt::Write;

use super::{Lane, Values, Within, Writer};
use crate::gpu::text::Text;
use crate::ir::word::Word;
use crate::ir::{Effect, GlobalId, Merge, NodeId, Tally};

impl<'b> Writer<'b> {
    pub(super) fn effects(&self, lane: Lane<'b>, values: &Values<'b>) {
        let (body, globals) = (self.body, self.setting.globals);
        for repeat in &self.loops {
            let needed = self.kernel.needed_by(repeat.effects.iter().flat_map(Effect::inputs));
            let times = values[repeat.times.index()].map_or(String::new(), Text::u);
            body.block(format_args!("if {times} != 0u"), || {
                let mut condition = format!("turn < {times}");
                if let Some(pool) = repeat.bears {
                    let (count, births) = (globals.count(pool), globals.births(pool).0);
                    body.line(format_args!("let newborn = values[{count}] + atomicAdd(&tallies[{births}], {times});"));
                    condition = format!(
                        "({condition}) & (newborn + turn < {})",
                        self.arrays[&self.setting.program.pools[pool.index()].identity].words
                    );
                }
                body.line("var turn = 0u;");
                body.block(format_args!("for (; {condition}; turn++)"), || {
                    let values = self.evaluate(lane, values.clone(), &needed, Within::Round(body.word("turn")));
                    let index = if repeat.bears.is_some() { "newborn + turn".to_owned() } else { self.index(lane) };
                    repeat.effects.iter().for_each(|effect| self.effect(effect, &index, &values));
                });
                globals.require_ended(body, &format!("!({condition})"));
            });
        }
        self.effects.iter().for_each(|effect| self.effect(effect, &self.index(lane), values));
    }

    /// The lane's own place in a buffer.
    fn index(&self, lane: Lane<'b>) -> String {
        let row = self.shape.map_or(String::new(), |shape| format!("(top + {}u) * {}u + ", lane.row, shape.stride));
        row + &lane.x.u()
    }

    fn effect(&self, effect: &Effect, own: &str, values: &Values<'b>) {
        let (body, of) = (self.body, |id: NodeId| values[id.index()].expect("an effect's inputs are written"));
        match *effect {
            Effect::Store { buffer, value } => body.line(self.arrays[&buffer].set(own, &of(value).u())),
            Effect::Set { global, value } => body.line(self.setting.globals.write(global, &of(value).u())),
            Effect::Scatter { buffer: low, merge, index, amount } => {
                let (low, index, amount) = (&self.arrays[&low], of(index).u(), of(amount).u());
                body.block(format_args!("if {index} < {}", low.words), || match merge {
                    Merge::Max => body.line(low.raise(&index, &amount)),
                    Merge::Add => body.line(format_args!("{};", low.add(&index, &amount))),
                    Merge::AddWide(high) => {
                        body.line(format_args!(
                            "let carry = u32({} + {amount} < {amount}) - ({amount} >> 31u);",
                            low.add(&index, &amount)
                        ));
                        body.line(format_args!("if carry != 0u {{ {}; }}", self.arrays[&high].add(&index, "carry")));
                    }
                });
            }
            Effect::Stop { cause, when } => {
                let when = of(when).b();
                body.line(format_args!("if {when} {{ atomicMax(&tallies[{}], {}u); }}", GlobalId::STOPPED.0, !cause.0));
            }
            Effect::Reduce { .. } => {}
        }
    }

    /// Folds each reduction within the workgroup, so that one thread of it touches the global. Returns the declarations.
    pub(super) fn reduce(&self, lanes: &[Lane<'b>], values: &[Values<'b>]) -> String {
        let body = self.body;
        let reductions = self.effects.iter().filter_map(|effect| match *effect {
            Effect::Reduce { into, value } => Some((into, value)),
            _ => None,
        });
        let (mut slots, mut totals) = (0, String::new());
        for (into, value) in reductions {
            let term = |(lane, values): (&Lane<'b>, &Values<'b>)| {
                Some(lane.exists.select(values[value.index()]?, body.constant(0)).u())
            };
            let terms: Vec<String> = lanes.iter().zip(values).filter_map(term).collect();
            match into {
                Tally::Max(global) => {
                    let largest =
                        terms[1..].iter().fold(terms[0].clone(), |largest, term| format!("max({largest}, {term})"));
                    body.line(format_args!("atomicMax(&partial[{slots}], {largest});"));
                    let _ = writeln!(totals, "atomicMax(&tallies[{}], atomicLoad(&partial[{slots}]));", global.0);
                    slots += 1;
                }
                // The halves of each term are summed apart, and a workgroup is too small for either sum to overflow.
                Tally::Sum { low, high } => {
                    let sum = |part: &dyn Fn(&String) -> String| terms.iter().map(part).collect::<Vec<_>>().join(" + ");
                    body.line(format_args!(
                        "atomicAdd(&partial[{slots}], {});",
                        sum(&|term| format!("({term} & 0xffffu)"))
                    ));
                    let upper = sum(&|term| format!("bitcast<u32>(bitcast<i32>({term}) >> 16u)"));
                    body.line(format_args!("atomicAdd(&partial[{}], {upper});", slots + 1));
                    let _ = writeln!(
                        totals,
                        "add_wide({}u, {}u, atomicLoad(&partial[{slots}]), atomicLoad(&partial[{}]));",
                        low.0,
                        high.0,
                        slots + 1
                    );
                    slots += 2;
                }
            }
        }
        if slots == 0 {
            return String::new();
        }
        body.line("workgroupBarrier();");
        body.block("if thread == 0u", || body.line(totals));
        format!("var<workgroup> partial: array<atomic<u32>, {slots}>;\n{}", include_str!("../wgsl/wide.wgsl"))
    }
}
