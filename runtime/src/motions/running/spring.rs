//! A spring that plays alone, and so can keep its speed when its target moves.

use std::any::Any;

use super::clock::Move;
use super::pool::Context;
use super::single_tween::{SingleTween, TweenKind};
use crate::entity::Entity;
use crate::math::{Transform, quat};
use crate::motions::property::{Place, Property, Value, nearest};
use crate::motions::tween::Spring;
use crate::panics;
use crate::time::Time;

/// Its speed is kept as the change that it would make in this share of a radian of its swing. That is
/// short, since a `Rotation` holds no more than half a turn.
const KICK: f32 = 1.0 / 16.0;

/// Its line goes from where it was when it last got a target, to that target. Its segment starts then.
#[derive(Clone)]
pub(super) struct SpringTween<V> {
    spring: Spring,
    zero: V,
    /// How far from its target it was then, and how fast it moved. Both are changes from `zero`.
    offset: V,
    kick: V,
    /// Where it started, once it has had a new target.
    first_start: Option<V>,
    is_angle: bool,
}

impl<V: Value> SpringTween<V> {
    #[inline]
    pub fn new(spring: Spring, zero: V, is_angle: bool) -> Self {
        Self { spring, offset: zero.clone(), kick: zero.clone(), zero, first_start: None, is_angle }
    }

    /// `base`, plus so much of `change`.
    #[inline(always)]
    fn plus(&self, base: &V, change: &V, amount: f32) -> V {
        base.shifted(&self.zero, &self.zero.towards(change, amount))
    }

    fn offset_from(&self, target: &V, value: &V) -> V {
        self.zero.shifted(target, &nearest(value.clone(), target, self.is_angle))
    }

    /// Goes on to `target`. So much of the way there from the old one is added to its value, and to its speed.
    fn turn_to(&mut self, tween: &mut SingleTween<V>, target: V, [pull, push]: [f32; 2]) {
        let Self { spring, ref zero, .. } = *self;
        let [of_offset, of_kick] = match tween.progress() {
            1.0.. => [0.0; 2],
            progress => spring.rates(spring.response(progress * spring.settles)),
        };
        let way = zero.shifted(&tween.line.to, &target);
        let per_speed = KICK / spring.frequency;
        let kick =
            self.plus(&self.plus(zero, &self.offset, of_offset * per_speed), &self.kick, of_kick);
        self.kick = self.plus(&kick, &way, push * per_speed);
        tween.value = self.plus(&tween.value, &way, pull);
        self.offset = self.offset_from(&target, &tween.value);
        self.first_start
            .get_or_insert(std::mem::replace(&mut tween.line.from, tween.value.clone()));
        tween.line.to = target;
        tween.segment.origin = tween.clock.position >> 1;
    }
}

impl<V: Value> TweenKind<V> for SpringTween<V> {
    fn enter(&mut self, tween: &mut SingleTween<V>) {
        tween.line.from = tween.value.clone();
        panics::guard(|| self.offset = self.offset_from(&tween.line.to, &tween.value));
    }

    #[inline(always)]
    fn value_in_segment(&self, tween: &SingleTween<V>, progress: f32) -> V {
        if !(0.0 < progress && progress < 1.0) {
            return if progress < 1.0 { &tween.line.from } else { &tween.line.to }.clone();
        }
        let [left, moved] = self.spring.response(progress * self.spring.settles);
        let of_kick = moved * self.spring.frequency * (1.0 / KICK);
        self.plus(&self.plus(&tween.line.to, &self.offset, left), &self.kick, of_kick)
    }

    fn set_target(&mut self, tween: &mut SingleTween<V>, target: V) -> bool {
        match tween.is_entered && target != tween.line.to {
            true => self.turn_to(tween, target, [0.0; 2]),
            false => tween.line.to = target,
        }
        true
    }

    fn rewind(&mut self, tween: &mut SingleTween<V>) {
        if let Some(start) = self.first_start.take() {
            tween.value = start;
            tween.segment.origin = 0;
            self.kick = self.zero.clone();
            self.enter(tween);
        }
    }
}

/// A spring whose target is another entity's value.
///
/// It takes that to have moved evenly through each step, so its gap does not depend on their size.
#[derive(Clone)]
pub(super) struct Follower<V> {
    springing: SpringTween<V>,
    leader: Entity,
    /// What is added to the leader's value.
    offset: V,
    /// Whether that turns with the leader's transform.
    is_local: bool,
    /// The length of its last move.
    seconds: f32,
    has_seen_leader: bool,
}

impl<V: Value> Follower<V> {
    pub fn new(springing: SpringTween<V>, leader: Entity, offset: V, is_local: bool) -> Self {
        Self { springing, leader, offset, is_local, seconds: 0.0, has_seen_leader: false }
    }
}

impl<V: Value> TweenKind<V> for Follower<V> {
    fn duration(&self, _: &SingleTween<V>) -> Time {
        Time::MAX
    }

    fn is_endless(&self) -> bool {
        true
    }

    fn leader(&self) -> Option<Entity> {
        Some(self.leader)
    }

    fn keeps_sight(&mut self, goes_on: bool) -> bool {
        self.has_seen_leader &= goes_on;
        self.has_seen_leader
    }

    /// It rests where it is until it has seen its leader.
    fn enter(&mut self, tween: &mut SingleTween<V>) {
        tween.line.to = tween.value.clone();
        self.springing.enter(tween);
    }

    fn value_in_segment(&self, tween: &SingleTween<V>, progress: f32) -> V {
        self.springing.value_in_segment(tween, progress)
    }

    fn write<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        place: Option<Place<'_, C, V>>,
        moved: Move,
        context: &mut Context,
    ) {
        self.seconds = Time::from_ticks((moved.to / 2 - moved.from / 2).max(0)).as_secs() as f32;
        // It cannot retrace its leader's way, so going back it stays where it is.
        if moved.to > 0 {
            tween.segment.origin -= (moved.from / 2 - moved.to / 2).max(0);
        }
        tween.write_segment(self, place, moved, context);
    }

    fn follow<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        property: Property<C, V>,
        leader: &C,
    ) -> bool {
        let mut offset = self.offset.clone();
        if let Some(place) =
            (leader as &dyn Any).downcast_ref::<Transform>().filter(|_| self.is_local)
            && let Some(offset) = (&mut offset as &mut dyn Any).downcast_mut()
        {
            *offset = quat::rotate(place.rotation, *offset);
        }
        let SpringTween { spring, ref zero, is_angle, .. } = self.springing;
        let value = property.get(leader).shifted(zero, &offset);
        let is_finite = value.eq(&value) && value.distance(&value).is_none_or(f32::is_finite);
        if !is_finite || self.seconds == 0.0 && self.has_seen_leader {
            return false;
        }
        let target = nearest(value, &tween.line.to, is_angle);
        self.has_seen_leader = true;
        let response = spring.response_to_ramp(self.seconds);
        let has_moved = target != tween.line.to;
        if has_moved {
            self.springing.turn_to(tween, target, response);
        }
        has_moved
    }

    fn set_target(&mut self, _: &mut SingleTween<V>, _: V) -> bool {
        false
    }

    fn rewind(&mut self, tween: &mut SingleTween<V>) {
        self.springing.rewind(tween);
        self.has_seen_leader = false;
    }
}
