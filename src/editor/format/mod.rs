//! Lays a scenario out in the standard way.
//!
//! Only blanks, line breaks and `;` change. `spacing` decides what goes between each piece and the next, and `page`
//! indents the lines and puts the comments back.

mod page;
mod spacing;

use std::io::Read;
use std::path::Path;

use crate::Error;
use crate::diagnostic::{Problem, Sources};
use crate::output::StagedFile;
use crate::syntax::{self, Piece};

/// A scenario's text in the standard layout, or else its mistakes of syntax.
///
/// Comments, the kind of line ending and the meaning are kept, and so are the places where a statement is wrapped.
///
/// ```
/// let text = morphogen::editor::format("species ant{count:10;forward - 1}//Backwards")?;
/// assert_eq!(text, "species ant { count: 10; forward -1 }   //Backwards\n");
/// # Ok::<(), morphogen::Error>(())
/// ```
pub fn format(text: &str) -> Result<String, Error> {
    format_named(Path::new("scenario"), text)
}

fn format_named(name: &Path, text: &str) -> Result<String, Error> {
    let refused = |problems| Error::Scenario(Sources::report(name, text, problems));
    let pieces = syntax::pieces(text).map_err(refused)?;
    let formatted = page::write(text, &pieces, &spacing::joints(text, &pieces));
    // Layout has meaning, and the result replaces somebody's work, so it is read back first.
    if formatted != text && !syntax::pieces(&formatted).is_ok_and(|after| read_alike(&pieces, &after)) {
        let cause = match formatted.len() > syntax::MOST_BYTES {
            true => "it would pass the size limit for a scenario",
            false => "it would read differently",
        };
        let problem = Problem::general(format!("cannot format {}: {cause}", name.display()));
        return Err(refused(vec![problem]));
    }
    Ok(formatted)
}

fn read_alike(before: &[Piece], after: &[Piece]) -> bool {
    let alike = |(a, b): (&Piece, &Piece)| (a.text, a.role, a.starts_statement) == (b.text, b.role, b.starts_statement);
    before.len() == after.len() && before.iter().zip(after).all(alike)
}

/// The bytes of a file in the standard layout, and in the encoding that they came in.
#[derive(Clone, Debug)]
pub struct Formatted {
    bytes: Vec<u8>,
    is_changed: bool,
}

impl Formatted {
    /// Formats all that `source` holds. Messages call it `name`.
    pub fn read(name: &Path, source: impl Read) -> Result<Self, Error> {
        let unread = |cause| Error::Read { path: name.into(), cause };
        let original = syntax::read_bytes(source).map_err(unread)?;
        let text = format_named(name, &syntax::decode(&original).map_err(unread)?)?;
        let bytes = syntax::encode_like(&text, &original);
        Ok(Self { is_changed: bytes != original, bytes })
    }

    /// What the file should hold.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether that differs from what was read.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Replaces a file whole or not at all. Its mode is kept, and a symbolic link is written through.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(StagedFile::replace(path, &self.bytes)?)
    }
}
