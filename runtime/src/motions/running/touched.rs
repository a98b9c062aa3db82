//! Which entities motions drive, and which of them a call outside a step has touched.

use super::handle::{MotionGroup, MotionHandle};
use super::motions::{Motions, Touched};
use super::registry::Registry;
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

    /// Gives `visit` each entity of each motion.
    pub(crate) fn visit_entities(&self, visit: impl FnMut(Entity)) {
        self.pools
            .clocks()
            .flat_map(|clock| self.state.registry.entities(clock.slot))
            .for_each(visit);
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
        let moving = self.pools.clocks().filter(|clock| clock.group == group && clock.is_running());
        self.touched.extend(moving.flat_map(|clock| touched_by(&self.state.registry, clock.slot)));
    }

    pub(super) fn touch(&mut self, handle: MotionHandle) {
        self.touched.extend(touched_by(&self.state.registry, handle.slot));
    }
}

fn touched_by(registry: &Registry, slot: u32) -> impl Iterator<Item = Touched> {
    let bears_on_pose =
        registry[slot].effects.has(Effects::PLAYER.and(Effects::POSE).and(Effects::MODIFIERS));
    registry.entities(slot).map(move |entity| Touched { entity, bears_on_pose })
}
