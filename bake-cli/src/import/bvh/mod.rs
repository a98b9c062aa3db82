//! Reads a BVH file: a hierarchy of joints, and one clip with a row of numbers for each frame.

mod hierarchy;
mod motion;
mod words;

use std::path::Path;

use super::{Node, Scene, make_unique};
use crate::Error;
use words::Words;

/// Whether `text` opens as a BVH file does.
pub fn is_bvh(text: &str) -> bool {
    let first = Words::new(text).next().unwrap_or_default();
    ["HIERARCHY", "ROOT"].iter().any(|opening| first.eq_ignore_ascii_case(opening))
}

/// The scene in `text`, which is the contents of `path`. Its clip takes the file's name.
pub fn read(path: &Path, text: &str, notes: &mut Vec<String>) -> Result<Scene, Error> {
    let mut words = Words::new(text);
    let in_line = |error: Error, words: &Words| error.within(format_args!("line {}", words.line()));
    let joints = hierarchy::read(&mut words).map_err(|error| in_line(error, &words))?;
    let clip = motion::read(&mut words, &joints, notes).map_err(|e| in_line(e, &words))?;

    let mut names: Vec<String> = joints.iter().map(|joint| joint.name.clone()).collect();
    make_unique(&mut names, "node");
    let node = |(source, (joint, name)): (usize, (hierarchy::Joint, String))| Node {
        name,
        written_name: joint.name,
        parent: joint.parent,
        source,
        rest: animbake::Transform::at(joint.offset),
        morph_names: Vec::new(),
        morph_rest: Vec::new(),
    };
    let mut scene = Scene {
        nodes: joints.into_iter().zip(names).enumerate().map(node).collect(),
        clips: Vec::from_iter(clip),
        ..Scene::default()
    };
    for clip in &mut scene.clips {
        clip.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Ok(scene)
}
