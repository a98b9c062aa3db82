//! Starts characters whose blobs have loaded, and makes the calls that wait in them.

use animbake::{Clip, Error, Library, Rig, SpringChain};
use bevy::asset::UntypedAssetId;
use bevy::prelude::*;

use super::animated::{Animated, Call};
use super::clips::Clips;
use super::components::{Machine, Modifiers, Player, Pose};
use super::play::{ClipName, Play};
use crate::assets::blob::{Blob, BlobClip};
use crate::assets::libraries::Libraries;
use crate::report::{Reporter, name_of};
use crate::scene;

pub(crate) fn make_calls(
    world: &mut World,
    characters: &mut QueryState<(Entity, &Animated)>,
    mut blobs: Local<Vec<AssetId<Blob>>>,
) {
    let is_waiting = |(entity, animated): (Entity, &Animated)| {
        (animated.started_on != Some(entity) || !animated.calls.is_empty()).then_some(entity)
    };
    let waiting: Vec<Entity> = characters.iter(world).filter_map(is_waiting).collect();
    if waiting.is_empty() {
        return;
    }
    world.resource_scope(|world, mut libraries: Mut<Libraries>| {
        for entity in waiting {
            // An earlier call may have despawned it.
            let Some(animated) = world.get::<Animated>(entity) else { continue };
            blobs.clear();
            blobs.extend(animated.blobs.iter().map(Handle::id));
            let is_started = animated.started_on == Some(entity);
            let mut entity = world.entity_mut(entity);

            if blobs
                .iter()
                .any(|&blob| !libraries.blobs.contains_key(&blob) && !has_failed(&entity, blob))
            {
                continue;
            }
            let Some(own) = libraries.blobs.get(&blobs[0]) else {
                // Bevy has logged why. If the file is mended, the character starts with its setup.
                entity.get_mut::<Animated>().into_iter().for_each(|mut own| own.calls.clear());
                continue;
            };
            let library = own.library.clone();
            if !is_started {
                start(&mut entity, &library.rig());
            }
            blobs.retain(|blob| libraries.blobs.contains_key(blob));
            make_ready_calls(&mut entity, &mut libraries, &blobs, !is_started);
            if !is_started && !entity.is_despawned() {
                add_spring_chains(&mut entity, &library);
            }
        }
    });
}

fn has_failed(entity: &EntityWorldMut, asset: impl Into<UntypedAssetId>) -> bool {
    entity.resource::<AssetServer>().load_state(asset).is_failed()
}

fn start(entity: &mut EntityWorldMut, rig: &Rig) {
    let id = entity.id();
    let Some(animated) = entity.get_mut::<Animated>().map(Mut::into_inner) else { return };
    animated.started_on = Some(id);
    for call in animated.setup.iter().rev() {
        animated.calls.push_front(call.clone());
    }
    let is_prop = animated.is_prop;

    if entity.get::<Player>().is_some_and(|player| player.rig() != *rig) {
        entity.remove::<(Player, Machine, Modifiers)>();
    }
    if !entity.contains::<Player>() {
        let player = entity.get::<Machine>().map(|machine| machine.player());
        entity.insert(Player(player.unwrap_or_else(|| animbake::Player::at_rest(rig))));
    }
    if is_prop {
        entity.remove::<Pose>();
    } else if entity.get::<Pose>().is_none_or(|pose| pose.rig() != *rig) {
        entity.insert(Pose(animbake::Pose::new(rig)));
    }
    scene::bind_again(entity);
}

/// Gives a character the chains that were baked with it, unless its setup has given it any.
fn add_spring_chains(entity: &mut EntityWorldMut, library: &Library) {
    let own = entity.get::<Modifiers>().map(|own| own.0.clone()).unwrap_or_default();
    if !library.springs().chains.is_empty() && own.get::<SpringChain>(0).is_none() {
        entity.insert(Modifiers(own.with_baked(library)));
    }
}

/// Stops at a call whose clip is still loading, so that the calls keep their order.
fn make_ready_calls(
    entity: &mut EntityWorldMut,
    libraries: &mut Libraries,
    blobs: &[AssetId<Blob>],
    is_new: bool,
) {
    while let Some(call) = take_call(entity) {
        let outcome = match &call {
            Call::Custom(call) => call(entity, &Clips { libraries, blobs }),
            Call::Play(play) | Call::KeepPlaying(play) => {
                let restarts = matches!(call, Call::Play(_));
                find_clip(entity, libraries, blobs, &play.clip).and_then(|clip| match clip {
                    Some(clip) => play_clip(entity, play, &clip, restarts, is_new),
                    None => Ok(()),
                })
            }
        };
        if let (Err(error), false) = (outcome, entity.is_despawned()) {
            let blob = entity.get::<Animated>().map(|animated| name_of(animated.blob()));
            entity
                .resource::<Reporter>()
                .error(format_args!("{}: {error}", blob.unwrap_or_default()));
        }
    }
}

fn take_call(entity: &mut EntityWorldMut) -> Option<Call> {
    if entity.is_despawned() {
        return None;
    }
    if let Call::Play(play) | Call::KeepPlaying(play) = entity.get::<Animated>()?.calls.front()?
        && let ClipName::Handle(clip) = &play.clip
        && !entity.resource::<Assets<BlobClip>>().contains(clip)
        && !has_failed(entity, clip)
    {
        return None;
    }
    entity.get_mut::<Animated>()?.calls.pop_front()
}

/// `None` for a handle that failed to load, which Bevy has logged.
fn find_clip(
    entity: &EntityWorldMut,
    libraries: &mut Libraries,
    blobs: &[AssetId<Blob>],
    name: &ClipName,
) -> Result<Option<Clip>, Error> {
    match name {
        ClipName::Name(name) => Clips { libraries, blobs }.get(name).map(Some),
        ClipName::Handle(handle) => {
            let Some(clip) = entity.resource::<Assets<BlobClip>>().get(handle) else {
                return Ok(None);
            };
            libraries.labelled.entry(handle.id()).or_insert_with(|| clip.library.clone());
            Clips { libraries, blobs }.adopt(clip).map(Some)
        }
    }
}

fn play_clip(
    entity: &mut EntityWorldMut,
    play: &Play,
    clip: &Clip,
    restarts: bool,
    is_new: bool,
) -> Result<(), Error> {
    let Some(mut player) = entity.get_mut::<Player>() else { return Ok(()) };
    // A character that has just appeared should not be seen leaving its rest pose.
    let is_first = is_new && play.layer == 0 && player.playing().is_empty();
    let fade = if is_first { animbake::Time::ZERO.into() } else { play.fade };
    match restarts {
        true => player.fade_layer(play.layer, play.playback(clip), fade),
        false => player.keep_playing(play.layer, play.playback(clip), fade),
    }
}
