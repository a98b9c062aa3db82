//! What `inspect`, `init` and `preview` are told of a rig's body.

use animbake::retargeting::{BodyPart, Label, Limb, Match, Skeleton, Word};
use serde::Serialize;

use super::bone_map::BoneMap;
use super::rigs;
use crate::Error;
use crate::import::Scene;

/// The parts of a rig that retargeting would match.
#[derive(Clone, Serialize)]
pub struct Summary {
    /// None, for an animal whose four legs have the names of arms and legs.
    pub parts: Vec<Matched>,
    /// The parts that are needed and were not found.
    pub missing: Vec<String>,
    /// Of a humanoid, its two. Of any other rig, the nodes that are called feet.
    #[serde(skip)]
    pub feet: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Matched {
    /// As a bone map has it.
    pub part: String,
    pub nodes: Vec<String>,
}

impl Summary {
    /// A blob has no VRM table, so its parts are found from names alone.
    pub fn of_rig(rig: &animbake::Rig, bone_map: &BoneMap) -> Result<Self, Error> {
        let skeleton = Skeleton::from(rig);
        let mapped = bone_map.of_either(&skeleton)?;
        Ok(Self::of(&Match::new(skeleton, mapped, Vec::new())))
    }

    pub fn of_scene(scene: &Scene, bone_map: &BoneMap) -> Result<Self, Error> {
        let skeleton = rigs::skeleton(scene);
        let mapped = bone_map.of_either(&skeleton)?;
        Ok(Self::of(&rigs::probed(scene, &scene.clips, skeleton, mapped)))
    }

    /// Whether it has all the parts that retargeting needs, and walks on two legs.
    pub fn is_human(&self) -> bool {
        self.missing.is_empty() && !self.parts.is_empty()
    }

    fn of(found: &Match) -> Self {
        let matched = |(part, nodes): (&BodyPart, &Vec<usize>)| Matched {
            part: part.key(),
            nodes: nodes.iter().map(|&node| found.skeleton.names[node].clone()).collect(),
        };
        let is_animal = found.is_on_all_fours();
        let parts = found.humanoid.0.iter().filter(|(_, nodes)| !nodes.is_empty() && !is_animal);
        let names = &found.skeleton.names;
        let is_foot = |name: &&String| {
            let label = Label::of(name);
            label.word == Some(Word::Is(Limb::Foot)) && !label.is_tip && label.grade >= 0
        };
        let feet = match found.humanoid.pair(Limb::Foot) {
            Some(pair) => pair.map(|node| names[node].clone()).to_vec(),
            None => names.iter().filter(is_foot).cloned().collect(),
        };
        Self {
            feet,
            parts: parts.map(matched).collect(),
            missing: found.humanoid.missing().into_iter().map(BodyPart::key).collect(),
        }
    }
}
