//! Tells a file's format from its contents, and reads it with that format's reader.

use std::path::Path;

use super::text::{decode_text, opening};
use super::{Importer, Scene, bvh, gltf};
use crate::Error;

pub const GLTF_EXTENSIONS: [&str; 2] = ["glb", "gltf"];
pub const OTHER_EXTENSIONS: [&str; 4] = ["fbx", "bvh", "vrm", "vrma"];

/// The scene in `bytes`, which are the contents of `path`.
pub fn read(
    importer: &mut Importer,
    path: &Path,
    bytes: &[u8],
    warnings: &mut Vec<String>,
) -> Result<Scene, Error> {
    let opening = opening(bytes);
    if is_fbx(&opening) {
        read_fbx(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes), warnings)
    } else if bvh::is_bvh(&opening) {
        bvh::read(path, &decode_text(bytes)?, warnings)
    } else {
        gltf::read(importer, path, bytes, warnings)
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

#[cfg(feature = "fbx")]
use super::fbx::read as read_fbx;

#[cfg(not(feature = "fbx"))]
fn read_fbx(_: &[u8], _: &mut Vec<String>) -> Result<Scene, Error> {
    crate::error::refuse!(
        "an FBX file, and this animbake was built without its `fbx` feature; install it with its \
         default features, or convert the file to glTF"
    )
}
