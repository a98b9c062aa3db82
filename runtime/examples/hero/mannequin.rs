//! Bakes the Universal Animation Library under the names that the bundled hero has.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use animbake::Library;

const GRAPH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/hero.graph.toml");
const MANIFEST: &str = r#"
output = "mannequin.animblob"

[asset.rename-nodes]
DEF-hips = "hips"
"DEF-spine.001" = "spine"
"DEF-spine.003" = "chest"
DEF-neck = "neck"
DEF-head = "head"
"DEF-shoulder.R" = "shoulder_r"
"DEF-hand.R" = "hand_r"
"DEF-upper_arm.L" = "upper_arm_l"
"DEF-forearm.L" = "forearm_l"
"DEF-hand.L" = "hand_l"
"DEF-thigh.L" = "thigh_l"
"DEF-shin.L" = "shin_l"
"DEF-foot.L" = "foot_l"
"DEF-thigh.R" = "thigh_r"
"DEF-shin.R" = "shin_r"
"DEF-foot.R" = "foot_r"

[asset.clips]
idle = { from = "Idle_Loop", loop = true }
walk = { from = "Walk_Loop", loop = true, root-motion.node = "root", foot-contacts = ["foot_l", "foot_r"] }
run = { from = "Jog_Fwd_Loop", loop = true, root-motion.node = "root", foot-contacts = ["foot_l", "foot_r"] }
fall = { from = "Jump_Loop", loop = true }
wave = { from = "Interact" }
vault = { from = "Roll_RM", root-motion.node = "root", events = [{ name = "leap", time = 0.0, end = 1.0 }] }
attack = { from = "Sword_Attack", events = [{ name = "hit", time = 0.5 }, { name = "combo", time = 0.65, end = 0.9 }] }
death = { from = "Death01" }
"#;

/// `corpus` is a folder that has the library's own in it.
pub fn bake(corpus: &Path) -> Result<Library, Box<dyn Error>> {
    let source = corpus.join("universal-animation-library/universal-animation-library.gltf");
    let source = source.canonicalize().map_err(|why| format!("{}: {why}", source.display()))?;
    let folder = std::env::temp_dir().join(format!("animbake-hero-{}", std::process::id()));
    std::fs::create_dir_all(&folder)?;
    std::fs::write(
        folder.join("animbake.toml"),
        format!("[[asset]]\nsource = {source:?}\ngraphs = [{GRAPH:?}]{MANIFEST}"),
    )?;
    let status = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--bin", "animbake", "--", "build"])
        .arg(&folder)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .stdout(std::io::stderr())
        .status()?;
    let library = Library::open(folder.join("mannequin.animblob"));
    std::fs::remove_dir_all(folder)?;
    if status.success() { Ok(library?) } else { Err("the library could not be baked".into()) }
}
