//! Every character that is on the GPU, as plain data to upload.

use super::encode::Borrowed;
use super::group::Group;
use super::read::Drawn;
use super::recent::Recent;
use super::shape::Settings;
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
    places: Recent,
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
            places: Recent::default(),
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
        self.groups.iter_mut().for_each(|group| group.start_frame(self.now));
        if self.now.is_multiple_of(UNUSED_FRAMES) {
            self.groups.retain(|group| {
                group.last_used + UNUSED_FRAMES >= self.now && !group.tables.is_stale(UNUSED_FRAMES)
            });
            self.places.clear();
        }
    }

    #[inline(always)]
    pub(crate) fn extend<'a>(&mut self, characters: impl Iterator<Item = (Entity, Drawn<'a>)>) {
        let mut programs = std::mem::take(&mut self.programs).recycle();
        for (entity, drawn) in characters {
            let rig = &drawn.pose.rig;
            let place = self.places.get(rig.fingerprint()).unwrap_or_else(|| self.find_group(rig));
            self.groups[place as usize].push(entity, drawn, &mut programs, &mut self.evaluator);
        }
        self.programs = programs.recycle();
    }

    #[cold]
    fn find_group(&mut self, rig: &Rig) -> u32 {
        let place = self.groups.iter().position(|group| group.rig() == rig).unwrap_or_else(|| {
            let mut group = Group::new(rig, &self.settings);
            group.start_frame(self.now);
            self.groups.push(group);
            self.groups.len() - 1
        });
        self.places.put(rig.fingerprint(), place as u32);
        place as u32
    }
}
