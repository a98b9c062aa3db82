//! What events hold, and who gets them.

use animbake::MotionEventKind;
use bevy::prelude::*;
use bevy_animbake::motion::{TRANSLATION_Z, tween};
use bevy_animbake::prelude::*;

use crate::support::*;

const RECIPE: &str = "source = 'arm.gltf'
[clips.slide]
loop = true
events = [{ name = 'hit', time = 0.2, payload = 'left' }, { name = 'miss', time = 0.4 }]";

#[derive(Resource, Default)]
struct Heard(Vec<(Entity, String)>);

fn game() -> Game {
    let mut game =
        Game::with(Options { files: vec![("hits.animbake", RECIPE.into())], ..default() });
    game.init_resource::<Heard>();
    game.add_observer(|event: On<ClipEvent>, mut heard: ResMut<Heard>| {
        heard.0.push((event.entity, event.name().to_owned()));
    });
    game.add_observer(|event: On<MotionEvent>, mut heard: ResMut<Heard>| {
        heard.0.push((event.entity, format!("{:?}", event.kind)));
    });
    game
}

fn messages<M: Message + Clone>(game: &mut Game) -> Vec<M> {
    game.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn a_clips_event_says_where_it_comes_from() {
    let mut game = game();
    let arm = game.ready(game.animated("hits.animbake").playing("slide"));
    game.advance(1.3);
    let events = messages::<ClipEvent>(&mut game);
    let [_, _, event] = &events[..] else { panic!("{events:?}") };
    assert_eq!((event.entity, event.kind), (arm, ClipEventKind::Point));
    assert_eq!([event.name(), event.payload(), event.clip.name()], ["hit", "left", "slide"]);
    assert_eq!((event.layer, event.pass, event.weight), (0, 1, 1.0));
}

#[test]
fn an_entity_that_an_observer_despawns_gets_no_more_events() {
    let mut game = game();
    let [doomed, other] =
        [(); 2].map(|()| game.ready(game.animated("hits.animbake").playing("slide")));
    let child = game.ready((ChildOf(doomed), game.animated("hits.animbake").playing("slide")));
    game.world_mut().entity_mut(doomed).play_motion(tween(TRANSLATION_Z).to(1.0, secs(9))).observe(
        |event: On<ClipEvent>, mut commands: Commands| commands.entity(event.entity).despawn(),
    );
    game.advance(1.5);
    game.advance(0.1);

    let heard = &game.world().resource::<Heard>().0;
    let of =
        |entity| heard.iter().filter(|own| own.0 == entity).map(|own| &own.1).collect::<Vec<_>>();
    assert_eq!(of(doomed), ["hit"]);
    assert_eq!(of(other), ["hit", "miss", "hit", "miss"]);
    // Entities report in the order of their indices.
    assert_eq!(of(child).len(), if child.index() < doomed.index() { 4 } else { 0 });

    let ends = messages::<MotionEvent>(&mut game);
    let [end] = &ends[..] else { panic!("{ends:?}") };
    assert!(matches!(end.kind, MotionEventKind::Cancelled(_)) && end.entity == doomed);
}
