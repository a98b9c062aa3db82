//! Libraries, rigs, clips, reloading and errors.

use std::path::PathBuf;

use animbake::{BlobProblem, Clip, Error, Library, LibraryFile, Machine, Marker, Player, Reload};
use animbake::{Retarget, Rig, RootDelta, Time, Transform, hecs::World, include_library};

use crate::support::{GLOW, LAMP, ROBOT, frozen, robot};

#[test]
fn a_library_opens_in_every_way() -> Result<(), Error> {
    typed! {
        Library::open => fn(&'static str) -> Result<Library, Error>;
        Library::from_bytes => fn(&'static [u8]) -> Result<Library, Error>;
        Library::rig => fn(&Library) -> Rig;
        Library::clip => fn(&Library, &str) -> Result<Clip, Error>;
        Library::as_bytes => fn(&Library) -> &[u8];
        LibraryFile::open => fn(&'static str) -> Result<LibraryFile, Error>;
        LibraryFile::library => fn(&LibraryFile) -> &Library;
        LibraryFile::poll => fn(&mut LibraryFile) -> Result<Option<Reload>, Error>;
        Reload::new => fn(&Library, &Library) -> Result<Reload, Error>;
        Reload::missing_clips => fn(&Reload) -> &[String];
        Reload::player => fn(&mut Reload, &mut Player);
        Reload::machine => fn(&mut Reload, &mut Machine);
        Reload::world => fn(&mut Reload, &mut World);
    }
    implement!(Library, Rig, Clip, Marker, Retarget => Send + Sync);
    implement!(LibraryFile, Reload => Send + Sync);
    let bytes: Vec<u8> = std::fs::read(frozen(ROBOT)).unwrap();
    let libraries: [Library; 4] = [
        Library::from_bytes(bytes.clone())?,
        // SAFETY: nothing writes to a frozen file.
        unsafe { Library::map(frozen(ROBOT))? },
        include_library!("../../../fixtures/frozen/format-1/baked/robot.animblob")?,
        LibraryFile::open(frozen(ROBOT))?.library().clone(),
    ];
    assert!(libraries.iter().all(|library| library.as_bytes() == bytes));
    Ok(())
}

#[test]
fn rigs_and_clips_describe_themselves() -> Result<(), Error> {
    typed! {
        Rig::node => fn(&Rig, &str) -> Result<usize, Error>;
        Rig::name => fn(&Rig, usize) -> &str;
        Rig::parent => fn(&Rig, usize) -> Option<usize>;
        Rig::source_index => fn(&Rig, usize) -> usize;
        Rig::rest => fn(&Rig, usize) -> Transform;
        Rig::size => fn(&Rig) -> f32;
        Clip::name => fn(&Clip) -> &str;
        Clip::index => fn(&Clip) -> usize;
        Clip::rig => fn(&Clip) -> Rig;
        Clip::duration => fn(&Clip) -> Time;
        Clip::fps => fn(&Clip) -> f64;
        [Clip::tolerance, Clip::error] => [fn(&Clip) -> f32; 2];
        Clip::events => fn(&Clip) -> &[Marker];
        Clip::root_motion => fn(&Clip, Time) -> RootDelta;
        Marker::name => fn(&Marker) -> &str;
        Marker::payload => fn(&Marker) -> &str;
        Marker::time => fn(&Marker) -> Time;
        Marker::end => fn(&Marker) -> Option<Time>;
        |delta| (delta.translation, delta.yaw) => fn(RootDelta) -> ([f32; 3], f32);
        RootDelta::rotation => fn(&RootDelta) -> [f32; 4];
        Retarget::new => fn(&Rig, &Rig) -> Result<Retarget, Error>;
        Retarget::clip => fn(&Retarget, &Clip) -> Result<Clip, Error>;
    }
    fn listed<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
        items.collect()
    }
    let robot = robot();
    let rig = robot.rig();
    assert_eq!(listed::<Clip>(robot.clips())[1].name(), "run");
    assert_eq!(listed::<&str>(rig.morph_targets(rig.node("face")?)), ["smile", "blink"]);
    assert_eq!(listed::<(&str, usize)>(rig.tracks().clone()), [(GLOW, 3)]);
    assert_eq!(listed::<usize>(rig.joints(1)), [rig.node("foot")?]);
    assert_eq!(Retarget::new(&rig, &rig)?.unmatched().next(), None::<&str>);
    Ok(())
}

#[test]
fn errors_can_be_told_apart() {
    implement!(Error, BlobProblem => Send + Sync + std::error::Error);
    typed! { BlobProblem::Malformed => fn(&'static str) -> BlobProblem; }
    let Err(Error::Io { path, source, .. }) = Library::open("missing") else { panic!() };
    assert_eq!((path, source.kind()), (PathBuf::from("missing"), std::io::ErrorKind::NotFound));

    let Err(Error::UnknownName { kind, name, nearest, .. }) = robot().clip("wlak") else {
        panic!()
    };
    let unknown: (&'static str, String, Option<String>) = (kind, name, nearest);
    assert_eq!(unknown, ("clip", "wlak".into(), Some("walk".into())));

    let mut player = Player::new(Library::open(frozen(LAMP)).unwrap().clip("blink").unwrap());
    assert!(matches!(player.play(robot().clip("run").unwrap()), Err(Error::WrongRig { .. })));
    assert!(matches!(animbake::BlendSpace::line(0, []), Err(Error::Invalid { .. })));

    let blob = robot().as_bytes().to_vec();
    let changed = |at: usize| [&blob[..at], &[0xff], &blob[at + 1..]].concat();
    let lfs = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n".to_vec();
    let faults = [
        (vec![b'x'; 100], BlobProblem::Foreign),
        (lfs, BlobProblem::LfsPointer),
        (blob[..100].to_vec(), BlobProblem::Truncated),
        (changed(12), BlobProblem::Damaged),
        (changed(9), BlobProblem::Newer),
    ];
    for (bytes, expected) in faults {
        let Err(Error::Blob { path, problem, .. }) = Library::from_bytes(bytes) else { panic!() };
        assert_eq!((path, problem), (None::<PathBuf>, expected));
    }
}
