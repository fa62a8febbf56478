//! The primitives on one SIMD vector, at whatever width the processor has.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::flush;
use crate::ir::word::{SIGN, Word};

/// A vector of words. Its methods must inline into a function that enables the instruction set.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(pub S::u32s);

impl<S: Simd> Lanes<S> {
    pub const WIDTH: usize = <S::u32s as SimdBase<S>>::LEN;

    #[inline(always)]
    pub fn splat(simd: S, word: u32) -> Self {
        Self(S::u32s::splat(simd, word))
    }

    #[inline(always)]
    pub fn floats(self) -> S::f32s {
        self.0.bitcast()
    }

    #[inline(always)]
    pub fn signed(self) -> S::i32s {
        self.0.bitcast()
    }

    #[inline(always)]
    pub fn mask(self) -> S::mask32s {
        S::mask32s::from_vector(self.signed())
    }

    #[inline(always)]
    fn of_mask(mask: S::mask32s) -> Self {
        Self(mask.to_vector().bitcast())
    }

    #[inline(always)]
    fn of_floats(floats: S::f32s) -> Self {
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
        fn fmin(a, b) { Self(a.floats().simd_lt(b.floats()).select(a.floats(), b.floats()).bitcast()) }
        fn fmax(a, b) { Self(a.floats().simd_gt(b.floats()).select(a.floats(), b.floats()).bitcast()) }
        fn flt(a, b) { Self::of_mask(a.floats().simd_lt(b.floats())) }
        fn fle(a, b) { Self::of_mask(a.floats().simd_le(b.floats())) }
        fn feq(a, b) { Self::of_mask(a.floats().simd_eq(b.floats())) }
        fn truncate(a) { Self(a.floats().to_int::<S::i32s>().bitcast()) }
        fn to_float(a) { Self(a.signed().to_float::<S::f32s>().bitcast()) }
        fn iadd(a, b) { Self(a.0 + b.0) }
        fn isub(a, b) { Self(a.0 - b.0) }
        fn imul(a, b) { Self(a.0 * b.0) }
        fn udiv(a, b) { Self(S::u32s::from_fn(a.0.token(), |lane| a.0[lane].udiv(b.0[lane]))) }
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
