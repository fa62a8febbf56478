//! Evaluates an expression to a typed value, reporting faults as it goes.

use std::rc::Rc;

use super::scope::Local;
use super::value::{Number, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::{listed, reserved};
use crate::diagnostic::{Problem, Span};
use crate::ir::Varies;
use crate::ir::graph::{B, F};
use crate::syntax::ast::{Call, Expr, ExprKind, Function, Name, Operator};

/// How deep evaluation may go, through definitions and functions too.
const MAX_DEPTH: usize = 2_000;
/// How many values may be worked out in all, once functions are inlined and lists unrolled.
const MAX_WORK: usize = 5_000_000;
const MAX_NODES: usize = 1_000_000;
/// How many values one list may hold, at all depths together.
pub const MAX_LIST: usize = 100_000;

impl<'g> Lowering<'g> {
    pub fn eval(&mut self, expr: &'g Expr) -> Lowered<Value<'g>> {
        self.spend(1, expr.span)?;
        if self.depth == MAX_DEPTH {
            return Err(self.give_up(expr.span, format!("definitions are nested more than {MAX_DEPTH} deep here")));
        }
        self.depth += 1;
        let value = self.eval_form(expr);
        self.depth -= 1;
        let value = value?;
        if value.weight() > MAX_LIST + 1 {
            return Err(self.too_long(expr.span));
        }
        Ok(value)
    }

    /// Counts work, so that a scenario that would expand without end is refused quickly, and once.
    pub fn spend(&mut self, work: usize, span: Span) -> Lowered<()> {
        if self.given_up {
            return Err(Failed);
        }
        self.work += work;
        if self.work > MAX_WORK || self.graph.len() > MAX_NODES {
            let message =
                format!("with its functions and lists written out, the scenario passes {MAX_NODES} operations");
            return Err(self.give_up(span, message));
        }
        Ok(())
    }

    pub fn too_long(&mut self, span: Span) -> Failed {
        self.error(span, format!("this list holds more than {MAX_LIST} values"))
    }

    /// Evaluates each of `exprs`, going on past faults so that all are reported.
    pub fn eval_all(&mut self, exprs: impl IntoIterator<Item = &'g Expr>) -> Lowered<Vec<Value<'g>>> {
        let values: Vec<_> = exprs.into_iter().map(|expr| self.eval(expr)).collect();
        let values: Vec<Value> = values.into_iter().collect::<Lowered<_>>()?;
        self.work = self.work.saturating_add(values.iter().map(Value::weight).sum());
        Ok(values)
    }

    fn eval_form(&mut self, expr: &'g Expr) -> Lowered<Value<'g>> {
        let graph = self.graph;
        match &expr.kind {
            ExprKind::Number(value) => Ok(Value::Number(Number::constant(graph, *value, false))),
            ExprKind::Angle(degrees) => Ok(Value::Angle(graph.float(*degrees as f32))),
            ExprKind::Bool(truth) => Ok(Value::Bool(graph.truth(*truth))),
            ExprKind::Color(channels) => Ok(Value::Color(channels.map(|channel| graph.float(channel)).to_vec())),
            ExprKind::Text(text) => Ok(Value::Text(text.as_str().into())),
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Vector(parts) => self.vector(parts, expr.span),
            ExprKind::List(items) => Ok(Value::list(self.eval_all(items)?)),
            ExprKind::Comprehension { item, name, over } => self.comprehension(item, name, over),
            ExprKind::Range(lo, hi) => match &self.eval_all([&**lo, hi])?[..] {
                [lo, hi] if super::operators::order(lo, hi).is_none() => Err(self.mismatch("..", lo, hi, expr.span)),
                ends => Ok(Value::Range(Rc::new([ends[0].beside(&ends[1]), ends[1].beside(&ends[0])]))),
            },
            ExprKind::Negate(operand) => match self.eval_all([&**operand])?.remove(0) {
                Value::Number(number) => Ok(Value::Number(number.negated())),
                value if value.floats().is_some() => Ok(value.map(|float| -float)),
                value => Err(self.error(expr.span, format!("`-` cannot negate {}", value.describe()))),
            },
            ExprKind::Not(operand) => Ok(Value::Bool(!self.condition(operand, "`not`")?)),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), a, b) => {
                // The right side matters only where the left has not settled it, as in `i < n and list[i] > 0`.
                let what = format!("`{}`", operator.symbol());
                let a = self.condition(a, &what);
                let open = a.map_or(graph.truth(false), |a| if *operator == Operator::And { a } else { !a });
                let b = self.guarded(open, |cx| cx.condition(b, &what));
                self.binary(*operator, &Value::Bool(a?), &Value::Bool(b?), expr.span)
            }
            ExprKind::Binary(operator, a, b) => {
                let operands = self.eval_all([&**a, b])?;
                self.binary(*operator, &operands[0], &operands[1], expr.span)
            }
            ExprKind::Choice { condition, then, otherwise } => self.choice(condition, then, otherwise),
            ExprKind::Call(call) => match self.outline.functions.get(call.name.text.as_str()) {
                Some(function) => self.inline(function, call),
                None => self.call_function(call),
            },
            ExprKind::Member(base, member) => {
                if let Some(partner) = self.partner_named(base) {
                    return self.partner_field(partner, member);
                }
                let value = self.eval(base)?;
                let part = self.component(&value, member)?;
                Ok(value.floats().ok_or(Failed)?[part].into())
            }
            ExprKind::Index(..) => self.indexed(expr),
        }
    }

    /// Evaluates `expr` as the `ty` that `what` needs.
    pub fn typed(&mut self, expr: &'g Expr, ty: Type, what: &str) -> Lowered<Value<'g>> {
        if let (Type::OneOf(words), Some(name)) = (ty, expr.name()) {
            if let Some(word) = words.iter().find(|word| **word == name) {
                return Ok(Value::Word(word));
            } else if !self.outline.names.contains_key(name) {
                let problem = Problem::error(expr.span, format!("{what} must be {}, not `{name}`", ty.describe()));
                return Err(self.fail(problem.maybe_help(crate::check::suggestion(name, words.iter().copied()))));
            }
        }
        let value = self.eval_all([expr])?.remove(0);
        self.expect(value, ty, what, expr.span)
    }

    /// `value` as the `ty` that `what` needs.
    pub fn expect(&mut self, value: Value<'g>, ty: Type, what: &str, span: Span) -> Lowered<Value<'g>> {
        let value = if ty == Type::Angle { value.beside(&Value::Angle(self.graph.float(0.0))) } else { value };
        match (&value, ty) {
            (Value::Word(word), Type::OneOf(words)) if words.contains(word) => return Ok(value),
            _ if ty == Type::Any || value.ty() == ty => return Ok(value),
            _ => {}
        }
        let text = self.sources.text(span);
        let plain = text.parse::<f64>().is_ok();
        let help = match (value.ty(), ty) {
            _ if text.len() > 40 => None,
            (Type::Number, Type::Angle) if plain => Some(format!("write `{text}deg`, or `{text}rad`")),
            (Type::Number, Type::Angle) => Some("multiply it by `1deg` or `1rad`".into()),
            (Type::Angle, Type::Number) => Some("divide it by `1deg` or `1rad`".into()),
            (Type::Number, Type::Vector) if self.world.axes() == 2 => {
                Some(format!("give both components, as in `({text}, {text})`"))
            }
            (Type::Number, Type::Vector) => {
                Some(format!("give all three components, as in `({text}, {text}, {text})`"))
            }
            (Type::Number, Type::Bool) => Some(format!("compare it with something, as in `{text} > 0`")),
            (Type::Bool, Type::Number) if text.parse::<bool>().is_err() => {
                Some(format!("write `if {text} then 1 else 0`"))
            }
            (Type::Number, Type::Range) => Some(format!("give both ends, as in `0..{text}`")),
            (Type::Vector, Type::Number) => Some("`length(v)`, `v.x` and `v.y` give numbers from a vector".into()),
            (Type::List, _) if !text.ends_with(']') => Some(format!("pick one, as in `{text}[0]`")),
            (Type::Any, Type::Color) => Some("write a colour without quotes, as in `#f80` or `orange`".into()),
            _ => None,
        };
        let problem = Problem::error(span, format!("{what} must be {}, not {}", ty.describe(), value.describe()));
        Err(self.fail(problem.maybe_help(help)))
    }

    pub fn number(&mut self, expr: &'g Expr, what: &str) -> Lowered<Number<'g>> {
        self.typed(expr, Type::Number, what)?.number().ok_or(Failed)
    }

    /// The components of a value of type `ty`.
    pub fn floats(&mut self, expr: &'g Expr, ty: Type, what: &str) -> Lowered<Vec<F<'g>>> {
        self.typed(expr, ty, what)?.floats().ok_or(Failed)
    }

    pub fn condition(&mut self, expr: &'g Expr, of: &str) -> Lowered<B<'g>> {
        match self.typed(expr, Type::Bool, &format!("the condition of {of}"))? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(Failed),
        }
    }

    /// Refuses a value that changes during the run.
    pub fn require_constant(&mut self, value: &Value<'g>, what: &str, span: Span) -> Lowered<()> {
        if value.varies() != Varies::Never {
            let problem = Problem::error(span, format!("{what} must be a constant, but this changes during the run"));
            return Err(self.fail(problem.help("build it from numbers and `param`s; `let` names a value that changes")));
        }
        self.require_finite(&value.floats().unwrap_or_default(), span)
    }

    /// A constant whole number within `range`.
    pub fn whole(
        &mut self,
        value: &Value<'g>,
        range: std::ops::RangeInclusive<u64>,
        what: &str,
        span: Span,
    ) -> Lowered<u64> {
        let value = self.expect(value.clone(), Type::Number, what, span)?;
        self.require_constant(&value, what, span)?;
        let (number, lo, hi) = (value.number().and_then(Number::known).unwrap_or(f64::NAN), range.start(), range.end());
        if number.fract() != 0.0 || !(*lo as f64..=*hi as f64).contains(&number) {
            let shown = if number.fract() == 0.0 { number.to_string() } else { (number as f32).to_string() };
            return Err(self.error(span, format!("{what} must be a whole number from {lo} to {hi}, not {shown}")));
        }
        Ok(number as u64)
    }

    /// Which component of a vector or a colour `member` names.
    pub fn component(&mut self, value: &Value<'g>, member: &Name) -> Lowered<usize> {
        let names: &[&str] = match value {
            Value::Vector(parts) => &["x", "y", "z"][..parts.len()],
            Value::Color(_) => &["r", "g", "b", "a"],
            _ => &[],
        };
        names.iter().position(|name| *name == member.text).ok_or_else(|| {
            let help = (!names.is_empty()).then(|| format!("it has {}", listed(names.iter().copied(), "and")));
            let problem = Problem::error(member.span, format!("{} has no `.{}`", value.describe(), member.text));
            self.fail(problem.maybe_help(help))
        })
    }

    fn choice(&mut self, condition: &'g Expr, then: &'g Expr, otherwise: &'g Expr) -> Lowered<Value<'g>> {
        let truth = self.condition(condition, "`if`");
        let never = self.graph.truth(false);
        let a = self.guarded(truth.unwrap_or(never), |cx| cx.eval_all([then]));
        let b = self.guarded(truth.map_or(never, |truth| !truth), |cx| cx.eval_all([otherwise]));
        let (truth, a, b) = (truth?, a?.remove(0), b?.remove(0));
        match (Value::select(truth, &a, &b), truth.known()) {
            (Some(value), _) => Ok(value),
            // A constant may choose between things that a run cannot, such as lists of two lengths.
            (None, Some(truth)) if a.ty() == b.ty() => Ok(if truth { a } else { b }),
            (None, _) => {
                let problem = Problem::error(otherwise.span, "the two sides of this `if` are not of one type");
                Err(self.fail(problem.label(b.describe()).also(then.span, a.describe())))
            }
        }
    }

    pub fn bind(&mut self, name: &'g Name, value: Lowered<Value<'g>>) {
        self.problems.extend(reserved(name));
        self.scope.locals.push((&name.text, value.map_or(Local::Failed, Local::Bound)));
    }

    fn comprehension(&mut self, item: &'g Expr, name: &'g Name, over: &'g Expr) -> Lowered<Value<'g>> {
        let values: Vec<Value> = match self.eval(over)? {
            Value::List(list) => list.items.to_vec(),
            Value::Range(ends) => {
                let what = "an end of this range";
                let ends = ends.iter().map(|end| {
                    let end = self.expect(end.clone(), Type::Number, what, over.span)?;
                    self.require_constant(&end, what, over.span)?;
                    end.number().and_then(Number::known).ok_or(Failed)
                });
                let ends: Vec<f64> = ends.collect::<Lowered<_>>()?;
                let count = (ends[1] - ends[0]).ceil().max(0.0) as usize;
                if count > MAX_LIST {
                    return Err(self.too_long(over.span));
                }
                (0..count).map(|i| Value::Number(Number::constant(self.graph, ends[0] + i as f64, false))).collect()
            }
            other => {
                let message = format!("`for` runs over a range or a list, not {}", other.describe());
                return Err(self.fail(Problem::error(over.span, message).help("write `for i in 0..n`")));
            }
        };
        let items = values.into_iter().map(|value| {
            self.bind(name, Ok(value));
            let item = self.eval(item);
            self.scope.locals.pop();
            item
        });
        Ok(Value::list(items.collect::<Lowered<Vec<_>>>()?))
    }

    fn inline(&mut self, function: &'g Function, call: &'g Call) -> Lowered<Value<'g>> {
        let (name, parameters) = (&function.name.text, &function.parameters);
        if self.inlining.contains(&name.as_str()) {
            let problem = Problem::error(call.name.span, format!("`{name}` calls itself"));
            return Err(self.fail(problem.help("functions are written out in place, so they cannot be recursive")));
        }
        let values = self.eval_all(call.arguments.iter().map(|argument| &argument.value))?;
        let mut slots = vec![None; parameters.len()];
        let mut fits = values.len() == parameters.len();
        for (position, (argument, value)) in call.arguments.iter().zip(values).enumerate() {
            let named = |label: &Name| parameters.iter().position(|parameter| parameter.text == label.text);
            let slot = argument.label.as_ref().map_or(Some(position), named).and_then(|i| slots.get_mut(i));
            fits &= slot.is_some_and(|slot| slot.replace(value).is_none());
        }
        if !fits {
            let names: Vec<&str> = parameters.iter().map(|parameter| parameter.text.as_str()).collect();
            let problem =
                Problem::error(call.span, format!("these arguments do not fit `{name}({})`", names.join(", ")));
            return Err(self.fail(problem.also(function.name.span, "declared here")));
        }
        let before = self.problems.len();
        let value = self.function_body(function, slots);
        if self.inlining.is_empty() {
            let noted: Vec<Problem> = self.problems.drain(before..).collect();
            self.problems.extend(noted.into_iter().map(|problem| problem.also(call.span, "in this call")));
        }
        value
    }

    /// Evaluates a function's body, in which the caller's `let`s are out of sight.
    fn function_body(&mut self, function: &'g Function, values: Vec<Option<Value<'g>>>) -> Lowered<Value<'g>> {
        let names = function.parameters.iter().map(|parameter| parameter.text.as_str());
        let locals = names.zip(values).map(|(name, value)| (name, value.map_or(Local::Failed, Local::Bound))).collect();
        let outer = std::mem::replace(&mut self.scope.locals, locals);
        self.inlining.push(&function.name.text);
        self.used.insert(function.name.span);
        let value = self.eval(&function.body);
        self.inlining.pop();
        self.scope.locals = outer;
        value
    }
}
