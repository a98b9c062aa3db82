//! The crate's public items, with their types. Within one version of Bevy, add to this and never edit it.

use std::borrow::Cow;

use animbake::motion::{Motion, Property};
use animbake::{Clip, Error, Library, MotionControl, MotionHandle, Repeat, Rig, Snapshot};
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy_animbake::prelude::*;
use bevy_animbake::{AfterModifiers, BeforeModifiers, BlobClip, BoundNode, Host, motion};
use bevy_animbake::{from_bevy, to_bevy};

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
        motion::EMISSIVE => Property<StandardMaterial, [f32; 3]>;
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
