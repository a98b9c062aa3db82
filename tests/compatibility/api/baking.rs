//! `animbake_cli`, as a build script uses it.

use std::path::PathBuf;

use animbake::Library;
use animbake_cli::{Bake, Error, ErrorKind, Outcome};

use crate::support::{Project, ROBOT};

#[test]
fn a_build_script_bakes_a_file_and_a_manifest() -> Result<(), Error> {
    implement!(Bake, Outcome, Error, ErrorKind => Send + Sync);
    implement!(Error => std::error::Error);
    let project = Project::new();
    let bake: Bake = Bake::new(project.path("art/robot.gltf"))
        .clip_file(project.path("art/robot/wave.gltf"))
        .buffer_root(project.path("buffers"))
        .tolerance("0.1mm")
        .max_error("1%");
    let outcome: Outcome = bake.clone().auto_fps().write(project.path("out.animblob"))?;
    let (inputs, warnings): (&[PathBuf], &[String]) = (outcome.inputs(), outcome.warnings());
    assert_eq!((inputs.len(), warnings), (3, &[][..]));
    assert_eq!(Library::open(project.path("out.animblob"))?.clip("wave")?.fps(), 24.0);
    let bytes: Vec<u8> = bake.clone().fps(60u32).to_bytes()?;
    assert_eq!(Library::from_bytes(bytes)?.clip("wave")?.fps(), 60.0);

    let outcome: Outcome = animbake_cli::build(project.path("animbake.toml"), project.path("out"))?;
    assert!(outcome.inputs().contains(&project.path("animbake.toml")));
    assert_eq!(Library::open(project.path("out").join(ROBOT))?.clips().len(), 9);

    let failures = [
        (bake.clone().fps(2), ErrorKind::Failed),
        (bake.tolerance("a little"), ErrorKind::Usage),
        (Bake::new(project.path("expected.json")), ErrorKind::Input),
        (Bake::new(project.path("missing.glb")), ErrorKind::Io),
    ];
    for ((bake, kind), code) in failures.into_iter().zip(1..) {
        assert_eq!((bake.to_bytes().unwrap_err().kind(), kind as u8), (kind, code));
    }
    Ok(())
}
