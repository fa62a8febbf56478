//! The table of verbs and functions. An entry gives a name, its arguments, its help and its lowering,
//! and both the diagnostics and the reference manual are made from it.

mod advection;
mod color;
mod depositing;
mod distance;
mod draw;
mod geometry;
mod images;
mod lifecycle;
mod maths;
mod motion;
mod neighbours;
mod noise;
mod random;
mod sensing;
mod spreading;
mod steering;
mod summaries;
mod wide_sensor;

pub use color::{color_names, named_color, palette_names, spread_hue};
pub use geometry::length;
pub use neighbours::{FORCE, REACT};
pub use sensing::WALL;

use super::scope::Role;
use super::value::{Number, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::{BlockKind, listed, suggestion};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::F;
use crate::syntax::ast::{Call, Expr, ExprKind};

pub struct Builtin<Lower> {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub help: &'static str,
    lower: Lower,
}

pub type Function = Builtin<for<'g> fn(&mut Lowering<'g>, &Args<'g>) -> Lowered<Value<'g>>>;
pub type Verb = Builtin<for<'g> fn(&mut Lowering<'g>, &Args<'g>) -> Lowered<()>>;

/// The functions, under the headings of the manual.
pub const FUNCTIONS: &[(&str, &[Function])] = &[
    ("Maths", maths::FUNCTIONS),
    ("Vectors and angles", geometry::FUNCTIONS),
    ("Colours", color::FUNCTIONS),
    ("Random draws", random::FUNCTIONS),
    ("Noise", noise::FUNCTIONS),
    ("Images and patterns", images::FUNCTIONS),
    ("Reading fields", sensing::FUNCTIONS),
    ("Eating from a cell", depositing::FUNCTIONS),
    ("Summing up", summaries::FUNCTIONS),
    ("Neighbours and force curves", neighbours::FUNCTIONS),
];

/// The verbs, by the block that they stand in.
pub const VERBS: &[(BlockKind, &[Verb])] = &[
    (BlockKind::Species, motion::VERBS),
    (BlockKind::Species, steering::VERBS),
    (BlockKind::Species, depositing::VERBS),
    (BlockKind::Species, lifecycle::VERBS),
    (BlockKind::Substrate, spreading::VERBS),
    (BlockKind::Render, draw::VERBS),
];

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub ty: Type,
    /// Whether it must be given with its name.
    pub labelled: bool,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// A number that stands in when it is left out.
    Default(f32),
    /// Takes all remaining positional arguments.
    Many,
    /// Takes every label that no other parameter has.
    AnyLabel,
}

const fn arg(name: &'static str, ty: Type) -> Parameter {
    Parameter { name, ty, labelled: false, presence: Presence::Required }
}

const fn label(name: &'static str, ty: Type) -> Parameter {
    Parameter { labelled: true, ..arg(name, ty) }
}

impl Parameter {
    const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    const fn or(self, default: f32) -> Self {
        Self { presence: Presence::Default(default), ..self }
    }

    const fn many(self) -> Self {
        Self { presence: Presence::Many, ..self }
    }

    const fn any_label(self) -> Self {
        Self { presence: Presence::AnyLabel, ..self }
    }
}

impl<Lower> Builtin<Lower> {
    /// How it is written: `steer field, distance:, ...` for a verb, with parentheses for a function.
    pub fn usage(&self, is_verb: bool) -> String {
        let shown = self.parameters.iter().map(|it| {
            let name = format!("{}{}", it.name, if it.labelled { ":" } else { "" });
            match it.presence {
                Presence::Default(value) if it.labelled => format!("{name} {value}"),
                Presence::Default(value) => format!("[{name} = {value}]"),
                Presence::Optional | Presence::AnyLabel => format!("[{name}]"),
                Presence::Many => "...".to_owned(),
                Presence::Required => name,
            }
        });
        let list = shown.collect::<Vec<_>>().join(", ");
        if is_verb { format!("{} {list}", self.name).trim_end().to_owned() } else { format!("{}({list})", self.name) }
    }
}

pub fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().flat_map(|(_, functions)| *functions).find(|function| function.name == name)
}

pub fn verbs(block: BlockKind) -> impl Iterator<Item = &'static Verb> {
    VERBS.iter().filter(move |(home, _)| *home == block).flat_map(|(_, verbs)| *verbs)
}

/// The arguments of one call, matched to their parameters and checked.
pub struct Args<'g> {
    pub name: &'static str,
    pub span: Span,
    given: Vec<(&'g str, Option<&'g Expr>, Option<Value<'g>>)>,
}

impl<'g> Args<'g> {
    /// How the arguments for a parameter were written.
    fn exprs(&self, name: &str) -> impl Iterator<Item = &'g Expr> {
        self.given.iter().filter(move |given| given.0 == name).filter_map(|given| given.1)
    }

    pub fn expr(&self, name: &str) -> Option<&'g Expr> {
        self.exprs(name).next()
    }

    pub fn span(&self, name: &str) -> Span {
        self.expr(name).map_or(self.span, |expr| expr.span)
    }

    fn get(&self, name: &str) -> Option<&Value<'g>> {
        self.given.iter().find(|given| given.0 == name)?.2.as_ref()
    }

    pub fn value(&self, name: &str) -> Lowered<&Value<'g>> {
        self.get(name).ok_or(Failed)
    }

    fn floats(&self, name: &str) -> Lowered<Vec<F<'g>>> {
        self.value(name)?.floats().ok_or(Failed)
    }

    /// A number or an angle.
    fn float(&self, name: &str) -> Lowered<F<'g>> {
        Ok(self.floats(name)?[0])
    }
}

impl<'g> Lowering<'g> {
    pub fn call_function(&mut self, call: &'g Call) -> Lowered<Value<'g>> {
        let name = call.name.text.as_str();
        if let Some(function) = function(name) {
            let args = self.match_arguments(function, call, false)?;
            return (function.lower)(self, &args);
        }

        let built_in = FUNCTIONS.iter().flat_map(|(_, functions)| *functions).map(|function| function.name);
        let help = match name {
            _ if self.outline.names.contains_key(name) => {
                Some(format!("`{name}` is a value; multiply with `*`, or index with `[ ]`"))
            }
            "pow" => Some("write `x ^ y`".to_owned()),
            "mod" => Some("write `x % y`".to_owned()),
            "lerp" => Some("write `mix(a, b, t)`".to_owned()),
            "atan" | "atan2" => Some("write `angle((x, y))`".to_owned()),
            "vec2" => Some("a vector is written `(x, y)`".to_owned()),
            "vec3" => Some("a vector is written `(x, y, z)`, in a world whose `size:` has a depth".to_owned()),
            "in_ball" | "in_sphere" => Some("`in_disc` gives a point in a ball if the world has a depth".to_owned()),
            "on_sphere" => Some("`on_circle` gives a point on a sphere if the world has a depth".to_owned()),
            "in_box" => Some("`in_rect` gives a point in a box if the world has a depth".to_owned()),
            _ => suggestion(name, built_in.chain(self.outline.functions.keys().copied())),
        };
        Err(self.fail(Problem::error(call.name.span, format!("no function is named `{name}`")).maybe_help(help)))
    }

    /// The kind of block whose rules are running.
    pub fn block_kind(&self) -> BlockKind {
        match self.scope.role {
            Role::Species | Role::Reaction => BlockKind::Species,
            Role::Substrate => BlockKind::Substrate,
            _ => BlockKind::Render,
        }
    }

    pub fn call_verb(&mut self, call: &'g Call) -> Lowered<()> {
        let (name, block) = (call.name.text.as_str(), self.block_kind());
        if self.scope.role == Role::Reaction {
            let problem = Problem::error(call.name.span, format!("the body of a reaction cannot `{name}`"));
            return Err(self.fail(problem.help("it only changes variables, as in `first.energy += 1`")));
        }
        if self.is_aiming() && name != "camera" {
            return Ok(());
        }
        if let Some(verb) = verbs(block).find(|verb| verb.name == name) {
            let args = self.match_arguments(verb, call, true)?;
            return (verb.lower)(self, &args);
        }
        let names = || verbs(block).map(|verb| verb.name);
        let help = match BlockKind::ALL.into_iter().find(|&other| verbs(other).any(|verb| verb.name == name)) {
            Some(home) => format!("`{name}` belongs in a `{}` block", home.keyword()),
            None if block.properties().iter().any(|it| it.name == name) => {
                format!("a property takes a colon: `{name}: ...`")
            }
            None => suggestion(name, names()).unwrap_or_else(|| format!("its rules are {}", listed(names(), "and"))),
        };
        let problem = Problem::error(call.name.span, format!("a `{}` block has no rule `{name}`", block.keyword()));
        Err(self.fail(problem.help(help)))
    }

    pub fn match_arguments<L>(&mut self, builtin: &Builtin<L>, call: &'g Call, is_verb: bool) -> Lowered<Args<'g>> {
        let (name, usage) = (builtin.name, || format!("write `{}`", builtin.usage(is_verb)));
        let positional = builtin.parameters.iter().filter(|it| !it.labelled);
        let mut positional = positional.clone().chain(positional.filter(|it| it.presence == Presence::Many).cycle());
        let mut args = Args { name, span: call.span, given: Vec::new() };
        let (mut outcome, mut misfit) = (Ok(()), false);
        for argument in &call.arguments {
            let (expr, label) = (&argument.value, argument.label.as_ref());
            let span = label.map_or(expr.span, |label| label.span);
            let named =
                |text: &str| builtin.parameters.iter().find(|it| it.name == text || it.presence == Presence::AnyLabel);
            let key = |it: &Parameter| label.map_or(it.name, |label| label.text.as_str());
            let problem = match (label.map_or_else(|| positional.next(), |label| named(&label.text)), label) {
                (Some(it), _) if it.presence != Presence::Many && args.expr(key(it)).is_some() => {
                    Problem::error(span, format!("`{}` is given twice", key(it)))
                }
                (Some(it), _) => {
                    let what = format!("the `{}` of `{name}`", key(it));
                    let value = (it.ty != Type::Syntax).then(|| self.typed(expr, it.ty, &what)).transpose();
                    outcome = outcome.and(value.as_ref().map(|_| ()).map_err(|failed| *failed));
                    args.given.push((key(it), Some(expr), value.unwrap_or(None)));
                    continue;
                }
                (None, Some(label)) => {
                    let help = suggestion(&label.text, builtin.parameters.iter().map(|it| it.name));
                    Problem::error(span, format!("`{name}` has no `{}:`", label.text)).help(help.unwrap_or_else(usage))
                }
                (None, None) => Problem::error(span, format!("`{name}` has no place for this argument")).help(usage()),
            };
            (outcome, misfit) = (Err(self.fail(problem)), true);
        }
        let absent: Vec<&Parameter> = builtin.parameters.iter().filter(|it| args.expr(it.name).is_none()).collect();
        let missing: Vec<&str> =
            absent.iter().filter(|it| it.presence == Presence::Required).map(|it| it.name).collect();
        // A misspelt label would otherwise be reported a second time, as missing.
        if !missing.is_empty() && !misfit {
            let bracketed =
                is_verb && matches!(&call.arguments[..], [only] if matches!(only.value.kind, ExprKind::Vector(_)));
            let help = if bracketed { format!("a rule takes no parentheses: {}", usage()) } else { usage() };
            let problem = Problem::error(call.span, format!("`{name}` needs its {}", listed(missing, "and")));
            return Err(self.fail(problem.help(help)));
        }
        for parameter in absent {
            if let Presence::Default(value) = parameter.presence {
                let number = Number::constant(self.graph, value.into(), false);
                args.given.push((parameter.name, None, Some(Value::Number(number))));
            }
        }
        outcome.map(|()| args)
    }

    /// The argument `name`, which must be made of floats.
    fn numeric<'a>(&mut self, args: &'a Args<'g>, name: &str) -> Lowered<&'a Value<'g>> {
        let value = args.value(name)?;
        if value.floats().is_none() {
            return Err(self.error(args.span(name), format!("`{}` cannot take {}", args.name, value.describe())));
        }
        Ok(value)
    }
}
