//! The runtime's modules import only from those that `lib.rs` declares before them, and its files
//! form no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime/src").join(name)
}

fn modules() -> Vec<String> {
    let root = fs::read_to_string(source("lib.rs")).unwrap();
    let declared = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    declared.map(String::from).collect()
}

/// The code of a file, or of every file in a folder, without its comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(|line| format!("{}\n", line.split("//").next().unwrap())).collect()
}

fn code_of(module: &str) -> String {
    let folder = source(module);
    code(&if folder.is_dir() { folder } else { folder.with_extension("rs") })
}

#[test]
fn no_module_imports_from_one_below_it() {
    let modules = modules();
    assert!(modules.len() > 10, "{modules:?}");
    for (place, module) in modules.iter().enumerate() {
        // Macros name public items by `$crate`, and are expanded in the user's code.
        let code = code_of(module).replace("$crate::", "");
        for path in code.split("crate::").skip(1) {
            let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            let is_own_macro = path.trim_start_matches('{').starts_with("__");
            let is_above = modules[..=place].iter().any(|above| above == name);
            assert!(
                is_above || is_own_macro,
                "{module} uses crate::{}",
                path.lines().next().unwrap()
            );
        }
    }
}

#[test]
fn poses_and_players_know_of_no_ecs() {
    for module in ["pose", "eval", "modify", "player", "machine"] {
        let code = code_of(module);
        assert!(!code.contains("hecs") && !code.contains("feature = \"ecs\""), "{module}");
    }
}

/// The names that follow `super::` in some code, in braces or not. A name in `pub(super)` has no `::`.
fn names_from_parent(code: &str) -> Vec<&str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let paths = code.split("super::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![path],
    });
    paths.map(|path| path.trim_start().split(is_break).next().unwrap()).collect()
}

/// Which files and folders in `folder` each of its files imports from, directly or by a re-export.
fn imports(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let root = code(&folder.join("mod.rs"));
    let owner_of = |name: &str| {
        let mut exports =
            root.split(';').filter_map(|item| item.split_once("use ")?.1.split_once("::"));
        let has_name = |names: &str| {
            names.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == name)
        };
        exports.find(|(_, names)| has_name(names)).map_or(name, |(file, _)| file).to_owned()
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.is_file() && !path.ends_with("mod.rs"));
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let files: BTreeMap<String, String> = files.map(|path| (stem(&path), code(&path))).collect();
    let file_of =
        |name: &str| if files.contains_key(name) { name.to_owned() } else { owner_of(name) };
    let imported = |code: &str| {
        let code = code.split("#[cfg(test)]\nmod").next().unwrap();
        names_from_parent(code).into_iter().map(file_of).collect()
    };
    files.iter().map(|(name, code)| (name.clone(), imported(code))).collect()
}

/// Looks at `folder` and those in it, and returns how many imports it saw.
fn assert_no_circle(folder: &Path) -> usize {
    let mut left = if folder.join("mod.rs").exists() { imports(folder) } else { BTreeMap::new() };
    let count: usize = left.values().map(BTreeSet::len).sum();
    let imports_none_of = |left: &BTreeMap<String, BTreeSet<String>>, file: &String| {
        left[file].iter().all(|other| other == file || !left.contains_key(other))
    };
    while let Some(file) = left.keys().find(|file| imports_none_of(&left, file)).cloned() {
        left.remove(&file);
    }
    assert!(left.is_empty(), "{} has a circle among {left:#?}", folder.display());
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    count + paths.filter(|path| path.is_dir()).map(|path| assert_no_circle(&path)).sum::<usize>()
}

#[test]
fn the_files_of_a_folder_form_no_circle_of_imports() {
    assert!(assert_no_circle(&source("")) > 300);
}
