//! Decides which of the source's nodes each of the character's follows.

use super::body::Body;
use super::geometry::DVec3;
use super::humanoid::{BodyPart, Joint, Limb};

/// A turn part of the way from one source node's to another's.
#[derive(Clone, Copy)]
pub struct Blend {
    pub from: usize,
    pub to: usize,
    pub share: f64,
}

/// Its lists hold one item for each node of the character.
pub struct Pairing {
    pub follows: Vec<Option<Blend>>,
    /// The part that it plays, if it follows the source as that part.
    pub parts: Vec<Option<BodyPart>>,
    /// Whether both are one skeleton, in other poses, axes or units.
    pub is_congruent: bool,
}

impl From<usize> for Blend {
    fn from(node: usize) -> Self {
        Self { from: node, to: node, share: 0.0 }
    }
}

impl Pairing {
    /// `given` are the bone map's pairs, and `animated` says which of the source's nodes move.
    pub fn new(
        character: &Body,
        source: &Body,
        given: &[(usize, usize)],
        animated: &[bool],
    ) -> Self {
        let count = character.skeleton.nodes().len();
        let is_congruent = are_congruent(character, source);
        let mut pairing =
            Self { follows: vec![None; count], parts: vec![None; count], is_congruent };
        for (&part, chain) in &character.humanoid.0 {
            for (&node, blend) in chain.iter().zip(follow_part(character, source, part)) {
                (pairing.follows[node], pairing.parts[node]) = (Some(blend), Some(part));
            }
        }
        for &(own, theirs) in given {
            pairing.follows[own] = Some(theirs.into());
        }
        pairing.add_namesakes(character, source, animated);
        pairing
    }

    /// Tails, hair, props and twist bones follow their namesakes, where both hang from a pair.
    fn add_namesakes(&mut self, character: &Body, source: &Body, animated: &[bool]) {
        let is_human = character.humanoid.node(BodyPart::Hips).is_some();
        // A node between two parts would bend a limb of other proportions away from the source's.
        let is_free = |body: &Body| {
            let mut is_free = vec![true; body.skeleton.nodes().len()];
            for joint in body.humanoid.joints() {
                is_free[joint.node] = false;
                if !self.is_congruent || joint.part == BodyPart::Hips {
                    body.skeleton.ancestors(joint.node).for_each(|above| is_free[above] = false);
                }
            }
            is_free
        };
        let (own_is_free, theirs_is_free) = (is_free(character), is_free(source));
        let mut is_followed = vec![false; animated.len()];
        self.follows.iter().flatten().for_each(|blend| is_followed[blend.to] = true);

        for (own, theirs) in character.skeleton.namesakes(&source.skeleton) {
            let is_bone = animated[theirs] || character.skeleton.skinned[own] && !is_human;
            if !is_bone
                || !own_is_free[own]
                || !theirs_is_free[theirs]
                || self.follows[own].is_some()
            {
                continue;
            }
            let is_in_body = |node: &usize| self.parts[*node] != Some(BodyPart::Root);
            let mut own_above = character.skeleton.ancestors(own).filter(is_in_body);
            let own_above = own_above.find_map(|above| Some(self.follows[above]?.to));
            let root = source.humanoid.node(BodyPart::Root);
            let above = source.skeleton.ancestors(theirs).find(|&above| is_followed[above]);
            if own_above == above.filter(|&above| Some(above) != root) || !is_human {
                self.follows[own] = Some(theirs.into());
                is_followed[theirs] = true;
            }
        }
    }
}

/// What each node of the character's `part` follows. The list ends where the source has no more.
fn follow_part(character: &Body, source: &Body, part: BodyPart) -> Vec<Blend> {
    let (own, theirs) = (&character.humanoid, &source.humanoid);
    let hips = theirs.chain(BodyPart::Hips);
    let trunk = [hips, theirs.chain(BodyPart::Spine)].concat();
    let shoulders = |body: &Body| {
        let arms = body.humanoid.pair(Limb::UpperArm).unwrap_or_default();
        body.position(arms[0]).midpoint(body.position(arms[1]))
    };
    let head = |body: &Body| body.humanoid.node(BodyPart::Head).map(|head| body.position(head));
    let chest = trunk[trunk.len() - 1];
    let is_spread = own.chain(part).len() != theirs.chain(part).len();
    match part {
        // With no spine, the hips carry the whole trunk, and so lean as its middle does.
        BodyPart::Hips if own.chain(BodyPart::Spine).is_empty() => {
            vec![blend_at(&trunk, &shares(source, &trunk[1..], Some(shoulders(source))), 0.4)]
        }
        // The chest holds the arms, so it follows the chest whatever lies below.
        BodyPart::Spine if is_spread => {
            let own_shares = shares(character, own.chain(part), Some(shoulders(character)));
            let their_shares = shares(source, theirs.chain(part), Some(shoulders(source)));
            let below_chest = own_shares[..own_shares.len() - 1].iter().skip(1);
            let below_chest = below_chest.map(|&share| blend_at(&trunk, &their_shares, share));
            below_chest.chain([chest.into()]).collect()
        }
        // A neck lies between the chest and the head, even if the source has none.
        BodyPart::Neck if is_spread => {
            let own_shares = shares(character, own.chain(part), head(character));
            let their_shares =
                [shares(source, theirs.chain(part), head(source)), vec![1.0]].concat();
            let chain = [&[chest], theirs.chain(part), theirs.chain(BodyPart::Head)].concat();
            own_shares[1..].iter().map(|&share| blend_at(&chain, &their_shares, share)).collect()
        }
        _ => theirs.chain(part).iter().map(|&node| node.into()).collect(),
    }
}

/// 0 for the node before the chain, and then how far along the chain each bone's middle is.
fn shares(body: &Body, chain: &[usize], end: Option<DVec3>) -> Vec<f64> {
    let points: Vec<_> = chain.iter().map(|&node| body.position(node)).chain(end).collect();
    let length = |bone: usize| points.get(bone + 1).map_or(0.0, |end| end.distance(points[bone]));
    let whole: f64 = (0..chain.len()).map(length).sum();
    let (mut shares, mut start) = (vec![0.0], 0.0);
    for bone in 0..chain.len() {
        let share = if whole > 0.0 { length(bone) / whole } else { 1.0 / chain.len() as f64 };
        shares.push(start + share / 2.0);
        start += share;
    }
    shares
}

/// The turn at `share` of the way along `chain`, whose nodes' own turns hold at `shares`.
fn blend_at(chain: &[usize], shares: &[f64], share: f64) -> Blend {
    let after = (1..chain.len()).find(|&node| shares[node] > share + 1e-9);
    let Some(after) = after else { return chain[chain.len() - 1].into() };
    let share = (share - shares[after - 1]) / (shares[after] - shares[after - 1]);
    Blend { from: chain[after - 1], to: chain[after], share }
}

/// Whether the two have the same parts, with the same proportions.
fn are_congruent(character: &Body, source: &Body) -> bool {
    let bones = |body: &Body| -> Vec<(BodyPart, f64)> {
        let bone =
            |joint: Joint| Some((joint.part, body.vector(joint.hangs_from?, joint.node).length()));
        let bones: Vec<_> = body.humanoid.joints().filter_map(bone).collect();
        let longest = bones.iter().map(|bone| bone.1).fold(0.0, f64::max);
        bones.into_iter().map(|(part, length)| (part, length / longest)).collect()
    };
    let (own, theirs) = (bones(character), bones(source));
    let agree =
        |(a, b): (&(BodyPart, f64), &(BodyPart, f64))| a.0 == b.0 && (a.1 - b.1).abs() < 2e-3;
    !own.is_empty() && own.len() == theirs.len() && own.iter().zip(&theirs).all(agree)
}
