// Adds `lower + upper * 2^16`, where `upper` is signed, to the 64-bit sum in two tallies.
fn add_wide(low: u32, high: u32, lower: u32, upper: u32) {
    let amount = lower + (upper << 16u);
    let before = atomicAdd(&tallies[low], amount);
    let carry = bitcast<u32>(bitcast<i32>(upper) >> 16u) + u32(amount < lower) + u32(before + amount < amount);
    if carry != 0u {
        atomicAdd(&tallies[high], carry);
    }
}
