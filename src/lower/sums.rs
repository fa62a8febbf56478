//! Counts, sums, means and extremes over all cells or all particles, by integer arithmetic.

use super::Lowering;
use super::plan::{Resource, Task};
use super::value::{Number, Value, Whole};
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I, Val};
use crate::ir::op::{Op, intrinsic};
use crate::ir::word::{Float, Int, SIGN};
use crate::ir::{Domain, Effect, GlobalId, Node, NodeId, Tally, Varies};

/// Beyond this a bound from interval analysis may be so loose that real terms would round to nothing.
const TRUSTED_BOUND: f32 = 256.0;
/// The bits in a term that is added straight into 64.
pub const WIDE_TERM_BITS: u32 = 30;

/// The power of two that terms are rounded to before they are summed.
pub struct Quantum<'g> {
    /// Quanta per unit.
    pub scale: F<'g>,
    /// The worth of one quantum.
    pub unit: F<'g>,
}

impl<'g> Quantum<'g> {
    /// The finest for which terms up to `bound` stay under `2^bits`.
    pub fn below(bound: F<'g>, bits: u32) -> Self {
        let exponent = bound.max(1e-26).bits() >> 23;
        Self {
            scale: ((exponent.like(253 + bits) - exponent) << 23).as_float(),
            unit: ((exponent + 1 - bits) << 23).as_float(),
        }
    }

    /// A quantum that needs no first pass, if the terms are known to be of modest size.
    pub fn from_bounds(terms: impl IntoIterator<Item = F<'g>>, bits: u32) -> Option<Self> {
        let terms: Vec<F> = terms.into_iter().collect();
        let largest = terms.iter().max_by(|a, b| a.bounds().size().total_cmp(&b.bounds().size()))?;
        let size = largest.bounds().size();
        let graph = largest.0.graph;
        // A bound says little of the usual size of a quotient such as `1 / (r * r + 0.001)`, or of something
        // like `clamp(load, 0, 255)`, where the state may be of any size at all.
        let is_loose = |value: Val| match value.node() {
            Node::Apply { op: Op::FDiv, args, .. } => graph.get(args[1]).varies() > Varies::ByStep,
            Node::Global(global) => global != GlobalId::STEP,
            _ => value.bounds() == Bounds::FINITE || matches!(value.node(), Node::Tap { .. } | Node::Fold(_)),
        };
        let sources =
            graph.reachable(terms.iter().map(|term| term.0.id), |it| !matches!(it.node(), Node::Apply { .. }));
        let loose = sources.into_iter().any(|id| is_loose(graph.get(id)));
        (size <= TRUSTED_BOUND && !loose).then(|| Self::below(graph.tuned_float(size), bits))
    }
}

/// What a tally takes from each of its domains.
pub type Operands = Vec<(Domain, NodeId)>;

/// The lanes of one domain that a sum runs over.
pub struct Lanes<'g> {
    pub domain: Domain,
    pub included: B<'g>,
    /// Faults that working out the terms can meet.
    pub checks: Vec<Effect>,
}

/// A float as an unsigned integer of the same order, which is never zero.
pub fn ordered<'g>(x: F<'g>) -> I<'g> {
    x.bits() ^ (Int(x.bits().lt(0).0) | SIGN)
}

pub fn from_ordered<'g>(key: I<'g>) -> F<'g> {
    (key ^ (Int((!key.lt(0)).0) | SIGN)).as_float()
}

impl<'g> Lowering<'g> {
    /// The globals that hold the sum, or else the maximum, of a word per lane. It runs only in plans that read them.
    fn tally(&mut self, sum: bool, lanes: &[Lanes<'g>], terms: impl Iterator<Item = I<'g>>) -> Vec<I<'g>> {
        let terms: Vec<_> =
            lanes.iter().zip(terms).map(|(it, term)| (it.domain, it.included.select(term, 0).0.id)).collect();
        let into =
            match self.tallies.iter().find(|(known, of)| matches!(known, Tally::Sum { .. }) == sum && *of == terms) {
                Some(&(into, _)) => into,
                None => {
                    let into = if sum { self.storage.sum() } else { Tally::Max(self.storage.global(0)) };
                    let results: Vec<Resource> = into.globals().into_iter().map(Resource::Global).collect();
                    for (lanes, &(domain, value)) in lanes.iter().zip(&terms) {
                        let effects = lanes.checks.iter().cloned().chain([Effect::Reduce { into, value }]).collect();
                        self.storage.produce(&results, Task::new("measure", domain, effects));
                    }
                    self.tallies.push((into, terms));
                    into
                }
            };
        into.globals().into_iter().map(|global: GlobalId| Int(self.graph.add(Node::Global(global)))).collect()
    }

    pub fn count_lanes(&mut self, lanes: &[Lanes<'g>]) -> Number<'g> {
        let size = |it: &Lanes| match it.domain {
            _ if it.included.0.literal() != Some(u32::MAX) => None,
            Domain::Grid(shape) => Some(shape.cells() as f64),
            Domain::Particles(pool) => {
                self.pools[pool.index()].keeps_total.then(|| self.pools[pool.index()].count.into())
            }
            Domain::Once => Some(1.0),
        };
        match lanes.iter().map(size).sum::<Option<f64>>() {
            Some(count) => Number::constant(self.graph, count, true),
            None => {
                let word = self.tally(true, lanes, std::iter::repeat(self.graph.int(1)))[0];
                Whole { word, lo: 0, hi: 1 << 30 }.number()
            }
        }
    }

    /// The sum of a term per set of lanes.
    pub fn sum_lanes(&mut self, lanes: &[Lanes<'g>], terms: &[F<'g>]) -> F<'g> {
        let quantum = Quantum::from_bounds(terms.iter().copied(), WIDE_TERM_BITS).unwrap_or_else(|| {
            Quantum::below(
                Float(self.tally(false, lanes, terms.iter().map(|term| term.abs().bits()))[0].0),
                WIDE_TERM_BITS,
            )
        });
        let sum = self.tally(true, lanes, terms.iter().map(|&term| intrinsic::quantize(term, quantum.scale)));
        intrinsic::wide_to_float(sum[0], sum[1]) * quantum.unit
    }

    /// The greatest term. It means nothing if no lane is included.
    pub fn greatest_of_lanes(&mut self, lanes: &[Lanes<'g>], terms: &[F<'g>]) -> F<'g> {
        from_ordered(self.tally(false, lanes, terms.iter().map(|&term| ordered(term)))[0])
    }
}

/// The ways to sum up many values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summary {
    Sum,
    Mean,
    Min,
    Max,
}

/// Adds up or compares like terms from several sources: the lanes of some domains, or a particle's neighbours.
pub trait Terms<'g> {
    fn count(&self, cx: &mut Lowering<'g>) -> Number<'g>;
    fn sum(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g>;
    fn greatest(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g>;
}

impl<'g> Terms<'g> for Vec<Lanes<'g>> {
    fn count(&self, cx: &mut Lowering<'g>) -> Number<'g> {
        cx.count_lanes(self)
    }
    fn sum(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g> {
        cx.sum_lanes(self, terms)
    }
    fn greatest(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g> {
        cx.greatest_of_lanes(self, terms)
    }
}

impl Summary {
    /// Sums up `values`, one per source and all of one shape. The result means nothing if there are no terms.
    pub fn of<'g>(self, cx: &mut Lowering<'g>, sources: &dyn Terms<'g>, values: &[Value<'g>]) -> Option<Value<'g>> {
        if self == Self::Mean && values.iter().all(|value| matches!(value, Value::Angle(_))) {
            let angles = values.iter().filter_map(Value::floats).map(|angle| intrinsic::direction(angle[0]));
            let (xs, ys): (Vec<F>, Vec<F>) = angles.unzip();
            return Some(Value::Angle(intrinsic::angle(sources.sum(cx, &xs), sources.sum(cx, &ys))));
        }
        let model = Value::merge(&values.iter().collect::<Vec<_>>(), &mut |words| words[0])?;
        let parts: Vec<Vec<F>> = values.iter().map(Value::floats).collect::<Option<_>>()?;
        let mut component = 0..;
        Some(model.map(|_| {
            let at = component.next().unwrap_or(0);
            let terms: Vec<F> = parts.iter().map(|part| part[at]).collect();
            match self {
                Self::Sum => sources.sum(cx, &terms),
                Self::Mean => sources.sum(cx, &terms) / sources.count(cx).float.max(1.0),
                Self::Max => sources.greatest(cx, &terms),
                Self::Min => -sources.greatest(cx, &terms.iter().map(|&term| -term).collect::<Vec<_>>()),
            }
        }))
    }
}
