//! Puts the clips of files of other skeletons on the character.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use animbake::retargeting::{Body, Character};
use rayon::prelude::*;

use super::bone_map::BoneMap;
use super::clip_files::{ClipFile, ClipFiles};
use super::mirror::Mirror;
use super::rigs;
use super::routes::{Route, Router};
use crate::Error;
use crate::bake::Settings;
use crate::import::{Clip, Importer, Scene, name_clips};

/// What is kept from reading, for the clips whose settings ask for more.
#[derive(Default)]
pub struct Retargeter {
    bone_map: BoneMap,
    /// For each file that was retargeted.
    routes: Vec<(PathBuf, Route)>,
    /// For each of the scene's clips that was: its route's index, and what it was made from.
    originals: Vec<Option<(usize, Clip)>>,
    /// Whether the scene has them with their feet planted.
    plants_feet: bool,
}

impl Retargeter {
    pub fn new(bone_map: BoneMap) -> Self {
        Self { bone_map, ..Self::default() }
    }

    /// Adds the clips of the files that were set aside to `scene`, which is that of the file `source`.
    /// All its clips are then put in the order of their files, and named.
    pub fn add_clips(
        &mut self,
        importer: &mut Importer,
        source: &Path,
        scene: &mut Scene,
        clip_files: &ClipFiles,
        settings: &Settings,
    ) -> Result<(), Error> {
        self.routes = self.find_routes(importer, source, scene, clip_files, settings)?;
        self.plants_feet = settings.all_clips.plant_feet != Some(false);
        self.originals = vec![None; clip_files.own_clips];
        let mut counts = vec![clip_files.own_clips];
        let mut route = 0;
        for (_, file) in &clip_files.files {
            let originals = match file {
                ClipFile::Bound(count) => vec![None; *count],
                ClipFile::Foreign(file) => {
                    route += 1;
                    file.scene.clips.iter().map(|clip| Some((route - 1, clip.clone()))).collect()
                }
            };
            counts.push(originals.len());
            self.originals.extend(originals);
        }

        let places = (0..self.originals.len()).into_par_iter().with_max_len(1);
        let made: Vec<_> = places.map(|index| self.retarget(index, self.plants_feet)).collect();
        let mut bound = std::mem::take(&mut scene.clips).into_iter();
        let clips = made.into_iter().filter_map(|made| made.or_else(|| bound.next().map(Ok)));
        let mut clips = clips.collect::<Result<Vec<_>, _>>()?.into_iter();
        let by_file =
            counts.into_iter().map(|count| clips.by_ref().take(count).collect()).collect();
        let paths = [source].into_iter().chain(clip_files.files.iter().map(|(path, _)| *path));
        scene.clips = name_clips(&paths.collect::<Vec<_>>(), by_file, &mut importer.notes);
        self.say_what_is_idle(importer, source, settings);
        Ok(())
    }

    /// Clip `index` of the scene again, if it is a retargeted one whose feet are not as wanted.
    pub fn with_other_feet(&self, index: usize, plants_feet: bool) -> Result<Option<Clip>, Error> {
        let differs = plants_feet != self.plants_feet;
        differs.then(|| self.retarget(index, plants_feet)).flatten().transpose()
    }

    pub fn mirror(&self, scene: &Scene) -> Result<Mirror, Error> {
        Ok(Mirror::new(&*self.body(scene)?))
    }

    pub fn body(&self, scene: &Scene) -> Result<Arc<Body>, Error> {
        Ok(self.character(scene, &scene.clips)?.body)
    }

    fn character(&self, scene: &Scene, clips: &[Clip]) -> Result<Character, Error> {
        let skeleton = rigs::skeleton(scene);
        let mapped = self.bone_map.of_character(&skeleton)?;
        Ok(Character::new(rigs::probed(scene, clips, skeleton, mapped)))
    }

    /// `None` if clip `index` is not a retargeted one.
    fn retarget(&self, index: usize, plants_feet: bool) -> Option<Result<Clip, Error>> {
        let (route, clip) = self.originals.get(index)?.as_ref()?;
        let (path, route) = &self.routes[*route];
        Some(route.retarget(clip, plants_feet).map_err(|error| error.within(path.display())))
    }

    fn find_routes(
        &self,
        importer: &mut Importer,
        source: &Path,
        scene: &mut Scene,
        clip_files: &ClipFiles,
        settings: &Settings,
    ) -> Result<Vec<(PathBuf, Route)>, Error> {
        let files = clip_files.foreign();
        let is_asked_for = settings.retarget == Some(true) && settings.bone_map.is_some();
        if files.is_empty() && !is_asked_for && settings.reference_pose.is_none() {
            return Ok(Vec::new());
        }
        let character = self.character(scene, &scene.clips[..clip_files.own_clips])?;
        self.bone_map.check(&character.found.skeleton, &Vec::from_iter(&clip_files.skeletons))?;
        let router = Router { path: source, character, bone_map: &self.bone_map, settings };
        let routes = router.routes(importer, scene, &files)?;
        Ok(files.iter().map(|(path, _)| path.to_path_buf()).zip(routes).collect())
    }

    /// Tells of settings that are only for retargeted humanoids, if there is none.
    fn say_what_is_idle(&self, importer: &mut Importer, source: &Path, settings: &Settings) {
        if self.routes.iter().any(|(_, route)| route.transfer.is_human()) {
            return;
        }
        let idle = |key| {
            format!(
                "{}: `{key}` does nothing, as no clip is retargeted from a humanoid",
                source.display()
            )
        };
        let mut scopes = settings.clips.iter().map(|(_, own)| own).chain([&settings.all_clips]);
        importer
            .notes
            .extend(scopes.any(|it| it.plant_feet == Some(true)).then(|| idle("plant-feet")));
        importer.warnings.extend(settings.pose_offsets.as_ref().map(|_| idle("pose-offsets")));
    }
}
