//! What `inspect`, `init` and `preview` are told of a rig's body.

use animbake::retargeting::{
    BodyPart, DQuat, Label, Limb, Local, Match, Skeleton, Word, probe_times,
};
use animbake::{Clip, Pose, Rig};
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
    /// A blob has no VRM table, so its parts are found from names, and its sides from how it moves in `clips`.
    pub fn of_rig(rig: &Rig, clips: &[&Clip], bone_map: &BoneMap) -> Result<Self, Error> {
        let skeleton = Skeleton::from(rig);
        let mapped = bone_map.of_either(&skeleton)?;
        let clips = clips.iter().filter(|clip| clip.rig() == *rig && !clip.is_additive());
        let clips: Vec<_> = clips.take(Match::probed_clips(rig.node_count())).collect();
        let mut pose = Pose::new(rig);
        let mut probes = Vec::new();
        for clip in &clips {
            for time in probe_times(Match::PROBES, clips.len(), rig.node_count(), clip.duration()) {
                pose.sample(clip, time).expect("the clip is of this rig");
                let locals: Vec<Local> = skeleton.nodes().map(|n| pose.local(n).into()).collect();
                probes.push(skeleton.place(&locals, DQuat::IDENTITY));
            }
        }
        Ok(Self::of(&Match::new(skeleton, mapped, probes)))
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
