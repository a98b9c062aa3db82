//! The kernel for one character, which would leave the lanes of a batch empty.
//!
//! Its lanes run across nodes instead. At a width of one it is the scalar reference.

use super::evaluate::{Batch, evaluate};
use super::lanes::{Lanes, One};
use super::scratch::{Scratch, Spare};
use super::simd::Kernel;
use super::skin::Skinning;
use crate::Matrix;
use crate::asset::{Hierarchy, Quad};
use crate::math::quat;

pub(super) struct Alone<'a> {
    pub batch: &'a Batch<'a>,
    pub hierarchy: &'a Hierarchy,
    pub scratch: &'a mut Scratch,
    /// Its pose, and its skin.
    pub out: (&'a mut [Quad], Option<&'a mut [Quad]>),
}

impl Kernel for Alone<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let shape = self.batch.rig.0.shape;
        let (quads, matrices) = self.out.0.split_at_mut(shape.quads());
        evaluate_one(self.batch, &mut self.scratch.spare, quads);

        let (rows, _) = self.scratch.result.quads::<One>(3 * shape.nodes).as_chunks_mut();
        // The reference skips nothing, so that tests check what the others skip.
        let work = &self.batch.live.quads.work[..shape.nodes];
        let skipped = |node: usize| L::COUNT > 1 && work[node].is_fixed();
        let start = (0..shape.nodes).take_while(|&node| skipped(node)).count();
        match shape.nodes >= L::COUNT {
            true => local_matrices(lanes, quads, start, rows),
            false => local_matrices(One, quads, start, rows),
        }
        // With one length for all, one bounds check serves each of these.
        let matrices = bytemuck::cast_slice_mut::<_, Matrix>(&mut matrices[..3 * shape.nodes]);
        let matrices = &mut matrices[..shape.nodes];
        let locals = &bytemuck::cast_slice::<_, Matrix>(rows)[..shape.nodes];
        for &(node, parent) in &self.hierarchy.levels {
            let (node, parent) = (node as usize, parent as usize);
            if skipped(node) {
                continue;
            }
            match matrices.get(parent) {
                Some(parent) => matrices[node] = lanes.product(parent, &locals[node]),
                None => matrices[node] = locals[node],
            }
        }
        if let Some(skin) = self.out.1 {
            Skinning { hierarchy: self.hierarchy, matrices, out: bytemuck::cast_slice_mut(skin) }
                .run(lanes);
        }
    }
}

/// Compiled once, and not once for each SIMD level.
#[inline(never)]
pub(super) fn evaluate_one(batch: &Batch, spare: &mut Spare, result: &mut [Quad]) {
    evaluate(One, batch, spare, result);
}

/// The same bits as `Transform::to_matrix`, from the node `start` on. There are at least as many nodes as lanes.
#[inline(always)]
fn local_matrices<L: Lanes>(lanes: L, quads: &[Quad], start: usize, matrices: &mut [[Quad; 3]]) {
    let nodes = matrices.len();
    for first in (start..nodes).step_by(L::COUNT) {
        // The last group overlaps the one before.
        let first = first.min(nodes - L::COUNT);
        let turn = quat::to_rows(gather(lanes, &quads[first..]), lanes.splat(1.0));
        let translation = gather(lanes, &quads[nodes + first..]);
        let [x, y, z, _] = gather(lanes, &quads[2 * nodes + first..]);
        let matrices = &mut matrices[first..][..L::COUNT];
        for (i, row) in turn.into_iter().enumerate() {
            lanes.scatter(
                [row[0] * x, row[1] * y, row[2] * z, translation[i]],
                #[inline(always)]
                |lane, row| matrices[lane][i] = row,
            );
        }
    }
}

#[inline(always)]
fn gather<L: Lanes>(lanes: L, quads: &[Quad]) -> [L::Value; 4] {
    let quads = &quads[..L::COUNT];
    lanes.gather(
        #[inline(always)]
        |lane| quads[lane],
    )
}
