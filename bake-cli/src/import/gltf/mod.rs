//! Reads a .glb or .gltf file.

mod accessors;
mod buffers;
mod clips;
mod container;
mod contents;
mod document;
mod extras;
mod long_list;
mod meshes;
mod meshopt;
mod nodes;
mod pointers;
mod size;
mod vrm;
mod vrm_springs;
mod vrma;

use std::path::Path;

pub use contents::GltfContents;

use super::model::Model;
use super::properties::Properties;
use super::{Importer, Remarks, Scene, frame_rate};
use crate::{Error, ErrorKind};

/// The scene in `bytes`, which are the contents of `path`.
pub fn read(
    importer: &mut Importer,
    path: &Path,
    bytes: &[u8],
    remarks: &mut Remarks,
) -> Result<Scene, Error> {
    let parts = container::split(bytes)?;
    let document = document::Document::parse(&parts.json)?;
    size::check(&document, importer.allowance)?;
    let buffers = buffers::Buffers::new(&document, parts.binary, path, importer);
    let mut accessors = accessors::Accessors::new(&document, buffers);
    let (mut scene, places) = nodes::read(&document, &mut remarks.warnings)?;
    scene.skins = nodes::skins(&document, &places, &mut accessors)?;
    scene.human_bones = vrm::human_bones(&document.extensions, &places);
    scene.springs = vrm_springs::read(&document, &scene.nodes, &places, &mut remarks.warnings);
    scene.properties = Properties::new(&parts.json);
    let pointers = pointers::Pointers::default();
    let mut reader = clips::Reader { places: &places, accessors, pointers, scene, remarks };
    reader.read_all(&document)?;
    frame_rate::detect(&mut reader.scene.clips);
    vrma::name_tracks(&mut reader.scene, &document.extensions, &places)?;
    Ok(reader.scene)
}

/// The meshes in `bytes`, which are the contents of `path`.
pub fn read_model(importer: &mut Importer, path: &Path, bytes: &[u8]) -> Result<Model, Error> {
    let parts = container::split(bytes)?;
    let document = document::Document::parse(&parts.json)?;
    size::check(&document, importer.allowance)?;
    let json = serde_json::from_str(&parts.json).map_err(|e| Error::new(ErrorKind::Input, e))?;
    let buffers = buffers::Buffers::new(&document, parts.binary, path, importer);
    let mut accessors = accessors::Accessors::new(&document, buffers);
    let (mut scene, places) = nodes::read(&document, &mut Vec::new())?;
    scene.skins = nodes::skins(&document, &places, &mut accessors)?;
    meshes::read(&json, &document, scene, &mut accessors)
}
