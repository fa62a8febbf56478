//! Interval analysis of floats. It removes run-time checks, and sizes the quantum of integer sums.

use super::op::{MAX_ARGS, Op};

/// Where a float is known to lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub lo: f32,
    pub hi: f32,
    /// Whether it may be a NaN as well.
    pub nan: bool,
}

impl Bounds {
    pub const ANY: Self = Self { lo: f32::NEG_INFINITY, hi: f32::INFINITY, nan: true };
    pub const FINITE: Self = Self::between(f32::MIN, f32::MAX);

    pub const fn between(lo: f32, hi: f32) -> Self {
        Self { lo, hi, nan: false }
    }

    pub fn exactly(value: f32) -> Self {
        if value.is_nan() { Self::ANY } else { Self::between(value, value) }
    }

    /// The largest size, NaN aside.
    pub fn size(self) -> f32 {
        self.lo.abs().max(self.hi.abs())
    }

    pub fn is_finite(self) -> bool {
        !self.nan && self.size().is_finite()
    }

    pub fn is_within(self, lo: f32, hi: f32) -> bool {
        !self.nan && lo <= self.lo && self.hi <= hi
    }

    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), nan: self.nan || other.nan }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi), nan: self.nan && other.nan }
    }

    /// The bounds of an operation's results.
    pub fn after(op: Op, args: [Self; MAX_ARGS]) -> Self {
        let [a, b, c, d, ..] = args;
        let finite = args[..op.arity().0].iter().all(|arg| arg.is_finite());
        let if_finite = |lo: f32, hi: f32| Self { lo, hi, nan: !finite };
        match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FFloor | Op::Round | Op::FNeg => corners(op, args),
            Op::Line | Op::Scaled => corners(op, args),
            Op::FDiv if b.lo > 0.0 || b.hi < 0.0 => corners(op, args),
            Op::FSqrt => Self { lo: a.lo.max(0.0).sqrt(), hi: a.hi.max(0.0).sqrt(), nan: a.nan || a.lo < 0.0 },
            Op::Mix => corners(op, args).widened(a.size().max(b.size()) * c.size().max(1.0)),
            Op::Exp if finite => corners(op, args).widened(0.0).meet(Self::between(0.0, f32::INFINITY)),
            Op::Log if a.lo > 0.0 => corners(op, args).widened(0.0),
            Op::FAbs => Self { lo: a.lo.max(-a.hi).max(0.0), hi: a.size(), nan: a.nan },
            Op::FMin => Self { lo: a.lo.min(b.lo), hi: if a.nan { b.hi } else { a.hi.min(b.hi) }, nan: b.nan },
            Op::FMax => Self { lo: if a.nan { b.lo } else { a.lo.max(b.lo) }, hi: a.hi.max(b.hi), nan: b.nan },
            Op::Select => b.hull(c),
            Op::Settle => a.hull(Self::exactly(0.0)),
            Op::ToFloat => Self::between(i32::MIN as f32, i32::MAX as f32),
            Op::WideToFloat => Self::between(i64::MIN as f32, i64::MAX as f32),
            Op::Direction | Op::CosSin | Op::Tanh => if_finite(-1.0, 1.0),
            Op::Angle => Self { lo: -180.0, hi: 180.0, nan: !finite || a.size() + b.size() > f32::MAX },
            Op::Remainder if b.lo > 0.0 => Self { lo: 0.0, hi: b.hi, nan: !finite || a.size() / b.lo > 1e37 },
            Op::Power if a.is_within(0.0, 1.0) && b.lo >= 0.0 => if_finite(0.0, 1.000_001),
            Op::Unwind => if_finite(-b.hi, b.hi),
            Op::Bearing => Self::between(0.0, 360.0),
            Op::Uniform => Self::between(0.0, 1f32.next_down()),
            Op::FineUniform => Self::between(1e-10, 1.0),
            Op::Exponential => Self::between(1e-10, 22.5),
            Op::Normals => Self::between(-6.7, 6.7),
            Op::Tent if finite && c.lo >= 0.0 && d.size() * a.size() < 1e30 => {
                Self::between(a.lo.min(0.0) * c.hi - 1.0 + b.lo.min(0.0), b.hi.max(0.0)).widened(0.0)
            }
            Op::Steer => Self::between(-1.0, 1.0),
            Op::Rotate if finite => {
                let size = a.size().max(b.size()) * (c.size() + d.size());
                Self { lo: -size, hi: size, nan: size.is_infinite() }.widened(0.0)
            }
            _ => Self::ANY,
        }
    }

    /// With room for a few roundings, of this value or of terms up to `size`.
    fn widened(self, size: f32) -> Self {
        if !self.is_finite() {
            return Self::ANY;
        }
        let slack = self.size().max(size) * 1e-6;
        Self::between(self.lo - slack, self.hi + slack)
    }
}

/// For an operation that is monotonic in each argument. Rounding is monotonic too, so the corners are exact.
fn corners(op: Op, args: [Bounds; MAX_ARGS]) -> Bounds {
    let count = op.arity().0;
    if args[..count].iter().any(|arg| arg.size().is_infinite()) {
        return Bounds::ANY;
    }
    let at = |corner: usize| {
        let ends = std::array::from_fn(|i| if corner >> i & 1 == 0 { args[i].lo } else { args[i].hi }.to_bits());
        Bounds::exactly(f32::from_bits(op.apply(ends)[0]))
    };
    let hull = (1..1 << count).map(at).fold(at(0), Bounds::hull);
    Bounds { nan: hull.nan || args[..count].iter().any(|arg| arg.nan), ..hull }
}
