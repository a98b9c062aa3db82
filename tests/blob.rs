//! Opening blobs, whole and broken.

use animbake::write::{Channel, Steps, Track};
use animbake::{BlobProblem, Error, Library, Player, Pose, Sampler, Skin, Time, secs};
use animbake_tests::blobs::Blob;
use animbake_tests::{baked, fixture};

/// A small blob with every section and every kind of track.
fn sample() -> Vec<u8> {
    let mut blob = Blob::chain(&["a", "b"], [0.0, 1.0, 0.0]).with_floats("glow");
    blob = blob.clip("go", 0.1).x(|time| time).window("hit", 0.0, 0.1).footstep("step", 0.05);
    blob = blob.travel(|time| [time, 0.0, 0.0, time]);
    let levels = Channel::Packed { base: 0.25, step: 0.125, levels: vec![0, 5, 2, 6] };
    blob.last().tracks[6] = Track::Channels(vec![levels]);
    blob.last().tracks[7] = Track::Stepped(Steps { times: vec![0, 9], values: vec![1.0, 2.0] });
    blob.last().tracks[4] = Track::Neutral;
    blob.last().report.tolerance = 0.001;
    let inverse_binds = vec![animbake::Matrix::IDENTITY.rows];
    blob.rig.skins.push(animbake::write::Skin { name: "s".into(), joints: vec![1], inverse_binds });
    blob.bytes()
}

fn problem(bytes: &[u8]) -> BlobProblem {
    match Library::from_bytes(bytes.to_vec()) {
        Err(Error::Blob { problem, .. }) => problem,
        other => panic!("not refused as a blob: {other:?}"),
    }
}

/// The checksum covers all that follows it.
fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let sum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&sum.to_le_bytes());
    bytes
}

#[test]
fn a_file_a_map_a_buffer_and_an_included_blob_are_one_library() {
    let path = fixture("baked/prop.animblob");
    // SAFETY: nothing writes to the fixture.
    let mapped = unsafe { Library::map(&path) }.unwrap();
    let included = animbake::include_library!("../fixtures/baked/prop.animblob").unwrap();
    let bytes = std::fs::read(&path).unwrap();
    let misaligned: &'static [u8] = &[&[0], &bytes[..]].concat().leak()[1..];
    for library in [baked("prop"), mapped, included, Library::from_bytes(misaligned).unwrap()] {
        assert_eq!(library.as_bytes(), bytes);
        assert_eq!(library.clip("spin").unwrap().duration(), secs(2));
    }
}

#[test]
fn an_aligned_buffer_is_read_in_place() {
    let bytes = sample();
    let address = bytes.as_ptr();
    assert_eq!(Library::from_bytes(bytes).unwrap().as_bytes().as_ptr(), address);
}

#[test]
fn packed_levels_decode_as_base_plus_steps() {
    let library = Library::from_bytes(sample()).unwrap();
    let mut pose = Pose::new(&library.rig());
    for (time, level) in [(0.0, 0.0), (1.0 / 30.0, 5.0), (0.05, 3.5), (0.1, 6.0)] {
        pose.sample(&library.clip("go").unwrap(), secs(time)).unwrap();
        assert_eq!(pose.weights(0), [0.25 + 0.125 * level]);
    }
}

#[test]
fn truncation_at_every_length_is_refused() {
    let bytes = sample();
    for length in 0..bytes.len() {
        assert_eq!(problem(&bytes[..length]), BlobProblem::Truncated, "at {length}");
    }
    assert_eq!(problem(&[&bytes[..], &[0]].concat()), BlobProblem::Damaged);
}

#[test]
fn any_flipped_bit_is_refused() {
    let mut bytes = sample();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Library::from_bytes(bytes.clone()).is_err(), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    assert_eq!(problem(b"glTF\x02\0\0\0 and so on, and so on"), BlobProblem::Foreign);
    assert_eq!(problem(b"version https://git-lfs.github.com/spec/v1\n"), BlobProblem::LfsPointer);
    let mut newer = sample();
    newer[8] += 1;
    assert_eq!(problem(&newer), BlobProblem::Newer);
    let missing = Library::open("no such.animblob").unwrap_err();
    assert!(
        matches!(missing, Error::Io { .. }) && missing.to_string().contains("no such.animblob")
    );
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let mut bytes = sample();
    let entry = 24 + bytes[24..].windows(4).position(|tag| tag == b"BAKE").unwrap();
    bytes[entry..entry + 4].copy_from_slice(b"NEXT");
    let library = Library::from_bytes(with_checksum(bytes.clone())).unwrap();
    assert_eq!(library.clip("go").unwrap().tolerance(), 0.0);
    bytes[entry + 4] = 1;
    assert_eq!(problem(&with_checksum(bytes)), BlobProblem::Newer);
}

#[test]
fn a_crafted_blob_is_refused_or_plays_without_panic() {
    let (bytes, mut refused, mut played) = (sample(), 0, 0);
    for (at, value) in (24..bytes.len()).flat_map(|at| [0, 1, 3, 32, 127, 255].map(|v| (at, v))) {
        let mut crafted = bytes.clone();
        crafted[at] = value;
        let Ok(library) = Library::from_bytes(with_checksum(crafted)) else {
            refused += 1;
            continue;
        };
        let mut pose = Pose::new(&library.rig());
        let mut skin = Skin::new(&library.rig());
        for clip in library.clips() {
            let mut player = Player::new(clip.ping_pong());
            for span in [Time::hz(60), secs(0.3), secs(-1)] {
                player.step(span, drop);
                Sampler::new().sample([(&player, &mut pose)]);
                skin.update(&pose);
                played += 1;
            }
        }
    }
    assert!(refused > 100 && played > 100, "{refused} refused, {played} played");
}

#[test]
fn two_morph_targets_of_a_node_may_not_share_a_name() {
    let mut blob = Blob::prop().with_floats("glow");
    blob.rig.morphs[0].names.push("smile".into());
    blob.rig.morphs[0].rest.push(0.0);
    assert!(Library::from_bytes(blob.bytes()).unwrap_err().to_string().contains("same name"));
}
