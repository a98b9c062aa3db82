//! Bakes a glTF whose `.meta` file names Bevy's loader, as every glTF's does under the asset processor.
//!
//! Bevy then gives the file to that loader whatever is asked of it, and a blob's load never ends. So the
//! file is read and baked here, and the blob is put under the handle that waits for it.

use std::collections::HashMap;

use animbake::Library;
use bevy::asset::io::ErasedAssetReader;
use bevy::asset::{AssetMetaCheck, AssetPath, AssetServerMode, ReadAssetBytesError};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{IoTaskPool, Task};

use super::bake::{self, Files};
use super::blob::{Blob, BlobLoader, EXTENSIONS, LoadError};
use super::libraries::Libraries;
use super::loads::{Loads, hash};
use crate::Animated;

pub(super) fn plugin(app: &mut App) {
    let check = app.get_added_plugins::<AssetPlugin>().first().map(|own| own.meta_check.clone());
    app.insert_resource(Sources { check: check.unwrap_or_default(), of_blobs: HashMap::new() });
}

#[derive(Resource)]
pub(super) struct Sources {
    check: AssetMetaCheck,
    of_blobs: HashMap<AssetId<Blob>, Source>,
}

struct Source {
    path: AssetPath<'static>,
    task: Option<Task<Option<Bake>>>,
    /// Those of the last bake. There are none if Bevy loads the blob.
    inputs: Inputs,
    has_failed: bool,
    /// Bevy reloads only the file's scenes, so that is the sign to look at it again.
    scene_loads: Option<u64>,
}

/// Each file, with a hash if it could be read.
type Inputs = Vec<(AssetPath<'static>, Option<u64>)>;

struct Bake {
    inputs: Inputs,
    blob: Result<Blob, LoadError>,
}

/// Bevy lists no handles, so they are found through characters, and through scenes of the same file.
pub(super) fn find_sources(
    characters: Query<&Animated, Changed<Animated>>,
    loads: Res<Loads>,
    server: Res<AssetServer>,
    mut sources: ResMut<Sources>,
) {
    let Sources { check, of_blobs } = &mut *sources;
    let mut add = |blob: &Handle<Blob>| {
        let Some(path) = blob.path().filter(|_| !of_blobs.contains_key(&blob.id())) else { return };
        let is_checked = match &*check {
            _ if server.mode() == AssetServerMode::Processed => true,
            AssetMetaCheck::Paths(paths) => paths.contains(path),
            check => matches!(check, AssetMetaCheck::Always),
        };
        if is_checked && path.get_extension().is_none_or(|own| !EXTENSIONS.contains(&own)) {
            of_blobs.insert(blob.id(), Source::new(path.clone()));
        }
    };
    characters.iter().filter(|own| own.is_loading()).flat_map(|own| &own.blobs).for_each(&mut add);
    for (path, _) in loads.files().iter().filter(|(_, file)| file.recent_scene_loads > 0) {
        server.get_handle(path).iter().for_each(&mut add);
    }
}

pub(super) fn bake_sources(
    loads: Res<Loads>,
    server: Res<AssetServer>,
    mut sources: ResMut<Sources>,
    mut blobs: ResMut<Assets<Blob>>,
    mut libraries: ResMut<Libraries>,
) {
    sources.of_blobs.retain(|&id, source| {
        if let Some(outcome) = source.task.as_mut().and_then(check_ready) {
            source.task = None;
            if let Some(Bake { inputs, blob }) = outcome {
                source.inputs = inputs;
                source.has_failed = blob.is_err();
                match blob {
                    Ok(blob) => _ = blobs.insert(id, blob),
                    Err(why) => error!("{} was not baked: {why}", source.path),
                }
            }
        }

        let scene_loads = Some(loads.files().get(&source.path).map_or(0, |file| file.scene_loads));
        if source.task.is_none() && source.scene_loads != scene_loads {
            source.scene_loads = scene_loads;
            let bake = bake_if_new(server.clone(), source.path.clone(), source.inputs.clone());
            source.task = Some(IoTaskPool::get().spawn(bake));
        }

        let is_bevys = source.inputs.is_empty() && (source.task.is_none() || blobs.contains(id));
        libraries.note_load(id, &server, (!is_bevys).then_some(source.has_failed))
    });
}

impl Source {
    fn new(path: AssetPath<'static>) -> Self {
        Self { path, task: None, inputs: Vec::new(), has_failed: false, scene_loads: None }
    }
}

/// `None` if Bevy loads the blob, or if the `earlier` inputs are as they were.
async fn bake_if_new(
    server: AssetServer,
    path: AssetPath<'static>,
    earlier: Inputs,
) -> Option<Bake> {
    let meta = reader(&server, &path).ok()?.read_meta_bytes(path.path()).await.ok()?;
    let meta = String::from_utf8_lossy(&meta);
    if !meta.contains("loader") || meta.contains(BlobLoader::type_path()) {
        return None;
    }

    let mut files = FromServer { server: &server, inputs: Vec::new() };
    for (input, _) in &earlier {
        _ = files.read(input.clone()).await;
    }
    if !earlier.is_empty() && std::mem::take(&mut files.inputs) == earlier {
        return None;
    }
    let bytes = bake::from_source(&path, None, &mut files).await;
    let blob = bytes.and_then(|bytes| Ok(Library::from_bytes(bytes)?.into()));
    Some(Bake { inputs: files.inputs, blob })
}

struct FromServer<'a> {
    server: &'a AssetServer,
    inputs: Inputs,
}

impl Files for FromServer<'_> {
    async fn read(&mut self, path: AssetPath<'static>) -> Result<Vec<u8>, LoadError> {
        let bytes = read(self.server, &path).await;
        self.inputs.push((path, bytes.as_deref().ok().map(hash)));
        bytes
    }
}

async fn read(server: &AssetServer, path: &AssetPath<'static>) -> Result<Vec<u8>, LoadError> {
    let file = reader(server, path)?.read(path.path()).await;
    let mut bytes = Vec::new();
    file.map_err(ReadAssetBytesError::from)?.read_to_end(&mut bytes).await?;
    Ok(bytes)
}

fn reader<'a>(
    server: &'a AssetServer,
    path: &AssetPath,
) -> Result<&'a dyn ErasedAssetReader, ReadAssetBytesError> {
    let source = server.get_source(path.source().clone_owned())?;
    Ok(match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    })
}
