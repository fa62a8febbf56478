//! A line of any length in bounded memory.

use super::axis::Extent;

/// The points of one line, thinned to the extremes of equal runs of rows.
pub struct Trace {
    buckets: Vec<Bucket>,
    most_buckets: usize,
    rows_per_bucket: u64,
    rows: u64,
    start: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    row: u64,
    point: [f64; 2],
}

/// What is kept of a run of rows.
#[derive(Clone, Copy)]
struct Bucket {
    /// The leftmost, rightmost, lowest and highest points. Over time, the first two are the ends of the run.
    extremes: Option<[Sample; 4]>,
    /// The first row that cannot be drawn.
    gap: Option<u64>,
}

impl Bucket {
    fn absorb(&mut self, later: &Self) {
        self.gap = self.gap.or(later.gap);
        let (Some(kept), Some(new)) = (&mut self.extremes, &later.extremes) else {
            self.extremes = self.extremes.or(later.extremes);
            return;
        };
        for (side, (axis, sign)) in [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)].into_iter().enumerate() {
            if sign * new[side].point[axis] > sign * kept[side].point[axis] {
                kept[side] = new[side];
            }
        }
    }
}

impl Trace {
    pub fn new(most_buckets: usize) -> Self {
        let most_buckets = most_buckets.next_multiple_of(2);
        Self { buckets: Vec::new(), most_buckets, rows_per_bucket: 1, rows: 0, start: None }
    }

    pub fn push(&mut self, point: [f64; 2]) {
        let row = self.rows;
        let sample = point.iter().all(|value| value.is_finite()).then_some(Sample { row, point });
        let bucket = Bucket { extremes: sample.map(|sample| [sample; 4]), gap: sample.is_none().then_some(row) };
        self.start = self.start.or(sample);
        self.rows += 1;
        match self.buckets.last_mut() {
            Some(last) if !row.is_multiple_of(self.rows_per_bucket) => last.absorb(&bucket),
            _ => {
                if self.buckets.len() == self.most_buckets {
                    self.halve();
                }
                self.buckets.push(bucket);
            }
        }
    }

    fn halve(&mut self) {
        for at in 0..self.buckets.len() / 2 {
            let mut merged = self.buckets[2 * at];
            merged.absorb(&self.buckets[2 * at + 1]);
            self.buckets[at] = merged;
        }
        self.buckets.truncate(self.buckets.len() / 2);
        self.rows_per_bucket *= 2;
    }

    fn samples(&self) -> impl Iterator<Item = Sample> {
        self.buckets.iter().filter_map(|bucket| bucket.extremes).flatten().chain(self.start)
    }

    /// The range of x for axis 0, and of y for axis 1.
    pub fn extent(&self, axis: usize) -> Extent {
        self.samples().map(|sample| Extent::at(sample.point[axis])).collect()
    }

    /// The unbroken stretches of the line, in order. None is empty.
    pub fn stretches(&self) -> Vec<Vec<[f64; 2]>> {
        let gaps = self.buckets.iter().filter_map(|bucket| Some((bucket.gap?, None)));
        let mut rows: Vec<_> = self.samples().map(|sample| (sample.row, Some(sample.point))).chain(gaps).collect();
        rows.sort_by_key(|row| row.0);
        rows.dedup_by_key(|row| row.0);
        let stretches = rows.split(|row| row.1.is_none()).filter(|stretch| !stretch.is_empty());
        stretches.map(|stretch| stretch.iter().filter_map(|row| row.1).collect()).collect()
    }
}
