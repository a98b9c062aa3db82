//! The poses of a snapshot.

use std::ops::Range;

use super::host::AnyHost;
use super::table::Table;
use crate::asset::{Block, BlockSet};
use crate::entity::Entity;
use crate::math::Matrix;
use crate::pose::{Detail, Pose, Skin, Stage};

/// Only the blocks that are not at rest are copied. Matrices and skins follow from those.
#[derive(Default)]
pub(super) struct PoseCopies {
    poses: Vec<PoseCopy>,
    blocks: Vec<Block>,
    /// The skins that had yet to follow their poses.
    skins: Vec<Matrix>,
}

struct PoseCopy {
    entity: Entity,
    /// The fingerprint of its rig.
    rig: u64,
    detail: Option<Detail>,
    stage: Stage,
    is_overdue: bool,
    is_empty: bool,
    is_blank: bool,
    kept_for: u8,
    changed: BlockSet,
    first_block: usize,
    /// With whether it was new.
    skin: Option<(Range<usize>, bool)>,
}

impl PoseCopies {
    pub fn clear(&mut self) {
        self.poses.clear();
        self.blocks.clear();
        self.skins.clear();
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.poses.iter().map(|copy| copy.entity)
    }

    pub fn capture(&mut self, table: &Table<'_>) {
        for (row, pose) in table.poses.iter().enumerate() {
            let Pose { rig, locals, detail, stage, is_overdue, .. } = pose;
            let skin = table
                .skins
                .get(row)
                .filter(|skin| (skin.is_new || *stage != Stage::Finished) && skin.own_rig() == rig);
            let skin = skin.map(|skin| {
                self.skins.extend_from_slice(skin.matrices());
                (self.skins.len() - skin.matrices().len()..self.skins.len(), skin.is_new)
            });
            self.poses.push(PoseCopy {
                entity: table.entities()(row),
                rig: rig.fingerprint(),
                detail: detail.clone(),
                stage: *stage,
                is_overdue: *is_overdue,
                is_empty: pose.is_empty(),
                is_blank: pose.is_blank,
                kept_for: pose.kept_for,
                changed: locals.changed,
                first_block: self.blocks.len(),
                skin,
            });
            // One copy of each run of blocks is much quicker than one of each block.
            let mut run = 0..0;
            for block in locals.changed.within(0..locals.blocks.len()) {
                if block != run.end {
                    self.blocks.extend_from_slice(&locals.blocks[run]);
                    run = block..block;
                }
                run.end += 1;
            }
            self.blocks.extend_from_slice(&locals.blocks[run]);
        }
    }

    /// A pose keeps the detail that it has now, which takes effect as if it had been set just after
    /// the capture.
    pub fn restore(&self, host: &mut dyn AnyHost) {
        for copy in &self.poses {
            let pose =
                host.get::<Pose>(copy.entity).filter(|pose| pose.rig.fingerprint() == copy.rig);
            let Some(mut pose) = pose.map(Pose::take) else { continue };
            match copy.is_empty {
                true => pose.release(),
                false => pose.keep(),
            }
            pose.is_blank = copy.is_blank;
            pose.kept_for = copy.kept_for;
            pose.locals.rest_all_but(&pose.rig, copy.changed);
            let blocks = copy.changed.within(0..pose.locals.blocks.len());
            for (block, &kept) in blocks.zip(&self.blocks[copy.first_block..]) {
                pose.locals.blocks[block] = kept;
            }
            pose.matrices.forget();
            pose.stage = copy.stage;
            pose.is_overdue = copy.is_overdue;
            let detail = std::mem::replace(&mut pose.detail, copy.detail.clone());
            if let Some(skin) =
                host.get::<Skin>(copy.entity).filter(|skin| *skin.own_rig() == pose.rig)
            {
                match &copy.skin {
                    Some((kept, _)) if kept.is_empty() => skin.release(),
                    Some((kept, is_new)) => {
                        skin.matrices_mut().copy_from_slice(&self.skins[kept.clone()]);
                        skin.is_new = *is_new;
                    }
                    None => skin.update(&pose),
                }
            }
            pose.replace_detail(detail);
            if let Some(place) = host.get::<Pose>(copy.entity) {
                *place = pose;
            }
        }
    }
}
