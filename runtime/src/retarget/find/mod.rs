//! Finds a rig's body parts, from its names and its hierarchy.

mod fingers;
mod limbs;
mod trunk;

use std::cmp::Reverse;

use super::humanoid::{Humanoid, Side};
use super::label::{Label, Word};
use super::skeleton::Skeleton;

/// No limb, finger or spine is looked for in a chain of more nodes than this.
const LONGEST_CHAIN: usize = 32;

/// `given`, with the parts that it leaves open filled in as far as they can be found.
pub fn humanoid(skeleton: &Skeleton, given: Humanoid) -> Humanoid {
    let labels = skeleton.names.iter().map(|name| Label::of(name)).collect();
    let mut search = Search { skeleton, labels, found: given };
    for side in Side::BOTH {
        search.arm(side);
        search.fingers(side);
        search.leg(side);
    }
    search.trunk();
    search.found
}

struct Search<'a> {
    skeleton: &'a Skeleton,
    labels: Vec<Label>,
    found: Humanoid,
}

impl Search<'_> {
    /// The word of a node that could be a joint on that side or, for no side, of the trunk.
    fn word(&self, node: usize, side: Option<Side>) -> Option<Word> {
        let label = &self.labels[node];
        label.word.filter(|_| label.side == side && !label.is_helper && !label.is_tip)
    }

    fn has_word(&self, node: usize, side: Option<Side>, words: &[Word]) -> bool {
        self.word(node, side).is_some_and(|word| words.contains(&word))
    }

    /// The nodes with one of `words`.
    fn called(&self, side: Option<Side>, words: &[Word]) -> impl Iterator<Item = usize> {
        self.skeleton.nodes().filter(move |&node| self.has_word(node, side, words))
    }

    /// How likely a node is to be the one of its name that the mesh follows.
    fn rank(&self, node: usize) -> i32 {
        self.labels[node].grade + 2 * i32::from(self.skeleton.skinned[node])
    }

    /// The first of those with the highest rank.
    fn best(&self, nodes: impl IntoIterator<Item = usize>) -> Option<usize> {
        nodes.into_iter().min_by_key(|&node| Reverse(self.rank(node)))
    }

    /// `node` and its ancestors, from the top down, as far as `belongs` picks them.
    fn chain_to(&self, node: usize, belongs: impl Fn(usize) -> bool) -> Vec<usize> {
        let upward = [node].into_iter().chain(self.skeleton.ancestors(node)).take(LONGEST_CHAIN);
        let mut chain: Vec<usize> = upward.filter(|&node| belongs(node)).collect();
        chain.reverse();
        chain
    }

    /// The children that could be joints.
    fn bones_under(&self, node: usize) -> impl Iterator<Item = usize> {
        let is_bone = |label: &Label| !label.is_helper && !label.is_tip && label.grade >= -1;
        let children = self.skeleton.children[node].iter().copied();
        children.filter(move |&child| is_bone(&self.labels[child]))
    }
}
