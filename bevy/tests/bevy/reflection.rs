//! What inspectors see of the components, and scene files that hold them.

use bevy::prelude::*;
use bevy_animbake::prelude::*;
use bevy_animbake::{BlobClip, Target};

use crate::modifiers::left_arm;
use crate::support::*;

fn extract(game: &Game, entities: &[Entity]) -> DynamicWorld {
    let registry = game.world().resource::<AppTypeRegistry>().read();
    DynamicWorldBuilder::from_world(game.world(), &registry)
        .extract_entities(entities.iter().copied())
        .build()
}

/// Another game, which has loaded that scene file, and its character.
fn load(file: &'static str, text: &str) -> (Game, Entity) {
    let mut game = Game::with(Options { files: vec![(file, text.into())], ..default() });
    let root = game.spawn(DynamicWorldRoot(game.load(file)));
    let find = |game: &Game| {
        game.descendants(root).into_iter().find(|&own| game.world().get::<Animated>(own).is_some())
    };
    game.until(|game| find(game).is_some() || !errors(file).is_empty());
    let hero = find(&game).unwrap_or_else(|| panic!("{:?}\n{text}", errors(file)));
    (game, hero)
}

fn save(game: &Game, entities: &[Entity]) -> String {
    let world = extract(game, entities);
    world.serialize(&game.world().resource::<AppTypeRegistry>().read()).unwrap()
}

#[test]
fn a_character_that_is_saved_to_a_scene_file_plays_when_that_is_loaded() {
    let mut game = Game::new();
    let flag = game.spawn(Transform::from_xyz(50.0, 0.0, 0.0));
    let animated =
        game.animated("humanoid.animblob").with_clips(game.load("arm.gltf")).playing("idle");
    let hero = game.ready((
        animated.with_modifier("arm", left_arm),
        (RootMotion::applied(), RootWarp::default(), TimeScale::new(0.25), Facing::towards(flag)),
    ));
    game.edit::<Animated>(hero).play(Play::new("walk").speed(2.0).fade(secs(1)));
    game.advance(0.0);
    let text = save(&game, &[hero, flag]);
    assert!(text.contains("humanoid.animblob") && text.contains("arm.gltf"), "{text}");

    let (mut game, hero) = load("saved.scn.ron", &text);
    game.until(|game| !game.get::<Animated>(hero).is_loading());
    game.advance(1.0);
    assert_eq!(game.playing(hero), ["walk"]);
    let ahead = library("humanoid").clip("walk").unwrap().root_motion(secs(0.5)).translation[2];
    assert_near(game.place(hero), [ahead, 0.0, 0.0]);
}

#[test]
fn a_scene_file_holds_labelled_clips_targets_and_reported_root_motion() {
    let mut game = Game::new();
    let deck = game.spawn((Transform::IDENTITY, Name::new("deck")));
    let walk = game.load::<BlobClip>("humanoid.animblob#walk");
    let hero = game.ready((
        game.animated("humanoid.glb").playing(walk),
        RootMotion::reported(),
        Riding::on(deck),
    ));
    game.until(|game| game.playing(hero) == ["walk"]);
    game.advance(0.1);
    game.world_mut().entity_mut(hero).insert(IkTargets::new().with("saved arm", deck));

    let (mut game, hero) = load("labelled.scn.ron", &save(&game, &[hero, deck]));
    game.edit::<Animated>(hero).add_modifier("saved arm", left_arm);
    game.until(|game| !game.get::<Animated>(hero).is_loading() && game.playing(hero) == ["walk"]);
    game.advance(0.5);
    assert!(game.get::<RootMotion>(hero).delta.translation[2] > 0.3);
    assert_near(game.place(hero), [0.0; 3]);
    let deck = game.get::<Riding>(hero).platform();
    assert_eq!(game.get::<Name>(deck).as_str(), "deck");
    assert_eq!(
        game.get::<IkTargets>(hero).get("saved arm").unwrap().target,
        Some(Target::Entity(deck))
    );
}

#[test]
fn the_guides_scene_file_plays_and_one_with_no_blob_logs_an_error() {
    let guide = include_str!("../../../docs/bevy-modifiers.md");
    let text = guide.split("```ron").nth(1).unwrap().split("```").next().unwrap();
    let (mut game, hero) = load("guide.scn.ron", text);
    game.until(|game| !game.get::<Animated>(hero).is_loading());
    game.advance(0.5);
    assert_eq!(game.playing(hero), ["walk"]);
    assert_eq!(game.get::<Player>(hero).position(), secs(0.25));

    let (mut game, _) = load("empty.scn.ron", &text.replace(r#"Path("hero.animblob")"#, ""));
    game.advance(0.1);
    assert_eq!(errors("an `Animated` has no blob").len(), 1);
}

#[test]
fn a_copy_through_reflection_keeps_the_machine_layers_and_modifiers() {
    let mut game = Game::new();
    game.write("copied.animblob", library("hero").as_bytes());
    let animated = game.animated("copied.animblob").with_modifier("arm", left_arm);
    let animated = animated.with_layer("top", |_| Ok(Layer::local())).playing("run");
    let hero = game.ready(animated.playing(Play::new("wave").on_layer("top")));
    let mut copies = default();
    extract(&game, &[hero]).write_to_world(game.world_mut(), &mut copies).unwrap();
    game.advance(0.1);
    assert_eq!(game.playing(copies[&hero]), ["run", "wave"]);
    assert!(game.get::<Modifiers>(copies[&hero]).get::<IkGoal>("arm").is_some());
    assert_eq!(errors("copied.animblob"), [""; 0]);
}

#[test]
fn an_inspector_finds_each_component_and_what_it_is_doing() {
    let mut game = Game::new();
    let animated =
        game.animated("humanoid.animblob").with_modifier("arm", left_arm).with_machine(|clips| {
            animbake::Machine::builder("resting")
                .state("resting", animbake::State::new(clips.get("idle")?))
                .build()
        });
    let hero =
        game.ready((animated, RootMotion::applied(), RootWarp::default(), TimeScale::new(0.25)));
    let registry = game.world().resource::<AppTypeRegistry>().read();
    for (component, word) in [
        ("Animated", "humanoid.animblob"),
        ("Player", "idle"),
        ("Pose", "forearm_l"),
        ("Machine", "resting"),
        ("Modifiers", "IkGoal"),
        ("RootMotion", "delta"),
        ("RootWarp", "targets"),
        ("TimeScale", "0.25"),
    ] {
        let registration =
            registry.get_with_type_path(&format!("bevy_animbake::{component}")).unwrap();
        let value =
            registration.data::<ReflectComponent>().unwrap().reflect(game.world().entity(hero));
        let text = format!("{:?}", value.unwrap());
        assert!(text.contains(word), "{text}");
    }
}
