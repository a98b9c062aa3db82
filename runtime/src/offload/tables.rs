//! A rig with its clips and masks, as one list of words that only grows, and so is uploaded once.
//!
//! Tables start on quads, and programs name them by that quad. `gpu/src/shaders/tables.wgsl` reads them.

use std::collections::HashMap;

use super::recent::Recent;
use super::shape::Shape;
use crate::asset::{Block, ClipData, Column, Rig};
use crate::pose::MaskData;
use crate::program::Words;

/// In place of a mask of bits, for a cell that is an `f32` and for one that steps.
const RAW: u32 = u32::MAX;
const STEPS: u32 = 1 << 31;

pub(super) struct Tables {
    pub words: Vec<u32>,
    known: HashMap<u64, Entry>,
    /// The quads of those that this frame has used.
    recent: Recent,
    most_words: usize,
    /// Counts frames.
    now: u64,
    /// Something has not fitted.
    is_full: bool,
}

struct Entry {
    /// `None` if it did not fit.
    quad: Option<u32>,
    words: usize,
    last_used: u64,
}

impl Tables {
    pub fn new(rig: &Rig, shape: &Shape, most_words: usize) -> Self {
        let words = of_rig(rig, shape);
        Self {
            words,
            known: HashMap::new(),
            recent: Recent::default(),
            most_words,
            now: 0,
            is_full: false,
        }
    }

    pub fn start_frame(&mut self, now: u64) {
        self.now = now;
        self.recent.clear();
    }

    /// `None` if there is no room for it.
    #[inline(always)]
    pub fn clip(&mut self, clip: &ClipData) -> Option<u32> {
        self.find(clip.id(), |words| add_clip(clip, words))
    }

    #[inline(always)]
    pub fn mask(&mut self, mask: &MaskData) -> Option<u32> {
        self.find(mask.id, |words| words.extend_from_slice(bytemuck::cast_slice(mask.weights())))
    }

    #[inline(always)]
    fn find(&mut self, id: u64, add: impl Fn(&mut Vec<u32>)) -> Option<u32> {
        self.recent.get(id).or_else(|| self.look_up(id, &add))
    }

    #[cold]
    fn look_up(&mut self, id: u64, add: &dyn Fn(&mut Vec<u32>)) -> Option<u32> {
        let Some(entry) = self.known.get_mut(&id) else { return self.add(id, add) };
        entry.last_used = self.now;
        entry.quad.inspect(|&quad| self.recent.put(id, quad))
    }

    fn add(&mut self, id: u64, add: &dyn Fn(&mut Vec<u32>)) -> Option<u32> {
        let start = self.words.len();
        add(&mut self.words);
        pad(&mut self.words);
        let quad = (self.words.len() <= self.most_words).then_some((start / 4) as u32);
        if quad.is_none() {
            self.words.truncate(start);
            self.is_full = true;
        }
        self.known.insert(id, Entry { quad, words: self.words.len() - start, last_used: self.now });
        quad
    }

    /// Whether to start afresh, since much has not been used for so many `frames`, as after a reload.
    pub fn is_stale(&self, frames: u64) -> bool {
        let unused = self.known.values().filter(|entry| entry.last_used + frames < self.now);
        let unused: usize = unused.map(|entry| entry.words).sum();
        2 * unused > self.words.len() || self.is_full && unused > 0
    }
}

fn pad(words: &mut Vec<u32>) {
    words.resize(words.len().next_multiple_of(4), 0);
}

/// Appends `table` on a quad of its own, and gives its first word.
fn append(words: &mut Vec<u32>, table: impl IntoIterator<Item = u32>) -> u32 {
    let start = words.len();
    words.extend(table);
    pad(words);
    start as u32
}

fn of_rig(rig: &Rig, shape: &Shape) -> Vec<u32> {
    const HEADER: usize = 16;
    let nodes = 0..rig.node_count();
    let mut depths = vec![0; nodes.len()];
    for node in nodes.clone() {
        depths[node] = rig.parent(node).map_or(0, |parent| depths[parent] + 1);
    }
    let mut by_depth: Vec<usize> = nodes.clone().collect();
    by_depth.sort_by_key(|&node| depths[node]);
    let levels = depths.iter().max().map_or(0, |deepest| deepest + 1);
    let level_start = |level| by_depth.partition_point(|&node| depths[node] < level) as u32;
    let parent = |node| rig.parent(node).map_or(Words::NONE, |parent| parent as u32);
    let joints = &rig.hierarchy().joints;
    let binds = joints.iter().flat_map(|(_, bind)| bytemuck::cast::<_, [u32; 12]>(*bind));

    let mut words = vec![0; HEADER];
    let layout = rig.layout();
    let counts = [layout.nodes, Block::QUADS * layout.node_blocks(), layout.quads(), levels];
    let outputs = [shape.joints, shape.nodes, shape.weights, shape.stride];
    let tables = [
        append(&mut words, nodes.map(parent)),
        append(&mut words, by_depth.iter().map(|&node| node as u32)),
        append(&mut words, (0..=levels).map(level_start)),
        append(&mut words, joints.iter().map(|&(node, _)| node)),
        append(&mut words, binds) / 4,
        append(&mut words, bytemuck::cast_slice(&rig.rest_pose().blocks).iter().copied()) / 4,
    ];
    let header = counts.into_iter().chain(outputs).map(|count| count as u32).chain(tables);
    words.iter_mut().zip(header).for_each(|(word, value)| *word = value);
    words
}

/// A quad that says where its rows are, and how long. Then each quad's base values. Then a word for each quad,
/// with a bit for each cell that the clip animates and, above those, where the quad's columns are if it moves.
/// Those are three quads: words, masks and steps. The rows come last, as the blob has them.
fn add_clip(clip: &ClipData, words: &mut Vec<u32>) {
    let plan = clip.plan();
    let quads = Block::quads(&plan.still).len();
    let header = append(words, [0; 4]) as usize;
    let bases = append(words, bytemuck::cast_slice(&plan.still).iter().copied()) as usize;
    let animated = |quad: usize| {
        (0..4).map(|at| u32::from(plan.animated.contains(4 * quad + at)) << at).sum::<u32>()
    };
    let about = append(words, (0..quads).map(animated)) as usize;
    for (cell, column) in plan.columns() {
        if words[about + cell / 4] >> 4 == 0 {
            let columns = append(words, [0; 12]) / 4;
            words[about + cell / 4] |= columns << 4;
        }
        let (word, mask, step, base) = match column {
            Column::Rows { word, mask, step, base } => {
                (word as u32, mask.unwrap_or(RAW), step, base)
            }
            Column::Steps(keys) => {
                let count = [keys.len() as u32];
                let key = |(ticks, value): (i64, f32)| {
                    [ticks as u32, (ticks >> 32) as u32, value.to_bits()]
                };
                (
                    append(words, count.into_iter().chain(keys.into_iter().flat_map(key))),
                    STEPS,
                    0.0,
                    0.0,
                )
            }
        };
        let at = 4 * (words[about + cell / 4] >> 4) as usize + cell % 4;
        words[at] = word;
        words[at + 4] = mask;
        words[at + 8] = step.to_bits();
        words[bases + cell] = base.to_bits();
    }
    words[header] = append(words, clip.rows().iter().map(|word| word.to_native()));
    words[header + 1] = plan.stride as u32;
}
