//! Which entities are switched off by a disabling component.

use animbake::host::Table;
use bevy::ecs::archetype::Archetype;
use bevy::ecs::component::{ComponentId, StorageType};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::prelude::*;

/// The world's disabling components. A game may register more at any time.
#[derive(Default)]
pub(super) struct Disabling {
    in_tables: Vec<ComponentId>,
    in_sparse_sets: Vec<ComponentId>,
    /// The entities that have one of the latter, and so share their tables with some that are not disabled.
    pub among_others: EntityHashSet,
}

impl Disabling {
    /// Tells whether the components have changed, so that queries must be made again.
    pub fn update(&mut self, world: &World) -> bool {
        let filters = world.get_resource::<DefaultQueryFilters>();
        let ids = || filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids);
        let is_sparse = |&id: &ComponentId| {
            world
                .components()
                .get_info(id)
                .is_none_or(|own| own.storage_type() == StorageType::SparseSet)
        };
        let has_changed = !ids().filter(is_sparse).eq(self.in_sparse_sets.iter().copied())
            || !ids().filter(|id| !is_sparse(id)).eq(self.in_tables.iter().copied());
        if has_changed {
            (self.in_sparse_sets, self.in_tables) = ids().partition(is_sparse);
        }
        self.among_others.clear();
        if !self.in_sparse_sets.is_empty() {
            self.among_others.extend(entities_with(world, &self.in_sparse_sets));
        }
        has_changed
    }

    /// A query that leaves out only whole tables, and so can lend their columns.
    pub fn dense_query<D: QueryData, F: QueryFilter>(&self, world: &mut World) -> QueryState<D, F> {
        let mut dense = DefaultQueryFilters::empty();
        self.in_tables.iter().for_each(|&id| dense.register_disabling_component(id));
        let Some(mut filters) = world.get_resource_mut::<DefaultQueryFilters>() else {
            return world.query_filtered();
        };
        let all = std::mem::replace(&mut *filters, dense);
        let query = world.query_filtered();
        *world.resource_mut::<DefaultQueryFilters>() = all;
        query
    }

    /// Cuts `table` into the runs of its `entities` that are not disabled.
    pub fn runs<'a>(
        &self,
        mut table: Table<'a>,
        mut entities: &[Entity],
    ) -> impl Iterator<Item = Table<'a>> {
        let is_on = |entity: &&Entity| !self.among_others.contains(*entity);
        std::iter::from_fn(move || {
            let off = entities.iter().take_while(|entity| !is_on(entity)).count();
            let on = match self.among_others.is_empty() {
                true => entities.len(),
                false => entities[off..].iter().take_while(is_on).count(),
            };
            entities = &entities[off + on..];
            table.take_rows(off);
            (on > 0).then(|| table.take_rows(on))
        })
    }

    /// Those that were disabled at the last update. One may come twice.
    pub fn entities<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entity> {
        entities_with(world, &self.in_tables).chain(self.among_others.iter().copied())
    }
}

fn entities_with<'a>(world: &'a World, any_of: &'a [ComponentId]) -> impl Iterator<Item = Entity> {
    let has_any = |own: &&Archetype| !own.is_empty() && any_of.iter().any(|&id| own.contains(id));
    world.archetypes().iter().filter(has_any).flat_map(Archetype::entities).map(|own| own.id())
}
