//! Instant actions, and the ways to make one motion out of others.

use std::sync::Arc;

use super::convert::Takes;
use super::motion::Motion;
use super::property::{Effects, Property, Value, Visible};
use super::tree::{Cue, Group, Kind, LoopMode, Node, Passes, Reverse, Signal, TimeWarp, Totals};
use super::tween::{Tween, tween};
use crate::entity::Entity;
use crate::time::{Ease, Repeat, Time};

/// Plays tweens and motions one after another.
#[doc(hidden)]
#[macro_export]
macro_rules! __sequence {
    ($($part:expr),* $(,)?) => {
        $crate::motion::Motion::sequence::<$crate::motion::Motion>([$($part.into()),*])
    };
}

/// Plays tweens and motions at once, until the longest ends.
#[doc(hidden)]
#[macro_export]
macro_rules! __together {
    ($($part:expr),* $(,)?) => {
        $crate::motion::Motion::together::<$crate::motion::Motion>([$($part.into()),*])
    };
}

/// Does nothing for `time`.
pub fn wait<D, E>(time: D) -> Motion
where
    Time: Takes<D, E>,
{
    let time = Time::take(time);
    if time < Time::ZERO {
        return Motion::refused("a wait is negative");
    }
    Motion::new(Group::wait(time))
}

/// Starts each of `parts` `gap` after the one before it started.
pub fn stagger<M: Into<Motion>, D, E>(gap: D, parts: impl IntoIterator<Item = M>) -> Motion
where
    Time: Takes<D, E>,
{
    let gap = Time::take(gap);
    Motion::group((0..).zip(parts).map(|(index, part)| (gap * index, part.into())))
}

/// Sets `property` at once. Going back over it puts the old value back.
pub fn set<C: Send + Sync + 'static, V, T, E>(property: Property<C, V>, value: T) -> Motion
where
    V: Value + Takes<T, E>,
{
    tween(property).to(value, Time::ZERO).into()
}

/// Sets the [`Visible`] component.
pub fn show() -> Motion {
    set(crate::__field!(Visible, 0), true)
}

/// Clears the [`Visible`] component.
pub fn hide() -> Motion {
    set(crate::__field!(Visible, 0), false)
}

/// Reports `name` whenever it is played over, in either direction. Seeking does not report it.
pub fn marker(name: impl Into<Arc<str>>) -> Motion {
    Motion::signal(Signal::Marker(name.into()))
}

impl Motion {
    /// An instant at which `callback` comes due.
    pub(crate) fn cue(callback: Cue) -> Self {
        Self::signal(Signal::Cue(callback))
    }

    fn signal(signal: Signal) -> Self {
        Self::new(Node::build(Kind::Signal(signal), Time::ZERO, Totals::default()))
    }

    fn group(parts: impl IntoIterator<Item = (Time, Self)>) -> Self {
        Self::new(Group::build(parts.into_iter().map(|(start, part)| (start, part.into_node()))))
    }

    /// Plays `parts` one after another. [`sequence!`](crate::motion::sequence) takes parts of mixed types.
    ///
    /// A part after an endless one is refused.
    pub fn sequence<M: Into<Self>>(parts: impl IntoIterator<Item = M>) -> Self {
        let mut next = Time::ZERO;
        Self::group(parts.into_iter().map(Into::into).map(|part: Self| {
            let start = next;
            next += part.length().unwrap_or_default();
            (start, part)
        }))
    }

    /// Plays `parts` at once. [`together!`](crate::motion::together) takes parts of mixed types.
    pub fn together<M: Into<Self>>(parts: impl IntoIterator<Item = M>) -> Self {
        stagger(Time::ZERO, parts)
    }

    /// Also plays `part`, starting `at` that time into this motion.
    pub fn insert<D, E>(self, at: D, part: impl Into<Self>) -> Self
    where
        Time: Takes<D, E>,
    {
        Self::group([(Time::ZERO, self), (Time::take(at), part.into())])
    }

    /// Waits for `time` first.
    #[inline]
    pub fn delay<D, E>(self, time: D) -> Self
    where
        Time: Takes<D, E>,
    {
        let time = Time::take(time);
        self.retimed(|timing| timing.delayed(time), |inner| Group::build([(time, Ok(inner))]))
    }

    /// Plays so many passes, each from the same start.
    ///
    /// Repeating an endless motion is refused, and so is repeating an instant one for ever.
    pub fn repeat(self, passes: impl Into<Repeat>) -> Self {
        self.repeated(passes.into(), LoopMode::Restart)
    }

    /// Plays so many passes, every other one backwards.
    pub fn repeat_yoyo(self, passes: impl Into<Repeat>) -> Self {
        self.repeated(passes.into(), LoopMode::Yoyo)
    }

    /// Plays so many passes, each making the first one's change from where the last one ended.
    pub fn repeat_incremental(self, passes: impl Into<Repeat>) -> Self {
        self.repeated(passes.into(), LoopMode::Incremental)
    }

    #[inline]
    fn repeated(self, repeat: Repeat, mode: LoopMode) -> Self {
        self.retimed(
            |timing| timing.repeated(repeat, mode),
            |inner| Passes::build(inner, repeat, mode),
        )
    }

    /// Drives `entity`, whichever the whole is played on. Despawning it cancels the whole.
    pub fn on<T, E>(self, entity: T) -> Self
    where
        Entity: Takes<T, E>,
    {
        let entity = Entity::take(entity);
        self.and_then(|inner| {
            let Node { duration, totals, .. } = *inner;
            let is_aliased = totals.is_aliased
                || totals.needs_entity && inner.named_entities().contains(&entity);
            let effects = totals.effects.and(Effects::NAMES_ENTITIES);
            let totals = Totals { effects, needs_entity: false, is_aliased, ..totals };
            Node::build(Kind::On(entity, inner), duration, totals)
        })
    }

    /// Plays there and back, once.
    pub fn yoyo(self) -> Self {
        self.repeat_yoyo(2)
    }

    /// Plays `factor` times as fast. The factor must be above zero.
    pub fn speed(self, factor: f32) -> Self {
        self.and_then(|inner| TimeWarp::speed(inner, factor))
    }

    /// Eases time itself. Time stops at the ends, so only [`Tween::ease`]
    /// overshoots.
    ///
    /// Where the ease doubles back, a marker is still reported once.
    pub fn ease<T, E>(self, ease: T) -> Self
    where
        Ease: Takes<T, E>,
    {
        let ease = Ease::take(ease);
        self.and_then(|inner| TimeWarp::ease(inner, ease))
    }

    /// Plays from the end to the start.
    ///
    /// A tween `to` a value comes from that value to the one it finds, and a relative tween makes
    /// the opposite change.
    pub fn reverse(self) -> Self {
        self.and_then(Reverse::build)
    }
}

/// Gives tweens the methods of [`Motion`] that they do not have a version of.
macro_rules! as_motion {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        impl<C: Send + Sync + 'static, V: Value> Tween<C, V> {$(
            #[doc = concat!("See [`Motion::", stringify!($name), "`].")]
            #[inline]
            pub fn $name(self, $($argument: $type),*) -> Motion {
                Motion::from(self).$name($($argument),*)
            }
        )*}
    };
}

as_motion! {
    repeat(passes: impl Into<Repeat>);
    repeat_yoyo(passes: impl Into<Repeat>);
    repeat_incremental(passes: impl Into<Repeat>);
    yoyo();
    speed(factor: f32);
    reverse();
}

impl<C: Send + Sync + 'static, V: Value> Tween<C, V> {
    /// See [`Motion::delay`].
    #[inline]
    pub fn delay<D, E>(self, time: D) -> Motion
    where
        Time: Takes<D, E>,
    {
        Motion::from(self).delay(time)
    }

    /// See [`Motion::on`].
    pub fn on<T, E>(self, entity: T) -> Motion
    where
        Entity: Takes<T, E>,
    {
        Motion::from(self).on(entity)
    }
}
