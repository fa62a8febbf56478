//! Chooses the palette for a census: Wu's method, then k-means.
//!
//! The k-means is our own because quantette's can neither pin an entry nor add one.

use std::cmp::Reverse;

use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteCounts, PaletteSize};

use super::census::Census;
use super::palette::{MAX_COLOURS, Palette, Rgb, distance};

/// For each round of k-means, the share of a cluster's error that keeping an old entry may add. The first round
/// moves Wu's entries onto the old ones, and the others let go of those that serve badly.
const SLACK: [f64; 5] = [2.0, 0.15, 0.15, 0.15, 0.15];
/// A colour that covers one pixel in this many is a flat area, where any error shows.
const FLAT: u64 = 50;
/// Entries that Wu's method leaves for the rounds to place where the error is greatest.
const RESERVE: usize = 16;

/// The greatest squared distance at which two entries may be joined.
const CLOSE: u32 = 75;
/// How many times its cost the moving of an entry must save. Smaller gains mostly make the file larger.
const WORTH: u64 = 8;

/// A palette for `census` that has the background and any flat areas exactly, and keeps the entries of `old` that
/// still serve.
pub fn fit(census: &Census, background: Rgb, old: &Palette) -> Palette {
    if census.0.len() < MAX_COLOURS {
        return Palette::new(census.0.iter().map(|&(colour, _)| colour).chain([background]).collect());
    }
    let pixels = census.pixels();
    let flat = census.0.iter().filter(|&&(_, count)| u64::from(count) * FLAT >= pixels);
    let pinned: Vec<_> = flat.map(|&(colour, _)| colour).chain([background]).collect();

    let mut palette = Palette::new([wu(census, MAX_COLOURS - RESERVE - pinned.len()), pinned.clone()].concat());
    for slack in SLACK {
        let mut clusters = cluster(census, &palette);
        let mut colours = pinned.clone();
        let spare = spare(palette.colours(), &clusters);
        for (at, (&entry, cluster)) in palette.colours().iter().zip(&clusters).enumerate() {
            if cluster.pixels > 0 && !pinned.contains(&entry) && !spare.contains(&at) {
                colours.push(cluster.settle(old, slack));
            }
        }
        // Wu's method cannot divide its bins, and a dark gradient crosses only a few, so it may leave many entries
        // free. They split the worst clusters.
        clusters.sort_by_key(|cluster| Reverse(cluster.error));
        colours.extend(clusters.iter().filter_map(|cluster| Some(cluster.outlier?.1)));
        colours.truncate(MAX_COLOURS);
        palette = Palette::new(colours);
    }
    palette
}

fn wu(census: &Census, size: usize) -> Vec<Rgb> {
    // Halving keeps the total within 32 bits for the largest GIF.
    let (colours, counts) = census.0.iter().map(|&(colour, count)| (Srgb::from(colour), count.div_ceil(2))).unzip();
    let counts = PaletteCounts::<Srgb<u8>>::new(colours, counts).expect("each colour has a count");
    let wu = WuU8x3::run_palette_counts(&counts, BinnerU8x3::rgb()).expect("a frame has pixels");
    wu.palette(PaletteSize::from_usize_clamped(size)).into_vec().into_iter().map(Rgb::from).collect()
}

/// The colours that are nearest to one entry.
#[derive(Clone, Default)]
struct Cluster {
    pixels: u64,
    sums: [u64; 3],
    error: u64,
    /// The largest share of the error, and the colour that has it.
    outlier: Option<(u64, Rgb)>,
}

fn cluster(census: &Census, palette: &Palette) -> Vec<Cluster> {
    let mut clusters = vec![Cluster::default(); palette.colours().len()];
    for &(colour, count) in &census.0 {
        let (position, error) = palette.nearest(colour);
        let (cluster, count) = (&mut clusters[position], u64::from(count));
        cluster.pixels += count;
        for (sum, channel) in cluster.sums.iter_mut().zip(colour) {
            *sum += u64::from(channel) * count;
        }
        if error > 0 {
            let error = u64::from(error) * count;
            cluster.error += error;
            cluster.outlier = cluster.outlier.max(Some((error, colour)));
        }
    }
    clusters
}

/// The entries that would save more by splitting another cluster than it costs to join them to a neighbour. K-means
/// alone cannot move an entry past its neighbours.
fn spare(entries: &[Rgb], clusters: &[Cluster]) -> Vec<usize> {
    let mut gains: Vec<u64> = clusters.iter().filter_map(|cluster| Some(cluster.outlier?.0)).collect();
    gains.sort_unstable_by_key(|&gain| Reverse(gain));
    let cheapest = |at: usize| {
        let others = (0..entries.len()).filter(|&other| other != at);
        let (gap, other) = others.map(|other| (distance(entries[at], entries[other]), other)).min()?;
        Some((u64::from(gap) * clusters[at].pixels, at, other))
    };
    // A rare colour far from all others costs little on average, but would be plainly wrong.
    let is_close = |&(_, at, other): &(u64, usize, usize)| distance(entries[at], entries[other]) <= CLOSE;
    let mut joins: Vec<_> = (0..entries.len()).filter_map(cheapest).filter(is_close).collect();
    joins.sort_unstable();
    let (mut spare, mut joined) = (Vec::new(), Vec::new());
    for (cost, at, other) in joins {
        let pays = gains.get(spare.len()).is_some_and(|&gain| gain > WORTH * cost);
        if pays && !joined.contains(&at) && !spare.contains(&other) {
            spare.push(at);
            joined.push(other);
        }
    }
    spare
}

impl Cluster {
    /// The centre, or an old entry that adds at most `slack` times the error.
    fn settle(&self, old: &Palette, slack: f64) -> Rgb {
        let centre = self.sums.map(|sum| ((sum + self.pixels / 2) / self.pixels) as u8);
        let (position, gap) = old.nearest(centre);
        let close = f64::from(gap) * self.pixels as f64 <= slack * self.error as f64;
        old.colours().get(position).copied().filter(|_| close).unwrap_or(centre)
    }
}
