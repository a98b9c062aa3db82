//! Finds a host's characters that are on the GPU: to hand out their programs, and to read one's pose.

use super::attachments;
use super::host::{AnyHost, Host};
use super::pass::prefetch_ahead;
use super::stages::Stages;
use super::{Animator, Table};
use crate::entity::Entity;
use crate::machine::Machine;
use crate::math::Transform;
use crate::offload::{Drawn, Frame};
use crate::player::Player;
use crate::pose::Pose;

/// Makes `frame` hold each character that has [`OnGpu`](crate::OnGpu) and is not culled, as it is now.
pub fn collect(host: &mut impl Host, frame: &mut Frame) {
    frame.clear();
    Host::tables(host, &mut |table| collect_table(&table, frame));
}

fn collect_table(table: &Table<'_>, frame: &mut Frame) {
    if table.on_gpu.is_empty() {
        return;
    }
    let entity = table.entities();
    let Table { players, machines, modifiers, transforms, .. } = table;
    let shown = table.poses.iter().enumerate().filter(|(_, pose)| !pose.is_culled);
    frame.extend(shown.map(|(row, pose)| {
        prefetch_ahead(
            row,
            players.get(row..).unwrap_or_default(),
            modifiers.get(row..).unwrap_or_default(),
        );
        let place = transforms.get(row).unwrap_or(&Transform::IDENTITY);
        let modifiers = [machines.get(row).and_then(Machine::feet), modifiers.get(row)];
        (entity(row), Drawn { pose, player: players.get(row), modifiers, place })
    }));
}

impl<H: Host> Animator<H> {
    /// Makes `pose` a copy of a character's, and tells whether that has one. If the character is
    /// [on the GPU](crate::OnGpu), its pose is computed here as it is there.
    pub fn read_pose(&self, world: &mut H, character: Entity, pose: &mut Pose) -> bool {
        let owner = attachments::owner(world, character);
        read_pose(world, owner, pose).is_some()
    }
}

fn read_pose(host: &mut dyn AnyHost, entity: Entity, out: &mut Pose) -> Option<()> {
    let has_player = host.get::<Player>(entity).is_some();
    let own = host.get::<Pose>(entity)?;
    if !(own.is_empty() || own.is_blank && has_player) {
        out.take_settings(own);
        out.locals.copy_from(&own.locals);
        return Some(());
    }
    // A host lends one component at a time, and an empty pose has nothing to copy.
    let empty = own.clone();
    out.sample_like(&empty, host.get::<Player>(entity)?);
    let place = host.get::<Transform>(entity).copied().unwrap_or_default();
    for list in attachments::LISTS {
        list(host, entity).into_iter().for_each(|own| out.modify_as_gpu(own, &place));
    }
    Some(())
}

impl Stages {
    /// A motion of a pose starts from what that shows, so an empty one is computed first.
    pub fn fill_tweened_poses(&mut self, host: &mut dyn AnyHost) {
        if !self.has_used_gpu {
            return;
        }
        self.motions.visit_pose_drivers(|entity| {
            let Some(empty) = host.get::<Pose>(entity).filter(|pose| pose.is_empty()) else {
                return;
            };
            let mut shown = Pose::new(&empty.rig);
            if let (Some(()), Some(pose)) =
                (read_pose(host, entity, &mut shown), host.get::<Pose>(entity))
            {
                pose.keep();
                pose.locals = shown.locals;
                pose.is_blank = false;
                pose.note_edit();
            }
        });
    }
}
