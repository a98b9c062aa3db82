//! The pool of motions that are more than a lone tween.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::Arc;

use super::clock::{Clock, Command, Spans};
use super::pool::{Context, Frozen, Pool, PoolKey, concrete, reuse};
use super::reports::News;
use crate::entity::Entity;
use crate::motions::Value;
use crate::motions::driven::Driven;
use crate::motions::memory::{Memory, Saved};
use crate::motions::node::{Kind, Leaf, Node, Placed};
use crate::motions::part::Stops;
use crate::motions::playing::Playing;
use crate::motions::steady::Steady;
use crate::motions::target::{Components, Source, Target};
use crate::motions::wobble::Wobbles;
use crate::panics;
use crate::time::{Ease, Time};

/// The memory of a motion with more slots is not reused, or in time every spare would be as large.
const MOST_SPARE_SLOTS: usize = 256;

#[derive(Default)]
pub(super) struct Trees {
    running: Vec<RunningTree>,
    spare: Vec<Memory>,
}

/// All of a motion's entities, if it names any of its own.
pub(super) type NamedEntities = Option<Arc<[Entity]>>;

/// What a steady step reads comes first, so as to touch few cache lines.
#[repr(C)]
pub(super) struct RunningTree {
    clock: Clock,
    /// While there is one, `playing` may be behind the clock.
    steady: Option<Steady>,
    named: NamedEntities,
    pub playing: Playing,
}

impl Trees {
    pub fn key() -> PoolKey {
        PoolKey { property: [0; 3], pool: TypeId::of::<Self>() }
    }

    pub fn push(
        &mut self,
        clock: Clock,
        node: Arc<Node>,
        named: NamedEntities,
        is_aliased: bool,
        ease: Ease,
    ) -> &mut Memory {
        let memory = self.spare.pop().unwrap_or_default();
        let playing = Playing::new(node, is_aliased, memory, ease, clock.position);
        let index = self.running.len();
        self.running.push(RunningTree { clock, steady: None, named, playing });
        &mut self.running[index].playing.memory
    }

    fn recycle(&mut self, Playing { node, mut memory, .. }: Playing) {
        if node.size.slots <= MOST_SPARE_SLOTS {
            memory.clear();
            self.spare.push(memory);
        }
    }
}

impl RunningTree {
    /// The value of its unbound tweens of type `V`, or else the last `V` that it wrote.
    pub fn value<V: Value>(&self) -> Option<V> {
        let mut steady_value = None;
        if let Some(steady) = &self.steady
            && let Some(progress) = steady.progress(self.clock.position >> 1)
        {
            steady.line.read(progress, &mut steady_value);
        }
        self.playing.unbound().or(steady_value).or_else(|| self.playing.value())
    }

    /// Takes a steady step with its pool, or else returns false and changes nothing.
    #[inline(always)]
    fn step_steadily(&mut self, spans: &Spans, world: &mut dyn Components) -> bool {
        let Some(steady) = &self.steady else { return false };
        let write = |tick| {
            let progress = steady.progress(tick)?;
            panics::guard(|| steady.line.write(progress, world, steady.entity))
                .unwrap_or(true)
                .then_some(())
        };
        self.clock.advance_within(spans, write).is_some()
    }

    #[inline(never)]
    fn command(&mut self, command: Command, world: &mut dyn Components, context: &mut Context<'_>) {
        let Self { clock, steady, named, playing } = self;
        let entities = named.as_deref().unwrap_or(clock.entity.as_slice());
        if entities.iter().any(|&entity| !world.contains(entity)) {
            return context.reports.push(clock, News::Lost("entity"), 0.0);
        }
        if matches!(command, Command::Step(_)) && !clock.is_running() {
            return;
        }
        if let Some(steady) = steady.take() {
            steady.catch_up(playing, clock.position);
        }
        let made = clock.begin(command, playing.node.duration, context.reports);
        let target = Target { source: Source::World(world), entity: clock.entity };
        context.reports.sweep(clock, made, |listener| {
            playing.go(made.to, made.silent, target, context.wobbles, listener)
        });
        if !context.caches_off && !clock.in_turn && clock.is_running() && made.from <= made.to {
            *steady = Steady::find(playing, clock.entity);
        }
    }
}

impl Pool for Trees {
    fn len(&self) -> usize {
        self.running.len()
    }

    fn step(&mut self, spans: &Spans, world: &mut dyn Components, context: &mut Context<'_>) {
        for running in &mut self.running {
            if !running.step_steadily(spans, world)
                && let Some(span) = running.clock.span_with_pool(spans)
            {
                running.command(Command::Step(span), world, context);
            }
        }
    }

    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut dyn Components,
        context: &mut Context<'_>,
    ) {
        self.running[index].command(command, world, context);
    }

    fn write_again(&mut self, index: usize, source: Source<'_>, wobbles: &mut Wobbles) {
        let RunningTree { clock, steady, playing, .. } = &mut self.running[index];
        steady.iter().for_each(|steady| steady.catch_up(playing, clock.position));
        playing.write_again(Target { source, entity: clock.entity }, wobbles);
    }

    fn clock(&self, index: usize) -> &Clock {
        &self.running[index].clock
    }

    fn clock_mut(&mut self, index: usize) -> &mut Clock {
        &mut self.running[index].clock
    }

    fn duration(&self, index: usize) -> Time {
        self.running[index].playing.node.duration
    }

    fn is_endless(&self, index: usize) -> bool {
        self.duration(index) == Time::MAX
    }

    fn read(&self, index: usize, _: &mut dyn Any) -> Option<&RunningTree> {
        Some(&self.running[index])
    }

    fn visit_driven(&self, index: usize, visit: &mut dyn FnMut(Option<Entity>, Driven)) {
        let RunningTree { clock, playing, .. } = &self.running[index];
        playing.node.visit_driven(clock.entity, visit);
    }

    fn named_entities(&self, index: usize) -> &[Entity] {
        self.running[index].named.as_deref().unwrap_or_default()
    }

    fn visit_clip_motions(&self, visit: &mut dyn FnMut(u32)) {
        self.running
            .iter()
            .filter(|tree| tree.playing.node.size.has_clips)
            .for_each(|tree| visit(tree.clock.slot));
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        let removed = self.running.swap_remove(index);
        self.recycle(removed.playing);
        self.running.get(index).map(|running| running.clock.slot)
    }

    fn clear(&mut self) {
        // From the back, so that a restore hands each motion the memory that it had.
        while let Some(removed) = self.running.pop() {
            self.recycle(removed.playing);
        }
    }

    fn capture(
        &self,
        frozen: &mut Option<Box<dyn Frozen>>,
        world: &mut dyn Components,
        saved: &mut Saved,
    ) {
        let FrozenTrees(frozen) = reuse(frozen);
        frozen.clear();
        frozen.extend(self.running.iter().map(|RunningTree { clock, steady, named, playing }| {
            let (memory, first_place) = (saved.store(&playing.memory), saved.next_place());
            each_leaf(&playing.node, clock, world, |leaf, target| leaf.save(target, saved));
            FrozenTree {
                clock: *clock,
                node: playing.node.clone(),
                named: named.clone(),
                is_aliased: playing.stops == Stops::All,
                is_steady: steady.is_some(),
                ease: playing.ease,
                memory,
                first_place,
            }
        }));
    }
}

fn each_leaf(
    node: &Node,
    clock: &Clock,
    world: &mut dyn Components,
    mut visit: impl FnMut(&dyn Leaf, &mut Target<'_>),
) {
    node.walk(clock.entity, &mut |Placed { node, entity, .. }| {
        if let Kind::Leaf(leaf) = &node.kind {
            visit(&**leaf, &mut Target { source: Source::World(world), entity });
        }
    });
}

#[derive(Default)]
struct FrozenTrees(Vec<FrozenTree>);

struct FrozenTree {
    clock: Clock,
    node: Arc<Node>,
    named: NamedEntities,
    is_aliased: bool,
    is_steady: bool,
    ease: Ease,
    memory: Range<usize>,
    first_place: usize,
}

impl Frozen for FrozenTrees {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Trees::default())
    }

    fn restore(&self, pool: &mut dyn Pool, saved: &Saved) {
        let pool = concrete::<Trees>(pool);
        for tree in &self.0 {
            let memory = pool.push(
                tree.clock,
                tree.node.clone(),
                tree.named.clone(),
                tree.is_aliased,
                tree.ease,
            );
            saved.load(tree.memory.clone(), memory);
            // Its memory lacks the value that it last wrote steadily.
            if let Some(running) = pool.running.last_mut().filter(|_| tree.is_steady) {
                running.steady = Steady::find(&mut running.playing, tree.clock.entity);
            }
        }
    }

    fn put_back_values(
        &self,
        world: &mut dyn Components,
        saved: &Saved,
        rewound: &dyn Fn(&Clock) -> bool,
    ) {
        for tree in self.0.iter().filter(|tree| rewound(&tree.clock)) {
            let mut place = tree.first_place;
            each_leaf(&tree.node, &tree.clock, world, |leaf, target| {
                leaf.load(target, saved, place);
                place += 1;
            });
        }
    }
}
