//! Finds the file whose meshes a preview draws. A blob holds none of its own.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use animbake::Clip;

use crate::Error;
use crate::import::{Importer, has_source_extension};
use crate::picture::Surface;
use crate::pipeline::{DEFAULT_NAME, Manifest, same_path};

pub struct MeshSource {
    pub path: PathBuf,
    buffer_roots: Vec<PathBuf>,
}

impl MeshSource {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), buffer_roots: Vec::new() }
    }

    /// The files that may hold the meshes of a source or a blob, the likeliest first.
    pub fn of(input: &Path) -> Vec<Self> {
        let mut magic = [0; 8];
        let opened = File::open(input).and_then(|mut file| file.read_exact(&mut magic));
        if opened.is_err() || magic != *b"ANIMBLOB" {
            return vec![Self::at(input)];
        }
        Self::in_manifest(input).map_or_else(|| Self::beside(input), |source| vec![source])
    }

    /// Its meshes on the clip's rig, if it has any.
    pub fn surface(&self, clip: &Clip) -> Result<Option<Surface>, Error> {
        let mut files = Vec::new();
        let model = Importer::new(&self.buffer_roots, &mut files).read_model(&self.path)?;
        if model.meshes.is_empty() {
            return Ok(None);
        }
        let unfit = "its nodes are not the rig's; give --mesh the file that the rig was baked from";
        Surface::new(model, clip).map(Some).ok_or_else(|| Error::input(&self.path, unfit))
    }

    /// By a manifest in the working directory, or in the blob's folder or one above that.
    fn in_manifest(blob: &Path) -> Option<Self> {
        let blob = std::path::absolute(blob).ok()?;
        let folders = [Path::new("")].into_iter().chain(blob.ancestors().skip(1));
        let manifests = folders.flat_map(|folder| Manifest::read(&folder.join(DEFAULT_NAME)));
        let mut assets = manifests.flat_map(|manifest| manifest.assets);
        let asset = assets.find(|asset| same_path(&asset.output, &blob))?;
        Some(Self { path: asset.source, buffer_roots: asset.settings.buffer_roots })
    }

    fn beside(blob: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(Path::new(".").join(blob).with_file_name(""))
            .into_iter()
            .flatten()
            .flatten();
        let mut paths: Vec<PathBuf> = entries
            .map(|entry| blob.with_file_name(entry.file_name()))
            .filter(|path| path.file_stem() == blob.file_stem() && has_source_extension(path))
            .collect();
        paths.sort();
        paths.iter().map(|path| Self::at(path)).collect()
    }
}
