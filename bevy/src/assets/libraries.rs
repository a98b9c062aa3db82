//! The libraries that are in use, and hot reload.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use animbake::{Clip, Error, Library, Pose, Reload, Retarget, Rig, RigBounds, RootDelta};
use bevy::asset::UntypedAssetId;
use bevy::prelude::*;

use super::blob::{Blob, BlobClip, is_same};
use super::loads::Loads;
use crate::control::animated::Animated;
use crate::step::animator::Animator;

/// How long a scene and its blob may disagree after either has changed. Another program may have yet to
/// bake the blob.
const SETTLING: Duration = Duration::from_secs(5);

/// Each asset as the world's players last knew it.
#[derive(Resource, Default)]
pub(crate) struct Libraries {
    pub blobs: HashMap<AssetId<Blob>, Loaded>,
    /// Those of the labelled clips that have been played, whose blobs need not be loaded.
    pub labelled: HashMap<AssetId<BlobClip>, Library>,
    /// The assets that Bevy cannot load and the plugin does, each with whether that has failed too.
    own_loads: HashMap<UntypedAssetId, bool>,
}

impl Libraries {
    /// Whether a scene that does not fit `blob` may be about to be replaced by a reload.
    pub fn is_settling(&self, blob: AssetId<Blob>) -> bool {
        self.blobs.get(&blob).is_some_and(|loaded| !loaded.settles_in.is_zero())
    }

    /// Whether there is no use in waiting for a blob or a clip. Why has been logged.
    pub fn has_failed(&self, asset: impl Into<UntypedAssetId>, server: &AssetServer) -> bool {
        let id = asset.into();
        self.own_loads.get(&id).copied().unwrap_or_else(|| server.load_state(id).is_failed())
    }

    /// Says who loads an asset: Bevy if `has_failed` is `None`. It tells whether the asset is still wanted.
    pub(super) fn note_load(
        &mut self,
        asset: impl Into<UntypedAssetId>,
        server: &AssetServer,
        has_failed: Option<bool>,
    ) -> bool {
        let id = asset.into();
        let is_wanted = server.is_managed(id);
        match has_failed.filter(|_| is_wanted) {
            Some(has_failed) => self.own_loads.insert(id, has_failed),
            None => self.own_loads.remove(&id),
        };
        is_wanted
    }
}

pub(crate) struct Loaded {
    pub library: Library,
    guests: Mutex<Guests>,
    pub(super) settles_in: Duration,
}

/// What clips from other blobs add to a blob.
pub(crate) struct Guests {
    /// Each with its form for this rig, or why it has none. That is made once, since characters are
    /// batched by clip.
    clips: Vec<(Clip, Result<Clip, String>)>,
    retargets: Vec<(Rig, Retarget)>,
    pub reach: RigBounds,
    /// Whether characters' bounds have yet to follow `reach`.
    pub has_grown: bool,
}

impl Loaded {
    fn new(blob: &Blob) -> Self {
        let guests = Guests {
            clips: Vec::new(),
            retargets: Vec::new(),
            reach: blob.reach.clone(),
            has_grown: true,
        };
        let library = Library::clone(blob);
        Self { library, guests: Mutex::new(guests), settles_in: Duration::ZERO }
    }

    pub fn guests(&self) -> MutexGuard<'_, Guests> {
        self.guests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A clip of any blob, as one of this rig.
    pub fn adopt(&self, clip: &Clip) -> Result<Clip, Error> {
        let mut guests = self.guests();
        if let Some((_, adopted)) = guests.clips.iter().find(|(guest, _)| guest == clip) {
            return adopted.clone().map_err(Error::Invalid);
        }
        let adopted = guests.retarget(clip, &self.library.rig());
        let adopted = adopted
            .map_err(|why| format!("the clip {:?} does not fit its rig: {why}", clip.name()));
        if let Ok(adopted) = &adopted {
            guests.reach.include(adopted);
            guests.has_grown = true;
        }
        guests.clips.push((clip.clone(), adopted.clone()));
        adopted.map_err(Error::Invalid)
    }

    fn reload(&mut self, blob: &Blob) {
        let earlier = std::mem::replace(self, Self::new(blob));
        self.settles_in =
            if earlier.library.rig() == blob.rig() { earlier.settles_in } else { SETTLING };
        // Their characters may still be playing them, so the bounds must go on covering them.
        for (guest, _) in &earlier.guests().clips {
            _ = self.adopt(guest);
        }
    }

    /// Lets go of the clips that it has from `old`, and covers their successors.
    fn reload_guests(&self, old: &Library, new: &Library) {
        let is_old = |guest: &Clip| old.clip(guest.name()).is_ok_and(|own| own == *guest);
        let gone: Vec<_> = self.guests().clips.extract_if(.., |(guest, _)| is_old(guest)).collect();
        self.guests().retargets.retain(|(from, _)| *from != old.rig());
        for (guest, _) in gone {
            _ = new.clip(guest.name()).and_then(|clip| self.adopt(&clip));
        }
    }
}

impl Guests {
    fn retarget(&mut self, clip: &Clip, rig: &Rig) -> Result<Clip, Error> {
        let from = clip.rig();
        if from == *rig {
            return Ok(clip.clone());
        }
        let adopted = match self.retargets.iter().find(|(known, _)| *known == from) {
            Some((_, retarget)) => retarget.clip(clip)?,
            None => {
                self.retargets.push_mut((from.clone(), Retarget::new(&from, rig)?)).1.clip(clip)?
            }
        };
        if first_moved(&adopted)?.is_none()
            && let Some(lost) = first_moved(clip)?
        {
            return Err(Error::Invalid(format!(
                "it would move nothing, as nothing there follows {lost:?}; add its file to the \
                 `clip-files` of the character's recipe, with a `bone-map`"
            )));
        }
        Ok(adopted)
    }
}

/// The name of a node or a track that a clip takes from rest, or that it has root motion.
fn first_moved(clip: &Clip) -> Result<Option<String>, Error> {
    let rig = clip.rig();
    let rest = Pose::new(&rig);
    let mut pose = rest.clone();
    for time in (0..clip.frame_count()).map(|frame| clip.frame_time(frame)) {
        pose.sample(clip, time)?;
        let nodes = (0..rig.node_count()).filter(|&node| {
            pose.local(node) != rest.local(node) || pose.weights(node) != rest.weights(node)
        });
        let tracks = rig.tracks().map(|(name, _)| name);
        let tracks = tracks.filter(|name| pose.track(name).ok() != rest.track(name).ok());
        let root = (clip.root_motion(time) != RootDelta::default()).then_some("root motion");
        if let Some(name) = nodes.map(|node| rig.name(node)).chain(tracks).chain(root).next() {
            return Ok(Some(name.to_owned()));
        }
    }
    Ok(None)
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
                loaded.reload(blob);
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

        for (old, new, _) in &changes {
            libraries.blobs.values().for_each(|loaded| loaded.reload_guests(old, new));
        }
        follow_scenes(world, &mut libraries, changes.iter().filter_map(|change| change.2));
    });

    for (old, new, blob) in changes {
        match Reload::new(&old, &new) {
            Ok(mut reload) => Animator::scope(world, |_, host| reload.host(host)),
            // The rig has changed, so no pose fits.
            Err(_) => start_again(world, blob),
        }
    }
}

/// Notes the scenes that have changed, and those that have yet to since their blob has been `reloaded`.
fn follow_scenes(
    world: &World,
    libraries: &mut Libraries,
    reloaded: impl Iterator<Item = AssetId<Blob>>,
) {
    let mut files = world.resource::<Loads>().files();
    for blob in reloaded.filter(|blob| !libraries.own_loads.contains_key(&blob.untyped())) {
        let path = world.resource::<AssetServer>().get_path(blob).map(|path| path.into_owned());
        if let Some(file) = path.and_then(|path| files.get_mut(&path)) {
            file.has_stale_scenes = file.scene_loads > 0;
        }
    }
    for file in files.values_mut() {
        if std::mem::take(&mut file.has_new_scenes) {
            libraries.blobs.values_mut().for_each(|loaded| loaded.settles_in = SETTLING);
        }
    }
}

fn start_again(world: &mut World, blob: Option<AssetId<Blob>>) {
    for mut animated in world.query::<&mut Animated>().iter_mut(world) {
        if animated.blobs.iter().any(|own| Some(own.id()) == blob) {
            animated.start_again();
        }
    }
}
