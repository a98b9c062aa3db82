//! The kernel for a batch: it walks the hierarchy with one character in each lane.

use std::cell::Cell;

use super::Job;
use super::evaluate::{Batch, evaluate};
use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Cells, Scratch};
use super::simd::Kernel;
use crate::asset::{Hierarchy, Quad, Visit};
use crate::math::quat;

pub(super) struct Together<'a, 'b> {
    pub batch: &'a Batch<'a>,
    pub hierarchy: &'a Hierarchy,
    pub scratch: &'a mut Scratch,
    pub first: &'a mut [Quad],
    pub others: &'a mut [Job<'b>],
}

/// Each lane's pose: its local quads, then three quads a matrix. They are cells so that a spare
/// lane can write the same numbers to the same pose as the first, and need no branch.
type Targets<'a> = [&'a [Cell<Quad>]; MOST_LANES];

impl Kernel for Together<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let (batch, shape) = (self.batch, self.batch.rig.0.shape);
        if L::COUNT == 1 {
            unreachable!("a batch is no wider than its lanes");
        }
        // With one length for all, one bounds check serves every lane.
        let length = self.first.len();
        let mut targets: Targets = [Cell::from_mut(self.first).as_slice_of_cells(); MOST_LANES];
        let mut others = self.others.iter_mut();
        for target in &mut targets[1..L::COUNT] {
            if let Some(job) = others.next() {
                *target = Cell::from_mut(job.pose.split().2.open(batch.live)).as_slice_of_cells();
            }
            *target = &target[..length];
        }

        let locals = self.scratch.result.quads::<L>(shape.quads());
        evaluate(lanes, batch, &mut self.scratch.spare, locals);
        for &quad in &batch.live.quads.list {
            put(lanes, &targets, quad as usize, lanes.load_quad(&locals[quad as usize]));
        }
        let slots = self.scratch.spare.parents.quads::<L>(3 * self.hierarchy.slots);
        walk(lanes, batch, self.hierarchy, locals, slots.as_chunks_mut().0, &targets);
    }
}

/// Each local matrix has the bits of `Transform::to_matrix`. The usual cases have code of their
/// own, which does no work for what stands still and keeps its numbers in registers.
#[inline(always)]
fn walk<L: Lanes>(
    lanes: L,
    batch: &Batch,
    hierarchy: &Hierarchy,
    locals: &[Cells<L>],
    slots: &mut [[Cells<L>; 3]],
    targets: &Targets,
) {
    let (shape, still, live) = (batch.rig.0.shape, batch.live.still, &*batch.live.quads.has);
    let (matrices, scaled, one) = (&*still.matrices, &*still.scaled, lanes.splat(1.0));
    for visit in &hierarchy.visits {
        let node = visit.node as usize;
        let [rotation, translation, scale] = shape.of_node(node);
        let ([x, y, z], out) = (matrices[node].rows, locals.len() + 3 * node);
        if live[translation] || live[scale] {
            let [rotation, at, [x, y, z, _]] = [
                either(lanes, batch, locals, rotation),
                either(lanes, batch, locals, translation),
                either(lanes, batch, locals, scale),
            ];
            let [a, b, c] = quat::to_rows(rotation, one);
            let local = [
                [a[0] * x, a[1] * y, a[2] * z, at[0]],
                [b[0] * x, b[1] * y, b[2] * z, at[1]],
                [c[0] * x, c[1] * y, c[2] * z, at[2]],
            ];
            attach(lanes, visit, local, slots, targets, out);
        } else if live[rotation] {
            let mut turn = quat::to_rows(lanes.load_quad(&locals[rotation]), one);
            if scaled[node] {
                let [x, y, z, _] = lanes.splat_quad(still.quads[scale]);
                for row in &mut turn {
                    *row = [row[0] * x, row[1] * y, row[2] * z];
                }
            }
            let ([a, b, c], [x, y, z, _]) = (turn, lanes.splat_quad([x[3], y[3], z[3], 0.0]));
            let local = [[a[0], a[1], a[2], x], [b[0], b[1], b[2], y], [c[0], c[1], c[2], z]];
            attach(lanes, visit, local, slots, targets, out);
        } else {
            let local = [lanes.splat_quad(x), lanes.splat_quad(y), lanes.splat_quad(z)];
            attach(lanes, visit, local, slots, targets, out);
        }
    }
}

#[inline(always)]
fn either<L: Lanes>(lanes: L, batch: &Batch, locals: &[Cells<L>], quad: usize) -> [L::Value; 4] {
    match batch.live.quads.has[quad] {
        true => lanes.load_quad(&locals[quad]),
        false => lanes.splat_quad(batch.live.still.quads[quad]),
    }
}

/// Multiplies a local matrix by its parent's, keeps it for its children and writes it at `out`.
#[inline(always)]
fn attach<L: Lanes>(
    lanes: L,
    visit: &Visit,
    local: [[L::Value; 4]; 3],
    slots: &mut [[Cells<L>; 3]],
    targets: &Targets,
    out: usize,
) {
    let (parent, [a, b, c]) = (visit.parent_slot as usize, local);
    if parent >= slots.len() {
        for (i, row) in local.into_iter().enumerate() {
            keep(lanes, visit, i, row, slots);
            put(lanes, targets, out + i, row);
        }
        return;
    }
    for i in 0..3 {
        // The same sums in the same order as the product of two `Matrix` values.
        let [x, y, z, last] = lanes.load_quad(&slots[parent][i]);
        let row = [
            (x * a[0] + y * b[0]) + z * c[0],
            (x * a[1] + y * b[1]) + z * c[1],
            (x * a[2] + y * b[2]) + z * c[2],
            (x * a[3] + y * b[3]) + (z * c[3] + last),
        ];
        keep(lanes, visit, i, row, slots);
        put(lanes, targets, out + i, row);
    }
}

#[inline(always)]
fn keep<L: Lanes>(
    lanes: L,
    visit: &Visit,
    i: usize,
    row: [L::Value; 4],
    slots: &mut [[Cells<L>; 3]],
) {
    if let Some(slot) = slots.get_mut(visit.slot as usize) {
        slot[i] = lanes.store_quad(row);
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
