//! Children at offsets: what sequences, delays, waits and the like all come down to.

use std::sync::Arc;

use super::Motion;
use super::sweep::{Crossing, Sweep, end};
use super::tree::{Kind, Node, Size};
use crate::Time;

/// Its children are in order of their start, and none is a group.
#[derive(Default)]
pub(crate) struct Group(Box<[Child]>);

struct Child {
    node: Arc<Node>,
    /// The positions at which it is untouched and done.
    start: i64,
    end: i64,
    /// The latest end of this child and those before it, so that the finished can be skipped.
    reach: i64,
    slot: usize,
}

impl Child {
    #[inline]
    fn local(&self, position: i64) -> i64 {
        position.max(self.start).min(self.end) - self.start
    }
}

impl Group {
    pub(super) fn build(parts: impl IntoIterator<Item = (Time, Motion)>) -> Motion {
        let mut placed = Vec::new();
        let (mut duration, mut size) = (Time::ZERO, Size::default());
        for (offset, part) in parts {
            let node = match part.0 {
                Err(problem) => return Motion::refused(problem),
                Ok(_) if offset == Time::MAX => {
                    return Motion::refused(
                        "nothing can follow an endless motion; play the two together, or count its passes",
                    );
                }
                Ok(_) if offset < Time::ZERO => {
                    return Motion::refused("a delay, gap or time of insertion is negative");
                }
                Ok(node) => node,
            };
            duration = duration.max(offset + node.duration);
            size.weight += node.size.weight;
            if size.is_too_large() {
                return Motion::too_large();
            }
            match &node.kind {
                Kind::Group(group) => placed.extend(
                    group
                        .0
                        .iter()
                        .map(|c| (offset + Time::from_ticks(c.start / 2), c.node.clone())),
                ),
                _ => placed.push((offset, node)),
            }
        }

        placed.sort_by_key(|(offset, _)| *offset);
        let mut reach = 0;
        let children = placed.into_iter().map(|(offset, node)| {
            let (slot, end) = (size.slots, end(offset + node.duration));
            reach = end.max(reach);
            size.slots += node.size.slots;
            size.depth = size.depth.max(node.size.depth);
            size.names_entities |= node.size.names_entities;
            size.needs_entity |= node.size.needs_entity;
            Child { node, start: offset.ticks() * 2, end, reach, slot }
        });
        Motion::new(Kind::Group(Self(children.collect())), duration, size)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().map(|child| &*child.node)
    }

    /// At least the children that a move between two positions touches.
    #[inline]
    fn near(&self, from: i64, to: i64) -> &[Child] {
        // A few are quicker to try than to search.
        if self.0.len() <= 8 {
            return &self.0;
        }
        let begun = &self.0[..self.0.partition_point(|child| child.start < from.max(to))];
        &begun[begun.partition_point(|child| child.reach <= from.min(to))..]
    }

    pub(super) fn stop(&self, from: i64, mut to: i64) -> i64 {
        let forwards = from < to;
        let children = self.near(from, to);
        for index in 0..children.len() {
            let child = &children[if forwards { index } else { children.len() - 1 - index }];
            if (forwards && child.start >= to) || (!forwards && child.reach <= to) {
                break;
            }
            let (enters, leaves) = (child.local(from), child.local(to));
            if enters != leaves {
                let inside = child.start + enters == from;
                to = child.start + if inside { child.node.stop(enters, leaves) } else { enters };
            }
        }
        to
    }

    #[inline]
    pub(super) fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let Crossing { from, to, how } = crossing;
        let (low, high) = (from.min(to), from.max(to));
        let touched = self.near(from, to).iter().filter(|c| c.start < high && c.end > low);
        let cross = |child: &Child| {
            let crossing = Crossing { from: child.local(from), to: child.local(to), how };
            sweep.cross(&child.node, slot + child.slot, crossing);
        };
        if from <= to { touched.for_each(cross) } else { touched.rev().for_each(cross) }
    }
}
