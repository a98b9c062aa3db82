//! Samples props, which have a `Transform` and no pose.

use super::chain::ChainSampler;
use super::sampler::Sampler;
use crate::eval::{Evaluator, PropQueue};
use crate::math::Transform;
use crate::player::Player;
use crate::simd::prefetch;
use crate::time::Time;

/// How many props ahead a player is fetched.
const AHEAD: usize = 96;

impl Sampler {
    /// Gives each transform the local transform of the first node that its player's clip moves.
    ///
    /// If one slice is longer, the rest of it is left alone.
    pub fn sample_props(&mut self, players: &[Player], transforms: &mut [Transform]) {
        let mut queue = self.props.queue(self.evaluator.simd);
        for (row, player) in players.iter().enumerate().take(transforms.len()) {
            push(&mut queue, (&mut self.evaluator, &mut self.chain), player, row, transforms);
        }
        queue.finish(transforms);
    }

    /// Advances and samples props in one pass. With a span, it advances plain loops by that itself.
    /// It gives the other players to `advance`, with their rows.
    #[inline(always)]
    pub(crate) fn step_props(
        &mut self,
        players: &mut [Player],
        transforms: &mut [Transform],
        span: Option<Time>,
        mut advance: impl FnMut(usize, &mut Player),
    ) {
        let count = players.len().min(transforms.len());
        let mut queue = self.props.queue(self.evaluator.simd);
        let mut left = &mut players[..count];
        while let Some(player) = left.split_off_first_mut() {
            let row = count - left.len() - 1;
            prefetch((&raw const *player).wrapping_add(AHEAD));
            let Some((span, ticks)) =
                span.and_then(|span| Some((span, player.advance_plain_loop(span)?)))
            else {
                let fading = if player.only_clip().is_none() { player.prop_node() } else { None };
                advance(row, player);
                // A fade to nothing ends at rest, and not wherever its last whole step left it.
                if let Some(node) = fading.filter(|_| player.prop_node().is_none()) {
                    transforms[row] = player.own_rig().rest(node);
                }
                push(&mut queue, (&mut self.evaluator, &mut self.chain), player, row, transforms);
                continue;
            };
            let Some(clip) = player.only_clip() else { continue };
            // Neighbours often play the same clip, which is then looked at once.
            queue.upcoming = left.as_ptr().wrapping_add(AHEAD / 2).cast();
            let added = queue.push(clip, ticks, row, transforms, |times| {
                match left.first().is_some_and(|next| next.only_clip() == Some(clip)) {
                    true => Player::advance_plain_loops(left, clip, span, times),
                    false => 0,
                }
            });
            left = &mut std::mem::take(&mut left)[added..];
        }
        queue.finish(transforms);
    }
}

#[inline(never)]
fn push<'a>(
    queue: &mut PropQueue<'_, 'a>,
    (evaluator, chain): (&mut Evaluator, &mut ChainSampler),
    player: &'a Player,
    row: usize,
    transforms: &mut [Transform],
) {
    if let Some((clip, ticks)) = player.only_moment() {
        queue.push(clip, ticks, row, transforms, |_| 0);
    } else if let Some(node) = player.prop_node() {
        let rig = player.own_rig();
        chain.sample(evaluator, player, None, rig.blocks_down_to(node));
        transforms[row] = rig.layout().transform(chain.locals.quads(), node);
    }
}
