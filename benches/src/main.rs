//! Every benchmark. Each suite prints Markdown tables, and checks that what it compares agrees.

mod bake_scaling;
#[path = "../../tests/support/blobs.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod blobs;
mod characters;
mod costs;
mod fbx;
mod game;
#[cfg(feature = "gpu")]
mod gpu;
mod graphs;
mod hero;
mod matching;
mod memory;
mod motions;
mod noop_build;
mod peers;
mod recorder;
mod scenes;
mod soak;
mod table;
mod timing;
mod workload;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{ArgAction, Parser, ValueEnum};

const PROP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/sources/prop.glb");
const HUMANOID: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/sources/humanoid.glb");
const HERO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/sources/hero.glb");
/// With this set, the program is the `animbake` command, for the suites that time a whole process.
const AS_COMMAND: &str = "ANIMBAKE_BENCH_AS_COMMAND";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Suite {
    /// A game's mixed world, warm and cold
    Game,
    /// Layers, IK, edits, transitions and spring bones, each beside a simpler character
    Characters,
    /// Mixed crowds, machines, snapshots, and each size beside the memory floor
    Scenes,
    /// A baked graph beside the same machine from the builder, and its bake at ten times the states
    Graphs,
    /// A lone hero that is recorded, beside one that is not
    Recorder,
    /// Motion matching: its search beside a plain scan, and a matched crowd beside a plain one
    Matching,
    /// Characters on the GPU: the CPU's time, main memory, and the GPU's time beside a plain copy
    #[cfg(feature = "gpu")]
    Gpu,
    /// Timed tweens and springs, beside plain tweens
    Motions,
    /// Operations that could be quadratic, at one size and at ten times it
    Costs,
    /// Tweens and sequences beside bevy_tweening, and unbound ones beside a bare loop
    Tweens,
    /// Props, crowds, blends and seeks beside bevy_animation
    Clips,
    /// A bake's time and memory, at ten times the frames, the nodes and the clips, from FBX, and with retargeting
    Bake,
    /// A full build beside one that has nothing to do
    Build,
    /// A million steps of coming and going, which fails if memory grows
    Soak,
}

/// Times animbake beside its peers and beside itself.
///
/// A time is the least of all rounds, then the median in brackets.
#[derive(Parser)]
struct Args {
    /// The suites to run; all of them by default
    suites: Vec<Suite>,
    /// A character of the game's world; may be given several times
    #[arg(long, value_name = "FILE", default_values = [HUMANOID, HERO])]
    game: Vec<PathBuf>,
    /// A source file, the clip to play, and one to blend with it; may be given several times
    #[arg(long, num_args = 3, value_names = ["FILE", "CLIP", "OTHER"], default_values = [HUMANOID, "walk", "run"])]
    character: Vec<String>,
    /// The first character's clip for the upper body; its last clip by default
    #[arg(long, value_name = "CLIP")]
    upper_body: Option<String>,
    /// A character to retarget the others' clips on to; may be given several times
    #[arg(long, value_name = "FILE", default_value = HUMANOID)]
    onto: Vec<PathBuf>,
    /// A source file, and a clip that moves one node
    #[arg(long, num_args = 2, value_names = ["FILE", "CLIP"], default_values = [PROP, "spin"], action = ArgAction::Set)]
    prop: Vec<String>,
    /// A character, and a folder of BVH takes to match its motion from; the fixtures' by default
    #[arg(long, num_args = 2, value_names = ["FILE", "FOLDER"], action = ArgAction::Set)]
    takes: Vec<PathBuf>,
    /// The sizes of the crowds
    #[arg(long, value_delimiter = ',', value_parser = count(100_000), default_value = "1000,10000")]
    characters: Vec<usize>,
    /// The numbers of props
    #[arg(long, value_delimiter = ',', value_parser = count(10_000_000), default_value = "100000,1000000")]
    props: Vec<usize>,
    /// The number of threads
    #[arg(long, value_parser = count(1024), default_value = "1")]
    threads: usize,
    /// Runs this suite here, and not in a process of its own
    #[arg(long, hide = true)]
    only: Option<Suite>,
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn main() -> Result<ExitCode> {
    if std::env::var_os(AS_COMMAND).is_some() {
        return Ok(bake_scaling::run_command());
    }
    let args = Args::parse();
    ensure!(!cfg!(debug_assertions), "an unoptimised build measures nothing; add --release");
    if let Some(suite) = args.only {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads).build()?;
        return pool.install(|| run(suite, &args)).map(|()| ExitCode::SUCCESS);
    }
    // Each gets a fresh heap, and Bevy's number of threads can be set only once in a process.
    for suite in Suite::value_variants()
        .iter()
        .filter(|suite| args.suites.is_empty() || args.suites.contains(suite))
    {
        println!("\n## {suite:?}\n");
        let mut process = Command::new(std::env::current_exe()?);
        process.arg(format!("--only={suite:?}").to_lowercase()).args(std::env::args_os().skip(1));
        ensure!(process.status()?.success(), "the suite {suite:?} failed");
    }
    Ok(ExitCode::SUCCESS)
}

fn run(suite: Suite, args: &Args) -> Result<()> {
    match suite {
        Suite::Game => game::run(args),
        Suite::Characters => characters::run(args),
        Suite::Scenes => scenes::run(args),
        Suite::Graphs => graphs::run(),
        Suite::Recorder => recorder::run(args),
        Suite::Matching => matching::run(args),
        #[cfg(feature = "gpu")]
        Suite::Gpu => gpu::run(args),
        Suite::Motions => motions::run(),
        Suite::Costs => costs::run(),
        Suite::Tweens => peers::run_tweens(),
        Suite::Clips => peers::run_clips(args),
        Suite::Bake => bake_scaling::run(args),
        Suite::Build => noop_build::run(),
        Suite::Soak => soak::run(),
    }
}

impl Args {
    /// Each character's file and its two clips.
    fn characters(&self) -> impl Iterator<Item = (PathBuf, [&str; 2])> {
        self.character
            .as_chunks()
            .0
            .iter()
            .map(|[file, clip, other]| (file.into(), [&**clip, other]))
    }
}
