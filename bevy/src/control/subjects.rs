//! Finds the clip or the blend space of a name, and keeps those that take work to find.

use animbake::{Error, Library};

use super::clips::Clips;
use super::definitions::{Build, Definition};
use super::play::{Name, Subject};

/// One character's blend spaces and borrowed clips, so that playing them in each frame allocates nothing.
/// It is emptied when any of the character's blobs is reloaded.
#[derive(Clone, Default)]
pub(crate) struct Subjects {
    libraries: Vec<Library>,
    found: Vec<(Name, Subject)>,
}

impl Subjects {
    pub fn find(
        &mut self,
        name: &Name,
        definitions: &[Definition],
        clips: &Clips,
    ) -> Result<Subject, Error> {
        let mut spaces = definitions.iter().filter(|own| matches!(own.build, Build::Space(_)));
        let find_clip = |name| clips.get(name).map(Subject::Clip);
        if clips.blobs.len() == 1 && spaces.next().is_none() {
            return find_clip(name);
        }

        let address = |library: &Library| library.as_bytes().as_ptr();
        if !self.libraries.iter().map(address).eq(clips.libraries().map(address)) {
            *self = Self { libraries: clips.libraries().cloned().collect(), found: Vec::new() };
        }
        if let Some((_, subject)) = self.found.iter().find(|(own, _)| own == name) {
            return Ok(subject.clone());
        }
        let mut named = definitions.iter().filter(|own| own.name == *name);
        let subject = match named.find_map(|own| own.space(clips)) {
            Some(space) => Subject::Space(space?),
            None => find_clip(name).map_err(|error| with_spaces(error, definitions))?,
        };
        self.found.push((name.clone(), subject.clone()));
        Ok(subject)
    }
}

/// The name may have been meant for a blend space.
fn with_spaces(error: Error, definitions: &[Definition]) -> Error {
    let spaces = definitions.iter().filter(|own| matches!(own.build, Build::Space(_)));
    let names: Vec<_> = spaces.map(|own| format!("{:?}", own.name)).collect();
    match error {
        Error::UnknownName { .. } if !names.is_empty() => {
            Error::Invalid(format!("{error} (its blend spaces are {})", names.join(", ")))
        }
        _ => error,
    }
}
