//! What a modifier must have to run in a batch.

use super::lane_pose::LanePose;
use super::trail::Carry;
use crate::asset::Rig;
use crate::math::affine::{self, Affine};
use crate::math::{Quad, Real, Transform, quat, vec3};
use crate::simd::{Lanes, MOST_LANES, Values};
use crate::time::Time;

/// After a longer wait, as when it was culled, a modifier starts afresh from its pose.
pub(super) const LONGEST_WAIT: Time = Time::hz(4);

/// The modifier of each lane. Spare lanes repeat the first.
pub(super) type Each<'a, M> = [&'a M; MOST_LANES];

pub(super) trait LaneModifier {
    /// Whether it moves by itself as time passes. Such a one runs after the others, and only when the
    /// whole pose is computed.
    const IS_SIMULATED: bool = false;

    /// A node that it works on, unless it would do nothing to a pose of `rig`.
    fn node(&self, rig: &Rig) -> Option<usize>;

    /// Whether the two have in common all that `apply` reads from the first lane alone.
    fn batches_with(&self, other: &Self) -> bool;

    /// Changes each lane's pose. No lane may affect another's bits, and all that it calls must be
    /// inlined, or it is compiled without the SIMD level's instructions.
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>);

    /// Lets `span` pass, for one that keeps a state. It makes up for that when it next runs.
    fn wait(&mut self, _span: Time) {}

    /// Starts to fetch what it keeps on the heap.
    fn prefetch(&self) {}

    /// Takes along what it remembers of the world, as a platform moves.
    fn carry(&mut self, _carry: &Carry) {}
}

/// Fills the lanes with a batch.
#[inline(always)]
pub(super) fn in_lanes<'a, M>(batch: &'a [&mut M]) -> Each<'a, M> {
    let mut each = [&*batch[0]; MOST_LANES];
    each.iter_mut().zip(batch).for_each(|(own, modifier)| *own = modifier);
    each
}

/// Four numbers of each lane's modifier.
#[inline(always)]
pub(super) fn gather<L: Lanes, M>(
    lanes: L,
    each: &Each<M>,
    quad: impl Fn(&M) -> Quad,
) -> Values<L> {
    lanes.gather(
        #[inline(always)]
        |lane| quad(each[lane]),
    )
}

/// A vector and a number of each lane's modifier.
#[inline(always)]
pub(super) fn gather_vector<L: Lanes, M>(
    lanes: L,
    each: &Each<M>,
    values: impl Fn(&M) -> ([f32; 3], f32),
) -> ([L::Value; 3], L::Value) {
    let [x, y, z, number] = gather(
        lanes,
        each,
        #[inline(always)]
        |modifier| {
            let ([x, y, z], number) = values(modifier);
            [x, y, z, number]
        },
    );
    ([x, y, z], number)
}

/// Each lane's four numbers, for work that goes one character at a time.
#[inline(always)]
pub(super) fn of_each_lane<L: Lanes>(lanes: L, values: Values<L>) -> [Quad; MOST_LANES] {
    let mut quads = [[0.0; 4]; MOST_LANES];
    lanes.scatter(
        values,
        #[inline(always)]
        |lane, quad| quads[lane] = quad,
    );
    quads
}

/// Where each lane's character stands.
///
/// Modifiers work in the world's axes but from the character's own origin, so that they are as
/// precise far from the world's.
pub(super) struct Place<R> {
    pub origin: [R; 3],
    pub rotation: [R; 4],
    scale: [R; 3],
    /// From model space to that space.
    pub axes: Affine<R>,
}

impl<R: Real> Place<R> {
    #[inline(always)]
    pub fn of<L: Lanes<Value = R>>(lanes: L, places: &Each<Transform>) -> Self {
        let (origin, _) = gather_vector(lanes, places, |place| (place.translation, 0.0));
        let (scale, _) = gather_vector(lanes, places, |place| (place.scale, 0.0));
        let rotation = gather(lanes, places, |place| place.rotation);
        Self { origin, rotation, scale, axes: affine::new([lanes.splat(0.0); 3], rotation, scale) }
    }

    /// A point of the world, from the character's origin.
    #[inline(always)]
    pub fn relative(&self, point: [R; 3]) -> [R; 3] {
        vec3::sub(point, self.origin)
    }

    /// Such a point in model space.
    #[inline(always)]
    pub fn in_model(&self, relative: [R; 3]) -> [R; 3] {
        vec3::div(affine::inverse_rotate(quat::to_rows(self.rotation), relative), self.scale)
    }
}

/// The nodes from a root down to `node`.
pub(super) fn path_to(rig: &Rig, node: usize) -> Vec<u32> {
    let mut path: Vec<u32> = rig.ancestry(node).map(|node| node as u32).collect();
    path.reverse();
    path
}
