//! Motion matching: the search beside a plain scan and at ten times the frames, and a matched crowd.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use animbake::write::Database;
use animbake::*;
use anyhow::{Context, Result, ensure};

use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::{Scene, at_phase, phase};
use crate::{Args, HUMANOID};

const ROUNDS: usize = 40;
const CROWD: usize = 1000;
/// Each character gets a new wish once in so many steps.
const WHIM: usize = 240;

pub fn run(args: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let library = bake(args, folder.path(), 1)?;
    let stored = library.motion_database("roam")?.to_stored();
    let takes: Vec<Clip> = library.clips().filter(|clip| is_take(&stored, clip)).collect();
    let clip_bytes: usize = takes.iter().map(Clip::stored_bytes).sum();
    let (frames, bytes) = (stored.paces.len(), stored.stored_bytes());
    println!("{frames} frames in {bytes} bytes, beside {clip_bytes} bytes of their clips\n");

    print_cost_header();
    let queries = crowd(&library, &takes)?;
    let database = library.motion_database("roam")?;
    let rows = plain_rows(&stored);
    let features = stored.scales.len();
    let floats = Vec::from_iter(
        queries.iter().map(|own| Vec::from_iter(own.iter().map(|&it| f32::from(it)))),
    );
    for (query, floats) in queries.iter().zip(&floats) {
        let found = database.nearest(Simd::default(), query).map(|(frame, _)| frame);
        ensure!(found == Some(stored.frames[scan(&rows, features, floats)]), "the winners differ");
    }
    for simd in Simd::available() {
        let mut search = || search_all(&database, simd, &queries);
        let mut plain =
            || timed(|| floats.iter().map(|own| scan(&rows, features, own)).sum::<usize>());
        let timings = in_turn(ROUNDS / 8, queries.len(), [&mut plain, &mut search]);
        print_cost("a plain scalar scan", &format!("the search, at {simd}"), timings);
    }

    let larger = bake(args, folder.path(), 10)?.motion_database("roam")?;
    let same = requantised(&queries, &stored, &larger.to_stored());
    let mut of_larger = || search_all(&larger, Simd::default(), &same);
    let mut of_usual = || search_all(&database, Simd::default(), &queries);
    let timings = in_turn(ROUNDS, queries.len(), [&mut of_larger, &mut of_usual]);
    let [larger, usual] = [larger.frame_count(), frames].map(thousands);
    print_cost(&format!("a search of {larger} frames"), &format!("one of {usual}"), timings);
    Ok(())
}

/// Bakes each take at so many `speeds`, from 0.82 to 1.18 if there are ten.
fn bake(args: &Args, folder: &Path, speeds: usize) -> Result<Library> {
    let generated = Path::new(HUMANOID).with_file_name("takes");
    let (character, takes) = match &args.takes[..] {
        [character, takes] => (character.clone(), takes.clone()),
        _ => (PathBuf::from(HUMANOID), generated),
    };
    let files = std::fs::read_dir(&takes)?.map(|entry| entry.map(|entry| entry.path()));
    let mut files = files.collect::<Result<Vec<_>, _>>()?;
    files.retain(|file| file.extension().is_some_and(|own| own == "bvh"));
    files.sort();
    let [character, takes] = [character, takes.join("*.bvh")].map(std::path::absolute);
    let mut manifest = format!(
        "[[asset]]\nsource = {:?}\nclip-files = [{:?}]\ngraphs = ['roam.graph.toml']\noutput = 'roam.animblob'\n",
        character?, takes?
    );
    let mut names = Vec::new();
    for file in &files {
        let take = file.file_stem().context("a take with no name")?.to_string_lossy();
        for number in 0..speeds {
            let speed = 1.0 + 0.04 * (number as f64 - (speeds - 1) as f64 / 2.0);
            let name = format!("{take} {number}");
            manifest +=
                &format!("clips.{name:?} = {{ from = {take:?}, speed = {speed}, fps = 30 }}\n");
            names.push(name);
        }
    }
    let graph = format!("start = 'roam'\nstates.roam.match = {names:?}");
    std::fs::write(folder.join("roam.graph.toml"), graph)?;
    std::fs::write(folder.join("animbake.toml"), manifest)?;
    let mut build = std::process::Command::new(std::env::current_exe()?);
    let built = build.env(crate::AS_COMMAND, "1").arg("build").current_dir(folder).output()?;
    ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    Ok(Library::open(folder.join("roam.animblob"))?)
}

fn is_take(database: &Database, clip: &Clip) -> bool {
    database.spans.iter().any(|span| span.clip as usize == clip.index())
}

/// A fifth stand, half walk and the rest run, in any direction.
fn wish(number: usize) -> [f32; 3] {
    let speed = match phase(3 * number) {
        ..0.2 => 0.0,
        ..0.7 => 0.8 + 0.7 * phase(3 * number + 1),
        _ => 2.5 + 1.5 * phase(3 * number + 1),
    };
    let (x, z) = (std::f64::consts::TAU * phase(3 * number + 2)).sin_cos();
    [(x * speed) as f32, 0.0, (z * speed) as f32]
}

/// Times a matched crowd, and gives the last query of each character.
fn crowd(library: &Library, takes: &[Clip]) -> Result<Vec<Vec<u8>>> {
    let (rig, machine) = (library.rig(), library.graph("roam")?);
    let mut matched = Scene::of(CROWD, |index| {
        let place = Transform::at([(index % 32) as f32, 0.0, (index / 32) as f32]);
        let drawn = (Pose::new(&rig), Skin::new(&rig));
        (machine.clone(), machine.player(), RootMotion::applied(), place, drawn.0, drawn.1)
    });
    let mut plain = Scene::of(CROWD, |index| {
        let take = &takes[(phase(index + CROWD) * takes.len() as f64) as usize];
        (at_phase(Player::new(take.looped()), index), Pose::new(&rig), Skin::new(&rig))
    });
    let (mut steps, mut times) = (0, Vec::new());
    let mut step = || {
        steps += 1;
        for index in (steps % WHIM..CROWD).step_by(WHIM) {
            let machine = matched.world.query_one_mut::<&mut Machine>(matched.entities[index]);
            machine.expect("it was spawned with one").steer(wish(steps * CROWD + index));
        }
        times.push(timed(|| matched.step()));
        times[steps - 1]
    };
    (0..2 * WHIM).for_each(|_| _ = step());
    // Twelve steps hold one search of each character, so the quickest turn leaves none out.
    let mut twelve = || (0..12).map(|_| step()).sum();
    let mut of_plain = || timed(|| (0..12).for_each(|_| plain.step()));
    let timings = in_turn(ROUNDS, 12 * CROWD, [&mut twelve, &mut of_plain]);
    print_cost("a matched character, 1,000", "skinned crowd on its own clips", timings);

    let of_turn = |turn: usize| times[2 * WHIM + turn..].iter().step_by(12).min().copied();
    let turns = Vec::from_iter((0..12).filter_map(of_turn).map(|time| time.as_secs_f64() * 1e9));
    let [worst, mean] =
        [turns.iter().copied().fold(0.0, f64::max), turns.iter().sum::<f64>() / 12.0];
    println!(
        "| the slowest of each twelve steps | {worst:.0} | their mean | {mean:.0} | {:.2} | |",
        worst / mean
    );
    let machines = matched.world.query_mut::<&Machine>().into_iter();
    machines
        .map(|own| Ok(own.last_match().context("a character that has not searched")?.query))
        .collect()
}

/// With no bound to start from, though a character has that of the frame that it is playing.
fn search_all(database: &MotionDatabase, simd: Simd, queries: &[Vec<u8>]) -> std::time::Duration {
    timed(|| queries.iter().for_each(|query| _ = black_box(database.nearest(simd, query))))
}

/// The features of each row that a search may find, one row after another.
fn plain_rows(database: &Database) -> Vec<f32> {
    let blocks = database.blocks.chunks(database.scales.len() / 2).take(database.leaves as usize);
    let rows = blocks.flat_map(|block| (0..8).map(move |row| (block, row)));
    let levels =
        rows.flat_map(|(block, row)| block.iter().flat_map(move |own| &own[2 * row..][..2]));
    levels.map(|&level| f32::from(level)).collect()
}

/// The first of the nearest rows. Its sums are whole and under 2^24, so they are exact.
#[inline(never)]
fn scan(rows: &[f32], features: usize, query: &[f32]) -> usize {
    let mut best = (f32::INFINITY, 0);
    for (number, row) in rows.chunks_exact(features).enumerate() {
        let cost: f32 = row.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
        if cost < best.0 {
            best = (cost, number);
        }
    }
    best.1
}

/// The same queries in the levels of another database.
fn requantised(queries: &[Vec<u8>], from: &Database, to: &Database) -> Vec<Vec<u8>> {
    let level = |(&level, (old, new)): (&u8, (&[f32; 2], &[f32; 2]))| {
        ((f32::from(level) - old[1]) / old[0] * new[0] + new[1] + 0.5) as u8
    };
    let scales = || from.scales.iter().zip(&to.scales);
    queries.iter().map(|query| query.iter().zip(scales()).map(level).collect()).collect()
}
