//! Takes the paths of the user's machine out of a scenario's text, since pictures are posted in public.
//!
//! Paths are judged by their spelling, on every platform alike. Only quoted texts and comments are touched, because
//! elsewhere `/a/b` is arithmetic.

use std::collections::{BTreeMap, BTreeSet};

use crate::syntax::{token_ranges, unquoted};

const SEPARATORS: [char; 2] = ['/', '\\'];
/// Each mark that may open a path in a comment, and the one that then closes it.
const FENCES: [(char, char); 8] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('(', ')'), ('[', ']'), ('<', '>')];

/// Each quoted text outside comments. The language has no use for one but to name a file.
pub fn quoted(text: &str) -> Vec<&str> {
    token_ranges(text).into_iter().filter_map(|token| unquoted(&text[token])).collect()
}

/// Whether a path says anything of what is outside the scenario's folder.
fn leads_out(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let has_root = path.starts_with(['/', '\\', '~', '$', '%']) || path.starts_with("file:") || has_drive;
    path.contains(SEPARATORS) && (has_root || path.split(SEPARATORS).any(|part| part == ".."))
}

/// The stem and the extension that a path ends with.
fn last_part(path: &str) -> Option<(&str, &str)> {
    path.rsplit(SEPARATORS).next()?.rsplit_once('.')
}

/// The same if it is plainly a file. Anything else may be a folder, named after its owner.
fn file_name(path: &str) -> Option<(&str, &str)> {
    let is_extension = |text: &str| ["png", "jpg", "jpeg", "rle", "cells", "csv", "tsv", "txt", "rd"].contains(&text);
    last_part(path).filter(|(_, it)| is_extension(&it.to_ascii_lowercase()))
}

/// For each file as it is written, the name that a picture gives it.
pub struct Names<'a>(BTreeMap<&'a str, String>);

impl<'a> Names<'a> {
    pub fn of(written: impl Iterator<Item = &'a str>, is_read: impl Fn(&str) -> bool) -> Self {
        let (outside, inside): (BTreeSet<_>, BTreeSet<_>) = written.partition(|path| leads_out(path));
        // Some file systems ignore case.
        let mut taken: BTreeSet<String> = inside.iter().map(|path| path.to_lowercase()).collect();
        let mut names: BTreeMap<_, _> = inside.into_iter().map(|path| (path, path.to_owned())).collect();
        for path in outside {
            let parts = file_name(path).or_else(|| last_part(path).filter(|_| is_read(path)));
            let (stem, extension) = parts.map_or(("input", String::new()), |(a, b)| (a, format!(".{b}")));
            let (mut name, mut number) = (format!("{stem}{extension}"), names.len().max(1));
            while !taken.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{stem}-{number}{extension}");
            }
            names.insert(path, name);
        }
        Self(names)
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(&written, name)| (written, name.as_str()))
    }

    pub fn scrub(&self, text: &str) -> String {
        let (mut scrubbed, mut done) = (String::new(), 0);
        for token in token_ranges(text).into_iter().chain(std::iter::once(text.len()..text.len())) {
            for line in text[done..token.start].split_inclusive(['\n', '\r']) {
                let (blanks, comment) = line.split_at(line.find("//").map_or(line.len(), |at| at + 2));
                scrubbed.push_str(blanks);
                scrub_comment(comment, &mut scrubbed);
            }
            done = token.end;
            match unquoted(&text[token.clone()]).and_then(|path| self.0.get(path)) {
                Some(name) => scrubbed.extend(["\"", name, "\""]),
                None => scrubbed.push_str(&text[token]),
            }
        }
        scrubbed
    }
}

fn scrub_comment(mut rest: &str, scrubbed: &mut String) {
    let mut before = ' ';
    while let Some(first) = rest.chars().next() {
        let starts_word = before.is_whitespace() || "=,;".contains(before) || FENCES.iter().any(|it| it.0 == before);
        // After a colon, two slashes open the host of a web address.
        let starts_word = starts_word || (before == ':' && !rest.starts_with("//"));
        if let Some(path) = starts_word.then(|| path_opening(rest, before)).flatten() {
            scrubbed.push_str(&file_name(path).map_or("...".into(), |(stem, extension)| format!("{stem}.{extension}")));
            (before, rest) = ('.', &rest[path.len()..]);
        } else {
            scrubbed.push(first);
            (before, rest) = (first, &rest[first.len_utf8()..]);
        }
    }
}

/// The path at the start of `rest`, if one is there and leads out.
fn path_opening(rest: &str, before: char) -> Option<&str> {
    // No system has a longer path, and the bound keeps a huge comment from taking long.
    let rest = &rest[..rest.floor_char_boundary(4096)];
    let word = rest.split(char::is_whitespace).next()?;
    let is_marks = !word.contains(char::is_alphabetic);
    if is_marks || !word.starts_with(|it: char| it.is_ascii_alphabetic() || "/\\~$%.".contains(it)) {
        return None;
    }
    if !leads_out(word.split(['=', '"', '(']).next()?) {
        return None;
    }
    let fenced = FENCES.iter().find(|it| it.0 == before).and_then(|&(_, closer)| rest.split_once(closer));
    // A folder's name may hold blanks, so a bare path runs on to the last of the words that have a separator.
    let bare = || {
        let last = rest.rfind(SEPARATORS).filter(|_| file_name(word).is_none()).unwrap_or(0);
        let end = rest[last..].find(char::is_whitespace).map_or(rest.len(), |at| last + at);
        rest[..end].trim_end_matches(['.', ',', ';', ':', ')', '"', '\'', '`'])
    };
    Some(fenced.map_or_else(bare, |(path, _)| path)).filter(|path| !path.is_empty())
}
