//! Where a job goes in the queue.

use crate::asset::ClipData;

/// So many wait at most: enough to fill the lanes for several rigs, and few enough to stay cached.
pub(super) const MOST_JOBS: usize = 1 << JOB_BITS;
pub(super) const MOST_GROUPS: usize = 1 << GROUP_BITS;

const JOB_BITS: u32 = 10;
const CLIP_BITS: u32 = 10;
const GROUP_BITS: u32 = 6;

/// From the highest bits down: a number for its output, one for its modifiers, a hash of its clips,
/// and the job's own number. It is one word, since sorting the jobs themselves was measured to be slower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order(u32);

impl Order {
    /// Only jobs of one output share an `output`, and only those whose modifiers also batch share `modifiers`.
    #[inline(always)]
    pub fn new(output: usize, modifiers: usize, clips: &[&ClipData], job: usize) -> Self {
        // The clips of a library have ids in a row, so the low bits tell them apart.
        let hash =
            clips.iter().fold(0, |hash: u64, clip| hash.wrapping_mul(37).wrapping_add(clip.id()));
        let clips = clips.len().min(3) << 8 | usize::from(hash as u8);
        Self((((output << GROUP_BITS | modifiers) << CLIP_BITS | clips) << JOB_BITS | job) as u32)
    }

    #[inline(always)]
    pub fn output(self) -> u32 {
        self.modifiers() >> GROUP_BITS
    }

    #[inline(always)]
    pub fn modifiers(self) -> u32 {
        self.0 >> (CLIP_BITS + JOB_BITS)
    }

    #[inline(always)]
    pub fn job(self) -> usize {
        self.0 as usize % MOST_JOBS
    }
}
