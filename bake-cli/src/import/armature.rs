//! Brings a clip file's curves into the rig's units and axes, where their armatures differ.
//!
//! Mixamo through Blender gives an armature of scale 0.01 that is turned 90° about X, with bones in
//! centimetres. Its keys mean nothing under an armature in metres until they are converted.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::space::{Space, affine, model_matrices};
use super::{Clip, Node, Part, Scene, Target};

/// Rewrites the curves and the rest pose of `other`. `bound` has the rig's node for each of its own.
///
/// It returns false if an armature is mirrored or unevenly scaled against the rig's, which no
/// conversion of each key can make up for.
pub fn match_rig(rig: &Scene, other: &mut Scene, bound: &[Option<usize>]) -> bool {
    let spaces = Pair::new(rig, other, bound).spaces();
    for (node, (above, own)) in other.nodes.iter_mut().zip(&spaces) {
        node.rest = above.convert_transform(own, node.rest);
    }
    for curve in other.clips.iter_mut().flat_map(|clip| &mut clip.curves) {
        if let Target::Node { node, .. } = curve.target {
            let (above, own) = &spaces[node];
            above.convert_curve(own, curve);
        }
    }
    spaces.iter().all(|(above, _)| above.is_even())
}

/// The rig and a clip file, side by side. Lists have an entry for each node of the clip file.
struct Pair<'a> {
    rig: &'a [Node],
    nodes: &'a [Node],
    bound: &'a [Option<usize>],
    rig_models: Vec<DAffine3>,
    models: Vec<DAffine3>,
    /// The bound children.
    children: Vec<Vec<usize>>,
    /// Whether the node lies above the skeleton.
    is_armature: Vec<bool>,
    /// The first key of each node that has a curve for that part.
    first_keys: BTreeMap<(usize, Part), [f32; 4]>,
}

impl<'a> Pair<'a> {
    fn new(rig: &'a Scene, other: &'a Scene, bound: &'a [Option<usize>]) -> Self {
        let mut children = vec![Vec::new(); bound.len()];
        for (node, each) in
            other.nodes.iter().enumerate().filter(|(node, _)| bound[*node].is_some())
        {
            if let Some(parent) = each.parent {
                children[parent].push(node);
            }
        }
        let mut pair = Self {
            rig: &rig.nodes,
            nodes: &other.nodes,
            bound,
            rig_models: model_matrices(&rig.nodes),
            models: model_matrices(&other.nodes),
            children,
            is_armature: Vec::new(),
            first_keys: first_keys(&other.clips),
        };
        pair.find_armatures(rig, other);
        pair
    }

    /// A bone may rest in mid-stride, so only an armature's rest pose tells of the file's space.
    fn find_armatures(&mut self, rig: &Scene, other: &Scene) {
        let (rig_joints, joints) = (joints(rig), joints(other));
        let is_joint =
            |node: usize| joints[node] || self.bound[node].is_some_and(|own| rig_joints[own]);
        let mut holds_joints = vec![false; self.nodes.len()];
        for (node, each) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = each.parent {
                holds_joints[parent] |= holds_joints[node] || is_joint(node);
            }
        }
        let mut is_armature = Vec::new();
        for (node, each) in self.nodes.iter().enumerate() {
            let looks_like_one = self.bound[node].is_none()
                || !is_joint(node)
                    && (holds_joints[node] || !self.is_keyed(node) || self.explains_children(node));
            is_armature
                .push(each.parent.is_none_or(|parent| is_armature[parent]) && looks_like_one);
        }
        self.is_armature = is_armature;
    }

    fn is_keyed(&self, node: usize) -> bool {
        Part::ALL.iter().any(|&part| self.first_keys.contains_key(&(node, part)))
    }

    /// Whether the node's own scale or turn is why its children rest elsewhere than the rig's do.
    fn explains_children(&self, node: usize) -> bool {
        let own_parent = self.bound[node].and_then(|own| self.rig[own].parent);
        if self.between(own_parent, self.nodes[node].parent).without_offset() != Space::SAME {
            return false;
        }
        let space = self.between(self.bound[node], Some(node));
        let rescales = (space.scale() - 1.0).abs() > 0.5 && !self.children[node].is_empty();
        rescales || self.fits_better(&self.children[node], &space.without_offset(), &Space::SAME)
    }

    /// From the space of the clip file's `node` to that of the rig's `own`, both at rest.
    fn between(&self, own: Option<usize>, node: Option<usize>) -> Space {
        let rig_model = own.map_or(DAffine3::IDENTITY, |own| self.rig_models[own]);
        Space::new(rig_model.inverse() * node.map_or(DAffine3::IDENTITY, |node| self.models[node]))
    }

    /// Where a bound node rests under its parent: in the clip file, then in the rig.
    fn rest_places(&self, node: usize) -> [DVec3; 2] {
        let own = &self.rig[self.bound[node].unwrap_or_default()];
        [&self.nodes[node], own].map(|node| affine(node.rest).translation)
    }

    /// Whether `a` brings the rest places of `nodes` clearly nearer to the rig's than `b` does.
    fn fits_better(&self, nodes: &[usize], a: &Space, b: &Space) -> bool {
        let miss = |space: &Space| -> f64 {
            let places = nodes.iter().map(|&node| self.rest_places(node));
            places.map(|[place, wanted]| space.point(place).distance(wanted)).sum()
        };
        miss(a) < 0.5 * miss(b)
    }

    fn is_under_armature(&self, node: usize) -> bool {
        self.nodes[node].parent.is_none_or(|parent| self.is_armature[parent])
    }

    /// The space that a bound node under an armature is placed in.
    fn above(&self, node: usize, own: usize) -> Space {
        let parent = self.nodes[node].parent;
        let space = self.between(self.rig[own].parent, parent);
        // A figure that was only moved aside in its scene plays where the rig stands.
        let is_aside = space.without_offset() == Space::SAME
            && !self.fits_better(&[node], &space, &Space::SAME);
        // An armature's own keys put it in its place.
        let mut ancestors = std::iter::successors(parent, |&above| self.nodes[above].parent);
        let moves_itself = space != space.without_offset()
            && ancestors.any(|above| {
                self.bound[above].is_some()
                    && self.first_keys.contains_key(&(above, Part::Translation))
            });
        if is_aside || moves_itself { space.without_offset() } else { space }
    }

    /// Whether the bones are in the rig's units already, so that the armature is only drawn larger.
    fn has_same_units(&self) -> bool {
        let bones =
            (0..self.nodes.len()).filter(|&n| self.bound[n].is_some() && !self.is_armature[n]);
        let (tops, lower): (Vec<usize>, Vec<usize>) =
            bones.partition(|&node| self.is_under_armature(node));
        let length = |side: usize| -> f64 {
            lower.iter().map(|&n| self.rest_places(n)[side].length()).sum()
        };
        let is_unscaled = |&node: &usize| {
            let ([rest, wanted], own) =
                (self.rest_places(node), self.bound[node].unwrap_or_default());
            let key = self.first_keys.get(&(node, Part::Translation));
            let place = key.map_or(rest, |&[x, y, z, _]| DVec3::new(x.into(), y.into(), z.into()));
            let miss = |scale: f64| (scale * place.length() - wanted.length()).abs();
            miss(1.0) <= miss(self.above(node, own).scale()) || wanted == DVec3::ZERO
        };
        (length(0) - length(1)).abs() < 0.01 * length(1) && tops.iter().all(is_unscaled)
    }

    /// For each node, how the space that it is placed in changes, and how its own does.
    fn spaces(&self) -> Vec<(Space, Space)> {
        let same_units = self.has_same_units();
        let in_units = |space: Space| if same_units { space.without_scale() } else { space };
        let mut spaces: Vec<(Space, Space)> = Vec::new();
        for (node, each) in self.nodes.iter().enumerate() {
            let inherited = each.parent.map_or(Space::SAME, |parent| spaces[parent].1);
            spaces.push(match self.bound[node] {
                Some(own) if self.is_under_armature(node) => {
                    let above = in_units(self.above(node, own));
                    let at_rest = in_units(self.between(Some(own), Some(node)).without_offset());
                    match self.is_armature[node] {
                        true => (above, at_rest),
                        false => (above, self.of_bones(node, &above, &at_rest)),
                    }
                }
                _ => (inherited, inherited),
            });
        }
        spaces
    }

    /// How the spaces of a topmost bone and all below it change.
    fn of_bones(&self, top: usize, above: &Space, at_rest: &Space) -> Space {
        if above.without_offset() == Space::SAME {
            return Space::SAME;
        }
        // Most exporters turn only the topmost bone with the armature. Some turn every bone's axes.
        let turned = above.with_scale(at_rest.scale());
        let unturned = Space::SAME.with_scale(at_rest.scale());
        let is_below = |node: &usize| self.nodes[*node].parent >= Some(top);
        let below = (top + 1..self.nodes.len()).take_while(is_below);
        let below: Vec<usize> = below.filter(|&node| self.bound[node].is_some()).collect();
        if self.fits_better(&below, &turned, &unturned) { turned } else { unturned }
    }
}

fn joints(scene: &Scene) -> Vec<bool> {
    let mut joints = vec![false; scene.nodes.len()];
    for &joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
        joints[joint as usize] = true;
    }
    joints
}

fn first_keys(clips: &[Clip]) -> BTreeMap<(usize, Part), [f32; 4]> {
    let curves = clips.iter().rev().flat_map(|clip| &clip.curves);
    curves
        .filter_map(|curve| match curve.target {
            Target::Node { node, part } => Some(((node, part), curve.value(0))),
            _ => None,
        })
        .collect()
}
