//! The clips that a tree shows on one entity. They follow from its position alone.

use smallvec::SmallVec;

use crate::asset::Clip;
use crate::entity::Entity;
use crate::player::TimelineClip;

/// A clip at one moment of its part.
#[derive(Clone, Copy)]
pub(crate) struct ClipMoment<'a> {
    pub clip: &'a Clip,
    /// The clip's own time.
    pub ticks: i64,
    pub faded_in: f32,
    /// With its fade out too.
    pub weight: f32,
}

/// Where a search for clips has come to in a tree.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    /// In the node that is searched. It may be past that node's end.
    pub position: i64,
    pub entity: Option<Entity>,
    /// How long ago a node above came to its end.
    pub since_end: Option<i64>,
}

impl Cursor {
    pub fn new(position: i64, entity: Option<Entity>) -> Self {
        Self { position, entity, since_end: None }
    }

    pub fn at(self, position: i64) -> Self {
        Self { position, ..self }
    }
}

pub(crate) struct Clips<'a> {
    /// Whose clips these are. With `None` it stands for every entity.
    pub entity: Option<Entity>,
    /// The clip that ended last, and how long ago. It holds its last frame.
    held: Option<(i64, ClipMoment<'a>)>,
    /// In order of starting.
    running: SmallVec<[ClipMoment<'a>; 4]>,
}

impl<'a> Clips<'a> {
    pub fn of(entity: Option<Entity>) -> Self {
        Self { entity, held: None, running: SmallVec::new() }
    }

    pub fn wants(&self, entity: Option<Entity>) -> bool {
        self.entity.is_none() || self.entity == entity
    }

    /// Adds a clip, over those that are there.
    pub fn add(&mut self, clip: ClipMoment<'a>, since_end: Option<i64>) {
        if let Some(since_end) = since_end {
            if self.held.is_none_or(|(other, _)| since_end <= other) {
                self.held = Some((since_end, clip));
            }
            return;
        }
        let earlier = self.running_weight();
        let room = 1.0 - clip.weight;
        if earlier > room {
            self.running.iter_mut().for_each(|own| own.weight *= room / earlier);
        }
        self.running.push(clip);
    }

    pub fn running_weight(&self) -> f32 {
        self.running.iter().map(|clip| clip.weight).sum()
    }

    /// A held clip shows only as far as the others have yet to fade in.
    fn all(&self) -> impl Iterator<Item = ClipMoment<'a>> {
        let room = self.running.iter().map(|clip| 1.0 - clip.faded_in);
        let room = room.fold((1.0 - self.running_weight()).max(0.0), f32::min);
        let held = self.held.map(|(_, clip)| ClipMoment { weight: clip.weight.min(room), ..clip });
        held.into_iter().chain(self.running.iter().copied())
    }

    pub fn weight(&self) -> f32 {
        self.all().map(|clip| clip.weight).sum()
    }

    pub fn shown(&self) -> impl Iterator<Item = TimelineClip> {
        self.all().map(|ClipMoment { clip, ticks, weight, .. }| TimelineClip {
            clip: clip.clone(),
            ticks,
            weight,
        })
    }
}
