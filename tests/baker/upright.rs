//! A humanoid's own shape tells its unit and its upright.

use std::f32::consts::FRAC_PI_2;

use glam::Quat;

use crate::figure::{Key, Style};
use crate::support::*;

fn head(style: &Style, keys: &[Key], settings: &str) -> [f32; 3] {
    let mut file = style.file(keys);
    file.json["skins"] = serde_json::json!([]);
    let library = edited(&file, settings);
    model(&pose(&library, "move", 0.0), "Head").w_axis.truncate().into()
}

#[test]
fn a_figure_in_centimetres_or_on_its_back_is_put_right_with_a_note() {
    for unit in [1.0, 100.0, 1000.0] {
        for facing in [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)] {
            let style = Style { unit, facing, ..Style::plain() };
            near(&head(&style, &[Key::t_pose()], ""), &[0.0, 1.6, 0.0], 1e-3);
            let report = Folder::with(&style.file(&[])).run("bake a.glb --json").ok().json();
            let changes = usize::from(unit != 1.0) + usize::from(facing != Quat::IDENTITY);
            assert_eq!(report["notes"].as_array().unwrap().len(), changes);
        }
    }
}

#[test]
fn a_given_scale_or_axis_holds_and_a_giant_stays_one() {
    let style = Style { unit: 100.0, facing: Quat::from_rotation_x(FRAC_PI_2), ..Style::plain() };
    near(&head(&style, &[Key::t_pose()], "scale = 1\nup = 'y'"), &[0.0, 0.0, 160.0], 0.1);
    let giant = Style { unit: 15.0, ..Style::plain() };
    near(&head(&giant, &[Key::t_pose()], ""), &[0.0, 24.0, 0.0], 0.01);
}

#[test]
fn a_skinned_figure_keeps_the_size_of_its_mesh() {
    let library = bake(&Style { unit: 100.0, ..Style::plain() }.file(&[Key::t_pose()]));
    near(&[model(&pose(&library, "move", 0.0), "Head").w_axis.y], &[160.0], 0.1);
}

#[test]
fn a_figure_whose_clips_stand_it_up_is_not_turned_again() {
    let style = Style { facing: Quat::from_rotation_x(FRAC_PI_2), ..Style::plain() };
    let mut standing = Key::t_pose();
    standing.turns[0] = Quat::from_rotation_x(-FRAC_PI_2);
    near(&head(&style, &[standing], ""), &[0.0, 0.6, 1.0], 1e-3);
}
