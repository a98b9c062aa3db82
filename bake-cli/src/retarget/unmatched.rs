//! The refusal of a file that cannot be retargeted. It ends with a bone map to fill in.

use std::path::Path;

use animbake::retargeting::{Character, Match, Unmatched};

use super::bone_map::starter;
use crate::{Error, ErrorKind};

/// So many of the file's nodes are listed.
const LISTED: usize = 40;

pub fn error(path: &Path, character: &Character, source: &Match, unmatched: Unmatched) -> Error {
    let own = &character.found;
    let mut faults = Vec::new();
    let mut tables = String::new();
    if let Err(why) = &character.legs {
        faults.push(format!("in the character {}, {why}", path.display()));
        tables += &(starter("character", &own.skeleton, &own.humanoid) + "\n");
    }
    if let Some(why) = unmatched.source {
        faults.push(format!("in this file, {why}"));
        tables += &(starter("[source]", &source.skeleton, &source.humanoid) + "\n");
    }
    let quoted = |name: &String| toml::Value::from(&**name).to_string();
    let strays = unmatched.strays.iter().take(LISTED).map(|&node| &source.skeleton.names[node]);
    let pairs: String = strays.map(|name| format!("\n# \"\" = {}", quoted(name))).collect();
    let known: Vec<&String> = own.skeleton.names.iter().take(5).collect();
    let message = format_args!(
        "its clips cannot be retargeted: {}. Save the lines below as bones.toml, and give it as \
         --bone-map, or as `bone-map` in a manifest. For a humanoid, correct its parts with the names \
         that `animbake inspect` lists. For any other rig, pair its nodes under [nodes]; the \
         character's begin with {known:?}\n\n\
         {tables}[nodes]\n# For a rig that is not human, pair its nodes here instead:\n\
         # \"the character's node\" = \"the clip file's node\"{pairs}",
        faults.join("; and ")
    );
    Error::new(ErrorKind::Input, message)
}
