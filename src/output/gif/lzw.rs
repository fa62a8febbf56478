//! GIF's LZW compression.
//!
//! This is most of the time that a GIF takes. The `gif` crate's compressor searches a list for each pixel, where
//! this one looks in a table, and packs the bits only once that is full.

/// Codes have at most twelve bits.
const CODES: usize = 1 << 12;
/// Rows that were a power of two apart would compete for a few sets of the processor's cache.
const STRIDE: usize = CODES + 288;

/// The strings that have codes. It is empty between uses, so that they can share one allocation.
pub struct Lzw {
    /// At `index * STRIDE + code`, the code of that string followed by that index, or 0 if it has none.
    longer: Box<[u16; 256 * STRIDE]>,
    /// For each code, a bit for each index modulo 64 that has a place in `longer`. It is small enough to stay in the
    /// nearest cache, and answers for most strings that have no code.
    hints: Box<[u64; CODES]>,
    /// For each code that was made, the string that ended then, and the index that ended it.
    ended: Box<[(u16, u8); CODES + 1]>,
}

impl Default for Lzw {
    fn default() -> Self {
        let longer = vec![0; 256 * STRIDE].try_into().expect("the length is that of the array");
        Self { longer, hints: Box::new([0; CODES]), ended: Box::new([(0, 0); CODES + 1]) }
    }
}

impl Lzw {
    /// Compresses rows of indices, each less than `colours`, to the minimum code size followed by the codes.
    pub fn compress<'a>(&mut self, rows: impl Iterator<Item = &'a [u8]>, colours: usize) -> Vec<u8> {
        let (mut coder, mut string) = (self.begin(colours), None);
        for mut row in rows {
            let first = string.or_else(|| row.split_off_first().map(|&index| usize::from(index)));
            string = first.map(|first| coder.extend(first, row));
        }
        coder.end(string)
    }

    /// Starts on indices that are less than `colours`, for a caller that picks them one at a time.
    pub fn begin(&mut self, colours: usize) -> Coder<'_> {
        let depth = colours.max(4).next_power_of_two().ilog2();
        let (reset, mut bits) = (1 << depth, Bits { bytes: vec![depth as u8], word: 0, filled: 0 });
        bits.put([reset as u16], depth + 1);
        Coder { lzw: self, bits, reset, next: reset + 2 }
    }
}

/// One image being compressed. The code of a string of one index is that index.
pub struct Coder<'a> {
    lzw: &'a mut Lzw,
    bits: Bits,
    /// The code that empties the table. The one after it ends the image.
    reset: usize,
    /// The code that the next new string gets.
    next: usize,
}

fn place(code: usize, index: u8) -> usize {
    usize::from(index) * STRIDE + code % CODES
}

#[inline(always)]
fn longer(table: &[u16; 256 * STRIDE], hints: &[u64; CODES], code: usize, index: u8) -> usize {
    if hints[code % CODES] >> (index % 64) & 1 == 0 { 0 } else { table[place(code, index)].into() }
}

impl Coder<'_> {
    /// Whether the string `code` followed by `index` has a code.
    #[inline]
    pub fn knows(&self, code: usize, index: u8) -> bool {
        longer(&self.lzw.longer, &self.lzw.hints, code, index) != 0
    }

    /// Adds indices to the string `code`, starting another wherever it has no code. Gives the one that is left open.
    #[inline]
    pub fn extend(&mut self, mut code: usize, indices: &[u8]) -> usize {
        let mut indices = indices.iter();
        loop {
            let (table, hints, ended) = (&mut *self.lzw.longer, &mut *self.lzw.hints, &mut *self.lzw.ended);
            let mut next = self.next;
            while next <= CODES {
                let Some(&index) = indices.next() else {
                    self.next = next;
                    return code;
                };
                code = match longer(table, hints, code, index) {
                    0 => {
                        table[place(code, index)] = next as u16;
                        hints[code % CODES] |= 1 << (index % 64);
                        ended[next] = (code as u16, index);
                        next += 1;
                        index.into()
                    }
                    longer => longer,
                };
            }
            self.flush(next);
            self.bits.put([self.reset as u16], CODES.ilog2());
        }
    }

    /// Writes the strings that ended before the code `next` was made, and forgets them.
    #[inline(never)]
    fn flush(&mut self, next: usize) {
        let Lzw { longer, hints, ended } = self.lzw;
        let mut from = self.reset + 2;
        while from < next {
            let to = (from.next_power_of_two() + 1).min(next);
            self.bits.put(ended[from..to].iter().map(|&(code, _)| code), width(from));
            from = to;
        }
        ended[self.reset + 2..next].iter().for_each(|&(code, index)| longer[place(code.into(), index)] = 0);
        hints.fill(0);
        self.next = self.reset + 2;
    }

    pub fn end(mut self, string: Option<usize>) -> Vec<u8> {
        let next = self.next;
        self.flush(next);
        self.bits.put(string.map(|code| code as u16), width(next));
        // A decoder cannot know that this string was the last, and makes room for another code.
        self.bits.put([self.reset as u16 + 1], width(next + usize::from(string.is_some())));
        self.bits.finish()
    }
}

/// The bits of a code that is written while `next` is the next to be made.
fn width(next: usize) -> u32 {
    (next.min(CODES) - 1).ilog2() + 1
}

/// Packs codes into bytes, lowest bit first.
struct Bits {
    bytes: Vec<u8>,
    word: u64,
    filled: u32,
}

impl Bits {
    fn put(&mut self, codes: impl IntoIterator<Item = u16>, width: u32) {
        let (mut word, mut filled) = (self.word, self.filled);
        for code in codes {
            word |= u64::from(code) << filled;
            filled += width;
            if filled >= 48 {
                self.bytes.extend_from_slice(&word.to_le_bytes()[..6]);
                (word, filled) = (word >> 48, filled - 48);
            }
        }
        (self.word, self.filled) = (word, filled);
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.word.to_le_bytes()[..self.filled.div_ceil(8) as usize]);
        self.bytes
    }
}
