//! The rule or function whose arguments a token is among.

use std::ops::Range;

use super::document::{Document, Part};
use super::lookup::Term;
use super::vocabulary::{Kind, Meaning, Origin};
use crate::lower::builtins::{Parameter, Presence};

/// How the rule or function round a cursor is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The rule or function.
    pub term: Term,
    /// Where each parameter stands in its usage.
    pub parameters: Vec<Range<usize>>,
    /// Which of those the cursor is in.
    pub active: Option<usize>,
}

pub(super) struct Call<'a> {
    pub callee: Meaning<'a>,
    /// The token before its first argument: the verb, or the `(`.
    opener: usize,
    /// A token directly among its arguments.
    at: usize,
}

/// The arguments of a call, as seen from one of them.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// How many before it have no label.
    pub unlabelled: usize,
    pub label: Option<&'a str>,
    /// Those of all the others.
    pub labels: Vec<&'a str>,
}

impl Call<'_> {
    /// None for a function of the scenario's own.
    pub fn parameters(&self) -> &'static [Parameter] {
        if let Origin::Callable(callable) = self.callee.origin { callable.parameters } else { &[] }
    }

    /// The place of the parameter that an argument is for.
    pub fn parameter(&self, arguments: &Arguments) -> Option<usize> {
        let parameters = self.parameters();
        let with = |presence| parameters.iter().position(|it| it.presence == presence);
        match (arguments.label, self.callee.origin) {
            (_, Origin::Own(_)) => Some(arguments.unlabelled),
            (Some(label), _) => parameters.iter().position(|it| it.name == label).or(with(Presence::AnyLabel)),
            (None, _) => {
                let mut unlabelled = (0..parameters.len()).filter(|&at| !parameters[at].labelled);
                unlabelled.nth(arguments.unlabelled).or(with(Presence::Many))
            }
        }
    }
}

impl<'a> Document<'a> {
    /// The call that has a token directly among its arguments.
    pub(super) fn call_around(&self, at: usize) -> Option<Call<'a>> {
        let token = self.tokens[at];
        let (name, opener) = match token.within.filter(|&opener| opener > token.statement) {
            // A verb's bracket holds its arguments only if it touches, as in `deposit(trail, 1)`.
            Some(opener) if self.word(opener) == "(" => {
                (self.touches(opener) || opener - 1 != token.statement).then_some((opener - 1, opener))?
            }
            Some(_) => return None,
            None => (token.statement < at).then_some((token.statement, token.statement))?,
        };
        let callee = matches!(self.part(name)?, Part::Head | Part::Callee).then(|| self.meaning(name))??;
        let is_callable = callee.kind == Kind::Function || matches!(callee.origin, Origin::Callable(_));
        is_callable.then_some(Call { callee, opener, at })
    }

    /// Every call that a token is in, from the innermost.
    pub(super) fn calls_around(&self, at: usize) -> impl Iterator<Item = Call<'a>> {
        let brackets = self.enclosing(at).take_while(|&opener| self.word(opener) != "{");
        std::iter::once(at).chain(brackets).filter_map(|at| self.call_around(at))
    }

    pub(super) fn arguments(&self, call: &Call) -> Arguments<'a> {
        let own = self.tokens[call.at];
        let rest = (call.opener + 1..self.tokens.len()).take_while(|&at| self.tokens[at].statement == own.statement);
        let direct: Vec<usize> = rest.filter(|&at| self.tokens[at].within == own.within).collect();
        let mut arguments = Arguments::default();
        for argument in direct.split(|&at| self.word(at) == ",").filter(|it| !it.is_empty()) {
            let label = (self.part(argument[0]) == Some(Part::Label)).then(|| self.word(argument[0]));
            if argument.contains(&call.at) {
                arguments.label = label;
            } else {
                arguments.labels.extend(label);
                arguments.unlabelled += usize::from(label.is_none() && argument[0] < call.at);
            }
        }
        arguments
    }

    /// The innermost rule or function that a cursor in `text` is among the arguments of.
    pub fn signature(text: &str, offset: usize) -> Option<Signature> {
        Document::probe(text, offset, |document, at| {
            let call = document.calls_around(at).next()?;
            let term = document.term(call.callee);
            let list = match call.callee.kind {
                Kind::Function => term.usage.find('(')? + 1..term.usage.find(')')?,
                _ => term.usage.find(' ')? + 1..term.usage.len(),
            };
            let mut start = list.start;
            let ranges = term.usage[list].split(',').map(|part| {
                let range = start + part.len() - part.trim_start().len()..start + part.len();
                start = range.end + 1;
                range
            });
            let parameters: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
            // With no place left for a bare value, the next label is what is due.
            let arguments = document.arguments(&call);
            let is_due = |it: &Parameter| it.labelled && !arguments.labels.contains(&it.name);
            let due = call.parameters().iter().position(is_due).filter(|_| arguments.label.is_none());
            let active = call.parameter(&arguments).or(due).filter(|&at| at < parameters.len());
            Some(Signature { term, parameters, active })
        })
    }
}
