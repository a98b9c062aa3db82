//! The loads of each file of scenes or clips. Bevy does not say when a reload is under way, and of two
//! that overlap it keeps whichever ends last.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use animbake::Library;
use bevy::asset::AssetPath;
use bevy::prelude::*;

/// The loaders share it with the world.
#[derive(Resource, Clone, Default)]
pub(crate) struct Loads(Arc<Mutex<HashMap<AssetPath<'static>, File>>>);

#[derive(Default)]
pub(super) struct File {
    begun: u64,
    pub under_way: u32,
    /// Since a load last began or ended.
    pub quiet_frames: u32,
    /// While loads overlap, the blob of the one that began last of those that have ended.
    newest: Option<(u64, Library)>,
    /// How often its scenes have been loaded: in all, and since it was last quiet.
    pub scene_loads: u64,
    pub recent_scene_loads: u32,
    /// Whether two of those came so close together that the older may be the one that shows.
    pub was_raced: bool,
    json_hash: Option<u64>,
    /// Whether its scenes have been loaded with other contents than before, since this was last taken.
    pub has_new_scenes: bool,
    /// Whether its blob has been reloaded, and its scenes have yet to be.
    pub has_stale_scenes: bool,
}

impl Loads {
    pub(super) fn files(&self) -> MutexGuard<'_, HashMap<AssetPath<'static>, File>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn begin(&self, path: &AssetPath) -> Load<'_> {
        let mut load = Load { loads: self, path: path.without_label().into_owned(), number: 0 };
        load.number = load.note(|file| {
            file.under_way += 1;
            file.begun += 1;
            file.begun
        });
        load
    }
}

/// It is under way until it is dropped.
pub(super) struct Load<'a> {
    loads: &'a Loads,
    path: AssetPath<'static>,
    number: u64,
}

impl Load<'_> {
    pub fn is_of_scenes(&self, json: &[u8]) {
        let hash = hash(json);
        self.note(|file| {
            file.scene_loads += 1;
            file.recent_scene_loads += 1;
            file.was_raced |= file.recent_scene_loads > 1;
            file.has_new_scenes |= file.json_hash.replace(hash).is_some_and(|old| old != hash);
        });
    }

    /// `own`, unless a load that began later has overtaken this one.
    pub fn newest(&self, own: Library) -> Library {
        self.note(|file| {
            file.newest.take_if(|(number, _)| *number < self.number);
            file.newest.get_or_insert((self.number, own)).1.clone()
        })
    }

    fn note<R>(&self, change: impl FnOnce(&mut File) -> R) -> R {
        let mut files = self.loads.files();
        let file = files.entry(self.path.clone()).or_default();
        file.quiet_frames = 0;
        change(file)
    }
}

impl Drop for Load<'_> {
    fn drop(&mut self) {
        self.note(|file| {
            file.under_way -= 1;
            file.newest.take_if(|_| file.under_way == 0);
        });
    }
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
