//! Reads an asset's files, and puts the clips of all of them on the first one's rig.

use std::path::{Path, PathBuf};

use super::Settings;
use super::settings::Axis;
use crate::Error;
use crate::import::{Importer, Scene, bind, name_clips, put_upright};
use crate::retarget::{BoneMap, Retargeter};

pub fn read(
    importer: &mut Importer,
    source: &Path,
    settings: &Settings,
) -> Result<(Scene, Retargeter), Error> {
    importer.renamed_nodes.clone_from(&settings.rename_nodes);
    importer.note(source);
    settings.clip_files.iter().for_each(|file| importer.note(file));
    let bone_map = BoneMap::read(importer, settings.bone_map.as_deref())?;
    let mut retargeter = Retargeter::new(bone_map);

    // A retargeted clip brings its own unit and axes. A bound one shares the source's.
    let mut scene = match settings.retarget == Some(true) {
        true => importer.open(source)?,
        false => bound(importer, source, &settings.clip_files)?,
    };
    let scale = settings.scale.map_or(1.0, |factor| factor.0);
    put_upright(&mut scene, scale, settings.up.unwrap_or(Axis::Y) as usize);
    if settings.retarget == Some(true) {
        retargeter.add_clips(importer, source, &mut scene, &settings.clip_files)?;
    }
    Ok((scene, retargeter))
}

/// The rig and clips of `source`, and the clips of `clip_files` bound to that rig.
fn bound(importer: &mut Importer, source: &Path, clip_files: &[PathBuf]) -> Result<Scene, Error> {
    let paths: Vec<&Path> =
        [source].into_iter().chain(clip_files.iter().map(|path| &**path)).collect();
    let mut scene = importer.open(source)?;
    let mut clips_by_file = vec![std::mem::take(&mut scene.clips)];
    for path in clip_files {
        let other = importer.open(path)?;
        let bound = importer.in_file(path, |importer, warnings| {
            bind::clips(&mut scene, other, &importer.renamed_nodes, warnings)
        });
        clips_by_file.push(bound?);
    }
    scene.clips = name_clips(&paths, clips_by_file, &mut importer.notes);
    Ok(scene)
}
