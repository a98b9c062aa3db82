//! A hecs `World` as the animator's host.

mod clearing;

use std::any::{Any, TypeId};

use arrayvec::ArrayVec;
use hecs::{Archetype, ArchetypeColumnMut, Entity, World};

use crate::machine::Machine;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::{ComponentType, Motion};
use crate::offload::OnGpu;
use crate::player::{Player, RootMotion, RootWarp};
use crate::pose::{Pose, Skin};
use crate::reload::Reload;
use crate::step::{
    self, Animator, Attachment, BoundNode, Host, TABLES_AT_ONCE, Table, Tables, TimeScale,
};

impl Host for World {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
        self.tables_at_once(&mut |tables| tables.for_each(&mut *visit));
    }

    fn tables_at_once(&mut self, visit: &mut dyn FnMut(Tables<'_, '_>)) {
        let world = &*self;
        let mut lent = ArrayVec::<_, TABLES_AT_ONCE>::new();
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            let ids = archetype.ids();
            #[allow(unsafe_code, reason = "hecs has no safe way from a column's id to its entity")]
            // SAFETY: the ids are an archetype's, so their entities live while the world is borrowed.
            let entity = move |row: usize| unsafe { world.find_entity_from_id(ids[row]) };
            lent.push(Columns::none(ids.len(), entity));
            if lent.last_mut().is_some_and(|columns| !columns.borrow(archetype)) {
                lent.truncate(lent.len() - 1);
            } else if lent.is_full() {
                visit(&mut lent.iter_mut().map(Columns::table));
                lent.clear();
            }
        }
        visit(&mut lent.iter_mut().map(Columns::table));
    }

    fn contains(&self, entity: Entity) -> bool {
        World::contains(self, entity)
    }

    #[inline]
    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        (kind.in_hecs)(self, entity)
    }

    fn was_cleared(&mut self) -> bool {
        clearing::is_new(self)
    }
}

macro_rules! columns {
    ($($column:ident: $component:ty,)*) => {
        /// The borrowed columns of one archetype.
        struct Columns<'a, E> {
            count: usize,
            entity: E,
            transforms: Option<ArchetypeColumnMut<'a, Transform>>,
            $($column: Option<ArchetypeColumnMut<'a, $component>>,)*
        }

        impl<'a, E: Fn(usize) -> Entity + Sync> Columns<'a, E> {
            #[inline(always)]
            fn none(count: usize, entity: E) -> Self {
                Self { count, entity, transforms: None, $($column: None,)* }
            }

            /// It tells whether `archetype` has any but transforms.
            #[inline(always)]
            fn borrow(&mut self, archetype: &'a Archetype) -> bool {
                // One look at each of its few components is much quicker than hecs's search for each of ours.
                let mut has_transforms = false;
                for id in archetype.component_types() {
                    $(if id == TypeId::of::<$component>() {
                        self.$column = archetype.get::<&mut $component>();
                    } else)* {
                        has_transforms |= id == TypeId::of::<Transform>();
                    }
                }
                let is_animated = $(self.$column.is_some())||*;
                if is_animated && has_transforms {
                    self.transforms = archetype.get::<&mut Transform>();
                }
                is_animated
            }

            #[inline(always)]
            fn table(&mut self) -> Table<'_> {
                let mut table = Table::new(self.count, &self.entity);
                table.transforms = self.transforms.as_deref_mut().unwrap_or_default();
                $(table.$column = self.$column.as_deref_mut().unwrap_or_default();)*
                table
            }
        }
    };
}

columns! {
    players: Player,
    poses: Pose,
    skins: Skin,
    machines: Machine,
    time_scales: TimeScale,
    root_motions: RootMotion,
    root_warps: RootWarp,
    modifiers: Modifiers,
    attachments: Attachment,
    bound_nodes: BoundNode,
    on_gpu: OnGpu,
}

impl Animator {
    /// An animator for a hecs world, which works in the rayon pool that it is called from.
    pub fn new() -> Self {
        Self::for_host()
    }
}

impl Default for Animator {
    fn default() -> Self {
        Self::new()
    }
}

impl Reload {
    /// Moves over every player and machine in `world`.
    pub fn world(&mut self, world: &mut World) {
        self.host(world);
    }
}

/// Calls `callback` at the end of each step that plays over it, in either direction.
///
/// It gets the entity that this part is played on, and may start and cancel motions and change the
/// world. Seeking does not call it, and neither does a [`Timeline`](crate::motion::Timeline). For a
/// host other than hecs, use [`host::call`](crate::host::call).
pub fn call(
    callback: impl Fn(&mut Animator, &mut World, Option<Entity>) + Send + Sync + 'static,
) -> Motion {
    step::call(callback)
}
