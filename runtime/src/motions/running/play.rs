//! Starting motions, and asking after them.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::curved_tween::Curved;
use super::handle::{MotionHandle, MotionStatus};
use super::motions::Motions;
use super::pool::Pool;
use super::registry::Entry;
use super::single_tween::{SingleTween, Straight, TweenKind};
use super::spring::{Follower, SpringTween};
use super::trees::Trees;
use super::tweens::Tweens;
use crate::entity::Entity;
use crate::error::Error;
use crate::motions::property::{Effects, Value};
use crate::motions::segment::Segment;
use crate::motions::tree::{Node, Playing, Totals};
use crate::motions::tween::{Binding, Curve, Line, Shape, Space, Timing, Tween};
use crate::time::{Ease, NamedEase, Time};

const NO_ENTITY: &str = "the motion writes to a component, so it needs an entity: \
                         play it on one, or give that part one with `on`";

pub(crate) type Started = Result<MotionHandle, &'static str>;

/// What [`Animator::play`](crate::Animator::play) takes: a [`Tween`], a [`ClipPart`](crate::motion::ClipPart)
/// or a [`Motion`](crate::motion::Motion), or a reference to one.
pub trait Playable: Start {}
impl<T: Start> Playable for T {}

/// No user can name it, which seals [`Playable`].
pub trait Start {
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started;
}

impl<C: Send + Sync + 'static, V: Value> Start for Tween<C, V> {
    /// Inlined, the usual tween goes straight from its builder's arguments into its pool.
    #[inline(always)]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        let duration = self.duration?.unwrap_or(Time::MAX);
        let is_plain = duration > Time::ZERO && self.speed.is_none() && !self.curve.is_from;
        match self.curve.as_line(&self.curve.to, motions.state.default_ease).filter(|_| is_plain) {
            Some(line) => {
                let kind = Straight { finds_start: self.curve.from.is_none(), first_start: None };
                motions.start_single(entity, self.binding, Effects::default(), duration, line, kind)
            }
            None => motions.start_spring_or_curved(self, duration, entity),
        }
    }
}

impl<T: Start + Clone> Start for &T {
    #[inline]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        self.clone().start(motions, entity)
    }
}

#[cold]
pub(crate) fn refusal(problem: &str) -> Error {
    Error::Invalid(problem.to_owned())
}

/// What stands in for a line until a tween has found its start.
fn resting_at<V: Value>(value: &V) -> Line<V> {
    Line { from: value.clone(), to: value.clone(), ease: NamedEase::Linear }
}

impl Motions {
    #[inline(always)]
    pub(crate) fn play(
        &mut self,
        entity: Option<Entity>,
        motion: impl Playable,
    ) -> Result<MotionHandle, Error> {
        motion.start(self, entity).map_err(refusal)
    }

    pub(crate) fn set_default_ease(&mut self, ease: Ease) {
        self.state.default_ease = ease;
    }

    pub(crate) fn status(&self, handle: MotionHandle) -> Option<MotionStatus> {
        let (pool, index) = self.find(handle)?;
        Some(pool.clock(index).status(pool.duration(index)))
    }

    #[inline]
    pub(crate) fn value<V: Value>(&self, handle: MotionHandle) -> Option<V> {
        let (pool, index) = self.find(handle)?;
        // Most values that are read are those of straight unbound tweens, and this way is inlined.
        if let Some(pool) = (pool as &dyn Any).downcast_ref::<Tweens<(), V, Straight<V>>>() {
            return pool.value(index);
        }
        let mut value = None;
        pool.read(index, &mut value);
        value.or_else(|| Trees::get(pool, index)?.value())
    }

    #[inline(never)]
    fn start_spring_or_curved<C: Send + Sync + 'static, V: Value>(
        &mut self,
        tween: Tween<C, V>,
        duration: Time,
        entity: Option<Entity>,
    ) -> Started {
        let Curve { shape: Shape::Spring { spring, zero, leader, space }, relative: None, .. } =
            tween.curve
        else {
            return self.start_curved(tween, Timing::once(duration), entity);
        };
        let Tween { binding, curve: Curve { to, .. }, .. } = tween;
        let line = resting_at(&to);
        let follows_angle = leader.is_some()
            && matches!(binding, Binding::Property(property) if property.is_angle());
        let kind = SpringTween::new(spring, zero(), space == Space::Angle || follows_angle);
        let Some(leader) = leader else {
            return self.start_single(entity, binding, Effects::default(), duration, line, kind);
        };
        let kind = Follower::new(kind, leader, to, space == Space::Leader);
        self.start_single(entity, binding, Effects::FOLLOWS, duration, line, kind)
    }

    #[inline]
    pub(crate) fn start_curved<C: Send + Sync + 'static, V: Value>(
        &mut self,
        Tween { binding, mut curve, speed, .. }: Tween<C, V>,
        timing: Timing,
        entity: Option<Entity>,
    ) -> Started {
        curve.ease.get_or_insert(self.state.default_ease);
        let effects = curve.effects().and(Effects::ROUND_TRIP.when(timing.returns()));
        let line = resting_at(&curve.to);
        let kind = Curved::new(curve, timing, speed);
        self.start_single(entity, binding, effects, Time::ZERO, line, kind)
    }

    /// It plays `line` in a first segment of this `length`.
    #[inline(always)]
    fn start_single<C: Send + Sync + 'static, V: Value, K: TweenKind<V>>(
        &mut self,
        entity: Option<Entity>,
        binding: Binding<C, V>,
        effects: Effects,
        length: Time,
        line: Line<V>,
        kind: K,
    ) -> Started {
        let (property, value) = match binding {
            Binding::Property(_) if entity.is_none() => return Err(NO_ENTITY),
            Binding::Property(property) => (Some(property), line.to.clone()),
            Binding::Unbound(first) => (None, first),
        };
        let (pool, number) =
            self.pools.with_key(Tweens::<C, V, K>::key(property), || Tweens::new(property));
        let effects = effects.and(Effects::of_writing(TypeId::of::<C>()));
        let entry = Entry { entity, named: &[], effects, pool: number, index: pool.len() };
        let (handle, clock) = self.state.register(entry);
        let tween = SingleTween {
            clock,
            segment: Segment { length: length.ticks(), ..Segment::NONE },
            line,
            value,
            property_index: property.map_or(0, |property| property.index),
            has_value: property.is_none() && kind.starts_at_once(),
            is_entered: false,
            is_line: true,
        };
        pool.push(tween, kind);
        Ok(handle)
    }

    pub(crate) fn start_tree(&mut self, node: Arc<Node>, entity: Option<Entity>) -> Started {
        let Totals { effects, needs_entity, .. } = node.totals;
        if needs_entity && entity.is_none() {
            return Err(NO_ENTITY);
        }
        let mut named = node.named_entities();
        let is_named = entity.map(|entity| (entity, named.binary_search(&entity)));
        let is_aliased = needs_entity && matches!(is_named, Some((_, Ok(_))));
        if let Some((entity, Err(place))) = is_named.filter(|_| !named.is_empty()) {
            named.insert(place, entity);
        }
        let (pool, number) = self.pools.with_key(Trees::key(), Trees::default);
        let entry = Entry { entity, named: &named, effects, pool: number, index: pool.len() };
        let (handle, clock) = self.state.register(entry);
        let named = (!named.is_empty()).then(|| named.into());
        pool.push(clock, named, Playing::new(node, is_aliased, self.state.default_ease));
        Ok(handle)
    }
}
