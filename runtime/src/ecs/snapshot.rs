//! Captures everything that a step changes, and puts it back.

use std::ops::Range;

use hecs::{Component, Entity, World};

use super::motions::MotionsSnapshot;
use super::{Animator, Attachment, RootMotion};
use crate::asset::Quad;
use crate::{Machine, Player, Pose, Skin, Transform};

/// An animator's whole state at one moment, for rollback. See [`Animator::capture`].
///
/// It points at clips and keeps them alive, so it is good in this process only.
#[derive(Default)]
pub struct Snapshot {
    turn: u32,
    /// Apart, so that a slot that has a heap is reused by a player that needs one.
    players: [Copies<Player>; 2],
    machines: Copies<Machine>,
    roots: Copies<RootMotion>,
    transforms: Copies<Transform>,
    /// The next step's IK reads these, and they may show edits that a restore does not make again.
    attached: Copies<Transform>,
    /// Poses that the next step may not compute again, as ranges of `quads`.
    poses: Vec<(Entity, Range<usize>)>,
    quads: Vec<Quad>,
    motions: MotionsSnapshot,
}

/// Components, in slots that outlive a capture so that the next can reuse their memory.
struct Copies<T> {
    slots: Vec<(Entity, T)>,
    used: usize,
}

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), used: 0 }
    }
}

impl<T: Component + Clone> Copies<T> {
    fn push(&mut self, entity: Entity, component: &T) {
        match self.slots.get_mut(self.used) {
            Some((own, copy)) => {
                *own = entity;
                copy.clone_from(component);
            }
            None => self.slots.push((entity, component.clone())),
        }
        self.used += 1;
    }

    fn capture<'a>(&mut self, components: impl IntoIterator<Item = (Entity, &'a T)>) {
        self.used = 0;
        components.into_iter().for_each(|(entity, component)| self.push(entity, component));
    }

    fn restore(&self, world: &mut World) {
        for (entity, copy) in &self.slots[..self.used] {
            if let Ok(component) = world.query_one_mut::<&mut T>(*entity) {
                component.clone_from(copy);
            }
        }
    }
}

impl Animator {
    /// Copies into `snapshot` every player, machine and running motion, and each `Transform` that
    /// root motion moves. A snapshot that has held as much before allocates nothing.
    pub fn capture(&self, world: &mut World, snapshot: &mut Snapshot) {
        snapshot.turn = self.players.turn;
        snapshot.players.iter_mut().for_each(|copies| copies.used = 0);
        for (entity, player) in world.query_mut::<(Entity, &Player)>() {
            snapshot.players[usize::from(player.has_heap())].push(entity, player);
        }
        snapshot.machines.capture(world.query_mut::<(Entity, &Machine)>());
        snapshot.roots.capture(world.query_mut::<(Entity, &RootMotion)>());
        let placed = world.query_mut::<((Entity, &Transform), &RootMotion)>().into_iter();
        snapshot.transforms.capture(placed.filter(|(_, root)| root.is_applied()).map(|(at, _)| at));
        snapshot.attached.capture(world.query_mut::<(Entity, &Transform)>().with::<&Attachment>());

        let Snapshot { poses, quads, .. } = snapshot;
        poses.clear();
        quads.clear();
        for (entity, pose) in world.query_mut::<(Entity, &Pose)>() {
            if pose.skips_steps() {
                poses.push((entity, quads.len()..quads.len() + pose.quads().len()));
                quads.extend_from_slice(pose.quads());
            }
        }
        self.motions.capture(world, &mut snapshot.motions);
    }

    /// Goes back to `snapshot`, and computes the poses of that moment. It reports no event.
    ///
    /// The same calls and steps then give the same bits and events as before, on any threads.
    /// Entities are yours to rewind: one spawned since is left as it is, and one despawned since is
    /// skipped unless you first bring it back with `World::spawn_at`.
    pub fn restore(&mut self, world: &mut World, snapshot: &Snapshot) {
        self.players.turn = snapshot.turn;
        snapshot.players.iter().for_each(|copies| copies.restore(world));
        snapshot.machines.restore(world);
        snapshot.roots.restore(world);
        snapshot.transforms.restore(world);
        for (entity, quads) in &snapshot.poses {
            if let Ok((pose, skin)) = world.query_one_mut::<(&mut Pose, Option<&mut Skin>)>(*entity)
            {
                pose.restore(&snapshot.quads[quads.clone()]);
                skin.into_iter().for_each(|skin| skin.update(pose));
            }
        }
        self.players.step(world, None, &self.workers, &mut Vec::new());
        self.motions.restore(world, &snapshot.motions);
        self.finish(world, false);
        snapshot.attached.restore(world);
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Snapshot(after step {})", self.turn)
    }
}
