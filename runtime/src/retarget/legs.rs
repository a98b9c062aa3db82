//! A humanoid's legs: how long they are, and how its feet stand on the floor.

use super::body::Body;
use super::geometry::{DQuat, DVec3, arc};
use super::humanoid::{Limb, Side};
use super::neutral::{Hints, Neutral};
use super::skeleton::Placed;
use super::stance::Stance;

/// The heights, in leg lengths, that an ankle can have over a floor at 0. Toy figures reach the top.
const ANKLE_HEIGHTS: std::ops::Range<f64> = -0.02..0.8;

/// An ankle and its toes. When the foot is flat, both are as high as the ankle.
pub type Sole = [DVec3; 2];

/// Of its lower end.
pub fn height([ankle, toes]: Sole) -> f64 {
    ankle.y.min(toes.y)
}

#[derive(Clone)]
pub struct Legs {
    pub sides: [Leg; 2],
    /// Of a thigh and a shin.
    pub length: f64,
    /// In body space, when it stands.
    pub ankle_height: f64,
}

#[derive(Clone, Copy)]
pub struct Leg {
    pub upper: usize,
    pub lower: usize,
    pub foot: Option<usize>,
    pub toes: Option<usize>,
    /// From the knee to the ankle, in the reference pose.
    pub shin: DVec3,
    /// Turns the reference pose's foot until it is flat on the floor.
    pub flatten: DQuat,
}

impl Legs {
    /// `probes` are in model space. `None` for a rig without legs, or with legs of no length.
    pub fn of<'a>(body: &Body, probes: &'a [Vec<Placed>], hints: Hints<'a>) -> Option<Self> {
        let leg = |side| {
            let node = |limb| body.humanoid.limb(side, limb);
            Some(Leg {
                upper: node(Limb::UpperLeg)?,
                lower: node(Limb::LowerLeg)?,
                foot: node(Limb::Foot),
                toes: node(Limb::Toes),
                shin: body.lower_bone(side, Limb::LEG)?,
                flatten: DQuat::IDENTITY,
            })
        };
        let mut sides = [leg(Side::Left)?, leg(Side::Right)?];
        let lengths =
            sides.map(|leg| body.vector(leg.upper, leg.lower).length() + leg.shin.length());
        let length = Some(lengths[0].midpoint(lengths[1])).filter(|length| length.is_normal())?;

        let to_body = body.facing.conjugate();
        let lower_ankle = |pose: &[Placed]| {
            let [left, right] = sides.map(|leg| leg.ankle_in_model(body, pose).y);
            left.min(right)
        };
        let is_on_floor = |height: &f64| ANKLE_HEIGHTS.contains(&(height / length));
        let rest = &body.skeleton.at_rest;
        let stands = |pose: &[Placed]| {
            Stance::of(&body.humanoid, pose).is_some_and(|stance| (to_body * stance.up).y > 0.8)
        };
        let at_rest =
            Some(lower_ankle(rest)).filter(|_| body.neutral.is_authored() && stands(rest));
        let authored = body.bound_ankle_height.filter(is_on_floor).or(at_rest.filter(is_on_floor));
        let standing =
            |poses: &'a [Vec<Placed>]| Vec::from_iter(poses.iter().filter(|p| stands(p)));
        let ankles = sides.map(|leg| leg.ankle(body, &body.placed));

        // A reference pose that stands evenly on the floor has flat feet. Any other may not.
        let stride = (ankles[0] - ankles[1]).with_x(0.0).length();
        let is_flat = matches!(body.neutral, Neutral::Given | Neutral::Borrowed)
            || authored.is_some() && stride <= 0.05 * length;
        if !is_flat {
            let kindred = hints.kindred_poses.filter(|_| body.neutral.is_estimated());
            let poses = standing(kindred.map_or(probes, |poses| poses()));
            let floor = authored.or(low_among(poses.iter().map(|pose| lower_ankle(pose))));
            for leg in &mut sides {
                let is_down = |pose: &&Vec<Placed>| {
                    let ankle = leg.ankle_in_model(body, pose).y;
                    floor.is_some_and(|floor| (ankle - floor).abs() < 0.025 * length)
                };
                leg.flatten = leg.flatten_by(body, poses.iter().copied().filter(is_down));
            }
        }

        // With no floor of its own, it is where the clips' feet come down, on their heels or toes.
        let lower_sole = |pose: &Vec<Placed>| {
            let [left, right] = sides.map(|leg| {
                let turn = leg.foot.map(|foot| {
                    to_body * pose[foot].rotation * body.placed[foot].rotation.conjugate()
                });
                height(leg.sole(body, leg.ankle_in_model(body, pose), turn))
            });
            left.min(right)
        };
        let in_clips = || low_among(standing(probes).into_iter().map(lower_sole));
        let lying = (!probes.is_empty()).then_some(0.1 * length);
        let ankle_height =
            authored.or_else(in_clips).or(lying).unwrap_or(ankles[0].y.min(ankles[1].y));
        Some(Self { sides, length, ankle_height })
    }

    /// The width of the hips, and the length of each shin and foot, in leg lengths.
    pub fn proportions(&self, body: &Body) -> [f64; 5] {
        let [left, right] = self.sides;
        let foot = |leg: Leg| leg.flat_foot(body).unwrap_or_default();
        let bones =
            [body.vector(left.upper, right.upper), left.shin, right.shin, foot(left), foot(right)];
        bones.map(|bone| bone.length() / self.length)
    }

    /// The middle of the hip joints.
    pub fn hips(&self, pose: &[Placed]) -> DVec3 {
        pose[self.sides[0].upper].position().midpoint(pose[self.sides[1].upper].position())
    }
}

/// The lowest of some heights, a few stray ones aside.
fn low_among(heights: impl Iterator<Item = f64>) -> Option<f64> {
    let mut heights: Vec<f64> = heights.collect();
    heights.sort_by(f64::total_cmp);
    heights.get(heights.len() / 5).copied()
}

impl Leg {
    /// `turn` is the foot's, from the reference pose.
    pub fn sole(&self, body: &Body, ankle: DVec3, turn: Option<DQuat>) -> Sole {
        let toes = turn.zip(self.flat_foot(body));
        let toes =
            toes.map(|(turn, flat)| turn * self.flatten.conjugate() * flat - DVec3::Y * flat.y);
        [ankle, ankle + toes.unwrap_or_default()]
    }

    /// `pose` is in body space.
    pub fn ankle(&self, body: &Body, pose: &[Placed]) -> DVec3 {
        let turn = pose[self.lower].rotation * body.placed[self.lower].rotation.conjugate();
        self.foot
            .map_or(pose[self.lower].position() + turn * self.shin, |foot| pose[foot].position())
    }

    /// In body space, for a pose in model space.
    fn ankle_in_model(&self, body: &Body, pose: &[Placed]) -> DVec3 {
        body.facing.conjugate() * self.ankle(body, pose)
    }

    /// From the ankle to the toes, when the foot is flat.
    pub fn flat_foot(&self, body: &Body) -> Option<DVec3> {
        let foot = self.foot?;
        let toes = self.toes.map(|toes| body.vector(foot, toes));
        toes.or(body.tip(foot)).map(|vector| self.flatten * vector)
    }

    /// A foot that is down is flat, on the whole. With no such pose, it is square to its shin.
    fn flatten_by<'a>(&self, body: &Body, down: impl Iterator<Item = &'a Vec<Placed>>) -> DQuat {
        let Some(foot) = self.foot else { return DQuat::IDENTITY };
        let up_in_reference = |pose: &Vec<Placed>| {
            body.placed[foot].rotation * pose[foot].rotation.conjugate() * body.facing * DVec3::Y
        };
        arc(down.map(up_in_reference).sum::<DVec3>().normalize_or(-self.shin), DVec3::Y)
    }
}
