//! A recording of format 1, and the command that shows it.
//!
//! An arm stands at x = 5, and an edit lifts its shoulder by 0.25 along z. In `reach` its hand moves along x at
//! 1 m/s. A layer with a mask of a half draws its finger from 1 to 2 along y, through a retargeted clip. It took steps of
//! 0.1 s. After the fifth, a trigger led to `rest` by an inertial fade of 0.4 s. After the sixth, it took one more
//! and went back, and then a request was refused.

use std::path::Path;

use animbake::replay::{Cause, EventKind, Recording, TargetKind, Value};
use animbake::*;
use animbake_tests::{assert_near, fixture};
use serde_json::json;

use crate::support::Project;

const FOLDER: &str = "frozen/recording-1";

/// The hand's x at each step. Inertia leaves `(1 - t / 0.4)² (0.5 + 3.5 t)` of it.
const HAND: [f32; 7] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.478_125, 0.3];

fn assert_recording(bytes: &[u8]) {
    let recording = Recording::from_bytes(bytes).unwrap();
    let [arm] = &recording.characters[..] else { panic!("it has one character") };
    assert_eq!(arm.name, "arm");
    let mut index = 0;
    let replayed = arm.replay(|step| {
        let finger = step.place.to_matrix() * step.pose.matrices()[2];
        assert_near(finger.translation(), [5.0 + HAND[index], 2.5, 0.25], 1e-3);
        assert_eq!(step.time, secs(0.1) * (index as i64 + 1));
        assert_eq!(step.parameters[0], (Some("speed"), Value::Number(15, 1.5)));
        assert_eq!(
            (step.targets[0].kind, step.targets[0].point),
            (TargetKind::Look, [0.0, 9.0, 9.0])
        );
        assert_eq!(step.events.contains(&(EventKind::Marker, "cue")), index == 1);
        assert_eq!(step.undone, (index == 6).then_some(1));

        let machine = &step.machines[0];
        let state = &machine.outline.states[machine.state];
        let causes = Vec::from_iter(step.notes.iter().map(|(_, _, note, _)| note.cause));
        match index {
            5 => assert_eq!((&*state.name, causes), ("rest", vec![Cause::Transition(0)])),
            6 => assert_eq!((&*state.name, causes), ("rest", vec![Cause::Refused(2)])),
            _ => {
                let conditions = state.transitions[0].conditions.iter().enumerate();
                let held = conditions.map(|(at, own)| (&*own.text, machine.verdicts[0].holds(at)));
                assert!(held.eq([("trigger stop", false), ("speed < 2", true)]));
            }
        }
        index += 1;
        true
    });
    assert_eq!((replayed, index), (Ok(()), HAND.len()));
}

fn frozen_bytes() -> Vec<u8> {
    std::fs::read(fixture(FOLDER).join("arm.animrec")).unwrap()
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn the_frozen_recording_has_the_poses_and_reasons_that_arithmetic_gives() {
    assert_recording(&frozen_bytes());
}

/// The graph gives the ways into `b` a fade of their own, and leaves the others the file's.
#[test]
fn a_frozen_recording_has_the_fades_between_pairs_of_states() {
    let bytes = std::fs::read(fixture(FOLDER).join("fades.animrec")).unwrap();
    let mut fades = Vec::new();
    let replayed = Recording::from_bytes(&bytes).unwrap().characters[0].replay(|step| {
        let outline = step.machines[0].outline;
        fades.extend([(0, 1), (1, 0)].map(|(from, to)| outline.fade(from, to).unwrap().to_owned()));
        false
    });
    assert!(replayed.is_ok());
    assert_eq!(fades, ["a fade of 0.1 s", "an inertial fade of 0.25 s"]);
}

#[test]
fn a_section_of_a_later_release_is_passed_over() {
    assert_recording(&with_checksum([&frozen_bytes()[..], b"LATE\x02\0\0\0ab"].concat()));
}

#[test]
fn a_recording_that_is_cut_short_or_changed_anywhere_is_refused() {
    let bytes = frozen_bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(
            Recording::from_bytes(&bytes[..at]).is_err()
                && Recording::from_bytes(&changed).is_err(),
            "{at}"
        );
    }
}

#[test]
fn replay_takes_its_flags_and_has_its_exit_codes() {
    let project = Project::of(&fixture(FOLDER));
    let report = project.json(0, "replay arm.animrec -o page.html --from 0.25 --to 0.5");
    let character = json!({ "name": "arm", "steps": 3, "from": 0.3, "to": 0.5, "glitches": [] });
    assert_eq!(report, json!({ "output": "page.html", "characters": [character], "warnings": [] }));
    project.run(0, "replay arm.animrec");
    assert!(project.read("arm.html").starts_with(b"<!doctype html>"));

    let bytes = frozen_bytes();
    let later = [&bytes[..8], &[2, 0, 0, 0], &bytes[12..]].concat();
    let unusable = [
        (&bytes[..bytes.len() / 2], "damaged"),
        (&later, "newer"),
        (b"hello", "not an animbake recording"),
    ];
    for (bytes, cause) in
        unusable.into_iter().chain([(&Animator::new().recording()[..], "no steps")])
    {
        std::fs::write(project.path("bad.animrec"), bytes).unwrap();
        let error = project.json(3, "replay bad.animrec -o bad.html")["error"].to_string();
        assert!(error.contains("bad.animrec") && error.contains(cause), "{error}");
    }
    assert!(!project.path("bad.html").exists());
    project.run(2, "replay arm.animrec -o arm.animrec");
    project.run(2, "replay arm.animrec --from 2 --to 1");
    project.run(4, "replay missing.animrec");
}

#[test]
fn a_run_is_recorded_and_replays_even_when_its_blob_has_changed_or_gone() {
    let project = Project::of(&fixture("baked"));
    project.run(0, "run hero.animblob --seconds 1 --record run.animrec");
    project.run(2, "run hero.animblob --record hero.animblob");
    let replay = || project.json(0, "replay run.animrec -o run.html");
    assert_eq!(
        (&replay()["warnings"], &replay()["characters"][0]["steps"]),
        (&json!([]), &json!(60))
    );
    std::fs::copy(project.path("humanoid.animblob"), project.path("hero.animblob")).unwrap();
    assert!(replay()["warnings"][0].as_str().unwrap().contains("hero.animblob has changed"));
    std::fs::remove_file(project.path("hero.animblob")).unwrap();
    assert_eq!(replay()["warnings"], json!([]));
}

#[test]
fn the_recorder_keeps_its_calls() {
    typed! {
        Animator::record => fn(&mut Animator, hecs::Entity, &str, Time);
        Animator::stop_recording => fn(&mut Animator, hecs::Entity);
        Animator::recording => fn(&Animator) -> Vec<u8>;
        |animator, path| animator.save_recording(path) => fn(&Animator, &Path) -> std::io::Result<()>;
    }
}
