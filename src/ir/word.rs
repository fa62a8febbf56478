//! The primitive operations, and typed views that let formulas be written once over them.
//!
//! A formula that is generic over [`Word`] runs as scalars in the oracle, as vectors on the CPU, and
//! over graph nodes to become WGSL.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

/// 32 untyped bits in each of some lanes.
///
/// Floats are IEEE binary32, rounded to nearest even, and a subnormal result becomes zero. The bits
/// of a NaN are unspecified. A mask is all ones or all zeros. Integers wrap.
pub trait Word: Copy {
    /// A constant of the same kind as `self`, whose own value is ignored.
    fn constant(self, bits: u32) -> Self;
    fn fadd(self, b: Self) -> Self;
    fn fsub(self, b: Self) -> Self;
    fn fmul(self, b: Self) -> Self;
    fn fdiv(self, b: Self) -> Self;
    /// `self * b + c`, rounded once.
    fn fma(self, b: Self, c: Self) -> Self;
    fn fsqrt(self) -> Self;
    fn ffloor(self) -> Self;
    fn fabs(self) -> Self;
    fn fneg(self) -> Self;
    /// `self` if it is less than `b`, else `b`. That settles NaN and signed zeros.
    fn fmin(self, b: Self) -> Self;
    /// `self` if it is greater than `b`, else `b`.
    fn fmax(self, b: Self) -> Self;
    fn flt(self, b: Self) -> Self;
    fn fle(self, b: Self) -> Self;
    fn feq(self, b: Self) -> Self;
    /// Toward zero. The result is unspecified outside the range of `i32`.
    fn truncate(self) -> Self;
    /// From `i32`.
    fn to_float(self) -> Self;
    fn iadd(self, b: Self) -> Self;
    fn isub(self, b: Self) -> Self;
    fn imul(self, b: Self) -> Self;
    /// Unsigned. Dividing by zero changes nothing.
    fn udiv(self, b: Self) -> Self;
    fn umin(self, b: Self) -> Self;
    /// Signed.
    fn ilt(self, b: Self) -> Self;
    fn ieq(self, b: Self) -> Self;
    fn and(self, b: Self) -> Self;
    fn or(self, b: Self) -> Self;
    fn xor(self, b: Self) -> Self;
    /// By 0 to 31 places.
    fn shl(self, b: Self) -> Self;
    /// By 0 to 31 places, filling with zeros.
    fn shr(self, b: Self) -> Self;
    /// `a` where the mask `self` holds, else `b`.
    fn select(self, a: Self, b: Self) -> Self;
}

/// A word read as an `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float<W>(pub W);

/// A word read as an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Int<W>(pub W);

/// A word read as a truth value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mask<W>(pub W);

/// One of the three typed views.
pub trait Typed<W>: Copy {
    fn word(self) -> W;
    fn of(word: W) -> Self;
}

/// What may stand where a `T` is needed: another `T`, or a Rust constant.
pub trait Operand<T, W> {
    fn beside(self, other: W) -> W;
}

macro_rules! typed {
    ($view:ident, $constant:ty, $bits:expr) => {
        impl<W: Word> Typed<W> for $view<W> {
            #[inline(always)]
            fn word(self) -> W {
                self.0
            }
            #[inline(always)]
            fn of(word: W) -> Self {
                Self(word)
            }
        }
        impl<W: Word> Operand<$view<W>, W> for $view<W> {
            #[inline(always)]
            fn beside(self, _: W) -> W {
                self.0
            }
        }
        impl<W: Word> Operand<$view<W>, W> for $constant {
            #[inline(always)]
            fn beside(self, other: W) -> W {
                other.constant($bits(self))
            }
        }
    };
}
typed!(Float, f32, f32::to_bits);
typed!(Int, u32, u32::from);
typed!(Mask, bool, |truth: bool| u32::from(truth).wrapping_neg());

macro_rules! operators {
    ($view:ident: $($trait:ident $method:ident $primitive:ident),*) => {$(
        impl<W: Word, R: Operand<Self, W>> $trait<R> for $view<W> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, b: R) -> Self {
                Self(Word::$primitive(self.0, b.beside(self.0)))
            }
        }
    )*};
}
operators!(Float: Add add fadd, Sub sub fsub, Mul mul fmul, Div div fdiv);
operators!(Int: Add add iadd, Sub sub isub, Mul mul imul, Div div udiv, Shl shl shl, Shr shr shr);
operators!(Int: BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);
operators!(Mask: BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);

macro_rules! methods {
    ($view:ident: $($method:ident $primitive:ident -> $result:ident),*) => {
        impl<W: Word> $view<W> {$(
            #[inline(always)]
            pub fn $method(self, b: impl Operand<Self, W>) -> $result<W> {
                $result(self.0.$primitive(b.beside(self.0)))
            }
        )*}
    };
}
methods!(Float: min fmin -> Float, max fmax -> Float, lt flt -> Mask, le fle -> Mask, equals feq -> Mask);
methods!(Int: umin umin -> Int, lt ilt -> Mask, equals ieq -> Mask);

impl<W: Word> Neg for Float<W> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0.fneg())
    }
}

impl<W: Word> Not for Mask<W> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ true
    }
}

impl<W: Word> Float<W> {
    /// `value`, as a float of the same kind.
    #[inline(always)]
    pub fn like(self, value: impl Operand<Self, W>) -> Self {
        Self(value.beside(self.0))
    }

    #[inline(always)]
    pub fn mul_add(self, b: impl Operand<Self, W>, c: impl Operand<Self, W>) -> Self {
        Self(self.0.fma(b.beside(self.0), c.beside(self.0)))
    }

    #[inline(always)]
    pub fn gt(self, b: impl Operand<Self, W>) -> Mask<W> {
        self.like(b).lt(self)
    }

    #[inline(always)]
    pub fn ge(self, b: impl Operand<Self, W>) -> Mask<W> {
        self.like(b).le(self)
    }

    /// A NaN stays one, so that it is still reported when it reaches the state.
    #[inline(always)]
    pub fn clamp(self, lo: impl Operand<Self, W>, hi: impl Operand<Self, W>) -> Self {
        self.like(hi).min(self.like(lo).max(self))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.fsqrt())
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(self.0.ffloor())
    }

    #[inline(always)]
    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.fabs())
    }

    #[inline(always)]
    pub fn truncate(self) -> Int<W> {
        Int(self.0.truncate())
    }

    #[inline(always)]
    pub fn bits(self) -> Int<W> {
        Int(self.0)
    }
}

impl<W: Word> Int<W> {
    /// `value`, as an integer of the same kind.
    #[inline(always)]
    pub fn like(self, value: impl Operand<Self, W>) -> Self {
        Self(value.beside(self.0))
    }

    #[inline(always)]
    pub fn to_float(self) -> Float<W> {
        Float(self.0.to_float())
    }

    /// The float with these bits.
    #[inline(always)]
    pub fn as_float(self) -> Float<W> {
        Float(self.0)
    }

    /// Its place on a ring of `length`, which it may miss by one turn either way.
    #[inline(always)]
    pub fn wrapped(self, length: impl Operand<Self, W>) -> Self {
        let length = self.like(length);
        self.umin(self + length).umin(self - length)
    }

    /// Whether `0 <= self < limit`.
    #[inline(always)]
    pub fn below(self, limit: impl Operand<Self, W>) -> Mask<W> {
        self.umin(self.like(limit) - 1).equals(self)
    }
}

impl<W: Word> Mask<W> {
    #[inline(always)]
    pub fn select<T: Typed<W>>(self, a: T, b: impl Operand<T, W>) -> T {
        T::of(self.0.select(a.word(), b.beside(self.0)))
    }
}

/// One lane. This is the definition that the back ends must match.
impl Word for u32 {
    fn constant(self, bits: u32) -> Self {
        bits
    }
    fn fadd(self, b: Self) -> Self {
        flushed(float(self) + float(b))
    }
    fn fsub(self, b: Self) -> Self {
        flushed(float(self) - float(b))
    }
    fn fmul(self, b: Self) -> Self {
        flushed(float(self) * float(b))
    }
    fn fdiv(self, b: Self) -> Self {
        flushed(float(self) / float(b))
    }
    fn fma(self, b: Self, c: Self) -> Self {
        flushed(float(self).mul_add(float(b), float(c)))
    }
    fn fsqrt(self) -> Self {
        flushed(float(self).sqrt())
    }
    fn ffloor(self) -> Self {
        flushed(float(self).floor())
    }
    fn fabs(self) -> Self {
        self & !SIGN
    }
    fn fneg(self) -> Self {
        self ^ SIGN
    }
    fn fmin(self, b: Self) -> Self {
        self.flt(b).select(self, b)
    }
    fn fmax(self, b: Self) -> Self {
        b.flt(self).select(self, b)
    }
    fn flt(self, b: Self) -> Self {
        mask(float(self) < float(b))
    }
    fn fle(self, b: Self) -> Self {
        mask(float(self) <= float(b))
    }
    fn feq(self, b: Self) -> Self {
        mask(float(self) == float(b))
    }
    fn truncate(self) -> Self {
        float(self) as i32 as u32
    }
    fn to_float(self) -> Self {
        (self as i32 as f32).to_bits()
    }
    fn iadd(self, b: Self) -> Self {
        self.wrapping_add(b)
    }
    fn isub(self, b: Self) -> Self {
        self.wrapping_sub(b)
    }
    fn imul(self, b: Self) -> Self {
        self.wrapping_mul(b)
    }
    fn udiv(self, b: Self) -> Self {
        self / b.max(1)
    }
    fn umin(self, b: Self) -> Self {
        self.min(b)
    }
    fn ilt(self, b: Self) -> Self {
        mask((self as i32) < b as i32)
    }
    fn ieq(self, b: Self) -> Self {
        mask(self == b)
    }
    fn and(self, b: Self) -> Self {
        self & b
    }
    fn or(self, b: Self) -> Self {
        self | b
    }
    fn xor(self, b: Self) -> Self {
        self ^ b
    }
    fn shl(self, b: Self) -> Self {
        self.wrapping_shl(b)
    }
    fn shr(self, b: Self) -> Self {
        self.wrapping_shr(b)
    }
    fn select(self, a: Self, b: Self) -> Self {
        if self != 0 { a } else { b }
    }
}

pub const SIGN: u32 = 1 << 31;

fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

fn mask(truth: bool) -> u32 {
    u32::from(truth).wrapping_neg()
}

/// The word for `value`.
pub fn flushed(value: f32) -> u32 {
    if value.is_subnormal() { value.to_bits() & SIGN } else { value.to_bits() }
}

/// Host arithmetic that feeds results goes through these, since the platform's `exp` and `powf` vary.
impl Float<u32> {
    pub fn new(value: f32) -> Self {
        Self(flushed(value))
    }

    pub fn get(self) -> f32 {
        float(self.0)
    }
}
