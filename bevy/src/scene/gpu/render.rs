//! Runs the crowd's shaders in each frame, and then fills the slots that Bevy gave its meshes.

use animbake_gpu::{Crowd, Output};
use bevy::pbr::{SkinUniforms, extract_skins, prepare_skins};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{ExtractSchedule, MainWorld, Render, RenderApp, RenderStartup, RenderSystems};

use super::skin_pass::SkinPass;
use crate::convert::{from_bevy, matrix};
use crate::scene::offloaded::Offloaded;
use crate::scene::skinning::SkinnedBy;
use crate::step::animator::Animator;

/// It is made when a character first needs it, and dropped when the device is.
#[derive(Resource, Default)]
struct GpuSkins(Option<(Crowd, SkinPass)>);

pub(crate) fn add_to_renderer(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app
        .init_resource::<GpuSkins>()
        .add_systems(RenderStartup, |mut skins: ResMut<GpuSkins>| skins.0 = None)
        .add_systems(ExtractSchedule, extract.after(extract_skins))
        .add_systems(
            Render,
            fill_skins.in_set(RenderSystems::PrepareResources).after(prepare_skins),
        );
}

struct Queries {
    characters: QueryState<(), With<Offloaded>>,
    meshes: QueryState<(Entity, &'static SkinnedBy)>,
}

fn extract(
    mut main: ResMut<MainWorld>,
    mut skins: ResMut<GpuSkins>,
    uniforms: Res<SkinUniforms>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut queries: Local<Option<Queries>>,
) {
    let world: &mut World = &mut main;
    let queries = queries.get_or_insert_with(|| Queries {
        characters: world.query_filtered(),
        meshes: world.query(),
    });
    if skins.0.is_none() && queries.characters.iter(world).next().is_none() {
        return;
    }
    let device = device.wgpu_device();
    let (crowd, pass) = skins.0.get_or_insert_with(|| {
        (Crowd::with_output(device, &queue, Output::Nodes), SkinPass::new(device))
    });
    Animator::scope(world, |_, host| crowd.upload(host));

    pass.clear();
    if crowd.batches().next().is_none() {
        return;
    }
    for (entity, SkinnedBy { character, root, skin }) in queries.meshes.iter(world) {
        if let Some(slot) = uniforms.skin_index(entity.into())
            && let Some(location) = crowd.locate(from_bevy(*character))
            && let Some(place) = world.get::<GlobalTransform>(*root)
            && let Some(batch) = crowd.batches().nth(location.batch)
        {
            pass.push(location, batch.rig().node_count(), skin, matrix(place.affine()), slot);
        }
    }
}

/// Bevy has just queued an upload of its whole buffer, which goes before any commands that are submitted now.
fn fill_skins(
    skins: Res<GpuSkins>,
    uniforms: Res<SkinUniforms>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut last_size: Local<u64>,
) {
    // As it grows, it fills the last frame's buffer from its own copy too, which lacks our matrices.
    let size = uniforms.current_buffer.size();
    let has_grown = std::mem::replace(&mut *last_size, size) != size;
    let Some((crowd, skin_pass)) = skins.0.as_ref().filter(|(_, pass)| !pass.is_empty()) else {
        return;
    };
    let device = device.wgpu_device();
    let mut encoder = device.create_command_encoder(&default());
    let mut pass = encoder.begin_compute_pass(&default());
    crowd.dispatch(&mut pass);
    skin_pass.dispatch((device, &queue), &mut pass, crowd, &uniforms.current_buffer);
    if has_grown {
        skin_pass.dispatch((device, &queue), &mut pass, crowd, &uniforms.prev_buffer);
    }
    drop(pass);
    queue.submit([encoder.finish()]);
}
