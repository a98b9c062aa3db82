//! The ways to name running motions, and what can be asked of one.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::entity::Entity;
use crate::time::Time;

/// One playing of a motion. Once that has ended the handle is stale, and using it does nothing.
///
/// Handles sort in the order in which their motions were started.
#[derive(Clone, Copy, Debug)]
pub struct MotionHandle {
    /// Never reused, so it is both the slot's generation and the order of starting.
    pub(super) serial: u64,
    /// Where it is in the registry, unless it has survived a restore. So comparisons leave this out.
    pub(super) slot: u32,
}

impl PartialEq for MotionHandle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for MotionHandle {}

impl PartialOrd for MotionHandle {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for MotionHandle {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.serial.cmp(&other.serial)
    }
}

impl Hash for MotionHandle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

/// A label that many motions may share: a number of your own, or a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MotionTag(pub u64);

/// The name's 64-bit FNV-1a hash.
impl From<&str> for MotionTag {
    fn from(name: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(name.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

/// Motions that share a time scale, and that may be stepped on their own.
///
/// Number them as you like. Every motion starts in group 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MotionGroup(pub u8);

/// Some of the running motions. A handle, an entity, a tag, a name and a group convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MotionSelection {
    /// Every one.
    All,
    /// This one.
    Handle(MotionHandle),
    /// Those that are played on this entity, or have a part on it.
    Entity(Entity),
    /// Those with this tag.
    Tag(MotionTag),
    /// Those in this group.
    Group(MotionGroup),
}

macro_rules! selects {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for MotionSelection {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}
selects!(MotionHandle => Handle, Entity => Entity, MotionTag => Tag, &str => Tag, MotionGroup => Group);

/// How far a motion has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionStatus {
    /// The time played, over all passes.
    pub position: Time,
    /// `None` if it is endless, or is given as a speed and has not started.
    pub duration: Option<Time>,
    /// Its own speed, apart from its group's.
    pub speed: f32,
    /// Whether it is paused.
    pub paused: bool,
    /// Whether it has finished.
    pub finished: bool,
}
