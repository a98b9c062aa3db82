//! Measures how a body stands in one pose: which way is up, and which way it faces.

use super::geometry::{DMat3, DQuat, DVec3};
use super::humanoid::{Humanoid, Limb};
use super::skeleton::Placed;

/// The cosines of 30° and 20°. A stance so near to an axis is taken to be along it.
const NEARLY_UP: f64 = 0.866;
const NEARLY_ACROSS: f64 = 0.94;

/// Unit directions, and the middle of the hip joints.
#[derive(Clone, Copy)]
pub struct Stance {
    /// From the feet to the shoulders.
    pub up: DVec3,
    /// To the body's own left.
    pub left: DVec3,
    pub hips: DVec3,
    /// From the hips to the shoulders.
    pub trunk: DVec3,
    /// The cosine of the angle between the line of the hips and that of the shoulders.
    pub squareness: f64,
    /// 1 for straight legs under a straight trunk. It is 0 or less on all fours.
    pub uprightness: f64,
}

impl Stance {
    /// `None` for a rig that lacks arms or legs.
    pub fn of(humanoid: &Humanoid, pose: &[Placed]) -> Option<Self> {
        let pair = |limb| Some(humanoid.pair(limb)?.map(|node| pose[node].position()));
        let (hips, knees) = (pair(Limb::UpperLeg)?, pair(Limb::LowerLeg)?);
        let (shoulders, feet) = (pair(Limb::UpperArm)?, pair(Limb::Foot).unwrap_or(knees));
        let middle = |[left, right]: [DVec3; 2]| left.midpoint(right);
        let across = |[left, right]: [DVec3; 2]| (left - right).normalize_or_zero();
        let trunk = (middle(shoulders) - middle(hips)).normalize_or_zero();
        let left = (across(hips) + across(shoulders)).normalize_or_zero();
        let legs = [0, 1].map(|side| (hips[side] - feet[side]).normalize_or_zero().dot(trunk));
        Some(Self {
            up: (middle(shoulders) - middle(feet)).normalize_or_zero(),
            left,
            hips: middle(hips),
            trunk,
            squareness: across(hips).dot(across(shoulders)),
            uprightness: legs[0].min(legs[1]).min(left.cross(trunk).length()),
        })
    }

    pub fn is_standing(&self) -> bool {
        self.uprightness > 0.6 && self.squareness > 0.0
    }
}

/// Whether its trunk lies across its legs, with its hands as low as its feet.
pub fn is_on_all_fours(humanoid: &Humanoid, pose: &[Placed], up: DVec3) -> bool {
    let Some(stance) = Stance::of(humanoid, pose) else { return false };
    let height = |[_, lower, end]: [Limb; 3]| {
        let ends = humanoid.pair(end).or(humanoid.pair(lower)).unwrap_or_default();
        pose[ends[0]].position().midpoint(pose[ends[1]].position()).dot(up)
    };
    let feet = height(Limb::LEG);
    stance.uprightness < 0.6
        && stance.squareness > 0.0
        && height(Limb::ARM) - feet < 0.35 * (stance.hips.dot(up) - feet)
}

/// The axis among `axes`, or its opposite, that is nearest to `direction`.
pub fn nearest_axis(direction: DVec3, axes: DMat3) -> DVec3 {
    let axes = axes.0.map(DVec3::normalize_or_zero);
    let both_ways = axes.into_iter().flat_map(|axis| [axis, -axis]);
    both_ways.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or(direction)
}

pub fn snap_up(up: DVec3, axes: DMat3) -> DVec3 {
    let axis = nearest_axis(up, axes);
    if axis.dot(up) > NEARLY_UP { axis } else { up.normalize_or(DVec3::Y) }
}

/// The turn that takes +Y to `up`, and +X to `left` or to one of `axes` that is near it.
pub fn facing(up: DVec3, left: DVec3, axes: DMat3) -> DQuat {
    let level = |direction: DVec3| direction.reject_from_normalized(up).try_normalize();
    let left = level(left).unwrap_or_else(|| up.any_orthonormal_vector());
    let axis = level(nearest_axis(left, axes)).filter(|axis| axis.dot(left) > NEARLY_ACROSS);
    let left = axis.unwrap_or(left);
    DQuat::from_axes(left, up, left.cross(up))
}
