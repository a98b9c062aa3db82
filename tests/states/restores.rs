//! A restore shows what was captured, and the same calls then give the same bits, where features meet.

use animbake::hecs::Entity;
use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, baked};

fn walker(game: &mut Game) -> (Entity, Rig) {
    let library = baked("humanoid");
    (game.character(Player::new(library.clip("walk").unwrap()), ()), library.rig())
}

fn leg_ik(rig: &Rig) -> Modifiers {
    Modifiers::new().with(
        IkGoal::two_bone(rig, "thigh_l", "shin_l", "foot_l").unwrap().towards([0.1, 0.4, 0.2], 1.0),
    )
}

/// Checks that a restore after `meanwhile` shows the captured pose, and that `calls` then do as they did.
#[track_caller]
fn assert_replays(
    game: &mut Game,
    entity: Entity,
    calls: impl Fn(&mut Game),
    meanwhile: impl FnOnce(&mut Game),
) {
    let seen = |game: &mut Game| {
        (
            game.bits(entity),
            game.world.get::<&Skin>(entity).ok().map(|skin| skin.as_bytes().to_vec()),
        )
    };
    let (snapshot, captured) = (game.capture(), seen(game));
    calls(game);
    let first = seen(game);
    meanwhile(game);
    game.restore(&snapshot);
    assert!(seen(game) == captured, "the captured pose");
    calls(game);
    assert!(seen(game) == first, "the replay");
}

fn step(game: &mut Game) {
    game.step(0.1);
}

fn run_on(game: &mut Game) {
    game.run(1.0, 60);
}

#[test]
fn ik_under_a_detail_replays() {
    let mut game = Game::default();
    let (entity, rig) = walker(&mut game);
    game.world.insert_one(entity, leg_ik(&rig)).unwrap();
    game.get::<Pose>(entity)
        .set_detail(Some(&Detail::ending_at(&rig, ["shin_l"]).unwrap()))
        .unwrap();
    step(&mut game);
    assert_replays(&mut game, entity, step, run_on);
}

#[test]
fn a_rider_with_ik_goes_back_to_its_captured_pose() {
    let mut game = Game::default();
    let ((mount, _), (rider, rig)) = (walker(&mut game), walker(&mut game));
    game.world.insert(rider, (leg_ik(&rig), Attachment::new(mount, 0))).unwrap();
    game.world.insert_one(mount, RootMotion::applied()).unwrap();
    step(&mut game);
    assert_replays(&mut game, rider, step, run_on);
}

#[test]
fn a_skin_that_is_added_to_a_culled_pose_replays() {
    let mut game = Game::default();
    let (entity, rig) = walker(&mut game);
    step(&mut game);
    game.get::<Pose>(entity).set_culled(true);
    game.world.insert_one(entity, Skin::new(&rig)).unwrap();
    assert_replays(&mut game, entity, step, run_on);
}

#[test]
fn an_edit_of_a_pose_that_waits_for_its_turn_replays() {
    let mut game = Game::default();
    let (entity, _) = walker(&mut game);
    step(&mut game);
    game.get::<Pose>(entity).set_interval(50);
    game.get::<Pose>(entity).set_local(0, Transform::at([-2.0, 0.0, 0.0]));
    assert_replays(&mut game, entity, step, run_on);
    assert_eq!(game.at(entity, "root")[0], -2.0);
}

#[test]
fn a_tweened_layer_weight_goes_back_to_the_captured_pose() {
    let mut game = Game::default();
    let (entity, _) = walker(&mut game);
    let layer = game.get::<Player>(entity).add_layer(Layer::local().weight(0.0)).unwrap();
    game.get::<Player>(entity)
        .fade_layer(layer, baked("humanoid").clip("wave").unwrap(), Time::ZERO)
        .unwrap();
    game.play(entity, tween(layer_weight(layer)).to(1.0, secs(0.2)));
    step(&mut game);
    assert_replays(&mut game, entity, step, run_on);
}

#[test]
fn an_edit_made_in_a_step_survives_culling_in_a_replay() {
    let mut game = Game::default();
    let (entity, _) = walker(&mut game);
    game.animator.step_with(&mut game.world, secs(0.1), |world| {
        world.get::<&mut Pose>(entity).unwrap().set_local(0, Transform::at([0.0, 7.0, 0.0]))
    });
    let cull = |game: &mut Game| {
        game.get::<Pose>(entity).set_culled(true);
        step(game);
    };
    assert_replays(&mut game, entity, cull, |game| game.get::<Pose>(entity).set_culled(false));
    assert_eq!(game.at(entity, "root")[1], 7.0);
}

#[test]
fn a_culled_pose_whose_detail_has_changed_replays() {
    let mut game = Game::default();
    let (entity, rig) = walker(&mut game);
    step(&mut game);
    game.get::<Pose>(entity).set_culled(true);
    game.get::<Pose>(entity)
        .set_detail(Some(&Detail::ending_at(&rig, ["spine"]).unwrap()))
        .unwrap();
    assert_replays(&mut game, entity, step, run_on);
}

fn props() -> [Clip; 2] {
    Blob::prop().clip("four", 1.0).x(|_| 4.0).clip("nine", 1.0).x(|_| 9.0).into_clips()
}

#[test]
fn a_stopped_prop_goes_back_to_where_it_stood() {
    let ([four, nine], mut game) = (props(), Game::default());
    let prop = game.world.spawn((Player::new(four), Transform::IDENTITY));
    step(&mut game);
    game.get::<Player>(prop).stop_layer(0, Time::ZERO).unwrap();
    let snapshot = game.capture();
    game.get::<Player>(prop).play(nine).unwrap();
    step(&mut game);
    game.restore(&snapshot);
    assert_eq!(game.place(prop)[0], 4.0);
}

#[test]
fn a_prop_goes_back_to_what_a_cancelled_motion_wrote() {
    let ([four, _], mut game) = (props(), Game::default());
    let prop = game.world.spawn((Player::new(four), Transform::IDENTITY));
    game.play(prop, tween(TRANSLATION_X).from_to(5.0, 5.0, secs(1)));
    step(&mut game);
    game.animator.motions(prop).cancel();
    let snapshot = game.capture();
    step(&mut game);
    assert_eq!(game.place(prop)[0], 4.0);
    game.restore(&snapshot);
    assert_eq!(game.place(prop)[0], 5.0);
}

#[test]
fn a_loop_of_one_frame_loads_where_it_was_saved() {
    let library = Blob::prop().clip("pose", 0.0).load();
    let mut player = Player::new(library.clip("pose").unwrap().looped());
    player.step(secs(4), drop);
    assert_eq!(player.save().load(&library).unwrap().position(), secs(4));
}

#[test]
fn a_saved_window_has_its_weight_clamped() {
    let library = Blob::prop().clip("swing", 1.0).window("hit", 0.2, 0.8).load();
    let mut player = Player::new(library.clip("swing").unwrap());
    player.step(secs(0.5), drop);
    let mut saved = serde_json::to_value(player.save()).unwrap();
    saved["layers"][0]["windows"][0]["weight"] = (-3.0).into();
    let mut player = serde_json::from_value::<SavedPlayer>(saved).unwrap().load(&library).unwrap();
    let mut ends = Vec::new();
    player.seek(secs(0.9));
    player.step(secs(0.01), |event| ends.push((event.kind, event.weight)));
    assert_eq!(ends, [(ClipEventKind::End, 0.0)]);
}

#[test]
fn a_group_that_is_left_out_plays_on_through_a_restore() {
    const MENU: MotionGroup = MotionGroup(1);
    let mut game = Game::default();
    let [crate_, old, new] = [(); 3].map(|()| game.world.spawn((Transform::IDENTITY,)));
    let slide = || tween(TRANSLATION_X).to(10.0, secs(1));
    game.animator.set_group_captured(MENU, false);
    let (gameplay, before) = (game.play(crate_, slide()), game.play(old, slide()));
    game.animator.motions(before).set_group(MENU).set_tag("menu");
    step(&mut game);
    let snapshot = game.capture();

    // The next takes the place that this leaves, which the restore will want back.
    game.animator.motions(gameplay).cancel();
    let after = game.play(new, slide());
    game.animator.motions(after).set_group(MENU).set_tag("menu");
    game.run(0.2, 10);
    game.restore(&snapshot);
    assert_eq!([crate_, old, new].map(|entity| game.place(entity)[0]), [1.0, 3.0, 2.0]);
    assert_eq!(game.animator.motions("menu").handles(), [before, after]);
    assert_ne!(game.play(None, wait(secs(9))), after);
    assert_eq!(
        [gameplay, before, after].map(|handle| game.animator.status(handle).unwrap().position),
        [0.1, 0.3, 0.2].map(secs)
    );

    let finished = game.run(1.0, 10).into_iter().filter_map(|event| match event {
        Event::Motion(event) if event.kind == MotionEventKind::Finished => Some(event.handle),
        _ => None,
    });
    assert_eq!(finished.collect::<Vec<_>>(), [before, after, gameplay]);
}
