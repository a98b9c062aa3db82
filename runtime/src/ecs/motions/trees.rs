//! The pool of motions that are more than a lone tween.

use std::any::TypeId;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use hecs::{Entity, World};

use super::clock::{Clock, Command, News, Report};
use super::event::MotionEventKind;
use super::pool::{Frozen, Key, Pool, Reading, Stepping, concrete, reuse};
use super::reach::Reach;
use crate::motion::memory::{Memory, Saved};
use crate::motion::sweep::{Signal, Source, Target};
use crate::motion::timeline::Timeline;
use crate::motion::tree::{Kind, Leaf, Node};
use crate::{Ease, Time};

/// Motions in one job for a thread.
const CHUNK: usize = 256;
/// About what one motion's step takes.
const NANOSECONDS: usize = 50;
/// The memory of a motion with more slots is not reused, or in time every spare would be as large.
const MOST_SPARE_SLOTS: usize = 256;

#[derive(Default)]
pub(super) struct Trees {
    running: Vec<Running>,
    spare: Vec<Memory>,
}

/// All of a motion's entities, if it names any of its own.
pub(super) type Cast = Option<Arc<[Entity]>>;

struct Running {
    clock: Clock,
    timeline: Timeline,
    cast: Cast,
}

/// The entities that `node` drives when it is played on `entity`.
pub(super) fn cast(node: &Node, entity: Option<Entity>) -> Cast {
    node.size.names_entities.then(|| {
        let mut cast = Vec::from_iter(entity);
        node.walk(None, &mut |node, _| {
            if let Kind::On(entity, _) = node.kind {
                cast.extend(from_bits(Some(entity)));
            }
        });
        cast.sort_unstable();
        cast.dedup();
        cast.into()
    })
}

fn from_bits(entity: Option<NonZeroU64>) -> Option<Entity> {
    Entity::from_bits(entity?.get())
}

impl Trees {
    pub fn key() -> Key {
        Key { property: [0; 3], pool: TypeId::of::<Self>() }
    }

    pub fn len(&self) -> usize {
        self.running.len()
    }

    pub fn push(&mut self, clock: Clock, node: Arc<Node>, cast: Cast, ease: Ease) -> &mut Memory {
        let memory = self.spare.pop().unwrap_or_default();
        let timeline = Timeline::resume(node, memory, ease, clock.position);
        let index = self.running.len();
        self.running.push(Running { clock, timeline, cast });
        &mut self.running[index].timeline.memory
    }

    fn recycle(&mut self, Timeline { node, mut memory, .. }: Timeline) {
        if node.size.slots <= MOST_SPARE_SLOTS {
            memory.clear();
            self.spare.push(memory);
        }
    }
}

impl Running {
    #[inline]
    fn command(&mut self, command: Command, world: Reach<'_>, reports: &mut Vec<Report>) {
        let Self { clock, timeline, cast } = self;
        let entities = cast.as_deref().unwrap_or(clock.entity.as_slice());
        if entities.iter().any(|&entity| !world.contains(entity)) {
            return reports.push(clock.report(News::Lost("entity"), 0.0));
        }
        if matches!(command, Command::Step(_)) && !clock.is_running() {
            return;
        }

        let made = clock.begin(command, timeline.node.duration, reports);
        let mut share = 0.0;
        let target =
            Target { source: Source::World(world), entity: clock.entity.map(Entity::to_bits) };
        let outcome = timeline.go(made.to, made.silent, target, &mut |signal, entity, position| {
            let news = match signal {
                Signal::Looped(pass) => News::Event(MotionEventKind::Looped(pass)),
                Signal::Marker(name) => News::Event(MotionEventKind::Marker(name.clone())),
                Signal::Cue(cue) => News::Cue(cue.clone()),
            };
            share = made.share(position);
            reports.push(Report { entity: from_bits(entity), ..clock.report(news, share) });
        });
        match outcome {
            Ok(()) => clock.conclude(made, reports),
            Err(missing) => reports.push(clock.report(News::Lost(missing), share)),
        }
    }
}

impl Pool for Trees {
    fn step(&mut self, Stepping { world, spans, workers, reports }: Stepping<'_>) {
        let reports = &mut reports[..workers.worth(self.running.len() * NANOSECONDS)];
        workers.share(reports, self.running.chunks_mut(CHUNK), |reports, chunk| {
            for running in chunk {
                if let Some(span) = running.clock.span_with_pool(spans) {
                    #[allow(unsafe_code)]
                    // SAFETY: this step has the world to itself, and the registry sees to it that a
                    // running motion that its pool steps has one entity, which no other such shares.
                    let world = unsafe { Reach::shared(world) };
                    running.command(Command::Step(span), world, reports);
                }
            }
        });
    }

    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut World,
        reports: &mut Vec<Report>,
    ) {
        self.running[index].command(command, Reach::new(world), reports);
    }

    fn clock(&self, index: usize) -> &Clock {
        &self.running[index].clock
    }

    fn clock_mut(&mut self, index: usize) -> &mut Clock {
        &mut self.running[index].clock
    }

    fn duration(&self, index: usize) -> Time {
        self.running[index].timeline.node.duration
    }

    fn is_endless(&self, index: usize) -> bool {
        self.duration(index) == Time::MAX && self.clock(index).speed.0 >= 0
    }

    fn read(&self, index: usize) -> Reading<'_> {
        Reading::Timeline(&self.running[index].timeline)
    }

    fn cast(&self, index: usize) -> &[Entity] {
        self.running[index].cast.as_deref().unwrap_or_default()
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        let removed = self.running.swap_remove(index);
        self.recycle(removed.timeline);
        self.running.get(index).map(|running| running.clock.slot)
    }

    fn clear(&mut self) {
        // From the back, so that a restore hands each motion the memory that it had.
        while let Some(removed) = self.running.pop() {
            self.recycle(removed.timeline);
        }
    }

    fn capture(&self, frozen: &mut Option<Box<dyn Frozen>>, world: &mut World, saved: &mut Saved) {
        let FrozenTrees(frozen) = reuse(frozen);
        frozen.clear();
        frozen.extend(self.running.iter().map(|Running { clock, timeline, cast }| {
            let (memory, first_place) = (saved.store(&timeline.memory), saved.next_place());
            each_leaf(&timeline.node, clock, world, |leaf, target| leaf.save(target, saved));
            let (node, ease) = (timeline.node.clone(), timeline.ease);
            FrozenTree { clock: *clock, node, cast: cast.clone(), ease, memory, first_place }
        }));
    }
}

fn each_leaf(
    node: &Node,
    clock: &Clock,
    world: &mut World,
    mut visit: impl FnMut(&dyn Leaf, &mut Target<'_>),
) {
    node.walk(clock.entity.map(Entity::to_bits), &mut |node, entity| {
        if let Kind::Leaf(leaf) = &node.kind {
            visit(&**leaf, &mut Target { source: Source::World(Reach::new(world)), entity });
        }
    });
}

#[derive(Default)]
struct FrozenTrees(Vec<FrozenTree>);

struct FrozenTree {
    clock: Clock,
    node: Arc<Node>,
    cast: Cast,
    ease: Ease,
    memory: Range<usize>,
    first_place: usize,
}

impl Frozen for FrozenTrees {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Trees::default())
    }

    fn restore(&self, pool: &mut dyn Pool, world: &mut World, saved: &Saved) {
        let pool = concrete::<Trees>(pool);
        for tree in &self.0 {
            let memory = pool.push(tree.clock, tree.node.clone(), tree.cast.clone(), tree.ease);
            saved.load(tree.memory.clone(), memory);
            let mut place = tree.first_place;
            each_leaf(&tree.node, &tree.clock, world, |leaf, target| {
                leaf.load(target, saved, place);
                place += 1;
            });
        }
    }
}
