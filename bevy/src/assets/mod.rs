//! Blobs as Bevy's assets.

#[cfg(feature = "bake")]
mod bake;
pub(crate) mod blob;
mod labels;
pub(crate) mod libraries;
mod loads;
#[cfg(feature = "bake")]
mod meta;
mod pointers;
mod scene_loader;
mod scene_reload;

use bevy::prelude::*;

use crate::plugin::Systems;

pub(crate) mod public {
    pub use super::blob::{Blob, BlobClip};
}

pub(crate) mod prelude {
    pub use super::public::Blob;
}

pub(crate) fn plugin(app: &mut App) {
    let loads = loads::Loads::default();
    app.init_asset::<blob::Blob>()
        .init_asset::<blob::BlobClip>()
        .register_asset_loader(blob::BlobLoader { loads: loads.clone() })
        .insert_resource(loads)
        .init_resource::<labels::Misread>()
        .init_resource::<libraries::Libraries>()
        .add_plugins(scene_loader::SceneLoaderPlugin)
        .add_systems(Last, (scene_reload::settle, scene_reload::reload_stale_scenes).chain());
    #[cfg(feature = "bake")]
    app.add_plugins((bake::plugin, meta::plugin));
}

/// Brings [`Libraries`](libraries::Libraries) up to date.
pub(crate) fn prepare() -> Systems {
    let follow = (labels::load_misread_clips, libraries::follow_assets).chain();
    #[cfg(feature = "bake")]
    let follow = (meta::find_sources, meta::bake_sources, follow).chain();
    follow
}
