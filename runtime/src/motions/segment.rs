//! A run of ticks in which a tween only plays on, so that a step needs no sweep.

/// Some ticks in which a tween plays on one way, or waits.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    /// The tick at which the tween's own time is zero.
    pub origin: i64,
    pub length: i64,
    pub mirrored: bool,
    pub waits: bool,
}

impl Segment {
    pub const NONE: Self = Self { origin: 0, length: 0, mirrored: false, waits: false };

    /// The tween's own ticks, if `tick` is inside and at neither end.
    #[inline(always)]
    pub fn local(&self, tick: i64) -> Option<i64> {
        Some(self.own(tick)).filter(|&local| 0 < local && local < self.length)
    }

    /// The same, unless the tween only waits there.
    #[inline]
    pub fn playing(&self, tick: i64) -> Option<i64> {
        self.local(tick).filter(|_| !self.waits)
    }

    /// The tween's own ticks, wherever `tick` is.
    #[inline(always)]
    pub fn own(&self, tick: i64) -> i64 {
        let local = tick.wrapping_sub(self.origin);
        if self.mirrored { local.wrapping_neg() } else { local }
    }

    /// The tween's progress, if `tick` is inside and at neither end.
    #[inline(always)]
    pub fn progress(&self, tick: i64) -> Option<f32> {
        Some(progress(self.local(tick)?, self.length))
    }
}

/// How far `tick` is through a tween of `length` ticks.
#[inline]
pub(crate) fn progress(tick: i64, length: i64) -> f32 {
    tick as f32 / length as f32
}
