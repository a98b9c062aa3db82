//! Tells whether a clip file is of the character's own skeleton.

use std::collections::BTreeMap;

use animbake::retargeting::{Character, Comparison, Hints, Humanoid, Match, Source};

use super::bone_map::BoneMap;
use super::rigs;
use crate::import::Scene;
use crate::import::bind::Binding;

/// What a bake with no options does with a clip file.
pub enum Fit {
    Binds,
    Retargets,
    Cannot,
}

pub fn fit(character: &Scene, file: &Scene) -> Fit {
    let probed = |scene: &Scene| {
        rigs::probed(scene, &scene.clips, rigs::skeleton(scene), Humanoid::default())
    };
    let own = probed(character);
    let binding = Binding::new(character, file, &BTreeMap::new());
    if binding.is_ok_and(|binding| difference(&own, &binding, &BoneMap::default()).is_none()) {
        return Fit::Binds;
    }
    let own = Character::new(own);
    let found = &probed(file);
    let source = Source { found, hints: Hints::default(), pairs: &[], usage: &rigs::usage(file) };
    if own.transfer(&source).is_ok() { Fit::Retargets } else { Fit::Cannot }
}

/// Why binding by name would be wrong, if it would.
pub fn difference(character: &Match, binding: &Binding, bone_map: &BoneMap) -> Option<String> {
    let file = &binding.converted;
    let usage = rigs::usage(file);
    if usage.iter().all(|usage| !usage.is_keyed) {
        return None;
    }
    let skeleton = rigs::skeleton(file);
    let pairs = bone_map.pairs(&character.skeleton, &skeleton);
    if pairs.iter().any(|&(own, theirs)| binding.nodes[theirs] != Some(own)) {
        return Some("the bone map pairs its nodes with others".into());
    }
    let mapped = bone_map.of_source(&skeleton);
    let theirs = rigs::probed(file, &[], skeleton, mapped);
    let comparison = Comparison {
        own: &character.skeleton,
        theirs: &theirs.skeleton,
        parts: [&character.humanoid, &theirs.humanoid],
        bound: &binding.nodes,
        usage: &usage,
    };
    let uneven = || "its armature is mirrored or unevenly scaled against the rig's".to_owned();
    comparison.difference().or((!binding.is_even).then(uneven))
}
