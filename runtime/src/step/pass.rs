//! One pass over the tables: machines, clocks and root motion, and then each pose or prop.
//!
//! A player writes its program right after it is advanced, so that its memory is fetched once.

use arrayvec::ArrayVec;

use super::table::{TABLES_AT_ONCE, Table};
use super::time_scale::TimeScale;
use super::workers::{LoggedEvent, Worker, Workers};
use crate::entity::Entity;
use crate::eval::Evaluator;
use crate::machine::{Machine, MachineEvent};
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::offload::{self, ChainJob, Chains};
use crate::player::{Player, RootMotion, RootMotionSum, RootWarp, Warping};
use crate::pose::{Pose, Stage};
use crate::sampler::{Character, Queue};
use crate::threads::Rows;
use crate::time::Time;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// With none no time passes, and only the poses that are overdue are sampled.
    pub tick: Option<Tick>,
    /// How far to take each pose. Only the game's own closures make it stop short.
    pub until: Stage,
}

#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub span: Time,
    /// Counts steps, for poses that take turns.
    pub turn: u32,
}

/// The heaps of so many players are fetched at a time.
const AHEAD: usize = 8;

impl Pass {
    /// For poses that were left unfinished, edited or overdue.
    pub const FINISH: Self = Self { tick: None, until: Stage::Finished };

    /// Tables that are too small for a second thread go together, so that they fill each other's batches.
    #[inline]
    pub fn run<'a>(self, tables: impl Iterator<Item = Table<'a>>, workers: &mut Workers) {
        let mut small = ArrayVec::<_, TABLES_AT_ONCE>::new();
        for table in tables {
            if let Some(tick) = self.tick.filter(|_| table.has_props()) {
                let step = |worker: &mut _, chunk: Table| step_props(tick.span, chunk, worker);
                workers.share(table.count(), table, step);
                continue;
            }
            match self.busy_rows(&table) {
                0 => {}
                busy if !small.is_full() && workers.is_small(busy, &table) => small.push(table),
                busy => workers
                    .share(busy, table, |worker, chunk| self.run_characters(&mut [chunk], worker)),
            }
        }
        if !small.is_empty() {
            self.run_characters(&mut small, workers.first());
        }
    }

    #[inline]
    fn busy_rows(self, table: &Table<'_>) -> usize {
        let has_players = !table.players.is_empty();
        let is_behind = |pose: &&Pose| {
            pose.stage < self.until || has_players && pose.is_overdue && !pose.is_culled
        };
        match self.tick.is_some() && has_players {
            true => table.count(),
            false => table.poses.iter().filter(is_behind).count(),
        }
    }

    #[inline(never)]
    fn run_characters(self, tables: &mut [Table<'_>], worker: &mut Worker) {
        let Worker { sampler, chains, log, has_shortcuts } = worker;
        let mut has_turned = false;
        sampler.with_queue(|queue, evaluator| {
            let chains = &mut Chains::new(chains);
            for table in &mut *tables {
                has_turned |= self.decide(table, (queue, chains), evaluator, log, *has_shortcuts);
            }
            chains.run(evaluator);
        });
        for table in tables.iter_mut().filter(|table| has_turned && !table.transforms.is_empty()) {
            let has_stepped = self.tick.is_some() && !table.players.is_empty();
            let root_motions = if has_stepped { &mut *table.root_motions } else { &mut [] };
            turn_back(table.poses, table.transforms, root_motions);
        }
    }

    /// Advances each row and queues what is to be computed for it. It tells whether it has turned any transform.
    #[inline(always)]
    fn decide<'a>(
        self,
        table: &'a mut Table<'_>,
        (queue, chains): (&mut Queue<'a>, &mut Chains<'a>),
        evaluator: &mut Evaluator,
        log: &mut Vec<LoggedEvent>,
        has_shortcuts: bool,
    ) -> bool {
        let (entity, count) = (table.entities(), table.count());
        let Table { machines, time_scales, root_motions, root_warps, .. } = table;
        let is_plain = machines.is_empty() && root_motions.is_empty() && has_shortcuts;
        let is_attached = !table.attachments.is_empty();
        let is_on_gpu = !table.on_gpu.is_empty();
        let mut players = table.players.iter_mut();
        let mut poses = table.poses.iter_mut();
        let mut skins = table.skins.iter_mut();
        let mut places = table.transforms.iter_mut();
        let mut stacks = table.modifiers.iter_mut();
        let mut machines = machines.iter_mut();
        let mut has_turned = false;
        for row in 0..count {
            if self.tick.is_some() {
                prefetch_ahead(row, players.as_slice(), stacks.as_slice());
            }
            let mut machine = machines.next();
            let (mut player, mut place, mut modifiers) =
                (players.next(), places.next(), stacks.next());
            if let (Some(place), [pose, ..]) = (&mut place, poses.as_slice())
                && pose.is_turned
            {
                **place = place.turned(true);
                has_turned = true;
            }
            if let (Some(tick), Some(player)) = (self.tick, &mut player) {
                let span = scaled(tick.span, time_scales.get_mut(row));
                if !is_plain || player.advance_plain_loop(span).is_none() {
                    let warp = root_warps.get_mut(row);
                    let place = place.as_deref_mut();
                    if let Some(machine) = &mut machine {
                        let moving = place.as_deref().filter(|_| !root_motions.is_empty());
                        machine.locate(moving, evaluator.simd);
                    }
                    let root = root_motions.get_mut(row).map(|motion| Root { motion, warp, place });
                    advance(player, machine.as_deref_mut(), root, span, &|| entity(row), log);
                }
                if let Some(modifiers) = &mut modifiers {
                    modifiers.wait(span);
                    machine.iter_mut().for_each(|own| own.weigh(player, modifiers));
                }
            }

            let (Some(pose), mut skin) = (poses.next(), skins.next()) else { continue };
            let own_player = player.map(|player| &*player);
            let feet = machine.and_then(Machine::feet_mut);
            let place = place.map_or(&Transform::IDENTITY, |place| &*place);
            if is_on_gpu {
                let (skin, is_step) = (skin.as_deref_mut(), self.tick.is_some());
                let lists = [feet.as_deref(), modifiers.as_deref()];
                if !offload::settle(pose, skin, own_player, lists, place, is_step) {
                    continue;
                }
            } else if pose.is_empty() {
                pose.fill();
            }
            let player = own_player.filter(|player| {
                let is_due = match self.tick {
                    // A cutscene is never seen to stutter.
                    Some(_) if player.shows_timeline() => pose.is_due(|| 0),
                    Some(tick) => pose.is_due(|| tick.turn.wrapping_add(entity(row).id())),
                    None => pose.is_overdue && !pose.is_culled,
                };
                is_due && *player.own_rig() == pose.rig
            });
            let awaits_place = is_attached
                && modifiers.as_mut().is_some_and(|own| !std::mem::take(&mut own.is_placed));
            let is_held = std::mem::take(&mut pose.is_tweened) | awaits_place;
            let until = if is_held { Stage::Sampled } else { self.until };
            pose.is_just_sampled &= self.tick.is_none();
            if player.is_some() {
                pose.note_sampling(Stage::Sampled);
            } else if pose.stage >= until {
                continue;
            }
            let is_modified = pose.stage == Stage::Sampled && until > Stage::Sampled;
            pose.stage = until;
            if is_on_gpu && pose.is_empty() {
                pose.is_just_sampled = false;
                let Some(player) = own_player else { continue };
                for modifiers in [feet, modifiers].into_iter().flatten() {
                    chains.push(
                        evaluator,
                        ChainJob { pose, player, modifiers, place },
                        is_modified,
                    );
                }
                continue;
            }
            let modifiers = modifiers.filter(|_| is_modified).map(|modifiers| (modifiers, place));
            let feet = feet.filter(|_| is_modified);
            let finishes = until == Stage::Finished;
            queue.push(evaluator, Character { pose, player, modifiers, feet, finishes, skin });
        }
        has_turned
    }
}

/// A pass works with the model's own place. This leaves the entity's, and a delta in that space.
fn turn_back(poses: &[Pose], places: &mut [Transform], root_motions: &mut [RootMotion]) {
    for (row, _) in poses.iter().enumerate().filter(|(_, pose)| pose.is_turned) {
        places[row] = places[row].unturned(true);
        if let Some(RootMotion { delta, .. }) = root_motions.get_mut(row) {
            let [x, y, z] = delta.translation;
            delta.translation = [-x, y, -z];
        }
    }
}

/// The lists start at `row`. Several rows are fetched at once, so that the waits for their pages overlap.
#[inline(always)]
pub(super) fn prefetch_ahead(row: usize, players: &[Player], modifiers: &[Modifiers]) {
    /// Those that are so many `groups` ahead, and at the start all before them too.
    fn ahead<T>(row: usize, list: &[T], groups: usize) -> &[T] {
        let start = if row == 0 { 0 } else { groups * AHEAD };
        list.get(start..list.len().min((groups + 1) * AHEAD)).unwrap_or_default()
    }
    if row.is_multiple_of(AHEAD) {
        ahead(row, players, 2).iter().for_each(Player::prefetch);
        ahead(row, modifiers, 2).iter().for_each(Modifiers::prefetch);
        ahead(row, modifiers, 1).iter().for_each(Modifiers::prefetch_further);
        ahead(row, players, 1).iter().for_each(Player::prefetch_further);
    }
}

#[inline(never)]
fn step_props(span: Time, table: Table<'_>, worker: &mut Worker) {
    let Worker { sampler, log, has_shortcuts, .. } = worker;
    let entity = table.entities();
    let Table { players, machines, time_scales, transforms, modifiers, .. } = table;
    let is_plain = machines.is_empty() && time_scales.is_empty() && *has_shortcuts;
    sampler.step_props(players, transforms, is_plain.then_some(span), |row, player| {
        let span = scaled(span, time_scales.get_mut(row));
        advance(player, machines.get_mut(row), None, span, &|| entity(row), log);
        if let (Some(machine), Some(modifiers)) = (machines.get_mut(row), modifiers.get_mut(row)) {
            machine.weigh(player, modifiers);
        }
    });
}

#[inline(always)]
fn scaled(span: Time, scale: Option<&mut TimeScale>) -> Time {
    scale.map_or(span, |scale| scale.apply(span))
}

/// What takes an entity's root motion.
struct Root<'a> {
    motion: &'a mut RootMotion,
    warp: Option<&'a mut RootWarp>,
    place: Option<&'a mut Transform>,
}

#[inline(never)]
fn advance(
    player: &mut Player,
    mut machine: Option<&mut Machine>,
    mut root: Option<Root<'_>>,
    span: Time,
    entity: &dyn Fn() -> Entity,
    log: &mut Vec<LoggedEvent>,
) {
    let mut emit = |event| log.push(LoggedEvent { entity: entity(), place: log.len(), event });
    let mut sum = root.as_mut().map(|root| {
        let place = root.place.as_deref().copied().unwrap_or_default();
        RootMotionSum {
            warping: root.warp.take().map(|warp| Warping { warp, place }),
            ..RootMotionSum::default()
        }
    });
    player.advance_timeline(span, &mut |event| emit(MachineEvent::Clip(event)));
    player.advance_through_cues(span, |player, span| match &mut machine {
        Some(machine) => machine.advance(player, span, sum.as_mut(), &mut emit),
        None => player.advance(span, sum.as_mut(), &mut |event| emit(MachineEvent::Clip(event))),
    });
    machine.into_iter().for_each(|machine| machine.explain(player));
    if let (Some(root), Some(sum)) = (root, sum) {
        root.motion.take(sum.total, root.place);
        sum.warping.into_iter().for_each(|warping| player.update_warp(warping.warp));
    }
}
