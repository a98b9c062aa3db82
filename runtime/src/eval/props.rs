//! Samples props: one node of one clip, straight into a `Transform`.

use super::batch_decode::{decode_the_rest, transpose_rows, unpack};
use super::scratch::sized;
use crate::asset::{Block, Clip, PackedPair};
use crate::math::{Transform, quat};
use crate::simd::{Cells, Kernel, Lanes, Simd, Values, prefetch, prefetch_lines};

/// Props go through each stage of the kernel so many at a time, since one batch alone is a long
/// chain of waiting.
const GROUP: usize = 64;
/// How many clips can gather props at once.
const GROUPS: usize = 64;

/// Props that wait for others of their clip, so that the order they were spawned in does not matter.
#[derive(Default)]
pub(crate) struct PropBatches {
    /// A clip's id chooses its group. They are all empty between calls.
    groups: Vec<Group>,
    scratch: Vec<Block>,
}

#[derive(Clone)]
struct Group {
    count: usize,
    times: [i64; GROUP],
    rows: [u32; GROUP],
}

/// Takes props one by one, and writes their transforms by the end of [`finish`](Self::finish).
pub(crate) struct PropQueue<'s, 'a> {
    simd: Simd,
    scratch: &'s mut Vec<Block>,
    groups: &'s mut [Group; GROUPS],
    clips: [Option<&'a Clip>; GROUPS],
    /// The players that come next, for the kernel to fetch while it computes.
    pub upcoming: *const [u8; 32],
}

impl PropBatches {
    pub fn queue<'s, 'a>(&'s mut self, simd: Simd) -> PropQueue<'s, 'a> {
        self.reserve();
        let groups = self.groups.first_chunk_mut().expect("it was just filled");
        PropQueue {
            simd,
            scratch: &mut self.scratch,
            groups,
            clips: [None; GROUPS],
            upcoming: std::ptr::null(),
        }
    }

    pub fn match_size(&mut self, other: &Self) {
        if !other.groups.is_empty() {
            self.reserve();
        }
        sized(&mut self.scratch, other.scratch.len());
    }

    fn reserve(&mut self) {
        self.groups.resize_with(GROUPS, || Group { count: 0, times: [0; GROUP], rows: [0; GROUP] });
    }
}

impl<'a> PropQueue<'_, 'a> {
    /// Has `out[row]` show `clip` at `ticks`, and the rows after it at the ticks that `more` writes
    /// into the room that is left. That returns how many those were, and so does this.
    #[inline(always)]
    pub fn push(
        &mut self,
        clip: &'a Clip,
        ticks: i64,
        row: usize,
        out: &mut [Transform],
        more: impl FnOnce(&mut [i64]) -> usize,
    ) -> usize {
        let index = clip.data().id() as usize % GROUPS;
        if self.clips[index] != Some(clip) || self.groups[index].count >= GROUP {
            self.run(index, out);
            self.clips[index] = Some(clip);
        }
        prefetch(out.as_ptr().wrapping_add(row));
        let Group { count, times, rows } = &mut self.groups[index];
        let first = *count % GROUP;
        times[first] = ticks;
        rows[first] = row as u32;
        let added = more(&mut times[first + 1..]);
        rows[first + 1..][..added]
            .iter_mut()
            .zip(row as u32 + 1..)
            .for_each(|(own, row)| *own = row);
        *count = first + added + 1;
        added
    }

    pub fn finish(mut self, out: &mut [Transform]) {
        for index in 0..GROUPS {
            if self.clips[index].is_some() {
                self.run(index, out);
            }
        }
    }

    #[inline(never)]
    fn run(&mut self, index: usize, out: &mut [Transform]) {
        let Group { count, times, rows } = &mut self.groups[index];
        let count = std::mem::take(count);
        let Some(clip) = self.clips[index].filter(|_| count > 0) else { return };
        // Spare lanes repeat the first prop.
        let padded = count.next_multiple_of(self.simd.lanes());
        for spare in count..padded {
            times[spare] = times[0];
            rows[spare] = rows[0];
        }
        let (times, rows) = (&times[..padded], &rows[..padded]);
        self.simd.run(Props {
            clip,
            times,
            rows,
            out,
            scratch: self.scratch,
            upcoming: self.upcoming,
        });
    }
}

/// The kernel, with a prop in each lane.
struct Props<'a> {
    clip: &'a Clip,
    /// These two fill whole batches.
    times: &'a [i64],
    rows: &'a [u32],
    out: &'a mut [Transform],
    scratch: &'a mut Vec<Block>,
    upcoming: *const [u8; 32],
}

impl Kernel for Props<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { clip, times, rows, out, scratch, mut upcoming } = self;
        let (plan, layout) = (clip.plan(), clip.own_rig().layout());
        if layout.nodes == 0 {
            return;
        }
        let quads = layout.of_node(plan.prop_node);
        let packed = quads.map(|quad| {
            let half = |pair: &PackedPair| pair.quads.iter().position(|&own| own as usize == quad);
            plan.packed.iter().find_map(|pair| Some((pair, half(pair)?)))
        });
        let still = quads.map(|quad| Block::quads(&plan.still)[quad]);
        let has_more = !plan.loose.is_empty() || !plan.stepped.is_empty();
        let for_locals = 3 * GROUP / Block::QUADS;
        let scratch = sized(scratch, for_locals + plan.stride.div_ceil(2));
        let (locals, words) = scratch.split_at_mut(for_locals);
        let locals = bytemuck::cast_slice_mut::<_, Cells<L>>(locals).as_chunks_mut::<3>().0;
        let words = bytemuck::cast_slice_mut(words);

        let mut frames = [0; GROUP];
        let mut shares = [0.0; GROUP];
        for ((frame, share), &ticks) in frames.iter_mut().zip(&mut shares).zip(times) {
            (*frame, *share) = clip.timing().locate(ticks);
        }
        let first = rows[0] as usize;
        let are_neighbours = rows[rows.len() - 1] as usize + 1 == first + rows.len();
        let mut fetched = out.as_ptr().wrapping_add(first);
        for (batch, locals) in locals.iter_mut().enumerate().take(times.len() / L::COUNT) {
            if are_neighbours {
                prefetch_lines(fetched, (L::COUNT * size_of::<Transform>()).div_ceil(64));
                prefetch_lines(upcoming, L::COUNT / 2);
                fetched = fetched.wrapping_add(L::COUNT);
                upcoming = upcoming.wrapping_add(L::COUNT);
            }
            let words =
                transpose_rows(lanes, clip.data(), &frames[batch * L::COUNT..][..L::COUNT], words);
            let share = lanes.load(&bytemuck::cast_slice(&shares)[batch]);
            for part in 0..3 {
                locals[part] = lanes.store_quad(match packed[part] {
                    Some((pair, half)) => unpack(lanes, pair, half, words, share),
                    None => lanes.splat_quad(still[part]),
                });
            }
            for lane in (0..L::COUNT).filter(|_| has_more) {
                let at = clip.timing().moment(times[batch * L::COUNT + lane]);
                decode_the_rest(clip.data(), at, &mut |cell, value| {
                    if let Some(part) = quads.iter().position(|&quad| quad == cell / 4) {
                        L::numbers(&mut locals[part][cell % 4])[lane] = value;
                    }
                });
            }
        }

        let out: &mut [[f32; 10]] = bytemuck::cast_slice_mut(out);
        for ([rotation, translation, scale], rows) in locals.iter().zip(rows.chunks_exact(L::COUNT))
        {
            let [x, y, z, w] = quat::unit(lanes.load_quad(rotation));
            let [tx, ty, tz, _] = lanes.load_quad(translation);
            let [sx, sy, sz, _] = lanes.load_quad(scale);
            // A transform is ten numbers, so three overlapping quads cover it.
            let quads = [[tx, ty, tz, x], [x, y, z, w], [w, sx, sy, sz]];
            match are_neighbours {
                true => put(lanes, quads, &mut out[rows[0] as usize..][..L::COUNT], |lane| lane),
                false => put(lanes, quads, out, |lane| rows[lane] as usize),
            }
        }
    }
}

#[inline(always)]
fn put<L: Lanes>(
    lanes: L,
    quads: [Values<L>; 3],
    out: &mut [[f32; 10]],
    row: impl Fn(usize) -> usize,
) {
    for (at, values) in [0, 3, 6].into_iter().zip(quads) {
        lanes.scatter(
            values,
            #[inline(always)]
            |lane, quad| out[row(lane)][at..at + 4].copy_from_slice(&quad),
        );
    }
}
