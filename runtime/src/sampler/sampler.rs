//! One thread's means of computing players.

use super::chain::ChainSampler;
use super::job::Character;
use super::queue::Queue;
use crate::eval::{Evaluator, PropBatches};
use crate::player::Player;
use crate::pose::{Edited, Pose, Stage};
use crate::simd::Simd;

/// Computes many players' poses, on the calling thread.
///
/// The [`Animator`](crate::Animator) has one for each thread. To step players by hand, do the same,
/// and give each a few hundred characters at a time. Once warm it allocates nothing.
///
/// ```
/// use animbake::{Player, Pose, Sampler, Time};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut players = vec![Player::new(library.clip("run")?); 100];
/// let mut poses = vec![Pose::new(&library.rig()); 100];
/// let mut sampler = Sampler::new();
///
/// for player in &mut players {
///     player.step(Time::hz(60), |event| println!("{}", event.name()));
/// }
/// sampler.sample(players.iter().zip(&mut poses));
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Default)]
pub struct Sampler {
    pub(crate) evaluator: Evaluator,
    pub(super) props: PropBatches,
    pub(crate) chain: ChainSampler,
    /// Empty between calls; only its room is kept.
    queue: Queue<'static>,
}

impl Sampler {
    /// A sampler at the default SIMD level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works at `simd` from now on.
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.evaluator.simd = simd;
        self
    }

    /// Makes each pose show its player. A pose of another rig than its player's is left alone.
    pub fn sample<'a>(&mut self, characters: impl IntoIterator<Item = (&'a Player, &'a mut Pose)>) {
        self.with_queue(|queue, evaluator| {
            for (player, pose) in
                characters.into_iter().filter(|(player, pose)| *player.own_rig() == pose.rig)
            {
                pose.keep();
                pose.note_sampling(Stage::Sampled);
                pose.locals.edited = Edited::ALL;
                let character = Character {
                    player: Some(player),
                    pose,
                    modifiers: None,
                    feet: None,
                    finishes: true,
                    skin: None,
                };
                queue.push(evaluator, character);
            }
        });
    }

    /// Computes all the characters that `fill` pushes.
    #[inline(always)]
    pub(crate) fn with_queue<'a>(&mut self, fill: impl FnOnce(&mut Queue<'a>, &mut Evaluator)) {
        let mut queue = std::mem::take(&mut self.queue).recycle();
        fill(&mut queue, &mut self.evaluator);
        queue.run(&mut self.evaluator);
        self.queue = queue.recycle();
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap work.
    pub(crate) fn match_size(&mut self, other: &Self) {
        self.evaluator.match_size(&other.evaluator);
        self.props.match_size(&other.props);
        self.chain.match_size(&other.chain);
        self.queue.match_size(&other.queue);
    }
}

impl std::fmt::Debug for Sampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sampler").finish_non_exhaustive()
    }
}
