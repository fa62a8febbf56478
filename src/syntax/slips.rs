//! Habits from other languages and from paper, each with its fix.

use super::Rule;
use super::mistakes::Gap;
use super::precedence::CHOICE_HELP;
use super::reader::{first_word, is_letter, shorten};
use crate::diagnostic::Problem;

/// Signs that are not operators here, and what to type. A longer one stands before any that it starts with.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["&&", "&"], "write `and`"),
    (&["||", "|"], "write `or`"),
    (&["!==", "<>", "~=", "≠"], "write `!=`"),
    (&["==="], "write `==`"),
    (&["=<", "≤"], "write `<=`"),
    (&["=>", "≥"], "write `>=`"),
    (&["!"], "write `not`"),
    (&["**", "²", "³"], "raise to a power with `^`, as in `x^2`"),
    (&["++"], "write `+= 1`"),
    (&["%=", "^="], "write it out, as in `x = x % 2`"),
    (&["..."], "write a range as `lo..hi`"),
    (&["?"], CHOICE_HELP),
    (&["×", "·"], "write `*`"),
    (&["÷"], "write `/`"),
    (&["−", "–", "—"], "write `-`"),
];

impl Gap<'_, '_> {
    /// The problem, if the gap comes from a well-known habit.
    pub fn slip(&self) -> Option<Problem> {
        self.after_number().or_else(|| self.foreign()).or_else(|| self.equals()).or_else(|| self.unseen())
    }

    fn foreign(&self) -> Option<Problem> {
        let (sign, help) = match self.last() {
            last @ "--" if self.at_end() => (last, "write `-= 1`"),
            _ if self.after.starts_with("!=") && !self.after.starts_with("!==") => return None,
            _ => FOREIGN.iter().find_map(|&(signs, help)| {
                let sign = signs.iter().find(|&sign| self.after.starts_with(sign))?;
                Some((&self.after[..sign.len()], help))
            })?,
        };
        Some(self.error(sign, format!("`{sign}` is not an operator")).help(help))
    }

    /// `=` in place of `:` or `==`.
    fn equals(&self) -> Option<Problem> {
        let (last, rest) = (self.last(), self.after.trim_start_matches([',', ' ']));
        let labels = |sign, label| {
            self.error(sign, "an argument takes `:`, not `=`").help(format!("write `{}: …`", shorten(label)))
        };
        if self.kind == Rule::no_next {
            let rest = rest.strip_prefix("next")?.trim_start_matches(' ');
            return Some(match rest.starts_with('=') {
                true => labels(&rest[..1], "next"),
                false if rest.starts_with(':') => {
                    self.error(self.found(), "a comma is missing before `next`").help("write `, next: …`")
                }
                false => return None,
            });
        }
        if self.kind == Rule::no_value || !self.after.starts_with('=') {
            return None;
        }
        let lead = self.before[..self.before.len() - last.len()].trim_end();
        let opens_call = || lead.strip_suffix('(').is_some_and(|callee| callee.ends_with(is_letter) && callee != "if");
        let starts_argument = lead.ends_with(',') || self.within == Rule::action && lead == self.verb || opens_call();
        let sign = &self.after[..1];
        Some(match starts_argument && last.starts_with(is_letter) {
            true => labels(sign, last),
            false => self.error(sign, "`=` does not compare").help("write `==`"),
        })
    }

    /// A unit, a size or a product written as on paper.
    fn after_number(&self) -> Option<Problem> {
        let lead = self.before.trim_end_matches(|c| is_letter(c) || c == '.');
        let number = self.before[lead.len()..].rsplit("..").next()?;
        if self.kind == Rule::no_value || !number.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (found, short, touches) = (self.found(), shorten(number), self.touches());
        let through = |last: &str, message: &str, fix: String| {
            let span = self.reader.locate(number).to(self.reader.locate(last));
            Some(Problem::error(span, message).help(format!("write `{fix}`")))
        };

        let other_side = self.after.strip_prefix(['x', 'X', '×']).map(|rest| first_word(rest.trim_start_matches(' ')));
        if let Some(side) = other_side.filter(|side| side.starts_with(|c: char| c.is_ascii_digit())) {
            return through(side, "a size takes a small `x` and no spaces", format!("{short}x{}", shorten(side)));
        }
        let angle = "an angle takes `deg` or `rad`, straight after the number";
        match found.to_lowercase().as_str() {
            "°" | "º" | "deg" | "degs" | "degree" | "degrees" => through(found, angle, format!("{short}deg")),
            "rad" | "rads" | "radian" | "radians" => through(found, angle, format!("{short}rad")),
            "px" if touches => through(found, "only angles take a unit", short),
            "." if touches && !number.contains('.') => {
                through(found, "a digit is missing after the point", format!("{short}.0"))
            }
            "(" if touches => through(found, "a product needs `*`", format!("{short} * (…)")),
            _ if touches && found.starts_with(char::is_alphabetic) => {
                through(found, "a product needs `*`", format!("{short} * {}", shorten(found)))
            }
            _ => None,
        }
    }

    /// A character that may be invisible or look like another, named by its code.
    fn unseen(&self) -> Option<Problem> {
        let c = self.after.chars().next().filter(|&c| c != '\n' && !c.is_ascii_graphic() && !is_letter(c))?;
        let problem = self.error(self.found(), format!("unexpected character U+{:04X}", u32::from(c)));
        Some(problem.help("delete it, or retype it as plain text"))
    }
}
