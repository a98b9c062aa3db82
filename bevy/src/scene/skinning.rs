//! Fills Bevy's skin buffer from poses, for meshes that have no joint entities.
//!
//! Such a mesh keeps a `SkinnedMesh` with placeholder joints and no bind poses. Bevy gives it a slot in
//! the buffer while it is visible, and leaves the slot to us.

use animbake::MeshSkin;
use bevy::ecs::system::NonSendMarker;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::pbr::{SkinUniforms, extract_skins};
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::{Extract, ExtractSchedule, RenderApp};

use super::tasks;
use crate::convert::matrix;
use crate::step::interpolation::Poses;

/// On a skinned primitive, in place of joint entities.
#[derive(Component, Clone, PartialEq)]
pub(super) struct SkinnedBy {
    pub character: Entity,
    /// The scene's root, whose space is model space.
    pub root: Entity,
    pub skin: MeshSkin,
}

pub(crate) fn add_to_renderer(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.add_systems(ExtractSchedule, fill_skins.after(extract_skins));
        app.add_systems(Last, ask_for_slots.run_if(resource_exists_and_changed::<RenderDevice>));
    }
}

/// After a lost device Bevy starts an empty buffer, but gives slots only to the skins that have changed.
fn ask_for_slots(mut skins: Query<&mut SkinnedMesh>) {
    skins.iter_mut().for_each(|mut skin| skin.set_changed());
}

/// How many meshes a task takes at a time.
const BATCH: usize = 128;

/// Where a mesh's matrices start in the buffer.
type Slot = (usize, SkinnedBy);

/// It asks for the main thread, which takes none of the pool's tasks while it only waits for a system.
fn fill_skins(
    _main_thread: NonSendMarker,
    mut uniforms: ResMut<SkinUniforms>,
    meshes: Extract<Query<(Entity, &SkinnedBy)>>,
    mut moved: Extract<SlotChanges>,
    characters: Extract<Query<Poses>>,
    places: Extract<Query<&GlobalTransform>>,
    mut slots: Local<Vec<Slot>>,
) {
    if moved.any() {
        let slot = |(entity, skin): (Entity, &SkinnedBy)| {
            Some((uniforms.skin_index(entity.into())? as usize, skin.clone()))
        };
        slots.clear();
        slots.extend(meshes.iter().filter_map(slot));
        // In the buffer's order, so that it can be cut into a part for each batch.
        slots.sort_unstable_by_key(|(start, _)| *start);
    }

    let mut rest: &mut [[f32; 16]] = bytemuck::cast_slice_mut(&mut uniforms.current_staging_buffer);
    let with_part = |batch: &[Slot]| rest.split_off_mut(batch[0].0..).unwrap_or_default();
    let batches = slots.chunks(BATCH).rev();
    tasks::for_each(batches.clone().zip(batches.map(with_part)), |(batch, part)| {
        fill_batch(batch, part, &characters, &places);
    });
}

/// What has Bevy give a mesh another slot, or none.
#[derive(bevy::ecs::system::SystemParam)]
struct SlotChanges<'w, 's> {
    changed:
        Query<'w, 's, (), (With<SkinnedBy>, Or<(Changed<ViewVisibility>, Changed<SkinnedMesh>)>)>,
    all: Query<'w, 's, (), With<SkinnedBy>>,
    removed: RemovedComponents<'w, 's, SkinnedMesh>,
    count: Local<'s, usize>,
}

impl SlotChanges<'_, '_> {
    fn any(&mut self) -> bool {
        // The count changes as one is disabled or enabled.
        let count = self.all.count();
        let has_others = std::mem::replace(&mut *self.count, count) != count;
        self.removed.read().count() > 0 || has_others || !self.changed.is_empty()
    }
}

/// `part` starts at the first of `slots`.
fn fill_batch(
    slots: &[Slot],
    part: &mut [[f32; 16]],
    characters: &Query<Poses>,
    places: &Query<&GlobalTransform>,
) {
    let mut spare = None;
    let mut last: Option<(usize, &SkinnedBy)> = None;
    for (index, (start, mesh)) in slots.iter().enumerate() {
        // A large crowd's poses have left the cache since the step.
        if let [_, (_, next), (_, later), ..] = &slots[index..]
            && later.character != next.character
            && let Ok(poses) = characters.get(later.character)
            && !poses.is_drawn_by_gpu()
        {
            poses.drawn().prefetch_matrices();
        }

        let start = start - slots[0].0;
        let count = mesh.skin.joint_count().min(part.len().saturating_sub(start));
        // The primitives of a character mostly share a skin, and lie side by side.
        if let Some((earlier, _)) = last.filter(|(_, same)| *same == mesh) {
            part.copy_within(earlier..earlier + count, start);
        } else if let (Ok(poses), Ok(place), Some(out)) =
            (characters.get(mesh.character), places.get(mesh.root), part.get_mut(start..))
            && !poses.is_drawn_by_gpu()
        {
            mesh.skin.write(poses.whole(&mut spare), matrix(place.affine()), out);
            last = Some((start, mesh));
        }
    }
}
