//! Bends one chain to its target, by damped least squares.
//!
//! Many poses reach a target, and no choice among them is continuous for every path of that. So a run
//! starts from the last one's turns, which also relax towards the clips, and moves them only as far as the
//! target's own movement and the time allow.

use std::f32::consts::FRAC_PI_2;

use super::super::turn_share::{Seam, share_of, short_way};
use super::limit::Limit;
use crate::math::affine::{self, Affine};
use crate::math::{Quat, Transform, Vec3, quat, vec3};
use crate::modify::damping::decay;

const MOST_ITERATIONS: usize = 128;
/// These are shares of the chain's length. The end is on the target within this.
const CLOSE: f32 = 2e-5;
/// An end that comes nearer by less than this share of what is left has come as near as it can.
const PROGRESS: f32 = 5e-5;
/// A target that moves so far at once was cut to, and so is the chain.
const CUT: f32 = 0.3;
/// The joints may move the end by so many times what the target has moved, and by so much a second.
const GAIN: f32 = 6.0;
const SPEED: f32 = 12.0;
/// The rate a second at which turns that the target does not need fade.
const RELAXING: f32 = 4.0;
/// The radians a second at which a fence pushes a joint.
const UNFOLDING: f32 = 3.0;
/// Which pose a chain comes to depends on its way there, so a longer run goes in parts of these seconds.
const LONGEST_PART: f32 = 0.022;

const AXES: [Vec3; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Joint {
    /// What the clips give it.
    pub posed: Transform,
    /// What comes after that, and the share of it that shows.
    pub turn: Quat,
    pub shown: Seam,
    /// Scratch: from its turned space to the chain's, and the chain's end in the former.
    frame: Affine<f32>,
    lever: Vec3,
    stop: Option<Vec3>,
    /// A direction in its parent's space, and the least elevation towards that of the chain below it.
    fence: Option<(Vec3, f32)>,
}

impl Joint {
    /// How the end moves with a small turn about `axis`, in the chain's space.
    fn effect(&self, axis: Vec3) -> Vec3 {
        affine::vector(&self.frame, vec3::cross(axis, self.lever))
    }

    fn free_part(&self, limit: &Limit, spin: Vec3) -> Vec3 {
        let spin = limit.allowed(spin);
        self.stop.map_or(spin, |stop| vec3::reject(spin, stop))
    }

    /// The small turn that a `pull` on the end gives it.
    fn spin(&self, limit: &Limit, pull: Vec3) -> Vec3 {
        let pull = [0, 1, 2].map(|axis| vec3::dot(affine::column(&self.frame, axis), pull));
        self.free_part(limit, vec3::cross(self.lever, pull))
    }

    /// From it to the end, in its parent's space.
    fn below(&self) -> Vec3 {
        quat::rotate(quat::mul(self.posed.rotation, self.turn), self.lever)
    }

    /// How far from it the end is, in the chain's space.
    fn arm(&self) -> f32 {
        vec3::length(affine::vector(&self.frame, self.lever))
    }

    fn set_turn(&mut self, limit: &Limit, turn: Quat) {
        self.turn = limit.clamp(self.posed.rotation, short_way(turn));
    }

    fn spin_by(&mut self, limit: &Limit, [x, y, z]: Vec3) {
        self.set_turn(limit, quat::mul(self.turn, [0.5 * x, 0.5 * y, 0.5 * z, 1.0]));
    }
}

/// Points are in the space of the top joint's parent.
pub(super) struct Solver<'a> {
    pub joints: &'a mut [Joint],
    pub limits: &'a [Limit],
    /// The end, in the space of the last joint.
    pub tip: Vec3,
}

/// What a run leaves for the next: the target, and where the clips had the end.
pub(super) type Aim = [Vec3; 2];

impl Solver<'_> {
    /// `last` is the last run's aim, with the seconds since. It gives this run's, unless that went wrong.
    pub fn solve(&mut self, target: Vec3, weight: f32, last: Option<(Aim, f32)>) -> Option<Aim> {
        let Some((mut aim, seconds)) = last.filter(|&(_, seconds)| seconds > LONGEST_PART) else {
            return self.solve_part(target, weight, last);
        };
        let parts = (seconds / LONGEST_PART).ceil();
        let from = aim[0];
        for part in 1..parts as u32 {
            let on_the_way = vec3::lerp(from, target, part as f32 / parts);
            aim = self.solve_part(on_the_way, weight, Some((aim, seconds / parts)))?;
        }
        self.solve_part(target, weight, Some((aim, seconds / parts)))
    }

    fn solve_part(&mut self, target: Vec3, weight: f32, last: Option<(Aim, f32)>) -> Option<Aim> {
        let posed_end = self.posed_end();
        if last.is_none() {
            self.joints.iter_mut().for_each(|joint| joint.turn = quat::IDENTITY);
        }
        self.place();
        let length = self.length();
        // A far target is as good as one that is just as surely out of reach.
        let top = self.joints[0].posed.translation;
        let distance = vec3::length(vec3::sub(target, top));
        let target = vec3::lerp(top, target, (2.0 * length / distance).min(1.0));

        let spans = [posed_end, target].map(|end| vec3::length(vec3::sub(end, top)) / length);
        self.set_fences(spans, last.map_or(f32::INFINITY, |(_, seconds)| UNFOLDING * seconds));

        let mut budget = f32::INFINITY;
        let mut relaxed = 0.0;
        if let Some(([last_target, last_end], seconds)) = last {
            let moved = vec3::length(vec3::sub(target, last_target))
                + vec3::length(vec3::sub(posed_end, last_end));
            let kept = decay(RELAXING * seconds);
            for (joint, limit) in self.joints.iter_mut().zip(self.limits) {
                let before = joint.turn;
                joint.set_turn(limit, share_of(before, kept));
                let change = quat::sub(joint.turn, before);
                relaxed += 2.0 * quat::dot(change, change).sqrt() * joint.arm();
            }
            if moved < CUT * length + SPEED * length * seconds {
                budget = GAIN * moved + SPEED * length * seconds + relaxed;
            }
        }
        if budget > 0.0 {
            self.unstraighten(target, length, budget);
            self.converge(target, length, budget);
        }

        let mut sum = length;
        for joint in &mut *self.joints {
            match last {
                Some((_, seconds)) => _ = joint.shown.follow(joint.turn, weight, seconds),
                None => joint.shown = Seam::new(joint.turn, weight),
            }
            sum += quat::size(joint.turn);
        }
        (sum.is_finite() && length > 0.0).then_some([target, posed_end])
    }

    fn posed_end(&self) -> Vec3 {
        let up = |end, joint: &Joint| affine::point(&joint.posed.to_matrix().rows, end);
        self.joints.iter().rev().fold(self.tip, up)
    }

    /// Works out each joint's frame and lever, and gives the end.
    fn place(&mut self) -> Vec3 {
        let mut end = self.tip;
        for joint in self.joints.iter_mut().rev() {
            let rotation = quat::mul(joint.posed.rotation, joint.turn);
            joint.frame = affine::unscaled(quat::to_rows(rotation), joint.posed.translation);
            joint.lever = vec3::mul(joint.posed.scale, end);
            end = affine::point(&joint.frame, joint.lever);
        }
        let mut above = Transform::IDENTITY.to_matrix().rows;
        for joint in &mut *self.joints {
            joint.frame = affine::mul(&above, &joint.frame);
            let [x, y, z] = joint.posed.scale;
            above = joint.frame.map(|[a, b, c, at]| [a * x, b * y, c * z, at]);
        }
        end
    }

    fn length(&self) -> f32 {
        let bones = self.joints.windows(2).map(|pair| {
            let [from, to] = [0, 1].map(|which| affine::translation(&pair[which].frame));
            vec3::length(vec3::sub(to, from))
        });
        bones.sum::<f32>() + self.joints[self.joints.len() - 1].arm()
    }

    /// Under an uneven scale a chain is longest along one axis of a joint, either way. The way that is against
    /// that joint's own bone is a trap: the chain stays folded short of its reach, since any small turn loses
    /// length. So a fence moves in from there as the target draws off, while the chain still has slack.
    ///
    /// The distances from the top of the `posed` end and the `wanted` one are shares of the length. A fence
    /// pushes by `most` radians.
    fn set_fences(&mut self, [posed, wanted]: [f32; 2], most: f32) {
        for index in 1..self.joints.len() {
            let scale = self.joints[index - 1].posed.scale;
            let is_free = self.limits[index - 1..=index] == [Limit::NONE; 2];
            let joint = &mut self.joints[index];
            let below = joint.below();
            let side = longer_side(scale, joint.posed.translation, vec3::length(below));
            joint.fence = side.filter(|_| is_free && wanted > posed).map(|(side, across)| {
                // It is level with the joint by the time that half of the slack is gone.
                let share = 2.0 * (wanted - posed) / (across - posed).max(CLOSE);
                let least = (share - 1.0).min(0.0) * FRAC_PI_2;
                (side, least.min(elevation(below, side) + most))
            });
        }
    }

    /// Turns each joint that is past its fence back to it, and gives the end.
    fn place_within_fences(&mut self) -> Vec3 {
        let mut end = self.place();
        for index in 1..self.joints.len() {
            let [above, joint] = &mut self.joints[index - 1..=index] else { continue };
            let Some((side, least)) = joint.fence else { continue };
            let below = joint.below();
            let past = least - elevation(below, side);
            if past > 0.0 {
                let axis = vec3::direction(vec3::cross(below, side));
                let turn = quat::from_axis_angle(axis.unwrap_or(vec3::perpendicular(side)), past);
                let turned = quat::mul(turn, quat::mul(joint.posed.rotation, joint.turn));
                joint.turn = short_way(quat::mul(quat::inverse(joint.posed.rotation), turned));
                // The joint above turns the other way, so that the end stays on its line.
                let lever = vec3::add(joint.posed.translation, quat::rotate(turn, below));
                let back = quat::towards(vec3::mul(above.posed.scale, lever), above.lever);
                above.turn = short_way(quat::mul(above.turn, back));
                end = self.place();
            }
        }
        end
    }

    /// No small turn shortens a straight chain, so one whose target is nearer or behind is bent a little.
    fn unstraighten(&mut self, target: Vec3, length: f32, budget: f32) {
        let end = self.place();
        let chord = vec3::sub(end, self.joints[0].posed.translation);
        let line = vec3::unit(chord);
        let excess = (vec3::dot(vec3::sub(end, target), line) / length).min(0.2);
        let straightness = (vec3::length(chord) / length - 0.998) * 500.0;
        if !(excess > CLOSE && straightness > 0.0) {
            return;
        }
        let side = vec3::side_of(vec3::sub(target, end), line, || vec3::perpendicular(line));
        let bend = ((6.0 * excess).sqrt() * straightness.min(1.0)).min(budget / length);
        let each = bend / self.joints.len() as f32;
        for (joint, limit) in self.joints.iter_mut().zip(self.limits).skip(1) {
            let into_joint = affine::inverse(&joint.frame);
            let [line, side] = [line, side].map(|way| affine::vector(&into_joint, way));
            let axis = vec3::direction(vec3::cross(line, side)).unwrap_or_default();
            joint.spin_by(limit, vec3::scale(limit.bend(axis), each));
        }
    }

    fn converge(&mut self, target: Vec3, length: f32, mut budget: f32) {
        let mut last = f32::INFINITY;
        for _ in 0..MOST_ITERATIONS {
            let miss = vec3::sub(target, self.place_within_fences());
            let distance = vec3::length(miss);
            let is_stuck =
                (std::mem::replace(&mut last, distance) - distance).abs() < PROGRESS * distance;
            if distance.is_nan() || distance <= CLOSE * length || is_stuck || budget <= 0.0 {
                return;
            }
            // With less, a chain that cannot reach would zigzag.
            let arms: f32 = self.joints.iter().map(Joint::arm).sum();
            let damping = arms * (0.6 * distance + 1e-4 * length);
            self.joints.iter_mut().for_each(|joint| joint.stop = None);
            let mut pull = self.pull(miss, damping);
            let mut is_any_stopped = false;
            for (joint, limit) in self.joints.iter_mut().zip(self.limits) {
                joint.stop = limit.stop(joint.posed.rotation, joint.turn, joint.spin(limit, pull));
                is_any_stopped |= joint.stop.is_some();
            }
            if is_any_stopped {
                pull = self.pull(miss, damping);
            }

            let moves = self.joints.iter().zip(self.limits);
            let cost: f32 = moves
                .map(|(joint, limit)| vec3::length(joint.spin(limit, pull)) * joint.arm())
                .sum();
            let pull = vec3::scale(pull, (budget / cost).min(1.0));
            for (joint, limit) in self.joints.iter_mut().zip(self.limits) {
                joint.spin_by(limit, joint.spin(limit, pull));
            }
            budget -= cost;
        }
    }

    /// The pull on the end whose turns take it by `miss`, but for the damping.
    fn pull(&self, miss: Vec3, damping: f32) -> Vec3 {
        let mut rows = AXES.map(|axis| vec3::padded(vec3::scale(axis, damping)));
        for (joint, limit) in self.joints.iter().zip(self.limits) {
            for axis in AXES {
                let effect = joint.effect(joint.free_part(limit, axis));
                for (row, own) in rows.iter_mut().zip(effect) {
                    *row = quat::add(*row, vec3::padded(vec3::scale(effect, own)));
                }
            }
        }
        affine::vector(&affine::inverse(&rows), miss)
    }
}

/// The angle of `vector` above the plane whose unit normal is `up`.
fn elevation(vector: Vec3, up: Vec3) -> f32 {
    libm::atan2f(vec3::dot(vector, up), vec3::length(vec3::reject(vector, up)))
}

/// The direction in which `scale` stretches most, on the side of `bone`, and the share of that stretch which
/// it has across. `None` unless a chain that goes on for the length `below` could be trapped on the other side.
fn longer_side(scale: Vec3, bone: Vec3, below: f32) -> Option<(Vec3, f32)> {
    let mut axes = [0, 1, 2];
    axes.sort_unstable_by(|&a, &b| scale[b].abs().total_cmp(&scale[a].abs()));
    let [longest, second, _] = axes;
    let across = (scale[second] / scale[longest]).abs();
    let catching = 1e-3..1.0 - across * across;
    let side = vec3::scale(AXES[longest], 1f32.copysign(bone[longest]));
    catching.contains(&(bone[longest].abs() / below)).then_some((side, across))
}
