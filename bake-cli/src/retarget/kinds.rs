//! Groups clip files by their skeletons, so that all the takes of one actor show how the actor stands.

use std::cell::OnceCell;

use animbake::retargeting::{Match, Placed};

use super::bone_map::BoneMap;
use super::{rigs, sampling};
use crate::import::Scene;

pub struct Kinds<'a> {
    files: Vec<(&'a Scene, Match)>,
    /// For each file, the first of its skeleton.
    firsts: Vec<usize>,
    /// For each first file, poses of its whole kind. They are taken when they are first asked for.
    poses: Vec<OnceCell<Vec<Vec<Placed>>>>,
}

impl<'a> Kinds<'a> {
    pub fn new(scenes: impl Iterator<Item = &'a Scene>, bone_map: &BoneMap) -> Self {
        let mut kinds = Self { files: Vec::new(), firsts: Vec::new(), poses: Vec::new() };
        let mut leaders: Vec<usize> = Vec::new();
        for (index, scene) in scenes.enumerate() {
            let skeleton = rigs::skeleton(scene);
            let mapped = bone_map.of_source(&skeleton);
            let rig = rigs::probed(scene, &[], skeleton, mapped);
            let usage = rigs::usage(scene);
            let is_alike = |leader: &usize| {
                let other = &kinds.files[*leader].1;
                other.skeleton.names == rig.skeleton.names
                    && other.skeleton.parents == rig.skeleton.parents
                    && rigs::as_one_skeleton(other, &rig, &usage).is_some()
            };
            let first = leaders.iter().copied().find(is_alike);
            leaders.extend(first.is_none().then_some(index));
            kinds.firsts.push(first.unwrap_or(index));
            kinds.files.push((scene, rig));
            kinds.poses.push(OnceCell::new());
        }
        kinds
    }

    /// Poses from the clips of every file that has the skeleton of file `index`.
    pub fn poses(&self, index: usize) -> &[Vec<Placed>] {
        let first = self.firsts[index];
        self.poses[first].get_or_init(|| {
            let files = self.files.iter().zip(&self.firsts).filter(|(_, own)| **own == first);
            let clips = files.flat_map(|((scene, rig), _)| {
                scene.clips.iter().map(move |clip| (&rig.skeleton, clip))
            });
            sampling::probes(clips, Match::KINDRED_PROBES)
        })
    }
}
