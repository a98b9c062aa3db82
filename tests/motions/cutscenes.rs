//! Clips on a motion's timeline.

use animbake::hecs::Entity;
use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

/// An idle at x = -1; a walk of 1 s that goes 1 m and whose x is its time; a wave at x = 10 plus its time; and a turn.
fn clips() -> [Clip; 4] {
    let blob = Blob::prop().clip("idle", 1.0).looping().x(|_| -1.0);
    let blob = blob
        .clip("walk", 1.0)
        .looping()
        .x(|time| time)
        .travel(|time| [0.0, 0.0, time, 0.0])
        .event("step", 0.25);
    let blob = blob.clip("wave", 1.0).x(|time| 10.0 + time).event("hello", 0.0);
    blob.clip("turn", 1.0)
        .x(|_| 0.0)
        .travel(|time| [0.3 * time * time, 0.0, time, 1.5 * time])
        .into_clips()
}

fn stage(motion: impl FnOnce([Clip; 4]) -> Motion) -> (Game, Entity, MotionHandle) {
    let (clips, mut game) = (clips(), Game::default());
    let entity = game.character(Player::new(&clips[0]), (RootMotion::applied(),));
    let handle = game.play(entity, motion(clips));
    (game, entity, handle)
}

fn greeting([_, walk, wave, _]: [Clip; 4]) -> Motion {
    sequence![clip(&walk).duration(secs(2)), clip(&wave)]
}

/// The pose's x and the entity's z.
fn seen(game: &mut Game, entity: Entity) -> [f32; 2] {
    [game.at(entity, "node")[0], game.place(entity)[2]]
}

fn heard(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(
            |event| if let Event::Clip(_, event) = event { Some(event.name()) } else { None },
        )
        .collect()
}

#[test]
fn clips_play_in_turn_with_their_events_and_then_give_the_player_back() {
    for rate in [1, 2, 60] {
        let (mut game, entity, _) = stage(greeting);
        assert_eq!(heard(&game.run(3.0, rate)), ["step", "step", "hello"]);
        assert_near(seen(&mut game, entity), [11.0, 2.0], 1e-6);
        game.step(0.2);
        assert_near(seen(&mut game, entity), [-1.0, 2.0], 1e-6);
    }
}

#[test]
fn seeking_in_any_order_gives_the_poses_and_places_of_plain_play_at_once() {
    let (mut played, entity, _) = stage(greeting);
    let frames: Vec<_> = (0..=30)
        .map(|frame| {
            played.step(if frame == 0 { 0.0 } else { 0.1 });
            (played.bits(entity), played.place(entity))
        })
        .collect();
    let (mut game, entity, handle) = stage(greeting);
    let hat = game.world.spawn((Attachment::new(entity, 0), Transform::IDENTITY));
    for frame in [30, 15, 0, 20, 19, 29, 3] {
        game.animator.motions(handle).pause().seek(&mut game.world, secs(0.1) * frame as i64);
        assert_eq!((game.bits(entity), game.place(entity)), frames[frame], "{frame}");
        assert_eq!([game.place(hat)[0], game.place(hat)[2]], seen(&mut game, entity));
        assert_eq!(game.step(0.1).len(), 0);
        assert_eq!(game.bits(entity), frames[frame].0);
    }
    assert_near(seen(&mut game, entity), [0.3, 0.3], 1e-6);
}

#[test]
fn a_part_has_a_span_and_a_speed_and_its_motion_can_be_reversed_or_hurried() {
    let after = |seconds: f64, motion: fn(ClipPart) -> Motion| {
        let (mut game, entity, _) = stage(|[_, walk, ..]| motion(clip(&walk)));
        game.run(seconds, 20);
        seen(&mut game, entity)
    };
    assert_near(
        after(0.2, |walk| walk.span(secs(0.5)..secs(0.9)).speed(0.5).into()),
        [0.6, 0.1],
        1e-6,
    );
    assert_near(after(0.2, |walk| walk.speed(-2.0).into()), [0.6, -0.4], 1e-6);
    assert_near(after(0.2, |walk| Motion::from(walk).reverse()), [0.8, -0.2], 1e-6);
    assert_near(after(0.2, |walk| Motion::from(walk).speed(3.0)), [0.6, 0.6], 1e-6);
    assert_near(after(2.5, |walk| Motion::from(walk).repeat_incremental(3)), [0.5, 2.5], 1e-6);
    assert!(Motion::from(clip(&clips()[1]).span(secs(0.5)..secs(2))).duration().is_err());
}

#[test]
fn fades_blend_with_the_player_and_with_the_clip_before() {
    let (mut game, entity, _) = stage(|[_, walk, wave, _]| {
        let first = Motion::from(clip(&walk).fade_in(secs(0.4)).fade_out(secs(0.2)));
        first.insert(secs(0.8), clip(&wave).fade_in(secs(0.2)).fade_out(secs(0.4)))
    });
    game.step(0.1);
    assert_near([seen(&mut game, entity)[0]], [-0.75 + 0.25 * 0.1], 1e-6);
    game.step(0.8);
    assert_near([seen(&mut game, entity)[0]], [(0.9 + 10.1) / 2.0], 1e-5);
    game.step(0.8);
    assert_near(seen(&mut game, entity), [-0.75 + 0.25 * 10.9, 1.0 - 0.2 - 0.1], 1e-5);
}

#[test]
fn clips_that_turn_as_they_overlap_end_in_one_place_however_they_are_stepped() {
    let place = |rate: u32| {
        let (mut game, entity, handle) = stage(|[_, walk, _, turn]| {
            Motion::from(clip(&turn).fade_out(secs(0.5)))
                .insert(secs(0.5), clip(&walk).duration(secs(1.5)).fade_in(secs(0.5)))
        });
        game.animator.motions(handle).keep();
        game.run(2.0, rate);
        let end = game.place(entity);
        game.animator.motions(handle).seek(&mut game.world, Time::ZERO);
        assert_near(game.place(entity), [0.0; 3], 2e-3);
        end
    };
    assert_near(place(1), place(144), 2e-3);
}

#[test]
fn one_motion_plays_several_characters_and_a_prop_and_an_edit_sees_their_poses() {
    let ([idle, walk, wave, _], mut game) = (clips(), Game::default());
    let [a, b] = [(); 2].map(|()| game.character(Player::new(&idle), ()));
    let camera = game.world.spawn((Player::new(&idle), Transform::IDENTITY));
    game.play(
        None,
        together![clip(&walk).on(a), clip(&wave).on(b), clip(&wave).speed(0.5).on(camera)],
    );
    game.animator.step_with(&mut game.world, secs(0.5), |world| {
        assert_eq!(
            [a, b].map(|entity| world.get::<&Pose>(entity).unwrap().matrices()[0].translation()[0]),
            [0.5, 10.5]
        );
    });
    assert_eq!(game.place(camera)[0], 10.25);

    let snapshot = game.capture();
    game.animator.motions(camera).cancel();
    game.step(0.2);
    assert_eq!([game.at(a, "node")[0], game.place(camera)[0]], [-1.0; 2]);
    game.restore(&snapshot);
    assert_eq!([game.at(a, "node")[0], game.place(camera)[0]], [0.5, 10.25]);
}

#[test]
fn a_timeline_shows_its_clips_on_a_player() {
    let clips = clips();
    let (mut player, mut timeline) =
        (Player::new(&clips[0]), Timeline::new(greeting(clips.clone())).unwrap());
    timeline.seek(secs(2.5), &mut player).unwrap();
    assert_eq!(
        player.playing().iter().map(|playing| (&playing.clip, playing.time)).collect::<Vec<_>>(),
        [(&clips[2], secs(0.5))]
    );
}
