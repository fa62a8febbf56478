// Division and square root, correctly rounded. WGSL allows its own to be a few units off, so each takes that
// as an estimate and corrects it by an integer remainder.

const INFINITE = 0x7f800000u;
const NOT_A_NUMBER = 0x7fc00000u;

fn mantissa(bits: u32) -> u32 {
    return (bits & 0x7fffffu) | 0x800000u;
}

fn exact_div(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a) & 0x7fffffffu;
    let y = bitcast<u32>(b) & 0x7fffffffu;
    let divisor = mantissa(y);
    let doubled = u32(mantissa(x) < divisor);
    let dividend = mantissa(x) << doubled;
    let inverse = 1.0 / f32(divisor);
    let estimate = u32(f32(dividend) * inverse * 8388608.0);
    let first = bitcast<i32>((dividend << 23u) - estimate * divisor);
    let correction = i32(round(f32(first) * inverse));
    let twice_left = 2 * (first - correction * i32(divisor));
    let quotient = i32(estimate) + correction + i32(twice_left > i32(divisor)) - i32(twice_left < -i32(divisor));

    let exponent = i32(x >> 23u) - i32(y >> 23u) + 126 - i32(doubled);
    var bits = bitcast<u32>((exponent << 23u) + quotient);
    bits = select(bits, 0u, exponent < 0);
    bits = select(bits, INFINITE, exponent > 253);
    bits = select(bits, 0u, (x == 0u) | (y == INFINITE));
    bits = select(bits, INFINITE, (y == 0u) | (x == INFINITE));
    bits = select(bits, NOT_A_NUMBER, (max(x, y) > INFINITE) | ((x | y) == 0u) | (min(x, y) == INFINITE));
    return bitcast<f32>(bits | ((bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u));
}

fn exact_sqrt(a: f32) -> f32 {
    let x = bitcast<u32>(a);
    let biased = (x >> 23u) + 125u;
    let square = mantissa(x) << (biased & 1u);
    let inverse = inverseSqrt(f32(square) * (1.0 / 8388608.0));
    let estimate = u32(f32(square) * inverse);
    let first = bitcast<i32>((square << 23u) - estimate * estimate);
    let near = estimate + bitcast<u32>(i32(round(f32(first) * inverse * (0.5 / 8388608.0))));
    let left = bitcast<i32>((square << 23u) - near * near);
    let root = near + u32(left > i32(near)) - u32(left <= -i32(near));

    var bits = ((biased >> 1u) << 23u) + root;
    bits = select(bits, NOT_A_NUMBER, x > INFINITE);
    return bitcast<f32>(select(bits, x, ((x << 1u) == 0u) | (x == INFINITE)));
}

// A subnormal becomes zero. The bits pass through a value that the compiler cannot know, so it cannot merge
// the operation that made them with the next.
fn flushed(a: f32) -> f32 {
    let x = bitcast<u32>(a) ^ table[0].x;
    return bitcast<f32>(select(x, x & 0x80000000u, (x & INFINITE) == 0u));
}
