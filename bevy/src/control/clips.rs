//! Finds a character's clips by name.

use animbake::{Clip, Error, Library, Rig};
use bevy::prelude::*;

use crate::assets::blob::Blob;
use crate::assets::libraries::{Libraries, Loaded};

/// The clips of an [`Animated`](crate::Animated) entity, for building machines and blend spaces.
pub struct Clips<'a> {
    pub(crate) libraries: &'a Libraries,
    /// They have all loaded. The first has the rig.
    pub(crate) blobs: &'a [AssetId<Blob>],
}

impl Clips<'_> {
    /// The clip of that name: its own blob's, or else the first of those of
    /// [`with_clips`](crate::Animated::with_clips), retargeted if need be.
    pub fn get(&self, name: &str) -> Result<Clip, Error> {
        let mut error = match self.own().library.clip(name) {
            Ok(clip) => return Ok(clip),
            Err(error) => error,
        };
        for blob in &self.blobs[1..] {
            match self.libraries.blobs[blob].library.clip(name) {
                Ok(clip) => return self.adopt(&clip),
                Err(other @ Error::UnknownName { nearest: Some(_), .. }) => error = other,
                Err(_) => {}
            }
        }
        Err(error)
    }

    /// [`get`](Self::get) for each name.
    pub fn all<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Result<Vec<Clip>, Error> {
        names.into_iter().map(|name| self.get(name)).collect()
    }

    /// A clip of any other blob, retargeted if need be. The character's bounds grow to cover it.
    pub fn adopt(&self, clip: &Clip) -> Result<Clip, Error> {
        self.own().adopt(clip)
    }

    /// The machine of a graph in its own blob, to add rules to or to seed.
    pub fn graph(&self, name: &str) -> Result<animbake::Machine, Error> {
        self.own().library.graph(name)
    }

    /// The rig of its own blob.
    pub fn rig(&self) -> Rig {
        self.own().library.rig()
    }

    pub(super) fn library(&self) -> &Library {
        &self.own().library
    }

    pub(super) fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.blobs.iter().map(|blob| &self.libraries.blobs[blob].library)
    }

    fn own(&self) -> &Loaded {
        &self.libraries.blobs[&self.blobs[0]]
    }
}
