//! Fixed steps, what is drawn between them, and snapshots.

use bevy::prelude::*;
use bevy_animbake::motion::{TRANSLATION_X, TRANSLATION_Z, tween};
use bevy_animbake::prelude::*;

use crate::support::*;

/// It steps ten times a second.
fn game() -> Game {
    let mut game = Game::with(Options { plugin: AnimbakePlugin::fixed(), ..default() });
    game.insert_resource(Time::<Fixed>::from_hz(10.0));
    game
}

#[test]
fn what_is_drawn_lies_between_the_last_two_steps_and_the_game_sees_the_last() {
    let mut game = game();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let held = game.spawn((ChildOf(arm), Attachment::to("tip")));
    game.world_mut().entity_mut(arm).play_motion(tween(TRANSLATION_Z).to(3.0, secs(0.3)));
    let sword = game.named(arm, "sword").unwrap();

    game.advance(0.225);
    assert_near(game.place(sword), [1.25, 2.0, 1.25]);
    game.advance(0.05);
    assert_near(game.place(sword), [1.75, 2.0, 1.75]);
    assert_near(game.place(held), [1.75, 3.0, 1.75]);
    assert!((game.get::<MorphWeights>(sword).weights()[0] - 0.175).abs() < 1e-3);
    assert_near(game.get::<Transform>(arm).translation, [0.0, 0.0, 2.0]);
    assert_near(game.get::<Transform>(held).translation, [2.0, 3.0, 0.0]);

    // The tween ends, and is drawn at its end.
    game.advance(0.05);
    game.advance(0.1);
    assert_near(game.place(arm), [0.0, 0.0, 3.0]);
}

#[test]
fn a_teleport_between_steps_is_drawn_at_once() {
    let mut game = game();
    let walker =
        game.ready((game.animated("humanoid.animblob").playing("walk"), RootMotion::applied()));
    game.advance(0.225);
    game.edit::<Transform>(walker).translation = vec3(50.0, 0.0, 0.0);
    game.advance(0.025);
    assert_eq!(game.place(walker), vec3(50.0, 0.0, 0.0));
}

#[test]
fn a_restored_snapshot_plays_the_same_bits_again() {
    let mut game = game();
    let walker =
        game.ready((game.animated("humanoid.animblob").playing("walk"), RootMotion::applied()));
    let cube = game.spawn(Transform::IDENTITY);
    game.world_mut().entity_mut(cube).play_motion(tween(TRANSLATION_Z).to(3.0, secs(2)));
    game.advance(0.3);
    let state = |game: &Game| {
        let places = [walker, cube].map(|entity| *game.get::<Transform>(entity));
        (game.get::<Pose>(walker).matrices().to_vec(), places)
    };
    let mut snapshot = animbake::Snapshot::default();
    let captured = state(&game);
    Animator::capture(game.world_mut(), &mut snapshot);
    game.edit::<Animated>(walker).play(Play::new("run").fade(secs(1)));
    game.advance(0.5);
    let first_time = state(&game);
    assert_ne!(first_time, captured);

    Animator::restore(game.world_mut(), &snapshot);
    assert_eq!(state(&game), captured);
    game.edit::<Animated>(walker).play(Play::new("run").fade(secs(1)));
    (0..5).for_each(|_| game.world_mut().run_schedule(FixedPostUpdate));
    assert_eq!(state(&game), first_time);
}

fn slider(game: &mut Game) -> Entity {
    let cube = game.spawn(Transform::IDENTITY);
    game.world_mut().entity_mut(cube).play_motion(tween(TRANSLATION_Z).by(10.0, secs(10)));
    cube
}

/// How far a system moves an entity when it next runs.
#[derive(Component)]
struct Push(f32);

fn push(mut entities: Query<(&mut Push, &mut Transform)>) {
    for (mut push, mut transform) in &mut entities {
        transform.translation.x += std::mem::take(&mut push.0);
    }
}

#[test]
fn a_teleport_is_drawn_at_its_new_place_wherever_the_game_makes_it() {
    use bevy::ecs::schedule::ScheduleLabel;
    let fixed =
        [FixedFirst.intern(), FixedUpdate.intern(), FixedPostUpdate.intern(), FixedLast.intern()];
    for schedule in fixed.into_iter().chain([PreUpdate.intern(), Update.intern()]) {
        let mut game = game();
        game.add_systems(schedule, push);
        let walker =
            game.ready((game.animated("humanoid.animblob").playing("walk"), RootMotion::applied()));
        let cube = slider(&mut game);
        game.advance(0.225);
        let mut expected = 0.0;
        for distance in [50.0, -50.0, 0.0, 5.0] {
            expected += distance;
            for entity in [walker, cube] {
                game.world_mut().entity_mut(entity).insert(Push(distance));
            }
            for seconds in [0.1, 0.0] {
                game.advance(seconds);
                for x in [walker, cube].map(|entity| game.place(entity).x) {
                    assert!((x - expected).abs() < 0.1, "{schedule:?}: {x}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn steering_in_fixed_update_is_drawn_between_steps_however_fast() {
    for (stride, warm_up) in [(1.0, 0), (50.0, 1)] {
        let mut game = game();
        game.add_systems(FixedUpdate, push);
        let cube = slider(&mut game);
        game.advance(0.125);
        for step in 0..4 {
            game.world_mut().entity_mut(cube).insert(Push(stride));
            game.advance(0.1);
            if step >= warm_up {
                let step = step as f32;
                assert_near(game.place(cube), [stride * (step + 0.25), 0.0, 0.1 * (step + 1.25)]);
            }
        }
    }
}

#[test]
fn a_seek_a_restore_and_a_tween_of_no_length_are_drawn_at_once() {
    use bevy::ecs::schedule::ScheduleLabel;
    #[derive(Resource)]
    enum Jump {
        Seek(animbake::MotionHandle),
        Restore(Box<animbake::Snapshot>),
    }
    fn jump(world: &mut World) {
        match world.remove_resource::<Jump>() {
            Some(Jump::Seek(motion)) => {
                Animator::scope(world, |animator, host| {
                    _ = animator.motions(motion).seek(host, secs(50))
                });
            }
            Some(Jump::Restore(snapshot)) => Animator::restore(world, &snapshot),
            None => {}
        }
    }
    for schedule in [PreUpdate.intern(), FixedUpdate.intern(), Update.intern()] {
        let mut game = game();
        game.add_systems(schedule, jump);
        let cube = game.spawn(Transform::IDENTITY);
        let slide = tween(TRANSLATION_X).to(100.0, secs(100));
        let slide = game.world_mut().resource_mut::<Animator>().play(cube, slide).unwrap();
        game.advance(0.225);
        let mut snapshot = Box::default();
        Animator::capture(game.world_mut(), &mut snapshot);
        for (jump, expected) in [(Jump::Seek(slide), 50.0), (Jump::Restore(snapshot), 0.2)] {
            game.insert_resource(jump);
            game.advance(0.1);
            let x = game.place(cube).x;
            assert!((expected - 0.001..expected + 0.101).contains(&x), "{schedule:?}: {x}");
        }

        game.world_mut().entity_mut(cube).play_motion(tween(TRANSLATION_Z).to(50.0, secs(0)));
        game.advance(0.1);
        assert_eq!(game.place(cube).z, 50.0);
    }
}

#[test]
fn a_cut_of_the_pose_is_drawn_at_once_and_a_fade_is_not() {
    let mut game = game();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let sword = game.named(arm, "sword").unwrap();
    game.advance(0.225);
    let mut snapshot = animbake::Snapshot::default();
    Animator::capture(game.world_mut(), &mut snapshot);

    game.edit::<Player>(arm).seek(secs(0.7));
    game.advance(0.1);
    assert_near(game.place(sword), [8.0, 2.0, 0.0]);
    game.advance(0.1);
    assert_near(game.place(sword), [8.25, 2.0, 0.0]);

    let held = Play::new("turn").speed(0.0);
    game.edit::<Animated>(arm).play(held.clone());
    game.advance(0.1);
    assert_near(game.place(sword), [0.0, 2.0, 0.0]);

    Animator::restore(game.world_mut(), &snapshot);
    game.advance(0.0);
    assert_near(game.place(sword), [2.0, 2.0, 0.0]);

    // From x = 10, a fade of two steps is at 5 after the first.
    game.advance(1.5);
    game.edit::<Animated>(arm).play(held.fade(Fade::from(secs(0.2))));
    game.advance(0.1);
    assert_near(game.place(sword), [8.75, 2.0, 0.0]);
}

#[test]
fn a_machines_cut_is_drawn_at_once() {
    use animbake::State;
    let mut game = game();
    let animated = game.animated("arm.gltf").with_machine(|clips| {
        animbake::Machine::builder("out")
            .state("out", State::new(clips.get("slide")?))
            .state("home", State::new(clips.get("turn")?.once().speed(0.0)))
            .transition("out", "home", When::trigger("back"))
            .build()
    });
    let arm = game.ready((game.scene("arm.gltf"), animated));
    game.advance(0.825);
    game.edit::<Player>(arm).set_flag("back", true).unwrap();
    game.advance(0.1);
    assert_near(game.place(game.named(arm, "sword").unwrap()), [0.0, 2.0, 0.0]);
}
