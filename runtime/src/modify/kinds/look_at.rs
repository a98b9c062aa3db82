//! Turns a node, and some of its ancestors, so that one of its axes points at a target.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use arrayvec::ArrayVec;

use super::turn_share::Shares;
use crate::asset::Rig;
use crate::math::affine::{self, Affine};
use crate::math::{Real, Vec3, quat, vec3};
use crate::modify::kernel::path_to;
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, Values};

/// The most nodes that share one look.
pub(super) const MOST_SHARING: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LookAt {
    /// The nodes from a root down to the one that looks.
    pub path: Vec<u32>,
    /// Where in the path each node that turns is, with the share that it and those above it take.
    pub turning: ArrayVec<(usize, f32), MOST_SHARING>,
    /// In the node's own space.
    pub forward: Vec3,
    /// In model space.
    pub up: Vec3,
    pub limit: Option<Limit>,
}

/// The cosine of 135°, past which a limited look eases back.
const BEHIND: f32 = -FRAC_1_SQRT_2;

/// A cone round the direction that the clips look in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    pub cos: f32,
}

impl Limit {
    /// `None` for an angle that limits nothing.
    pub fn new(radians: f32) -> Option<Self> {
        (radians < 0.99 * PI).then(|| Self { cos: libm::cosf(radians.max(0.0)) })
    }

    /// The direction to look in, for a target in the direction `wanted`.
    #[inline(always)]
    fn apply<R: Real>(self, centre: [R; 3], wanted: [R; 3]) -> [R; 3] {
        let cos = vec3::dot(centre, wanted);
        let is_held = -cos + self.cos.max(BEHIND);
        if !is_held.any_positive() {
            return wanted;
        }
        let side = vec3::side_of(
            wanted,
            centre,
            #[inline(always)]
            || vec3::perpendicular(centre),
        );
        // Straight behind, the nearest edge changes sides. The look has come back to the centre by then.
        let left = ((cos + 1.0) * (1.0 + BEHIND).recip()).within(0.0, 1.0).sqrt();
        let left = left * left * (left * -2.0 + 3.0);
        // That is a share of half the angle, which is then doubled.
        let edge = cos.within(self.cos, 1.0);
        let half_cos = (((edge + 1.0) * 0.5).sqrt() - 1.0) * left + 1.0;
        let half_sin = ((-edge + 1.0) * 0.5).sqrt() * left;
        let ahead = vec3::scale(centre, half_cos * half_cos - half_sin * half_sin);
        vec3::select(is_held, vec3::add_scaled(ahead, side, half_cos * half_sin * 2.0), wanted)
    }
}

impl LookAt {
    pub fn new(rig: &Rig, node: usize, forward: Vec3) -> Self {
        let path = path_to(rig, node);
        let turning = [(path.len() - 1, 1.0)].into_iter().collect();
        Self { path, turning, forward, up: [0.0, 1.0, 0.0], limit: None }
    }

    /// How many shares of a turn it takes. Each node has one, and the roll has the last.
    pub fn seams(&self) -> usize {
        self.turning.len() + 1
    }

    /// `root` leads from model space to that of the `target`.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        root: &Affine<L::Value>,
        target: [L::Value; 3],
        weight: L::Value,
        shares: &mut Shares,
    ) {
        let lanes = pose.lanes;
        let forward = lanes.splat_vector(self.forward);
        let up = affine::vector(root, lanes.splat_vector(self.up));

        // The eye and the way that it faces, in the space of each turning node's parent, from the last up.
        let mut eyes = ArrayVec::<_, MOST_SHARING>::new();
        let (mut eye, mut facing, mut below) = ([lanes.splat(0.0); 3], forward, self.path.len());
        for &(at, _) in self.turning.iter().rev() {
            for &node in self.path[at..below].iter().rev() {
                let local = pose.local_matrix(node as usize);
                (eye, facing) = (affine::point(&local, eye), affine::vector(&local, facing));
            }
            eyes.push((eye, facing));
            below = at;
        }

        // The turn that the nodes above have taken and the one that they left, in the next one's parent's space.
        let mut above: Option<[Values<L>; 2]> = None;
        let (mut parent, mut reached, mut centre) = (*root, 0, None);
        let count = self.turning.len();
        for (index, &(at, share)) in self.turning.iter().enumerate() {
            let (eye, facing) = eyes[count - 1 - index];
            parent = pose.descend(parent, &self.path[reached..at]);
            reached = at;
            let mut wanted = vec3::sub(target, affine::point(&parent, eye));
            if let Some(limit) = self.limit {
                if centre.is_none() {
                    centre = Some(vec3::unit(affine::vector(&parent, facing)));
                }
                wanted = limit.apply(centre.unwrap_or(facing), vec3::unit(wanted));
            }
            // In the parent's space, the turn is right under any scale or mirror above.
            let into_parent = affine::inverse(&parent);
            let wanted = affine::vector(&into_parent, wanted);
            let (rest, whole) = match above {
                None => {
                    let up = vec3::unit(affine::vector(&into_parent, up));
                    let [from, to] = [vec3::unit(facing), vec3::unit(wanted)];
                    let whole = upright_turn(lanes, shares, count, from, to, up);
                    (whole, whole)
                }
                // They have moved the eye, so what they left is a little off.
                Some([taken, left]) => {
                    let aim = quat::towards(quat::rotate(left, facing), wanted);
                    let rest = quat::mul(aim, left);
                    (rest, quat::mul(rest, taken))
                }
            };

            // Each takes its share of the whole turn, so that their swings across a seam do not add up.
            let (mut turn, mut so_far) = (rest, whole);
            let share = weight * share;
            if shares.is_needed(index..index + 1, share) || index + 1 < count {
                let lags;
                (so_far, lags) = shares.of(lanes, index, whole, share);
                let mut partial = so_far;
                if let Some([taken, _]) = above {
                    partial = quat::mul(so_far, quat::inverse(taken));
                }
                turn = quat::select((-share + 1.0) + lags, partial, rest);
            }
            let node = self.path[at] as usize;
            pose.set_rotation(node, quat::mul(turn, pose.rotation(node)));
            if let Some(&(next, _)) = self.turning.get(index + 1) {
                let down = pose.descend_rotations(pose.rotation(node), &self.path[at + 1..next]);
                let left = quat::mul(whole, quat::inverse(so_far));
                above = Some([seen_from(down, so_far), quat::unit(seen_from(down, left))]);
            }
        }
    }
}

/// `turn` in the space that the rotation `frame` leads from.
#[inline(always)]
fn seen_from<R: Real>(frame: [R; 4], turn: [R; 4]) -> [R; 4] {
    quat::mul(quat::inverse(frame), quat::mul(turn, frame))
}

/// A turn from one unit vector to another: about `up`, and then up or down. Unlike the shortest turn
/// it adds no roll, so a head that looks behind it stays upright.
#[inline(always)]
fn upright_turn<L: Lanes>(
    lanes: L,
    shares: &mut Shares,
    seam: usize,
    from: [L::Value; 3],
    to: [L::Value; 3],
    up: [L::Value; 3],
) -> Values<L> {
    let from_heading = vec3::side_of(
        from,
        up,
        #[inline(always)]
        || vec3::perpendicular(up),
    );
    let to_heading = vec3::side_of(
        to,
        up,
        #[inline(always)]
        || from_heading,
    );
    let yaw_sin = vec3::dot(vec3::cross(from_heading, to_heading), up);
    let yaw = quat::about(up, vec3::dot(from_heading, to_heading), yaw_sin);

    let (from_level, from_rise) = (vec3::dot(from, from_heading), vec3::dot(from, up));
    let (to_level, to_rise) = (vec3::dot(to, to_heading), vec3::dot(to, up));
    let pitch = quat::about(
        vec3::cross(to_heading, up),
        from_level * to_level + from_rise * to_rise,
        to_rise * from_level - from_rise * to_level,
    );
    let upright = quat::mul(pitch, yaw);

    // Near the vertical a heading means nothing, so the shortest turn takes over. Every blend of the
    // two also takes `from` to `to`.
    let vertical = ((-from_level.at_most(to_level) + 0.35) * (1.0 / 0.3)).within(0.0, 1.0);
    // From 45° up or down, a heading turns half as fast again as the aim does.
    let is_steep = -from_level.at_most(to_level) + 0.7;
    if !is_steep.any_positive() && !shares.is_near(seam..seam + 1) {
        return upright;
    }
    let shortest = quat::between(from, to, vec3::perpendicular(from));
    let turn = quat::select(vertical, quat::nlerp(upright, shortest, vertical), upright);
    shares.steady(lanes, seam, turn, from, is_steep)
}
