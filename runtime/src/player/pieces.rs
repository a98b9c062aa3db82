//! Cuts what changes smoothly into pieces of a fixed length, so that the size of a step does not matter.

use crate::time::Time;

const PIECE: Time = Time::hz(120);
/// A longer change has longer pieces, which bounds the work of a step.
const MOST_PIECES: i64 = 512;

/// The piece that is under way in a change of `duration` that has run for `elapsed`.
pub(super) struct Piece {
    /// From the start of the change.
    pub middle: Time,
    /// How much longer it lasts.
    pub left: Time,
}

impl Piece {
    pub fn at(duration: Time, elapsed: Time) -> Self {
        let length = PIECE.ticks().max(duration.ticks() / MOST_PIECES);
        let start = elapsed.ticks() - elapsed.ticks().rem_euclid(length);
        let end = (start + length).min(duration.ticks()).max(elapsed.ticks() + 1);
        Self {
            middle: Time::from_ticks(start.midpoint(end)),
            left: Time::from_ticks(end) - elapsed,
        }
    }
}
