//! Swapping a library for a rebuilt one.

use std::sync::Arc;

use animbake::hecs::World;
use animbake::*;
use animbake_tests::blobs::Blob;

use crate::Mode::*;

/// A clip whose x goes from 0 to `reach`, with an event at each tenth of it.
fn version(seconds: f64, reach: f32) -> Blob {
    let blob = Blob::prop().clip("go", seconds).x(|time| reach * time / seconds as f32);
    (0..10).fold(blob, |blob, tenth| blob.event("tick", seconds * f64::from(tenth) / 10.0))
}

#[test]
fn a_rebuilt_file_keeps_the_phase_and_a_bad_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.animblob");
    let save = |bytes: &[u8]| std::fs::write(&path, bytes).unwrap();
    save(&version(2.0, 1.0).bytes());
    let mut file = LibraryFile::open(&path).unwrap();
    let mut world = World::new();
    let mut animator = Animator::new();
    let prop = world
        .spawn((Player::new(file.library().clip("go").unwrap().looped()), Transform::IDENTITY));
    let mut step = |world: &mut World, seconds: f64| {
        let events = animator.step(world, secs(seconds)).len();
        (events, world.get::<&Transform>(prop).unwrap().translation[0].round())
    };
    step(&mut world, 5.5);
    assert!(file.poll().unwrap().is_none());

    let good = version(1.0, 100.0).bytes();
    save(&good);
    file.poll().unwrap().unwrap().world(&mut world);
    assert_eq!(world.get::<&Player>(prop).unwrap().position(), secs(2.75));
    assert_eq!(
        [0.0, 0.01, 0.05].map(|seconds| step(&mut world, seconds)),
        [(0, 75.0), (0, 76.0), (1, 81.0)]
    );

    let other_rig = Blob::chain(&["a", "b"], [1.0; 3]).bytes();
    for (bad, cause) in [(&good[..100], "truncated"), (&other_rig[..], "another rig")] {
        save(bad);
        let error = file.poll().unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("a.animblob"), "{error}");
        assert!(file.poll().unwrap().is_none());
    }
    assert_eq!(step(&mut world, 0.01), (0, 82.0));

    // A clip that one version lacks is taken up again from the next.
    for bytes in [Blob::prop().bytes(), version(1.0, 200.0).bytes()] {
        save(&bytes);
        file.poll().unwrap().unwrap().world(&mut world);
    }
    assert_eq!(step(&mut world, 0.0), (0, 164.0));
}

#[test]
fn the_old_blob_is_freed_once_fades_spaces_and_machines_have_moved() {
    let bytes: Arc<[u8]> = version(2.0, 1.0).clip("lost", 1.0).bytes().into();
    let (old, new) = (Library::from_bytes(bytes.clone()).unwrap(), version(1.0, 100.0).load());
    let mut world = World::new();
    let (fighter, stubborn) = {
        let go = old.clip("go").unwrap();
        let space = BlendSpace::line(0, [(0.0, go.clone()), (1.0, go.clone())]).unwrap();
        let builder = Machine::builder(Idle).state(Idle, State::new(go.looped()));
        let mut machine = builder.state(Move, State::new(space).fade(secs(9))).build().unwrap();
        machine.try_set(Move).unwrap();
        (
            world.spawn((machine.player(), machine)),
            world.spawn((Player::new(old.clip("lost").unwrap()),)),
        )
    };
    Animator::new().step(&mut world, secs(0.5));

    let mut reload = Reload::new(&old, &new).unwrap();
    assert_eq!(reload.missing_clips(), ["lost"]);
    reload.world(&mut world);
    drop((reload, old));
    let playing = world.get::<&Player>(fighter).unwrap().playing();
    let moved = playing.iter().map(|each| (each.clip.clone(), each.time)).collect::<Vec<_>>();
    assert_eq!(moved, vec![(new.clip("go").unwrap(), secs(0.25)); 2]);
    assert_eq!(Arc::strong_count(&bytes), 2, "the lost clip still plays");
    world.despawn(stubborn).unwrap();
    assert_eq!(Arc::strong_count(&bytes), 1);
}
