//! Gives a character whose blobs have loaded its components.

use animbake::{Error, Playback, SpringChain, Time};
use bevy::prelude::*;

use super::animated::{Animated, Setup};
use super::clips::Clips;
use super::components::{Machine, Modifiers, Player, Pose};
use super::play::{ClipName, LayerKey, Name, cut};
use super::queue::Call;
use crate::report::{Reporter, name_of};
use crate::scene;

/// Builds all of its setup, and puts what it is to play at the head of its calls.
pub(super) fn start(entity: &mut EntityWorldMut, clips: &Clips) {
    queue_first_calls(entity);
    insert_components(entity, clips);
    let bundles = setup(entity).map(|own| own.bundles.clone()).unwrap_or_default();
    for insert in bundles {
        // An observer of any component may despawn it.
        if !entity.is_despawned() {
            let outcome = insert(entity, clips);
            report(entity, outcome);
        }
    }
    add_modifiers_of_graph(entity);
    add_spring_chains(entity, clips);
    let definitions = setup(entity).map(|own| own.definitions.clone()).unwrap_or_default();
    for definition in definitions {
        if !entity.is_despawned() {
            let outcome = definition.apply(entity, clips);
            report(entity, outcome);
        }
    }
    if !entity.is_despawned() {
        scene::bind_again(entity);
    }
}

fn setup<'a>(entity: &'a EntityWorldMut) -> Option<&'a Setup> {
    Some(&(!entity.is_despawned()).then(|| entity.get::<Animated>())??.setup)
}

pub(super) fn report(entity: &EntityWorldMut, outcome: Result<(), Error>) {
    if let (Err(error), false) = (outcome, entity.is_despawned()) {
        let blob = entity.get::<Animated>().map(|animated| name_of(animated.blob()));
        entity.resource::<Reporter>().error(format_args!("{}: {error}", blob.unwrap_or_default()));
    }
}

fn queue_first_calls(entity: &mut EntityWorldMut) {
    let id = entity.id();
    // A trigger that has been taken must not fire again, so flags are as the last player has them.
    let as_it_is = |name: &Name| {
        let is_on = entity.get::<Player>()?.flag(name).ok()?;
        Some(Call::SetFlag(name.clone(), is_on))
    };
    let flags = setup(entity).into_iter().flat_map(|own| &own.flags);
    let flags: Vec<_> = flags.filter_map(as_it_is).collect();

    let Some(animated) = entity.get_mut::<Animated>().map(Mut::into_inner) else { return };
    let Animated { graph, playing, setup, calls, started_on, .. } = animated;
    let is_clone = started_on.replace(id).is_some();
    let plays = setup.plays.get_or_insert_with(|| playing.clone());
    if is_clone {
        plays.clone_from(playing);
    }
    calls.retain(|call| !matches!(call, Call::Define(_)));
    let plays = plays.iter().cloned().map(Call::Play);
    let numbers = setup
        .numbers
        .iter()
        .map(|(name, value)| Call::EaseNumber(name.clone(), *value, Time::ZERO));
    plays.chain(numbers).chain(flags).rev().for_each(|call| calls.push_front(call));

    // A character that has just appeared should not be seen leaving its rest pose.
    let first = calls.iter_mut().find_map(|call| match call {
        Call::Play(play) | Call::KeepPlaying(play) if play.layer == LayerKey::BASE => Some(play),
        _ => None,
    });
    if let Some(play) = first.filter(|_| setup.machine.is_none() && graph.is_none()) {
        play.fade = cut();
    }
}

/// They go in together, since each insertion moves the entity to another table.
fn insert_components(entity: &mut EntityWorldMut, clips: &Clips) {
    let rig = clips.rig();
    if entity.get::<Player>().is_some_and(|player| player.rig() != rig) {
        entity.remove::<(Player, Machine, Modifiers)>();
    }
    let Some(animated) = entity.get::<Animated>() else { return };
    let machine = animated.machine(clips);
    let machine =
        machine.and_then(|own| own.map_err(|error| report(entity, Err(error))).ok().map(Machine));
    let player = match (&machine, entity.get::<Player>(), entity.get::<Machine>()) {
        (None, Some(_), _) => None,
        (Some(machine), ..) | (_, _, Some(machine)) => Some(machine.player()),
        _ => Some(match first_playback(animated, clips) {
            Some(playback) => animbake::Player::new(playback),
            None => animbake::Player::at_rest(&rig),
        }),
    };
    let is_prop = animated.is_prop;
    let needs_pose = !is_prop && entity.get::<Pose>().is_none_or(|pose| pose.rig() != rig);
    let pose = needs_pose.then(|| Pose(animbake::Pose::new(&rig)));
    let [old_graph, graph] =
        [entity.get::<Machine>(), machine.as_ref()].map(|own| own?.graph_name());
    // Those of a graph go when another machine takes its place. One that has none may gain some by a reload.
    let are_stale = old_graph.is_some() && machine.is_some() && old_graph != graph;
    let has_modifiers = animated.setup.has_modifiers || has_spring_chains(clips) || graph.is_some();
    let modifiers =
        (are_stale || has_modifiers && !entity.contains::<Modifiers>()).then(Modifiers::default);

    if is_prop {
        entity.remove::<Pose>();
    }
    (((((), player.map(Player)), pose), machine), modifiers).insert_with(entity, ());
}

/// A player that starts with its clip has no heap.
fn first_playback(animated: &Animated, clips: &Clips) -> Option<Playback> {
    let Call::Play(play) = animated.calls.front()? else { return None };
    let ClipName::Name(name) = &play.clip else { return None };
    let is_plain = play.layer == LayerKey::BASE && clips.blobs.len() == 1;
    let is_defined = animated.setup.definitions.iter().any(|own| own.name == *name);
    Some(clips.get(name).ok().filter(|_| is_plain && !is_defined)?.into())
}

/// A list of optional components, which is inserted as one bundle.
trait Optional {
    fn insert_with(self, entity: &mut EntityWorldMut, others: impl Bundle);
}

impl Optional for () {
    fn insert_with(self, entity: &mut EntityWorldMut, others: impl Bundle) {
        entity.insert(others);
    }
}

impl<Rest: Optional, C: Component> Optional for (Rest, Option<C>) {
    fn insert_with(self, entity: &mut EntityWorldMut, others: impl Bundle) {
        match self {
            (rest, Some(component)) => rest.insert_with(entity, (component, others)),
            (rest, None) => rest.insert_with(entity, others),
        }
    }
}

fn add_modifiers_of_graph(entity: &mut EntityWorldMut) {
    if !entity.is_despawned()
        && let Ok((machine, mut modifiers)) =
            entity.get_components_mut::<(&Machine, &mut Modifiers)>()
    {
        machine.add_modifiers(&mut modifiers);
    }
}

fn has_spring_chains(clips: &Clips) -> bool {
    !clips.library().springs().chains.is_empty()
}

/// Gives a character the chains that were baked with it, unless it has been given any.
pub(super) fn add_spring_chains(entity: &mut EntityWorldMut, clips: &Clips) {
    if has_spring_chains(clips)
        && !entity.is_despawned()
        && let Some(mut own) = entity.get_mut::<Modifiers>()
        && own.get::<SpringChain>(0).is_none()
    {
        own.0 = std::mem::take(&mut own.0).with_baked(clips.library());
    }
}
