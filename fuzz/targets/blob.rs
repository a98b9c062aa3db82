//! Any bytes with a right checksum are either refused or play without a panic.

#![no_main]

use animbake::hecs::World;
use animbake::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(library) = Library::from_bytes(repaired(bytes)) else { return };
    let clips: Vec<Clip> = library.clips().collect();
    for (clip, next) in clips.iter().zip(clips.iter().cycle().skip(1)) {
        sample(clip);
        play(clip, next);
    }
    for machine in library.graph_names().filter_map(|name| library.graph(name).ok()) {
        let (mut machine, mut player, ..) = machine.components();
        let shortest = clips.iter().map(Clip::duration).min().unwrap_or_default();
        machine.step(&mut player, shortest * 3 + Time::from_ticks(1), drop);
        if library.motion_databases().len() > 0 {
            steer(machine, player, shortest.min(secs(0.3)));
        }
    }
});

/// In a world, so that its feet are locked.
fn steer(machine: Machine, player: Player, span: Time) {
    let mut world = World::new();
    let mut animator = Animator::new();
    let hero = world.spawn((Pose::new(&player.rig()), machine, player));
    for velocity in [[0.0, 0.0, 1.0], [-9.0, 0.0, 0.0], [0.0; 3]] {
        let machine = world.query_one_mut::<&mut Machine>(hero).unwrap();
        machine.steer(velocity);
        machine.last_match();
        animator.step(&mut world, span);
    }
}

/// With the length and the checksum that the header should have.
fn repaired(bytes: &[u8]) -> Vec<u8> {
    let mut blob = bytes.to_vec();
    if blob.len() >= 24 {
        blob[16..20].copy_from_slice(&(bytes.len() as u32).to_le_bytes());
        let checksum = crc32fast::hash(&blob[16..]);
        blob[12..16].copy_from_slice(&checksum.to_le_bytes());
    }
    blob
}

fn sample(clip: &Clip) {
    let rig = clip.rig();
    let (mut pose, mut skin) = (Pose::new(&rig), Skin::new(&rig));
    let frames = [0, 1, clip.frame_count() / 2, usize::MAX].map(|frame| clip.frame_time(frame));
    for time in frames.into_iter().chain([secs(0.01), clip.duration() - Time::from_ticks(1)]) {
        pose.sample(clip, time).unwrap();
        skin.update(&pose);
        clip.root_motion(time);
    }
    for node in 0..rig.node_count() {
        std::hint::black_box((pose.local(node), pose.weights(node), clip.animates(node)));
    }
    rig.tracks().for_each(|(name, _)| assert!(pose.track(name).is_ok()));
    (0..rig.skin_count())
        .for_each(|index| assert_eq!(skin.matrices_of(index).len(), rig.joints(index).len()));
    std::hint::black_box((
        clip.fps(),
        clip.error(),
        clip.stored_bytes(),
        clip.root_motion_source(),
    ));
}

fn play(clip: &Clip, other: &Clip) {
    let mut players = vec![
        Player::new(clip.once()),
        Player::new(clip.looped().held_on_frames()),
        Player::new(clip.ping_pong().speed(-1.5)),
    ];
    // A clip of the wrong kind may be refused, which is no fault.
    let mut fading = Player::new(clip.looped());
    let _ = fading.fade_to(other.looped(), secs(0.5));
    players.push(fading);
    for layer in [Layer::local(), Layer::model_space(), Layer::additive()] {
        let mut player = Player::new(clip.looped());
        let layer = player.add_layer(layer.weight(0.5)).unwrap();
        let _ = player.fade_layer(layer, other.looped(), Time::ZERO);
        players.push(player);
    }
    if let Ok(space) = BlendSpace::line(0, [(-1.0, clip.clone()), (1.0, other.clone())]) {
        players.push(Player::new(space.looped()));
    }

    let mut poses = vec![Pose::new(&clip.rig()); players.len()];
    let mut props = vec![Transform::IDENTITY; players.len()];
    // Each crossing of an event is reported, so the steps are of a few loops at most.
    let shortest = clip.duration().min(other.duration());
    let spans = [Time::hz(60).min(shortest), shortest, shortest * 3 + Time::from_ticks(1)];
    for (span, simd) in spans.into_iter().zip([Simd::SCALAR, Simd::default(), Simd::default()]) {
        players.iter_mut().for_each(|player| _ = player.step(span, drop));
        let mut sampler = Sampler::new().with_simd(simd);
        sampler.sample(players.iter().zip(&mut poses));
        sampler.sample_props(&players, &mut props);
    }
}
