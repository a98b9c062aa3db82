//! How far one move of a clock takes a clip's root.

use crate::asset::{Clip, ExactRootDelta};
use crate::time::{Clock, Length, Move};

/// The root motion of a move over `clip`.
pub(super) fn of_clip(clip: &Clip, clock: &Clock, moved: Move) -> ExactRootDelta {
    of_move(clock, clip.length(), moved, |ticks| clip.root_motion_at(ticks))
}

/// The root motion of `moved`, where `since_start` gives that from the start of a pass.
pub(crate) fn of_move(
    clock: &Clock,
    length: Length,
    moved: Move,
    since_start: impl Fn(i64) -> ExactRootDelta,
) -> ExactRootDelta {
    let [(first, from), (last, to)] = [moved.from, moved.to].map(|at| clock.fold(at, length));
    let mut delta = since_start(from).inverse();
    // There and back comes to nothing.
    if first != last && !clock.ping_pong {
        delta = delta.then(since_start(length.time.ticks()).repeated(last - first));
    }
    delta.then(since_start(to))
}
