//! Draws each character as it is drawn in this frame.

use animbake::{FootPlacement, IkChain, IkGoal, Modifier, SpringChain};
use bevy::color::palettes::basic::{AQUA, BLUE, FUCHSIA, LIME, RED, WHITE, YELLOW};
use bevy::color::palettes::css::ORANGE;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::AnimbakeGizmos;
use crate::control::components::Modifiers;
use crate::convert::{affine, runtime_transform};
use crate::scene::Bound;
use crate::step::interpolation::Poses;

/// The radius of a mark, as a share of its rig's size.
const MARK: f32 = 0.03;

type Character = (
    Poses,
    Option<&'static Bound>,
    &'static Transform,
    &'static GlobalTransform,
    Option<&'static ChildOf>,
    Option<&'static Modifiers>,
);

pub(super) fn characters(
    mut gizmos: Gizmos<AnimbakeGizmos>,
    characters: Query<Character>,
    places: Query<&GlobalTransform>,
    mut spare: Local<Option<animbake::Pose>>,
) {
    if !gizmos.config.enabled {
        return;
    }
    let switches = gizmos.config_ext;
    for (poses, bound, transform, place, child_of, modifiers) in &characters {
        let scene = bound.map_or(Transform::IDENTITY, |bound| bound.root_transform);
        let model = place.affine() * scene.compute_affine();
        if let Some(bound) = bound.filter(|_| switches.bounds) {
            let [min, max] = [bound.bounds.min, bound.bounds.max].map(Vec3::from);
            let unit_cube = Transform::from_translation(min.midpoint(max)).with_scale(max - min);
            gizmos.cube(model * unit_cube.compute_affine(), BLUE);
        }
        if poses.stepped.is_culled() {
            continue;
        }
        let pose = poses.whole(&mut spare);
        let parent = child_of.and_then(|own| places.get(own.parent()).ok());
        let mut pen = Pen {
            gizmos: &mut gizmos,
            pose,
            model,
            parent: parent.map_or(Affine3A::IDENTITY, GlobalTransform::affine),
            mark: MARK * pose.rig().size() * model.matrix3.y_axis.length(),
        };
        if switches.skeletons {
            pen.skeleton();
        }
        let Some(modifiers) = modifiers else { continue };
        each(modifiers).for_each(|goal| pen.goal(goal, switches));
        for chain in
            each::<IkChain>(modifiers).filter(|own| switches.ik_targets && own.weight > 0.0)
        {
            pen.target(chain.end(), pen.parent.transform_point3(chain.target.into()), ORANGE);
        }
        for feet in each::<FootPlacement>(modifiers).filter(|own| switches.feet && own.weight > 0.0)
        {
            pen.feet(feet, transform);
        }
        each(modifiers).filter(|_| switches.colliders).for_each(|chain| pen.colliders(chain));
    }
}

fn each<M: Modifier>(modifiers: &Modifiers) -> impl Iterator<Item = &M> {
    (0..).map_while(|index: usize| modifiers.get(index))
}

/// Draws one character.
struct Pen<'a, 'w, 's> {
    gizmos: &'a mut Gizmos<'w, 's, AnimbakeGizmos>,
    pose: &'a animbake::Pose,
    /// Both lead to the world.
    model: Affine3A,
    parent: Affine3A,
    mark: f32,
}

impl Pen<'_, '_, '_> {
    fn node(&self, node: usize) -> Affine3A {
        self.pose.model_matrix(node).map_or(self.model, |own| self.model * affine(own))
    }

    fn joint(&self, node: usize) -> Vec3 {
        self.node(node).translation.into()
    }

    /// The bones between the joints of its skins or, in a rig with none, between all its nodes.
    fn skeleton(&mut self) {
        let rig = self.pose.rig();
        let joints = || (0..rig.skin_count()).flat_map(|skin| rig.joints(skin));
        let top = joints().min().unwrap_or(0);
        let others = (0..rig.node_count()).filter(|_| rig.skin_count() == 0);
        for node in joints().chain(others) {
            // Parents come first, so one before the first joint is only an armature.
            if let Some(parent) = rig.parent(node).filter(|&parent| parent >= top) {
                let (from, to) = (self.joint(parent), self.joint(node));
                self.gizmos.line(from, to, WHITE);
            }
        }
    }

    fn target(&mut self, node: usize, point: Vec3, color: Srgba) {
        let from = self.joint(node);
        self.gizmos.line(from, point, color);
        self.gizmos.sphere(point, self.mark, color).resolution(16);
    }

    fn goal(&mut self, goal: &IkGoal, switches: &AnimbakeGizmos) {
        if goal.weight <= 0.0 {
            return;
        }
        let space = goal.space().map_or(self.parent, |node| self.node(node));
        let target = space.transform_point3(goal.target.into());
        match goal.middle() {
            None if switches.look_ats => self.target(goal.end(), target, YELLOW),
            Some(_) if switches.ik_targets => self.target(goal.end(), target, ORANGE),
            _ => {}
        }
        if let (Some(middle), Some(pole), true) = (goal.middle(), goal.pole, switches.poles) {
            self.target(middle, space.transform_point3(pole.into()), FUCHSIA);
        }
    }

    fn feet(&mut self, feet: &FootPlacement, transform: &Transform) {
        let level = Quat::from_rotation_arc(Vec3::Z, self.up());
        for foot in feet.feet(&runtime_transform(transform)) {
            let ring = Isometry3d::new(self.joint(foot.node), level);
            self.gizmos.circle(ring, 2.0 * self.mark, if foot.is_planted { LIME } else { RED });
        }
    }

    fn up(&self) -> Vec3 {
        self.model.transform_vector3(Vec3::Y).normalize_or(Vec3::Y)
    }

    fn colliders(&mut self, chain: &SpringChain) {
        for collider in chain.colliders() {
            let node = self.node(collider.node);
            let [from, to] = collider.ends.map(|end| node.transform_point3(end.into()));
            let radius = collider.radius * node.matrix3.x_axis.length();
            let Ok((axis, length)) = Dir3::new_and_length(to - from) else {
                self.gizmos.sphere(from, radius, AQUA);
                continue;
            };
            let place = Isometry3d::new(from.midpoint(to), Quat::from_rotation_arc(Vec3::Y, *axis));
            self.gizmos.primitive_3d(&Capsule3d::new(radius, length), place, AQUA);
        }
    }
}
