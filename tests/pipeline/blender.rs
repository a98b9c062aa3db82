//! The export script, in a real Blender, on the scene of `blender_scene.py`.

use animbake::{Library, Marker, Pose, secs};
use animbake_tests::assert_near;

use crate::project::Project;

const MANIFEST: &str = r#"
[[asset]]
source = "art/hero.glb"
output = "hero.animblob"
fps = "auto"
trim = true
clips.both.merge = ["rise", "rise_face"]
"#;

const SCENE: &str = include_str!("blender_scene.py");

#[track_caller]
fn exported(scene: &str) -> Library {
    let project = Project::new(MANIFEST);
    project.write("scene.py", scene);
    project.write("export.py", include_str!("../../scripts/blender_export.py"));
    for line in [
        "--background --python-exit-code 1 --python scene.py",
        "--background hero.blend --python-exit-code 1 --python export.py -- art/hero.glb",
    ] {
        // Blender trusts `PWD` over the real working directory.
        let output = project
            .command("blender")
            .env("PWD", project.path(""))
            .args(line.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }
    project.run(0, "build --deny-warnings");
    project.open("hero.animblob")
}

#[test]
#[ignore = "needs Blender"]
fn an_export_keeps_its_markers_sockets_and_whole_actions() {
    let library = exported(SCENE);
    let (rig, clip) = (library.rig(), library.clip("both").unwrap());
    // The action starts at frame 1 of 24 a second.
    let frame = |time: animbake::Time| (time.as_secs() * 24.0).round() as i32 + 1;
    let described = |marks: &[Marker]| -> Vec<String> {
        let line = |mark: &Marker| {
            let (start, end) = (frame(mark.time()), mark.end().map(frame));
            format!("{}:{} {start} {end:?}", mark.name(), mark.payload())
        };
        marks.iter().map(line).collect()
    };
    assert_eq!(described(clip.events()), ["step:left 4 None", "hit: 7 Some(13)", "typed: 24 None"]);
    assert_eq!(described(clip.sync_markers()), ["left: 19 None"]);

    let mut pose = Pose::new(&rig);
    pose.sample(&clip, secs(1)).unwrap();
    assert!(rig.node("root").is_ok());
    assert_near(pose.matrices()[rig.node("socket").unwrap()].translation(), [0.0, 2.0, 0.0], 1e-3);
    assert_near([pose.weights(rig.node("Cube").unwrap())[0]], [1.0], 2e-3);
}

#[test]
#[ignore = "needs Blender"]
fn a_marker_is_at_its_pose_at_a_negative_frame_and_at_a_television_rate() {
    let scene = SCENE
        .replace("render.fps = 24", "render.fps, scene.render.fps_base = 30, 1.001")
        .replace(
            "(1, 0.0), (25, 1.0)",
            "(-10, 0.0), (-4, 0.25), (1990, 0.0), (2000, 1.0), (2002, 0.0)",
        )
        .replace("(\"step:left\", 4)", "(\"early\", -4), (\"late\", 2000)");
    let library = exported(&scene);
    let clip = library.clip("both").unwrap();
    let mut pose = Pose::new(&library.rig());
    for (name, height) in [("early", 1.125), ("late", 1.5)] {
        let event = clip.events().iter().find(|event| event.name() == name).unwrap();
        pose.sample(&clip, event.time()).unwrap();
        let hips = pose.matrices()[library.rig().node("hips").unwrap()];
        assert_near(hips.translation(), [0.0, height, 0.0], 2e-3);
    }
}
