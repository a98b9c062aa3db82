//! Writes one entity's steps. A host lends one component at a time, so each has a call of its own.

use bytemuck::{cast, cast_slice};

use super::definition::{Definition, Definitions};
use super::ops::{self, LentPrograms};
use super::records::{EventKind, Records, flag, kind};
use super::ring::{Instant, Ring, words_of_offsets};
use super::stream::{Stream, Words, halves};
use crate::asset::Rig;
use crate::eval::Evaluator;
use crate::machine::Machine;
use crate::matching::{Query, Report};
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::player::Player;
use crate::pose::{Edited, Pose};
use crate::program::{Op, PoseOffset, Programs, recycle};
use crate::time::Time;

pub(crate) struct Track {
    pub name: String,
    pub(super) ring: Ring,
    streams: [Stream; kind::STREAMS],
    /// Whether the streams must start afresh, and whether the pose may have been sampled outside a step.
    must_reset: bool,
    pub doubts_pose: bool,
    /// How many steps restores have undone since the last step, if there were any.
    undone: Option<u32>,
    /// The number of the step that would follow the last with no gap.
    next_step: u64,
    /// The step under way: where its records start, and its flags.
    start: usize,
    flags: u32,
    /// One more than the number of the detail that the program was run with.
    detail: u32,
    /// What the stream of edited quads was last made from.
    edited: Option<Edited>,
    /// The search of motion matching that was last written.
    search: Option<Query>,
    /// These are kept only for their room.
    words: Vec<Words>,
    programs: LentPrograms<'static>,
}

impl Track {
    pub fn new(name: &str, keep: Time) -> Self {
        Self {
            name: name.into(),
            ring: Ring::new(keep),
            streams: Default::default(),
            must_reset: true,
            doubts_pose: true,
            undone: None,
            next_step: 0,
            start: 0,
            flags: 0,
            detail: 0,
            edited: None,
            search: None,
            words: Vec::new(),
            programs: Programs::default(),
        }
    }

    pub fn set_keep(&mut self, keep: Time) {
        self.ring.keep = keep;
    }

    /// Whether it had steps, and all are too old to keep.
    pub fn has_lapsed(&self, now: Time) -> bool {
        self.ring.latest().is_none_or(|latest| latest.time <= now - self.ring.keep)
    }

    pub fn go_back_to(&mut self, instant: Instant) {
        self.undone = Some(self.undone.unwrap_or(0) + self.ring.go_back_to(instant));
        self.must_reset = true;
        // After a snapshot that is ahead of what it has, there is a gap.
        self.next_step = self.next_step.min(instant.steps + 1);
    }

    /// Starts the step that ends at `now`.
    #[inline]
    pub fn begin(&mut self, rig: &Rig, now: Instant) {
        let is_new_chunk = self.ring.make_room(rig, now.time);
        self.start = self.chunk().1.used;
        self.flags = if now.steps == self.next_step { 0 } else { flag::AFTER_GAP };
        self.next_step = now.steps + 1;
        if is_new_chunk || self.must_reset {
            self.reset(rig);
        }
    }

    #[cold]
    fn reset(&mut self, rig: &Rig) {
        self.streams.iter_mut().for_each(Stream::reset);
        self.chunk().1.push(kind::RESET, &[]);
        if let Some(undone) = self.undone.take() {
            self.chunk().1.push(kind::ROLLBACK, &[&undone.to_le_bytes()]);
        }
        self.must_reset = false;
        self.doubts_pose = true;
        self.edited = None;
        self.search = None;

        // So that no later step allocates.
        let offsets = words_of_offsets(rig);
        for (kind, stream) in (kind::FIRST_STREAM..).zip(&mut self.streams) {
            stream.reserve(match kind {
                kind::OFFSETS => offsets,
                kind::EDITED | kind::EDITS => rig.layout().quads(),
                _ => 32,
            });
        }
        self.words.clear();
        self.words.reserve(offsets);
        self.programs.reserve(32);
    }

    /// Takes in how the step has left `pose`, before any edit. It tells whether the program is needed.
    #[inline]
    pub fn sampling(&mut self, pose: &mut Pose) -> bool {
        let doubts_pose = std::mem::take(&mut self.doubts_pose);
        if pose.is_culled || pose.is_empty() {
            self.flags |= flag::CULLED;
        } else if !pose.is_just_sampled {
            self.flags |= flag::HELD;
            if !doubts_pose {
                return false;
            }
            // The program that made it is not at hand, so all of it is kept.
            pose.locals.edited = Edited::ALL;
        }
        self.detail = pose.detail.as_ref().map_or(0, |detail| {
            self.chunk().0.number_at(detail.address(), || Definition::Detail(detail.clone())) + 1
        });
        true
    }

    /// For a pose that no player samples, or a player that has no pose.
    pub fn lacks_partner(&mut self, pose: Option<&mut Pose>, is_prop: bool) {
        self.flags &= !(flag::CULLED | flag::HELD);
        self.detail = 0;
        self.flags |= if pose.is_none() && !is_prop { flag::CULLED } else { 0 };
        pose.into_iter().for_each(|pose| pose.locals.edited = Edited::ALL);
    }

    /// Tells whether the player is of the step's rig. `evaluator` measures a culled player's transitions.
    #[inline]
    pub fn player(
        &mut self,
        player: &Player,
        has_program: bool,
        evaluator: &mut Evaluator,
    ) -> bool {
        self.flags |= if player.is_paused() { flag::PAUSED } else { 0 };
        if let Some((values, flags, names)) = player.parameter_values() {
            let names =
                names.map_or(0, |names| self.chunk().0.number(names, Definition::Names) + 1);
            let [low, high] = halves(flags);
            let [a, b, c, d]: [Words; 4] = cast(*values);
            self.write(kind::PARAMETERS, &[[names, low, high, 0], a, b, c, d]);
        } else {
            self.write(kind::PARAMETERS, &[]);
        }
        let is_of_rig =
            self.ring.chunks.back().and_then(|own| own.rig.as_ref()) == Some(player.own_rig());
        if !has_program || !is_of_rig {
            return is_of_rig;
        }

        let Programs { ops, clips, masks } = std::mem::take(&mut self.programs);
        let mut programs = Programs { ops, clips: recycle(clips), masks: recycle(masks) };
        let inertia = player.push_ops(&mut programs);
        self.write_with(kind::PROGRAM, |words, definitions| {
            words.extend(programs.ops.iter().map(|op| ops::to_words(op, &programs, definitions)));
        });
        if let Some(inertia) = inertia {
            let offsets = evaluator.offsets(player.own_rig(), inertia);
            self.write_with(kind::OFFSETS, |words, _| push_offsets(&programs.ops, offsets, words));
        }
        let Programs { ops, clips, masks } = programs;
        self.programs =
            Programs { ops: recycle(ops), clips: recycle(clips), masks: recycle(masks) };
        true
    }

    #[inline]
    pub fn machine(&mut self, machine: Option<&mut Machine>) {
        match machine.as_deref().and_then(Machine::match_report) {
            Some(report) => self.matching(report),
            None => self.write(kind::PATH, &[]),
        }
        let Some(machine) = machine else { return self.write(kind::MACHINES, &[]) };
        self.write_with(kind::MACHINES, |words, definitions| {
            words.extend(machine.standings().map(|own| {
                let graph = definitions.number(own.graph, Definition::Graph);
                [graph, own.state, own.passes.to_bits(), own.buffered.map_or(0, |state| state + 1)]
            }));
        });
        self.write_with(kind::VERDICTS, |words, _| {
            machine.standings().for_each(|own| words.extend_from_slice(own.verdicts));
        });
        let (definitions, records) = self.chunk();
        machine.take_notes(|graph, note, name| {
            let graph = definitions.number(graph, Definition::Graph);
            let words = note.to_words().map(u32::to_le_bytes);
            records
                .push(kind::NOTE, &[&graph.to_le_bytes(), words.as_flattened(), name.as_bytes()]);
        });
    }

    /// Takes are given by name, as the recording holds only those that were played.
    #[inline(never)]
    fn matching(&mut self, report: Report) {
        self.write(kind::PATH, &report.path().map(|[x, z, yaw]| cast([x, z, yaw, 0.0])));
        if self.search.replace(*report.query).as_ref() == Some(report.query) {
            return;
        }
        let records = self.chunk().1;
        records.push(kind::SEARCH, &[&[u8::from(report.query.has_jumped)]]);
        for own in report.candidates() {
            let numbers = [own.time.as_secs() as f32, own.cost].map(f32::to_le_bytes);
            records.push(kind::CANDIDATE, &[numbers.as_flattened(), own.clip.name().as_bytes()]);
        }
    }

    /// Keeps what was written over the program's pose.
    #[inline]
    pub fn edits(&mut self, pose: &Pose) {
        let edited = if self.flags & flag::CULLED == 0 { pose.locals.edited } else { Edited::NONE };
        let quads = pose.locals.quads();
        if self.edited.replace(edited) != Some(edited) {
            self.write_with(kind::EDITED, |words, _| {
                words.extend(edited.quads(quads.len()).map(|quad| [quad as u32, 0, 0, 0]));
            });
        }
        let listed = &self.streams[usize::from(kind::EDITED - kind::FIRST_STREAM)].last;
        let value =
            |&[quad, ..]: &Words| quads.get(quad as usize).map_or([0; 4], |&quad| cast(quad));
        self.words.clear();
        self.words.extend(listed.iter().map(value));
        self.write_words(kind::EDITS);
    }

    /// The same with no pose. A prop's transform is that of its node.
    pub fn edits_without_pose(&mut self, prop: Option<(usize, Transform)>) {
        self.edited = None;
        let layout = self.ring.chunks.back().and_then(|chunk| Some(chunk.rig.as_ref()?.layout()));
        let Some(((node, transform), layout)) = prop.zip(layout) else {
            self.write(kind::EDITED, &[]);
            return self.write(kind::EDITS, &[]);
        };
        let Transform { translation: [x, y, z], rotation, scale: [a, b, c] } = transform;
        self.write(kind::EDITED, &layout.of_node(node).map(|quad| [quad as u32, 0, 0, 0]));
        self.write(kind::EDITS, cast_slice(&[rotation, [x, y, z, 0.0], [a, b, c, 0.0]]));
    }

    #[inline]
    pub fn modifiers(&mut self, modifiers: Option<&mut Modifiers>) {
        let Some(modifiers) = modifiers else { return self.write(kind::TARGETS, &[]) };
        self.flags |= if std::mem::take(&mut modifiers.has_ridden) { flag::CARRIED } else { 0 };
        self.write_with(kind::TARGETS, |words, _| {
            modifiers.visit_targets(|target| {
                let [x, y, z] = target.point;
                let space = target.space.map_or(0, |node| node as u32 + 1);
                let head = [target.kind as u32, target.node as u32, space, 0];
                words.extend_from_slice(&[head, cast([x, y, z, target.weight])]);
            });
        });
    }

    pub fn event(&mut self, kind: EventKind, name: &str) {
        self.chunk().1.push(kind::EVENT, &[&[kind as u8], name.as_bytes()]);
    }

    /// Ends the step, with where the model stands and the entity's time scale.
    #[inline]
    pub fn end(&mut self, now: Instant, place: &Transform, scale: f32) {
        let [low, high] = halves(now.time.ticks() as u64);
        let [x, y, z] = place.translation.map(f32::to_bits);
        let [a, b, c] = place.scale.map(f32::to_bits);
        let frame = [
            [low, high, self.flags, 0],
            [x, y, z, self.detail],
            cast(place.rotation),
            [a, b, c, scale.to_bits()],
        ];
        self.write(kind::FRAME, &frame);
        // A paused game does not push out what led up to the pause.
        if let Some(chunk) = self.ring.chunks.back_mut().filter(|own| own.records.used > self.start)
        {
            chunk.records.end_step();
            chunk.ends.push((now, chunk.records.used));
        }
    }

    #[inline(always)]
    fn chunk(&mut self) -> (&mut Definitions, &mut Records) {
        open(&mut self.ring)
    }

    #[inline(always)]
    fn write(&mut self, kind: u8, words: &[Words]) {
        self.streams[usize::from(kind - kind::FIRST_STREAM)].write(
            kind,
            words,
            open(&mut self.ring).1,
        );
    }

    #[inline(always)]
    fn write_with(&mut self, kind: u8, fill: impl FnOnce(&mut Vec<Words>, &mut Definitions)) {
        self.words.clear();
        fill(&mut self.words, open(&mut self.ring).0);
        self.write_words(kind);
    }

    #[inline(always)]
    fn write_words(&mut self, kind: u8) {
        let stream = &mut self.streams[usize::from(kind - kind::FIRST_STREAM)];
        stream.write(kind, &self.words, open(&mut self.ring).1);
    }
}

#[inline(always)]
fn open(ring: &mut Ring) -> (&mut Definitions, &mut Records) {
    let chunk = ring.chunks.back_mut().expect("a step has begun");
    (&mut chunk.definitions, &mut chunk.records)
}

/// For each block that an op of inertia moves: its slot and its place, and then its start and its slope.
fn push_offsets(ops: &[Op], offsets: &[PoseOffset], words: &mut Vec<Words>) {
    for op in ops {
        let &Op::Inertia { slot, .. } = op else { continue };
        let PoseOffset { blocks, moved } = &offsets[slot as usize];
        for block in moved.within(0..blocks.len()) {
            words.push([slot, block as u32, 0, 0]);
            words.extend_from_slice(cast_slice(&blocks[block]));
        }
    }
}
