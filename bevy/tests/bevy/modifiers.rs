//! Modifiers by name, targets that are entities, feet and platforms.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_animbake::FootRay;
use bevy_animbake::motion::{TRANSLATION, tween};
use bevy_animbake::prelude::*;

use crate::support::*;

pub const LEGS: [[&str; 3]; 2] = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];

/// Where a node is in the world, as the last step left it.
pub fn joint(game: &Game, character: Entity, name: &str) -> Vec3 {
    node(game, character, name).translation()
}

fn node(game: &Game, character: Entity, name: &str) -> GlobalTransform {
    let pose = game.get::<Pose>(character);
    let matrix = pose.matrices()[pose.rig().node(name).unwrap()].to_cols_array();
    *game.get::<GlobalTransform>(character) * GlobalTransform::from(Mat4::from_cols_array(&matrix))
}

pub fn left_arm(rig: &animbake::Rig) -> Result<IkGoal, animbake::Error> {
    IkGoal::two_bone(rig, "upper_arm_l", "forearm_l", "hand_l")
}

fn reacher(game: &Game) -> Animated {
    game.animated("hero.animblob").playing("idle").with_modifier("arm", left_arm)
}

fn goal<'a>(game: &'a Game, character: Entity, name: &str) -> &'a IkGoal {
    game.get::<Modifiers>(character).get(name).unwrap()
}

fn at_once(target: impl Into<IkTarget>) -> IkTarget {
    target.into().fade(secs(0))
}

/// In model space, within the left arm's reach.
const NEAR: Vec3 = vec3(0.3, 1.25, 0.3);

#[test]
fn every_kind_of_modifier_is_given_by_name_and_acts_as_the_runtimes() {
    fn all(rig: &animbake::Rig) -> Result<animbake::Modifiers, animbake::Error> {
        let ragdoll = PoseOverride::new(&animbake::Pose::new(rig));
        Ok(animbake::Modifiers::new()
            .with(NodeEdit::offset(rig.node("hips")?).translation([0.0, -0.1, 0.0]))
            .with(ragdoll.masked(&Mask::subtree(rig, "shoulder_r", 0)?)?)
            .with(FootPlacement::new(rig, "hips", LEGS)?.locked())
            .with(left_arm(rig)?.towards(NEAR, 1.0))
            .with(IkChain::new(rig, "spine", "head")?.towards([0.1, 1.4, 0.2], 0.5))
            .with(SpringChain::new(rig, "tail_1", "tail_4")?.sphere("head", Vec3::ZERO, 0.1)?))
    }
    fn first<M: animbake::Modifier + Clone>(rig: &animbake::Rig) -> Result<M, animbake::Error> {
        Ok(all(rig)?.get::<M>(0).unwrap().clone())
    }
    let mut game = Game::new();
    let walking = game.animated("hero.animblob").playing("walk");
    let by_name = walking
        .clone()
        .with_modifier("crouch", first::<NodeEdit>)
        .with_modifier("limp", first::<PoseOverride>)
        .with_modifier("feet", first::<FootPlacement>)
        .with_modifier("arm", first::<IkGoal>)
        .with_modifier("back", first::<IkChain>)
        .with_modifier("hair", first::<SpringChain>);
    let whole = walking.clone().with(|clips| all(&clips.rig()).map(Modifiers));
    let [by_name, whole, plain] = [by_name, whole, walking].map(|own| game.spawn(own));
    game.until(|game| !game.get::<Animated>(plain).is_loading());
    (0..20).for_each(|_| game.advance(1.0 / 60.0));
    assert_eq!(game.get::<Pose>(by_name).matrices(), game.get::<Pose>(whole).matrices());
    assert_ne!(game.get::<Pose>(by_name).matrices(), game.get::<Pose>(plain).matrices());
}

#[test]
fn a_modifier_is_added_replaced_and_edited_later_and_joins_those_given_whole() {
    let mut game = Game::new();
    let lift = |by: f32| {
        move |rig: &animbake::Rig| Ok(NodeEdit::offset(rig.node("hips")?).translation(Vec3::Y * by))
    };
    let animated = game.animated("hero.animblob").with_modifier("a", lift(1.0));
    let hero = game.ready(animated.with(move |clips| {
        Ok(Modifiers(animbake::Modifiers::new().with(lift(2.0)(&clips.rig())?)))
    }));
    let bare = game.ready(game.animated("hero.animblob"));
    let rest = joint(&game, bare, "hips");
    let expect = |game: &mut Game, character, by: f32| {
        game.advance(0.1);
        assert_near(joint(game, character, "hips") - rest, [0.0, by, 0.0]);
    };
    expect(&mut game, hero, 3.0);
    game.edit::<Animated>(hero).add_modifier("b", lift(4.0));
    expect(&mut game, hero, 7.0);
    game.edit::<Animated>(hero).add_modifier("a", lift(8.0));
    expect(&mut game, hero, 14.0);
    game.edit::<Animated>(hero).edit_modifier("b", |edit: &mut NodeEdit| edit.weight = 0.5);
    expect(&mut game, hero, 12.0);
    game.edit::<Animated>(bare).add_modifier("a", lift(1.0));
    expect(&mut game, bare, 1.0);
}

#[test]
fn each_wrong_name_logs_one_error_with_the_file_and_the_nearest_name() {
    let mut game = Game::new();
    game.write("names.animblob", library("hero").as_bytes());
    let mut animated = game
        .animated("names.animblob")
        .with_modifier("gaze", |rig| IkGoal::look_at(rig, "haed", Vec3::Z))
        .with_modifier("arm", left_arm)
        .with_layer("top", |rig| Ok(Layer::local().masked(&Mask::subtree(rig, "spien", 0)?)))
        .with_layer("arms", |_| Ok(Layer::local()))
        .with_blend_space("bad", |clips| BlendSpace::line("x", [(0.0, clips.get("idel")?)]))
        .with_blend_space("gait", |clips| {
            BlendSpace::by_ground_speed("speed", clips.all(["walk", "run"])?)
        })
        .playing(Play::new("wave").on_layer("armz"));
    animated.set_number("sped", 1.0).set_flag("jump", true).play("walkk");
    animated.edit_modifier("armm", |_: &mut IkGoal| {}).edit_modifier("arm", |_: &mut NodeEdit| {});
    let [hero, _] = [(); 2].map(|()| {
        game.ready((
            animated.clone(),
            IkTargets::new().with("arn", NEAR).with("arm", at_once(NEAR)),
        ))
    });
    (0..3).for_each(|_| game.advance(0.1));
    let expected = [
        r#"the modifier "gaze": no node is named "haed"; did you mean "head"?"#,
        r#"the layer "top": no node is named "spien"; did you mean "spine"?"#,
        r#"the blend space "bad": no clip is named "idel"; did you mean "idle"?"#,
        r#"no layer is named "armz"; did you mean "arms"?"#,
        r#"no parameter is named "sped"; did you mean "speed"?"#,
        r#"no flag is named "jump""#,
        r#"no clip is named "walkk"; did you mean "walk"? (its blend spaces are "bad", "gait")"#,
        r#"no modifier is named "armm"; did you mean "arm"?"#,
        r#"the modifier "arm" is not of type `NodeEdit`"#,
        r#"`IkTargets`: no modifier is named "arn"; did you mean "arm"?"#,
    ];
    assert_eq!(errors("names.animblob"), expected.map(|own| format!("names.animblob: {own}")));
    assert_near(joint(&game, hero, "hand_l"), NEAR.into());
}

#[test]
fn a_hand_is_on_a_target_in_the_frame_that_it_moves_wherever_both_are() {
    let mut game = Game::new();
    let turned = Transform::from_xyz(5.0, 1.0, -2.0).with_rotation(Quat::from_rotation_y(1.0));
    let ship = game.spawn(turned.with_scale(Vec3::splat(2.0)));
    let crane = game.spawn(Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    let hook = game.spawn((Transform::IDENTITY, ChildOf(crane)));
    let hero = game.ready((reacher(&game), ChildOf(ship), Transform::from_xyz(1.0, 0.0, 0.0)));
    game.world_mut().entity_mut(hero).insert(IkTargets::new().with("arm", at_once(hook)));
    for frame in 0..4 {
        game.edit::<Transform>(ship).translation.x += 0.5;
        let in_ship = NEAR + vec3(1.0, 0.03 * frame as f32, 0.0);
        let Vec3 { x, y, z } = game.get::<Transform>(ship).transform_point(in_ship);
        game.edit::<Transform>(hook).translation = vec3(y, -x, z);
        game.advance(0.02);
        assert_near(joint(&game, hero, "hand_l"), [x, y, z]);
    }
}

#[test]
fn a_target_that_the_step_itself_moves_is_not_a_step_late() {
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(Time::<Fixed>::from_hz(8.0));
        let room = game.spawn(Transform::from_xyz(0.0, 10.0, 0.0));
        let ball = game.spawn(Transform::from_translation(NEAR + Vec3::Y * 10.0));
        let targets = IkTargets::new().with("arm", at_once(ball));
        let hero = game.ready((reacher(&game), ChildOf(room), targets));
        let rise = tween(TRANSLATION).by([0.0, 0.2, 0.0], secs(0.5));
        game.world_mut().entity_mut(ball).play_motion(rise);
        for step in 1..=4 {
            game.advance(0.125);
            let expected = NEAR + Vec3::Y * (10.0 + 0.05 * step as f32);
            assert_near(joint(&game, hero, "hand_l"), expected.into());
        }
    }
}

#[test]
fn a_target_on_another_characters_node_has_its_clips_root_motion_and_modifiers() {
    for has_joints in [false, true] {
        let mut game = Game::new();
        let crouch = |rig: &animbake::Rig| {
            Ok(NodeEdit::offset(rig.node("hips")?).translation([0.0, -0.3, 0.0]))
        };
        let walking =
            game.animated("hero.animblob").playing("walk").with_modifier("crouch", crouch);
        let place = Transform::from_xyz(1.0, 0.0, 2.0);
        let other = game.ready((
            game.scene("hero.glb"),
            walking,
            JointEntities,
            RootMotion::applied(),
            place,
        ));
        game.advance(0.0);
        let hand = match has_joints {
            true => game.named(other, "hand_r").unwrap(),
            false => game.spawn((Attachment::to("hand_r"), ChildOf(other))),
        };
        let ring = game.spawn((Transform::from_xyz(0.0, 0.1, 0.0), ChildOf(hand)));
        let gaze = |rig: &animbake::Rig| IkGoal::look_at(rig, "head", Vec3::Z);
        let watching = game.animated("hero.animblob").with_modifier("gaze", gaze);
        let hero = game.ready((watching, IkTargets::new().with("gaze", at_once(ring))));
        for _ in 0..5 {
            game.advance(0.1);
            let head = node(&game, hero, "head");
            let to_ring = (game.place(ring) - head.translation()).normalize();
            assert_near(*head.back(), to_ring.into());
        }
    }
}

#[test]
fn a_rider_on_a_node_reaches_a_point_of_the_world() {
    let mut game = Game::new();
    let horse = game.ready(game.animated("arm.gltf").playing("slide"));
    let point = NEAR + Vec3::Y;
    let targets = IkTargets::new().with("arm", at_once(point));
    let rider = game.ready((reacher(&game), Attachment::to("hand"), ChildOf(horse), targets));
    for _ in 0..3 {
        game.advance(0.005);
        assert_near(joint(&game, rider, "hand_l"), point.into());
    }
}

#[test]
fn an_off_hand_takes_the_place_and_rotation_of_a_grip_on_its_own_weapon() {
    for is_in_hand in [false, true] {
        let mut game = Game::new();
        let right = |rig: &animbake::Rig| {
            Ok(IkGoal::two_bone(rig, "upper_arm_r", "forearm_r", "hand_r")?
                .towards([3.0, 1.25, 0.3], 1.0))
        };
        let left = move |rig: &animbake::Rig| match is_in_hand {
            true => left_arm(rig)?.in_space_of("hand_r"),
            false => left_arm(rig),
        };
        let animated = game.animated("hero.animblob").playing("walk");
        let hero = game.ready((
            animated.with_modifier("right", right).with_modifier("left", left),
            Transform::from_xyz(3.0, 0.0, 0.0),
        ));
        let offset = Transform::from_xyz(0.0, 0.05, 0.0).with_rotation(Quat::from_rotation_x(0.5));
        let grip = game.spawn((Attachment::to("hand_r").offset(offset), ChildOf(hero)));
        let targets = IkTargets::new().with("left", at_once(grip).with_rotation());
        game.world_mut().entity_mut(hero).insert(targets);
        for _ in 0..3 {
            game.advance(0.1);
            let (hand, grip) = (node(&game, hero, "hand_l"), game.get::<GlobalTransform>(grip));
            assert_near(hand.translation(), grip.translation().into());
            assert!(hand.rotation().angle_between(grip.rotation()) < 5e-3);
        }
    }
}

#[test]
fn an_elbow_bends_to_its_pole_and_keeps_its_side_when_that_is_despawned() {
    let mut game = Game::new();
    let pole = game.spawn(Transform::IDENTITY);
    let hero = game.ready((reacher(&game), IkTargets::new().with("arm", at_once(NEAR).pole(pole))));
    for at in [vec3(2.0, 1.3, 0.0), vec3(0.2, 4.0, 0.0)] {
        game.edit::<Transform>(pole).translation = at;
        game.advance(0.0);
        let shoulder = joint(&game, hero, "upper_arm_l");
        let side = |point: Vec3| (point - shoulder).reject_from(NEAR - shoulder).normalize();
        assert_near(side(joint(&game, hero, "forearm_l")), side(at).into());
    }
    let elbow = joint(&game, hero, "forearm_l");
    game.world_mut().despawn(pole);
    game.advance(0.0);
    assert_near(joint(&game, hero, "forearm_l"), elbow.into());
    game.edit::<IkTargets>(hero).set("arm", at_once(NEAR));
    game.advance(0.0);
    assert_eq!(goal(&game, hero, "arm").pole, None);
}

#[test]
fn a_goal_or_a_chain_takes_hold_passes_on_and_lets_go_over_its_fade() {
    let mut game = Game::new();
    let [first, second] =
        [0.0, 0.2].map(|y| game.spawn(Transform::from_translation(NEAR + Vec3::Y * y)));
    let animated =
        reacher(&game).with_modifier("tail", |rig| IkChain::new(rig, "tail_1", "tail_4"));
    let targets =
        IkTargets::new().with("arm", first).with("tail", IkTarget::new(second).weight(0.5));
    let hero = game.ready((animated, targets, TimeScale::new(0.5)));
    let expect = |game: &mut Game, [arm, height, tail]: [f32; 3]| {
        game.advance(0.2);
        let chain = game.get::<Modifiers>(hero).get::<IkChain>("tail").unwrap();
        let goal = goal(game, hero, "arm");
        assert_near(vec3(goal.weight, goal.target[1] - NEAR.y, chain.weight), [arm, height, tail]);
    };
    expect(&mut game, [0.5, 0.0, 0.5]);
    expect(&mut game, [1.0, 0.0, 0.5]);
    game.edit::<IkTargets>(hero).set("arm", second);
    expect(&mut game, [1.0, 0.1, 0.5]);
    expect(&mut game, [1.0, 0.2, 0.5]);
    game.world_mut().despawn(second);
    expect(&mut game, [0.5, 0.2, 0.0]);
    expect(&mut game, [0.0, 0.2, 0.0]);
    game.edit::<IkTargets>(hero).set("arm", first);
    expect(&mut game, [0.5, 0.0, 0.0]);
    game.edit::<IkTargets>(hero).release("arm");
    expect(&mut game, [0.0, 0.0, 0.0]);
}

pub fn stander(game: &Game) -> Animated {
    let feet = |rig: &animbake::Rig| Ok(FootPlacement::new(rig, "hips", LEGS)?.locked());
    game.animated("hero.animblob").with_modifier("feet", feet)
}

#[test]
fn feet_stand_on_stairs_of_the_world_under_any_parent() {
    // The edge of a stair runs between the feet, and the left one is towards -Z.
    fn stairs(mut feet: Feet) {
        feet.find_ground(|FootRay { ray, length, .. }| {
            let top = if ray.origin.z < 7.0 { 3.2 } else { 3.0 };
            let distance = ray.intersect_plane(Vec3::Y * top, InfinitePlane3d::new(Vec3::Y))?;
            (distance <= length).then(|| Ground::level(ray.get_point(distance)))
        });
    }
    let mut game = Game::new();
    game.add_systems(BeforeModifiers, stairs.in_set(ModifierSystems::Ground));
    let place = Transform::from_xyz(4.0, 3.0, 7.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let parent = game.spawn(place.with_scale(Vec3::splat(2.0)));
    let alone = game.ready((stander(&game), place));
    let child =
        game.ready((stander(&game), ChildOf(parent), Transform::from_scale(Vec3::splat(0.5))));
    let bare = game.ready((game.animated("hero.animblob"), place));
    (0..60).for_each(|_| game.advance(1.0 / 60.0));
    for hero in [alone, child] {
        let rise = |foot| joint(&game, hero, foot) - joint(&game, bare, foot);
        assert_near(rise("foot_l"), [0.0, 0.2, 0.0]);
        assert_near(rise("foot_r"), [0.0; 3]);
    }
}

#[test]
fn a_rider_goes_with_its_platform_and_is_posed_as_on_the_ground() {
    for (plugin, is_fixed) in [(AnimbakePlugin::default(), false), (AnimbakePlugin::fixed(), true)]
    {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(Time::<Fixed>::from_hz(64.0));
        let rail = game.spawn(Transform::IDENTITY);
        let deck = game.spawn((Transform::from_xyz(-1.0, 0.0, 0.0), ChildOf(rail)));
        let animated =
            stander(&game).with_modifier("hair", |rig| SpringChain::new(rig, "tail_1", "tail_4"));
        let still = game.ready(animated.clone());
        let rider = game.ready((animated.clone(), Riding::on(deck)));
        let pushed = game.ready((animated.clone(), Riding::on(deck).carried_by_game()));
        let dragged = game.ready(animated);
        game.advance(1.0 / 64.0);
        let slide = tween(TRANSLATION).by([0.0, 0.5, 2.0], secs(0.5));
        game.world_mut().entity_mut(rail).play_motion(slide);
        let mut expected = Transform::IDENTITY;
        for step in 1..=16 {
            let turn = Quat::from_rotation_y(FRAC_PI_2 * step as f32 / 16.0);
            game.edit::<Transform>(deck).rotation = turn;
            let slid = vec3(0.0, 0.5, 2.0) * step as f32 / 32.0;
            expected =
                Transform::from_translation(slid - Vec3::X + turn * Vec3::X).with_rotation(turn);
            [pushed, dragged].into_iter().for_each(|own| *game.edit::<Transform>(own) = expected);
            game.advance(1.0 / 64.0);
        }
        let found = *game.get::<Transform>(rider);
        assert_near(found.translation, [-1.0, 0.25, 0.0]);
        assert_near(found.rotation * Vec3::Z, (expected.rotation * Vec3::Z).into());
        let gap = |character| {
            let [own, still] = [character, still].map(|own| game.get::<Pose>(own).matrices());
            let gaps = own.iter().zip(still).map(|(own, still)| {
                Vec3::from(own.translation()).distance(still.translation().into())
            });
            gaps.fold(0.0, f32::max)
        };
        assert!(gap(rider) < 2e-3 && gap(pushed) < 2e-3, "{} {}", gap(rider), gap(pushed));
        assert!(gap(dragged) > 0.05);

        if is_fixed {
            game.advance(1.5 / 64.0);
            assert_near(game.place(rider) - game.place(deck), [0.0, 0.0, -1.0]);
            assert_near(game.place(rail), (vec3(0.0, 0.5, 2.0) * 16.5 / 32.0).into());
        }
    }
}

#[test]
fn a_character_on_real_time_turns_rides_and_reaches_while_the_game_is_paused() {
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut game = Game::with(Options { plugin, ..default() });
        game.world_mut().resource_mut::<Time<Virtual>>().pause();
        let menu = game.spawn((RealTime, Transform::IDENTITY));
        let deck = game.spawn(Transform::IDENTITY);
        let facing = Facing::along(Vec3::X).at_speed(1.0);
        let parts = (reacher(&game), IkTargets::new().with("arm", NEAR), facing, Riding::on(deck));
        let paused = game.ready(parts.clone());
        let shown = game.ready((parts, ChildOf(menu)));
        game.edit::<Transform>(deck).translation.y = 0.25;
        game.advance(0.1);
        assert_eq!(game.get::<Transform>(paused).rotation, Quat::IDENTITY);
        assert_near(*game.get::<Transform>(shown).back(), [0.1f32.sin(), 0.0, 0.1f32.cos()]);
        assert_near(game.place(shown), [0.0, 0.25, 0.0]);
        assert_eq!([paused, shown].map(|own| goal(&game, own, "arm").weight), [0.0, 0.5]);
    }
}
