//! The usual step of a sequence: one straight tween is under way, and nothing starts or ends.
//!
//! It is a second way to step a tree, since it takes a tenth of a sweep's time. The tests that
//! turn the caches off compare the two.

use super::node::{AnyLine, ChildAt, Kind};
use super::playing::Playing;
use crate::entity::Entity;
use crate::motions::segment::Segment;
use crate::panics;

/// A cache of the one tween that a tree is playing. A sweep that ends inside such a tween fills it, and
/// any other empties it.
pub(crate) struct ActiveTween {
    segment: Segment,
    pub entity: Entity,
    /// The ticks of the whole motion between which no other part starts or ends.
    clear: [i64; 2],
    slot: usize,
    pub line: AnyLine,
}

impl ActiveTween {
    /// For a tree that is played on `entity`.
    pub fn find(playing: &mut Playing, mut entity: Option<Entity>) -> Option<Self> {
        let clear = [playing.position / 2, playing.next_stop() / 2];
        let mut at = ChildAt { node: &playing.node, slot: 0, tick: clear[0], mirrored: false };
        loop {
            match &at.node.kind {
                Kind::Leaf(leaf) => {
                    let ChildAt { node, slot, tick, mirrored } = at;
                    let origin = clear[0] - if mirrored { -tick } else { tick };
                    let segment =
                        Segment { origin, length: node.duration.ticks(), mirrored, waits: false };
                    segment.local(clear[0])?;
                    let line = leaf.line(&playing.memory, slot, playing.ease)?;
                    return Some(Self { segment, entity: entity?, clear, slot, line });
                }
                Kind::Branch(branch) => {
                    let child = branch.only_child_at(at.tick)?;
                    at = ChildAt {
                        slot: at.slot + child.slot,
                        mirrored: at.mirrored != child.mirrored,
                        ..child
                    };
                }
                Kind::On(named, inner) => {
                    at.node = inner;
                    entity = Some(*named);
                }
                Kind::Signal(_) => return None,
            }
        }
    }

    /// Brings `playing` to `position`, which steps of this tween alone have led to.
    pub fn catch_up(&self, playing: &mut Playing, position: i64) {
        playing.position = position;
        if let Some(progress) = self.progress(position >> 1) {
            panics::guard(|| {
                self.line.remember(progress, &mut playing.memory, self.slot, position)
            });
        }
    }

    /// How far the tween is at `tick` of the whole motion, if it is still the only active part there.
    #[inline(always)]
    pub fn progress(&self, tick: i64) -> Option<f32> {
        self.segment.progress(tick).filter(|_| self.clear[0] <= tick && tick < self.clear[1])
    }
}
