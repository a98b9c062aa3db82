//! Sees that a world has been cleared, after which hecs gives out the same entities again.
//!
//! hecs does not say so, and an entity or a component of ours would show in the game's world. So the mark is a free slot
//! with a generation that no other reaches. It is kept at the far end of the free list, behind the slots that hecs
//! would have made next anyway, so the game's entities get the names that they would have had.

use hecs::{Entity, World};

use crate::entity::entity;

const MARKED: u32 = 1 << 30;
/// So many slots are put ahead of the mark, whenever half of them have gone.
const SPARE: u32 = 1024;

/// Marks `world`, and tells whether it had no mark.
pub(super) fn is_new(world: &mut World) -> bool {
    let is_last = world.freelist().next().is_some_and(is_marked);
    if is_last && world.freelist().len() > SPARE as usize / 2 {
        return false;
    }
    // A burst of spawns may have reached it.
    let has_mark = world.freelist().chain(world.iter().map(|own| own.entity())).any(is_marked);
    mark(world);
    !has_mark
}

fn is_marked(entity: Entity) -> bool {
    entity.to_bits().get() >> 32 > MARKED.into()
}

fn mark(world: &mut World) {
    world.flush();
    let mut free: Vec<Entity> = world.freelist().collect();
    if let Some(old_mark) = free.first_mut().filter(|own| **own == entity(own.id(), MARKED)) {
        *old_mark = entity(old_mark.id(), 0);
    }

    // With none free, a spawn finds the first slot that has never been used.
    world.set_freelist(&[]);
    let unused = world.spawn(());
    _ = world.despawn(unused);
    let last = unused.id().saturating_add(SPARE);
    let spare = (unused.id()..last).rev().map(|id| entity(id, 0));
    free.splice(..0, std::iter::once(entity(last, MARKED)).chain(spare));
    world.set_freelist(&free);
}
