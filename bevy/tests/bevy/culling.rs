//! Which characters get a pose, and what their bounds cover.

use bevy::camera::primitives::Aabb;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::arm::{GLTF, buffer};
use crate::support::*;

fn camera(game: &mut Game, x: f32) -> Entity {
    game.spawn((Camera3d::default(), Transform::from_xyz(x, 1.0, 6.0)))
}

fn sliding(game: &mut Game, more: impl Bundle) -> Entity {
    game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide"), more))
}

fn shoulder(game: &Game, arm: Entity) -> f32 {
    let pose = game.get::<Pose>(arm);
    pose.local(pose.rig().node("shoulder").unwrap()).translation[0].round()
}

#[test]
fn an_unseen_character_has_no_pose_unless_it_asks_or_carries_a_light() {
    let mut game = Game::new();
    let camera = camera(&mut game, 100.0);
    let [unseen, carrier] = [(); 2].map(|()| sliding(&mut game, ()));
    let hitboxes = sliding(&mut game, AlwaysPosed);
    game.spawn((ChildOf(carrier), Attachment::to("hand"), PointLight::default()));
    game.advance(0.5);
    assert_eq!([unseen, hitboxes, carrier].map(|arm| shoulder(&game, arm)), [0.0, 5.0, 5.0]);
    assert_eq!(game.get::<Player>(unseen).position(), secs(0.5));

    game.world_mut().despawn(camera);
    game.advance(0.1);
    assert_eq!(shoulder(&game, unseen), 6.0);
}

#[test]
fn after_a_camera_cut_every_part_is_seen_and_in_place_in_the_same_frame() {
    for has_joints in [false, true] {
        let mut game = Game::new();
        let camera = camera(&mut game, 100.0);
        let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
        if has_joints {
            game.world_mut().entity_mut(arm).insert(JointEntities);
        }
        let held = game.spawn((ChildOf(arm), Attachment::to("tip")));
        game.advance(0.0);
        game.advance(0.5);
        assert_eq!(shoulder(&game, arm), 0.0);

        // From here, the place where the sword was last posed is out of view.
        game.edit::<Transform>(camera).translation.x = 9.0;
        game.advance(0.4);
        let sword = game.named(arm, "sword").unwrap();
        let blade = game.get::<Children>(sword)[0];
        assert!(game.get::<ViewVisibility>(blade).get());
        assert_near(game.place(blade), [9.0, 2.0, 0.0]);
        assert_near(game.place(held), [9.0, 3.0, 0.0]);
        assert!((game.get::<MorphWeights>(sword).weights()[0] - 0.9).abs() < 1e-3);
        assert!(game.get::<Aabb>(blade).half_extents.length() < 2.0);
    }
}

fn covers(game: &Game, character: Entity, point: Vec3) -> bool {
    let is_skinned = |&own: &Entity| game.world().entity(own).contains::<SkinnedMesh>();
    let mesh = game.descendants(character).into_iter().find(is_skinned).unwrap();
    let (aabb, place) = (game.get::<Aabb>(mesh), game.get::<GlobalTransform>(mesh));
    let point = place.affine().inverse().transform_point3a(point.into());
    aabb.min().cmple(point).all() && point.cmple(aabb.max()).all()
}

#[test]
fn bounds_cover_every_clip_and_grow_for_those_of_other_files() {
    let mut game = Game::new();
    game.write("far.bin", buffer(50.0));
    game.write("far.gltf", GLTF.replace("arm.bin", "far.bin").replace("\"slide\"", "\"far\""));
    let animated = game.animated("arm.gltf").with_clips(game.load("far.gltf"));
    let arm = game.ready((game.scene("arm.gltf"), animated));
    // A vertex at the end of each clip, and at the end of both together.
    for vertex in [vec3(10.5, 1.0, 0.0), vec3(-1.5, 0.0, 0.0), vec3(9.0, 0.5, 0.0)] {
        assert!(covers(&game, arm, vertex), "{vertex}");
    }
    assert!(!covers(&game, arm, vec3(20.0, 1.0, 0.0)));
    game.edit::<Animated>(arm).play("far");
    game.advance(0.0);
    assert!(covers(&game, arm, vec3(50.5, 1.0, 0.0)));
}

#[test]
fn a_hitbox_that_a_system_puts_on_a_joint_entity_follows_out_of_view() {
    #[derive(Component)]
    struct Hitbox;
    let mut game = Game::new();
    camera(&mut game, 100.0);
    game.add_systems(
        Update,
        |nodes: Query<(Entity, &Name), Added<Name>>, mut commands: Commands| {
            for (hand, _) in nodes.iter().filter(|node| node.1.as_str() == "hand") {
                commands.entity(hand).insert(Hitbox);
            }
        },
    );
    let blob: Handle<Blob> = game.load("arm.gltf");
    game.until(|game| game.assets().is_loaded(&blob));
    let arm = sliding(&mut game, JointEntities);
    (0..4).for_each(|_| game.advance(0.125));
    assert_near(game.place(game.named(arm, "hand").unwrap()), [5.0, 1.0, 0.0]);
}

#[test]
fn a_culled_part_keeps_the_whole_bounds_when_its_mesh_is_marked_as_changed() {
    let mut game = Game::new();
    camera(&mut game, 100.0);
    let arm = sliding(&mut game, ());
    let hat = game.get::<Children>(game.named(arm, "hat").unwrap())[0];
    game.advance(0.1);
    game.edit::<Mesh3d>(hat).set_changed();
    game.advance(0.1);
    assert!(game.get::<Aabb>(hat).max().x > 10.0);
}
