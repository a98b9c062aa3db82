//! Has Bevy's mesh picking hit characters where they are drawn.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::mesh_picking::update_hits;
use bevy::prelude::*;

use super::ray_cast::PosedRayCast;

pub(super) fn plugin(app: &mut App) {
    let has_mesh_picking =
        resource_exists::<MeshPickingSettings>.and_then(resource_exists::<RayMap>);
    let correct_hits = correct_hits.in_set(PickingSystems::Backend).after(update_hits);
    app.add_systems(PreUpdate, correct_hits.run_if(has_mesh_picking));
}

/// Takes out the hits on bind poses, and adds those on what is drawn. Bevy's own settings decide what counts.
fn correct_hits(
    settings: Res<MeshPickingSettings>,
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Has<MeshPickingCamera>)>,
    targets: Query<(Option<&Pickable>, Option<&RenderLayers>)>,
    mut ray_cast: PosedRayCast,
    mut messages: ParamSet<(MessageMutator<PointerHits>, MessageWriter<PointerHits>)>,
    deformed: Query<(), super::ray_cast::IsDeformed>,
) {
    // A bind pose may have hidden what lies behind it.
    let mut was_any_blocked = false;
    for hits in messages.p0().read() {
        was_any_blocked |= hits.picks.iter().any(|pick| deformed.contains(pick.0));
        hits.picks.retain(|pick| !deformed.contains(pick.0));
    }

    let pickable = |entity| targets.get(entity).ok().and_then(|own| own.0);
    let layers = |entity| targets.get(entity).ok().and_then(|own| own.1).unwrap_or_default();
    for (id, &ray) in rays.iter() {
        let Ok((camera, is_marked)) = cameras.get(id.camera) else { continue };
        if settings.require_markers && !is_marked {
            continue;
        }
        let counts = |entity| {
            (was_any_blocked || deformed.contains(entity))
                && pickable(entity).map_or(!settings.require_markers, |own| own.is_hoverable)
                && layers(entity).intersects(layers(id.camera))
        };
        let blocks = |entity| pickable(entity).is_none_or(|own| own.should_block_lower);
        let cast = MeshRayCastSettings::default().with_visibility(settings.ray_cast_visibility);
        let hits = ray_cast.cast_ray(ray, &cast.with_filter(&counts).with_early_exit_test(&blocks));
        if !hits.is_empty() {
            let picks = hits.iter().map(|(entity, hit)| {
                (*entity, HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal)))
            });
            messages.p1().write(PointerHits::new(id.pointer, picks.collect(), camera.order as f32));
        }
    }
    // So that the next frame does not take our own for Bevy's.
    messages.p0().clear();
}
