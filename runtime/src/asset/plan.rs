//! How to read one clip's rows, worked out once from its packed description.

use super::{LiveSet, Locals, Retarget, Rig};
use crate::blob::schema::{ArchivedClip, Steps, kind, width};
use crate::blob::{layout, owned};
use crate::math::quat;

pub(crate) struct Plan {
    /// The values of what does not move.
    pub still: Locals,
    /// The quads that change as the clip plays.
    pub moving: LiveSet,
    /// The cells of those quads that do not change, with their values.
    pub constants: Box<[(u32, f32)]>,
    /// The quads that are not always at rest or, in an additive clip, at no change.
    pub changed: Box<[bool]>,
    /// Whether the clip animates each cell.
    pub animated: Box<[[bool; 4]]>,
    /// Words in a row.
    pub stride: usize,
    pub packed: Box<[Channel]>,
    /// The same channels as `packed`.
    pub by_word: Box<[Fields]>,
    pub raw: Box<[Channel]>,
    pub stepped: Box<[Stepped]>,
}

/// A cell's value is `(word & mask) * step + base`: the step does the work of a shift.
///
/// A raw word is an `f32` as it stands.
pub(crate) struct Channel {
    pub cell: u32,
    pub word: u32,
    pub mask: u32,
    pub step: f32,
    pub base: f32,
}

/// Four channels of one word. Where it has fewer, the last is repeated.
pub(crate) struct Fields {
    pub word: u32,
    pub cells: [u32; 4],
    pub masks: [u32; 4],
    pub steps: [f32; 4],
    pub bases: [f32; 4],
}

impl Fields {
    fn of(channels: &[Channel]) -> Box<[Self]> {
        let mut channels: Vec<&Channel> = channels.iter().collect();
        channels.sort_by_key(|channel| channel.word);
        let words = channels.chunk_by(|a, b| a.word == b.word);
        let fields = words.flat_map(|word| word.chunks(4)).map(|some| {
            let four = [0, 1, 2, 3].map(|i| some[i.min(some.len() - 1)]);
            Self {
                word: some[0].word,
                cells: four.map(|channel| channel.cell),
                masks: four.map(|channel| channel.mask),
                steps: four.map(|channel| channel.step),
                bases: four.map(|channel| channel.base),
            }
        });
        fields.collect()
    }
}

/// A track that jumps, in the cells from `cell` on.
pub(crate) struct Stepped {
    pub cell: usize,
    width: usize,
    steps: Steps,
}

impl Stepped {
    pub fn at(&self, ticks: i64) -> &[f32] {
        let step = self.steps.times.partition_point(|&time| time <= ticks).saturating_sub(1);
        &self.steps.values[step * self.width..][..self.width]
    }
}

/// Where a stored cell goes, and how its value changes on the way.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub cell: usize,
    pub scale: f32,
    pub offset: f32,
}

impl Route {
    pub fn to(cell: usize) -> Self {
        Self { cell, scale: 1.0, offset: 0.0 }
    }

    fn apply(self, value: f32) -> f32 {
        value * self.scale + self.offset
    }
}

impl Plan {
    /// `source` is the rig that `clip` was baked with.
    pub(super) fn new(clip: &ArchivedClip, source: &Rig, retarget: Option<&Retarget>) -> Self {
        let rig = retarget.map_or(source, Retarget::rig);
        let neutral = |rig: &Rig| match clip.additive {
            true => rig.0.shape.no_change(),
            false => rig.0.rest.quads.to_vec(),
        };
        let route = |cell: usize| {
            let route = retarget.map_or(Some(Route::to(cell)), |retarget| retarget.route(cell))?;
            // A delta has no rest value in it, and a ratio of scales has no size.
            let scale = if rig.0.shape.is_scale(route.cell / 4) { 1.0 } else { route.scale };
            Some(if clip.additive { Route { scale, offset: 0.0, ..route } } else { route })
        };
        let (source_neutral, mut still) = (neutral(source), neutral(rig));
        let [mut moves, mut animated] = [(); 2].map(|()| vec![[false; 4]; still.len()]);
        let (mut packed, mut raw, mut stepped) = (Vec::new(), Vec::new(), Vec::new());

        let (places, stride) = layout::pack(&clip.widths);
        let (mut widths, mut steps) = (clip.widths.iter().zip(places), clip.steps.iter());
        // Loading checked that each list is as long as the kinds call for.
        let mut numbers = clip.numbers.iter().map(|number| number.to_native());
        let mut number = || numbers.next().unwrap_or_default();
        for (track, &kind) in clip.kinds.iter().enumerate().filter(|t| *t.1 != kind::ABSENT) {
            let shape = source.0.shape;
            let cells = layout::channels(track, shape.nodes).map(|channel| shape.cell(channel));
            if kind == kind::STEPPED {
                let routes: Option<Vec<Route>> = cells.clone().map(route).collect();
                if let (Some(steps), Some(routes)) = (steps.next(), routes) {
                    routes.iter().for_each(|route| moves.as_flattened_mut()[route.cell] = true);
                    stepped.push(Stepped::new(owned::<Steps>(steps), &routes));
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
                let Some(route) = route(cell) else { continue };
                let (base, step) = (route.apply(base), step * route.scale);
                animated.as_flattened_mut()[route.cell] = true;
                if bits == width::CONSTANT {
                    still.as_flattened_mut()[route.cell] = base;
                    continue;
                }
                moves.as_flattened_mut()[route.cell] = true;
                let mask = u32::MAX >> (32 - bits) << place.shift;
                let step = step / (1u32 << place.shift) as f32;
                let channel =
                    Channel { cell: route.cell as u32, word: place.word, mask, step, base };
                if bits == width::RAW { &mut raw } else { &mut packed }.push(channel);
            }
        }
        let (shape, hierarchy) = (rig.0.shape, &rig.0.hierarchy);
        let moving = moves.iter().map(|cells| cells.contains(&true)).collect();
        let moving = LiveSet::new(moving, shape, hierarchy);
        // Blended with itself, a rotation of no usable length would not keep its bits.
        for (held, _) in
            still[..shape.nodes].iter_mut().zip(&moving.has).filter(|(_, moves)| !**moves)
        {
            if !quat::dot(*held, *held).is_normal() {
                *held = quat::IDENTITY;
            }
        }
        let still = Locals::new(shape, hierarchy, still);
        let cells = moving.list.iter().flat_map(|quad| 4 * quad..4 * quad + 4);
        let constants = cells.filter(|&cell| !moves.as_flattened()[cell as usize]);
        let differs =
            still.quads.iter().zip(neutral(rig)).map(|(still, neutral)| *still != neutral);
        Self {
            changed: differs.zip(&moving.has).map(|(differs, &moves)| differs || moves).collect(),
            constants: constants
                .map(|cell| (cell, still.quads.as_flattened()[cell as usize]))
                .collect(),
            still,
            moving,
            animated: animated.into(),
            stride,
            by_word: Fields::of(&packed),
            packed: packed.into(),
            raw: raw.into(),
            stepped: stepped.into(),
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
