//! Bevy as a host: the same bits as in hecs, and entities that are disabled.

use animbake::motion::{Motion, ROTATION_Y, TRANSLATION_X, tween};
use animbake::{FootPlacement, IkGoal, Library, SpringChain, State, hecs};
use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::support::*;

/// Enough for the step to share them among threads.
const CHARACTERS: usize = 600;
const LEGS: [[&str; 3]; 2] = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];

fn machine(library: &Library) -> Result<animbake::Machine> {
    let gaits = BlendSpace::by_ground_speed(0, [library.clip("walk")?, library.clip("run")?])?;
    let builder = animbake::Machine::builder("idle")
        .parameter(0, "speed")
        .state("idle", State::new(library.clip("idle")?).fade(Fade::inertial(secs(0.2))))
        .state("move", State::new(gaits).fade(secs(0.25)))
        .transition("idle", "move", When::number("speed", 0.5..))
        .transition("move", "idle", When::number("speed", ..0.5));
    Ok(builder.build()?)
}

fn modifiers(rig: &animbake::Rig) -> Result<animbake::Modifiers> {
    Ok(animbake::Modifiers::new()
        .with(FootPlacement::new(rig, "hips", LEGS)?)
        .with(IkGoal::look_at(rig, "head", [0.0, 0.0, 1.0])?.towards([1.0, 2.0, 1.0], 0.8))
        .with(SpringChain::new(rig, "upper_arm_l", "hand_l")?))
}

#[test]
fn a_scripted_scene_gives_the_same_bits_in_bevy_and_in_hecs() -> Result {
    let library = library("humanoid");
    let rig = library.rig();
    let machine = machine(&library)?;
    let turn = Motion::from(tween(ROTATION_Y).to(2.0, secs(0.5)));
    let mut game = Game::new();
    let mut world = hecs::World::new();
    let mut animator = animbake::Animator::new();

    let mut pairs = Vec::new();
    for index in 0..CHARACTERS {
        let (x, scale) = (index as f32, 0.5 + (index % 7) as f32 / 4.0);
        let in_bevy = game.spawn((
            Machine::with_player(machine.clone()),
            (Pose(animbake::Pose::new(&rig)), Modifiers(modifiers(&rig)?)),
            (RootMotion::applied(), TimeScale::new(scale), Transform::from_xyz(x, 0.0, 0.0)),
        ));
        let in_hecs = world.spawn((
            machine.player(),
            machine.clone(),
            animbake::Pose::new(&rig),
            modifiers(&rig)?,
            animbake::RootMotion::applied(),
            animbake::TimeScale::new(scale),
            animbake::Transform::at([x, 0.0, 0.0]),
        ));
        if index % 3 == 0 {
            game.world_mut().resource_mut::<Animator>().play(in_bevy, &turn)?;
            animator.play(in_hecs, &turn)?;
        }
        pairs.push((in_bevy, in_hecs));
    }

    for frame in 0..40 {
        for (index, &(in_bevy, in_hecs)) in pairs.iter().enumerate() {
            let speed = ((frame + index) / 12 % 3) as f32 * 1.4;
            game.edit::<Player>(in_bevy).set_number("speed", speed)?;
            world.get::<&mut animbake::Player>(in_hecs)?.set_number("speed", speed)?;
        }
        game.advance(1.0 / 60.0);
        animator.step(&mut world, animbake::Time::hz(60));

        for &(in_bevy, in_hecs) in &pairs {
            let bits =
                |pose: &animbake::Pose| bytemuck::cast_slice::<_, u32>(pose.matrices()).to_vec();
            assert_eq!(
                bits(game.get::<Pose>(in_bevy)),
                bits(&*world.get::<&animbake::Pose>(in_hecs)?)
            );
            let Transform { translation, rotation, scale } = *game.get(in_bevy);
            let place = animbake::Transform::new(translation, rotation, scale);
            assert_eq!(place, *world.get::<&animbake::Transform>(in_hecs)?);
        }
    }
    assert!(pairs.iter().all(|&(in_bevy, _)| game.place(in_bevy).z != 0.0), "they all walked");
    Ok(())
}

#[derive(Component, Default)]
struct Frozen;

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Stunned;

fn rests_while_it_has<C: Component + Default>() {
    let library = library("humanoid");
    let mut game = Game::new();
    game.world_mut().register_disabling_component::<C>();
    let walk = library.clip("walk").unwrap();
    let crowd: Vec<_> = (0..6)
        .map(|_| {
            let player = Player(animbake::Player::new(walk.looped()));
            let pose = Pose(animbake::Pose::new(&library.rig()));
            let entity = game.spawn((player, pose, RootMotion::applied(), Transform::IDENTITY));
            game.world_mut().entity_mut(entity).play_motion(tween(TRANSLATION_X).by(4.0, secs(1)));
            entity
        })
        .collect();
    let resting = [0, 2, 3, 5].map(|index| crowd[index]);
    game.advance(0.25);
    resting.iter().for_each(|&own| _ = game.world_mut().entity_mut(own).insert(C::default()));
    game.advance(0.25);
    resting.iter().for_each(|&own| _ = game.world_mut().entity_mut(own).remove::<C>());
    game.advance(0.25);

    for entity in crowd {
        let seconds = if resting.contains(&entity) { 0.5 } else { 0.75 };
        assert_eq!(game.get::<Player>(entity).position(), secs(seconds));
        let walked = walk.root_motion(secs(seconds)).translation[2];
        assert_near(game.get::<Transform>(entity).translation, [4.0 * seconds, 0.0, walked]);
    }
}

#[test]
fn a_disabled_entitys_clips_and_motions_rest_and_then_go_on() {
    rests_while_it_has::<bevy::ecs::entity_disabling::Disabled>();
    rests_while_it_has::<Frozen>();
    rests_while_it_has::<Stunned>();
}

#[test]
fn a_sparse_disabling_component_may_be_registered_before_the_plugin() {
    let mut app = App::new();
    app.world_mut().register_disabling_component::<Stunned>();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), AnimbakePlugin::default()));
    app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
        std::time::Duration::from_millis(100),
    ));
    let player = Player(animbake::Player::new(library("humanoid").clip("walk").unwrap()));
    let hero = app.world_mut().spawn(player).id();
    (0..2).for_each(|_| app.update());
    assert_eq!(app.world().get::<Player>(hero).unwrap().position(), secs(0.1));
}
