//! Captures everything that a step changes, and puts it back.

use super::host::AnyHost;
use super::pose_copies::PoseCopies;
use super::stages::Stages;
use super::{Animator, Host, Table, TimeScale};
use crate::entity::Entity;
use crate::machine::Machine;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::running::MotionsSnapshot;
use crate::panics;
use crate::player::{Player, RootMotion, RootWarp};
use crate::recording::Instant;
use crate::reload::Rewind;

/// An animator's whole state at one moment, for rollback. See [`Animator::capture`].
///
/// It points at clips and keeps them alive, so it is good in this process only.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, Snapshot, Time, hecs::World};
/// # let mut world = World::new();
/// # let mut animator = Animator::new();
///
/// let mut snapshot = Snapshot::default();
/// animator.capture(&mut world, &mut snapshot);
/// animator.step(&mut world, Time::hz(60));
/// animator.restore(&mut world, &snapshot);
/// # }
/// ```
#[derive(Default)]
pub struct Snapshot {
    turn: u32,
    instant: Instant,
    /// Apart, so that a slot that has a heap is reused by a player that needs one.
    players: [Copies<Player>; 2],
    machines: Copies<Machine>,
    time_scales: Copies<TimeScale>,
    root_motions: Copies<RootMotion>,
    root_warps: Copies<RootWarp>,
    transforms: Copies<Transform>,
    /// The transforms that root motion moves, if some group of motions is left out.
    places: Copies<Transform>,
    modifiers: Copies<Modifiers>,
    poses: PoseCopies,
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

impl<T: Clone + Send + Sync + 'static> Copies<T> {
    #[inline]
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

    fn extend(&mut self, table: &Table<'_>, column: &[T]) {
        column
            .iter()
            .enumerate()
            .for_each(|(row, component)| self.push(table.entities()(row), component));
    }

    fn restore(&self, host: &mut dyn AnyHost) -> usize {
        self.restore_with(host, T::clone_from)
    }

    /// Tells how many it found.
    fn restore_with(&self, host: &mut dyn AnyHost, mut put_back: impl FnMut(&mut T, &T)) -> usize {
        let copies = self.slots[..self.used].iter();
        copies.filter_map(|(entity, copy)| host.get(*entity).map(|own| put_back(own, copy))).count()
    }

    /// The same, where the host has so many in all. One that an entity of `snapshot` has gained since
    /// cannot be taken from it, so it becomes one that does nothing.
    fn restore_all(&self, host: &mut dyn AnyHost, count: usize, snapshot: &Snapshot)
    where
        T: Default,
    {
        if self.restore(host) < count {
            let players = snapshot.players.iter().flat_map(Copies::entities);
            for entity in
                players.chain(snapshot.poses.entities()).chain(snapshot.motions.entities())
            {
                host.get::<T>(entity).into_iter().for_each(|own| own.clone_from(&T::default()));
            }
            self.restore(host);
        }
    }

    fn entities(&self) -> impl Iterator<Item = Entity> {
        self.slots[..self.used].iter().map(|(entity, _)| *entity)
    }
}

impl<H: Host> Animator<H> {
    /// Copies into `snapshot` every player, machine, pose and running motion, and each `Transform` that
    /// the step writes. A snapshot that has held as much before allocates nothing.
    pub fn capture(&self, world: &mut H, snapshot: &mut Snapshot) {
        self.stages.capture(world, snapshot);
    }

    /// Goes back to `snapshot`, and shows the poses that were captured. It reports no event.
    ///
    /// The same calls and steps then give the same bits and events as before, on any threads.
    /// Entities are yours to rewind: one spawned since is left as it is, and one despawned since is
    /// skipped unless you first bring it back with `World::spawn_at`.
    pub fn restore(&mut self, world: &mut H, snapshot: &Snapshot) {
        panics::hold(|| self.stages.restore(world, snapshot));
    }
}

impl Stages {
    fn capture(&self, host: &mut dyn AnyHost, snapshot: &mut Snapshot) {
        let Snapshot {
            turn,
            instant,
            players,
            machines,
            time_scales,
            root_motions,
            root_warps,
            transforms,
            places,
            modifiers,
            poses,
            motions,
        } = snapshot;
        *turn = self.turn;
        *instant = self.recorder.now;
        players.iter_mut().for_each(|copies| copies.used = 0);
        for used in [
            &mut machines.used,
            &mut time_scales.used,
            &mut root_motions.used,
            &mut root_warps.used,
            &mut transforms.used,
            &mut places.used,
            &mut modifiers.used,
        ] {
            *used = 0;
        }
        poses.clear();
        host.tables(&mut |table| {
            let entity = table.entities();
            for (row, player) in table.players.iter().enumerate() {
                players[usize::from(player.has_heap())].push(entity(row), player);
            }
            machines.extend(&table, table.machines);
            time_scales.extend(&table, table.time_scales);
            root_motions.extend(&table, table.root_motions);
            root_warps.extend(&table, table.root_warps);
            modifiers.extend(&table, table.modifiers);
            poses.capture(&table);
            let is_written = table.has_props() || table.has_followers();
            let is_moved =
                |row: usize| table.root_motions.get(row).is_some_and(RootMotion::is_applied);
            if is_written || !table.root_motions.is_empty() {
                let written = table
                    .transforms
                    .iter()
                    .enumerate()
                    .filter(|&(row, _)| is_written || is_moved(row));
                let is_whole = is_written || self.motions.captures_every_group();
                let copies = if is_whole { &mut *transforms } else { &mut *places };
                written.for_each(|(row, transform)| copies.push(entity(row), transform));
            }
        });
        self.motions.capture(host, motions);
    }

    fn restore(&mut self, host: &mut dyn AnyHost, snapshot: &Snapshot) {
        self.turn = snapshot.turn;
        self.recorder.go_back_to(snapshot.instant);
        self.carriers.forget();
        // First, since their setters may touch the components below, which then go back whole.
        self.motions.restore(host, &snapshot.motions);
        let mut rewind = Rewind::default();
        for copies in &snapshot.players {
            copies.restore_with(host, |player, copy| rewind.player(player, copy));
        }
        snapshot.machines.restore_with(host, Machine::go_back_to);
        let mut counts = [0; 3];
        host.tables(&mut |table| {
            counts[0] += table.time_scales.len();
            counts[1] += table.root_warps.len();
            counts[2] += table.modifiers.len();
        });
        snapshot.time_scales.restore_all(host, counts[0], snapshot);
        snapshot.root_motions.restore(host);
        snapshot.root_warps.restore_all(host, counts[1], snapshot);
        snapshot.transforms.restore(host);
        // Root motion leaves the scale alone, and a motion that is not rewound may drive it.
        snapshot
            .places
            .restore_with(host, |own, copy| *own = Transform { scale: own.scale, ..*copy });
        snapshot.modifiers.restore_all(host, counts[2], snapshot);
        snapshot.poses.restore(host);
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Snapshot(after step {})", self.turn)
    }
}
