//! Has each player show the clips that running motions have on it.

use super::motions::Motions;
use super::trees::Trees;
use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::{Components, Effects};
use crate::motions::tree::Leaf;
use crate::panics;
use crate::player::Player;

impl Motions {
    /// It does so for every entity, or `only` for some, which are in order.
    pub(crate) fn show_clips(&mut self, world: &mut dyn Components, only: Option<&[Entity]>) {
        self.list_clip_motions(only);
        let is_wanted =
            |entity| only.is_none_or(|entities| entities.binary_search(&entity).is_ok());
        let mut visit_players = |visit: &dyn Fn(&dyn Leaf, &Memory, usize, &mut Player)| {
            self.visit_clips(&mut |leaf, memory, slot, entity| {
                if let Some(player) = is_wanted(entity).then(|| world.get(entity)).flatten() {
                    visit(leaf, memory, slot, player);
                }
            });
        };
        visit_players(&|_, _, _, player| player.clear_timeline());
        visit_players(&|leaf, memory, slot, player| {
            _ = panics::guard(|| leaf.show(memory, slot, player))
        });
    }

    /// In order of starting.
    fn list_clip_motions(&mut self, only: Option<&[Entity]>) {
        let registry = &self.state.registry;
        self.with_clips.clear();
        match only {
            Some(entities) => {
                let motions = entities.iter().flat_map(|&entity| registry.on_entity(entity));
                self.with_clips.extend(
                    motions.filter(|handle| registry[handle.slot].effects.has(Effects::CLIPS)),
                );
            }
            None => self.with_clips.extend(self.state.with_effect(Effects::CLIPS)),
        }
        self.with_clips.sort_unstable();
        self.with_clips.dedup();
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
