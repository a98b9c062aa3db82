//! Has motions win over the clips that are sampled after them.

use super::Motions;
use crate::entity::Entity;
use crate::motions::target::{Components, Source};

impl Motions {
    /// Writes again what motions last wrote to `entities`, whose clips have just overwritten it: to the
    /// pose of one that has a pose, and otherwise to its transform. The entities are in order.
    ///
    /// A relative tween adds its whole change so far. Nothing is reported, and no clock moves.
    #[allow(dead_code, reason = "the step is about to use it")]
    pub(crate) fn write_over_clips(&mut self, world: &mut dyn Components, entities: &[Entity]) {
        let Self { pools, state, just_moved, over_clips: writers, .. } = self;
        let registry = &state.registry;
        let slots = entities.iter().flat_map(|&entity| registry.chains.on_entity(entity));
        writers.extend(slots.map(|slot| registry.handle(slot)));
        writers.sort_unstable();
        writers.dedup();
        for handle in writers.drain(..) {
            let record = &registry[handle.slot];
            let pool = &mut pools[record.pool as usize].1;
            let index = record.index as usize;
            if pool.clock(index).is_running() || just_moved.binary_search(&handle).is_ok() {
                pool.write_again(index, Source::OverClips(world, entities), &mut state.wobbles);
            }
        }
    }
}
