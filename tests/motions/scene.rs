//! One entity with a motion on it, and short ways to look at it.

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::{
    Animator, Event, MotionControl, MotionEventKind, MotionHandle, Playable, Time, Transform, secs,
};

pub const X: Property<Transform, f32> = TRANSLATION_X;

pub struct Scene {
    pub world: World,
    pub animator: Animator,
    pub entity: Entity,
    pub handle: MotionHandle,
}

impl Scene {
    pub fn playing(motion: impl Playable) -> Self {
        let mut world = World::new();
        let mut animator = Animator::new();
        let entity = world.spawn((Transform::IDENTITY, Color::WHITE, Visible(false)));
        let handle = animator.play(entity, motion).unwrap();
        Self { world, animator, entity, handle }
    }

    pub fn play(&mut self, motion: impl Playable) -> MotionHandle {
        self.animator.play(self.entity, motion).unwrap()
    }

    pub fn control(&mut self) -> MotionControl<'_> {
        self.animator.motions(self.handle)
    }

    pub fn seek(&mut self, seconds: f64) {
        self.animator.motions(self.handle).seek(&mut self.world, secs(seconds));
    }

    pub fn step(&mut self, span: Time) -> Vec<MotionEventKind> {
        let events = self.animator.step(&mut self.world, span);
        let kinds = events.iter().filter_map(|event| match event {
            Event::Motion(event) => Some(event.kind.clone()),
            _ => None,
        });
        kinds.collect()
    }

    pub fn transform_of(&self, entity: Entity) -> Transform {
        *self.world.get::<&Transform>(entity).unwrap()
    }

    pub fn transform(&self) -> Transform {
        self.transform_of(self.entity)
    }

    pub fn set_x(&mut self, x: f32) {
        self.world.get::<&mut Transform>(self.entity).unwrap().translation[0] = x;
    }

    pub fn x(&self) -> f32 {
        self.transform().translation[0]
    }

    pub fn after(&mut self, seconds: f64) -> Transform {
        self.step(secs(seconds));
        self.transform()
    }

    pub fn x_after(&mut self, seconds: f64) -> f32 {
        self.after(seconds).translation[0]
    }

    /// x after each of `N` steps.
    pub fn xs<const N: usize>(&mut self, seconds: f64) -> [f32; N] {
        [(); N].map(|()| self.x_after(seconds))
    }
}

pub fn passed(name: &str) -> MotionEventKind {
    MotionEventKind::Marker(name.into())
}

/// Why `motion` was refused, which building and playing must agree on.
#[track_caller]
pub fn refusal(motion: impl Into<Motion>) -> String {
    let motion = motion.into();
    let problem = motion.duration().unwrap_err().to_string();
    assert_eq!(Animator::new().play(Entity::DANGLING, motion).unwrap_err().to_string(), problem);
    problem
}

#[track_caller]
pub fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N], tolerance: f32) {
    let near = actual.iter().zip(expected).all(|(a, e)| (a - e).abs() <= tolerance);
    assert!(near, "{actual:?} is not within {tolerance} of {expected:?}");
}
