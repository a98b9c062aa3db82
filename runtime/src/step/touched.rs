//! Runs a step's stages for only the entities that motions have touched outside a step.

use super::events::Events;
use super::host::AnyHost;
use super::pass::Pass;
use super::stages::{Stages, edit_props};
use super::table::Table;
use crate::asset::ExactRootDelta;
use crate::entity::Entity;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::running::MotionGroup;
use crate::offload::OnGpu;
use crate::player::{Player, RootMotion};
use crate::pose::{Pose, Skin, Stage};
use crate::time::Time;

impl Stages {
    /// Advances one group's motions, and nothing else.
    pub fn step_group(&mut self, host: &mut dyn AnyHost, group: MotionGroup, span: Time) -> Events {
        let mut events = self.take_events();
        self.move_motions(host, |this, host| {
            this.step_motions(host, Some(group), span, &mut events)
        });
        self.motions.visit_moved_roots(group, |entity| {
            if let Some(root) = host.get::<RootMotion>(entity) {
                root.take(ExactRootDelta::default(), None);
            }
        });
        self.publish(events)
    }

    /// Calls `work`, which moves motions, and then brings poses, props, skins and attachments into line.
    pub fn move_motions(
        &mut self,
        host: &mut dyn AnyHost,
        work: impl FnOnce(&mut Self, &mut dyn AnyHost),
    ) {
        self.motions.watch_for_clearing(host);
        self.fill_tweened_poses(host);
        work(self, host);
        self.motions.take_touched(&mut self.touched);
        let mut posed = std::mem::take(&mut self.over_clips);
        posed.clear();
        let touched = self.touched.iter().filter(|touched| touched.bears_on_pose);
        posed.extend(touched.map(|touched| touched.entity));
        self.motions.show_clips_on(host, &posed);

        posed.retain(|&entity| self.sample(host, entity));
        if !posed.is_empty() {
            self.recorder.doubt_poses();
            self.motions.write_over_clips(host, &posed);
        }
        for touched in self.touched.iter().filter(|touched| touched.bears_on_pose) {
            let is_sampled = posed.binary_search(&touched.entity).is_ok();
            with_row(host, touched.entity, |table| match table.has_props() && is_sampled {
                true => edit_props(table),
                false => Pass::FINISH.run([table].into_iter(), &mut self.workers),
            });
        }
        self.over_clips = posed;
        if !self.touched.is_empty() {
            let moved = self.touched.iter().map(|touched| touched.entity);
            let followers = self.carriers.followers_of(host, moved);
            self.attachments.follow(host, &mut self.workers, Stage::Finished, Some(followers));
        }
    }

    /// Has an entity's pose or prop show its player, and tells whether it does.
    fn sample(&mut self, host: &mut dyn AnyHost, entity: Entity) -> bool {
        let Some(player) = host.get::<Player>(entity) else { return false };
        player.advance_through_cues(Time::ZERO, |_, _| {});
        let mut is_sampled = false;
        with_row(host, entity, |table| {
            if table.has_props() {
                is_sampled = table.players[0].prop_node().is_some();
                self.workers.sampler().sample_props(table.players, table.transforms);
            } else if let Some(pose) = table.poses.first_mut() {
                is_sampled = !pose.is_culled && pose.rig == *table.players[0].own_rig();
                pose.is_overdue = true;
                Pass { tick: None, until: Stage::Sampled }
                    .run([table].into_iter(), &mut self.workers);
            }
        });
        is_sampled
    }
}

/// Lends `visit` one entity as a table. A host gives one component at a time, so all but the player
/// are taken out meanwhile.
fn with_row(host: &mut dyn AnyHost, entity: Entity, visit: impl FnOnce(Table<'_>)) {
    let mut pose = host.get::<Pose>(entity).map(Pose::take);
    let mut skin = host.get::<Skin>(entity).map(Skin::take);
    let mut modifiers = host.get::<Modifiers>(entity).map(std::mem::take);
    let mut root_motion = host.get::<RootMotion>(entity).copied();
    let mut transform = host.get::<Transform>(entity).copied();
    let mut on_gpu = host.get::<OnGpu>(entity).copied();

    let name = |_| entity;
    let mut table = Table::new(1, &name);
    table.poses = pose.as_mut_slice();
    table.skins = skin.as_mut_slice();
    table.modifiers = modifiers.as_mut_slice();
    table.root_motions = root_motion.as_mut_slice();
    table.transforms = transform.as_mut_slice();
    table.on_gpu = on_gpu.as_mut_slice();
    table.players = host.get::<Player>(entity).map_or(&mut [], std::slice::from_mut);
    visit(table);

    put_back(host, entity, pose);
    put_back(host, entity, skin);
    put_back(host, entity, modifiers);
    put_back(host, entity, transform);
}

fn put_back<C: Send + Sync + 'static>(
    host: &mut dyn AnyHost,
    entity: Entity,
    component: Option<C>,
) {
    if let Some((place, component)) = component.and_then(|own| Some((host.get::<C>(entity)?, own)))
    {
        *place = component;
    }
}
