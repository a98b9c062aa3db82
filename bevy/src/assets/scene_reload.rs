//! Has a glTF's scenes follow a reload of its blob.
//!
//! Bevy reloads a file's scenes only if nothing has a handle to the file itself, or if one is to a `Gltf`.
//! A blob that was baked from it is such a handle.

use bevy::asset::AssetPath;
use bevy::prelude::*;

use super::libraries::Libraries;
use super::loads::Loads;

/// Bevy ignores a scene's change that comes within four frames of its last.
const QUIET_FRAMES: u32 = 6;

/// It waits until the file is quiet, so that no older load can end after the one that it starts.
pub(super) fn reload_stale_scenes(
    loads: Res<Loads>,
    server: Res<AssetServer>,
    scenes: Option<Res<Assets<WorldAsset>>>,
    meshes: Option<Res<Assets<Mesh>>>,
) {
    let mut stale = Vec::new();
    for (path, file) in loads.files().iter_mut().filter(|(_, file)| file.under_way == 0) {
        file.quiet_frames = file.quiet_frames.saturating_add(1);
        if file.quiet_frames >= QUIET_FRAMES {
            file.recent_scene_loads = 0;
            if std::mem::take(&mut file.has_stale_scenes) {
                stale.push((path.clone(), std::mem::take(&mut file.was_raced)));
            }
        }
    }

    for (path, was_raced) in stale {
        let again = match server.get_handle::<Gltf>(&path) {
            Some(_) => was_raced.then_some(path),
            // Any label loads the whole file, with the settings that its handle was given.
            None => label_of(&path, &server, scenes.as_deref())
                .or_else(|| label_of(&path, &server, meshes.as_deref())),
        };
        again.into_iter().for_each(|path| server.reload(path));
    }
}

fn label_of<A: Asset>(
    file: &AssetPath,
    server: &AssetServer,
    assets: Option<&Assets<A>>,
) -> Option<AssetPath<'static>> {
    let mut paths = assets?.ids().filter_map(|id| server.get_path(id));
    paths.find(|path| path.without_label() == *file).map(AssetPath::into_owned)
}

/// Counts the time for which a scene and a blob may disagree. It stands still while any file loads.
pub(super) fn settle(loads: Res<Loads>, time: Res<Time<Real>>, mut libraries: ResMut<Libraries>) {
    if loads.files().values().all(|file| file.under_way == 0 && !file.has_stale_scenes) {
        for loaded in libraries.blobs.values_mut() {
            loaded.settles_in = loaded.settles_in.saturating_sub(time.delta());
        }
    }
}
