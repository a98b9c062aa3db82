//! Samples props: one node of one clip, straight into a `Transform`.

use super::lanes::{Lanes, One};
use super::prefetch::prefetch_lines;
use super::scratch::Scratch;
use super::simd::Kernel;
use super::{Batcher, blend, sample};
use crate::{Clip, Transform};

impl Batcher {
    /// Writes the transforms of props that all play `clip`, at `times` in its ticks.
    ///
    /// Meanwhile it fetches as many players from `next` on, and the transforms that follow.
    pub fn run_props<P>(
        &mut self,
        clip: &Clip,
        times: &[i64],
        next: *const P,
        out: &mut [Transform],
    ) {
        let (times, few) = times.split_at(times.len() - times.len() % self.simd.lanes());
        let (out, rest) = out.split_at_mut(times.len());
        self.scratch.begin(None);
        if !times.is_empty() {
            self.simd.run(Props { clip, times, next, out, scratch: &mut self.scratch });
        }
        if !few.is_empty() {
            Props { clip, times: few, next, out: rest, scratch: &mut self.scratch }.run(One);
        }
    }
}

struct Props<'a, P> {
    clip: &'a Clip,
    /// It fills whole groups of lanes.
    times: &'a [i64],
    next: *const P,
    out: &'a mut [Transform],
    scratch: &'a mut Scratch,
}

/// Groups go through each stage together, since one alone is a long chain of waiting.
const GROUPS: usize = 8;

impl<P> Kernel for Props<'_, P> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { clip, times, mut next, out, scratch } = self;
        let shape = clip.0.rig.0.shape;
        if shape.nodes == 0 {
            return;
        }
        let groups = GROUPS.min(times.len() / L::COUNT);
        let locals = scratch.result.quads::<L>(groups * shape.quads());
        let quads @ [rotation, translation, scale] = shape.of_node(clip.0.prop_node);
        for locals in locals.chunks_exact_mut(shape.quads()) {
            for quad in quads {
                locals[quad] = lanes.store_quad(lanes.splat_quad(clip.0.plan.still.quads[quad]));
            }
        }
        let mut next_out = out.as_ptr().wrapping_add(2 * GROUPS * L::COUNT);
        let out: &mut [[f32; 10]] = bytemuck::cast_slice_mut(&mut out[..times.len()]);
        for (times, out) in times.chunks(GROUPS * L::COUNT).zip(out.chunks_mut(GROUPS * L::COUNT)) {
            let times = times.chunks_exact(L::COUNT);
            for (locals, times) in locals.chunks_exact_mut(shape.quads()).zip(times) {
                fetch_group::<L, _>(&mut next);
                fetch_group::<L, _>(&mut next_out);
                sample::decode(lanes, clip, times, None, &mut scratch.spare.words, locals);
            }
            let out = out.chunks_exact_mut(L::COUNT);
            for (locals, out) in locals.chunks_exact(shape.quads()).zip(out) {
                let [x, y, z, w] = blend::normalize(lanes, lanes.load_quad(&locals[rotation]));
                let ([tx, ty, tz, _], [sx, sy, sz, _]) =
                    (lanes.load_quad(&locals[translation]), lanes.load_quad(&locals[scale]));
                // A transform is ten numbers, so three overlapping quads cover it.
                for (at, values) in [(0, [tx, ty, tz, x]), (3, [x, y, z, w]), (6, [w, sx, sy, sz])]
                {
                    lanes.scatter(
                        values,
                        #[inline(always)]
                        |lane, quad| out[lane][at..at + 4].copy_from_slice(&quad),
                    );
                }
            }
        }
    }
}

/// Fetches an item for each lane, and moves past them.
#[inline(always)]
fn fetch_group<L: Lanes, T>(items: &mut *const T) {
    prefetch_lines(*items, (L::COUNT * size_of::<T>()).div_ceil(64));
    *items = items.wrapping_add(L::COUNT);
}
