//! Samples props: one node of one clip, straight into a `Transform`.

use super::lanes::{Lanes, One};
use super::scratch::Scratch;
use super::simd::Kernel;
use super::{Batcher, blend, sample};
use crate::{Clip, Transform};

impl Batcher {
    /// Writes the transforms of props that all play `clip`, at `times` in its ticks.
    pub fn run_props(&mut self, clip: &Clip, times: &[i64], out: &mut [Transform]) {
        let (times, few) = times.split_at(times.len() - times.len() % self.simd.lanes());
        let (out, rest) = out.split_at_mut(times.len());
        self.scratch.begin(None);
        if !times.is_empty() {
            self.simd.run(Props { clip, times, out, scratch: &mut self.scratch });
        }
        if !few.is_empty() {
            Props { clip, times: few, out: rest, scratch: &mut self.scratch }.run(One);
        }
    }
}

struct Props<'a> {
    clip: &'a Clip,
    /// It fills whole groups of lanes.
    times: &'a [i64],
    out: &'a mut [Transform],
    scratch: &'a mut Scratch,
}

/// Groups go through each stage together, since one alone is a long chain of waiting.
const GROUPS: usize = 8;

impl Kernel for Props<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { clip, times, out, scratch } = self;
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
        let out: &mut [[f32; 10]] = bytemuck::cast_slice_mut(&mut out[..times.len()]);
        for (times, out) in times.chunks(GROUPS * L::COUNT).zip(out.chunks_mut(GROUPS * L::COUNT)) {
            let times = times.chunks_exact(L::COUNT);
            for (locals, times) in locals.chunks_exact_mut(shape.quads()).zip(times) {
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
