//! Scenes of other files that take a character's pose.

use bevy::camera::visibility::VisibilityRange;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_animbake::BoundNode;
use bevy_animbake::prelude::*;

use crate::arm::GLTF;
use crate::support::*;

/// The arm's file with other nodes. Its skin is a triangle at the second joint, towards +x and +y.
fn with_nodes(roots: &str, nodes: &str, joints: &str) -> String {
    let rest = &GLTF[GLTF.find(r#""meshes""#).unwrap()..GLTF.find(r#""animations""#).unwrap()];
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": {roots} }}], "nodes": [{nodes}],
        "skins": [{{ "joints": {joints} }}], {rest} {}"#,
        &GLTF[GLTF.find(r#""accessors""#).unwrap()..],
    )
}

/// A glove on the joint `hand`, whose JSON is given.
fn glove(hand: &str) -> String {
    let nodes = format!(
        r#"{{ "name": "glove", "mesh": 0, "skin": 0 }}, {{ {hand} }}, {{ "name": "shoulder", "children": [1] }}"#
    );
    with_nodes("[0, 2]", &nodes, "[2, 1]")
}

const HAND: &str = r#""name": "hand", "translation": [0, 1, 0]"#;

/// It has no scene of its own, so all that is drawn is worn.
fn bare_arm(game: &mut Game) -> Entity {
    game.ready(game.animated("arm.gltf").playing("slide"))
}

fn wear(game: &mut Game, wearer: Entity, file: &str, text: String) -> Entity {
    game.write(file, text);
    game.ready((ChildOf(wearer), Worn, game.scene(file)))
}

fn is_drawn(game: &mut Game, scene: Entity, x: f32, y: f32) -> bool {
    game.drawn_at(x, y).is_some_and(|mesh| game.descendants(scene).contains(&mesh))
}

#[test]
fn joints_are_matched_by_name_however_they_were_exported() {
    let mut game = Game::new();
    let arm = bare_arm(&mut game);
    game.advance(0.5);
    for (file, hand, [x, y]) in [
        ("same.gltf", HAND, [5.1, 1.1]),
        ("spelt.gltf", r#""name": "mixamorig1:Hand", "translation": [0, 1, 0]"#, [5.1, 1.1]),
        // It is turned in its own file too.
        ("axes.gltf", &format!(r#"{HAND}, "rotation": [0, 0, 1, 0]"#), [4.9, 0.9]),
        ("longer.gltf", r#""name": "hand", "translation": [0, 3, 0]"#, [5.1, 1.1]),
        ("cape.gltf", r#""name": "cape", "translation": [0, -4, 0]"#, [5.1, -3.9]),
    ] {
        let worn = wear(&mut game, arm, file, glove(hand));
        game.advance(0.0);
        assert!(is_drawn(&mut game, worn, x, y), "{file}");
        assert_eq!(game.named(worn, "shoulder"), None);
        game.world_mut().despawn(worn);
    }
}

#[test]
fn what_is_worn_changes_and_moves_to_another_wearer_while_they_play() {
    let mut game = Game::new();
    let arm = bare_arm(&mut game);
    let other = game.ready((game.animated("arm.gltf"), Transform::from_xyz(-20.0, 0.0, 0.0)));
    let worn = wear(&mut game, arm, "glove.gltf", glove(HAND));
    game.advance(0.3);
    assert!(is_drawn(&mut game, worn, 3.1, 1.1));

    game.write("cape.gltf", glove(r#""name": "cape", "translation": [0, -4, 0]"#));
    let cape = game.scene("cape.gltf");
    game.until(|game| game.assets().is_loaded_with_dependencies(&cape.0));
    game.world_mut().entity_mut(worn).insert(cape);
    game.advance(0.3);
    assert!(is_drawn(&mut game, worn, 6.1, -3.9) && !is_drawn(&mut game, worn, 6.1, 1.1));

    game.world_mut().entity_mut(worn).insert(ChildOf(other));
    game.advance(0.1);
    assert!(is_drawn(&mut game, worn, -19.9, -3.9));
}

#[test]
fn rigid_parts_and_morph_targets_follow_the_wearer() {
    let mut game = Game::new();
    let named = |text: &str| {
        text.replace(
            r#"[{ "POSITION": 0 }] }]"#,
            r#"[{ "POSITION": 0 }] }], "extras": { "targetNames": ["smile"] }"#,
        )
    };
    game.write("named.gltf", named(GLTF));
    let arm = game.ready(game.animated("named.gltf").playing("slide"));
    let nodes = format!(
        r#"{{ "name": "shoulder", "children": [1] }}, {{ {HAND}, "children": [2] }},
        {{ "name": "beard", "mesh": 1, "translation": [0, 0, 2] }}"#
    );
    let worn = wear(&mut game, arm, "beard.gltf", named(&with_nodes("[0]", &nodes, "[0, 1]")));
    game.advance(0.5);
    let beard = game.named(worn, "beard").unwrap();
    assert_near(game.place(beard), [5.0, 1.0, 2.0]);
    assert!((game.get::<MorphWeights>(beard).weights()[0] - 0.5).abs() < 1e-3);
}

#[test]
fn armour_stays_on_a_ragdoll() {
    let mut game = Game::new();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf"), AlwaysPosed));
    let worn =
        wear(&mut game, arm, "cape.gltf", glove(r#""name": "cape", "translation": [0, -4, 0]"#));
    game.world_mut().entity_mut(arm).insert(JointEntities);
    (0..3).for_each(|_| game.advance(0.0));
    let shoulder = game.named(arm, "shoulder").unwrap();
    game.world_mut()
        .entity_mut(shoulder)
        .remove::<BoundNode>()
        .insert(Transform::from_xyz(70.0, 0.0, 0.0));
    game.advance(0.1);
    assert!(is_drawn(&mut game, worn, 70.1, -3.9));
}

#[test]
fn levels_of_detail_share_a_pose_which_is_culled_when_none_is_seen() {
    let mut game = Game::new();
    let camera = game.spawn((Camera3d::default(), Transform::from_xyz(5.0, 1.0, 10.0)));
    let arm = bare_arm(&mut game);
    let levels = [("near.gltf", 0.0, 20.0), ("far.gltf", 20.0, 80.0)].map(|(file, from, to)| {
        let level = wear(&mut game, arm, file, glove(HAND));
        game.world_mut().entity_mut(level).insert(VisibilityRange::abrupt(from, to));
        level
    });
    for (distance, expected) in [(10.0, [true, false]), (200.0, [false; 2]), (50.0, [false, true])]
    {
        game.edit::<Transform>(camera).translation.z = distance;
        game.advance(0.2);
        let is_seen = |level| {
            let mesh = game.get::<Children>(game.named(level, "glove").unwrap())[0];
            game.get::<ViewVisibility>(mesh).get()
        };
        assert_eq!(levels.map(is_seen), expected, "at {distance}");
        assert_eq!(game.get::<Pose>(arm).is_culled(), expected == [false; 2]);
    }
    assert!(game.drawn_at(6.1, 1.1).is_some());
}

#[test]
fn what_cannot_be_worn_logs_one_error() {
    let mut game = Game::new();
    let arm = bare_arm(&mut game);
    wear(&mut game, arm, "saddle.gltf", glove(r#""name": "hoof""#).replace("shoulder", "withers"));
    let nobody = game.spawn(Transform::default());
    wear(&mut game, nobody, "dropped.gltf", glove(HAND));
    (0..3).for_each(|_| game.advance(0.1));
    for (file, why) in
        [("saddle.gltf", r#"none of its joints, such as "withers""#), ("dropped.gltf", "nobody")]
    {
        let [error] = &errors(file)[..] else { panic!("{:?}", errors(file)) };
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn armour_that_is_replaced_while_it_loads_never_shows() {
    let mut game = Game::new();
    let arm = bare_arm(&mut game);
    let late = game.world().resource::<Assets<WorldAsset>>().reserve_handle();
    let worn = game.spawn((ChildOf(arm), Worn, WorldAssetRoot(late.clone())));
    game.advance(0.0);
    game.write("quick.gltf", glove(HAND));
    let quick = game.scene("quick.gltf");
    game.world_mut().entity_mut(worn).insert(quick.clone());
    game.until(|game| game.named(worn, "glove").is_some() && game.named(worn, "hand").is_none());

    let types = game.world().resource::<AppTypeRegistry>().clone();
    let mut scenes = game.world_mut().resource_mut::<Assets<WorldAsset>>();
    let copy = scenes.get(&quick.0).unwrap().clone_with(&types).unwrap();
    scenes.insert(&late, copy).unwrap();
    game.advance(0.5);
    assert_eq!(game.get::<Children>(worn).len(), 1);
    assert!(is_drawn(&mut game, worn, 5.1, 1.1) && game.drawn_at(0.1, 1.1).is_none());
    assert_eq!(errors("quick.gltf"), [""; 0]);
}

#[test]
fn armour_is_worn_again_after_it_was_dropped_or_stowed() {
    let mut game = Game::new();
    let arm = bare_arm(&mut game);
    let other = game.ready((game.animated("arm.gltf"), Transform::from_xyz(-20.0, 0.0, 0.0)));
    let worn = wear(&mut game, arm, "loot.gltf", glove(HAND));
    game.world_mut().entity_mut(worn).remove::<ChildOf>();
    (0..2).for_each(|_| game.advance(0.1));
    game.world_mut().entity_mut(worn).insert(ChildOf(arm));
    game.advance(0.3);
    assert!(is_drawn(&mut game, worn, 5.1, 1.1));

    game.world_mut().entity_mut(worn).insert(Disabled).insert(ChildOf(other));
    game.advance(0.1);
    game.world_mut().entity_mut(worn).remove::<Disabled>();
    game.advance(0.1);
    assert!(is_drawn(&mut game, worn, -19.9, 1.1));
}

#[test]
fn a_worn_copy_of_a_rigid_model_moves_as_the_model_does() {
    let mut game = Game::new();
    let robot = GLTF
        .replace(r#", "skin": 0"#, "")
        .replace(r#""skins""#, r#""x""#)
        .replace(r#""name": "shoulder","#, r#""name": "shoulder", "mesh": 2,"#);
    game.write("robot.gltf", &robot);
    let arm = game.ready(game.animated("robot.gltf").playing("slide"));
    let worn = wear(&mut game, arm, "robot-low.gltf", robot);
    game.advance(0.5);
    assert_near(game.place(game.named(worn, "shoulder").unwrap()), [5.0, 0.0, 0.0]);
    assert_near(game.place(game.named(worn, "sword").unwrap()), [5.0, 2.0, 0.0]);
}

#[test]
fn a_scene_that_fits_the_character_above_it_is_worn_with_no_marker() {
    let mut game = Game::new();
    game.write("unmarked.gltf", glove(r#""name": "cape", "translation": [0, -4, 0]"#));
    game.write("pet.gltf", glove(r#""name": "paw""#).replace("shoulder", "withers"));
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let cape = game.ready((ChildOf(arm), game.scene("unmarked.gltf")));
    let pet = game.ready((ChildOf(arm), game.scene("pet.gltf")));
    let statue = game.ready((
        ChildOf(arm),
        game.scene("unmarked.gltf"),
        Transform::from_xyz(0.0, 20.0, 0.0),
    ));
    let parent = game
        .ready((game.animated("arm.gltf").playing("slide"), Transform::from_xyz(0.0, 40.0, 0.0)));
    let child =
        game.ready((ChildOf(parent), game.scene("arm.gltf"), Transform::from_xyz(0.0, 1.0, 0.0)));
    game.advance(0.5);
    assert!(is_drawn(&mut game, cape, 5.1, -3.9) && is_drawn(&mut game, statue, 0.1, 16.1));
    assert!(is_drawn(&mut game, child, 5.1, 42.1));
    assert!(game.named(pet, "paw").is_some() && errors("pet.gltf").is_empty());

    game.world_mut().entity_mut(cape).remove::<Worn>();
    (0..2).for_each(|_| game.advance(0.1));
    assert!(is_drawn(&mut game, cape, 0.1, -3.9));
}

#[test]
fn another_skeleton_that_shares_only_its_root_logs_one_error() {
    let mut game = Game::new();
    let hero = game.ready(game.animated("humanoid.animblob"));
    let nodes = r#"{ "mesh": 0, "skin": 0 }, { "name": "root", "children": [2] },
        { "name": "pelvis", "children": [3] }, { "name": "spine_01" }"#;
    wear(&mut game, hero, "stranger.gltf", with_nodes("[0, 1]", nodes, "[1, 2, 3]"));
    game.advance(0.1);
    let [error] = &errors("stranger.gltf")[..] else { panic!("{:?}", errors("stranger.gltf")) };
    assert!(error.contains(r#"only 1 of its 3 joints, and not "pelvis""#), "{error}");
}
