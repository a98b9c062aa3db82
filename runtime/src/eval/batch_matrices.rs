//! Walks the hierarchy with a character in each lane, to model-space and skinning matrices.
//!
//! It gives the bits of `matrices.rs`, and was measured to take over a fifth off a crowd's step.

use std::cell::Cell;
use std::sync::atomic::{Ordering, compiler_fence};

use super::lane_blocks::{LaneBlocks, LaneMemory};
use crate::asset::{Block, BlockSet, ClipData, Hierarchy, QuadSet, Rig};
use crate::math::{Matrix, Quad, affine, quat, vec3};
use crate::pose::Locals;
use crate::simd::{Cells, Fetcher, Kernel, Lanes, MOST_LANES, Values};

/// The kernel, for characters of one rig and one detail.
pub(crate) struct BatchMatrices<'a, 'b> {
    pub rig: &'a Rig,
    pub hierarchy: &'a Hierarchy,
    pub locals: &'a [&'a Locals],
    /// Each of these two has a list for every character, or none.
    pub matrices: &'a mut [&'b mut [Matrix]],
    pub skins: &'a mut [&'b mut [Matrix]],
    pub memory: &'a mut LaneMemory,
    pub in_lanes: InLanes<'a>,
    pub fetcher: &'a mut Fetcher,
}

/// What sampling has left in the lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct InLanes<'a> {
    pub blocks: BlockSet,
    /// Their quads that are not held have this clip's still values. With none they are at rest.
    pub clip: Option<&'a ClipData>,
}

impl Kernel for BatchMatrices<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, hierarchy, locals, memory, in_lanes, matrices, skins, fetcher } = self;
        let (layout, rest) = (rig.layout(), rig.rest_pose());
        let count = layout.node_blocks();
        let nodes = count * Block::QUADS;
        let matrices = Outputs::new(lanes, matrices);
        let skins = Outputs::new(lanes, skins);
        let (LaneBlocks { quads, held }, scratch) =
            memory.split::<L>(layout, nodes / 4 + 3 * hierarchy.slots);
        let (factors, slots) = scratch.split_at_mut(nodes / 4);
        let factors = factors.as_flattened_mut();
        let slots = slots.as_chunks_mut::<3>().0;

        let changed = locals.iter().fold(BlockSet::NONE, |set, own| set | own.changed);
        // Spare lanes repeat the first. With one length for all, one bounds check serves every lane.
        let mut poses = [&rest.blocks[..3 * count]; MOST_LANES];
        for (lane, pose) in poses.iter_mut().enumerate().take(L::COUNT) {
            *pose = &locals.get(lane).unwrap_or(&locals[0]).blocks[..3 * count];
        }
        if in_lanes.clip.is_none() {
            held.fill(QuadSet::NONE);
        }
        for block in (changed & !in_lanes.blocks).within(0..3 * count) {
            held[block] = QuadSet::ALL;
            let gathered = quads[block * Block::QUADS..][..Block::QUADS].iter_mut().enumerate();
            for (quad, out) in gathered {
                *out = lanes.store_quad(lanes.gather(
                    #[inline(always)]
                    |lane| poses[lane][block].0[quad],
                ));
            }
            fetcher.fetch_some();
        }
        // Dividing here spares the walk a long wait at each node.
        for block in hierarchy.blocks.within(0..count) {
            fetcher.fetch_some();
            let factors = &mut factors[block * Block::QUADS..][..Block::QUADS];
            let rotations = &quads[block * Block::QUADS..][..Block::QUADS];
            for i in held[block].iter() {
                factors[i] = lanes.store(quat::row_factor(lanes.load_quad(&rotations[i])));
            }
        }

        let still = in_lanes.clip.map_or(&rest.nodes[..], |clip| &clip.plan().still_nodes);
        // With one length for all, one bounds check serves each of these.
        let factors = &factors[..still.len()];
        let rotations = &quads[..still.len()];
        let translations = &quads[nodes..][..still.len()];
        let scales = &quads[2 * nodes..][..still.len()];
        let flags = QuadSet::flags(held);
        let turns = &flags[..still.len()];
        let slides = &flags[nodes..][..still.len()];
        let grows = &flags[2 * nodes..][..still.len()];
        let mut joints = hierarchy.visited_joints.iter();
        for visit in &hierarchy.visits {
            if !visit.moves_skin && matrices.is_none() {
                continue;
            }
            let node = visit.node as usize;
            let still = &still[node];
            let slot = visit.slot as usize;
            attach(
                lanes,
                slots,
                [visit.parent_slot as usize, slot],
                #[inline(always)]
                || match slides[node] {
                    0 => lanes.splat_vector(still.translation),
                    _ => vec3::xyz(lanes.load_quad(&translations[node])),
                },
                #[inline(always)]
                || {
                    let [a, b, c] = still.turn;
                    let turn = match turns[node] {
                        0 => [lanes.splat_vector(a), lanes.splat_vector(b), lanes.splat_vector(c)],
                        _ => quat::to_rows_by(
                            lanes.load_quad(&rotations[node]),
                            lanes.load(&factors[node]),
                        ),
                    };
                    match grows[node] {
                        0 if !still.is_scaled => turn,
                        0 => affine::scaled(turn, lanes.splat_vector(still.scale)),
                        _ => affine::scaled(turn, vec3::xyz(lanes.load_quad(&scales[node]))),
                    }
                },
            );

            let model = &slots[slot];
            if let Some(matrices) = &matrices {
                fetcher.fetch_some();
                matrices.put(
                    node,
                    #[inline(always)]
                    |row| lanes.load_quad(&model[row]),
                );
            }
            let Some(skins) = &skins else { continue };
            for (joint, Matrix { rows: [a, b, c] }) in joints.by_ref().take(visit.joints as usize) {
                fetcher.fetch_some();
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
///
/// The whole matrix does not fit in the registers. So it is asked for in two parts, and the fences keep
/// the compiler from holding either longer.
#[inline(always)]
fn attach<L: Lanes>(
    lanes: L,
    slots: &mut [[Cells<L>; 3]],
    [parent, slot]: [usize; 2],
    translation: impl Fn() -> [L::Value; 3],
    turn: impl Fn() -> [[L::Value; 3]; 3],
) {
    if parent >= slots.len() {
        let [a, b, c] = affine::unscaled(turn(), translation());
        slots[slot] = [lanes.store_quad(a), lanes.store_quad(b), lanes.store_quad(c)];
        return compiler_fence(Ordering::SeqCst);
    }
    let at = translation();
    for row in [0, 1, 2] {
        slots[slot][row][3] =
            lanes.store(affine::mul_point(lanes.load_quad(&slots[parent][row]), at));
    }
    compiler_fence(Ordering::SeqCst);
    let turn = turn();
    for row in [0, 1, 2] {
        let [x, y, z] = affine::mul_turn(lanes.load_quad(&slots[parent][row]), turn);
        slots[slot][row][..3].copy_from_slice(&[lanes.store(x), lanes.store(y), lanes.store(z)]);
        compiler_fence(Ordering::SeqCst);
    }
}

/// The lists of matrices that a batch writes, one a lane.
struct Outputs<'a, L> {
    lanes: L,
    /// They are cells so that a spare lane can write the same numbers to the same list as the
    /// first, and need no branch.
    lists: [&'a [[Cell<Quad>; 3]]; MOST_LANES],
}

impl<'a, L: Lanes> Outputs<'a, L> {
    /// `None` if there is no list.
    #[inline(always)]
    fn new(lanes: L, used: &'a mut [&mut [Matrix]]) -> Option<Self> {
        let mut used = used.iter_mut().map(|list| {
            Cell::from_mut(bytemuck::cast_slice_mut(list)).as_slice_of_cells().as_chunks().0
        });
        let first = used.next()?;
        let mut lists = [first; MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            *list = &used.next().unwrap_or(first)[..first.len()];
        }
        Some(Self { lanes, lists })
    }

    #[inline(always)]
    fn put(&self, index: usize, row: impl Fn(usize) -> Values<L>) {
        let mut places = [&self.lists[0][index]; MOST_LANES];
        for (place, list) in places.iter_mut().zip(&self.lists).take(L::COUNT) {
            *place = &list[index];
        }
        for i in [0, 1, 2] {
            self.lanes.scatter(
                row(i),
                #[inline(always)]
                |lane, row| places[lane][i].set(row),
            );
        }
    }
}
