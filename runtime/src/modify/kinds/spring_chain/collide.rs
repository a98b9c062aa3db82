//! Swings a bone out of capsules.

use crate::math::{Real, vec3};

/// How often a bone is pushed out of its colliders, since that may push it into another.
const MOST_PUSHES: usize = 12;
/// A bone is pushed a little further than it need be, so that sliding along a capsule comes to an end.
const MARGIN: f32 = 1.002;

#[derive(Clone, Copy)]
pub(super) struct Capsule<R> {
    pub ends: [[R; 3]; 2],
    pub radius: R,
}

impl<R: Real> Capsule<R> {
    /// The point of its axis that is nearest to `point`.
    #[inline(always)]
    fn nearest(&self, point: [R; 3]) -> [R; 3] {
        nearest_on(self.ends[0], vec3::sub(self.ends[1], self.ends[0]), point)
    }

    /// The point of its axis that is nearest to the segment that goes `along` from `start`.
    #[inline(always)]
    fn nearest_to_segment(&self, start: [R; 3], along: [R; 3]) -> [R; 3] {
        // Seen along the segment, that is a point.
        let line = vec3::unit(along);
        let axis = vec3::sub(self.ends[1], self.ends[0]);
        let across = vec3::reject(axis, line);
        let share = vec3::dot(vec3::sub(start, self.ends[0]), across) / vec3::dot(across, across);
        let on_axis = vec3::add_scaled(self.ends[0], axis, share.within(0.0, 1.0));
        self.nearest(nearest_on(start, along, on_axis))
    }
}

#[inline(always)]
fn nearest_on<R: Real>(start: [R; 3], along: [R; 3], point: [R; 3]) -> [R; 3] {
    let share = vec3::dot(vec3::sub(point, start), along) / vec3::dot(along, along);
    vec3::add_scaled(start, along, share.within(0.0, 1.0))
}

/// A bone of some `length` and `thickness` that starts at `joint`.
pub(super) struct Bone<R> {
    pub joint: [R; 3],
    pub length: R,
    pub thickness: R,
}

impl<R: Real> Bone<R> {
    /// The vector to its end, as near to `wanted` as the colliders let it point.
    #[inline(always)]
    pub fn swing(&self, wanted: [R; 3], colliders: &[Capsule<R>]) -> [R; 3] {
        let Self { joint, length, thickness } = *self;
        let mut bone = vec3::scale(wanted, length / vec3::length(wanted));
        for _ in 0..MOST_PUSHES {
            let mut is_clear = true;
            for capsule in colliders {
                let radius = capsule.radius + thickness;
                let distance = vec3::length(vec3::sub(capsule.nearest(joint), joint));
                let is_near = length + radius - distance;
                if !is_near.any_positive() {
                    continue;
                }
                let to_centre = vec3::sub(capsule.nearest(vec3::add(joint, bone)), joint);
                let is_inside = overlap(bone, to_centre, radius).at_most(is_near);
                is_clear &= !self.push(&mut bone, is_inside, to_centre, radius, length);

                // Hair has its roots inside a head, and no turn gets those out. So for the bone's
                // middle the capsule shrinks as the joint sinks into it.
                let radius = (distance * 4.0 - radius * 3.0).at_most(radius);
                let to_centre = vec3::sub(capsule.nearest_to_segment(joint, bone), joint);
                let nearest = nearest_on([length.constant(0.0); 3], bone, to_centre);
                let is_inside =
                    overlap(nearest, to_centre, radius).at_most(radius).at_most(is_near);
                if is_inside.any_positive() {
                    let square = vec3::dot(to_centre, to_centre);
                    let tangent = (square - radius * radius).at_least(square * 1e-4).sqrt();
                    self.push(&mut bone, is_inside, to_centre, radius, tangent.at_most(length));
                    is_clear = false;
                }
            }
            if is_clear {
                break;
            }
        }
        bone
    }

    /// Where `is_inside`, turns `bone` the least that puts its point at `reach` on a sphere. It tells
    /// whether any lane was.
    #[inline(always)]
    fn push(
        &self,
        bone: &mut [R; 3],
        is_inside: R,
        to_centre: [R; 3],
        radius: R,
        reach: R,
    ) -> bool {
        if !is_inside.any_positive() {
            return false;
        }
        let radius = radius * MARGIN;
        let distance = vec3::length(to_centre);
        let inwards = vec3::scale(to_centre, distance.recip());
        let cos =
            (reach * reach + distance * distance - radius * radius) / (reach * distance * 2.0);
        let cos = cos.within(-1.0, 1.0);
        let aside = vec3::side_of(
            *bone,
            inwards,
            #[inline(always)]
            || vec3::perpendicular(inwards),
        );
        let way = vec3::add_scaled(vec3::scale(inwards, cos), aside, (-cos * cos + 1.0).sqrt());
        *bone = vec3::select(is_inside + way[0] * 0.0, vec3::scale(way, self.length), *bone);
        true
    }
}

/// Above zero if `point` is in the sphere.
#[inline(always)]
fn overlap<R: Real>(point: [R; 3], centre: [R; 3], radius: R) -> R {
    let apart = vec3::sub(point, centre);
    radius * radius - vec3::dot(apart, apart)
}
