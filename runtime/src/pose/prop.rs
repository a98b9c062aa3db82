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

impl<P: Prop> Kernel for Props<'_, P> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        // Several groups go through each stage in turn, since one alone is a long chain of waiting.
        const GROUPS: usize = 8;
        let (mut times, mut clips) = ([[0; MOST_LANES]; GROUPS], [None; GROUPS]);
        let size = GROUPS * L::COUNT;
        for (props, out) in self.props.chunks(size).zip(self.out.chunks_mut(size)) {
            for (group, props) in props.chunks(L::COUNT).enumerate() {
                clips[group] = common_clip::<L>(props, &mut times[group]);
            }
            for (group, (props, out)) in
                props.chunks(L::COUNT).zip(out.chunks_mut(L::COUNT)).enumerate()
            {
                match clips[group] {
                    Some(clip) => write(lanes, clip, &times[group], self.scratch, out),
                    None => *self.all &= one_by_one(props, self.scratch, out),
                }
            }
        }
    }
}

/// The clip that fills every lane, if there is one.
#[inline(always)]
fn common_clip<'a, L: Lanes>(
    props: &'a [impl Prop],
    times: &mut [i64; MOST_LANES],
) -> Option<&'a Clip> {
    let (clip, _) = props.first()?.alone()?;
    let timing = clip.0.timing;
    for (prop, ticks) in props.get(..L::COUNT)?.iter().zip(times) {
        let (_, clock) = prop.alone().filter(|(own, _)| *own == clip)?;
        *ticks = timing.shown_by(clock);
    }
    Some(clip)
}

fn one_by_one(props: &[impl Prop], scratch: &mut Scratch, out: &mut [Transform]) -> bool {
    let (mut times, mut all) = ([0; MOST_LANES], true);
    for (prop, out) in props.chunks(1).zip(out.chunks_mut(1)) {
        match common_clip::<One>(prop, &mut times) {
            Some(clip) => write(One, clip, &times, scratch, out),
            None => all = false,
        }
    }
    all
}

#[inline(always)]
fn write<L: Lanes>(
    lanes: L,
    clip: &Clip,
    times: &[i64; MOST_LANES],
    scratch: &mut Scratch,
    out: &mut [Transform],
) {
    let shape = clip.0.rig.0.shape;
    if shape.nodes == 0 {
        return;
    }
    let locals = scratch.result.quads::<L>(shape.quads());
    let quads @ [rotation, translation, scale] = shape.of_node(clip.0.prop_node);
    for quad in quads {
        locals[quad] = lanes.store_quad(lanes.splat_quad(clip.0.plan.still.quads[quad]));
    }
    sample::decode(lanes, clip, times, None, All, &mut scratch.spare.words, locals);
    let [x, y, z, w] = blend::normalize(lanes, lanes.load_quad(&locals[rotation]));
    let ([tx, ty, tz, _], [sx, sy, sz, _]) =
        (lanes.load_quad(&locals[translation]), lanes.load_quad(&locals[scale]));
    // A transform is ten numbers, so three overlapping quads cover it.
    let out: &mut [[f32; 10]] = bytemuck::cast_slice_mut(&mut out[..L::COUNT]);
    for (at, values) in [(0, [tx, ty, tz, x]), (3, [x, y, z, w]), (6, [w, sx, sy, sz])] {
        lanes.scatter(
            values,
            #[inline(always)]
            |lane, quad| out[lane][at..at + 4].copy_from_slice(&quad),
        );
    }
}
