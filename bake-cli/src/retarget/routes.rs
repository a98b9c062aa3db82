//! Works out how each file of another skeleton leads the character, and says what was decided.

use std::path::Path;

use animbake::retargeting::{Character, Hints, Match, Placed, Source, Transfer, Usage};

use super::bone_map::BoneMap;
use super::clip_files::Foreign;
use super::kinds::Kinds;
use super::reference::References;
use super::{curves, rigs, unmatched};
use crate::Error;
use crate::bake::Settings;
use crate::error::refuse;
use crate::import::bind::{Floats, Morphs};
use crate::import::{Clip, Importer, Scene};

const SIDES_EXCHANGED: &str = "its feet point away from where its names say that it faces, so its \
                               \"left\" is taken as its right; a bone map overrides that";
/// So many nodes are named in a note.
const LISTED: usize = 8;

/// From one file to the character.
pub struct Route {
    pub transfer: Transfer,
    floats: Floats,
}

pub struct Router<'a> {
    /// The character's file.
    pub path: &'a Path,
    pub character: Character,
    pub bone_map: &'a BoneMap,
    pub settings: &'a Settings,
}

impl Route {
    pub fn retarget(&self, clip: &Clip, plants_feet: bool) -> Result<Clip, Error> {
        let curves = curves::retarget(&self.transfer, clip, plants_feet);
        let mut curves = curves.map_err(|e| e.within(format_args!("clip {:?}", clip.name)))?;
        curves.extend(self.floats.curves(clip));
        Ok(Clip { curves, ..clip.clone() })
    }
}

impl Router<'_> {
    /// One for each of `files`. The character's `scene` gains any named tracks that it lacks.
    pub fn routes(
        &self,
        importer: &mut Importer,
        scene: &mut Scene,
        files: &[(&Path, &Foreign)],
    ) -> Result<Vec<Route>, Error> {
        if self.character.found.has_sides_exchanged {
            importer.notes.push(format!("{}: {SIDES_EXCHANGED}", self.path.display()));
        }
        let kinds = Kinds::new(files.iter().map(|(_, file)| &file.scene), self.bone_map);
        let written = self.settings.reference_pose.as_ref();
        let mut references = References::read(importer, written, self.bone_map)?;
        let mut routes = Vec::new();
        for (index, &(path, file)) in files.iter().enumerate() {
            let skeleton = rigs::skeleton(&file.scene);
            let mapped = self.bone_map.of_source(&skeleton);
            let found = rigs::probed(&file.scene, &file.scene.clips, skeleton, mapped);
            let usage = rigs::usage(&file.scene);
            let route = importer.in_file(path, |_, warnings| {
                let given = references.pose_of(path, &file.scene, &found, &usage)?;
                let kindred_poses = || -> &[Vec<Placed>] { kinds.poses(index) };
                let hints = Hints { given: given.as_deref(), kindred_poses: Some(&kindred_poses) };
                let pairs = self.bone_map.pairs(&self.character.found.skeleton, &found.skeleton);
                let source = Source { found: &found, hints, pairs: &pairs, usage: &usage };
                let transfer = self.transfer(file, &source, warnings)?;
                let unbound = vec![None; usage.len()];
                let bound = file.bound.as_ref().unwrap_or(&unbound);
                let floats = Floats::new(scene, &file.scene, bound, Morphs::OfAnyNode, warnings)?;
                let route = Route { transfer, floats };
                check_motion(&route, &file.scene, &usage)?;
                Ok(route)
            })?;
            let notes = notes(file, &found, &usage, &route.transfer);
            importer.notes.extend(notes.iter().map(|text| format!("{}: {text}", path.display())));
            routes.push(route);
        }
        for path in references.unused() {
            let why =
                "this `reference-pose` serves nothing, as no retargeted file has its skeleton";
            importer.warnings.push(format!("{}: {why}", path.display()));
        }
        Ok(routes)
    }

    fn transfer(
        &self,
        file: &Foreign,
        source: &Source,
        warnings: &mut Vec<String>,
    ) -> Result<Transfer, Error> {
        let character = &self.character;
        let Source { found, hints, pairs, .. } = source;
        let transfer = character.transfer(source);
        let is_human = transfer.as_ref().is_ok_and(Transfer::is_human);
        if let (Err(ambiguous), false) = (&file.bound, is_human || !pairs.is_empty()) {
            return Err(ambiguous.clone());
        }
        let have_parts = character.legs.is_ok() && found.humanoid.missing().is_empty();
        if hints.given.is_some() && have_parts && !is_human {
            refuse!(
                "it does not stand upright in its `reference-pose`; choose a time when it does"
            );
        }
        let mut transfer =
            transfer.map_err(|why| unmatched::error(self.path, character, found, why))?;
        if let (Err(why), true) = (&character.legs, self.bone_map.has_character()) {
            warnings.push(format!(
                "the character is no humanoid, as {why}; so its nodes follow only their namesakes \
                 and the bone map's [nodes]"
            ));
        }
        curves::check_limits(&transfer, &file.scene.clips)?;
        self.settings.pose_offsets.iter().for_each(|offsets| offsets.add_to(&mut transfer));
        Ok(transfer)
    }
}

/// Refuses a file whose clips move, and would leave the character still.
fn check_motion(route: &Route, file: &Scene, usage: &[Usage]) -> Result<(), Error> {
    let mut nodes = route.transfer.followed().into_iter().zip(usage);
    let shows = nodes.any(|(is_followed, usage)| is_followed && usage.moves)
        || file.clips.iter().flat_map(|clip| route.floats.curves(clip)).any(|curve| curve.moves);
    let moving = (0..usage.len()).filter(|&node| usage[node].moves).take(LISTED);
    let moving: Vec<&str> = moving.map(|node| &*file.nodes[node].name).collect();
    if !shows && !moving.is_empty() {
        refuse!(
            "its clips move only nodes that the character does not follow, such as {moving:?}; if \
             those are controls, bake the animation to the bones when you export it, and otherwise \
             pair them under [nodes] in a bone map"
        );
    }
    Ok(())
}

fn notes(file: &Foreign, found: &Match, usage: &[Usage], transfer: &Transfer) -> Vec<String> {
    let by = if transfer.is_human() { "body parts" } else { "names" };
    let mut done = format!("retargeted by {by}, as {}", file.difference);
    if !transfer.source.neutral.is_authored() {
        done += &format!("; its neutral pose is {}", transfer.source.neutral.description());
    }
    let mut notes = vec![done];
    notes
        .extend((found.has_sides_exchanged && transfer.is_human()).then(|| SIDES_EXCHANGED.into()));
    let is_followed = transfer.followed();
    let lost = (0..usage.len()).filter(|&node| usage[node].moves && !is_followed[node]);
    let lost: Vec<&str> = lost.map(|node| &*found.skeleton.names[node]).collect();
    if !lost.is_empty() {
        let more = lost.len().saturating_sub(LISTED);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        let listed = &lost[..lost.len() - more];
        notes.push(format!("no node of the character follows {listed:?}{rest}"));
    }
    notes
}
