//! Baking from Rust, such as in a build script.

use std::path::{Path, PathBuf};

use crate::bake::{self, Plan, Rate, Settings};
use crate::{Error, ErrorKind};

/// One bake, with the options of `animbake bake`.
///
/// ```no_run
/// // build.rs
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let blob = std::path::Path::new(&std::env::var("OUT_DIR")?).join("hero.animblob");
/// let bake = animbake_cli::Bake::new("art/hero.glb").clip_file("art/walk.glb");
/// for input in bake.max_error("2mm").write(blob)?.inputs() {
///     println!("cargo::rerun-if-changed={}", input.display());
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is baked until `write` or `to_bytes`"]
pub struct Bake {
    source: PathBuf,
    settings: Settings,
    /// The first option that made no sense.
    mistake: Option<Error>,
}

/// What a bake read and met.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Bake {
    /// Bakes the rig and the clips of a glTF, FBX or BVH file.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), settings: Settings::default(), mistake: None }
    }

    /// Adds the clips of another file: bound by node name if it has the same skeleton, and else
    /// retargeted.
    pub fn clip_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.settings.clip_files.push(file.into());
        self
    }

    /// Retargets the clip files without asking whose skeleton they have.
    pub fn retarget(mut self) -> Self {
        self.settings.retarget = Some(true);
        self
    }

    /// Binds every clip file by node name, even one of another skeleton.
    pub fn no_retarget(mut self) -> Self {
        self.settings.retarget = Some(false);
        self
    }

    /// Retargets, with a file that says which node plays which part of the body.
    pub fn bone_map(mut self, file: impl Into<PathBuf>) -> Self {
        self.settings.bone_map = Some(file.into());
        self.retarget()
    }

    /// Checks a graph file and stores it in the blob, under the file's name up to the first dot.
    pub fn graph(mut self, file: impl Into<PathBuf>) -> Self {
        self.settings.graphs.push(file.into());
        self
    }

    /// Multiplies the source's lengths, as 0.01 does for one in centimetres.
    pub fn scale(mut self, factor: f64) -> Self {
        self.settings.scale = self.parse(&factor.to_string());
        self
    }

    /// Turns the source so that its axis `"x"`, `"y"` or `"z"` is up.
    pub fn up(mut self, axis: &str) -> Self {
        self.settings.up = self.parse(axis);
        self
    }

    /// Bakes at so many frames a second, from 1 to 1,000. By default, a clip gets 30 if that holds it
    /// within 0.1% of the rig's size, and else a rate that does.
    pub fn fps(mut self, fps: u32) -> Self {
        self.settings.all_clips.fps = self.parse(&fps.to_string());
        self
    }

    /// As [`fps`](Self::fps), for a rate that need not be whole, such as 29.97.
    pub fn fractional_fps(mut self, fps: f64) -> Self {
        self.settings.all_clips.fps = self.parse(&fps.to_string());
        self
    }

    /// Picks each clip's rate from its keys, or a higher one where its budget needs that.
    pub fn auto_fps(mut self) -> Self {
        self.settings.all_clips.fps = Some(Rate::Auto);
        self
    }

    /// Bounds what storage adds at the baked frames: `"0.5mm"`, or `"0.01%"` of the rig's size.
    pub fn tolerance(mut self, length: &str) -> Self {
        self.settings.all_clips.tolerance = self.parse(length);
        self
    }

    /// Fails the bake if a clip is anywhere farther than `length` from its source curves.
    pub fn max_error(mut self, length: &str) -> Self {
        self.settings.all_clips.max_error = self.parse(length);
        self
    }

    /// Allows buffers in `folder`, besides those in the source's own and the working directory.
    pub fn buffer_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.buffer_roots.push(folder.into());
        self
    }

    /// Bakes to a file. If that fails, an existing file stays as it was.
    pub fn write(&self, output: impl AsRef<Path>) -> Result<Outcome, Error> {
        let (bytes, outcome) = self.run()?;
        bake::check_not_an_input(output.as_ref(), &outcome.inputs)?;
        bake::write_atomically(output.as_ref(), &bytes)?;
        Ok(outcome)
    }

    /// Bakes in memory, for `animbake::Library::from_bytes`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.run()?.0)
    }

    fn run(&self) -> Result<(Vec<u8>, Outcome), Error> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        let mut inputs = Vec::new();
        let baked = Plan::read(&self.source, &self.settings, &mut inputs)?.bake()?;
        baked.report.check_budgets()?;
        Ok((
            baked.bytes,
            Outcome { inputs, warnings: baked.report.warnings, notes: baked.report.notes },
        ))
    }

    fn parse<T: std::str::FromStr<Err = String>>(&mut self, text: &str) -> Option<T> {
        let note = |why| _ = self.mistake.get_or_insert(Error::new(ErrorKind::Usage, why));
        text.parse().map_err(note).ok()
    }
}

impl Outcome {
    /// Every file that the blob depends on: the sources, their buffers, a bone map and graphs.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// What was odd but not fatal, such as nodes that matched none of the rig's.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What the bake mended or decided by itself, such as that a file had to be retargeted.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
