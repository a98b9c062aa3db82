//! What inertial transitions add to a pose, and the requests to measure that.

use std::ops::Range;

use super::programs::Programs;
use crate::asset::{Block, BlockSet, Layout};
use crate::math::{Real, vec3};
use crate::pose::Locals;
use crate::time::Time;

/// One player's offsets. Starting a transition only leaves a request here, since deciding reads no
/// pose. Whoever next computes the player serves the requests, in order.
#[derive(Debug, Default)]
pub(crate) struct Inertia {
    /// One for each slot.
    pub offsets: Vec<PoseOffset>,
    pub requests: Vec<Request>,
    /// Those that the requests name. They may add the offsets as earlier requests left them.
    pub programs: Programs,
    /// The pose of [`OldPose::Given`].
    pub given: Locals,
}

/// Asks for the offset in `slot` to lead from the new pose to the old.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub slot: usize,
    pub old: OldPose,
    /// Its programs, for now and for a moment later.
    pub new: [Range<usize>; 2],
    /// One over the transition's length in seconds.
    pub pace: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum OldPose {
    /// Its programs, for now and for a moment later.
    Ahead([Range<usize>; 2]),
    /// Its programs: for now, with the transition's own layer a moment before, and with all else a moment later.
    /// The new pose sees those other layers in the same way, so they leave no offset.
    Behind([Range<usize>; 3]),
    /// The game gave it, and it stands still.
    Given,
}

/// What turns one local pose into another, as it dies away.
///
/// After `t` seconds it is `(1 - pace * t)² * (start + slope * t)`: the cubic that starts at the difference
/// with its speed, and comes to rest at zero. Each quad of a node has its own pace. Its fourth cell has a
/// start of 1 and a slope of `-pace`, so the one sum gives both factors. Floats have the transition's pace.
///
/// A turn is held as its axis times the tangent of a quarter of its angle. That can be scaled and added
/// like a vector, has no trouble at half a turn, and gives a quaternion with no root or division.
#[derive(Debug, Default)]
pub(crate) struct PoseOffset {
    /// The start and the slope. Only those of `moved` count.
    pub blocks: Vec<[Block; 2]>,
    pub moved: BlockSet,
}

impl PoseOffset {
    /// A larger offset could overflow a matrix.
    pub const LARGEST: f32 = 1e7;

    /// The start and the slope for a node's `difference`, which is changing at `rate` a second.
    #[inline(always)]
    pub fn of_node<R: Real>(difference: [R; 3], rate: [R; 3], pace: R) -> [[R; 4]; 2] {
        let [gap, speed] = [vec3::dot(difference, difference), vec3::dot(rate, rate)];
        let pace = own_pace(gap, speed, -vec3::dot(difference, rate), pace);
        let [x, y, z] = difference;
        let [dx, dy, dz] = vec3::add_scaled(rate, difference, pace + pace);
        [[x, y, z, pace.constant(1.0)], [dx, dy, dz, -pace]]
    }

    /// The slope for a float. It has no room for a pace of its own, so it sets off more slowly instead.
    #[inline(always)]
    pub fn slope_of_float<R: Real>(difference: R, rate: R, pace: R) -> R {
        let own = own_pace(difference * difference, rate * rate, -(difference * rate), pace);
        rate * (pace / own) + difference * (pace + pace)
    }

    /// Makes it change nothing in a pose of `layout`.
    pub fn reset(&mut self, layout: Layout) {
        self.blocks.resize(layout.blocks(), bytemuck::Zeroable::zeroed());
        self.moved = BlockSet::NONE;
    }
}

/// The pace at which an offset does not swing far, from the squares of its size and its speed, and
/// from their product where it is shrinking. It is the transition's `pace` at least.
#[inline(always)]
fn own_pace<R: Real>(gap: R, speed: R, closing: R, pace: R) -> R {
    /// A node that is moving away from the new pose may take a tenth of a second, however near it is.
    const FASTEST_AWAY: f32 = 10.0;
    /// One that is within 2 ms of the new pose, squared, is as good as there and could not stop in time.
    const TOO_LATE: f32 = 4e-6;
    // The cubic passes zero if it lasts over three times as long as the gap would take to close.
    let stopping = closing / (gap * 3.0 + speed * TOO_LATE);
    let turning = (speed / (gap * 9.0)).sqrt().within(0.0, FASTEST_AWAY);
    stopping.at_least(turning).at_least(pace)
}

impl Inertia {
    /// A pose's speed is measured over this long.
    pub const MOMENT: Time = Time::hz(240);
    /// A player that is never computed would otherwise gather requests for ever.
    const MOST_REQUESTS: usize = 64;

    /// Makes room for one more request. Past the limit it starts afresh.
    pub fn make_room(&mut self, slots: usize) {
        self.offsets.resize_with(slots.max(self.offsets.len()), PoseOffset::default);
        if self.requests.len() >= Self::MOST_REQUESTS {
            self.forget_requests();
            self.offsets.iter_mut().for_each(|offset| offset.moved = BlockSet::NONE);
        }
    }

    pub fn forget_requests(&mut self) {
        self.requests.clear();
        self.programs.clear();
    }

    /// Keeps its lists' room and gains that of `other`, so that a reused snapshot allocates nothing.
    pub fn copy_from(&mut self, other: &Self) {
        self.offsets.resize_with(other.offsets.len().max(self.offsets.len()), PoseOffset::default);
        for (own, other) in self.offsets.iter_mut().zip(&other.offsets) {
            own.blocks.clone_from(&other.blocks);
            own.moved = other.moved;
        }
        self.forget_requests();
        self.requests.reserve_exact(other.requests.capacity());
        self.requests.extend_from_slice(&other.requests);
        self.programs.reserve(other.programs.ops.capacity());
        self.programs.ops.extend_from_slice(&other.programs.ops);
        self.programs.clips.extend_from_slice(&other.programs.clips);
        self.programs.masks.extend_from_slice(&other.programs.masks);
        self.given.copy_from(&other.given);
    }
}
