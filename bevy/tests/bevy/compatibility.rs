//! The crate's public items, with their types, and the manual's programs. Within one version of Bevy,
//! add to this and never edit it.

use std::borrow::Cow;
use std::f32::consts::FRAC_1_SQRT_2;

use animbake::motion::{Motion, Property};
use animbake::{Clip, Error, Library, MotionControl, MotionHandle, Repeat, Rig, Snapshot};
use bevy::ecs::schedule::ScheduleLabel;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_animbake::prelude::*;
use bevy_animbake::{AfterModifiers, BeforeModifiers, BlobClip, BoundNode, Host, motion};
use bevy_animbake::{from_bevy, to_bevy};

use crate::arm::GLTF;
use crate::assets::glb;
use crate::support::{Game, assert_near};

/// Compiles only while each item has exactly that type.
macro_rules! typed {
    ($($item:expr => $type:ty;)*) => { $(let _: $type = $item;)* };
}

type Builds<T> = fn(&Clips) -> Result<T, Error>;
type Call = fn(&mut EntityWorldMut, &Clips) -> Result<(), Error>;
type Runtime = animbake::Animator<Host>;

#[test]
fn the_public_items_keep_their_types() {
    typed! {
        [AnimbakePlugin::default, AnimbakePlugin::fixed] => [fn() -> AnimbakePlugin; 2];
        [Animated::new, Animated::prop] => [fn(Handle<Blob>) -> Animated; 2];
        Animated::playing => fn(Animated, &'static str) -> Animated;
        Animated::with_clips => fn(Animated, Handle<Blob>) -> Animated;
        Animated::with_machine => fn(Animated, Builds<animbake::Machine>) -> Animated;
        Animated::with => fn(Animated, Builds<Modifiers>) -> Animated;
        Animated::play => fn(&mut Animated, String) -> &mut Animated;
        Animated::keep_playing => fn(&mut Animated, Handle<BlobClip>) -> &mut Animated;
        Animated::player => fn(&mut Animated, fn(&mut animbake::Player)) -> &mut Animated;
        Animated::then => fn(&mut Animated, Call) -> &mut Animated;
        Animated::blob => fn(&Animated) -> &Handle<Blob>;
        Animated::is_loading => fn(&Animated) -> bool;

        Play::new => fn(&'static str) -> Play;
        Play::looped => fn(Play) -> Play;
        Play::repeat => fn(Play, Repeat) -> Play;
        Play::speed => fn(Play, f32) -> Play;
        Play::starting_at => fn(Play, animbake::Time) -> Play;
        Play::fade => fn(Play, Fade) -> Play;
        Play::on_layer => fn(Play, usize) -> Play;

        Clips::get => fn(&Clips<'static>, &str) -> Result<Clip, Error>;
        Clips::adopt => fn(&Clips<'static>, &Clip) -> Result<Clip, Error>;
        Clips::rig => fn(&Clips<'static>) -> Rig;
        Blob::from => fn(Library) -> Blob;
        |blob| blob => fn(&Blob) -> &Library;
        |clip| clip => fn(&BlobClip) -> &Clip;

        Animator::play => fn(&mut Animator, Entity, Motion) -> Result<MotionHandle, Error>;
        Animator::motions_on => fn(&mut Animator, Entity) -> MotionControl<'_, Host>;
        Animator::scope => fn(&mut World, fn(&mut Runtime, &mut Host));
        Animator::capture => fn(&mut World, &mut Snapshot);
        Animator::restore => fn(&mut World, &Snapshot);
        Host::world => fn(&mut Host) -> &mut World;
        |entity, motion| _ = entity.play_motion(motion) => fn(&mut EntityCommands, Motion);
        |entity, motion| _ = entity.play_motion(motion) => fn(&mut EntityWorldMut, Motion);
        motion::call => fn(fn(&mut Runtime, &mut World, Option<Entity>)) -> Motion;
        motion::EMISSIVE => Property<motion::Glow, [f32; 3]>;
        [motion::UI_LEFT, motion::UI_RIGHT, motion::UI_TOP, motion::UI_BOTTOM] => [Property<Node, f32>; 4];
        [motion::UI_WIDTH, motion::UI_HEIGHT] => [Property<Node, f32>; 2];
        [motion::UI_TRANSLATION_X, motion::UI_TRANSLATION_Y] => [Property<UiTransform, f32>; 2];
        motion::UI_SCALE => Property<UiTransform, [f32; 2]>;
        motion::UI_ROTATION => Property<UiTransform, f32>;

        Player => fn(animbake::Player) -> Player;
        Pose => fn(animbake::Pose) -> Pose;
        Machine => fn(animbake::Machine) -> Machine;
        Modifiers => fn(animbake::Modifiers) -> Modifiers;
        RootWarp => fn(animbake::RootWarp) -> RootWarp;
        Machine::with_player => fn(animbake::Machine) -> (Machine, Player);
        [RootMotion::applied, RootMotion::reported] => [fn() -> RootMotion; 2];
        TimeScale::new => fn(f32) -> TimeScale;
        Attachment::to => fn(&'static str) -> Attachment;
        Attachment::offset => fn(Attachment, Transform) -> Attachment;
        Attachment::unscaled => fn(Attachment) -> Attachment;
        |own| (own.node, own.offset, own.scaled) => fn(Attachment) -> (Cow<'static, str>, Transform, bool);
        |own| (own.character(), own.node()) => fn(&BoundNode) -> (Entity, usize);

        |own| (own.entity, own.event) => fn(ClipEvent) -> (Entity, animbake::ClipEvent);
        |own| (own.entity, own.event) => fn(StateEvent) -> (Entity, animbake::StateEvent);
        |own| (own.entity, own.event) => fn(MotionEvent) -> (Entity, animbake::MotionEvent);
    }
    use AnimbakeSystems::{Apply, Cull, Prepare, Step};
    App::new().configure_sets(PostUpdate, (Prepare, Step, Apply, Cull));
    assert_ne!(BeforeModifiers.intern(), AfterModifiers.intern());
    let entity = World::new().spawn((AlwaysPosed, JointEntities)).id();
    assert_eq!(to_bevy(from_bevy(entity)), entity);
}

#[test]
fn the_readmes_program_is_one_of_those_below() {
    let (_, rest) = include_str!("../../../README.md").split_once("## With Bevy").unwrap();
    let (_, program) = rest
        .split("```")
        .skip(1)
        .step_by(2)
        .find(|block| block.starts_with("rust"))
        .unwrap()
        .split_once('\n')
        .unwrap();
    assert!(include_str!("compatibility.rs").contains(program));
}

fn the_fox_walks(setup: fn(Commands, Res<AssetServer>)) {
    let mut game = Game::new();
    game.write("fox.glb", glb(&GLTF.replace("slide", "Walk")));
    game.world_mut().run_system_once(setup).unwrap();
    let fox = the_character(&mut game);
    game.advance(1.25);
    assert_near(game.place(game.named(fox, "sword").unwrap()), [2.5, 2.0, 0.0]);
}

fn the_knight_strikes(
    spawn: fn(Commands, Res<AssetServer>),
    attack: fn(Res<ButtonInput<KeyCode>>, Single<&mut Player>) -> Result,
) {
    let mut game = Game::new();
    let knight = GLTF.replace("\"hand\"", "\"hand.r\"");
    game.write("knight.glb", glb(&knight));
    game.write("sword.glb", glb(&GLTF.replace("\"hat\"", "\"blade\"")));
    game.write("moves.gltf", knight.replace("slide", "Idle").replace("turn", "Chop"));
    let moves = animbake_cli::Bake::new(game.path("assets/moves.gltf"));
    moves.write(game.path("assets/moves.animblob")).unwrap();
    game.world_mut().run_system_once(spawn).unwrap();
    let knight = the_character(&mut game);
    game.until(|game| game.named(knight, "blade").is_some());
    assert_eq!(game.playing(knight), ["Idle"]);

    game.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::Space);
    game.world_mut().run_system_once::<_, Result, _>(attack).unwrap().unwrap();
    game.advance(0.5);
    assert_eq!(game.playing(knight), ["Chop"]);
    assert_near(
        game.place(game.named(knight, "blade").unwrap()),
        [-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 1.0],
    );
}

fn the_coin_vanishes<S: Component>(
    celebrate: fn(Commands, Entity, Entity),
    score: fn(f32) -> S,
    points: fn(&S) -> f32,
) {
    let mut game = Game::new();
    let material = game.world_mut().resource_mut::<Assets<StandardMaterial>>().add(Color::WHITE);
    let coin = game.spawn((Mesh3d::default(), MeshMaterial3d(material), Visibility::default()));
    let bar = game.spawn((Node::default(), score(5.0)));
    celebrate(game.world_mut().commands(), coin, bar);
    game.world_mut().flush();
    game.advance(0.6);
    assert_eq!(game.get::<Transform>(coin).scale, Vec3::splat(2.0));
    assert_eq!(game.get::<Visibility>(coin), Visibility::Hidden);
    assert_eq!(game.get::<Node>(bar).width, Val::Px(100.0));
    assert_eq!(points(game.get(bar)), 15.0);
}

/// The only one, once its blobs and its scene have loaded.
fn the_character(game: &mut Game) -> Entity {
    let world = game.world_mut();
    let entity = world.query_filtered::<Entity, With<Animated>>().single(world).unwrap();
    game.until(|game| {
        !game.get::<Animated>(entity).is_loading() && game.named(entity, "hat").is_some()
    });
    entity
}

// The examples of the first guide, letter for letter, each with a test below it.

#[rustfmt::skip]
mod program {
use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_animbake::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, AnimbakePlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        WorldAssetRoot(assets.load("fox.glb#Scene0")),
        Animated::new(assets.load("fox.glb")).playing(Play::new("Walk").looped()),
    ));
    let view = Transform::from_xyz(150.0, 100.0, 150.0).looking_at(Vec3::Y * 30.0, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, view));
    commands.spawn((DirectionalLight::default(), view));
}

#[test]
fn it_runs() {
    let _ = main;
    super::the_fox_walks(setup);
}
}

#[rustfmt::skip]
mod characters {
use bevy::prelude::*;
use bevy_animbake::prelude::*;

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let knight = Animated::new(assets.load("knight.glb"))
        .with_clips(assets.load("moves.animblob"))
        .with_machine(|clips| {
            animbake::Machine::builder("idle")
                .state("idle", animbake::State::new(clips.get("Idle")?.looped()))
                .state("strike", animbake::State::new(clips.get("Chop")?).fade(secs(0.1)))
                .transition("idle", "strike", When::trigger("attack"))
                .build()
        });
    let sword = (Attachment::to("hand.r"), WorldAssetRoot(assets.load("sword.glb#Scene0")));
    commands
        .spawn((WorldAssetRoot(assets.load("knight.glb#Scene0")), knight, RootMotion::applied()))
        .with_child(sword)
        .observe(|event: On<ClipEvent>| info!("{}", event.name()));
}

fn attack(keys: Res<ButtonInput<KeyCode>>, mut player: Single<&mut Player>) -> Result {
    if keys.just_pressed(KeyCode::Space) {
        player.set_flag("attack", true)?;
    }
    Ok(())
}

#[test]
fn it_runs() {
    super::the_knight_strikes(spawn, attack);
}
}

#[rustfmt::skip]
mod motions {
use bevy::prelude::*;
use bevy_animbake::motion::{ALPHA, SCALE, UI_WIDTH, field, hide, sequence, tween};
use bevy_animbake::prelude::*;

#[derive(Component)]
struct Score(f32);

fn celebrate(mut commands: Commands, coin: Entity, bar: Entity) {
    let vanish = sequence![tween(SCALE).to([2.0; 3], secs(0.2)), tween(ALPHA).to(0.0, secs(0.3)), hide()];
    commands.entity(coin).play_motion(vanish);
    commands.entity(bar).play_motion(tween(UI_WIDTH).to(100.0, secs(0.5)));
    commands.entity(bar).play_motion(tween(field!(Score, 0)).by(10.0, secs(0.5)));
}

#[test]
fn it_runs() {
    super::the_coin_vanishes(celebrate, Score, |score| score.0);
}
}
