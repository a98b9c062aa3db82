//! Named tracks drive materials, lights and cameras. Bevy's loader says what each value should become.

use bevy::prelude::*;
use bevy_animbake::prelude::*;
use bevy_animbake::tweening::*;

use crate::materials::{count, material};
use crate::motions::play;
use crate::support::*;

/// Each `{N}` is the value of `POINTERS[N]`.
const LAMP: &str = r#"{
  "asset": { "version": "2.0" },
  "scenes": [{ "nodes": [0, 1, 2, 3, 4, 5, 6, 7, 8] }],
  "nodes": [
    { "name": "shade", "mesh": 0 },
    { "name": "mirrored", "mesh": 0, "scale": [-1, 1, 1] },
    { "name": "twin", "mesh": 0 },
    { "name": "foot", "mesh": 1 },
    LIGHTS_AND_CAMERAS
  ],
  "meshes": [
    { "primitives": [{ "attributes": { "POSITION": 0 }, "material": 1 }] },
    { "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }
  ],
  "images": [{ "uri": "dot.png" }],
  "textures": [{ "source": 0 }],
  "materials": [{}, {
    "pbrMetallicRoughness": {
      "baseColorFactor": {0}, "metallicFactor": {1}, "roughnessFactor": {2},
      "baseColorTexture": { "index": 0, "extensions": { "KHR_texture_transform": { "offset": {3}, "rotation": {4}, "scale": {5} } } }
    },
    "emissiveFactor": {6}, "alphaMode": "MASK", "alphaCutoff": {7},
    "extensions": {
      "KHR_materials_emissive_strength": { "emissiveStrength": {8} },
      "KHR_materials_anisotropy": { "anisotropyStrength": {9}, "anisotropyRotation": {10} },
      "KHR_materials_clearcoat": { "clearcoatFactor": {11}, "clearcoatRoughnessFactor": {12} },
      "KHR_materials_ior": { "ior": {13} },
      "KHR_materials_specular": { "specularFactor": {14}, "specularColorFactor": {15} },
      "KHR_materials_transmission": { "transmissionFactor": {16} },
      "KHR_materials_volume": { "thicknessFactor": {17}, "attenuationDistance": {18}, "attenuationColor": {19} }
    }
  }],
  "extensions": { "KHR_lights_punctual": { "lights": [
    { "type": "directional", "color": {20}, "intensity": {21} },
    { "type": "point", "color": {22}, "intensity": {23}, "range": {24} },
    { "type": "spot", "color": {25}, "intensity": {26}, "range": {27}, "spot": { "innerConeAngle": {28}, "outerConeAngle": {29} } }
  ] } },
  "cameras": [
    { "type": "perspective", "perspective": { "yfov": {30}, "znear": {31}, "zfar": {32} } },
    { "type": "orthographic", "orthographic": { "xmag": {33}, "ymag": 1, "znear": {34}, "zfar": {35} } }
  ],
  ANIMATIONS
  "accessors": [
    { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
    { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] },
    { "bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "SCALAR" },
    { "bufferView": 0, "byteOffset": 52, "componentType": 5126, "count": 2, "type": "VEC2" },
    { "bufferView": 0, "byteOffset": 68, "componentType": 5126, "count": 2, "type": "VEC3" },
    { "bufferView": 0, "byteOffset": 92, "componentType": 5126, "count": 2, "type": "VEC4" }
  ],
  "bufferViews": [{ "buffer": 0, "byteLength": 124 }],
  "buffers": [{ "uri": "lamp.bin", "byteLength": 124 }]
}"#;

const LIGHTS_AND_CAMERAS: &str = r#"
    { "name": "sun", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    { "name": "bulb", "extensions": { "KHR_lights_punctual": { "light": 1 } } },
    { "name": "torch", "extensions": { "KHR_lights_punctual": { "light": 2 } } },
    { "name": "eye", "camera": 0 },
    { "name": "map", "camera": 1 }"#;

/// Each with its number of components. `M`, `X`, `T` and `L` stand for long ways in.
const POINTERS: [(&str, usize); 36] = [
    ("M/pbrMetallicRoughness/baseColorFactor", 4),
    ("M/pbrMetallicRoughness/metallicFactor", 1),
    ("M/pbrMetallicRoughness/roughnessFactor", 1),
    ("T/offset", 2),
    ("T/rotation", 1),
    ("T/scale", 2),
    ("M/emissiveFactor", 3),
    ("M/alphaCutoff", 1),
    ("Xemissive_strength/emissiveStrength", 1),
    ("Xanisotropy/anisotropyStrength", 1),
    ("Xanisotropy/anisotropyRotation", 1),
    ("Xclearcoat/clearcoatFactor", 1),
    ("Xclearcoat/clearcoatRoughnessFactor", 1),
    ("Xior/ior", 1),
    ("Xspecular/specularFactor", 1),
    ("Xspecular/specularColorFactor", 3),
    ("Xtransmission/transmissionFactor", 1),
    ("Xvolume/thicknessFactor", 1),
    ("Xvolume/attenuationDistance", 1),
    ("Xvolume/attenuationColor", 3),
    ("L/0/color", 3),
    ("L/0/intensity", 1),
    ("L/1/color", 3),
    ("L/1/intensity", 1),
    ("L/1/range", 1),
    ("L/2/color", 3),
    ("L/2/intensity", 1),
    ("L/2/range", 1),
    ("L/2/spot/innerConeAngle", 1),
    ("L/2/spot/outerConeAngle", 1),
    ("/cameras/0/perspective/yfov", 1),
    ("/cameras/0/perspective/znear", 1),
    ("/cameras/0/perspective/zfar", 1),
    ("/cameras/1/orthographic/xmag", 1),
    ("/cameras/1/orthographic/znear", 1),
    ("/cameras/1/orthographic/zfar", 1),
];
const COLOR_TRACK: (&str, usize) = POINTERS[0];
const METALLIC: (&str, usize) = POINTERS[1];

/// Every track goes from 0 to so many of these in a second.
const ENDS: [f32; 4] = [0.75, 0.5, 0.25, 0.625];

/// A PNG of one white pixel.
const DOT: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0:~\x9bU\0\0\0\nIDATx\x9cc\xf8\x0f\0\x01\x01\x01\0\xb18\xf6\x14\0\0\0\0IEND\xaeB`\x82";

fn buffer(ends: [f32; 4]) -> Vec<u8> {
    let keys = (1..=4).flat_map(|width| [&[0.0; 4][..width], &ends[..width]].concat());
    let triangle_and_times = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0];
    triangle_and_times.into_iter().chain(keys).flat_map(f32::to_le_bytes).collect()
}

/// A lamp whose clip "glow" has these tracks. The file's values are 0.875, or `ENDS` for those that have `ended`.
fn lamp(tracks: &[(&str, usize)], ended: &[(&str, usize)]) -> String {
    let mut text = LAMP.to_owned();
    for (place, pointer @ (_, width)) in POINTERS.into_iter().enumerate() {
        let numbers = if ended.contains(&pointer) { ENDS } else { [0.875; 4] };
        let value =
            if width == 1 { numbers[0].to_string() } else { format!("{:?}", &numbers[..width]) };
        text = text.replace(&format!("{{{place}}}"), &value);
    }
    let channel = |(short, width): &(&str, usize)| {
        let pointer = match short.split_at(1) {
            ("M", rest) => format!("/materials/1{rest}"),
            ("X", rest) => format!("/materials/1/extensions/KHR_materials_{rest}"),
            ("T", rest) => format!(
                "/materials/1/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform{rest}"
            ),
            ("L", rest) => format!("/extensions/KHR_lights_punctual/lights{rest}"),
            _ => short.to_string(),
        };
        let target = format!(
            r#"{{ "path": "pointer", "extensions": {{ "KHR_animation_pointer": {{ "pointer": "{pointer}" }} }} }}"#
        );
        format!(r#"{{ "sampler": {}, "target": {target} }}"#, width - 1)
    };
    let channels = tracks.iter().map(channel).collect::<Vec<_>>().join(",");
    let samplers =
        [2, 3, 4, 5].map(|output| format!(r#"{{ "input": 1, "output": {output} }}"#)).join(",");
    let animations = format!(
        r#""animations": [{{ "name": "glow", "samplers": [{samplers}], "channels": [{channels}] }}],"#
    );
    text.replace("ANIMATIONS", if tracks.is_empty() { "" } else { &animations })
}

fn lit(lamp: String) -> Vec<u8> {
    lamp.replace("LIGHTS_AND_CAMERAS", LIGHTS_AND_CAMERAS).into()
}

/// With no light or camera, it can be culled.
fn dark(lamp: String) -> Vec<u8> {
    lamp.replace("LIGHTS_AND_CAMERAS", "{}, {}, {}, {}, {}").into()
}

fn game(plugin: AnimbakePlugin, mut files: Vec<(&'static str, Vec<u8>)>) -> Game {
    files.extend([("lamp.bin", buffer(ENDS)), ("dot.png", DOT.into())]);
    Game::with(Options { plugin, files, ..default() })
}

fn glowing(game: &mut Game, file: &str) -> Entity {
    game.ready((game.scene(file), game.animated(file).playing("glow")))
}

#[track_caller]
fn find<C: Component>(game: &Game, lamp: Entity, node: &str) -> Entity {
    let node = game.named(lamp, node).unwrap();
    game.descendants(node)
        .into_iter()
        .chain([node])
        .find(|&own| game.world().get::<C>(own).is_some())
        .unwrap()
}

#[track_caller]
fn shade<'a>(game: &'a Game, lamp: Entity, node: &str) -> &'a StandardMaterial {
    material(game, find::<Mesh3d>(game, lamp, node))
}

/// All that tracks can drive, as words and numbers.
fn describe(game: &Game, lamp: Entity) -> Vec<String> {
    let materials = ["shade", "mirrored", "twin", "foot"].map(|node| StandardMaterial {
        base_color_texture: None,
        ..shade(game, lamp, node).clone()
    });
    let sun = game.get::<DirectionalLight>(find::<DirectionalLight>(game, lamp, "sun"));
    let bulb = game.get::<PointLight>(find::<PointLight>(game, lamp, "bulb"));
    let torch = game.get::<SpotLight>(find::<SpotLight>(game, lamp, "torch"));
    let cameras =
        ["eye", "map"].map(|node| game.get::<Projection>(find::<Projection>(game, lamp, node)));
    let text = format!("{materials:?} {sun:?} {bulb:?} {torch:?} {cameras:?}");
    text.split([' ', ',', '(', ')', '[', ']']).map(String::from).collect()
}

#[track_caller]
fn assert_about(found: f32, expected: f32) {
    assert!((found - expected).abs() < 0.01, "{found} is not near {expected}");
}

#[test]
fn each_track_gives_what_bevy_loads_from_a_file_with_that_value() {
    // With every other track, the rest of an emissive or of a texture's transform must come from the file.
    let every_other = |first| {
        POINTERS
            .into_iter()
            .skip(first)
            .step_by(2)
            .filter(|own| !own.0.starts_with("Xemissive"))
            .collect()
    };
    for tracks in [POINTERS.to_vec(), every_other(0), every_other(1)] {
        let files =
            vec![("whole.gltf", lit(lamp(&tracks, &[]))), ("ended.gltf", lit(lamp(&[], &tracks)))];
        let mut game = game(default(), files);
        let driven = glowing(&mut game, "whole.gltf");
        let loaded = game.ready(game.scene("ended.gltf"));
        game.advance(1.0);

        let [found, expected] = [driven, loaded].map(|lamp| describe(&game, lamp));
        assert_eq!(found.len(), expected.len());
        for (place, pair) in
            found.iter().zip(&expected).enumerate().filter(|(_, pair)| pair.0 != pair.1)
        {
            let gap = pair.0.parse::<f32>().unwrap() / pair.1.parse::<f32>().unwrap() - 1.0;
            assert!(gap.abs() < 0.01, "{pair:?} after {:?}", &found[place - 4..place]);
        }
    }
    assert_eq!(errors("whole.gltf"), [""; 0]);
}

#[test]
fn a_character_gets_one_copy_of_each_material_that_a_track_drives() {
    let mut game = game(default(), vec![("lamp.gltf", dark(lamp(&[METALLIC], &[])))]);
    let still = game.ready((game.scene("lamp.gltf"), game.animated("lamp.gltf")));
    let plain = game.ready(game.scene("lamp.gltf"));
    let before = count(&mut game);
    let early = glowing(&mut game, "lamp.gltf");
    let carried = game.ready((game.scene("lamp.gltf"), ChildOf(early)));
    game.advance(0.5);
    let late = glowing(&mut game, "lamp.gltf");
    game.advance(0.5);

    for (lamp, metallic) in [(early, 0.75), (late, 0.375), (still, 0.875), (carried, 0.875)] {
        assert_about(shade(&game, lamp, "twin").metallic, metallic);
    }
    let handle = |lamp, node| {
        game.get::<MeshMaterial3d<StandardMaterial>>(find::<Mesh3d>(&game, lamp, node)).id()
    };
    assert_eq!(
        [handle(late, "foot"), handle(still, "shade")],
        [handle(plain, "foot"), handle(plain, "shade")]
    );
    assert_eq!(count(&mut game), before + 4, "Bevy has a second material for the mirrored mesh");
    [early, late].into_iter().for_each(|lamp| _ = game.world_mut().despawn(lamp));
    assert_eq!(count(&mut game), before);
}

#[test]
fn tracks_go_on_beneath_motions_and_a_motion_wins_while_it_runs() {
    let tracks = [COLOR_TRACK, METALLIC, POINTERS[2], POINTERS[21]];
    let mut game = game(default(), vec![("lamp.gltf", lit(lamp(&tracks, &[])))]);
    let lamp = glowing(&mut game, "lamp.gltf");
    let twin = find::<Mesh3d>(&game, lamp, "twin");
    let sun = find::<DirectionalLight>(&game, lamp, "sun");
    play(&mut game, lamp, tween(ALPHA).to(0.0, secs(1)));
    play(&mut game, twin, tween(field!(StandardMaterial, metallic)).from_to(1.0, 1.0, secs(0.6)));
    play(&mut game, sun, tween(INTENSITY).from_to(9.0, 9.0, secs(0.6)));
    (0..2).for_each(|_| game.advance(0.25));

    let own = material(&game, twin);
    assert_about(own.base_color.to_linear().red, 0.375);
    assert_about(own.base_color.alpha(), 0.3125 * 0.5);
    assert_about(own.perceptual_roughness, 0.375);
    assert_about(shade(&game, lamp, "shade").metallic, 0.375);
    assert_eq!((own.metallic, game.get::<DirectionalLight>(sun).illuminance), (1.0, 9.0));
    (0..2).for_each(|_| game.advance(0.25));
    assert_about(material(&game, twin).metallic, 0.75);
    assert_about(game.get::<DirectionalLight>(sun).illuminance, 0.75);
}

#[test]
fn a_material_is_right_in_the_frame_in_which_its_character_comes_back_into_view() {
    let mut game = game(default(), vec![("lamp.gltf", dark(lamp(&[METALLIC], &[])))]);
    let camera = game.spawn((Camera3d::default(), Transform::from_xyz(100.0, 0.0, 6.0)));
    let lamp = glowing(&mut game, "lamp.gltf");
    (0..2).for_each(|_| game.advance(0.25));
    let posed =
        game.get::<Pose>(lamp).track("/materials/1/pbrMetallicRoughness/metallicFactor").unwrap()
            [0];
    assert!(posed < 0.3, "it is culled");
    game.edit::<Transform>(camera).translation.x = 0.0;
    game.advance(0.25);
    assert_about(shade(&game, lamp, "shade").metallic, 0.5625);
}

#[test]
fn tracks_follow_fixed_time_and_a_reload() {
    let mut game = game(AnimbakePlugin::fixed(), vec![("lamp.gltf", dark(lamp(&[METALLIC], &[])))]);
    game.insert_resource(Time::<Fixed>::from_seconds(0.25));
    let character = glowing(&mut game, "lamp.gltf");
    game.advance(0.6);
    assert_about(shade(&game, character, "shade").metallic, 0.375);

    game.write("lamp.gltf", dark(lamp(&[METALLIC, POINTERS[2]], &[])));
    game.write("lamp.bin", buffer([0.25; 4]));
    game.assets().reload("lamp.gltf");
    game.until(|game| {
        game.advance(0.25);
        let is_new = |own: &StandardMaterial| {
            (own.metallic - 0.25).abs() + (own.perceptual_roughness - 0.25).abs() < 0.01
        };
        game.named(character, "shade").is_some() && is_new(shade(game, character, "shade"))
    });
}

#[test]
fn a_track_that_bevy_has_nothing_for_logs_once() {
    let tracks = [("Xsheen/sheenRoughnessFactor", 1), ("M/extras/mood", 1), METALLIC];
    let mut game = game(default(), vec![("sheen.gltf", dark(lamp(&tracks, &[])))]);
    let lamps = [(); 2].map(|()| glowing(&mut game, "sheen.gltf"));
    game.advance(1.0);
    let errors = errors("sheen.gltf");
    assert!(matches!(&errors[..], [error] if error.contains("sheenRoughnessFactor")), "{errors:?}");
    assert_about(shade(&game, lamps[1], "shade").metallic, 0.75);
}
