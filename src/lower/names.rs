//! What a name stands for. Top-level definitions are worked out on first use, so they may come in any order.

use super::builtins;
use super::scope::{Local, Role};
use super::value::{Number, SpeciesId, Value, Whole};
use super::{Failed, Lowered, Lowering, MAX_STEPS};
use crate::check::Definition;
use crate::diagnostic::{Problem, Span, closest};
use crate::ir::word::Int;
use crate::ir::{GlobalId, Node};
use crate::param::Param;
use crate::syntax::ast::{Expr, Name, Statement};

pub const WORDS: [&str; 9] = ["wrap", "bounce", "absorb", "add", "over", "all", "contain", "stretch", "cover"];
pub const BUILT_IN: [&str; 14] = [
    "step", "time", "dt", "progress", "size", "center", "pi", "position", "heading", "velocity", "kind", "index",
    "blocked", "walls",
];

const MOST_HINTS: usize = 500;

/// How far the evaluation of a definition has come.
#[derive(Clone)]
pub enum Progress<'g> {
    Begun,
    Done(Lowered<Value<'g>>),
}

impl<'g> Lowering<'g> {
    pub fn name(&mut self, name: &str, span: Span) -> Lowered<Value<'g>> {
        // In a function, a parameter of the same name is plainly the one that is meant.
        if let Some(value) = self.pair_value(name).filter(|_| self.inlining.is_empty() || !self.is_local(name)) {
            let is_variable = self.scope.particle.as_ref().is_some_and(|particle| particle.variable(name).is_some());
            let is_own = self.is_local(name) || is_variable || self.outline.names.contains_key(name);
            return if is_own { Err(self.ambiguous(name, span)) } else { Ok(value) };
        }
        match self.scope.locals.iter().rfind(|(local, _)| *local == name).map(|(_, local)| local.clone()) {
            Some(Local::Bound(value)) => return Ok(value),
            Some(Local::Failed) => return Err(Failed),
            Some(Local::OutOfReach) => {
                let message = format!("`{name}` belongs to one particle or cell, and this runs over all of them");
                return Err(self.error(span, message));
            }
            None => {}
        }
        if let Some(value) = self.scope.particle.as_ref().and_then(|particle| particle.variable(name)) {
            return value;
        }
        match self.outline.names.get(name) {
            Some(&(declared, definition)) => self.defined(declared, definition, span),
            None => self.built_in(name, span),
        }
    }

    /// The value of a top-level name, as seen from `span`.
    pub fn defined(&mut self, name: &'g Name, definition: Definition<'g>, span: Span) -> Lowered<Value<'g>> {
        if span != name.span {
            self.used.insert(name.span);
        }
        match definition {
            Definition::Species(group) => {
                let id = SpeciesId(self.outline.species().take_while(|other| other.name != group.name).count());
                Ok(Value::Species { id, member: None })
            }
            Definition::Substrate(group) => self.read_substrate(group, span),
            Definition::Param { value, range } => {
                self.once(&name.text, Role::Constant, span, |cx| cx.param(name, value, range))
            }
            Definition::Let(value) | Definition::Measure(value) => {
                self.once(&name.text, Role::Global, span, |cx| cx.eval(value))
            }
            Definition::Var { start, .. } => self.once(&name.text, Role::Constant, span, |cx| cx.memory(name, start)),
        }
    }

    /// Works out a definition in a scope of its own, the first time that it is needed.
    pub fn once(
        &mut self,
        key: &str,
        role: Role,
        span: Span,
        define: impl FnOnce(&mut Self) -> Lowered<Value<'g>>,
    ) -> Lowered<Value<'g>> {
        match self.definitions.get(key) {
            Some(Progress::Done(value)) => return value.clone(),
            Some(Progress::Begun) => {
                let problem = Problem::error(span, format!("`{}` depends on itself", key.trim_end_matches(':')));
                let help = "a value that builds on its last one is a `var name = start, next: value`";
                return Err(self.fail(problem.maybe_help((!key.ends_with(':')).then(|| help.to_owned()))));
            }
            None => {}
        }
        self.definitions.insert(key.to_owned(), Progress::Begun);
        // A definition is the same for every reader, so it sees none of the reader's calls or running values.
        let outer = (std::mem::take(&mut self.inlining), std::mem::take(&mut self.running));
        let (value, scope) = self.within(self.new_scope(role, key), define);
        (self.inlining, self.running) = outer;
        self.global_checks.insert(key.to_owned(), scope.effects);
        self.definitions.insert(key.to_owned(), Progress::Done(value.clone()));
        value
    }

    fn param(&mut self, name: &'g Name, default: &'g Expr, range: Option<&'g Expr>) -> Lowered<Value<'g>> {
        let what = format!("param `{}`", name.text);
        let mut value = self.eval(default)?;
        self.require_constant(&value, &what, default.span)?;
        let mut limits = None;
        if let Some(Value::Range(ends)) = range.map(|range| self.eval(range)).transpose()? {
            let span = range.map_or(name.span, |range| range.span);
            self.require_constant(&Value::Range(ends.clone()), "the range of a param", span)?;
            value = value.beside(&ends[0]);
            if super::operators::pairwise(&value, &ends[0], &|a, _| a).is_none() {
                let message = format!("{what} is {}, but its range starts at {}", value.describe(), ends[0].describe());
                return Err(self.error(span, message));
            }
            if super::operators::order(&ends[1], &ends[0]).is_some_and(|(less, _)| less.known() == Some(true)) {
                return Err(self.error(span, format!("the range of {what} runs backwards")));
            }
            limits = Some([0, 1].map(|end| self.plain(&ends[end].beside(&value))));
        }
        if let Some((_, given)) = self.overrides.params.iter().rfind(|(set, _)| set.text == name.text) {
            self.scope.site.1 = 0;
            let ty = value.ty();
            value = self.typed(given, ty, &what)?;
            self.require_constant(&value, &what, given.span)?;
        }
        self.params.insert(&name.text, Param { name: name.text.clone(), value: self.plain(&value), range: limits });
        Ok(self.tuned(&value))
    }

    /// A constant that shaders read from a table, so that changing it compiles nothing.
    fn tuned(&self, value: &Value<'g>) -> Value<'g> {
        match value {
            Value::List(list) => Value::list(list.items.iter().map(|item| self.tuned(item))),
            Value::Number(number) => Value::Number(Number::constant(self.graph, number.known().unwrap_or(0.0), true)),
            _ => value.map_words(&mut |word, _| self.graph.tuned(word.known().unwrap_or(0))),
        }
    }

    /// Gives a global `var` its words.
    fn memory(&mut self, name: &'g Name, start: &'g Expr) -> Lowered<Value<'g>> {
        let value = self.eval(start)?;
        self.require_data(&value, "a `var`", start.span)?;
        self.require_constant(&value, &format!("the start of `{}`", name.text), start.span)?;
        let words = value.words();
        Ok(value.holding(|i| self.graph.add(Node::Global(self.storage.global(words[i].known().unwrap_or(0))))))
    }

    /// Refuses what cannot be stored.
    pub fn require_data(&mut self, value: &Value<'g>, what: &str, span: Span) -> Lowered<()> {
        if !value.is_data() {
            return Err(self.error(span, format!("{what} cannot hold {}", value.describe())));
        }
        Ok(())
    }

    pub fn step(&self) -> Number<'g> {
        Whole { word: Int(self.graph.add(Node::Global(GlobalId::STEP))), lo: 0, hi: MAX_STEPS.into() }.number()
    }

    pub fn built_in(&mut self, name: &str, span: Span) -> Lowered<Value<'g>> {
        Ok(match name {
            "step" => Value::Number(self.step()),
            "dt" => self.dt()?.into(),
            "time" => (self.step().float * self.dt()?).into(),
            "progress" => self.progress()?.into(),
            "size" => Value::Vector(self.size()?),
            "center" => Value::Vector(self.size()?).map(|side| side * 0.5),
            "pi" => self.graph.float(std::f32::consts::PI).into(),
            "position" => {
                let point = self.here(name, span)?;
                Value::Vector(self.world.coordinates(&point))
            }
            "heading" => Value::Angle(self.heading(name, span)?),
            "velocity" => Value::Vector(self.velocity(name, span)?),
            "blocked" => Value::Bool(self.blocked(span)?),
            "walls" => self.read_walls(span)?,
            "kind" if self.scope.kind.is_none() && matches!(self.scope.role, Role::Constant) => {
                let problem = Problem::error(span, "this value is worked out once, so it cannot depend on `kind`");
                return Err(
                    self.fail(problem.help("for members of unequal numbers, list the particles in a `from:` table"))
                );
            }
            "kind" => Value::Number(self.scope.kind.ok_or_else(|| self.out_of_place(name, "a family", span))?),
            "index" => Value::Number(self.scope.particle.as_ref().and_then(|it| it.index).ok_or_else(|| {
                let problem = Problem::error(span, "`index` is known only in the starting values of a species");
                self.fail(problem.help("keep it in a variable: `var number = index`"))
            })?),
            _ => match WORDS.iter().find(|word| **word == name) {
                Some(word) => Value::Word(word),
                None => builtins::named_color(self.graph, name).ok_or_else(|| self.unknown(name, span))?,
            },
        })
    }

    pub fn unknown(&mut self, name: &str, span: Span) -> Failed {
        let problem = Problem::error(span, format!("nothing is named `{name}`"));
        // A hint takes a look at every name, and few of so many problems will be shown.
        if self.problems.len() > MOST_HINTS {
            return self.fail(problem);
        }
        let owner = self.outline.species().find(|group| {
            let declares = |it: &Statement| matches!(it, Statement::Var { name: var, .. } if var.text == name);
            group.block.statements.iter().any(declares)
        });
        let locals = self.scope.locals.iter().map(|(local, _)| *local);
        let variables = self.scope.particle.iter().flat_map(|particle| &particle.variables).map(|(name, _)| *name);
        let own: Vec<&str> = locals.chain(variables).chain(self.outline.names.keys().copied()).collect();
        let help = if self.scope.partners.iter().any(|partner| partner.name == name) {
            Some(format!("say what of it you mean, as in `{name}.position`"))
        } else if owner.is_some() && self.scope.role == Role::Reaction && self.scope.pair.is_some() {
            Some(format!("say whose it is: `first.{name}` or `second.{name}`"))
        } else if name == "second" && self.scope.role == Role::Reaction {
            Some(
                "a reaction with one reactant has no `second`, and where two are kept, what is new knows only `first`"
                    .to_owned(),
            )
        } else if ["other", "first", "second", "r", "offset", "toward"].contains(&name) {
            Some("it is known only for a pair: `other` in a force or a neighbour sum, `first` and `second` in a reaction".to_owned())
        } else if let Some(owner) = owner {
            Some(match self.scope.role {
                Role::Start => format!("a starting value sees only what is above it in `{}`", owner.name.text),
                _ => {
                    format!("it is a variable of species `{}`, and no such particle is in sight here", owner.name.text)
                }
            })
        } else if self.outline.functions.contains_key(name) || builtins::function(name).is_some() {
            Some(format!("`{name}` is a function: write `{name}(...)`"))
        } else if let Some(near) = closest(name, own) {
            let line = self.outline.names.get(near).map(|(declared, _)| self.sources.line(declared.span));
            Some(format!("did you mean `{near}`{}?", line.map_or(String::new(), |n| format!(", declared on line {n}"))))
        } else {
            crate::check::suggestion(name, BUILT_IN.into_iter().chain(builtins::color_names()))
        };
        self.fail(problem.maybe_help(help))
    }
}
