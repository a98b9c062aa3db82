//! Blobs and their clips as assets.

use animbake::{Clip, Library, RigBounds};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;

use super::labels;
use super::loads::Loads;

/// A rig and its clips. It derefs to the runtime's [`Library`].
///
/// | File | Is |
/// | --- | --- |
/// | `fox.animblob` | What `animbake bake` wrote |
/// | `fox.glb`, `fox.gltf` | Baked as it loads, with the default settings |
/// | `fox.animbake` | The settings of one bake. It is baked as it loads, or by the asset processor |
///
/// The last two need the `bake` feature.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
#[type_path = "bevy_animbake::blob"]
pub struct Blob {
    #[deref]
    library: Library,
    pub(crate) reach: RigBounds,
    /// Keeps them loaded, so that asking for a label does not read the file again.
    labelled: Vec<Handle<BlobClip>>,
}

impl From<Library> for Blob {
    fn from(library: Library) -> Self {
        Self { reach: RigBounds::of(&library), library, labelled: Vec::new() }
    }
}

/// One clip of a blob, labelled with its name: `moves.animblob#Walk`.
///
/// In a label, write a name's `#` as `%23`, and its `://` as `%3A//`.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
#[type_path = "bevy_animbake::blob"]
pub struct BlobClip {
    #[deref]
    clip: Clip,
    pub(crate) library: Library,
}

pub(super) fn is_same(one: &Library, other: &Library) -> bool {
    std::ptr::eq(one.as_bytes(), other.as_bytes())
}

/// Not `glb`, which stays Bevy's own. A glTF comes to the loader because a `Blob` is asked of it.
pub(super) const EXTENSIONS: &[&str] = &["animblob", "animbake"];

/// `.meta` files hold its type path and the assets', so those never change.
#[derive(TypePath)]
#[type_path = "bevy_animbake::blob"]
pub(super) struct BlobLoader {
    pub loads: Loads,
}

impl AssetLoader for BlobLoader {
    type Asset = Blob;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Blob, LoadError> {
        let load = self.loads.begin(context.path());
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        #[cfg(feature = "bake")]
        let bytes = super::bake::if_source(bytes, context).await?;

        let mut blob = Blob::from(load.newest(Library::from_bytes(bytes)?));
        for clip in blob.library.clips() {
            let is_free = |label: &String| blob.library.clips().all(|own| own.name() != label);
            let escaped = labels::escaped(clip.name()).filter(is_free);
            for label in escaped.into_iter().chain([clip.name().to_owned()]) {
                let clip = BlobClip { clip: clip.clone(), library: blob.library.clone() };
                blob.labelled.push(context.add_labeled_asset(label, clip));
            }
        }
        Ok(blob)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

/// Bevy logs it, with the file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Blob(#[from] animbake::Error),
    #[cfg(feature = "bake")]
    #[error(transparent)]
    Bake(#[from] animbake_cli::Error),
    #[cfg(feature = "bake")]
    #[error(transparent)]
    Read(#[from] bevy::asset::ReadAssetBytesError),
    #[cfg(feature = "bake")]
    #[error("{} lies outside the assets; move it among them", .0.display())]
    Outside(std::path::PathBuf),
}
