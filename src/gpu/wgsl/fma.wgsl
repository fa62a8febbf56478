// A fused multiply-add for adapters that lack one. The product is exact in 64 bits. The sum is rounded to odd,
// by the sign of its error, so that rounding it again to 32 bits is the same as rounding once.

enable wgpu_f64;

fn fenced(a: f64) -> f64 {
    return bitcast<f64>(bitcast<u64>(a) ^ u64(table[0].x));
}

fn exact_fma(a: f32, b: f32, c: f32) -> f32 {
    let product = fenced(fenced(f64(a)) * fenced(f64(b)));
    let addend = fenced(f64(c));
    let sum = fenced(product + addend);
    let taken = fenced(sum - product);
    let error = fenced(product - fenced(sum - taken)) + fenced(addend - taken);
    let bits = bitcast<u64>(sum);
    let toward_zero = (bits ^ bitcast<u64>(error)) >> 63u;
    let odd = select(bits, (bits - toward_zero) | 1lu, abs(error) > 0.0lf);
    return flushed(f32(bitcast<f64>(odd)));
}
