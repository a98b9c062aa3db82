//! Finds the way that a figure faces as it sets off.
//!
//! Hips swing by a quarter of a radian with each step, so one frame does not tell. The way that the
//! figure travels does, once the hips have said whether that is forwards, backwards or sideways.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use animbake::{Time, secs};
use glam::DVec3;

use super::curves::Sampler;
use super::figure::CYCLE_TRAVEL;
use super::pose::{self, Pose};
use super::rig::{Rig, SourceRig};
use super::take::Take;
use crate::import::decompose;

/// So many poses are taken from a stretch of a clip.
const POSES: i64 = 24;
/// In radians. Hips that keep to one heading stay this near to it.
const SWING: f64 = 0.4;
/// A straight path keeps this near to its chord, as a share of that and the rig's size together.
const SWAY: f64 = 0.03;
/// In seconds. A shorter stretch of a clip would not hold a stride.
const STRIDE: f64 = 0.8;

/// Angles are in radians about +Y, from how the rig rests.
#[derive(Clone, Copy)]
pub struct Heading {
    pub angle: f64,
    /// Whether the whole figure sets off facing another way. A fighter or a strafe turns only its hips.
    pub faces_away: bool,
}

impl Heading {
    /// `body` is the node of the source that carries the figure.
    pub fn of(rig: &Rig, take: &Take, body: usize) -> Self {
        let halves = |length: &Time| Some(Time::from_ticks(length.ticks() / 2));
        let mut lengths = std::iter::successors(Some(take.length), halves)
            .take_while(|&length| length == take.length || length > secs(STRIDE))
            .take(8);
        let straight = lengths.find_map(|length| of_straight_stretch(rig, take, body, length));
        straight.unwrap_or_else(|| Self::at_first_frame(rig, take, body))
    }

    pub fn at_first_frame(rig: &Rig, take: &Take, body: usize) -> Self {
        let mut sampler = Sampler::new(rig, &take.clip);
        let pose = sampler.at(take.start);
        let [hips, head] = [body, top(&rig.source, body)].map(|node| yaw(&rig.source, pose, node));
        Self::new(hips, head)
    }

    fn new(angle: f64, head: f64) -> Self {
        let is_turned = angle.abs() > SWING && head.abs() > SWING;
        Self { angle, faces_away: is_turned && wrapped(angle - head).abs() < FRAC_PI_2 }
    }
}

/// `None` unless the figure travels straight, facing one way, for the first `length` of the take.
fn of_straight_stretch(rig: &Rig, take: &Take, body: usize, length: Time) -> Option<Heading> {
    let source = &rig.source;
    let head = top(source, body);
    let mut sampler = Sampler::new(rig, &take.clip);
    let (mut places, mut hips, mut heads) = (Vec::new(), Vec::new(), Vec::new());
    for step in 0..=POSES {
        let pose = sampler.at(take.start + Time::from_ticks(length.ticks() / POSES * step));
        places.push(pose::model_affine(pose, &source.parents, Some(body)).translation.with_y(0.0));
        hips.push(yaw(source, pose, body));
        heads.push(yaw(source, pose, head));
    }

    let (chord, size) = (places[places.len() - 1] - places[0], f64::from(rig.stored.size));
    let facing = mean(&hips);
    let is_on_chord = |place: &DVec3| {
        (*place - places[0]).reject_from(chord).length() < SWAY * (chord.length() + size)
    };
    let is_straight = chord.length() > f64::from(CYCLE_TRAVEL) * size
        && places.iter().all(is_on_chord)
        && hips.iter().all(|angle| wrapped(angle - facing).abs() < SWING);
    let aside = libm::atan2(chord.x, chord.z) - facing;
    let askew = aside - (aside / FRAC_PI_2).round() * FRAC_PI_2;
    let angle = if askew.abs() < SWING { wrapped(facing + askew) } else { facing };
    is_straight.then(|| Heading::new(angle, mean(&heads)))
}

/// Of the nodes that `body` holds, the one that rests highest.
fn top(source: &SourceRig, body: usize) -> usize {
    let mut matrices = Vec::new();
    pose::to_model(&source.rest, &source.parents, &mut matrices);
    let height = |node: &usize| matrices[*node].translation()[1];
    source.below(body).max_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(body)
}

fn yaw(source: &SourceRig, pose: &Pose, node: usize) -> f64 {
    let model = |pose| pose::model_affine(pose, &source.parents, Some(node));
    let facing = |pose| pose::quaternion(decompose(model(pose)).rotation);
    let turn = facing(&source.rest) * facing(pose).inverse();
    -2.0 * libm::atan2(turn.y * turn.w.signum(), turn.w.abs())
}

fn mean(angles: &[f64]) -> f64 {
    let offsets: f64 = angles.iter().map(|angle| wrapped(angle - angles[0])).sum();
    wrapped(angles[0] + offsets / angles.len() as f64)
}

/// From -π to π.
fn wrapped(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}
