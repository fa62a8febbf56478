//! How particles add to substrates, and take from them.

use super::{Args, Function, Parameter, Verb, arg, label};
use crate::check::{Definition, suggestion};
use crate::diagnostic::Problem;
use crate::ir::NOWHERE;
use crate::ir::graph::{B, I};
use crate::lower::deposit::Deposit;
use crate::lower::imprint::Imprint;
use crate::lower::scope::Role;
use crate::lower::substrate::LayerId;
use crate::lower::value::Type::{Any, Number, Syntax, Vector};
use crate::lower::value::Value;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::{Expr, ExprKind};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "deposit",
        parameters: &[
            arg("substrate", Syntax),
            arg("amount", Any),
            label("radius", Number).optional(),
            label("stamp", Any).optional(),
            label("at", Vector).optional(),
        ],
        help: "Adds to the cell under the particle, or `at` a point. A negative amount removes. `radius` spreads it over a \
           fading disc, and `stamp` multiplies it by a matrix or an image, turned to the heading",
        lower: deposit,
    },
    Verb {
        name: "take",
        parameters: TAKEN,
        help: "Eats from the cell, where what it got is of no interest",
        lower: |cx, args| take(cx, args).map(|_| ()),
    },
];

const TAKEN: &[Parameter] = &[arg("substrate", Syntax), arg("amount", Number)];

pub const FUNCTIONS: &[Function] = &[Function {
    name: "take",
    parameters: TAKEN,
    help: "Eats up to `amount` from the cell under the particle, and gives what it got. Takers share in proportion to demand",
    lower: take,
}];

/// Layers of which a deposit reaches one, `member`, where `chosen` holds.
struct Target<'g> {
    layers: Vec<LayerId>,
    member: I<'g>,
    chosen: B<'g>,
}

fn deposit<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let (layers, member) = cx.substrate_named(args.expr("substrate").ok_or(Failed)?, args.name)?;
    let (point, outside) = match args.get("at") {
        Some(_) => cx.locate(&args.floats("at")?, cx.sensor_edges(), args.span)?,
        None => (cx.here(args.name, args.span)?, cx.graph.truth(false)),
    };
    let species = cx.particle(args.name, args.span)?.species;
    let (pool, active) = (cx.species[species.0].pool, cx.scope.active() & !outside);
    let imprint = match (args.get("radius"), args.get("stamp")) {
        (None, None) => Imprint::cell(point),
        (Some(_), None) => cx.disc(&point, args.float("radius")?, active, args.span("radius"))?,
        (None, Some(stamp)) => cx.stamp(&point, stamp, active, args.span("stamp"))?,
        (Some(_), Some(_)) => {
            return Err(cx.error(args.span("stamp"), "a deposit takes `radius:` or `stamp:`, not both"));
        }
    };
    cx.allow_rounds(pool, &imprint, args.span)?;

    let amount = args.value("amount")?;
    // A whole family takes a list, with an amount for each member.
    let fixed = member.is_some_and(|member| member.0.literal().is_some());
    let listed = amount.items().filter(|amounts| amounts.len() == if fixed { 1 } else { layers.len() });
    let hits = u64::from(cx.species[species.0].total) * u64::from(imprint.most_cells);
    let targets = match member {
        Some(member) if listed.is_none() && member.0.known().is_none() && cx.lands_together(&layers, hits) => {
            vec![Target { layers, member, chosen: cx.graph.truth(true) }]
        }
        _ => {
            let chosen = |at: u32| member.map_or(cx.graph.truth(true), |member| member.equals(at));
            let alone = |(layer, at)| Target { layers: vec![layer], member: cx.graph.int(0), chosen: chosen(at) };
            layers.into_iter().zip(0..).map(alone).filter(|it| it.chosen.0.literal() != Some(0)).collect()
        }
    };
    for (at, Target { layers, member, chosen }) in targets.into_iter().enumerate() {
        let (amount, ty) = (listed.map_or(amount, |amounts| &amounts[at]), cx.layers[layers[0].0].stored.ty());
        let amounts = cx.expect(amount.clone(), ty, "the `amount` of `deposit`", args.span("amount"))?;
        let cell = cx.landing_index(&imprint.point, member, layers.len());
        let index = (active & chosen & imprint.lands).select(cell, NOWHERE);
        for (part, amount) in amounts.floats().ok_or(Failed)?.into_iter().enumerate() {
            let peak = amount * imprint.heaviest;
            cx.guarded(chosen, |cx| cx.require_finite(&[peak], args.span))?;
            cx.deposits.made.push(Deposit {
                pool,
                grids: layers.iter().map(|layer| cx.layers[layer.0].grids[part]).collect(),
                active: active & chosen,
                rounds: imprint.rounds,
                index,
                amount: amount * imprint.weight,
                peak,
                span: args.span,
            });
        }
    }
    Ok(())
}

fn take<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let target = args.expr("substrate").ok_or(Failed)?;
    if cx.scope.role != Role::Species
        || cx.scope.particle.is_none()
        || cx.scope.place.is_some()
        || cx.scope.pair.is_some()
    {
        let problem = Problem::error(args.span, "only the rules of a species can `take`, from the particle's own cell");
        return Err(
            cx.fail(problem.help("write `let got = take(food, 1)` there, and keep that in a variable if need be"))
        );
    }
    let ((layers, member), amount) = (cx.substrate_named(target, args.name)?, args.float("amount")?);
    if member.is_none() && layers.len() > 1 {
        let help = format!("pick one, as in `{}[kind]`", cx.sources.text(target.span));
        return Err(cx.fail(Problem::error(target.span, "`take` eats from one member of a family").help(help)));
    }
    for layer in &layers {
        cx.expect(cx.layers[layer.0].stored.clone(), Number, "what `take` eats", target.span)?;
    }
    cx.require_finite(&[amount], args.span("amount"))?;
    cx.require_not_negative(amount, "the `amount` of `take`", args.span("amount"))?;
    let chosen = |(layer, at)| (layer, member.map_or(cx.graph.truth(true), |member| member.equals(at)));
    let layers: Vec<_> = layers.into_iter().zip(0u32..).map(chosen).filter(|it| it.1.0.literal() != Some(0)).collect();
    Ok(cx.take(&layers, amount)?.into())
}

impl<'g> Lowering<'g> {
    /// The layers of the substrate that `target` names, and the member that it picks, if it picks one.
    fn substrate_named(&mut self, target: &'g Expr, verb: &str) -> Lowered<(Vec<LayerId>, Option<I<'g>>)> {
        let (base, index) = match &target.kind {
            ExprKind::Index(base, index) => (&**base, Some(&**index)),
            _ => (target, None),
        };
        let name = base.name().unwrap_or_default();
        let Some(&(declared, Definition::Substrate(group))) = self.outline.names.get(name) else {
            let help = suggestion(name, self.outline.substrates().map(|group| group.name.text.as_str()));
            let problem = Problem::error(base.span, format!("no substrate is named {}", self.quote(base.span)));
            return Err(self.fail(problem.help(help.unwrap_or(format!("write `{verb} substrate, amount`")))));
        };
        self.used.insert(declared.span);
        let layers = self.layers_of(name);
        let member = match index {
            _ if layers.is_empty() => return Err(Failed),
            Some(_) if group.family.is_none() => return Err(self.not_a_family(base.span)),
            Some(index) => {
                let number = self.number(index, "an index")?;
                Some(self.checked_index(number, layers.len(), index.span)?.word)
            }
            None => None,
        };
        Ok((layers, member))
    }
}
