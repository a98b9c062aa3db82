//! Running motions, bound to entities.

use hecs::World;

use super::{Animator, Event, workers::Workers};
use crate::Time;

/// What the crate's root exports from here.
pub(super) mod public {
    /// Something that happened to a motion.
    #[derive(Clone, Debug, PartialEq)]
    pub struct MotionEvent;
}

#[derive(Default)]
pub(super) struct Motions;

#[derive(Default)]
pub(super) struct MotionsSnapshot;

impl Motions {
    /// Advances what a plain step advances, writes its targets and appends its events.
    pub fn step(&mut self, _: &mut World, _: Time, _: &Workers, _: &mut Vec<Event>) {}

    /// Runs the callbacks that this step's events call for.
    pub fn call_back(_: &mut Animator, _: &mut World, _: &[Event]) {}

    pub fn capture(&self, _: &mut World, _: &mut MotionsSnapshot) {}

    pub fn restore(&mut self, _: &mut World, _: &MotionsSnapshot) {}
}
