//! The characters of one rig, in batches that each fit one dispatch.

use super::encode::{self, Borrowed, HAS_PROGRAM};
use super::read::Drawn;
use super::shape::{Settings, Shape};
use super::tables::Tables;
use crate::asset::{Rig, unique_id};
use crate::entity::Entity;
use crate::eval::Evaluator;
use crate::pose::Pose;
use crate::program::Words;

/// A frame's characters of one rig.
pub struct Group {
    id: u64,
    rig: Rig,
    shape: Shape,
    is_computed: bool,
    /// A batch is full at either of these.
    most_characters: usize,
    most_words: usize,
    pub(super) tables: Tables,
    pub(super) last_used: u64,
    /// The one that is being filled, those before it, and empty ones that are kept for their room.
    open: Batch,
    full: Vec<Batch>,
    spare: Vec<Batch>,
    /// For characters that the CPU must pose after all.
    pose: Option<Pose>,
}

/// Characters that one dispatch poses into one buffer.
#[derive(Default)]
pub struct Batch {
    entities: Vec<Entity>,
    entries: Vec<[u32; 2]>,
    words: Words,
}

impl Batch {
    /// Its characters, in the order of their matrices.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// For each character: a clip's table and its moment, or where its ops start and end.
    pub fn entries(&self) -> &[[u32; 2]] {
        &self.entries
    }

    /// Their ops or, unless the group [is computed](Group::is_computed), their finished matrices and weights.
    pub fn words(&self) -> &[u32] {
        &self.words.0
    }
}

impl Group {
    pub(super) fn new(rig: &Rig, settings: &Settings) -> Self {
        let shape = Shape::new(rig, settings);
        // Tables are named in 28 bits of quads.
        let buffer_words = (settings.buffer_bytes / 16).min(1 << 28) * 4;
        let tables = Tables::new(rig, &shape, buffer_words);
        let is_computed = shape.capacity > 0 && tables.words.len() <= buffer_words;
        let (most_characters, most_words) = match is_computed {
            // Entries take a sixth of a buffer at most, which leaves the last program a third.
            true => (shape.capacity, buffer_words / 2),
            false => ((settings.buffer_bytes / shape.bytes()).max(1), usize::MAX),
        };
        Self {
            id: unique_id(),
            rig: rig.clone(),
            shape,
            is_computed,
            most_characters,
            most_words,
            tables,
            last_used: 0,
            open: Batch::default(),
            full: Vec::new(),
            spare: Vec::new(),
            pose: None,
        }
    }

    /// No other group has the same.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The rig of its characters.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// What each of them gets.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Whether the GPU is to pose them. If the device cannot, the CPU has.
    pub fn is_computed(&self) -> bool {
        self.is_computed
    }

    /// Its rig, clips and masks. From frame to frame they are only added to.
    pub fn tables(&self) -> &[u32] {
        &self.tables.words
    }

    /// None is empty.
    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.full.iter().chain([&self.open]).filter(|batch| !batch.entities.is_empty())
    }

    /// Starts the frame of number `now`.
    pub(super) fn start_frame(&mut self, now: u64) {
        if !self.open.entities.is_empty() {
            self.last_used = now - 1;
        }
        self.tables.start_frame(now);
        // Each batch gets back the room that it had.
        while let Some(earlier) = self.full.pop() {
            self.spare.push(std::mem::replace(&mut self.open, earlier));
        }
        for batch in self.spare.iter_mut().chain([&mut self.open]) {
            batch.entities.clear();
            batch.entries.clear();
            batch.words.0.clear();
        }
    }

    #[inline(always)]
    pub(super) fn push<'a>(
        &mut self,
        entity: Entity,
        drawn: Drawn<'a>,
        programs: &mut Borrowed<'a>,
        evaluator: &mut Evaluator,
    ) {
        if self.open.entities.len() == self.most_characters
            || self.open.words.0.len() > self.most_words
        {
            self.full.push(std::mem::replace(&mut self.open, self.spare.pop().unwrap_or_default()));
        }
        self.open.entities.push(entity);
        if !self.is_computed {
            return self.push_matrices(drawn);
        }
        let Drawn { pose, player, modifiers, .. } = drawn;
        let player = player.filter(|player| pose.lacks_numbers() && *player.own_rig() == pose.rig);
        let is_plain = matches!(modifiers, [None, None]) && pose.detail.is_none();
        let plain =
            player.filter(|_| is_plain).and_then(|own| encode::plain_entry(own, &mut self.tables));
        let entry = plain
            .unwrap_or_else(|| self.push_program(Drawn { player, ..drawn }, programs, evaluator));
        self.open.entries.push(entry);
    }

    #[inline(never)]
    fn push_program<'a>(
        &mut self,
        drawn: Drawn<'a>,
        programs: &mut Borrowed<'a>,
        evaluator: &mut Evaluator,
    ) -> [u32; 2] {
        let Drawn { pose, player, modifiers, place } = drawn;
        let words = &mut self.open.words;
        let start = words.0.len();
        if player
            .and_then(|own| encode::player(own, programs, evaluator, &mut self.tables, words))
            .is_some()
        {
            encode::detail(pose, words);
            for modifiers in modifiers.into_iter().flatten() {
                let place = modifiers.aim_from(|| place.turned(pose.is_turned));
                modifiers.write_ops(&pose.rig, &place, words);
            }
        } else {
            words.0.truncate(start);
            encode::pose(drawn.pose(&mut self.pose), words);
        }
        [HAS_PROGRAM | start as u32, words.0.len() as u32]
    }

    #[inline(never)]
    fn push_matrices(&mut self, drawn: Drawn) {
        let pose = drawn.pose(&mut self.pose);
        let words = &mut self.open.words.0;
        let start = words.len();
        words.resize(start + self.shape.bytes() / 4, 0);
        let matrices = bytemuck::cast_slice_mut(&mut words[start..]);
        let (joints, rest) = matrices.split_at_mut(self.shape.joints);
        let (nodes, weights) = rest.split_at_mut(self.shape.nodes);
        pose.write_skin(joints);
        for (node, out) in nodes.iter_mut().enumerate() {
            *out = pose.model_matrix(node).unwrap_or(*out);
        }
        let floats = &pose.quads().as_flattened()[self.rig.layout().float_cell(0)..];
        let count = self.shape.weights;
        bytemuck::cast_slice_mut(weights)[..count].copy_from_slice(&floats[..count]);
    }
}
