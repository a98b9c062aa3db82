//! The component that asks for root motion.

use crate::asset::{ExactRootDelta, RootDelta};
use crate::math::{Transform, Vec3};

/// Asks for the root motion of an entity's [`Player`](crate::Player), blended as its pose is.
///
/// Its clips must have been baked with root motion. The entity's `Transform` is then its place in
/// the world, and never a prop's.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, Player, RootMotion, Transform, hecs::World, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut world = World::new();
/// let walk = library.clip("walk")?;
/// let hero = world.spawn((Player::new(walk), RootMotion::applied(), Transform::IDENTITY));
/// Animator::new().step(&mut world, secs(1.0));
/// assert!(world.get::<&Transform>(hero).unwrap().translation[2] > 1.0);
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    /// The last step's root motion.
    pub delta: RootDelta,
    applied: bool,
    /// What the entity's translation has lost to rounding, which far from the origin is most of a step.
    unapplied: Vec3,
    /// That of clips on timelines, which have moved the entity already, until a step reports it.
    unreported: RootDelta,
}

impl RootMotion {
    /// Moves and turns the entity's `Transform`.
    pub fn applied() -> Self {
        Self {
            delta: RootDelta::default(),
            applied: true,
            unapplied: [0.0; 3],
            unreported: RootDelta::default(),
        }
    }

    /// Leaves the entity where it is, for a character controller to read the delta.
    pub fn reported() -> Self {
        Self { applied: false, ..Self::applied() }
    }

    /// Whether it moves the entity.
    pub fn is_applied(&self) -> bool {
        self.applied
    }

    /// Adds the root motion of a clip on a timeline.
    pub(crate) fn add(&mut self, next: ExactRootDelta) {
        self.unreported = self.unreported_then(next);
    }

    fn unreported_then(&self, next: ExactRootDelta) -> RootDelta {
        let RootDelta { translation, yaw } = self.unreported;
        ExactRootDelta { offset: translation.map(f64::from), yaw: yaw.into() }.then(next).into()
    }

    /// Reports a step's root motion, and moves `place` by the player's `own` part of it if it is to.
    pub(crate) fn take(&mut self, own: ExactRootDelta, place: Option<&mut Transform>) {
        let (delta, none) = (RootDelta::from(own), RootDelta::default());
        self.delta = if self.unreported == none { delta } else { self.unreported_then(own) };
        self.unreported = none;
        let Some(place) = place.filter(|_| self.applied && delta != none) else { return };
        let start = std::mem::take(&mut place.translation);
        delta.apply(place);
        for ((axis, start), unapplied) in
            place.translation.iter_mut().zip(start).zip(&mut self.unapplied)
        {
            // More than a rounding at this place is left from before a teleport.
            let carried =
                if unapplied.abs() <= start.abs() * f32::EPSILON { *unapplied } else { 0.0 };
            let exact = f64::from(start) + f64::from(*axis) + f64::from(carried);
            *axis = exact as f32;
            *unapplied = (exact - f64::from(*axis)) as f32;
        }
    }
}
