//! Turns one glTF primitive into vertices and triangles.

use anyhow::{Result, bail, ensure};
use glam::{Vec4, Vec4Swizzles};
use serde_json::Value;

use super::file::{File, list, number};
use super::material::Material;
use super::{Delta, Model, Vertex, accessor};

/// Where in a character's results to find what moves a mesh.
pub struct Binding {
    /// Its node's matrix, or its skin's first.
    pub first_matrix: u32,
    /// How many joints its skin has, if it is skinned.
    pub joints: Option<usize>,
    pub first_weight: u32,
    pub weights: usize,
}

/// Adds a primitive's vertices to `model`, and returns its triangles. Points and lines give none.
pub fn add(
    model: &mut Model,
    file: &File,
    primitive: &Value,
    material: &Material,
    binding: &Binding,
) -> Result<Vec<u32>> {
    let attributes = &primitive["attributes"];
    let Some(positions) = attributes.get("POSITION") else { return Ok(Vec::new()) };
    let is_draco = primitive["extensions"].get("KHR_draco_mesh_compression").is_some();
    if is_draco && file.item("accessors", positions)?.get("bufferView").is_none() {
        bail!("its meshes are compressed with Draco, which the viewer lacks; export it without");
    }
    let positions = accessor::read(file, positions)?;
    let (first, count) = (model.vertices.len(), positions.len());
    let read = |set: &Value, name: &str, default: [f32; 4]| {
        let Some(index) = set.get(name) else { return Ok(vec![default; count]) };
        let values = accessor::read(file, index)?;
        ensure!(values.len() == count, "{name} and POSITION differ in length; export it again");
        Ok(values)
    };
    let normals = read(attributes, "NORMAL", [0.0; 4])?;
    let uvs = read(attributes, &format!("TEXCOORD_{}", material.uv_set), [0.0; 4])?;
    let colors = read(attributes, "COLOR_0", [1.0; 4])?;
    let skin = if binding.joints.is_some() { attributes } else { &Value::Null };
    let joints = read(skin, "JOINTS_0", [0.0; 4])?;
    let weights = read(skin, "WEIGHTS_0", [1.0, 0.0, 0.0, 0.0])?;
    let last_joint = binding.joints.unwrap_or(1).saturating_sub(1) as u32;

    let mut targets = Vec::new();
    for target in list(&primitive["targets"]).iter().take(binding.weights) {
        targets.push([read(target, "POSITION", [0.0; 4])?, read(target, "NORMAL", [0.0; 4])?]);
    }
    ensure!(
        first + model.deltas.len() + count * (1 + targets.len()) <= accessor::MOST_ELEMENTS,
        "it has over {} vertices and morph deltas; simplify it",
        accessor::MOST_ELEMENTS
    );
    for index in 0..count {
        let weights = Vec4::from(weights[index]);
        model.vertices.push(Vertex {
            position: Vec4::from(positions[index]).xyz().into(),
            normal: Vec4::from(normals[index]).xyz().into(),
            uv: material.uv_transform.transform_point2(Vec4::from(uvs[index]).xy()).into(),
            color: (Vec4::from(colors[index]) * material.color).into(),
            cutoff: material.cutoff,
            joints: joints[index].map(|at| binding.first_matrix + (at as u32).min(last_joint)),
            weights: (weights / weights.element_sum().max(1e-6)).into(),
            morph: [model.deltas.len() as u32, binding.first_weight, targets.len() as u32],
        });
        let deltas = targets.iter().map(|[by, turn]| Delta([by[index], turn[index]]));
        model.deltas.extend(deltas);
    }

    let corners: Vec<usize> = match primitive.get("indices") {
        Some(indices) => accessor::read(file, indices)?.iter().map(|at| at[0] as usize).collect(),
        None => (0..count).collect(),
    };
    ensure!(corners.iter().all(|&at| at < count), "an index is past its vertices; export it again");
    let triangles = triangles(number(&primitive["mode"]), &corners);
    Ok(triangles.iter().map(|corner| (first + corner) as u32).collect())
}

/// Winding is not kept, as both sides of a triangle are drawn.
fn triangles(mode: Option<usize>, corners: &[usize]) -> Vec<usize> {
    match mode {
        None | Some(4) => corners[..corners.len() / 3 * 3].to_vec(),
        Some(5) => corners.windows(3).flatten().copied().collect(),
        Some(6) => corners.windows(3).flat_map(|edge| [corners[0], edge[1], edge[2]]).collect(),
        _ => Vec::new(),
    }
}
