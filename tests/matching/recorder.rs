//! A recording has each step's pose, wanted path and search.

use animbake::replay::Recording;
use animbake::*;
use animbake_tests::{baked, pose_bits};

use crate::character::{Character, FRAME, along};
use crate::states::built;

#[test]
fn a_replay_has_the_pose_the_path_and_the_search_of_every_step() {
    let mut hero = Character::new(built(&baked("roam")));
    hero.animator.record(hero.entity, "hero", secs(30));
    let mut seen = Vec::new();
    for (velocity, attacks) in [([0.0, 0.7], false), ([3.0, 0.0], false), ([0.0, -1.2], true)] {
        hero.steer(along(velocity)).get::<Player>().set_flag("attack", attacks).unwrap();
        for _ in 0..150 {
            hero.step(FRAME);
            let found = hero.get::<Machine>().last_match();
            seen.push((*hero.get::<Transform>(), pose_bits(hero.get()), found));
        }
    }
    let count =
        |jumped| seen.iter().filter(|own| own.2.as_ref().map(|it| it.jumped) == jumped).count();
    assert!([None, Some(false), Some(true)].map(count).iter().all(|&count| count > 30));

    let mut seen = seen.into_iter();
    let recording = Recording::from_bytes(&hero.animator.recording()).unwrap();
    let replayed = recording.characters[0].replay(|step| {
        let (place, bits, found) = seen.next().unwrap();
        assert!(step.place == place && pose_bits(&step.pose) == bits, "at {}", step.time);
        assert_eq!(step.path, found.as_ref().map_or(&[][..], |own| &own.path));
        assert_eq!(
            step.search.as_ref().map(|own| own.has_jumped),
            found.as_ref().map(|own| own.jumped)
        );
        let expected =
            found.iter().flat_map(|own| [&own.chosen].into_iter().chain(&own.runners_up));
        let expected = expected.map(|own| (own.clip.name(), own.time.as_secs() as f32, own.cost));
        let frames = step.search.iter().flat_map(|own| &own.frames);
        assert!(frames.map(|own| (own.take, own.time, own.cost)).eq(expected), "at {}", step.time);
        true
    });
    assert_eq!((replayed, seen.len()), (Ok(()), 0));
}
