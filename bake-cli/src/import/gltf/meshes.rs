//! Reads the triangles of each node's mesh, with their skins and morph targets.

use std::collections::BTreeMap;
use std::sync::Arc;

use animbake::write::Skin;
use glam::Vec3;
use serde_json::Value;

use super::accessors::{Accessors, Integers, Role};
use super::document::{Document, item};
use crate::Error;
use crate::error::refuse;
use crate::import::Scene;
use crate::import::model::{Influence, Mesh, Model, check_size, from_rows};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// `json` is the whole file, since a [`Document`] leaves out what a bake must not be refused for.
pub fn read(
    json: &Value,
    document: &Document,
    scene: Scene,
    accessors: &mut Accessors,
) -> Result<Model, Error> {
    let sources = Vec::from_iter(scene.nodes.iter().map(|node| &document.nodes[node.source]));
    let mut model = Model::new(scene.nodes);
    let mut reader = Reader { accessors, morph_numbers: 0 };
    for (node, source) in sources.into_iter().enumerate() {
        let Some(index) = source.mesh.map(|mesh| mesh.value()) else { continue };
        let skin = source.skin.map(|skin| item(&scene.skins, "skins", skin.value())).transpose()?;
        for primitive in list(&json["meshes"][index]["primitives"]) {
            let mesh = reader.primitive(primitive, skin);
            let mesh = mesh.map_err(|error| error.within(format_args!("meshes[{index}]")))?;
            model.add(Mesh { node, ..mesh })?;
        }
    }
    Ok(model)
}

struct Reader<'r, 'a, 'b> {
    accessors: &'r mut Accessors<'a, 'b>,
    /// How many have been gone through. Any number of targets may share one long accessor.
    morph_numbers: u64,
}

impl Reader<'_, '_, '_> {
    fn primitive(&mut self, primitive: &Value, skin: Option<&Skin>) -> Result<Mesh, Error> {
        if !primitive["extensions"]["KHR_draco_mesh_compression"].is_null() {
            refuse!("it is compressed with Draco; export it without, or with meshopt");
        }
        let attributes = &primitive["attributes"];
        let positions = Vec::from_iter(vectors(&self.numbers(&attributes["POSITION"])?));
        let corners: Vec<u32> = match &primitive["indices"] {
            Value::Null => (0..positions.len() as u32).collect(),
            indices => self.numbers(indices)?.iter().map(|&corner| corner as u32).collect(),
        };
        let triangles = triangles(index(&primitive["mode"]).unwrap_or(TRIANGLES), &corners);
        let mut mesh = Mesh { positions, triangles, ..Mesh::default() };
        if let Some(skin) = skin {
            let nodes = skin.joints.iter().map(|&node| node as usize);
            mesh.joints = nodes.zip(skin.inverse_binds.iter().map(from_rows)).collect();
            mesh.influences = self.influences(attributes)?;
        }
        for target in list(&primitive["targets"]) {
            let offsets = self.numbers(&target["POSITION"])?;
            self.morph_numbers += offsets.len() as u64;
            check_size(self.morph_numbers / 12)?;
            let moved = (0..).zip(vectors(&offsets)).filter(|(_, offset)| *offset != Vec3::ZERO);
            mesh.morphs.push(moved.collect());
        }
        Ok(mesh)
    }

    fn influences(&mut self, attributes: &Value) -> Result<Vec<Influence>, Error> {
        let mut influences = Vec::new();
        let sets: BTreeMap<&str, &Value> = (attributes.as_object().into_iter().flatten())
            .filter_map(|(name, joints)| Some((name.strip_prefix("JOINTS_")?, joints)))
            .collect();
        for (set, joints) in sets {
            let joints = self.numbers(joints)?;
            let weights = self.numbers(&attributes[format!("WEIGHTS_{set}")])?;
            let influence = |(at, (&joint, &weight)): (u32, (&f32, &f32))| Influence {
                vertex: at / 4,
                joint: joint as u32,
                weight,
            };
            influences.extend((0..).zip(joints.iter().zip(weights.iter())).map(influence));
            check_size(influences.len() as u64)?;
        }
        Ok(influences)
    }

    /// None, where no accessor is named.
    fn numbers(&mut self, accessor: &Value) -> Result<Arc<Vec<f32>>, Error> {
        let Some(accessor) = index(accessor) else { return Ok(Arc::default()) };
        self.accessors.numbers(accessor, Role::Anything, Integers::AsMarked)
    }
}

/// Points and lines give none.
fn triangles(mode: usize, corners: &[u32]) -> Vec<[u32; 3]> {
    let each_three = corners.windows(3).enumerate();
    match mode {
        TRIANGLES => corners.as_chunks().0.to_vec(),
        STRIP => each_three.map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect(),
        FAN => corners.windows(3).map(|it| [corners[0], it[1], it[2]]).collect(),
        _ => Vec::new(),
    }
}

fn vectors(numbers: &[f32]) -> impl Iterator<Item = Vec3> {
    numbers.as_chunks().0.iter().copied().map(Vec3::from_array)
}

fn index(value: &Value) -> Option<usize> {
    value.as_f64().map(|index| index as usize)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
