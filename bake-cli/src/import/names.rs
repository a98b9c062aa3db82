//! Gives every node and clip a name that reaches it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Clip;

/// The first of a name keeps it. At index 7, a later one becomes `name#7` and an empty one `kind7`.
pub fn make_unique(names: &mut [String], kind: &str) {
    let mut taken = BTreeSet::from([String::new()]);
    let clashing: Vec<usize> =
        (0..names.len()).filter(|&index| !taken.insert(names[index].clone())).collect();
    for index in clashing {
        let name = &mut names[index];
        *name = if name.is_empty() { format!("{kind}{index}") } else { format!("{name}#{index}") };
        while !taken.insert(name.clone()) {
            name.push('#');
        }
    }
}

/// All the clips in order. Where a name does not tell the files' clips apart, the file's does.
pub fn name_clips(
    files: &[&Path],
    mut clips_by_file: Vec<Vec<Clip>>,
    notes: &mut Vec<String>,
) -> Vec<Clip> {
    if files.len() > 1 {
        name_after_files(files, &mut clips_by_file);
    }
    let mut numbered = names_of(clips_by_file.iter().flatten());
    make_unique(&mut numbered, "clip");

    let mut owners: BTreeMap<String, &Path> = BTreeMap::new();
    for (&file, clips) in files.iter().zip(&mut clips_by_file) {
        // Numbers count within the file, so that no other file can move them.
        let mut names = names_of(clips.iter());
        make_unique(&mut names, "clip");
        for (clip, name) in clips.iter_mut().zip(names) {
            clip.name = name.clone();
            if let Some(owner) = owners.get(&name) {
                clip.name = with_path(&name, file, files);
                notes.push(format!(
                    "{}: its clip is named {:?}, since {} gives one named {name:?}",
                    file.display(),
                    clip.name,
                    owner.display()
                ));
            }
            owners.entry(name).or_insert(file);
        }
    }

    let mut clips: Vec<Clip> = clips_by_file.into_iter().flatten().collect();
    // One file may be given twice.
    let mut names = names_of(clips.iter());
    make_unique(&mut names, "clip");
    for ((clip, name), numbered) in clips.iter_mut().zip(names).zip(numbered) {
        clip.numbered_name = Some(numbered).filter(|numbered| *numbered != name);
        clip.name = name;
    }
    clips
}

fn names_of<'a>(clips: impl Iterator<Item = &'a Clip>) -> Vec<String> {
    clips.map(|clip| clip.name.clone()).collect()
}

/// A clip whose own name says nothing becomes `walk`, or `walk/NAME` if its file has several.
fn name_after_files(files: &[&Path], clips_by_file: &mut [Vec<Clip>]) {
    let mut files_by_name: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (file, clips) in clips_by_file.iter().enumerate() {
        for clip in clips {
            files_by_name.entry(clip.name.clone()).or_default().insert(file);
        }
    }
    let says_nothing = |name: &str| {
        name.is_empty() || name.contains("mixamo.com") || files_by_name[name].len() > 1
    };
    for (file, clips) in files.iter().zip(clips_by_file) {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        // Mixamo puts an empty take beside the real one.
        let real = clips.iter().filter(|clip| !clip.curves.is_empty()).count();
        let only = clips.len() == 1;
        for clip in clips.iter_mut().filter(|clip| says_nothing(&clip.name)) {
            let alone = only || clip.name.is_empty() || real == 1 && !clip.curves.is_empty();
            clip.name = if alone { stem.to_string() } else { format!("{stem}/{}", clip.name) };
        }
    }
}

/// `name` with more of its file's path than the stem: `walk.fbx`, or `female/walk.fbx` if another
/// of `files` is called so too. The folders that they share are left out, so a move changes nothing.
fn with_path(name: &str, file: &Path, files: &[&Path]) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let own = whole(file);
    let namesakes = files.iter().filter(|other| other.file_name() == file.file_name());
    let namesakes: Vec<PathBuf> = namesakes.map(|other| whole(other)).collect();
    let holds_all = |folder: &&Path| namesakes.iter().all(|other| other.starts_with(folder));
    let shared = own.ancestors().skip(1).find(holds_all).map_or(0, |it| it.iter().count());
    let steps = Vec::from_iter(own.iter().skip(shared).map(|step| step.to_string_lossy()));
    let path = steps.join("/");

    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    match name.strip_prefix(&*stem) {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '#']) => path + rest,
        _ => format!("{path}/{name}"),
    }
}
