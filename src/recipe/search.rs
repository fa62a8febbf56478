//! Finds the stored recipe among the bytes of a picture.
//!
//! PNG, MP4 and WebM all keep a comment whole and uncompressed, so one search serves them, needs no ffmpeg, and still
//! works on a video that has been moved to another container. A GIF cuts its comment into blocks.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::OPENING;

const STRIDE: u64 = 1 << 20;
/// Room for the largest scenario, with every character escaped.
const MOST_BYTES: u64 = 32 << 20;

/// The bytes from the recipe's opening on, which may run past its end.
pub fn find(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(STRIDE).read_to_end(&mut bytes)?;
    let is_gif = bytes.starts_with(b"GIF8");
    let start = loop {
        // The byte before the opening is kept, since in a GIF it is the length of the first block.
        if let Some(at) = bytes.windows(1 + OPENING.len()).position(|window| &window[1..] == OPENING.as_bytes()) {
            break at;
        }
        bytes.drain(..bytes.len().saturating_sub(OPENING.len()));
        if (&mut file).take(STRIDE).read_to_end(&mut bytes)? == 0 {
            return Ok(None);
        }
    };
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(Some(if is_gif { joined(&bytes[start..]) } else { bytes.split_off(start + 1) }))
}

/// The contents of a GIF's blocks, each of which follows its length, up to the empty one.
fn joined(mut blocks: &[u8]) -> Vec<u8> {
    let next = || blocks.split_off_first().filter(|&&it| it > 0).and_then(|&it| blocks.split_off(..usize::from(it)));
    std::iter::from_fn(next).flatten().copied().collect()
}
