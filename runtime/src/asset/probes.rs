//! Reads rigs and clips as retargeting takes them.

use super::blocks::Block;
use super::decode::baked_frame;
use super::{Clip, Rig};
use crate::math::{Transform, quat, vec3};
use crate::retarget::{DAffine3, DQuat, Local, Match, Placed, Skeleton, Usage, probe_times};
use crate::time::Time;

#[doc(hidden)]
impl From<&Rig> for Skeleton {
    fn from(rig: &Rig) -> Self {
        let node = |node| (rig.name(node).to_owned(), rig.parent(node), rig.rest(node));
        let skin = |skin| {
            rig.joints(skin)
                .zip(rig.inverse_binds(skin).iter().copied().map(DAffine3::from))
                .collect()
        };
        Self::new(
            (0..rig.node_count()).map(node).collect(),
            (0..rig.skin_count()).map(skin).collect(),
        )
    }
}

/// Whether a clip animates a node's rotation, translation and scale.
pub(super) fn animates(clip: &Clip, node: usize) -> [bool; 3] {
    clip.own_rig().layout().of_node(node).map(|quad| clip.plan().animated.contains_quad(quad))
}

/// For each node.
pub(super) fn usage(clip: &Clip) -> Vec<Usage> {
    let layout = clip.own_rig().layout();
    let of_node = |node: usize| Usage {
        is_keyed: animates(clip, node).contains(&true),
        moves: layout.of_node(node).into_iter().any(|quad| clip.plan().changed_quads[quad]),
        slides: false,
    };
    (0..clip.own_rig().node_count()).map(of_node).collect()
}

/// Each node's local transform, or its delta in an additive clip.
pub(super) fn locals(clip: &Clip, time: Time) -> Vec<Transform> {
    let rig = clip.own_rig();
    let at_frame = |frame: usize| {
        let pose = baked_frame(clip, frame, time.ticks());
        (0..rig.node_count()).map(move |node| rig.layout().transform(Block::quads(&pose), node))
    };
    let (frame, share) = clip.timing().locate(time.ticks());
    let between = |(from, to): (Transform, Transform)| Transform {
        translation: vec3::lerp(from.translation, to.translation, share),
        rotation: quat::nlerp(from.rotation, to.rotation, share),
        scale: vec3::lerp(from.scale, to.scale, share),
    };
    match share > 0.0 {
        true => at_frame(frame as usize).zip(at_frame(frame as usize + 1)).map(between).collect(),
        false => at_frame(frame as usize).collect(),
    }
}

/// About `count` poses from all over `clips`, in model space.
pub(super) fn poses(skeleton: &Skeleton, clips: &[Clip], count: usize) -> Vec<Vec<Placed>> {
    let of_clip = |clip| {
        let pose = move |time| {
            let locals: Vec<Local> = locals(clip, time).into_iter().map(Local::from).collect();
            skeleton.place(&locals, DQuat::IDENTITY)
        };
        probe_times(count, clips.len(), skeleton.nodes().len(), Clip::duration(clip)).map(pose)
    };
    clips.iter().flat_map(of_clip).collect()
}

/// The clips of the blob that `clip` is in, which show how its rig stands. Additive ones do not.
pub(super) fn kindred(clip: &Clip) -> Vec<Clip> {
    let stored = clip.blob().sections().clips.iter().enumerate();
    let whole = stored.filter(|(_, stored)| !stored.additive);
    let whole = whole.take(Match::probed_clips(clip.own_rig().node_count()));
    whole.map(|(index, _)| Clip::new(clip.blob(), index, clip.own_rig(), None)).collect()
}
