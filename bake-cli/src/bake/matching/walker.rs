//! The parts of a rig that motion matching looks at.

use animbake::Matrix;
use animbake::retargeting::{Body, BodyPart, Limb, Side};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Error;
use crate::bake::pose;
use crate::bake::rig::Rig;
use crate::error::refuse;

pub const MOST_FEET: usize = 4;

/// Its nodes are those of the baked rig.
pub struct Walker {
    /// The node that the legs hang from.
    pub hips: usize,
    pub head: Option<usize>,
    pub feet: Vec<Foot>,
    /// Each one's upper arm and hand.
    pub arms: Vec<[usize; 2]>,
    /// The left and the right one of each pair that lies across the trunk.
    across: Vec<[usize; 2]>,
    pub leg_length: f64,
    /// The way that it faces at rest, as x and z.
    pub front: DVec2,
    /// The same in the space of the hips.
    front_of_hips: DVec3,
}

pub struct Foot {
    /// Its thigh, its shin and its ankle.
    pub leg: [usize; 3],
    /// Its ankle and any toes, each with the height at which it stands.
    pub sole: Vec<(usize, f64)>,
}

pub fn place(matrices: &[Matrix], node: usize) -> DVec3 {
    DVec3::from_array(matrices[node].translation().map(f64::from))
}

fn axes(matrix: &Matrix) -> glam::DMat3 {
    glam::DMat3::from_cols_array_2d(&matrix.rows.map(|[x, y, z, _]| [x, y, z].map(f64::from)))
        .transpose()
}

impl Walker {
    /// A `body` that is not human has the feet that `named` matches.
    pub fn new(rig: &Rig, body: &Body, named: &[String]) -> Result<Self, Error> {
        let baked = |node: usize| rig.kept.binary_search(&node).ok();
        let limb = |side, limb| baked(body.humanoid.limb(side, limb)?);
        let of_side = |side| {
            let [thigh, shin, foot] = Limb::LEG.map(|part| limb(side, part));
            Some(([thigh?, shin?, foot?], limb(side, Limb::Toes)))
        };
        let mut legs: Vec<_> = Side::BOTH.into_iter().filter_map(of_side).collect();
        if legs.len() < 2 {
            let chosen = rig.node_names().chosen_by(named)?;
            let above = |foot: usize| {
                let shin = rig.parents[foot]?;
                Some(([rig.parents[shin]?, shin, foot], None))
            };
            legs = (0..chosen.len()).filter(|&node| chosen[node]).filter_map(above).collect();
        }
        let mut rest = Vec::new();
        pose::to_model(&rig.rest, &rig.parents, &mut rest);
        let length = |leg: &[usize; 3]| {
            let [hip, knee, ankle] = leg.map(|node| place(&rest, node));
            hip.distance(knee) + knee.distance(ankle)
        };
        let leg_length = legs.iter().map(|(leg, _)| length(leg)).sum::<f64>() / legs.len() as f64;
        let part = |part| baked(body.humanoid.node(part)?);
        let tops = legs.iter().map(|(leg, _)| leg[0]).chain(part(BodyPart::Spine));
        let hips = tops.map(|node| rig.parents[node]).reduce(|a, b| common_ancestor(rig, a?, b?));
        let (Some(Some(hips)), 1e-6..1e6) = (hips, leg_length) else {
            refuse!(
                "the rig has no feet that motion matching can find; name them in `foot-contacts`, \
                 or a humanoid's legs in a bone map, and `strip` none of them"
            );
        };
        if legs.len() > MOST_FEET {
            refuse!(
                "motion matching takes {MOST_FEET} feet at most; name fewer in `foot-contacts`"
            );
        }

        let foot = |(leg, toes): ([usize; 3], Option<usize>)| {
            let sole = [leg[2]].into_iter().chain(toes).map(|node| (node, place(&rest, node).y));
            let mut sole: Vec<_> = sole.collect();
            // The rest pose of a capture's own skeleton does not stand on the floor.
            if sole.iter().any(|(_, height)| !(-0.02..0.3).contains(&(height / leg_length))) {
                sole.iter_mut().for_each(|(_, height)| *height = 0.0);
            }
            Foot { leg, sole }
        };
        let pair = |part| Some([limb(Side::Left, part)?, limb(Side::Right, part)?]);
        let arm = |side| Some([limb(side, Limb::UpperArm)?, limb(side, Limb::Hand)?]);
        let front = body.facing * animbake::retargeting::DVec3::Z;
        let front = DVec2::new(front.x, front.z).normalize_or(DVec2::Y);
        Ok(Self {
            hips,
            head: part(BodyPart::Head),
            feet: legs.into_iter().map(foot).collect(),
            arms: Side::BOTH.into_iter().filter_map(arm).collect(),
            across: [Limb::UpperLeg, Limb::UpperArm].into_iter().filter_map(pair).collect(),
            leg_length,
            front,
            front_of_hips: axes(&rest[hips]).inverse() * front.extend(0.0).xzy(),
        })
    }

    /// How far a pose is turned about +Y from the rest pose. Hips and shoulders swing against each other.
    pub fn heading(&self, matrices: &[Matrix]) -> f64 {
        let to_left = |&[left, right]: &[usize; 2]| {
            (place(matrices, left) - place(matrices, right)).normalize_or_zero()
        };
        let ahead = match self.across[..] {
            [] => axes(&matrices[self.hips]) * self.front_of_hips,
            _ => self.across.iter().map(to_left).sum::<DVec3>().cross(DVec3::Y),
        };
        libm::atan2(ahead.x, ahead.z) - libm::atan2(self.front.x, self.front.y)
    }

    /// The legs that can be bent to lock their feet. Some rigs hang their feet from the root.
    pub fn lockable_legs(&self, rig: &Rig) -> Vec<[u32; 3]> {
        let holds = |above, below| common_ancestor(rig, above, below) == Some(above);
        let legs = self.feet.iter().map(|foot| foot.leg);
        let are_whole = legs.clone().all(|[a, b, c]| holds(a, b) && holds(b, c));
        legs.filter(|_| are_whole).map(|leg| leg.map(|node| node as u32)).collect()
    }
}

fn common_ancestor(rig: &Rig, mut a: usize, mut b: usize) -> Option<usize> {
    while a != b {
        (a, b) = (a.min(b), rig.parents[a.max(b)]?);
    }
    Some(a)
}
