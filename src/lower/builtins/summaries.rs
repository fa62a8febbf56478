//! `count`, `sum`, `mean`, `min` and `max`: of a list, of all cells, or of all particles of some species.

use super::{Args, Function, Parameter, arg, label};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::F;
use crate::ir::{Domain, Varies};
use crate::lower::operators::{arithmetic, order, pairwise};
use crate::lower::particle::Particle;
use crate::lower::scope::{Local, Role, Scope};
use crate::lower::sums::{Lanes, Summary, Terms};
use crate::lower::value::Type::{Any, Number, Syntax};
use crate::lower::value::{self, SpeciesId, Value};
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::{Expr, Operator};

const OVER: Parameter = label("over", Any).optional();
const RANGE: Parameter = label("range", Syntax).optional();
const WHERE: Parameter = label("where", Syntax).optional();
const OF_ONE: &[Parameter] = &[arg("value", Syntax), OVER, RANGE, WHERE, label("else", Any).or(0.0)];
const OF_MANY: &[Parameter] = &[OF_ONE[0], arg("others", Syntax).many(), OVER, RANGE, WHERE, OF_ONE[4]];

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "count",
        parameters: &[arg("list", Any).optional(), OVER, RANGE, WHERE],
        help: "How many items a list has, or how many particles or cells meet a condition",
        lower: count,
    },
    Function {
        name: "sum",
        parameters: OF_ONE,
        help: "The sum of a list, or of a value over particles or cells",
        lower: |cx, args| summarise(cx, args, Summary::Sum),
    },
    Function {
        name: "mean",
        parameters: OF_ONE,
        help: "The mean, likewise. That of angles is circular",
        lower: |cx, args| summarise(cx, args, Summary::Mean),
    },
    Function {
        name: "min",
        parameters: OF_MANY,
        help: "The least of its arguments, of a list, or of a value over particles or cells",
        lower: |cx, args| summarise(cx, args, Summary::Min),
    },
    Function {
        name: "max",
        parameters: OF_MANY,
        help: "The greatest, likewise",
        lower: |cx, args| summarise(cx, args, Summary::Max),
    },
];

fn count<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let help = match args.get("list") {
        Some(Value::List(list)) if args.given.len() == 1 && list.items.iter().all(Value::is_data) => {
            return Ok(Value::Number(value::Number::constant(cx.graph, list.items.len() as f64, false)));
        }
        Some(Value::Bool(_)) => "write `count(where: condition)`",
        None if !args.given.is_empty() => {
            return cx.over_sources(args, None, |cx, sources, _| Ok(Value::Number(sources.count(cx))));
        }
        _ => "write `count(over: species)`",
    };
    Err(cx.fail(Problem::error(args.span, "`count` does not say what to count").help(help)))
}

fn summarise<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, summary: Summary) -> Lowered<Value<'g>> {
    let expr = args.expr("value").ok_or(Failed)?;
    let qualified = ["over", "where", "range"].iter().any(|name| args.expr(name).is_some());
    if args.expr("others").is_some() {
        if qualified {
            return Err(
                cx.error(args.span("others"), format!("`{}` takes one value for each particle or cell", args.name))
            );
        }
        let values = cx.eval_all([expr].into_iter().chain(args.exprs("others")))?;
        return cx.summary_of(&values, summary, args);
    }
    if !qualified && !cx.varies_by_cell(expr)? {
        let list = cx.typed(expr, value::Type::List, &format!("the only argument of `{}`", args.name))?;
        return cx.summary_of(list.items().unwrap_or_default(), summary, args);
    }
    cx.over_sources(args, Some(expr), |cx, sources, values| {
        let zero = Value::from(cx.graph.float(0.0));
        let result = if values.is_empty() { Some(zero) } else { summary.of(cx, sources, values) };
        let result = result.ok_or_else(|| cx.error(expr.span, "this is not of the same type for each species"))?;
        let fallback = match args.expr("else") {
            Some(_) => args.value("else")?.clone(),
            None if matches!(summary, Summary::Sum | Summary::Mean) => return Ok(result),
            None => result.map(|float| float.like(0.0)),
        };
        // A plain zero stands for a zero of any type.
        let fallback = if fallback.words().iter().all(|it| it.literal() == Some(0)) {
            result.map(|it| it.like(0.0))
        } else {
            fallback
        };
        let none = sources.count(cx).float.equals(0.0);
        Value::select(none, &fallback, &result)
            .ok_or_else(|| cx.mismatch(args.name, &result, &fallback, args.span("else")))
    })
}

/// The lesser or the greater, or a NaN if either is one, so that it is still reported on reaching the state.
fn keeping_nan<'g>(a: F<'g>, b: F<'g>, pick: fn(F<'g>, F<'g>) -> F<'g>) -> F<'g> {
    match (a.bounds().nan, b.bounds().nan) {
        (false, _) => pick(a, b),
        (true, false) => pick(b, a),
        (true, true) => a.equals(a).select(pick(a, b), a).assume(pick(a, b).bounds().hull(pick(b, a).bounds())),
    }
}

/// Each species of a selection once, in the order of the alphabet.
pub fn distinct(selection: &[(SpeciesId, Option<value::Number>)]) -> Vec<SpeciesId> {
    selection.iter().map(|(id, _)| *id).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl<'g> Lowering<'g> {
    /// Whether the lone argument `expr` is a field to sum over cells, and not a list to sum here.
    fn varies_by_cell(&mut self, expr: &'g Expr) -> Lowered<bool> {
        // This is a trial, and each one doubles the cost of whatever it is nested in.
        self.spend(100, expr.span)?;
        let placed = self.scope.place.is_some() || self.scope.particle.is_some();
        let trial = Scope { read_place: false, ..self.scope.clone() };
        let (value, trial) = self.within(if placed { trial } else { trial.over_cells() }, |cx| cx.eval(expr));
        let is_list = value?.items().is_some();
        Ok(trial.read_place && !(placed && is_list))
    }

    pub(super) fn sum_of(&mut self, items: &[Value<'g>], args: &Args<'g>) -> Lowered<Value<'g>> {
        self.summary_of(items, Summary::Sum, args)
    }

    fn summary_of(&mut self, items: &[Value<'g>], summary: Summary, args: &Args<'g>) -> Lowered<Value<'g>> {
        let Some((first, rest)) = items.split_first() else {
            return Ok(args.get("else").cloned().unwrap_or(self.graph.float(0.0).into()));
        };
        let is_angle = |item: &Value| matches!(item, Value::Angle(_));
        if summary == Summary::Mean && items.iter().all(is_angle) {
            let arrows =
                items.iter().filter_map(Value::floats).map(|angle| crate::ir::op::intrinsic::direction(angle[0]));
            let (x, y) = arrows.reduce(|sum, arrow| (sum.0 + arrow.0, sum.1 + arrow.1)).ok_or(Failed)?;
            return Ok(Value::Angle(crate::ir::op::intrinsic::angle(x, y)));
        }
        let mut result = first.clone();
        for item in rest {
            let large = |value: &Value| value.number().and_then(|it| it.whole).is_some_and(|it| !it.is_small());
            let combined = match summary {
                Summary::Sum | Summary::Mean => arithmetic(Operator::Add, &result, item),
                Summary::Min if large(&result) || large(item) => {
                    order(&result, item).and_then(|it| Value::select(it.0, &result, item))
                }
                Summary::Max if large(&result) || large(item) => {
                    order(&result, item).and_then(|it| Value::select(it.0, item, &result))
                }
                Summary::Min => pairwise(&result, item, &|a, b| keeping_nan(a, b, F::min)),
                Summary::Max => pairwise(&result, item, &|a, b| keeping_nan(a, b, F::max)),
            };
            result = combined.ok_or_else(|| self.mismatch(args.name, &result, item, args.span))?;
        }
        Ok(if summary == Summary::Mean { result.map(|sum| sum / items.len() as f32) } else { result })
    }

    /// The species that `value` names, each with the member if only one is meant.
    pub fn selection(&mut self, value: &Value<'g>, span: Span) -> Lowered<Vec<(SpeciesId, Option<value::Number<'g>>)>> {
        match value {
            Value::Species { id, member } => Ok(vec![(*id, *member)]),
            Value::Word("all") => Ok((0..self.outline.species().count()).map(|id| (SpeciesId(id), None)).collect()),
            Value::List(list) => {
                Ok(list.items.iter().map(|it| self.selection(it, span)).collect::<Lowered<Vec<_>>>()?.concat())
            }
            _ => {
                Err(self
                    .error(span, format!("this must be a species, a list of them or `all`, not {}", value.describe())))
            }
        }
    }

    /// The stored particles that `value` names, once for each species, with `present` narrowed to its members.
    pub fn selected_particles(&mut self, value: &Value<'g>, span: Span) -> Lowered<Vec<Particle<'g>>> {
        let selection = self.selection(value, span)?;
        self.require_constant_or_global(value, span)?;
        let laid_out = distinct(&selection).into_iter().filter(|id| id.0 < self.species.len());
        Ok(laid_out.map(|id| self.narrowed(self.stored_particle(id), &selection)).collect())
    }

    /// `particle`, present only if it is one of the members that `selection` names.
    pub fn narrowed(
        &self,
        particle: Particle<'g>,
        selection: &[(SpeciesId, Option<value::Number<'g>>)],
    ) -> Particle<'g> {
        let members = selection.iter().filter(|(id, _)| *id == particle.species).map(|(_, member)| member);
        let chosen = members.map(|member| member.map_or(self.graph.truth(true), |it| it.compare(particle.kind).1));
        Particle {
            present: particle.present & chosen.fold(self.graph.truth(false), |any, this| any | this),
            ..particle
        }
    }

    /// Gives `finish` what a summary runs over, which is the lane's neighbours or else the world, and its terms.
    fn over_sources(
        &mut self,
        args: &Args<'g>,
        value: Option<&'g Expr>,
        finish: impl FnOnce(&mut Self, &dyn Terms<'g>, &[Value<'g>]) -> Lowered<Value<'g>>,
    ) -> Lowered<Value<'g>> {
        let (over, range) = (args.expr("over").is_some(), args.expr("range"));
        if let Some(range) = range.filter(|_| !over) {
            return Err(self.fail(
                Problem::error(range.span, "a `range:` needs particles to look for").help("name them with `over:`"),
            ));
        }
        if range.is_none() && !(over && matches!(self.scope.role, Role::Species | Role::Substrate | Role::Render)) {
            let (lanes, values) = self.survey(args, value)?;
            return finish(self, &lanes, &values);
        }
        self.looking(args, |cx| {
            let (neighbours, values): (Vec<_>, Vec<_>) =
                cx.neighbours(args, "over", &|cx| value.map(|expr| cx.term(expr)).transpose())?.into_iter().unzip();
            finish(cx, &neighbours, &values.into_iter().flatten().collect::<Vec<_>>())
        })
    }

    /// What one particle or cell contributes. A condition counts as 1 or 0.
    fn term(&mut self, expr: &'g Expr) -> Lowered<Value<'g>> {
        let value = match self.eval(expr)? {
            Value::Bool(truth) => truth.select(self.graph.float(1.0), 0.0).into(),
            value if value.floats().is_none() => self.expect(value, Number, "what is summed up", expr.span)?,
            value => value,
        };
        self.require_finite(&value.floats().ok_or(Failed)?, expr.span).map(|()| value)
    }

    fn require_constant_or_global(&mut self, value: &Value<'g>, span: Span) -> Lowered<()> {
        if value.varies() > Varies::ByStep {
            return Err(self.error(span, "this choice of particles must be the same everywhere"));
        }
        Ok(())
    }

    /// A scope for some other lanes. It keeps what is the same everywhere, and hides the rest.
    pub fn aside(&self, role: Role) -> Scope<'g> {
        let reach = |(name, local): &(&'g str, Local<'g>)| match local {
            Local::Bound(value) if value.varies() > Varies::ByStep => (*name, Local::OutOfReach),
            _ => (*name, local.clone()),
        };
        Scope {
            locals: self.scope.locals.iter().map(reach).collect(),
            kind: self.scope.kind.filter(|kind| kind.float.0.varies() <= Varies::ByStep),
            guard: if self.scope.guard.0.varies() <= Varies::ByStep {
                self.scope.guard
            } else {
                self.graph.truth(true)
            },
            site: self.scope.site,
            ..self.new_scope(role, "")
        }
    }

    /// The particles or cells that a summary runs over, and `value` for each set of them.
    fn survey(&mut self, args: &Args<'g>, value: Option<&'g Expr>) -> Lowered<(Vec<Lanes<'g>>, Vec<Value<'g>>)> {
        if !self.laid_out || self.scope.role == Role::Start {
            return Err(self.too_early(args.span));
        }
        let scopes: Vec<(Domain, Scope)> = match args.get("over") {
            Some(over) => {
                let particles = self.selected_particles(over, args.span("over"))?.into_iter();
                particles
                    .map(|it| (Domain::Particles(self.species[it.species.0].pool), self.aside(Role::Global).over(it)))
                    .collect()
            }
            None if !self.has_cells() => {
                let problem = Problem::error(args.span, format!("`{}` has no cells to run over", args.name));
                return Err(self.fail(problem.help("name the particles with `over: species`")));
            }
            None => vec![(self.cells(), self.aside(Role::Global).over_cells())],
        };
        // A summary is of the state as the step began, even in the middle of a substrate's rules.
        let running = std::mem::take(&mut self.running);
        let surveyed: Vec<_> =
            scopes.into_iter().map(|(domain, scope)| self.survey_one(domain, scope, args, value)).collect();
        self.running = running;
        let (lanes, values): (Vec<_>, Vec<_>) = surveyed.into_iter().collect::<Lowered<Vec<_>>>()?.into_iter().unzip();
        Ok((lanes, values.into_iter().flatten().collect()))
    }

    fn survey_one(
        &mut self,
        domain: Domain,
        scope: Scope<'g>,
        args: &Args<'g>,
        expr: Option<&'g Expr>,
    ) -> Lowered<(Lanes<'g>, Option<Value<'g>>)> {
        let (outcome, scope) = self.within(scope, |cx| {
            let wanted = args.expr("where").map_or(Ok(cx.graph.truth(true)), |expr| cx.condition(expr, "`where:`"))?;
            Ok((wanted, cx.guarded(wanted, |cx| expr.map(|expr| cx.term(expr)).transpose())?))
        });
        self.scope.site = scope.site;
        let (wanted, value) = outcome?;
        let included = scope.particle.map_or(wanted, |particle| particle.present & wanted);
        Ok((Lanes { domain, included, checks: scope.effects }, value))
    }
}
