//! Runs the statements of a block. Branches become guards, so the result is straight-line code.

use super::pairs::Partner;
use super::scope::{Local, Role};
use super::value::{Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::Definition;
use crate::diagnostic::{Problem, Span};
use crate::ir::op::intrinsic;
use crate::syntax::ast::{Block, Expr, ExprKind, Operator, Statement};

impl<'g> Lowering<'g> {
    /// Runs each statement, going on past faults so that all are reported.
    pub fn run_rules(&mut self, statements: impl IntoIterator<Item = &'g Statement>) {
        for statement in statements {
            let outcome = self.run_rule(statement);
            self.carry_on(outcome);
        }
    }

    fn run_rule(&mut self, statement: &'g Statement) -> Lowered<()> {
        match statement {
            Statement::Property { name, .. } | Statement::Var { name, .. } => {
                let problem = Problem::error(name.span, format!("`{}` cannot be declared inside an `if`", name.text));
                Err(self.fail(problem.help("move it to the top of the block; its value may use `if c then a else b`")))
            }
            Statement::Let { name, value } => {
                let value = self.eval(value);
                self.bind(name, value);
                Ok(())
            }
            Statement::Assign { target, operator, value } => self.assignment(target, *operator, value),
            Statement::If { branches, otherwise } => {
                let never = self.graph.truth(false);
                let mut untaken = self.graph.truth(true);
                for (condition, block) in branches {
                    let truth = self.guarded(untaken, |cx| cx.condition(condition, "`if`")).unwrap_or(never);
                    self.guarded(untaken & truth, |cx| cx.run_branch(block));
                    untaken = untaken & !truth;
                }
                otherwise.iter().for_each(|block| self.guarded(untaken, |cx| cx.run_branch(block)));
                Ok(())
            }
            Statement::Rule(call) => self.call_verb(call),
        }
    }

    fn run_branch(&mut self, block: &'g Block) {
        let outer = self.scope.locals.len();
        self.run_rules(&block.statements);
        self.scope.locals.truncate(outer);
    }

    fn assignment(&mut self, target: &'g Expr, operator: Option<Operator>, source: &'g Expr) -> Lowered<()> {
        let span = target.span.to(source.span);
        let value = self.eval(source);
        let Some(partner) = self.partner_in(target) else { return self.update(target, operator, value, source.span) };
        if self.scope.partners[partner].gains.is_none() {
            return self.update(target, operator, value, source.span);
        }
        let field = self.sources.text(target.span).split('.').nth(1).unwrap_or_default().trim();
        if !matches!(operator, Some(Operator::Add | Operator::Subtract)) || ["position", "heading"].contains(&field) {
            let problem = Problem::error(span, "a catalyst can only have its variables added to or taken from");
            let way = if ["position", "heading"].contains(&field) {
                "change its `velocity` or a variable"
            } else {
                "write `+=` or `-=`"
            };
            return Err(self.fail(problem.help(format!("it may serve several reactions at once, so {way}"))));
        }
        // What is added to a catalyst is summed apart, and the body goes on reading it as it was.
        let swap = |cx: &mut Self| {
            let Partner { particle, gains, .. } = &mut cx.scope.partners[partner];
            std::mem::swap(particle, gains);
        };
        swap(self);
        let updated = self.update(target, operator, value, source.span);
        swap(self);
        updated
    }

    /// The partner that `target` is a part of.
    fn partner_in(&self, target: &Expr) -> Option<usize> {
        match &target.kind {
            ExprKind::Member(base, _) | ExprKind::Index(base, _) => {
                self.partner_named(base).or_else(|| self.partner_in(base))
            }
            _ => None,
        }
    }

    fn update(
        &mut self,
        target: &'g Expr,
        operator: Option<Operator>,
        value: Lowered<Value<'g>>,
        source: Span,
    ) -> Lowered<()> {
        let (span, allowed) = (target.span.to(source), self.require_assignable(target));
        let site = self.scope.site;
        let (mut value, before) = (value?, allowed.and_then(|()| self.eval(target))?);
        if let Some(operator) = operator {
            if let Some(repeats) = self.scope.repeats.filter(|repeats| repeats.bounds().hi > 1.0) {
                let compounds = matches!(operator, Operator::Multiply | Operator::Divide);
                value = value.map(|it| {
                    if compounds { repeats.gt(1.0).select(intrinsic::power(it, repeats), it) } else { it * repeats }
                });
            }
            value = self.binary(operator, &before, &value, span)?;
        }
        let value = self.expect(value, before.ty(), &self.quote(target.span), source)?;
        let value = self.matching(&value, &before, target.span, source)?;
        let after = self.scope.site;
        let assigned = self.assign(target, value, site, span);
        self.scope.site = after;
        assigned
    }

    /// `value`, if it has the shape of what `target` holds.
    pub fn matching(&mut self, value: &Value<'g>, held: &Value<'g>, target: Span, span: Span) -> Lowered<Value<'g>> {
        Value::merge(&[value, held], &mut |words| words[0]).ok_or_else(|| {
            self.error(span, format!("{} holds {}, which this does not match", self.quote(target), held.describe()))
        })
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.scope.locals.iter().any(|(local, _)| *local == name)
    }

    fn require_assignable(&mut self, target: &'g Expr) -> Lowered<()> {
        let name = match &target.kind {
            ExprKind::Member(base, field) if self.partner_named(base).is_some() && field.text != "kind" => {
                return Ok(());
            }
            ExprKind::Member(base, _) if self.partner_named(base).is_some() => "kind",
            ExprKind::Member(base, _) | ExprKind::Index(base, _) => return self.require_assignable(base),
            _ => target.name().unwrap_or_default(),
        };
        let in_species = matches!(self.scope.role, Role::Species | Role::Reaction);
        let of_particle = self.scope.particle.as_ref().is_some_and(|particle| particle.variable(name).is_some())
            || ["position", "heading", "velocity"].contains(&name);
        if self.is_local(name) || (in_species && of_particle) || self.own_substrate(name).is_some() {
            return Ok(());
        }
        let block = self.block_kind();
        let help = match self.outline.names.get(name).map(|entry| entry.1) {
            _ if block.properties().iter().any(|it| it.name == name) => {
                format!("a property takes a colon: `{name}: ...`")
            }
            Some(Definition::Substrate(_)) if in_species => {
                format!("a particle adds to it with `deposit {name}, amount`")
            }
            Some(Definition::Substrate(_)) => "a substrate is changed only by the rules in its own block".to_owned(),
            Some(Definition::Var { .. }) => "a top-level `var` changes only by its `next:`".to_owned(),
            Some(definition) => format!("it is a `{}`, which rules can only read", definition.keyword()),
            None if name == "kind" => {
                "make it another member with `become`, or as the product of a reaction".to_owned()
            }
            None => {
                self.eval(target)?;
                "it is built in, and rules can only read it".to_owned()
            }
        };
        Err(self.fail(Problem::error(target.span, format!("`{name}` cannot be changed here")).help(help)))
    }

    /// Writes `value`, which has the target's shape, where the guard holds.
    fn assign(&mut self, target: &'g Expr, value: Value<'g>, site: (u32, u32), span: Span) -> Lowered<()> {
        // The target is evaluated again, and a random index must come out the same.
        self.scope.site = site;
        match &target.kind {
            ExprKind::Member(base, member) => {
                if let Some(partner) = self.partner_named(base) {
                    return self.as_partner(partner, |cx| cx.assign_state(&member.text, value, span));
                }
                let whole = self.eval(base)?;
                let (part, float) = (self.component(&whole, member)?, value.number().ok_or(Failed)?.float);
                let mut parts = 0..;
                self.assign(base, whole.map(|old| if parts.next() == Some(part) { float } else { old }), site, span)
            }
            ExprKind::Index(base, index) => {
                let list = self.typed(base, Type::List, "this")?;
                let items = list.items().unwrap_or_default();
                let number = self.number(index, "an index")?;
                let at = self.checked_index(number, items.len(), index.span)?.word;
                let replace =
                    |(old, i): (&Value<'g>, u32)| Value::select(at.equals(i), &value, old).unwrap_or(old.clone());
                self.assign(base, Value::list(items.iter().zip(0..).map(replace)), site, span)
            }
            _ => self.assign_name(target.name().unwrap_or_default(), value, span),
        }
    }

    fn assign_name(&mut self, name: &str, value: Value<'g>, span: Span) -> Lowered<()> {
        let guard = self.scope.guard;
        if let Some((_, Local::Bound(local))) = self.scope.locals.iter_mut().rfind(|(local, _)| *local == name) {
            *local = Value::select(guard, &value, local).ok_or(Failed)?;
            return Ok(());
        }
        self.assign_state(name, value, span)
    }

    fn assign_state(&mut self, name: &str, value: Value<'g>, span: Span) -> Lowered<()> {
        let (floats, guard) = (value.floats().unwrap_or_default(), self.scope.guard);
        match name {
            _ if self.scope.role == Role::Substrate => self.assign_substrate(&value, span),
            "position" | "heading" | "velocity" => self.set_property(name, &floats, span),
            _ => {
                self.require_finite(&floats, span)?;
                let variables = &mut self.particle(name, span)?.variables;
                if let Some((_, Ok(variable))) = variables.iter_mut().find(|(declared, _)| *declared == name) {
                    *variable = Value::select(guard, &value, variable).ok_or(Failed)?;
                }
                Ok(())
            }
        }
    }
}
