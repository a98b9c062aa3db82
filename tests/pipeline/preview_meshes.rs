//! `animbake preview` of meshes, judged by the tints in its pictures.

use animbake_fixtures::{Gltf, humanoid};
use serde_json::json;

use crate::project::{Project, assert_has};

/// The first cell of a contact sheet, or of its half.
struct Cell(Vec<([usize; 2], [u8; 3])>);

impl Cell {
    /// The part of the sheet's top row that is `place` sixths from its left.
    fn of(project: &Project, place: usize) -> Self {
        let sheet = tiny_skia::Pixmap::decode_png(&project.read("a.png")).unwrap();
        let width = sheet.width() as usize;
        let pixels = sheet.data().chunks(4).enumerate();
        let pixels = pixels.map(|(at, it)| ([at % width, at / width], [it[0], it[1], it[2]]));
        Self(
            pixels
                .filter(|&([x, y], _)| 6 * x / width == place && (28..400).contains(&y))
                .collect(),
        )
    }

    /// The columns of the pixels that are orange, or else blue.
    fn columns(&self, orange: bool) -> Vec<usize> {
        let has_hue = |[red, _, blue]: [u8; 3]| match orange {
            true => red.saturating_sub(blue) > 30,
            false => blue.saturating_sub(red) > 40,
        };
        self.0.iter().filter(|pixel| has_hue(pixel.1)).map(|pixel| pixel.0[0]).collect()
    }

    fn shows_left_on_the_right(&self) -> bool {
        let mean = |columns: Vec<usize>| columns.iter().sum::<usize>() / columns.len();
        mean(self.columns(true)) > mean(self.columns(false))
    }
}

#[test]
fn a_skin_fills_the_limbs_of_its_stick_figure_and_tells_left_from_right() {
    let project = Project::built(&humanoid(), "");
    project.run(0, "preview arm.glb --clip walk --yaw 0 --skeleton -o a.png");
    let bones = Cell::of(&project, 0).columns(true).len();
    project.run(0, "preview arm.glb --clip walk --yaw 0 -o a.png");
    let skin = Cell::of(&project, 0);
    assert!(skin.columns(true).len() > 2 * bones);
    assert!(skin.shows_left_on_the_right());
}

#[test]
fn a_blobs_source_is_found_by_its_manifest_its_name_or_an_option() {
    let manifest = "[[asset]]\nsource = 'art/hero.glb'\noutput = 'out/x.animblob'\n\
                    rename-nodes = { hips = 'pelvis' }";
    let project = Project::new(manifest);
    project.write("art/hero.glb", humanoid().glb());
    project.run(0, "build");
    let mesh = |line: &str| project.json(0, &format!("preview {line} -o a.png"))["mesh"].clone();
    assert_eq!(mesh("out/x.animblob"), "art/hero.glb");
    let by_manifest = project.read("a.png");

    for name in ["art/hero.animblob", "lone.animblob"] {
        project.write(name, project.read("out/x.animblob"));
    }
    for line in ["art/hero.animblob", "lone.animblob --mesh art/hero.glb"] {
        assert_eq!(mesh(line), "art/hero.glb");
        assert_eq!(project.read("a.png"), by_manifest);
    }
    assert_has(&project.run(0, "preview lone.animblob -o a.png").err, &["stick figure"]);
    project.write("other.glb", squares(0.0).glb());
    assert_has(&project.run(3, "preview lone.animblob --mesh other.glb -o a.png").err, &["nodes"]);
}

#[test]
fn a_mesh_that_cannot_be_decoded_gives_the_stick_figure_and_says_why() {
    let mut file = humanoid();
    file.json["meshes"][0]["primitives"][0]["extensions"] =
        json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": {} } });
    let project = Project::built(&file, "");
    assert_has(&project.run(0, "preview arm.glb -o a.png").err, &["stick figure", "Draco"]);
    project.run(0, "preview arm.glb --skeleton -o b.png");
    assert_eq!(project.read("a.png"), project.read("b.png"));
}

/// An upright square that faces +Z, and a smaller one that is tilted, `z` in front of it.
fn squares(z: f32) -> Gltf {
    let mut file = Gltf::new();
    let strip = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let primitive = json!({ "mode": 5, "attributes": { "POSITION": file.floats("VEC3", &strip) } });
    let mesh = file.push("meshes", json!({ "primitives": [primitive] }));
    let large = file.node("large").set("mesh", mesh).id();
    let tilt = [0.0, 0.5, 0.0, 0.75f32.sqrt()];
    file.node("small").set("mesh", mesh).t([0.0, 0.0, z]).r(tilt).s([0.3; 3]).parent(large);
    file.linear("rise", large, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.01, 0.0]]);
    file
}

#[test]
fn a_nearer_rigid_mesh_hides_a_farther_one_whatever_their_order() {
    let greys = |z: f32| {
        let project = Project::built(&squares(z), "");
        project.run(0, "preview arm.glb --yaw 0 -o a.png");
        let mut counts = std::collections::BTreeMap::new();
        for (_, colour) in Cell::of(&project, 0).0.into_iter().filter(|pixel| pixel.1[0] > 70) {
            *counts.entry(colour).or_insert(0) += 1;
        }
        counts.values().filter(|&&count| count > 1000).count()
    };
    assert_eq!([greys(0.5), greys(-0.5)], [2, 1]);
}

#[test]
fn a_figure_beside_faces_as_the_other_does_however_its_file_turns_it() {
    let mut turned = humanoid();
    let count = turned.json["nodes"].as_array().unwrap().len();
    let children = turned.json["nodes"].as_array().unwrap().iter();
    let children: Vec<u64> = children
        .flat_map(|node| node["children"].as_array().cloned().unwrap_or_default())
        .flat_map(|child| child.as_u64())
        .collect();
    let roots = Vec::from_iter((0..count as u64).filter(|node| !children.contains(node)));
    turned.node("stage").r([0.0, 1.0, 0.0, 0.0]).set("children", roots);
    let project = Project::built(&humanoid(), "");
    project.write("turned.glb", turned.glb());
    for style in ["", " --skeleton"] {
        let line = "preview arm.animblob --clip walk --beside turned.glb --yaw 0 -o a.png";
        project.run(0, &format!("{line}{style}"));
        assert!((0..2).all(|place| Cell::of(&project, place).shows_left_on_the_right()));
    }
}
