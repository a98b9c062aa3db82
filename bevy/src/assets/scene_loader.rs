//! Stands in front of Bevy's glTF loader, to hide what that refuses and to see which files it loads.
//!
//! It has that loader's name and settings, so `.meta` files and `with_settings` reach it unchanged.

use std::sync::Arc;

use async_lock::OnceCell;
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::gltf::extensions::GltfExtensionHandlers;
use bevy::gltf::{DefaultGltfImageSampler, GltfError, GltfLoader, GltfLoaderSettings, GltfPlugin};
use bevy::image::CompressedImageFormatSupport;
use bevy::prelude::*;

use super::loads::Loads;
use super::pointers;

#[derive(Resource, Clone, TypePath)]
#[type_path = "bevy_gltf::loader"]
#[type_name = "GltfLoader"]
struct SceneLoader {
    /// Loads that start while plugins are built wait for it.
    bevys: Arc<OnceCell<GltfLoader>>,
    loads: Loads,
}

impl AssetLoader for SceneLoader {
    type Asset = Gltf;
    type Settings = GltfLoaderSettings;
    type Error = GltfError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Gltf, GltfError> {
        let load = self.loads.begin(context.path());
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        load.is_of_scenes(&pointers::json_of(&bytes));
        let bytes = pointers::without_pointers(&bytes).unwrap_or(bytes);
        GltfLoader::load_gltf(self.bevys.wait().await, &bytes, context, settings).await
    }

    fn extensions(&self) -> &[&str] {
        &["gltf", "glb"]
    }
}

/// Reserves a place among the loaders under that same name, which no type or extension leads to.
#[derive(TypePath)]
#[type_path = "bevy_gltf::loader"]
#[type_name = "GltfLoader"]
struct NameOnly;

impl AssetLoader for NameOnly {
    type Asset = ();
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<()> {
        Ok(())
    }
}

/// `GltfPlugin` reserves a place for its loader as it is built, and fills it as it finishes. A second
/// loader of the same files would be warned of, so we fill that place first and leave it another.
///
/// Each half is tried twice, since `GltfPlugin` may come before this one or after.
pub(super) struct SceneLoaderPlugin;

impl Plugin for SceneLoaderPlugin {
    fn build(&self, app: &mut App) {
        take_its_place(app);
    }

    fn finish(&self, app: &mut App) {
        take_its_place(app);
        take_its_name(app);
    }

    fn cleanup(&self, app: &mut App) {
        take_its_name(app);
    }
}

fn take_its_place(app: &mut App) {
    if app.is_plugin_added::<GltfPlugin>() && !app.world().contains_resource::<SceneLoader>() {
        let loads = app.world().resource::<Loads>().clone();
        let loader = SceneLoader { bevys: Arc::default(), loads };
        app.register_asset_loader(loader.clone())
            .preregister_asset_loader::<NameOnly>(&[])
            .insert_resource(loader);
    }
}

fn take_its_name(app: &mut App) {
    let Some(loader) = app.world().get_resource::<SceneLoader>().cloned() else { return };
    if let Some(bevys) = bevys_loader(app).filter(|_| !loader.bevys.is_initialized()) {
        _ = bevy::tasks::futures::now_or_never(loader.bevys.set(bevys));
        app.preregister_asset_loader::<NameOnly>(&[]).register_asset_loader(loader);
    }
}

/// With the settings of `GltfPlugin`, once that has finished.
fn bevys_loader(app: &App) -> Option<GltfLoader> {
    let world = app.world();
    let plugin = *app.get_added_plugins::<GltfPlugin>().first()?;
    let formats = world.get_resource::<CompressedImageFormatSupport>();
    Some(GltfLoader {
        default_sampler: world.get_resource::<DefaultGltfImageSampler>()?.get_internal(),
        extensions: world.get_resource::<GltfExtensionHandlers>()?.0.clone(),
        supported_compressed_formats: formats.map(|formats| formats.0).unwrap_or_default(),
        custom_vertex_attributes: plugin.custom_vertex_attributes.clone(),
        default_convert_coordinates: plugin.convert_coordinates,
        default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        default_mesh_compression: plugin.mesh_compression.clone(),
    })
}
