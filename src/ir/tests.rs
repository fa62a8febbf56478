//! The maths functions against `f64`, and interval analysis against the operations that it describes.

use std::f64::consts::PI;

use super::bounds::Bounds;
use super::op::{MAX_ARGS, Op};
use super::word::flushed;
use crate::model::scramble;

const SAMPLES: usize = 200_000;
const INFINITY: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

struct Dice(u64);

impl Dice {
    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.0) as u32
    }

    fn between(&mut self, lo: f32, hi: f32) -> f32 {
        let share = f64::from(self.bits()) / f64::from(u32::MAX);
        (f64::from(lo) * (1.0 - share) + f64::from(hi) * share) as f32
    }

    /// Evenly over the floats between two positive ends, so that every exponent is tried.
    fn sized(&mut self, lo: f32, hi: f32) -> f32 {
        f32::from_bits(lo.to_bits() + self.bits() % (hi.to_bits() - lo.to_bits() + 1))
    }

    fn signed(&mut self, lo: f32, hi: f32) -> f32 {
        self.sized(lo, hi) * [1.0, -1.0][self.bits() as usize % 2]
    }

    /// Any float but a NaN, with the awkward ones made common.
    fn awkward(&mut self) -> f32 {
        const SPECIAL: [f32; 10] = [0.0, -0.0, 1.0, -1.0, 0.5, 360.0, f32::MAX, f32::MIN, INFINITY, -INFINITY];
        match self.bits() % 5 {
            0 => SPECIAL[self.bits() as usize % SPECIAL.len()],
            1 => self.signed(f32::MIN_POSITIVE, f32::MAX),
            2 => self.between(0.0, 1.0),
            _ => self.signed(1e-3, 1e3),
        }
    }
}

fn both(op: Op, args: &[f32]) -> [f32; 2] {
    op.apply(std::array::from_fn(|i| flushed(*args.get(i).unwrap_or(&0.0)))).map(f32::from_bits)
}

fn apply(op: Op, args: &[f32]) -> f32 {
    both(op, args)[0]
}

/// The error in units of the last place of the right answer.
fn ulps(got: f32, right: f64) -> f64 {
    let size = (right.abs() as f32).clamp(f32::MIN_POSITIVE, f32::MAX.next_down());
    (f64::from(got) - right).abs() / f64::from(size.next_up() - size)
}

/// Checks one result of `op` on many draws.
#[track_caller]
fn assert_within<const N: usize>(
    bound: f64,
    (op, part): (Op, usize),
    draw: impl Fn(&mut Dice) -> [f32; N],
    right: impl Fn([f64; N]) -> f64,
) {
    let mut dice = Dice(1);
    let errors = (0..SAMPLES).map(|_| {
        let args = draw(&mut dice);
        (ulps(both(op, &args)[part], right(args.map(f64::from))), args)
    });
    let (worst, args) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap();
    assert!(worst <= bound, "{op:?}{args:?} is {worst} ulp out");
}

#[track_caller]
fn assert_gives<const N: usize>(op: Op, cases: &[([f32; N], f32)]) {
    for (args, right) in cases {
        let got = apply(op, args);
        assert!(got == *right || (got.is_nan() && right.is_nan()), "{op:?}{args:?} is {got}, not {right}");
    }
}

#[test]
fn exp_is_within_an_ulp() {
    assert_within(1.1, (Op::Exp, 0), |it| [it.between(-87.3, 88.72)], |[x]| x.exp());
    assert_within(1.1, (Op::Exp, 0), |it| [it.signed(1e-30, 2.0)], |[x]| x.exp());
    let beyond = [([88.73], INFINITY), ([INFINITY], INFINITY), ([-87.4], 0.0), ([-1e30], 0.0), ([-INFINITY], 0.0)];
    assert_gives(Op::Exp, &beyond);
    assert_gives(Op::Exp, &[([0.0], 1.0), ([NAN], NAN)]);
}

#[test]
fn log_is_within_an_ulp() {
    assert_within(1.0, (Op::Log, 0), |it| [it.sized(f32::MIN_POSITIVE, f32::MAX)], |[x]| x.ln());
    assert_within(1.0, (Op::Log, 0), |it| [it.between(0.5, 2.0)], |[x]| x.ln());
    assert_gives(Op::Log, &[([1.0], 0.0), ([0.0], -INFINITY), ([-0.0], -INFINITY), ([INFINITY], INFINITY)]);
    assert_gives(Op::Log, &[([-1.0], NAN), ([-INFINITY], NAN), ([NAN], NAN)]);
}

#[test]
fn tanh_is_within_two_ulps() {
    assert_within(2.0, (Op::Tanh, 0), |it| [it.signed(1e-30, f32::MAX)], |[x]| x.tanh());
    assert_within(2.0, (Op::Tanh, 0), |it| [it.between(-10.0, 10.0)], |[x]| x.tanh());
    assert_gives(Op::Tanh, &[([0.0], 0.0), ([INFINITY], 1.0), ([-INFINITY], -1.0), ([NAN], NAN)]);
}

#[test]
fn power_is_within_two_ulps_for_modest_exponents() {
    assert_within(2.0, (Op::Power, 0), |it| [it.sized(1e-4, 1e4), it.between(-8.0, 8.0)], |[x, y]| x.powf(y));
    assert_within(2.0, (Op::Power, 0), |it| [it.sized(1e-37, 1e37), it.between(-1.0, 1.0)], |[x, y]| x.powf(y));
    let whole = |it: &mut Dice| [it.signed(0.01, 100.0), it.between(-8.0, 8.0).round()];
    assert_within(2.0, (Op::Power, 0), whole, |[x, y]| x.powf(y));
    // The exponent magnifies the error of the logarithm.
    assert_within(16.0, (Op::Power, 0), |it| [it.between(0.5, 2.0), it.between(-120.0, 120.0)], |[x, y]| x.powf(y));
}

#[test]
fn power_has_the_usual_special_values() {
    assert_gives(Op::Power, &[([0.0, 0.0], 1.0), ([NAN, 0.0], 1.0), ([0.0, 2.5], 0.0), ([0.0, -1.0], INFINITY)]);
    assert_gives(Op::Power, &[([-8.0, 0.3], NAN), ([-2.0, 5.0], -32.0), ([-1.0, 1e30], 1.0), ([1.0, 1e38], 1.0)]);
    assert_gives(Op::Power, &[([10.0, 39.0], INFINITY), ([10.0, -39.0], 0.0), ([NAN, 1.0], NAN), ([2.0, NAN], NAN)]);
    assert_gives(Op::Power, &[([INFINITY, 0.1], INFINITY), ([INFINITY, -1.0], 0.0), ([0.5, INFINITY], 0.0)]);
    for exponent in -126..128 {
        assert_gives(Op::Power, &[([2.0, exponent as f32], 2f64.powi(exponent) as f32)]);
    }
}

#[test]
fn sines_of_radians_are_within_two_ulps() {
    for (part, right) in [f64::cos, f64::sin].into_iter().enumerate() {
        assert_within(2.0, (Op::CosSin, part), |it| [it.between(-7.0, 7.0)], |[x]| right(x));
        assert_within(2.0, (Op::CosSin, part), |it| [it.signed(1e-30, 1e5)], |[x]| right(x));
    }
    assert_eq!(both(Op::CosSin, &[0.0]), [1.0, 0.0]);
}

#[test]
fn sines_of_degrees_are_within_two_ulps() {
    // Folded first, so that the reference is exact at the zeros too.
    let sine = |degrees: f64| {
        let halves = (degrees / 180.0).round();
        ((degrees - 180.0 * halves) * PI / 180.0).sin() * if halves % 2.0 == 0.0 { 1.0 } else { -1.0 }
    };
    for (part, lead) in [90.0, 0.0].into_iter().enumerate() {
        assert_within(2.0, (Op::Direction, part), |it| [it.between(-720.0, 720.0)], |[x]| sine(x + lead));
        assert_within(2.0, (Op::Direction, part), |it| [it.signed(1e-6, 1e7)], |[x]| sine(x + lead));
    }
    for quarter in -1000..1000_i32 {
        let right = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]][quarter.rem_euclid(4) as usize];
        assert_eq!(both(Op::Direction, &[90.0 * quarter as f32]), right);
    }
}

#[test]
fn any_finite_angle_gives_a_point_on_the_circle() {
    let mut dice = Dice(2);
    for op in [Op::CosSin, Op::Direction] {
        for _ in 0..SAMPLES {
            let angle = dice.signed(1.0, f32::MAX);
            let [x, y] = both(op, &[angle]);
            assert!((x.hypot(y) - 1.0).abs() < 1e-6, "{op:?}({angle}) is ({x}, {y})");
        }
        assert!([INFINITY, -INFINITY, NAN].iter().flat_map(|&angle| both(op, &[angle])).all(f32::is_nan));
    }
}

#[test]
fn angle_is_within_four_ulps() {
    let right = |[x, y]: [f64; 2]| y.atan2(x).to_degrees();
    assert_within(4.0, (Op::Angle, 0), |it| [it.between(-1.0, 1.0), it.between(-1.0, 1.0)], right);
    assert_within(4.0, (Op::Angle, 0), |it| [it.signed(1e-18, 1e18), it.signed(1e-18, 1e18)], right);
    assert_gives(Op::Angle, &[([0.0, 0.0], 0.0), ([-0.0, -0.0], 0.0), ([3.0, 3.0], 45.0), ([0.0, 2.0], 90.0)]);
    assert_gives(Op::Angle, &[([-1.0, 0.0], 180.0), ([-1.0, -0.0], 180.0), ([0.0, -2.0], -90.0)]);
    assert_gives(Op::Angle, &[([NAN, 1.0], NAN), ([1.0, NAN], NAN), ([NAN, 0.0], NAN), ([0.0, NAN], NAN)]);
}

#[test]
fn remainder_takes_the_sign_of_the_divisor() {
    let mut dice = Dice(3);
    for _ in 0..SAMPLES {
        let (a, b) = (dice.signed(1.0, 16_777_216.0).floor(), dice.signed(1.0, 16_777_216.0).floor());
        assert_gives(Op::Remainder, &[([a, b], ((a as i32 % b as i32 + b as i32) % b as i32) as f32)]);

        let b = dice.signed(1e-10, 1e10);
        let a = b * dice.signed(1e-10, 4e6);
        let got = apply(Op::Remainder, &[a, b]);
        let apart = (f64::from(got) - f64::from(a % b)).rem_euclid(b.into()) / f64::from(b.abs());
        assert!((0.0..1.0).contains(&(got / b)) && apart.min(1.0 - apart) <= 1.2e-7, "{a} % {b} is {got}");
    }
    assert_gives(Op::Remainder, &[([-1.0, 3.0], 2.0), ([1.0, -3.0], -2.0), ([6.0, 3.0], 0.0), ([-1e-20, 1.0], 0.0)]);
    assert_gives(Op::Remainder, &[([1.0, 0.0], NAN), ([INFINITY, 2.0], NAN), ([NAN, 2.0], NAN), ([2.0, NAN], NAN)]);
}

#[test]
fn round_is_exact() {
    assert_within(0.0, (Op::Round, 0), |it| [it.signed(1e-3, 1e10)], |[x]| x.round());
    assert_within(0.0, (Op::Round, 0), |it| [it.signed(1.0, 1e7).floor() + 0.5], |[x]| x.round());
    assert_gives(Op::Round, &[([0.5f32.next_down()], 0.0), ([-0.5], -1.0), ([INFINITY], INFINITY), ([NAN], NAN)]);
}

#[test]
fn a_bearing_is_the_same_angle_within_one_turn() {
    let mut dice = Dice(4);
    for _ in 0..SAMPLES {
        let degrees = dice.signed(1e-10, 1e7);
        let bearing = apply(Op::Bearing, &[degrees]);
        let apart = (f64::from(bearing) - f64::from(degrees)).rem_euclid(360.0);
        assert!((0.0..360.0).contains(&bearing) && apart.min(360.0 - apart) < 2e-5, "{degrees} became {bearing}");
    }
}

#[test]
fn wide_sums_become_floats_within_an_ulp() {
    let mut dice = Dice(5);
    for _ in 0..SAMPLES {
        let sum = (i64::from(dice.bits()) << 32 | i64::from(dice.bits())) >> (1 + dice.bits() % 63);
        let got = f32::from_bits(Op::WideToFloat.apply([sum as u32, (sum >> 32) as u32, 0, 0, 0, 0, 0, 0])[0]);
        assert!(ulps(got, sum as f64) <= 1.5, "{sum} became {got}");
    }
}

/// Lowering drops run-time checks on the word of the analysis, so a value outside its bounds goes unreported.
#[test]
fn every_result_lies_within_its_bounds() {
    use Op::*;
    let of_floats = [
        FAdd, FSub, FMul, FDiv, Fma, FSqrt, FFloor, FAbs, FNeg, FMin, FMax, Select, Direction, CosSin, Angle, Exp, Log,
        Power, Tanh, Remainder, Round, Settle, Bearing, Unwind, Rotate, Steer, Laplacian, Taps, Mix,
    ];
    let of_bits = [ToFloat, WideToFloat, Uniform, FineUniform, Normals];
    let mut dice = Dice(6);
    let mut faults = Vec::new();
    for op in of_floats.into_iter().chain(of_bits) {
        let fault = (0..SAMPLES).find_map(|_| {
            let mut args: [(Bounds, f32); MAX_ARGS] = std::array::from_fn(|_| bounded(&mut dice));
            if op == Unwind {
                // Its callers give it a positive period, and the inverse of that.
                let period = dice.sized(1e-9, 1e10);
                [args[1], args[2]] = [period, 1.0 / period].map(|value| (Bounds::exactly(value), value));
            }
            let mut words = args.map(|(_, value)| flushed(value));
            if of_bits.contains(&op) {
                words = words.map(|_| [0, u32::MAX, 1 << 31, dice.bits(), dice.bits()][dice.bits() as usize % 5]);
            }
            let (bounds, results) = (Bounds::after(op, args.map(|it| it.0)), op.apply(words).map(f32::from_bits));
            let holds = |it: f32| if it.is_nan() { bounds.nan } else { bounds.lo <= it && it <= bounds.hi };
            (!results.into_iter().all(holds))
                .then(|| format!("{op:?}{:?} is {results:?}, outside {bounds:?}", &args[..op.arity().0]))
        });
        faults.extend(fault);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Some bounds, and a value that keeps to them.
fn bounded(dice: &mut Dice) -> (Bounds, f32) {
    let mut values = [dice.awkward(), dice.awkward(), dice.awkward()];
    values.sort_by(f32::total_cmp);
    let (bounds, value) = (Bounds::between(values[0], values[2]), values[dice.bits() as usize % 3]);
    match dice.bits() % 10 {
        0 => (Bounds { nan: true, ..bounds }, NAN),
        1..=3 => (Bounds::exactly(value), value),
        _ => (bounds, value),
    }
}
