//! A tween that plays alone, with no tree round it.

use crate::motion::Value;
use crate::motion::curve::{Curve, Shape, State, line, progress};
use crate::motion::property::Place;
use crate::motion::sweep::{Crossing, How};
use crate::motion::tween::Length;
use crate::{Ease, Time};

/// Each kind writes exactly what a tree of that one tween would.
pub(super) trait Lone<V>: Clone + Send + Sync + 'static {
    /// About what one step of one takes.
    const NANOSECONDS: usize;

    /// Itself, if it is of the kind whose step can be taken apart.
    fn straight(&self) -> Option<&Straight<V>> {
        None
    }

    /// [`Time::MAX`] until a speed has been turned into a time.
    fn duration(&self) -> Time;

    /// Learns what it needs from the value that it finds, before it first writes.
    fn enter(&mut self, found: V);

    /// Writes the value for a move between two positions, and returns it.
    fn write<C>(&mut self, place: Place<'_, C, V>, from: i64, to: i64) -> Option<V>;
}

/// Most tweens go straight to their end with a named ease, and need to carry nothing else.
#[derive(Clone)]
pub(super) struct Straight<V> {
    duration: Time,
    ease: fn(f32) -> f32,
    from: V,
    to: V,
    finds_start: bool,
}

impl<V: Value> Straight<V> {
    #[inline]
    pub fn of(curve: &Curve<V>, length: Length) -> Option<Self> {
        let (Shape::Line, None, Length::Time(duration)) = (&curve.shape, curve.relative, length)
        else {
            return None;
        };
        let ease = curve.ease?.named().filter(|_| duration > Time::ZERO)?;
        let from = curve.from.as_ref().unwrap_or(&curve.to).clone();
        Some(Self { duration, ease, from, to: curve.to.clone(), finds_start: curve.from.is_none() })
    }

    #[inline(always)]
    pub fn progress(&self, position: i64) -> f32 {
        progress(position >> 1, self.duration.ticks())
    }

    #[inline(always)]
    pub fn ease(&self, progress: f32) -> f32 {
        if 0.0 < progress && progress < 1.0 { (self.ease)(progress) } else { progress }
    }

    #[inline(always)]
    pub fn at(&self, amount: f32) -> V {
        line(&self.from, &self.to, amount)
    }
}

impl<V: Value> Lone<V> for Straight<V> {
    const NANOSECONDS: usize = 8;

    #[inline(always)]
    fn straight(&self) -> Option<&Self> {
        Some(self)
    }

    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    fn enter(&mut self, found: V) {
        if self.finds_start {
            self.from = found;
        }
    }

    #[inline(always)]
    fn write<C>(&mut self, mut place: Place<'_, C, V>, _: i64, to: i64) -> Option<V> {
        let value = self.at(self.ease(self.progress(to)));
        place.set(value.clone());
        Some(value)
    }
}

/// Any other tween.
#[derive(Clone)]
pub(super) struct Curved<V> {
    pub curve: Curve<V>,
    pub length: Length,
    pub state: Option<State<V>>,
}

impl<V: Value> Lone<V> for Curved<V> {
    const NANOSECONDS: usize = 30;

    #[inline]
    fn duration(&self) -> Time {
        if let Length::Time(duration) = self.length { duration } else { Time::MAX }
    }

    fn enter(&mut self, found: V) {
        self.length = Length::Time(self.length.over(|| found.distance(&self.curve.to)));
        self.state = Some(State::new(found));
    }

    #[inline]
    fn write<C>(&mut self, place: Place<'_, C, V>, from: i64, to: i64) -> Option<V> {
        let duration = self.duration();
        if from != to || duration > Time::ZERO {
            let how = How { keep_start: to == 0, ..How::default() };
            self.curve.write(
                &mut self.state,
                place,
                duration,
                Ease::Linear,
                Crossing { from, to, how },
            );
        }
        self.state.as_ref().map(|state| state.written.clone())
    }
}
