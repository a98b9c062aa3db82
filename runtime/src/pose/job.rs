//! One character's work, and what tells which others it can share a batch with.

use std::ops::Range;

use super::prefetch::prefetch;
use super::{Detail, Op, Pose, Skin};

pub(crate) struct Job<'a> {
    /// A hash of what a batch must have in common: the rig, the detail, the ops' roles, and a skin or none.
    pub(super) roles: u64,
    /// A hash of that and the clips. It is never 0.
    pub(super) recipe: u64,
    pub(super) ops: Range<u32>,
    pub(super) pose: &'a mut Pose,
    pub(super) skin: Option<&'a mut Skin>,
}

impl<'a> Job<'a> {
    /// The job of `ops[first..]`, which are of the same rig as `pose`.
    #[inline(always)]
    pub fn new(ops: &[Op], first: usize, pose: &'a mut Pose, skin: Option<&'a mut Skin>) -> Self {
        let detail = pose.detail().map_or(0, Detail::id);
        let skin = skin.filter(|skin| skin.rig == pose.rig);
        let kind = detail << 9 | u64::from(skin.is_some()) << 8;
        let (mut roles, mut clips) = (pose.rig.0.fingerprint.wrapping_add(kind), 0);
        for Op { clip, role, .. } in &ops[first..] {
            let mask = role.mask.map_or(0, |mask| mask.id());
            roles = hash(roles, mask ^ (role.mode as u64) << 1 ^ u64::from(role.ends_layer));
            clips = hash(clips, clip.0.id);
        }
        Self { roles, recipe: roles ^ clips | 1, ops: first as u32..ops.len() as u32, pose, skin }
    }

    #[inline(always)]
    pub(super) fn ops<'b>(&self, all: &'b [Op<'b>]) -> &'b [Op<'b>] {
        &all[self.ops.start as usize..self.ops.end as usize]
    }

    /// Fetches what says where its numbers are.
    #[inline(always)]
    pub(super) fn prefetch(&self, all: &[Op]) {
        prefetch(all.as_ptr().wrapping_add(self.ops.start as usize));
        prefetch(&raw const *self.pose);
        self.skin.iter().for_each(|skin| prefetch(&raw const **skin));
    }
}

#[inline(always)]
fn hash(state: u64, value: u64) -> u64 {
    let mixed = (state ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}
