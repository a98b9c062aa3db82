//! A blob with a motion database, and a save of a matched character.
//!
//! In the take, of 139 frames, a figure stands, walks straight on at 1.2 m/s, and stops. Its ankles stand 8 cm up.
//! The character of `hero.json` was steered at 1.2 m/s along +X, and saved after 197 steps of 1/60 s.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::{assert_near, fixture};
use glam::Vec3;

use crate::support::Project;

const FOLDER: &str = "frozen/matching";

type Save = (SavedMachine, SavedPlayer, Transform);

fn library() -> Library {
    Library::open(fixture(FOLDER).join("baked/walk.animblob")).unwrap()
}

#[test]
fn a_saved_character_walks_on_from_mid_stride() -> Result<(), Error> {
    let library = library();
    let database: MotionDatabase = library.motion_database("roam/roam")?;
    assert!(database.frame_count() == 2 * 139 && database.tags().eq(["resting"]));
    let text = std::fs::read(fixture(FOLDER).join("hero.json")).unwrap();
    let (machine, player, start): Save = serde_json::from_slice(&text).unwrap();
    let machine = machine.load(&library.graph("roam")?)?;
    assert_eq!(machine.steering(), Steering::new([1.2, 0.0, 0.0]));

    let rig = library.rig();
    let mut world = World::new();
    let mut animator = Animator::new();
    let parts = (machine, player.load(&library)?, Pose::new(&rig), RootMotion::applied(), start);
    let hero = world.spawn(parts);
    let mut places = Vec::new();
    for _ in 0..60 {
        animator.step(&mut world, Time::hz(60));
        let (place, pose) = world.query_one_mut::<(&Transform, &Pose)>(hero).unwrap();
        let node = |name| place.to_matrix() * pose.matrices()[rig.node(name).unwrap()];
        places.push(["root", "foot_l", "foot_r"].map(|name| Vec3::from(node(name).translation())));
    }
    // One that had lost its course would set off again from a stand.
    let first = (places[0][0] - Vec3::from(start.translation)) * 60.0;
    assert_near(first.to_array(), [1.2, 0.0, 0.0], 0.15);
    assert_near((places[59][0] - Vec3::from(start.translation)).to_array(), [1.2, 0.0, 0.0], 0.1);
    let stands = |pair: &&[[Vec3; 3]]| {
        (1..3).any(|foot| pair[1][foot].y < 0.1 && pair[1][foot].distance(pair[0][foot]) < 0.002)
    };
    assert!(places.windows(2).filter(stands).count() > 50);

    let machine = world.query_one_mut::<&mut Machine>(hero).unwrap();
    let found: MotionMatch = machine.last_match().unwrap();
    assert!(found.chosen.clip.name().starts_with("walk") && found.runners_up.len() == 1);
    machine.steer(Steering::new([0.0; 3]).facing([0.0, 0.0, 1.0]).led_by([0.0; 3]));
    Machine::builder(0).state(0, State::matching(database)).build().map(drop)
}

#[test]
fn its_keys_and_flags_are_taken_and_a_run_is_steered() {
    let project = Project::of(&fixture(FOLDER));
    let run = project.json(0, "run baked/walk.animblob --steer 0:-1.2,0 --seconds 4");
    let x = |step: usize| run["steps"][step]["position"][0].as_f64().unwrap() as f32;
    assert_near([x(239) - x(179)], [-1.2], 0.1);
    project.run(0, "preview baked/walk.animblob --coverage roam -o a.png");
    project.run(0, "build");
    project.run(0, "check");
    project.edit_manifest("0:0,1.2", "0:0,0.6");
    assert_eq!(project.json(1, "check")["assets"][0]["differences"][0]["kind"], "misplayed");

    let report = project.json(0, "bake art/walk.bvh --graph roam.graph.toml -o a.animblob");
    assert_eq!(report["matching"][0]["frames"], 2 * 139);
    for (schema, key) in [("manifest", "steer"), ("graph", "match"), ("graph", "matching")] {
        assert!(project.run(0, &format!("schema {schema}")).contains(&format!("{key:?}: {{")));
    }
}
