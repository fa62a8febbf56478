//! GIF's LZW compression.
//!
//! This is most of the time that a GIF takes. The `gif` crate's compressor searches a list for each pixel, where
//! this one looks in a table, and is two to three times as fast.

/// Codes have at most twelve bits.
const CODES: usize = 1 << 12;

/// The strings that have codes. It is empty between uses, so that they can share one allocation.
pub struct Lzw {
    /// At `index * CODES + code`, the code of that string followed by that index, or 0 if it has none.
    longer: Box<[u16; 256 * CODES]>,
    /// The places in `longer` that are in use, which are far quicker to clear than the whole.
    used: Vec<u32>,
}

impl Lzw {
    pub fn new() -> Self {
        let longer = vec![0; 256 * CODES].try_into().expect("the length is that of the array");
        Self { longer, used: Vec::with_capacity(CODES) }
    }

    /// Compresses rows of indices, each less than `colours`, to the minimum code size followed by the codes.
    pub fn compress<'a>(&mut self, rows: impl Iterator<Item = &'a [u8]>, colours: usize) -> Vec<u8> {
        let depth = colours.max(4).next_power_of_two().ilog2();
        let (reset, end) = (1 << depth, (1 << depth) + 1);
        let mut bits = Bits { bytes: vec![depth as u8], word: 0, filled: 0 };
        // The newest code sets the width of those that are written.
        let mut newest = end;
        bits.put(reset, newest);

        let mut string = None;
        for mut row in rows {
            let Some(mut code) = string.or_else(|| row.split_off_first().map(|&index| usize::from(index))) else {
                continue;
            };
            for &index in row {
                let place = usize::from(index) * CODES + code % CODES;
                if self.longer[place] != 0 {
                    code = self.longer[place].into();
                    continue;
                }
                bits.put(code, newest);
                code = index.into();
                if newest + 1 < CODES {
                    newest += 1;
                    self.longer[place] = newest as u16;
                    self.used.push(place as u32);
                } else {
                    bits.put(reset, newest);
                    newest = end;
                    self.forget();
                }
            }
            string = Some(code);
        }
        if let Some(code) = string {
            bits.put(code, newest);
            // A decoder cannot know that this string was the last, and makes room for another code.
            newest = (newest + 1).min(CODES - 1);
        }
        bits.put(end, newest);
        self.forget();
        bits.finish()
    }

    fn forget(&mut self) {
        for place in self.used.drain(..) {
            self.longer[place as usize] = 0;
        }
    }
}

/// Packs codes into bytes, lowest bit first.
struct Bits {
    bytes: Vec<u8>,
    word: u64,
    filled: u32,
}

impl Bits {
    /// Writes `code` in as many bits as `largest` needs.
    #[inline]
    fn put(&mut self, code: usize, largest: usize) {
        self.word |= (code as u64) << self.filled;
        self.filled += largest.ilog2() + 1;
        if self.filled >= 48 {
            self.bytes.extend_from_slice(&self.word.to_le_bytes()[..6]);
            self.word >>= 48;
            self.filled -= 48;
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.word.to_le_bytes()[..self.filled.div_ceil(8) as usize]);
        self.bytes
    }
}
