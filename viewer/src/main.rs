//! Draws a crowd of one glTF character, animated by animbake, in a window or to a PNG file.

mod camera;
mod crowd;
mod model;
mod palette;
mod picture;
mod render;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crowd::{Clips, Crowd};
use model::Model;

/// Draw a crowd of one glTF character
#[derive(Parser)]
#[command(after_help = window::KEYS)]
struct Args {
    /// A .glb or .gltf file [default: the humanoid fixture, with its blob]
    model: Option<PathBuf>,
    /// The model's blob, reloaded whenever it changes [default: bake the model in memory]
    #[arg(long)]
    blob: Option<PathBuf>,
    /// How many characters to draw
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// Start every character on this clip [default: a mix of all]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Write one frame to this file, and open no window
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Seconds to play before the first frame
    #[arg(long, default_value_t = 0.0, value_name = "SECONDS", value_parser = parse_seconds)]
    time: f64,
    /// The size of the window or the picture
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = parse_size)]
    size: [u32; 2],
}

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(args: Args) -> Result<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures");
    let (path, blob) = match args.model {
        Some(path) => (path, args.blob),
        None => (
            fixtures.join("sources/humanoid.glb"),
            args.blob.or(Some(fixtures.join("baked/humanoid.animblob"))),
        ),
    };
    let clips = match blob {
        Some(blob) => Clips::follow(blob)?,
        None => Clips::bake(&path)?,
    };
    let model =
        Model::open(&path, &clips.library().rig()).with_context(|| path.display().to_string())?;
    let mut crowd = Crowd::new(clips, &model, args.count, args.clip.as_deref())?;
    crowd.step(animbake::secs(args.time));
    match args.png {
        Some(file) => picture::write(&model, &mut crowd, args.size, &file),
        None => window::show(model, crowd, args.size),
    }
}

fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.ok_or("give a number from 0 to 3600")
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("give a width and a height from 1 to 8192, such as 1280x720")
}
