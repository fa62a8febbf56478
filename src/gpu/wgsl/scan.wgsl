// The parts of a prefix sum over bins. A workgroup takes ROUNDS * 256 bins, and each thread ROUNDS in a row.

const ROUNDS = 8u;

var<workgroup> shares: array<u32, 256>;
var<workgroup> rows: array<u32, 16>;

// The sum of `value` over the threads before this one.
fn sum_before(thread: u32, value: u32) -> u32 {
    shares[thread] = value;
    workgroupBarrier();
    if thread < 16u {
        var sum = 0u;
        for (var at = thread * 16u; at < thread * 16u + 16u; at++) {
            let share = shares[at];
            shares[at] = sum;
            sum += share;
        }
        rows[thread] = sum;
    }
    workgroupBarrier();
    var sum = shares[thread];
    for (var row = 0u; row < thread / 16u; row++) {
        sum += rows[row];
    }
    return sum;
}
