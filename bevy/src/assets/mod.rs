//! Blobs as Bevy's assets.

#[cfg(feature = "bake")]
mod bake;
pub(crate) mod blob;
pub(crate) mod libraries;

use bevy::prelude::*;

pub(crate) mod public {
    pub use super::blob::{Blob, BlobClip};
}

pub(crate) mod prelude {
    pub use super::public::Blob;
}

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<blob::Blob>()
        .init_asset::<blob::BlobClip>()
        .register_asset_loader(blob::BlobLoader)
        .init_resource::<libraries::Libraries>();
    #[cfg(feature = "bake")]
    app.add_plugins(bake::plugin);
}
