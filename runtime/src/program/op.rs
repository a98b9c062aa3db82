//! One step on the way from clips to a local pose.

use crate::asset::Moment;

/// Ops name clips, masks and modifiers by their numbers in lists that go with the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    /// Blends the `samples` that follow, and puts the blend onto the pose so far.
    Layer { mode: Mode, mask: Option<u32>, weight: f32, samples: u32 },
    /// Moves its layer's blend towards a clip by `share`. The first of a layer is taken whole.
    Sample { clip: u32, at: Moment, share: f32 },
    /// Adds what is left of an inertial transition: so much of the difference in a slot of the
    /// player's [`Inertia`](super::Inertia), and so many seconds of its rate.
    Inertia { slot: u32, shares: [f32; 2] },
    /// Runs a modifier of some kind, which works on `node` and perhaps on others. These come last.
    Modify { modifier: u32, kind: u8, node: u32 },
}

const _: () = assert!(size_of::<Op>() <= 32);

/// How a layer goes onto the pose below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It is the lowest and hides the rest pose, so nothing need be blended.
    Whole,
    Local,
    Model,
    Additive,
}
