//! `animbake bake`.

use std::fmt;
use std::path::PathBuf;

use super::{Output, warn};
use crate::Error;
use crate::bake::settings::Axis;
use crate::bake::{self, Baked, ClipSettings, Factor, Length, Plan, Rate, Settings};

/// Bake glTF, FBX and BVH files into one blob
#[derive(clap::Args)]
pub struct Args {
    /// The first gives the rig, and the others add clips, which are retargeted if they must be
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The blob to write [default: the first input, as .animblob]
    #[arg(short, long, value_name = "BLOB")]
    output: Option<PathBuf>,
    /// Retarget the other files without asking whose skeleton they have
    #[arg(long)]
    retarget: bool,
    /// Bind the other files by node name, even those of another skeleton
    #[arg(long, conflicts_with_all = ["retarget", "bone_map"])]
    no_retarget: bool,
    /// A TOML file that says which node plays which part of the body
    #[arg(long, value_name = "FILE")]
    bone_map: Option<PathBuf>,
    /// Check a graph file, and store it in the blob
    #[arg(long, value_name = "FILE")]
    graph: Vec<PathBuf>,
    /// Multiply the rig's lengths, as 0.01 does for a source in centimetres
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    scale: Option<Factor>,
    /// The axis that is up in the source [default: y, or what a humanoid's shape tells]
    #[arg(long, value_name = "x|y|z")]
    up: Option<Axis>,
    /// Force so many frames a second, such as 60 or 29.97, or with `auto` the rate of each clip's keys
    /// [default: 30, or else the rate that holds the clip within 0.1%]
    #[arg(long, value_name = "N|auto")]
    fps: Option<Rate>,
    /// The most that storage may add at a frame, such as 0.5mm [default: 0.01% of the rig's size]
    #[arg(long, value_name = "LEN")]
    tolerance: Option<Length>,
    /// Fail if a clip is anywhere farther than this from its source curves
    #[arg(long, value_name = "LEN")]
    max_error: Option<Length>,
    /// Fail, and write nothing, if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Also write a Make rule that lists the files read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Allow buffers in this folder, besides the source's own and the working directory
    #[arg(long, value_name = "FOLDER")]
    buffer_root: Vec<PathBuf>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let Args { mut inputs, output, fps, tolerance, max_error, depfile, .. } = args;
    let source = inputs.remove(0);
    let output = output.unwrap_or_else(|| source.with_extension("animblob"));
    let settings = Settings {
        clip_files: inputs,
        retarget: (args.retarget || args.no_retarget).then_some(args.retarget),
        bone_map: args.bone_map,
        graphs: args.graph,
        scale: args.scale,
        up: args.up,
        buffer_roots: args.buffer_root,
        all_clips: ClipSettings { fps, tolerance, max_error, ..ClipSettings::default() },
        ..Settings::default()
    };
    let mut files = Vec::new();
    let Baked { bytes, report } = Plan::read(&source, &settings, &mut files)?.bake()?;
    warn(&report.warnings);
    let denied = if args.deny_warnings { report.warnings.len() } else { 0 };
    if let Err(failure) = report.check_budgets().and(Error::deny_warnings(denied)) {
        out.print(&report)?;
        return Err(failure);
    }
    bake::check_not_an_input(&output, &files)?;
    // The blob goes last, so that a build system never finds it newer than a stale rule.
    if let Some(depfile) = depfile {
        bake::check_not_an_input(&depfile, &files)?;
        bake::write_atomically(&depfile, bake::depfile(&output, &files)?.as_bytes())?;
    }
    bake::write_atomically(&output, &bytes)?;
    out.print(&Written { report, output: output.display().to_string() })
}

#[derive(serde::Serialize)]
struct Written {
    #[serde(flatten)]
    report: bake::Report,
    output: String,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}wrote {}", self.report, self.output)
    }
}
