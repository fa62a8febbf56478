//! How particles are stored: species that are linked share a pool of columns, told apart by a tag.

use std::collections::BTreeMap;

use super::links::Traits;
use super::particle::Particle;
use super::species::{Species, Stored};
use super::value::{Number, SpeciesId, Value, Whole};
use super::world::Edges;
use super::{Lowered, Lowering};
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, I, Val};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int, Mask};
use crate::ir::{Buffer, BufferId, DEAD, Effect, Node, Pool, PoolId};
use crate::model::PoolColumns;

pub struct PoolLayout {
    /// That of its first species, which keys its random draws.
    pub name: String,
    pub species: Vec<SpeciesId>,
    pub count: u32,
    pub identity: Vec<BufferId>,
    /// Which species, and which member of it. A pool of one kind that never dies needs none.
    pub tag: Option<BufferId>,
    pub kinds: u32,
    pub mortal: bool,
    pub grows: bool,
    /// Whether its size, and the count of each kind in it, are always those of the start.
    pub keeps_total: bool,
    pub keeps_counts: bool,
    pub position: Vec<BufferId>,
    pub heading: BufferId,
    pub velocity: Vec<BufferId>,
    pub has_heading: bool,
    pub has_velocity: bool,
    pub blocked: BufferId,
    pub has_blocked: bool,
    /// Whether each exclusive particle is known to be alone in its cell, if some can arrive other than by moving.
    pub housed: Option<BufferId>,
    /// A column for each word of each variable, by name and by whether it is a float.
    pub variables: BTreeMap<(String, bool), BufferId>,
}

impl PoolLayout {
    /// The columns that hold state. A heading or a velocity that nothing uses is left out.
    pub fn columns(&self) -> Vec<BufferId> {
        let heading = self.has_heading.then_some(&self.heading);
        let velocity = self.velocity.iter().filter(|_| self.has_velocity);
        let fixed = self.identity.iter().chain(&self.tag).chain(&self.position);
        fixed
            .chain(self.has_blocked.then_some(&self.blocked))
            .chain(&self.housed)
            .chain(heading)
            .chain(velocity)
            .chain(self.variables.values())
            .copied()
            .collect()
    }

    pub fn unused_columns(&self) -> Vec<BufferId> {
        let used = self.columns();
        self.velocity
            .iter()
            .chain([&self.heading, &self.blocked])
            .copied()
            .filter(|column| !used.contains(column))
            .collect()
    }

    pub fn named(&self) -> PoolColumns {
        let &Self { tag, housed, keeps_total, keeps_counts, .. } = self;
        let blocked = self.has_blocked.then_some(self.blocked);
        PoolColumns { identity: self.identity.clone(), tag, blocked, housed, keeps_total, keeps_counts }
    }

    pub fn finish(&self) -> Pool {
        let mortal = self.tag.filter(|_| self.mortal);
        Pool {
            count: self.count,
            columns: self.columns(),
            identity: self.identity[0],
            position: self.position.clone(),
            mortal,
            tags: self.tag.map(|tag| (tag, self.kinds)),
        }
    }
}

impl<'g> Lowering<'g> {
    /// Makes a pool for some species, which are in alphabetical order.
    pub fn add_pool(&mut self, members: Vec<SpeciesId>, traits: &[Traits]) {
        let id = PoolId::at(self.pools.len());
        let (mut tags, mut count) = (0, 0);
        for member in &members {
            let species = &mut self.species[member.0];
            (species.pool, species.first_tag, species.first_lane) = (id, tags, count);
            tags += species.kinds();
            count += species.total;
            species.coasts = traits[member.0].is_pushed;
        }
        let any = |test: fn(&Traits) -> bool| members.iter().any(|member| test(&traits[member.0]));
        let (grows, has_newcomers) =
            (any(|it| it.is_born), any(|it| it.is_made) && members.iter().any(|it| self.species[it.0].is_exclusive));
        let is_evicted = has_newcomers || (grows && !self.outline.walls.is_empty());
        let mortal = self.world.edges == Edges::Absorb || any(|it| it.dies) || is_evicted;
        let keeps_total = !(mortal || grows || self.overrides.recounts);
        let keeps_counts = keeps_total && !any(|it| it.changes);
        let mut columns = |n: usize| -> Vec<_> { (0..n).map(|_| self.storage.buffer(Buffer::Column(id))).collect() };
        self.pools.push(PoolLayout {
            name: self.species[members[0].0].group.name.text.clone(),
            species: members,
            count,
            // Children's identities are hashes, which need 64 bits to stay apart.
            identity: columns(1 + usize::from(grows)),
            tag: (mortal || tags > 1).then(|| columns(1)[0]),
            kinds: tags,
            mortal,
            grows,
            keeps_total,
            keeps_counts,
            blocked: columns(1)[0],
            has_blocked: false,
            housed: has_newcomers.then(|| columns(1)[0]),
            position: columns(self.world.size.len()),
            heading: columns(1)[0],
            velocity: columns(self.world.size.len()),
            has_heading: false,
            has_velocity: false,
            variables: BTreeMap::new(),
        });
    }

    /// The columns of a variable. Species of one pool share those of the same name.
    pub fn variable_columns(&mut self, pool: PoolId, name: &str, shape: &Value<'g>) -> Vec<BufferId> {
        let mut names = shape.word_names(name).into_iter();
        let mut columns = Vec::new();
        shape.map_words(&mut |word, is_float| {
            let entry = self.pools[pool.index()].variables.entry((names.next().unwrap_or_default(), is_float));
            columns.push(*entry.or_insert_with(|| self.storage.buffer(Buffer::Column(pool))));
            word
        });
        columns
    }

    /// Each lane of a species' pool, read as a particle of that species.
    pub fn stored_particle(&self, id: SpeciesId) -> Particle<'g> {
        self.particle_from(id, &|column| self.graph.add(Node::Load(column)))
    }

    /// A particle whose words come from `read`.
    pub fn particle_from(&self, id: SpeciesId, read: &dyn Fn(BufferId) -> Val<'g>) -> Particle<'g> {
        let (graph, species) = (self.graph, &self.species[id.0]);
        let pool = &self.pools[species.pool.index()];
        let tag = pool.tag.map_or(graph.int(0), |column| Int(read(column)));
        let alone = pool.species.len() == 1 && !pool.mortal;
        let present = if alone { graph.truth(true) } else { self.is_one_of(tag, species) };
        let stored = |variable: &Lowered<Stored<'g>>| {
            variable.as_ref().map(|(shape, columns)| shape.holding(|i| read(columns[i]))).map_err(|failed| *failed)
        };
        Particle {
            species: id,
            kind: self.kind_from(tag - species.first_tag, species.kinds(), alone),
            identity: [0, 1].map(|i| pool.identity.get(i).map_or(graph.int(0), |&column| Int(read(column)))),
            position: pool.position.iter().map(|&column| Int(read(column))).collect(),
            heading: Float(read(pool.heading)).assume(Bounds::between(0.0, 360.0)),
            velocity: pool.velocity.iter().map(|&column| Float(read(column)).assume(Bounds::FINITE)).collect(),
            variables: species.variables.iter().map(|(name, variable)| (*name, stored(variable))).collect(),
            present,
            blocked: Mask(read(pool.blocked)),
            is_housed: pool.housed.map_or(graph.truth(true), |column| Mask(read(column))),
            stored: Some((tag, present)),
            index: None,
            unset: Vec::new(),
        }
    }

    fn is_one_of(&self, tag: I<'g>, species: &Species) -> B<'g> {
        if species.kinds() == 1 {
            tag.equals(species.first_tag)
        } else {
            (tag - species.first_tag).below(species.kinds())
        }
    }

    /// `kind`, kept in range even in lanes that hold some other species, so that indexing by it is safe.
    pub fn kind_from(&self, member: I<'g>, kinds: u32, in_range: bool) -> Number<'g> {
        let word = match kinds {
            1 => self.graph.int(0),
            _ if in_range => member,
            _ => member.umin(kinds - 1),
        };
        Whole { word, lo: 0, hi: i64::from(kinds) - 1 }.number()
    }

    /// What a particle puts in each column of its pool.
    pub fn column_values(&self, particle: &Particle<'g>) -> BTreeMap<BufferId, Val<'g>> {
        let species = &self.species[particle.species.0];
        let pool = &self.pools[species.pool.index()];
        let settled = |word: Val<'g>| match word.node() {
            Node::Load(_) => word,
            _ => intrinsic::settle(Float(word)).0,
        };
        let mut values = BTreeMap::from([(pool.heading, particle.heading.0), (pool.blocked, particle.blocked.0)]);
        values.extend(pool.identity.iter().zip(particle.identity).map(|(&column, word)| (column, word.0)));
        values.extend(pool.position.iter().zip(&particle.position).map(|(&column, at)| (column, at.0)));
        values.extend(pool.velocity.iter().zip(&particle.velocity).map(|(&column, v)| (column, settled(v.0))));
        values.extend(pool.tag.map(|column| (column, self.tag_of(particle).0)));
        values.extend(pool.housed.map(|column| (column, particle.is_housed.0)));
        // Columns of other species' variables are zero, and stay so.
        values.extend(
            pool.variables
                .values()
                .filter(|_| particle.stored.is_none())
                .map(|&column| (column, self.graph.literal(0))),
        );
        for ((_, stored), (_, value)) in species.variables.iter().zip(&particle.variables) {
            if let (Ok((_, columns)), Ok(value)) = (stored, value) {
                values.extend(columns.iter().copied().zip(value.map(|float| Float(settled(float.0))).words()));
            }
        }
        values
    }

    pub fn tag_of(&self, particle: &Particle<'g>) -> I<'g> {
        if let Some((tag, was_present)) = particle.stored {
            return if particle.present == was_present {
                tag
            } else {
                (was_present & !particle.present).select(tag.like(DEAD), tag)
            };
        }
        let species = &self.species[particle.species.0];
        let tag = particle.kind.whole.map_or(self.graph.int(0), |kind| kind.word) + species.first_tag;
        if self.pools[species.pool.index()].mortal { particle.present.select(tag, DEAD) } else { tag }
    }

    /// Stores each of `outcomes` in the lanes where its condition holds. If together they `cover` every particle,
    /// the first needs no condition, so that species with equal rules cost no more than one.
    pub fn store_particles(&self, outcomes: &[(B<'g>, Particle<'g>)], cover: bool) -> Vec<Effect> {
        let mut merged: BTreeMap<BufferId, I> = BTreeMap::new();
        for (at, (when, particle)) in outcomes.iter().enumerate() {
            let pool = &self.pools[self.species[particle.species.0].pool.index()];
            for (column, value) in self.column_values(particle) {
                let shared = particle.stored.is_none()
                    || !(pool.variables.values().any(|it| *it == column) || pool.tag == Some(column));
                let old = if cover && at == 0 && shared { value } else { self.graph.add(Node::Load(column)) };
                let old = merged.entry(column).or_insert(Int(old));
                *old = when.select(Int(value), *old);
            }
        }
        let changed = merged.into_iter().filter(|(column, value)| value.0.node() != Node::Load(*column));
        changed.map(|(buffer, value)| Effect::Store { buffer, value: value.0.id }).collect()
    }

    /// Stores each of `outcomes` where its condition holds, and leaves other lanes alone.
    pub fn change_particles(&mut self, pool: PoolId, outcomes: &[(B<'g>, Particle<'g>)]) -> Vec<Effect> {
        let mut effects = self.store_particles(outcomes, false);
        self.count_deaths(pool, &mut effects);
        effects
    }
}
