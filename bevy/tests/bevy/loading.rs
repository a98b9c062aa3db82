//! What is drawn of a character whose blob has not come.

use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::support::*;

fn shown_meshes(game: &Game, character: Entity) -> usize {
    let is_shown = |&own: &Entity| {
        game.world().get::<Mesh3d>(own).is_some() && game.get::<InheritedVisibility>(own).get()
    };
    game.descendants(character).iter().filter(|own| is_shown(own)).count()
}

#[test]
fn a_character_with_all_that_it_carries_is_first_drawn_in_its_clip() {
    let mut game = Game::new();
    let late = game.world().resource::<Assets<Blob>>().reserve_handle();
    let arm = game.spawn((game.scene("arm.gltf"), Animated::new(late.clone()).playing("slide")));
    let worn = game.ready((ChildOf(arm), Worn, game.scene("arm.gltf")));
    let [_, stowed] = [Visibility::Inherited, Visibility::Hidden].map(|visibility| {
        game.spawn((ChildOf(arm), Attachment::to("tip"), Mesh3d::default(), visibility))
    });
    game.until(|game| game.named(arm, "sword").is_some() && game.named(worn, "sword").is_some());
    for _ in 0..3 {
        assert_eq!(shown_meshes(&game, arm), 0);
        game.advance(0.1);
    }

    let baked: Handle<Blob> = game.load("arm.gltf");
    game.until(|game| game.assets().is_loaded(&baked));
    let mut blobs = game.world_mut().resource_mut::<Assets<Blob>>();
    let blob = blobs.get(&baked).unwrap().clone();
    blobs.insert(&late, blob).unwrap();
    game.advance(0.5);
    // Three of its own, three that it wears and one attachment.
    assert_eq!(shown_meshes(&game, arm), 7);
    assert!(game.drawn_at(5.1, 1.1).is_some());
    assert_eq!(game.get::<Visibility>(stowed), Visibility::Hidden);
}

#[test]
fn a_character_whose_blob_is_missing_is_drawn_at_rest() {
    let mut game = Game::new();
    let arm = game.spawn((game.scene("arm.gltf"), game.animated("never-made.animblob")));
    game.spawn((ChildOf(arm), Attachment::to("tip"), Mesh3d::default()));
    game.until(|game| shown_meshes(game, arm) == 4);
    assert!(game.drawn_at(0.1, 1.1).is_some());
}

#[test]
fn a_scenes_path_in_place_of_a_blobs_logs_what_to_write() {
    let mut game = Game::new();
    game.write("labelled.gltf", crate::arm::GLTF);
    game.spawn(game.animated("labelled.gltf#Scene0"));
    (0..3).for_each(|_| game.advance(0.1));
    assert_eq!(errors("labelled.gltf#Scene0: a blob is a whole file").len(), 1);
}
