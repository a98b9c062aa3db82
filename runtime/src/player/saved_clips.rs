//! How a save tells apart the clips of several blobs. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use crate::asset::{Clip, Library};
use crate::error::Error;

/// Before version 4 it is empty, and a clip's label is its name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SavedClips(Vec<SavedClip>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedClip {
    /// What the rest of the save calls it: its name, unless another has that.
    label: String,
    name: String,
    /// That of its blob.
    checksum: u32,
}

impl SavedClips {
    pub fn label(&mut self, clip: &Clip) -> String {
        let (name, checksum) = (clip.name(), clip.library_checksum());
        if let Some(known) = self.named(name).find(|known| known.checksum == checksum) {
            return known.label.clone();
        }
        let mut label = name.to_owned();
        while self.0.iter().any(|known| known.label == label) {
            label.push('\'');
        }
        self.0.push(SavedClip { label: label.clone(), name: name.into(), checksum });
        label
    }

    /// The clip with `label`, from a game that finds clips by name alone.
    pub fn find_by_name(
        &self,
        label: &str,
        find: impl FnOnce(&str) -> Result<Clip, Error>,
    ) -> Result<Clip, Error> {
        let (name, checksum) = self.entry(label);
        let clip = find(name)?;
        let is_it = self.named(name).count() < 2 || checksum == Some(clip.library_checksum());
        if is_it { Ok(clip) } else { Err(two_named(name)) }
    }

    /// The clip with `label`: from the blob that it was saved with or, if that has been baked again, from
    /// the only one that can be its successor.
    pub fn find_in(&self, label: &str, libraries: &[&Library]) -> Result<Clip, Error> {
        let (name, checksum) = self.entry(label);
        let holders = || libraries.iter().filter(|library| library.find_clip(name).is_some());
        if let Some(library) = holders().find(|library| Some(library.checksum()) == checksum) {
            return library.clip(name);
        }
        let is_known =
            |library: &Library| self.0.iter().any(|own| own.checksum == library.checksum());
        let mut likely: Vec<_> = holders().collect();
        let has_enough = likely.len() >= self.named(name).count();
        if likely.len() > 1 {
            likely.retain(|library| !is_known(library));
        }
        match likely[..] {
            [library] if has_enough => library.clip(name),
            _ if holders().count() == 0 => libraries[0].clip(name),
            _ => Err(two_named(name)),
        }
    }

    fn entry<'a>(&'a self, label: &'a str) -> (&'a str, Option<u32>) {
        let saved = self.0.iter().find(|known| known.label == label);
        saved.map_or((label, None), |saved| (&saved.name, Some(saved.checksum)))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &SavedClip> {
        self.0.iter().filter(move |known| known.name == name)
    }
}

fn two_named(name: &str) -> Error {
    Error::Invalid(format!(
        "two blobs have a clip named {name:?}, and the saved player's cannot be told by that name; \
         give `load_from` both blobs as they were when it was saved, or rename one clip"
    ))
}
