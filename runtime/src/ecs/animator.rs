//! The step, and the order of its stages.

use std::sync::Arc;

use hecs::World;

use super::attachments::Attachments;
use super::hooks::Hook;
use super::motions::Motions;
use super::players::Players;
use super::workers::Workers;
use super::{Event, Events, poses};
use crate::{Simd, Time};

/// Steps everything that is animated in a world. Use one animator for one world.
///
/// | An entity with | Gets |
/// | --- | --- |
/// | [`Player`](crate::Player) and [`Transform`](crate::Transform) | the transform of its clip: it is a prop |
/// | `Player` and [`Pose`](crate::Pose) | its pose, and its [`Skin`](crate::Skin) if it has one: it is a character |
/// | `Player` and [`Machine`](crate::Machine) | its playbacks chosen by the machine |
/// | `Player` and [`RootMotion`](crate::RootMotion) | its root motion, reported or applied |
/// | `Player`, `Pose` and [`Ik`](crate::Ik) | its pose bent towards goals |
/// | `Transform` and [`Attachment`](crate::Attachment) or [`BoundNode`](crate::BoundNode) | the transform of another entity's node |
#[derive(Default)]
pub struct Animator {
    pub(super) workers: Workers,
    pub(super) motions: Motions,
    pub(super) players: Players,
    pub(super) hooks: Vec<Hook>,
    attachments: Attachments,
    events: Events,
}

impl Animator {
    /// An animator that works in the rayon pool that it is called from.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works in `pool` from now on.
    #[cfg(feature = "parallel")]
    #[must_use]
    pub fn in_pool(mut self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.workers.pool = Some(pool);
        self
    }

    /// Works at `simd` from now on, and not at the widest level. The results are the same.
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.players.set_simd(simd);
        self
    }

    /// Advances everything by `span`, and returns what happened.
    ///
    /// In order, it runs machines and clocks, sampling, motions, IK, matrices, attachments and
    /// callbacks. Once warm it allocates nothing, and small worlds stay on the calling thread.
    pub fn step(&mut self, world: &mut World, span: Time) -> Events {
        self.run_stages(world, span, None::<fn(&mut World)>)
    }

    /// The same as [`step`](Self::step), and calls `edit` after sampling and motions.
    ///
    /// What it changes with [`Pose::set_local`](crate::Pose::set_local), and the goals that it
    /// sets, reach this step's IK, matrices, skins and attachments.
    pub fn step_with(
        &mut self,
        world: &mut World,
        span: Time,
        edit: impl FnOnce(&mut World),
    ) -> Events {
        self.run_stages(world, span, Some(edit))
    }

    fn run_stages(
        &mut self,
        world: &mut World,
        span: Time,
        edit: Option<impl FnOnce(&mut World)>,
    ) -> Events {
        let events = self.record(|this, events| {
            this.players.step(world, Some(span), &this.workers, events);
            this.motions.step(world, span, &this.workers, events);
        });
        let settled = edit.is_none() && self.motions.is_unused() && self.players.sampled_all();
        if let Some(edit) = edit {
            edit(world);
        }
        self.finish(world, settled);
        self.run_hooks(world, &events);
        Motions::call_back(self, world, &events);
        events
    }

    pub(super) fn finish(&mut self, world: &mut World, settled: bool) {
        poses::finish(world, settled, &self.workers);
        self.attachments.step(world);
    }

    /// Collects what `stages` report, in the last step's list if the caller has let go of it.
    pub(super) fn record(&mut self, stages: impl FnOnce(&mut Self, &mut Vec<Event>)) -> Events {
        let mut list = Arc::get_mut(&mut self.events.0).map(std::mem::take).unwrap_or_default();
        list.clear();
        stages(self, &mut list);
        match Arc::get_mut(&mut self.events.0) {
            Some(kept) => *kept = list,
            None => self.events = Events(Arc::new(list)),
        }
        self.events.clone()
    }
}

impl std::fmt::Debug for Animator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animator").field("simd", &self.players.simd).finish_non_exhaustive()
    }
}
