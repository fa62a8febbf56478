//! A set of colours, and the search for the nearest one.

pub type Rgb = [u8; 3];

/// A GIF has 256 indices, and one of them means "leave this pixel as it is".
pub const MAX_COLOURS: usize = 255;

pub fn rgb([r, g, b, _]: [u8; 4]) -> Rgb {
    [r, g, b]
}

/// The squared distance in sRGB.
pub fn distance(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

fn brightness(colour: Rgb) -> u32 {
    colour.into_iter().map(u32::from).sum()
}

/// Distinct colours, from dark to bright.
#[derive(Default)]
pub struct Palette(Vec<Rgb>);

impl Palette {
    pub fn new(mut colours: Vec<Rgb>) -> Self {
        colours.sort_unstable_by_key(|&colour| (brightness(colour), colour));
        colours.dedup();
        Self(colours)
    }

    pub fn colours(&self) -> &[Rgb] {
        &self.0
    }

    /// The position of the entry nearest to `colour`, and its squared distance, which is `u32::MAX` if there is none.
    pub fn nearest(&self, colour: Rgb) -> (usize, u32) {
        let level = brightness(colour);
        let mut best = (0, u32::MAX);
        // Colours whose brightness differs by `gap` are at least `gap² / 3` apart, which ends the search each way.
        let mut visit = |position: usize| {
            let entry = self.0[position];
            let error = distance(entry, colour);
            if error < best.1 {
                best = (position, error);
            }
            brightness(entry).abs_diff(level).pow(2) / 3 < best.1
        };
        let middle = self.0.partition_point(|&entry| brightness(entry) < level);
        let (mut below, mut above) = ((0..middle).rev(), middle..self.0.len());
        let (mut down, mut up) = (true, true);
        while down || up {
            down = down && below.next().is_some_and(&mut visit);
            up = up && above.next().is_some_and(&mut visit);
        }
        best
    }
}
