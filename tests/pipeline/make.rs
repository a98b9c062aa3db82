//! Depfiles under a real build system. This needs GNU Make, as a C toolchain does.
#![cfg(unix)]

use std::time::{Duration, SystemTime};

use crate::project::{ANIMBAKE, ONE_ASSET, Project, arm};

const MAKEFILE: &str = "\
all: out/big\\ fox.animblob out/hen.animblob
out/%.animblob:
\t@echo \"$*\"
\t@\"$(ANIMBAKE)\" bake \"my art/$*.gltf\" -o \"$@\" --depfile \"out/$*.d\" >/dev/null
-include out/big\\ fox.d out/hen.d
";

/// What its rules print.
fn make(project: &Project) -> String {
    let output = project.command("make").arg("-s").env("ANIMBAKE", ANIMBAKE).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Setting times spares a wait for the file system's clock to tick.
fn age(project: &Project, name: &str, seconds: u64) {
    let file = std::fs::File::open(project.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

#[test]
fn make_bakes_one_asset_again_when_its_setting_changes_in_the_manifest() {
    let other = "[[asset]]\nsource = 'arm.glb'\noutput = 'other.animblob'\n";
    let project = Project::new(format!("{other}{ONE_ASSET}"));
    let rules = "all: arm.animblob\n%.animblob:\n\techo $@\n\
                 \t\"$(ANIMBAKE)\" build --only $@ --depfile $@.d >/dev/null\n-include $(wildcard *.d)\n";
    project.write("Makefile", rules);
    arm(0.5).save(project.path("arm.glb"));
    age(&project, "arm.glb", 200);
    age(&project, "animbake.toml", 200);
    assert_eq!([make(&project), make(&project)], ["arm.animblob\n", ""]);

    // The second edit changes no byte of the blob, which must still end up newer than the manifest.
    for setting in ["fps = 60", "fps = 60 # smoother"] {
        project.write("animbake.toml", format!("{other}{ONE_ASSET}{setting}"));
        age(&project, "animbake.toml", 50);
        age(&project, "arm.animblob", 100);
        assert_eq!([make(&project), make(&project)], ["arm.animblob\n", ""]);
        assert_eq!(project.open("arm.animblob").clip("reach").unwrap().fps(), 60.0);
    }
    assert!(!project.path("other.animblob").exists());
}

#[test]
fn make_rebuilds_exactly_the_asset_whose_buffer_changed() {
    let project = Project::new("");
    project.write("Makefile", MAKEFILE);
    let make = || make(&project);
    let age = |name: &str, seconds| age(&project, name, seconds);
    for name in ["big fox", "hen"] {
        arm(0.5).save_with_bin(project.path(&format!("my art/{name}.gltf")));
        age(&format!("my art/{name}.gltf"), 200);
        age(&format!("my art/{name}.bin"), 200);
    }
    assert_eq!(make(), "big fox\nhen\n");
    assert_eq!(make(), "");

    age("out/big fox.animblob", 100);
    age("out/hen.animblob", 100);
    project.write("my art/big fox.bin", arm(0.75).bin);
    assert_eq!(make(), "big fox\n");
    assert_ne!(project.read("out/big fox.animblob"), project.read("out/hen.animblob"));
    assert_eq!(make(), "");
}

#[test]
fn make_takes_no_sign_in_a_path_for_a_wildcard_or_a_pattern() {
    for name in ["a[1]", "a*", "a?", "a%", "bob's & ^"] {
        let project = Project::new("");
        let rules = "out:\n\t@echo baked\n\t@\"$(ANIMBAKE)\" bake \"$$(cat name)\" -o out --depfile out.d \
                     >/dev/null\n-include out.d\n";
        let source = format!("{name}.glb");
        project.write("Makefile", rules);
        project.write("name", &source);
        for file in [&source, "a1.glb"] {
            project.write(file, arm(0.5).glb());
            age(&project, file, 200);
        }
        assert_eq!(make(&project), "baked\n");
        for (changed, printed) in [("a1.glb", ""), (&source, "baked\n")] {
            age(&project, "out", 100);
            age(&project, changed, 50);
            assert_eq!(make(&project), printed, "{changed} for {name}");
        }
    }
}

#[test]
fn outside_make_a_path_that_ninja_or_make_would_misread_is_refused() {
    let project = Project::new("");
    project.write("a1.glb", arm(0.5).glb());
    for (name, code) in [("a'", 3), ("a&", 3), ("a\"", 3), ("a^", 3), ("a[1]", 3), ("a[2]", 0)] {
        let source = format!("{name}.glb");
        project.write(&source, arm(0.5).glb());
        let mut command = project.command(ANIMBAKE);
        command.env_remove("MAKELEVEL").args(["bake", &source, "-o", "out", "--depfile", "out.d"]);
        assert_eq!(command.output().unwrap().status.code(), Some(code), "{name}");
    }
    assert!(project.read("out.d").starts_with(b"out: a[2].glb\n"));
}

#[test]
fn make_bakes_again_when_a_buffer_is_renamed() {
    let project = Project::new("");
    let rules = "baked/%.animblob: art/%.gltf\n\t\"$(ANIMBAKE)\" bake $< -o $@ --depfile $@.d\n\
                 -include $(wildcard baked/*.d)\n";
    project.write("Makefile", rules);
    let baked = [("a.bin", 0.5), ("b.bin", 0.75)].map(|(buffer, peak)| {
        project.write("art/arm.gltf", arm(peak).gltf(buffer));
        project.write(&format!("art/{buffer}"), arm(peak).bin);
        let made =
            project.command("make").arg("baked/arm.animblob").env("ANIMBAKE", ANIMBAKE).output();
        assert!(made.as_ref().unwrap().status.success(), "{made:?}");
        std::fs::remove_file(project.path(&format!("art/{buffer}"))).unwrap();
        project.read("baked/arm.animblob")
    });
    assert_ne!(baked[0], baked[1]);
}
