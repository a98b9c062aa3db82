//! Finds arms and legs. Each is an upper bone, a lower one, and a hand or foot at its end.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Search;
use crate::retarget::humanoid::{BodyPart, Limb, Side};
use crate::retarget::label::Word;

/// The parts of an arm or a leg, and the vaguer words for them.
struct Kind {
    upper: Limb,
    lower: Limb,
    end: Limb,
    /// For any of its bones.
    any: Word,
    /// For its upper bone, or one before that.
    joint: Word,
}

const ARM: Kind = Kind {
    upper: Limb::UpperArm,
    lower: Limb::LowerArm,
    end: Limb::Hand,
    any: Word::Arm,
    joint: Word::Shoulder,
};
const LEG: Kind = Kind {
    upper: Limb::UpperLeg,
    lower: Limb::LowerLeg,
    end: Limb::Foot,
    any: Word::Leg,
    joint: Word::Hip,
};

impl Search<'_> {
    pub(super) fn arm(&mut self, side: Side) {
        self.limb(side, &ARM);
        let Some(upper) = self.found.limb(side, Limb::UpperArm) else { return };
        let words = [Word::Shoulder, Word::Is(Limb::Shoulder)];
        // Rigify's deforming shoulder is beside the arm, not above it.
        let is_near = |node: usize| {
            let parent = self.skeleton.parents[node];
            node != upper && parent.is_some() && parent == self.skeleton.parents[upper]
        };
        let above = self.chain_to(upper, |node| node != upper);
        let beside = self.called(Some(side), &words).filter(|&node| is_near(node));
        let above = above.into_iter().filter(|&node| self.has_word(node, Some(side), &words));
        let shoulder = self.best(above.chain(beside));
        self.found.suggest(BodyPart::Limb(side, Limb::Shoulder), shoulder);
    }

    pub(super) fn leg(&mut self, side: Side) {
        self.limb(side, &LEG);
        let Some(foot) = self.found.limb(side, Limb::Foot) else { return };
        let is_in_leg = |node| self.has_word(node, Some(side), &[Word::Leg, Word::Is(Limb::Foot)]);
        let named = self.called(Some(side), &[Word::Is(Limb::Toes)]);
        let below = named.filter(|&node| self.chain_to(node, |above| above == foot) == [foot]);
        let next = || self.bones_under(foot).find(|&node| is_in_leg(node));
        let toes = self.best(below).or_else(next);
        self.found.suggest(BodyPart::Limb(side, Limb::Toes), toes);
    }

    fn limb(&mut self, side: Side, kind: &Kind) {
        let words =
            [kind.any, kind.joint, Word::Is(kind.upper), Word::Is(kind.lower), Word::Is(kind.end)];
        let belongs = |node| self.has_word(node, Some(side), &words);
        let chains = self.called(Some(side), &words).map(|last| self.chain_to(last, belongs));
        let chains: Vec<Vec<usize>> = chains.collect();
        // A chain that is only the start of another would be misread.
        let inner: BTreeSet<_> =
            chains.iter().flat_map(|chain| chain.iter().rev().skip(1)).collect();
        let whole = chains.iter().filter(|chain| !inner.contains(&chain[chain.len() - 1]));
        let readings = whole.filter_map(|chain| self.read_chain(chain, side, kind));
        let best = readings.min_by_key(|&(upper, lower, end)| {
            Reverse((self.rank(upper) + self.rank(lower), end.is_some()))
        });
        let [upper, lower] = match best {
            Some((upper, lower, _)) => [Some(upper), Some(lower)],
            // Some exports hang every bone from the root, and only names are left to go by.
            None => {
                let named = |word| self.best(self.called(Some(side), &[word]));
                let (upper, lower) = (named(Word::Is(kind.upper)), named(Word::Is(kind.lower)));
                let other = named(kind.any);
                [upper.or(other), lower.or(other.filter(|_| upper.is_some()))]
            }
        };
        self.found.suggest(BodyPart::Limb(side, kind.upper), upper);
        self.found.suggest(BodyPart::Limb(side, kind.lower), lower);

        // A bone map may have chosen another copy of the limb.
        let in_chain = best.filter(|best| Some(best.1) == self.found.limb(side, kind.lower));
        let end = in_chain.and_then(|best| best.2).or_else(|| self.loose_end(side, kind));
        self.found.suggest(BodyPart::Limb(side, kind.end), end);
    }

    /// The upper bone, the lower one and the end among `chain`, whose nodes are each below the last.
    fn read_chain(
        &self,
        chain: &[usize],
        side: Side,
        kind: &Kind,
    ) -> Option<(usize, usize, Option<usize>)> {
        let with = |word: Word| {
            chain.iter().copied().filter(move |&node| self.word(node, Some(side)) == Some(word))
        };
        let end = self.best(with(Word::Is(kind.end)));
        let before_end = |word| with(word).filter(|&node| end.is_none_or(|end| node < end));
        let upper = self.best(before_end(Word::Is(kind.upper)));
        let after_upper = |node: &usize| upper.is_some_and(|upper| *node > upper);
        let lower = self.best(before_end(Word::Is(kind.lower)));
        if let Some(lower) = lower.or_else(|| self.best(before_end(kind.any).filter(after_upper))) {
            let before = |word| with(word).filter(move |&node| node < lower);
            let upper = upper.filter(|&upper| upper < lower);
            let upper = upper.or_else(|| self.best(before(kind.any)));
            return Some((upper.or_else(|| before(kind.joint).next_back())?, lower, end));
        }

        // The names give only the limb. Its two longest bones in a row are the upper and the lower.
        let mut nodes: Vec<usize> = before_end(kind.any).collect();
        if nodes.len() < 2 {
            nodes.splice(..0, before_end(kind.joint).next_back());
        }
        if let ([upper, lower], None) = (&nodes[..], end) {
            return Some((*upper, *lower, None));
        }
        nodes.extend(end);
        let shorter_bone = |three: &[usize]| {
            let length = |bone: usize| self.skeleton.distance(three[bone], three[bone + 1]);
            length(0).min(length(1))
        };
        let three = nodes.windows(3).max_by(|a, b| shorter_bone(a).total_cmp(&shorter_bone(b)))?;
        Some((three[0], three[1], Some(three[2])))
    }

    /// A hand or foot that hangs from the root or from a control, or that has no telling name.
    fn loose_end(&self, side: Side, kind: &Kind) -> Option<usize> {
        let upper = self.found.limb(side, kind.upper)?;
        let lower = self.found.limb(side, kind.lower)?;
        let length = self.skeleton.distance(upper, lower);
        let is_in_reach =
            |node: &usize| (0.4..2.5).contains(&(self.skeleton.distance(lower, *node) / length));
        let words = [Word::Is(kind.end)];
        let named: Vec<usize> = self.called(Some(side), &words).filter(is_in_reach).collect();
        let below = named.iter().copied().filter(|&node| self.skeleton.is_below(node, lower));
        // A control that no mesh follows may lag behind the limb, or never move.
        let followed = named.iter().copied().filter(|&node| {
            self.labels[node].grade >= -1 || self.bones_under(node).next().is_some()
        });
        let child = || self.best(self.bones_under(lower).filter(is_in_reach));
        self.best(below).or_else(|| self.best(followed)).or_else(child)
    }
}
