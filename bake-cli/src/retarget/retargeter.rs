//! Reads an asset's files, and puts the clips of the others on the character of the first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::body::Body;
use super::bone_map::{self, BoneMap};
use super::matching::Match;
use super::mirror::Mirror;
use super::morphs::Morphs;
use super::pairing::{self, Pairing};
use super::skeleton::Skeleton;
use super::transfer::Transfer;
use super::{keys, sampling};
use crate::Error;
use crate::error::refuse;
use crate::import::{Clip, Importer, Scene, name_clips};

/// What is kept from reading, for the clips whose settings ask for more.
#[derive(Default)]
pub struct Retargeter {
    bone_map: BoneMap,
    /// For each of the scene's clips that was retargeted: how, and from what.
    originals: Vec<Option<(Arc<ClipFile>, Clip)>>,
}

struct ClipFile {
    transfer: Transfer,
    morphs: Morphs,
}

/// The first file's rig.
struct Character {
    path: PathBuf,
    found: Match,
    human: Result<Arc<Body>, String>,
}

impl Retargeter {
    pub fn new(bone_map: BoneMap) -> Self {
        Self { bone_map, originals: Vec::new() }
    }

    /// Adds the clips of `clip_files` to `scene`, which is that of the file `source`.
    pub fn add_clips(
        &mut self,
        importer: &mut Importer,
        source: &Path,
        scene: &mut Scene,
        clip_files: &[PathBuf],
    ) -> Result<(), Error> {
        let others = clip_files.iter().map(|path| importer.open(path));
        let others: Vec<Scene> = others.collect::<Result<_, _>>()?;
        let skeletons: Vec<Skeleton> = others.iter().map(Skeleton::of_scene).collect();
        let found = self.character(scene)?;
        self.bone_map.check(&found.skeleton, &Vec::from_iter(&skeletons))?;
        let character =
            Character { path: source.to_owned(), human: found.human().map(Arc::new), found };
        if !clip_files.is_empty() {
            let warning = character.found.warning();
            importer.warnings.extend(warning.map(|text| format!("{}: {text}", source.display())));
        }

        self.originals = scene.clips.iter().map(|_| None).collect();
        let mut clips_by_file = vec![std::mem::take(&mut scene.clips)];
        for ((path, other), skeleton) in clip_files.iter().zip(others).zip(skeletons) {
            clips_by_file.push(importer.in_file(path, |_, warnings| {
                if other.clips.is_empty() {
                    warnings.push("it has no clips".into());
                    return Ok(Vec::new());
                }
                let transfer = self.transfer(&character, &other, skeleton, warnings)?;
                keys::check_limits(&transfer, &other.clips)?;
                let file = Arc::new(ClipFile {
                    transfer,
                    morphs: Morphs::new(&scene.nodes, &other, warnings),
                });
                let clips: Vec<_> =
                    other.clips.par_iter().map(|clip| file.retarget(clip, false)).collect();
                self.originals
                    .extend(other.clips.into_iter().map(|clip| Some((file.clone(), clip))));
                clips.into_iter().collect()
            })?);
        }
        let paths: Vec<&Path> =
            [source].into_iter().chain(clip_files.iter().map(|p| &**p)).collect();
        scene.clips = name_clips(&paths, clips_by_file, &mut importer.notes);
        Ok(())
    }

    /// Clip `index` of the scene with its feet planted, if it was retargeted from a humanoid.
    pub fn planted(&self, index: usize) -> Result<Option<Clip>, Error> {
        let original = self.originals.get(index).and_then(Option::as_ref);
        let human = original.filter(|(file, _)| file.transfer.legs.is_some());
        human.map(|(file, clip)| file.retarget(clip, true)).transpose()
    }

    pub fn mirror(&self, scene: &Scene) -> Result<Mirror, Error> {
        let found = self.character(scene)?;
        Ok(Mirror::new(&found.human().unwrap_or_else(|_| Body::creature(&found.skeleton))))
    }

    fn character(&self, scene: &Scene) -> Result<Match, Error> {
        let skeleton = Skeleton::of_scene(scene);
        let mapped = self.bone_map.of_character(&skeleton)?;
        Ok(Match::of_scene(scene, skeleton, mapped))
    }

    fn transfer(
        &self,
        character: &Character,
        other: &Scene,
        skeleton: Skeleton,
        warnings: &mut Vec<String>,
    ) -> Result<Transfer, Error> {
        let mut moves = vec![false; other.nodes.len()];
        let mut is_keyed = moves.clone();
        for (node, curve) in other.clips.iter().flat_map(sampling::node_curves) {
            is_keyed[node] = true;
            moves[node] |= curve.moves;
        }
        let pairs = self.bone_map.pairs(&character.found.skeleton, &skeleton);
        let mapped = self.bone_map.of_source(&skeleton);
        let source = Match::of_scene(other, skeleton, mapped);
        let human = source.human();

        if let (Ok(own), Ok(theirs)) = (&character.human, &human) {
            warnings.extend(source.warning());
            let legs = character.found.legs(own).zip(source.legs(theirs)).map(Into::into);
            let pairing = Pairing::new(own, theirs, &pairs, &is_keyed);
            let turns_a_part = theirs.humanoid.joints().any(|joint| {
                is_keyed[joint.node] || theirs.skeleton.ancestors(joint.node).any(|n| is_keyed[n])
            });
            if !turns_a_part && moves.contains(&true) {
                warnings.push(
                    "its clips move none of its body's bones, only controls; bake the animation \
                     to the bones when you export it"
                        .into(),
                );
            }
            return Ok(Transfer::new(own.clone(), theirs.clone(), legs, &pairing));
        }

        // Rigs that are not human go by the bone map's pairs, or by names that all agree.
        let namesakes = pairing::namesakes(&character.found.skeleton, &source.skeleton);
        let mut is_lost = moves;
        namesakes.iter().chain(&pairs).for_each(|&(_, theirs)| is_lost[theirs] = false);
        let agree = !is_lost.contains(&true) && namesakes.iter().any(|pair| is_keyed[pair.1]);
        if pairs.is_empty() && !agree {
            return unmatched(character, &source, human.err());
        }
        if let (Err(why), true) = (&character.human, self.bone_map.has_character()) {
            warnings.push(format!(
                "the character is no humanoid, as {why}; so its nodes follow only their namesakes \
                 and the bone map's [nodes]"
            ));
        }
        let [own, theirs] =
            [&character.found, &source].map(|found| Body::creature(&found.skeleton));
        let pairing = Pairing::new(&own, &theirs, &pairs, &is_keyed);
        Ok(Transfer::new(Arc::new(own), theirs, None, &pairing))
    }
}

impl ClipFile {
    fn retarget(&self, clip: &Clip, plant_feet: bool) -> Result<Clip, Error> {
        let curves = keys::curves(&self.transfer, clip, plant_feet);
        let mut curves = curves.map_err(|e| e.within(format_args!("clip {:?}", clip.name)))?;
        curves.extend(self.morphs.curves(clip));
        Ok(Clip {
            name: clip.name.clone(),
            curves,
            marks: clip.marks.clone(),
            numbered_name: None,
            ..*clip
        })
    }
}

/// The error for two rigs of which one at least is no humanoid. It ends with a bone map.
fn unmatched<T>(character: &Character, source: &Match, why: Option<String>) -> Result<T, Error> {
    let (mut faults, mut tables) = (Vec::new(), String::new());
    if let Err(why) = &character.human {
        faults.push(format!("in the character {}, {why}", character.path.display()));
        tables +=
            &bone_map::starter("character", &character.found.skeleton, &character.found.humanoid);
        tables += "\n";
    }
    if let Some(why) = why {
        faults.push(format!("in this file, {why}"));
        tables += &bone_map::starter("[source]", &source.skeleton, &source.humanoid);
        tables += "\n";
    }
    refuse!(
        "its clips cannot be retargeted: {}. Save the lines below as bones.toml, and give it as \
         --bone-map, or as `bone-map` in a manifest. For a humanoid, correct its parts with the names \
         that `animbake inspect` lists. For any other rig, pair its nodes under [nodes]\n\n\
         {tables}[nodes]\n# For a rig that is not human, pair its nodes here instead:\n\
         # \"the character's node\" = \"the clip file's node\"",
        faults.join("; and ")
    )
}
