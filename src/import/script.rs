//! A scenario as it is being written. Whatever comes from a user's file passes through here, and so stays text.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use pest::unicode::{XID_CONTINUE, XID_START};

use super::Imported;
use crate::diagnostic::printable;
use crate::lower::{BUILT_IN, WORDS};

/// In characters.
const LONGEST_NAME: usize = 40;
const LONGEST_COMMENT: usize = 110;
const WIDTH: usize = 120;
/// The long side of a picture, in pixels.
pub const PICTURE: f64 = 720.0;
pub const NIGHT: [u8; 3] = [5, 6, 14];
/// Names that a reaction or a pair gives a meaning to.
const CONTEXTUAL: [&str; 7] = ["nothing", "first", "second", "other", "r", "offset", "toward"];

#[derive(Default)]
pub struct Script {
    origin: String,
    stem: String,
    heading: String,
    params: String,
    body: String,
    names: HashSet<String>,
    files: Vec<(String, Vec<u8>)>,
    notes: Vec<String>,
}

impl Script {
    pub fn new(origin: &Path, stem: &str) -> Self {
        // The stem stands in a quoted path, which has no escapes.
        let plain = |c: char| if c.is_alphanumeric() || " .-+()".contains(c) { c } else { '_' };
        Self {
            origin: origin.file_name().unwrap_or_default().to_string_lossy().into(),
            stem: stem.chars().map(plain).collect(),
            ..Self::default()
        }
    }

    /// Adds the line that says where the scenario came from.
    pub fn credit(&mut self, kind: &str) {
        self.title(&format!("Imported from {}, {kind}.", self.origin));
    }

    /// Adds a line to the comment at the top.
    pub fn title(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.heading += &format!("// {}\n", one_line(text));
        }
    }

    /// A name as near to `wish` as the language allows, that nothing else has.
    pub fn name(&mut self, wish: &str) -> String {
        let parts = wish.split(|c| !XID_CONTINUE(c)).filter(|part| !part.is_empty());
        let mut base: String = parts.collect::<Vec<_>>().join("_").chars().take(LONGEST_NAME).collect();
        if !base.starts_with(|c| XID_START(c) || c == '_') {
            base.insert(0, 's');
        }
        if crate::syntax::is_special(&base) || [&BUILT_IN[..], &WORDS, &CONTEXTUAL].concat().contains(&&*base) {
            base.push('_');
        }
        let numbered = (2..).map(|count| format!("{}_{count}", base.trim_end_matches('_')));
        let name =
            std::iter::once(base.clone()).chain(numbered).find(|name| !self.names.contains(name)).unwrap_or(base);
        self.names.insert(name.clone());
        name
    }

    /// Declares a param that has no range, and gives its name.
    pub fn setting(&mut self, wish: &str, value: impl Display, remark: &str) -> String {
        let name = self.name(wish);
        self.params += &format!("param {name} = {value}{}\n", comment(remark));
        name
    }

    /// Declares a number, and gives its name. The range widens to hold it.
    pub fn param(&mut self, wish: &str, value: f64, [lo, hi]: [f64; 2], remark: &str) -> String {
        let [lo, hi] = [lo.min(value), hi.max(value)].map(number);
        self.setting(wish, format_args!("{} in {lo}..{hi}", number(value)), remark)
    }

    /// Declares a matrix with a row on each line, and gives its name.
    pub fn matrix(&mut self, wish: &str, rows: &[Vec<f64>], remark: &str) -> String {
        self.params += &format!("// {remark}\n");
        let row = |row: &Vec<f64>| format!("  {},\n", list(row.iter().map(|&it| number(it))));
        self.setting(wish, format_args!("[\n{}]", rows.iter().map(row).collect::<String>()), "")
    }

    pub fn line(&mut self, line: impl Display) {
        self.body += &format!("{line}\n");
    }

    /// A statement that goes on to a second line, after a comma between its labels, if it is too long for one.
    pub fn wrapped(&mut self, mut statement: String) {
        let is_label = |&at: &usize| statement[at + 2..].split(' ').next().is_some_and(|word| word.ends_with(':'));
        let breaks = statement.match_indices(", ").map(|it| it.0).filter(is_label);
        if let Some(at) = breaks.take_while(|&at| at < WIDTH).last().filter(|_| statement.len() > WIDTH) {
            statement.insert_str(at + 1, "\n ");
        }
        self.line(statement);
    }

    /// Ends a group of declarations with an empty line.
    pub fn gap(&mut self) {
        if !self.body.is_empty() && !self.body.ends_with("\n\n") {
            self.body.push('\n');
        }
    }

    /// A block with a statement on each line.
    pub fn block(&mut self, head: &str, statements: &[String]) {
        self.gap();
        self.line(format_args!("{head} {{"));
        statements.iter().for_each(|statement| self.line(format_args!("  {statement}")));
        self.line("}\n");
    }

    /// A block on one line, if it fits there.
    pub fn short_block(&mut self, head: &str, statements: &[String]) {
        let inside: String = statements.iter().map(|statement| format!(" {statement}")).collect::<Vec<_>>().join(";");
        match format!("{head} {{{inside} }}") {
            line if line.chars().count() <= WIDTH && !line.contains(['\n']) => self.line(line),
            _ => self.block(head, statements),
        }
    }

    /// Adds a file to lie beside the scenario, and gives its path in quotes.
    pub fn file(&mut self, ending: &str, contents: Vec<u8>) -> String {
        let name = format!("{}.{ending}", self.stem);
        let path = format!("\"{name}\"");
        self.files.push((name, contents));
        path
    }

    /// Tells the user of something that was skipped or assumed.
    pub fn note(&mut self, note: impl Display) {
        self.notes.push(printable(&note.to_string()));
    }

    pub fn finish(self) -> Imported {
        let source = format!("{}{}\n{}\n", self.heading, self.params, self.body.trim_end());
        Imported { source, files: self.files, notes: self.notes }
    }
}

fn one_line(text: &str) -> String {
    let line = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    line.char_indices().nth(LONGEST_COMMENT).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// A comment to end a line with, unless there is nothing to say.
pub fn comment(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(" // {}", one_line(text)) }
}

/// A number in as few digits as give the same `f32`. A whole one is exact, as counts are.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size < 1e9 && value.fract() == 0.0 => format!("{}", value as i64),
        1e-4..1e9 => format!("{}", value as f32),
        ..1e38 => format!("{:e}", value as f32),
        _ => format!("{value:e}"),
    }
}

/// `value` to so many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A range from nothing to several times `value`.
pub fn up_from_zero(value: f64) -> [f64; 2] {
    [0.0, if value == 0.0 { 1.0 } else { rounded(4.0 * value, 1) }]
}

/// A range for a chance.
pub fn chances(value: f64) -> [f64; 2] {
    [0.0, up_from_zero(value)[1].min(1.0)]
}

/// A range round a `value` that must stay above zero.
pub fn around(value: f64) -> [f64; 2] {
    [value / 4.0, value * 4.0].map(|end| rounded(end, 1))
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

pub fn vector(parts: impl IntoIterator<Item = String>) -> String {
    format!("({})", parts.into_iter().collect::<Vec<_>>().join(", "))
}

/// As `800x600`.
pub fn size(sides: &[f64]) -> String {
    sides.iter().map(|&side| number(side)).collect::<Vec<_>>().join("x")
}

/// The `size:` of a picture of that shape.
pub fn picture([width, height]: [f64; 2]) -> String {
    let pixels = |side: f64| (side / width.max(height) * PICTURE / 2.0).round().max(8.0) * 2.0;
    format!("size: {}", size(&[pixels(width), pixels(height)]))
}

pub fn color([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour that a name or a hex code stands for.
pub fn named_color(text: &str) -> Option<[u8; 3]> {
    csscolorparser::parse(text).ok().map(|color| color.to_rgba8()).map(|[red, green, blue, _]| [red, green, blue])
}

/// The `background:` of a picture, `draw`, and a glow that wide if the background is dark enough to show one.
pub fn backdrop(background: [u8; 3], draw: String, glow: f64) -> Vec<String> {
    let is_dark = background.iter().all(|&channel| channel < 96);
    let glow = is_dark.then(|| format!("glow {}", number(rounded(glow, 2))));
    [format!("background: {}", color(background)), draw].into_iter().chain(glow).collect()
}
