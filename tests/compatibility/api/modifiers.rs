//! Modifiers, inertial transitions, warping, time scales, and machines on layers.

use std::ops::RangeFrom;

use animbake::hecs::World;
use animbake::{
    Animator, Attachment, BlendSpace, Clip, Error, Events, Fade, FootPlacement, IkGoal,
};
use animbake::{Layer, Machine, MachineBuilder, Mask, Modifiers, NodeEdit, Player, Pose};
use animbake::{PoseOverride, Rig, RootWarp, SpringChain, SpringState, State, Time, TimeScale};
use animbake::{When, secs};
use animbake_tests::assert_near;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::robot;

type Done = Result<(), Error>;
type Vector = [f32; 3];
type Edit = fn(&mut World);

#[test]
fn modifiers_change_a_pose_in_the_step() -> Done {
    typed! {
        Modifiers::new => fn() -> Modifiers;
        Modifiers::with => fn(Modifiers, IkGoal) -> Modifiers;
        Modifiers::get => fn(&Modifiers, usize) -> Option<&NodeEdit>;
        Modifiers::get_mut => fn(&mut Modifiers, usize) -> Option<&mut FootPlacement>;
        NodeEdit::offset => fn(usize) -> NodeEdit;
        [NodeEdit::translation, NodeEdit::scale] => [fn(NodeEdit, Vector) -> NodeEdit; 2];
        NodeEdit::rotation => fn(NodeEdit, [f32; 4]) -> NodeEdit;
        |e| (e.translation, e.rotation, e.scale, e.weight)
            => fn(NodeEdit) -> (Option<Vector>, Option<[f32; 4]>, Option<Vector>, f32);
        IkGoal::in_space_of => fn(IkGoal, &str) -> Result<IkGoal, Error>;
        IkGoal::up => fn(IkGoal, Vector) -> Result<IkGoal, Error>;
        IkGoal::limit => fn(IkGoal, f32) -> Result<IkGoal, Error>;
        IkGoal::spread => fn(IkGoal, Vec<(&'static str, f32)>) -> Result<IkGoal, Error>;
        |goal| (goal.softness, goal.rotation) => fn(IkGoal) -> (f32, Option<[f32; 4]>);
        FootPlacement::new => fn(&Rig, &str, Vec<[&'static str; 3]>) -> Result<FootPlacement, Error>;
        FootPlacement::set_ground => fn(&mut FootPlacement, usize, f32, Vector);
        |feet| (feet.weight, feet.reach) => fn(FootPlacement) -> (f32, f32);
        PoseOverride::new => fn(&Pose) -> PoseOverride;
        PoseOverride::masked => fn(PoseOverride, &Mask) -> Result<PoseOverride, Error>;
        PoseOverride::set_pose => fn(&mut PoseOverride, &Pose) -> Done;
        |own| own.weight => fn(PoseOverride) -> f32;
        SpringChain::new => fn(&Rig, &str, &str) -> Result<SpringChain, Error>;
        SpringChain::sphere => fn(SpringChain, &str, Vector, f32) -> Result<SpringChain, Error>;
        SpringChain::reset => fn(&mut SpringChain);
        SpringChain::state => fn(&SpringChain) -> &SpringState;
        SpringChain::set_state => fn(&mut SpringChain, &SpringState);
        |c| (c.weight, c.stiffness, c.drag, c.gravity) => fn(SpringChain) -> (f32, f32, f32, Vector);
        Pose::is_just_sampled => fn(&Pose) -> bool;
        Attachment::unscaled => fn(Attachment) -> Attachment;
        |attachment| attachment.scaled => fn(Attachment) -> bool;
        Animator::step_around => fn(&mut Animator, &mut World, Time, Edit, Edit) -> Events;
        Animator::reset => fn(&mut Animator);
    }
    implement!(NodeEdit, IkGoal, FootPlacement, PoseOverride, SpringChain => Send + Sync);
    implement!(Modifiers, RootWarp, TimeScale => Send + Sync);
    implement!(SpringState => Serialize + DeserializeOwned);

    let robot = robot();
    let mut world = World::new();
    let hand = robot.rig().node("hand")?;
    let modifiers = Modifiers::new().with(NodeEdit::replace(hand).translation([1.0, 2.0, 3.0]));
    let hero = world.spawn((Player::new(robot.clip("walk")?), Pose::new(&robot.rig()), modifiers));
    Animator::new().step(&mut world, secs(0.1));
    assert_eq!(world.get::<&Pose>(hero).unwrap().local(hand).translation, [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_time_scale_slows_every_layer() -> Done {
    typed! {
        Fade::inertial => fn(Time) -> Fade;
        Fade::synced => fn(Fade) -> Fade;
        Player::fade_from => fn(&mut Player, &Pose, Time) -> Done;
        Player::keep_playing => fn(&mut Player, usize, Clip, Fade) -> Done;
        Player::seek_layer => fn(&mut Player, usize, Time);
        Player::layer_position => fn(&Player, usize) -> Time;
        Player::layer_speed => fn(&Player, usize) -> f32;
        Player::set_layer_speed => fn(&mut Player, usize, f32);
        BlendSpace::by_ground_speed => fn(usize, Vec<Clip>) -> Result<BlendSpace, Error>;
        BlendSpace::with_speed => fn(BlendSpace, usize, f32) -> Result<BlendSpace, Error>;
        BlendSpace::outside_cycle => fn(BlendSpace, usize) -> Result<BlendSpace, Error>;
        BlendSpace::paced => fn(BlendSpace) -> BlendSpace;
        Clip::ground_speed => fn(&Clip) -> f32;
        RootWarp::set => fn(&mut RootWarp, &str, Vector, Option<f32>);
        TimeScale::new => fn(f32) -> TimeScale;
        TimeScale::get => fn(&TimeScale) -> f32;
        TimeScale::set => fn(&mut TimeScale, f32);
    }
    let walk = robot().clip("walk")?;
    let mut world = World::new();
    let mut player = Player::new(walk.looped());
    let layer = player.add_layer(Layer::local())?;
    player.keep_playing(layer, walk.looped(), Time::ZERO)?;
    player.set_layer_speed(layer, 3.0);
    let hero = world.spawn((player, TimeScale::new(0.5)));
    Animator::new().step(&mut world, secs(1));
    let player = world.get::<&Player>(hero).unwrap();
    assert_near(
        [0, layer].map(|own| player.layer_position(own).as_secs() as f32),
        [0.5, 1.5],
        1e-6,
    );
    Ok(())
}

#[test]
fn a_trigger_is_used_up_by_a_machine_on_a_layer() -> Done {
    type Builder = MachineBuilder<u8>;
    typed! {
        State::empty => fn() -> State;
        State::holds => fn(State) -> State;
        Builder::layer_machine => fn(Builder, Layer, MachineBuilder<bool, String>) -> Builder;
        Builder::parameter => fn(Builder, usize, &str) -> Builder;
        When::number => fn(&str, RangeFrom<f32>) -> When;
        When::flag => fn(&str, bool) -> When;
        [When::trigger, When::window] => [fn(&str) -> When; 2];
        When::phase => fn(f32) -> When;
        Player::set_number => fn(&mut Player, &str, f32) -> Done;
        Player::number => fn(&Player, &str) -> Result<f32, Error>;
        Player::set_flag => fn(&mut Player, &str, bool) -> Done;
        Player::flag => fn(&Player, &str) -> Result<bool, Error>;
    }
    let robot = robot();
    let arms = Machine::builder("free")
        .state("free", State::empty())
        .state("wave", State::new(robot.clip("wave")?).holds())
        .transition("free", "wave", When::trigger("greet"));
    let legs = Machine::builder("walk").state("walk", State::new(robot.clip("walk")?.looped()));
    let mut machine = legs.layer_machine(Layer::local(), arms).build()?;
    let mut player = machine.player();
    player.set_flag("greet", true)?;
    machine.step(&mut player, secs(60), drop);
    assert!(machine.is_in("walk") && machine.is_in("wave") && !player.flag("greet")?);
    Ok(())
}
