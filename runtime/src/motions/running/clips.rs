//! Has each player show the clips that running motions have on it.

use super::clock::{Command, Move, Spans, Stage};
use super::handle::MotionHandle;
use super::motions::{Motions, Pools};
use super::registry::{Life, Record, Registry};
use super::trees::{RunningTree, Trees};
use crate::entity::Entity;
use crate::motions::property::{Components, Effects};
use crate::motions::tree::{Clips, Covers};
use crate::panics;
use crate::player::{Player, RootMotion, Showing};
use crate::time::Time;

/// A step's weights are sampled at least this often, in positions.
const LONGEST_PIECE: i64 = 2 * Time::hz(120).ticks();

impl Motions {
    /// It does so for the step that is under way.
    pub(crate) fn show_clips(&mut self, world: &mut dyn Components) {
        let registry = &self.state.registry;
        for handle in self.state.with_effect(Effects::CLIPS) {
            let record = &registry[handle.slot];
            let Some(tree) = self.pools.tree(record) else { continue };
            for entity in registry.entities(handle.slot) {
                panics::guard(|| tree.show(record, entity, world, true));
            }
            tree.last_move = None;
        }
    }

    /// The same outside a step, for some entities.
    pub(crate) fn show_clips_on(&mut self, world: &mut dyn Components, entities: &[Entity]) {
        let registry = &self.state.registry;
        for &entity in entities {
            for record in registry.on_entity(entity).map(|handle| &registry[handle.slot]) {
                let tree = self.pools.tree(record);
                panics::guard(|| tree.map(|tree| tree.show(record, entity, world, false)));
            }
        }
    }

    /// Takes a motion's clips off their players, with no fade.
    pub(super) fn withdraw_clips(&mut self, handle: MotionHandle, world: &mut dyn Components) {
        let registry = &self.state.registry;
        if registry[handle.slot].effects.has(Effects::CLIPS) {
            for entity in registry.entities(handle.slot) {
                if let Some(player) = world.get::<Player>(entity) {
                    player.show_on_timeline(Showing::still(handle.serial), std::iter::empty());
                }
            }
        }
    }
}

impl Pools {
    /// A motion's tree, if it has clips.
    pub(super) fn tree(&mut self, record: &Record) -> Option<&mut RunningTree> {
        let (pool, index) = record.effects.has(Effects::CLIPS).then(|| self.of(record))?;
        Trees::get_mut(pool, index)
    }

    /// How much weight later motions take from the clips of this one, as they move by `spans`.
    pub(super) fn covers(
        &mut self,
        registry: &Registry,
        handle: MotionHandle,
        spans: Option<&Spans>,
    ) -> Covers {
        let mut covers = Covers::new();
        for entity in registry.entities(handle.slot) {
            for later in registry.on_entity(entity).filter(|&other| other > handle) {
                let tree = self.tree(&registry[later.slot]).filter(|_| registry.is_live(later));
                let Some(tree) = tree else { continue };
                let mut clock = tree.clock;
                let span = spans.and_then(|spans| spans.of(clock.group));
                let span = span.filter(|_| clock.is_running()).unwrap_or(Time::ZERO);
                let moved = clock.begin(Command::Step(span), tree.playing.node.duration);
                let weight = panics::guard(|| tree.mean_weight(entity, moved)).unwrap_or(0.0);
                covers.extend((weight > 0.0).then_some((Some(entity), weight)));
            }
        }
        covers
    }
}

impl RunningTree {
    fn show(&self, record: &Record, entity: Entity, world: &mut dyn Components, is_step: bool) {
        let is_retired = record.life >= Life::Retired;
        if is_retired && self.last_move.is_none() {
            return;
        }
        let has_root_motion = world.get::<RootMotion>(entity).is_some();
        let Some(player) = world.get::<Player>(entity) else { return };
        let clips = self.clips(entity, self.clock.position);
        let ends_at =
            self.last_move.filter(|moved| moved.finishes).map(|moved| moved.share(moved.to));
        let mean_weight = is_step.then(|| {
            // A kept motion holds its last frame for the rest of the step.
            let held = ends_at.filter(|_| !is_retired).map_or(0.0, |share| 1.0 - share as f32);
            let moved = self.last_move.filter(|_| has_root_motion);
            moved.map_or(clips.weight(), |moved| {
                self.mean_weight(entity, moved) + held * clips.weight()
            })
        });
        if player.has_timeline() || clips.weight() + mean_weight.unwrap_or(0.0) > 0.0 {
            let ends_at = ends_at.filter(|_| is_step && is_retired);
            let showing = Showing { motion: record.serial, mean_weight, ends_at };
            player.show_on_timeline(showing, clips.shown());
        }
    }

    fn clips(&self, entity: Entity, position: i64) -> Clips<'_> {
        let has_moved = position > 0 || self.clock.stage != Stage::Fresh || self.playing.has_moved;
        self.playing.clips(position.max(has_moved.into()), self.clock.entity, Some(entity))
    }

    /// The weight of its clips on average over the step that makes this move. It counts as none after its end.
    fn mean_weight(&self, entity: Entity, moved: Move) -> f32 {
        let weight_at = |position: i64| self.clips(entity, position).weight();
        let share = if moved.finishes { moved.share(moved.to) as f32 } else { 1.0 };
        if moved.from / 2 == moved.to / 2 {
            return share * weight_at(moved.to);
        }
        // What happens in the very first and last half ticks takes no time.
        let ends = [moved.from.min(moved.to) | 1, moved.from.max(moved.to) & !1];
        let longest = LONGEST_PIECE.max((ends[1] - ends[0]) / 256);
        share * mean(&weight_at, ends, ends.map(weight_at), longest)
    }
}

/// The mean of `value` between two positions, at which it has the `values`. It looks closer where that bends or jumps.
fn mean(
    value: &impl Fn(i64) -> f32,
    [start, end]: [i64; 2],
    values: [f32; 2],
    longest: i64,
) -> f32 {
    let middle = start.midpoint(end);
    let halfway = value(middle);
    let straight = values[0].midpoint(values[1]);
    let length = end - start;
    if length <= longest / 256 || length <= longest && (halfway - straight).abs() < 1e-3 {
        return halfway + (straight - halfway) / 3.0;
    }
    let first = mean(value, [start, middle], [values[0], halfway], longest);
    first.midpoint(mean(value, [middle, end], [halfway, values[1]], longest))
}
