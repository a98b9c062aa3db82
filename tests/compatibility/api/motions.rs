//! Tweens, motions and their control.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::{Animator, Cancellation, Clip, Ease, Error, Event, Events, MotionControl};
use animbake::{MotionEvent, MotionEventKind, MotionGroup, MotionHandle, MotionSelection};
use animbake::{MotionStatus, Player, Repeat, Time, Transform, secs};

type Point = [f32; 3];
type Start = TweenBuilder<Transform, Point>;
type Move = Tween<Transform, Point>;

#[derive(Default)]
struct Sign {
    level: Level,
    label: String,
    count: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Level(f32);

/// A value of the user's needs one method.
impl Value for Level {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        Self(self.0 + (to.0 - self.0) * amount)
    }
}

struct Count;

impl Action for Count {
    type Target = Sign;
    type Start = u32;

    fn start(&self, sign: &Sign) -> u32 {
        sign.count
    }

    fn update(&self, sign: &mut Sign, start: &u32, progress: f32) {
        sign.count = start + (progress * 10.0) as u32;
    }
}

#[test]
fn a_motion_is_built_and_played_on_the_users_types() -> Result<(), Error> {
    const WEIGHT: [Property<Player, f32>; 2] = [layer_weight(1usize), parameter(0usize)];
    const COUNT: Property<Sign, u32> = Property::new(|sign| sign.count, |sign, n| sign.count = n);
    const FIRST: Property<Point, f32> = Property::indexed(0, |p, i| p[i], |p, i, v| p[i] = v);
    typed! {
        [TRANSLATION, SCALE] => [Property<Transform, Point>; 2];
        [TRANSLATION_X, TRANSLATION_Y, TRANSLATION_Z] => [Property<Transform, f32>; 3];
        ROTATION_Y => Property<Transform, f32>;
        (COLOR, ALPHA) => (Property<Color, Color>, Property<Color, f32>);
        Color([0f32; 4]) => Color;
        Rotation([0f32; 4]) => Rotation;
        Visible => fn(bool) -> Visible;
        tween(WEIGHT[0]) => TweenBuilder<Player, f32>;
        tween(FIRST) => TweenBuilder<Point, f32>;
        tween_value(0u8) => TweenBuilder<(), u8>;
        tween(ROTATION).turn([0.0, 1.0, 0.0], 1f32, secs(1)) => Tween<Transform, Rotation>;
        per_second => fn(f32) -> Pace;
        Start::to => fn(Start, Point, Pace) -> Move;
        Start::from_to => fn(Start, Point, Point, Time) -> Move;
        Start::by => fn(Start, Point, Pace) -> Move;
        Start::scale_by => fn(Start, Point, Time) -> Move;
        Start::punch => fn(Start, Point, u32, Time) -> Move;
        Start::shake => fn(Start, Point, u32, u32, Time) -> Move;
        Start::jump => fn(Start, Point, f32, u32, Pace) -> Move;
        Start::bezier => fn(Start, Vec<Point>, Pace) -> Move;
        Start::catmull_rom => fn(Start, [glam::Vec3; 4], Time) -> Move;
        Move::ease => fn(Move, Ease) -> Move;
        Move::relative => fn(Move) -> Move;
        Move::delay => fn(Move, Time) -> Motion;
        Move::repeat => fn(Move, u32) -> Motion;
        Move::repeat_yoyo => fn(Move, Repeat) -> Motion;
        Move::repeat_incremental => fn(Move, u32) -> Motion;
        [Move::yoyo, Move::reverse] => [fn(Move) -> Motion; 2];
        Move::speed => fn(Move, f32) -> Motion;
        Move::on => fn(Move, Entity) -> Motion;
        Motion::sequence => fn(Vec<Move>) -> Motion;
        Motion::together => fn([Motion; 2]) -> Motion;
        Motion::insert => fn(Motion, Time, Move) -> Motion;
        Motion::delay => fn(Motion, Time) -> Motion;
        Motion::repeat => fn(Motion, u32) -> Motion;
        Motion::repeat_yoyo => fn(Motion, Repeat) -> Motion;
        Motion::repeat_incremental => fn(Motion, u32) -> Motion;
        [Motion::yoyo, Motion::reverse] => [fn(Motion) -> Motion; 2];
        Motion::speed => fn(Motion, f32) -> Motion;
        Motion::ease => fn(Motion, Ease) -> Motion;
        Motion::on => fn(Motion, Entity) -> Motion;
        Motion::duration => fn(&Motion) -> Result<Option<Time>, Error>;
        [show(), hide(), wait(secs(1)), set(COUNT, 1)] => [Motion; 4];
        stagger => fn(Time, Vec<Move>) -> Motion;
        play_clip => fn(Clip, Time) -> Motion;
        call(|_: &mut Animator, _: &mut World, _: Option<Entity>| {}) => Motion;
        Timeline::seek => fn(&mut Timeline, Time, &mut Sign) -> Result<(), Error>;
    }
    implement!(Motion, Move => Send + Sync);

    let rise = tween(field!(Sign, level)).to(Level(4.0), secs(2));
    let write = tween(field!(Sign, label as Text)).to(Text::from("open"), secs(2));
    let motion: Motion = sequence![marker("go"), together![rise, write, action(Count, secs(2))]];
    let mut sign = Sign::default();
    let mut markers = String::new();
    Timeline::new(motion)?.step(secs(1), &mut sign, |name: &str| markers += name)?;
    assert_eq!((sign.level.0, &*sign.label, sign.count, &*markers), (2.0, "op", 5, "go"));
    Ok(())
}

#[test]
fn a_playing_motion_is_controlled_and_reports() -> Result<(), Error> {
    typed! {
        Animator::play => fn(&mut Animator, Option<Entity>, Motion) -> Result<MotionHandle, Error>;
        Animator::set_default_ease => fn(&mut Animator, Ease);
        Animator::set_group_speed => fn(&mut Animator, MotionGroup, f32);
        Animator::set_group_separate => fn(&mut Animator, MotionGroup, bool);
        Animator::step_group => fn(&mut Animator, &mut World, MotionGroup, Time) -> Events;
        |event| (event.handle, event.entity) => fn(MotionEvent) -> (MotionHandle, Option<Entity>);
        |status| status.duration => fn(MotionStatus) -> Option<Time>;
        MotionEventKind::Looped => fn(u64) -> MotionEventKind;
        MotionEventKind::Marker => fn(Arc<str>) -> MotionEventKind;
        MotionEventKind::Finished => MotionEventKind;
        Cancellation::Gone => Cancellation;
    }
    implement!(Cancellation => std::error::Error);

    let mut world = World::new();
    let mut animator = Animator::new();
    let door = world.spawn((Transform::IDENTITY,));
    let handle: MotionHandle = animator.play(door, tween(TRANSLATION_X).to(8.0, secs(4)))?;
    let mut finished = animator.finished(handle);
    let mut control: MotionControl<'_> = animator.motions(MotionSelection::All);
    assert_eq!(control.handles(), [handle]);
    control.set_tag("door").set_group(MotionGroup(1)).keep().pause().resume().set_speed(2f32);
    control.on_event(|_: &mut Animator, _: &mut World, _: &MotionEvent| {});
    control.on_finish(|_: &mut Animator, _: &mut World, _: &MotionEvent| {});
    control.on_value::<f32>(|_: &mut Animator, _: &mut World, _: f32| {});

    let kinds = |events: Events| -> Vec<MotionEventKind> {
        let kind =
            |event: &Event| if let Event::Motion(e) = event { Some(e.kind.clone()) } else { None };
        events.iter().filter_map(kind).collect()
    };
    assert_eq!(kinds(animator.step(&mut world, secs(1))), [MotionEventKind::Started]);
    let MotionStatus { position, speed, paused, finished: over, .. } =
        animator.status(handle).unwrap();
    assert_eq!((position, speed, paused, over), (secs(2), 2f32, false, false));
    assert_eq!(animator.value::<f32>(handle), Some(4.0));

    animator.motions("door").cancel();
    let cancelled = MotionEventKind::Cancelled(Cancellation::Requested);
    assert_eq!(kinds(animator.step(&mut world, secs(1))), [cancelled]);
    let outcome = Pin::new(&mut finished).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(outcome, Poll::Ready(Err(Cancellation::Requested)));

    let again = animator.play(door, tween(TRANSLATION_X).to(0.0, secs(1)))?;
    animator.motions(again).seek(&mut world, secs(0.5)).restart(&mut world).complete(&mut world);
    assert_eq!(world.get::<&Transform>(door).unwrap().translation, [0.0; 3]);
    Ok(())
}
