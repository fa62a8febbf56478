//! Whose expression is being lowered: what it can see, where it is, and which random numbers it draws.

use super::cells::Demand;
use super::offspring::Fates;
use super::pairs::{Pair, Partner};
use super::particle::Particle;
use super::plan::Task;
use super::value::{Number, Value};
use super::{Failed, Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{CauseId, Effect, GlobalId, Loop, Node};

/// The kind of code that a scope holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Worked out once, before the run.
    Constant,
    /// A starting value of a particle or a cell.
    Start,
    /// Worked out once a step, or summed over the world.
    Global,
    Species,
    Reaction,
    Substrate,
    Render,
}

/// Where substrates and `position` are read.
#[derive(Clone, Debug)]
pub enum Place<'g> {
    /// The centre of the lane's own cell.
    Cell,
    /// A point, in quanta.
    Point(Vec<I<'g>>),
}

#[derive(Clone, Debug)]
pub enum Local<'g> {
    Bound(Value<'g>),
    /// Its definition had a fault, which has been reported.
    Failed,
    /// It belongs to one particle or cell, and this scope runs over others.
    OutOfReach,
}

#[derive(Clone)]
pub struct Scope<'g> {
    pub role: Role,
    pub locals: Vec<(&'g str, Local<'g>)>,
    pub particle: Option<Particle<'g>>,
    /// If absent, the particle's position.
    pub place: Option<Place<'g>>,
    pub kind: Option<Number<'g>>,
    /// What makes one lane's draws differ from another's.
    pub identity: [I<'g>; 2],
    /// The conditions of the enclosing `if`s.
    pub guard: B<'g>,
    /// A hash of the declaration's name, and how many draws it has made. Neither depends on layout.
    pub site: (u32, u32),
    /// Whether its draws are the same at every step.
    pub timeless: bool,
    pub partners: Vec<Partner<'g>>,
    pub pair: Option<Pair<'g>>,
    /// How many times its `+=`, `*=` and the like apply, if that may be more than once.
    pub repeats: Option<F<'g>>,
    pub fates: Fates<'g>,
    pub demands: Vec<Demand<'g>>,
    pub loops: Vec<Loop>,
    pub effects: Vec<Effect>,
    /// Whether a substrate or `position` has been read.
    pub read_place: bool,
}

/// Random bits for an identity.
pub fn lot<'g>([low, high]: [I<'g>; 2], key: I<'g>) -> I<'g> {
    intrinsic::hash(low, key) + high
}

/// FNV-1a, which is fixed for good: it decides every draw.
pub fn name_hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl<'g> Scope<'g> {
    pub fn new(graph: &'g crate::ir::graph::Graph, role: Role, name: &str) -> Self {
        Self {
            role,
            locals: Vec::new(),
            particle: None,
            place: None,
            kind: None,
            identity: [graph.int(0); 2],
            guard: graph.truth(true),
            site: (name_hash(name), 0),
            timeless: matches!(role, Role::Constant | Role::Start),
            partners: Vec::new(),
            pair: None,
            repeats: None,
            fates: Fates::default(),
            demands: Vec::new(),
            loops: Vec::new(),
            effects: Vec::new(),
            read_place: false,
        }
    }

    /// The same scope, for each cell of a grid.
    pub fn over_cells(self) -> Self {
        let graph = self.guard.0.graph;
        let [x, y] = [0, 1].map(|axis| Int(graph.add(Node::Lane(axis))));
        Self { place: Some(Place::Cell), particle: None, identity: [x | (y << 16), graph.int(0)], ..self }
    }

    /// The same scope, for each particle of a species.
    pub fn over(self, particle: Particle<'g>) -> Self {
        Self { place: None, kind: Some(particle.kind), identity: particle.identity, particle: Some(particle), ..self }
    }

    /// Where effects happen: inside the enclosing `if`s, for a particle that is there.
    pub fn active(&self) -> B<'g> {
        self.particle.as_ref().map_or(self.guard, |particle| particle.present & self.guard)
    }
}

impl<'g> Lowering<'g> {
    pub fn new_scope(&self, role: Role, name: &str) -> Scope<'g> {
        Scope::new(self.graph, role, name)
    }

    /// Runs `body` in `scope`, and gives the scope back as `body` left it.
    pub fn within<T>(&mut self, scope: Scope<'g>, body: impl FnOnce(&mut Self) -> T) -> (T, Scope<'g>) {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = body(self);
        (result, std::mem::replace(&mut self.scope, outer))
    }

    /// Runs `body` in `scope`, and adds what it does to `task`.
    pub fn in_task<T>(&mut self, scope: Scope<'g>, task: &mut Task, body: impl FnOnce(&mut Self) -> T) -> T {
        let (result, scope) = self.within(scope, body);
        task.effects.extend(scope.effects);
        task.loops.extend(scope.loops);
        result
    }

    /// Runs `body` only where `condition` holds.
    pub fn guarded<T>(&mut self, condition: B<'g>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.guard;
        self.scope.guard = outer & condition;
        let result = body(self);
        self.scope.guard = outer;
        result
    }

    /// Two hashes of the seed and the step, of which the second is also this call site's own.
    pub fn site_keys(&mut self) -> Lowered<[I<'g>; 2]> {
        let [first, second] = self.seed_words()?;
        let step = if self.scope.timeless {
            self.graph.int(u32::MAX)
        } else {
            Int(self.graph.add(Node::Global(GlobalId::STEP)))
        };
        let (name, ordinal) = &mut self.scope.site;
        *ordinal += 1;
        let site = intrinsic::hash(self.graph.int(*name), self.graph.int(ordinal.wrapping_mul(0x9e37_79b9)));
        Ok([intrinsic::hash(step, first), intrinsic::hash(intrinsic::hash(step, second), site)])
    }

    /// Fresh random bits: a hash of the seed, the step, the lane's identity and this call site.
    pub fn random_bits(&mut self) -> Lowered<I<'g>> {
        let [step, site] = self.site_keys()?;
        Ok(intrinsic::hash(lot(self.scope.identity, step), site))
    }

    /// A fresh draw from 0 up to 1.
    pub fn random_share(&mut self) -> Lowered<F<'g>> {
        Ok(intrinsic::uniform(self.random_bits()?))
    }

    /// A new reason to stop. Of several in one step, the one that was made first is reported.
    pub fn cause(&mut self, problem: Problem) -> CauseId {
        self.causes.push(problem);
        CauseId::at(self.causes.len() - 1)
    }

    /// Stops the run with `problem` where `fault` holds. A fault in a constant is reported now instead.
    pub fn stop_if(&mut self, fault: B<'g>, problem: impl FnOnce(&Self) -> Problem) -> Lowered<()> {
        let when = fault & self.scope.active();
        if fault.known() == Some(true) && self.scope.guard.known() != Some(false) {
            return Err(self.fail(problem(self)));
        }
        if fault.known() != Some(false) && when.known() != Some(false) {
            let cause = self.cause(problem(self));
            self.scope.effects.push(Effect::Stop { cause, when: when.0.id });
        }
        Ok(())
    }

    /// Stops the run if any of `floats` is infinite or not a number.
    pub fn require_finite(&mut self, floats: &[F<'g>], span: Span) -> Lowered<()> {
        floats.iter().try_for_each(|&float| {
            self.stop_if(intrinsic::not_finite(float), |cx| {
                Problem::error(span, format!("{} gives a value that is not finite", cx.quote(span)))
                    .help("look for a division by zero, `sqrt` or `log` of a negative number, or growth without limit")
            })
        })
    }

    /// Stops the run if `share` leaves 0 to 1.
    pub fn require_share(&mut self, share: F<'g>, what: &str, span: Span) -> Lowered<()> {
        if share.bounds().is_within(0.0, 1.0) {
            return Ok(());
        }
        self.stop_if(!(share.ge(0.0) & share.le(1.0)), |_| out_of_range(share, what, "be between 0 and 1", span))
    }

    pub fn require_not_negative(&mut self, value: F<'g>, what: &str, span: Span) -> Lowered<()> {
        if value.bounds().is_within(0.0, f32::INFINITY) {
            return Ok(());
        }
        self.stop_if(!value.ge(0.0), |_| out_of_range(value, what, "be zero or more", span))
    }

    /// Likewise for a value of the picture, which is never a reason to stop a run, and so is checked only if constant.
    pub fn require_known_not_negative(&mut self, value: F<'g>, what: &str, span: Span) -> Lowered<()> {
        value.known().map_or(Ok(()), |_| self.require_not_negative(value, what, span))
    }

    /// The particle whose rules these are.
    pub fn particle(&mut self, what: &str, span: Span) -> Lowered<&mut Particle<'g>> {
        if self.scope.particle.is_none() {
            return Err(self.out_of_place(what, "a particle", span));
        }
        self.scope.particle.as_mut().ok_or(Failed)
    }

    /// Reports that `what` needs something that this scope lacks.
    pub fn out_of_place(&mut self, what: &str, needs: &str, span: Span) -> Failed {
        let help = match self.scope.role {
            Role::Render if needs == "a family" => "write the expression in the `draw` of a family".to_owned(),
            _ if needs == "a family" => "a family is declared with its size, as in `species name[3] { }`".to_owned(),
            Role::Constant => "this value is worked out once, before the run".to_owned(),
            Role::Global if needs == "a particle" => format!("name the particles, as in `mean({what}, over: ...)`"),
            Role::Global => format!("sum it up over the world, as in `mean({what})`"),
            Role::Reaction if self.scope.partners.is_empty() => {
                format!("a source has no reactant; use a measure, or `sample({what}, point)` for a substrate")
            }
            Role::Reaction => format!("say whose it is, as in `first.{what}`"),
            _ => "use it in the rules of a species".to_owned(),
        };
        self.fail(Problem::error(span, format!("`{what}` needs {needs}, and there is none here")).help(help))
    }
}

fn out_of_range(value: F, what: &str, rule: &str, span: Span) -> Problem {
    Problem::error(
        span,
        format!("{what} must {rule}{}", value.known().map_or(String::new(), |it| format!(", not {it}"))),
    )
}
