//! Arithmetic on numbers. It is plain `f32`, except that whole numbers too large for floats stay exact.

use super::value::{Number, Whole};
use crate::ir::Varies;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::syntax::ast::Operator;

/// An arithmetic operator on floats.
pub fn operate<'g>(operator: Operator, a: F<'g>, b: F<'g>) -> F<'g> {
    if let Some(merged) = super::rough::merged(operator, a, b) {
        return merged;
    }
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply if a == b => (a * a).assume(Bounds { lo: 0.0, ..Bounds::ANY }),
        Operator::Multiply => a * b,
        Operator::Divide
            if a.0.varies() == Varies::ByPair
                && b.bounds().is_within(1e-9, 1e9)
                && b.0.varies() <= Varies::ByStep
                && a.bounds().size() < 1e20 =>
        {
            intrinsic::quotient(a, b, b.like(1.0) / b).assume((a / b).bounds())
        }
        Operator::Divide => a / b,
        Operator::Remainder => intrinsic::remainder(a, b),
        _ => power(a, b),
    }
}

/// Small literal exponents multiply out, which is faster and gives `x^2` the bits of `x * x`.
fn power<'g>(base: F<'g>, exponent: F<'g>) -> F<'g> {
    match exponent.0.literal().map(f32::from_bits) {
        Some(0.5) => base.sqrt(),
        Some(1.0) => base,
        Some(n @ (2.0 | 4.0 | 6.0 | 8.0)) => {
            let half = power(base, base.like(n / 2.0));
            operate(Operator::Multiply, half, half)
        }
        Some(n @ (3.0 | 5.0 | 7.0)) => power(base, base.like(n - 1.0)) * base,
        _ => intrinsic::power(base, exponent),
    }
}

/// The quotient rounded down, for a positive divisor.
fn floor_divide<'g>(a: I<'g>, b: I<'g>) -> I<'g> {
    let negative = Int(a.lt(0).0);
    ((a ^ negative) / b) ^ negative
}

impl<'g> Number<'g> {
    pub fn operate(self, operator: Operator, other: Self) -> Self {
        let float = operate(operator, self.float, other.float);
        let (Some(a), Some(b)) = (self.whole, other.whole) else { return float.into() };
        if let (Some(a), Some(b)) = (a.known(), b.known()) {
            let Some(exact) = exactly(operator, a, b) else { return float.into() };
            // The folded float is shared with equal expressions, so it is preferred wherever it is right.
            return match Self::from(float) {
                folded if folded.known() == Some(exact as f64) && folded.whole.is_some() => folded,
                _ => Self::constant(float.0.graph, exact as f64, self.is_tuned() || other.is_tuned()),
            };
        }
        if !a.fits() || !b.fits() {
            return float.into();
        }
        let small = a.is_small() && b.is_small();
        let products = [a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi];
        let (word, lo, hi) = match operator {
            Operator::Add => (a.word + b.word, a.lo + b.lo, a.hi + b.hi),
            Operator::Subtract => (a.word - b.word, a.lo - b.hi, a.hi - b.lo),
            Operator::Multiply => (
                a.word * b.word,
                products.into_iter().fold(i64::MAX, i64::min),
                products.into_iter().fold(i64::MIN, i64::max),
            ),
            Operator::Remainder if b.lo > 0 && small => (float.truncate(), 0, b.hi - 1),
            Operator::Remainder if b.lo > 0 => (a.word - floor_divide(a.word, b.word) * b.word, 0, b.hi - 1),
            Operator::Divide if b.lo > 0 && !small => {
                let floor = Whole { word: floor_divide(a.word, b.word), lo: a.lo.min(0), hi: a.hi.max(0) / b.lo };
                return Self { float, whole: None, floor: Some(floor) };
            }
            _ => return float.into(),
        };
        match (Whole { word, lo, hi }) {
            whole if small && whole.is_small() => Self { float, whole: Some(whole), floor: None },
            whole if whole.fits() => whole.number(),
            _ => float.into(),
        }
    }

    pub fn negated(self) -> Self {
        let whole = self.whole.map(|it| Whole { word: it.word.like(0) - it.word, lo: -it.hi, hi: -it.lo });
        Self { float: -self.float, whole, floor: None }
    }

    /// Whether it is less than `other`, and whether it is equal.
    pub fn compare(self, other: Self) -> (B<'g>, B<'g>) {
        match (self.whole, other.whole) {
            (Some(a), Some(b)) if a.fits() && b.fits() && !(a.is_small() && b.is_small()) => {
                (a.word.lt(b.word), a.word.equals(b.word))
            }
            _ => (self.float.lt(other.float), self.float.equals(other.float)),
        }
    }
}

/// The result for two constants, if it is whole and a double holds it exactly.
fn exactly(operator: Operator, a: i64, b: i64) -> Option<i64> {
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => (a.checked_rem(b)? == 0).then(|| a / b),
        Operator::Remainder => (a.checked_rem(b)? + b).checked_rem(b),
        _ => a.checked_pow(u32::try_from(b).ok()?),
    };
    result.filter(|result| result.unsigned_abs() <= 1 << 53)
}
