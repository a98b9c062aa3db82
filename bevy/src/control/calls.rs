//! Finds the characters that have something waiting, and makes their calls.

use animbake::Error;
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::query::FilteredAccess;
use bevy::prelude::*;

use super::animated::Animated;
use super::clips::Clips;
use super::components::Player;
use super::play::{ClipName, Name, Play, Subject};
use super::queue::Call;
use super::start::{add_spring_chains, report, start};
use crate::assets::blob::{Blob, BlobClip};
use crate::assets::libraries::Libraries;

pub(super) struct Search {
    characters: QueryState<(Entity, Ref<'static, Animated>)>,
    /// Those that the last run found. While there are none, only change ticks need be read.
    waiting: Vec<Entity>,
    blobs: Vec<AssetId<Blob>>,
}

impl FromWorld for Search {
    fn from_world(world: &mut World) -> Self {
        // It takes in disabled entities, whose changes would be old by the time that they came back.
        let mut access = FilteredAccess::default();
        let disabling = world.resource::<DefaultQueryFilters>().disabling_ids();
        disabling.for_each(|id| access.access_mut().add_archetypal(id));
        let mut characters = QueryBuilder::new(world);
        characters.extend_access(access);
        Self { characters: characters.build(), waiting: Vec::new(), blobs: Vec::new() }
    }
}

pub(super) fn make_calls(world: &mut World, mut search: Local<Search>) {
    let Search { characters, waiting, blobs } = &mut *search;
    let was_idle = waiting.is_empty();
    waiting.clear();
    characters.iter(world).for_each(|(entity, animated)| {
        if (!was_idle || animated.is_changed())
            && (animated.started_on != Some(entity) || !animated.calls.is_empty())
        {
            waiting.push(entity);
        }
    });
    if waiting.is_empty() {
        return;
    }
    world.resource_scope(|world, mut libraries: Mut<Libraries>| {
        for &entity in &*waiting {
            // An earlier call may have despawned it.
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                serve(&mut entity, &mut libraries, blobs);
            }
        }
    });
}

fn serve(entity: &mut EntityWorldMut, libraries: &mut Libraries, blobs: &mut Vec<AssetId<Blob>>) {
    let Some(animated) = entity.get::<Animated>() else { return };
    let is_new = animated.started_on != Some(entity.id());
    let own = animated.blob().id();
    if !libraries.blobs.contains_key(&own) {
        return give_up_if_lost(entity, libraries, own, is_new);
    }
    blobs.clear();
    for blob in animated.blobs.iter().map(Handle::id) {
        if libraries.blobs.contains_key(&blob) {
            blobs.push(blob);
        } else if !libraries.has_failed(blob, entity.resource()) {
            return;
        }
    }
    if is_new {
        start(entity, &Clips { libraries, blobs });
    }
    // It stops at a call whose clip is still loading, so that the calls keep their order.
    while let Some(call) = take_call(entity, libraries) {
        let outcome = make(call, entity, libraries, blobs);
        report(entity, outcome);
    }
    if is_new {
        add_spring_chains(entity, &Clips { libraries, blobs });
    }
}

/// Bevy has logged why a file failed. If that is mended, the character starts as it was built.
fn give_up_if_lost(
    entity: &mut EntityWorldMut,
    libraries: &Libraries,
    blob: AssetId<Blob>,
    is_new: bool,
) {
    let path = entity.get::<Animated>().and_then(|animated| animated.blob().path());
    let has_label = path.is_some_and(|path| path.label().is_some());
    let why = if has_label {
        "a blob is a whole file; give `Animated::new` the path without its `#` and label"
    } else if libraries.has_failed(blob, entity.resource()) {
        "it failed to load, so the calls on its `Animated` are dropped until it is mended"
    } else if !is_new {
        "it has been removed from the assets, so the calls on its `Animated` are dropped"
    } else if blob == AssetId::default() {
        "an `Animated` has no blob, so its calls are dropped; give it one that is loaded from a file"
    } else {
        return;
    };
    let Some(mut animated) = entity.get_mut::<Animated>() else { return };
    let Animated { calls, blobs, .. } = animated.bypass_change_detection();
    if has_label || !calls.is_empty() || blobs.first().is_none_or(|own| *own == Handle::default()) {
        calls.clear();
        report(entity, Err(Error::Invalid(why.into())));
    }
}

fn take_call(entity: &mut EntityWorldMut, libraries: &Libraries) -> Option<Call> {
    if entity.is_despawned() {
        return None;
    }
    if let Call::Play(play) | Call::KeepPlaying(play) = entity.get::<Animated>()?.calls.front()?
        && let ClipName::Handle(clip) = &play.clip
        && !entity.resource::<Assets<BlobClip>>().contains(clip)
        && !libraries.has_failed(clip, entity.resource())
        && *clip != Handle::default()
    {
        return None;
    }
    entity.get_mut::<Animated>()?.calls.pop_front()
}

fn make(
    call: Call,
    entity: &mut EntityWorldMut,
    libraries: &mut Libraries,
    blobs: &[AssetId<Blob>],
) -> Result<(), Error> {
    if let Call::Play(play) | Call::KeepPlaying(play) = &call
        && let ClipName::Handle(handle) = &play.clip
        && let Some(clip) = entity.resource::<Assets<BlobClip>>().get(handle)
    {
        libraries.labelled.entry(handle.id()).or_insert_with(|| clip.library.clone());
    }
    let clips = &Clips { libraries, blobs };
    match call {
        Call::Custom(call) => call(entity, clips),
        Call::Define(definition) => definition.apply(entity, clips),
        Call::Play(play) => find(entity, &play, clips)?.map_or(Ok(()), |subject| {
            on_player(entity, |own| own.fade_layer(&play.layer, play.playback(&subject), play.fade))
        }),
        Call::KeepPlaying(play) => find(entity, &play, clips)?.map_or(Ok(()), |subject| {
            on_player(entity, |own| {
                own.keep_playing(&play.layer, play.playback(&subject), play.fade)
            })
        }),
        Call::Stop(layer, fade) => on_player(entity, |own| own.stop_layer(&layer, fade)),
        Call::SetNumber(name, value) => set_number(entity, clips, name, value, None),
        Call::EaseNumber(name, value, duration) => {
            set_number(entity, clips, name, value, Some(duration))
        }
        Call::SetFlag(name, on) => {
            on_player(entity, |own| own.set_flag(&name, on))?;
            if let Some(mut animated) = entity.get_mut::<Animated>()
                && !animated.setup.flags.contains(&name)
            {
                animated.setup.flags.push(name);
            }
            Ok(())
        }
        Call::SetTrigger(name, patience) => {
            on_player(entity, |own| own.set_trigger(&name, patience))
        }
    }
}

fn on_player(
    entity: &mut EntityWorldMut,
    call: impl FnOnce(&mut animbake::Player) -> Result<(), Error>,
) -> Result<(), Error> {
    let why = || "a call was dropped, since the entity's `Player` has been removed".into();
    call(entity.get_mut::<Player>().as_mut().ok_or_else(|| Error::Invalid(why()))?)
}

/// `None` for a handle that failed to load, which Bevy has logged.
fn find(entity: &mut EntityWorldMut, play: &Play, clips: &Clips) -> Result<Option<Subject>, Error> {
    match &play.clip {
        ClipName::Name(name) => {
            let Some(animated) = entity.get_mut::<Animated>() else { return Ok(None) };
            let Animated { subjects, setup, .. } = animated.into_inner();
            subjects.find(name, &setup.definitions, clips).map(Some)
        }
        ClipName::Handle(handle) if *handle == Handle::default() => {
            Err(Error::Invalid("a clip to play has a default handle; load one by its label".into()))
        }
        ClipName::Handle(handle) => {
            let clip = entity.resource::<Assets<BlobClip>>().get(handle);
            clip.map(|clip| clips.adopt(clip).map(Subject::Clip)).transpose()
        }
    }
}

fn set_number(
    entity: &mut EntityWorldMut,
    clips: &Clips,
    name: Name,
    value: f32,
    duration: Option<animbake::Time>,
) -> Result<(), Error> {
    let set = |own: &mut animbake::Player| match duration {
        Some(duration) => own.ease_number(&name, value, duration),
        None => own.set_number(&name, value),
    };
    if let Err(error) = on_player(entity, set) {
        // A player knows no parameter of a blend space that it has yet to play.
        let definitions =
            entity.get::<Animated>().into_iter().flat_map(|own| &own.setup.definitions);
        let spaces = definitions.filter_map(|own| own.space(clips)?.ok());
        let answers: Vec<_> = spaces.map(|own| animbake::Player::new(own).number(&name)).collect();
        if !answers.iter().any(Result::is_ok) {
            let has_hint = |own: &Error| matches!(own, Error::UnknownName { nearest: Some(_), .. });
            let hinted = answers.into_iter().filter_map(Result::err).find(has_hint);
            return Err(hinted.filter(|_| !has_hint(&error)).unwrap_or(error));
        }
        on_player(entity, |own| own.add_parameter(&name).and_then(|_| set(own)))?;
    }
    if let Some(animated) = entity.get_mut::<Animated>().filter(|_| value.is_finite()) {
        let numbers = &mut animated.into_inner().setup.numbers;
        match numbers.iter_mut().find(|(own, _)| *own == name) {
            Some((_, own)) => *own = value,
            None => numbers.push((name, value)),
        }
    }
    Ok(())
}
