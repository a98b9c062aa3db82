//! The meshes of a glTF file, bound to the rig that was baked from it. A blob holds no meshes.

mod accessor;
mod file;
mod layout;
mod material;
mod primitive;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use animbake::Rig;
use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde_json::Value;

use file::{File, list, number};
use material::Material;
pub use material::Texture;
use primitive::Binding;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    /// Zero where the mesh has none, and is shaded flat.
    normal: [f32; 3],
    uv: [f32; 2],
    color: [f32; 4],
    cutoff: f32,
    /// Indices into a character's matrices.
    joints: [u32; 4],
    weights: [f32; 4],
    /// Its first delta, the first of their weights, and how many there are.
    morph: [u32; 3],
}

impl Vertex {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 8] = wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4,
        4 => Float32, 5 => Uint32x4, 6 => Float32x4, 7 => Uint32x3,
    ];
}

/// What one morph target adds to one vertex's position and normal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Delta([[f32; 4]; 2]);

#[derive(Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    pub deltas: Vec<Delta>,
    pub indices: Vec<u32>,
    /// The indices that each texture covers. One draw call draws them for the whole crowd.
    pub parts: Vec<(Texture, Range<u32>)>,
}

impl Model {
    pub fn open(path: &Path, rig: &Rig) -> Result<Self> {
        let (file, mut model) = (File::open(path)?, Self::default());
        check_rig(&file, rig)?;
        let mut by_texture = BTreeMap::<_, Vec<u32>>::new();
        for (source, node) in scene(&file)? {
            let Some(mesh) = node.get("mesh") else { continue };
            let Some(binding) = bind(rig, source, number(&node["skin"]))? else {
                eprintln!("warning: the blob lacks node {source}, so its mesh is left out");
                continue;
            };
            for primitive in list(&file.item("meshes", mesh)?["primitives"]) {
                let material = file.item("materials", &primitive["material"]);
                let material = Material::new(material.unwrap_or(&Value::Null));
                let triangles = primitive::add(&mut model, &file, primitive, &material, &binding)?;
                by_texture.entry(material.texture).or_default().extend(triangles);
            }
        }
        for (texture, triangles) in by_texture {
            let start = model.indices.len() as u32;
            model.indices.extend(triangles);
            model.parts.push((Texture::new(&file, texture), start..model.indices.len() as u32));
        }
        ensure!(
            !model.indices.is_empty(),
            "its scene has no triangles; `animbake preview` draws a skeleton alone"
        );
        Ok(model)
    }

    /// The lowest and highest corners of the box round the model at rest.
    pub fn bounds(&self, rig: &Rig) -> (Vec3, Vec3) {
        let rest = layout::at_rest(rig);
        let skinned = |vertex: &Vertex| -> Vec3 {
            let by = |joint: u32| rest[joint as usize].transform_point(vertex.position);
            let shares = vertex.joints.into_iter().zip(vertex.weights);
            shares.map(|(joint, weight)| Vec3::from(by(joint)) * weight).sum()
        };
        let points = self.vertices.iter().map(skinned);
        points.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)))
    }
}

/// Refuses a blob that was plainly baked from another file.
fn check_rig(file: &File, rig: &Rig) -> Result<()> {
    let (nodes, skins) = (list(&file.json["nodes"]), list(&file.json["skins"]));
    let joints = skins.iter().map(|skin| list(&skin["joints"]).len());
    ensure!(
        (0..rig.node_count()).all(|node| rig.source_index(node) < nodes.len())
            && joints.eq((0..rig.skin_count()).map(|skin| rig.joints(skin).len())),
        "its nodes or skins are not those of the blob; bake the blob from this file"
    );
    Ok(())
}

/// The nodes of the default scene, or all nodes if there is no scene, by their index in the file.
fn scene(file: &File) -> Result<BTreeMap<usize, &Value>> {
    let Some(scene) = file.json["scenes"].get(number(&file.json["scene"]).unwrap_or(0)) else {
        return Ok(list(&file.json["nodes"]).iter().enumerate().collect());
    };
    let (mut nodes, mut waiting) = (BTreeMap::new(), Vec::from_iter(list(&scene["nodes"])));
    while let Some(index) = waiting.pop() {
        let node = file.item("nodes", index)?;
        if nodes.insert(number(index).unwrap_or(0), node).is_none() {
            waiting.extend(list(&node["children"]));
        }
    }
    Ok(nodes)
}

/// `None` for a rigid mesh whose node was stripped from the rig.
fn bind(rig: &Rig, source: usize, skin: Option<usize>) -> Result<Option<Binding>> {
    let node = (0..rig.node_count()).find(|&node| rig.source_index(node) == source);
    let (first_matrix, joints) = match (skin, node) {
        (Some(skin), _) => {
            ensure!(skin < rig.skin_count(), "it refers to skins[{skin}], which is not there");
            (layout::first_joint(rig, skin), Some(rig.joints(skin).len()))
        }
        (None, Some(node)) => (layout::node_matrix(rig, node), None),
        (None, None) => return Ok(None),
    };
    let first_weight = node.map_or(0, |node| layout::first_weight(rig, node));
    let weights = node.map_or(0, |node| rig.morph_targets(node).len());
    Ok(Some(Binding { first_matrix, joints, first_weight, weights }))
}
