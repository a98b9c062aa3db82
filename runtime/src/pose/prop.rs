//! Samples props: one node of one clip, straight into a `Transform`.

use super::lanes::{Lanes, MOST_LANES, One};
use super::sample::{self, All};
use super::scratch::Scratch;
use super::simd::Kernel;
use super::{Batcher, blend};
use crate::time::Clock;
use crate::{Clip, Transform};

/// Something that plays on a prop.
pub(crate) trait Prop {
    /// Its clip and its clock, if it plays one clip and nothing else.
    fn alone(&self) -> Option<(&Clip, &Clock)>;
}

impl Batcher {
    /// Writes the transform of each of `props` that plays one clip alone, and tells if all did.
    pub fn run_props(&mut self, props: &[impl Prop], out: &mut [Transform]) -> bool {
        let mut all = true;
        self.scratch.result_of = None;
        self.simd.run(Props { props, out, scratch: &mut self.scratch, all: &mut all });
        all
    }
}

struct Props<'a, P> {
    props: &'a [P],
    out: &'a mut [Transform],
    scratch: &'a mut Scratch,
    all: &'a mut bool,
}

/// Groups go through each stage together, since one alone is a long chain of waiting.
const GROUPS: usize = 8;

impl<P: Prop> Kernel for Props<'_, P> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let mut times = [0; GROUPS * MOST_LANES];
        let size = GROUPS * L::COUNT;
        for (props, out) in self.props.chunks(size).zip(self.out.chunks_mut(size)) {
            let mut done = 0;
            while done < props.len() {
                let (clip, count) = run_of_one_clip(&props[done..], &mut times);
                let whole = count / L::COUNT * L::COUNT;
                match clip {
                    Some(clip) if whole > 0 => {
                        write(lanes, clip, &times[..whole], self.scratch, &mut out[done..])
                    }
                    Some(clip) => write_few(clip, &times[..count], self.scratch, &mut out[done..]),
                    None => *self.all = false,
                }
                done += if whole > 0 { whole } else { count.max(1) };
            }
        }
    }
}

/// The first prop's clip, and how many in a row play it. Their times go to `times`.
#[inline(always)]
fn run_of_one_clip<'a>(props: &'a [impl Prop], times: &mut [i64]) -> (Option<&'a Clip>, usize) {
    let Some((clip, _)) = props[0].alone() else { return (None, 0) };
    let (timing, mut count) = (clip.0.timing, 0);
    for (prop, ticks) in props.iter().zip(times) {
        let Some((_, clock)) = prop.alone().filter(|(own, _)| *own == clip) else { break };
        (*ticks, count) = (timing.shown_by(clock), count + 1);
    }
    (Some(clip), count)
}

#[inline(never)]
fn write_few(clip: &Clip, times: &[i64], scratch: &mut Scratch, out: &mut [Transform]) {
    write(One, clip, times, scratch, out);
}

/// `times` fills whole groups of lanes.
#[inline(always)]
fn write<L: Lanes>(
    lanes: L,
    clip: &Clip,
    times: &[i64],
    scratch: &mut Scratch,
    out: &mut [Transform],
) {
    let (shape, groups) = (clip.0.rig.0.shape, times.len() / L::COUNT);
    if shape.nodes == 0 {
        return;
    }
    let locals = scratch.result.quads::<L>(groups * shape.quads());
    let quads @ [rotation, translation, scale] = shape.of_node(clip.0.prop_node);
    for (locals, times) in locals.chunks_exact_mut(shape.quads()).zip(times.chunks_exact(L::COUNT))
    {
        for quad in quads {
            locals[quad] = lanes.store_quad(lanes.splat_quad(clip.0.plan.still.quads[quad]));
        }
        sample::decode(lanes, clip, times, None, All, &mut scratch.spare.words, locals);
    }
    for locals in locals.chunks_exact_mut(shape.quads()) {
        locals[rotation] =
            lanes.store_quad(blend::normalize(lanes, lanes.load_quad(&locals[rotation])));
    }
    let out: &mut [[f32; 10]] = bytemuck::cast_slice_mut(out);
    for (locals, out) in locals.chunks_exact(shape.quads()).zip(out.chunks_exact_mut(L::COUNT)) {
        let [x, y, z, w] = lanes.load_quad(&locals[rotation]);
        let ([tx, ty, tz, _], [sx, sy, sz, _]) =
            (lanes.load_quad(&locals[translation]), lanes.load_quad(&locals[scale]));
        // A transform is ten numbers, so three overlapping quads cover it.
        for (at, values) in [(0, [tx, ty, tz, x]), (3, [x, y, z, w]), (6, [w, sx, sy, sz])] {
            lanes.scatter(
                values,
                #[inline(always)]
                |lane, quad| out[lane][at..at + 4].copy_from_slice(&quad),
            );
        }
    }
}
