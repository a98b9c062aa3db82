//! A hecs `World` as the animator's host.

mod clearing;

use std::any::{Any, TypeId};

use hecs::{Archetype, Entity, World};

use crate::machine::Machine;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::{ComponentType, Motion};
use crate::offload::OnGpu;
use crate::player::{Player, RootMotion, RootWarp};
use crate::pose::{Pose, Skin};
use crate::reload::Reload;
use crate::step::{self, Animator, Attachment, BoundNode, Host, Table, TimeScale};

impl Host for World {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
        let world = &*self;
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            let ids = archetype.ids();
            #[allow(unsafe_code, reason = "hecs has no safe way from a column's id to its entity")]
            // SAFETY: the ids are an archetype's, so their entities live while the world is borrowed.
            let entity = |row: usize| unsafe { world.find_entity_from_id(ids[row]) };
            lend(archetype, &entity, visit);
        }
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

macro_rules! lend {
    ($($column:ident: $component:ty,)*) => {
        /// Lends `visit` the columns of an archetype, if it has any but transforms.
        #[inline]
        fn lend(archetype: &Archetype, entity: &(dyn Fn(usize) -> Entity + Sync), visit: &mut dyn FnMut(Table<'_>)) {
            // One look at each of its few components is much quicker than hecs's search for each of ours.
            $(let mut $column = None;)*
            let mut has_transforms = false;
            for id in archetype.component_types() {
                $(if id == TypeId::of::<$component>() {
                    $column = archetype.get::<&mut $component>();
                } else)* {
                    has_transforms |= id == TypeId::of::<Transform>();
                }
            }
            if $($column.is_some())||* {
                let mut transforms = has_transforms.then(|| archetype.get::<&mut Transform>()).flatten();
                let mut table = Table::new(archetype.len() as usize, entity);
                table.transforms = transforms.as_deref_mut().unwrap_or_default();
                $(table.$column = $column.as_deref_mut().unwrap_or_default();)*
                visit(table);
            }
        }
    };
}

lend! {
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
