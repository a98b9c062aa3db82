//! Building a tween.

use std::fmt;
use std::time::Duration;

use super::curve::{Curve, Shape};
use crate::motions::convert::Takes;
use crate::motions::property::{AsValue, Property, Value};
use crate::time::{Ease, Time, secs};

/// Begins a tween of `property`.
pub fn tween<C, V: Value>(property: Property<C, V>) -> TweenBuilder<C, V> {
    TweenBuilder { binding: Binding::Property(property) }
}

/// Begins a tween from `start` that writes to no component. Its value is read by handle.
pub fn tween_value<T: AsValue<E>, E>(start: T) -> TweenBuilder<(), T::Value> {
    TweenBuilder { binding: Binding::Unbound(start.to_value()) }
}

/// A tween that does not yet know where it goes.
#[must_use]
pub struct TweenBuilder<C, V> {
    binding: Binding<C, V>,
}

/// Moves one value of type `V`, in a component of type `C`, over time.
///
/// It is a plain value: building one and playing it alone allocate nothing, even if it is delayed or
/// repeated. It converts into a [`Motion`](crate::motion::Motion), as it does then and when it is grouped.
///
/// ```
/// use animbake::motion::{TRANSLATION, tween};
/// use animbake::{Ease, secs};
///
/// let slide = tween(TRANSLATION).to([4.0, 0.0, 0.0], secs(0.5)).ease(Ease::OutCubic);
/// ```
#[must_use = "a tween does nothing until it is played"]
pub struct Tween<C, V> {
    pub(crate) binding: Binding<C, V>,
    pub(crate) curve: Curve<V>,
    /// Or why it cannot be played. A tween at a speed has none until its start is known.
    pub(crate) duration: Result<Option<Time>, &'static str>,
    pub(crate) speed: Option<f32>,
}

pub(crate) enum Binding<C, V> {
    Property(Property<C, V>),
    /// With the first value.
    Unbound(V),
}

/// How long a tween takes: a [`Time`], a `Duration`, or a speed from [`per_second`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace(Length);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Length {
    Time(Time),
    Speed(f32),
}

/// As long as it takes at `speed`: in units, radians or characters a second.
///
/// A tween `to` a value then has no duration until it starts, so it can only be played alone.
pub fn per_second(speed: f32) -> Pace {
    Pace(Length::Speed(speed))
}

impl From<Time> for Pace {
    #[inline]
    fn from(duration: Time) -> Self {
        Self(Length::Time(duration))
    }
}

impl From<Duration> for Pace {
    fn from(duration: Duration) -> Self {
        Time::from(duration).into()
    }
}

/// The time that `distance` takes.
pub(crate) fn time_at_speed(distance: Option<f32>, speed: f32) -> Time {
    secs(f64::from(distance.unwrap_or(0.0)) / f64::from(speed))
}

impl<C, V: Value> TweenBuilder<C, V> {
    /// To `end`, from the value found when the tween is first entered.
    #[inline]
    pub fn to<T, E>(self, end: T, pace: impl Into<Pace>) -> Tween<C, V>
    where
        V: Takes<T, E>,
    {
        let end = V::take(end);
        let start = match &self.binding {
            Binding::Property(_) => None,
            Binding::Unbound(start) => Some(start.clone()),
        };
        self.build(start, end, Shape::Line, pace.into(), V::distance)
    }

    /// From `start` to `end`.
    #[inline]
    pub fn from_to<S, SE, T, TE>(self, start: S, end: T, pace: impl Into<Pace>) -> Tween<C, V>
    where
        V: Takes<S, SE>,
        V: Takes<T, TE>,
    {
        self.build(Some(V::take(start)), V::take(end), Shape::Line, pace.into(), V::distance)
    }

    /// From `start` to the value that it finds as the whole motion starts.
    ///
    /// It shows `start` from that first step on, during any delay: for a menu's items that fly in one by one.
    pub fn from<T, E>(self, start: T, pace: impl Into<Pace>) -> Tween<C, V>
    where
        V: Takes<T, E>,
    {
        let mut tween = self.to(start, pace);
        tween.curve.is_from = true;
        tween
    }

    /// Adds `change`. Relative tweens on one property add up.
    pub fn by<T, E>(self, change: T, pace: impl Into<Pace>) -> Tween<C, V>
    where
        V: Default,
        V: Takes<T, E>,
    {
        let change = V::take(change);
        self.build(Some(V::default()), change, Shape::Line, pace.into(), V::distance).relative()
    }

    #[inline]
    pub(crate) fn build(
        self,
        from: Option<V>,
        to: V,
        shape: Shape<V>,
        Pace(length): Pace,
        distance: impl Fn(&V, &V) -> Option<f32>,
    ) -> Tween<C, V> {
        let is_nan = |value: &V| value.ne(value);
        let duration = match (length, &from) {
            _ if is_nan(&to) || from.as_ref().is_some_and(is_nan) => Err("a tween's value is NaN"),
            (Length::Time(time), _) if time < Time::ZERO => Err("a tween's duration is negative"),
            (Length::Time(time), _) => Ok(Some(time)),
            (Length::Speed(speed), _) if speed.is_nan() || speed <= 0.0 => {
                Err("a tween's speed must be above zero")
            }
            (Length::Speed(_), _) if distance(&to, &to).is_none() => {
                Err("this value has no `distance`, so it has no speed; give the tween a duration")
            }
            (Length::Speed(speed), from) => {
                Ok(from.as_ref().map(|from| time_at_speed(distance(from, &to), speed)))
            }
        };
        let speed = if let Length::Speed(speed) = length { Some(speed) } else { None };
        let curve = Curve { from, to, shape, relative: None, ease: None, is_from: false };
        Tween { binding: self.binding, curve, duration, speed }
    }
}

impl<C, V: Value> Tween<C, V> {
    /// Uses `ease` in place of the default one. It may overshoot the ends.
    #[inline]
    pub fn ease<T, E>(mut self, ease: T) -> Self
    where
        Ease: Takes<T, E>,
    {
        self.curve.ease = Some(Ease::take(ease));
        self
    }

    /// Makes the same change from wherever the value is. A tween `to` a value adds that value.
    pub fn relative(mut self) -> Self
    where
        V: Default,
    {
        let Curve { from, to, relative, .. } = &mut self.curve;
        relative.get_or_insert(V::shifted);
        let from = from.get_or_insert_default();
        if let (Ok(None), Some(speed)) = (self.duration, self.speed) {
            self.duration = Ok(Some(time_at_speed(from.distance(to), speed)));
        }
        let adds = to.shifted(from, from) == *to;
        let is_from = self.curve.is_from;
        self.require(adds, "this value has no `shifted`, so its tweens cannot be relative")
            .require(!is_from, "a tween `from` a value cannot be relative; use `by`, reversed")
    }

    pub(crate) fn is_bound(&self) -> bool {
        matches!(self.binding, Binding::Property(_))
    }

    pub(crate) fn require(mut self, holds: bool, otherwise: &'static str) -> Self {
        if !holds {
            self.duration = self.duration.and(Err(otherwise));
        }
        self
    }
}

impl<C, V: Clone> Clone for Tween<C, V> {
    #[inline(always)]
    fn clone(&self) -> Self {
        let binding = match &self.binding {
            Binding::Property(property) => Binding::Property(*property),
            Binding::Unbound(first) => Binding::Unbound(first.clone()),
        };
        Self { binding, curve: self.curve.clone(), duration: self.duration, speed: self.speed }
    }
}

impl<C, V: fmt::Debug> fmt::Debug for Tween<C, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tween")
            .field("from", &self.curve.from)
            .field("to", &self.curve.to)
            .field("duration", &self.duration)
            .finish_non_exhaustive()
    }
}
