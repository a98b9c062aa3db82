//! Players, poses, the animator and its components.

use std::sync::Arc;

use animbake::hecs::{Entity, World};
use animbake::{Animator, Attachment, BlendSpace, BoundNode, Clip, ClipEvent, ClipEventKind};
use animbake::{Detail, Ease, Error, Event, Events, Fade, IkGoal, Layer, Library, Marker};
use animbake::{Mask, Matrix, Playback, Player, Playing, Pose, Repeat, Rig, RootDelta};
use animbake::{RootMotion, Sampler, SavedPlayer, SharedPose, Simd, Skin, Snapshot, Time};
use animbake::{Transform, secs};
use animbake_tests::assert_near;

use crate::support::robot;

type Done = Result<(), Error>;

#[test]
fn a_player_is_stepped_and_sampled_by_hand() -> Done {
    typed! {
        [Clip::once, Clip::looped, Clip::ping_pong] => [fn(&Clip) -> Playback; 3];
        [BlendSpace::once, BlendSpace::looped] => [fn(&BlendSpace) -> Playback; 2];
        BlendSpace::line => fn(usize, Vec<(f32, Clip)>) -> Result<BlendSpace, Error>;
        BlendSpace::plane => fn([usize; 2], Vec<([f32; 2], Clip)>) -> Result<BlendSpace, Error>;
        Playback::repeat => fn(Playback, u32) -> Playback;
        Playback::repeat => fn(Playback, Repeat) -> Playback;
        Playback::speed => fn(Playback, f32) -> Playback;
        Playback::starting_at => fn(Playback, Time) -> Playback;
        Playback::held_on_frames => fn(Playback) -> Playback;
        Fade::new => fn(Time, Ease) -> Fade;
        [Layer::local, Layer::model_space, Layer::additive] => [fn() -> Layer; 3];
        Layer::masked => fn(Layer, &Mask) -> Layer;
        Layer::weight => fn(Layer, f32) -> Layer;
        Mask::new => fn(&Rig, f32) -> Mask;
        Mask::subtree => fn(&Rig, &str, u32) -> Result<Mask, Error>;
        Player::new => fn(Playback) -> Player;
        Player::rig => fn(&Player) -> Rig;
        Player::play => fn(&mut Player, Clip) -> Done;
        Player::fade_to => fn(&mut Player, BlendSpace, Time) -> Done;
        [Player::pause, Player::resume] => [fn(&mut Player); 2];
        Player::is_finished => fn(&Player) -> bool;
        Player::seek => fn(&mut Player, Time);
        [Player::position, Player::time, Player::duration] => [fn(&Player) -> Time; 3];
        Player::speed => fn(&Player) -> f32;
        Player::set_speed => fn(&mut Player, f32);
        Player::add_layer => fn(&mut Player, Layer) -> Result<usize, Error>;
        Player::fade_layer => fn(&mut Player, usize, Playback, Fade) -> Done;
        Player::stop_layer => fn(&mut Player, usize, Time) -> Done;
        [Player::layer_weight, Player::parameter] => [fn(&Player, usize) -> f32; 2];
        [Player::set_layer_weight, Player::set_parameter] => [fn(&mut Player, usize, f32); 2];
        Player::track::<3> => fn(&Player, &str) -> Result<[f32; 3], Error>;
        Player::playing => fn(&Player) -> Vec<Playing>;
        Player::step => fn(&mut Player, Time, fn(ClipEvent)) -> RootDelta;
        Player::save => fn(&Player) -> SavedPlayer;
        SavedPlayer::load => fn(&SavedPlayer, &Library) -> Result<Player, Error>;
        |p| (p.layer, p.clip, p.time, p.weight) => fn(Playing) -> (usize, Clip, Time, f32);
        |e| (e.clip, e.layer, e.pass, e.weight) => fn(ClipEvent) -> (Clip, usize, i64, f32);
        ClipEvent::marker => fn(&ClipEvent) -> Option<&Marker>;
        ClipEvent::name => fn(&ClipEvent) -> &str;
        ClipEvent::payload => fn(&ClipEvent) -> &str;
        Simd::name => fn(Simd) -> &'static str;
    }
    implement!(Player, Playback, BlendSpace, Layer, Mask, SavedPlayer => Send + Sync);
    implement!(Sampler => Send);

    let robot = robot();
    let rig = robot.rig();
    let saved: SavedPlayer = Player::new(robot.clip("attack")?).save();
    let mut player: Player = saved.load_with(&rig, |name: &str| robot.clip(name))?;
    let mut kinds: Vec<ClipEventKind> = Vec::new();
    player.step(secs(2), |event: ClipEvent| kinds.push(event.kind));
    use ClipEventKind::{Begin, End, Finished, Point};
    assert_eq!(kinds, [Point, Begin, End, Finished]);
    for simd in Simd::available().clone().chain([Simd::SCALAR]) {
        let mut pose = Pose::new(&rig);
        Sampler::new().with_simd(simd).sample([(&player, &mut pose)]);
        assert_eq!(pose.local(rig.node("hand")?).scale, [1.5; 3]);
    }
    Ok(())
}

#[test]
fn a_pose_is_read_and_changed() -> Done {
    typed! {
        Pose::new => fn(&Rig) -> Pose;
        Pose::rig => fn(&Pose) -> Rig;
        Pose::sample => fn(&mut Pose, &Clip, Time) -> Done;
        Pose::local => fn(&Pose, usize) -> Transform;
        Pose::set_local => fn(&mut Pose, usize, Transform);
        Pose::matrices => fn(&Pose) -> &[Matrix];
        Pose::weights => fn(&Pose, usize) -> &[f32];
        Pose::track => for<'a> fn(&'a Pose, &str) -> Result<&'a [f32], Error>;
        Pose::write_skin => fn(&Pose, &mut [Matrix]);
        Pose::set_detail => fn(&mut Pose, Option<&Detail>) -> Done;
        Pose::set_interval => fn(&mut Pose, u16);
        Pose::set_culled => fn(&mut Pose, bool);
        Detail::ending_at => fn(&Rig, [&'static str; 1]) -> Result<Detail, Error>;
        Skin::new => fn(&Rig) -> Skin;
        Skin::matrices => fn(&Skin) -> &[Matrix];
        Skin::as_bytes => fn(&Skin) -> &[u8];
        IkGoal::two_bone => fn(&Rig, &str, &str, &str) -> Result<IkGoal, Error>;
        IkGoal::solve => fn(&IkGoal, &mut Pose);
        |g| (g.target, g.pole, g.weight) => fn(IkGoal) -> ([f32; 3], Option<[f32; 3]>, f32);
    }
    implement!(Pose, Skin, Detail, IkGoal => Send + Sync);
    let rig = robot().rig();
    let mut pose = Pose::new(&rig);
    IkGoal::look_at(&rig, "face", [0.0, 0.0, 1.0])?.towards([5.0, 1.6, 0.0], 1.0).solve(&mut pose);
    let nose = pose.matrices()[rig.node("face")?].transform_point([0.0, 0.0, 1.0]);
    assert_near(nose, [1.0, 1.6, 0.0], 1e-4);
    Ok(())
}

#[test]
fn an_animator_moves_a_character_and_what_it_carries() -> Done {
    typed! {
        Animator::in_pool => fn(Animator, Arc<rayon::ThreadPool>) -> Animator;
        Animator::with_simd => fn(Animator, Simd) -> Animator;
        Animator::step => fn(&mut Animator, &mut World, Time) -> Events;
        Animator::step_with => fn(&mut Animator, &mut World, Time, fn(&mut World)) -> Events;
        Animator::capture => fn(&Animator, &mut World, &mut Snapshot);
        Animator::restore => fn(&mut Animator, &mut World, &Snapshot);
        Event::Clip => fn(Entity, ClipEvent) -> Event;
        [RootMotion::applied, RootMotion::reported] => [fn() -> RootMotion; 2];
        |motion| motion.delta => fn(RootMotion) -> RootDelta;
        |a| (a.carrier, a.node, a.offset) => fn(Attachment) -> (Entity, usize, Transform);
        BoundNode::new => fn(Entity, usize) -> BoundNode;
        |bound| (bound.character, bound.node) => fn(BoundNode) -> (Entity, usize);
        SharedPose => fn(Entity) -> SharedPose;
    }
    implement!(Animator, Snapshot, Events => Send + Sync);

    let rig = robot().rig();
    let mut world = World::new();
    let player = Player::new(robot().clip("walk")?);
    let hero = world.spawn((player, Pose::new(&rig), RootMotion::applied(), Transform::IDENTITY));
    let hat = Attachment::new(hero, rig.node("root")?).offset(Transform::at([0.0, 2.0, 0.0]));
    let hat = world.spawn((hat, Transform::IDENTITY));
    Animator::new().step(&mut world, secs(2.5));
    assert_near(world.get::<&Transform>(hat).unwrap().translation, [0.0, 2.0, 3.0], 1e-4);
    Ok(())
}
