//! What could be typed at a cursor.

use std::collections::HashSet;
use std::ops::Range;

use super::document::{Document, Part};
use super::lookup::Term;
use super::scopes::Search;
use super::vocabulary::{Kind, Meaning};

impl<'a> Document<'a> {
    /// The part of a word that is typed before a cursor in `text`, and what could replace it, likeliest first.
    ///
    /// They are not narrowed to those that match it, since each editor has its own way to match.
    pub fn completions(text: &str, offset: usize) -> (Range<usize>, Vec<Term>) {
        let offset = text.floor_char_boundary(offset);
        let found = Document::probe(text, offset, |document, at| {
            let mut seen = HashSet::new();
            let offers = document.offers(at).into_iter().filter(|it| seen.insert((it.name, class(it.kind))));
            // What the probe made of a name that the cursor is in.
            let offers = offers.filter(|it| it.name != document.word(at));
            Some((document.tokens[at].start..offset, offers.map(|it| document.term(it)).collect()))
        });
        found.unwrap_or((offset..offset, Vec::new()))
    }

    /// Reads `text` with a letter typed at the cursor, so that there is a word to ask about even in a blank.
    pub(super) fn probe<T>(text: &str, offset: usize, ask: impl FnOnce(&Document, usize) -> Option<T>) -> Option<T> {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let probed = format!("{before}_{after}");
        let document = Document::new(&probed);
        let at = document.tokens.partition_point(|token| token.range().end <= before.len());
        document.tokens.get(at).filter(|token| token.start <= before.len()).and_then(|_| ask(&document, at))
    }

    fn offers(&self, at: usize) -> Vec<Meaning<'a>> {
        let mut search = Search::new(self, at, None);
        let (part, call) = (self.part(at), self.call_around(at));
        let arguments = call.as_ref().map(|call| self.arguments(call)).unwrap_or_default();
        let starts_argument = matches!(self.beside(at, -1), "," | "(") || self.tokens[at].statement + 1 == at;
        let is_equation = call.as_ref().is_some_and(|it| it.callee.name == "react" && it.callee.kind == Kind::Keyword)
            && arguments.unlabelled == 0;
        match part {
            None | Some(Part::New(..)) => {}
            Some(Part::Head) => search.heads(),
            Some(Part::Label) => search.labels(),
            Some(Part::Member) => search.members(),
            Some(Part::Operator) => search.operators(),
            Some(Part::Callee) if self.touches(at + 1) => search.functions(),
            Some(_) if is_equation => {
                search.values();
                search.found.retain(|it| it.kind == Kind::Species || it.name == "nothing");
            }
            Some(_) => {
                if starts_argument {
                    search.labels()
                } else {
                    search.words()
                }
                let has_place = call.as_ref().filter(|_| starts_argument).map(|it| it.parameter(&arguments).is_some());
                if has_place.unwrap_or(search.found.is_empty()) {
                    search.values();
                    search.functions();
                }
            }
        }
        let mut offers = search.found;
        let given = if part == Some(Part::Head) { self.properties_beside(at) } else { arguments.labels.clone() };
        offers.retain(|it| !matches!(it.kind, Kind::Label | Kind::Property) || !given.contains(&it.name));

        let parameter = self.calls_around(at).next().and_then(|call| {
            call.parameters().get(call.parameter(&self.arguments(&call))?).map(|parameter| parameter.name)
        });
        let liked = liking(parameter.unwrap_or(self.word(self.tokens[at].statement)));
        let is_rare = |kind| matches!(kind, Kind::Palette | Kind::Color);
        offers.sort_by_key(|it| (Some(it.kind) != liked, is_rare(it.kind)));
        offers
    }

    /// The properties that the block round a token already has.
    fn properties_beside(&self, at: usize) -> Vec<&'a str> {
        let is_property = |&other: &usize| {
            let token = self.tokens[other];
            (token.statement, token.within, self.beside(other, 1)) == (other, self.tokens[at].within, ":")
        };
        (0..self.tokens.len()).filter(is_property).map(|other| self.word(other)).collect()
    }
}

/// Names clash only within a class.
fn class(kind: Kind) -> Kind {
    if matches!(kind, Kind::Property | Kind::Rule | Kind::Label | Kind::Function) { kind } else { Kind::Variable }
}

/// What is most often given for a parameter or a property.
fn liking(name: &str) -> Option<Kind> {
    match name {
        "palette" | "colors" => Some(Kind::Palette),
        "color" | "background" => Some(Kind::Color),
        "species" | "over" | "on" | "from" => Some(Kind::Species),
        "substrate" | "field" => Some(Kind::Substrate),
        _ => None,
    }
}
