//! Bakes the game's animation into `OUT_DIR`.

use std::path::PathBuf;

use animbake_cli::Bake;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    // A manifest has every setting; `Bake` does one file with none.
    let character = animbake_cli::build("animbake.toml", &out_dir)?;
    let prop = Bake::new("../../fixtures/sources/prop.glb").write(out_dir.join("prop.animblob"))?;
    for outcome in [character, prop] {
        for input in outcome.inputs() {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for warning in outcome.warnings() {
            println!("cargo::warning={warning}");
        }
    }
    Ok(())
}
