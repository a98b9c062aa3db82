//! The clock of a player that plays one clip, in half of the player's 32 bytes.

use crate::asset::Clip;
use crate::time::{Clock, Playhead, Speed, Time};

#[derive(Clone, Copy, Debug)]
pub(super) struct PackedClock {
    position: Time,
    speed: Speed,
    /// The remainder, then the flags below, then the passes.
    bits: u32,
}

const REMAINDER: u32 = (1 << 20) - 1;
const PING_PONG: u32 = 1 << 20;
const HELD: u32 = 1 << 21;
const FRESH: u32 = 1 << 22;
const PAUSED: u32 = 1 << 23;
const AS_BAKED: u32 = 1 << 24;
const PASSES_SHIFT: u32 = 25;
const ENDLESS: u32 = 127;

const _: () = assert!(Speed::UNIT <= REMAINDER as i64);

impl PackedClock {
    pub const STOPPED: Self = Self { position: Time::ZERO, speed: Speed::NORMAL, bits: 0 };

    /// Whether it has room for the passes of `clock`.
    #[inline]
    pub fn can_hold(clock: &Clock) -> bool {
        clock.passes < ENDLESS || clock.is_endless()
    }

    #[inline(always)]
    pub fn get(&self) -> Clock {
        let Self { position, speed, bits } = *self;
        Clock {
            playhead: Playhead { position, speed, remainder: bits & REMAINDER },
            passes: if bits >> PASSES_SHIFT == ENDLESS {
                Clock::ENDLESS
            } else {
                bits >> PASSES_SHIFT
            },
            ping_pong: bits & PING_PONG != 0,
            held: bits & HELD != 0,
            fresh: bits & FRESH != 0,
        }
    }

    /// It stays paused, or as baked, if it was.
    #[inline(always)]
    pub fn set(&mut self, clock: Clock) {
        let Clock {
            playhead: Playhead { position, speed, remainder },
            passes,
            ping_pong,
            held,
            fresh,
        } = clock;
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let flags = flag(ping_pong, PING_PONG) | flag(held, HELD) | flag(fresh, FRESH);
        let bits = remainder
            | flags
            | self.bits & (PAUSED | AS_BAKED)
            | passes.min(ENDLESS) << PASSES_SHIFT;
        *self = Self { position, speed, bits };
    }

    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        self.bits & PAUSED != 0
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.bits = if paused { self.bits | PAUSED } else { self.bits & !PAUSED };
    }

    /// Whether it loops or not because its clip was baked so.
    pub fn is_as_baked(&self) -> bool {
        self.bits & AS_BAKED != 0
    }

    pub fn set_as_baked(&mut self, is_as_baked: bool) {
        self.bits = if is_as_baked { self.bits | AS_BAKED } else { self.bits & !AS_BAKED };
    }

    /// Advances it if it is a loop under way with nothing special about it, and gives its position.
    #[inline(always)]
    pub fn advance_plain_loop(&mut self, span: Time) -> Option<Time> {
        if self.bits & !(REMAINDER | AS_BAKED) != ENDLESS << PASSES_SHIFT {
            return None;
        }
        if self.speed == Speed::NORMAL {
            self.position += span;
        } else {
            let mut remainder = self.bits & REMAINDER;
            self.position += self.speed.scale(span, &mut remainder);
            self.bits = self.bits & !REMAINDER | remainder;
        }
        Some(self.position)
    }
}

/// Whether a playback needs nothing that a mixer has.
pub(super) fn can_play_solo(clip: &Clip, clock: &Clock) -> bool {
    !clip.is_additive() && !clip.markers().has_windows && PackedClock::can_hold(clock)
}
