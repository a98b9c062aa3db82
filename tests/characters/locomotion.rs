//! Gaits: synced fades, members of a blend space with a pace of their own, and speeds with no sliding.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

use crate::heard;

/// An idle of 4 s; a walk of 1 s at 1.2 m/s; and a run of 0.5 s at 4 m/s that starts on the other foot.
fn blob() -> Blob {
    let ahead = |speed: f32| move |time: f32| [0.0, 0.0, speed * time, 0.0];
    let blob = Blob::prop().clip("idle", 4.0).looping();
    let blob = blob
        .clip("walk", 1.0)
        .looping()
        .travel(ahead(1.2))
        .footstep("left", 0.2)
        .footstep("right", 0.7);
    blob.clip("run", 0.5).looping().travel(ahead(4.0)).footstep("right", 0.1).footstep("left", 0.35)
}

fn time_of(player: &Player, clip: &Clip) -> f32 {
    player.playing().iter().find(|playing| playing.clip == *clip).unwrap().time.as_secs() as f32
}

fn names(events: &[ClipEvent]) -> Vec<&str> {
    events.iter().map(ClipEvent::name).collect()
}

#[test]
fn a_synced_fade_starts_on_the_same_foot() {
    let [idle, walk, run] = blob().into_clips();
    let space = BlendSpace::line(0, [(0.0, run.clone()), (1.0, walk.clone())]).unwrap();
    for fade in [Fade::from(secs(0.2)), Time::ZERO.into(), Fade::inertial(secs(0.2))] {
        for next in [Playback::from(&run), (&space).into()] {
            // Four fifths of the way from the left foot to the right.
            let mut player = Player::new(walk.looped().starting_at(secs(3.6)));
            player.fade_to(next, fade.synced()).unwrap();
            player.step(secs(1e-6), drop);
            assert_near([time_of(&player, &run)], [(0.35 + 0.8 * 0.25) % 0.5], 1e-5);
        }
    }
    let mut player = Player::new(walk.looped().starting_at(secs(0.25)));
    player.fade_to(&idle, Fade::from(secs(0.2)).synced()).unwrap();
    assert_eq!(player.position(), secs(1));
}

#[test]
fn an_idle_outside_the_cycle_does_not_stretch_it() {
    let [idle, walk, _] = blob().into_clips();
    let space = BlendSpace::line(0, [(0.0, idle.clone()), (1.0, walk.clone())]).unwrap();
    let evenly = |space: BlendSpace| {
        let mut player = Player::new(space);
        player.set_parameter(0, 0.5);
        player
    };
    assert_eq!(evenly(space.clone()).duration(), secs(2.5));
    let mut player = evenly(space.outside_cycle(0).unwrap());
    assert_eq!(names(&heard(&mut player, &[0.5; 5])), ["left", "right", "left", "right", "left"]);
    assert_near([time_of(&player, &walk), time_of(&player, &idle)], [0.5, 2.5], 1e-6);

    player.set_parameter(0, 0.0);
    player.step(secs(0.25), drop);
    assert_near([time_of(&player, &idle)], [2.75], 1e-6);
}

#[test]
fn a_member_has_its_own_speed_and_may_run_backwards() {
    let library = blob().load();
    let walk = library.clip("walk").unwrap();
    let space = BlendSpace::line(0, [(1.0, walk.clone()), (-1.0, walk.clone())]).unwrap();
    assert!(space.clone().with_speed(2, 1.0).is_err() && space.clone().with_speed(1, 0.0).is_err());
    let mut player = Player::new(space.with_speed(1, -0.5).unwrap());
    player.set_parameter(0, -1.0);
    let saved: SavedPlayer =
        serde_json::from_str(&serde_json::to_string(&player.save()).unwrap()).unwrap();

    for mut player in [player, saved.load(&library).unwrap()] {
        assert_eq!(player.duration(), secs(2));
        let (start, mut events) = (time_of(&player, &walk), Vec::new());
        let moved: f32 = (0..45)
            .map(|_| player.step(secs(0.1), |event| events.push(event)).translation[2])
            .sum();
        assert_near(
            [moved, (start - time_of(&player, &walk)).rem_euclid(1.0)],
            [-0.6 * 4.5, 0.25],
            1e-4,
        );
        assert_eq!(names(&events), ["left", "right", "left", "right", "left"]);
    }
}

#[test]
fn a_space_laid_out_by_ground_speed_travels_at_its_parameter() {
    let gaits: [Clip; 3] = blob().into_clips();
    assert_near(gaits.each_ref().map(Clip::ground_speed), [0.0, 1.2, 4.0], 1e-6);
    let space = BlendSpace::by_ground_speed(0, gaits).unwrap();
    for speed in [0.0, 0.5, 1.2, 2.0, 3.3, 4.0, 6.0] {
        let mut player = Player::new(&space);
        player.set_parameter(0, speed);
        assert_near(
            [player.step(player.duration() * 3, drop).translation[2]],
            [speed * 3.0 * player.duration().as_secs() as f32],
            1e-4,
        );
    }
}

#[test]
fn each_layer_has_its_own_speed_and_position() {
    let [idle, walk, _] = blob().into_clips();
    let mut player = Player::new(&idle);
    let layer = player.add_layer(Layer::local()).unwrap();
    player.fade_layer(layer, &walk, Time::ZERO).unwrap();
    player.seek_layer(layer, secs(0.25));
    player.set_layer_speed(layer, 2.0);
    player.step(secs(1), drop);
    assert_eq!((player.layer_position(layer), player.layer_speed(layer)), (secs(2.25), 2.0));
    assert_eq!(
        (player.position(), player.speed(), player.layer_position(7)),
        (secs(1), 1.0, Time::ZERO)
    );
}

#[test]
fn a_character_keeps_its_pace_far_from_the_origin() {
    let [walk] = Blob::prop()
        .clip("walk", 1.0)
        .looping()
        .travel(|time| [1.5 * time, 0.0, 0.0, 0.0])
        .into_clips();
    let mut game = Game::default();
    let entity = game
        .character(Player::new(walk), (RootMotion::applied(), Transform::at([20_000.0, 0.0, 0.0])));
    game.run(4.0, 120);
    assert_eq!(game.place(entity), [20_006.0, 0.0, 0.0]);
}
