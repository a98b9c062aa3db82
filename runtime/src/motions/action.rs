//! Leaves of a user's own making.

use std::any::type_name;

use super::convert::Takes;
use super::motion::Motion;
use super::property::Driven;
use super::segment::progress;
use super::tree::{Crossing, Leaf, Purpose, Sweep, SweepParams, end};
use crate::time::Time;

/// An action of your own, which [`action`] turns into a motion.
///
/// Its methods may run on any thread. To be reversed, repeated and scrubbed like any other motion,
/// [`update`](Self::update) must depend on its arguments alone.
///
/// ```
/// use animbake::motion::{Action, Visible, action};
///
/// struct Blink(u32);
///
/// impl Action for Blink {
///     type Target = Visible;
///     type Start = bool;
///
///     fn start(&self, visible: &Visible) -> bool {
///         visible.0
///     }
///
///     fn update(&self, visible: &mut Visible, was: &bool, progress: f32) {
///         visible.0 = *was ^ ((progress * self.0 as f32).fract() >= 0.5);
///     }
/// }
///
/// let hurt = action(Blink(5), animbake::secs(1.0));
/// ```
pub trait Action: Send + Sync + 'static {
    /// The component that it changes.
    type Target: Send + Sync + 'static;
    /// What it remembers of each target.
    type Start: Clone + Send + Sync + 'static;

    /// Called when the action is first entered.
    fn start(&self, target: &Self::Target) -> Self::Start;

    /// Puts the target in its state for `progress`, from 0 to 1. The end is never skipped.
    fn update(&self, target: &mut Self::Target, start: &Self::Start, progress: f32);
}

/// A motion that runs `action` for `duration`, which may be zero.
pub fn action<D, E>(action: impl Action, duration: D) -> Motion
where
    Time: Takes<D, E>,
{
    let duration = Time::take(duration);
    if duration < Time::ZERO {
        return Motion::refused("an action's duration is negative");
    }
    Motion::leaf(duration, Custom(action))
}

struct Custom<A>(A);

#[derive(Clone)]
struct ActionState<S> {
    start: S,
    /// That of its last update, and where the whole motion stood after that move.
    progress: f32,
    written_at: i64,
}

impl<A: Action> Leaf for Custom<A> {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing) {
        let Crossing { from, to, .. } = crossing;
        let progress = match duration {
            Time::ZERO => to as f32,
            _ if from != to && from.min(to) == end(duration) - 1 => return,
            _ => progress(to / 2, duration.ticks()),
        };
        let Some(target) = sweep.target.get() else {
            return sweep.note_missing(type_name::<A::Target>());
        };
        let SweepParams { purpose, goal, .. } = sweep.params;
        if purpose == Purpose::OverClips {
            let state = sweep.memory.get::<ActionState<A::Start>>(slot);
            if let Some(state) = state.filter(|state| state.written_at == goal) {
                self.0.update(target, &state.start, state.progress);
            }
            return;
        }
        let first = || ActionState { start: self.0.start(target), progress, written_at: 0 };
        let state = sweep.memory.slot(slot).get_or_insert_with(first);
        state.progress = progress;
        state.written_at = goal;
        self.0.update(target, &state.start, progress);
    }

    fn serves(&self, purpose: Purpose) -> bool {
        purpose == Purpose::OverClips
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        visit(Driven::anywhere_in::<A::Target>());
    }
}
