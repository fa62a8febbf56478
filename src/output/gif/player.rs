//! Plays back a GIF of our own.

use std::fs::File;
use std::io;
use std::path::Path;

use gif::{DecodeOptions, Decoder, DisposalMethod, MemoryLimit};

use super::quantiser::CLEAR;
use crate::output::Frame;

pub struct Player {
    decoder: Decoder<File>,
    screen: Frame,
}

impl Player {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = DecodeOptions::new();
        options.set_memory_limit(MemoryLimit::Unlimited);
        let decoder = options.read_info(File::open(path)?).map_err(io::Error::other)?;
        let [width, height] = [decoder.width(), decoder.height()].map(u32::from);
        let pixels = vec![[0; 4]; width as usize * height as usize];
        Ok(Self { decoder, screen: Frame { width, height, pixels, deep: Vec::new() } })
    }

    /// Plays up to `count` frames, and gives the first with the delay of them all.
    pub fn take(&mut self, count: u32) -> io::Result<Option<(Frame, u16)>> {
        let mut taken = None;
        for _ in 0..count {
            let Some(patch) = self.decoder.read_next_frame().map_err(io::Error::other)? else { break };
            let mut colours = [[0; 4]; 256];
            for (colour, &[r, g, b]) in colours.iter_mut().zip(patch.palette.as_deref().unwrap_or(&[]).as_chunks().0) {
                *colour = [r, g, b, 255];
            }
            let rows = self.screen.pixels.chunks_mut(self.screen.width as usize).skip(patch.top.into());
            for (row, indices) in rows.zip(patch.buffer.chunks(patch.width.into())) {
                for (pixel, &index) in row[patch.left.into()..].iter_mut().zip(indices) {
                    *pixel = std::hint::select_unpredictable(index == CLEAR, *pixel, colours[usize::from(index)]);
                }
            }
            taken.get_or_insert_with(|| (self.screen.clone(), 0)).1 += patch.delay;
            if patch.dispose == DisposalMethod::Background {
                self.screen.pixels.fill([0; 4]);
            }
        }
        Ok(taken)
    }
}
