//! The pool of motions that are more than a single tween.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::Arc;

use super::clock::{Clock, Command, Move, Spans};
use super::handle::MotionGroup;
use super::pool::{Context, Pool, PoolKey, PoolSnapshot, concrete, extent, reuse};
use super::reports::ReportKind;
use crate::entity::Entity;
use crate::motions::memory::{Memory, Saved};
use crate::motions::property::{Components, Driven, Source, Target, Value};
use crate::motions::tree::{ActiveTween, Playing, Purpose, RoundTrips};
use crate::motions::tween::value_of_tree;
use crate::panics;
use crate::time::Time;

/// The memory of a motion with more slots is not reused, or in time every spare would be as large.
const MOST_SPARE_SLOTS: usize = 256;

#[derive(Default)]
pub(super) struct Trees {
    running: Vec<RunningTree>,
    spare: Vec<Memory>,
}

/// All of a motion's entities, if it names any of its own.
pub(super) type NamedEntities = Option<Arc<[Entity]>>;

/// What a step of its active tween reads comes first, so as to touch few cache lines.
#[repr(C)]
pub(super) struct RunningTree {
    pub clock: Clock,
    /// While there is one, `playing` may be behind the clock.
    active: Option<ActiveTween>,
    named: NamedEntities,
    pub playing: Playing,
    /// Its move in the step that is under way, or since the last. It is kept only until its clips are shown.
    pub last_move: Option<Move>,
}

impl Trees {
    /// The motion at `index` of `pool`, if it is a tree.
    pub fn get(pool: &dyn Pool, index: usize) -> Option<&RunningTree> {
        Some(&(pool as &dyn Any).downcast_ref::<Self>()?.running[index])
    }

    pub fn get_mut(pool: &mut dyn Pool, index: usize) -> Option<&mut RunningTree> {
        Some(&mut (pool as &mut dyn Any).downcast_mut::<Self>()?.running[index])
    }

    pub fn key() -> PoolKey {
        PoolKey { property: [0; 3], pool: TypeId::of::<Self>() }
    }

    /// `playing` has an empty memory, and gets a spare one.
    pub fn push(&mut self, clock: Clock, named: NamedEntities, mut playing: Playing) {
        playing.memory = self.spare.pop().unwrap_or_default();
        self.running.push(RunningTree { clock, active: None, named, playing, last_move: None });
    }

    fn recycle(&mut self, Playing { node, mut memory, .. }: Playing) {
        if node.totals.slots <= MOST_SPARE_SLOTS {
            memory.clear();
            self.spare.push(memory);
        }
    }
}

impl RunningTree {
    /// The value of its unbound tweens of type `V`, or else the last `V` that it wrote.
    pub fn value<V: Value>(&self) -> Option<V> {
        let mut value = None;
        if let Some(active) = &self.active
            && let Some(progress) = active.progress(self.clock.position >> 1)
        {
            active.line.read(progress, &mut value);
        }
        value_of_tree(&self.playing.memory, value)
    }

    /// Steps its active tween with its pool, or else returns false and changes nothing.
    #[inline(always)]
    fn step_active_tween(&mut self, spans: &Spans, world: &mut dyn Components) -> bool {
        let Some(active) = &self.active else { return false };
        let write = |tick| {
            let progress = active.progress(tick)?;
            panics::guard(|| active.line.write(progress, world, active.entity))
                .unwrap_or(true)
                .then_some(())
        };
        self.clock.advance_within(spans, write).is_some()
    }

    #[inline(never)]
    fn command(&mut self, command: Command, world: &mut dyn Components, context: &mut Context) {
        let Self { clock, active, named, playing, last_move } = self;
        let entities = named.as_deref().unwrap_or(clock.entity.as_slice());
        if entities.iter().any(|&entity| !world.contains(entity)) {
            return context.reports.push(clock, ReportKind::Lost("entity"), 0.0);
        }
        if clock.ignores(command) {
            return;
        }
        if let Some(active) = active.take() {
            active.catch_up(playing, clock.position);
        }
        let moved = context.reports.begin(clock, command, playing.node.duration);
        let target = Target { source: Source::World(world), entity: clock.entity };
        let round_trips = context.meets_round_trips.then_some(&mut context.round_trips);
        *last_move = Some(moved);
        context.reports.sweep(clock, moved, |listener| {
            playing.go(moved.to, moved.silent, target, round_trips, &mut context.covers, listener)
        });
        if !context.caches_off && !clock.in_turn && clock.is_running() && moved.from <= moved.to {
            *active = ActiveTween::find(playing, clock.entity);
        }
    }
}

impl Pool for Trees {
    fn len(&self) -> usize {
        self.running.len()
    }

    fn step(&mut self, spans: &Spans, world: &mut dyn Components, context: &mut Context) {
        for running in &mut self.running {
            if !running.step_active_tween(spans, world)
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
        context: &mut Context,
    ) {
        self.running[index].command(command, world, context);
    }

    fn rewrite(
        &mut self,
        index: usize,
        purpose: Purpose,
        source: Source<'_>,
        trips: &mut RoundTrips,
    ) {
        let RunningTree { clock, active, playing, .. } = &mut self.running[index];
        active.iter().for_each(|active| active.catch_up(playing, clock.position));
        playing.rewrite(purpose, Target { source, entity: clock.entity }, Some(trips));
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

    fn visit_driven(&self, index: usize, visit: &mut dyn FnMut(Option<Entity>, Driven)) {
        let RunningTree { clock, playing, .. } = &self.running[index];
        playing.node.visit_driven(clock.entity, visit);
    }

    fn named_entities(&self, index: usize) -> &[Entity] {
        self.running[index].named.as_deref().unwrap_or_default()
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
        copy: &mut Option<Box<dyn PoolSnapshot>>,
        world: &mut dyn Components,
        saved: &mut Saved,
    ) {
        let TreesSnapshot(copy) = reuse(copy, TreesSnapshot::default);
        copy.clear();
        copy.reserve(self.running.len());
        for RunningTree { clock, active, named, playing, .. } in &self.running {
            copy.push(TreeSnapshot {
                clock: *clock,
                has_active: active.is_some(),
                named: named.clone(),
                playing: playing.without_memory(clock.position),
                memory: saved.store(&playing.memory),
                first_place: saved.next_place(),
            });
            playing.node.visit_leaves(clock.entity, &mut |leaf, entity| {
                leaf.save(&mut Target { source: Source::World(world), entity }, saved)
            });
        }
    }
}

#[derive(Default)]
struct TreesSnapshot(Vec<TreeSnapshot>);

struct TreeSnapshot {
    clock: Clock,
    has_active: bool,
    named: NamedEntities,
    playing: Playing,
    /// Where its memory and the values that it drives are saved.
    memory: Range<usize>,
    first_place: usize,
}

impl PoolSnapshot for TreesSnapshot {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Trees::default())
    }

    fn restore(&self, pool: &mut dyn Pool, saved: &Saved) {
        let pool = concrete::<Trees>(pool);
        for tree in &self.0 {
            let index = pool.len();
            pool.push(tree.clock, tree.named.clone(), tree.playing.clone());
            let running = &mut pool.running[index];
            saved.load(tree.memory.clone(), &mut running.playing.memory);
            // Its memory lacks the value that it last wrote as its active tween.
            if tree.has_active {
                running.active = ActiveTween::find(&mut running.playing, tree.clock.entity);
            }
        }
    }

    fn put_back_values(&self, world: &mut dyn Components, saved: &Saved, left_out: &[MotionGroup]) {
        for tree in self.0.iter().filter(|tree| !left_out.contains(&tree.clock.group)) {
            let mut place = tree.first_place;
            tree.playing.node.visit_leaves(tree.clock.entity, &mut |leaf, entity| {
                let mut target = Target { source: Source::World(world), entity };
                leaf.load(&mut target, saved, place, extent(left_out));
                place += 1;
            });
        }
    }
}
