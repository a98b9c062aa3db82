//! Motions on Bevy's components and the game's.

use std::f32::consts::{FRAC_PI_2, PI};
use std::time::Duration;

use bevy::prelude::*;
use bevy_animbake::motion::Timeline;
use bevy_animbake::prelude::*;
use bevy_animbake::tweening::*;

use crate::support::*;

pub fn play(game: &mut Game, entity: Entity, motion: impl Into<Motion>) {
    game.world_mut().commands().entity(entity).play_motion(motion);
    game.world_mut().flush();
}

#[derive(Component)]
struct Health {
    shown: f32,
}

#[test]
fn motions_drive_transforms_visibility_and_the_games_own_fields() {
    let mut game = Game::new();
    let cube = game.spawn((Transform::IDENTITY, Visibility::default(), Health { shown: 100.0 }));
    let moves = together![
        tween(TRANSLATION_X).to(4.0, secs(1)),
        tween(field!(Transform, translation.y)).to(8.0, secs(1)),
        tween(field!(Health, shown)).to(0.0, secs(1)),
    ];
    let drop_health =
        call(|_, world, entity| _ = world.entity_mut(entity.unwrap()).remove::<Health>());
    play(&mut game, cube, sequence![moves, hide(), drop_health]);
    game.advance(0.25);
    assert_eq!((game.place(cube), game.get::<Health>(cube).shown), (vec3(1.0, 2.0, 0.0), 75.0));
    game.advance(0.75);
    assert_eq!(game.get::<Visibility>(cube), Visibility::Hidden);
    assert!(!game.world().entity(cube).contains::<Health>());
}

#[test]
fn motions_drive_ui_nodes_in_their_own_units() {
    let mut game = Game::new();
    let bar =
        game.spawn((Node { width: percent(100), ..default() }, BackgroundColor(Srgba::RED.into())));
    let moves = together![
        tween(UI_WIDTH).to(0.0, secs(1)),
        tween(UI_LEFT).to(40.0, secs(1)),
        tween(UI_SCALE).to([3.0, 1.0], secs(1)),
        tween(ALPHA).to(0.0, secs(1)),
    ];
    play(&mut game, bar, moves);
    game.advance(0.25);
    assert_eq!((game.get::<Node>(bar).width, game.get::<Node>(bar).left), (percent(75), px(10)));
    assert_eq!(game.get::<UiTransform>(bar).scale, vec2(1.5, 1.0));
    assert_eq!(game.get::<BackgroundColor>(bar).0, Srgba::RED.with_alpha(0.75).into());
}

#[test]
fn a_motion_ends_with_its_entity_and_leaves_the_next_in_that_slot_alone() {
    let mut game = Game::new();
    let first = game.spawn(Transform::IDENTITY);
    play(&mut game, first, tween(TRANSLATION_X).to(4.0, secs(1)));
    game.advance(0.25);
    let slot = game.world_mut().despawn_no_free(first).unwrap();
    game.world_mut().spawn_at(slot, Transform::IDENTITY).unwrap();
    assert_eq!(slot.index(), first.index());
    game.advance(0.25);

    let last = game.world_mut().resource_mut::<Messages<MotionEvent>>().drain().last().unwrap();
    assert_eq!(
        (last.entity, &last.kind),
        (first, &MotionEventKind::Cancelled(Cancellation::Despawned))
    );
    assert_eq!(game.place(slot), Vec3::ZERO);
}

#[test]
fn a_motion_waits_for_its_character_to_load() {
    let mut game = Game::new();
    let hero = game.spawn(game.animated("humanoid.animblob"));
    play(&mut game, hero, tween(parameter(0)).to(2.0, secs(1)));
    game.until(|game| !game.get::<Animated>(hero).is_loading());
    game.advance(0.5);
    assert_eq!(game.get::<Player>(hero).parameter(0), 1.0);
}

#[test]
fn a_panic_in_a_scope_leaves_the_world_in_its_place() {
    let mut game = Game::new();
    let cube = game.spawn(Transform::IDENTITY);
    let scope =
        || Animator::scope(game.world_mut(), |_, _| std::panic::resume_unwind(Box::new(())));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe::<_>(scope)).is_err());
    play(&mut game, cube, tween(TRANSLATION_X).to(4.0, secs(1)));
    game.advance(0.25);
    assert_eq!(game.place(cube), Vec3::X);
}

#[test]
fn a_command_plays_a_tween_at_a_speed() {
    let mut game = Game::new();
    let cube = game.spawn(Transform::IDENTITY);
    play(&mut game, cube, tween(TRANSLATION).to(Vec3::X * 8.0, per_second(2.0)));
    game.advance(0.5);
    assert_eq!(game.place(cube), Vec3::X);
}

fn stiff() -> Spring {
    Spring::new(Duration::from_millis(100), 0.0)
}

#[test]
fn a_follower_goes_to_its_leaders_place_in_the_world() {
    let mut game = Game::new();
    let turned = Quat::from_rotation_y(FRAC_PI_2);
    let cart = game.spawn(Transform::from_xyz(2.0, 0.0, 0.0).with_rotation(turned));
    let leader = game.spawn((Transform::from_xyz(0.0, 3.0, 0.0), ChildOf(cart)));
    let rig = game.spawn(
        Transform::from_xyz(5.0, 6.0, 7.0)
            .with_rotation(Quat::from_rotation_x(1.0))
            .with_scale(Vec3::splat(2.0)),
    );
    let [free, by_field, behind] = [(); 3].map(|()| game.spawn(Transform::IDENTITY));
    let held = game.spawn((Transform::IDENTITY, ChildOf(rig)));
    for follower in [free, held] {
        play(&mut game, follower, tween(TRANSLATION).follow(leader, Vec3::ZERO, stiff()));
        play(&mut game, follower, tween(ROTATION).follow(leader, Quat::IDENTITY, stiff()));
    }
    play(
        &mut game,
        by_field,
        tween(field!(Transform, translation)).follow(leader, Vec3::ZERO, stiff()),
    );
    play(&mut game, behind, tween(TRANSLATION).follow_local(leader, Vec3::Z, stiff()));
    (0..2).for_each(|_| game.advance(1.0));

    [free, held, by_field]
        .into_iter()
        .for_each(|own| assert_near(game.place(own), [2.0, 3.0, 0.0]));
    assert_near(game.place(behind), [3.0, 3.0, 0.0]);
    for follower in [free, held] {
        assert_near(*game.get::<GlobalTransform>(follower).back(), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_follow_camera_keeps_the_springs_own_gap_and_no_frames() {
    // A critically damped spring trails an even speed by that times its duration, over π.
    let gap = 10.0 * 0.1 / PI;
    for frame in [0.1, 0.02] {
        let mut game = Game::new();
        let train = game.spawn(Transform::IDENTITY);
        let hero = game.spawn((Transform::IDENTITY, ChildOf(train)));
        let camera = game.spawn(Camera3d::default());
        play(&mut game, camera, tween(TRANSLATION).follow(hero, vec3(0.0, 2.0, 5.0), stiff()));
        play(&mut game, train, tween(TRANSLATION_X).by(100.0, secs(10)));
        (0..(1.0 / frame) as usize).for_each(|_| game.advance(frame));
        assert_near(game.place(camera), [10.0 - gap, 2.0, 5.0]);
    }
}

#[test]
fn motions_take_bevys_types_beside_plain_literals() -> Result {
    #[derive(Component, Default)]
    struct Blob {
        size: Vec2,
        color: Oklaba,
        turn: Quat,
        count: u8,
    }
    let mut game = Game::new();
    let cube = game.spawn((Transform::IDENTITY, Blob::default()));
    let second = Duration::from_secs(1);
    let moves = together![
        tween(TRANSLATION)
            .from_to(Vec3::ZERO, [4.0, 0.0, 0.0], second)
            .ease(EaseFunction::QuadraticIn),
        tween(ROTATION).to(Quat::from_rotation_y(1.0), second),
        tween(SCALE).by(Vec3::ONE, second),
        tween(SCALE).punch(Vec3::ONE, 1, Duration::from_millis(100)),
        tween(field!(Blob, size)).to(vec2(2.0, 4.0), second),
        tween(field!(Blob, color)).from_to(Color::BLACK, Hsla::hsl(0.0, 1.0, 0.5), second),
        tween(field!(Blob, turn)).to(Quat::from_rotation_z(1.0), second),
        tween(field!(Blob, count)).to(10, second),
    ];
    let mut animator = game.world_mut().resource_mut::<Animator>();
    animator.play(None, sequence![wait(second), moves.delay(second).on(cube)])?;
    let number =
        animator.play(None, tween_value(Vec2::ZERO).to([1.0; 2], Duration::from_secs(5)))?;
    animator.motions(number).set_target(Vec2::X * 2.0)?;
    game.advance(2.5);

    let Transform { translation, rotation, scale } = *game.get(cube);
    let blob = game.get::<Blob>(cube);
    assert_eq!((translation, blob.size, blob.count), (Vec3::X, vec2(1.0, 2.0), 5));
    assert_near(scale, [1.5; 3]);
    assert_near(rotation.to_scaled_axis() + blob.turn.to_scaled_axis(), [0.0, 0.5, 0.5]);
    assert_near(Srgba::from(blob.color).to_vec3(), [0.5, 0.0, 0.0]);
    assert_eq!(game.world().resource::<Animator>().value(number), Some([1.0_f32, 0.0]));
    Ok(())
}

#[test]
fn each_of_bevys_eases_gives_bevys_curve() {
    use EaseFunction::*;
    use bevy::reflect::enums::{DynamicEnum, VariantInfo};
    use bevy::reflect::{TypeInfo, Typed};
    use bevy_curve::Curve;

    let TypeInfo::Enum(info) = EaseFunction::type_info() else { panic!("it is an enum") };
    let named = info.iter().filter(|own| matches!(own, VariantInfo::Unit(_)));
    let named =
        named.map(|own| EaseFunction::from_reflect(&DynamicEnum::new(own.name(), ())).unwrap());
    let steps = [JumpAt::Start, JumpAt::End, JumpAt::None, JumpAt::Both].map(|jump| Steps(3, jump));
    for function in named.chain(steps).chain([Elastic(20.0)]) {
        let mut timeline =
            Timeline::new(tween_value(0.0_f32).to(1.0, secs(1)).ease(function)).unwrap();
        for time in (1..16).map(|step| step as f32 / 16.0) {
            timeline.seek(Duration::from_secs_f32(time), &mut ()).unwrap();
            let gap = timeline.value::<f32>().unwrap() - function.sample_unchecked(time);
            assert!(gap.abs() < 1e-5, "{function:?} at {time}: {gap}");
        }
    }
}

#[test]
fn motions_drive_every_kind_of_light() {
    let mut game = Game::new();
    let point = game.spawn(PointLight { intensity: 100.0, ..default() });
    let spot = game.spawn(SpotLight { intensity: 200.0, ..default() });
    let sun = game.spawn(DirectionalLight { illuminance: 400.0, ..default() });
    for light in [point, spot, sun] {
        play(
            &mut game,
            light,
            together![tween(INTENSITY).to(0.0, secs(1)), tween(COLOR).to(Srgba::RED, secs(1))],
        );
    }
    game.advance(0.5);
    let point = game.get::<PointLight>(point);
    let spot = game.get::<SpotLight>(spot);
    let sun = game.get::<DirectionalLight>(sun);
    assert_eq!([point.intensity, spot.intensity, sun.illuminance], [50.0, 100.0, 200.0]);
    for color in [point.color, spot.color, sun.color] {
        assert_near(color.to_srgba().to_vec3(), [1.0, 0.5, 0.5]);
    }
}

#[test]
fn a_motion_that_cannot_play_logs_one_error_and_one_on_a_despawned_entity_none() {
    let cases: [(&str, Motion, &str); 8] = [
        ("no health", tween(field!(Health, shown)).to(0.0, secs(1)).into(), "motions::Health"),
        ("no place", tween(TRANSLATION_X).to(1.0, secs(1)).into(), "`Transform`"),
        ("no colour", sequence![wait(secs(0.3)), tween(ALPHA).to(0.0, secs(1))], "to colour"),
        ("no light", tween(INTENSITY).to(0.0, secs(1)).into(), "has no light"),
        ("no atlas", flipbook(0..4, secs(1)), "texture atlas"),
        ("no visibility", hide(), "`Visibility`"),
        ("no material", set(field!(StandardMaterial, metallic), 1.0), "StandardMaterial"),
        ("no sense", wait(secs(-1)), "negative"),
    ];
    let mut game = Game::new();
    for (name, motion, _) in &cases {
        for _ in 0..2 {
            let entity = game.spawn(Name::new(*name));
            play(&mut game, entity, motion.clone());
        }
    }
    let [doomed, follower] =
        [(); 2].map(|()| game.spawn((Name::new("doomed"), Transform::IDENTITY)));
    play(&mut game, doomed, tween(TRANSLATION_X).to(1.0, secs(1)));
    play(&mut game, follower, tween(TRANSLATION).follow(doomed, Vec3::ZERO, stiff()));
    game.advance(0.25);
    game.world_mut().despawn(doomed);
    (0..2).for_each(|_| game.advance(0.25));

    for (name, _, cause) in cases {
        let errors = errors(&format!("{name:?}"));
        assert!(matches!(&errors[..], [error] if error.contains(cause)), "{name}: {errors:?}");
    }
    assert_eq!(errors("doomed"), [""; 0]);
}

#[test]
fn a_callback_can_play_a_motion_on_an_entity() {
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(Time::<Fixed>::from_seconds(0.25));
        let cube = game.spawn(Transform::IDENTITY);
        let next = call(|_, world, entity| {
            world.entity_mut(entity.unwrap()).play_motion(tween(TRANSLATION_X).to(4.0, secs(1)));
        });
        play(&mut game, cube, next);
        (0..2).for_each(|_| game.advance(0.25));
        assert_eq!(game.get::<Transform>(cube).translation, Vec3::X);
    }
}

#[test]
fn a_follower_of_a_joint_or_an_attachment_does_not_lag() {
    let mut game = Game::new();
    let animated = game.animated("arm.gltf").playing("slide");
    let arm = game.ready((game.scene("arm.gltf"), animated, JointEntities));
    let socket = game.spawn((ChildOf(arm), Attachment::to("hand")));
    game.advance(0.0);
    let followers = [socket, game.named(arm, "hand").unwrap()].map(|leader| {
        let follower = game.spawn(Transform::IDENTITY);
        play(&mut game, follower, tween(TRANSLATION).follow(leader, Vec3::ZERO, stiff()));
        follower
    });
    (0..5).for_each(|_| game.advance(0.1));
    followers.into_iter().for_each(|own| assert_near(game.place(own), [5.0 - 1.0 / PI, 1.0, 0.0]));
}
