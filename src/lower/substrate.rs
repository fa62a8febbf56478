//! Substrates: their grids, how they are read, and the order in which their rules run.
//!
//! A substrate's running value is an expression over cells. Only when a stencil or a sensor needs it
//! at another cell is it written to a grid, so rules fuse wherever they can.

use std::collections::BTreeMap;

use super::plan::Task;
use super::scope::{Place, Role, Scope};
use super::value::{Number, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::{MAX_MEMBERS, property};
use crate::diagnostic::Span;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Float;
use crate::ir::{Buffer, BufferId, Domain, Effect, Node, Outside, Varies};
use crate::syntax::ast::{Group, Statement};

/// The rules that finish in every substrate before any formula runs.
const LEADING: [&str; 4] = ["blur", "diffuse", "advect", "decay"];

/// One substrate, or one member of a family.
pub struct Layer<'g> {
    pub group: &'g Group,
    pub member: u32,
    /// A grid per component.
    pub grids: Vec<BufferId>,
    /// Its value in each cell as the step began.
    pub stored: Value<'g>,
}

/// A layer, by its place in the alphabet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayerId(pub usize);

/// What layers read as, part-way through their rules. One that is absent reads as stored.
#[derive(Default)]
pub struct Running<'g> {
    values: BTreeMap<LayerId, Value<'g>>,
    /// The layer whose rules these are.
    own: Option<LayerId>,
}

impl<'g> Lowering<'g> {
    pub fn cells(&self) -> Domain {
        Domain::Grid(self.world.shape())
    }

    fn cell_scope(&self, role: Role, group: &Group, member: u32) -> Scope<'g> {
        let kind = Some(Number::constant(self.graph, member.into(), false));
        Scope { kind, ..self.new_scope(role, &format!("{}[{member}] {role:?}", group.name.text)).over_cells() }
    }

    /// The starting value of each member, as a list. One substrate's may read another's.
    fn starts(&mut self, group: &'g Group, span: Span) -> Lowered<Value<'g>> {
        self.once(&format!("{}:", group.name.text), Role::Start, span, |cx| {
            let members = 0..cx.members_of(group)?.unwrap_or(1);
            let starts = members.map(|member| {
                let Some(expr) = property(&group.block, "start") else { return Ok(cx.graph.float(0.0).into()) };
                let (start, scope) = cx.within(cx.cell_scope(Role::Start, group, member), |cx| {
                    let start = cx.eval(expr)?;
                    let ty = if matches!(start.ty(), Type::Vector | Type::Color) { start.ty() } else { Type::Number };
                    let start = cx.expect(start, ty, "`start`", expr.span)?;
                    cx.require_finite(&start.floats().ok_or(Failed)?, expr.span).map(|()| start)
                });
                cx.start_checks.extend(scope.effects);
                // With a plain number in its place, the faults of the rules are still found.
                Ok(start.unwrap_or(cx.graph.float(0.0).into()))
            });
            Ok(Value::list(starts.collect::<Lowered<Vec<_>>>()?))
        })
    }

    /// Gives each substrate its grids, and returns the work of filling them.
    pub fn lay_out_substrates(&mut self) -> Vec<Task> {
        let (mut effects, solid) = (Vec::new(), self.solid(Span::default()).unwrap_or(self.graph.truth(false)));
        for group in self.outline.substrates() {
            let Ok(starts) = self.starts(group, group.name.span) else { continue };
            for (start, member) in starts.items().unwrap_or_default().iter().zip(0..) {
                let shape = self.world.shape();
                let grids: Vec<_> = start.words().iter().map(|_| self.storage.buffer(Buffer::Grid(shape))).collect();
                let stored = start.holding(|i| self.graph.add(Node::Load(grids[i])));
                self.layers.push(Layer { group, member, grids, stored });
                effects.extend(
                    self.store_layer(LayerId(self.layers.len() - 1), &start.map(|it| solid.select(it.like(0.0), it))),
                );
            }
            if self.layers.len() > MAX_MEMBERS {
                self.give_up(
                    group.name.span,
                    format!("there are more than {MAX_MEMBERS} substrates, families included"),
                );
            }
        }
        effects.append(&mut self.start_checks);
        effects.into_iter().map(|effect| Task::new("start", self.cells(), vec![effect])).collect()
    }

    fn store_layer(&self, id: LayerId, value: &Value<'g>) -> Vec<Effect> {
        let parts = self.layers[id.0].grids.iter().zip(value.words());
        let changed = parts.filter(|(grid, word)| word.node() != Node::Load(**grid));
        changed.map(|(&buffer, word)| Effect::Store { buffer, value: intrinsic::settle(Float(word)).0.id }).collect()
    }

    /// The layers of the substrate `name`. There are none if it has a fault.
    pub fn layers_of(&self, name: &str) -> Vec<LayerId> {
        (0..self.layers.len()).filter(|&i| self.layers[i].group.name.text == name).map(LayerId).collect()
    }

    /// A substrate's value at this scope's place. A family's is a list.
    pub fn read_substrate(&mut self, group: &'g Group, span: Span) -> Lowered<Value<'g>> {
        let point = self.here(&group.name.text, span)?;
        let members = if self.scope.role == Role::Start && self.scope.particle.is_none() {
            self.starts(group, span)?
        } else if !self.laid_out && self.scope.role != Role::Start {
            return Err(self.too_early(span));
        } else {
            Value::list(self.layers_of(&group.name.text).into_iter().map(|id| self.running_value(id)))
        };
        let first = members.items().and_then(<[Value]>::first).ok_or(Failed)?;
        let value = if group.family.is_some() { &members } else { first };
        if let Some(Place::Cell) = self.scope.place {
            return Ok(value.clone());
        }
        Ok(self.cells_at_place(value, &point).map(|float| float.assume(Bounds::FINITE)))
    }

    /// An expression over cells, at this scope's place, which is `point`.
    pub fn cells_at_place(&mut self, value: &Value<'g>, point: &[I<'g>]) -> Value<'g> {
        // A particle's own position is worked out anyway, but a sensor's is needed only for its cell.
        let index = match self.scope.place {
            Some(Place::Cell) => return value.clone(),
            Some(Place::Point(_)) => self.world.sensor_index(point),
            None => self.world.cell_index(point),
        };
        value.map_words(&mut |cell, _| {
            let buffer = self.storage.materialise(cell, self.cells());
            Float(self.graph.gather(buffer, index)).assume(cell.bounds()).0
        })
    }

    /// Refuses a constant or a starting value that reads the state, which does not exist yet.
    pub fn too_early(&mut self, span: Span) -> Failed {
        self.error(span, "this is measured during the run, but a constant or a starting value needs it")
    }

    fn running_value(&self, id: LayerId) -> Value<'g> {
        self.running.values.get(&id).unwrap_or(&self.layers[id.0].stored).clone()
    }

    /// The layer whose rules are running, if it belongs to the substrate `name`.
    pub fn own_substrate(&self, name: &str) -> Option<LayerId> {
        self.running.own.filter(|id| self.layers[id.0].group.name.text == name)
    }

    /// The running value of the layer whose rules these are.
    pub fn own_value(&self) -> Lowered<Value<'g>> {
        self.running.own.map(|id| self.running_value(id)).ok_or(Failed)
    }

    /// Changes the running value where the guard holds. The caller has made sure that it is finite.
    pub fn set_own_value(&mut self, value: &Value<'g>) -> Lowered<()> {
        let value = Value::select(self.scope.guard, value, &self.own_value()?).ok_or(Failed)?;
        self.running.values.insert(self.running.own.ok_or(Failed)?, value);
        Ok(())
    }

    /// `name = value` in a substrate's own block. Of a whole family, each member takes its own part.
    pub fn assign_substrate(&mut self, value: &Value<'g>, span: Span) -> Lowered<()> {
        let member = self.layers[self.running.own.ok_or(Failed)?.0].member as usize;
        let value = value.items().map_or(value, |members| &members[member]);
        self.require_finite(&value.floats().ok_or(Failed)?, span)?;
        self.set_own_value(value)
    }

    /// The value of an expression over cells, at a nearby cell.
    pub fn tap(&mut self, value: F<'g>, [dx, dy]: [i32; 2], outside: Outside) -> F<'g> {
        if value.0.varies() <= Varies::ByStep && outside != Outside::Zero {
            return value;
        }
        let grid = self.storage.materialise(value.0, self.cells());
        // Even the cell itself is read from the grid, so that its expression is not worked out a second time.
        Float(self.graph.add(if [dx, dy] == [0, 0] { Node::Load(grid) } else { Node::Tap { grid, dx, dy, outside } }))
            .assume(value.bounds().hull(Bounds::exactly(0.0)))
    }

    /// Adds the deposits and runs every substrate's rules.
    pub fn spread(&mut self) -> Vec<Task> {
        let ids = (0..self.layers.len()).map(LayerId);
        let mut effects = Vec::new();
        let mut scopes: Vec<Scope> = Vec::new();
        for id in ids.clone() {
            let scope = self.cell_scope(Role::Substrate, self.layers[id.0].group, self.layers[id.0].member);
            // Walls hold nothing, and no rule runs in them.
            let scope = Scope { guard: !self.in_wall(None), ..scope };
            let (value, scope) = self.within(scope, |cx| cx.with_deposits(id));
            self.running.values.insert(id, value.map(|cell| scope.guard.select(cell, 0.0)));
            scopes.push(scope);
        }
        for leading in [true, false] {
            // Every layer reads the others as the last phase left them, so their order cannot matter.
            let before = self.running.values.clone();
            let mut after = BTreeMap::new();
            for id in ids.clone() {
                let is_leading =
                    |rule: &&Statement| matches!(rule, Statement::Rule(call) if LEADING.contains(&&*call.name.text));
                let rules: Vec<&Statement> = self.layers[id.0].group.block.rules().collect();
                let (first, rest) = rules.split_at(rules.iter().copied().take_while(is_leading).count());
                self.running.own = Some(id);
                let rules = if leading { first } else { rest }.iter().copied();
                scopes[id.0] = self.within(scopes[id.0].clone(), |cx| cx.run_rules(rules)).1;
                after.extend(self.running.values.insert(id, before[&id].clone()).map(|value| (id, value)));
            }
            self.running.values = after;
        }
        for (id, value) in std::mem::take(&mut self.running).values {
            effects.append(&mut scopes[id.0].effects);
            effects.extend(self.store_layer(id, &value));
        }
        effects.into_iter().map(|effect| Task::new("spread", self.cells(), vec![effect])).collect()
    }
}
