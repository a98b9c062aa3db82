//! Bends a limb of two bones so that its end comes to a point.

use super::turn_share::Shares;
use crate::asset::Rig;
use crate::error::Error;
use crate::math::affine::{self, Affine};
use crate::math::{Real, lerp, quat, vec3};
use crate::modify::kernel::path_to;
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, Values};

/// The nodes from a root down to the end of a limb.
#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) struct Limb {
    pub path: Vec<u32>,
    /// Where in the path its upper and middle joints are.
    upper_at: usize,
    middle_at: usize,
}

/// Where a limb is to go, in the space that the matrix of its parent leads to.
#[derive(Clone, Copy)]
pub(super) struct LimbTarget<R> {
    pub target: [R; 3],
    /// NaN in a lane that has none.
    pub pole: [R; 3],
    pub softness: R,
}

impl Limb {
    pub fn new(rig: &Rig, upper: &str, middle: &str, end: &str) -> Result<Self, Error> {
        let (upper, middle, end) = (rig.node(upper)?, rig.node(middle)?, rig.node(end)?);
        let middle_at = depth_above(rig, middle, end)?;
        let upper_at = depth_above(rig, upper, middle)?;
        Ok(Self { path: path_to(rig, end), upper_at, middle_at })
    }

    /// The ancestors of its upper joint.
    #[inline(always)]
    pub fn above(&self) -> &[u32] {
        &self.path[..self.upper_at]
    }

    /// The ancestors of its end.
    #[inline(always)]
    pub fn above_end(&self) -> &[u32] {
        &self.path[..self.path.len() - 1]
    }

    /// Its upper joint, its middle joint and its end.
    #[inline(always)]
    pub fn joints(&self) -> [usize; 3] {
        let node = |at: usize| self.path[at] as usize;
        [node(self.upper_at), node(self.middle_at), node(self.path.len() - 1)]
    }

    /// Where those three are. `parent` is the matrix of the upper one's parent.
    #[inline(always)]
    fn positions<L: Lanes>(
        &self,
        pose: &LanePose<L>,
        parent: Affine<L::Value>,
    ) -> [[L::Value; 3]; 3] {
        let [upper, middle, end] = self.joints();
        let above_middle = pose.descend(parent, &self.path[self.upper_at..self.middle_at]);
        let above_end = pose.descend(above_middle, &self.above_end()[self.middle_at..]);
        [
            affine::point(&parent, pose.translation(upper)),
            affine::point(&above_middle, pose.translation(middle)),
            affine::point(&above_end, pose.translation(end)),
        ]
    }

    /// Takes the end `weight` of the way to its target, and the middle as far round to its pole. It uses the
    /// first two seams of `shares`. A share of each joint's own turn would throw a folded limb about.
    #[inline(always)]
    pub fn reach_partly<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        parent: &Affine<L::Value>,
        mut goal: LimbTarget<L::Value>,
        weight: L::Value,
        shares: &mut Shares,
    ) {
        if shares.is_needed(0..2, weight) {
            let [top, middle, end] = self.positions(pose, *parent);
            let (posed, wanted) = (vec3::sub(end, top), vec3::sub(goal.target, top));
            let way = vec3::unit(posed);
            let swing = quat::between(way, vec3::unit(wanted), vec3::perpendicular(way));
            let (swing, lags) = shares.of(pose.lanes, 0, swing, weight);
            let bones = vec3::length(vec3::sub(middle, top)) + vec3::length(vec3::sub(end, middle));
            let distance = lerp(vec3::length(posed), vec3::length(wanted).at_most(bones), weight);
            let nearer = vec3::add_scaled(top, quat::rotate(swing, way), distance);
            // At full weight it has the bits that it would have among others of full weight.
            let is_partial = (-weight + 1.0) + lags;
            goal.target = vec3::select(is_partial, nearer, goal.target);
            goal.softness = goal.softness * weight;
        }
        let [upper, ..] = self.joints();
        let untwisted = self.reach(pose, parent, goal);
        shares.weigh(1, pose, upper, untwisted, weight);
    }

    /// Turns the upper and middle joints, and gives the upper one's rotation as it was before its twist
    /// towards the pole. `parent` is the matrix of the upper one's parent.
    ///
    /// It works in each joint's parent's space, where a turn is right under any scale or mirror above.
    #[inline(always)]
    pub fn reach<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        parent: &Affine<L::Value>,
        goal: LimbTarget<L::Value>,
    ) -> Values<L> {
        let [upper, middle, end] = self.joints();
        if !pose.keeps(middle) {
            return pose.rotation(upper);
        }
        let zero = pose.lanes.splat(0.0);
        let into_parent = affine::inverse(parent);
        let target = vec3::sub(affine::point(&into_parent, goal.target), pose.translation(upper));
        let pole = vec3::sub(affine::point(&into_parent, goal.pole), pose.translation(upper));
        let upper_rotation = quat::unit(pose.rotation(upper));

        // From the middle joint's parent's space to that of the upper joint before it is turned.
        let [x, y, z] = pose.scale(upper);
        let scaled = [[x, zero, zero, zero], [zero, y, zero, zero], [zero, zero, z, zero]];
        let to_upper = pose.descend(scaled, &self.path[self.upper_at + 1..self.middle_at]);
        let from_upper = affine::inverse(&to_upper);
        let knee = affine::point(&to_upper, pose.translation(middle));

        // The lower bone turns in the plane of `along` and `aside`. A straight limb has no such plane,
        // and takes the one that needs no twist to face the pole.
        let to_middle = affine::new([zero; 3], pose.rotation(middle), pose.scale(middle));
        let to_middle = pose.descend(to_middle, &self.above_end()[self.middle_at + 1..]);
        let lower = affine::point(&to_middle, pose.translation(end));
        let length = vec3::length(lower);
        let along = vec3::unit(affine::vector(&from_upper, knee));
        let aside = vec3::side_of(
            lower,
            along,
            #[inline(always)]
            || {
                let pole =
                    affine::vector(&from_upper, quat::rotate(quat::inverse(upper_rotation), pole));
                vec3::side_of(
                    vec3::scale(pole, zero - 1.0),
                    along,
                    #[inline(always)]
                    || vec3::perpendicular(along),
                )
            },
        );

        let knee_circle = Circle {
            centre: knee,
            along: affine::vector(&to_upper, vec3::scale(along, length)),
            aside: affine::vector(&to_upper, vec3::scale(aside, length)),
        };
        let (cos, sin) = knee_circle.bend_to(vec3::length(target), goal.softness);
        let cos_before = vec3::dot(lower, along) / length;
        let sin_before = vec3::dot(lower, aside) / length;
        let bend = quat::about(
            vec3::cross(along, aside),
            cos * cos_before + sin * sin_before,
            sin * cos_before - cos * sin_before,
        );

        // Take the end back to the line that it was on, and swing the limb whole from there, so the knee
        // stays a hinge. Folding a long lower bone takes the end behind the upper joint, and a swing
        // from there would have no steady axis.
        let hinge = vec3::unit(vec3::cross(knee_circle.along, knee_circle.aside));
        let reached = vec3::unit(knee_circle.at(cos, sin));
        let posed = vec3::unit(knee_circle.at(cos_before, sin_before));
        // A limb that is folded flat has its end on the upper joint, and so has no line.
        let posed = vec3::select(vec3::dot(posed, posed) - 0.5, posed, reached);
        let back = turn_about(hinge, reached, posed);
        let knee_side = quat::rotate(upper_rotation, vec3::cross(posed, hinge));
        let line = vec3::unit(target);
        let swing = quat::between(quat::rotate(upper_rotation, posed), line, knee_side);
        let untwisted = quat::mul(swing, quat::mul(upper_rotation, back));

        let mut turned = untwisted;
        let has_pole = vec3::dot(pole, pole);
        if has_pole.any_positive() {
            let knee_side = quat::rotate(quat::unit(swing), knee_side);
            let wanted = vec3::side_of(
                pole,
                line,
                #[inline(always)]
                || knee_side,
            );
            let twist = turn_about(line, knee_side, wanted);
            turned = quat::select(has_pole, quat::mul(twist, untwisted), untwisted);
        }

        // A NaN in the upper joint spoils the middle one's turn too, so that neither is taken.
        let [x, y, z, w] = quat::mul(bend, pose.rotation(middle));
        pose.set_rotation(middle, [x, y, z, w + turned[3] * 0.0]);
        pose.set_rotation(upper, turned);
        untwisted
    }
}

/// The turn about `axis` between two vectors at right angles to it. All three are of unit length.
#[inline(always)]
fn turn_about<R: Real>(axis: [R; 3], from: [R; 3], to: [R; 3]) -> [R; 4] {
    quat::about(axis, vec3::dot(from, to), vec3::dot(vec3::cross(from, to), axis))
}

/// How deep `above` is, which must be an ancestor of `below`.
pub(super) fn depth_above(rig: &Rig, above: usize, below: usize) -> Result<usize, Error> {
    if rig.ancestry(below).skip(1).any(|node| node == above) {
        return Ok(rig.ancestry(above).count() - 1);
    }
    let (above, below) = (rig.name(above), rig.name(below));
    let why =
        format!("{below:?} does not descend from {above:?}; name the nodes from the top down");
    Err(Error::Invalid(why))
}

/// Where the end of a limb can go as its middle joint bends: an ellipse, if a scale is uneven.
struct Circle<R> {
    centre: [R; 3],
    /// To the end of the straight limb, and to that of the limb bent at a right angle.
    along: [R; 3],
    aside: [R; 3],
}

impl<R: Real> Circle<R> {
    #[inline(always)]
    fn at(&self, cos: R, sin: R) -> [R; 3] {
        vec3::add_scaled(vec3::add_scaled(self.centre, self.along, cos), self.aside, sin)
    }

    /// The cosine and sine of the bend that puts the end `distance` from the upper joint, or nearest.
    #[inline(always)]
    fn bend_to(&self, distance: R, softness: R) -> (R, R) {
        let (upper, lower) = (vec3::length(self.centre), vec3::length(self.along));
        // In the last share of its reach the limb lags ever more, so that it never snaps straight.
        let soft = (upper + lower) * softness;
        let past = distance - (upper + lower - soft);
        let distance = past.select(distance - past * past / (past + soft), distance);

        let square = distance * distance;
        let mut cos =
            ((square - upper * upper - lower * lower) / (upper * lower * 2.0)).within(-1.0, 1.0);
        let stretch = (vec3::dot(self.aside, self.aside) - lower * lower).abs();
        let uneven = stretch + vec3::dot(self.along, self.aside).abs() - lower * lower * 5e-5;
        if uneven.any_positive() {
            let is_short = upper + lower - distance;
            cos = uneven.select(is_short.select(self.bisect(square), cos), cos);
        }
        // Past its reach it is straight. A rounding of the cosine would bend it by the square root of that.
        let cos = past.select(soft.select(cos, cos.constant(1.0)), cos);
        (cos, sine(cos))
    }

    /// The law of cosines does not hold on an ellipse.
    #[inline(always)]
    fn bisect(&self, square: R) -> R {
        let (mut cos, mut stride) = (square.constant(0.0), 0.5);
        for _ in 0..22 {
            let end = self.at(cos, sine(cos));
            cos = (vec3::dot(end, end) - square).select(cos - stride, cos + stride);
            stride *= 0.5;
        }
        cos
    }
}

#[inline(always)]
fn sine<R: Real>(cos: R) -> R {
    ((cos + 1.0) * (-cos + 1.0)).sqrt()
}
