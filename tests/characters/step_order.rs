//! Everything is decided before anything is computed, and a call outside a step touches only its own entities.

use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

const MENU: MotionGroup = MotionGroup(1);

/// A column of nodes a unit apart. Its first stands at x = 0, stands at x = 8, or slides along x at 1 a second.
fn clips() -> [Clip; 3] {
    let blob = Blob::chain(&["hips", "spine", "head"], [0.0, 1.0, 0.0]);
    let blob = blob.clip("near", 4.0).x(|_| 0.0).clip("far", 4.0).x(|_| 8.0);
    blob.clip("slide", 4.0).x(|time| time).into_clips()
}

#[test]
fn a_tweened_weight_or_parameter_shows_in_the_same_step() -> Result<(), Error> {
    let [near, far, _] = clips();
    let mut game = Game::default();
    let mut player = Player::new(&near);
    let layer = player.add_layer(Layer::local().weight(0.0))?;
    player.fade_layer(layer, &far, Time::ZERO)?;
    let layered = game.character(player, ());
    game.play(layered, tween(layer_weight(layer)).to(1.0, secs(1)));
    let blended = game.character(Player::new(BlendSpace::line(0, [(0.0, near), (1.0, far)])?), ());
    game.play(blended, tween(parameter(0)).to(1.0, secs(1)));

    for x in [2.0, 4.0, 6.0, 8.0] {
        game.step(0.25);
        assert_near([layered, blended].map(|entity| game.at(entity, "hips")[0]), [x; 2], 1e-4);
    }
    Ok(())
}

#[test]
fn an_attachment_follows_a_culled_carrier_through_its_modifiers() {
    let [.., slide] = clips();
    let mut game = Game::default();
    let lean = Modifiers::new().with(NodeEdit::offset(1).translation([0.0, 0.0, 3.0]));
    let carrier = game.character(Player::new(slide), (lean,));
    let sword = game.world.spawn((Attachment::new(carrier, 2), Transform::IDENTITY));
    game.step(1.0);
    game.get::<Pose>(carrier).set_culled(true);
    game.step(2.0);
    assert_near(game.place(sword), [3.0, 2.0, 3.0], 1e-4);
    assert_near(game.at(carrier, "head"), [1.0, 2.0, 3.0], 1e-4);
}

#[test]
fn both_closures_can_tell_which_poses_were_just_sampled() {
    let [.., slide] = clips();
    let mut game = Game::default();
    let pair = [(); 2].map(|()| game.character(Player::new(&slide), (Modifiers::new(),)));
    game.step(1.0);
    game.get::<Pose>(pair[1]).set_culled(true);
    let check = |world: &mut hecs::World| {
        let sampled = pair.map(|entity| world.get::<&Pose>(entity).unwrap().is_just_sampled());
        assert_eq!(sampled, [true, false]);
    };
    game.animator.step_around(&mut game.world, secs(1), check, check);
}

#[test]
fn modifiers_that_differ_only_in_their_settings_keep_their_own() {
    let [near, ..] = clips();
    let mut game = Game::default();
    let edits = [NodeEdit::offset(1), NodeEdit::replace(1)];
    let crowd: Vec<_> = (0..16)
        .map(|index| {
            let edit = edits[index % 2].translation([0.0, 5.0, 0.0]);
            game.character(Player::new(&near), (Modifiers::new().with(edit),))
        })
        .collect();
    game.step(0.1);
    for (index, entity) in crowd.into_iter().enumerate() {
        assert_near(game.at(entity, "spine"), [0.0, [6.0, 5.0][index % 2], 0.0], 1e-5);
    }
}

#[test]
fn other_motions_leave_an_edit_alone_and_take_attachments_along() {
    let [near, ..] = clips();
    let mut game = Game::default();
    game.animator.set_group_separate(MENU, true);
    let [edited, moved] = [(); 2].map(|()| game.character(Player::new(&near), ()));
    let sword = game.world.spawn((Attachment::new(moved, 2), Transform::IDENTITY));
    let motion = game.play(moved, tween(TRANSLATION_Z).from_to(0.0, 4.0, secs(4)));
    game.animator.motions(motion).set_group(MENU);
    game.animator.step_with(&mut game.world, secs(1), |world| {
        let pose = world.query_one_mut::<&mut Pose>(edited).unwrap();
        pose.set_local(0, Transform::at([7.0, 0.0, 0.0]));
    });

    game.animator.step_group(&mut game.world, MENU, secs(1));
    assert_near(game.place(sword), [0.0, 2.0, 1.0], 1e-5);
    game.animator.motions(motion).seek(&mut game.world, secs(3));
    assert_near(game.place(sword), [0.0, 2.0, 3.0], 1e-5);
    assert_near(game.at(edited, "hips"), [7.0, 0.0, 0.0], 1e-5);
}

#[test]
fn the_root_motion_that_a_cutscene_reports_adds_up_to_its_clips_travel() {
    let walk = Blob::prop().clip("walk", 2.0).x(|_| 0.0).travel(|time| [0.0, 0.0, 3.0 * time, 0.0]);
    let [walk, stand] = walk.clip("stand", 2.0).x(|_| 0.0).into_clips();
    for is_completed in [false, true] {
        let mut game = Game::default();
        let actor = game.character(Player::new(&stand), (RootMotion::reported(),));
        let scene = game.play(actor, clip(&walk));
        let mut travel = 0.0;
        for step in 0..12 {
            if is_completed && step == 2 {
                game.animator.motions(scene).complete(&mut game.world);
            }
            game.step(0.25);
            travel += game.get::<RootMotion>(actor).delta.translation[2];
        }
        assert_near([travel], [6.0], 1e-3);
    }
}
