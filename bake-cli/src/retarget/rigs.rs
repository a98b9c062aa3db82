//! Reads a scene as retargeting takes it.

use std::collections::BTreeSet;

use animbake::Matrix;
use animbake::retargeting::{Comparison, DVec3, Humanoid, Match, Skeleton, Usage};

use super::sampling;
use crate::import::{Clip, Part, Scene, Target};

/// A translation slides if it changes by this share of its length.
const SLIDE: f64 = 0.02;

pub fn skeleton(scene: &Scene) -> Skeleton {
    let nodes = scene.nodes.iter().map(|node| (node.name.clone(), node.parent, node.rest));
    let skins = scene.skins.iter().map(|skin| {
        let joints = skin.joints.iter().zip(&skin.inverse_binds);
        joints.map(|(&node, &rows)| (node as usize, Matrix { rows }.into())).collect()
    });
    Skeleton::new(nodes.collect(), skins.collect())
}

/// Its body parts, and how it stands in `clips`.
///
/// `mapped` are the parts that a bone map gives. They beat a VRM's own table, and that the names.
pub fn probed(scene: &Scene, clips: &[Clip], skeleton: Skeleton, mapped: Humanoid) -> Match {
    let mut given = Humanoid::of_vrm(&scene.human_bones);
    for nodes in given.0.values_mut() {
        nodes.retain(|node| !mapped.0.values().flatten().any(|taken| taken == node));
    }
    given.0.extend(mapped.0);
    // A table may give one node twice.
    let mut seen = BTreeSet::new();
    given.0.values_mut().for_each(|nodes| nodes.retain(|&node| seen.insert(node)));
    let probes = sampling::probes(clips.iter().map(|clip| (&skeleton, clip)), Match::PROBES);
    Match::new(skeleton, given, probes)
}

/// What its clips do with each node.
pub fn usage(scene: &Scene) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); scene.nodes.len()];
    let mut first_places: Vec<Option<DVec3>> = vec![None; usage.len()];
    for (node, curve) in scene.clips.iter().flat_map(sampling::node_curves) {
        usage[node].is_keyed = true;
        usage[node].moves |= curve.moves;
        if matches!(curve.target, Target::Node { part: Part::Translation, .. }) {
            let place = |key: usize| {
                let [x, y, z, _] = curve.value(key);
                DVec3::from([x, y, z])
            };
            let first = *first_places[node].get_or_insert(place(0));
            let mut places = (0..if curve.moves { curve.times.len() } else { 1 }).map(place);
            usage[node].slides |= places.any(|at| at.distance(first) > SLIDE * first.length());
        }
    }
    usage
}

/// If `theirs` is the skeleton of `own`, the node of `own` for each of its own.
pub fn as_one_skeleton(own: &Match, theirs: &Match, usage: &[Usage]) -> Option<Vec<Option<usize>>> {
    let mut bound = vec![None; usage.len()];
    for (own, theirs) in own.skeleton.namesakes(&theirs.skeleton) {
        bound[theirs] = Some(own);
    }
    let comparison = Comparison {
        own: &own.skeleton,
        theirs: &theirs.skeleton,
        parts: [&own.humanoid, &theirs.humanoid],
        bound: &bound,
        usage,
    };
    comparison.difference().is_none().then_some(bound)
}
