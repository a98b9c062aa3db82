//! `animbake build --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::project::{ALL_ART, ANIMBAKE, Project, arm, assert_has};

struct Watcher(Child, mpsc::Receiver<String>);

impl Watcher {
    fn start(project: &Project) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = project.command(ANIMBAKE);
        command.args(["build", "--watch"]).stdin(Stdio::null());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (send, lines) = mpsc::channel();
        let mut printed = BufReader::new(reader).lines().map_while(Result::ok);
        std::thread::spawn(move || printed.try_for_each(|line| send.send(line)));
        Self(child, lines)
    }

    /// Reads on to the end of the next build that prints `wanted`.
    #[track_caller]
    fn expect(&self, wanted: &str) {
        let mut printed = String::new();
        while let Ok(line) = self.1.recv_timeout(Duration::from_secs(60)) {
            printed += &(line.replace('\\', "/") + "\n");
            if line.starts_with("watching") && printed.contains(wanted) {
                return;
            }
        }
        assert_has(&printed, &[wanted, "the end of that build"]);
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_watch_follows_changes_and_outlives_bad_saves() {
    let project = Project::new(ALL_ART);
    arm(0.5).save_with_bin(project.path("art/a.gltf"));
    let watcher = Watcher::start(&project);
    watcher.expect("baked baked/a.animblob");
    let first = project.read("baked/a.animblob");

    project.write("art/a.bin", [0; 3]);
    watcher.expect("error: art/a.");
    assert_eq!(project.read("baked/a.animblob"), first);
    project.write("art/a.bin", arm(0.75).bin);
    watcher.expect("baked baked/a.animblob");
    assert_ne!(project.read("baked/a.animblob"), first);

    arm(0.5).save(project.path("art/b.glb"));
    watcher.expect("baked baked/b.animblob");
    project.write("animbake.toml", "[[asset]\n");
    watcher.expect("error: animbake.toml:1:");
    project.write("animbake.toml", format!("{ALL_ART}fps = 60"));
    watcher.expect("2 baked");
    project.run(0, "check");
}

#[test]
fn a_watch_on_a_missing_manifest_stops_at_once() {
    assert_has(&Project::new("").run(4, "build typo.toml --watch").err, &["typo.toml"]);
}
