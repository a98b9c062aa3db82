//! Bevy's `World` as the animator's host.

mod disabled;

use std::any::Any;
use std::mem;
use std::sync::Arc;

use animbake::host::{ComponentType, TABLES_AT_ONCE, Table, Tables};
use bevy::prelude::*;
use bytemuck::TransparentWrapper;

use self::disabled::Disabling;
use crate::control::components::{
    Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale,
};
use crate::convert::{bevy_transform, from_bevy, runtime_transform, to_bevy};
use crate::motion::loan::Loan;
use crate::motion::materials::{Kind, Kinds};
use crate::motion::{leader, looks};
use crate::scene::offloaded::Offloaded as OnGpu;

/// The world as the runtime's calls and callbacks take it. [`Animator::scope`](crate::Animator::scope)
/// gives you one.
pub struct Host {
    /// The app's world during a [`Visit`], and an empty one otherwise. A host cannot borrow it, since
    /// callbacks find their host by its type.
    world: World,
    columns: QueryState<Columns, Or<(With<Player>, With<Pose>, With<TimeScale>)>>,
    disabling: Disabling,
    /// Bevy lays out a `Transform` in another way, so a table gets copies.
    transforms: [Vec<animbake::Transform>; TABLES_AT_ONCE],
    /// The copy that [`component`](animbake::host::Host::component) last gave out.
    loan: Option<Lent>,
    /// An entity that has its own colours, and not what an ancestor's fade makes of them, until that is taken back.
    uncovered: Option<Entity>,
    /// The same for [`leader`](animbake::host::Host::leader), which is never written back.
    seen_leader: Option<Loan>,
    /// If it is `Some`, it gains each `Transform` that is written, as that was before.
    pub(crate) moved: Option<Vec<(Entity, Transform)>>,
}

struct Lent {
    entity: Entity,
    before: Loan,
    now: Loan,
}

impl Host {
    pub(crate) fn new(world: &mut World) -> Self {
        let mut disabling = Disabling::default();
        disabling.update(world);
        let columns = disabling.dense_query(world);
        Self {
            world: World::new(),
            columns,
            disabling,
            transforms: default(),
            loan: None,
            uncovered: None,
            seen_leader: None,
            moved: None,
        }
    }

    /// The app's world.
    pub fn world(&mut self) -> &mut World {
        self.take_back_loan();
        &mut self.world
    }

    fn update_disabled(&mut self) {
        if self.disabling.update(&self.world) {
            self.columns = self.disabling.dense_query(&mut self.world);
        }
    }

    /// Any component that is not in the runtime's tables.
    #[inline]
    fn lend(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        let mut loan = Loan::of_transform(|| self.world.get(entity).copied(), kind);
        if loan.is_none() {
            self.uncovered = looks::uncover(&mut self.world, entity).then_some(entity);
            loan = Loan::of(&mut self.world, entity, kind);
        }
        if let Some(loan) = loan {
            return Some(self.loan.insert(Lent { entity, before: loan, now: loan }).now.value());
        }
        let is_its = |own: &&Arc<dyn Kind>| {
            own.material().id() == kind.id() && own.is_on(&self.world, entity)
        };
        match self.world.resource::<Kinds>().iter().find(is_its).cloned() {
            Some(materials) => materials.lend(&mut self.world, entity),
            None => any_component(&mut self.world, entity, kind),
        }
    }

    #[inline]
    fn take_back_loan(&mut self) {
        if let Some(Lent { entity, now, .. }) = self.loan.take().filter(|own| own.now != own.before)
        {
            let before = now.write_back(&mut self.world, entity);
            if let (Some(moved), Some(before)) = (&mut self.moved, before) {
                moved.push((entity, before));
            }
        }
        if let Some(entity) = self.uncovered.take() {
            looks::cover(&mut self.world, entity);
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
                self.tables_at_once(&mut |tables| tables.for_each(&mut *visit));
            }

            fn tables_at_once(&mut self, visit: &mut dyn FnMut(Tables<'_, '_>)) {
                self.take_back_loan();
                self.update_disabled();
                let all = self.columns.contiguous_iter_mut(&mut self.world);
                let all = all.expect("the query names only components that are stored in tables");
                let mut all = all.map(|columns| (names(columns.0), columns)).peekable();
                while all.peek().is_some() {
                    let mut lent: [_; TABLES_AT_ONCE] = std::array::from_fn(|_| all.next());
                    let each = lent.iter_mut().flatten().zip(&mut self.transforms);
                    visit(&mut each.flat_map(|((name, (entities, transforms, $($column,)*)), copies)| {
                        let mut table = Table::new(entities.len(), name);
                        $(if let Some(column) = $column.as_deref_mut() {
                            table.$column = $component::peel_slice_mut(column);
                        })*
                        copies.clear();
                        if let (Some(transforms), true) = (transforms, table.needs_transforms()) {
                            copies.extend(transforms.iter().map(runtime_transform));
                        }
                        table.transforms = copies;
                        self.disabling.runs(table, entities)
                    }));
                    for ((_, columns), copies) in lent.iter_mut().flatten().zip(&mut self.transforms) {
                        if let (entities, Some(transforms), ..) = columns {
                            write_back(entities, copies, transforms, &mut self.moved);
                        }
                        copies.clear();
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
                self.lend(entity, kind)
            }

            fn leader(
                &mut self,
                leader: animbake::host::Entity,
                follower: animbake::host::Entity,
                kind: &ComponentType,
            ) -> Option<&dyn Any> {
                self.take_back_loan();
                let seen = || leader::seen_by(&self.world, to_bevy(leader), to_bevy(follower));
                match Loan::of_transform(seen, kind) {
                    Some(place) => Some(self.seen_leader.insert(place).value()),
                    None => Some(self.component(leader, kind)?),
                }
            }

            fn waiting(&mut self, visit: &mut dyn FnMut(animbake::host::Entity, Option<&ComponentType>)) {
                self.take_back_loan();
                self.update_disabled();
                self.disabling.entities(&self.world).for_each(|entity| visit(from_bevy(entity), None));
                for kind in self.world.resource::<Kinds>().iter() {
                    kind.visit_loading(&self.world, &mut |mesh| {
                        for loading in looks::COLORING.iter().chain([&kind.material()]) {
                            visit(from_bevy(mesh), Some(loading));
                        }
                    });
                }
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

/// What names the entity in a row.
fn names(entities: &[Entity]) -> impl Fn(usize) -> animbake::host::Entity {
    |row| from_bevy(entities[row])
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
