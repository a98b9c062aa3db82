//! The libraries that are in use, and hot reload.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use animbake::{Clip, Error, Library, Reload, Retarget, RigBounds};
use bevy::prelude::*;

use super::blob::{Blob, BlobClip};
use crate::control::animated::Animated;
use crate::step::animator::Animator;

/// Each asset as the world's players last knew it.
#[derive(Resource, Default)]
pub(crate) struct Libraries {
    pub blobs: HashMap<AssetId<Blob>, Loaded>,
    /// Those of the labelled clips that have been played, whose blobs need not be loaded.
    pub labelled: HashMap<AssetId<BlobClip>, Library>,
}

impl Libraries {
    /// Whether a scene that does not fit `blob` may be about to be replaced by a reload.
    pub fn is_settling(&self, _blob: AssetId<Blob>) -> bool {
        false
    }
}

pub(crate) struct Loaded {
    pub library: Library,
    guests: Mutex<Guests>,
    /// The glTF that it was baked from, from its first reload on.
    source: Option<Handle<Gltf>>,
}

/// What clips from other blobs add to a blob.
pub(crate) struct Guests {
    /// Each with its form for this rig. That is made once, since characters are batched by clip.
    clips: Vec<(Clip, Clip)>,
    pub reach: RigBounds,
    /// Whether characters' bounds have yet to follow `reach`.
    pub has_grown: bool,
}

impl Loaded {
    fn new(blob: &Blob) -> Self {
        let guests = Guests { clips: Vec::new(), reach: blob.reach.clone(), has_grown: true };
        Self { library: Library::clone(blob), guests: Mutex::new(guests), source: None }
    }

    pub fn guests(&self) -> MutexGuard<'_, Guests> {
        self.guests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A clip of any blob, as one of this rig.
    pub fn adopt(&self, clip: &Clip) -> Result<Clip, Error> {
        let mut guests = self.guests();
        if let Some((_, adopted)) = guests.clips.iter().find(|(guest, _)| guest == clip) {
            return Ok(adopted.clone());
        }
        let adopted = match clip.rig() == self.library.rig() {
            true => clip.clone(),
            false => Retarget::new(&clip.rig(), &self.library.rig())?.clip(clip)?,
        };
        guests.reach.include(&adopted);
        guests.has_grown = true;
        guests.clips.push((clip.clone(), adopted.clone()));
        Ok(adopted)
    }

    fn reload(&mut self, blob: &Blob) {
        let earlier = std::mem::replace(self, Self::new(blob));
        // Their characters may still be playing them, so the bounds must go on covering them.
        for (guest, _) in &earlier.guests().clips {
            _ = self.adopt(guest);
        }
    }
}

/// Notes blobs that have come and gone, and moves players and machines over to those that have changed.
pub(crate) fn follow_assets(world: &mut World) {
    let mut changes: Vec<(Library, Library, Option<AssetId<Blob>>)> = Vec::new();
    world.resource_scope(|world, mut libraries: Mut<Libraries>| {
        let blobs = world.resource::<Assets<Blob>>();
        libraries.blobs.retain(|id, _| blobs.contains(*id));
        for (id, blob) in blobs.iter() {
            let loaded = libraries.blobs.entry(id).or_insert_with(|| Loaded::new(blob));
            if !is_same(&loaded.library, blob) {
                changes.push((loaded.library.clone(), Library::clone(blob), Some(id)));
                let source = loaded.source.take().or_else(|| load_source(world, id));
                loaded.reload(blob);
                loaded.source = source;
            }
        }

        let clips = world.resource::<Assets<BlobClip>>();
        libraries.labelled.retain(|id, known| {
            let Some(BlobClip { library, .. }) = clips.get(*id) else { return false };
            if !is_same(known, library) {
                changes.push((std::mem::replace(known, library.clone()), library.clone(), None));
            }
            true
        });
    });

    for (old, new, blob) in changes {
        match Reload::new(&old, &new) {
            Ok(mut reload) => Animator::scope(world, |_, host| reload.host(host)),
            // The rig has changed, so no pose fits.
            Err(_) => start_again(world, blob),
        }
    }
}

/// Bevy reloads a glTF's scenes only if nothing else has a handle to the file, or if one is to a `Gltf`.
/// So a blob that was baked from that file has to load it, or the scene would stay as it was.
fn load_source(world: &World, blob: AssetId<Blob>) -> Option<Handle<Gltf>> {
    let assets = world.resource::<AssetServer>();
    let path = assets.get_path(blob)?.into_owned();
    let is_gltf = matches!(path.path().extension()?.to_str()?, "glb" | "gltf");
    (is_gltf && world.contains_resource::<Assets<Gltf>>()).then(|| assets.load(path))
}

fn start_again(world: &mut World, blob: Option<AssetId<Blob>>) {
    for mut animated in world.query::<&mut Animated>().iter_mut(world) {
        if animated.blobs.iter().any(|own| Some(own.id()) == blob) {
            animated.start_again();
        }
    }
}

fn is_same(one: &Library, other: &Library) -> bool {
    std::ptr::eq(one.as_bytes(), other.as_bytes())
}
