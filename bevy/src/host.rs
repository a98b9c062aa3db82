//! Bevy's `World` as the animator's host.

use std::any::Any;
use std::mem;

use animbake::host::{ComponentType, Table};
use bevy::prelude::*;
use bytemuck::TransparentWrapper;

use crate::control::components::{
    Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale,
};
use crate::convert::{bevy_transform, from_bevy, runtime_transform, to_bevy};
use crate::motion::loan::Loan;

/// The world as the runtime's calls and callbacks take it. [`Animator::scope`](crate::Animator::scope)
/// gives you one.
pub struct Host {
    /// The app's world during a [`Visit`], and an empty one otherwise. A host cannot borrow it, since
    /// callbacks find their host by its type.
    world: World,
    columns: QueryState<Columns, Or<(With<Player>, With<Pose>, With<TimeScale>)>>,
    /// Bevy lays out a `Transform` in another way, so a table gets copies.
    transforms: Vec<animbake::Transform>,
    /// The copy that [`component`](animbake::host::Host::component) last gave out.
    loan: Option<(Entity, Loan)>,
    /// If it is `Some`, it gains each `Transform` that is written, as that was before.
    pub(crate) moved: Option<Vec<(Entity, Transform)>>,
}

impl Host {
    pub(crate) fn new(world: &mut World) -> Self {
        let columns = world.query_filtered();
        Self { world: World::new(), columns, transforms: Vec::new(), loan: None, moved: None }
    }

    /// The app's world.
    pub fn world(&mut self) -> &mut World {
        self.take_back_loan();
        &mut self.world
    }

    #[inline]
    fn take_back_loan(&mut self) {
        if let Some((entity, loan)) = self.loan.take() {
            let before = loan.write_back(&mut self.world, entity);
            if let (Some(moved), Some(before)) = (&mut self.moved, before) {
                moved.push((entity, before));
            }
        }
    }
}

/// Keeps the app's world in a host, and gives it back even after a panic.
pub(crate) struct Visit<'a> {
    pub host: &'a mut Host,
    home: &'a mut World,
}

impl<'a> Visit<'a> {
    pub fn new(host: &'a mut Host, home: &'a mut World) -> Self {
        mem::swap(&mut host.world, home);
        Self { host, home }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        mem::swap(self.host.world(), self.home);
    }
}

macro_rules! host {
    ($($column:ident: $component:ident,)*) => {
        type Columns = (Entity, Option<&'static mut Transform>, $(Option<&'static mut $component>,)*);

        impl animbake::host::Host for Host {
            fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
                self.take_back_loan();
                let tables = self.columns.contiguous_iter_mut(&mut self.world);
                for columns in tables.expect("all these components are stored in tables") {
                    let (entities, mut transforms, $(mut $column,)*) = columns;
                    let entity = |row: usize| from_bevy(entities[row]);
                    let mut table = Table::new(entities.len(), &entity);
                    $(table.$column = $component::peel_slice_mut($column.as_deref_mut().unwrap_or_default());)*

                    self.transforms.clear();
                    if let (Some(transforms), true) = (&transforms, table.needs_transforms()) {
                        self.transforms.extend(transforms.iter().map(runtime_transform));
                    }
                    table.transforms = &mut self.transforms;
                    visit(table);
                    if let Some(transforms) = &mut transforms {
                        write_back(entities, &self.transforms, transforms, &mut self.moved);
                    }
                }
            }

            fn contains(&self, entity: animbake::host::Entity) -> bool {
                self.world.entities().contains_spawned(to_bevy(entity))
            }

            fn component(
                &mut self,
                entity: animbake::host::Entity,
                kind: &ComponentType,
            ) -> Option<&mut dyn Any> {
                self.take_back_loan();
                let entity = to_bevy(entity);
                $(if kind.is::<animbake::$component>() {
                    return Some(&mut self.world.get_mut::<$component>(entity)?.into_inner().0);
                })*
                if kind.is::<StandardMaterial>() {
                    return Some(crate::motion::loan::own_material(&mut self.world, entity)?);
                }
                if let Some(loan) = Loan::of(&self.world, entity, kind) {
                    return Some(self.loan.insert((entity, loan)).1.value());
                }
                any_component(&mut self.world, entity, kind)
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
}

/// Only the rows that differ count as changed, so Bevy propagates no others.
fn write_back(
    entities: &[Entity],
    copies: &[animbake::Transform],
    transforms: &mut bevy::ecs::change_detection::ContiguousMut<Transform>,
    moved: &mut Option<Vec<(Entity, Transform)>>,
) {
    let now = transforms.this_run_tick();
    for (row, copy) in copies.iter().enumerate() {
        let new = bevy_transform(*copy);
        let before = mem::replace(&mut transforms.bypass_change_detection()[row], new);
        if before != new {
            transforms.changed_ticks_slice_mut()[row] = now;
            moved.iter_mut().for_each(|moved| moved.push((entities[row], before)));
        }
    }
}

/// One of Bevy's own components or the game's.
#[allow(unsafe_code, reason = "Bevy gives a component that is named at run time as a pointer")]
fn any_component<'a>(
    world: &'a mut World,
    entity: Entity,
    kind: &ComponentType,
) -> Option<&'a mut dyn Any> {
    let id = world.components().get_id(kind.id())?;
    let pointer = world.get_mut_by_id(entity, id)?.into_inner().as_ptr();
    // SAFETY: the component has the `TypeId` of `kind`, and the world stays borrowed while it is.
    Some(unsafe { &mut *kind.as_any(pointer) })
}
