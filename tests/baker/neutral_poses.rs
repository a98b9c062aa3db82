//! Clip files that rest in their first frame, which is no neutral pose.

use animbake::Library;
use animbake_fixtures::Gltf;
use glam::{Quat, Vec3};

use crate::figure::*;
use crate::support::*;

/// Upright, with its arms hanging and its elbows a little bent.
fn at_ease() -> Key {
    let mut key = Key::t_pose();
    for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
        key.turns[node_named(&format!("{side}Arm"))] = Quat::from_rotation_z(-1.4 * sign);
        key.turns[node_named(&format!("{side}ForeArm"))] = Quat::from_rotation_y(-0.4 * sign);
    }
    key
}

/// With flat feet on the floor, a bent back and a bowed head.
fn crouch() -> Key {
    let mut key = at_ease();
    let legs = ["Left", "Right"].map(|side| {
        [("UpLeg", -1.0), ("Leg", 1.8), ("Foot", -0.8)].map(|(it, by)| (format!("{side}{it}"), by))
    });
    let trunk = [("Spine".to_owned(), 0.5), ("Head".to_owned(), 0.3)];
    for (joint, radians) in legs.into_iter().flatten().chain(trunk) {
        key.turns[node_named(&joint)] = Quat::from_rotation_x(radians);
    }
    key.travel = Vec3::Y * (0.43 * (1f32.cos() + 0.8f32.cos()) - 0.86);
    key
}

fn with_other_names(file: Gltf) -> Gltf {
    renamed(file, |_, name| format!("{name}_jnt"))
}

/// The character's back, head and hand point as they do in the crouch.
#[track_caller]
fn assert_crouches(library: &Library, clip: &str, degrees: f32) {
    let wanted = crouch().placed();
    let bones = [
        ("Spine1", "Neck"),
        ("Neck", "Head"),
        ("Head", "HeadTop_End"),
        ("LeftHand", "LeftHandThumb1"),
        ("LeftFoot", "LeftToeBase"),
    ];
    for (from, to) in bones {
        let place = |joint| Style::plain().place(library, clip, 0.0, joint);
        let theirs = wanted[node_named(to)].1 - wanted[node_named(from)].1;
        let off = (place(to) - place(from)).angle_between(theirs).to_degrees();
        assert!(off < degrees, "{from} points {off}° off");
    }
}

#[track_caller]
fn assert_on_floor(library: &Library, clip: &str) {
    near(&[Style::plain().place(library, clip, 0.0, "LeftFoot").y], &[0.08], 0.01);
}

#[test]
fn a_crouch_of_the_characters_own_skeleton_keeps_its_bits_whatever_else_is_baked() {
    let folder = Folder::with(&Style::plain().file(&[]));
    let keys = [crouch(), Key { travel: crouch().travel * 1.01, ..crouch() }];
    folder.write("crouch.glb", Style::plain().resting_in(&keys).glb());
    let mut other = Style::odd().file(&salute());
    other.json["animations"][0]["name"] = "salute".into();
    folder.write("other.glb", other.glb());

    let matrices =
        ["--no-retarget", "--retarget", "other.glb", "other.glb --retarget"].map(|more| {
            folder.run(&format!("bake a.glb crouch.glb {more} --deny-warnings")).ok();
            let library = folder.open("a.animblob");
            let place = |time, joint: &str| Style::plain().place(&library, "move", time, joint);
            let (miss, joint) = worst_miss(&keys, place);
            assert!(miss < CLOSE, "{more}: {joint} is {miss} off");
            pose(&library, "move", 0.1).matrices().to_vec()
        });
    assert!(matrices.iter().all(|each| *each == matrices[0]));
}

#[test]
fn a_crouch_of_another_skeleton_is_not_taken_for_its_neutral_pose() {
    let odd = Style::odd();
    // Its limbs have axes of their own, and its back one set for all its bones.
    let mut built = Style::odd();
    built.axes[..=node_named("HeadTop_End")].fill(Quat::from_rotation_z(1.0));
    let cases = [
        (built.resting_in(&[crouch(), crouch()]), "a straight back"),
        (Style::plain().resting_in(&[crouch(), crouch()]), "whose bone axes it shares"),
        (with_other_names(Style::plain().resting_in(&[crouch(), crouch()])), "no joint turned"),
        (odd.resting_in(&[crouch(), at_ease(), at_ease(), at_ease()]), "at ease"),
    ];
    for (clips, how) in cases {
        let folder = Folder::with(&with_legs(0.3, 0.4));
        folder.write("b.glb", clips.glb());
        let run = folder.run("bake a.glb b.glb --deny-warnings").ok();
        assert!(run.out.contains(how), "{}", run.out);
        assert_crouches(&folder.open("a.animblob"), "move", 2.0);
    }
}

#[test]
fn another_take_of_the_same_actor_shows_how_the_actor_stands() {
    let folder = Folder::with(&with_legs(0.3, 0.4));
    folder.write("crouch.glb", Style::odd().resting_in(&[crouch(), crouch()]).glb());
    folder.write("stand.glb", Style::odd().resting_in(&[at_ease(), at_ease()]).glb());
    folder.run("bake a.glb crouch.glb stand.glb").ok();
    assert_crouches(&folder.open("a.animblob"), "crouch", 2.0);
    assert_on_floor(&folder.open("a.animblob"), "crouch");
}

#[test]
fn a_reference_pose_gives_the_neutral_pose_or_is_refused_with_its_mend() {
    let folder = Folder::with(&with_legs(0.3, 0.4));
    folder.write("b.glb", Style::odd().resting_in(&[crouch(), crouch()]).glb());
    folder.write("rise.glb", Style::odd().resting_in(&[crouch(), at_ease()]).glb());
    folder.write("t-pose.glb", Style::odd().file(&[]).glb());
    let build =
        |pose: &str| folder.build(&format!("clip-files = 'b.glb'\nreference-pose = {pose}"));
    for pose in ["'t-pose.glb'", "{ file = 'rise.glb', clip = 'move', time = 0.2 }"] {
        assert_eq!(build(pose).ok().err, "");
        assert_on_floor(&folder.open("a.animblob"), "move");
        assert_crouches(&folder.open("a.animblob"), "move", 2.0);
    }
    build("{ file = 'rise.glb', clip = 'mve' }").fails(3, &["rise.glb", "\"move\""]);
    build("{ file = 'rise.glb', time = 9 }").fails(3, &["rise.glb", "within the clip"]);
    build("{ fil = 'rise.glb' }").fails(3, &["animbake.toml:5", "`fil`"]);
    assert!(build("'a.glb'").ok().err.contains("serves nothing"));
}
