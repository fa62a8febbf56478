//! Puts the gaps that the grammar leaves into the author's words.

use pest::Parser;

use super::precedence::CHOICE_HELP;
use super::reader::{Pair, Reader, first_word, is_letter, shorten};
use super::tokens::not_a_comment;
use super::{Grammar, KEYWORDS, Rule, is_top_level};
use crate::diagnostic::{Problem, Span, closest};

const ELSE_IFS: [&str; 3] = ["elif", "elseif", "elsif"];

/// A place where something is missing or left over.
pub struct Gap<'r, 'a> {
    pub reader: &'r Reader<'a>,
    pub kind: Rule,
    /// The match that holds it. For what is left over after a statement, that is the statement's own kind.
    pub within: Rule,
    /// The match before it.
    pub previous: Option<Pair<'a>>,
    /// The word that the statement starts with.
    pub verb: &'a str,
    /// The statement up to the gap, with no spaces at the end.
    pub before: &'a str,
    /// All the text from the gap on.
    pub after: &'a str,
}

impl<'a> Reader<'a> {
    /// The problem with a declaration or statement, leaving aside the statements in its blocks.
    pub fn first_mistake(&self, item: &Pair<'a>, parent: Rule) -> Option<Problem> {
        let (gap, parent, previous) = find_gap(item.clone(), parent, None)?;
        let within = match (parent, &previous) {
            (Rule::declaration | Rule::statement, Some(previous)) => previous.as_rule(),
            _ => parent,
        };
        let (start, at) = (item.as_span().start(), gap.as_span().start());
        let (before, after) = (self.text[start..at].trim_end(), &self.text[at..]);
        let verb = first_word(item.as_str());
        let gap = Gap { reader: self, kind: gap.as_rule(), within, previous, verb, before, after };
        let is_misplaced = item.as_rule() == Rule::statement && within == Rule::action && is_top_level(verb);
        Some(if is_misplaced {
            gap.error(verb, format!("`{verb}` cannot be declared inside a block")).help("move it outside the braces")
        } else {
            gap.explain()
        })
    }
}

fn find_gap<'a>(
    pair: Pair<'a>,
    parent: Rule,
    previous: Option<Pair<'a>>,
) -> Option<(Pair<'a>, Rule, Option<Pair<'a>>)> {
    match pair.as_rule() {
        Rule::block => None,
        Rule::leftover | Rule::stray => Some((pair, parent, previous)),
        _ if is_missing(&pair) => Some((pair, parent, previous)),
        rule => {
            let mut previous = None;
            pair.into_inner().find_map(|part| find_gap(part.clone(), rule, previous.replace(part)))
        }
    }
}

/// Only the `no_…` gaps have neither text nor parts.
fn is_missing(pair: &Pair) -> bool {
    pair.as_str().is_empty() && pair.clone().into_inner().is_empty()
}

/// The word, quoted text or run of operator signs that `text` starts with, or else its first character.
fn first_token(text: &str) -> &str {
    let length = match text.chars().next() {
        Some(c) if c.is_ascii_digit() => text.find(|c| !is_letter(c) && c != '.').unwrap_or(text.len()),
        Some(c) if is_letter(c) => first_word(text).len(),
        Some('"') => text[1..].find('"').map_or(1, |end| end + 2),
        Some(c) if is_sign(c) => text.len() - text.trim_start_matches(is_sign).len(),
        other => other.map_or(0, char::len_utf8),
    };
    &text[..length]
}

fn is_sign(c: char) -> bool {
    "+-*/%^=<>.".contains(c)
}

impl<'a> Gap<'_, 'a> {
    pub fn error(&self, part: &str, message: impl Into<String>) -> Problem {
        Problem::error(self.reader.locate(part), message)
    }

    /// The token after the gap.
    pub fn found(&self) -> &'a str {
        first_token(self.after)
    }

    /// The token before the gap.
    pub fn last(&self) -> &'a str {
        let rest = match self.before.chars().next_back() {
            Some(c) if is_letter(c) => self.before.trim_end_matches(|c| is_letter(c) || c == '.'),
            Some(c) if is_sign(c) => self.before.trim_end_matches(is_sign),
            other => &self.before[..self.before.len() - other.map_or(0, char::len_utf8)],
        };
        &self.before[rest.len()..]
    }

    /// Whether no space stands at the gap.
    pub fn touches(&self) -> bool {
        self.reader.locate(self.before).end == self.reader.locate(self.after).start
    }

    pub fn at_end(&self) -> bool {
        matches!(self.found(), "" | "\n" | ";" | "}")
    }

    /// The first operator `word` of the expression before the gap.
    fn earlier_operator(&self, word: &str) -> Option<Span> {
        let mut parts = self.previous.clone()?.into_inner().flatten();
        let operator = parts.find(|it| matches!(it.as_rule(), Rule::prefix | Rule::infix) && it.as_str() == word)?;
        Some(self.reader.span(&operator))
    }

    fn expected(&self, what: &str) -> Problem {
        match (self.at_end(), self.last()) {
            (true, "") => self.error(self.before, format!("expected {what}")),
            (true, last) => self.error(last, format!("expected {what} after `{}`", shorten(last))),
            (false, _) => self.error(self.found(), format!("expected {what}, found `{}`", shorten(self.found()))),
        }
    }

    fn explain(&self) -> Problem {
        let example = match self.verb {
            "fn" => "fn double(x) = 2 * x".into(),
            "species" | "substrate" => format!("{} name {{ … }}", self.verb),
            "param" | "var" | "measure" => format!("{} name = 1", self.verb),
            _ => "let name = 1".into(),
        };
        let example = match self.within {
            Rule::each => "write it like `[i * i for i in 0..4]`".into(),
            Rule::party | Rule::reaction => "write it like `react a + b -> c`, with `nothing` for an empty side".into(),
            _ => format!("write it like `{example}`"),
        };
        match self.kind {
            Rule::stray => self.stray(),
            Rule::leftover => self.slip().unwrap_or_else(|| self.leftover()),
            Rule::no_value => self.slip().unwrap_or_else(|| self.no_value()),
            Rule::no_block => self.no_block(),
            Rule::no_next => self.slip().unwrap_or_else(|| self.no_next()),
            Rule::no_name => self.reserved().unwrap_or_else(|| self.expected("a name").help(example)),
            Rule::no_equals if self.found() == ":" => {
                self.error(self.found(), format!("`{}` takes `=`, not `:`", self.verb)).help(example)
            }
            Rule::no_equals if self.found() == "-" && self.touches() => {
                self.error(self.found(), "a name cannot contain `-`").help("join words with `_`")
            }
            Rule::no_equals => self.expected("`=`").help(example),
            Rule::no_parameters => self.expected("`(`").help(example),
            Rule::no_in => self.expected("`in`").help(example),
            Rule::no_arrow => self.expected("`->`").help(example),
            _ if self.after.starts_with(|c| matches!(c, '1'..='9')) => {
                self.expected("a species").help("name a species once for each particle, as in `a + a`")
            }
            _ => self.expected("a species").help(example),
        }
    }

    fn reserved(&self) -> Option<Problem> {
        let word = self.found();
        Grammar::parse(Rule::reserved, word).ok()?;
        Some(self.error(word, format!("`{word}` is a keyword, so it cannot be a name")).help("choose another name"))
    }

    fn no_value(&self) -> Problem {
        let indent = "to go on in the next line, indent it deeper than this one";
        match (self.last(), self.found()) {
            (",", _) if self.at_end() => {
                self.error(self.last(), "nothing follows this comma").help(format!("remove it, or, {indent}"))
            }
            ("", _) if self.at_end() => self.expected("a value").help("write a number, such as `1`"),
            _ if self.at_end() => self.expected("a value").help(format!("add one, or, {indent}")),
            (last, "==") if last == self.verb => self.error(self.found(), "`==` only compares").help("assign with `=`"),
            (_, "{") if self.verb != "if" => {
                self.expected("a value").help("write a list as `[1, 2]` and a vector as `(1, 2)`")
            }
            (_, found) => {
                self.expected("a value").help(format!("put a value before `{}`, or remove it", shorten(found)))
            }
        }
    }

    fn no_next(&self) -> Problem {
        let name = first_word(self.before["var".len()..].trim_start());
        let short = shorten(name);
        self.error(name, format!("the global variable `{short}` has no `next:`"))
            .help(format!("say how it changes, as in `, next: {short} + 1`, or use `param` for a constant"))
    }

    fn no_block(&self) -> Problem {
        if self.within == Rule::branch {
            if let Some(then) = self.earlier_operator("then").filter(|_| self.earlier_operator("if").is_none()) {
                let problem = Problem::error(then, "an `if` that runs rules takes braces, not `then`");
                return problem.help("write `if condition { … }`");
            } else if let Some(problem) = self.slip() {
                return problem;
            }
        }
        let head = if self.within == Rule::otherwise { "else".into() } else { shorten(self.before) };
        self.expected("`{`").help(format!("write `{head} {{ … }}`"))
    }

    fn leftover(&self) -> Problem {
        let found = self.found();
        let is_listed = matches!(
            self.within,
            Rule::action | Rule::reaction | Rule::enclosed | Rule::list | Rule::index | Rule::parameters
        );
        let starts_value = found.starts_with(|c| is_letter(c) || "\"#([".contains(c));
        let unexpected = self.error(found, format!("unexpected `{}`", shorten(found)));
        match found {
            "{" if self.earlier_operator("if").is_some() => {
                self.error(found, "an `if` that gives a value takes `then`, not braces").help(CHOICE_HELP)
            }
            "{" if self.within == Rule::action => {
                let help = match self.verb {
                    verb if ELSE_IFS.contains(&verb) => "write `else if`",
                    _ => "among rules, only `if` and `else` open a block",
                };
                self.error(self.verb, format!("`{}` does not take a block", shorten(self.verb))).help(help)
            }
            _ if ELSE_IFS.contains(&found) => unexpected.help("write `else if`"),
            "if" => unexpected.help(format!("put the condition first: `if condition {{ … }}`, or {CHOICE_HELP}")),
            "in" | "for" => unexpected.help("only `param` and `[… for i in 0..n]` take a range after `in`"),
            "," if self.within == Rule::variable => unexpected.help("only a global `var` takes `next:`"),
            _ if starts_value && self.earlier_operator("if").is_some() && self.earlier_operator("then").is_none() => {
                self.expected("`then`").help(CHOICE_HELP)
            }
            _ if starts_value && is_listed => self
                .error(found, format!("a comma is missing before `{}`", shorten(found)))
                .help(format!("add `,` after `{}`", shorten(self.last()))),
            "," if matches!(self.within, Rule::value | Rule::param) => {
                unexpected.help("write a vector as `(1, 2)`, a list as `[1, 2]` and a number as `1_000.5`")
            }
            _ if self.within == Rule::value => unexpected.help("give one value"),
            _ if is_listed || self.within == Rule::group => unexpected.help("remove it"),
            _ => unexpected.help("end the statement with a line break or `;`"),
        }
    }

    fn stray(&self) -> Problem {
        let (found, word) = (self.found(), shorten(self.found()));
        let rest = self.after[found.len()..].trim_start_matches(' ');
        let is_word = found.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let unexpected = self.error(found, format!("unexpected `{word}`"));
        match found {
            _ if self.within == Rule::value => unexpected.help("give one value"),
            "}" => self.error(found, "this `}` closes nothing").help("remove it, or add the matching `{`"),
            "#" => not_a_comment(self.reader.locate(found), found),
            "then" | "else" => {
                self.error(found, format!("this `{found}` has no `if`")).help("write `if condition { … } else { … }`")
            }
            "for" => self.error(found, "there are no loops").help("build a list with `[i * i for i in 0..n]`"),
            _ if matches!(found, "and" | "or" | ",") || found.starts_with(is_sign) => self
                .error(found, format!("a line cannot start with `{word}`"))
                .help("move it to the end of the line above, and indent this line deeper"),
            _ if self.within == Rule::block => self.slip().unwrap_or_else(|| {
                self.expected("a property or a rule").help("write `name: value`, or a rule such as `forward 1`")
            }),
            _ if !is_word => self.slip().unwrap_or_else(|| self.expected("a declaration").help(declarations())),
            _ if rest.starts_with(':') => self
                .error(found, format!("the property `{word}` is outside any block"))
                .help("move it inside the braces of a `world`, `species`, `substrate` or `render`"),
            _ if rest.starts_with('=') => self
                .error(found, format!("`{word}` is set outside any block"))
                .help(format!("declare it with `param {word} = …` or `let {word} = …`")),
            _ => self.error(found, format!("`{word}` is not a declaration")).help(match closest(found, KEYWORDS) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => format!("a rule goes inside the braces of a block; {}", declarations()),
            }),
        }
    }
}

fn declarations() -> String {
    format!("a declaration starts with one of `{}`", KEYWORDS.join("`, `"))
}
