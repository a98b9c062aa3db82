//! A host of a few chosen players, each as a table of its own.

use std::any::Any;
use std::{mem, slice};

use animbake::host::{ComponentType, Host, Table};
use bevy::prelude::*;

use crate::convert::{bevy_transform, from_bevy, runtime_transform, to_bevy};
use crate::scene::offloaded::Offloaded as OnGpu;
use crate::{Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale};

pub(super) struct Players {
    pub entities: Vec<Entity>,
    /// The app's world during a visit, and an empty one otherwise.
    world: World,
    rows: QueryState<Row>,
    /// The copy that was last given out, in the runtime's layout.
    transform: Option<(Entity, animbake::Transform)>,
}

impl Players {
    pub fn new(world: &mut World) -> Self {
        Self { entities: Vec::new(), world: World::new(), rows: world.query(), transform: None }
    }

    /// Calls `work` only if there are any.
    pub fn visit<R>(&mut self, world: &mut World, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        if self.entities.is_empty() {
            return None;
        }
        mem::swap(&mut self.world, world);
        let visit = Visit { players: self, home: world };
        Some(work(visit.players))
    }

    fn write_back(&mut self) {
        if let Some((entity, new)) = self.transform.take()
            && let Some(mut transform) = self.world.get_mut::<Transform>(entity)
        {
            transform.set_if_neq(bevy_transform(new));
        }
    }
}

/// Gives the world back even after a panic.
struct Visit<'a> {
    players: &'a mut Players,
    home: &'a mut World,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.players.write_back();
        mem::swap(&mut self.players.world, self.home);
    }
}

macro_rules! host {
    ($($column:ident: $component:ident,)*) => {
        type Row = (Option<&'static Transform>, $(Option<&'static mut $component>,)*);

        impl Host for Players {
            fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
                for index in 0..self.entities.len() {
                    self.write_back();
                    let entity = self.entities[index];
                    let row = self.rows.get_mut(&mut self.world, entity);
                    let Ok((transform, $($column,)*)) = row else { continue };
                    let name = |_| from_bevy(entity);
                    let mut table = Table::new(1, &name);
                    $(if let Some(own) = $column {
                        table.$column = slice::from_mut(&mut own.into_inner().0);
                    })*
                    self.transform = transform.map(|own| (entity, runtime_transform(own)));
                    if let Some((_, copy)) = &mut self.transform {
                        table.transforms = slice::from_mut(copy);
                    }
                    visit(table);
                }
            }

            fn contains(&self, entity: animbake::host::Entity) -> bool {
                self.entities.contains(&to_bevy(entity))
            }

            fn component(
                &mut self,
                entity: animbake::host::Entity,
                kind: &ComponentType,
            ) -> Option<&mut dyn Any> {
                self.write_back();
                let entity = to_bevy(entity);
                $(if kind.is::<animbake::$component>() {
                    return Some(&mut self.world.get_mut::<$component>(entity)?.into_inner().0);
                })*
                let transform = self.world.get(entity).filter(|_| kind.is::<animbake::Transform>())?;
                Some(&mut self.transform.insert((entity, runtime_transform(transform))).1)
            }
        }
    };
}

host! {
    players: Player,
    poses: Pose,
    machines: Machine,
    time_scales: TimeScale,
    root_motions: RootMotion,
    root_warps: RootWarp,
    modifiers: Modifiers,
    on_gpu: OnGpu,
}
