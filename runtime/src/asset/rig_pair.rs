//! What is known of two rigs, to play one's clips on the other.

use super::Rig;
use super::routes::{Route, Sharing};
use crate::retarget::{Character, Humanoid, Match};

pub(super) struct RigPair {
    pub from: Rig,
    pub to: Rig,
    pub source: Match,
    pub character: Character,
    /// The parts of `from` that the caller's pairs give away.
    pub given: Humanoid,
    /// The caller's: a node of `to`, then one of `from`.
    pub pairs: Vec<(usize, usize)>,
    /// For each node of `from`, its namesake or its pair.
    pub nodes: Vec<Option<usize>>,
    pub sharing: Option<Sharing>,
    pub cells: Vec<Option<Route>>,
    /// Of root motion, where rows are shared.
    pub scale: f32,
}
