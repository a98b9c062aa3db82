//! All that a glTF file holds, for a program that also draws its meshes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::buffers::Buffers;
use super::container;
use super::document::Document;
use crate::Error;
use crate::import::{Importer, read_file};

/// For the viewer alone, and outside the compatibility promise.
///
/// A part that cannot be read keeps its error, since nothing may need it.
pub struct GltfContents {
    /// It stays untyped, as the gltf crate refuses quantised meshes and other valid files.
    pub json: Value,
    /// The bytes of each buffer view, decoded if they are compressed.
    pub views: Vec<Result<Vec<u8>, Error>>,
    /// The bytes of each image that has a URI.
    pub images: Vec<Option<Result<Vec<u8>, Error>>>,
}

impl GltfContents {
    /// Reads a .glb or .gltf file, and the files that it names.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = read_file(path)?;
        let parts = container::split(&bytes)?;
        let document = Document::parse(&parts.json)?;
        let json: Value = serde_json::from_str(&parts.json).map_err(|e| Error::input(path, e))?;

        // Textures are often shared from another folder.
        let (anywhere, mut files) = ([PathBuf::from("/")], Vec::new());
        let mut importer = Importer::new(&anywhere, &mut files);
        let mut buffers = Buffers::new(&document, parts.binary, path, &mut importer);
        let views = (0..document.buffer_views.len()).map(|view| Ok(buffers.view(view)?.0.to_vec()));
        let views = views.collect();
        let images = json["images"].as_array().into_iter().flatten();
        let images = images.map(|image| Some(buffers.fetch(image["uri"].as_str()?))).collect();
        Ok(Self { json, views, images })
    }
}
