//! The labels of clips whose names an asset path cannot hold as they are.

use std::collections::HashMap;

use bevy::asset::{AssetLoadFailedEvent, AssetPath};
use bevy::prelude::*;

use super::blob::{BlobClip, is_same};
use super::libraries::Libraries;

/// A second label, as in a URL, for a clip that needs one.
pub(super) fn escaped(name: &str) -> Option<String> {
    Some(name.replace('#', "%23").replace("://", "%3A//")).filter(|label| label != name)
}

/// For each handle whose path Bevy split at a `#` in the clip's name, the clip that it was meant for.
#[derive(Resource, Default)]
pub(super) struct Misread(HashMap<AssetId<BlobClip>, Handle<BlobClip>>);

pub(super) fn load_misread_clips(
    mut failures: MessageReader<AssetLoadFailedEvent<BlobClip>>,
    mut misread: ResMut<Misread>,
    mut clips: ResMut<Assets<BlobClip>>,
    mut libraries: ResMut<Libraries>,
    server: Res<AssetServer>,
) {
    for failure in failures.read() {
        if let Some(path) = as_meant(&failure.path) {
            misread.0.entry(failure.id).or_insert_with(|| server.load(path));
        }
    }
    misread.0.retain(|&id, meant| {
        let known = clips.get(id).map(|clip| &clip.library);
        let is_new = |clip: &&BlobClip| known.is_none_or(|known| !is_same(known, &clip.library));
        if let Some(clip) = clips.get(&*meant).filter(is_new).cloned() {
            _ = clips.insert(id, clip);
        }
        libraries.note_load(id, &server, Some(server.load_state(&*meant).is_failed()))
    });
}

/// Bevy takes the last `#` for the label's. It is the one that follows a blob's extension.
fn as_meant(path: &AssetPath) -> Option<AssetPath<'static>> {
    let text = path.path().to_str()?;
    let end_of = |extension: &str| Some(text.find(extension)? + extension.len() - 1);
    let (file, start) = text.split_at(end_of(".animblob#").or(end_of(".animbake#"))?);
    let label = format!("{}#{}", &start[1..], path.label()?);
    let file = AssetPath::from_path_buf(file.into()).with_source(path.source().clone_owned());
    Some(file.with_label(label))
}
