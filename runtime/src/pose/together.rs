//! The kernel for a batch, with one character in each lane.

use super::Job;
use super::evaluate::{Batch, evaluate};
use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Scratch, Spare};
use super::simd::Kernel;
use super::targets::Targets;
use super::walk::Walk;
use crate::asset::{Hierarchy, Quad};
use crate::math::quat;

pub(super) struct Together<'a, 'b> {
    pub batch: &'a Batch<'a>,
    pub hierarchy: &'a Hierarchy,
    pub scratch: &'a mut Scratch,
    /// The first character's pose, and its skin.
    pub first: (&'a mut [Quad], Option<&'a mut [Quad]>),
    pub others: &'a mut [Job<'b>],
    /// The jobs whose memory to fetch meanwhile.
    pub next: &'a [Job<'b>],
}

impl Kernel for Together<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { batch, hierarchy, scratch, first: (pose, skin), others, next } = self;
        let (shape, live) = (batch.rig.0.shape, batch.live);
        if L::COUNT == 1 {
            unreachable!("a batch is no wider than its lanes");
        }
        let mut skins = [const { None }; MOST_LANES];
        let poses = others.iter_mut().zip(&mut skins).map(
            #[inline(always)]
            |(job, skin)| {
                *skin = job.skin.as_deref_mut();
                job.pose.split().2.open(job.recipe, live.still, hierarchy)
            },
        );
        let poses =
            Targets::new::<L>(pose, poses, next.iter().map(|job| job.pose.quads().as_ptr()));
        let skins = skin.map(
            #[inline(always)]
            |first| {
                let others = skins.into_iter().map_while(|skin| Some(skin?.quads_mut()));
                let next = next.iter().filter_map(|job| job.skin.as_deref());
                Targets::new::<L>(first, others, next.map(|skin| skin.matrices().as_ptr().cast()))
            },
        );

        let locals = scratch.result.quads::<L>(shape.quads());
        evaluate(lanes, batch, &mut scratch.spare, locals);

        let Spare { words, parents, .. } = &mut scratch.spare;
        let factors =
            &mut words.quads::<L>(shape.nodes.div_ceil(4)).as_flattened_mut()[..shape.nodes];
        let mut fetched = usize::MAX;
        for quad in live.quads.list.iter().map(|&quad| quad as usize) {
            let values = lanes.load_quad(&locals[quad]);
            poses.put(lanes, quad, values);
            // Dividing here, while the stores go out, spares the walk a long wait at each node.
            if let Some(factor) = factors.get_mut(quad) {
                *factor = lanes.store(quat::factor(values, lanes.splat(1.0)));
            }
            if std::mem::replace(&mut fetched, quad / 4) != quad / 4 {
                poses.fetch::<L>(quad);
            }
        }
        let slots = parents.quads::<L>(3 * hierarchy.slots).as_chunks_mut().0;
        Walk { lanes, batch, locals, factors, slots, poses: &poses, skins: skins.as_ref() }
            .run(hierarchy);
    }
}
