//! Blends one local pose into another.
//!
//! Blending a value with itself keeps its bits. So a quad that no clip of a batch changes can be
//! skipped, and a character's result does not depend on which others share its batch.

use super::Mask;
use super::lanes::Lanes;
use super::scratch::Cells;
use crate::Rig;
use crate::asset::{LiveSet, Shape};
use crate::math::{lerp, quat};

type Values<L> = [<L as Lanes>::Value; 4];

/// A weight for each lane, times a mask's weight for each cell.
#[derive(Clone, Copy)]
pub(super) struct Weight<'a, L: Lanes> {
    pub lanes: L::Value,
    pub mask: Option<&'a Mask>,
}

impl<L: Lanes> Weight<'_, L> {
    #[inline(always)]
    fn of(self, lanes: L, quad: usize) -> Values<L> {
        let Some(mask) = self.mask else { return [self.lanes; 4] };
        let [x, y, z, w] = lanes.splat_quad(mask.quad(quad));
        [self.lanes * x, self.lanes * y, self.lanes * z, self.lanes * w]
    }
}

#[inline(always)]
fn lerp_quad<L: Lanes>(a: Values<L>, b: Values<L>, shares: Values<L>) -> Values<L> {
    let [x, y, z, w] = shares;
    [lerp(a[0], b[0], x), lerp(a[1], b[1], y), lerp(a[2], b[2], z), lerp(a[3], b[3], w)]
}

#[inline(always)]
fn scaled<L: Lanes>([x, y, z, w]: Values<L>, by: L::Value) -> Values<L> {
    [x * by, y * by, z * by, w * by]
}

/// The short way from `a` to `b`, which may be of any lengths. The result is about as long as `a`.
#[inline(always)]
pub(super) fn turn<L: Lanes>(lanes: L, a: Values<L>, b: Values<L>, share: L::Value) -> Values<L> {
    lerp_quad::<L>(a, scaled::<L>(b, to_meet(lanes, a, b)), [share; 4])
}

/// The factor that makes `b` as long as `a`, and puts it on the same side.
#[inline(always)]
fn to_meet<L: Lanes>(lanes: L, a: Values<L>, b: Values<L>) -> L::Value {
    lanes.copysign(lanes.sqrt(quat::dot(a, a) / quat::dot(b, b)), quat::dot(a, b))
}

#[inline(always)]
pub(super) fn normalize<L: Lanes>(lanes: L, q: Values<L>) -> Values<L> {
    let ([x, y, z, w], length) = (q, lanes.sqrt(quat::dot(q, q)));
    [x / length, y / length, z / length, w / length]
}

/// Moves `quads` of `pose` towards `other`.
#[inline(always)]
pub(super) fn mix<L: Lanes>(
    lanes: L,
    shape: Shape,
    quads: &[u32],
    weight: Weight<L>,
    other: &[Cells<L>],
    pose: &mut [Cells<L>],
) {
    let other = &other[..pose.len()];
    let (turning, rest) = quads.split_at(quads.partition_point(|&q| shape.is_rotation(q as usize)));
    // In two passes, since a division and a root are a long wait for what follows them.
    for quads in turning.chunks(16) {
        let mut factors = [weight.lanes; 16];
        for (factor, quad) in factors.iter_mut().zip(quads.iter().map(|&quad| quad as usize)) {
            *factor = to_meet(lanes, lanes.load_quad(&pose[quad]), lanes.load_quad(&other[quad]));
        }
        for (&factor, quad) in factors.iter().zip(quads.iter().map(|&quad| quad as usize)) {
            let (from, to) = (lanes.load_quad(&pose[quad]), lanes.load_quad(&other[quad]));
            let shares = [weight.of(lanes, quad)[0]; 4];
            pose[quad] = lanes.store_quad(lerp_quad::<L>(from, scaled::<L>(to, factor), shares));
        }
    }
    for quad in rest.iter().map(|&quad| quad as usize) {
        let (from, to) = (lanes.load_quad(&pose[quad]), lanes.load_quad(&other[quad]));
        pose[quad] = lanes.store_quad(lerp_quad::<L>(from, to, weight.of(lanes, quad)));
    }
}

/// Adds `deltas` to `pose`: rotations turn in their own frame, scales multiply and the rest add.
#[inline(always)]
pub(super) fn add<L: Lanes>(
    lanes: L,
    shape: Shape,
    live: &LiveSet,
    weight: Weight<L>,
    deltas: &[Cells<L>],
    pose: &mut [Cells<L>],
) {
    for &quad in &live.list {
        let quad = quad as usize;
        let (mut values, delta) = (lanes.load_quad(&pose[quad]), lanes.load_quad(&deltas[quad]));
        let shares = weight.of(lanes, quad);
        if shape.is_rotation(quad) {
            let delta = turn(lanes, lanes.splat_quad(quat::IDENTITY), delta, shares[0]);
            values = quat::mul(values, delta);
        } else {
            for i in 0..4 {
                values[i] = match shape.is_scale(quad) {
                    true => values[i] * lerp(lanes.splat(1.0), delta[i], shares[i]),
                    false => values[i] + delta[i] * shares[i],
                };
            }
        }
        pose[quad] = lanes.store_quad(values);
    }
}

/// Turns the nodes of `pose` so that they face in model space as those of `layer` do.
///
/// `covered` tells how much of the layer's weight animates a node's rotation. `nodes` has parents
/// first, and `chains` has room for three rotations a node.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes each of the caller's buffers")]
pub(super) fn mix_in_model_space<L: Lanes>(
    lanes: L,
    rig: &Rig,
    nodes: &[u32],
    weight: Weight<L>,
    covered: impl Fn(usize) -> L::Value,
    layer: &[Cells<L>],
    chains: &mut [Cells<L>],
    pose: &mut [Cells<L>],
) {
    let (chains, _) = chains.as_chunks_mut::<3>();
    let identity = lanes.store_quad(lanes.splat_quad(quat::IDENTITY));
    for &node in nodes {
        let node = node as usize;
        let [of_below, of_layer, of_result] = rig.parent(node).map_or([identity; 3], |p| chains[p]);
        let mut local = normalize(lanes, lanes.load_quad(&pose[node]));
        let below = quat::mul(lanes.load_quad(&of_below), local);
        let wanted = normalize(lanes, lanes.load_quad(&layer[node]));
        let wanted = quat::mul(lanes.load_quad(&of_layer), wanted);
        let parent @ [x, y, z, w] = lanes.load_quad(&of_result);
        if weight.mask.is_none_or(|mask| mask.quad(node)[0] > 0.0) {
            let facing = turn(lanes, below, wanted, weight.of(lanes, node)[0]);
            let turned = quat::mul([x, y, z, lanes.splat(0.0) - w], facing);
            local = normalize(lanes, turn(lanes, local, turned, covered(node)));
            pose[node] = lanes.store_quad(local);
        }
        let result = quat::mul(parent, local);
        chains[node] =
            [lanes.store_quad(below), lanes.store_quad(wanted), lanes.store_quad(result)];
    }
}
