//! Reads source files into a [`Scene`]: nodes, skins, and clips of curves.

mod armature;
pub(crate) mod bind;
mod bvh;
#[cfg(feature = "fbx")]
mod fbx;
mod file;
mod formats;
mod frame_rate;
mod gltf;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod model;
mod names;
mod properties;
mod remarks;
mod scene;
mod space;
pub mod springs;
mod text;
mod times;
mod transforms;
mod upright;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use file::read_file;
pub(crate) use formats::{GLTF_EXTENSIONS, has_source_extension};
pub(crate) use frame_rate::Fps;
pub use gltf::GltfContents;
use names::make_unique;
pub(crate) use names::name_clips;
use remarks::Remarks;
pub(crate) use scene::*;
pub(crate) use space::Space;
pub(crate) use text::decode_text;
pub(crate) use times::{USUAL_RATES, time_within};
pub(crate) use transforms::{decompose, unit};
pub(crate) use upright::put_upright;

use crate::Error;

/// Reads the files of one asset, and notes what it met on the way.
pub(crate) struct Importer<'a> {
    /// Folders that buffers may lie in, besides the source's own and the working directory.
    pub buffer_roots: &'a [PathBuf],
    /// New names of the rig's nodes, by their old ones. A clip file may use either.
    pub renamed_nodes: BTreeMap<String, String>,
    /// The contents of files, if they are to be read from here and not from the disk.
    pub given: Option<&'a BTreeMap<PathBuf, Vec<u8>>>,
    /// How many more bytes may be decoded.
    pub allowance: u64,
    /// Every file that was read or tried.
    pub files: &'a mut Vec<PathBuf>,
    /// Each names its file.
    pub warnings: Vec<String>,
    /// What was mended or decided on the user's behalf. Each names its file.
    pub notes: Vec<String>,
}

impl<'a> Importer<'a> {
    pub fn new(buffer_roots: &'a [PathBuf], files: &'a mut Vec<PathBuf>) -> Self {
        Self {
            buffer_roots,
            renamed_nodes: BTreeMap::new(),
            given: None,
            allowance: limits::DECODED_BYTES,
            files,
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The scene of one file, with a name of its own for each clip.
    pub fn read(&mut self, path: &Path) -> Result<Scene, Error> {
        let mut scene = self.open(path)?;
        scene.clips = name_clips(&[path], vec![scene.clips], &mut self.notes);
        Ok(scene)
    }

    /// The scene of one file. Its clips' names are as written.
    pub fn open(&mut self, path: &Path) -> Result<Scene, Error> {
        self.parse(path, &self.contents(path)?)
    }

    /// The scene in `bytes`, which are the contents of `path`.
    pub fn parse(&mut self, path: &Path, bytes: &[u8]) -> Result<Scene, Error> {
        let mut remarks = Remarks::default();
        let scene = formats::read(self, path, bytes, &mut remarks);
        let named = |text: &String| format!("{}: {text}", path.display());
        self.warnings.extend(remarks.warnings.iter().map(named));
        self.notes.extend(remarks.notes.iter().map(named));
        scene.map_err(|error| error.within(path.display()))
    }

    /// The meshes of one file. A bake never asks for them.
    pub fn read_model(&mut self, path: &Path) -> Result<model::Model, Error> {
        let model = formats::read_model(self, path, &self.contents(path)?);
        model.map_err(|error| error.within(path.display()))
    }

    /// Does `work`, and puts the file's name before its error and its warnings.
    pub fn in_file<T>(
        &mut self,
        path: &Path,
        work: impl FnOnce(&mut Self, &mut Vec<String>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut warnings = Vec::new();
        let result = work(self, &mut warnings).map_err(|error| error.within(path.display()));
        self.warnings.extend(warnings.iter().map(|text| format!("{}: {text}", path.display())));
        result
    }

    pub fn contents(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let Some(given) = self.given else { return read_file(path) };
        given.get(path).cloned().ok_or_else(|| Error::io("read", path, "it was not given"))
    }

    /// Lists `path` among the files that the result depends on.
    pub fn note(&mut self, path: &Path) {
        if !self.files.iter().any(|known| known == path) {
            self.files.push(path.to_owned());
        }
    }
}
