//! Runs the viewer with no window. It needs a GPU, or Mesa's Vulkan drivers.

use std::process::Command;

use image::RgbImage;

/// The picture that the viewer draws from the fixtures folder, or its error.
fn draw(arguments: &str) -> Result<RgbImage, String> {
    let folder = tempfile::tempdir().unwrap();
    let png = folder.path().join("picture.png");
    let output = Command::new(env!("CARGO_BIN_EXE_animbake-viewer"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures"))
        .args(arguments.split(' '))
        .args(if arguments.contains("--hero") || arguments.contains("--count") {
            &[][..]
        } else {
            &["--count", "1"]
        })
        .args(["--size", "150x150", "--png"])
        .arg(&png)
        .output()
        .unwrap();
    match output.status.success() {
        true => Ok(image::open(png).unwrap().into_rgb8()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

/// How many pixels plainly differ.
fn difference(a: &str, b: &str) -> usize {
    let (a, b) = (draw(a).unwrap(), draw(b).unwrap());
    let pairs = a.pixels().zip(b.pixels());
    pairs.filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 30)).count()
}

#[test]
fn a_skinned_loop_moves_and_comes_back_after_its_second() {
    assert!(difference("--clip walk --time 0.2", "--clip walk --time 0.45") > 100);
    assert_eq!(difference("--clip walk --time 0.2", "--clip walk --time 1.2"), 0);
}

#[test]
fn rigid_and_morphed_meshes_move() {
    for model in ["sources/prop.glb", "sources/morph.glb"] {
        assert!(difference(model, &format!("{model} --time 0.4")) > 100, "{model}");
    }
}

#[test]
fn a_blob_of_another_model_is_refused() {
    let error = draw("sources/prop.glb --blob baked/humanoid.animblob").unwrap_err();
    assert!(error.contains("prop.glb") && error.contains("not those of the blob"), "{error}");
}

#[test]
fn the_hero_plays_its_scene_and_starts_again() {
    assert!(difference("--hero --time 1", "--hero --time 9") > 1000);
    assert_eq!(difference("--hero --time 1", "--hero --time 12.5"), 0);
}

#[test]
fn each_rig_of_a_crowd_is_drawn_with_its_own_model() {
    let army = "--army --count 6 --time 0.3";
    let named = |last| {
        format!(
            "sources/humanoid.glb sources/hero.glb sources/{last}.glb --count 6 --time 0.3 \
        --blob baked/humanoid.animblob --blob baked/hero.animblob --blob baked/{last}.animblob"
        )
    };
    assert_eq!(difference(army, &named("morph")), 0);
    assert!(difference(army, &named("prop")) > 100);
}
