//! Short formulas that simulations use in their innermost loops, so the CPU runs each as one instruction.

use super::maths::{ROUNDER, direction, log_of_positive};
use super::word::{Float, Int, Mask, SIGN, Word};

/// Chris Wellons' "lowbias32" permutation.
#[inline(always)]
fn scramble<W: Word>(x: Int<W>) -> Int<W> {
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// Random bits from two words, of which at least one is itself a hash.
#[inline(always)]
pub fn hash<W: Word>(a: Int<W>, b: Int<W>) -> Int<W> {
    scramble(a ^ b)
}

/// From 0 up to but not including 1.
#[inline(always)]
pub fn uniform<W: Word>(bits: Int<W>) -> Float<W> {
    (bits >> 8).to_float() * (1.0 / 16_777_216.0)
}

/// Above 0 and up to 1, and fine enough near zero to decide rare events.
#[inline(always)]
pub fn fine_uniform<W: Word>(bits: Int<W>) -> Float<W> {
    const UNIT: f32 = 1.0 / 2_147_483_648.0;
    (bits >> 1).to_float().mul_add(UNIT, 0.5 * UNIT)
}

/// Exponentially distributed with mean 1, and never zero. It is finest near zero, where rare events are decided.
#[inline(always)]
pub fn exponential<W: Word>(bits: Int<W>) -> Float<W> {
    let (u, rest) = (fine_uniform(bits), fine_uniform(bits ^ u32::MAX));
    u.lt(1.0 / 128.0).select(u * u.mul_add(u.mul_add(1.0 / 3.0, 0.5), 1.0), -log_of_positive(rest))
}

/// Two independent standard normal numbers, by the Box-Muller transform.
#[inline(always)]
pub fn normals<W: Word>(a: Int<W>, b: Int<W>) -> (Float<W>, Float<W>) {
    let radius = (log_of_positive(fine_uniform(a)) * -2.0).sqrt();
    let (x, y) = direction(uniform(b) * 360.0);
    (x * radius, y * radius)
}

/// Stored values under this become zero, which keeps them well clear of where processors differ on underflow.
pub const NEGLIGIBLE: f32 = 1e-24;

/// A value as it is stored.
#[inline(always)]
pub fn settle<W: Word>(x: Float<W>) -> Float<W> {
    let kept = x.bits().like(NEGLIGIBLE.to_bits()).lt(x.bits() & !SIGN);
    kept.select(x, 0.0)
}

/// The same angle, from 0 up to but not including 360 degrees.
#[inline(always)]
pub fn bearing<W: Word>(degrees: Float<W>) -> Float<W> {
    let rest = unwind(degrees, degrees.like(360.0), degrees.like(1.0 / 360.0));
    let positive = rest.lt(0.0).select(rest + 360.0, rest);
    (positive.gt(NEGLIGIBLE) & positive.lt(360.0)).select(positive, 0.0)
}

/// `x` less the nearest whole number of periods. However large `x` is, the result is within half a period.
#[inline(always)]
pub fn unwind<W: Word>(x: Float<W>, period: Float<W>, inverse: Float<W>) -> Float<W> {
    let periods = x.mul_add(inverse, ROUNDER) - ROUNDER;
    periods.mul_add(-period, x).clamp(period * -0.5, period * 0.5)
}

/// A coordinate moved by at most `extent`, round a ring of that length.
#[inline(always)]
pub fn wrap<W: Word>(from: Int<W>, by: Float<W>, extent: Int<W>) -> Int<W> {
    (from + by.truncate()).wrapped(extent)
}

/// The place in a grid of the cell that holds a point.
#[inline(always)]
pub fn cell<W: Word>(x: Int<W>, y: Int<W>, shift: Int<W>, stride: Int<W>) -> Int<W> {
    (y >> shift) * stride + (x >> shift)
}

/// The cell at an offset from a point on a torus, which is what a sensor asks.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "each is a register of one loop")]
pub fn cell_at<W: Word>(
    x: Int<W>,
    y: Int<W>,
    dx: Float<W>,
    dy: Float<W>,
    width: Int<W>,
    height: Int<W>,
    shift: Int<W>,
    stride: Int<W>,
) -> Int<W> {
    cell(wrap(x, dx, width), wrap(y, dy, height), shift, stride)
}

/// `(x, y)` turned and scaled by the complex number `(cos, sin)`.
#[inline(always)]
pub fn rotate<W: Word>(x: Float<W>, y: Float<W>, cos: Float<W>, sin: Float<W>) -> (Float<W>, Float<W>) {
    (x * cos - y * sin, x * sin + y * cos)
}

/// Which way three sensors say to turn: -1, 0 or 1. `coin` settles it when the front is lowest.
#[inline(always)]
pub fn steer<W: Word>(front: Float<W>, minus: Float<W>, plus: Float<W>, coin: Int<W>) -> Float<W> {
    let lowest = front.lt(minus.min(plus));
    let straight = front.gt(minus.max(plus)) | (minus.equals(plus) & !lowest);
    let toward_plus: Mask<W> = lowest.select(coin.lt(0), minus.lt(plus));
    straight.select(front.like(0.0), toward_plus.select(front.like(1.0), -1.0))
}

/// The five-point stencil.
#[inline(always)]
pub fn laplacian<W: Word>(centre: Float<W>, a: Float<W>, b: Float<W>, c: Float<W>, d: Float<W>) -> Float<W> {
    centre.mul_add(-4.0, (a + b) + (c + d))
}

/// `sum` plus two taps of a symmetric filter.
#[inline(always)]
pub fn taps<W: Word>(sum: Float<W>, a: Float<W>, b: Float<W>, weight: Float<W>) -> Float<W> {
    (a + b).mul_add(weight, sum)
}

/// `sum` plus `amount` for each of `hits`.
#[inline(always)]
pub fn add_hits<W: Word>(sum: Float<W>, hits: Int<W>, amount: Float<W>) -> Float<W> {
    hits.to_float().mul_add(amount, sum)
}

/// The nearest integer to `x * scale`, which must be under 2^31. Opposite terms round to opposite integers.
#[inline(always)]
pub fn quantize<W: Word>(x: Float<W>, scale: Float<W>) -> Int<W> {
    let scaled = x * scale;
    (scaled + ((scaled.bits() & SIGN) | 0.499_999_97f32.to_bits()).as_float()).truncate()
}

/// A signed 64-bit integer as a float.
#[inline(always)]
pub fn wide_to_float<W: Word>(low: Int<W>, high: Int<W>) -> Float<W> {
    // Reading the low word as signed keeps small negative sums from cancelling.
    (high + (low >> 31)).to_float().mul_add(4_294_967_296.0, low.to_float())
}

/// `a` at `t = 0` and `b` at `t = 1`, both exactly.
#[inline(always)]
pub fn mix<W: Word>(a: Float<W>, b: Float<W>, t: Float<W>) -> Float<W> {
    t.mul_add(b, t.mul_add(-a, a))
}

/// `a / b` from the inverse of `b`, by Markstein's correction. It is far cheaper where division is emulated.
#[inline(always)]
pub fn quotient<W: Word>(a: Float<W>, b: Float<W>, inverse: Float<W>) -> Float<W> {
    let near = a * inverse;
    near.mul_add(-b, a).mul_add(inverse, near)
}

/// The nearest integer to `x * scale`, which must be under 2^22. Opposite terms round to opposite integers.
#[inline(always)]
pub fn term<W: Word>(x: Float<W>, scale: Float<W>) -> Int<W> {
    x.mul_add(scale, ROUNDER).bits() - ROUNDER.to_bits()
}

/// `d / core - 1` while that is negative, and then a triangle of height `a` that peaks where `d * slope + start` is 0.
#[inline(always)]
pub fn tent<W: Word>(d: Float<W>, a: Float<W>, per_core: Float<W>, slope: Float<W>, start: Float<W>) -> Float<W> {
    let triangle = (d.like(1.0) - d.mul_add(slope, start).abs()).max(0.0);
    triangle.mul_add(a, d.mul_add(per_core, -1.0).min(-0.0))
}

/// A multiply-add whose slope and offset are the same in every lane.
#[inline(always)]
pub fn line<W: Word>(x: Float<W>, slope: Float<W>, offset: Float<W>) -> Float<W> {
    x.mul_add(slope, offset)
}

/// A product whose second factor is the same in every lane.
#[inline(always)]
pub fn scaled<W: Word>(x: Float<W>, by: Float<W>) -> Float<W> {
    x * by
}
