//! Characters on the GPU: what they still cost the CPU and main memory, and what they cost the GPU.

mod device;

use animbake::hecs::EntityBuilder;
use animbake::*;
use anyhow::Result;

use crate::Args;
use crate::game::{Kind, game};
use crate::hero::{Hero, at_phase};
use crate::memory::{Counting, start_counting};
use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::Scene;
use device::Gpu;

/// Each with its rounds.
const COUNTS: [(usize, usize); 2] = [(10_000, 40), (100_000, 12)];

pub fn run(args: &Args) -> Result<()> {
    let gpu = Gpu::open()?;
    let hero = Hero::new(args)?;
    let kinds: Vec<Kind> = args.game.iter().map(|file| Kind::new(file)).collect::<Result<_>>()?;
    let walking = |index, _: &mut EntityBuilder| Ok(hero.walking(index));
    let with_feet = |index, entity: &mut EntityBuilder| {
        entity.add(hero.modifiers(index, 0)?);
        hero.layered(index, false)
    };

    print_cost_header();
    let mut sent = Vec::new();
    let mut compare = |name: &str, (count, rounds), mut on_gpu: Scene, mut on_cpu: Scene| {
        let mut crowd = gpu.crowd();
        let sides = in_turn(
            rounds,
            count,
            [&mut || gpu.cpu_time(&mut on_gpu, &mut crowd), &mut || timed(|| on_cpu.step())],
        );
        let name = format!("{name}, {}", thousands(count));
        print_cost(&format!("{name}, the CPU's part"), "posed on the CPU", sides);
        sent.push(format!("{name}: {}", crowd.uploaded_bytes() / count));
    };
    for size @ (count, _) in COUNTS {
        compare("skinned crowd", size, scene(&hero, count, walking)?, hero.scene(count, walking)?);
        compare("game", size, game(&kinds, count, true)?, game(&kinds, count, false)?);
    }
    let size @ (count, _) = COUNTS[0];
    compare(
        "layered, with locked feet and a look-at",
        size,
        scene(&hero, count, with_feet)?,
        hero.scene(count, with_feet)?,
    );
    println!("\nBytes sent for each character in a frame. {}.", sent.join("; "));

    print_gpu_times(&gpu, &hero)?;

    start_counting();
    let (count, before) = (COUNTS[1].0, Counting::live_bytes());
    let mut scene = scene(&hero, count, walking)?;
    let mut crowd = gpu.crowd();
    (0..3).for_each(|_| _ = gpu.cpu_time(&mut scene, &mut crowd));
    let bytes = (Counting::live_bytes() - before) as usize / count;
    println!("\nMain memory for each of {} on one clip: {bytes} bytes.", thousands(count));
    Ok(())
}

/// As [`Hero::scene`], on the GPU.
fn scene(
    hero: &Hero,
    count: usize,
    more: impl Fn(usize, &mut EntityBuilder) -> Result<Player>,
) -> Result<Scene> {
    let mut scene = Scene::of(0, |_| ());
    for index in 0..count {
        let mut entity = EntityBuilder::new();
        let player = more(index, &mut entity)?;
        entity.add_bundle((player, Pose::empty(&hero.rig), OnGpu, Transform::IDENTITY));
        scene.world.spawn(entity.build());
    }
    Ok(scene)
}

fn print_gpu_times(gpu: &Gpu, hero: &Hero) -> Result<()> {
    // A software driver runs a few, to show that the queries work.
    let shrink = if gpu.is_software() { 10_000 } else { 1 };
    let own_clip =
        |index, _: &mut EntityBuilder| Ok(Player::new(at_phase(hero.drawn(index), index)));
    let own_hero = |index, entity: &mut EntityBuilder| {
        entity.add(hero.ik(index)?);
        hero.layered(index, true)
    };
    let crowd = gpu.gpu_times(&mut scene(hero, 1_000_000 / shrink, own_clip)?)?;
    let heroes = gpu.gpu_times(&mut scene(hero, 100_000 / shrink, own_hero)?)?;
    if gpu.is_software() {
        println!("\n{} is a software driver, so the GPU's time is not measured.", gpu.name());
        return Ok(());
    }
    println!(
        "\n| On {} | ms | A copy of its output, ms | Times that |\n| --- | --: | --: | --: |",
        gpu.name()
    );
    for (name, [own, copy]) in
        [("1,000,000 on their own clips", crowd), ("100,000 heroes on their own clips", heroes)]
    {
        println!("| {name} | {own:.3} | {copy:.3} | {:.2} |", own / copy);
    }
    Ok(())
}
