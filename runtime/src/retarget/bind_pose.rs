//! Recovers the pose that a rig's mesh was bound in, since some files rest in mid-stride.

use super::geometry::DAffine3;
use super::skeleton::{Placed, Skeleton};

pub struct BindPose {
    /// For each node that has a bind matrix, where it was bound.
    pub nodes: Vec<Option<Placed>>,
    /// The space of the mesh. A character is nearly always bound upright along its axes.
    pub space: DAffine3,
}

/// The bind pose, brought into model space so that the joint `pinned` is as it rests.
pub fn recover(skeleton: &Skeleton, pinned: usize) -> Option<BindPose> {
    // Exporters write the identity for a joint whose bind pose they do not know.
    let is_known = |&&(_, inverse): &&(usize, DAffine3)| {
        inverse != DAffine3::IDENTITY && inverse.inverse().is_finite()
    };
    let mut skins: Vec<_> = skeleton.skins.iter().collect();
    let lacks_pin = |skin: &[(usize, DAffine3)]| skin.iter().all(|joint| joint.0 != pinned);
    skins.sort_by_key(|skin| (lacks_pin(skin), std::cmp::Reverse(skin.len())));

    let mut matrices: Vec<Option<DAffine3>> = vec![None; skeleton.nodes().len()];
    matrices[pinned] = Some(skeleton.at_rest[pinned].matrix);
    let mut first_space = None;
    // Each mesh may have a space of its own, which a joint that is already placed gives away.
    for skin in skins {
        let joints = || skin.iter().filter(is_known);
        let space = joints().find_map(|&(joint, inverse)| Some(matrices[joint]? * inverse));
        let Some(space) = space.filter(|space| space.inverse().is_finite()) else { continue };
        first_space.get_or_insert(space);
        for &(joint, inverse) in joints() {
            matrices[joint].get_or_insert(space * inverse.inverse());
        }
    }

    // A joint that no vertex follows may have any matrix. A bone's length tells a false one.
    let slack = 0.01 * skeleton.size();
    for node in pinned + 1..matrices.len() {
        let parent = skeleton.parents[node].filter(|_| skeleton.is_below(node, pinned));
        let bound = parent.and_then(|parent| matrices[parent]).zip(matrices[node]);
        if let Some((parent, (above, own))) = parent.zip(bound) {
            let length = above.translation.distance(own.translation);
            let at_rest = skeleton.distance(parent, node);
            if (length - at_rest).abs() > 0.5 * length.max(at_rest) + slack {
                matrices[node] = None;
            }
        }
    }
    let nodes = matrices.into_iter().map(|matrix| matrix.map(Placed::of_matrix)).collect();
    Some(BindPose { nodes, space: first_space? })
}
