//! Times real scenes against animbake's own plain crowd, and each size against the memory floor.

use std::hint::black_box;

use animbake::{Clip, Library, Machine, Player, Pose, Skin, Snapshot, State, When, secs};
use anyhow::{Context, Result};

use crate::Args;
use crate::memory::{Counting, start_counting};
use crate::timing::{in_turn, timed};
use crate::workload::{FRAME, Scene, at_phase, bake, phase};

const CROWD: usize = 10_000;
const ROUNDS: usize = 30;

pub fn run(args: &Args) -> Result<()> {
    let libraries = args.characters().map(|(file, _)| bake(&file)).collect::<Result<Vec<_>>>()?;
    let [walk, run] =
        [libraries[0].clip(&args.character[1])?, libraries[0].clip(&args.character[2])?];
    let spin = bake(args.prop[0].as_ref())?.clip(&args.prop[1])?;
    mixed_crowd(&libraries, &walk)?;
    machines(&walk, &run)?;
    opening(&libraries[0])?;
    start_counting();
    sizes(&spin, &walk);
    Ok(())
}

fn pick<T>(items: &[T], index: usize, salt: usize) -> &T {
    &items[(phase(index + salt * CROWD) * items.len() as f64) as usize]
}

/// Rigs in shuffled order on up to 46 clips, a fifth of them fading, with skinning matrices.
fn mixed_crowd(libraries: &[Library], walk: &Clip) -> Result<()> {
    let mut clips = vec![Vec::new(); libraries.len()];
    let in_turns = (0..46).flat_map(|index| (0..libraries.len()).map(move |rig| (rig, index)));
    let found = in_turns.filter_map(|(rig, index)| Some((rig, libraries[rig].clips().nth(index)?)));
    found.take(46).for_each(|(rig, clip)| clips[rig].push(clip));

    let mut joints = 0;
    let mut mixed = Scene::of(CROWD, |index| {
        let clips = pick(&clips, index, 1);
        let mut player = at_phase(Player::new(pick(clips, index, 2).looped()), index);
        if phase(index + 3 * CROWD) < 0.2 {
            player.fade_to(pick(clips, index, 4).looped(), secs(1000)).expect("a clip of its rig");
        }
        let rig = player.rig();
        joints += rig.node_count();
        (at_phase(player, index), Pose::new(&rig), Skin::new(&rig))
    });
    let mut plain = Scene::crowd(walk, CROWD);
    let [mixed, plain] =
        in_turn(ROUNDS, 1, [&mut || timed(|| mixed.step()), &mut || timed(|| plain.step())]);
    let mixed = mixed.least / joints as f64;
    let plain = plain.least / (CROWD * walk.rig().node_count()) as f64;
    let count = clips.iter().flatten().count();
    println!(
        "mixed crowd on {count} clips: {mixed:.1} ns a joint; plain: {plain:.1}; ratio {:.2}",
        mixed / plain
    );
    Ok(())
}

/// Every character fades to the other clip every two seconds, by an exit time or by a call.
fn machines(walk: &Clip, run: &Clip) -> Result<()> {
    const PERIOD: usize = 120;
    let rig = walk.rig();
    let fade = secs(0.25);
    let clips = [walk, run];
    let start = |index: usize| FRAME * (PERIOD - 1 - index % PERIOD) as i64;
    let builder = (0..2usize).fold(Machine::builder(0usize), |builder, state| {
        let passes = (FRAME * PERIOD as i64).as_secs() / clips[state].duration().as_secs();
        let builder = builder.state(state, State::new(clips[state].looped()).fade(fade));
        builder.transition(state, 1 - state, When::exit_time(passes as f32))
    });
    let machine = builder.build()?;
    let mut driven = Scene::of(CROWD, |index| {
        let mut player = machine.player();
        player.seek(start(index));
        (player, machine.clone(), Pose::new(&rig))
    });
    let mut direct = Scene::of(CROWD, |index| {
        (Player::new(walk.looped().starting_at(start(index))), Pose::new(&rig))
    });
    let mut frame = 0;
    let mut step_direct = || {
        direct.step();
        for &entity in direct.entities.iter().skip(frame % PERIOD).step_by(PERIOD) {
            let player = direct.world.query_one_mut::<&mut Player>(entity).expect("a player");
            player
                .fade_to(clips[1 - frame / PERIOD % 2].looped(), fade)
                .expect("a clip of its rig");
        }
        frame += 1;
    };
    for _ in 0..PERIOD {
        driven.step();
        step_direct();
    }
    let [by_machine, by_calls] =
        in_turn(ROUNDS, CROWD, [&mut || timed(|| driven.step()), &mut || timed(&mut step_direct)]);
    let (machine, calls) = (by_machine.least, by_calls.least);
    println!(
        "machines: {machine:.0} ns a character; direct: {calls:.0}; ratio {:.2}",
        machine / calls
    );

    let (mut snapshot, Scene { world, animator, .. }) = (Snapshot::default(), &mut driven);
    let [capture] =
        in_turn(ROUNDS, CROWD, [&mut || timed(|| animator.capture(world, &mut snapshot))]);
    let [restore] = in_turn(ROUNDS, CROWD, [&mut || timed(|| animator.restore(world, &snapshot))]);
    println!("snapshot: capture {:.0} ns a character, restore {:.0}", capture.least, restore.least);
    Ok(())
}

/// The floor is one pass that reads and writes as many bytes as a step must change.
fn sizes(spin: &Clip, walk: &Clip) {
    println!("\n| Entities | ns each | Floor, ns | Bytes each |\n| --- | --: | --: | --: |");
    let row = |name: &str, count: usize, written: usize, scene: &dyn Fn(usize) -> Scene| {
        let before = Counting::live_bytes();
        let mut scene = scene(count);
        scene.entities = Vec::new();
        let bytes = (Counting::live_bytes() - before) as usize / count;
        let mut memory = vec![1u32; count * written / 4];
        let mut floor = || black_box(&mut memory).iter_mut().for_each(|word| *word ^= 1);
        let [step, floor] =
            in_turn(ROUNDS, count, [&mut || timed(|| scene.step()), &mut || timed(&mut floor)]);
        println!("| {count} {name} | {:.1} | {:.1} | {bytes} |", step.least, floor.least);
    };
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        row("props", count, size_of::<(Player, animbake::Transform)>(), &|n| Scene::props(spin, n));
    }
    for count in [100, 1_000, 10_000, 100_000] {
        // A matrix and a rotation for each node.
        row("characters", count, 64 * walk.rig().node_count(), &|n| Scene::crowd(walk, n));
    }
}

fn opening(library: &Library) -> Result<()> {
    let bytes: &'static [u8] = library.as_bytes().to_vec().leak();
    let open = || Library::from_bytes(bytes).context("the blob opened once already");
    open()?;
    let with_clips = || open().map(|library| library.clips().collect::<Vec<_>>());
    let [opened, ready] = in_turn(ROUNDS, 1000, [&mut || timed(open), &mut || timed(with_clips)]);
    println!(
        "opening {} bytes: {:.0} µs; with every clip made ready: {:.0} µs",
        bytes.len(),
        opened.least,
        ready.least
    );
    Ok(())
}
