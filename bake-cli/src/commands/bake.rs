//! `animbake bake`.

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Output;
use crate::Error;
use crate::bake::{self, Baked, ClipSettings, Length, Plan, Rate, Settings};

/// Bake glTF files into one blob
#[derive(clap::Args)]
pub struct Args {
    /// .glb or .gltf files. The first gives the rig, and the others add clips by node name
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The blob to write [default: the first input, as .animblob]
    #[arg(short, long, value_name = "BLOB")]
    output: Option<PathBuf>,
    /// Frames a second, or `auto` to pick each clip's own [default: 30]
    #[arg(long, value_name = "N|auto")]
    fps: Option<Rate>,
    /// The most that storage may add at a frame, such as 0.5mm [default: 0.01% of the rig's size]
    #[arg(long, value_name = "LEN")]
    tolerance: Option<Length>,
    /// Fail if a clip is anywhere farther than this from its source curves
    #[arg(long, value_name = "LEN")]
    max_error: Option<Length>,
    /// Also write a Make rule that lists the files read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Allow buffers in this folder, besides the source's own and the working directory
    #[arg(long, value_name = "FOLDER")]
    buffer_root: Vec<PathBuf>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let Args { mut inputs, output, fps, tolerance, max_error, depfile, buffer_root } = args;
    let source = inputs.remove(0);
    let output = output.unwrap_or_else(|| source.with_extension("animblob"));
    let settings = Settings {
        clip_files: inputs,
        buffer_roots: buffer_root,
        all_clips: ClipSettings { fps, tolerance, max_error, ..ClipSettings::default() },
        ..Settings::default()
    };
    let mut files = Vec::new();
    let Baked { bytes, report } = Plan::read(&source, &settings, &mut files)?.bake()?;
    warn(&report.warnings);
    if let Err(over_budget) = report.check_budgets() {
        out.print(&report)?;
        return Err(over_budget);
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

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        // A warning that cannot be shown should not stop the work.
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}
