//! The verbs that end a particle, change its species, or make another.

use super::{Args, Verb, arg, label};
use crate::check::suggestion;
use crate::diagnostic::Problem;
use crate::lower::offspring::Product;
use crate::lower::value::Type::{Angle, Any, Vector};
use crate::lower::{Failed, Lowered, Lowering};

const PRODUCT: &[super::Parameter] = &[
    arg("species", Any),
    label("position", Vector).optional(),
    label("heading", Angle).optional(),
    label("velocity", Vector).optional(),
    label("variable", Any).any_label(),
];

pub const VERBS: &[Verb] = &[
    Verb {
        name: "become",
        parameters: PRODUCT,
        help: "Turns into another species when the rules end. What is not given carries over, or else takes its starting value",
        lower: |cx, args| {
            let fate = (cx.scope.guard, product(cx, args)?);
            cx.scope.fates.becomes.push(fate);
            Ok(())
        },
    },
    Verb {
        name: "spawn",
        parameters: PRODUCT,
        help: "Makes a new particle when the rules end, on its parent unless told otherwise, which inherits likewise",
        lower: |cx, args| {
            let fate = (cx.scope.guard, product(cx, args)?);
            cx.scope.fates.spawns.push(fate);
            Ok(())
        },
    },
    Verb {
        name: "die",
        parameters: &[],
        help: "Removes the particle when the rules end. It beats `become`",
        lower: |cx, _| {
            cx.scope.fates.dies.push(cx.scope.guard);
            Ok(())
        },
    },
];

fn product<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Product<'g>> {
    let (parent, target) = (cx.particle(args.name, args.span)?.clone(), args.expr("species").ok_or(Failed)?);
    let mut product = Product { span: args.span, ..cx.product(args.value("species")?, Some(&parent), target.span)? };
    let species = &cx.species[product.species.0];
    let (group, variables) = (species.group, species.variables.clone());
    if !target.names().contains(&group.name.text.as_str()) {
        let problem = Problem::error(target.span, format!("`{}` needs the species by its own name", args.name));
        return Err(cx.fail(problem.help(format!("write `{}`", group.name.text))));
    }
    for (name, expr, value) in
        args.given.iter().filter_map(|(name, expr, value)| Some((*name, (*expr)?, value.as_ref()?)))
    {
        let value = match variables.iter().find(|(declared, _)| *declared == name) {
            _ if name == "species" => continue,
            _ if ["position", "heading", "velocity"].contains(&name) => value.clone(),
            Some((_, stored)) => {
                let shape = &stored.as_ref().map_err(|failed| *failed)?.0;
                let value = cx.expect(value.clone(), shape.ty(), &format!("`{name}`"), expr.span)?;
                cx.matching(&value, shape, target.span, expr.span)?
            }
            None => {
                let known = variables.iter().map(|it| it.0).chain(["position", "heading", "velocity"]);
                let problem = Problem::error(expr.span, format!("`{}` has no variable `{name}`", group.name.text));
                return Err(cx.fail(problem.maybe_help(suggestion(name, known))));
            }
        };
        cx.require_finite(&value.floats().unwrap_or_default(), expr.span)?;
        product.given.push((name, value));
    }
    Ok(product)
}
