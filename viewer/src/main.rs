//! Draws a crowd of glTF characters, or the hero example, in a window or to a file.

mod camera;
mod clips;
mod crowd;
mod hero;
mod model;
mod picture;
mod render;
mod stage;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use animbake::Time;
use anyhow::{Context, Result, ensure};
use clap::Parser;

use clips::Clips;
use crowd::Crowd;
use hero::Hero;
use model::Model;
use picture::Studio;
use stage::Stage;

/// The fixtures that `--army` draws, and how many in all.
const ARMY: ([&str; 3], u32) = (["humanoid", "hero", "morph"], 100_000);

/// Draw a crowd of glTF characters
#[derive(Parser)]
#[command(after_help = window::KEYS)]
struct Args {
    /// .glb or .gltf files, in equal shares [default: the humanoid fixture, with its blob]
    models: Vec<PathBuf>,
    /// Each model's blob in turn, reloaded whenever it changes [default: bake the model in memory]
    #[arg(long)]
    blob: Vec<PathBuf>,
    /// How many characters to draw [default: 200]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Draw 100,000 characters of three bundled rigs
    #[arg(long, conflicts_with_all = ["models", "blob"])]
    army: bool,
    /// Start every character on this clip [default: a mix of all]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Play the runtime's `hero` example on uneven ground, in place of a crowd
    #[arg(long, conflicts_with_all = ["models", "blob", "count", "army", "clip"])]
    hero: bool,
    /// Write the hero's whole scene to this file, and open no window
    #[arg(long, value_name = "FILE", requires = "hero", conflicts_with = "png")]
    gif: Option<PathBuf>,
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
    let mut clips = Vec::new();
    let mut models = Vec::new();
    for (path, blob) in args.files()? {
        let own = blob.map_or_else(|| Clips::bake(&path), Clips::follow)?;
        let model = Model::open(&path, &own.library().rig());
        models.push(model.with_context(|| path.display().to_string())?);
        clips.push(own);
    }
    let count = args.count.unwrap_or(if args.army { ARMY.1 } else { 200 });
    let mut stage: Box<dyn Stage> = if args.hero {
        Box::new(Hero::new()?)
    } else {
        Box::new(Crowd::new(clips, &models, count, args.clip.as_deref())?)
    };
    // In slices, since a crowd decides between steps.
    let mut left = animbake::secs(args.time);
    let slice = animbake::secs((args.time / 100.0).max(0.1));
    while left > Time::ZERO {
        stage.step(left.min(slice))?;
        left -= slice;
    }

    if let Some(file) = args.png {
        Studio::new(&models, &*stage, args.size)?.write_png(&mut *stage, &file)
    } else if let Some(file) = args.gif {
        Studio::new(&models, &*stage, args.size)?.write_gif(&mut *stage, Hero::duration(), &file)
    } else {
        window::show(models, stage, args.size)
    }
}

impl Args {
    /// Each model, with its blob if it has one.
    fn files(&self) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
        ensure!(
            self.blob.len() <= self.models.len().max(1),
            "give one --blob at most for each model"
        );
        let mut blobs = self.blob.iter().cloned();
        if !self.models.is_empty() {
            return Ok(self.models.iter().map(|model| (model.clone(), blobs.next())).collect());
        }
        let names: &[&str] = match (self.army, self.hero) {
            (true, _) => &ARMY.0,
            (_, true) => &["hero"],
            _ => &["humanoid"],
        };
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures");
        let fixture = |name| {
            let blob = blobs.next().unwrap_or(fixtures.join(format!("baked/{name}.animblob")));
            (fixtures.join(format!("sources/{name}.glb")), Some(blob))
        };
        Ok(names.iter().map(fixture).collect())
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
