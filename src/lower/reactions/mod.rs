//! Reactions: what each equation keeps, uses up and makes.
//!
//! Every check draws a waiting time from a hazard, and succeeds if that falls within the check. Where checks
//! compete for a particle the earliest wins, so the order of the file never matters.

mod contact;
mod matching;
mod odds;
mod outcome;
mod unary;

use super::builtins::{Args, REACT};
use super::particle::Particle;
use super::plan::{Phase, Task};
use super::scope::Role;
use super::value::{SpeciesId, Type, Value};
use super::{Failed, Lowered, Lowering, MAX_STEPS};
use crate::check::{Definition, suggestion};
use crate::diagnostic::Problem;
use crate::ir::PoolId;
use crate::ir::graph::B;
use crate::syntax::ast::{self, Expr, ExprKind};

/// The reactions that one pool may have. A reaction's number is packed into the key of its events.
const MAX_REACTIONS: usize = 256;

/// What becomes of a reactant.
#[derive(Clone, Copy)]
enum Fate<'g> {
    Kept,
    ReplacedBy(&'g Expr),
    Removed,
}

#[derive(Clone, Copy)]
struct Reactant<'g> {
    species: SpeciesId,
    /// If absent, any member of the family.
    member: Option<u32>,
    fate: Fate<'g>,
}

struct Reaction<'g> {
    syntax: &'g ast::Reaction,
    args: Args<'g>,
    /// Names it for its draws, by its equation and not its place in the file.
    key: String,
    pool: PoolId,
    reactants: Vec<Reactant<'g>>,
    /// The products that replace no reactant.
    extras: Vec<&'g Expr>,
    /// How many of those are the same as the first reactant.
    copies: usize,
    /// Whether the two reactants are alike and are treated alike, so that a pair rolls only once.
    symmetric: bool,
    every: u32,
    once: bool,
}

impl Reaction<'_> {
    fn keeps(&self, side: usize) -> bool {
        matches!(self.reactants[side].fate, Fate::Kept)
    }

    /// Whether it has a product that is not a reactant.
    fn makes(&self) -> bool {
        !self.extras.is_empty() || self.reactants.iter().any(|it| matches!(it.fate, Fate::ReplacedBy(_)))
    }

    /// Whether that side of a contact is left as it is, and so may serve again. The survivor of `a + a -> a` is not.
    fn is_catalyst(&self, side: usize) -> bool {
        self.reactants.len() == 2 && self.keeps(side) && (!self.symmetric || self.keeps(1 - side))
    }
}

/// How often a phase must run to serve all of `reactions`.
fn common_period(reactions: &[&Reaction]) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    reactions.iter().map(|reaction| reaction.every).fold(0, gcd).max(1)
}

impl<'g> Lowering<'g> {
    /// Contact reactions, then unary ones, then sources. `evictions` follow whatever may add a particle.
    pub fn react(&mut self, evictions: &[Task]) -> Vec<Phase> {
        let mut written = self.outline.reactions.clone();
        written.sort_by_cached_key(|it| {
            self.plain_text(it.call.span) + &it.body.iter().flat_map(|body| self.plain_block(body)).collect::<String>()
        });
        let mut reactions: Vec<Reaction> = Vec::new();
        for syntax in written {
            if reactions.len() == MAX_REACTIONS {
                self.give_up(syntax.call.span, format!("there are more than {MAX_REACTIONS} reactions"));
            }
            let Ok(mut reaction) = self.reaction(syntax) else { continue };
            reaction.key +=
                &format!("#{}", reactions.iter().filter(|it| it.key.split('#').next() == Some(&reaction.key)).count());
            reactions.push(reaction);
        }
        let mut phases = Vec::new();
        for order in [2, 1, 0] {
            for pool in (0..self.pools.len()).map(PoolId::at) {
                let some: Vec<&Reaction> =
                    reactions.iter().filter(|it| it.pool == pool && it.reactants.len() == order).collect();
                match order {
                    _ if some.is_empty() => {}
                    2 => phases.extend(self.contacts(pool, &some)),
                    1 => phases.push(self.unary(pool, &some)),
                    _ => phases.extend(some.into_iter().map(|source| self.source(source))),
                }
            }

            let making: Vec<&Reaction> =
                reactions.iter().filter(|it| it.reactants.len() == order && it.makes()).collect();
            phases.extend(
                (!making.is_empty()).then(|| Phase::Tasks { tasks: evictions.to_vec(), every: common_period(&making) }),
            );
        }
        phases
    }

    /// The characters of a block that mean something.
    fn plain_block(&self, block: &ast::Block) -> Vec<char> {
        block
            .statements
            .iter()
            .flat_map(|statement| self.plain_text(statement.span()).chars().collect::<Vec<_>>())
            .collect()
    }

    fn reaction(&mut self, syntax: &'g ast::Reaction) -> Lowered<Reaction<'g>> {
        let args = self.match_arguments(&REACT, &syntax.call, true);
        let named: Vec<_> = syntax.reactants.iter().chain(&syntax.products).map(|expr| self.species_in(expr)).collect();
        let (args, named) = (args?, named.into_iter().collect::<Lowered<Vec<_>>>()?);
        let text = |expr: &Expr| self.plain_text(expr.span);
        let side = |exprs: &[Expr]| exprs.iter().map(text).collect::<Vec<_>>().join("+");
        let key = format!("{}->{}", side(&syntax.reactants), side(&syntax.products));

        let mut terms = Vec::new();
        for expr in syntax.reactants.iter().chain(&syntax.products) {
            terms.push((expr.span, self.spelling(expr, &syntax.reactants)?));
        }
        let text = |expr: &Expr| terms.iter().find(|it| it.0 == expr.span).map(|it| &it.1);
        let mut products: Vec<&Expr> = syntax.products.iter().collect();
        let kept: Vec<bool> = (syntax.reactants.iter())
            .map(|reactant| {
                products.iter().position(|it| text(it) == text(reactant)).map(|at| products.remove(at)).is_some()
            })
            .collect();
        let alike = matches!(&syntax.reactants[..], [a, b] if text(a) == text(b));
        let (mut products, mut reactants) = (products.into_iter(), Vec::new());
        for ((expr, &species), kept) in syntax.reactants.iter().zip(&named).zip(kept) {
            let fate = if kept { Fate::Kept } else { products.next().map_or(Fate::Removed, Fate::ReplacedBy) };
            let Value::Species { member, .. } = self.fixed(expr, Type::Any, "a reactant")? else { return Err(Failed) };
            reactants.push(Reactant { species, member: member.and_then(|it| it.known()).map(|it| it as u32), fate });
        }
        let every = args.expr("every").map(|expr| {
            let every = self.fixed(expr, Type::Number, "`every`")?;
            self.whole(&every, 1..=MAX_STEPS.into(), "`every`", expr.span)
        });
        let once = args.expr("once").map(|expr| self.fixed(expr, Type::Bool, "`once`")).transpose()?;
        let Some(&first) = named.first() else {
            return Err(self.error(args.span, "this reaction makes nothing from nothing"));
        };
        let extras: Vec<&Expr> = products.collect();
        let reaction = Reaction {
            copies: extras.iter().filter(|it| syntax.reactants.first().map(text) == Some(text(it))).count(),
            symmetric: alike && !matches!((reactants[0].fate, reactants[1].fate), (Fate::Kept, Fate::ReplacedBy(_))),
            pool: self.species[first.0].pool,
            every: every.transpose()?.unwrap_or(1) as u32,
            once: matches!(once, Some(Value::Bool(once)) if once.known() == Some(true)),
            syntax,
            args,
            key,
            reactants,
            extras,
        };
        self.check_arguments(&reaction).map(|()| reaction)
    }

    /// A term of an equation, spelt alike wherever it means the same: `m[k]` as `m[0]`, and `m[kind]` as the reactant.
    fn spelling(&mut self, expr: &'g Expr, reactants: &'g [Expr]) -> Lowered<String> {
        let ExprKind::Index(base, index) = &expr.kind else { return Ok(self.plain_text(expr.span)) };
        if let ([only], Some("kind")) = (reactants, index.name()) {
            let family = if let ExprKind::Index(family, _) = &only.kind { family } else { only };
            if family.name() == base.name() && only.span != expr.span {
                return self.spelling(only, reactants);
            }
        }
        if self.is_fixed(index)
            && let Value::Species { member: Some(member), .. } = self.fixed(expr, Type::Any, "a member")?
            && let Some(member) = member.known()
        {
            return Ok(format!("{}[{member}]", self.plain_text(base.span)));
        }
        Ok(self.plain_text(expr.span))
    }

    /// Whether `expr` is arithmetic on numbers and params.
    fn is_fixed(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Number(_) => true,
            ExprKind::Name(name) => matches!(self.outline.names.get(&**name), Some((_, Definition::Param { .. }))),
            ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => self.is_fixed(a) && self.is_fixed(b),
            _ => false,
        }
    }

    /// A constant in a reaction.
    fn fixed(&mut self, expr: &'g Expr, ty: Type, what: &str) -> Lowered<Value<'g>> {
        let value = self.within(self.new_scope(Role::Constant, what), |cx| cx.typed(expr, ty, what)).0?;
        self.require_constant(&value, what, expr.span).map(|()| value)
    }

    /// The species that a side of an equation names.
    fn species_in(&mut self, expr: &'g Expr) -> Lowered<SpeciesId> {
        let base = if let ExprKind::Index(base, _) = &expr.kind { base } else { expr };
        let name = base.name().unwrap_or_default();
        self.species_named(name).ok_or_else(|| {
            let help = match self.outline.names.get(name) {
                Some((_, definition)) => Some(format!("it is a `{}`, and only species react", definition.keyword())),
                None => suggestion(name, self.outline.species().map(|it| it.name.text.as_str()).chain(["nothing"])),
            };
            self.fail(
                Problem::error(base.span, format!("no species is named {}", self.quote(base.span))).maybe_help(help),
            )
        })
    }

    fn check_arguments(&mut self, reaction: &Reaction<'g>) -> Lowered<()> {
        let (args, order) = (&reaction.args, reaction.reactants.len());
        let has = |name: &str| args.expr(name).is_some();

        let bears_freely = order == 2 && reaction.keeps(0) && reaction.keeps(1) && !reaction.once;
        let of_pair =
            |name: &&str| ["second", "r", "offset", "toward"].contains(name) && !self.outline.names.contains_key(name);
        let of_child = reaction.extras.iter().copied().chain(args.expr("place"));
        let needs_pair = of_child.filter(|it| bears_freely && it.names().iter().any(of_pair)).map(|it| it.span).next();
        let (span, message, help) = match order {
            3.. => (
                reaction.syntax.reactants[2].span,
                "a reaction has at most two reactants",
                "go through a complex: `a + b -> ab`, then `ab + c -> d`",
            ),
            2 if !has("range") => {
                (args.span, "a contact reaction needs a `range:`", "say how close the two must be, as in `range: 2`")
            }
            0 | 1 if has("range") => {
                (args.span("range"), "only a reaction between two particles has a `range:`", "leave it out")
            }
            0 if has("chance") || !has("rate") => (
                args.span("chance"),
                "a source takes a `rate:`",
                "give the mean number of events per unit of time, as in `rate: 5`",
            ),
            0 if reaction.syntax.body.is_some() => {
                (args.span, "a source has no reactant for a body to change", "give the species starting values")
            }
            _ if has("chance") && has("rate") => (
                args.span("rate"),
                "a reaction takes a `chance:` or a `rate:`, not both",
                "`chance:` is per check, and `rate:` per unit of time",
            ),
            _ if has("once") && !(0..order).any(|side| reaction.keeps(side) && order == 2) => (
                args.span("once"),
                "`once:` limits a catalyst, and this reaction has none",
                "a catalyst stands on both sides of a contact reaction",
            ),
            _ if needs_pair.is_some() => (
                needs_pair.unwrap_or(args.span),
                "where two catalysts may react any number of times, what they make sees only the first",
                "add `once: true`, so that each has one partner in a step",
            ),
            _ if has("place") && !reaction.makes() => {
                (args.span("place"), "this reaction makes nothing to place", "leave `place:` out")
            }
            _ => return Ok(()),
        };
        Err(self.fail(Problem::error(span, message).help(help)))
    }

    /// `particle`, present only if it is that reactant.
    fn as_reactant(&self, reaction: &Reaction<'g>, side: usize, mut particle: Particle<'g>) -> Particle<'g> {
        if let Some((member, kind)) = reaction.reactants[side].member.zip(particle.kind.whole) {
            particle.present = particle.present & kind.word.equals(member);
        }
        particle
    }

    /// Whether a reaction is checked in this step, given that its phase runs on every `period`-th.
    fn is_due(&self, reaction: &Reaction<'g>, period: u32) -> B<'g> {
        let Some(step) = self.step().whole.filter(|_| reaction.every != period) else { return self.graph.truth(true) };
        ((step.word + 1) / reaction.every * reaction.every).equals(step.word + 1)
    }
}
