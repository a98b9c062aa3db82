//! Pausing, slow motion, and what goes by real time.

use animbake::{Cancellation, MotionEventKind};
use bevy::prelude::*;
use bevy_animbake::motion::{TRANSLATION_X, TRANSLATION_Z, call, sequence, tween};
use bevy_animbake::prelude::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Heard(Vec<String>);

/// One for each way of stepping. The fixed one steps ten times a second.
fn games() -> impl Iterator<Item = Game> {
    [AnimbakePlugin::default(), AnimbakePlugin::fixed()].into_iter().map(|plugin| {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(Time::<Fixed>::from_hz(10.0)).init_resource::<Heard>();
        game
    })
}

fn clock(game: &mut Game) -> Mut<'_, Time<Virtual>> {
    game.world_mut().resource_mut()
}

/// It moves by 1 a second.
fn slider(game: &mut Game, bundle: impl Bundle) -> Entity {
    let entity = game.spawn((Transform::IDENTITY, bundle));
    game.world_mut().entity_mut(entity).play_motion(tween(TRANSLATION_X).to(10.0, secs(10)));
    entity
}

#[track_caller]
fn assert_at(game: &Game, entity: Entity, x: f32) {
    assert_near(game.get::<Transform>(entity).translation, [x, 0.0, 0.0]);
}

#[test]
fn real_time_goes_on_through_a_pause_and_slow_motion() {
    for mut game in games() {
        let menu = game.spawn((RealTime, Transform::IDENTITY));
        let panel = game.spawn((ChildOf(menu), Transform::IDENTITY));
        let button = slider(&mut game, ChildOf(panel));
        let enemy = slider(&mut game, ());
        let slow = slider(&mut game, (RealTime, TimeScale::new(0.5)));
        for (speed, game_time, real_time) in [(1.0, 1.0, 1.0), (0.0, 1.0, 2.0), (0.5, 1.5, 3.0)] {
            match speed == 0.0 {
                true => clock(&mut game).pause(),
                false => clock(&mut game).unpause(),
            }
            clock(&mut game).set_relative_speed(if speed == 0.0 { 1.0 } else { speed });
            game.advance(1.0);
            assert_at(&game, enemy, game_time);
            assert_at(&game, button, real_time);
            assert_at(&game, slow, real_time / 2.0);
            assert_near(game.place(button), [real_time, 0.0, 0.0]);
        }

        game.world_mut().entity_mut(menu).remove::<RealTime>();
        game.advance(1.0);
        assert_at(&game, button, 3.5);
    }
}

#[test]
fn a_paused_games_menu_gets_its_events_and_callbacks() {
    for mut game in games() {
        clock(&mut game).pause();
        let hear = |event: On<MotionEvent>, mut heard: ResMut<Heard>| {
            heard.0.push(format!("{:?}", event.kind))
        };
        let menu = game.world_mut().spawn((RealTime, Transform::IDENTITY)).observe(hear).id();
        let then = call(|animator, world, entity| {
            world.resource_mut::<Heard>().0.push("called".into());
            let entity = entity.map(bevy_animbake::from_bevy);
            animator.play(entity, tween(TRANSLATION_Z).to(2.0, secs(2))).unwrap();
        });
        game.world_mut()
            .entity_mut(menu)
            .play_motion(sequence![tween(TRANSLATION_X).to(1.0, secs(1)), then]);
        game.advance(0.5);
        game.advance(0.5);
        game.advance(1.0);
        assert_near(game.place(menu), [1.0, 0.0, 1.0]);
        assert_eq!(
            game.world().resource::<Heard>().0,
            ["Started", "called", "Finished", "Started"]
        );

        game.world_mut().despawn(menu);
        game.advance(0.1);
        let messages = game.world().resource::<Messages<MotionEvent>>();
        let last = messages.iter_current_update_messages().last().unwrap();
        assert_eq!(last.kind, MotionEventKind::Cancelled(Cancellation::Despawned));
    }
}

#[test]
fn a_menus_character_plays_by_real_time_and_no_faster() {
    for mut game in games() {
        let menu = game.spawn((RealTime, Transform::IDENTITY, Visibility::default()));
        let arm = game.ready((
            ChildOf(menu),
            game.scene("arm.gltf"),
            game.animated("arm.gltf").playing("slide"),
        ));
        let prop = game.ready((RealTime, Animated::prop(game.load("arm.gltf")).playing("slide")));
        let other = game.ready(game.animated("arm.gltf").playing("slide"));
        let hear = |event: On<ClipEvent>, mut heard: ResMut<Heard>| {
            heard.0.push(format!("{:?}", event.kind))
        };
        game.world_mut().entity_mut(arm).observe(hear);
        let sword = game.named(arm, "sword").unwrap();

        game.advance(0.2);
        assert_near(game.place(sword), [2.0, 2.0, 0.0]);
        clock(&mut game).pause();
        game.advance(0.35);
        assert_near(game.place(sword), [5.5, 2.0, 0.0]);
        assert_near(game.place(prop), [5.5, 0.0, 0.0]);
        assert_eq!(game.get::<Player>(other).position(), secs(0.2));
        game.advance(0.5);
        assert_eq!(game.world().resource::<Heard>().0, ["Finished"]);
    }
}

#[test]
fn root_motion_by_real_time_is_that_of_virtual_time() {
    for mut game in games() {
        let walk = game.animated("humanoid.animblob").playing("walk");
        let [real, own] = [(); 2].map(|()| game.ready((walk.clone(), RootMotion::applied())));
        game.world_mut().entity_mut(real).insert(RealTime);
        (0..5).for_each(|_| game.advance(0.1));
        assert!(game.get::<Transform>(own).translation.length() > 0.1);
        assert_eq!(game.get::<Transform>(real), game.get::<Transform>(own));
        assert_eq!(game.get::<RootMotion>(real).delta, game.get::<RootMotion>(own).delta);
    }
}

#[test]
fn a_restore_leaves_real_time_alone() {
    for mut game in games() {
        let arm = game.ready((RealTime, game.animated("arm.gltf").playing("slide")));
        let button = slider(&mut game, RealTime);
        let enemy = slider(&mut game, ());
        let mut snapshot = animbake::Snapshot::default();
        game.advance(0.1);
        Animator::capture(game.world_mut(), &mut snapshot);
        game.advance(0.4);
        Animator::restore(game.world_mut(), &snapshot);
        game.advance(0.1);
        assert_at(&game, enemy, 0.2);
        assert_at(&game, button, 0.6);
        assert_eq!(game.get::<Player>(arm).position(), secs(0.6));
    }
}

#[test]
fn a_hook_runs_once_for_a_machine_of_either_clock() {
    use animbake::State;
    for mut game in games() {
        let animated = game.animated("arm.gltf").with_machine(|clips| {
            animbake::Machine::builder("first")
                .state("first", State::new(clips.get("slide")?))
                .state("second", State::new(clips.get("turn")?.looped()))
                .transition("first", "second", When::exit_time(0.5))
                .build()
        });
        game.ready(animated.clone());
        game.ready((RealTime, animated));
        game.world_mut().resource_mut::<Animator>().on_enter("second", |_, host, _| {
            host.world().resource_mut::<Heard>().0.push("entered".into());
        });
        clock(&mut game).pause();
        game.advance(0.8);
        assert_eq!(game.world().resource::<Heard>().0.len(), 1);
        clock(&mut game).unpause();
        game.advance(0.8);
        assert_eq!(game.world().resource::<Heard>().0.len(), 2);
    }
}
