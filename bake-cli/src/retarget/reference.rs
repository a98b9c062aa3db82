//! Finds the poses that `reference-pose` names, and the clip files that each serves.

use std::path::Path;

use animbake::retargeting::{Match, Placed, Skeleton, Usage};
use animbake::write::nearest;
use animbake::{Time, secs};

use super::bone_map::BoneMap;
use super::options::{Reference, ReferencePose};
use super::rigs;
use super::sampling::{self, Poser};
use crate::Error;
use crate::bake::ClipTime;
use crate::error::refuse;
use crate::import::{Clip, Importer, Scene, time_within};

pub struct References<'a> {
    in_files: Vec<InFile<'a>>,
    /// The one that names no file, and so is looked for in each.
    in_each: Option<&'a Reference>,
}

struct InFile<'a> {
    path: &'a Path,
    rig: Match,
    pose: Vec<Placed>,
    is_used: bool,
}

impl<'a> References<'a> {
    pub fn read(
        importer: &mut Importer,
        written: Option<&'a ReferencePose>,
        bone_map: &BoneMap,
    ) -> Result<Self, Error> {
        let mut references = Self { in_files: Vec::new(), in_each: None };
        for reference in written.iter().flat_map(|written| &written.0) {
            let Some(path) = &reference.file else {
                references.in_each = Some(reference);
                continue;
            };
            let scene = importer.open(path)?;
            let skeleton = rigs::skeleton(&scene);
            let pose =
                pose(reference, path, &scene, &skeleton).map_err(|e| e.within(path.display()))?;
            let mapped = bone_map.of_source(&skeleton);
            let rig = rigs::probed(&scene, &[], skeleton, mapped);
            references.in_files.push(InFile { path, rig, pose, is_used: false });
        }
        Ok(references)
    }

    /// The pose for the clip file at `path`, in model space. One from the file itself beats any other.
    pub fn pose_of(
        &mut self,
        path: &Path,
        scene: &Scene,
        rig: &Match,
        usage: &[Usage],
    ) -> Result<Option<Vec<Placed>>, Error> {
        let fitting = self.in_files.iter_mut().filter_map(|reference| {
            let bound = rigs::as_one_skeleton(&reference.rig, rig, usage)?;
            Some((reference, bound))
        });
        if let Some((reference, bound)) = fitting.min_by_key(|(it, _)| it.path != path) {
            reference.is_used = true;
            let node =
                |(own, &rest): (&Option<usize>, _)| own.map_or(rest, |it| reference.pose[it]);
            return Ok(Some(bound.iter().zip(&rig.skeleton.at_rest).map(node).collect()));
        }
        self.in_each.map(|reference| pose(reference, path, scene, &rig.skeleton)).transpose()
    }

    /// The files whose poses have served nothing.
    pub fn unused(&self) -> impl Iterator<Item = &Path> {
        self.in_files.iter().filter(|reference| !reference.is_used).map(|reference| reference.path)
    }
}

/// With no clip and no time, it is the first frame of the file's only clip, or else its rest pose.
fn pose(
    reference: &Reference,
    path: &Path,
    scene: &Scene,
    skeleton: &Skeleton,
) -> Result<Vec<Placed>, Error> {
    let is_posed = |clip: &&Clip| sampling::node_curves(clip).next().is_some();
    let clips: Vec<&Clip> = scene.clips.iter().filter(is_posed).collect();
    let clip = match (&reference.clip, &clips[..]) {
        // A file's only clip may also go by the file's name.
        (Some(name), [only]) if path.file_stem().is_some_and(|stem| stem == &**name) => only,
        (Some(name), _) => match clips.iter().find(|clip| clip.name == *name) {
            Some(clip) => clip,
            None => {
                let near = nearest(name, clips.iter().map(|clip| &*clip.name));
                let mend =
                    near.map_or("it has none".into(), |near| format!("did you mean {near:?}?"));
                refuse!("`reference-pose`: no clip is named {name:?}; {mend}");
            }
        },
        (None, [only]) => only,
        (None, [_, _, ..]) if reference.time.is_some() => {
            refuse!(
                "`reference-pose`: it has {} clips; name one, as in `clip = {:?}`",
                clips.len(),
                clips[0].name
            );
        }
        (None, _) => return Ok(skeleton.at_rest.clone()),
    };
    let time = reference.time.map_or(Ok(clip.first_key), |time| time_in(clip, time))?;
    Ok(Poser::new(skeleton, clip).place(time))
}

fn time_in(clip: &Clip, time: ClipTime) -> Result<Time, Error> {
    let seconds = match (time, clip.fps) {
        (ClipTime::Seconds(seconds), _) => seconds,
        (ClipTime::Frames(frames), Some(fps)) => fps.seconds(frames),
        (ClipTime::Frames(_), None) => {
            refuse!("`reference-pose`: the keys do not tell when {time} is; give seconds")
        }
    };
    match time_within(seconds as f32, &(clip.first_key.min(secs(0))..=clip.duration)) {
        Ok(time) => Ok(time),
        Err(why) => refuse!("`reference-pose`: {why}; give a time within the clip"),
    }
}
