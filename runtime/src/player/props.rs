//! Samples props, which have a `Transform` and no pose.

use super::state::State;
use super::{Player, Sampler};
use crate::Transform;
use crate::math::quat;

/// How many props go through together: so few that a player stays in the nearest cache meanwhile.
pub(crate) const RUN: usize = 256;

impl Sampler {
    /// Gives each transform the local transform of the first node that its player's clip moves.
    ///
    /// If one slice is longer, the rest of it is left alone.
    pub fn sample_props(&mut self, players: &[Player], transforms: &mut [Transform]) {
        let count = players.len().min(transforms.len());
        let (mut players, mut transforms, mut times) = (&players[..count], transforms, [0; RUN]);
        while let Some(first) = players.first() {
            let mut count = 0;
            if let Some((clip, _)) = first.alone() {
                let timing = clip.0.timing;
                for (player, ticks) in players.iter().zip(&mut times) {
                    let Some((_, clock)) = player.alone().filter(|(own, _)| *own == clip) else {
                        break;
                    };
                    (*ticks, count) = (timing.shown_by(clock), count + 1);
                }
                self.batcher.run_props(
                    clip,
                    &times[..count],
                    players[count..].as_ptr(),
                    transforms,
                );
            } else {
                self.sample_mixed_prop(first, &mut transforms[0]);
            }
            (players, transforms) = (&players[count.max(1)..], &mut transforms[count.max(1)..]);
        }
    }

    /// Advances and samples, in one pass, the first props that do nothing but loop one clip.
    ///
    /// It is [`Player::glide`] and [`sample_props`](Self::sample_props) with the clip looked at once.
    /// It returns how many they were, which is [`RUN`] at most.
    #[cfg(feature = "ecs")]
    #[inline(never)]
    pub(crate) fn glide_props(
        &mut self,
        players: &mut [Player],
        span: crate::Time,
        transforms: &mut [Transform],
    ) -> usize {
        let Some((clip, _)) = players.first().and_then(Player::alone) else { return 0 };
        let (id, length) = (&raw const *clip.0, clip.length());
        // Ruling out a length of zero here takes that test out of the loop.
        if !clip.events().is_empty() || length.time.ticks() == 0 {
            return 0;
        }
        let (mut times, mut count) = ([0; RUN], 0);
        for (player, ticks) in players.iter_mut().zip(&mut times).take(transforms.len()) {
            let State::Alone(clip, clock) = &mut player.0 else { break };
            if &raw const *clip.0 != id || !clock.glides() || clock.ping_pong | clock.held {
                break;
            }
            clock.glide(span);
            (*ticks, count) = (length.split(clock.playhead.position).1, count + 1);
        }
        if let Some((clip, _)) = players[0].alone() {
            self.batcher.run_props(clip, &times[..count], players[count..].as_ptr(), transforms);
        }
        count
    }

    fn sample_mixed_prop(&mut self, player: &Player, transform: &mut Transform) {
        let State::Mixed(mixer) = &player.0 else { return };
        let shape = mixer.rig.0.shape;
        let newest = mixer.decks().find_map(|deck| deck.current.as_ref().or(deck.outgoing.last()));
        let node = newest.map(|source| source.subject.clip().0.prop_node);
        if let Some(node) = node.filter(|&node| node < shape.nodes) {
            let [turn, [x, y, z, _], [sx, sy, sz, _]] =
                self.read(player, |quad| shape.of_node(node).map(quad));
            *transform = Transform::new([x, y, z], quat::normalize(turn), [sx, sy, sz]);
        }
    }
}
