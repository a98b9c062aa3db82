//! What to play, and how.

use super::key::Key;
use super::{BlendSpace, ParameterNames};
use crate::asset::{Clip, Rig};
use crate::time::{Clock, Length, Repeat, Time};

/// A clip or a blend space, with how it is to play. Give it to a [`Player`](crate::Player).
///
/// A [`Clip`] converts to one that loops if it was baked as a loop, and otherwise plays once.
/// A [`BlendSpace`] converts to one that loops.
///
/// ```
/// use animbake::{Player, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let hurried = library.clip("walk")?.looped().speed(1.5).starting_at(secs(0.25));
/// let player = Player::new(hurried);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Playback {
    pub(crate) subject: Subject,
    clock: Clock,
    pub(super) start: Option<Time>,
    /// Whether it loops or not because its clip was baked so, and so follows a reload.
    pub(super) is_as_baked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Clip(Clip),
    Space(BlendSpace),
}

impl Subject {
    /// The clip, or one that stands for all those of the space.
    pub fn clip(&self) -> &Clip {
        match self {
            Self::Clip(clip) => clip,
            Self::Space(space) => space.clip(0),
        }
    }

    pub fn clip_names(&self) -> Vec<&str> {
        match self {
            Self::Clip(clip) => vec![clip.name()],
            Self::Space(space) => space.clips().map(Clip::name).collect(),
        }
    }

    /// The parameters that it reads.
    pub fn parameters(&self) -> &[Key] {
        if let Self::Space(space) = self { &space.0.axes } else { &[] }
    }

    /// Their indices, where `names` has them.
    pub fn axes(&self, names: &ParameterNames) -> [Option<u8>; 2] {
        [0, 1].map(|axis| Some(names.index_of(self.parameters().get(axis)?)? as u8))
    }

    /// Whether they have the same clips by name, as a subject and its loaded or reloaded self do.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Clip(own), Self::Clip(other)) => own == other || own.name() == other.name(),
            (Self::Space(own), Self::Space(other)) => {
                own == other || own.clips().map(Clip::name).eq(other.clips().map(Clip::name))
            }
            _ => false,
        }
    }
}

impl Playback {
    fn new(subject: Subject) -> Self {
        Self { subject, clock: Clock::ONCE, start: None, is_as_baked: false }
    }

    /// Plays so many passes in all, or for ever. There and back is two passes.
    pub fn repeat(mut self, repeat: impl Into<Repeat>) -> Self {
        self.is_as_baked = false;
        self.clock.passes = match repeat.into() {
            Repeat::Times(times) => times.min(Clock::ENDLESS - 1),
            Repeat::Forever => Clock::ENDLESS,
        };
        self
    }

    /// Plays at `speed`. A negative one plays backwards, from the end. NaN and infinity are ignored.
    pub fn speed(mut self, speed: f32) -> Self {
        self.clock.set_speed(speed);
        self
    }

    /// Starts at `position`, which may lie in a later pass.
    pub fn starting_at(self, position: Time) -> Self {
        Self { start: Some(position), ..self }
    }

    /// Shows each baked frame until the next, with nothing between, as stop motion does.
    pub fn held_on_frames(mut self) -> Self {
        self.clock.held = true;
        self
    }

    /// Takes another bake of its clips.
    pub(crate) fn swap(&mut self, subject: Subject) {
        if self.is_as_baked {
            self.clock.passes = if subject.clip().is_looping() { Clock::ENDLESS } else { 1 };
        }
        self.subject = subject;
    }

    pub(crate) fn rig(&self) -> &Rig {
        self.subject.clip().own_rig()
    }

    pub(crate) fn is_endless(&self) -> bool {
        self.clock.is_endless()
    }

    /// Whether `clock` goes through the same passes.
    #[inline]
    pub(super) fn repeats_as(&self, clock: &Clock) -> bool {
        (self.clock.passes, self.clock.ping_pong) == (clock.passes, clock.ping_pong)
    }

    /// Whether `clock` also has its speed, and shows frames as it does.
    pub(crate) fn has_speed_of(&self, clock: &Clock) -> bool {
        (self.clock.held, self.clock.playhead.speed) == (clock.held, clock.playhead.speed)
    }

    /// Its clock as play begins.
    pub(super) fn start(&self, length: Length) -> Clock {
        let mut clock = self.clock;
        let from_the_end = clock.playhead.speed.0 < 0 && !clock.is_endless();
        let usual = if from_the_end { clock.end(length) } else { Time::ZERO };
        clock.seek(self.start.unwrap_or(usual), length);
        clock
    }
}

impl Clip {
    /// Plays once, and holds its last frame.
    pub fn once(&self) -> Playback {
        Playback::new(Subject::Clip(self.clone()))
    }

    /// Plays from its start again and again.
    pub fn looped(&self) -> Playback {
        self.once().repeat(Repeat::Forever)
    }

    /// Plays there and back for ever.
    pub fn ping_pong(&self) -> Playback {
        let mut playback = self.looped();
        playback.clock.ping_pong = true;
        playback
    }
}

impl BlendSpace {
    /// Plays one cycle, and holds its end.
    pub fn once(&self) -> Playback {
        Playback::new(Subject::Space(self.clone()))
    }

    /// Plays its cycle again and again.
    pub fn looped(&self) -> Playback {
        self.once().repeat(Repeat::Forever)
    }
}

impl From<&Clip> for Playback {
    fn from(clip: &Clip) -> Self {
        let playback = if clip.is_looping() { clip.looped() } else { clip.once() };
        Self { is_as_baked: true, ..playback }
    }
}

impl From<Clip> for Playback {
    fn from(clip: Clip) -> Self {
        (&clip).into()
    }
}

impl From<&BlendSpace> for Playback {
    fn from(space: &BlendSpace) -> Self {
        space.looped()
    }
}

impl From<BlendSpace> for Playback {
    fn from(space: BlendSpace) -> Self {
        space.looped()
    }
}
