//! Plays a character's steps again.

use bytemuck::cast;

use super::container::RecordingProblem;
use super::ops;
use super::read::{Character, Named};
use super::records::{EventKind, flag, kind, next_record};
use super::step::{MachineStep, PlayedClip, Search, Step, Value, WeighedFrame};
use super::stream::{Stream, Words, whole};
use crate::asset::{Block, BlockSet, Clip, ClipData};
use crate::eval::{Evaluator, Part};
use crate::lazy::Lazy;
use crate::machine::outline::Outline;
use crate::machine::{Note, Verdict};
use crate::math::Transform;
use crate::modify::{Target, TargetKind};
use crate::pose::{MaskData, Pose};
use crate::program::{Inertia, Op, PoseOffset, Programs};
use crate::time::Time;

/// A player would need as many layers to have more offsets.
const MOST_SLOTS: usize = 1024;
/// Of a search's frames, and of a path's points. Every step repeats them, so no file may have many.
const MOST_MATCHED: usize = 16;

struct Replay<'a> {
    step: Step<'a>,
    named: Vec<Named<'a>>,
    streams: [Stream; kind::STREAMS],
    /// The latest, even if matching has ended since.
    search: Search<'a>,
    inertia: Lazy<Inertia>,
    evaluator: Evaluator,
}

impl Character {
    /// Gives `visit` each step in order, for as long as it returns true.
    pub fn replay<'a>(
        &'a self,
        mut visit: impl FnMut(&Step<'a>) -> bool,
    ) -> Result<(), RecordingProblem> {
        let mut replay = Replay::new(self);
        for chunk in &self.chunks {
            replay.named = chunk.definitions.iter().map(|&number| self.named(number)).collect();
            replay.streams.iter_mut().for_each(Stream::reset);
            let mut records = &chunk.records[..];
            for _ in 0..chunk.steps {
                replay
                    .next(&mut records)
                    .ok_or(RecordingProblem::Malformed("a step is not valid"))?;
                if replay.step.time >= self.start && !visit(&replay.step) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl<'a> Replay<'a> {
    fn new(character: &Character) -> Self {
        let step = Step {
            time: Time::ZERO,
            pose: Pose::new(&character.rig),
            place: Transform::IDENTITY,
            time_scale: 1.0,
            is_culled: false,
            is_held: false,
            is_carried: false,
            is_after_gap: false,
            undone: None,
            clips: Vec::new(),
            parameters: Vec::new(),
            machines: Vec::new(),
            notes: Vec::new(),
            targets: Vec::new(),
            events: Vec::new(),
            path: Vec::new(),
            search: None,
        };
        let streams = Default::default();
        Self {
            step,
            named: Vec::new(),
            streams,
            search: Search::default(),
            inertia: Lazy::default(),
            evaluator: Evaluator::default(),
        }
    }

    /// Takes one step off `records`.
    fn next(&mut self, records: &mut &'a [u8]) -> Option<()> {
        self.step.undone = None;
        self.step.notes.clear();
        self.step.events.clear();
        loop {
            match next_record(records)? {
                (0, _) => break,
                (kind, bytes) => self.take_record(kind, bytes)?,
            }
        }
        let detail = self.read_frame()?;
        self.compute_pose(detail)?;
        self.read_parameters()?;
        self.read_machines()?;
        self.read_matching();
        self.read_targets()
    }

    fn take_record(&mut self, kind: u8, bytes: &'a [u8]) -> Option<()> {
        match kind {
            kind::RESET => {
                self.streams.iter_mut().for_each(Stream::reset);
                self.inertia = Lazy::default();
            }
            kind::ROLLBACK => self.step.undone = Some(u32::from_le_bytes(*bytes.first_chunk()?)),
            kind::SEARCH => {
                self.search = Search { has_jumped: *bytes.first()? == 1, frames: Vec::new() };
            }
            kind::CANDIDATE if self.search.frames.len() < MOST_MATCHED => {
                let (numbers, take) = bytes.split_first_chunk::<8>()?;
                let [time, cost] = cast::<_, [[u8; 4]; 2]>(*numbers).map(f32::from_le_bytes);
                let take = str::from_utf8(take).ok()?;
                self.search.frames.push(WeighedFrame { take, time, cost });
            }
            kind::EVENT => {
                let (&kind, name) = bytes.split_first()?;
                let name = str::from_utf8(name).ok()?;
                self.step
                    .events
                    .extend(EventKind::ALL.get(usize::from(kind)).map(|&kind| (kind, name)));
            }
            kind::NOTE => {
                let (words, name) = bytes.split_first_chunk::<20>()?;
                let [graph, words @ ..] = cast::<_, [u32; 5]>(*words).map(u32::from_le);
                let (graph, outline) = self.graph(graph)?;
                let name = str::from_utf8(name).ok()?;
                let note = Note::from_words(words, outline.states.len());
                self.step.notes.extend(note.map(|note| (graph, outline, note, name)));
            }
            _ => {
                let index = kind.checked_sub(kind::FIRST_STREAM).map(usize::from);
                if let Some(stream) = index.and_then(|index| self.streams.get_mut(index)) {
                    stream.read(bytes)?;
                }
                if kind == kind::OFFSETS {
                    self.read_offsets()?;
                }
            }
        }
        Some(())
    }

    fn graph(&self, number: u32) -> Option<(usize, &'a Outline)> {
        if let Named::Graph(graph, outline) = *self.named.get(number as usize)? {
            Some((graph, outline))
        } else {
            None
        }
    }

    /// Gives its detail's number plus one.
    fn read_frame(&mut self) -> Option<u32> {
        let &[[low, high, flags, _], [x, y, z, detail], rotation, [a, b, c, scale]] =
            words(&self.streams, kind::FRAME).first_chunk()?;
        let step = &mut self.step;
        step.time =
            Some(Time::from_ticks(whole(low, high) as i64)).filter(|&time| time >= step.time)?;
        step.place = Transform {
            translation: cast([x, y, z]),
            rotation: cast(rotation),
            scale: cast([a, b, c]),
        };
        step.time_scale = if flags & flag::PAUSED == 0 { f32::from_bits(scale) } else { 0.0 };
        step.is_culled = flags & flag::CULLED != 0;
        step.is_held = flags & flag::HELD != 0;
        step.is_carried = flags & flag::CARRIED != 0;
        step.is_after_gap = flags & flag::AFTER_GAP != 0;
        Some(detail)
    }

    fn read_offsets(&mut self) -> Option<()> {
        let offsets = &mut self.inertia.finished_mut().offsets;
        offsets.iter_mut().for_each(|offset| offset.moved = BlockSet::NONE);
        let (each, _) = words(&self.streams, kind::OFFSETS).as_chunks::<{ 1 + 2 * Block::QUADS }>();
        for &[[slot, block, ..], ref both @ ..] in each {
            let slot = Some(slot as usize).filter(|&slot| slot < MOST_SLOTS)?;
            offsets.resize_with(offsets.len().max(slot + 1), PoseOffset::default);
            let PoseOffset { blocks, moved } = &mut offsets[slot];
            blocks.resize(self.step.pose.rig.layout().blocks(), bytemuck::Zeroable::zeroed());
            *blocks.get_mut(block as usize)? = cast(*both);
            *moved |= BlockSet::of_block(block as usize);
        }
        Some(())
    }

    fn compute_pose(&mut self, detail: u32) -> Option<()> {
        let Self { step, named, streams, inertia, evaluator, .. } = self;
        let clip = |number: u32| -> Option<&'a Clip> {
            if let Named::Clip(clip) = *named.get(number as usize)? { Some(clip) } else { None }
        };
        let mask = |number| {
            if let Named::Mask(mask) = named.get(number as usize)? { Some(mask) } else { None }
        };
        let programs = ops::from_words(words(streams, kind::PROGRAM), MOST_SLOTS, clip, mask)?;
        for op in &programs.ops {
            // An offset that moves nothing was not stored.
            if let Op::Inertia { slot, .. } = *op {
                let offsets = &mut inertia.finished_mut().offsets;
                offsets.resize_with(offsets.len().max(slot as usize + 1), PoseOffset::default);
            }
        }
        let detail = match detail.checked_sub(1).map(|number| named.get(number as usize)) {
            Some(Some(Named::Detail(detail))) => Some(detail),
            Some(_) => return None,
            None => None,
        };
        let Pose { rig, locals, .. } = &mut step.pose;
        locals.reset(rig);
        let program = programs.program(0..programs.ops.len());
        evaluator.run(program, Some(inertia), Part::whole(rig, detail), locals);
        for (&[quad, ..], &value) in
            words(streams, kind::EDITED).iter().zip(words(streams, kind::EDITS))
        {
            *locals.quads_mut([quad as usize]).get_mut(quad as usize)? = cast(value);
        }
        step.pose.note_edit();

        let names = words(streams, kind::PROGRAM)
            .iter()
            .map(|&[head, ..]| clip(head >> 8).map_or("", |own| own.name()));
        played_clips(&programs, names, &mut step.clips);
        Some(())
    }

    fn read_parameters(&mut self) -> Option<()> {
        let parameters = &mut self.step.parameters;
        parameters.clear();
        let Some((&[names, low, high, _], values)) =
            words(&self.streams, kind::PARAMETERS).split_first()
        else {
            return Some(());
        };
        let (numbers, flags) =
            match names.checked_sub(1).map(|number| self.named.get(number as usize)) {
                Some(Some(&Named::Names(names))) => (&names.numbers[..], &names.flags[..]),
                Some(_) => return None,
                None => (&[][..], &[][..]),
            };
        // Names take the highest indices first.
        for (index, &bits) in values.as_flattened().iter().enumerate().take(64).rev() {
            let name = numbers.iter().take(64).find(|(_, own)| *own as usize == index);
            if name.is_some() || bits != 0 {
                parameters.push((
                    name.map(|(name, _)| &**name),
                    Value::Number(index, f32::from_bits(bits)),
                ));
            }
        }
        for (bit, name) in flags.iter().enumerate().take(64) {
            parameters.push((Some(name), Value::Flag(bit, whole(low, high) >> bit & 1 == 1)));
        }
        Some(())
    }

    fn read_machines(&mut self) -> Option<()> {
        self.step.machines.clear();
        let mut verdicts = words(&self.streams, kind::VERDICTS);
        for &[graph, state, passes, buffered] in words(&self.streams, kind::MACHINES) {
            let (graph, outline) = self.graph(graph)?;
            let count =
                outline.states.get(state as usize)?.transitions.len() + outline.from_any.len();
            let own = verdicts.split_off(..count.div_ceil(4)).unwrap_or_default();
            self.step.machines.push(MachineStep {
                graph,
                outline,
                state: state as usize,
                passes: f32::from_bits(passes),
                buffered: (buffered as usize)
                    .checked_sub(1)
                    .filter(|&own| own < outline.states.len()),
                verdicts: own
                    .as_flattened()
                    .iter()
                    .take(count)
                    .map(|&word| Verdict(word))
                    .collect(),
            });
        }
        Some(())
    }

    fn read_matching(&mut self) {
        let points = words(&self.streams, kind::PATH).iter().take(MOST_MATCHED);
        self.step.path = points.map(|&[x, z, yaw, _]| cast([x, z, yaw])).collect();
        let is_matching = !self.step.path.is_empty() && !self.search.frames.is_empty();
        self.step.search = is_matching.then(|| self.search.clone());
    }

    fn read_targets(&mut self) -> Option<()> {
        self.step.targets.clear();
        let count = self.step.pose.rig.node_count();
        for &[[kind, node, space, _], values] in words(&self.streams, kind::TARGETS).as_chunks().0 {
            let [x, y, z, weight] = cast(values);
            let space = (space as usize).checked_sub(1);
            let node = node as usize;
            // A modifier of another rig does nothing.
            let fits = node < count && space.is_none_or(|space| space < count);
            if let Some(&kind) = TargetKind::ALL.get(kind as usize).filter(|_| fits) {
                self.step.targets.push(Target { kind, node, space, point: [x, y, z], weight });
            }
        }
        Some(())
    }
}

fn words(streams: &[Stream], kind: u8) -> &[Words] {
    &streams[usize::from(kind - kind::FIRST_STREAM)].last
}

/// `names` has one for each op. A sample takes its share from those before it in its layer.
fn played_clips<'a>(
    programs: &Programs<&ClipData, &MaskData>,
    names: impl Iterator<Item = &'a str>,
    clips: &mut Vec<PlayedClip<'a>>,
) {
    clips.clear();
    let mut layer = (0, 0.0);
    for (op, name) in programs.ops.iter().zip(names) {
        match *op {
            Op::Layer { weight, .. } => layer = (clips.len(), weight),
            Op::Sample { at, share, .. } => {
                clips[layer.0..].iter_mut().for_each(|earlier| earlier.weight *= 1.0 - share);
                clips.push(PlayedClip {
                    name,
                    time: Time::from_ticks(at.ticks),
                    weight: layer.1 * share,
                });
            }
            _ => {}
        }
    }
}
