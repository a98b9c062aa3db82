//! How to read one clip's rows, worked out once from its packed description.

use std::sync::Arc;

use rkyv::rend::u32_le;

use super::Rig;
use super::blocks::{Block, BlockSet, QuadSet};
use super::cell_set::CellSet;
use super::routes::Route;
use super::still_node::StillNode;
use crate::blob::layout::WINDOW;
use crate::blob::schema::{ArchivedClip, Steps, kind, width};
use crate::blob::{layout as rows, owned};
use crate::math::{Quad, lerp, quat};

/// What every step reads comes first, so as to touch few cache lines.
#[repr(C)]
pub(crate) struct Plan {
    /// The values of what does not move.
    pub still: Box<[Block]>,
    /// The blocks that are not always at rest or, in an additive clip, at no change.
    pub changed: BlockSet,
    /// The blocks with a cell that the clip does not animate.
    pub unanimated: BlockSet,
    /// Words in a row.
    pub stride: usize,
    pub packed: Box<[PackedPair]>,
    /// These and the stepped cells are written over the packed ones.
    pub loose: Box<[LooseChannel]>,
    pub stepped: Box<[Stepped]>,
    /// The cells that the clip animates. Padding counts as animated. Equal sets are shared, and so quick to compare.
    pub animated: Arc<CellSet>,
    /// For each block, the quads that move, and those that are packed.
    pub moving: Box<[QuadSet]>,
    pub packed_quads: Box<[QuadSet]>,
    pub still_nodes: Box<[StillNode]>,
    /// Whether each quad is a reason for its block to be `changed`.
    pub changed_quads: Box<[bool]>,
    /// The node whose transform a prop takes: the first that moves.
    pub prop_node: usize,
}

/// The eight cells of two quads, each of which is `(word & mask) * step + base`. The step does the
/// work of a shift, and a constant cell has a mask of zero. The whole is two cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct PackedPair {
    /// The first of the [`WINDOW`] words of a row that hold its cells, and each cell's place among those.
    pub window: u32,
    pub words: [u8; 8],
    /// A quad with no neighbour in its window is named twice.
    pub quads: [u32; 2],
    pub blocks: BlockSet,
    pub masks: [u32; 8],
    pub steps: [f32; 8],
    pub bases: [f32; 8],
}

impl PackedPair {
    /// Where in a row a cell's word is.
    #[inline(always)]
    pub fn word(&self, cell: usize) -> usize {
        self.window as usize + usize::from(self.words[cell])
    }
}

/// Half of a [`PackedPair`].
#[derive(Clone, Copy, Default)]
struct PackedQuad {
    words: [u32; 4],
    masks: [u32; 4],
    steps: Quad,
    bases: Quad,
}

impl PackedQuad {
    /// The words of its packed cells.
    fn words(&self) -> impl Iterator<Item = u32> + Clone {
        (0..4).filter(|&cell| self.masks[cell] != 0).map(|cell| self.words[cell])
    }
}

/// The first of some words, if they lie within one [`WINDOW`].
fn window(words: impl Iterator<Item = u32> + Clone) -> Option<u32> {
    let first = words.clone().min()?;
    (words.max()? - first < WINDOW as u32).then_some(first)
}

/// A cell that is decoded alone: one whose word is an `f32`, or lies far from the others of its quad, as
/// a morph weight of another rig's may.
pub(crate) struct LooseChannel {
    pub cell: usize,
    pub word: usize,
    /// `None` for an `f32`.
    pub(super) mask: Option<u32>,
    pub(super) step: f32,
    pub(super) base: f32,
}

impl LooseChannel {
    /// Its value at `share` of the way between its words in two rows.
    #[inline]
    pub fn between(&self, words: [u32_le; 2], share: f32) -> f32 {
        let level = |word| self.mask.map_or(f32::from_bits(word), |mask| (word & mask) as f32);
        let [from, to] = words.map(|word| level(word.to_native()));
        // Unlike whole levels, floats may not lerp all the way to the last frame.
        (if share < 1.0 { lerp(from, to, share) } else { to }) * self.step + self.base
    }
}

/// A track that jumps, in the cells from `cell` on.
pub(crate) struct Stepped {
    pub cell: usize,
    pub(super) width: usize,
    pub(super) steps: Steps,
}

impl Stepped {
    pub fn at(&self, ticks: i64) -> &[f32] {
        let step = self.steps.times.partition_point(|&time| time <= ticks).saturating_sub(1);
        &self.steps.values[step * self.width..][..self.width]
    }
}

/// Another rig to play on, and where each of the clip's cells goes in that.
pub(super) type Onto<'a> = (&'a Rig, &'a [Option<Route>]);

impl Plan {
    /// `source` is the rig that `clip` was baked with.
    pub(super) fn new(clip: &ArchivedClip, source: &Rig, onto: Option<Onto>) -> Self {
        let rig = onto.map_or(source, |(rig, _)| rig);
        let layout = rig.layout();
        let Tracks { mut still, moves, mut animated, stride, packed, loose, stepped } =
            Tracks::read(clip, source, onto);
        let is_moving = |quad: usize| moves[quad].contains(&true);
        for node in (0..layout.nodes).filter(|&node| !is_moving(node)) {
            if !quat::dot(still[node], still[node]).is_normal() {
                still[node] = quat::IDENTITY;
            }
        }
        if !clip.additive {
            rig.round_switches(&mut still);
        }
        // With no -0 here, blending a value with itself keeps its bits.
        still.as_flattened_mut().iter_mut().for_each(|value| *value += 0.0);

        let neutral = neutral(clip, rig);
        let is_changed = |quad: usize| is_moving(quad) || still[quad] != neutral[quad];
        let first = |has: &dyn Fn(usize) -> bool| {
            (0..layout.nodes).find(|&node| layout.of_node(node).into_iter().any(has))
        };
        let prop_node = first(&is_moving).or(first(&is_changed)).or(first(&|q| animated[q][0]));

        for node in 0..Block::QUADS * layout.node_blocks() {
            let quads @ [_, translation, scale] = layout.of_node(node);
            (animated[translation][3], animated[scale][3]) = (true, true);
            if node >= layout.nodes {
                quads.into_iter().for_each(|quad| animated[quad] = [true; 4]);
            }
        }
        animated.as_flattened_mut()[layout.float_cell(layout.floats)..].fill(true);
        let animated = rig.share(CellSet::new(&animated));
        let quads = || 0..layout.quads();
        let sets = |has: &dyn Fn(usize) -> bool| {
            quads().step_by(Block::QUADS).map(|first| QuadSet::new(|i| has(first + i))).collect()
        };
        Self {
            moving: sets(&is_moving),
            packed_quads: sets(&|quad| packed[quad].masks != [0; 4]),
            still_nodes: StillNode::list(layout, &still),
            still: Block::list(&still),
            changed: BlockSet::of_quads(quads().filter(|&quad| is_changed(quad))),
            unanimated: animated.gaps(),
            stride,
            packed: pair_up(&packed, &still),
            loose: loose.into(),
            stepped: stepped.into(),
            animated,
            changed_quads: quads().map(is_changed).collect(),
            prop_node: prop_node.unwrap_or(0),
        }
    }
}

/// The quads with a packed cell, two by two. Their other cells take the `still` values.
fn pair_up(packed: &[PackedQuad], still: &[Quad]) -> Box<[PackedPair]> {
    let mut quads: Vec<(u32, usize)> =
        (0..packed.len()).filter_map(|quad| Some((packed[quad].words().min()?, quad))).collect();
    quads.sort_unstable();
    let mut quads = quads.into_iter().peekable();
    let mut pairs = Vec::new();
    while let Some((first, quad)) = quads.next() {
        let is_near =
            |&(_, next): &(u32, usize)| window(packed[next].words().chain([first])).is_some();
        let quads = [quad, quads.next_if(is_near).map_or(quad, |(_, next)| next)];
        let halves = quads.map(|quad| packed[quad]);
        let masks: [u32; 8] = bytemuck::cast(halves.map(|half| half.masks));
        let base = |cell: usize| match masks[cell] {
            0 => still[quads[cell / 4]][cell % 4],
            _ => halves[cell / 4].bases[cell % 4],
        };
        pairs.push(PackedPair {
            window: first,
            words: std::array::from_fn(|cell| {
                halves[cell / 4].words[cell % 4].saturating_sub(first) as u8
            }),
            quads: quads.map(|quad| quad as u32),
            blocks: BlockSet::of_quads(quads),
            masks,
            steps: bytemuck::cast(halves.map(|half| half.steps)),
            bases: std::array::from_fn(base),
        });
    }
    pairs.into()
}

/// What a track has where the clip holds it at rest or, if it is additive, at no change.
fn neutral(clip: &ArchivedClip, rig: &Rig) -> Vec<Quad> {
    match clip.additive {
        true => rig.layout().no_change(),
        false => rig.rest_pose().quads().to_vec(),
    }
}

/// A clip's tracks, each in the cells that it plays into. The first four lists have an entry a quad.
struct Tracks {
    still: Vec<Quad>,
    moves: Vec<[bool; 4]>,
    animated: Vec<[bool; 4]>,
    packed: Vec<PackedQuad>,
    stride: usize,
    loose: Vec<LooseChannel>,
    stepped: Vec<Stepped>,
}

impl Tracks {
    fn read(clip: &ArchivedClip, source: &Rig, onto: Option<Onto>) -> Self {
        let rig = onto.map_or(source, |(rig, _)| rig);
        let route = |cell: usize| {
            let route = onto.map_or(Some(Route::to(cell)), |(_, routes)| routes[cell])?;
            // A delta has no rest value in it, and a ratio of scales has no size.
            let scale = if rig.layout().is_scale(route.cell / 4) { 1.0 } else { route.scale };
            Some(if clip.additive { Route { scale, offset: 0.0, ..route } } else { route })
        };
        let (places, stride) = rows::pack(&clip.widths);
        let quads = rig.layout().quads();
        let mut tracks = Self {
            still: neutral(clip, rig),
            moves: vec![[false; 4]; quads],
            animated: vec![[false; 4]; quads],
            packed: vec![PackedQuad::default(); quads],
            stride,
            loose: Vec::new(),
            stepped: Vec::new(),
        };

        let source_neutral = neutral(clip, source);
        let mut widths = clip.widths.iter().zip(places);
        let mut steps = clip.steps.iter();
        // Loading checked that each list is as long as the kinds call for.
        let mut numbers = clip.numbers.iter().map(|number| number.to_native());
        let mut number = || numbers.next().unwrap_or_default();
        for (track, &kind) in clip.kinds.iter().enumerate().filter(|t| *t.1 != kind::ABSENT) {
            let layout = source.layout();
            let cells = rows::channels(track, layout.nodes).map(|channel| layout.cell(channel));
            if kind == kind::STEPPED {
                let routes: Option<Vec<Route>> = cells.clone().map(route).collect();
                if let (Some(steps), Some(routes)) = (steps.next(), routes) {
                    let moves = tracks.moves.as_flattened_mut();
                    routes.iter().for_each(|route| moves[route.cell] = true);
                    tracks.stepped.push(Stepped::new(owned::<Steps>(steps), &routes));
                }
            }
            for cell in cells {
                let stored = if kind == kind::CHANNELS { widths.next() } else { None };
                let (bits, place) = stored.map_or_else(Default::default, |(&b, place)| (b, place));
                let (base, step) = match bits {
                    _ if stored.is_none() => (source_neutral.as_flattened()[cell], 0.0),
                    width::CONSTANT => (number(), 0.0),
                    width::RAW => (0.0, 1.0),
                    _ => (number(), number()),
                };
                if let Some(route) = route(cell) {
                    tracks.add(route.cell, bits, place, route.apply(base), step * route.scale);
                }
            }
        }
        tracks
    }

    fn add(&mut self, cell: usize, bits: u8, place: rows::Place, base: f32, step: f32) {
        let (quad, at) = (cell / 4, cell % 4);
        let word = place.word as usize;
        self.animated[quad][at] = true;
        self.moves[quad][at] |= bits != width::CONSTANT;
        match bits {
            width::CONSTANT => self.still[quad][at] = base,
            width::RAW => self.loose.push(LooseChannel { cell, word, mask: None, step, base }),
            _ => {
                let mask = u32::MAX >> (32 - bits) << place.shift;
                let step = step / (1u32 << place.shift) as f32;
                let packed = &mut self.packed[quad];
                if window(packed.words().chain([place.word])).is_none() {
                    return self.loose.push(LooseChannel {
                        cell,
                        word,
                        mask: Some(mask),
                        step,
                        base,
                    });
                }
                packed.words[at] = place.word;
                packed.masks[at] = mask;
                packed.steps[at] = step;
                packed.bases[at] = base;
            }
        }
    }
}

impl Stepped {
    fn new(mut steps: Steps, routes: &[Route]) -> Self {
        for (value, route) in steps.values.iter_mut().zip(routes.iter().cycle()) {
            *value = route.apply(*value);
        }
        Self { cell: routes[0].cell, width: routes.len(), steps }
    }
}
