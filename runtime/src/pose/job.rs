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

/// One character's ops, as they are added to the end of a list and hashed.
pub(crate) struct Decision<'l, 'a> {
    list: &'l mut Vec<Op<'a>>,
    first: usize,
    hashes: Hashes,
}

#[derive(Clone, Copy, Default)]
struct Hashes {
    roles: u64,
    clips: u64,
}

impl Hashes {
    #[inline(always)]
    fn with(self, Op { clip, role, .. }: &Op) -> Self {
        let mask = role.mask.map_or(0, |mask| mask.id());
        let role = mask ^ (8 | (role.mode as u64) << 1 | u64::from(role.ends_layer));
        Self { roles: hash(self.roles, role), clips: hash(self.clips, clip.0.id) }
    }
}

impl<'l, 'a> Decision<'l, 'a> {
    #[inline(always)]
    pub fn new(list: &'l mut Vec<Op<'a>>) -> Self {
        Self { first: list.len(), list, hashes: Hashes::default() }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.len() == self.first
    }

    #[inline(always)]
    pub fn push(&mut self, op: Op<'a>) {
        self.hashes = self.hashes.with(&op);
        self.list.push(op);
    }

    /// Lets `append` add ops to the list, and change those before they are hashed.
    #[inline(always)]
    pub fn extend(&mut self, append: impl FnOnce(&mut Vec<Op<'a>>)) {
        let start = self.list.len();
        append(self.list);
        self.hashes = self.list[start..].iter().fold(self.hashes, Hashes::with);
    }

    /// The ops must be of the same rig as `pose`.
    #[inline(always)]
    pub fn into_job<'p>(self, pose: &'p mut Pose, skin: Option<&'p mut Skin>) -> Job<'p> {
        Job::new(self.hashes, self.first..self.list.len(), pose, skin)
    }
}

impl<'a> Job<'a> {
    /// The job of a list that holds `op` alone.
    pub(super) fn of(op: &Op, pose: &'a mut Pose) -> Self {
        Self::new(Hashes::default().with(op), 0..1, pose, None)
    }

    #[inline(always)]
    fn new(
        hashes: Hashes,
        ops: Range<usize>,
        pose: &'a mut Pose,
        skin: Option<&'a mut Skin>,
    ) -> Self {
        let skin = skin.filter(|skin| skin.rig == pose.rig);
        let kind = pose.detail().map_or(0, Detail::id) << 1 | u64::from(skin.is_some());
        // The fingerprint and the hashes are well mixed already, so sums keep them apart.
        let roles = pose.rig.0.fingerprint.wrapping_add(hashes.roles).wrapping_add(kind);
        let recipe = hash(roles, hashes.clips) | 1;
        Self { roles, recipe, ops: ops.start as u32..ops.end as u32, pose, skin }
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
