//! Entities that hang from a character's nodes.

use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::support::*;

#[test]
fn an_attachment_follows_its_node_and_a_wrong_name_logs_one_error() {
    let mut game = Game::new();
    let placed = Transform::from_xyz(0.0, 0.0, 3.0);
    let arm = game.spawn((game.animated("arm.gltf").playing("turn"), placed));
    let held = game
        .spawn((ChildOf(arm), Attachment::to("hand").offset(Transform::from_xyz(0.0, 2.0, 0.0))));
    game.spawn((ChildOf(arm), Attachment::to("hnad")));
    game.until(|game| !game.get::<Animated>(arm).is_loading());
    game.advance(1.0);
    assert_near(game.place(held), [-3.0, 0.0, 3.0]);
    assert_eq!(errors("hnad").len(), 1);
}

#[test]
fn an_attachment_may_be_at_any_depth_and_below_another() {
    let mut game = Game::new();
    let arm = game
        .ready((game.animated("arm.gltf").playing("slide"), Transform::from_xyz(0.0, 0.0, 3.0)));
    let turned = Transform::from_xyz(7.0, 0.0, 0.0).with_rotation(Quat::from_rotation_x(1.0));
    let bag = game.spawn((ChildOf(arm), turned.with_scale(Vec3::splat(2.0))));
    // It is spawned first, so that the order of the rows would not do.
    let on_tip = game.spawn(Attachment::to("tip"));
    let in_hand = game.spawn((ChildOf(bag), Attachment::to("hand")));
    game.world_mut().entity_mut(on_tip).insert(ChildOf(in_hand));
    game.advance(0.5);
    assert_near(game.place(in_hand), [5.0, 1.0, 3.0]);
    assert_near(game.get::<GlobalTransform>(in_hand).scale(), [1.0; 3]);
    assert_near(game.place(on_tip), [5.0, 3.0, 3.0]);
}

#[test]
fn an_attachment_follows_a_character_that_is_culled() {
    let mut game = Game::new();
    game.spawn((Camera3d::default(), Transform::from_xyz(500.0, 0.0, 0.0)));
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let muzzle = game.spawn((ChildOf(arm), Attachment::to("tip")));
    game.advance(0.5);
    assert!(game.get::<Pose>(arm).is_culled());
    assert_near(game.place(muzzle), [5.0, 3.0, 0.0]);
}

#[test]
fn an_attachment_with_no_character_logs_one_error() {
    let mut game = Game::new();
    let table = game.spawn(Transform::default());
    game.spawn((ChildOf(table), Attachment::to("orphan's hand")));
    (0..3).for_each(|_| game.advance(0.1));
    let [error] = &errors("orphan's hand")[..] else { panic!("{:?}", errors("orphan")) };
    assert!(error.contains("no character above it"), "{error}");
}

#[test]
fn a_disabled_character_is_drawn_as_it_stood_with_what_it_holds() {
    let mut game = Game::new();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let held = game.spawn((ChildOf(arm), Attachment::to("tip"), Mesh3d::default()));
    game.advance(0.5);
    game.world_mut().entity_mut(arm).insert(bevy::ecs::entity_disabling::Disabled);
    game.advance(0.2);
    assert!(game.drawn_at(5.1, 1.1).is_some() && game.get::<InheritedVisibility>(held).get());
}
