//! Reads an asset's clip files, binds those of the character's own skeleton, and sets the others aside.

use std::path::Path;

use animbake::retargeting::{Match, Skeleton};

use super::bone_map::BoneMap;
use super::{fit, rigs};
use crate::Error;
use crate::bake::Settings;
use crate::import::bind::Binding;
use crate::import::{Importer, Scene};

pub struct ClipFiles<'a> {
    /// How many of the scene's clips are the character's own. Those of the bound files come after.
    pub own_clips: usize,
    pub files: Vec<(&'a Path, ClipFile)>,
    /// Of each file, for a bone map to be checked against.
    pub skeletons: Vec<Skeleton>,
}

pub enum ClipFile {
    /// With how many clips it added to the scene.
    Bound(usize),
    Foreign(Box<Foreign>),
}

/// A file of another skeleton.
pub struct Foreign {
    pub scene: Scene,
    /// What shows that it is one.
    pub difference: String,
    /// For each of its nodes, the character's of that name. It is an error if names are ambiguous.
    pub bound: Result<Vec<Option<usize>>, Error>,
}

impl<'a> ClipFiles<'a> {
    pub fn foreign(&self) -> Vec<(&'a Path, &Foreign)> {
        let foreign = self.files.iter().filter_map(|(path, file)| match file {
            ClipFile::Foreign(file) => Some((*path, &**file)),
            ClipFile::Bound(_) => None,
        });
        foreign.collect()
    }

    pub fn read(
        importer: &mut Importer,
        scene: &mut Scene,
        settings: &'a Settings,
        bone_map: &BoneMap,
    ) -> Result<Self, Error> {
        let mut clip_files =
            Self { own_clips: scene.clips.len(), files: Vec::new(), skeletons: Vec::new() };
        if settings.clip_files.is_empty() {
            return Ok(clip_files);
        }
        // A bone map may be shared with assets that it does not fit. Retargeting checks it.
        let skeleton = rigs::skeleton(scene);
        let mapped = bone_map.of_character(&skeleton).unwrap_or_default();
        let character = rigs::probed(scene, &[], skeleton, mapped);
        let mut sorter =
            Sorter { scene, character, bone_map, may_retarget: settings.retarget != Some(false) };
        for path in &settings.clip_files {
            let other = importer.open(path)?;
            clip_files.skeletons.extend(settings.bone_map.as_ref().map(|_| rigs::skeleton(&other)));
            let file = importer
                .in_file(path, |importer, warnings| sorter.take(importer, other, warnings))?;
            if matches!(file, ClipFile::Bound(1..)) {
                let how =
                    if sorter.may_retarget { ", as it has the character's skeleton" } else { "" };
                importer.notes.push(format!("{}: bound by name{how}", path.display()));
            }
            clip_files.files.push((path, file));
        }
        Ok(clip_files)
    }
}

struct Sorter<'a> {
    scene: &'a mut Scene,
    character: Match,
    bone_map: &'a BoneMap,
    may_retarget: bool,
}

impl Sorter<'_> {
    fn take(
        &mut self,
        importer: &Importer,
        other: Scene,
        warnings: &mut Vec<String>,
    ) -> Result<ClipFile, Error> {
        if other.clips.is_empty() {
            warnings.push("it has no clips".into());
            return Ok(ClipFile::Bound(0));
        }
        let foreign = |scene, difference, bound| {
            Ok(ClipFile::Foreign(Box::new(Foreign { scene, difference, bound })))
        };
        let binding = match Binding::new(self.scene, &other, &importer.renamed_nodes) {
            Err(error) if self.may_retarget => {
                return foreign(other, "its names are ambiguous".into(), Err(error));
            }
            binding => binding?,
        };
        match fit::difference(&self.character, &binding, self.bone_map) {
            Some(difference) if self.may_retarget => {
                return foreign(other, difference, Ok(binding.nodes));
            }
            Some(difference) => warnings.push(format!(
                "its clips were made for another skeleton: {difference}; they are bound by name all \
                 the same, since retargeting is turned off"
            )),
            None => {}
        }
        let clips = binding.clips(self.scene, warnings)?;
        let count = clips.len();
        self.scene.clips.extend(clips);
        Ok(ClipFile::Bound(count))
    }
}
