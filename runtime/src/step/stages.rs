//! The order of a step.

use std::any::Any;
use std::sync::Arc;

use super::attachments::Attachments;
use super::carriers::Carriers;
use super::events::{Event, Events};
use super::host::AnyHost;
use super::pass::{Pass, Tick};
use super::recorder::Recorder;
use super::table::Table;
use super::workers::Workers;
use crate::entity::Entity;
use crate::motions::running::{MotionGroup, Motions, Touched};
use crate::panics;
use crate::player::Player;
use crate::pose::{Pose, Stage};
use crate::threads::Rows;
use crate::time::{Speed, Time};

/// All of an animator that does not depend on the type of its host.
#[derive(Default)]
pub(super) struct Stages {
    pub workers: Workers,
    pub motions: Motions,
    pub turn: u32,
    /// Whether any step has met a character on the GPU.
    pub has_used_gpu: bool,
    pub attachments: Attachments,
    pub carriers: Carriers,
    pub recorder: Recorder,
    /// The last step's list, to use again if the caller has let go of it.
    events: Events,
    /// Scratch: the entities whose time is scaled, those on which motions must win over clips, and
    /// those that a call outside a step has touched.
    scales: Vec<(Entity, Speed)>,
    pub over_clips: Vec<Entity>,
    pub touched: Vec<Touched>,
}

/// The game's own code that a step calls.
#[derive(Default)]
pub(super) struct Edits<'a> {
    pub before_modifiers: Option<Edit<'a>>,
    pub after_modifiers: Option<Edit<'a>>,
}

type Edit<'a> = &'a mut dyn FnMut(&mut dyn Any);

/// What a step has met, and so which of its later stages have any work.
#[derive(Default)]
struct Census {
    props: usize,
    has_edited_props: bool,
    has_followers: bool,
    has_gpu: bool,
}

impl Stages {
    /// Everything but hooks and callbacks.
    pub fn step(&mut self, host: &mut dyn AnyHost, span: Time, edits: Edits<'_>) -> Events {
        let mut events = self.take_events();
        self.recorder.start_step(host, span);
        self.carriers.forget();
        self.motions.watch_for_clearing(host);
        self.fill_tweened_poses(host);
        self.step_motions(host, None, span, &mut events);
        self.motions.show_clips(host);
        let has_tweened_poses = self.hold_tweened_poses(host);

        self.turn = self.turn.wrapping_add(1);
        let has_edits = edits.before_modifiers.is_some();
        let until = if has_edits { Stage::Sampled } else { Stage::Finished };
        let pass = Pass { tick: Some(Tick { span, turn: self.turn }), until };
        let mut census = Census::default();
        host.tables_at_once(&mut |tables| {
            pass.run(tables.inspect(|table| census.count(table)), &mut self.workers);
        });
        self.has_used_gpu |= census.has_gpu;
        self.workers.report(&mut events);
        if self.recorder.is_on() {
            self.recorder.keep_decisions(host, &mut self.workers.sampler().evaluator);
        }
        self.write_over_clips(host, census.props);

        if let Some(edit) = edits.before_modifiers {
            panics::guard(|| edit(host));
        }
        if census.has_edited_props || has_edits {
            host.tables(&mut edit_props);
        }
        if let Some(edit) = edits.after_modifiers {
            self.run(host, Pass { tick: None, until: Stage::Modified });
            self.attachments.follow(host, &mut self.workers, Stage::Modified, None);
            panics::guard(|| edit(host));
        }
        if has_edits || has_tweened_poses {
            self.run(host, Pass::FINISH);
        }
        self.motions.follow_leaders(host, &self.scales);
        if census.has_followers || has_edits {
            self.attachments.follow(host, &mut self.workers, Stage::Finished, None);
        }
        if self.recorder.is_on() {
            self.recorder.keep_results(host, &events);
        }
        self.workers.even_out();
        self.publish(events)
    }

    /// Computes the poses that are overdue and not culled.
    pub fn catch_up(&mut self, host: &mut dyn AnyHost) {
        self.run(host, Pass::FINISH);
        self.attachments.follow(host, &mut self.workers, Stage::Finished, None);
    }

    fn run(&mut self, host: &mut dyn AnyHost, pass: Pass) {
        host.tables_at_once(&mut |tables| pass.run(tables, &mut self.workers));
    }

    /// Advances `only` one group, or else those that are not separate.
    pub fn step_motions(
        &mut self,
        host: &mut dyn AnyHost,
        only: Option<MotionGroup>,
        span: Time,
        events: &mut Vec<Event>,
    ) {
        self.scales.clear();
        if self.motions.count() > 0 {
            host.tables(&mut |table| {
                let scales = table.time_scales.iter().map(|scale| scale.speed).enumerate();
                let scaled = scales.filter(|&(_, speed)| speed != Speed::NORMAL);
                self.scales.extend(scaled.map(|(row, speed)| (table.entities()(row), speed)));
            });
            host.waiting(&mut |entity, loading| {
                let waits = match loading {
                    Some(kind) => self.motions.drives_component(entity, kind.id()),
                    None => self.motions.drives(entity),
                };
                self.scales.extend(waits.then_some((entity, Speed(0))));
            });
            self.scales.sort_unstable_by_key(|&(entity, speed)| (entity, speed.0));
            self.scales.dedup_by_key(|&mut (entity, _)| entity);
        }
        self.motions
            .step(host, only, span, &self.scales, &mut |new| events.push(Event::of_motions(new)));
    }

    /// A setter of the game's own that writes to a pose must come between its clips and its modifiers.
    fn hold_tweened_poses(&mut self, host: &mut dyn AnyHost) -> bool {
        self.over_clips.clear();
        self.motions.visit_pose_drivers(|entity| {
            if let Some(pose) = host.get::<Pose>(entity) {
                pose.is_tweened = true;
                self.over_clips.push(entity);
            }
        });
        !self.over_clips.is_empty()
    }

    /// Has motions write again what clips have just overwritten: those poses, and props.
    fn write_over_clips(&mut self, host: &mut dyn AnyHost, props: usize) {
        let Self { motions, over_clips, .. } = self;
        over_clips
            .retain(|&entity| host.get::<Pose>(entity).is_some_and(|pose| pose.is_just_sampled));
        // Whichever is less work: to ask of each motion's entity, or of each prop.
        if 8 * motions.count() < props {
            motions
                .visit_entities(|entity| over_clips.extend(host.is_prop(entity).then_some(entity)));
        } else if props > 0 {
            host.tables(&mut |table| {
                let entities =
                    (0..table.count()).filter(|_| table.has_props()).map(table.entities());
                over_clips.extend(entities.filter(|&entity| motions.drives(entity)));
            });
        }
        over_clips.retain(|&entity| {
            !host.is_prop(entity)
                || host.get::<Player>(entity).is_some_and(|player| player.prop_node().is_some())
        });
        if !over_clips.is_empty() {
            over_clips.sort_unstable();
            over_clips.dedup();
            motions.write_over_clips(host, over_clips);
        }
    }

    /// An empty list, which is the last step's if the game has let go of that.
    pub fn take_events(&mut self) -> Vec<Event> {
        let mut list = Arc::get_mut(&mut self.events.0).map(std::mem::take).unwrap_or_default();
        list.clear();
        list
    }

    pub fn publish(&mut self, list: Vec<Event>) -> Events {
        match Arc::get_mut(&mut self.events.0) {
            Some(kept) => *kept = list,
            None => self.events = Events(Arc::new(list)),
        }
        self.events.clone()
    }
}

impl Census {
    fn count(&mut self, table: &Table<'_>) {
        self.has_followers |= table.has_followers();
        self.has_gpu |= !table.on_gpu.is_empty();
        if table.has_props() {
            self.props += table.count();
            self.has_edited_props |= !table.modifiers.is_empty();
        }
    }
}

/// A prop has no pose, so of its modifiers only the edits of its own node apply.
pub(super) fn edit_props(table: Table<'_>) {
    if table.has_props() {
        for ((player, modifiers), transform) in
            table.players.iter().zip(table.modifiers).zip(table.transforms)
        {
            if let Some(node) = player.prop_node() {
                modifiers.edit_prop(node, transform);
            }
        }
    }
}
