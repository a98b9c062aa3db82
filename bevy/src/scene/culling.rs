//! Computes no pose for a character that no camera or light sees.
//!
//! Bevy finds out what is in view after the step. So a character that has come into view is posed there
//! and then, and its first frame is right even after a camera cut.

use std::mem;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use super::attachment::{Attached, set_place};
use super::bound::{Bound, aabb};
use super::bound_node::BoundNode;
use super::morphs::BoundMorphs;
use super::sight::{Need, Sight};
use crate::control::components::Pose;
use crate::convert::matrix;
use crate::step::animator::Animator;
use crate::step::interpolation::{Interpolated, Poses};

/// Computes a character's whole pose in every step, even when nothing sees it or it is far away. It is for
/// hitboxes and for rollback.
///
/// Clocks, machines, events and root motion never depend on what is seen.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_animbake"]
pub struct AlwaysPosed;

/// The characters whose poses this frame's step left out, in whole or in part, and that are now in view.
#[derive(Resource, Default)]
pub(super) struct Revealed(pub Vec<Entity>);

pub(super) fn has_revealed(revealed: Res<Revealed>) -> bool {
    !revealed.0.is_empty()
}

/// Something that shows where it is without being a visible mesh.
type SeesOrShines = Or<(With<Camera>, With<PointLight>, With<SpotLight>, With<DirectionalLight>)>;

#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct View<'w, 's> {
    meshes: Query<'w, 's, &'static ViewVisibility, With<Mesh3d>>,
    lights: Query<'w, 's, (), SeesOrShines>,
    children: Query<'w, 's, &'static Children>,
    places: Query<'w, 's, &'static GlobalTransform>,
}

impl View<'_, '_> {
    fn sees(&self, mesh: Entity) -> bool {
        self.meshes.get(mesh).is_ok_and(|own| own.get())
    }

    fn need_of_attachment(&self, entity: Entity) -> Need {
        let own = match self.lights.contains(entity) {
            true => Need::WholePose,
            false if self.sees(entity) => Need::PoseToDraw,
            false => Need::NoPose,
        };
        let children = self.children.get(entity).into_iter().flatten();
        children.map(|&child| self.need_of_attachment(child)).fold(own, Need::max)
    }

    fn need_of_scene(&self, bound: &Bound) -> Need {
        // A part of no size cannot be given the whole character's bounds.
        let has_flat_part = || {
            let is_flat = |&(part, _): &_| self.part_from_model(part, bound.root).is_none();
            !bound.is_culled && bound.rigid.iter().any(is_flat)
        };
        let is_seen =
            bound.has_grown || bound.meshes().any(|own| self.sees(own)) || has_flat_part();
        bound.least_need.max(if is_seen { Need::PoseToDraw } else { Need::NoPose })
    }

    fn part_from_model(&self, part: Entity, root: Entity) -> Option<animbake::Matrix> {
        let place = |entity| self.places.get(entity).copied().unwrap_or_default().affine();
        Some(place(part).inverse() * place(root)).filter(|own| own.is_finite()).map(matrix)
    }
}

pub(super) fn note_what_is_seen(
    view: View,
    mut scenes: Query<&mut Bound>,
    attachments: Query<(Entity, &Attached)>,
    mut characters: Query<(&mut Sight, Has<AlwaysPosed>)>,
    cameras: Query<(), With<Camera>>,
) {
    let has_camera = !cameras.is_empty();
    for mut bound in &mut scenes {
        if let Ok((mut sight, is_always_posed)) = characters.get_mut(bound.character) {
            let is_whole = is_always_posed || !has_camera;
            let need = if is_whole { Need::WholePose } else { view.need_of_scene(&bound) };
            sight.need = sight.need.max(Some(need));
        }
        if bound.has_grown {
            bound.has_grown = false;
        }
    }
    for (entity, attached) in &attachments {
        let character = attached.place.and_then(|own| characters.get_mut(own.0).ok());
        if let Some((mut sight, _)) = character {
            sight.need = sight.need.map(|need| need.max(view.need_of_attachment(entity)));
        }
    }
}

pub(super) fn cull(
    view: View,
    mut characters: Query<(Entity, &mut Sight, &mut Pose, Option<&mut Interpolated>)>,
    mut scenes: Query<&mut Bound>,
    mut aabbs: Query<&mut Aabb>,
    mut revealed: ResMut<Revealed>,
) {
    let mut has_changes = false;
    for (character, mut sight, mut pose, interpolated) in &mut characters {
        let is_culled = sight.need.take() == Some(Need::NoPose);
        if is_culled != sight.is_culled || is_culled != pose.is_culled() {
            has_changes = true;
            sight.is_culled = is_culled;
            pose.set_culled(is_culled);
            interpolated.into_iter().for_each(|mut earlier| earlier.forget());
            revealed.0.extend((!is_culled).then_some(character));
        }
    }
    if !has_changes {
        return;
    }
    // A rigid part stays where it was last posed, but may be anywhere by the time that it is seen. So while
    // it is culled it has the whole character's bounds.
    for mut bound in &mut scenes {
        if !characters.get(bound.character).is_ok_and(|own| own.1.is_culled != bound.is_culled) {
            continue;
        }
        let Bound { rigid, root, bounds, is_culled, .. } = &mut *bound;
        *is_culled = !*is_culled;
        for (part, own) in rigid {
            let Ok(mut shown) = aabbs.get_mut(*part) else { continue };
            if *is_culled {
                let whole =
                    view.part_from_model(*part, *root).map(|to| aabb(bounds.transformed(to)));
                *own = mem::replace(&mut shown, whole.unwrap_or_default());
            } else {
                *shown = *own;
            }
        }
    }
}

pub(super) fn catch_up(world: &mut World) {
    Animator::scope(world, |animator, host| animator.catch_up(host));
}

type Follower = (
    Option<&'static mut BoundNode>,
    Option<&'static Attached>,
    Option<(&'static mut BoundMorphs, &'static mut MorphWeights)>,
    &'static mut Transform,
);

/// Does for the revealed characters what applying poses and propagating transforms have done for the others.
pub(super) fn place_descendants(
    mut revealed: ResMut<Revealed>,
    poses: Query<Poses>,
    children: Query<&Children>,
    mut followers: Query<Follower>,
    mut places: Query<&mut GlobalTransform>,
    mut parents: Local<Vec<Entity>>,
    mut spare: Local<Option<animbake::Pose>>,
) {
    for character in revealed.0.drain(..) {
        let Ok(poses) = poses.get(character) else { continue };
        let pose = poses.stepped;
        parents.push(character);
        while let Some(parent) = parents.pop() {
            let Ok(&above) = places.get(parent) else { continue };
            for &entity in children.get(parent).into_iter().flatten() {
                let Ok((node, attached, morphs, mut transform)) = followers.get_mut(entity) else {
                    continue;
                };
                let node = node.filter(|node| node.character == character);
                if let Some(new) = node.and_then(|mut node| node.follow(pose)) {
                    transform.set_if_neq(new);
                }
                // It was in place, but what lies between it and its character may have just moved.
                if let Some((carrier, place)) = attached.and_then(|own| own.place)
                    && let (true, Ok(carrier)) = (carrier != parent, places.get(carrier))
                {
                    set_place(&mut transform, above.affine().inverse() * carrier.affine() * place);
                }
                if let Some((mut morphs, weights)) =
                    morphs.filter(|own| own.0.character == character)
                {
                    morphs.follow(poses.weights::<false>(&mut spare), weights);
                }
                if let Ok(mut own) = places.get_mut(entity) {
                    own.set_if_neq(above.mul_transform(*transform));
                }
                parents.push(entity);
            }
        }
    }
}
