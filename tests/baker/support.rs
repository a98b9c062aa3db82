//! A scratch folder to run the command in, and small files to give it.

use std::path::{Path, PathBuf};
use std::process::Command;

use animbake::{Library, Pose, secs};
use animbake_cli::Bake;
use animbake_fixtures::Gltf;
use glam::{Mat4, Quat};
use serde_json::Value;

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `file` as `a.glb`.
    pub fn with(file: &Gltf) -> Self {
        let folder = Self::new();
        folder.write("a.glb", file.glb());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> Library {
        Library::open(self.path(name)).unwrap()
    }

    /// Runs `animbake` here, with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        run_in(self.0.path(), &line.split(' ').collect::<Vec<_>>(), &[])
    }

    /// Builds `a.glb` with `settings` as the rest of its table in a manifest.
    pub fn build(&self, settings: &str) -> Run {
        let asset = "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'\n";
        self.write("animbake.toml", format!("{asset}{settings}"));
        self.run("build")
    }
}

pub fn run_in(folder: &Path, words: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_animbake-under-test"));
    let done = command.current_dir(folder).args(words).envs(variables.iter().copied()).output();
    let (done, text) = (done.unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Run { code: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.err);
        words
            .iter()
            .for_each(|word| assert!(self.err.contains(word), "no {word:?} in {}", self.err));
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

#[track_caller]
pub fn bake(file: &Gltf) -> Library {
    bake_bytes(file.glb())
}

#[track_caller]
pub fn bake_bytes(bytes: impl AsRef<[u8]>) -> Library {
    let folder = Folder::new();
    Library::from_bytes(Bake::new(folder.write("a", bytes)).to_bytes().unwrap()).unwrap()
}

/// `file`, baked with a manifest's `settings`.
#[track_caller]
pub fn edited(file: &Gltf, settings: &str) -> Library {
    let folder = Folder::with(file);
    folder.build(settings).ok();
    folder.open("a.animblob")
}

/// One node, `box`, whose clip `move` has these values of x.
pub fn slider(times: &[f32], xs: &[f32]) -> Gltf {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    file.linear("move", node, "translation", times, &along_x(xs));
    file
}

pub fn along_x(xs: &[f32]) -> Vec<[f32; 3]> {
    xs.iter().map(|&x| [x, 0.0, 0.0]).collect()
}

/// The times of `count` frames, as an exporter rounds them.
pub fn frames(count: usize, fps: u32) -> Vec<f32> {
    (0..count).map(|frame| (frame as f64 / f64::from(fps)) as f32).collect()
}

pub fn about_y(degrees: f32) -> [f32; 4] {
    Quat::from_rotation_y(degrees.to_radians()).to_array()
}

pub fn about_x(degrees: f32) -> [f32; 4] {
    Quat::from_rotation_x(degrees.to_radians()).to_array()
}

#[track_caller]
pub fn pose(library: &Library, clip: &str, seconds: f64) -> Pose {
    let mut pose = Pose::new(&library.rig());
    pose.sample(&library.clip(clip).unwrap(), secs(seconds)).unwrap();
    pose
}

/// The x of the first node, in the clip `move`.
#[track_caller]
pub fn x_at(library: &Library, seconds: f64) -> f32 {
    pose(library, "move", seconds).local(0).translation[0]
}

#[track_caller]
pub fn model(pose: &Pose, node: &str) -> Mat4 {
    Mat4::from_cols_array(&pose.matrices()[pose.rig().node(node).unwrap()].to_cols_array())
}

pub fn clip_names(library: &Library) -> Vec<String> {
    library.clips().map(|clip| clip.name().to_owned()).collect()
}

#[track_caller]
pub fn near(got: &[f32], want: &[f32], within: f32) {
    let close =
        got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() <= within);
    assert!(close, "{got:?} is not within {within} of {want:?}");
}

#[track_caller]
pub fn same_matrix(got: Mat4, want: Mat4, within: f32) {
    near(&got.to_cols_array(), &want.to_cols_array(), within);
}

/// Within the 0.3° that the default tolerance allows a lone node, and of unit length.
#[track_caller]
pub fn same_rotation(got: [f32; 4], want: [f32; 4]) {
    let sign = Quat::from_array(got).dot(Quat::from_array(want)).signum();
    near(&got.map(|c| c * sign), &want, 0.0025);
    near(&[Quat::from_array(got).length()], &[1.0], 1e-5);
}
