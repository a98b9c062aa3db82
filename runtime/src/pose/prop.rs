//! Samples props: one node of one clip, straight into a `Transform`.

use super::lanes::{Lanes, MOST_LANES, One};
use super::sample::{self, All};
use super::scratch::Scratch;
use super::simd::Kernel;
use super::{Batcher, blend};
use crate::asset::Cursor;
use crate::{Clip, Transform};

/// Something that plays on a prop.
pub(crate) trait Prop {
    /// Its clip and its place in it, if it plays one clip and nothing else.
    fn alone(&self) -> Option<(&Clip, Cursor)>;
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
        let mut cursors = [Cursor::default(); MOST_LANES];
        for (props, out) in self.props.chunks(L::COUNT).zip(self.out.chunks_mut(L::COUNT)) {
            match common_clip::<L>(props, &mut cursors) {
                Some(clip) => write(lanes, clip, &cursors, self.scratch, out),
                None => *self.all &= one_by_one(props, self.scratch, out),
            }
        }
    }
}

/// The clip that fills every lane, if there is one.
#[inline(always)]
fn common_clip<'a, L: Lanes>(
    props: &'a [impl Prop],
    cursors: &mut [Cursor; MOST_LANES],
) -> Option<&'a Clip> {
    let mut common = None;
    for (prop, place) in props.get(..L::COUNT)?.iter().zip(cursors) {
        let (clip, cursor) = prop.alone()?;
        if *common.get_or_insert(clip) != clip {
            return None;
        }
        *place = cursor;
    }
    common
}

fn one_by_one(props: &[impl Prop], scratch: &mut Scratch, out: &mut [Transform]) -> bool {
    let (mut cursors, mut all) = ([Cursor::default(); MOST_LANES], true);
    for (prop, out) in props.chunks(1).zip(out.chunks_mut(1)) {
        match common_clip::<One>(prop, &mut cursors) {
            Some(clip) => write(One, clip, &cursors, scratch, out),
            None => all = false,
        }
    }
    all
}

#[inline(always)]
fn write<L: Lanes>(
    lanes: L,
    clip: &Clip,
    cursors: &[Cursor; MOST_LANES],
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
    sample::decode(lanes, clip, cursors, None, All, &mut scratch.words, locals);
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
