//! `animbake preview`.

use std::fmt;
use std::path::{Path, PathBuf};

use animbake::{Clip, Time};
use serde::Serialize;

use super::mesh_source::MeshSource;
use super::{Output, input, tell};
use crate::bake::write_atomically;
use crate::picture::{Format, Preview, Subject, coverage};
use crate::{Error, ErrorKind};

/// Draw a clip, on its mesh or as a stick figure, in a PNG contact sheet or an animated GIF
#[derive(clap::Args)]
pub struct Args {
    /// A blob, or a glTF, FBX or BVH file
    input: PathBuf,
    /// The clip to draw [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Draw a clip of this file to the left of it, such as the source of a retargeted clip
    #[arg(long, value_name = "FILE")]
    beside: Option<PathBuf>,
    /// That clip [default: the one of the same name, or the only one]
    #[arg(long, value_name = "NAME", requires = "beside")]
    beside_clip: Option<String>,
    /// The source whose meshes to draw [default: the input, or the file that it was baked from]
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// Draw stick figures, even where there are meshes
    #[arg(long, conflicts_with = "mesh")]
    skeleton: bool,
    /// Draw the speeds and turns of a blob's motion database, in place of a clip [default: the first]
    #[arg(long, value_name = "STATE", conflicts_with_all = ["clip", "beside", "mesh", "skeleton", "yaw"])]
    coverage: Option<Option<String>>,
    /// The picture, ending in .png or .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Where to look from: 0 is +Z, the front, and 90 is +X [default: a three-quarter view]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = angle)]
    yaw: Option<f32>,
}

fn angle(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|degrees: &f32| degrees.is_finite()).ok_or("expected a number")
}

#[derive(Serialize)]
struct Drawn {
    output: String,
    clip: String,
    frames: usize,
    /// The file whose meshes were drawn.
    mesh: Option<String>,
    notes: Vec<String>,
}

impl fmt::Display for Drawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = crate::table::count(self.frames, "frame");
        let mesh = self.mesh.as_ref().map_or(String::new(), |it| format!(", on the mesh of {it}"));
        writeln!(f, "drew {frames} of {:?} in {}{mesh}", self.clip, self.output)
    }
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let output = args.output.display().to_string();
    let format = match args.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("png") => Format::Png,
        Some("gif") => Format::Gif,
        _ => {
            return Err(Error::new(
                ErrorKind::Usage,
                format_args!("{output} must end in .png or .gif"),
            ));
        }
    };
    if let Some(state) = &args.coverage {
        return coverage(&args, state.as_deref(), format, out);
    }
    let clip = input::choose(&args.input, &input::open(&args.input)?, args.clip.as_deref(), 0)?;
    let beside = args.beside.as_ref().map(|path| {
        let library = input::open(path)?;
        // A clip file's only clip is often named after the file when it is baked.
        let without_file = clip.name().split_once('/').map(|parts| parts.1);
        let mut names = [clip.name()].into_iter().chain(without_file);
        let same_name = names.find(|&name| library.clip(name).is_ok());
        let longest = library.clips().max_by_key(Clip::duration).map_or(0, |it| it.index());
        let is_only = library.clips().filter(|it| it.duration() > Time::ZERO).count() <= 1;
        let name = args.beside_clip.as_deref().or(same_name).or((!is_only).then(|| clip.name()));
        input::choose(path, &library, name, longest).map(|clip| (path, clip))
    });
    let beside = beside.transpose()?;
    let name = clip.name().to_owned();
    let mut notes = Vec::new();
    let mut subject = |path: &Path, clip| match args.skeleton {
        true => (Subject { clip, surface: None }, None),
        false => with_own_mesh(path, clip, &mut notes),
    };
    let (own, mesh) = match &args.mesh {
        Some(path) => (with_mesh(path, clip)?, Some(path.clone())),
        None => subject(&args.input, clip),
    };
    let beside = beside.map(|(path, clip)| subject(path, clip).0);
    notes.iter().for_each(|note| tell(format_args!("note: {note}")));

    let preview = Preview::new(own, beside, format, args.yaw);
    let bytes = preview.encode().map_err(|cause| Error::io("encode", &args.output, cause))?;
    write_atomically(&args.output, &bytes)?;
    let mesh = mesh.map(|path| path.display().to_string());
    out.print(&Drawn { output, clip: name, frames: preview.frame_count(), mesh, notes })
}

fn coverage(
    args: &Args,
    state: Option<&str>,
    format: Format,
    out: &mut Output,
) -> Result<(), Error> {
    let output = args.output.display().to_string();
    if format != Format::Png {
        return Err(Error::new(ErrorKind::Usage, format_args!("{output} must end in .png")));
    }
    let library = input::open(&args.input)?;
    let none =
        || Error::input(&args.input, "it has no motion database; bake a graph that has `match`");
    let database = match state {
        Some(state) => library.motion_database(state)?,
        None => library.motion_databases().next().ok_or_else(none)?,
    };
    let bytes = coverage::draw(&database.to_stored()).0.encode_png();
    write_atomically(
        &args.output,
        &bytes.map_err(|cause| Error::io("encode", &args.output, cause))?,
    )?;
    let (clip, frames) = (database.name().to_owned(), database.frame_count());
    out.print(&Drawn { output, clip, frames, mesh: None, notes: Vec::new() })
}

fn with_mesh(path: &Path, clip: Clip) -> Result<Subject, Error> {
    match MeshSource::at(path).surface(&clip)? {
        None => Err(Error::input(path, "it has no mesh; name the character's own file")),
        surface => Ok(Subject { clip, surface }),
    }
}

/// With the meshes of `input` or of its source, if they can be had, and the file that held them.
fn with_own_mesh(input: &Path, clip: Clip, notes: &mut Vec<String>) -> (Subject, Option<PathBuf>) {
    let sources = MeshSource::of(input);
    let mut faults = Vec::new();
    for source in &sources {
        match source.surface(&clip) {
            Ok(None) => {}
            Ok(surface) => return (Subject { clip, surface }, Some(source.path.clone())),
            Err(fault) => faults.push(format!("a stick figure stands in for the mesh of {fault}")),
        }
    }
    if sources.is_empty() {
        let input = input.display();
        faults.push(format!("{input}: its source was not found, so it is a stick figure"));
    }
    notes.append(&mut faults);
    (Subject { clip, surface: None }, None)
}
