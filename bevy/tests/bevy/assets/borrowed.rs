//! Clips of other files and rigs.

use super::*;

#[test]
fn clips_of_another_rig_are_retargeted_by_name() {
    let mut game = Game::new();
    game.write(
        "long.gltf",
        GLTF.replacen("[0, 1, 0]", "[0, 3, 0]", 1).replace("\"turn\"", "\"swing\""),
    );
    let arm =
        game.ready(game.animated("arm.gltf").with_clips(game.load("long.gltf")).playing("swing"));
    game.advance(1.0);
    assert_near(hand(&game, arm), [-1.0, 0.0, 0.0]);
}

/// Where a node is in model space.
fn node(game: &Game, character: Entity, name: &str) -> Vec3 {
    let pose = game.get::<Pose>(character);
    pose.matrices()[pose.rig().node(name).unwrap()].translation().into()
}

#[test]
fn clips_of_a_humanoid_with_other_names_are_retargeted_by_body_parts() {
    let bytes = std::fs::read(fixture("sources/humanoid.glb")).unwrap();
    let mut file = gltf::Glb::from_slice(&bytes).unwrap();
    let mut json = String::from_utf8(file.json.to_vec()).unwrap().replace("\"walk\"", "\"stride\"");
    for (end, side) in [("l", "Left"), ("r", "Right")] {
        let parts = ["shoulder", "upper_arm", "forearm", "hand", "thigh", "shin", "foot"];
        for (old, new) in
            parts.iter().zip(["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"])
        {
            json = json.replace(&format!("\"{old}_{end}\""), &format!("\"mixamorig:{side}{new}\""));
        }
    }
    file.json = json.into_bytes().into();
    let mut game = Game::new();
    game.write("mixamo.glb", file.to_vec().unwrap());

    let lent = game.animated("humanoid.glb").with_clips(game.load("mixamo.glb")).playing("stride");
    let borrower = game.ready(lent);
    let owner = game.ready(game.animated("humanoid.glb").playing("walk"));
    assert_eq!(game.playing(borrower), ["stride"]);
    for _ in 0..5 {
        game.advance(0.15);
        for name in ["foot_l", "foot_r", "hand_l", "head"] {
            let gap = node(&game, borrower, name).distance(node(&game, owner, name));
            assert!(gap < 0.01, "{name} is {gap} away");
        }
    }
}

#[test]
fn a_clip_that_would_move_nothing_logs_one_error() {
    let mut game = Game::new();
    // Only a node that the arm lacks moves.
    let flag = GLTF
        .replace("\"tip\"", "\"flag\"")
        .replace(r#""node": 1, "path": "rotation""#, r#""node": 4, "path": "rotation""#);
    game.write("flag.gltf", flag.replace("\"turn\"", "\"flutter\""));
    game.write("gem.gltf", GLTF.replace("\"name\": \"", "\"name\": \"gem_x"));
    for (file, clip, why) in
        [("flag.gltf", "flutter", "flag"), ("gem.gltf", "gem_xturn", "gem_xshoulder")]
    {
        let arm = game.ready(game.animated("arm.gltf").with_clips(game.load(file)));
        for _ in 0..3 {
            game.edit::<Animated>(arm).keep_playing(clip);
            game.advance(0.1);
        }
        let [error] = &errors(clip)[..] else { panic!("{:?}", errors(clip)) };
        assert!(error.contains("arm.gltf") && error.contains(why), "{error}");
        assert_eq!(game.playing(arm), [""; 0]);
    }
}

#[test]
#[ignore = "needs the corpus, whose folder ANIMBAKE_CORPUS names"]
fn the_knight_walks_by_the_universal_library() {
    let corpus =
        std::path::PathBuf::from(std::env::var("ANIMBAKE_CORPUS").expect("ANIMBAKE_CORPUS"));
    let mut game = Game::new();
    game.write("knight.glb", std::fs::read(corpus.join("kaykit-knight.glb")).unwrap());
    let mut moves = String::new();
    for file in std::fs::read_dir(corpus.join("universal-animation-library")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        game.write(name, std::fs::read(&path).unwrap());
        if name.ends_with(".gltf") {
            moves = name.to_owned();
        }
    }
    let walk = Play::new("Walk_Loop").looped();
    let knight =
        game.ready(game.animated("knight.glb").with_clips(game.load(&moves)).playing(walk));
    assert_eq!(game.playing(knight), ["Walk_Loop"]);

    let leg = node(&game, knight, "upperleg.l").distance(node(&game, knight, "foot.l"));
    let mut leads = Vec::new();
    for _ in 0..30 {
        game.advance(0.05);
        leads.push(node(&game, knight, "foot.l").z - node(&game, knight, "foot.r").z);
        let arm = node(&game, knight, "hand.l") - node(&game, knight, "upperarm.l");
        assert!(arm.normalize().y < -0.5, "his arm is held out, along {arm}");
    }
    assert!(leads.iter().any(|&lead| lead > leg / 2.0), "{leads:?}");
    assert!(leads.iter().any(|&lead| lead < -leg / 2.0), "{leads:?}");
}
