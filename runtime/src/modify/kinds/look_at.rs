//! Turns a node, and some of its ancestors, so that one of its axes points at a target.

use std::f32::consts::PI;

use arrayvec::ArrayVec;

use crate::asset::Rig;
use crate::math::affine::{self, Affine};
use crate::math::{Real, Vec3, quat, vec3};
use crate::modify::kernel::path_to;
use crate::modify::lane_pose::LanePose;
use crate::simd::Lanes;

/// The most nodes that share one look.
pub(super) const MOST_SHARING: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LookAt {
    /// The nodes from a root down to the one that looks.
    pub path: Vec<u32>,
    /// Where in the path each node that turns is, with its share of the turn that is left.
    pub turning: ArrayVec<(usize, f32), MOST_SHARING>,
    /// In the node's own space.
    pub forward: Vec3,
    /// In model space.
    pub up: Vec3,
    pub limit: Option<Limit>,
}

/// A cone round the direction that the clips look in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    pub cos: f32,
    sin: f32,
    /// Of the angle past which the look eases off.
    cos_behind: f32,
}

impl Limit {
    /// `None` for an angle that limits nothing.
    pub fn new(radians: f32) -> Option<Self> {
        let (sin, cos) = libm::sincosf(radians.max(0.0));
        (radians < 0.99 * PI).then_some(Self {
            cos,
            sin,
            cos_behind: cos.min(libm::cosf(0.75 * PI)),
        })
    }

    /// The direction to look in, for a target in the direction `wanted`.
    #[inline(always)]
    fn apply<R: Real>(self, centre: [R; 3], wanted: [R; 3]) -> [R; 3] {
        let cos = vec3::dot(centre, wanted);
        let side = vec3::side_of(
            wanted,
            centre,
            #[inline(always)]
            || vec3::perpendicular(centre),
        );
        let edge = vec3::add_scaled(
            vec3::scale(centre, cos.constant(self.cos)),
            side,
            cos.constant(self.sin),
        );
        // Straight behind, the nearest edge changes sides. The look has come back to the centre by then.
        let left = ((cos + 1.0) * (1.0 + self.cos_behind).recip()).within(0.0, 1.0).sqrt();
        let edge = vec3::lerp(centre, edge, left * left * (left * -2.0 + 3.0));
        vec3::select(cos.constant(self.cos) - cos, vec3::unit(edge), wanted)
    }
}

impl LookAt {
    pub fn new(rig: &Rig, node: usize, forward: Vec3) -> Self {
        let path = path_to(rig, node);
        let turning = [(path.len() - 1, 1.0)].into_iter().collect();
        Self { path, turning, forward, up: [0.0, 1.0, 0.0], limit: None }
    }

    /// The nodes that it turns.
    #[inline(always)]
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.turning.iter().map(|&(at, _)| self.path[at] as usize)
    }

    /// `root` leads from model space to that of the `target`.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &self,
        pose: &mut LanePose<L>,
        root: &Affine<L::Value>,
        target: [L::Value; 3],
        weight: L::Value,
    ) {
        let lanes = pose.lanes;
        let [x, y, z] = self.forward;
        let forward = [lanes.splat(x), lanes.splat(y), lanes.splat(z)];
        let [x, y, z] = self.up;
        let up = affine::vector(root, [lanes.splat(x), lanes.splat(y), lanes.splat(z)]);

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

        let mut before = ArrayVec::<_, MOST_SHARING>::new();
        let (mut parent, mut reached, mut centre) = (*root, 0, None);
        for (&(at, share), &(eye, facing)) in self.turning.iter().zip(eyes.iter().rev()) {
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
            let turn = upright_turn(
                vec3::unit(facing),
                vec3::unit(affine::vector(&into_parent, wanted)),
                vec3::unit(affine::vector(&into_parent, up)),
            );
            let node = self.path[at] as usize;
            let rotation = pose.rotation(node);
            before.push(rotation);
            pose.set_rotation(
                node,
                quat::nlerp(rotation, quat::mul(turn, rotation), lanes.splat(share)),
            );
        }
        let is_partial = -weight + 1.0;
        for (node, before) in self.nodes().zip(before).filter(|_| is_partial.any_positive()) {
            let whole = pose.rotation(node);
            pose.set_rotation(node, quat::nlerp(before, whole, weight));
            pose.set_quad(node, quat::select(is_partial, pose.rotation(node), whole));
        }
    }
}

/// A turn from one unit vector to another: about `up`, and then up or down. Unlike the shortest turn
/// it adds no roll, so a head that looks behind it stays upright.
#[inline(always)]
fn upright_turn<R: Real>(from: [R; 3], to: [R; 3], up: [R; 3]) -> [R; 4] {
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
    if !vertical.any_positive() {
        return upright;
    }
    let shortest = quat::between(from, to, vec3::perpendicular(from));
    quat::select(vertical, quat::nlerp(upright, shortest, vertical), upright)
}
