//! From chances and rates to hazards, waiting times and numbers of events.

use super::Reaction;
use crate::diagnostic::Problem;
use crate::ir::CauseId;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::lower::{Lowered, Lowering};

/// The hazard of what is certain. It is finite, so that certain events still draw times and share equally.
const CERTAIN: f32 = 1e12;
/// Up to this mean a Poisson number is found term by term, and above it from a normal one.
const SUMMED_MEAN: f32 = 10.0;

/// `exp(x) - 1`, without losing a small `x`.
pub fn exp_minus_one(x: F<'_>) -> F<'_> {
    let series = x * x.mul_add(x.mul_add(x.mul_add(1.0 / 24.0, 1.0 / 6.0), 0.5), 1.0);
    x.abs().lt(0.1).select(series, intrinsic::exp(x) - 1.0)
}

/// `log(1 + x)`, likewise.
fn log_one_plus(x: F<'_>) -> F<'_> {
    let series = x * x.mul_add(x.mul_add(x.mul_add(-0.25, 1.0 / 3.0), -0.5), 1.0);
    x.abs().lt(0.03).select(series, intrinsic::log(x + 1.0))
}

impl<'g> Lowering<'g> {
    /// Whether the reaction's `when:` holds here, and its hazard per check where it does.
    pub(super) fn odds(&mut self, reaction: &Reaction<'g>) -> Lowered<(B<'g>, F<'g>)> {
        let args = &reaction.args;
        let holds = args.expr("when").map_or(Ok(self.graph.truth(true)), |expr| self.condition(expr, "`when:`"));
        let hazard = self.guarded(holds.unwrap_or(self.graph.truth(false)), |cx| {
            match (args.expr("chance"), args.expr("rate")) {
                (Some(expr), _) => {
                    let chance = cx.number(expr, "`chance`")?.float;
                    cx.require_share(chance, "a chance", expr.span).map(|()| -log_one_plus(-chance))
                }
                (None, Some(expr)) => {
                    let rate = cx.number(expr, "`rate`")?.float;
                    cx.require_not_negative(rate, "a rate", expr.span)?;
                    Ok(rate * (cx.dt()? * reaction.every as f32))
                }
                (None, None) => Ok(cx.graph.float(CERTAIN)),
            }
        });
        Ok((holds?, hazard?.max(0.0).min(CERTAIN)))
    }

    /// A fresh waiting time, in checks.
    pub(super) fn waiting_time(&mut self, hazard: F<'g>) -> Lowered<F<'g>> {
        Ok(intrinsic::exponential(self.random_bits()?) * (hazard.like(1.0) / hazard))
    }

    /// A fresh Poisson number, as a float.
    pub(super) fn poisson(&mut self, mean: F<'g>) -> Lowered<F<'g>> {
        // The first event is timed on its own, which keeps the rarest exact. The rest fall in the time that is left.
        let left = mean - intrinsic::exponential(self.random_bits()?);
        let (share, most) = (self.random_share()?, mean.bounds().hi.clamp(0.0, SUMMED_MEAN));
        let mut term = intrinsic::exp(-left);
        let (mut below, mut count) = (term, mean.like(1.0));
        // The number of terms changes in steps, so that few changes of a rate change a shader.
        for k in 1..=[(0.01, 4), (0.25, 8), (2.0, 16)].into_iter().find(|it| most <= it.0).map_or(32, |it| it.1) {
            count = count + below.le(share).select(mean.like(1.0), 0.0);
            term = term * left * (1.0 / k as f32);
            below = below + term;
        }
        if mean.bounds().hi > SUMMED_MEAN {
            // The Cornish-Fisher expansion of the quantile.
            let (w, root) = (intrinsic::normals(self.random_bits()?, self.random_bits()?).0, left.sqrt());
            let beyond = (w * w).mul_add(1.0 / 6.0, 1.0 / 3.0) - w * (w * w).mul_add(1.0 / 72.0, 1.0 / 36.0) / root;
            count = left.gt(SUMMED_MEAN).select((root.mul_add(w, left) + beyond).floor().max(0.0) + 1.0, count);
        }
        Ok(left.ge(0.0).select(count, 0.0).assume(Bounds::between(0.0, f32::INFINITY)))
    }

    /// A fresh geometric number, as a float: the descendants of one particle that breeds at a steady rate.
    pub(super) fn geometric(&mut self, mean: F<'g>) -> Lowered<F<'g>> {
        let draw = -intrinsic::log(intrinsic::fine_uniform(self.random_bits()?));
        Ok((draw * (mean.like(1.0) / log_one_plus(mean.like(1.0) / mean))).floor().max(0.0))
    }

    /// A number of events as an integer. So many that the run must be running away stop it.
    pub(super) fn litter(&mut self, reaction: &Reaction<'g>, events: F<'g>) -> Lowered<I<'g>> {
        let most = crate::lower::offspring::MAX_LITTER as f32;
        if reaction.extras.is_empty() || events.bounds().hi <= most {
            return Ok(events.min(most).truncate());
        }
        let known = self.causes.len();
        self.stop_if(events.gt(most), |_| {
            Problem::error(reaction.args.span, "this makes too many particles in one check")
                .help("use a smaller rate or a smaller `dt`")
        })?;
        self.census.floods.extend((known..self.causes.len()).map(CauseId::at));
        Ok(events.gt(most).select(events.like(0.0), events.min(most)).truncate())
    }
}
