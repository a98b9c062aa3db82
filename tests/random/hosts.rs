//! Two hosts that can hold the same entities: a hecs world, and plain `Vec`s.

use std::any::Any;
use std::collections::BTreeMap;

use animbake::hecs::{EntityBuilder, World};
use animbake::host::{ComponentType, Entity, Host, Table};
use animbake::*;

/// A host that the tests can fill and empty.
pub trait Store: Host + Default {
    fn add(&mut self, entity: Entity, parts: Parts);
    fn take_out(&mut self, entity: Entity);
    fn set_on_gpu(&mut self, entity: Entity, is_on: bool);

    fn find<C: Send + Sync + 'static>(&mut self, entity: Entity) -> Option<&mut C> {
        self.component(entity, &ComponentType::of::<C>())?.downcast_mut()
    }
}

/// A table for each set of components, in another order than hecs's.
#[derive(Default)]
pub struct Plain {
    tables: BTreeMap<Vec<bool>, Columns>,
    rows: BTreeMap<Entity, (Vec<bool>, usize)>,
}

macro_rules! components {
    ($($column:ident: $component:ty,)*) => {
        /// The components of one entity.
        #[derive(Clone, Default)]
        pub struct Parts {
            $(pub $column: Option<$component>,)*
        }

        #[derive(Default)]
        struct Columns {
            entities: Vec<Entity>,
            $($column: Vec<$component>,)*
        }

        impl Store for World {
            fn add(&mut self, entity: Entity, parts: Parts) {
                let mut builder = EntityBuilder::new();
                $(parts.$column.map(|component| builder.add(component));)*
                self.spawn_at(entity, builder.build());
            }

            fn take_out(&mut self, entity: Entity) {
                self.despawn(entity).unwrap();
            }

            fn set_on_gpu(&mut self, entity: Entity, is_on: bool) {
                match is_on {
                    true => self.insert_one(entity, OnGpu).unwrap(),
                    false => _ = self.remove_one::<OnGpu>(entity),
                }
            }
        }

        impl Store for Plain {
            fn add(&mut self, entity: Entity, parts: Parts) {
                let set = vec![$(parts.$column.is_some()),*];
                let columns = self.tables.entry(set.clone()).or_default();
                self.rows.insert(entity, (set, columns.entities.len()));
                columns.entities.push(entity);
                $(columns.$column.extend(parts.$column);)*
            }

            fn take_out(&mut self, entity: Entity) {
                let (set, row) = self.rows.remove(&entity).unwrap();
                let columns = self.tables.get_mut(&set).unwrap();
                columns.entities.remove(row);
                $(if !columns.$column.is_empty() {
                    columns.$column.remove(row);
                })*
                for later in &columns.entities[row..] {
                    self.rows.get_mut(later).unwrap().1 -= 1;
                }
            }

            fn set_on_gpu(&mut self, entity: Entity, is_on: bool) {
                if self.find::<OnGpu>(entity).is_some() != is_on {
                    let parts = Parts { $($column: self.find(entity).cloned(),)* };
                    self.take_out(entity);
                    self.add(entity, Parts { on_gpu: is_on.then_some(OnGpu), ..parts });
                }
            }
        }

        impl Host for Plain {
            fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
                for columns in self.tables.values_mut() {
                    let entity = |row: usize| columns.entities[row];
                    let mut table = Table::new(columns.entities.len(), &entity);
                    $(table.$column = &mut columns.$column;)*
                    visit(table);
                }
            }

            fn contains(&self, entity: Entity) -> bool {
                self.rows.contains_key(&entity)
            }

            fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
                let (set, row) = self.rows.get(&entity)?;
                let columns = self.tables.get_mut(set)?;
                None$(.or(kind.pick(&mut columns.$column, *row)))*
            }
        }
    };
}

components! {
    players: Player,
    machines: Machine,
    time_scales: TimeScale,
    root_motions: RootMotion,
    root_warps: RootWarp,
    transforms: Transform,
    poses: Pose,
    skins: Skin,
    modifiers: Modifiers,
    attachments: Attachment,
    bound_nodes: BoundNode,
    on_gpu: OnGpu,
}
