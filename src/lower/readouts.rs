//! What a run reports: counts, measures, and the names of its columns and grids.

use super::plan::Task;
use super::scope::Role;
use super::sums::Lanes;
use super::value::{Number, SpeciesId, Value};
use super::{Lowered, Lowering};
use crate::check::Definition;
use crate::ir::graph::Val;
use crate::ir::op::intrinsic;
use crate::ir::{Domain, Effect, GlobalId, Node};
use crate::model::{Attribute, Encoding, Kind, Readout, Substrate};
use crate::param::{Constant, Param, shortest};
use crate::syntax::ast::{Group, Name};

fn member_name(group: &Group, member: u32) -> String {
    if group.family.is_some() { format!("{}[{member}]", group.name.text) } else { group.name.text.clone() }
}

/// Each word of a value, and how it stands for a number.
fn encoded<'g>(value: &Value<'g>) -> Vec<(Val<'g>, Encoding)> {
    match value {
        Value::List(list) => list.items.iter().flat_map(encoded).collect(),
        Value::Number(Number { whole: Some(whole), .. }) if whole.fits() => vec![(whole.word.0, Encoding::Integer)],
        Value::Bool(truth) => vec![(truth.0, Encoding::Truth)],
        _ => value.words().into_iter().map(|word| (word, Encoding::Float)).collect(),
    }
}

impl<'g> Lowering<'g> {
    /// The top-level definitions, in the order of the file.
    fn in_file_order(&self) -> Vec<(&'g Name, Definition<'g>)> {
        let mut definitions: Vec<_> = self.outline.names.values().copied().collect();
        definitions.sort_by_key(|(name, _)| name.span.start);
        definitions
    }

    pub fn params_in_order(&self) -> Vec<Param> {
        self.in_file_order().iter().filter_map(|(name, _)| self.params.get(&*name.text).cloned()).collect()
    }

    /// A value that is known by now, as the author could have written it.
    pub fn plain(&self, value: &Value<'g>) -> Constant {
        let floats = value.floats().unwrap_or_default();
        let mut floats = floats.into_iter().map(|float| shortest(float.known().unwrap_or(0.0)));
        match value {
            Value::Number(Number { whole: Some(whole), .. }) => Constant::Number(whole.lo as f64),
            Value::Number(_) => Constant::Number(floats.next().unwrap_or(0.0)),
            Value::Angle(_) => Constant::Angle(floats.next().unwrap_or(0.0)),
            Value::Bool(truth) => Constant::Bool(truth.known() == Some(true)),
            Value::Vector(_) => Constant::Vector(floats.collect()),
            Value::Color(_) => Constant::Color(std::array::from_fn(|_| floats.next().unwrap_or(1.0))),
            Value::List(list) => Constant::List(list.items.iter().map(|item| self.plain(item)).collect()),
            Value::Range(ends) => Constant::Other(format!("{}..{}", self.plain(&ends[0]), self.plain(&ends[1]))),
            Value::Text(text) => Constant::Other(format!("\"{text}\"")),
            Value::Word(word) => Constant::Other((*word).into()),
            Value::Species { id, member } => {
                let name = self.outline.species().nth(id.0).map_or("", |group| &group.name.text);
                let member = member.map(|member| format!("[{}]", self.plain(&Value::Number(member))));
                Constant::Other(format!("{name}{}", member.unwrap_or_default()))
            }
        }
    }

    fn publish(&mut self, value: Val<'g>, effects: &mut Vec<Effect>) -> GlobalId {
        let global = self.storage.global(0);
        effects.push(Effect::Set { global, value: value.id });
        global
    }

    /// Each species and member, with the effects that count them.
    pub fn kinds(&mut self, effects: &mut Vec<Effect>) -> Vec<Kind> {
        let mut ids: Vec<SpeciesId> = (0..self.species.len()).map(SpeciesId).collect();
        ids.sort_by_key(|id| self.species[id.0].group.name.span.start);
        let mut kinds = Vec::new();
        for id in ids {
            for member in 0..self.species[id.0].kinds() {
                let count = self.population(id, member);
                let count = self.publish(count, effects);
                let species = &self.species[id.0];
                let (name, tag) = (member_name(species.group, member), species.first_tag + member);
                let listed =
                    species.roster.as_ref().map(|it| it.rows.iter().filter(|row| row.1 == member).count() as u32);
                let starting = listed.unwrap_or(species.total / species.kinds());
                kinds.push(Kind { name, pool: species.pool, tag, count, starting, attributes: self.attributes(id) });
            }
        }
        kinds
    }

    fn population(&mut self, id: SpeciesId, member: u32) -> Val<'g> {
        let species = &self.species[id.0];
        let pool = &self.pools[species.pool.index()];
        if pool.keeps_counts && species.roster.is_none() {
            return self.graph.tuned(species.total / species.kinds());
        }
        let is_kind = |tags| crate::ir::word::Int(self.graph.add(Node::Load(tags))).equals(species.first_tag + member);
        let included = pool.tag.map_or(self.graph.truth(true), is_kind);
        let count =
            self.count_lanes(&[Lanes { domain: Domain::Particles(species.pool), included, checks: Vec::new() }]);
        encoded(&Value::Number(count))[0].0
    }

    fn attributes(&self, id: SpeciesId) -> Vec<Attribute> {
        let species = &self.species[id.0];
        let pool = &self.pools[species.pool.index()];
        let float = |(name, column): (&str, _)| Attribute { name: name.to_owned(), column, encoding: Encoding::Float };
        let heading = pool.has_heading.then_some(("heading", pool.heading));
        let velocity = ["vx", "vy", "vz"].into_iter().zip(pool.velocity.iter().copied()).filter(|_| pool.has_velocity);
        let mut attributes: Vec<Attribute> = heading.into_iter().chain(velocity).map(float).collect();
        for (name, (shape, columns)) in
            species.variables.iter().filter_map(|(name, it)| Some((name, it.as_ref().ok()?)))
        {
            let stored = encoded(&shape.holding(|i| self.graph.add(Node::Load(columns[i]))));
            let words = shape.word_names(&super::roster::column_name(name)).into_iter().zip(columns).zip(stored);
            attributes.extend(words.map(|((name, &column), (_, encoding))| Attribute { name, column, encoding }));
        }
        attributes
    }

    pub fn substrate_names(&self) -> Vec<Substrate> {
        let mut layers: Vec<_> = self.layers.iter().collect();
        layers.sort_by_key(|layer| layer.group.name.span.start);
        layers
            .into_iter()
            .map(|it| Substrate { name: member_name(it.group, it.member), grids: it.grids.clone() })
            .collect()
    }

    /// A column for each number of each measure, with the effects that work them out.
    pub fn measures(&mut self, effects: &mut Vec<Effect>) -> Vec<Readout> {
        let mut readouts = Vec::new();
        for (name, definition) in self.in_file_order() {
            let Definition::Measure(expr) = definition else { continue };
            let Ok(value) = self.defined(name, definition, name.span) else { continue };
            if self.require_data(&value, "a `measure`", expr.span).is_ok() {
                effects.extend(self.global_checks.remove(&name.text).unwrap_or_default());
                for (name, (word, encoding)) in value.word_names(&name.text).into_iter().zip(encoded(&value)) {
                    readouts.push(Readout { name, global: self.publish(word, effects), encoding });
                }
            }
        }
        readouts
    }

    /// The words of each top-level `var`, and the work of updating them.
    pub fn memories(&mut self) -> (Vec<(String, GlobalId)>, Task) {
        let (mut words, mut effects) = (Vec::new(), Vec::new());
        for &(name, definition) in self.outline.names.values() {
            let Definition::Var { next: expr, .. } = definition else { continue };
            let (updated, scope) = self.within(self.new_scope(Role::Global, &name.text), |cx| -> Lowered<_> {
                let now = cx.defined(name, definition, name.span)?;
                let next = cx.typed(expr, now.ty(), &format!("the `next:` of `{}`", name.text))?;
                let next = cx.matching(&next, &now, name.span, expr.span)?;
                cx.require_finite(&next.floats().unwrap_or_default(), expr.span)?;
                Ok((now, next.map(intrinsic::settle)))
            });
            effects.extend(scope.effects);
            let Ok((now, next)) = updated else { continue };
            for ((name, now), next) in now.word_names(&name.text).into_iter().zip(now.words()).zip(next.words()) {
                if let Node::Global(global) = now.node() {
                    words.push((name, global));
                    effects.push(Effect::Set { global, value: next.id });
                }
            }
        }
        (words, Task::new("globals", Domain::Once, effects))
    }
}
