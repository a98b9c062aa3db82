//! Reads an asset's files, and puts the clips of all of them on the first one's rig.

use std::path::Path;

use super::{Settings, upright};
use crate::Error;
use crate::import::{Importer, Scene};
use crate::retarget::{BoneMap, ClipFiles, Retargeter};

pub fn read(
    importer: &mut Importer,
    source: &Path,
    settings: &Settings,
) -> Result<(Scene, Retargeter), Error> {
    importer.renamed_nodes.clone_from(&settings.rename_nodes);
    let bone_map = BoneMap::read(importer, settings.bone_map.as_deref())?;

    // A bound clip shares the source's unit and axes. A retargeted one brings its own.
    let mut scene = importer.open(source)?;
    let clip_files = ClipFiles::read(importer, &mut scene, settings, &bone_map)?;
    let notes = upright::settle(&mut scene, settings, &bone_map);
    importer.notes.extend(notes.iter().map(|note| format!("{}: {note}", source.display())));
    let mut retargeter = Retargeter::new(bone_map);
    retargeter.add_clips(importer, source, &mut scene, &clip_files, settings)?;
    Ok((scene, retargeter))
}
