//! The usual step of a sequence: one straight tween is under way, and nothing starts or ends.
//!
//! It is a second way to step a tree, since it is several times faster than a sweep. The tests that
//! turn the caches off compare the two.

use std::any::Any;

use smallbox::{SmallBox, space::S16};

use super::curve::progress;
use super::lone::Stretch;
use super::memory::Memory;
use super::node::Kind;
use super::playing::Playing;
use super::target::Components;
use crate::entity::Entity;
use crate::panics;

pub(crate) type AnyLine = SmallBox<dyn ErasedLine, S16>;

/// A straight tween of any types, with its start.
pub(crate) trait ErasedLine: Send + Sync {
    /// Tells whether the entity has the component.
    fn write(&self, progress: f32, world: &mut dyn Components, entity: Entity) -> bool;

    /// Puts its value in `slot`, if that is an `Option` of its type.
    fn read(&self, progress: f32, slot: &mut dyn Any);

    /// Notes its value as the last that the tween in `slot` wrote.
    fn remember(&self, progress: f32, memory: &mut Memory, slot: usize, position: i64);
}

/// A cache of the one tween that a tree is playing. A sweep that ends inside such a tween fills it, and
/// any other empties it.
pub(super) struct Steady {
    pub stretch: Stretch,
    pub entity: Entity,
    /// The ticks of the whole motion between which no other part starts or ends.
    pub clear: [i64; 2],
    slot: usize,
    pub line: AnyLine,
}

impl Steady {
    /// For a tree that is played on `entity`.
    pub fn find(playing: &mut Playing, mut entity: Option<Entity>) -> Option<Self> {
        let clear_until = playing.next_stop();
        let Playing { node, memory, ease, position, .. } = &*playing;
        let (position, ease) = (*position, *ease);
        let (mut node, mut slot, mut tick, mut mirrored) = (&**node, 0, position / 2, false);
        loop {
            match &node.kind {
                Kind::Leaf(leaf) => {
                    let origin = position / 2 - if mirrored { -tick } else { tick };
                    let stretch =
                        Stretch { origin, length: node.duration.ticks(), mirrored, waits: false };
                    stretch.local(position / 2)?;
                    let (clear, line) =
                        ([position / 2, clear_until / 2], leaf.line(memory, slot, ease)?);
                    return Some(Self { stretch, entity: entity?, clear, slot, line });
                }
                Kind::Group(group) if group.schedule().tracks.is_empty() => {
                    let (low, high) = (2 * tick, 2 * tick + 1);
                    let near = group.schedule().all.near(low, high).iter();
                    let mut running = near.filter(|child| child.part.is_touched(low, high));
                    let child = running.next().filter(|_| running.next().is_none())?;
                    (node, slot, tick) =
                        (&child.part.inner, slot + child.slot, tick - child.part.start / 2);
                }
                Kind::Passes(passes) => {
                    let (inside, is_mirrored) = passes.plain_tick(tick)?;
                    (node, tick, mirrored) = (&passes.inner, inside, mirrored != is_mirrored);
                }
                Kind::On(named, inner) => (node, entity) = (inner, Some(*named)),
                _ => return None,
            }
        }
    }

    /// Brings `playing` to `position`, which steady steps have led to.
    pub fn catch_up(&self, playing: &mut Playing, position: i64) {
        playing.position = position;
        if let Some(progress) = self.progress(position >> 1) {
            panics::guard(|| {
                self.line.remember(progress, &mut playing.memory, self.slot, position)
            });
        }
    }

    /// How far the tween is at `tick` of the whole motion, if it is still steady there.
    #[inline(always)]
    pub fn progress(&self, tick: i64) -> Option<f32> {
        let local =
            self.stretch.local(tick).filter(|_| self.clear[0] <= tick && tick < self.clear[1])?;
        Some(progress(local, self.stretch.length))
    }
}
