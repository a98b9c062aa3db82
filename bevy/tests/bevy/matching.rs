//! Motion matching, by the example's own code.

use bevy::gltf::GltfLoaderSettings;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::support::*;

#[path = "../../examples/matching.rs"]
#[allow(dead_code, reason = "it has a window to open")]
mod example;

/// Its velocity once it has settled, and the share of those frames in which a drawn foot stood still.
fn watch(game: &mut Game, hero: Entity) -> (Vec3, f32) {
    (0..30).for_each(|_| game.advance(0.05));
    let feet = ["foot_l", "foot_r"].map(|name| game.named(hero, name).unwrap());
    let start = game.place(hero);
    let planted = (0..40).filter(|_| {
        let before = feet.map(|foot| game.place(foot));
        game.advance(0.025);
        feet.iter().zip(before).any(|(&foot, before)| game.place(foot).distance(before) < 0.004)
    });
    let planted = planted.count() as f32 / 40.0;
    (game.place(hero) - start, planted)
}

#[test]
fn the_keyboard_steers_a_character_made_of_a_folder_of_takes() {
    let library =
        example::bake(&fixture("sources/humanoid.glb"), &fixture("sources/takes")).unwrap();
    let mut game = Game::new();
    game.add_systems(Update, example::steer);
    let parts = (game.scene("humanoid.glb"), example::hero(game.assets(), &library), JointEntities);
    let hero = game.ready(parts);
    for (keys, velocity, front) in [
        (&[KeyCode::KeyD][..], Vec3::X * 1.2, Vec3::X),
        (&[KeyCode::KeyW, KeyCode::ShiftLeft], Vec3::NEG_Z * 3.2, Vec3::NEG_Z),
        (&[], Vec3::ZERO, Vec3::NEG_Z),
        (&[KeyCode::KeyS, KeyCode::Space], Vec3::Z * 1.2, Vec3::NEG_Z),
    ] {
        let mut input = game.world_mut().resource_mut::<ButtonInput<KeyCode>>();
        input.release_all();
        keys.iter().for_each(|&key| input.press(key));
        let (found, planted) = watch(&mut game, hero);
        assert!(found.distance(velocity) < 0.15, "{keys:?}: {found}");
        assert!(game.get::<Transform>(hero).back().dot(front) > 0.95, "{keys:?}");
        assert!(planted > 0.8 || velocity.length() > 2.0, "{keys:?}: {planted}");
    }
    let error = example::bake(&fixture("sources/humanoid.glb"), &fixture("baked")).unwrap_err();
    assert!(error.to_string().contains("has no BVH or FBX takes"));
}

#[test]
fn a_scene_that_bevy_has_turned_goes_where_it_is_steered_on_fixed_time() {
    let mut game = Game::with(Options { plugin: AnimbakePlugin::fixed(), ..default() });
    let turn = |settings: &mut GltfLoaderSettings| {
        let both = GltfConvertCoordinates { rotate_scene_entity: true, rotate_meshes: true };
        settings.convert_coordinates = Some(both);
    };
    let scene = game.assets().load_builder().with_settings(turn).load("humanoid.glb#Scene0");
    let animated = game.animated("roam.animblob").with_graph("roam");
    let hero = game.ready((WorldAssetRoot(scene), animated, JointEntities, RootMotion::applied()));
    game.edit::<Machine>(hero).steer(Vec3::X * 1.2);
    let (found, planted) = watch(&mut game, hero);
    assert!(found.distance(Vec3::X * 1.2) < 0.1 && planted > 0.8, "{found}, {planted}");
    assert!(game.get::<Transform>(hero).forward().x > 0.98);
}
