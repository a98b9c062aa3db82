//! One step on the way from clips to a local pose.

use crate::asset::Moment;

/// Ops name clips, masks and modifiers by their numbers in lists that go with the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    /// Blends the `samples` that follow, and puts the blend onto the pose so far.
    Layer { mode: Mode, mask: Option<u32>, weight: f32, samples: u32 },
    /// Moves its layer's blend towards a clip by `share`. The first of a layer is taken whole.
    Sample { clip: u32, at: Moment, share: f32 },
    /// Adds what is left of the offset in a slot of the player's [`Inertia`](super::Inertia).
    Inertia { slot: u32, shares: Shares },
    /// Runs a modifier of some kind, which works on `node` and perhaps on others. These come last.
    Modify { modifier: u32, kind: u8, node: u32 },
}

/// How an inertial transition stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shares {
    /// How long its offset has been dying away.
    pub seconds: f32,
    /// The weight of the offsets of nodes, each of which also dies away at its own pace.
    pub nodes: f32,
    /// The weight of those of morph weights and named tracks.
    pub floats: f32,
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
