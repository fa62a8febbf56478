//! Sets pieces in indented lines, with the comments and the blank lines that stood between them.

use std::ops::Range;

use super::spacing::{Joint, gap};
use crate::syntax::{BREAKS, Piece, Role};

const INDENT: usize = 2;
/// The spaces between code and a comment beside it.
const MARGIN: usize = 3;
/// Lists and comments are not lined up with anything further right than this.
const FURTHEST: usize = 100;

#[derive(Default)]
struct Line<'a> {
    follows_blank: bool,
    /// With its indentation.
    code: String,
    /// Of `code`, in characters.
    width: usize,
    comment: Option<Comment<'a>>,
}

#[derive(Clone, Copy)]
struct Comment<'a> {
    text: &'a str,
    /// The column that the author put it in.
    written_at: usize,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Alone,
    Beside,
    /// It carries on the comment beside the line above.
    Under,
}

/// How the lines within a pair of brackets or braces are indented.
#[derive(Clone, Copy)]
struct Level {
    inside: usize,
    closer: usize,
    is_block: bool,
}

const FILE: Level = Level { inside: 0, closer: 0, is_block: true };

pub fn write(text: &str, pieces: &[Piece], joints: &[Joint]) -> String {
    let (mark, ending) = (if text.starts_with('\u{feff}') { "\u{feff}" } else { "" }, line_ending(text));
    let mut page = Page { text, lines: Vec::new(), is_at_top: true };
    let (mut levels, mut indent) = (Vec::new(), 0);
    for (at, (piece, joint)) in pieces.iter().zip(joints).enumerate() {
        let level = *levels.last().unwrap_or(&FILE);
        let closes = matches!(piece.text, ")" | "]" | "}");
        if joint.breaks {
            let resumes = piece.text == "{" || at > 0 && pieces[at - 1].text == "}";
            let runs_on = level.is_block && !(piece.starts_statement || closes || resumes);
            let inside = level.inside + if runs_on { INDENT } else { 0 };
            let follows_blank = page.comments(gap(text, pieces, at), inside) && !closes;
            indent = if closes { level.closer } else { inside };
            page.lines.push(Line { follows_blank, ..Line::default() });
            page.put(indent, piece.text);
        } else {
            if piece.starts_statement && pieces[at - 1].text != "{" {
                page.put(0, ";");
            }
            page.put(joint.spaces, piece.text);
        }
        page.is_at_top = matches!(piece.text, "(" | "[" | "{");
        if closes {
            levels.pop();
        } else if piece.text == "{" {
            levels.push(Level { inside: level.inside + INDENT, closer: level.inside, is_block: true });
        } else if page.is_at_top {
            let column = page.lines.last().map_or(0, |line| line.width);
            let lines_up = piece.text == "[" && piece.role != Role::Suffix && !joints[at + 1].breaks;
            let inside = if lines_up && column <= FURTHEST { column } else { indent + INDENT };
            levels.push(Level { inside, closer: indent, is_block: false });
        }
    }
    page.comments(gap(text, pieces, pieces.len()), 0);
    page.lines.chunk_by(|_, line| !line.follows_blank).fold(mark.to_owned(), |mut out, paragraph| {
        write_paragraph(paragraph, ending, &mut out);
        out
    })
}

/// The first that the text uses.
fn line_ending(text: &str) -> &'static str {
    let rest = &text[text.find(BREAKS).unwrap_or(text.len())..];
    ["\r\n", "\r"].into_iter().find(|ending| rest.starts_with(ending)).unwrap_or("\n")
}

struct Page<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    /// Whether nothing has followed the start of the file, or an opening bracket or brace.
    is_at_top: bool,
}

impl<'a> Page<'a> {
    fn put(&mut self, spaces: usize, text: &str) {
        let line = self.lines.last_mut().expect("the first piece starts a line");
        line.code.extend(std::iter::repeat_n(' ', spaces));
        line.code += text;
        line.width += spaces + text.chars().count();
    }

    /// Sets the comments in `gap`, and says whether a blank line follows them.
    fn comments(&mut self, gap: Range<usize>, indent: usize) -> bool {
        let (mut start, mut breaks) = (gap.start, 0);
        for row in self.text[gap].split_inclusive(BREAKS) {
            if let Some(at) = row.find("//") {
                self.comment(start + at, row[at..].trim_end(), breaks, indent);
                breaks = 0;
            }
            start += row.len();
            breaks += usize::from(row.ends_with(BREAKS) && !self.text[start - 1..].starts_with("\r\n"));
        }
        breaks > 1 && !self.is_at_top
    }

    /// Sets a comment that stands at `start`, so many line `breaks` after what is before it.
    fn comment(&mut self, start: usize, text: &'a str, breaks: usize, indent: usize) {
        let before = self.text[..start].chars().rev().take_while(|c| !BREAKS.contains(c));
        let written_at = before.filter(|&c| c != '\u{feff}').count();
        if let Some(line) = self.lines.last_mut().filter(|_| breaks == 0) {
            line.comment = Some(Comment { text, written_at, place: Place::Beside });
            return;
        }
        let above = self.lines.last().and_then(|line| line.comment).filter(|_| breaks == 1);
        let carries_on = above.is_some_and(|it| it.place != Place::Alone && it.written_at == written_at);
        let comment = Some(Comment { text, written_at, place: if carries_on { Place::Under } else { Place::Alone } });
        self.lines.push(Line { follows_blank: breaks > 1 && !self.is_at_top, comment, ..Line::default() });
        self.put(if carries_on { 0 } else { indent }, "");
        self.is_at_top &= carries_on;
    }
}

/// Comments that the author lined up stay lined up.
fn write_paragraph(lines: &[Line], ending: &str, out: &mut String) {
    let beside =
        || lines.iter().filter_map(|line| Some((line.width, line.comment.filter(|it| it.place == Place::Beside)?)));
    let first = beside().next().map(|(_, comment)| comment.written_at);
    let is_lined_up = beside().all(|(_, comment)| Some(comment.written_at) == first);
    let shared = beside().map(|(width, _)| width).max().filter(|&widest| is_lined_up && widest <= FURTHEST);
    let mut column = 0;
    for line in lines {
        *out += if line.follows_blank { ending } else { "" };
        *out += &line.code;
        if let Some(comment) = line.comment {
            column = match comment.place {
                Place::Beside => shared.unwrap_or(line.width) + MARGIN,
                Place::Under => column,
                Place::Alone => line.width,
            };
            out.extend(std::iter::repeat_n(' ', column - line.width));
            *out += comment.text;
        }
        *out += ending;
    }
}
