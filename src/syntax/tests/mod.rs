mod accepted;
mod limits;
mod outline;
mod refused;

use super::{decode, parse_expression, parse_file};
use crate::diagnostic::{Diagnostic, Problem, Sources};

const SCENARIOS: [&str; 5] = [
    include_str!("scenarios/language.rd"),
    include_str!("scenarios/gray-scott.rd"),
    include_str!("scenarios/life.rd"),
    include_str!("scenarios/physarum.rd"),
    include_str!("scenarios/rps.rd"),
];

/// Parses `text` as a second source, so that a span which forgets its base shows.
fn bound<T>(text: &str, parse: fn(&str, usize) -> Result<T, Vec<Problem>>) -> Result<T, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    sources.add("first.rd", "// first");
    let base = sources.add("second.rd", text).start;
    parse(text, base).map_err(|problems| sources.bind(problems))
}

#[test]
fn decoding_follows_the_byte_order_mark() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| "\u{feff}é = 1".encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    for bytes in ["é = 1".into(), "\u{feff}é = 1".into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(decode(&bytes).unwrap(), "é = 1");
    }
    assert_eq!(decode(b"a\r\n// caf\xe9\n").unwrap_err(), "line 2 is not valid UTF-8; save the file as UTF-8");
    assert!(decode(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().contains("binary"));
}
