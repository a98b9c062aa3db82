//! Walks the hierarchy with one character in each lane, to model-space and skinning matrices.

use super::evaluate::Batch;
use super::lanes::Lanes;
use super::scratch::Cells;
use super::targets::Targets;
use crate::Matrix;
use crate::asset::{Hierarchy, Visit, Work};
use crate::math::{Float, quat};

/// The part of a matrix that turns and scales, row by row.
type Turn<V> = [[V; 3]; 3];

pub(super) struct Walk<'a, L: Lanes> {
    pub lanes: L,
    pub batch: &'a Batch<'a>,
    pub locals: &'a [Cells<L>],
    /// The [`quat::factor`] of each live rotation.
    pub factors: &'a [L::Cell],
    pub slots: &'a mut [[Cells<L>; 3]],
    pub poses: &'a Targets<'a>,
    pub skins: Option<&'a Targets<'a>>,
}

impl<L: Lanes> Walk<'_, L> {
    #[inline(always)]
    pub fn run(mut self, hierarchy: &Hierarchy) {
        let (lanes, live, nodes) = (self.lanes, self.batch.live, self.factors.len());
        // With one length for all, one bounds check serves each of these.
        let (work, rotations) = (&live.quads.work[..nodes], &self.locals[..nodes]);
        let (matrices, scaled) = (&live.still.matrices[..nodes], &live.still.scaled[..nodes]);
        let (shape, one) = (self.batch.rig.0.shape, lanes.splat(1.0));
        for visit in &hierarchy.visits {
            let (node, slot) = (visit.node as usize, visit.slot as usize);
            let ([rotation, translation, scale], still) = (shape.of_node(node), &matrices[node]);
            // Each local matrix has the bits of `Transform::to_matrix`. Each case has code of its
            // own, which does no work for what stands still and keeps its numbers in registers.
            match work[node] {
                Work::Turn => {
                    let factor = lanes.load(&self.factors[node]);
                    let mut turn = quat::to_rows_by(lanes.load_quad(&rotations[node]), factor, one);
                    if scaled[node] {
                        turn = times(turn, lanes.splat_quad(live.still.quads[scale]));
                    }
                    self.attach(
                        visit,
                        turn,
                        #[inline(always)]
                        |i| lanes.splat(still.rows[i][3]),
                    );
                }
                Work::Follow => {
                    let turn = splat_turn(lanes, still);
                    self.attach(
                        visit,
                        turn,
                        #[inline(always)]
                        |i| lanes.splat(still.rows[i][3]),
                    );
                }
                Work::Full => {
                    let turn = times(quat::to_rows(self.local(rotation), one), self.local(scale));
                    let place = self.local(translation);
                    self.attach(
                        visit,
                        turn,
                        #[inline(always)]
                        |i| place[i],
                    );
                }
                Work::None if self.skins.is_none() => continue,
                Work::None | Work::Anchor => {
                    for (cells, row) in
                        self.slots[slot].iter_mut().zip(live.still.models[node].rows)
                    {
                        *cells = lanes.store_quad(lanes.splat_quad(row));
                    }
                }
            }
            if !work[node].is_fixed() {
                self.poses.put_matrix(lanes, self.locals.len() + 3 * node, &self.slots[slot]);
            }
            if let Some(skins) = self.skins {
                let joints = visit.joints.start as usize..visit.joints.end as usize;
                for &joint in &hierarchy.joints_by_node[joints] {
                    self.skin(slot, &hierarchy.joints[joint as usize].1, skins, 3 * joint as usize);
                }
            }
        }
    }

    #[inline(always)]
    fn local(&self, quad: usize) -> [L::Value; 4] {
        match self.batch.live.quads.has[quad] {
            true => self.lanes.load_quad(&self.locals[quad]),
            false => self.lanes.splat_quad(self.batch.live.still.quads[quad]),
        }
    }

    /// Multiplies a local matrix by its parent's, into its slot.
    ///
    /// The translation is a function, so that a constant one is read again and takes no registers.
    #[inline(always)]
    fn attach(
        &mut self,
        visit: &Visit,
        turn: Turn<L::Value>,
        place: impl Fn(usize) -> L::Value + Copy,
    ) {
        let (parent, slot) = (visit.parent_slot as usize, visit.slot as usize);
        if parent >= self.slots.len() {
            for (i, [x, y, z]) in turn.into_iter().enumerate() {
                self.slots[slot][i] = self.lanes.store_quad([x, y, z, place(i)]);
            }
            return;
        }
        for i in 0..3 {
            let row = product(self.lanes.load_quad(&self.slots[parent][i]), turn, place);
            self.slots[slot][i] = self.lanes.store_quad(row);
        }
    }

    #[inline(always)]
    fn skin(&self, slot: usize, inverse_bind: &Matrix, skins: &Targets, quad: usize) {
        let (lanes, turn) = (self.lanes, splat_turn(self.lanes, inverse_bind));
        skins.fetch::<L>(quad);
        for (i, row) in self.slots[slot].iter().enumerate() {
            let row = lanes.load_quad(row);
            let row = product(
                row,
                turn,
                #[inline(always)]
                |i| lanes.splat(inverse_bind.rows[i][3]),
            );
            skins.put(lanes, quad + i, row);
        }
    }
}

/// One row, by the same sums in the same order as the product of two `Matrix` values.
#[inline(always)]
fn product<V: Float>(
    [x, y, z, last]: [V; 4],
    [a, b, c]: Turn<V>,
    place: impl Fn(usize) -> V,
) -> [V; 4] {
    [
        (x * a[0] + y * b[0]) + z * c[0],
        (x * a[1] + y * b[1]) + z * c[1],
        (x * a[2] + y * b[2]) + z * c[2],
        (x * place(0) + y * place(1)) + (z * place(2) + last),
    ]
}

#[inline(always)]
fn splat_turn<L: Lanes>(lanes: L, Matrix { rows: [a, b, c] }: &Matrix) -> Turn<L::Value> {
    let (a, b, c) = (lanes.splat_quad(*a), lanes.splat_quad(*b), lanes.splat_quad(*c));
    [[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]]]
}

#[inline(always)]
fn times<V: Float>([a, b, c]: Turn<V>, [x, y, z, _]: [V; 4]) -> Turn<V> {
    [[a[0] * x, a[1] * y, a[2] * z], [b[0] * x, b[1] * y, b[2] * z], [c[0] * x, c[1] * y, c[2] * z]]
}
