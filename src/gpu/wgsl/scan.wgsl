// The parts of a prefix sum over bins. A workgroup takes ROUNDS * 256 of them. They pass through `counted`, so that
// memory is read and written in whole rows while each thread sums ROUNDS that stand together.

const ROUNDS = 8u;

var<workgroup> counted: array<u32, 2112>;
var<workgroup> shares: array<u32, 256>;
var<workgroup> rows: array<u32, 16>;
var<workgroup> total: atomic<u32>;
var<workgroup> skip: u32;

// A gap after every 32 words keeps threads that stride from meeting in one bank.
fn spaced(at: u32) -> u32 {
    return at + at / 32u;
}

// Replaces each of `counted` with the sum of those before it.
fn scan_counted(thread: u32) {
    workgroupBarrier();
    var sum = 0u;
    for (var at = 0u; at < ROUNDS; at++) {
        sum += counted[spaced(thread * ROUNDS + at)];
    }
    shares[thread] = sum;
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
    sum = shares[thread];
    for (var row = 0u; row < thread / 16u; row++) {
        sum += rows[row];
    }
    for (var at = 0u; at < ROUNDS; at++) {
        let count = counted[spaced(thread * ROUNDS + at)];
        counted[spaced(thread * ROUNDS + at)] = sum;
        sum += count;
    }
    workgroupBarrier();
}
