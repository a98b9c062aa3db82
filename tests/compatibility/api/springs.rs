//! Springs, routes, offsets, and clips on a timeline.

use std::ops::Range;

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::{Animator, Cancellation, Clip, Error, Event, Fade, Modifiers, MotionEventKind};
use animbake::{MotionGroup, Time, Transform, secs};
use animbake_tests::assert_near;

type Vector = [f32; 3];
type Moving<V> = TweenBuilder<Transform, V>;

#[test]
fn a_spring_is_retargeted_replaced_and_reverted() -> Result<(), Error> {
    typed! {
        Spring::new => fn(Time, f32) -> Spring;
        Spring::physical => fn(f32, f32) -> Spring;
        Moving::spring_to => fn(Moving<f32>, f32, Spring) -> Tween<Transform, f32>;
        Moving::follow => fn(Moving<Vector>, Entity, Vector, Spring) -> Tween<Transform, Vector>;
        Moving::from => fn(Moving<f32>, f32, Time) -> Tween<Transform, f32>;
        [Moving::to_angle, Moving::spin_to] => [fn(Moving<f32>, f32, Time) -> Tween<Transform, f32>; 2];
        [Route::lines, Route::spline, Route::bezier] => [fn(Vec<Vector>) -> Route<3>; 3];
        [Route::from_here, Route::closed] => [fn(Route<2>) -> Route<2>; 2];
        Moving::along => fn(Moving<Vector>, Route<3>, Pace) -> Tween<Transform, Vector>;
        face_along => fn(Route<3>, Vector, Vector, Time) -> Tween<Transform, Transform>;
        [translation_offset, scale_offset] => [fn(usize) -> Property<Modifiers, Vector>; 2];
        rotation_offset => fn(usize) -> Property<Modifiers, Rotation>;
        clip => fn(&Clip) -> ClipPart;
        ClipPart::span => fn(ClipPart, Range<Time>) -> ClipPart;
        ClipPart::speed => fn(ClipPart, f32) -> ClipPart;
        ClipPart::duration => fn(ClipPart, Time) -> ClipPart;
        [ClipPart::fade_in, ClipPart::fade_out] => [fn(ClipPart, Fade) -> ClipPart; 2];
        ClipPart::on => fn(ClipPart, Entity) -> Motion;
        ClipPart::delay => fn(ClipPart, Time) -> Motion;
        Animator::set_group_captured => fn(&mut Animator, MotionGroup, bool);
    }
    implement!(Route<3>, ClipPart, Timeline => Send + Sync);

    let mut world = World::new();
    let mut animator = Animator::new();
    let cube = world.spawn((Transform::IDENTITY,));
    let spring =
        animator.play(cube, tween(TRANSLATION_X).spring_to(5.0, Spring::physical(100.0, 20.0)))?;
    animator.motions(spring).set_target(1.0_f32)?;
    animator.step(&mut world, secs(0.3));
    let reached = [1.0 - 4.0 * (-3.0_f32).exp(), 0.0, 0.0];
    assert_near(world.get::<&Transform>(cube).unwrap().translation, reached, 1e-5);

    let nudge = animator.play(cube, tween(TRANSLATION_X).by(1.0, secs(1)))?;
    animator.motions(nudge).replace_others(&mut world);
    let replaced = MotionEventKind::Cancelled(Cancellation::Replaced);
    let events = animator.step(&mut world, secs(0.5));
    assert!(events.iter().any(|event| matches!(event, Event::Motion(own) if own.kind == replaced)));
    animator.motions(nudge).revert(&mut world);
    assert_near(world.get::<&Transform>(cube).unwrap().translation, reached, 1e-5);
    Ok(())
}
