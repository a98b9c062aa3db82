//! Measures how one pose differs from another, and adds what is left of that difference.

use super::blend::{parts, parts_mut};
use crate::asset::{Block, BlockSet, Layout, Rig};
use crate::math::{Real, quat, vec3};
use crate::pose::Locals;
use crate::program::{Inertia, PoseOffset, Shares};
use crate::simd::{Kernel, Lanes};

/// The kernel that adds what is left of an offset.
pub(super) struct AddOffset<'a> {
    pub layout: Layout,
    pub offset: &'a PoseOffset,
    pub shares: Shares,
    pub pose: &'a mut Locals,
}

impl Kernel for AddOffset<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { layout, offset, shares, pose } = self;
        pose.changed |= offset.moved;
        for block in offset.moved.within(0..layout.blocks()) {
            let [start, slope] = &offset.blocks[block];
            for (part, own) in parts_mut::<L>(&mut pose.blocks[block]).iter_mut().enumerate() {
                let slope = lanes.load_quad(&parts::<L>(slope)[part]);
                let drift = quat::scale(slope, lanes.splat(shares.seconds));
                let sum = quat::add(lanes.load_quad(&parts::<L>(start)[part]), drift);
                if is_of_floats(layout, block) {
                    let left = quat::scale(sum, lanes.splat(shares.floats));
                    *own = lanes.store_quad(quat::add(lanes.load_quad(own), left));
                    continue;
                }
                let [x, y, z, time_left] = lanes.transpose(sum);
                let time_left = time_left.at_least(lanes.splat(0.0));
                let left @ [x, y, z] = vec3::scale([x, y, z], time_left * time_left * shares.nodes);
                if block >= layout.node_blocks() {
                    let left = lanes.transpose(vec3::padded(left));
                    *own = lanes.store_quad(quat::add(lanes.load_quad(own), left));
                    continue;
                }
                let turn = [x + x, y + y, z + z, -vec3::dot(left, left) + 1.0];
                *own = lanes.store_nodes(quat::mul(turn, lanes.load_nodes(own)));
            }
        }
    }
}

#[inline(always)]
fn is_of_floats(layout: Layout, block: usize) -> bool {
    4 * Block::QUADS * block >= layout.float_cell(0)
}

/// The kernel that makes `offset` lead from the new pose to the old.
pub(super) struct Measure<'a> {
    pub rig: &'a Rig,
    /// The old pose now and a moment later, and then the same for the new.
    pub poses: &'a [Locals; 4],
    pub pace: f32,
    pub offset: &'a mut PoseOffset,
}

impl Kernel for Measure<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, poses, pace, offset } = self;
        let layout = rig.layout();
        let [old, old_later, new, new_later] = poses.each_ref().map(|pose| &pose.blocks[..]);
        offset.reset(layout);
        let changed = poses.iter().fold(BlockSet::NONE, |set, pose| set | pose.changed);
        for block in changed.within(0..layout.blocks()) {
            if differ(&old[block], &new[block]) | differ(&old_later[block], &new_later[block]) {
                offset.moved |= BlockSet::of_block(block);
            }
        }

        let per_second = lanes.splat(1.0 / Inertia::MOMENT.as_secs() as f32);
        for block in offset.moved.within(0..layout.blocks()) {
            for part in 0..Block::QUADS / L::COUNT {
                let mut values = [[per_second; 4]; 4];
                for (values, pose) in values.iter_mut().zip([old, old_later, new, new_later]) {
                    *values = lanes.load_nodes(&parts::<L>(&pose[block])[part]);
                }
                let [now, later] = differences(block < layout.node_blocks(), values);
                let rate = quat::scale(quat::sub(later, now), per_second);
                let is_sound = -(quat::size(now) + quat::size(rate)) + PoseOffset::LARGEST;
                let pace = lanes.splat(pace);
                let curve = if is_of_floats(layout, block) {
                    let mut slope = rate;
                    for (slope, now) in slope.iter_mut().zip(now) {
                        *slope = PoseOffset::slope_of_float(now, *slope, pace);
                    }
                    [now, slope]
                } else {
                    PoseOffset::of_node(vec3::xyz(now), vec3::xyz(rate), pace)
                };
                for (out, values) in offset.blocks[block].iter_mut().zip(curve) {
                    let values = quat::select(is_sound, values, [lanes.splat(0.0); 4]);
                    parts_mut::<L>(out)[part] = lanes.store_nodes(values);
                }
            }
        }
        for &cell in rig.switches() {
            let (block, cell) = (cell / (4 * Block::QUADS), cell % (4 * Block::QUADS));
            offset.blocks[block].iter_mut().for_each(|own| own.0.as_flattened_mut()[cell] = 0.0);
        }
    }
}

/// It does not stop early, and so compiles to SIMD.
#[inline(always)]
fn differ(a: &Block, b: &Block) -> bool {
    a.0.as_flattened().iter().zip(b.0.as_flattened()).fold(false, |any, (a, b)| any | (a != b))
}

/// What leads from the new value to the old, now and a moment later.
#[inline(always)]
fn differences<R: Real>(
    are_rotations: bool,
    [old, old_later, new, new_later]: [[R; 4]; 4],
) -> [[R; 4]; 2] {
    let (apart, apart_later) = (quat::sub(old, new), quat::sub(old_later, new_later));
    if !are_rotations {
        return [apart, apart_later];
    }
    let one = old[0].constant(1.0);
    let now = quat::mul(old, quat::inverse(new));
    let now = quat::scale(now, one.copysign(now[3]));
    let later = quat::mul(old_later, quat::inverse(new_later));
    let later = quat::scale(later, one.copysign(quat::dot(now, later)));
    // A node that has not changed is left alone, and not turned by a rounding.
    let has_changed = quat::size(apart) + quat::size(apart_later);
    [
        quat::select(has_changed, quarter_tangent(now), apart),
        quat::select(has_changed, quarter_tangent(later), apart_later),
    ]
}

#[inline(always)]
fn quarter_tangent<R: Real>(turn: [R; 4]) -> [R; 4] {
    vec3::padded(vec3::scale(vec3::xyz(turn), (quat::dot(turn, turn).sqrt() + turn[3]).recip()))
}

/// Adds to `later` what has changed from `before` to `now`.
pub(super) fn carry_on(layout: Layout, [before, now]: [&Locals; 2], later: &mut Locals) {
    later.changed |= before.changed | now.changed;
    let pairs = before.quads().iter().zip(now.quads());
    for (quad, ((&before, &now), later)) in
        pairs.zip(Block::quads_mut(&mut later.blocks)).enumerate()
    {
        if before != now {
            let meet = |other| match layout.is_rotation(quad) {
                true => quat::scale(other, quat::factor_to_meet(now, other)),
                false => other,
            };
            *later = quat::add(meet(*later), quat::sub(now, meet(before)));
        }
    }
}
