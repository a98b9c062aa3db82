//! Every character that is on the GPU, as plain data to upload.

use super::encode::Borrowed;
use super::group::Group;
use super::read::Drawn;
use super::shape::Settings;
use super::tables::IdMap;
use crate::asset::Rig;
use crate::entity::Entity;
use crate::eval::Evaluator;

/// A rig or a clip that has not been used for so many frames is let go of.
const UNUSED_FRAMES: u64 = 256;

/// The programs of one frame, and the tables that they name. Once warm it allocates nothing.
pub struct Frame {
    settings: Settings,
    groups: Vec<Group>,
    /// Their places, by their rigs' fingerprints.
    places: IdMap<usize>,
    now: u64,
    evaluator: Evaluator,
    /// Empty between calls; only its room is kept.
    programs: Borrowed<'static>,
}

impl Frame {
    /// With no characters.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            groups: Vec::new(),
            places: IdMap::default(),
            now: 0,
            evaluator: Evaluator::default(),
            programs: Borrowed::default(),
        }
    }

    /// One for each rig that has lately been seen.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Starts the next frame.
    pub(crate) fn clear(&mut self) {
        self.now += 1;
        for group in &mut self.groups {
            group.clear();
            group.tables.now = self.now;
        }
        if self.now.is_multiple_of(UNUSED_FRAMES) {
            self.groups.retain(|group| {
                group.last_used + UNUSED_FRAMES >= self.now && !group.tables.is_stale(UNUSED_FRAMES)
            });
            self.places.clear();
            self.places.extend(self.groups.iter().map(|group| group.rig().fingerprint()).zip(0..));
        }
    }

    #[inline(always)]
    pub(crate) fn extend<'a>(&mut self, characters: impl Iterator<Item = (Entity, Drawn<'a>)>) {
        let mut programs = std::mem::take(&mut self.programs).recycle();
        for (entity, drawn) in characters {
            let rig = &drawn.pose.rig;
            let place = self.places.get(&rig.fingerprint()).copied();
            let place = place.unwrap_or_else(|| self.add_group(rig));
            self.groups[place].push(entity, drawn, &mut programs, &mut self.evaluator);
        }
        self.programs = programs.recycle();
    }

    #[cold]
    fn add_group(&mut self, rig: &Rig) -> usize {
        let mut group = Group::new(rig, &self.settings);
        group.tables.now = self.now;
        self.places.insert(rig.fingerprint(), self.groups.len());
        self.groups.push(group);
        self.groups.len() - 1
    }
}
