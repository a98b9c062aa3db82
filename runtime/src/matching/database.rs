//! The baked frames that a state matches motion from.

use std::fmt;
use std::sync::Arc;

use super::ground::{Movement, Vec2};
use crate::asset::{Clip, Library};
use crate::blob::Blob;
use crate::blob::matching::{ArchivedDatabase, ArchivedSpan, Database};
use crate::error::Error;
use crate::player::Playback;
use crate::time::Time;

/// Takes with the features of their frames, for [`State::matching`](crate::State::matching). It is a
/// shared handle, cheap to clone.
///
/// The bake makes one for each state of a graph that has `match`.
#[derive(Clone)]
pub struct MotionDatabase(Arc<Data>);

/// It holds no `Library`, since a library keeps its graphs' machines.
struct Data {
    blob: Arc<Blob>,
    index: usize,
    /// That of each span.
    clips: Vec<Clip>,
}

/// A moment of a database.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub span: usize,
    /// How many frames into the span it is.
    pub along: f32,
}

impl Library {
    /// The database of the state `"graph/state"`. The state's name alone will do, if no other has it.
    pub fn motion_database(&self, name: &str) -> Result<MotionDatabase, Error> {
        let names =
            || self.shared_blob().sections().databases.iter().map(|stored| stored.name.as_str());
        let is_its_state = |own: &str| own.split_once('/').is_some_and(|(_, state)| state == name);
        let mut of_state = names().enumerate().filter(|(_, own)| is_its_state(own));
        let index = match (names().position(|own| own == name), of_state.next(), of_state.next()) {
            (Some(index), ..) | (_, Some((index, _)), None) => index,
            (_, Some((_, one)), Some((_, other))) => {
                let why = format!("two graphs have a state {name:?}; ask for {one:?} or {other:?}");
                return Err(Error::Invalid(why));
            }
            _ => return Err(Error::unknown("motion database", name, names())),
        };
        Ok(self.motion_database_at(index))
    }

    /// All of its motion databases.
    pub fn motion_databases(&self) -> impl ExactSizeIterator<Item = MotionDatabase> {
        let indices = 0..self.shared_blob().sections().databases.len();
        indices.map(|index| self.motion_database_at(index))
    }

    fn motion_database_at(&self, index: usize) -> MotionDatabase {
        let blob = self.shared_blob().clone();
        let spans = blob.sections().databases[index].spans.iter();
        let clips = spans.map(|span| self.clip_at(span.clip.to_native() as usize)).collect();
        MotionDatabase(Arc::new(Data { blob, index, clips }))
    }
}

impl MotionDatabase {
    /// That of its graph and that of its state, with a slash between.
    pub fn name(&self) -> &str {
        &self.stored().name
    }

    /// How many frames it has, at 30 a second.
    pub fn frame_count(&self) -> usize {
        self.stored().paces.len()
    }

    /// The flags that ask for its tagged spans.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.stored().tags.iter().map(|tag| tag.as_str())
    }

    /// For `animbake-cli` and the benchmarks, and outside the compatibility promise.
    #[doc(hidden)]
    pub fn to_stored(&self) -> Database {
        crate::blob::owned(self.stored())
    }

    #[inline(always)]
    pub(super) fn stored(&self) -> &ArchivedDatabase {
        &self.0.blob.sections().databases[self.0.index]
    }

    /// One of its takes, which tells its rig and its blob.
    pub(crate) fn any_clip(&self) -> &Clip {
        &self.0.clips[0]
    }

    /// No database of another blob has it.
    pub(super) fn id(&self) -> (u64, usize) {
        (self.any_clip().data().id(), self.0.index)
    }

    /// Its stillest frame, which stands for all of it until a machine has stepped.
    pub(crate) fn standing(&self) -> Playback {
        let stored = self.stored();
        let (clip, time) = self.moment(stored.cursor_at(stored.gaits[0].to_native()));
        clip.looped().starting_at(time)
    }

    pub(super) fn moment(&self, cursor: Cursor) -> (Clip, Time) {
        let span = &self.stored().spans[cursor.span];
        let frames = f64::from(span.offset.to_native()) + f64::from(cursor.along);
        let ticks = (frames * Database::INTERVAL.ticks() as f64) as i64;
        (self.0.clips[cursor.span].clone(), Time::from_ticks(ticks))
    }

    /// Where `clip` is at `time`, unless that is no part of it. It is `likely` to be in that span.
    #[inline]
    pub(super) fn find(&self, clip: &Clip, time: Time, likely: usize) -> Option<Cursor> {
        let spans = &self.stored().spans;
        let frames = time.ticks() as f64 / Database::INTERVAL.ticks() as f64;
        let within = |number: usize| {
            let is_its = |own: &&Clip| *own == clip || own.name() == clip.name();
            let span = self.0.clips.get(number).filter(is_its).map(|_| &spans[number])?;
            let along = (frames - f64::from(span.offset.to_native())) as f32;
            let is_inside = (-1.0..=span.count.to_native() as f32).contains(&along);
            (is_inside || span.loops).then_some(Cursor { span: number, along })
        };
        within(likely).or_else(|| (0..spans.len()).find_map(within))
    }
}

impl ArchivedDatabase {
    pub(super) fn front(&self) -> Vec2 {
        self.front.map(f32::from).into()
    }

    pub(super) fn leg(&self) -> f32 {
        self.leg_length.to_native()
    }

    /// The frames of its gaits that go somewhere, or else of those that stand.
    pub(super) fn gaits_that(&self, go: bool) -> impl Iterator<Item = u32> {
        let goes = |frame| self.movement(frame).velocity.length() >= Database::STANDS * self.leg();
        let frames = self.gaits[usize::from(go)..].iter().map(|frame| frame.to_native());
        frames.filter(move |&frame| goes(frame) == go)
    }

    pub(super) fn cursor_at(&self, frame: u32) -> Cursor {
        let span = self.spans.partition_point(|span| span.first <= frame) - 1;
        Cursor { span, along: (frame - self.spans[span].first.to_native()) as f32 }
    }

    /// The frame that is nearest to `cursor`.
    pub(super) fn frame_at(&self, cursor: Cursor) -> u32 {
        self.spans[cursor.span].frame((cursor.along + 0.5) as u32)
    }

    /// How many frames follow `cursor` in its span.
    pub(super) fn frames_left(&self, cursor: Cursor) -> f32 {
        let span = &self.spans[cursor.span];
        if span.loops { f32::INFINITY } else { (span.count.to_native() - 1) as f32 - cursor.along }
    }

    pub(super) fn movement(&self, frame: u32) -> Movement {
        let [x, z, turn] = self.paces[frame as usize].map(f32::from);
        Movement { velocity: Vec2 { x, z }, turn }
    }

    pub(super) fn movement_at(&self, Cursor { span, along }: Cursor) -> Movement {
        let (span, before) = (&self.spans[span], along as u32);
        let [from, to] = [before, before.saturating_add(1)].map(|own| span.frame(own));
        self.movement(from).lerp(self.movement(to), (along - before as f32).clamp(0.0, 1.0))
    }
}

impl ArchivedSpan {
    fn frame(&self, along: u32) -> u32 {
        let count = self.count.to_native();
        self.first.to_native() + if self.loops { along % count } else { along.min(count - 1) }
    }
}

impl fmt::Debug for MotionDatabase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MotionDatabase({:?})", self.name())
    }
}
