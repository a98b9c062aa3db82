//! What a step needs of the game or engine that holds the components.

use std::any::Any;

use super::{Table, Tables};
use crate::entity::Entity;
use crate::motions::{ComponentType, Components};
use crate::player::{Player, RootMotion};
use crate::pose::Pose;
use crate::reload::Reload;

/// Whatever holds a game's components: a hecs `World`, another ECS, or plain `Vec`s.
///
/// A host only finds components. The [`Animator`](crate::Animator) does the rest, and gives the same
/// bits under any host that names its entities alike.
///
/// ```
/// use std::any::Any;
///
/// use animbake::host::{ComponentType, Entity, Host, Table, entity};
/// use animbake::{Animator, Player, Pose, Time};
///
/// struct Crowd {
///     players: Vec<Player>,
///     poses: Vec<Pose>,
/// }
///
/// impl Host for Crowd {
///     fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
///         let mut table = Table::new(self.players.len(), &|row| entity(row as u32, 0));
///         table.players = &mut self.players;
///         table.poses = &mut self.poses;
///         visit(table);
///     }
///
///     fn contains(&self, entity: Entity) -> bool {
///         (entity.id() as usize) < self.players.len()
///     }
///
///     fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
///         let row = entity.id() as usize;
///         kind.pick(&mut self.players, row).or(kind.pick(&mut self.poses, row))
///     }
/// }
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let players = vec![Player::new(library.clip("run")?); 100];
/// let mut crowd = Crowd { players, poses: vec![Pose::new(&library.rig()); 100] };
/// Animator::for_host().step(&mut crowd, Time::hz(60));
/// # Ok::<(), animbake::Error>(())
/// ```
pub trait Host: 'static {
    /// Lends `visit` each run of entities that have the same components, such as an archetype.
    ///
    /// Between two calls with no change of entities, the tables must come in the same order. Those
    /// with none of a [`Table`]'s columns but transforms may be left out.
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>));

    /// Lends the same tables in the same order, but several at a time if it can.
    ///
    /// Their characters then share SIMD batches, which makes a world of small tables quicker.
    fn tables_at_once(&mut self, visit: &mut dyn FnMut(Tables<'_, '_>)) {
        self.tables(&mut |table| visit(&mut std::iter::once(table)));
    }

    /// Whether `entity` is there. The motions of one that is not are cancelled.
    fn contains(&self, entity: Entity) -> bool;

    /// One component of one entity: any that is in its table, a [`SharedPose`](crate::SharedPose), or
    /// one of the game's own that motions are to drive.
    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any>;

    /// The component that `follower` is to [follow](crate::motion::TweenBuilder::follow).
    ///
    /// A host with a hierarchy gives the leader's transform in the space of the follower's parent.
    fn leader(
        &mut self,
        leader: Entity,
        follower: Entity,
        kind: &ComponentType,
    ) -> Option<&dyn Any> {
        _ = follower;
        Some(self.component(leader, kind)?)
    }

    /// Gives `visit` each entity whose motions must wait through this step, as they do at a time scale of zero.
    ///
    /// `None` is for an entity that is switched off; leave it out of the tables too. `Some` names a component
    /// that is still loading, and the entity's motions then wait only if one of them drives that.
    fn waiting(&mut self, visit: &mut dyn FnMut(Entity, Option<&ComponentType>)) {
        _ = visit;
    }

    /// Whether it has dropped all its entities since the last call, and may now give their names to others.
    ///
    /// Their motions are then cancelled. A host that never uses a name twice need not answer.
    fn was_cleared(&mut self) -> bool {
        false
    }
}

impl<H: Host> Components for H {
    fn contains(&self, entity: Entity) -> bool {
        Host::contains(self, entity)
    }

    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        Host::component(self, entity, kind)
    }

    fn leader(
        &mut self,
        leader: Entity,
        follower: Entity,
        kind: &ComponentType,
    ) -> Option<&dyn Any> {
        Host::leader(self, leader, follower, kind)
    }

    fn was_cleared(&mut self) -> bool {
        Host::was_cleared(self)
    }
}

/// A host of any type, so that the step is compiled once and not in each game.
pub(super) trait AnyHost: Components {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>));
    fn tables_at_once(&mut self, visit: &mut dyn FnMut(Tables<'_, '_>));
    fn waiting(&mut self, visit: &mut dyn FnMut(Entity, Option<&ComponentType>));
}

impl<H: Host> AnyHost for H {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
        Host::tables(self, visit);
    }

    fn tables_at_once(&mut self, visit: &mut dyn FnMut(Tables<'_, '_>)) {
        Host::tables_at_once(self, visit);
    }

    fn waiting(&mut self, visit: &mut dyn FnMut(Entity, Option<&ComponentType>)) {
        Host::waiting(self, visit);
    }
}

impl dyn AnyHost {
    #[inline]
    pub fn get<C: Send + Sync + 'static>(&mut self, entity: Entity) -> Option<&mut C> {
        (self as &mut dyn Components).get(entity)
    }

    /// Whether an entity's player writes straight to its transform.
    pub fn is_prop(&mut self, entity: Entity) -> bool {
        self.get::<Player>(entity).is_some()
            && self.get::<Pose>(entity).is_none()
            && self.get::<RootMotion>(entity).is_none()
    }
}

impl Reload {
    /// Moves over every player and machine of `host`.
    pub fn host(&mut self, host: &mut impl Host) {
        Host::tables(host, &mut |table| {
            table.players.iter_mut().for_each(|player| self.player(player));
            table.machines.iter_mut().for_each(|machine| self.machine(machine));
        });
    }
}
