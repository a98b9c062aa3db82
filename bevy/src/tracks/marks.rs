//! Has Bevy's glTF loader note which material, light or camera of the file each entity has.

use bevy::asset::LoadContext;
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::gltf::gltf;
use bevy::prelude::*;

/// The textures that a material's one `uv_transform` may follow. It follows the first that the material has.
pub(super) const TEXTURES: [&str; 5] = [
    "pbrMetallicRoughness/baseColorTexture",
    "emissiveTexture",
    "pbrMetallicRoughness/metallicRoughnessTexture",
    "normalTexture",
    "occlusionTexture",
];

/// It has the file's values of what Bevy merges, since a track may drive only a part of that.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone, no_auto_register)]
pub(super) struct SourceMaterial {
    pub index: usize,
    /// The factor, and the strength.
    pub emissive: [f32; 4],
    /// An index into [`TEXTURES`].
    pub texture: usize,
    /// That texture's offset, rotation and scale.
    pub transform: [f32; 5],
}

#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone, no_auto_register)]
pub(super) struct SourceLight(pub usize);

#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone, no_auto_register)]
pub(super) struct SourceCamera(pub usize);

pub(super) fn plugin(app: &mut App) {
    app.register_type::<SourceMaterial>()
        .register_type::<SourceLight>()
        .register_type::<SourceCamera>();
    let handlers = app.world_mut().get_resource_or_init::<GltfExtensionHandlers>();
    let mut handlers = handlers.0.try_write().expect("no glTF loads while plugins are built");
    handlers.push(Box::new(Mark));
}

struct Mark;

impl GltfExtensionHandler for Mark {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(Self)
    }

    fn on_spawn_mesh_and_material(
        &mut self,
        _: &mut LoadContext,
        _: &gltf::Primitive,
        _: &gltf::Mesh,
        material: &gltf::Material,
        entity: &mut EntityWorldMut,
        _: &str,
    ) {
        let Some(index) = material.index() else { return };
        let [red, green, blue] = material.emissive_factor();
        let emissive = [red, green, blue, material.emissive_strength().unwrap_or(1.0)];
        let (texture, transform) = first_texture(material).unwrap_or((0, NO_TRANSFORM));
        entity.insert(SourceMaterial { index, emissive, texture, transform });
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        if let Some(camera) = node.camera() {
            entity.insert(SourceCamera(camera.index()));
        }
    }

    fn on_spawn_light_directional(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        mark_light(node, entity);
    }

    fn on_spawn_light_point(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        mark_light(node, entity);
    }

    fn on_spawn_light_spot(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        mark_light(node, entity);
    }
}

fn mark_light(node: &gltf::Node, entity: &mut EntityWorldMut) {
    if let Some(light) = node.light() {
        entity.insert(SourceLight(light.index()));
    }
}

const NO_TRANSFORM: [f32; 5] = [0.0, 0.0, 0.0, 1.0, 1.0];

fn first_texture(material: &gltf::Material) -> Option<(usize, [f32; 5])> {
    const EXTENSION: &str = "KHR_texture_transform";
    let parsed = |info: gltf::texture::Info| {
        info.texture_transform().map_or(NO_TRANSFORM, |own| {
            let ([x, y], [width, height]) = (own.offset(), own.scale());
            [x, y, own.rotation(), width, height]
        })
    };
    // The `gltf` crate leaves those of normal and occlusion textures as JSON.
    let unparsed = |json: Option<&gltf::json::Value>| {
        let pointers = ["/offset/0", "/offset/1", "/rotation", "/scale/0", "/scale/1"];
        let number = |place: usize| Some(json?.pointer(pointers[place])?.as_f64()? as f32);
        std::array::from_fn(|place| number(place).unwrap_or(NO_TRANSFORM[place]))
    };
    let pbr = material.pbr_metallic_roughness();
    let transforms = [
        pbr.base_color_texture().map(parsed),
        material.emissive_texture().map(parsed),
        pbr.metallic_roughness_texture().map(parsed),
        material.normal_texture().map(|own| unparsed(own.extension_value(EXTENSION))),
        material.occlusion_texture().map(|own| unparsed(own.extension_value(EXTENSION))),
    ];
    transforms.into_iter().enumerate().find_map(|(place, transform)| Some((place, transform?)))
}
