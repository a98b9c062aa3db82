//! Walks the hierarchy in lanes, and writes each lane's local pose and matrices to its own `Pose`.

use std::cell::Cell;

use super::evaluate::Batch;
use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Cells, Scratch};
use crate::asset::{Hierarchy, Quad};
use crate::math::quat;

/// Each lane's pose: its local quads, then three quads a matrix. They are cells so that a spare
/// lane can write the same numbers to the same pose as a used one, and need no branch.
pub(super) type Targets<'a> = [&'a [Cell<Quad>]; MOST_LANES];

#[inline(always)]
pub(super) fn write<L: Lanes>(
    lanes: L,
    batch: &Batch,
    hierarchy: &Hierarchy,
    scratch: &mut Scratch,
    mut targets: Targets,
) {
    let shape = batch.rig.0.shape;
    let (locals, matrices) = (&*scratch.result.quads::<L>(shape.quads()), shape.quads());
    // With one length for all, one bounds check serves every lane.
    for target in &mut targets[..L::COUNT] {
        *target = &target[..matrices + 3 * shape.nodes];
    }
    for &quad in &batch.live.list {
        put(lanes, &targets, quad as usize, lanes.load_quad(&locals[quad as usize]));
    }
    let (slots, _) = scratch.parents.quads::<L>(3 * hierarchy.slots).as_chunks_mut::<3>();
    for visit in &hierarchy.visits {
        let node = visit.node as usize;
        let local @ [a, b, c] = local_matrix(lanes, batch, locals, node);
        for i in 0..3 {
            let mut row = local[i];
            if let Some(parent) = slots.get(visit.parent_slot as usize) {
                // The same sums in the same order as the product of two `Matrix` values.
                let [x, y, z, last] = lanes.load_quad(&parent[i]);
                for j in 0..3 {
                    row[j] = (x * a[j] + y * b[j]) + z * c[j];
                }
                row[3] = (x * a[3] + y * b[3]) + (z * c[3] + last);
            }
            slots[visit.slot as usize][i] = lanes.store_quad(row);
            put(lanes, &targets, matrices + 3 * node + i, row);
        }
    }
}

#[inline(always)]
fn put<L: Lanes>(lanes: L, targets: &Targets, index: usize, values: [L::Value; 4]) {
    lanes.scatter(
        values,
        #[inline(always)]
        |lane, quad| targets[lane][index].set(quad),
    );
}

/// The same bits as `Transform::to_matrix`, with no work spent on what does not move.
#[inline(always)]
fn local_matrix<L: Lanes>(
    lanes: L,
    batch: &Batch,
    locals: &[Cells<L>],
    node: usize,
) -> [[L::Value; 4]; 3] {
    let [rotation, translation, scale] = batch.rig.0.shape.of_node(node);
    let (live, still) = (&batch.live.has, batch.still);
    let [x, y, z, _] = quad(lanes, batch, locals, translation);
    let turn = if live[rotation] || live[scale] {
        let mut turn = quat::to_rows(quad(lanes, batch, locals, rotation), lanes.splat(1.0));
        if live[scale] || still.quads[scale][..3] != [1.0; 3] {
            let [x, y, z, _] = quad(lanes, batch, locals, scale);
            for row in &mut turn {
                *row = [row[0] * x, row[1] * y, row[2] * z];
            }
        }
        turn
    } else {
        let mut turn = [[x; 3]; 3];
        for (row, still) in turn.iter_mut().zip(&still.matrices[node].rows) {
            *row = [lanes.splat(still[0]), lanes.splat(still[1]), lanes.splat(still[2])];
        }
        turn
    };
    let [a, b, c] = turn;
    [[a[0], a[1], a[2], x], [b[0], b[1], b[2], y], [c[0], c[1], c[2], z]]
}

#[inline(always)]
fn quad<L: Lanes>(lanes: L, batch: &Batch, locals: &[Cells<L>], quad: usize) -> [L::Value; 4] {
    match batch.live.has[quad] {
        true => lanes.load_quad(&locals[quad]),
        false => lanes.splat_quad(batch.still.quads[quad]),
    }
}
