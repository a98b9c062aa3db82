//! Walks the hierarchy with a character in each lane, to model-space and skinning matrices.
//!
//! It gives the bits of `matrices.rs`, and was measured to take over a fifth off a crowd's step.

use std::cell::Cell;

use arrayvec::ArrayVec;

use super::evaluator::sized;
use crate::asset::{Block, BlockSet, Hierarchy, Rig};
use crate::math::affine::{self, Affine};
use crate::math::{Matrix, Quad, quat, vec3};
use crate::pose::Locals;
use crate::simd::{Cells, Kernel, Lanes, MOST_LANES, Values, prefetch};

/// The kernel, for characters of one rig and one detail.
pub(crate) struct BatchMatrices<'a> {
    pub rig: &'a Rig,
    pub hierarchy: &'a Hierarchy,
    pub locals: ArrayVec<&'a Locals, MOST_LANES>,
    pub matrices: ArrayVec<&'a mut [Matrix], MOST_LANES>,
    /// One for each character, or none.
    pub skins: ArrayVec<&'a mut [Matrix], MOST_LANES>,
    /// Where the next batch's matrices and skins will go, to fetch meanwhile.
    pub upcoming: &'a [[*const Matrix; MOST_LANES]; 2],
    pub scratch: &'a mut Vec<Block>,
}

impl Kernel for BatchMatrices<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, hierarchy, locals, mut matrices, mut skins, upcoming, scratch } = self;
        let (layout, rest) = (rig.layout(), rig.rest_pose());
        let changed = locals.iter().fold(BlockSet::NONE, |set, own| set | own.changed);
        let mut poses: [&[Quad]; MOST_LANES] = [&[]; MOST_LANES];
        for (lane, pose) in poses.iter_mut().enumerate().take(L::COUNT) {
            // With one length for all, one bounds check serves every lane.
            *pose = &locals.get(lane).unwrap_or(&locals[0]).quads()[..rest.quads().len()];
        }
        let source = Source { lanes, poses, rest: rest.quads(), changed };
        let Some(matrices) = Outputs::new(lanes, &mut matrices, &upcoming[0]) else { return };
        let skins = Outputs::new(lanes, &mut skins, &upcoming[1]);

        let scratch = sized(scratch, 3 * (hierarchy.visits.len() + hierarchy.slots));
        let scratch: &mut [[Cells<L>; 3]] = bytemuck::cast_slice_mut(scratch);
        let (rotations, slots) = scratch.split_at_mut(hierarchy.visits.len());
        // Dividing here spares the walk a long wait at each node.
        for (visit, [rotation, factor, _]) in hierarchy.visits.iter().zip(&mut *rotations) {
            let values = source.quad(visit.node as usize);
            *rotation = lanes.store_quad(values);
            factor[0] = lanes.store(quat::row_factor(values));
        }

        let scaled = changed | rest.scaled;
        for (visit, [rotation, factor, _]) in hierarchy.visits.iter().zip(&*rotations) {
            let [_, translation, scale] = layout.of_node(visit.node as usize);
            let at = vec3::xyz(source.quad(translation));
            let turn = quat::to_rows_by(lanes.load_quad(rotation), lanes.load(&factor[0]));
            let (parent, slot) = (visit.parent_slot as usize, visit.slot as usize);
            // Twice, so that the usual case keeps its numbers in registers.
            match scaled.contains(scale / Block::QUADS) {
                false => attach(lanes, slots, parent, slot, affine::unscaled(turn, at)),
                true => {
                    let local = affine::from_rows(turn, vec3::xyz(source.quad(scale)), at);
                    attach(lanes, slots, parent, slot, local);
                }
            }
            let model = &slots[slot];
            matrices.put(
                visit.node as usize,
                #[inline(always)]
                |row| lanes.load_quad(&model[row]),
            );
            let Some(skins) = &skins else { continue };
            for (joint, Matrix { rows: [a, b, c] }) in &visit.joints {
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

/// The local poses. Spare lanes repeat the first.
struct Source<'a, L> {
    lanes: L,
    poses: [&'a [Quad]; MOST_LANES],
    rest: &'a [Quad],
    changed: BlockSet,
}

impl<L: Lanes> Source<'_, L> {
    #[inline(always)]
    fn quad(&self, quad: usize) -> Values<L> {
        if !self.changed.contains(quad / Block::QUADS) {
            return self.lanes.splat_quad(self.rest[quad]);
        }
        self.lanes.gather(
            #[inline(always)]
            |lane| self.poses[lane][quad],
        )
    }
}

/// The lists of matrices that a batch writes, one a lane.
struct Outputs<'a, L> {
    lanes: L,
    /// They are cells so that a spare lane can write the same numbers to the same list as the
    /// first, and need no branch.
    lists: [&'a [Cell<Matrix>]; MOST_LANES],
    upcoming: &'a [*const Matrix; MOST_LANES],
}

impl<'a, L: Lanes> Outputs<'a, L> {
    /// `None` if there is no list.
    #[inline(always)]
    fn new(
        lanes: L,
        used: &'a mut [&mut [Matrix]],
        upcoming: &'a [*const Matrix; MOST_LANES],
    ) -> Option<Self> {
        let mut used = used.iter_mut().map(|list| Cell::from_mut(&mut **list).as_slice_of_cells());
        let first = used.next()?;
        let mut lists = [first; MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            *list = &used.next().unwrap_or(first)[..first.len()];
        }
        Some(Self { lanes, lists, upcoming })
    }

    #[inline(always)]
    fn put(&self, index: usize, row: impl Fn(usize) -> Values<L>) {
        // Fetching the lists side by side, a line at a time, was measured to beat one after another.
        // Four matrices fill three lines.
        if !index.is_multiple_of(4) {
            self.upcoming[..L::COUNT].iter().for_each(|start| prefetch(start.wrapping_add(index)));
        }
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
