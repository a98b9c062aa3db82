//! What becomes of a scene's entities, and blobs that fit it more or less.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_animbake::BoundNode;
use bevy_animbake::prelude::*;

use crate::arm::GLTF;
use crate::support::*;

/// The arm's scene after half a second of `clip` from `blob`.
fn arm(game: &mut Game, blob: &str, clip: &'static str, more: impl Bundle) -> Entity {
    let arm = game.ready((game.scene("arm.gltf"), game.animated(blob).playing(clip), more));
    game.advance(0.5);
    arm
}

fn place_of(game: &Game, character: Entity, name: &str) -> Vec3 {
    game.place(game.named(character, name).unwrap())
}

const HALF_ROOT: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[test]
fn joints_have_no_entities_and_rigid_parts_follow_them() {
    let mut game = Game::new();
    let arm = arm(&mut game, "arm.gltf", "turn", Transform::from_xyz(0.0, 0.0, 3.0));
    assert_eq!(["shoulder", "hand", "tip"].map(|name| game.named(arm, name)), [None; 3]);
    assert_near(place_of(&game, arm, "sword"), [-2.0 * HALF_ROOT, 2.0 * HALF_ROOT, 3.0]);
    assert_near(place_of(&game, arm, "hat"), [0.0, 0.0, 4.0]);
}

#[test]
fn joint_entities_can_be_had_later_and_taken_over() {
    let mut game = Game::new();
    let arm = arm(&mut game, "arm.gltf", "slide", ());
    game.world_mut().entity_mut(arm).insert(JointEntities);
    game.advance(0.1);
    assert_near(place_of(&game, arm, "tip"), [6.0, 3.0, 0.0]);

    let shoulder = game.named(arm, "shoulder").unwrap();
    game.world_mut()
        .entity_mut(shoulder)
        .remove::<BoundNode>()
        .insert(Transform::from_xyz(0.0, 7.0, 0.0));
    game.advance(0.1);
    assert_near(place_of(&game, arm, "sword"), [0.0, 9.0, 0.0]);

    game.world_mut().entity_mut(arm).remove::<JointEntities>();
    game.advance(0.1);
    game.advance(0.0);
    assert_eq!(game.named(arm, "shoulder"), None);
    assert_near(place_of(&game, arm, "sword"), [8.0, 2.0, 0.0]);
}

#[test]
fn each_joint_of_a_crowd_follows_its_own_pose_and_is_changed_only_if_it_moves() {
    let mut game = Game::new();
    // More than one task takes, and not a round number.
    let starts = (0..2101).map(|index| (index % 41) as f32 / 100.0);
    let crowd: Vec<_> = starts
        .map(|start| {
            let mut animated = game.animated("arm.gltf");
            animated.play(Play::new("slide").starting_at(secs(start)));
            let scene = game.scene("arm.gltf");
            (game.spawn((scene, animated, JointEntities)), start)
        })
        .collect();
    game.until(|game| {
        crowd.iter().all(|&(arm, _)| {
            !game.get::<Animated>(arm).is_loading() && game.named(arm, "tip").is_some()
        })
    });
    game.advance(0.25);
    let last_changes = |game: &Game, arm| {
        ["shoulder", "hand"].map(|name| {
            let joint = game.world().entity(game.named(arm, name).unwrap());
            joint.get_ref::<Transform>().unwrap().last_changed()
        })
    };
    let before: Vec<_> = crowd.iter().map(|&(arm, _)| last_changes(&game, arm)).collect();

    game.advance(0.25);
    for (&(arm, start), [shoulder, hand]) in crowd.iter().zip(before) {
        assert_near(place_of(&game, arm, "tip"), [10.0 * (start + 0.5), 3.0, 0.0]);
        let after = last_changes(&game, arm);
        assert!(after[0] != shoulder && after[1] == hand);
    }
}

#[test]
fn morph_weights_follow_and_what_no_clip_changes_is_the_games() {
    let mut game = Game::new();
    let [sliding, turning] = ["slide", "turn"].map(|clip| arm(&mut game, "arm.gltf", clip, ()));
    let (sword, hat) = (game.named(turning, "sword").unwrap(), game.named(turning, "hat").unwrap());
    game.edit::<MorphWeights>(sword).weights_mut()[0] = 0.3;
    game.edit::<Transform>(hat).translation.z = 5.0;
    game.edit::<Player>(sliding).seek(secs(0.15));
    game.advance(0.1);
    let weight = game.get::<MorphWeights>(game.named(sliding, "sword").unwrap()).weights()[0];
    assert!((weight - 0.25).abs() < 1e-3, "{weight}");
    assert_eq!(game.get::<MorphWeights>(sword).weights(), [0.3]);
    assert_near(game.place(hat), [0.0, 0.0, 5.0]);
}

#[test]
fn a_visibility_track_hides_the_parts_below_its_node() {
    let mut game = Game::new();
    let pointer = r#"{ "path": "pointer", "extensions": { "KHR_animation_pointer":
        { "pointer": "/nodes/2/extensions/KHR_node_visibility/visible" } } }"#;
    game.write("blink.gltf", GLTF.replace(r#"{ "node": 3, "path": "weights" }"#, pointer));
    let arm = game.ready((game.scene("arm.gltf"), game.animated("blink.gltf").playing("slide")));
    let shown = |game: &Game| {
        ["sword", "hat"]
            .map(|name| game.get::<InheritedVisibility>(game.named(arm, name).unwrap()).get())
    };
    game.advance(0.1);
    assert_eq!(shown(&game), [false, true]);
    game.advance(0.9);
    assert_eq!(shown(&game), [true, true]);
}

#[test]
fn a_skinned_mesh_is_hidden_with_its_node_wherever_that_hangs() {
    let mut game = Game::new();
    let pointer = r#"{ "path": "pointer", "extensions": { "KHR_animation_pointer":
        { "pointer": "/nodes/5/extensions/KHR_node_visibility/visible" } } }"#;
    let under_a_joint = GLTF.replace("[1, 5, 6]", "[1, 6]").replace("[3, 4]", "[3, 4, 5]");
    for (name, scene) in [("plain", GLTF), ("joint", &under_a_joint)] {
        let [file, blob] = ["scene", "blink"].map(|kind| format!("{name}-{kind}.gltf"));
        game.write(&file, scene);
        game.write(&blob, scene.replace(r#"{ "node": 3, "path": "weights" }"#, pointer));
        let arm = game.ready((game.scene(&file), game.animated(&blob).playing("slide")));
        game.advance(0.1);
        assert_eq!(game.drawn_at(1.1, 1.1), None, "{name}");
        game.advance(0.9);
        assert!(game.drawn_at(10.1, 1.1).is_some(), "{name}");

        *game.edit::<Visibility>(game.named(arm, "skin").unwrap()) = Visibility::Hidden;
        game.advance(0.0);
        assert_eq!(game.drawn_at(10.1, 1.1), None, "{name}");
        game.world_mut().despawn(arm);
    }
}

#[derive(Component)]
struct Hitbox;

#[test]
fn a_joint_that_the_game_gives_a_component_or_a_child_stays_and_follows_the_pose() {
    let mut game = Game::new();
    game.spawn((Camera3d::default(), Transform::from_xyz(500.0, 0.0, 0.0)));
    game.add_observer(
        |_: On<WorldInstanceReady>, nodes: Query<(Entity, &Name)>, mut commands: Commands| {
            for (hand, _) in nodes.iter().filter(|node| node.1.as_str() == "hand") {
                commands.entity(hand).insert(Hitbox);
            }
        },
    );
    // A system sees the nodes only in the frame after that.
    let late = |nodes: Query<(Entity, &Name), Added<Name>>, mut commands: Commands| {
        for (tip, _) in nodes.iter().filter(|node| node.1.as_str() == "tip") {
            commands.entity(tip).with_child((Name::new("spark"), Transform::default()));
        }
    };
    game.add_systems(Update, late);
    let blob: Handle<Blob> = game.load("arm.gltf");
    game.until(|game| game.assets().is_loaded(&blob));

    let arm = game.ready((game.scene("arm.gltf"), Animated::new(blob).playing("slide")));
    for _ in 0..4 {
        game.advance(0.125);
    }
    assert_near(place_of(&game, arm, "hand"), [5.0, 1.0, 0.0]);
    assert_near(place_of(&game, arm, "spark"), [5.0, 3.0, 0.0]);
    assert_eq!(game.named(arm, "shoulder"), None);
}

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Asleep;

#[test]
fn joints_follow_when_a_disabling_component_is_in_a_sparse_set() {
    let mut game = Game::with(Options {
        before_plugin: Some(|app| app.world_mut().register_disabling_component::<Asleep>()),
        ..default()
    });
    let arm = arm(&mut game, "arm.gltf", "slide", JointEntities);
    assert_near(place_of(&game, arm, "tip"), [5.0, 3.0, 0.0]);
}

#[test]
fn a_blob_may_lack_nodes_name_them_otherwise_or_have_no_skin() {
    let mut game = Game::new();
    game.write("stripped.animbake", "source = 'arm.gltf'\nstrip = ['hand', 'sword']");
    game.write(
        "renamed.animbake",
        "source = 'arm.gltf'\nrename-nodes = { shoulder = 'a', hand = 'b' }",
    );
    game.write(
        "unskinned.gltf",
        GLTF.replace(r#", "skin": 0"#, "").replace(r#""skins""#, r#""x""#),
    );
    for blob in ["stripped.animbake", "renamed.animbake", "unskinned.gltf"] {
        let arm = arm(&mut game, blob, "turn", ());
        assert_near(place_of(&game, arm, "sword"), [-2.0 * HALF_ROOT, 2.0 * HALF_ROOT, 0.0]);
    }
}

#[test]
fn nodes_may_have_no_name_or_share_one() {
    let mut game = Game::new();
    game.write(
        "unnamed.gltf",
        GLTF.replace(r#""name": "shoulder", "#, "").replace("\"hand\"", "\"tip\""),
    );
    let arm =
        game.ready((game.scene("unnamed.gltf"), game.animated("unnamed.gltf").playing("turn")));
    game.advance(1.0);
    assert_near(place_of(&game, arm, "sword"), [-2.0, 0.0, 0.0]);
}

#[test]
fn a_blob_of_another_rig_logs_one_error_and_the_right_one_then_works() {
    let mut game = Game::new();
    game.write("other-joints.animblob", std::fs::read(fixture("baked/humanoid.animblob")).unwrap());
    game.write("other-kind.animblob", std::fs::read(fixture("baked/prop.animblob")).unwrap());
    game.write("other-bones.gltf", GLTF.replacen("[0, 1, 0]", "[0, 2, 0]", 1));
    for (blob, why) in [
        ("other-joints.animblob", "it lacks the joint"),
        ("other-kind.animblob", "it lacks the joint"),
        ("other-bones.gltf", r#"the joint "hand" rests at [0, 2, 0], not at [0, 1, 0]"#),
    ] {
        let [arm, _] = [(); 2].map(|()| game.ready((game.scene("arm.gltf"), game.animated(blob))));
        game.advance(0.1);
        let [error] = &errors(blob)[..] else { panic!("{:?}", errors(blob)) };
        assert!(
            error.contains("another rig than arm.gltf#Scene0") && error.contains(why),
            "{error}"
        );

        let right = game.animated("arm.gltf").playing("slide");
        game.world_mut().entity_mut(arm).insert(right);
        game.until(|game| !game.get::<Animated>(arm).is_loading());
        game.advance(0.5);
        assert_near(place_of(&game, arm, "sword"), [5.0, 2.0, 0.0]);
    }
}

#[test]
fn a_character_may_change_its_scene_and_its_blob_together() {
    let mut game = Game::new();
    let hero =
        game.ready((game.scene("humanoid.glb"), game.animated("humanoid.animblob").playing("run")));
    let other = (game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide"));
    game.world_mut().entity_mut(hero).insert(other);
    game.until(|game| game.named(hero, "sword").is_some() && game.named(hero, "hand").is_none());
    game.advance(0.5);
    assert_near(place_of(&game, hero, "sword"), [5.0, 2.0, 0.0]);
    assert_eq!(errors("humanoid.animblob is of another rig"), [""; 0]);
    assert_eq!(errors("than humanoid.glb"), [""; 0]);
}

#[test]
fn a_track_of_a_meshs_weights_morphs_its_nodes() {
    let mut game = Game::new();
    let pointer = r#"{ "path": "pointer", "extensions": { "KHR_animation_pointer":
        { "pointer": "/meshes/1/weights" } } }"#;
    game.write("by-mesh.gltf", GLTF.replace(r#"{ "node": 3, "path": "weights" }"#, pointer));
    let arm = arm(&mut game, "by-mesh.gltf", "slide", ());
    let weight = game.get::<MorphWeights>(game.named(arm, "sword").unwrap()).weights()[0];
    assert!((weight - 0.5).abs() < 1e-3, "{weight}");
    assert_eq!(errors("by-mesh.gltf"), [""; 0]);
}
