//! Walks the hierarchy with a character in each lane, to model-space and skinning matrices.
//!
//! It gives the bits of `matrices.rs`, and was measured to take over a fifth off a crowd's step.

use std::cell::Cell;

use arrayvec::ArrayVec;

use super::scratch::sized;
use crate::asset::{Block, BlockSet, Hierarchy, Rig};
use crate::math::affine::{self, Affine};
use crate::math::{Matrix, quat, vec3};
use crate::pose::Locals;
use crate::simd::{Cells, Kernel, Lanes, MOST_LANES, Values, prefetch};

/// The kernel, for characters of one rig and one detail.
pub(crate) struct BatchMatrices<'a> {
    pub rig: &'a Rig,
    pub hierarchy: &'a Hierarchy,
    pub locals: ArrayVec<&'a Locals, MOST_LANES>,
    /// Each of these two has a list for every character, or none.
    pub matrices: ArrayVec<&'a mut [Matrix], MOST_LANES>,
    pub skins: ArrayVec<&'a mut [Matrix], MOST_LANES>,
    /// It starts with the local poses' quads, of which sampling has left the blocks `in_lanes`.
    pub scratch: &'a mut Vec<Block>,
    pub in_lanes: BlockSet,
}

/// A block, with a character in each lane.
type LaneBlock<L> = [Cells<L>; Block::QUADS];

impl Kernel for BatchMatrices<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, hierarchy, locals, mut matrices, mut skins, scratch, in_lanes } = self;
        let rest = rig.rest_pose();
        let count = rig.layout().node_blocks();
        let nodes = count * Block::QUADS;
        let mut matrices = Outputs::new(lanes, &mut matrices);
        let mut skins = Outputs::new(lanes, &mut skins);

        let scratch = bytemuck::cast_slice_mut(sized(scratch, 4 * nodes + 3 * hierarchy.slots));
        let (quads, scratch) = scratch.split_at_mut(3 * nodes);
        let (factors, slots) = scratch.split_at_mut(nodes);
        let factors = &mut factors.as_flattened_mut()[..nodes];
        let slots = slots.as_chunks_mut::<3>().0;

        let changed = locals.iter().fold(BlockSet::NONE, |set, own| set | own.changed);
        let blocks: &mut [LaneBlock<L>] = quads.as_chunks_mut().0;
        // Spare lanes repeat the first. With one length for all, one bounds check serves every lane.
        let mut poses = [&rest.blocks[..blocks.len()]; MOST_LANES];
        for (lane, pose) in poses.iter_mut().enumerate().take(L::COUNT) {
            *pose = &locals.get(lane).unwrap_or(&locals[0]).blocks[..blocks.len()];
        }
        for block in (changed & !in_lanes).within(0..blocks.len()) {
            for (quad, out) in blocks[block].iter_mut().enumerate() {
                *out = lanes.store_quad(lanes.gather(
                    #[inline(always)]
                    |lane| poses[lane][block].0[quad],
                ));
            }
        }
        // Dividing here spares the walk a long wait at each node.
        for block in hierarchy.blocks.within(0..count) {
            matrices.iter_mut().for_each(Outputs::fetch_line);
            skins.iter_mut().for_each(Outputs::fetch_line);
            if !changed.contains(block) {
                for (out, &quad) in blocks[block].iter_mut().zip(&rest.blocks[block].0) {
                    *out = lanes.store_quad(lanes.splat_quad(quad));
                }
            }
            let factors = &mut factors[block * Block::QUADS..][..Block::QUADS];
            for (factor, rotation) in factors.iter_mut().zip(&blocks[block]) {
                *factor = lanes.store(quat::row_factor(lanes.load_quad(rotation)));
            }
        }

        let rotations = &quads[..nodes];
        let translations = &quads[nodes..][..nodes];
        let rest_translations = &rest.quads()[nodes..][..nodes];
        let scaled = changed | rest.scaled;
        let mut joints = &hierarchy.visited_joints[..];
        for visit in &hierarchy.visits {
            if !visit.moves_skin && matrices.is_none() {
                continue;
            }
            let node = visit.node as usize;
            let block = node / Block::QUADS;
            let at = vec3::xyz(match changed.contains(count + block) {
                true => lanes.load_quad(&translations[node]),
                false => lanes.splat_quad(rest_translations[node]),
            });
            let turn =
                quat::to_rows_by(lanes.load_quad(&rotations[node]), lanes.load(&factors[node]));
            let (parent, slot) = (visit.parent_slot as usize, visit.slot as usize);
            // Twice, so that the usual case keeps its numbers in registers.
            if scaled.contains(2 * count + block) {
                let scale = match changed.contains(2 * count + block) {
                    true => lanes.load_quad(&quads[2 * nodes + node]),
                    false => lanes.splat_quad(rest.quads()[2 * nodes + node]),
                };
                attach(lanes, slots, parent, slot, affine::from_rows(turn, vec3::xyz(scale), at));
            } else {
                attach(lanes, slots, parent, slot, affine::unscaled(turn, at));
            }

            let model = &slots[slot];
            if let Some(matrices) = &mut matrices {
                matrices.put(
                    node,
                    #[inline(always)]
                    |row| lanes.load_quad(&model[row]),
                );
            }
            let Some(skins) = &mut skins else { continue };
            let own = joints.split_off(..visit.joints as usize).unwrap_or_default();
            for (joint, Matrix { rows: [a, b, c] }) in own {
                let inverse_bind =
                    [lanes.splat_quad(*a), lanes.splat_quad(*b), lanes.splat_quad(*c)];
                skins.put(
                    *joint as usize,
                    #[inline(always)]
                    |row| affine::mul_row(lanes.load_quad(&model[row]), &inverse_bind),
                );
            }
        }
    }
}

/// Multiplies a local matrix by its parent's, if it has one, into its slot.
#[inline(always)]
fn attach<L: Lanes>(
    lanes: L,
    slots: &mut [[Cells<L>; 3]],
    parent: usize,
    slot: usize,
    local: Affine<L::Value>,
) {
    if parent >= slots.len() {
        slots[slot] =
            [lanes.store_quad(local[0]), lanes.store_quad(local[1]), lanes.store_quad(local[2])];
        return;
    }
    for row in [0, 1, 2] {
        slots[slot][row] =
            lanes.store_quad(affine::mul_row(lanes.load_quad(&slots[parent][row]), &local));
    }
}

/// The lists of matrices that a batch writes, one a lane.
struct Outputs<'a, L> {
    lanes: L,
    /// They are cells so that a spare lane can write the same numbers to the same list as the
    /// first, and need no branch.
    lists: [&'a [Cell<Matrix>]; MOST_LANES],
    /// How many bytes of each have been fetched.
    fetched: usize,
}

impl<'a, L: Lanes> Outputs<'a, L> {
    /// `None` if there is no list.
    #[inline(always)]
    fn new(lanes: L, used: &'a mut [&mut [Matrix]]) -> Option<Self> {
        let mut used = used.iter_mut().map(|list| Cell::from_mut(&mut **list).as_slice_of_cells());
        let first = used.next()?;
        let mut lists = [first; MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            *list = &used.next().unwrap_or(first)[..first.len()];
        }
        Some(Self { lanes, lists, fetched: 0 })
    }

    /// Fetching the lists side by side, a line at a time, was measured to beat one after another.
    #[inline(always)]
    fn fetch_line(&mut self) {
        if self.fetched < size_of_val(self.lists[0]) {
            for list in &self.lists[..L::COUNT] {
                prefetch(list.as_ptr().wrapping_byte_add(self.fetched));
            }
            self.fetched += 64;
        }
    }

    #[inline(always)]
    fn put(&mut self, index: usize, row: impl Fn(usize) -> Values<L>) {
        self.fetch_line();
        // Each lane's rows are written together, which takes fewer and wider stores.
        let mut matrices = [Matrix::IDENTITY; MOST_LANES];
        for i in 0..3 {
            self.lanes.scatter(
                row(i),
                #[inline(always)]
                |lane, row| matrices[lane].rows[i] = row,
            );
        }
        for (list, matrix) in self.lists.iter().zip(matrices).take(L::COUNT) {
            list[index].set(matrix);
        }
    }
}
