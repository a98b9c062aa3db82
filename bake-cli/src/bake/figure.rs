//! Tells from a clip which node carries the figure, where that goes, and whether it falls.

use animbake::Time;
use glam::DVec3;

use super::curves::Sampler;
use super::pose::{self, Pose};
use super::rig::{Rig, SourceRig};
use super::take::Take;
use crate::import::{Clip, Part, Target};

/// A cycle that goes this share of the rig's size travels.
pub const CYCLE_TRAVEL: f32 = 0.05;
/// A figure lies down when it has less than this share of its height.
const LYING: f32 = 0.4;

/// For each node, how many it holds, with itself.
pub fn held(source: &SourceRig) -> Vec<usize> {
    let mut held = vec![1; source.parents.len()];
    for (node, parent) in source.parents.iter().enumerate().rev() {
        parent.iter().for_each(|&parent| held[parent] += held[node]);
    }
    held
}

/// Of the nodes that change place, or else of those that move at all, the one that holds the most.
pub fn carrier(source: &SourceRig, clip: &Clip) -> Option<usize> {
    let held = held(source);
    let moving = clip.curves.iter().filter_map(|curve| match curve.target {
        Target::Node { node, part } if curve.moves => Some((part == Part::Translation, node)),
        _ => None,
    });
    moving.max_by_key(|&(changes_place, node)| (changes_place, held[node])).map(|(_, node)| node)
}

/// The node of the baked rig that takes the figure over the ground, if any does.
///
/// A root may only tremble while the hips walk away, and a limb that reaches out carries nothing.
pub fn traveller(rig: &Rig, take: &Take) -> Option<usize> {
    let held = held(&rig.source);
    let least = held[carrier(&rig.source, &take.clip)?].div_ceil(2);
    let mut bodies: Vec<usize> =
        (0..rig.kept.len()).filter(|&node| held[rig.kept[node]] >= least).collect();
    bodies.sort_by_key(|&node| std::cmp::Reverse(held[rig.kept[node]]));
    let mut sampler = Sampler::new(rig, &take.clip);
    let poses = [0, 1, 2, 3, 4].map(|quarter| {
        let mut matrices = Vec::new();
        let time = take.start + Time::from_ticks(take.length.ticks() * quarter / 4);
        pose::to_model(sampler.at(time), &rig.source.parents, &mut matrices);
        matrices
    });
    let reach = |node: usize| {
        let [x, _, z] = poses[0][rig.kept[node]].translation();
        let places = poses.iter().map(|pose| pose[rig.kept[node]].translation());
        places.map(|[to_x, _, to_z]| libm::hypotf(to_x - x, to_z - z)).fold(0.0, f32::max)
    };
    let farthest = bodies.iter().map(|&node| reach(node)).fold(0.0, f32::max);
    bodies.into_iter().find(|&node| reach(node) > 0.5 * farthest)
}

/// From where a node of the baked rig starts to where it ends, over the ground.
pub fn way(rig: &Rig, take: &Take, node: usize) -> DVec3 {
    way_until(rig, take, node, take.length)
}

fn way_until(rig: &Rig, take: &Take, node: usize, time: Time) -> DVec3 {
    let mut sampler = Sampler::new(rig, &take.clip);
    let [first, last] = [take.start, take.start + time].map(|time| {
        pose::model_affine(sampler.at(time), &rig.source.parents, Some(rig.kept[node])).translation
    });
    (last - first).with_y(0.0)
}

/// The length of [`way`], as a share of the rig's size.
pub fn travel(rig: &Rig, take: &Take, node: usize) -> f32 {
    way(rig, take, node).length() as f32 / rig.stored.size
}

/// The farthest that a node gets from its start, as a share of the rig's size.
pub fn reach(rig: &Rig, take: &Take, node: usize) -> f32 {
    let at =
        |eighth| way_until(rig, take, node, Time::from_ticks(take.length.ticks() * eighth / 8));
    (1..=8).map(|eighth| at(eighth).length() as f32).fold(0.0, f32::max) / rig.stored.size
}

/// Whether the clip swings jointed limbs below a node of the baked rig, as no mere vehicle does.
pub fn has_limbs(rig: &Rig, clip: &Clip, body: usize) -> bool {
    let parents = &rig.source.parents;
    let body = rig.kept[body];
    let mut moves = vec![false; parents.len()];
    for curve in clip.curves.iter().filter(|curve| curve.moves) {
        if let Target::Node { node, .. } = curve.target {
            moves[node] = true;
        }
    }
    let is_skinned = !rig.stored.skins.is_empty();
    let is_jointed = |node: usize| parents[node].is_some_and(|above| above != body && moves[above]);
    rig.source.below(body).any(|node| moves[node] && (is_skinned || is_jointed(node)))
}

/// Tells a figure that lies down from one that is on its feet.
pub struct Stature<'a> {
    source: &'a SourceRig,
    /// The nodes that the clip turns. Roots, meshes and targets may stay where they were.
    joints: Vec<usize>,
    standing: f32,
}

impl<'a> Stature<'a> {
    pub fn new(rig: &'a Rig, clip: &Clip) -> Self {
        let mut turns = vec![false; rig.source.parents.len()];
        for curve in clip.curves.iter().filter(|curve| curve.moves) {
            if let Target::Node { node, part: Part::Rotation } = curve.target {
                turns[node] = true;
            }
        }
        for (node, parent) in rig.source.parents.iter().enumerate() {
            turns[node] |= parent.is_some_and(|parent| turns[parent]);
        }
        let joints = (0..turns.len()).filter(|&node| turns[node]).collect();
        let mut stature = Self { source: &rig.source, joints, standing: 0.0 };
        let standing = stature.height(&rig.source.rest);
        // One limb alone tells nothing of the figure.
        if 2 * stature.joints.len() > turns.len() && standing > 0.05 * rig.stored.size {
            stature.standing = standing;
        }
        stature
    }

    pub fn lies(&self, pose: &Pose) -> bool {
        self.height(pose) < LYING * self.standing
    }

    /// How far a joint is above or below the joints' middle, on average.
    fn height(&self, pose: &Pose) -> f32 {
        let mut matrices = Vec::new();
        pose::to_model(pose, &self.source.parents, &mut matrices);
        let heights = self.joints.iter().map(|&node| matrices[node].translation()[1]);
        let count = self.joints.len().max(1) as f32;
        let middle = heights.clone().sum::<f32>() / count;
        heights.map(|height| (height - middle).abs()).sum::<f32>() / count
    }
}

pub fn ends_lying(rig: &Rig, take: &Take) -> bool {
    Stature::new(rig, &take.clip).lies(Sampler::new(rig, &take.clip).at(take.start + take.length))
}
