//! Which entities motions drive, and which of them a call outside a step has touched.
#![allow(dead_code, reason = "the step is about to use them")]

use super::Motions;
use super::handle::MotionHandle;
use crate::entity::Entity;
use crate::motions::driven::Effects;

/// An entity that motions may have written to.
#[derive(Clone, Copy)]
pub(crate) struct Touched {
    pub entity: Entity,
    /// Whether that may have been to its player, its pose or its modifiers.
    pub bears_on_pose: bool,
}

impl Motions {
    /// How many there are. One that has finished counts until the next step, here and below.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.state.registry.len()
    }

    #[inline]
    pub(crate) fn drives(&self, entity: Entity) -> bool {
        self.state.registry.chains.on_entity(entity).next().is_some()
    }

    /// Gives `visit` each entity of each motion.
    pub(crate) fn visit_entities(&self, visit: impl FnMut(Entity)) {
        let registry = &self.state.registry;
        registry.slots().flat_map(|slot| registry.entities(slot)).for_each(visit);
    }

    /// The same, for the motions that write to a pose.
    pub(crate) fn visit_pose_drivers(&self, visit: impl FnMut(Entity)) {
        self.visit_entities_with(Effects::POSE, self.state.registry.pose_drivers, visit);
    }

    /// The same, for the motions that have clips on their timelines.
    pub(crate) fn visit_clip_entities(&self, visit: impl FnMut(Entity)) {
        self.visit_entities_with(Effects::CLIPS, self.state.registry.with_clips, visit);
    }

    fn visit_entities_with(&self, effect: Effects, count: usize, visit: impl FnMut(Entity)) {
        let registry = &self.state.registry;
        let slots = registry.slots().filter(|&slot| registry[slot].flags.effects.has(effect));
        slots.take(count).flat_map(|slot| registry.entities(slot)).for_each(visit);
    }

    /// Fills `list` with the motions on `entity` that have clips on their timelines, in order of starting.
    pub(crate) fn list_clip_motions(&self, entity: Entity, list: &mut Vec<MotionHandle>) {
        let registry = &self.state.registry;
        let slots = registry.chains.on_entity(entity);
        let slots = slots.filter(|&slot| registry[slot].flags.effects.has(Effects::CLIPS));
        list.clear();
        list.extend(slots.map(|slot| registry.handle(slot)));
        list.sort_unstable();
    }

    /// Fills `list` with the entities that have been touched outside a step since the last call, in
    /// order and each once.
    pub(crate) fn take_touched(&mut self, list: &mut Vec<Touched>) {
        list.clear();
        list.append(&mut self.touched);
        list.sort_unstable_by_key(|touched| (touched.entity, !touched.bears_on_pose));
        list.dedup_by_key(|touched| touched.entity);
    }

    /// Notes the entities of the motion in `slot`.
    pub(super) fn touch(&mut self, slot: u32) {
        let registry = &self.state.registry;
        let bears_on_pose = registry[slot].flags.effects != Effects::default();
        self.touched
            .extend(registry.entities(slot).map(|entity| Touched { entity, bears_on_pose }));
    }
}
