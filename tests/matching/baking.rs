//! What the bake makes of raw takes.

use animbake::write::Database;
use animbake::*;
use animbake_tests::{assert_near, baked, fixture};
use glam::Vec3;

use crate::character::{Character, along};
use crate::folder::Folder;

/// The figure as `a.glb`, and its takes.
pub fn takes() -> Folder {
    let folder = Folder::with(&animbake_fixtures::humanoid());
    animbake_fixtures::takes().iter().for_each(|(name, text)| _ = folder.write(name, text));
    folder
}

/// With `state` as the text of the state `roam`. An error has exit code 3.
pub fn bake(folder: &Folder, state: &str) -> Result<Library, String> {
    bake_with(folder, state, "clip-files = ['*.bvh']")
}

fn bake_with(folder: &Folder, state: &str, settings: &str) -> Result<Library, String> {
    folder.write("roam.graph.toml", format!("start = 'roam'\n[states.roam]\n{state}"));
    let run = folder.build(&format!("graphs = ['roam.graph.toml']\n{settings}"));
    match run.code {
        0 => Ok(folder.open("a.animblob")),
        3 => Err(run.err),
        code => panic!("exit code {code}: {}", run.err),
    }
}

/// The first frame and the count of each span of a clip.
fn spans(library: &Library, clip: &str) -> Vec<[u32; 2]> {
    let clip = library.clip(clip).unwrap().index() as u32;
    let Database { spans, .. } = library.motion_database("roam").unwrap().to_stored();
    spans.iter().filter(|span| span.clip == clip).map(|span| [span.offset, span.count]).collect()
}

#[test]
fn a_take_starts_at_the_origin_and_its_path_becomes_root_motion() {
    let library = baked("roam");
    let moved = |name: &str, seconds: f64| library.clip(name).unwrap().root_motion(secs(seconds));
    assert_near(moved("Run", 2.0).translation, [0.0, 0.0, 7.0], 0.25);
    assert_near(
        [moved("WalkTurn", 3.0).yaw, moved("WalkTurn, mirrored", 3.0).yaw],
        [1.571, -1.571],
        0.05,
    );

    let mut pose = Pose::new(&library.rig());
    for seconds in [0.0, 1.3, 3.0] {
        pose.sample(&library.clip("WalkTurn").unwrap(), secs(seconds)).unwrap();
        let place =
            |name| Vec3::from(pose.matrices()[pose.rig().node(name).unwrap()].translation());
        assert!(place("hips").with_y(0.0).length() < 0.05 && place("root") == Vec3::ZERO);
        assert!((place("thigh_l") - place("thigh_r")).normalize().x > 0.98);
    }
}

#[test]
fn a_calibration_pose_a_glitch_and_the_last_moments_are_left_out() {
    let library = baked("roam");
    // The arms are down from frame 30.
    let [[first, count]] = spans(&library, "Stand")[..] else { panic!() };
    assert!((30..45).contains(&first) && first + count == 121);
    // Frame 90 is too high, which shows in the velocities of two frames on either side.
    assert_eq!(spans(&library, "Walk"), [[0, 88], [93, 58]]);

    let database = library.motion_database("roam").unwrap().to_stored();
    for &frame in &database.frames[..8 * database.leaves as usize] {
        let span = database.spans.iter().rfind(|span| span.first <= frame).unwrap();
        assert!(span.first + span.count - frame > 10);
    }
}

#[test]
fn a_floor_that_slopes_is_made_level() {
    let folder = takes();
    let text = String::from_utf8(folder.read("WalkTurn.bvh")).unwrap();
    let (head, rows) = text.split_at(text.find("Frame Time").unwrap());
    let raised = rows.lines().skip(1).enumerate().map(|(frame, row)| {
        let mut numbers: Vec<String> = row.split(' ').map(String::from).collect();
        numbers[1] = (0.0006 * frame as f32).to_string();
        numbers.join(" ") + "\n"
    });
    folder.write(
        "WalkTurn.bvh",
        format!("{head}Frame Time: 0.0333333\n{}", String::from_iter(raised)),
    );
    let library = bake(&folder, "match = 'WalkTurn'").unwrap();
    let mut pose = Pose::new(&library.rig());
    // By then the floor has risen 4.5 cm.
    pose.sample(&library.clip("WalkTurn").unwrap(), secs(2.5)).unwrap();
    let height = |name| pose.matrices()[pose.rig().node(name).unwrap()].translation()[1];
    assert_near([height("foot_l").min(height("foot_r"))], [0.08], 0.005);
}

#[test]
fn the_report_and_the_picture_show_what_the_takes_cover() {
    let folder = takes();
    folder.write(
        "roam.graph.toml",
        "start = 'roam'\n[states.roam]\nmatch = ['Stand', 'Walk', 'Run']",
    );
    let run = folder.run("bake a.glb Stand.bvh Walk.bvh Run.bvh --graph roam.graph.toml --json");
    let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let coverage = &report["matching"][0];
    let speeds = coverage["steady"][0]["speeds"].as_array().unwrap();
    let [slowest, fastest] =
        [speeds.first(), speeds.last()].map(|it| it.unwrap().as_f64().unwrap() as f32);
    assert_near([slowest, fastest], [1.2, 3.5], 0.05);
    assert_eq!(coverage["takes"], 6);
    assert_eq!(coverage["missing"][0], "forwards at 1.2 to 3.5 m/s");
    assert_eq!(coverage["missing"][2], "backwards at any speed");
    // `Run` lasts 76 frames, and so does its mirror image.
    let bands =
        coverage["speeds"].as_array().unwrap().iter().filter(|it| it["from"].as_f64() > Some(2.0));
    let seconds: f64 = bands.map(|band| band["seconds"][0].as_f64().unwrap()).sum();
    assert_near([seconds as f32], [152.0 / 30.0], 0.01);

    let pictures = [folder.path("a.animblob"), fixture("baked/roam.animblob")].map(|blob| {
        assert_eq!(folder.run(&format!("preview {} --coverage -o a.png", blob.display())).code, 0);
        let picture = tiny_skia::Pixmap::decode_png(&folder.read("a.png")).unwrap();
        let is_blue =
            |pixel: &&tiny_skia::PremultipliedColorU8| pixel.blue() > 200 && pixel.red() < 120;
        picture.pixels().iter().filter(is_blue).count()
    });
    assert!(pictures[0] > 0 && pictures[1] > 5 * pictures[0], "{pictures:?}");
}

#[test]
fn a_tagged_span_plays_only_while_its_flag_is_on() {
    let state = "match = ['Stand', 'Walk', 'WalkTurn']\n\
        matching = { mirror = false, nodes = 'hand_l', weights = { feet = 2 }, \
                     tags = { wary = [{ clip = 'Walk', end = 2.9 }] } }\n\
        [parameters]\nwary = false";
    let library = bake(&takes(), state).unwrap();
    assert!(library.clip("Walk, mirrored").is_err());
    let mut hero = Character::new(library.graph("roam").unwrap());
    hero.steer(along([0.0, 1.2]));
    for is_wary in [false, true, false] {
        hero.get::<Player>().set_flag("wary", is_wary).unwrap();
        for _ in 0..12 {
            let Playing { clip, time, .. } = hero.play(0.4).playing();
            assert_eq!(clip.name() == "Walk" && time < secs(3), is_wary, "{clip:?} at {time}");
        }
    }
}

#[test]
fn loops_can_be_matched_whether_they_travel_or_were_made_in_place() {
    for more in ["", "in-place = true"] {
        let settings = format!("include = ['idle', 'walk', 'run']\nloop = true\n{more}");
        let library = bake_with(&takes(), "match = '*'", &settings).unwrap();
        let mut hero = Character::new(library.graph("roam").unwrap());
        for velocity in [[1.2, 0.0], [0.0, 3.0], [0.0, 0.0]] {
            hero.steer(along(velocity)).play(2.0).assert_goes(velocity);
        }
    }
}

#[test]
fn what_cannot_be_matched_is_refused_with_its_line_and_its_mend() {
    let folder = takes();
    for (state, words) in [
        ("match = ['Walk*', 'Jog*']", ":3: in the state \"roam\": no clip is named \"Jog*\""),
        ("match = ['Stand', 'idle']", "never move over the ground"),
        ("match = []", "matches no takes"),
        ("match = 'Walk'\nclip = 'idle'", "also plays something else"),
        ("match = 'Walk'\nspeed = 2", "sets its own timing"),
        ("match = 'Walk'\nmatching.nodes = 'hand'", "did you mean \"hand_"),
        ("match = 'Walk'\nmatching.tags.wary = ['Walk']", "add `wary = false`"),
        ("match = 'Walk'\nmatching.tags.wary = [{ clip = 'Walk', start = 9 }]", "is on no frame"),
    ] {
        let error =
            bake_with(&folder, state, "clip-files = ['Stand.bvh', 'Walk.bvh']").unwrap_err();
        assert!(error.contains(words) && error.contains("roam.graph.toml:"), "{error}");
    }
    let error =
        bake_with(&Folder::with(&animbake_fixtures::prop()), "match = '*'", "").unwrap_err();
    assert!(error.contains("the rig has no feet"), "{error}");
}

#[test]
fn check_sees_that_a_weight_has_changed() {
    let folder = takes();
    bake_with(&folder, "match = 'Walk'", "clip-files = ['Walk.bvh']").unwrap();
    assert_eq!(folder.run("check").code, 0);
    let graph = "start = 'roam'\n[states.roam]\nmatch = 'Walk'\nmatching.weights.feet = 2";
    folder.write("roam.graph.toml", graph);
    let run = folder.run("check");
    assert!(run.code == 1 && run.out.contains("motion database"), "{}", run.out);
}

#[test]
fn with_any_flags_on_it_goes_in_their_own_gaits_and_stands() {
    let state = "match = ['Stand', 'Walk', 'Run']\n\
        matching.tags = { wary = ['Walk'], hasty = ['Run'] }\n\
        [parameters]\nwary = false\nhasty = false";
    let library = bake(&takes(), state).unwrap();
    // No take is both, and none that goes is neither. A walk is bent to 1.5 times its 1.2 m/s.
    for (wary, hasty, wanted, speed, take) in [
        (true, false, 3.5, 1.8, "Walk"),
        (false, true, 1.4, 1.4, "Run"),
        (true, true, 1.2, 1.2, "Walk"),
        (false, false, 1.2, 1.2, "Walk"),
    ] {
        let mut hero = Character::new(library.graph("roam").unwrap());
        hero.get::<Player>().set_flag("wary", wary).unwrap();
        hero.get::<Player>().set_flag("hasty", hasty).unwrap();
        hero.steer(along([0.0, wanted])).play(2.5).assert_goes([0.0, speed]);
        assert!(hero.playing().clip.name().starts_with(take));
        hero.steer(Vec3::ZERO).play(2.5).assert_goes([0.0, 0.0]);
    }
}

#[test]
fn gaits_that_were_made_in_place_need_no_settings() {
    let folder = Folder::with(&animbake_tests::graphs::humanoid_in_place());
    let library = bake_with(&folder, "match = ['idle', 'walk', 'run']", "").unwrap();
    let mut hero = Character::new(library.graph("roam").unwrap());
    for (velocity, planted) in [([1.2, 0.0], 0.5), ([0.0, 3.0], 0.2), ([0.0, 0.0], 0.99)] {
        assert!(hero.steer(along(velocity)).play(2.0).assert_goes(velocity).planted > planted);
    }
}

#[test]
fn a_note_that_each_take_has_is_printed_once() {
    let folder = takes();
    let text =
        String::from_utf8(std::fs::read(fixture("sources/takes/Walk.bvh")).unwrap()).unwrap();
    (0..5).for_each(|take| {
        _ = folder.write(&format!("{take}.bvh"), text.replace("JOINT ", "JOINT x_"))
    });
    let run = folder.run("bake a.glb 0.bvh 1.bvh 2.bvh 3.bvh 4.bvh");
    let text = run.out + &run.err;
    assert!(text.matches("retargeted").count() == 1 && text.contains("4 more files"), "{text}");
}
