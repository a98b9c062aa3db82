//! A position that moves at a speed and loses nothing to rounding.

use super::Time;

/// A speed in fixed point, with a unit that makes decimals and thirds exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed(pub i32);

impl Speed {
    pub const UNIT: i64 = 720_000;
    pub const NORMAL: Self = Self(Self::UNIT as i32);

    /// `None` for NaN and the infinities. Saturates near ±2,982.
    pub fn new(speed: f32) -> Option<Self> {
        let units = (f64::from(speed) * Self::UNIT as f64).round() as i32;
        speed.is_finite().then_some(Self(units.max(-i32::MAX)))
    }

    pub fn get(self) -> f32 {
        (f64::from(self.0) / Self::UNIT as f64) as f32
    }

    /// `span` at this speed. `remainder` carries the part of a tick left from call to call.
    #[inline]
    pub fn scale(self, span: Time, remainder: &mut u32) -> Time {
        if self == Self::NORMAL {
            return span;
        }
        // Split, so that no product overflows and no 128-bit division is needed.
        let whole = span.ticks().div_euclid(Self::UNIT).saturating_mul(self.0.into());
        let part = span.ticks().rem_euclid(Self::UNIT) * i64::from(self.0) + i64::from(*remainder);
        *remainder = part.rem_euclid(Self::UNIT) as u32;
        Time::from_ticks(whole.saturating_add(part.div_euclid(Self::UNIT)))
    }
}

/// A position that never wraps: loops are read from it, not applied to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Playhead {
    pub position: Time,
    pub speed: Speed,
    pub remainder: u32,
}

impl Playhead {
    pub const START: Self = Self { position: Time::ZERO, speed: Speed::NORMAL, remainder: 0 };

    #[inline(always)]
    pub fn advance(&mut self, span: Time) {
        self.position += self.speed.scale(span, &mut self.remainder);
    }

    /// The shortest span that takes it to `goal` or past it. `None` if it will never get there.
    pub fn span_to(&self, goal: Time) -> Option<Time> {
        let units = |time: Time| i128::from(time.ticks()) * i128::from(Speed::UNIT);
        let ahead = units(goal - self.position) - i128::from(self.remainder);
        // Positions round down, so going backwards it arrives on entering the goal's tick.
        let (ahead, speed) = match self.speed.0 {
            0 => return None,
            speed @ 1.. => (ahead, speed),
            speed => (-ahead - i128::from(Speed::UNIT - 1), -speed),
        };
        let span = u128::try_from(ahead).unwrap_or(0).div_ceil(speed as u128);
        Some(Time::from_ticks(span.try_into().unwrap_or(i64::MAX)))
    }

    pub fn seek(&mut self, position: Time) {
        (self.position, self.remainder) = (position, 0);
    }
}
