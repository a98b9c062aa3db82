//! Blends one local pose into another, or adds to it.

use crate::asset::{Block, BlockSet, CellSet, Layout};
use crate::math::{lerp, quat};
use crate::pose::MaskData;
use crate::simd::{Cells, Kernel, Lanes};

/// A weight, times a mask's weight for each cell.
#[derive(Clone, Copy)]
pub(super) struct Weight<'a> {
    pub whole: f32,
    pub mask: Option<&'a MaskData>,
}

impl Weight<'_> {
    /// Of the rotations in one `part` of a block, with a node in each lane.
    #[inline(always)]
    pub fn of_nodes<L: Lanes>(self, lanes: L, block: usize, part: usize) -> L::Value {
        let whole = lanes.splat(self.whole);
        let Some(mask) = self.mask else { return whole };
        whole * lanes.load_nodes(&parts::<L>(&mask.weights()[block])[part])[0]
    }

    /// Of one of a block's vectors, as it lies in memory.
    #[inline(always)]
    fn of_cells<L: Lanes>(self, lanes: L, block: usize, index: usize) -> L::Value {
        let whole = lanes.splat(self.whole);
        let Some(mask) = self.mask else { return whole };
        whole * lanes.load(&parts::<L>(&mask.weights()[block]).as_flattened()[index])
    }
}

/// A block in parts that have a quad for each lane.
#[inline(always)]
pub(super) fn parts<L: Lanes>(block: &Block) -> &[Cells<L>] {
    bytemuck::cast_slice(&block.0)
}

#[inline(always)]
pub(super) fn parts_mut<L: Lanes>(block: &mut Block) -> &mut [Cells<L>] {
    bytemuck::cast_slice_mut(&mut block.0)
}

/// The kernel that moves `pose` towards `other`. Blending a value with itself keeps its bits.
pub(super) struct Mix<'a> {
    pub layout: Layout,
    /// The blocks of rotations to blend, and the other blocks.
    pub blocks: [BlockSet; 2],
    pub weight: Weight<'a>,
    /// The rotations of `other` are first given the length and the side of these, or with none of those
    /// in `pose`. Several clips that all meet one reference come to their weighted mean.
    pub reference: Option<&'a [Block]>,
    pub other: &'a [Block],
    /// Room for a number for each node.
    pub factors: &'a mut [Block],
    pub pose: &'a mut [Block],
}

impl Kernel for Mix<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { layout, blocks, weight, reference, other, factors, pose } = self;
        let [rotations, others] = layout.rotations_and_others();
        // In two passes, since a division and a root are a long wait for what follows them.
        let factors: &mut [L::Cell] = bytemuck::cast_slice_mut(factors);
        let sides = reference.unwrap_or(pose);
        let part_count = Block::QUADS / L::COUNT;
        for block in blocks[0].within(rotations.clone()) {
            let pairs = parts::<L>(&sides[block]).iter().zip(parts::<L>(&other[block]));
            for (factor, (side, to)) in factors[block * part_count..].iter_mut().zip(pairs) {
                let (side, to) = (lanes.load_nodes(side), lanes.load_nodes(to));
                *factor = lanes.store(quat::factor_to_meet(side, to));
            }
        }
        for block in blocks[0].within(rotations) {
            let pairs = parts_mut::<L>(&mut pose[block]).iter_mut().zip(parts::<L>(&other[block]));
            for (part, (own, other)) in pairs.enumerate() {
                let factors = lanes.transpose([lanes.load(&factors[block * part_count + part]); 4]);
                for i in 0..4 {
                    let to = lanes.load(&other[i]) * factors[i];
                    let share = weight.of_cells(lanes, block, 4 * part + i);
                    own[i] = lanes.store(lerp(lanes.load(&own[i]), to, share));
                }
            }
        }
        for block in blocks[1].within(others) {
            let own = parts_mut::<L>(&mut pose[block]).as_flattened_mut().iter_mut();
            for (index, (own, other)) in
                own.zip(parts::<L>(&other[block]).as_flattened()).enumerate()
            {
                let share = weight.of_cells(lanes, block, index);
                *own = lanes.store(lerp(lanes.load(own), lanes.load(other), share));
            }
        }
    }
}

/// The kernel that adds `deltas` to `pose`: rotations turn in their own frame, scales multiply and
/// the rest add.
pub(super) struct Add<'a> {
    pub layout: Layout,
    pub blocks: BlockSet,
    pub weight: Weight<'a>,
    pub deltas: &'a [Block],
    pub pose: &'a mut [Block],
}

impl Kernel for Add<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { layout, blocks, weight, deltas, pose } = self;
        let [rotations, others] = layout.rotations_and_others();
        for block in blocks.within(rotations) {
            let pairs = parts_mut::<L>(&mut pose[block]).iter_mut().zip(parts::<L>(&deltas[block]));
            for (part, (own, delta)) in pairs.enumerate() {
                let share = weight.of_nodes(lanes, block, part);
                let turn =
                    quat::nlerp(lanes.splat_quad(quat::IDENTITY), lanes.load_nodes(delta), share);
                *own = lanes.store_nodes(quat::mul(lanes.load_nodes(own), turn));
            }
        }
        for block in blocks.within(others) {
            let is_scale = layout.is_scale(block * Block::QUADS);
            let own = parts_mut::<L>(&mut pose[block]).as_flattened_mut().iter_mut();
            for (index, (own, delta)) in
                own.zip(parts::<L>(&deltas[block]).as_flattened()).enumerate()
            {
                let (value, delta) = (lanes.load(own), lanes.load(delta));
                let share = weight.of_cells(lanes, block, index);
                *own = lanes.store(match is_scale {
                    true => value * lerp(lanes.splat(1.0), delta, share),
                    false => value + delta * share,
                });
            }
        }
    }
}

/// The kernel that gives `pose` the values `below` it, in each cell that is not its `own`.
pub(super) struct ShowThrough<'a> {
    pub blocks: BlockSet,
    /// Earlier blocks are left alone.
    pub first_block: usize,
    pub own: &'a CellSet,
    pub below: &'a [Block],
    pub pose: &'a mut [Block],
}

impl Kernel for ShowThrough<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        for block in self.blocks.within(self.first_block..self.pose.len()) {
            let own = self.own.of_block(block);
            let below: [u32; Block::CELLS] = bytemuck::cast(self.below[block]);
            let mut cells: [u32; Block::CELLS] = bytemuck::cast(self.pose[block]);
            for (index, (cell, below)) in cells.iter_mut().zip(below).enumerate() {
                // By bits, which compiles to SIMD where a choice would not.
                *cell ^= (*cell ^ below) & u32::from(own & 1 << index == 0).wrapping_neg();
            }
            self.pose[block] = bytemuck::cast(cells);
        }
    }
}
