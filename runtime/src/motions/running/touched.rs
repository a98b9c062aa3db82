//! Which entities motions drive, and which of them a call outside a step has touched.

use std::any::TypeId;

use super::handle::{MotionGroup, MotionHandle};
use super::motions::{Motions, Touched};
use super::registry::{Life, Registry};
use super::state::SharedState;
use crate::entity::Entity;
use crate::motions::property::Effects;

impl Motions {
    /// How many there are. One that has finished counts until the next step, here and below.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.state.registry.len()
    }

    #[inline]
    pub(crate) fn drives(&self, entity: Entity) -> bool {
        self.state.registry.lists.on_entity(entity).next().is_some()
    }

    /// Whether a motion that is under way drives that component of `entity`.
    pub(crate) fn drives_component(&self, entity: Entity, component: TypeId) -> bool {
        let registry = &self.state.registry;
        let mut is_driven = false;
        let under_way =
            registry.on_entity(entity).filter(|own| registry[own.slot].life == Life::UnderWay);
        for (pool, index) in under_way.filter_map(|handle| self.find(handle)) {
            pool.visit_driven(index, &mut |own, driven| {
                is_driven |= own == Some(entity) && driven.component == component;
            });
        }
        is_driven
    }

    /// Gives `visit` each entity of each motion.
    pub(crate) fn visit_entities(&self, visit: impl FnMut(Entity)) {
        self.state.registry.all_entities().for_each(visit);
    }

    /// The same, for the motions that write to a pose.
    pub(crate) fn visit_pose_drivers(&self, visit: impl FnMut(Entity)) {
        let motions = self.state.with_effect(Effects::POSE);
        motions.flat_map(|handle| self.state.registry.entities(handle.slot)).for_each(visit);
    }

    /// Fills `list` with the entities that have been touched outside a step since the last call, in
    /// order and each once.
    pub(crate) fn take_touched(&mut self, list: &mut Vec<Touched>) {
        list.clear();
        list.append(&mut self.touched);
        list.sort_unstable_by_key(|touched| (touched.entity, !touched.bears_on_pose));
        list.dedup_by_key(|touched| touched.entity);
    }

    pub(super) fn touch_group(&mut self, group: MotionGroup) {
        let SharedState { registry, moved_roots, .. } = &mut self.state;
        for clock in self.pools.clocks().filter(|clock| clock.group == group && clock.is_running())
        {
            self.touched.extend(touched_by(registry, clock.slot));
            moved_roots.extend(actors(registry, clock.slot).map(|entity| (group, entity, false)));
        }
    }

    pub(super) fn touch(&mut self, handle: MotionHandle) {
        let group = self.group_of(handle);
        let SharedState { registry, moved_roots, .. } = &mut self.state;
        self.touched.extend(touched_by(registry, handle.slot));
        // A game may scrub for long between steps.
        if moved_roots.len() == moved_roots.capacity() {
            sort_and_dedup(moved_roots);
            moved_roots.reserve(moved_roots.len());
        }
        moved_roots.extend(actors(registry, handle.slot).map(|entity| (group, entity, false)));
    }

    /// After a step of `group` alone, gives `report` each entity whose root motion that step must report: those
    /// that its clips have moved, and those that would otherwise still show its last step's.
    pub(crate) fn visit_moved_roots(&mut self, group: MotionGroup, mut report: impl FnMut(Entity)) {
        sort_and_dedup(&mut self.state.moved_roots);
        self.state.moved_roots.retain_mut(|(own, entity, is_reported)| {
            if *own == group {
                report(*entity);
            }
            *own != group || !std::mem::replace(is_reported, true)
        });
    }
}

fn sort_and_dedup(moved_roots: &mut Vec<(MotionGroup, Entity, bool)>) {
    moved_roots
        .sort_unstable_by_key(|&(group, entity, is_reported)| (group.0, entity, is_reported));
    moved_roots.dedup_by_key(|&mut (group, entity, _)| (group, entity));
}

/// The entities of a motion, if it has clips.
fn actors(registry: &Registry, slot: u32) -> impl Iterator<Item = Entity> {
    registry.entities(slot).take_while(move |_| registry[slot].effects.has(Effects::CLIPS))
}

fn touched_by(registry: &Registry, slot: u32) -> impl Iterator<Item = Touched> {
    let bears_on_pose =
        registry[slot].effects.has(Effects::PLAYER.and(Effects::POSE).and(Effects::MODIFIERS));
    registry.entities(slot).map(move |entity| Touched { entity, bears_on_pose })
}
