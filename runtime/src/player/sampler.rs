//! Computes many players' poses at once, with no ECS.

use std::cell::RefCell;

use super::Player;
use crate::asset::Quad;
use crate::pose::{Batcher, Decision, Job, Op};
use crate::{Pose, Simd, Skin};

/// Computes poses in batches that fill the SIMD lanes, on the calling thread.
///
/// The [`Animator`](crate::Animator) has one for each thread. With another ECS or job system, do
/// the same, and give each a few hundred characters at a time. Once warm it allocates nothing.
#[derive(Default)]
pub struct Sampler {
    pub(super) batcher: Batcher,
    /// Empty between calls; only their room is kept.
    ops: Vec<Op<'static>>,
    jobs: Vec<Job<'static>>,
}

/// An empty list in the memory of `list`, for items that differ only in their lifetime.
fn recycle<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

/// Characters that wait for their batches.
pub(crate) struct Queue<'s, 'a> {
    sampler: &'s mut Sampler,
    ops: Vec<Op<'a>>,
    jobs: Vec<Job<'a>>,
}

impl<'a> Queue<'_, 'a> {
    /// It refuses a pose of another rig than the player's.
    #[inline(always)]
    pub fn push(
        &mut self,
        player: &'a Player,
        pose: &'a mut Pose,
        skin: Option<&'a mut Skin>,
    ) -> bool {
        let fits = *player.own_rig() == pose.rig;
        if fits {
            let mut decision = Decision::new(&mut self.ops);
            player.decide(&mut decision);
            self.jobs.push(decision.into_job(pose, skin));
            self.sampler.batcher.run_if_alike(&mut self.ops, &mut self.jobs);
        }
        fits
    }

    /// Computes all that still wait.
    pub fn finish(mut self) {
        self.sampler.batcher.run(&self.ops, &mut self.jobs);
        (self.sampler.ops, self.sampler.jobs) = (recycle(self.ops), recycle(self.jobs));
    }
}

impl Sampler {
    /// A sampler at the widest SIMD level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works at `simd` from now on.
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.batcher = Batcher::new(simd);
        self
    }

    /// Makes each pose show its player. A pose of another rig than its player's is left alone.
    pub fn sample<'a>(&mut self, characters: impl IntoIterator<Item = (&'a Player, &'a mut Pose)>) {
        let mut queue = self.queue();
        characters.into_iter().for_each(|(player, pose)| _ = queue.push(player, pose, None));
        queue.finish();
    }

    /// Turns fetching ahead off if the whole crowd, of so many `nodes`, stays in the cache.
    #[cfg(feature = "ecs")]
    pub(crate) fn tune_for(&mut self, nodes: usize) {
        // About 4 MB of poses.
        self.batcher.cached = nodes < 60_000;
    }

    #[inline(always)]
    pub(crate) fn queue<'a>(&mut self) -> Queue<'_, 'a> {
        let ops = recycle(std::mem::take(&mut self.ops));
        Queue { ops, jobs: recycle(std::mem::take(&mut self.jobs)), sampler: self }
    }

    /// Lends `look` one player's local pose, as a function from a quad's index to the quad.
    pub(super) fn read<R>(
        &mut self,
        player: &Player,
        look: impl FnOnce(&dyn Fn(usize) -> Quad) -> R,
    ) -> R {
        let mut ops = recycle(std::mem::take(&mut self.ops));
        player.decide(&mut Decision::new(&mut ops));
        let seen = look(&self.batcher.locals(player.own_rig(), &ops));
        self.ops = recycle(ops);
        seen
    }

    pub(super) fn with_local<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LOCAL: RefCell<Sampler> = RefCell::default());
        LOCAL.with_borrow_mut(work)
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap work.
    #[cfg(feature = "ecs")]
    pub(crate) fn match_size(&mut self, other: &mut Self) {
        self.batcher.match_size(&mut other.batcher);
        self.ops.reserve_exact(other.ops.capacity());
        self.jobs.reserve_exact(other.jobs.capacity());
    }
}

impl std::fmt::Debug for Sampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sampler").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layer, Library, Time, Transform, secs};

    /// Only here does `Simd::available` have the sixteen lanes of AVX-512 on any x86-64 processor.
    #[test]
    fn every_width_gives_the_scalar_bits() {
        let library = Library::open("../fixtures/baked/humanoid.animblob").unwrap();
        let clips: Vec<_> = library.clips().collect();
        let player = |index: usize| {
            let playback =
                |clip: usize| clips[clip % 5].looped().starting_at(secs(index as f64 / 37.0));
            let mut player = Player::new(playback(index / 33));
            if index >= 100 {
                let layer = player.add_layer(Layer::model_space().weight(0.6)).unwrap();
                player.fade_layer(layer, playback(index), Time::ZERO).unwrap();
            }
            player
        };
        let players: Vec<Player> = (0..140).map(player).collect();
        let bits = |simd: Simd| {
            let mut sampler = Sampler::new().with_simd(simd);
            let mut poses = vec![Pose::new(&library.rig()); players.len()];
            let mut props = vec![Transform::IDENTITY; players.len()];
            sampler.sample(players.iter().zip(&mut poses));
            sampler.sample_props(&players, &mut props);
            let poses = poses.iter().flat_map(|pose| bytemuck::cast_slice(pose.quads()));
            poses.chain(bytemuck::cast_slice(&props)).copied().collect::<Vec<u32>>()
        };
        for simd in Simd::available() {
            assert!(bits(simd) == bits(Simd::SCALAR), "{simd}");
        }
    }
}
