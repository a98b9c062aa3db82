//! Tells which tracks of a take move, and how.

use super::rig::{Rig, is_uniform};
use super::take::Take;
use crate::import::Interpolation;

/// How a track changes. A track that follows several takes the greatest of theirs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Absent,
    Constant,
    Stepped,
    Smooth,
}

/// How each of the rig's tracks changes, once the edits have tied some tracks to others.
pub fn changes(rig: &Rig, take: &Take) -> Vec<Change> {
    let mut source = vec![Change::Absent; rig.source.rest.len()];
    let mut squashed: Vec<bool> = rig.source.rest.iter().map(|&scale| !is_uniform(scale)).collect();
    for curve in &take.clip.curves {
        let track = rig.source.track(curve.target);
        source[track] = match curve.interpolation {
            _ if !curve.moves => Change::Constant,
            Interpolation::Step => Change::Stepped,
            _ => Change::Smooth,
        };
        squashed[track] |= !is_uniform(curve.value(0)) || curve.moves;
    }
    let mut changes: Vec<Change> = rig.tracks.iter().map(|&track| source[track]).collect();
    for &node in &rig.orphans {
        let [t, r, s] = &mut changes.as_chunks_mut().0[node];
        for above in rig.stripped_above(node) {
            let [above_t, above_r, above_s] = source.as_chunks().0[above];
            *t = (*t).max(above_t).max(above_r).max(above_s);
            (*r, *s) = ((*r).max(above_r), (*s).max(above_s));
            // Under an uneven scale, rotation and scale each follow the other.
            if squashed[3 * above + 2] {
                (*r, *s) = ((*r).max(*s), (*r).max(*s));
            }
        }
    }
    if let Some(root_motion) = &take.root_motion {
        changes[3 * root_motion.node] = Change::Smooth;
        for &node in root_motion.path.iter().flat_map(|path| &path.carried) {
            changes[3 * node..][..2].fill(Change::Smooth);
        }
        if root_motion.axes[3] {
            changes[3 * root_motion.node + 1] = Change::Smooth;
        }
    }
    for (track, reference) in take.reference.iter().flatten().enumerate() {
        if *reference != rig.rest[track] {
            changes[track] = changes[track].max(Change::Constant);
        }
    }
    changes
}
