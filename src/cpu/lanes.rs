//! The primitives on SIMD vectors.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16, mask32x16, u32x16};

use super::flush;
use crate::ir::word::{SIGN, Word};

/// Lanes in a vector. On most processors that is several registers, whose long formulas then overlap.
pub const WIDTH: usize = 16;
/// Whether the processor's own `min` and `max` give their second operand on a tie or a NaN, as the IR's do.
const NATIVE_EXTREMES: bool = cfg!(target_arch = "x86_64");

/// A vector of words. Its methods must inline into a function that enables the instruction set.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(pub u32x16<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, word: u32) -> Self {
        Self(u32x16::splat(simd, word))
    }

    #[inline(always)]
    pub fn floats(self) -> f32x16<S> {
        self.0.bitcast()
    }

    #[inline(always)]
    pub fn signed(self) -> i32x16<S> {
        self.0.bitcast()
    }

    #[inline(always)]
    pub fn mask(self) -> mask32x16<S> {
        mask32x16::from_vector(self.signed())
    }

    #[inline(always)]
    fn of_mask(mask: mask32x16<S>) -> Self {
        Self(mask.to_vector().bitcast())
    }

    #[inline(always)]
    fn of_floats(floats: f32x16<S>) -> Self {
        let result = Self(floats.bitcast());
        if flush::IN_HARDWARE {
            return result;
        }
        let tiny = result.fabs().ilt(result.constant(f32::MIN_POSITIVE.to_bits()));
        Word::select(tiny, result.and(result.constant(SIGN)), result)
    }
}

macro_rules! primitives {
    ($(fn $name:ident($a:ident $(, $more:ident)*) $body:block)*) => {$(
        #[inline(always)]
        fn $name(self $(, $more: Self)*) -> Self {
            let $a = self;
            $body
        }
    )*};
}

impl<S: Simd> Word for Lanes<S> {
    #[inline(always)]
    fn constant(self, bits: u32) -> Self {
        Self::splat(self.0.token(), bits)
    }

    primitives! {
        fn fadd(a, b) { Self::of_floats(a.floats() + b.floats()) }
        fn fsub(a, b) { Self::of_floats(a.floats() - b.floats()) }
        fn fmul(a, b) { Self::of_floats(a.floats() * b.floats()) }
        fn fdiv(a, b) { Self::of_floats(a.floats() / b.floats()) }
        fn fma(a, b, c) { Self::of_floats(a.floats().mul_add_precise(b.floats(), c.floats())) }
        fn fsqrt(a) { Self(a.floats().sqrt().bitcast()) }
        fn ffloor(a) { Self(a.floats().floor().bitcast()) }
        fn fabs(a) { Self(a.0 & !SIGN) }
        fn fneg(a) { Self(a.0 ^ SIGN) }
        fn fmin(a, b) { if NATIVE_EXTREMES { Self(a.floats().min(b.floats()).bitcast()) } else { a.flt(b).select(a, b) } }
        fn fmax(a, b) { if NATIVE_EXTREMES { Self(a.floats().max(b.floats()).bitcast()) } else { b.flt(a).select(a, b) } }
        fn flt(a, b) { Self::of_mask(a.floats().simd_lt(b.floats())) }
        fn fle(a, b) { Self::of_mask(a.floats().simd_le(b.floats())) }
        fn feq(a, b) { Self::of_mask(a.floats().simd_eq(b.floats())) }
        fn truncate(a) { Self(a.floats().to_int::<i32x16<S>>().bitcast()) }
        fn to_float(a) { Self(a.signed().to_float::<f32x16<S>>().bitcast()) }
        fn iadd(a, b) { Self(a.0 + b.0) }
        fn isub(a, b) { Self(a.0 - b.0) }
        fn imul(a, b) { Self(a.0 * b.0) }
        fn udiv(a, b) { Self(u32x16::from_fn(a.0.token(), |lane| a.0[lane].udiv(b.0[lane]))) }
        fn umin(a, b) { Self(a.0.min(b.0)) }
        fn ilt(a, b) { Self::of_mask(a.signed().simd_lt(b.signed())) }
        fn ieq(a, b) { Self::of_mask(a.0.simd_eq(b.0)) }
        fn and(a, b) { Self(a.0 & b.0) }
        fn or(a, b) { Self(a.0 | b.0) }
        fn xor(a, b) { Self(a.0 ^ b.0) }
        fn shl(a, b) { Self(a.0 << b.0) }
        fn shr(a, b) { Self(a.0 >> b.0) }
        fn select(a, b, c) { Self(a.mask().select(b.0, c.0)) }
    }
}

/// Runs a loop as a function of its own, so that what surrounds it does not compete for its registers.
#[inline(never)]
pub fn outlined<S: Simd, T>(simd: S, body: impl FnOnce() -> T) -> T {
    simd.vectorize(body)
}
