//! Lists of ops, with the clips and masks that they name.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::Arc;

use super::op::{Mode, Op};
use crate::asset::{Clip, ClipData, Moment};
use crate::pose::{Mask, MaskData};
use crate::simd::prefetch_lines;

/// Programs, one after another. A step borrows their clips and masks, and whatever keeps programs
/// for later owns them.
#[derive(Debug)]
pub(crate) struct Programs<C = Arc<ClipData>, M = Arc<MaskData>> {
    pub ops: Vec<Op>,
    pub clips: Vec<C>,
    pub masks: Vec<M>,
}

/// One character's ops.
pub(crate) struct Program<'a, C, M> {
    pub ops: &'a [Op],
    pub clips: &'a [C],
    pub masks: &'a [M],
}

/// A share in a clip or a mask, or a reference straight to it. One to the player's own handle would
/// have computing go back to the player's memory.
pub(crate) trait Holds<'a, T>: Borrow<T> {
    fn hold(shared: &'a Arc<T>) -> Self;
}

impl<'a, T> Holds<'a, T> for &'a T {
    #[inline(always)]
    fn hold(shared: &'a Arc<T>) -> Self {
        shared
    }
}

impl<T> Holds<'_, T> for Arc<T> {
    fn hold(shared: &Arc<T>) -> Self {
        shared.clone()
    }
}

impl<'a, C: Holds<'a, ClipData>, M: Holds<'a, MaskData>> Programs<C, M> {
    /// Appends the whole program of one clip, at its own `ticks`.
    #[inline(always)]
    pub fn push_clip(&mut self, clip: &'a Clip, ticks: i64) {
        let layer = self.layer(Mode::Whole, None, 1.0, 1);
        let sample = self.sample(clip, ticks, 1.0);
        self.ops.extend([layer, sample]);
    }

    /// Starts a layer of any number of clips, and says where.
    #[inline(always)]
    pub fn begin_layer(&mut self) -> usize {
        self.ops.push(Op::Layer { mode: Mode::Whole, mask: None, weight: 0.0, samples: 0 });
        self.ops.len() - 1
    }

    /// Adds a clip with its weight in the layer that was begun.
    #[inline(always)]
    pub fn push_sample(&mut self, clip: &'a Clip, ticks: i64, weight: f32) {
        let sample = self.sample(clip, ticks, weight);
        self.ops.push(sample);
    }

    #[inline(always)]
    fn sample(&mut self, clip: &'a Clip, ticks: i64, share: f32) -> Op {
        prefetch_lines(clip.plan(), 2);
        self.clips.push(C::hold(clip.data()));
        Op::Sample { clip: self.clips.len() as u32 - 1, at: clip.timing().moment(ticks), share }
    }

    /// Ends the layer that was begun at `start`. `how` gets the sum of its clips' weights, and gives
    /// its mode and its own weight.
    #[inline(always)]
    pub fn end_layer(
        &mut self,
        start: usize,
        mask: Option<&'a Mask>,
        how: impl FnOnce(f32) -> (Mode, f32),
    ) {
        let samples = self.ops.len() - start - 1;
        match samples {
            0 => return self.ops.truncate(start),
            1 | 2 => {}
            _ => self.put_heaviest_first(start + 1),
        }
        let mut total = 0.0;
        for op in &mut self.ops[start + 1..] {
            if let Op::Sample { share, .. } = op {
                total += *share;
                *share /= total;
            }
        }
        // Weights that are meant to fill the layer may miss by a rounding.
        let (mode, weight) = how(if total > 0.99999 { 1.0 } else { total });
        self.ops[start] = self.layer(mode, mask, weight, samples as u32);
    }

    #[inline(always)]
    fn layer(&mut self, mode: Mode, mask: Option<&'a Mask>, weight: f32, samples: u32) -> Op {
        let mask = mask.map(|mask| {
            self.masks.push(M::hold(mask.data()));
            self.masks.len() as u32 - 1
        });
        Op::Layer { mode, mask, weight, samples }
    }

    /// Rotations take the short way from the first clip's, so that must not depend on how they were listed.
    fn put_heaviest_first(&mut self, start: usize) {
        let samples = self.program(start..self.ops.len()).samples().enumerate();
        let heaviest = samples.max_by(|(_, (a, _, a_weight)), (_, (b, _, b_weight))| {
            a_weight.total_cmp(b_weight).then_with(|| b.name().cmp(a.name()))
        });
        let heaviest = heaviest.map_or(0, |(index, _)| index);
        self.ops[start..=start + heaviest].rotate_right(1);
    }
}

impl<C, M> Programs<C, M> {
    #[inline(always)]
    pub fn program(&self, ops: Range<usize>) -> Program<'_, C, M> {
        Program { ops: &self.ops[ops], clips: &self.clips, masks: &self.masks }
    }

    pub fn clear(&mut self) {
        self.ops.clear();
        self.clips.clear();
        self.masks.clear();
    }

    /// Makes room for so many ops in all, and for whatever they may name.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve_exact(ops.saturating_sub(self.ops.len()));
        self.clips.reserve_exact(ops.saturating_sub(self.clips.len()));
        self.masks.reserve_exact(ops.saturating_sub(self.masks.len()));
    }
}

impl Programs<&ClipData, &MaskData> {
    /// None, in the same memory, for borrowing anew.
    #[inline(always)]
    pub fn recycle<'b>(self) -> Programs<&'b ClipData, &'b MaskData> {
        Programs { ops: recycle(self.ops), clips: recycle(self.clips), masks: recycle(self.masks) }
    }
}

/// An empty list in the memory of `list`, for items that differ only in their lifetime.
#[inline(always)]
pub(crate) fn recycle<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

impl<C, M> Default for Programs<C, M> {
    fn default() -> Self {
        Self { ops: Vec::new(), clips: Vec::new(), masks: Vec::new() }
    }
}

impl<'c, M> Program<'_, &'c ClipData, M> {
    /// The first clip that it samples. Unlike those of [`samples`](Self::samples), it outlives the program.
    #[inline(always)]
    pub fn first_clip(&self) -> Option<&'c ClipData> {
        self.ops.iter().find_map(|op| match *op {
            Op::Sample { clip, .. } => Some(self.clips[clip as usize]),
            _ => None,
        })
    }
}

impl<'a, C: Borrow<ClipData>, M> Program<'a, C, M> {
    /// Other ops, which name the same clips and masks.
    #[inline(always)]
    pub fn with_ops(&self, ops: &'a [Op]) -> Self {
        Self { ops, ..*self }
    }

    /// Whether it may move a cell that `clip` does not animate. The clips of one file mostly animate
    /// the same cells, and then all the others are at rest.
    #[inline(always)]
    pub fn shows_through(&self, clip: &ClipData) -> bool {
        self.ops.iter().any(|op| match *op {
            Op::Layer { .. } => false,
            Op::Sample { clip: below, .. } => {
                self.clips[below as usize].borrow().plan().animated != clip.plan().animated
            }
            _ => true,
        })
    }

    /// Each clip that it samples, with its moment and its share.
    #[inline(always)]
    pub fn samples(
        &self,
    ) -> impl Iterator<Item = (&'a ClipData, Moment, f32)> + Clone + use<'a, C, M> {
        let clips = self.clips;
        self.ops.iter().filter_map(move |op| match *op {
            Op::Sample { clip, at, share } => Some((clips[clip as usize].borrow(), at, share)),
            _ => None,
        })
    }
}
