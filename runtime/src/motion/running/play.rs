//! Starting motions, and asking after them.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::clock::Clock;
use super::handle::{MotionHandle, MotionStatus};
use super::lone_kinds::{Curved, LoneKind, Straight, Timed};
use super::pool::{Pool, PoolKey, concrete};
use super::registry::Entry;
use super::sprung::Sprung;
use super::trees::{NamedEntities, RunningTree, Trees};
use super::tweens::{RunningTween, Tweens};
use super::{Motions, SharedState};
use crate::entity::Entity;
use crate::error::Error;
use crate::motions::curve::{Curve, Line, Shape};
use crate::motions::driven::Effects;
use crate::motions::lone::{Stretch, Timing};
use crate::motions::motion::{Form, refusal};
use crate::motions::node::Node;
use crate::motions::tween::{Binding, Length};
use crate::motions::{ClipPart, Motion, Tween, Value};
use crate::time::{Ease, NamedEase, Time};

const NO_ENTITY: &str = "the motion writes to a component, so it needs an entity: \
                         play it on one, or give that part one with `on`";

type Started = Result<MotionHandle, &'static str>;

/// What [`Animator::play`](crate::Animator::play) takes: a [`Tween`], a [`ClipPart`] or a [`Motion`], or a reference to one.
pub trait Playable: sealed::Start {}
impl<T: sealed::Start> Playable for T {}

mod sealed {
    use super::{Entity, Motions, Started};

    pub trait Start {
        fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started;
    }
}

impl<C: Send + Sync + 'static, V: Value> sealed::Start for Tween<C, V> {
    /// Inlined, the usual tween goes straight from its builder's arguments into its pool.
    #[inline(always)]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        let Self { binding, curve, length } = self;
        let line = curve.as_line(&curve.to, motions.state.default_ease).filter(|_| !curve.is_from);
        match (length?, line) {
            (Length::Time(duration), Some(line)) if duration > Time::ZERO => {
                let stretch = Stretch { length: duration.ticks(), ..Stretch::NONE };
                motions.start_lone(
                    entity,
                    binding,
                    stretch,
                    line,
                    Straight { finds_start: curve.from.is_none() },
                )
            }
            (length, _) => motions.start_curved(entity, binding, curve, length),
        }
    }
}

impl sealed::Start for Motion {
    #[inline]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        match self.0 {
            Form::Refused(problem) => Err(problem),
            Form::Lone(tween, timing) => tween.start(timing, motions, entity),
            Form::Tree(node) => motions.start_tree(node, entity),
        }
    }
}

impl sealed::Start for ClipPart {
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        Motion::from(self).start(motions, entity)
    }
}

impl<T: sealed::Start + Clone> sealed::Start for &T {
    #[inline]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        self.clone().start(motions, entity)
    }
}

/// What stands in for the line of a tween that has no stretch.
fn no_line<V: Value>(curve: &Curve<V>) -> Line<V> {
    Line { from: curve.to.clone(), to: curve.to.clone(), ease: NamedEase::Linear }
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
        if let Some(pool) = (pool as &dyn Any).downcast_ref::<Tweens<(), V, Straight>>() {
            return pool.value(index);
        }
        let mut value = None;
        pool.read(index, &mut value).map_or(value, RunningTree::value)
    }

    #[inline]
    pub(in crate::motions) fn start_timed<C: Send + Sync + 'static, V: Value>(
        &mut self,
        Tween { binding, mut curve, .. }: Tween<C, V>,
        timing: Timing,
        entity: Option<Entity>,
    ) -> Started {
        curve.ease.get_or_insert(self.state.default_ease);
        let line = no_line(&curve);
        self.start_lone(entity, binding, Stretch::NONE, line, Timed { curve, timing, state: None })
    }

    #[inline(never)]
    fn start_curved<C: Send + Sync + 'static, V: Value>(
        &mut self,
        entity: Option<Entity>,
        binding: Binding<C, V>,
        mut curve: Curve<V>,
        length: Length,
    ) -> Started {
        curve.ease.get_or_insert(self.state.default_ease);
        let line = no_line(&curve);
        let (Length::Time(settles), &Shape::Spring { spring, zero, leader }, None) =
            (length, &curve.shape, curve.relative)
        else {
            return self.start_lone(
                entity,
                binding,
                Stretch::NONE,
                line,
                Curved { curve, length, state: None },
            );
        };
        let leader = leader.map(|leader| (leader, curve.to));
        let kind = Sprung { spring, zero: zero(), offset: zero(), kick: zero(), leader };
        self.start_lone(
            entity,
            binding,
            Stretch { length: settles.ticks(), ..Stretch::NONE },
            line,
            kind,
        )
    }

    #[inline(always)]
    fn start_lone<C: Send + Sync + 'static, V: Value, K: LoneKind<V>>(
        &mut self,
        entity: Option<Entity>,
        binding: Binding<C, V>,
        stretch: Stretch,
        line: Line<V>,
        kind: K,
    ) -> Started {
        let (property, value) = match binding {
            Binding::Property(_) if entity.is_none() => return Err(NO_ENTITY),
            Binding::Property(property) => (Some(property), line.to.clone()),
            Binding::Unbound(first) => (None, first),
        };
        let number =
            self.pool(Tweens::<C, V, K>::key(property), || Tweens::<C, V, K>::new(property));
        let pool = concrete::<Tweens<C, V, K>>(&mut *self.pools[number].1);
        let effects = Effects::of_writing(TypeId::of::<C>());
        let (handle, clock) = self.state.enrol(Entry {
            entity,
            named: &[],
            follows: kind.leader().is_some(),
            effects,
            pool: number,
            index: pool.len(),
        });
        let property_index = property.map_or(0, |property| property.index);
        let has_value = property.is_none() && K::STARTS_AT_ONCE;
        pool.push(
            RunningTween {
                clock,
                stretch,
                line,
                value,
                property_index,
                has_value,
                is_entered: false,
            },
            kind,
        );
        Ok(handle)
    }

    fn start_tree(&mut self, node: Arc<Node>, entity: Option<Entity>) -> Started {
        if node.size.needs_entity && entity.is_none() {
            return Err(NO_ENTITY);
        }
        let mut named = node.named_entities();
        let is_named = entity.map(|entity| (entity, named.binary_search(&entity)));
        let is_aliased = node.size.needs_entity && matches!(is_named, Some((_, Ok(_))));
        if let Some((entity, Err(place))) = is_named.filter(|_| node.size.names_entities) {
            named.insert(place, entity);
        }
        let number = self.pool(Trees::key(), Trees::default);
        let pool = concrete::<Trees>(&mut *self.pools[number].1);
        let effects = node.size.effects;
        let (handle, clock) = self.state.enrol(Entry {
            entity,
            named: &named,
            follows: false,
            effects,
            pool: number,
            index: pool.len(),
        });
        let named: NamedEntities = node.size.names_entities.then(|| named.into());
        pool.push(clock, node, named, is_aliased, self.state.default_ease);
        Ok(handle)
    }

    /// The number of the pool with this key, which is made if there is none.
    #[inline(always)]
    fn pool<P: Pool>(&mut self, key: PoolKey, new: impl FnOnce() -> P) -> usize {
        self.pools.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.pools.push((key, Box::new(new())));
            self.pools.len() - 1
        })
    }

    #[inline]
    pub(super) fn find(&self, handle: MotionHandle) -> Option<(&dyn Pool, usize)> {
        let record = self.state.registry.get(handle)?;
        Some((&*self.pools[record.pool as usize].1, record.index as usize))
    }
}

impl SharedState {
    #[inline(always)]
    fn enrol(&mut self, entry: Entry<'_>) -> (MotionHandle, Clock) {
        let entity = entry.entity;
        let (handle, in_turn) = self.registry.add(entry);
        if in_turn {
            self.in_turn.push(handle);
        }
        (handle, Clock::new(entity, handle.slot, in_turn))
    }
}
