//! Bends a limb of two bones so that its end comes to a point.

use super::turn_share::Shares;
use crate::asset::Rig;
use crate::error::Error;
use crate::math::affine::{self, Affine};
use crate::math::{Real, lerp, quat, vec3};
use crate::modify::kernel::{Place, path_to};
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

/// Where a limb is to go.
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
    ///
    /// The `goal` is in the world's axes, from the character's origin.
    #[inline(always)]
    pub fn reach_partly<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        place: &Place<L::Value>,
        mut goal: LimbTarget<L::Value>,
        weight: L::Value,
        shares: &mut Shares,
    ) {
        let is_partial = shares.is_needed(0..2, weight);
        if is_partial {
            let [top, middle, end] = self.positions(pose, pose.descend(place.axes, self.above()));
            let (posed, wanted) = (vec3::sub(end, top), vec3::sub(goal.target, top));
            let way = vec3::unit(posed);
            let line = line_to(wanted, vec3::sub(middle, top));
            let swing = quat::between(way, line, vec3::perpendicular(way));
            let (swing, lags) = shares.of(pose.lanes, 0, swing, weight);
            let bones = vec3::length(vec3::sub(middle, top)) + vec3::length(vec3::sub(end, middle));
            let distance = lerp(vec3::length(posed), vec3::length(wanted).at_most(bones), weight);
            let nearer = vec3::add_scaled(top, quat::rotate(swing, way), distance);
            // At full weight it has the bits that it would have among others of full weight.
            goal.target = vec3::select((-weight + 1.0) + lags, nearer, goal.target);
            goal.softness = goal.softness * weight;
        }
        let [upper, ..] = self.joints();
        let in_model = [place.in_model(goal.target), place.in_model(goal.pole)];
        let [target, pole] = pose.points_in(self.above(), in_model);
        let untwisted = self.reach(pose, LimbTarget { target, pole, ..goal }, is_partial);
        shares.weigh(1, pose, upper, untwisted, weight);
    }

    /// Turns the upper and middle joints, for a `goal` in the space of the upper one's parent. If it
    /// `measures_twist`, it gives the rotation that the upper one would have with no pole.
    ///
    /// It works in the joints' own spaces, where a turn is right under any scale or mirror above.
    #[inline(always)]
    pub fn reach<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        goal: LimbTarget<L::Value>,
        measures_twist: bool,
    ) -> Values<L> {
        let [upper, middle, end] = self.joints();
        let upper_rotation = pose.rotation(upper);
        if !pose.keeps(middle) {
            return upper_rotation;
        }
        let [target, pole] = pose.points_in_unscaled(upper, [goal.target, goal.pole]);
        let twist_bones = &self.path[self.upper_at + 1..self.middle_at];
        let (knee, upper_scale) = (pose.translation(middle), pose.scale(upper));
        let origin = [pose.lanes.splat(0.0); 3];

        // In the space of the middle joint's parent, the lower bone turns in the plane of `along` and `aside`.
        // A straight limb has no such plane, and takes the one that needs no twist to face the pole.
        let mut lower = pose.translation(end);
        for &node in self.above_end()[self.middle_at + 1..].iter().rev() {
            lower = affine::point(&pose.local_matrix(node as usize), lower);
        }
        let lower = affine::vector(&pose.local_matrix(middle), lower);
        let length = vec3::length(lower);
        let [top] = pose.points_in(twist_bones, [origin]);
        let along = vec3::unit(vec3::sub(knee, top));
        let aside = vec3::side_of(
            lower,
            along,
            #[inline(always)]
            || {
                let [pole] = pose.points_in(twist_bones, [vec3::div(pole, upper_scale)]);
                vec3::side_of(
                    vec3::sub(top, pole),
                    along,
                    #[inline(always)]
                    || vec3::perpendicular(along),
                )
            },
        );

        // The rest is in the space of the upper joint, but for its scale.
        let mut circle = Circle {
            centre: knee,
            along: vec3::scale(along, length),
            aside: vec3::scale(aside, length),
        };
        for &node in twist_bones.iter().rev() {
            circle = circle.moved_by(&pose.local_matrix(node as usize));
        }
        let circle = circle.scaled_by(upper_scale);
        let (cos, sin) = circle.bend_to(vec3::length(target), goal.softness);
        let cos_before = vec3::dot(lower, along) / length;
        let sin_before = vec3::dot(lower, aside) / length;
        let bend = quat::about(
            vec3::cross(along, aside),
            cos * cos_before + sin * sin_before,
            sin * cos_before - cos * sin_before,
        );

        let hinge = vec3::unit(vec3::cross(circle.along, circle.aside));
        let reached = vec3::unit(circle.at(cos, sin));
        let line = line_to(target, circle.centre);
        let posed = circle.at(cos_before, sin_before);
        let knee_side = vec3::side_of(
            pole,
            line,
            #[inline(always)]
            || swung_side(hinge, [line_to(posed, circle.centre), reached], line),
        );
        let bent = [reached, vec3::cross(reached, hinge)];
        let turned = quat::mul(upper_rotation, quat::aligning(bent, [line, knee_side]));

        // A NaN in the upper joint spoils the middle one's turn too, so that neither is taken.
        let [x, y, z, w] = quat::mul(bend, pose.rotation(middle));
        pose.set_rotation(middle, [x, y, z, w + turned[3] * 0.0]);
        pose.set_rotation(upper, turned);
        if !measures_twist {
            return turned;
        }
        let with_no_pole =
            [line, swung_side(hinge, [line_to(posed, circle.centre), reached], line)];
        quat::mul(upper_rotation, quat::aligning(bent, with_no_pole))
    }
}

/// The side that the knee is on, once the limb has swung the shortest way from its `posed` end to `line`.
///
/// So the knee stays a hinge. Folding a long lower bone takes the end behind the upper joint, and a swing
/// from where that has `reached` would have no steady axis.
#[inline(always)]
fn swung_side<R: Real>(hinge: [R; 3], [posed, reached]: [[R; 3]; 2], line: [R; 3]) -> [R; 3] {
    // A limb that is folded flat has its end on the upper joint, and so has no line.
    let posed = vec3::select(vec3::dot(posed, posed) - 0.5, posed, reached);
    let side = vec3::cross(posed, hinge);
    // To what is at right angles to `posed`, the swing is a reflection. A half turn is about `side`.
    let halfway = vec3::add(posed, line);
    let square = vec3::dot(halfway, halfway);
    let reflected = vec3::add_scaled(side, halfway, vec3::dot(side, halfway) * -2.0 / square);
    vec3::unit(vec3::reject(vec3::select(square - 1e-10, reflected, side), line))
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
    fn moved_by(&self, matrix: &Affine<R>) -> Self {
        Self {
            centre: affine::point(matrix, self.centre),
            along: affine::vector(matrix, self.along),
            aside: affine::vector(matrix, self.aside),
        }
    }

    #[inline(always)]
    fn scaled_by(&self, scale: [R; 3]) -> Self {
        Self {
            centre: vec3::mul(self.centre, scale),
            along: vec3::mul(self.along, scale),
            aside: vec3::mul(self.aside, scale),
        }
    }

    #[inline(always)]
    fn at(&self, cos: R, sin: R) -> [R; 3] {
        vec3::add_scaled(vec3::add_scaled(self.centre, self.along, cos), self.aside, sin)
    }

    /// The cosine and sine of the bend that puts the end `distance` from the upper joint, or nearest.
    #[inline(always)]
    fn bend_to(&self, distance: R, softness: R) -> (R, R) {
        let (upper, lower) = (vec3::length(self.centre), vec3::length(self.along));
        // How far short of straight it is. In the last share of its reach the limb lags ever more, so that it
        // never snaps. A bend goes as the root of this, so it is worked out with no difference of large numbers.
        let soft = (upper + lower) * softness;
        let past = distance - (upper + lower - soft);
        let slack = past.select(soft * soft / (past + soft), upper + lower - distance);

        let (full, short) = (upper + lower, upper + lower - slack);
        let mut versine = (slack * (full + short) / (upper * lower * 2.0)).within(0.0, 2.0);
        let stretch = (vec3::dot(self.aside, self.aside) - lower * lower).abs();
        let uneven = stretch + vec3::dot(self.along, self.aside).abs() - lower * lower * 5e-5;
        if uneven.any_positive() {
            versine = uneven.at_most(slack).select(self.bisect(short * short), versine);
        }
        from_versine(versine)
    }

    /// The law of cosines does not hold on an ellipse.
    #[inline(always)]
    fn bisect(&self, square: R) -> R {
        let (mut versine, mut stride) = (square.constant(1.0), 0.5);
        for _ in 0..22 {
            let (cos, sin) = from_versine(versine);
            let end = self.at(cos, sin);
            versine = (vec3::dot(end, end) - square).select(versine + stride, versine - stride);
            stride *= 0.5;
        }
        versine
    }
}

/// The cosine and the sine of an angle, from one less the cosine.
#[inline(always)]
fn from_versine<R: Real>(versine: R) -> (R, R) {
    (-versine + 1.0, (versine * (-versine + 2.0)).sqrt())
}

/// The direction of a point from the upper joint. It is NaN so near the joint that roundings would decide it.
#[inline(always)]
fn line_to<R: Real>(point: [R; 3], bone: [R; 3]) -> [R; 3] {
    let is_clear = vec3::dot(point, point) - vec3::dot(bone, bone) * 1e-5;
    vec3::select(is_clear, vec3::unit(point), [is_clear.constant(f32::NAN); 3])
}
