//! NumPy's array format, version 1.0.

use std::io::{self, ErrorKind, Write};

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// Writes `values` as a `.npy` array of this shape, whose last axis varies fastest.
pub fn write_npy(out: &mut impl Write, shape: &[usize], values: &[f32]) -> io::Result<()> {
    if shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side)) != Some(values.len()) {
        let message = format!("{} values do not fill the shape {shape:?}", values.len());
        return Err(io::Error::new(ErrorKind::InvalidInput, message));
    }
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({sides})}}");
    // The header ends in a newline, and is padded so that the values start at a multiple of 64 bytes.
    let start = MAGIC.len() + size_of::<u16>();
    let length = (start + header.len() + 1).next_multiple_of(64) - start;
    out.write_all(MAGIC)?;
    out.write_all(&u16::try_from(length).map_err(io::Error::other)?.to_le_bytes())?;
    writeln!(out, "{header:0$}", length - 1)?;
    for chunk in values.chunks(1 << 14) {
        let bytes: Vec<_> = chunk.iter().map(|value| value.to_le_bytes()).collect();
        out.write_all(bytes.as_flattened())?;
    }
    Ok(())
}
