//! A modifier that stands a character on uneven ground.

use std::sync::Arc;

use arrayvec::ArrayVec;
use smallvec::{SmallVec, smallvec};

use super::two_bone::{Limb, LimbTarget, depth_above};
use crate::asset::Rig;
use crate::error::Error;
use crate::math::affine::{self, Affine};
use crate::math::{Real, Transform, Vec3, quat, vec3};
use crate::modify::kernel::{Each, LaneModifier, Place, gather_vector, in_lanes};
use crate::modify::lane_pose::LanePose;
use crate::simd::Lanes;

const MOST_LEGS: usize = 8;
/// A foot that is lifted by this share of its leg's length no longer tilts with the ground.
const CLEAR_OF_GROUND: f32 = 0.15;
/// The upward part of the steepest normal that counts, which is a slope of 70°.
const STEEPEST: f32 = 0.34;

/// Stands a character on uneven ground: it lowers the hips, and plants and tilts the feet.
///
/// Clips are taken to be made on a flat floor through the character's origin, with +Y up. Each foot
/// keeps its height above that floor, but now above its own ground, so a lifted foot stays lifted.
/// The hips follow the lowest ground.
///
/// ```
/// use animbake::{FootPlacement, Modifiers};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
/// let mut modifiers = Modifiers::new().with(FootPlacement::new(&rig, "hips", legs)?);
///
/// // Each frame, from a ray cast down through each foot:
/// if let Some(feet) = modifiers.get_mut::<FootPlacement>(0) {
///     feet.set_ground(0, -0.2, [0.0, 1.0, 0.0]);
///     feet.set_ground(1, 0.0, [0.1, 1.0, 0.0]);
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct FootPlacement {
    /// From 0, which changes nothing, to 1, where it starts.
    pub weight: f32,
    /// The furthest that a foot is raised or lowered, in the rig's units. It starts at half a leg.
    pub reach: f32,
    /// The normal and the height under each foot. A height of NaN stands for the clips' own floor.
    grounds: SmallVec<[(Vec3, f32); 2]>,
    /// These two are here so that listing a crowd's modifiers reads no more memory.
    rig: Rig,
    hips: usize,
    body: Arc<Body>,
}

#[derive(Debug, PartialEq)]
struct Body {
    /// Where the hips are in the path of every leg.
    hips_at: usize,
    legs: Vec<Leg>,
}

/// Its lengths are those of the rest pose, in model space.
#[derive(Debug, PartialEq)]
struct Leg {
    limb: Limb,
    ankle_height: f32,
    length: f32,
}

const NO_GROUND: (Vec3, f32) = ([0.0, 1.0, 0.0], f32::NAN);

impl FootPlacement {
    /// For one to eight legs below `hips`, each named as its thigh, its shin and its foot.
    pub fn new<'a>(
        rig: &Rig,
        hips: &str,
        legs: impl IntoIterator<Item = [&'a str; 3]>,
    ) -> Result<Self, Error> {
        let hips = rig.node(hips)?;
        let legs = legs.into_iter().map(|[thigh, shin, foot]| {
            depth_above(rig, hips, rig.node(thigh)?)?;
            let limb = Limb::new(rig, thigh, shin, foot)?;
            let [hip, knee, ankle] =
                limb.joints().map(|node| rig.rest_pose().models[node].translation());
            let length = vec3::length(vec3::sub(knee, hip)) + vec3::length(vec3::sub(ankle, knee));
            Ok(Leg { limb, ankle_height: ankle[1].max(0.0), length })
        });
        let legs: Vec<Leg> = legs.collect::<Result<_, Error>>()?;
        if !(1..=MOST_LEGS).contains(&legs.len()) {
            return Err(Error::Invalid(format!(
                "foot placement takes 1 to {MOST_LEGS} legs, not {}",
                legs.len()
            )));
        }
        Ok(Self {
            weight: 1.0,
            reach: legs[0].length / 2.0,
            grounds: smallvec![NO_GROUND; legs.len()],
            rig: rig.clone(),
            hips,
            body: Arc::new(Body { hips_at: rig.ancestry(hips).count() - 1, legs }),
        })
    }

    /// Gives the height and the normal of the ground under a foot, counted from 0. They are in world
    /// space if the entity has a `Transform`. Numbers that are not finite clear it.
    pub fn set_ground(&mut self, leg: usize, height: f32, normal: impl Into<[f32; 3]>) {
        let normal = vec3::direction(normal.into()).filter(|_| height.is_finite());
        if let Some(ground) = self.grounds.get_mut(leg) {
            *ground = normal.map_or(NO_GROUND, |normal| {
                (if normal[1] < STEEPEST { NO_GROUND.0 } else { normal }, height)
            });
        }
    }

    /// Has a foot stand on the clips' own floor again, as it does at first.
    pub fn clear_ground(&mut self, leg: usize) {
        self.set_ground(leg, f32::NAN, NO_GROUND.0);
    }
}

/// Where one foot is to go.
struct Foothold<R> {
    /// The matrix of the thigh's parent, before the hips move.
    above: Affine<R>,
    ankle: [R; 3],
    pole: [R; 3],
    normal: [R; 3],
    /// How much the foot tilts with the ground, from 0 to 1.
    planted: R,
}

impl LaneModifier for FootPlacement {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        let has_ground = self.grounds.iter().any(|(_, height)| !height.is_nan());
        (self.weight > 0.0 && has_ground && self.rig == *rig).then_some(self.hips)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body) || self.body == other.body
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        let each = &in_lanes(batch);
        let (lanes, Body { hips_at, legs }) = (pose.lanes, &*each[0].body);
        let (place, zero) = (Place::of(lanes, places), lanes.splat(0.0));
        let size = vec3::length(affine::column(&place.axes, 1));
        let weight = lanes.each(|lane| each[lane].weight.min(1.0));
        let reach = lanes.each(|lane| each[lane].reach.max(0.0)) * size;

        let (above_hips, below_hips) = legs[0].limb.path.split_at(*hips_at);
        let hips_parent = pose.descend(place.axes, above_hips);
        let hips = pose.descend(hips_parent, &below_hips[..1]);
        let mut footholds = ArrayVec::<_, MOST_LEGS>::new();
        let mut lowest = reach;
        for (index, leg) in legs.iter().enumerate() {
            let (normal, height) = gather_vector(lanes, each, |own| own.grounds[index]);
            let rise = height - place.origin[1];
            let rise =
                (rise * 0.0 + 1.0).select(rise.at_least(-reach).at_most(reach), zero) * weight;
            lowest = lowest.at_most(rise);

            let above = pose.descend(hips, &leg.limb.above()[hips_at + 1..]);
            let [hip, knee, mut ankle] = leg.limb.positions(pose, above);
            let lift =
                (ankle[1] / size - leg.ankle_height) * (1.0 / (CLEAR_OF_GROUND * leg.length));
            let planted = (-lift + 1.0).within(0.0, 1.0) * weight;
            // A straight leg has no plane to bend in, so its knee goes the way that glTF models face.
            let bulge = vec3::reject(vec3::sub(knee, hip), vec3::unit(vec3::sub(ankle, hip)));
            let is_straight = size * (0.005 * leg.length) - vec3::length(bulge);
            let ahead = vec3::add_scaled(
                hip,
                affine::column(&place.axes, 2),
                lanes.splat(100.0 * leg.length),
            );
            let pole = vec3::select(is_straight, ahead, [lanes.splat(f32::NAN); 3]);
            // On a slope the ankle stands further above the ground that is straight below it.
            ankle[1] =
                ankle[1] + rise + (normal[1].recip() - 1.0) * planted * size * leg.ankle_height;
            footholds.push(Foothold { above, ankle, pole, normal, planted });
        }

        let node = below_hips[0] as usize;
        let drop = affine::vector(&affine::inverse(&hips_parent), [zero, lowest, zero]);
        pose.set_translation(node, vec3::add(pose.translation(node), drop));
        for (leg, foothold) in legs.iter().zip(&mut footholds) {
            foothold.above[1][3] = foothold.above[1][3] + lowest;
            plant(pose, &leg.limb, foothold);
        }
    }
}

/// Bends a leg to its foothold. The foot keeps its bearing in the world, but for the tilt.
#[inline(always)]
fn plant<L: Lanes>(pose: &mut LanePose<L>, limb: &Limb, foothold: &Foothold<L::Value>) {
    let &Foothold { ref above, ankle, pole, normal, planted } = foothold;
    let lanes = pose.lanes;
    let (zero, one, unturned) =
        (lanes.splat(0.0), lanes.splat(1.0), lanes.splat_quad(quat::IDENTITY));
    let (leg, [.., foot]) = (&limb.above_end()[limb.above().len()..], limb.joints());
    let bearing = quat::mul(pose.descend_rotations(unturned, leg), pose.rotation(foot));
    limb.reach(pose, above, LimbTarget { target: ankle, pole, softness: zero });

    // In the space of the thigh's parent, the tilt is right under any mirror above.
    let (into_leg, up) = (affine::inverse(above), [zero, one, zero]);
    let tilt = quat::towards(
        affine::vector(&into_leg, up),
        affine::vector(&into_leg, vec3::lerp(up, normal, planted)),
    );
    pose.set_rotation(
        foot,
        quat::mul(quat::inverse(pose.descend_rotations(unturned, leg)), quat::mul(tilt, bearing)),
    );
}
