//! Which quads a batch must compute.

use super::{Detail, Mode, Op};
use crate::Rig;
use crate::asset::{LiveSet, Locals};

/// The quads to compute, and the values of all the others.
#[derive(Clone, Copy)]
pub(super) struct Live<'a> {
    pub quads: &'a LiveSet,
    pub still: &'a Locals,
}

impl<'a> Live<'a> {
    /// For a batch that all plays `ops`, if they are one clip and nothing else.
    #[inline(always)]
    pub fn of_one_clip(ops: &[Op<'a>], detail: Option<&Detail>) -> Option<Self> {
        let ([op], None) = (ops, detail) else { return None };
        let plan = &op.clip.0.plan;
        (op.role.mode == Mode::Whole).then_some(Self { quads: &plan.moving, still: &plan.still })
    }
}

/// The quads in which any clip of a batch moves, or differs from a base pose.
///
/// It is kept, since the next batch is often alike.
#[derive(Default)]
pub(super) struct Union {
    quads: LiveSet,
    pub room: usize,
    made_from: Option<u64>,
}

impl Union {
    /// Given the `recipe` of every lane, it keeps its answer, and so takes the time to compare the
    /// clips with the first. Otherwise the base is the rest pose.
    pub fn live<'a>(
        &'a mut self,
        rig: &'a Rig,
        detail: Option<&Detail>,
        lanes: &[&[Op<'a>]],
        recipe: Option<u64>,
    ) -> Live<'a> {
        // Clips often hold a part, such as a hand, in the same pose. That needs no blending.
        let first = lanes[0].first().filter(|op| op.role.mode == Mode::Whole);
        let base = first.filter(|_| recipe.is_some() && detail.is_none());
        let base = base.map(|op| &op.clip.0.plan.still);
        if recipe.is_none() || recipe != self.made_from {
            self.made_from = recipe;
            self.make(rig, detail, lanes, base);
        }
        Live { quads: &self.quads, still: base.unwrap_or(&rig.0.rest) }
    }

    fn make(&mut self, rig: &Rig, detail: Option<&Detail>, lanes: &[&[Op]], base: Option<&Locals>) {
        let shape = rig.0.shape;
        self.reserve(shape.quads());
        let has = &mut self.quads.has;
        has.clear();
        has.resize(shape.quads(), false);
        has[..shape.nodes].fill(lanes[0].iter().any(|op| op.role.mode == Mode::Model));
        let mut last = None;
        let clips = (0..lanes[0].len()).flat_map(|op| lanes.iter().map(move |lane| lane[op].clip));
        for clip in clips.filter(|&clip| last.replace(clip) != Some(clip)) {
            let plan = &clip.0.plan;
            let Some(base) = base.filter(|_| !clip.0.additive) else {
                has.iter_mut().zip(&plan.changed).for_each(|(has, changed)| *has |= changed);
                continue;
            };
            let differs = plan.still.quads.iter().zip(&base.quads).map(|(own, other)| own != other);
            for ((has, moves), differs) in has.iter_mut().zip(&plan.moving.has).zip(differs) {
                *has |= moves | differs;
            }
        }
        if let Some(detail) = detail {
            has.iter_mut().zip(detail.quads()).for_each(|(has, kept)| *has &= kept);
        }
        self.quads.update(shape, &rig.0.hierarchy);
    }

    pub fn reserve(&mut self, room: usize) {
        self.room = self.room.max(room);
        self.quads.reserve(room);
    }
}
