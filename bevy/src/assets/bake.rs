//! Bakes glTF files and recipes as they load, and recipes in Bevy's asset processor.

use std::collections::BTreeMap;
use std::path::Path;

use animbake_cli::in_memory::{self, Progress};
use bevy::asset::io::Writer;
use bevy::asset::processor::LoadTransformAndSave;
use bevy::asset::saver::{AssetSaver, SavedAsset};
use bevy::asset::transformer::IdentityAssetTransformer;
use bevy::asset::{AssetPath, AsyncWriteExt, LoadContext};
use bevy::prelude::*;
use bevy::tasks::ConditionalSendFuture;

use super::blob::{Blob, BlobLoader, LoadError};

/// Bevy gives each file one processed form. A glTF's must stay its scene, so the blob is a recipe's.
type BakeRecipe = LoadTransformAndSave<BlobLoader, IdentityAssetTransformer<Blob>, BlobSaver>;

pub(crate) fn plugin(app: &mut App) {
    app.register_asset_processor(BakeRecipe::from(BlobSaver))
        .set_default_asset_processor::<BakeRecipe>("animbake");
}

/// The bytes of a blob: `bytes` themselves, unless they are a source or a recipe.
pub(crate) async fn if_source(
    bytes: Vec<u8>,
    context: &mut LoadContext<'_>,
) -> Result<Vec<u8>, LoadError> {
    let asset = context.path().without_label().into_owned();
    let is_named_as_blob = asset.path().extension().is_some_and(|end| end == "animblob");
    if is_named_as_blob || bytes.starts_with(b"ANIMBLOB") {
        return Ok(bytes);
    }
    from_source(&asset, Some(bytes), context).await
}

/// Files come through Bevy, which finds them on any platform.
pub(super) trait Files {
    fn read(
        &mut self,
        path: AssetPath<'static>,
    ) -> impl ConditionalSendFuture<Output = Result<Vec<u8>, LoadError>>;
}

/// Bevy then loads the blob again when one of them changes.
impl Files for LoadContext<'_> {
    async fn read(&mut self, path: AssetPath<'static>) -> Result<Vec<u8>, LoadError> {
        Ok(self.read_asset_bytes(path).await?)
    }
}

/// Bakes a source or a recipe, whose `bytes` may have been read already.
pub(super) async fn from_source(
    asset: &AssetPath<'static>,
    bytes: Option<Vec<u8>>,
    files: &mut impl Files,
) -> Result<Vec<u8>, LoadError> {
    let mut read = BTreeMap::from_iter(bytes.map(|bytes| (asset.path().to_owned(), bytes)));
    loop {
        match in_memory::bake(asset.path(), &read)? {
            Progress::Baked { blob, warnings, notes } => {
                warnings.iter().for_each(|warning| warn!("{warning}"));
                notes.iter().for_each(|note| info!("baking {asset}: {note}"));
                return Ok(blob);
            }
            Progress::Needs(path) => {
                let bytes = files.read(beside(asset, &path)?).await?;
                read.insert(path, bytes);
            }
        }
    }
}

/// A file of the same asset source. It may not lead out of the source unless `asset` itself does.
fn beside(asset: &AssetPath, path: &Path) -> Result<AssetPath<'static>, LoadError> {
    // Resolving takes out each `..`, so that Bevy knows the file when it changes.
    let file = AssetPath::from("")
        .resolve(&AssetPath::from_path(path))
        .with_source(asset.source().clone_owned());
    match file.is_unapproved() && !asset.is_unapproved() {
        true => Err(LoadError::Outside(path.to_owned())),
        false => Ok(file),
    }
}

#[derive(TypePath)]
#[type_path = "bevy_animbake::bake"]
struct BlobSaver;

impl AssetSaver for BlobSaver {
    type Asset = Blob;
    type Settings = ();
    type OutputLoader = BlobLoader;
    type Error = std::io::Error;

    async fn save(
        &self,
        writer: &mut Writer,
        blob: SavedAsset<'_, '_, Blob>,
        _: &(),
        _: AssetPath<'_>,
    ) -> std::io::Result<()> {
        writer.write_all(blob.as_bytes()).await
    }
}
