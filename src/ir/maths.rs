//! The maths functions, each defined once in primitive operations.
//!
//! Polynomial coefficients are Stephen Moshier's minimax fits for single precision. No function lets
//! the bits of a NaN reach a finite result, since those bits differ between processors.

#![allow(clippy::excessive_precision, reason = "coefficients keep their published digits")]

use std::f32::consts::{FRAC_2_PI, LOG2_E, PI};

use super::word::{Float, Int, Mask, SIGN, Word};

/// Adding this rounds a float under 2^22 to a whole number, which the low bits then hold.
pub const ROUNDER: f32 = 12_582_912.0;
const LN2_HIGH: f32 = 0.693359375;
const LN2_LOW: f32 = -2.12194440e-4;

/// Horner's rule, from the highest power.
#[inline(always)]
fn polynomial<W: Word, const N: usize>(x: Float<W>, coefficients: [f32; N]) -> Float<W> {
    let mut sum = x.like(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// The cosine and sine of `quadrant` right angles plus `rest` radians.
#[inline(always)]
fn turned<W: Word>(quadrant: Int<W>, rest: Float<W>) -> (Float<W>, Float<W>) {
    // An angle too large to reduce still gives a point on the circle.
    let r = rest.clamp(-0.9, 0.9);
    let r2 = r * r;
    let sin = (r * r2).mul_add(polynomial(r2, [-1.9515295891e-4, 8.3321608736e-3, -1.6666654611e-1]), r);
    let cos = polynomial(r2, [2.443315711809948e-5, -1.388731625493765e-3, 4.166664568298827e-2, -0.5, 1.0]);
    let odd = (quadrant << 31).lt(0);
    let half_turns = quadrant << 30;
    let x = odd.select(sin, cos).bits() ^ ((half_turns + (1 << 30)) & SIGN);
    let y = odd.select(cos, sin).bits() ^ (half_turns & SIGN);
    (x.as_float(), y.as_float())
}

/// The cosine and sine of an angle in degrees. Right angles are exact.
#[inline(always)]
pub fn direction<W: Word>(degrees: Float<W>) -> (Float<W>, Float<W>) {
    let rounded = degrees.mul_add(1.0 / 90.0, ROUNDER);
    turned(rounded.bits(), (rounded - ROUNDER).mul_add(-90.0, degrees) * (PI / 180.0))
}

/// The cosine and sine of an angle in radians.
#[inline(always)]
pub fn cos_sin<W: Word>(radians: Float<W>) -> (Float<W>, Float<W>) {
    let rounded = radians.mul_add(FRAC_2_PI, ROUNDER);
    let quadrants = rounded - ROUNDER;
    // Three floats that sum to a right angle.
    let rest = quadrants.mul_add(-std::f32::consts::FRAC_PI_2, radians);
    let rest = quadrants.mul_add(4.371138828673793e-8, rest);
    turned(rounded.bits(), quadrants.mul_add(1.7151245100058819e-15, rest))
}

/// The angle of a vector in degrees, above -180 and up to 180. That of zero is zero.
#[inline(always)]
pub fn angle<W: Word>(x: Float<W>, y: Float<W>) -> Float<W> {
    let steep = x.abs().lt(y.abs());
    let (short, long) = (steep.select(x.abs(), y.abs()), steep.select(y.abs(), x.abs()));
    let diagonal = short.gt(long * 0.41421356);
    let t = diagonal.select(short - long, short) / diagonal.select(short + long, long);
    let t2 = t * t;
    let tail = polynomial(t2, [8.05374449538e-2, -1.38776856032e-1, 1.99777106478e-1, -3.33329491539e-1]);
    let octant = (t * t2).mul_add(tail, t).mul_add(180.0 / PI, diagonal.select(x.like(45.0), 0.0));
    let quadrant = steep.select(x.like(90.0) - octant, octant);
    let half = x.lt(0.0).select(x.like(180.0) - quadrant, quadrant);
    // Beside a zero, the short side is zero or a NaN.
    long.equals(0.0).select(short, y.lt(0.0).select(-half, half))
}

/// The exponential of `high + low`, where `low` is far the smaller.
#[inline(always)]
fn exp_of_sum<W: Word>(high: Float<W>, low: Option<Float<W>>) -> Float<W> {
    let x = high.clamp(-88.0, 89.0);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let doublings = rounded - ROUNDER;
    let mut r = doublings.mul_add(-LN2_LOW, doublings.mul_add(-LN2_HIGH, x));
    if let Some(low) = low {
        r = r + x.equals(high).select(low, 0.0);
    }
    let tail = [1.9875691500e-4, 1.3981999507e-3, 8.3334519073e-3, 4.1665795894e-2, 1.6666665459e-1, 5.0000001201e-1];
    let near_one = (r * r).mul_add(polynomial(r, tail), r) + 1.0;
    // Two factors, since the whole power of two may be out of range when the product is not.
    let exponents = rounded.bits() - (ROUNDER.to_bits() - 254);
    let first = exponents >> 1;
    near_one * (first << 23).as_float() * ((exponents - first) << 23).as_float()
}

#[inline(always)]
pub fn exp<W: Word>(x: Float<W>) -> Float<W> {
    exp_of_sum(x, None)
}

/// For a positive finite `x = 2^e * (1 + f)`: `e`, `f`, and `log(1 + f) - f + f^2 / 2`.
#[inline(always)]
fn log_parts<W: Word>(x: Float<W>) -> [Float<W>; 3] {
    const ROOT_HALF: u32 = 0x3f35_04f3;
    let shifted = x.bits() + (1f32.to_bits() - ROOT_HALF);
    let f = ((shifted & 0x7f_ffff) + ROOT_HALF).as_float() - 1.0;
    let tail = [
        7.0376836292e-2,
        -1.1514610310e-1,
        1.1676998740e-1,
        -1.2420140846e-1,
        1.4249322787e-1,
        -1.6668057665e-1,
        2.0000714765e-1,
        -2.4999993993e-1,
        3.3333331174e-1,
    ];
    [((shifted >> 23) - 127).to_float(), f, f * f * f * polynomial(f, tail)]
}

/// The logarithm of a number known to be positive and finite.
#[inline(always)]
pub fn log_of_positive<W: Word>(x: Float<W>) -> Float<W> {
    let [e, f, tail] = log_parts(x);
    e.mul_add(LN2_HIGH, f + (f * f).mul_add(-0.5, e.mul_add(LN2_LOW, tail)))
}

/// `ordinary` if `x` is positive and finite, and otherwise the logarithm of `x`.
#[inline(always)]
fn or_special_log<W: Word>(x: Float<W>, ordinary: Float<W>) -> Float<W> {
    let not_positive = x.equals(0.0).select(x.like(f32::NEG_INFINITY), f32::NAN);
    x.gt(0.0).select(not_finite(x).select(x, ordinary), not_positive)
}

#[inline(always)]
pub fn log<W: Word>(x: Float<W>) -> Float<W> {
    or_special_log(x, log_of_positive(x))
}

/// `x` to the power `y`. A negative `x` needs a whole `y`.
#[inline(always)]
pub fn power<W: Word>(x: Float<W>, y: Float<W>) -> Float<W> {
    // The logarithm is kept as two floats, because `y` magnifies its error.
    let [e, f, tail] = log_parts(x.abs());
    let (whole, half_square) = (e * LN2_HIGH, f * f * 0.5);
    let near = f - half_square;
    let near_error = (f - near - half_square) - (f * 0.5).mul_add(f, -half_square);
    let sum = whole + near;
    let small = (whole - sum + near) + near_error + e.mul_add(LN2_LOW, tail);
    let high = sum + small;
    let low = sum - high + small;
    let product = or_special_log(x.abs(), high) * y;
    let size = exp_of_sum(product, Some(low.mul_add(y, high.mul_add(y, -product))));

    let even = (y * 0.5).floor().equals(y * 0.5);
    let of_negative = y.floor().equals(y).select(even.select(size, -size), f32::NAN);
    y.equals(0.0).select(x.like(1.0), x.lt(0.0).select(of_negative, size))
}

#[inline(always)]
pub fn tanh<W: Word>(x: Float<W>) -> Float<W> {
    let tail = [-5.70498872745e-3, 2.06390887954e-2, -5.37397155531e-2, 1.33314422036e-1, -3.33332819422e-1];
    let near = (x * x * x).mul_add(polynomial(x * x, tail), x);
    let far = x.like(1.0) - x.like(2.0) / (exp(x.abs() * 2.0) + 1.0);
    x.abs().lt(0.625).select(near, x.lt(0.0).select(-far, far))
}

/// The remainder with the sign of `b`. It is exact for whole numbers up to 2^24, and otherwise within an ulp or
/// two of `b` while `a / b` is under 2^22.
#[inline(always)]
pub fn remainder<W: Word>(a: Float<W>, b: Float<W>) -> Float<W> {
    let (negative, size) = (b.lt(0.0), b.abs());
    let inverse = a.like(1.0) / size;
    let mut rest = negative.select(-a, a);
    for _ in 0..2 {
        rest = (rest * inverse).floor().mul_add(-size, rest);
    }
    rest = rest.lt(0.0).select(rest + size, rest.ge(size).select(rest - size, rest));
    rest = (rest.lt(0.0) | rest.ge(size)).select(a.like(0.0), rest);
    negative.select(-rest, rest)
}

/// Halves go away from zero.
#[inline(always)]
pub fn round<W: Word>(x: Float<W>) -> Float<W> {
    let size = (x.abs() + 0.499_999_97).floor();
    x.lt(0.0).select(-size, size)
}

#[inline(always)]
pub fn not_finite<W: Word>(x: Float<W>) -> Mask<W> {
    x.bits().like(f32::MAX.to_bits()).lt(x.bits() & !SIGN)
}

/// A square root and its inverse, each within a millionth, by a cubic correction to a guess at the bits. Those of
/// zero are zero and a large finite number.
#[inline(always)]
pub fn root_and_inverse<W: Word>(x: Float<W>) -> (Float<W>, Float<W>) {
    let guess = (x.bits().like(0x5f20_0000) - (x.bits() >> 1)).as_float();
    let root = x * guess;
    let correction = polynomial(root * guess, [-0.69364315, 2.3214533, -3.081291, 2.4524815]);
    (root * correction, guess * correction)
}
