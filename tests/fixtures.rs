//! The project's own glTF files.

use animbake::{Library, Pose, Time};
use animbake_tests::fixture;
use glam::Vec3;

#[test]
fn committed_sources_are_what_the_generator_writes() {
    for (name, file) in animbake_fixtures::sources() {
        let committed = std::fs::read(fixture("sources").join(name)).unwrap();
        assert!(committed == file.glb(), "{name} differs: run `cargo run -p animbake-fixtures`");
    }
    for (name, text) in animbake_fixtures::takes() {
        let committed = std::fs::read_to_string(fixture("sources/takes").join(&name)).unwrap();
        assert!(committed == text, "{name} differs: run `cargo run -p animbake-fixtures`");
    }
}

#[test]
fn a_planted_foot_stays_where_it_landed() {
    let humanoid = Library::open(fixture("baked/humanoid.animblob")).unwrap();
    let foot = humanoid.rig().node("foot_l").unwrap();
    let mut pose = Pose::new(&humanoid.rig());
    // The foot lands at a fifth of the cycle, and a little ahead of the root.
    for (name, flat_frames, forwards) in
        [("walk", 9..=17, 0.2 * 1.2 + 0.29), ("run", 6..=7, 0.2 * 2.1 + 0.27)]
    {
        let clip = humanoid.clip(name).unwrap();
        for time in flat_frames.map(|frame| Time::hz(30) * frame) {
            pose.sample(&clip, time).unwrap();
            let travelled = Vec3::from(clip.root_motion(time).translation);
            let ankle = travelled + Vec3::from(pose.matrices()[foot].translation());
            assert!(
                ankle.distance(Vec3::new(0.085, 0.08, forwards)) < 0.0002,
                "{name} {time} {ankle}"
            );
        }
    }
}
