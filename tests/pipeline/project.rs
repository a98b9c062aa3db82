//! A scratch project to run commands in.

use std::path::PathBuf;
use std::process::Command;

use animbake::Library;
use animbake_fixtures::Gltf;
use serde_json::Value;

pub const ANIMBAKE: &str = env!("CARGO_BIN_EXE_animbake-under-test");
pub const ONE_ASSET: &str = "[[asset]]\nsource = \"arm.glb\"\noutput = \"arm.animblob\"\n";
pub const ALL_ART: &str = "[[asset]]\nsource = \"art/*\"\noutput = \"baked/\"\n";

/// A hand 1 m above a shoulder. In `reach`, its x goes from 0 to `peak` at 0.5 s, and back at 1 s.
pub fn arm(peak: f32) -> Gltf {
    let mut file = Gltf::new();
    let shoulder = file.node("shoulder").id();
    let hand = file.node("hand").t([0.0, 1.0, 0.0]).parent(shoulder).id();
    let path = [0.0, peak, 0.0].map(|x| [x, 1.0, 0.0]);
    file.linear("reach", hand, "translation", &[0.0, 0.5, 1.0], &path);
    file
}

pub struct Project(tempfile::TempDir);

pub struct Ran {
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new(manifest: impl AsRef<[u8]>) -> Self {
        let project = Self(tempfile::Builder::new().prefix("project [1] ").tempdir().unwrap());
        project.write("animbake.toml", manifest);
        project
    }

    /// `file` as arm.glb, built with `settings` added to its table.
    pub fn built(file: &Gltf, settings: &str) -> Self {
        let project = Self::new(format!("{ONE_ASSET}{settings}"));
        file.save(project.path("arm.glb"));
        project.run(0, "build");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> Library {
        Library::from_bytes(self.read(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs animbake with arguments split at spaces, and checks its exit code.
    #[track_caller]
    pub fn run(&self, code: i32, arguments: &str) -> Ran {
        let output = self.command(ANIMBAKE).args(arguments.split(' ')).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(output.status.code(), Some(code), "animbake {arguments}\n{out}{err}");
        Ran { out, err }
    }

    #[track_caller]
    pub fn json(&self, code: i32, arguments: &str) -> Value {
        serde_json::from_str(&self.run(code, &format!("{arguments} --json")).out).unwrap()
    }

    /// Builds, and returns the outputs that were baked.
    #[track_caller]
    pub fn rebuilt(&self) -> Vec<String> {
        baked(&self.json(0, "build"))
    }
}

pub fn baked(build: &Value) -> Vec<String> {
    let assets = build["assets"].as_array().unwrap().iter().filter(|a| a["status"] == "baked");
    assets.map(|asset| asset["output"].as_str().unwrap().replace('\\', "/")).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, slack: f64) {
    let number = value.as_f64().unwrap_or(f64::NAN);
    assert!((number - expected).abs() <= slack, "{value} is not {expected} ± {slack}");
}
