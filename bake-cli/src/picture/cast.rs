//! Guesses from a rig's shape which nodes make up the body, and which would only clutter it.

use std::collections::BTreeSet;

use animbake::{Clip, Rig};
use glam::Vec3;

use super::body::Body;
use super::bounds::Bounds;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Hidden,
    /// A joint of a character's body.
    Bone,
    /// A root on the floor, an IK control, or a fixed part of an object.
    Helper,
    /// A node that moves and is in no skeleton.
    Object,
}

/// Its lists hold one item a node.
pub struct Cast {
    pub roles: Vec<Role>,
    /// The nearest ancestor that is not hidden.
    pub above: Vec<Option<usize>>,
    pub is_leaf: Vec<bool>,
    /// Whether anything branches.
    pub has_limbs: bool,
    /// The diagonal of all that is not hidden, at rest.
    pub size: f32,
}

impl Cast {
    /// `origins` are the nodes' places at rest.
    pub fn new(rig: &Rig, body: &Body, origins: &[Vec3], clips: &[&Clip]) -> Self {
        let roles = first_roles(rig, body, clips);
        let shown = || (0..roles.len()).filter(|&node| roles[node] != Role::Hidden);
        let mut above: Vec<Option<usize>> = Vec::new();
        for node in 0..roles.len() {
            let nearest = |p: usize| if roles[p] == Role::Hidden { above[p] } else { Some(p) };
            above.push(rig.parent(node).and_then(nearest));
        }
        let mut is_leaf = vec![true; roles.len()];
        shown().filter_map(|node| above[node]).for_each(|parent| is_leaf[parent] = false);
        let has_limbs =
            shown().filter(|&node| roles[node] == Role::Bone && is_leaf[node]).count() > 1;
        let bounds = Bounds::of(shown().map(|node| origins[node]));
        let size = Some(bounds.size().length()).filter(|&size| size > 1e-3).unwrap_or(rig.size());

        let mut cast = Self { roles, above, is_leaf, has_limbs, size };
        if has_limbs {
            let low = bounds.low.y + (0.1 * size).min(0.25 * bounds.size().y);
            cast.find_helpers(|node| origins[node].y < low);
        }
        cast
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |&node| self.roles[node] == role)
    }

    /// Roots on the floor are helpers. So is any tree under them that is small beside the largest.
    fn find_helpers(&mut self, on_floor: impl Fn(usize) -> bool) {
        let joints: Vec<usize> = self.with_role(Role::Bone).collect();
        let (mut tree_of, mut sizes) = (vec![None; self.roles.len()], vec![0; self.roles.len()]);
        for &joint in &joints {
            let own = (self.is_leaf[joint] || !on_floor(joint)).then_some(joint);
            tree_of[joint] = self.above[joint].and_then(|parent| tree_of[parent]).or(own);
            tree_of[joint].into_iter().for_each(|tree| sizes[tree] += 1);
        }
        let largest = sizes.iter().copied().max().unwrap_or(0);
        for joint in joints {
            if tree_of[joint].is_none_or(|tree| 3 * sizes[tree] < largest) {
                self.roles[joint] = Role::Helper;
            }
        }
    }
}

/// The skins' joints. A capture has no skin, and then all that hangs from its hips is its body.
fn joints(rig: &Rig, body: &Body) -> Vec<usize> {
    if rig.joint_count() > 0 {
        return (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)).collect();
    }
    let Some(hips) = body.hips else { return Vec::new() };
    let below = (hips + 1..rig.node_count()).take_while(|&node| rig.parent(node) >= Some(hips));
    [hips].into_iter().chain(below).collect()
}

/// Joints are bones, and other nodes are shown if they move.
fn first_roles(rig: &Rig, body: &Body, clips: &[&Clip]) -> Vec<Role> {
    let mut moving = BTreeSet::new();
    for clip in clips {
        let rig = clip.rig();
        let animated = (0..rig.node_count()).filter(|&node| clip.animates(node).contains(&true));
        moving.extend(animated.map(|node| rig.name(node).to_owned()));
    }
    let mut roles = vec![Role::Hidden; rig.node_count()];
    let mut in_skeleton = vec![false; rig.node_count()];
    for joint in joints(rig, body) {
        (roles[joint], in_skeleton[joint]) = (Role::Bone, true);
    }
    let children = || (0..rig.node_count()).filter_map(|node| Some((node, rig.parent(node)?)));
    children().rev().for_each(|(node, parent)| in_skeleton[parent] |= in_skeleton[node]);
    // With nothing else to show, show everything.
    let show_all = moving.is_empty() && rig.joint_count() == 0;
    let mut under_joint = vec![false; rig.node_count()];
    for node in 0..rig.node_count() {
        let parent_role = rig.parent(node).map_or(Role::Hidden, |parent| roles[parent]);
        under_joint[node] =
            parent_role == Role::Bone || rig.parent(node).is_some_and(|p| under_joint[p]);
        if in_skeleton[node] || under_joint[node] {
            continue;
        }
        if show_all || moving.contains(rig.name(node)) {
            roles[node] = Role::Object;
        } else if parent_role != Role::Hidden {
            roles[node] = Role::Helper;
        }
    }
    roles
}
