//! Turns each of the character's bones from its own reference pose into the source's.
//!
//! This is what lets a T-pose follow an A-pose. A bone starts from its parent's turn, and is then
//! aimed along the source's by the shortest way.

use super::body::Body;
use super::geometry::{DQuat, DVec3, arc, twist};
use super::humanoid::{BodyPart, Limb, Side};
use super::legs::Legs;
use super::links::Link;

/// One direction in each body: the character's, then the source's.
type Directions = [DVec3; 2];

pub struct Aligner<'a> {
    /// The character, then the source.
    pub bodies: [&'a Body; 2],
    pub legs: Option<&'a [Legs; 2]>,
    pub is_congruent: bool,
}

impl Aligner<'_> {
    /// The turn of each link, in body space.
    pub fn turns(&self, links: &[Link]) -> Vec<DQuat> {
        let mut children = vec![Vec::new(); links.len()];
        for link in links {
            link.parent.into_iter().for_each(|parent| children[parent].push(link));
        }
        let mut turns: Vec<DQuat> = Vec::new();
        for (link, children) in links.iter().zip(children) {
            let mut turn = link.parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
            let (along, across) = match link.part {
                Some(BodyPart::Limb(side, Limb::Foot)) if !self.is_congruent => {
                    turn = self.foot(side);
                    (None, None)
                }
                Some(part) => self.of_part(link, part),
                None => self.of_other(link, &children),
            };
            if let Some([own, theirs]) = along {
                turn = arc(turn * own, theirs) * turn;
                if let Some([own_across, their_across]) = across {
                    turn = twist(theirs, turn * own_across, their_across) * turn;
                }
            }
            turns.push(turn);
        }
        turns
    }

    fn both(&self, direction: impl Fn(&Body) -> Option<DVec3>) -> Option<Directions> {
        Some([direction(self.bodies[0])?, direction(self.bodies[1])?])
    }

    /// From the first node of one part to that of another.
    fn between(&self, from: BodyPart, to: BodyPart) -> Option<Directions> {
        self.both(|body| Some(body.vector(body.humanoid.node(from)?, body.humanoid.node(to)?)))
    }

    /// The direction to aim a part along, and one across it that settles its twist.
    fn of_part(&self, link: &Link, part: BodyPart) -> (Option<Directions>, Option<Directions>) {
        let chain = self.bodies[0].humanoid.chain(part);
        let index = chain.iter().position(|&node| node == link.node).unwrap_or(0);
        let leftward = |limb| {
            self.between(BodyPart::Limb(Side::Right, limb), BodyPart::Limb(Side::Left, limb))
        };
        // Spines, collar bones and feet are shaped as their character is. They are aimed only
        // where the two are one skeleton, so that any difference must be one of pose.
        let onward = self.onward(part, index).filter(|_| self.is_congruent);
        let BodyPart::Limb(side, limb) = part else {
            return match part {
                BodyPart::Root => (None, None),
                BodyPart::Hips => (leftward(Limb::UpperLeg), onward),
                BodyPart::Spine if index + 1 == chain.len() => (leftward(Limb::UpperArm), onward),
                _ => (onward, None),
            };
        };
        let of_side = |limb| BodyPart::Limb(side, limb);
        let to = |next| self.between(part, of_side(next));
        match limb {
            Limb::UpperArm => (to(Limb::LowerArm), None),
            Limb::UpperLeg => (to(Limb::LowerLeg), None),
            Limb::LowerArm => (self.both(|body| body.lower_bone(side, Limb::ARM)), None),
            Limb::LowerLeg => (self.both(|body| body.lower_bone(side, Limb::LEG)), None),
            Limb::Hand => {
                let outer = [Limb::Little, Limb::Ring, Limb::Middle].into_iter();
                let mut palms =
                    outer.map(|outer| self.between(of_side(outer), of_side(Limb::Index)));
                let palm = palms.find_map(|palm| palm);
                let thumb = to(Limb::Thumb).filter(|_| self.is_congruent);
                let along = to(Limb::Middle).or(to(Limb::Index)).filter(|_| palm.is_some());
                // A wrist is seldom straight in a clip, so it is aimed by whatever shows its line.
                let line = || self.both(|body| body.hand_line(side));
                let is_guessed = self.bodies.iter().any(|body| body.neutral.is_estimated());
                (along.or(onward).or_else(|| line().filter(|_| is_guessed)), palm.or(thumb))
            }
            _ if part.is_chain() => {
                let same_count = self.bodies[1].humanoid.chain(part).len() == chain.len();
                let next = self.both(|body| {
                    let chain = body.humanoid.chain(part);
                    Some(body.vector(*chain.get(index)?, *chain.get(index + 1)?))
                });
                let is_last = same_count && index + 1 == chain.len();
                (next.or(self.onward(part, index).filter(|_| is_last)), None)
            }
            _ => (onward, None),
        }
    }

    /// From a joint to the first that hangs from it, or else to its tip.
    fn onward(&self, part: BodyPart, index: usize) -> Option<Directions> {
        self.both(|body| {
            let node = *body.humanoid.chain(part).get(index)?;
            let next = body.humanoid.joints().find(|joint| joint.hangs_from == Some(node));
            next.map(|next| body.vector(node, next.node)).or(body.tip(node))
        })
    }

    /// A flat foot follows a flat foot, and points the same way.
    fn foot(&self, side: Side) -> DQuat {
        let Some(legs) = self.legs else { return DQuat::IDENTITY };
        let [own, theirs] = legs.each_ref().map(|legs| legs.sides[side as usize]);
        let toes = own.flat_foot(self.bodies[0]).zip(theirs.flat_foot(self.bodies[1]));
        let heading = toes.map_or(DQuat::IDENTITY, |(own, theirs)| twist(DVec3::Y, own, theirs));
        theirs.flatten.conjugate() * heading * own.flatten
    }

    /// A bone that is no human part is aimed at the one bone that it holds. One that holds several
    /// is a trunk, whose shape is the character's own.
    fn of_other(
        &self,
        link: &Link,
        children: &[&Link],
    ) -> (Option<Directions>, Option<Directions>) {
        let [character, source] = self.bodies;
        let along = || match children {
            _ if link.parent.is_none() => None,
            [] if self.legs.is_none() => {
                character.tip(link.node).zip(source.tip(link.follows?.to)).map(Into::into)
            }
            [child] => Some([
                character.vector(link.node, child.node),
                source.vector(link.follows?.to, child.follows?.to),
            ]),
            _ => None,
        };
        (along(), None)
    }
}
