//! What the last build read and wrote, by content.
//!
//! A record is trusted only after it is compared with its files, so a cache that is stale, lost or
//! overwritten by another build costs time and nothing else.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::manifest::{Asset, Manifest};
use super::stamp::Stamp;
use crate::Error;
use crate::bake::write_atomically;

/// Records by output.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cache(BTreeMap<String, Record>);

/// One bake. Its paths lead from the manifest's folder, so that a checkout may be moved.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    recipe: String,
    inputs: BTreeMap<PathBuf, Input>,
    output: String,
    /// For a build that skips the bake to repeat.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// One file's contents.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    hash: String,
    /// While the file has this stamp, it need not be read to know its hash.
    settled: Option<Stamp>,
}

/// `None` for a file that cannot be read.
pub type Hashes = BTreeMap<PathBuf, Option<Input>>;

impl Input {
    /// `stamp` was taken just now.
    pub fn of(
        manifest: &Manifest,
        file: &Path,
        stamp: Stamp,
        last: Option<&Record>,
    ) -> Option<Self> {
        let known = last.and_then(|last| last.inputs.get(&relative(manifest.folder(), file)));
        let settled = stamp.is_settled().then_some(stamp);
        match known {
            Some(known) if known.settled == Some(stamp) => Some(known.clone()),
            _ => Some(Self { settled, hash: hash_file(file)? }),
        }
    }
}

impl Cache {
    pub fn load(manifest: &Manifest) -> Self {
        let bytes = std::fs::read(Self::path(manifest)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&self, manifest: &Manifest) -> Result<(), Error> {
        let path = Self::path(manifest);
        let bytes = serde_json::to_vec(self).map_err(|cause| Error::io("write", &path, cause))?;
        let ignore = path.with_file_name(".gitignore");
        if !ignore.exists() {
            write_atomically(&ignore, b"*\n")?;
        }
        write_atomically(&path, &bytes)
    }

    pub fn get(&self, manifest: &Manifest, asset: &Asset) -> Option<&Record> {
        self.0.get(&Self::key(manifest, asset))
    }

    pub fn insert(&mut self, manifest: &Manifest, asset: &Asset, record: Record) {
        self.0.insert(Self::key(manifest, asset), record);
    }

    fn key(manifest: &Manifest, asset: &Asset) -> String {
        relative(&manifest.output_folder, &asset.output).to_string_lossy().into_owned()
    }

    pub fn path(manifest: &Manifest) -> PathBuf {
        let name = manifest.path.file_name().unwrap_or_default();
        manifest.output_folder.join(".animbake").join(name).with_added_extension("json")
    }
}

impl Record {
    /// `None` if an input could not be hashed or named.
    pub fn new(
        manifest: &Manifest,
        asset: &Asset,
        inputs: &Hashes,
        output: String,
    ) -> Option<Self> {
        let inputs = inputs.iter().map(|(path, hash)| {
            Some((relative(manifest.folder(), path).to_str()?.into(), hash.clone()?))
        });
        let inputs = inputs.collect::<Option<_>>()?;
        Some(Self {
            recipe: recipe(manifest, asset)?,
            inputs,
            output,
            warnings: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// Whether both are of the same contents, whatever their stamps.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|r| r.inputs.iter().map(|(path, i)| (path, &i.hash)));
        self.recipe == other.recipe && self.output == other.output && ours.eq(theirs)
    }

    pub fn inputs(&self, manifest: &Manifest) -> impl Iterator<Item = PathBuf> {
        self.inputs.keys().map(|path| manifest.folder().join(path))
    }
}

/// A hash of all that decides a blob, besides the contents of its inputs.
fn recipe(manifest: &Manifest, asset: &Asset) -> Option<String> {
    let mut settings = asset.settings.clone();
    let shorten = |path: &mut PathBuf| *path = relative(manifest.folder(), path);
    settings.clip_files.iter_mut().chain(&mut settings.buffer_roots).for_each(shorten);
    settings.side_files_mut().for_each(shorten);
    let source = relative(manifest.folder(), &asset.source);
    /// Raise it when the same inputs come to bake to something else, so that old outputs are made again.
    const REVISION: u32 = 2;
    Some(hash(&serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), REVISION, source, settings)).ok()?))
}

/// The same however the manifest's own path was spelt.
fn relative(folder: &Path, path: &Path) -> PathBuf {
    let path = path.strip_prefix(folder).unwrap_or(path);
    path.strip_prefix(".").unwrap_or(path).components().collect()
}

pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

pub fn hash_file(path: &Path) -> Option<String> {
    // A pipe or a device might never end.
    let length = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(std::fs::File::open(path).ok()?.take(length)).ok()?;
    Some(hasher.finalize().to_hex().to_string())
}
