//! One human figure in any bone axes, rest pose, unit and facing, and where its joints should be.

use animbake::Library;
use animbake_fixtures::Gltf;
use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;

use crate::support::{model, pose};

pub const TIMES: [f32; 4] = [0.0, 0.2, 0.4, 0.6];
/// 0.1% of the figure's size, which is the diagonal of 1.78 m by 1.8 m.
pub const CLOSE: f32 = 0.0025;

/// A name, a parent, and a place in the T-pose in metres. The figure faces +Z.
const TRUNK: [(&str, &str, [f32; 3]); 6] = [
    ("Hips", "", [0.0, 1.0, 0.0]),
    ("Spine", "Hips", [0.0, 1.1, 0.0]),
    ("Spine1", "Spine", [0.0, 1.3, 0.0]),
    ("Neck", "Spine1", [0.0, 1.5, 0.0]),
    ("Head", "Neck", [0.0, 1.6, 0.0]),
    ("HeadTop_End", "Head", [0.0, 1.8, 0.0]),
];
const SIDE: [(&str, &str, [f32; 3]); 18] = [
    ("Shoulder", "Spine1", [0.05, 1.45, 0.0]),
    ("Arm", "Shoulder", [0.2, 1.45, 0.0]),
    ("ForeArm", "Arm", [0.48, 1.45, 0.0]),
    ("Hand", "ForeArm", [0.73, 1.45, 0.0]),
    ("HandThumb1", "Hand", [0.76, 1.44, 0.03]),
    ("HandThumb2", "HandThumb1", [0.79, 1.43, 0.06]),
    ("HandThumb3", "HandThumb2", [0.81, 1.42, 0.08]),
    ("HandIndex1", "Hand", [0.82, 1.45, 0.02]),
    ("HandIndex2", "HandIndex1", [0.86, 1.45, 0.02]),
    ("HandIndex3", "HandIndex2", [0.89, 1.45, 0.02]),
    ("HandPinky1", "Hand", [0.81, 1.45, -0.03]),
    ("HandPinky2", "HandPinky1", [0.84, 1.45, -0.03]),
    ("HandPinky3", "HandPinky2", [0.86, 1.45, -0.03]),
    ("UpLeg", "Hips", [0.1, 0.94, 0.0]),
    ("Leg", "UpLeg", [0.1, 0.51, 0.0]),
    ("Foot", "Leg", [0.1, 0.08, 0.0]),
    ("ToeBase", "Foot", [0.1, 0.0, 0.12]),
    ("Toe_End", "ToeBase", [0.1, 0.0, 0.2]),
];
pub const JOINTS: usize = TRUNK.len() + 2 * SIDE.len();

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub at: Vec3,
}

pub fn joints() -> Vec<Joint> {
    let mut joints: Vec<Joint> = Vec::new();
    for (side, out, list) in [("", 1.0, &TRUNK[..]), ("Left", 1.0, &SIDE), ("Right", -1.0, &SIDE)] {
        for (name, parent, [x, y, z]) in list {
            let names = [format!("{side}{parent}"), parent.to_string()];
            let parent = joints.iter().position(|joint| names.contains(&joint.name));
            joints.push(Joint { name: format!("{side}{name}"), parent, at: vec3(x * out, *y, *z) });
        }
    }
    joints
}

pub fn node_named(name: &str) -> usize {
    joints().iter().position(|joint| joint.name == name).unwrap()
}

/// The name of the same joint on the other side.
pub fn twin(name: &str) -> String {
    if name.contains("Left") {
        name.replace("Left", "Right")
    } else {
        name.replace("Right", "Left")
    }
}

/// A pose: each joint's turn from the T-pose in its parent's space, and how far the hips have gone.
#[derive(Clone, Debug)]
pub struct Key {
    pub turns: Vec<Quat>,
    pub travel: Vec3,
}

impl Key {
    pub fn t_pose() -> Self {
        Self { turns: vec![Quat::IDENTITY; JOINTS], travel: Vec3::ZERO }
    }

    /// Each joint's turn and place in model space.
    pub fn placed(&self) -> Vec<(Quat, Vec3)> {
        let (joints, mut placed) = (joints(), Vec::<(Quat, Vec3)>::new());
        for (joint, &turn) in joints.iter().zip(&self.turns) {
            placed.push(joint.parent.map_or((turn, joint.at + self.travel), |parent| {
                let (above, origin) = placed[parent];
                (above * turn, origin + above * (joint.at - joints[parent].at))
            }));
        }
        placed
    }
}

/// How one file holds the figure.
#[derive(Clone, Debug)]
pub struct Style {
    /// Each joint's axes in the T-pose.
    pub axes: Vec<Quat>,
    /// How far the arms hang below a T-pose at rest, in radians.
    pub droop: f32,
    /// The file's units in a metre.
    pub unit: f32,
    pub facing: Quat,
}

impl Style {
    pub fn plain() -> Self {
        Self { axes: vec![Quat::IDENTITY; JOINTS], droop: 0.0, unit: 1.0, facing: Quat::IDENTITY }
    }

    /// Each joint has axes of its own, the arms droop, and it faces +X in centimetres.
    pub fn odd() -> Self {
        let axes = (0..JOINTS).map(|node| Quat::from_rotation_x(node as f32)).collect();
        let facing = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
        Self { axes, droop: 0.8, unit: 100.0, facing }
    }

    /// As some exporters write a clip: with no skin, and resting in its first frame.
    pub fn resting_in(&self, keys: &[Key]) -> Gltf {
        let mut file = self.file(keys);
        file.json.as_object_mut().unwrap().remove("skins");
        for node in 0..JOINTS {
            let (rotation, translation) = self.local(&keys[0], node);
            file.json["nodes"][node]["rotation"] = rotation.to_vec().into();
            file.json["nodes"][node]["translation"] = translation.to_vec().into();
        }
        file
    }

    /// The figure, with `keys` at [`TIMES`] as its clip `move`, if there are any.
    pub fn file(&self, keys: &[Key]) -> Gltf {
        let (joints, mut file, mut rest) = (joints(), Gltf::new(), Key::t_pose());
        for (node, joint) in joints.iter().enumerate() {
            let down =
                [("LeftArm", -1.0), ("RightArm", 1.0)].into_iter().find(|arm| arm.0 == joint.name);
            rest.turns[node] = Quat::from_rotation_z(down.map_or(0.0, |arm| arm.1 * self.droop));
            let (rotation, translation) = self.local(&rest, node);
            let added = file.node(&joint.name).t(translation).r(rotation);
            joint.parent.map(|parent| added.parent(parent));
        }
        file.skin(&Vec::from_iter(0..JOINTS), &[]);
        for node in (0..JOINTS).filter(|_| !keys.is_empty()) {
            let (rotations, translations): (Vec<_>, Vec<_>) =
                keys.iter().map(|key| self.local(key, node)).unzip();
            file.linear("move", node, "rotation", &TIMES[..keys.len()], &rotations);
            file.linear("move", node, "translation", &TIMES[..keys.len()], &translations);
        }
        file
    }

    fn local(&self, key: &Key, node: usize) -> ([f32; 4], [f32; 3]) {
        let joints = joints();
        let (above, offset) = match joints[node].parent {
            Some(parent) => (self.axes[parent].inverse(), joints[node].at - joints[parent].at),
            None => (self.facing, joints[node].at + key.travel),
        };
        ((above * key.turns[node] * self.axes[node]).into(), (above * offset * self.unit).into())
    }

    /// Where a baked clip of this file has a joint, in metres and facing +Z.
    pub fn place(&self, library: &Library, clip: &str, seconds: f32, joint: &str) -> Vec3 {
        self.plainly(model(&pose(library, clip, seconds.into()), joint).w_axis.truncate())
    }

    pub fn plainly(&self, place: Vec3) -> Vec3 {
        self.facing.inverse() * place / self.unit
    }
}

/// `file` with each node renamed.
pub fn renamed(mut file: Gltf, name: impl Fn(usize, &str) -> String) -> Gltf {
    for (index, node) in file.json["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
        node["name"] = name(index, node["name"].as_str().unwrap()).into();
    }
    file
}

/// The left arm goes up by a radian, and the right knee bends by one.
pub fn salute() -> Vec<Key> {
    let mut end = Key::t_pose();
    end.turns[node_named("LeftArm")] = Quat::from_rotation_z(1.0);
    end.turns[node_named("RightLeg")] = Quat::from_rotation_x(1.0);
    vec![Key::t_pose(), end]
}

/// The figure with thighs and shins of other lengths, standing on the floor.
pub fn with_legs(thigh: f32, shin: f32) -> Gltf {
    let mut file = Style::plain().file(&[]);
    for (node, joint) in joints().iter().enumerate() {
        let y = match joint.name.trim_start_matches("Left").trim_start_matches("Right") {
            "Hips" => 0.14 + thigh + shin,
            "Leg" => -thigh,
            "Foot" => -shin,
            _ => continue,
        };
        file.json["nodes"][node]["translation"][1] = y.into();
    }
    file
}

fn turns(most: f32) -> impl Strategy<Value = Vec<Quat>> {
    let turn = prop::array::uniform3(-most..most).prop_map(|v| Quat::from_scaled_axis(v.into()));
    prop::collection::vec(turn, JOINTS)
}

pub fn styles() -> impl Strategy<Value = Style> {
    let unit = prop::sample::select(vec![1.0, 100.0, 39.37, 0.3]);
    (turns(2.0), 0.0f32..1.2, unit, 0..4).prop_map(|(axes, droop, unit, quarters)| {
        let facing = Quat::from_rotation_y(quarters as f32 * std::f32::consts::FRAC_PI_2);
        Style { axes, droop, unit, facing }
    })
}

pub fn keys() -> impl Strategy<Value = Vec<Key>> {
    let key = (turns(0.3), prop::array::uniform3(-0.1f32..0.1));
    let key = key.prop_map(|(turns, travel)| Key { turns, travel: travel.into() });
    prop::collection::vec(key, TIMES.len())
}

/// The farthest that `place` puts any joint from where the keys have it, with that joint's name.
pub fn worst_miss(keys: &[Key], place: impl Fn(f32, &str) -> Vec3) -> (f32, String) {
    let mut worst = (0.0, String::new());
    for (key, time) in keys.iter().zip(TIMES) {
        for (joint, (_, wanted)) in joints().into_iter().zip(key.placed()) {
            let miss = place(time, &joint.name).distance(wanted);
            if miss > worst.0 || miss.is_nan() {
                worst = (miss, joint.name);
            }
        }
    }
    worst
}
