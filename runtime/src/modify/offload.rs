//! Splits a character's modifiers between the CPU and the GPU.
//!
//! The CPU runs the first few, up to the last that remembers anything, on their own chains. The GPU is given
//! what they wrote, and runs the rest. Placed feet that come last of those only find their footholds.

use arrayvec::ArrayVec;

use super::batch::Posed;
use super::kinds::public::FootPlacement;
use super::kinds::{AnyModifier, Needs, Sealed};
use super::modifiers::Modifiers;
use crate::asset::{BlockSet, Rig};
use crate::math::{Matrix, Quad, Transform, quat};
use crate::program::{Code, Words};
use crate::simd::{MOST_LANES, Simd};

#[inline(always)]
fn acts(modifier: &AnyModifier, rig: &Rig) -> bool {
    modifier.kind_and_node(rig).is_some()
}

impl Modifiers {
    /// Whether any is of a kind that the GPU lacks.
    #[inline]
    pub(crate) fn need_a_pose(&self, rig: &Rig) -> bool {
        self.all().any(|modifier| !modifier.goes_to_gpu() && acts(modifier, rig))
    }

    /// How many the CPU would have to solve, for a character at `place`.
    #[inline]
    pub(crate) fn count_for_cpu(&self, rig: &Rig, place: &Transform) -> usize {
        let mut count = 0;
        for (index, modifier) in self.all().enumerate() {
            if acts(modifier, rig) && modifier.needs(rig, place) == Needs::Chain {
                count = index + 1;
            }
        }
        count
    }

    /// Chooses those, and tells whether there are any.
    #[inline]
    pub(crate) fn split(&mut self, rig: &Rig, place: &Transform) -> bool {
        self.aimed_from = Some(*place);
        let count = self.count_for_cpu(rig, place);
        if count > 0 || self.solved.is_some() {
            let solved = self.solved.get_or_insert_default();
            solved.count = count;
            solved.quads.clear();
        }
        count > 0
    }

    #[inline]
    fn solved_count(&self) -> usize {
        self.solved.as_ref().map_or(0, |solved| solved.count)
    }

    /// The quads that the CPU's part wrote. They are of another rig if the pose has just been replaced.
    #[inline]
    fn solved_quads(&self, rig: &Rig) -> impl Iterator<Item = (u32, Quad)> {
        let quads = self.solved.as_ref().map_or(&[][..], |solved| &solved.quads).iter().copied();
        quads.filter(|&(quad, _)| (quad as usize) < rig.layout().quads())
    }

    /// The last of the CPU's part, if that places feet.
    #[inline]
    fn last_feet(&self, rig: &Rig) -> Option<&FootPlacement> {
        let last = self.all().nth(self.solved_count().checked_sub(1)?)?;
        FootPlacement::peek(last).filter(|_| acts(last, rig))
    }

    /// Where the GPU aims their goals from: where the step had the model or, if the game has since changed
    /// them, where that is `now`.
    #[inline]
    pub(crate) fn aim_from(&self, now: impl FnOnce() -> Transform) -> Transform {
        self.aimed_from.unwrap_or_else(now)
    }

    fn for_cpu(&self, rig: &Rig) -> impl Iterator<Item = &AnyModifier> {
        self.all().take(self.solved_count()).filter(|own| acts(own, rig))
    }

    #[inline]
    fn for_gpu(&self, rig: &Rig) -> impl Iterator<Item = &AnyModifier> {
        self.all().skip(self.solved_count()).filter(|own| acts(own, rig))
    }

    /// Whether the CPU's parts of the two can run side by side.
    pub(crate) fn solve_with(&self, other: &Self, rig: &Rig) -> bool {
        let mut others = other.for_cpu(rig);
        self.for_cpu(rig).all(|own| others.next().is_some_and(|other| own.batches_with(other)))
            && others.next().is_none()
    }

    /// The blocks that the CPU's part reads.
    pub(crate) fn blocks_to_solve(&self, rig: &Rig) -> BlockSet {
        let mut blocks = BlockSet::NONE;
        let mut add = |node| blocks |= rig.blocks_down_to(node);
        for modifier in self.for_cpu(rig) {
            modifier.visit_written(rig, |_, node| add(node));
            modifier.space().into_iter().for_each(&mut add);
        }
        blocks
    }

    /// Runs the CPU's part for each of `posed`, and keeps what that wrote.
    pub(crate) fn solve(simd: Simd, each: &mut [&mut Self], posed: &mut Posed) {
        let rig = posed.rig;
        let mut lists: ArrayVec<_, MOST_LANES> = ArrayVec::new();
        for own in each.iter_mut() {
            let count = own.solved_count();
            if let Some(AnyModifier::FootPlacement(feet)) = own.all_mut().take(count).last() {
                feet.leave_pose_to_gpu();
            }
            lists.push(own.all_mut().take(count).filter(|own| acts(own, rig)));
        }
        loop {
            let mut batch: ArrayVec<_, MOST_LANES> =
                lists.iter_mut().filter_map(Iterator::next).collect();
            if batch.is_empty() {
                break;
            }
            AnyModifier::apply(simd, &mut batch, posed);
        }
        drop(lists);
        for (own, (locals, _)) in each.iter_mut().zip(&posed.characters) {
            let count = own.solved_count() - usize::from(own.last_feet(rig).is_some());
            let Some(mut solved) = own.solved.take() else { continue };
            for modifier in own.all().take(count).filter(|own| acts(own, rig)) {
                modifier.visit_written(rig, |quad, _| {
                    solved.quads.push((quad as u32, locals.quads()[quad]));
                });
            }
            own.solved = Some(solved);
        }
    }

    /// Tells each [`FootPlacement`](crate::FootPlacement) of the CPU's part where its feet are.
    pub(crate) fn note_feet(&mut self, rig: &Rig, mut matrix: impl FnMut(usize) -> Matrix) {
        let count = self.solved_count();
        for modifier in self.all_mut().take(count).filter(|own| acts(own, rig)) {
            modifier.note_feet(&mut matrix);
        }
    }

    fn put_solved(&self, posed: &mut Posed) {
        for (quad, values) in self.solved_quads(posed.rig) {
            posed.characters[0].0.quads_mut([quad as usize])[quad as usize] = values;
        }
        self.last_feet(posed.rig).into_iter().for_each(|feet| feet.finish_as_gpu(posed));
    }

    /// Does to one character what the GPU is to do. A goal that finds itself near a seam remembers that, and
    /// so is the CPU's from the next step.
    pub(crate) fn apply_as_gpu(&mut self, simd: Simd, posed: &mut Posed) {
        self.put_solved(posed);
        let (count, rig) = (self.solved_count(), posed.rig);
        let has_op = |own: &AnyModifier| acts(own, rig) && own.as_on_gpu().is_some();
        for modifier in self.all_mut().skip(count).filter(|own| has_op(own)) {
            AnyModifier::apply(simd, &mut [modifier], posed);
        }
    }

    /// The same, but it changes no modifier.
    pub(crate) fn preview_gpu(&self, simd: Simd, posed: &mut Posed) {
        self.put_solved(posed);
        for mut modifier in self.for_gpu(posed.rig).filter_map(AnyModifier::as_on_gpu) {
            AnyModifier::apply(simd, &mut [&mut modifier], posed);
        }
    }

    /// Appends the ops that do so.
    #[inline]
    pub(crate) fn write_ops(&self, rig: &Rig, place: &Transform, words: &mut Words) {
        if self.solved_count() > 0 {
            words.set(self.solved_quads(rig));
            self.last_feet(rig).into_iter().for_each(|feet| feet.write_ops(words));
        }
        let mut needs_place = place.rotation != quat::IDENTITY || place.scale != [1.0; 3];
        for modifier in self.for_gpu(rig) {
            if std::mem::take(&mut needs_place) {
                words.op(Code::Place, 0, |words| {
                    words.numbers(&place.rotation);
                    words.numbers(&place.scale);
                });
            }
            modifier.write_op(place.translation, words);
        }
    }
}
