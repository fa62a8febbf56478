//! Text in, [`ast`] out.
//!
//! `tokens` and `layout` settle comments, brackets and line breaks, `grammar/rd.pest` matches what is left, and a
//! `Reader` builds the tree. A statement with a mistake gives one problem, and reading goes on with the next.

pub mod ast;
mod declarations;
mod expressions;
mod layout;
mod mistakes;
mod pieces;
mod precedence;
mod reader;
mod slips;
#[cfg(test)]
mod tests;
mod tokens;
mod walk;

use std::io::Read;

use pest::Parser;

use crate::diagnostic::{Problem, Span};
use ast::{Declaration, Expr};
use grammar::{Grammar, Rule};
pub use layout::{Placed, skim};
pub use pieces::{Piece, Role, pieces};
use reader::{Pairs, Reader};
pub use tokens::{BREAKS, JOINING_WORDS, is_word};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/rd.pest"]
    pub struct Grammar;
}

pub const MOST_BYTES: usize = 4 << 20;
/// Brackets and braces inside each other. It bounds the recursion of the grammar and of the reader.
const MOST_NESTING: usize = 64;
/// The height of an expression's tree. It bounds the recursion of every later stage.
const MOST_DEPTH: usize = 500;
/// A text with more mistakes than this is not a scenario, and is not worth the memory.
const MOST_PROBLEMS: usize = 1000;

/// The words that start a declaration.
pub const KEYWORDS: [&str; 12] =
    ["param", "let", "var", "fn", "measure", "world", "render", "species", "substrate", "react", "force", "wall"];

/// Whether `word` starts a declaration that no block can hold.
fn is_top_level(word: &str) -> bool {
    KEYWORDS.contains(&word) && !matches!(word, "let" | "var")
}

/// Whether the grammar gives `word` a meaning of its own.
#[cfg(feature = "import")]
pub fn is_special(word: &str) -> bool {
    [Rule::reserved, Rule::keyword].into_iter().any(|rule| Grammar::parse(rule, word).is_ok())
}

/// No more is read than a scenario may hold, even in UTF-16.
pub fn read_bytes(source: impl Read) -> Result<Vec<u8>, String> {
    let (mut bytes, most) = (Vec::new(), 2 * MOST_BYTES + 2);
    match source.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())? {
        length if length > most => Err(format!("it is larger than {} MiB, the limit for a scenario", MOST_BYTES >> 20)),
        _ => Ok(bytes),
    }
}

/// The bytes of `text`, with the encoding and the byte order mark of the `original` that was decoded.
pub fn encode_like(text: &str, original: &[u8]) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    // encoding_rs writes no UTF-16.
    match encoding.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

/// Reads the bytes of a file as UTF-8, or as UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        Err("the file holds zero bytes, so it is binary, or UTF-16 with no byte order mark; save it as UTF-8".into())
    } else if malformed {
        let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = good.replace("\r\n", "\n").split(['\n', '\r']).count();
        Err(format!("line {line} is not valid {}; save the file as UTF-8", encoding.name()))
    } else {
        Ok(text.into_owned())
    }
}

/// Where each word, quoted text and sign stands. Between them are only blanks and comments.
pub fn token_ranges(text: &str) -> Vec<std::ops::Range<usize>> {
    tokens::scan(text, 0).0.iter().map(|token| token.start..token.end()).collect()
}

/// What a token holds, if it is a quoted text.
pub fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}

/// Parses a scenario whose first byte is at `base`.
pub fn parse_file(text: &str, base: usize) -> Result<Vec<Declaration>, Vec<Problem>> {
    parse(Rule::file, text, base, |reader, pairs| Some(reader.items(Rule::file, pairs, Reader::declaration)))
}

/// Parses one expression or range whose first byte is at `base`.
pub fn parse_expression(text: &str, base: usize) -> Result<Expr, Vec<Problem>> {
    parse(Rule::value, text, base, |reader, pairs| {
        // Layout blanks what it has reported, which would read as a missing value.
        if !reader.problems.is_empty() {
            return None;
        }
        reader.items(Rule::value, pairs, |reader, value| reader.expression(value)).pop()
    })
}

fn parse<T>(
    rule: Rule,
    text: &str,
    base: usize,
    read: impl for<'a> FnOnce(&mut Reader<'a>, Pairs<'a>) -> Option<T>,
) -> Result<T, Vec<Problem>> {
    let start = Span { start: base, end: base };
    if text.len() > MOST_BYTES {
        let problem = Problem::error(start, format!("the text is larger than {} MiB", MOST_BYTES >> 20));
        return Err(vec![problem.help("keep bulk data in a file of its own, as in `from: \"particles.csv\"`")]);
    }
    let (tidy, problems) = layout::tidy(text, base);
    let mut reader = Reader { written: text, text: &tidy, base, problems };
    // The grammar matches any tidy text, so pest fails only when its thread is short of stack.
    let pairs = Grammar::parse(rule, &tidy).map_err(|error| {
        vec![Problem::error(start, format!("the text cannot be read: {}", error.variant.message()))]
    })?;
    read(&mut reader, pairs).filter(|_| reader.problems.is_empty()).ok_or(reader.problems)
}
