//! One leg: its build, where the clips have it, and what takes it to a foothold.

use super::super::two_bone::Limb;
use super::planting::Planting;
use crate::asset::Rig;
use crate::math::affine::{self, Affine};
use crate::math::{Real, Vec3, quat, vec3};
use crate::modify::lane_pose::LanePose;
use crate::simd::Lanes;

#[derive(Debug, PartialEq)]
pub(super) struct Body {
    /// Where the hips are in the path of every leg.
    pub hips_at: usize,
    pub legs: Vec<Leg>,
}

/// Its lengths are those of the rest pose, in model space.
#[derive(Debug, PartialEq)]
pub(super) struct Leg {
    pub limb: Limb,
    pub length: f32,
    pub ankle_height: f32,
    /// The ball of the foot, in the foot's space.
    pub toe: Vec3,
    pub toe_height: f32,
    /// The most that the foot is raised to keep its toes out of the floor, as a share of the leg.
    pub toe_room: f32,
    /// What the knee bends about, in the space of its parent.
    hinge: Vec3,
}

/// Where the clips have a leg.
pub(super) struct Posture<R> {
    /// The matrix of the thigh's parent.
    pub above: Affine<R>,
    pub hip: [R; 3],
    pub ankle: [R; 3],
    pub toe: [R; 3],
}

/// How a leg is to differ from its posture.
pub(super) struct Foothold<R> {
    pub hips_shift: [R; 3],
    pub ankle_shift: [R; 3],
    /// The foot is to turn from the first direction of each pair to the second.
    pub swivel: [[R; 3]; 2],
    pub tilt: [[R; 3]; 2],
    /// How far the foot is off the ground, from 0 to 1.
    pub lifted: R,
    /// The leg's length in the world. It is NaN in a lane that is to stay as it is.
    pub length: R,
}

/// As shares of the leg. A lifted foot gives way from the first, and is never pulled past the second.
const GIVES_WAY: f32 = 0.9;
const FULLEST: f32 = 0.97;

impl<R: Real> Foothold<R> {
    /// Draws a lifted foot's `target` towards the hip, since a knee that is pulled straight snaps. The clips' own
    /// `extension` is always allowed.
    #[inline(always)]
    fn within_reach(&self, target: [R; 3], hip: [R; 3], extension: R) -> [R; 3] {
        let line = vec3::sub(target, hip);
        let wanted = vec3::length(line) / self.length;
        let start = (self.lifted * (GIVES_WAY - 1.0) + 1.0).at_least(extension);
        let room = (self.lifted * (FULLEST - 1.0) + 1.0).at_least(extension) - start;
        let excess = wanted - start;
        let eased = start + room * excess / (room * room + excess * excess).sqrt();
        let drawn = vec3::add_scaled(hip, line, eased / wanted);
        vec3::select(excess.at_most(self.lifted), drawn, target)
    }
}

impl Leg {
    pub fn new(rig: &Rig, limb: Limb) -> Self {
        let models = &rig.rest_pose().models;
        let [_, shin, foot] = limb.joints();
        let [hip, knee, ankle] = limb.joints().map(|node| models[node].translation());
        let length = vec3::length(vec3::sub(knee, hip)) + vec3::length(vec3::sub(ankle, knee));

        // A foot with no toes points the way that glTF models face.
        let level = |point| vec3::reject(vec3::sub(point, ankle), [0.0, 1.0, 0.0]);
        let children = (foot..rig.node_count()).filter(|&node| rig.parent(node) == Some(foot));
        let toe = children
            .map(|node| models[node].translation())
            .find(|&toe| level(toe)[2].abs() + level(toe)[0].abs() > 0.05 * length);
        let toe_room = if toe.is_some_and(|toe| toe[1] >= 0.0) { 0.15 } else { 0.0 };
        let toe = toe.unwrap_or([ankle[0], ankle[1].min(0.0), ankle[2] + 0.15 * length]);

        // A knee that rests straight bends over the toes.
        let line = vec3::direction(vec3::sub(ankle, hip)).unwrap_or_default();
        let ahead = vec3::direction(level(toe)).unwrap_or_default();
        let bulge = vec3::reject(vec3::sub(knee, hip), line);
        let bulge = vec3::add_scaled(bulge, ahead, 0.02 * length);
        let into_thigh = affine::inverse(&models[rig.parent(shin).unwrap_or(shin)].rows);
        let [lower, bulge] =
            [vec3::sub(ankle, knee), bulge].map(|v| affine::vector(&into_thigh, v));
        Self {
            length,
            ankle_height: ankle[1].max(0.0),
            toe: affine::point(&affine::inverse(&models[foot].rows), toe),
            toe_room,
            toe_height: toe[1].max(0.0),
            hinge: vec3::direction(vec3::cross(bulge, lower)).unwrap_or_default(),
            limb,
        }
    }

    /// `above` is the matrix of the thigh's parent.
    #[inline(always)]
    pub fn posture<L: Lanes>(
        &self,
        pose: &LanePose<L>,
        above: Affine<L::Value>,
    ) -> Posture<L::Value> {
        let [thigh, ..] = self.limb.joints();
        let foot = pose.descend(above, &self.limb.path[self.limb.above().len()..]);
        Posture {
            above,
            hip: affine::point(&above, pose.translation(thigh)),
            ankle: affine::translation(&foot),
            toe: affine::point(&foot, pose.lanes.splat_vector(self.toe)),
        }
    }

    /// What takes the leg to its foothold. The foot keeps its bearing in the world, but for its swivel and tilt.
    #[inline(always)]
    pub fn planting<L: Lanes>(
        &self,
        lanes: L,
        posture: &Posture<L::Value>,
        foothold: &Foothold<L::Value>,
    ) -> Planting<L::Value> {
        let skip = foothold.length * 0.0;
        let shift = vec3::sub(foothold.ankle_shift, foothold.hips_shift);
        let target = vec3::add_scaled(posture.ankle, shift, skip + 1.0);
        let extension = vec3::length(vec3::sub(posture.ankle, posture.hip)) / foothold.length;
        let target = foothold.within_reach(target, posture.hip, extension);

        let shortening = extension - vec3::length(vec3::sub(target, posture.hip)) / foothold.length;
        let straightness = ((extension - 0.995) * 250.0).within(0.0, 1.0);
        let half_bend = (shortening * 2.0).within(0.0, 1.0).sqrt() * straightness;
        let [x, y, z] = vec3::scale(lanes.splat_vector(self.hinge), half_bend);

        let into_leg = affine::inverse(&posture.above);
        Planting {
            target: affine::point(&into_leg, target),
            bend: [x, y, z, half_bend.select(lanes.splat(1.0), lanes.splat(f32::NAN))],
            turn: quat::mul(turn_in(&into_leg, foothold.tilt), turn_in(&into_leg, foothold.swivel)),
        }
    }
}

#[inline(always)]
fn turn_in<R: Real>(space: &Affine<R>, [from, to]: [[R; 3]; 2]) -> [R; 4] {
    quat::towards(affine::vector(space, from), affine::vector(space, to))
}
