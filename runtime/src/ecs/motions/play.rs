//! Starting motions, and asking after them.

use hecs::{Component, Entity};

use super::Motions;
use super::clock::Clock;
use super::handle::{MotionHandle, MotionStatus};
use super::lone::{Curved, Lone, Straight};
use super::pool::{Key, Pool, Reading, concrete};
use super::trees::{Trees, cast};
use super::tweens::Tweens;
use crate::motion::tree::refusal;
use crate::motion::tween::Binding;
use crate::motion::{Motion, Property, Tween, Value};
use crate::{Animator, Ease, Error};

const NO_ENTITY: &str = "the motion writes to a component, so it needs an entity: \
                         play it on one, or give that part one with `on`";

/// What [`Animator::play`] takes: a [`Tween`] or a [`Motion`], or a reference to one.
pub trait Playable: sealed::Start {}
impl<T: sealed::Start> Playable for T {}

mod sealed {
    use super::{Animator, Entity, MotionHandle};

    pub trait Start {
        fn start(
            self,
            animator: &mut Animator,
            entity: Option<Entity>,
        ) -> Result<MotionHandle, &'static str>;
    }
}

impl Animator {
    /// Starts `motion` on an entity, or on `None`. It first writes in the next step.
    ///
    /// Of two motions that write one property, the one started later wins, and either wins over a
    /// clip. A motion whose entity is gone, or lacks a component that it drives, is cancelled.
    ///
    /// # Errors
    /// If the motion was refused as it was built, or needs an entity and has none.
    #[inline]
    pub fn play(
        &mut self,
        entity: impl Into<Option<Entity>>,
        motion: impl Playable,
    ) -> Result<MotionHandle, Error> {
        motion.start(self, entity.into()).map_err(refusal)
    }

    /// Sets the ease of tweens that name none, in motions started from now on. It is linear at first.
    pub fn set_default_ease(&mut self, ease: Ease) {
        self.motions.ledger.default_ease = ease;
    }

    /// How far a motion has got. One that has finished answers until the next step.
    pub fn status(&self, handle: MotionHandle) -> Option<MotionStatus> {
        let (pool, index) = self.motions.find(handle)?;
        Some(pool.clock(index).status(pool.duration(index)))
    }

    /// The value of a motion's unbound tweens of type `V`, or else the last `V` that it wrote.
    ///
    /// A motion that has finished gives its last value until the next step.
    #[inline]
    pub fn value<V: Value>(&self, handle: MotionHandle) -> Option<V> {
        let (pool, index) = self.motions.find(handle)?;
        match pool.read(index) {
            Reading::Value(value) => value.downcast_ref().cloned(),
            Reading::Timeline(timeline) => timeline.value(),
            Reading::Nothing => None,
        }
    }
}

impl<C: Component, V: Value> sealed::Start for Tween<C, V> {
    #[inline]
    fn start(
        self,
        animator: &mut Animator,
        entity: Option<Entity>,
    ) -> Result<MotionHandle, &'static str> {
        let (motions, length, mut curve) = (&mut animator.motions, self.length?, self.curve);
        let (property, value) = match self.binding {
            Binding::Property(_) if entity.is_none() => return Err(NO_ENTITY),
            Binding::Property(property) => (Some(property), curve.to.clone()),
            Binding::Unbound(first) => (None, first),
        };
        curve.ease.get_or_insert(motions.ledger.default_ease);
        Ok(match Straight::of(&curve, length) {
            Some(straight) => motions.start_lone(entity, property, value, straight),
            None => {
                motions.start_lone(entity, property, value, Curved { curve, length, state: None })
            }
        })
    }
}

impl sealed::Start for Motion {
    fn start(
        self,
        animator: &mut Animator,
        entity: Option<Entity>,
    ) -> Result<MotionHandle, &'static str> {
        let (motions, node) = (&mut animator.motions, self.0?);
        if node.size.needs_entity && entity.is_none() {
            return Err(NO_ENTITY);
        }
        let cast = cast(&node, entity);
        let number = motions.pool(Trees::key(), Trees::default);
        let pool = concrete::<Trees>(&mut *motions.pools[number].1);
        let (handle, clock) =
            motions.ledger.enrol(entity, cast.as_deref().unwrap_or_default(), number, pool.len());
        pool.push(clock, node, cast, motions.ledger.default_ease);
        Ok(handle)
    }
}

impl<T: sealed::Start + Clone> sealed::Start for &T {
    #[inline]
    fn start(
        self,
        animator: &mut Animator,
        entity: Option<Entity>,
    ) -> Result<MotionHandle, &'static str> {
        self.clone().start(animator, entity)
    }
}

impl Motions {
    #[inline]
    fn start_lone<C: Component, V: Value, L: Lone<V>>(
        &mut self,
        entity: Option<Entity>,
        property: Option<Property<C, V>>,
        value: V,
        tween: L,
    ) -> MotionHandle {
        let number =
            self.pool(Tweens::<C, V, L>::key(property), || Tweens::<C, V, L>::new(property));
        let pool = concrete::<Tweens<C, V, L>>(&mut *self.pools[number].1);
        let enrol = |index| self.ledger.enrol(entity, &[], number, index);
        pool.push(tween, value, property.map_or(0, |property| property.index), enrol)
    }

    /// The number of the pool with this key, which is made if there is none.
    #[inline]
    fn pool<P: Pool>(&mut self, key: Key, new: impl FnOnce() -> P) -> usize {
        self.pools.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.pools.push((key, Box::new(new())));
            self.pools.len() - 1
        })
    }

    #[inline]
    pub(super) fn find(&self, handle: MotionHandle) -> Option<(&dyn Pool, usize)> {
        let record = self.ledger.registry.get(handle)?;
        Some((&*self.pools[record.pool as usize].1, record.index as usize))
    }
}

impl super::Ledger {
    #[inline]
    fn enrol(
        &mut self,
        entity: Option<Entity>,
        cast: &[Entity],
        pool: usize,
        index: usize,
    ) -> (MotionHandle, Clock) {
        let (handle, in_turn) = self.registry.add(entity, cast, pool as u32, index as u32);
        if in_turn {
            self.in_turn.push(handle);
        }
        (handle, Clock::new(entity, handle.slot, in_turn))
    }
}
