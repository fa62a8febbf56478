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
        let (mut coder, mut string) = (self.begin(colours), None);
        for mut row in rows {
            let first = string.or_else(|| row.split_off_first().map(|&index| usize::from(index)));
            string = first.map(|first| row.iter().fold(first, |code, &index| coder.step(code, index)));
        }
        coder.end(string)
    }

    /// Starts on indices that are less than `colours`, for a caller that picks them one at a time.
    pub fn begin(&mut self, colours: usize) -> Coder<'_> {
        let depth = colours.max(4).next_power_of_two().ilog2();
        let (reset, mut bits) = (1 << depth, Bits { bytes: vec![depth as u8], word: 0, filled: 0 });
        bits.put(reset, reset + 1);
        Coder { longer: &mut self.longer, used: &mut self.used, bits, reset, newest: reset + 1 }
    }
}

/// One image being compressed. The code of a string of one index is that index.
pub struct Coder<'a> {
    longer: &'a mut [u16; 256 * CODES],
    used: &'a mut Vec<u32>,
    bits: Bits,
    /// The code that empties the table. The next one ends the image.
    reset: usize,
    /// The newest code, which sets the width of those that are written.
    newest: usize,
}

fn place(code: usize, index: u8) -> usize {
    usize::from(index) * CODES + code % CODES
}

impl Coder<'_> {
    /// The code of the string `code` followed by `index`, or 0 if it has none.
    #[inline]
    pub fn longer(&self, code: usize, index: u8) -> usize {
        self.longer[place(code, index)].into()
    }

    /// Adds `index` to the string `code`, or else writes that and starts another. Gives the string that is now open.
    #[inline(always)]
    pub fn step(&mut self, code: usize, index: u8) -> usize {
        if let longer @ 1.. = self.longer(code, index) {
            return longer;
        }
        self.bits.put(code, self.newest);
        if self.newest + 1 < CODES {
            self.newest += 1;
            self.longer[place(code, index)] = self.newest as u16;
            self.used.push(place(code, index) as u32);
        } else {
            self.bits.put(self.reset, self.newest);
            self.newest = self.reset + 1;
            self.forget();
        }
        index.into()
    }

    #[inline(always)]
    pub fn end(mut self, string: Option<usize>) -> Vec<u8> {
        if let Some(code) = string {
            self.bits.put(code, self.newest);
            // A decoder cannot know that this string was the last, and makes room for another code.
            self.newest = (self.newest + 1).min(CODES - 1);
        }
        self.bits.put(self.reset + 1, self.newest);
        self.forget();
        self.bits.finish()
    }

    #[inline(always)]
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
