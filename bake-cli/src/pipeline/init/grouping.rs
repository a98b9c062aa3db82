//! Tells characters from files of clips, and gives each character the clips that it can play.

use std::collections::BTreeSet;
use std::path::Path;

use animbake::write::without_namespace;

use crate::Error;
use crate::import::{Importer, Scene, Target};
use crate::retarget::{BoneMap, Fit, Summary, fit};

pub struct SourceFile {
    /// From the folder, with slashes.
    pub path: String,
    pub body: Summary,
    scene: Scene,
}

/// One asset.
pub struct Group<'a> {
    pub character: &'a SourceFile,
    pub clip_files: Vec<&'a SourceFile>,
}

impl Group<'_> {
    pub fn retargets(&self) -> bool {
        let binds =
            |file: &SourceFile| matches!(fit(&self.character.scene, &file.scene), Fit::Binds);
        !self.clip_files.iter().all(|file| binds(file))
    }
}

impl SourceFile {
    pub fn read(folder: &Path, below: &Path) -> Result<Self, Error> {
        let path = folder.join(below);
        let steps: Option<Vec<&str>> = below.iter().map(|step| step.to_str()).collect();
        // A manifest takes a backslash for a separator.
        let Some(written) = steps.map(|it| it.join("/")).filter(|it| !it.contains('\\')) else {
            return Err(Error::input(&path, "a manifest cannot hold its name; rename it"));
        };
        let scene = Importer::new(&[folder.join(".")], &mut Vec::new()).open(&path)?;
        Ok(Self { path: written, body: Summary::of_scene(&scene, &BoneMap::default())?, scene })
    }

    pub fn take_count(&self) -> usize {
        self.scene.clips.len()
    }

    fn is_skinned(&self) -> bool {
        !self.scene.skins.is_empty()
    }

    /// How many of its clips move something. A character may come with a pose, or an empty take.
    fn clip_count(&self) -> usize {
        self.scene.clips.iter().filter(|clip| clip.curves.iter().any(|curve| curve.moves)).count()
    }

    /// Whether its clips drive a skeleton that `character` has by the same names.
    fn has_names_of(&self, character: &Self) -> bool {
        let known: BTreeSet<&str> =
            character.scene.nodes.iter().map(|node| without_namespace(&node.name)).collect();
        let curves = self.scene.clips.iter().flat_map(|clip| &clip.curves);
        let driven = curves.filter_map(|curve| match curve.target {
            Target::Node { node, .. } => Some(without_namespace(&self.scene.nodes[node].name)),
            _ => None,
        });
        let driven: BTreeSet<&str> = driven.collect();
        !driven.is_empty() && driven.is_subset(&known)
    }
}

/// The assets, in the order of their characters' paths.
pub fn groups(files: &[SourceFile]) -> Vec<Group<'_>> {
    // Mixamo's clips may each come with the skin, so a file with one clip is the last to lead.
    let mut in_order: Vec<&SourceFile> = files.iter().collect();
    in_order.sort_by_key(|file| (!file.is_skinned(), file.clip_count() == 1));

    let mut groups: Vec<Group> = Vec::new();
    for file in in_order {
        let is_clips = file.clip_count() == 1 || file.clip_count() > 1 && !file.is_skinned();
        let mut is_taken = false;
        for group in groups.iter_mut().filter(|_| is_clips) {
            let character = group.character;
            // Two props are not one thing because both have a node called "Cube".
            let has_skeleton = character.is_skinned() || character.body.is_human();
            let fits = has_skeleton
                && file.has_names_of(character)
                && match fit(&character.scene, &file.scene) {
                    Fit::Binds => true,
                    Fit::Retargets => !file.is_skinned(),
                    Fit::Cannot => false,
                };
            let are_human = file.body.is_human() && character.body.is_human();
            // Another body with a skin is a character of its own.
            if fits || are_human && (!file.is_skinned() || file.is_from_mixamo()) {
                group.clip_files.push(file);
                is_taken = true;
            }
        }
        if !is_taken {
            groups.push(Group { character: file, clip_files: Vec::new() });
        }
    }
    groups.iter_mut().for_each(|group| group.clip_files.sort_by_key(|file| &file.path));
    groups.sort_by_key(|group| &group.character.path);
    groups
}

impl SourceFile {
    /// Mixamo sends its own figure along with a clip, unless it is told not to.
    fn is_from_mixamo(&self) -> bool {
        self.scene.clips.iter().any(|clip| clip.name.contains("mixamo.com"))
    }
}
