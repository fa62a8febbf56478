//! Keeps a palette that suits a changing clip, and maps pixels to it.

use std::collections::BTreeSet;

use super::census::{Census, Misfit};
use super::fit::fit;
use super::palette::{MAX_COLOURS, Palette, Rgb, distance, rgb};

/// The index that stands for no colour. Entries of the palette count from 1.
pub const CLEAR: u8 = 0;

/// A new palette is tried after this many frames, even if the misfit has not changed.
const PATIENCE: u32 = 24;

/// A squared distance beside which the lowest two bits of a channel hardly matter.
const FAR: u32 = 27;

const PAGE: usize = 4096;
const ASIDES: usize = 1 << 16;

pub struct Quantiser {
    background: Rgb,
    palette: Palette,
    /// The index for each 24-bit colour, or `CLEAR` until it is first needed. Anything coarser bands dark gradients.
    indices: Box<[u8; 1 << 24]>,
    /// The latest answers of `index_of`.
    asides: Vec<(Rgb, u8)>,
    /// The greatest squared distance among the colours that were given an index during this frame.
    worst_new: u32,
    /// `None` for as long as the palette holds every colour of the clip.
    trial: Option<Trial>,
}

/// The last time that a new palette was considered.
struct Trial {
    /// That of the winner, with the lowest mean that it has had since.
    misfit: Misfit,
    age: u32,
}

impl Trial {
    /// Notes the misfit of one more frame, and says whether the verdict can stand.
    fn holds(&mut self, misfit: Misfit) -> bool {
        self.age += 1;
        self.misfit.mean = self.misfit.mean.min(misfit.mean);
        // Entries that have fallen idle could serve the remaining colours better.
        let wasteful = 3 * misfit.used < 2 * self.misfit.used;
        self.age <= PATIENCE && !wasteful && !clearly_worse(misfit, self.misfit)
    }
}

impl Quantiser {
    pub fn new(background: Rgb) -> Self {
        let indices = vec![CLEAR; 1 << 24].try_into().expect("the length is that of the array");
        Self {
            background,
            palette: Palette::default(),
            indices,
            asides: vec![([0; 3], CLEAR); ASIDES],
            worst_new: 0,
            trial: None,
        }
    }

    /// The colour of each index, starting with a stand-in for `CLEAR`.
    pub fn table(&self) -> Vec<Rgb> {
        [&[self.background], self.palette.colours()].concat()
    }

    /// The index of the entry nearest to a pixel.
    #[inline]
    fn index(&mut self, pixel: [u8; 4]) -> u8 {
        match self.indices[key(pixel)] {
            CLEAR => self.search(pixel),
            index => index,
        }
    }

    /// The same for a colour that is in no frame. It has a table of its own, so a frame that does bring the colour is
    /// still noticed.
    pub fn index_of(&mut self, colour @ [r, g, b]: Rgb) -> u8 {
        match self.indices[key([r, g, b, 0])] {
            CLEAR => {
                let (known, index) = &mut self.asides[key([r, g, b, 0]).wrapping_mul(0x9e37_79b9) >> 16 & (ASIDES - 1)];
                if *known != colour || *index == CLEAR {
                    (*known, *index) = (colour, self.palette.nearest(colour).0 as u8 + 1);
                }
                *index
            }
            index => index,
        }
    }

    #[cold]
    fn search(&mut self, pixel: [u8; 4]) -> u8 {
        // Far from every entry, a block of 4x4x4 colours can share one search, which colourful clips need.
        let centre = pixel.map(|channel| channel & !3 | 2);
        let index = if key(centre) != key(pixel) && self.nearest(rgb(centre)).1 > FAR {
            self.indices[key(centre)]
        } else {
            self.palette.nearest(rgb(pixel)).0 as u8 + 1
        };
        self.indices[key(pixel)] = index;
        let entry = self.palette.colours().get(usize::from(index) - 1);
        self.worst_new = self.worst_new.max(entry.map_or(u32::MAX, |&entry| distance(entry, rgb(pixel))));
        index
    }

    /// Gives each pixel of the next frame its index, with a new palette if the frame calls for one.
    pub fn quantise(&mut self, pixels: &[[u8; 4]], indices: &mut Vec<u8>) {
        indices.resize(pixels.len(), CLEAR);
        self.worst_new = 0;
        let mut map = |this: &mut Self| indices.iter_mut().zip(pixels).for_each(|(it, &pixel)| *it = this.index(pixel));
        // Mapping first brings every new colour to notice, which saves a search of the frame for them.
        if self.trial.is_some() {
            map(self);
            if !self.adapt(pixels) {
                return;
            }
        } else if !self.extend(pixels) {
            self.adapt(pixels);
        }
        map(self);
    }

    /// Considers a new palette if the misfit has grown, and says whether it took one.
    fn adapt(&mut self, pixels: &[[u8; 4]]) -> bool {
        let census = Census::sample(pixels, 0);
        let sampled = census.misfit(|colour| self.nearest(colour));
        let misfit = Misfit { worst: sampled.worst.max(self.worst_new), ..sampled };
        if self.trial.as_mut().is_some_and(|trial| trial.holds(misfit)) {
            return false;
        }
        let census = census.with_strays(pixels);
        let mut misfit = census.misfit(|colour| self.nearest(colour));
        // Judged on the sample that it was fitted to, a rival would win far too often.
        let rival = fit(&Census::sample(pixels, 7).with_strays(pixels), self.background, &self.palette);
        let rival_misfit = census.misfit(|colour| rival.nearest(colour));
        // The first fitted palette always wins, because the exact one may lack the background.
        let wins = self.trial.is_none() || clearly_worse(misfit, rival_misfit);
        if wins {
            self.palette = rival;
            // Pages that are never written take no memory, and most colours never occur.
            let pages = self.indices.as_chunks_mut::<PAGE>().0.iter_mut();
            pages.filter(|page| **page != [CLEAR; PAGE]).for_each(|page| page.fill(CLEAR));
            self.asides.fill(([0; 3], CLEAR));
            misfit = rival_misfit;
        }
        self.trial = Some(Trial { misfit, age: 0 });
        wins
    }

    /// Adds the frame's new colours to the palette, if there is room for them all.
    fn extend(&mut self, pixels: &[[u8; 4]]) -> bool {
        let mut new = BTreeSet::new();
        for &pixel in pixels {
            // While the palette is exact, only its own colours have been given an index.
            let known = self.indices[key(pixel)] != CLEAR;
            if !known && new.insert(rgb(pixel)) && self.palette.colours().len() + new.len() > MAX_COLOURS {
                return false;
            }
        }
        if !new.is_empty() {
            new.extend(self.palette.colours());
            self.palette = Palette::new(new.into_iter().collect());
            for (&[r, g, b], index) in self.palette.colours().iter().zip(1..=u8::MAX) {
                self.indices[key([r, g, b, 0])] = index;
            }
        }
        true
    }

    /// Like [`Palette::nearest`], but by way of the indices.
    fn nearest(&mut self, colour @ [r, g, b]: Rgb) -> (usize, u32) {
        let position = usize::from(self.index([r, g, b, 0])) - 1;
        (position, self.palette.colours().get(position).map_or(u32::MAX, |&entry| distance(entry, colour)))
    }
}

fn key(pixel: [u8; 4]) -> usize {
    u32::from_le_bytes(pixel) as usize & 0xff_ffff
}

/// Whether the difference is worth a change of palette: about a decibel on average, or one colour visibly wrong.
fn clearly_worse(a: Misfit, b: Misfit) -> bool {
    a.mean > 1.3 * b.mean + 0.1 || a.worst > 2 * b.worst + 75
}
