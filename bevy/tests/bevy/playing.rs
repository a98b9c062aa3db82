//! Clips by name, calls that wait, machines, root motion and events.

use animbake::{State, StateEventKind};
use bevy::ecs::entity_disabling::Disabled;
use bevy::gltf::GltfLoaderSettings;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::prelude::*;
use bevy_animbake::prelude::*;
use bevy_animbake::{AfterModifiers, BeforeModifiers};

use crate::modifiers::{LEGS, left_arm};
use crate::support::*;

#[test]
fn calls_made_before_the_blob_has_loaded_take_effect_in_order() {
    let mut game = Game::new();
    let mut animated = game.animated("humanoid.animblob").playing("idle");
    animated.play(Play::new("walk").speed(2.0)).player(|player| player.seek(secs(0.25)));
    assert!(animated.is_loading());
    let hero = game.ready(animated);
    game.advance(0.125);
    assert_eq!(game.playing(hero), ["walk"]);
    assert_eq!(game.get::<Player>(hero).position(), secs(0.5));
}

#[test]
fn keep_playing_fades_once_and_a_new_character_does_not_fade_from_rest() {
    let mut game = Game::new();
    let fade_to = |name| Play::new(name).looped().fade(secs(0.5));
    let hero = game.ready(game.animated("humanoid.animblob").playing(fade_to("idle")));
    assert_eq!(game.get::<Player>(hero).playing()[0].weight, 1.0);
    for _ in 0..3 {
        game.edit::<Animated>(hero).keep_playing(fade_to("wave"));
        game.advance(0.125);
    }
    let playing = game.get::<Player>(hero).playing();
    let wave = playing.iter().find(|own| own.clip.name() == "wave").unwrap();
    assert_eq!((playing.len(), wave.time, wave.weight), (2, secs(0.375), 0.75));
}

#[test]
fn a_missing_clip_logs_one_error_and_later_calls_go_on() {
    let mut game = Game::new();
    let [first, _] =
        [(); 2].map(|()| game.ready(game.animated("humanoid.animblob").playing("wlak")));
    game.edit::<Animated>(first).play("wlak").play("run");
    game.advance(0.1);
    assert_eq!(
        errors("wlak"),
        [r#"humanoid.animblob: no clip is named "wlak"; did you mean "walk"?"#]
    );
    assert_eq!(game.playing(first), ["run"]);
}

#[test]
fn a_clone_of_a_character_that_has_started_starts_too() {
    let mut game = Game::new();
    let first = game.ready(game.animated("humanoid.animblob").playing("run"));
    let second = game.spawn(game.get::<Animated>(first).clone());
    game.advance(0.1);
    assert_eq!(game.playing(second), ["run"]);
}

#[test]
fn root_motion_moves_the_transform_and_a_prop_takes_its_nodes() {
    let mut game = Game::new();
    let facing_x = Transform::from_rotation(Quat::from_rotation_y(90f32.to_radians()));
    let walking = game.animated("humanoid.animblob").playing("walk");
    let walker = game.ready((walking, RootMotion::applied(), facing_x));
    let prop = game.ready(Animated::prop(game.load("arm.gltf")).playing("slide"));
    game.advance(0.5);
    let [_, _, ahead] =
        library("humanoid").clip("walk").unwrap().root_motion(secs(0.5)).translation;
    assert!(ahead > 0.3);
    assert_near(game.place(walker), [ahead, 0.0, 0.0]);
    assert_near(game.place(prop), [5.0, 0.0, 0.0]);
}

#[derive(Resource, Default)]
struct Heard(Vec<String>);

#[test]
fn events_of_a_machine_and_its_clips_reach_observers_and_readers() {
    let mut game = Game::new();
    let hero = game.ready(game.animated("humanoid.animblob").with_machine(|clips| {
        animbake::Machine::builder("idle")
            .state("idle", State::new(clips.get("idle")?))
            .state("attack", State::new(clips.get("attack")?))
            .transition("idle", "attack", When::trigger("attack"))
            .build()
    }));
    game.init_resource::<Heard>();
    game.world_mut()
        .entity_mut(hero)
        .observe(|event: On<ClipEvent>, mut heard: ResMut<Heard>| {
            heard.0.push(format!("{:?} {}", event.kind, event.name()));
        })
        .observe(|event: On<StateEvent>, mut heard: ResMut<Heard>| {
            heard.0.extend(
                (event.kind == StateEventKind::Enter && event.is("attack")).then(|| "in".into()),
            );
        });
    game.edit::<Player>(hero).set_flag("attack", true).unwrap();
    game.advance(0.01);
    game.advance(0.5);
    assert_eq!(game.world().resource::<Heard>().0, ["in", "Begin hit"]);

    let mut messages = game.world_mut().resource_mut::<Messages<ClipEvent>>();
    let read: Vec<_> =
        messages.drain().map(|event| (event.entity, event.payload().to_owned())).collect();
    assert_eq!(read, [(hero, "hand_r".to_owned())]);
}

#[test]
fn systems_edit_poses_before_and_after_the_modifiers() {
    let mut game = Game::new();
    let raise = |mut pose: Single<&mut Pose>| {
        let hand = pose.rig().node("hand").unwrap();
        let mut local = pose.local(hand);
        local.translation[1] += 1.0;
        pose.set_local(hand, local);
    };
    game.add_systems(BeforeModifiers, raise).add_systems(AfterModifiers, raise);
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    game.advance(0.5);
    assert_near(game.place(game.named(arm, "sword").unwrap()), [5.0, 4.0, 0.0]);
}

#[test]
fn a_server_needs_no_renderer_and_no_scene() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), AnimbakePlugin::default()));
    app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
        std::time::Duration::from_millis(125),
    ));
    let blob = app.world_mut().resource_mut::<Assets<Blob>>().add(library("humanoid"));
    let hero = app.world_mut().spawn(Animated::new(blob).playing("wave")).id();
    // The clock starts in the first frame.
    (0..3).for_each(|_| app.update());

    let mut expected = animbake::Pose::new(&library("humanoid").rig());
    expected.sample(&library("humanoid").clip("wave").unwrap(), secs(0.25)).unwrap();
    assert_eq!(app.world().get::<Pose>(hero).unwrap().matrices(), expected.matrices());
}

fn gait(clips: &Clips) -> Result<BlendSpace, animbake::Error> {
    BlendSpace::line("speed", [(0.0, clips.get("walk")?), (1.0, clips.get("run")?)])
}

fn arm_layer(rig: &animbake::Rig) -> Result<Layer, animbake::Error> {
    Ok(Layer::local().masked(&Mask::subtree(rig, "shoulder_r", 0)?))
}

fn fighter(clips: &Clips) -> Result<animbake::Machine, animbake::Error> {
    animbake::Machine::builder("idle")
        .number("anger")
        .state("idle", State::new(clips.get("idle")?))
        .state("run", State::new(clips.get("run")?))
        .state("attack", State::new(clips.get("attack")?))
        .transition("idle", "run", When::flag("hurries", true))
        .transition_from_any("attack", When::trigger("attack"))
        .build()
}

/// Each clip's layer, name and weight.
fn weights(game: &Game, entity: Entity) -> Vec<String> {
    let playing = game.get::<Player>(entity).playing();
    playing.iter().map(|own| format!("{} {} {}", own.layer, own.clip.name(), own.weight)).collect()
}

fn add_blob(game: &mut Game, name: &str) -> Handle<Blob> {
    game.world_mut().resource_mut::<Assets<Blob>>().add(library(name))
}

fn replace_blob(game: &mut Game, blob: &Handle<Blob>, name: &str) {
    game.world_mut().resource_mut::<Assets<Blob>>().insert(blob, library(name).into()).unwrap();
}

#[test]
fn blend_spaces_layers_and_parameters_are_given_by_name_before_loading_or_later() {
    let mut game = Game::new();
    let mut animated = game
        .animated("humanoid.animblob")
        .playing(Play::new("wave").on_layer("arm"))
        .with_layer("arm", arm_layer)
        .with_blend_space("gait", gait);
    animated.set_number("speed", 0.25).play("gait");
    let hero = game.ready(animated);
    assert_eq!(weights(&game, hero), ["0 walk 0.75", "0 run 0.25", "1 wave 1"]);

    game.edit::<Animated>(hero)
        .add_layer("top", |_| Ok(Layer::local().weight(0.5)))
        .play(Play::new("attack").on_layer("top"))
        .stop_layer("arm", secs(0))
        .add_blend_space("gait", |clips| {
            BlendSpace::line("speed", [(0.0, clips.get("idle")?), (0.5, clips.get("run")?)])
        })
        .keep_playing("gait");
    game.advance(0.0);
    assert_eq!(weights(&game, hero), ["0 idle 0.5", "0 run 0.5", "2 attack 0.5"]);
}

#[test]
fn all_that_was_given_by_name_comes_back_when_a_reload_changes_the_rig() {
    let mut game = Game::new();
    let blob = add_blob(&mut game, "humanoid");
    let walker =
        game.ready(Animated::new(blob.clone()).with_blend_space("gait", gait).playing("gait"));
    game.edit::<Animated>(walker).ease_number("speed", 0.25, secs(1));
    let mut animated =
        Animated::new(blob.clone()).with_layer("arm", arm_layer).with_machine(fighter);
    animated.set_flag("attack", true).set_flag("hurries", true).set_number("anger", 3.0);
    let hero = game.ready(animated.playing(Play::new("wave").looped().on_layer("arm")));
    game.edit::<Animated>(hero).add_modifier("gaze", |rig| {
        Ok(IkGoal::look_at(rig, "head", Vec3::Z)?.towards(Vec3::X, 1.0))
    });
    game.advance(0.1);
    assert!(game.get::<Machine>(hero).is_in("attack"));
    game.advance(0.3);

    replace_blob(&mut game, &blob, "hero");
    game.advance(0.1);
    assert!(game.get::<Pose>(hero).rig() == library("hero").rig());
    assert_eq!(weights(&game, walker), ["0 walk 0.75", "0 run 0.25"]);
    assert_eq!(weights(&game, hero), ["0 run 1", "1 wave 1"]);
    assert_eq!(game.get::<Player>(hero).number("anger").unwrap(), 3.0);
    let gaze = game.get::<Modifiers>(hero).get::<IkGoal>("gaze").unwrap();
    assert_eq!(gaze.end(), library("hero").rig().node("head").unwrap());
}

#[test]
fn a_blend_space_that_is_kept_playing_goes_on_through_a_reload() {
    let mut game = Game::new();
    let blob = add_blob(&mut game, "hero");
    let hero = game.ready(Animated::new(blob.clone()).with_blend_space("gait", gait));
    for frame in 0..4 {
        if frame == 2 {
            replace_blob(&mut game, &blob, "hero");
        }
        game.edit::<Animated>(hero).keep_playing("gait");
        game.advance(0.125);
    }
    assert!((game.get::<Player>(hero).position().as_secs() - 0.5).abs() < 1e-6);
    let new = game.world().resource::<Assets<Blob>>().get(&blob).unwrap().clip("walk").unwrap();
    assert!(game.get::<Player>(hero).playing()[0].clip == new);
}

#[test]
fn calls_made_in_each_frame_while_loading_do_not_pile_up() {
    let mut game = Game::new();
    let blob = game.world().resource::<Assets<Blob>>().reserve_handle();
    let hero = game.spawn(
        Animated::new(blob.clone()).with_blend_space("gait", gait).with_layer("arm", arm_layer),
    );
    for frame in 0..=25 {
        game.edit::<Animated>(hero)
            .keep_playing(["idle", "gait"][frame % 2])
            .play(Play::new("wave").on_layer("arm"))
            .set_number("speed", frame as f32 / 100.0);
        game.advance(0.01);
    }
    assert!(format!("{:?}", game.get::<Animated>(hero)).contains("waiting_calls: 3"));
    replace_blob(&mut game, &blob, "hero");
    game.advance(0.0);
    assert_eq!(weights(&game, hero), ["0 walk 0.75", "0 run 0.25", "1 wave 1"]);
}

#[test]
fn calls_on_a_blob_that_failed_are_dropped_and_say_so_once() {
    let mut game = Game::new();
    let hero = game.spawn(game.animated("never-made.animblob").playing("idle"));
    game.until(|_| !errors("never-made").is_empty());
    game.until(|game| game.assets().load_state(game.get::<Animated>(hero).blob()).is_failed());
    for _ in 0..5 {
        game.edit::<Animated>(hero).play("run").player(|player| player.pause());
        game.advance(0.01);
    }
    assert!(format!("{:?}", game.get::<Animated>(hero)).contains("waiting_calls: 0"));
    assert_eq!(errors("never-made.animblob: it failed to load, so the calls").len(), 1);
}

#[test]
fn calls_are_not_missed_on_a_disabled_entity_or_from_another_call() {
    let mut game = Game::new();
    let [first, second] = [(); 2].map(|()| game.ready(game.animated("humanoid.animblob")));
    game.advance(0.0);
    game.world_mut().entity_mut(first).insert(Disabled);
    game.edit::<Animated>(first).play("run").then(move |entity, _| {
        entity.world_scope(|world| _ = world.get_mut::<Animated>(second).unwrap().play("wave"));
        Ok(())
    });
    (0..3).for_each(|_| game.advance(0.0));
    game.world_mut().entity_mut(first).remove::<Disabled>();
    game.advance(0.0);
    assert_eq!([game.playing(first), game.playing(second)], [["run"], ["wave"]]);
}

#[test]
fn a_character_starts_with_one_move_between_tables() {
    let mut game = Game::new();
    let blob = add_blob(&mut game, "hero");
    let plain = Animated::new(blob).playing("idle");
    let whole = plain.clone().with(|_| Ok(Modifiers::default()));
    let rich = plain.clone().with_machine(fighter).with_layer("arm", arm_layer);
    let rich = rich.with_modifier("gaze", |rig| IkGoal::look_at(rig, "head", Vec3::Z));
    for animated in [plain, whole, rich] {
        // With a component of its own, each move would make an archetype.
        let hero = game.spawn((animated, Name::new("counted")));
        game.advance(0.0);
        assert_eq!(game.playing(hero), ["idle"]);
    }
    let [animated, name] =
        [game.world().component_id::<Animated>(), game.world().component_id::<Name>()];
    let archetypes = game.world().archetypes().iter();
    let counted =
        archetypes.filter(|own| own.contains(animated.unwrap()) && own.contains(name.unwrap()));
    assert_eq!(counted.count(), 1 + 3);
}

#[test]
fn a_character_that_faces_a_target_walks_to_it() {
    let ahead = library("humanoid").clip("walk").unwrap().root_motion(secs(0.5)).translation[2];
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(Time::<Fixed>::from_hz(8.0));
        let tower = game.spawn(Transform::from_xyz(20.0, 0.0, 0.0));
        let flag = game.spawn((Transform::from_xyz(0.0, 9.0, 0.0), ChildOf(tower)));
        let raft = game.spawn(Transform::from_rotation(Quat::from_rotation_y(2.0)));
        let walking = (game.animated("humanoid.animblob").playing("walk"), RootMotion::applied());
        let facings =
            [Facing::towards(flag), Facing::towards(Vec3::X * 5.0), Facing::along(Dir3::X)];
        let alone = facings.map(|facing| game.ready((walking.clone(), facing)));
        let afloat = facings.map(|facing| game.ready((walking.clone(), facing, ChildOf(raft))));
        game.advance(0.5);
        for (alone, afloat) in alone.into_iter().zip(afloat) {
            assert_near(game.get::<Transform>(alone).translation, [ahead, 0.0, 0.0]);
            let afloat = *game.get::<Transform>(raft) * game.get::<Transform>(afloat).translation;
            assert_near(afloat, [ahead, 0.0, 0.0]);
        }
    }
}

#[test]
fn facing_turns_the_short_way_at_its_speed_and_is_drawn_between_fixed_steps() {
    let mut game = Game::with(Options { plugin: AnimbakePlugin::fixed(), ..default() });
    game.insert_resource(Time::<Fixed>::from_hz(8.0));
    let facing = Facing::along(Vec3::NEG_X).at_speed(2.0);
    let hero = game.ready((game.animated("humanoid.animblob"), facing, TimeScale::new(0.5)));
    let turned = |angle: f32| [angle.sin(), 0.0, angle.cos()];
    game.advance(0.5625);
    assert_near(*game.get::<Transform>(hero).back(), turned(-0.5));
    assert_near(*game.get::<GlobalTransform>(hero).back(), turned(-0.4375));
    game.edit::<Facing>(hero).turn_along(Vec3::ZERO);
    game.advance(0.5);
    assert_near(*game.get::<Transform>(hero).back(), turned(-0.5));
}

/// Its scene is loaded with Bevy's setting that turns it to face -Z.
fn converted(game: &mut Game, more: impl Bundle) -> Entity {
    let turn = |settings: &mut GltfLoaderSettings| {
        let both = GltfConvertCoordinates { rotate_scene_entity: true, rotate_meshes: true };
        settings.convert_coordinates = Some(both);
    };
    let scene = game.assets().load_builder().with_settings(turn).load("hero.glb#Scene0");
    let hero = game.ready((WorldAssetRoot(scene), JointEntities, more));
    game.advance(0.0);
    game.advance(0.0);
    hero
}

#[test]
fn facing_finds_the_front_of_a_scene_that_bevy_has_turned() {
    let mut game = Game::new();
    let animated = game.animated("hero.animblob");
    let hero = converted(&mut game, (animated, Facing::along(Vec3::X)));
    assert_near(*game.get::<Transform>(hero).forward(), [1.0, 0.0, 0.0]);
    let head = game.named(hero, "head").unwrap();
    assert_near(*game.get::<GlobalTransform>(head).back(), [1.0, 0.0, 0.0]);
}

#[test]
fn a_scene_that_bevy_has_turned_moves_and_is_modified_as_a_plain_one_is() {
    let mut game = Game::new();
    game.write("plain.glb", std::fs::read(fixture("sources/hero.glb")).unwrap());
    let slope = |mut feet: Feet| {
        feet.find_ground(|foot| {
            let at = foot.ray.origin;
            Some(Ground::new(at.with_y(0.3 * at.z), vec3(0.0, 1.0, -0.3)))
        });
    };
    game.add_systems(BeforeModifiers, slope);
    let animated = game
        .animated("hero.animblob")
        .playing("walk")
        .with_modifier("feet", |rig| Ok(FootPlacement::new(rig, "hips", LEGS)?.locked()))
        .with_modifier("arm", left_arm)
        .with_modifier("hair", |rig| SpringChain::new(rig, "tail_1", "tail_4"));
    let targets = IkTargets::new().with("arm", vec3(0.6, 1.3, -0.3));
    let parts = (animated, targets, RootMotion::applied(), Facing::along(Vec3::X));
    let turned = converted(&mut game, parts.clone());
    let plain = game.ready((game.scene("plain.glb"), JointEntities, parts));
    let reported = game.animated("hero.animblob").playing("walk");
    let reported = converted(&mut game, (reported, RootMotion::reported()));
    let walk = library("hero").clip("walk").unwrap();
    for is_cutscene in [false, true] {
        for hero in [turned, plain].into_iter().filter(|_| is_cutscene) {
            game.world_mut().entity_mut(hero).play_motion(animbake::motion::clip(&walk));
        }
        let start = game.place(turned);
        (0..15).for_each(|_| game.advance(1.0 / 30.0));
        assert!(game.place(turned).x - start.x > 0.3);
        for name in ["hips", "foot_l", "foot_r", "hand_l", "tail_4"] {
            let [turned, plain] =
                [turned, plain].map(|own| game.place(game.named(own, name).unwrap()));
            assert_near(turned, plain.into());
        }
    }
    assert!(game.get::<RootMotion>(reported).delta.translation[2] < -0.01);
    assert_eq!(*game.get::<Transform>(reported), Transform::IDENTITY);
}

#[test]
fn a_layer_that_is_given_again_plays_on_under_its_new_mask() {
    let mut game = Game::new();
    let waving =
        game.animated("hero.animblob").playing("walk").playing(Play::new("wave").on_layer("top"));
    let changed = game.ready(waving.clone().with_layer("top", |_| Ok(Layer::local())));
    let expected = game.ready(waving.with_layer("top", arm_layer));
    game.advance(0.25);
    assert_ne!(game.get::<Pose>(changed).matrices(), game.get::<Pose>(expected).matrices());
    game.edit::<Animated>(changed).add_layer("top", arm_layer);
    game.advance(0.25);
    assert_eq!(game.get::<Pose>(changed).matrices(), game.get::<Pose>(expected).matrices());
    game.edit::<Animated>(changed).add_layer("top", |_| Ok(Layer::additive()));
    game.advance(0.25);
    assert_eq!(game.playing(changed), ["walk"]);
}
