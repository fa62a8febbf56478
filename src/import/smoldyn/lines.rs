//! From the lines of a configuration to the words of its statements: comments, `define` and `ifdefine`.

use crate::diagnostic::Problem;
use crate::import::foreign::{Foreign, Word};

/// Far more than Smoldyn reads. With the next two, it bounds what definitions can make of a small file.
const LONGEST_LINE: usize = 4096;
const MOST_DEFINITIONS: usize = 500;
const MOST_ROUNDS: usize = 11;

/// A word once definitions have been put in, which points at the word as it was written.
#[derive(Clone)]
pub struct Term {
    pub word: Word,
    /// The definition that it is the whole of.
    pub alias: Option<String>,
}

#[derive(Default)]
pub struct Lines {
    /// Longest key first.
    definitions: Vec<(String, String)>,
    in_comment: bool,
    /// How many conditions deep it is in one that failed.
    skipping: usize,
    has_ended: bool,
}

impl Lines {
    /// The words of the statement on a line. There are none if it holds no statement.
    pub fn read(&mut self, file: &Foreign, line: &str) -> Result<Vec<Term>, Problem> {
        let line = line.split('#').next().unwrap_or(line).trim();
        let Some(first) = line.split_whitespace().next().filter(|_| !self.has_ended) else { return Ok(Vec::new()) };
        if line.len() > LONGEST_LINE {
            return Err(file.word(first).error(format_args!("starts a line of more than {LONGEST_LINE} bytes")));
        }
        let rest = line[first.len()..].trim_start();
        let (key, text) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let is_defined = self.definitions.iter().any(|it| it.0 == key);
        match first {
            _ if self.in_comment => self.in_comment = !first.starts_with("*/"),
            "ifdefine" | "ifundefine" if self.skipping > 0 => self.skipping += 1,
            "endif" => self.skipping = self.skipping.saturating_sub(1),
            "else" if self.skipping <= 1 => self.skipping = 1 - self.skipping,
            _ if self.skipping > 0 => {}
            "/*" => self.in_comment = true,
            "end_file" => self.has_ended = true,
            "define" | "define_global" | "undefine" | "ifdefine" | "ifundefine" if key.is_empty() => {
                return Err(file.word(first).error("needs a name after it"));
            }
            "ifdefine" | "ifundefine" => self.skipping = usize::from(is_defined != (first == "ifdefine")),
            "undefine" => self.definitions.retain(|it| key != "all" && it.0 != key),
            // As in Smoldyn, the first definition stands.
            "define" | "define_global" if is_defined => {}
            "define" | "define_global" if self.definitions.len() == MOST_DEFINITIONS => {
                return Err(file.word(key).error(format_args!("makes more than {MOST_DEFINITIONS} definitions")));
            }
            "define" | "define_global" => {
                let at = self.definitions.partition_point(|it| it.0.len() >= key.len());
                self.definitions.insert(at, (key.into(), text.trim().into()));
            }
            _ => return self.terms(file, line),
        }
        Ok(Vec::new())
    }

    /// Why the end of the file has come too soon, if it has.
    pub fn left_open(&self) -> Option<&'static str> {
        let comment = self.in_comment.then_some("a comment that starts with `/*` has no line that starts with `*/`");
        comment.or((self.skipping > 0).then_some("an `ifdefine` or an `ifundefine` has no `endif`"))
    }

    fn terms(&self, file: &Foreign, line: &str) -> Result<Vec<Term>, Problem> {
        let (mut terms, mut room) = (Vec::new(), LONGEST_LINE);
        for written in line.split_whitespace() {
            let text = self.expand(written, room);
            let text = text.ok_or_else(|| file.word(written).error("grows too long as definitions are put in"))?;
            room = room.saturating_sub(text.len());
            let is_alias = text != written
                && !text.contains(char::is_whitespace)
                && self.definitions.iter().any(|it| it.0 == written);
            let word = |text: &str| Word { text: text.into(), span: file.span(written) };
            terms.extend(
                text.split_whitespace().map(|it| Term { word: word(it), alias: is_alias.then(|| written.into()) }),
            );
        }
        Ok(terms)
    }

    /// A definition replaces its key even within a word.
    fn expand(&self, word: &str, room: usize) -> Option<String> {
        let mut text = word.to_owned();
        for _ in 0..MOST_ROUNDS {
            let mut is_settled = true;
            for (key, replacement) in &self.definitions {
                if text.contains(key) {
                    text = Some(text.replace(key, replacement)).filter(|it| it.len() <= room)?;
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
        Some(text)
    }
}
