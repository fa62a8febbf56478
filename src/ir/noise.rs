//! The inner part of smooth noise, which the CPU runs as one instruction.

use super::formulas::{hash, mix};
use super::word::{Float, Int, Word};

/// From 0 to 1, with no slope or curvature at either end, so that the lattice leaves no creases.
#[inline(always)]
pub fn ease<W: Word>(t: Float<W>) -> Float<W> {
    t * t * t * t.mul_add(t.mul_add(6.0, -15.0), 10.0)
}

/// A random plane through a lattice point, at an offset from it. It has a height as well as a slope, since noise
/// of slopes alone is zero at every lattice point.
#[inline(always)]
fn plane<W: Word>(bits: Int<W>, x: Float<W>, y: Float<W>, t: Float<W>) -> Float<W> {
    let height = signed_byte(bits) * 0.5;
    signed_byte(bits >> 24).mul_add(t, signed_byte(bits >> 16).mul_add(y, signed_byte(bits >> 8).mul_add(x, height)))
}

/// The low byte, spread evenly round zero.
#[inline(always)]
fn signed_byte<W: Word>(bits: Int<W>) -> Float<W> {
    (bits & 0xff).to_float() - 127.5
}

/// The planes of a square's four corners, blended at `(x, y)` within it and at `t` from its own moment, `key`.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "each is a register of one loop")]
pub fn noise_square<W: Word>(
    left: Int<W>,
    right: Int<W>,
    top: Int<W>,
    bottom: Int<W>,
    x: Float<W>,
    y: Float<W>,
    t: Float<W>,
    key: Int<W>,
) -> Float<W> {
    let (left, right, across) = (hash(left, key), hash(right, key), ease(x));
    let upper = mix(plane(hash(left, top), x, y, t), plane(hash(right, top), x - 1.0, y, t), across);
    let lower = mix(plane(hash(left, bottom), x, y - 1.0, t), plane(hash(right, bottom), x - 1.0, y - 1.0, t), across);
    mix(upper, lower, ease(y))
}
