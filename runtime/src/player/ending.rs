//! Tells a clip that has only just ended from one that has been standing on its last frame.
//!
//! A game hears of the end after the step, and the fade that it then starts should still take over the clip's speed.
//! A clock at its end has no use for its remainder, so that counts the time since, and a player grows no larger.

use crate::time::{Clock, Length, Move, Speed, Time};

const TICKS_PER_COUNT: i64 = 128;
/// A little over a step of the slowest game.
const JUST: Time = Time::hz(9);

/// Advances the clock of what a layer is playing.
#[inline(always)]
pub(super) fn advance(clock: &mut Clock, span: Time, length: Length) -> Option<Move> {
    let before = clock.playhead;
    let moved = clock.advance(span, length)?;
    if clock.is_finished(length) {
        let count = match moved.finished {
            true => (span - before.span_to(moved.to).unwrap_or(span)).ticks() / TICKS_PER_COUNT,
            false => span.ticks() / TICKS_PER_COUNT + i64::from(before.remainder),
        };
        clock.playhead.remainder = count.clamp(0, Speed::UNIT - 1) as u32;
    }
    Some(moved)
}

pub(super) fn has_just_ended(clock: &Clock, length: Length) -> bool {
    let since = i64::from(clock.playhead.remainder) * TICKS_PER_COUNT;
    clock.is_finished(length) && !clock.fresh && since < JUST.ticks()
}
