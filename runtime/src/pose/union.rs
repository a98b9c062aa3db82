//! Which quads a batch must compute.

use super::op::hash;
use super::{Detail, Mode, Op};
use crate::Rig;
use crate::asset::{Locals, QuadSet};

/// The quads to compute, and the values of all the others.
#[derive(Clone, Copy)]
pub(super) struct Live<'a> {
    pub quads: &'a QuadSet,
    pub still: &'a Locals,
    /// Stands for both.
    pub key: u64,
}

impl<'a> Live<'a> {
    /// For a batch that all plays `ops`, if they are one clip and nothing else.
    #[inline(always)]
    pub fn of_one_clip(ops: &[Op<'a>], detail: Option<&Detail>) -> Option<Self> {
        let ([op], None) = (ops, detail) else { return None };
        let clip = &*op.clip.0;
        let live = Self { quads: &clip.plan.moving, still: &clip.plan.still, key: clip.id };
        (op.role.mode == Mode::Whole).then_some(live)
    }
}

/// The quads that any clip of a batch changes. It is kept, since the next batch is often alike.
#[derive(Default)]
pub(super) struct Union {
    quads: QuadSet,
    pub room: usize,
    made_from: Option<u64>,
    key: u64,
}

impl Union {
    /// `recipe`, if there is one, is a hash of all the other arguments.
    pub fn live<'a>(
        &'a mut self,
        rig: &'a Rig,
        detail: Option<&Detail>,
        lanes: &[&[Op]],
        recipe: Option<u64>,
    ) -> Live<'a> {
        if recipe.is_none() || recipe != self.made_from {
            self.made_from = recipe;
            self.make(rig, detail, lanes);
        }
        Live { quads: &self.quads, still: &rig.0.rest, key: self.key }
    }

    fn make(&mut self, rig: &Rig, detail: Option<&Detail>, lanes: &[&[Op]]) {
        let shape = rig.0.shape;
        self.reserve(shape.quads());
        let has = &mut self.quads.has;
        has.clear();
        has.resize(shape.quads(), false);
        has[..shape.nodes].fill(lanes[0].iter().any(|op| op.role.mode == Mode::Model));
        let mut last = None;
        let clips = (0..lanes[0].len()).flat_map(|op| lanes.iter().map(move |lane| lane[op].clip));
        for clip in clips.filter(|&clip| last.replace(clip) != Some(clip)) {
            has.iter_mut().zip(&clip.0.plan.changed).for_each(|(has, changed)| *has |= changed);
        }
        if let Some(detail) = detail {
            has.iter_mut().zip(detail.quads()).for_each(|(has, kept)| *has &= kept);
        }
        self.quads.relist();
        // The top bit keeps it apart from the keys that are clips' ids.
        self.key = self.quads.list.iter().fold(!0, |key, &quad| hash(key, quad.into())) | 1 << 63;
    }

    pub fn reserve(&mut self, room: usize) {
        self.room = self.room.max(room);
        self.quads.has.reserve(room.saturating_sub(self.quads.has.len()));
        self.quads.list.reserve(room.saturating_sub(self.quads.list.len()));
    }
}
