//! Makes a clip's mirror image: each node takes the reflection of its twin's curves.
//!
//! Reflecting is linear in each key, so times and interpolation stay as they are.

use std::sync::Arc;

use animbake::retargeting::{Body, BodyPart, DMat3, DQuat, DVec3, Local, Placed};
use animbake::retargeting::{arc, nearest_axis, with_sides_exchanged};
use animbake::write::Mark;
use glam::DVec4;

use super::{sampling, twins};
use crate::import::{Clip, Curve, Interpolation, Node, Part, Target};

/// A reflection in x is this half turn, with the sign of every coordinate changed.
const HALF_TURN: DQuat = DQuat::half_turn(DVec3::X);

pub struct Mirror {
    /// `None` for a node that has no twin and is off the middle. It keeps its curves.
    twins: Vec<Option<usize>>,
    /// For each node, how its twin's local transform becomes its own.
    reflections: Vec<Reflection>,
    rest: Vec<Local>,
    names: Vec<String>,
}

#[derive(Clone, Copy)]
struct Reflection {
    /// What a translation is multiplied by, after `before` has turned it.
    ratio: f64,
    offset: DVec3,
    before: DQuat,
    after: DQuat,
    scale: DMat3,
}

impl Mirror {
    pub fn new(body: &Body) -> Self {
        let (skeleton, middle) = (&body.skeleton, twins::middle(body));
        let twins = twins::find(body, middle);
        let turns = turns(body, &twins);
        // The turn from the twin's axes to the node's own, for vectors of opposite sign.
        let axes = |node: usize| {
            let twin = twins[node].unwrap_or(node);
            body.placed[node].rotation.conjugate() * turns[node] * body.placed[twin].rotation
        };
        let unit = |placed: &Placed| libm::cbrt(placed.matrix.matrix3.determinant());
        let reflection = |node: usize| {
            let twin = twins[node].unwrap_or(node);
            let (mut above, mut ratio, mut offset) =
                (body.facing * HALF_TURN * body.facing.conjugate(), 1.0, DVec3::ZERO);
            match skeleton.parents[node].zip(skeleton.parents[twin]) {
                Some((parent, its_twin)) => {
                    above = axes(parent);
                    ratio = unit(&body.placed[its_twin]) / unit(&body.placed[parent]);
                }
                None => offset = body.facing * DVec3::X * 2.0 * middle,
            }
            let (own, other) = (&skeleton.rest[node], &skeleton.rest[twin]);
            // A scale follows its axis, as a factor on the rest pose's.
            let shares =
                DMat3::from_quat(axes(node)).0.map(|axis| axis.zip_with(axis, |a, b| a * b));
            let others = other.scale.to_array();
            let scale = [0, 1, 2].map(|i| shares[i].zip_with(own.scale, |a, b| a * b) / others[i]);
            Reflection {
                ratio: -(if ratio.is_normal() { ratio } else { 1.0 }),
                offset,
                before: above,
                after: other.flip() * axes(node).conjugate() * own.flip().conjugate(),
                scale: DMat3(if scale.iter().all(|axis| axis.is_finite()) {
                    scale
                } else {
                    shares
                }),
            }
        };
        let reflections = skeleton.nodes().map(reflection).collect();
        Self { reflections, twins, rest: skeleton.rest.clone(), names: skeleton.names.clone() }
    }

    /// `name`, or its twin's if it is a node's; otherwise with its words for left and right exchanged.
    pub fn name(&self, name: &str) -> String {
        match self.names.iter().position(|known| known == name) {
            Some(node) => self.names[self.twins[node].unwrap_or(node)].clone(),
            None => with_sides_exchanged(name),
        }
    }

    /// The nodes that move in `clip`, and that have no twin to take their motion.
    pub fn unmirrored<'a>(&'a self, clip: &'a Clip) -> Vec<&'a str> {
        let moving = sampling::node_curves(clip).filter(|(_, curve)| curve.moves);
        let mut nodes: Vec<usize> = moving.map(|(node, _)| node).collect();
        nodes.dedup();
        nodes.retain(|&node| self.twins[node].is_none());
        nodes.into_iter().map(|node| &*self.names[node]).collect()
    }

    pub fn clip(&self, clip: &Clip, nodes: &[Node]) -> Clip {
        let mut curves: Vec<Curve> = clip.curves.iter().map(|c| self.curve(c, nodes)).collect();
        // A twin that has no curve is at rest, and its rest pose may not be this node's reflection.
        let mut is_keyed = vec![[false; 3]; nodes.len()];
        for curve in &curves {
            if let Target::Node { node, part } = curve.target {
                is_keyed[node][part as usize] = true;
            }
        }
        for (node, twin) in self.twins.iter().enumerate().filter_map(|(n, t)| Some((n, (*t)?))) {
            for part in Part::ALL.into_iter().filter(|&part| !is_keyed[node][part as usize]) {
                let value =
                    self.reflections[node].apply(part, value_of(&self.rest[twin], part), false);
                let rest = value_of(&self.rest[node], part);
                let sign = if part == Part::Rotation { value.dot(rest).signum() } else { 1.0 };
                if (value * sign).distance(rest) > 1e-5 * rest.length().max(1e-3) {
                    let numbers = value.as_vec4().to_array()[..part.components()].to_vec();
                    let times = Arc::new(vec![clip.first_key]);
                    curves.push(Curve::linear(Target::Node { node, part }, times, numbers));
                }
            }
        }
        curves.sort_by_key(|curve| curve.target);
        curves.dedup_by_key(|curve| curve.target);

        let mark = |mark: &Mark| Mark {
            name: self.name(&mark.name),
            payload: self.name(&mark.payload),
            ..*mark
        };
        let mut marks = clip.marks.clone();
        marks.events.iter_mut().chain(&mut marks.sync).for_each(|each| *each = mark(each));
        Clip { name: clip.name.clone(), curves, marks, numbered_name: None, ..*clip }
    }

    fn curve(&self, curve: &Curve, nodes: &[Node]) -> Curve {
        match curve.target {
            Target::Node { node, part } => {
                let Some(twin) = self.twins[node] else { return curve.clone() };
                let is_cubic = curve.interpolation == Interpolation::Cubic;
                let elements = curve.times.len() * if is_cubic { 3 } else { 1 };
                let numbers = (0..elements).flat_map(|index| {
                    let value = DVec4::from(curve.element(index).map(f64::from));
                    let value =
                        self.reflections[twin].apply(part, value, is_cubic && index % 3 != 1);
                    value.as_vec4().to_array().into_iter().take(part.components())
                });
                Curve {
                    target: Target::Node { node: twin, part },
                    numbers: Arc::new(numbers.collect()),
                    stride: part.components(),
                    offset: 0,
                    ..curve.clone()
                }
            }
            Target::Weight { node, morph } => {
                let name = &nodes[node].morph_names[morph];
                let wanted = with_sides_exchanged(name);
                let find = |node: usize| {
                    let morph =
                        nodes[node].morph_names.iter().position(|known| *known == wanted)?;
                    Some(Target::Weight { node, morph })
                };
                let target = self.twins[node].and_then(find).or_else(|| find(node));
                Curve { target: target.unwrap_or(curve.target), ..curve.clone() }
            }
            Target::Named { .. } => curve.clone(),
        }
    }
}

impl Reflection {
    fn apply(&self, part: Part, value: DVec4, is_tangent: bool) -> DVec4 {
        let offset = if is_tangent { DVec3::ZERO } else { self.offset };
        let xyz = DVec3::new(value.x, value.y, value.z);
        match part {
            Part::Translation => padded(self.before * xyz * self.ratio + offset),
            Part::Rotation => {
                (self.before * DQuat { xyz, w: value.w } * self.after).to_array().into()
            }
            Part::Scale => padded(self.scale * xyz),
        }
    }
}

fn value_of(local: &Local, part: Part) -> DVec4 {
    match part {
        Part::Translation => padded(local.translation),
        Part::Rotation => local.rotation.to_array().into(),
        Part::Scale => padded(local.scale),
    }
}

fn padded(DVec3 { x, y, z }: DVec3) -> DVec4 {
    DVec4::new(x, y, z, 0.0)
}

/// For each node, the turn that takes its twin's bone, negated, to its own in the reference pose.
///
/// It is [`HALF_TURN`] in a symmetrical pose. In another, it keeps each bone's skin on its bone.
fn turns(body: &Body, twins: &[Option<usize>]) -> Vec<DQuat> {
    let skeleton = &body.skeleton;
    let mut turns = vec![HALF_TURN; twins.len()];
    let least = 0.01 * skeleton.size();
    let is_lopsided = body.humanoid.joints().any(|joint| {
        let apart = body.vector(joint.node, twins[joint.node].unwrap_or(joint.node));
        apart.with_x(0.0).length() > least
    });
    for node in skeleton.nodes() {
        let Some(twin) = twins[node].filter(|&twin| twin >= node) else { continue };
        let mut turn = skeleton.parents[node].map_or(HALF_TURN, |parent| turns[parent]);
        let mut bones = skeleton.children[node].iter().filter_map(|&child| {
            Some([body.vector(node, child), body.vector(twin, twins[child]?)])
        });
        if twin == node {
            // A trunk's plane lies between its limbs. Controls at the root may rest anywhere.
            let is_in_body = body
                .humanoid
                .joints()
                .any(|joint| joint.node == node && joint.part != BodyPart::Root);
            let across =
                bones.map(|[own, other]| own - other).find(|across| across.length() > least);
            if let Some(across) = across.filter(|_| is_in_body) {
                turn = DQuat::half_turn(across.normalize_or_zero());
            } else if let Some(own) = about_own_axis(body, node, turn).filter(|_| is_in_body) {
                let is_off =
                    |turn: DQuat| body.tip(node).is_some_and(|tip| tip.dot(turn.xyz).abs() > least);
                if is_lopsided || is_off(turn) && !is_off(own) {
                    turn = own;
                }
            }
        } else if let Some([own, other]) = bones.find(|[own, _]| own.length() > least) {
            turn = arc(turn * -other, own) * turn;
        }
        (turns[twin], turns[node]) = (turn.conjugate(), turn);
    }
    turns
}

/// A head that rests tilted has no limbs to show its plane. If its parent's plane is square to one of
/// the parent's axes, as in most rigs, its own is square to the nearest of its own.
fn about_own_axis(body: &Body, node: usize, of_parent: DQuat) -> Option<DQuat> {
    let across = of_parent.xyz;
    let nearest = |node: usize| nearest_axis(across, DMat3::from_quat(body.placed[node].rotation));
    let is_square = nearest(body.skeleton.parents[node]?).dot(across) > 0.9999;
    is_square.then(|| DQuat::half_turn(nearest(node)))
}
