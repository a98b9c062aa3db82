//! Times animbake beside its Rust peers, checks that they agree, and prints a Markdown table.

#[cfg(feature = "bevy-animation")]
mod bevy_clips;
#[cfg(feature = "bevy-animation")]
mod bevy_scene;
#[cfg(feature = "bevy-animation")]
mod clips;
mod table;
#[cfg(feature = "bevy-tweening")]
mod tweens;
mod unbound;

use std::process::Command;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{ArgAction, Parser};

const PROP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/sources/prop.glb");
const HUMANOID: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/sources/humanoid.glb");
const WORKLOADS: [&str; 6] = ["tweens", "unbound", "props", "crowd", "blend", "seek"];

/// Times animbake beside bevy_tweening, keyframe and bevy_animation.
///
/// Times are for one tween, entity or joint: the least of all rounds, then the median in brackets.
/// A ratio above 1 is in animbake's favour.
#[derive(Parser)]
struct Args {
    /// The workloads to run
    #[arg(value_parser = WORKLOADS, default_values = WORKLOADS)]
    workloads: Vec<String>,
    /// A glTF file, the clip to play, and one to blend with it; may be given several times
    #[arg(long, num_args = 3, value_names = ["FILE", "CLIP", "OTHER"], default_values = [HUMANOID, "walk", "run"])]
    character: Vec<String>,
    /// A glTF file, and a clip that moves one node
    #[arg(long, num_args = 2, value_names = ["FILE", "CLIP"], default_values = [PROP, "spin"], action = ArgAction::Set)]
    prop: Vec<String>,
    /// The sizes of the crowds
    #[arg(long, value_delimiter = ',', value_parser = count(100_000), default_value = "1000,10000")]
    characters: Vec<usize>,
    /// The numbers of props
    #[arg(long, value_delimiter = ',', value_parser = count(10_000_000), default_value = "100000,1000000")]
    props: Vec<usize>,
    /// The numbers of threads
    #[arg(long, value_delimiter = ',', value_parser = count(1024), default_value = "1,2")]
    threads: Vec<usize>,
    /// Prints the rows for this number of threads alone
    #[arg(long, hide = true)]
    rows_for: Option<usize>,
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(!cfg!(debug_assertions), "an unoptimised build measures nothing; add --release");
    if let Some(threads) = args.rows_for {
        return animbake_peers::on_threads(threads, || print_rows(&args))?;
    }
    table::print_header();
    // Bevy's number of threads can be set only once in a process.
    for threads in &args.threads {
        let mut rows = Command::new(std::env::current_exe()?);
        rows.arg(format!("--rows-for={threads}")).args(std::env::args_os().skip(1));
        ensure!(rows.status()?.success(), "the run on {threads} threads failed");
    }
    Ok(())
}

fn print_rows(args: &Args) -> Result<()> {
    let wanted = |name: &str| args.workloads.iter().any(|workload| workload == name);
    #[cfg(feature = "bevy-tweening")]
    if wanted("tweens") {
        tweens::run()?;
    }
    if wanted("unbound") {
        unbound::run()?;
    }
    #[cfg(feature = "bevy-animation")]
    {
        if wanted("props") {
            clips::props(args.prop[0].as_ref(), &args.prop[1], &args.props)?;
        }
        for [file, clip, other] in args.character.as_chunks().0 {
            clips::characters(file.as_ref(), [clip, other], &args.characters, wanted)?;
        }
    }
    Ok(())
}
