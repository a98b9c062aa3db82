//! Tells a file's format from its contents, and reads it with that format's reader.

use std::path::Path;

#[cfg(feature = "fbx")]
use super::fbx;
use super::model::Model;
use super::text::{decode_text, opening};
use super::{Importer, Remarks, Scene, bvh, gltf};
use crate::Error;

pub const GLTF_EXTENSIONS: [&str; 2] = ["glb", "gltf"];
pub const OTHER_EXTENSIONS: [&str; 4] = ["fbx", "bvh", "vrm", "vrma"];

/// The scene in `bytes`, which are the contents of `path`.
pub fn read(
    importer: &mut Importer,
    path: &Path,
    bytes: &[u8],
    remarks: &mut Remarks,
) -> Result<Scene, Error> {
    let opening = opening(bytes);
    if is_fbx(&opening) {
        fbx::read(bytes, &mut remarks.warnings)
    } else if bvh::is_bvh(&opening) {
        bvh::read(path, &decode_text(bytes)?, &mut remarks.notes)
    } else {
        gltf::read(importer, path, bytes, remarks)
    }
}

/// The meshes in `bytes`, which are the contents of `path`.
pub fn read_model(importer: &mut Importer, path: &Path, bytes: &[u8]) -> Result<Model, Error> {
    let opening = opening(bytes);
    if is_fbx(&opening) {
        fbx::read_model(bytes)
    } else if bvh::is_bvh(&opening) {
        Ok(Model::default())
    } else {
        gltf::read_model(importer, path, bytes)
    }
}

/// Whether `path` is named as a source is.
pub fn has_source_extension(path: &Path) -> bool {
    let own = path.extension().unwrap_or_default();
    GLTF_EXTENSIONS.iter().chain(&OTHER_EXTENSIONS).any(|known| own.eq_ignore_ascii_case(known))
}

/// An ASCII file opens with comments, and then with its header.
fn is_fbx(opening: &str) -> bool {
    let mut lines = opening.lines().map(str::trim_start).filter(|line| !line.is_empty());
    let has_header = |line: &str| line.starts_with("FBXHeaderExtension");
    opening.starts_with("Kaydara FBX")
        || opening.trim_start().starts_with("; FBX")
        || lines.find(|line| !line.starts_with(';')).is_some_and(has_header)
}

#[cfg(not(feature = "fbx"))]
mod fbx {
    use super::{Error, Model, Scene};
    use crate::error::refuse;

    const ABSENT: &str = "an FBX file, and this animbake was built without its `fbx` feature; \
        install it with its default features, or convert the file to glTF";

    pub fn read(_: &[u8], _: &mut Vec<String>) -> Result<Scene, Error> {
        refuse!("{ABSENT}")
    }

    pub fn read_model(_: &[u8]) -> Result<Model, Error> {
        refuse!("{ABSENT}")
    }
}
