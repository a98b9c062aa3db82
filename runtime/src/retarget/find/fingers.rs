//! Finds the fingers of a hand.

use std::cmp::Reverse;

use super::Search;
use crate::retarget::humanoid::{BodyPart, Limb, Side};
use crate::retarget::label::Word;

impl Search<'_> {
    pub(super) fn fingers(&mut self, side: Side) {
        let Some(hand) = self.found.limb(side, Limb::Hand) else { return };
        for finger in Limb::FINGERS {
            let belongs = |node: usize| {
                let label = &self.labels[node];
                // Under a hand, a finger need not name its side.
                let has_side = label.side == Some(side)
                    || label.side.is_none() && self.skeleton.is_below(node, hand);
                self.word(node, label.side) == Some(Word::Is(finger))
                    && has_side
                    && (finger == Limb::Thumb || !label.is_palm)
            };
            let lasts = self.skeleton.nodes().filter(|&node| belongs(node));
            let chains = lasts.map(|last| {
                let mut chain = self.chain_to(last, belongs);
                // Rigify hangs a deforming finger from another copy of it.
                chain.retain(|&node| self.labels[node].grade == self.labels[last].grade);
                chain
            });
            let best = chains.min_by_key(|chain| Reverse((self.rank(chain[0]), chain.len())));
            let Some(chain) = best else { continue };
            // Of four nodes, the first lies in the palm if it is nearer to the wrist than to the next.
            let in_palm = finger != Limb::Thumb
                && chain.len() > 3
                && self.skeleton.distance(hand, chain[0])
                    < self.skeleton.distance(chain[0], chain[1]);
            let joints = chain.into_iter().skip(usize::from(in_palm)).take(3);
            self.found.suggest(BodyPart::Limb(side, finger), joints);
        }
    }
}
