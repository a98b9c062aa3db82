//! Has each player show the clips that running motions have on it.

use super::motions::Motions;
use super::trees::Trees;
use crate::entity::Entity;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::memory::Memory;
use crate::motions::property::{Components, Effects};
use crate::motions::tree::Leaf;
use crate::panics;
use crate::player::{Player, RootMotion};
use crate::pose::Pose;

impl Motions {
    /// It writes props at once, and asks for poses to be sampled. It tells whether any motion has a clip.
    ///
    /// Within a step, the props' offsets are left to be added with all the others.
    pub(crate) fn show_clips(&mut self, world: &mut dyn Components, is_in_step: bool) -> bool {
        self.with_clips.clear();
        let registry = &self.state.registry;
        self.with_clips.extend(self.state.in_turn.iter().filter(|&&handle| {
            registry.get(handle).is_some_and(|record| record.effects.has(Effects::CLIPS))
        }));
        self.with_clips.sort_unstable();
        self.visit_clips(&mut |_, _, _, entity| {
            world.get(entity).into_iter().for_each(Player::clear_timeline)
        });
        self.visit_clips(&mut |leaf, memory, slot, entity| {
            let Some(player) = world.get::<Player>(entity) else { return };
            panics::guard(|| leaf.show(memory, slot, player));
            let shows = player.shows_timeline();
            if let Some(pose) = world.get::<Pose>(entity) {
                if shows || !is_in_step {
                    pose.ask_for_sampling();
                }
            } else if shows && world.get::<RootMotion>(entity).is_none() {
                write_prop(world, entity, !is_in_step);
            }
        });
        !self.with_clips.is_empty()
    }

    fn visit_clips(&self, visit: &mut dyn FnMut(&dyn Leaf, &Memory, usize, Entity)) {
        for (pool, index) in self.with_clips.iter().filter_map(|&handle| self.find(handle)) {
            let Some(tree) = Trees::get(pool, index) else { continue };
            tree.playing.node.visit_clips(pool.clock(index).entity, &mut |leaf, placed| {
                placed
                    .entity
                    .into_iter()
                    .for_each(|entity| visit(leaf, &tree.playing.memory, placed.slot, entity));
            });
        }
    }
}

fn write_prop(world: &mut dyn Components, entity: Entity, with_offsets: bool) -> Option<()> {
    let player = world.get::<Player>(entity)?;
    let (node, mut transform) = (player.prop_node()?, player.prop_transform()?);
    if let Some(modifiers) = world.get::<Modifiers>(entity).filter(|_| with_offsets) {
        modifiers.edit_prop(node, &mut transform);
    }
    *world.get::<Transform>(entity)? = transform;
    Some(())
}
