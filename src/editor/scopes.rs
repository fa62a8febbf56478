//! What may stand where. Looking a word up and completing one both choose from the same meanings.

use super::document::{Document, Part, Scope};
use super::vocabulary::{self as known, Kind, Meaning, Origin, glossed};
use crate::check::BlockKind;
use crate::lower::Type;
use crate::lower::builtins::Presence;

impl<'a> Document<'a> {
    /// What the word at a token stands for.
    pub(super) fn meaning(&self, at: usize) -> Option<Meaning<'a>> {
        let mut search = Search::new(self, at, Some(self.word(at)));
        match self.part(at)? {
            Part::New(..) => return self.own(at),
            Part::Head => search.heads(),
            Part::Label => search.labels(),
            Part::Member => search.members(),
            Part::Callee => search.functions(),
            Part::Operator => search.operators(),
            Part::Value => search.values(),
        }
        search.found.first().copied()
    }

    /// What the token `at` declares.
    pub(super) fn own(&self, at: usize) -> Option<Meaning<'a>> {
        let Part::New(kind, _) = self.part(at)? else { return None };
        Some(Meaning { name: self.word(at), kind, origin: Origin::Own(at) })
    }
}

/// Gathers the meanings that could stand at a token. Of two with one name, the first hides the second.
pub(super) struct Search<'d, 'a> {
    document: &'d Document<'a>,
    at: usize,
    /// If there is one, no other name is gathered.
    wanted: Option<&'a str>,
    pub found: Vec<Meaning<'a>>,
}

impl<'d, 'a> Search<'d, 'a> {
    pub fn new(document: &'d Document<'a>, at: usize, wanted: Option<&'a str>) -> Self {
        Self { document, at, wanted, found: Vec::new() }
    }

    fn add<'m: 'a>(&mut self, meanings: impl IntoIterator<Item = Meaning<'m>>) {
        if self.wanted.is_none() || self.found.is_empty() {
            let is_wanted = |it: &Meaning| self.wanted.is_none_or(|name| name == it.name);
            meanings.into_iter().filter(is_wanted).for_each(|it| self.found.push(it));
        }
    }

    /// The names declared in `scope`, or `only` those declared with one keyword.
    fn declared(&mut self, scope: Scope, only: Option<&str>) {
        let (document, wanted) = (self.document, self.wanted);
        let statement = document.tokens[self.at].statement;
        let names = document.declared.range((scope, wanted.unwrap_or(""))..);
        let names = names.take_while(|(key, _)| key.0 == scope && wanted.is_none_or(|name| name == key.1));
        self.add(names.filter_map(|(_, places)| {
            let keyword = |at: usize| document.word(at - 1);
            let is_local = matches!(scope, Scope::Within(_));
            let above = places[..places.partition_point(|&at| at < statement)].last().filter(|_| is_local);
            // A `let` in a block holds only below itself.
            let anywhere = places.first().filter(|&&at| !is_local || keyword(at) != "let");
            let place = only.map_or(above.or(anywhere), |only| anywhere.filter(|&&at| keyword(at) == only));
            document.own(*place?)
        }));
    }

    fn variables(&mut self, species: impl IntoIterator<Item = &'d usize>) {
        species.into_iter().for_each(|&block| self.declared(Scope::Within(block), Some("var")));
    }

    /// The variables of the species that this statement names, or that its reaction does.
    fn variables_in_sight(&mut self) {
        let document = self.document;
        for statement in [document.tokens[self.at].statement, document.declaration(self.at)] {
            self.variables(document.named.get(&statement).into_iter().flatten());
        }
    }

    /// The first word of its declaration.
    fn keyword(&self) -> &'a str {
        self.document.word(self.document.declaration(self.at))
    }

    pub fn heads(&mut self) {
        let (document, at) = (self.document, self.at);
        let Some(opener) = document.tokens[at].within else { return self.add(known::declarations()) };
        let (block, is_outermost) = (document.block(at), document.tokens[opener].within.is_none());
        let properties = block.filter(|_| is_outermost).into_iter().flat_map(known::properties);
        if document.beside(at, 1) == ":" || block == Some(BlockKind::World) {
            return self.add(properties);
        }
        self.add(block.into_iter().flat_map(known::rules));
        let has_variables = is_outermost && block == Some(BlockKind::Species);
        self.add(glossed(known::STATEMENTS, Kind::Keyword).filter(|it| it.name != "var" || has_variables));
        self.add(
            glossed(known::AFTER_VALUES, Kind::Keyword).filter(|it| (document.word(at - 1), it.name) == ("}", "else")),
        );
        // What may be assigned to.
        match block {
            Some(BlockKind::Species) => {
                self.variables(document.named.get(&document.declaration(at)).into_iter().flatten());
                self.add(known::built_in(known::OF_PARTICLES).filter(|it| it.name != "kind"));
            }
            Some(BlockKind::Substrate) => self.add(document.own(document.declaration(at) + 1)),
            None => self.add(glossed(known::REACTANTS, Kind::BuiltIn)),
            _ => {}
        }
        self.add(properties);
    }

    pub fn labels(&mut self) {
        let (document, at) = (self.document, self.at);
        if self.keyword() == "var" && document.tokens[at].within.is_none() {
            return self.add(glossed(known::NEXT, Kind::Label));
        }
        let Some(callee) = document.call_around(at).map(|call| call.callee) else { return };
        let Origin::Callable(callable) = callee.origin else { return };
        for parameter in callable.parameters {
            if parameter.presence == Presence::AnyLabel {
                let before = self.found.len();
                self.variables_in_sight();
                self.found[before..].iter_mut().for_each(|variable| variable.kind = Kind::Label);
            } else if parameter.labelled || self.wanted.is_some() {
                let origin = Origin::Label(callable, parameter);
                self.add([Meaning { name: parameter.name, kind: Kind::Label, origin }]);
            }
        }
    }

    pub fn members(&mut self) {
        let (document, owner) = (self.document, self.document.beside(self.at, -2));
        let mut partners = glossed(known::NEIGHBOUR, Kind::BuiltIn).chain(glossed(known::REACTANTS, Kind::BuiltIn));
        if partners.any(|it| it.name == owner) {
            self.variables_in_sight();
            self.add(known::built_in(known::OF_PARTICLES));
            if self.keyword() == "fn" {
                self.variables(document.species.values());
            }
        } else if !owner.starts_with(|letter: char| letter.is_ascii_digit()) && document.touches(self.at - 1) {
            self.add(glossed(known::COMPONENTS, Kind::Variable));
        }
    }

    pub fn functions(&mut self) {
        self.declared(Scope::Functions, None);
        self.add(known::functions());
    }

    pub fn operators(&mut self) {
        self.add(glossed(known::AFTER_VALUES, Kind::Keyword));
    }

    /// The fixed words that are due here, such as those of `edges:`.
    pub fn words(&mut self) {
        let (document, at) = (self.document, self.at);
        let is_labelled = document.beside(at, -1) == ":" && !document.beside(at, -2).is_empty();
        match is_labelled.then(|| document.meaning(at - 2)).flatten().map(|label| label.origin) {
            Some(Origin::Label(callable, parameter)) => {
                let takes = |word: &str| matches!(parameter.ty, Type::OneOf(words) if words.contains(&word));
                self.add(known::words(takes, callable.help));
            }
            // A property has no type in its table, but its help names each word that it takes.
            Some(Origin::Property(it)) => {
                self.add(known::words(|word| it.help.contains(&format!("`{word}`")), it.help))
            }
            _ => {}
        }
    }

    pub fn values(&mut self) {
        let (document, at) = (self.document, self.at);
        self.words();
        for opener in document.enclosing(at).chain([document.tokens[at].statement]) {
            self.declared(Scope::Within(opener), None);
        }
        let keyword = self.keyword();
        if !matches!(keyword, "species" | "react") {
            self.variables_in_sight();
        }
        self.declared(Scope::Values, None);
        // A function is inlined, so it sees whatever its caller does.
        let searches = keyword == "fn"
            || document.calls_around(at).any(|call| call.parameters().iter().any(|it| it.name == "over"));
        if searches || keyword == "force" {
            self.add(glossed(known::NEIGHBOUR, Kind::BuiltIn));
        }
        if keyword == "react" {
            self.add(glossed(known::REACTANTS, Kind::BuiltIn).chain(glossed(known::NOTHING, Kind::Word)));
        }
        if searches || matches!(keyword, "force" | "react") {
            self.add(glossed(known::OF_PAIRS, Kind::BuiltIn));
        }
        if document.beside(at, -1) == "draw" {
            self.add(glossed(known::DRAWN, Kind::Word));
        }
        self.add(known::values().iter().copied());
        // They are values anywhere, but worth offering only where one may be put by for later.
        if keyword == "param" || self.wanted.is_some() {
            self.add(known::words(|_| true, "A word with a fixed meaning"));
        }
        // The species may not be named yet, as in `mean(age`, or may be `all`.
        if searches || keyword == "render" && self.wanted.is_some() {
            self.variables(document.species.values());
        }
    }
}
