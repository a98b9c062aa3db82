//! What each section holds. Changing a type here changes the format.

use rkyv::{Archive, Deserialize, Serialize};

/// The parent of a root.
pub const NO_PARENT: u32 = u32::MAX;

/// The nodes and everything else that clips animate.
///
/// Its floats are the morph weights, in the order of `morphs`, then the named tracks' components.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// The diagonal of the box round the nodes' rest origins.
    pub size: f32,
    /// In order of node, one at most for each.
    pub morphs: Vec<Morphs>,
    /// What is animated besides nodes.
    pub tracks: Vec<NamedTrack>,
    /// In the glTF's order.
    pub skins: Vec<Skin>,
}

/// One node of the hierarchy.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Unique in the rig.
    pub name: String,
    /// An earlier node, or [`NO_PARENT`].
    pub parent: u32,
    /// Its index in the glTF.
    pub source: u32,
    /// Translation, rotation and scale.
    pub rest: [f32; 10],
}

/// One node's morph targets.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Morphs {
    /// The node.
    pub node: u32,
    /// One a target, and unique in the node.
    pub names: Vec<String>,
    /// One a target.
    pub rest: Vec<f32>,
}

/// A value that is not part of a node, such as a material's colour.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct NamedTrack {
    /// Unique in the rig.
    pub name: String,
    /// One a component.
    pub rest: Vec<f32>,
}

/// The joints that deform a mesh.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// May be empty.
    pub name: String,
    /// Nodes, in the order of the glTF's `skin.joints`.
    pub joints: Vec<u32>,
    /// The top three rows of each joint's matrix.
    pub inverse_binds: Vec<[[f32; 4]; 3]>,
}

/// How a clip holds one track.
pub(crate) mod kind {
    pub const ABSENT: u8 = 0;
    pub const NEUTRAL: u8 = 1;
    pub const CHANNELS: u8 = 2;
    pub const STEPPED: u8 = 3;
}

/// The widths that are not a number of bits to quantise to.
pub(crate) mod width {
    pub const CONSTANT: u8 = 0;
    pub const WIDEST_PACKED: u8 = 24;
    pub const RAW: u8 = 32;
}

/// Words after the last row, so that rows can be read eight words at a time.
pub(crate) const ROW_PADDING: usize = 7;

#[derive(Archive, Serialize, Deserialize, Default)]
pub(crate) struct Clip {
    pub name: String,
    pub duration: i64,
    /// Ticks from one row to the next.
    pub interval: i64,
    pub frames: u32,
    pub looping: bool,
    pub additive: bool,
    /// One a track.
    pub kinds: Vec<u8>,
    /// One for each component of the tracks of kind `CHANNELS`.
    pub widths: Vec<u8>,
    /// For each of `widths`: a constant's value, a packed channel's base and step, or nothing.
    pub numbers: Vec<f32>,
    pub rows: Vec<u32>,
    /// One for each track of kind `STEPPED`.
    pub steps: Vec<Steps>,
}

/// A track that jumps from value to value.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Steps {
    /// In ticks, never decreasing. The first value also holds before its time.
    pub times: Vec<i64>,
    /// All the track's components for each time.
    pub values: Vec<f32>,
}

/// Moments of note in one clip.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Marks {
    /// In order of their starts.
    pub events: Vec<Mark>,
    /// Points that blended clips reach together, in order. They have no payload or end.
    pub sync: Vec<Mark>,
}

/// A named point or window.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Mark {
    /// Need not be unique.
    pub name: String,
    /// Any text.
    pub payload: String,
    /// In ticks, within the clip.
    pub start: i64,
    /// A window's end, from `start` to the clip's duration.
    pub end: Option<i64>,
}

/// One clip's root motion.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Travel {
    /// The node that it was taken from.
    pub node: u32,
    /// Whether x, y, z and yaw were taken.
    pub axes: [bool; 4],
    /// For each frame: x, y, z and yaw in radians, all since frame 0. Empty if there is none.
    pub frames: Vec<[f32; 4]>,
}

/// What the baker allowed and measured for one clip, in the rig's units.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The most that storage may add at a frame.
    pub tolerance: f32,
    /// The greatest distance from the source curves.
    pub error: f32,
}

/// How fast one clip covers ground, where its feet tell that and root motion does not.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Gait {
    /// Along x and z in model space, in the rig's units a second.
    pub velocity: [f32; 2],
}

/// Spring bones that came with a character.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Springs {
    /// In order of their first nodes, so that a branch comes after what it hangs from.
    pub chains: Vec<SpringChain>,
    /// Those that the chains name.
    pub colliders: Vec<Collider>,
}

impl Springs {
    /// The most chains, and the most colliders.
    pub const MOST: usize = 1024;
    /// The most bones in one chain.
    pub const MOST_BONES: usize = 32;
    /// The most colliders of one chain.
    pub const MOST_COLLIDERS: usize = 64;
}

/// Bones that swing, each from the end of the one before.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct SpringChain {
    /// One at least. Each one's node descends from that of the one before.
    pub bones: Vec<SpringBone>,
    /// The end of the last bone, in the space of its node.
    pub tip: [f32; 3],
    /// A node whose own movement does not swing the chain.
    pub center: Option<u32>,
    /// Places in the list of colliders.
    pub colliders: Vec<u32>,
}

/// One bone of a chain. It is drawn to the way that the pose points it from its swinging parent.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct SpringBone {
    /// The node that it turns.
    pub node: u32,
    /// Its end's acceleration for each unit that it is away, from 0.
    pub stiffness: f32,
    /// The share of its speed that it loses in a second, from 0.
    pub drag: f32,
    /// An acceleration in world space.
    pub gravity: [f32; 3],
    /// How far it keeps from its colliders, from 0.
    pub radius: f32,
}

/// A capsule, or a sphere if its ends are the same.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Collider {
    /// The node whose space it is in.
    pub node: u32,
    /// The centres of its ends.
    pub ends: [[f32; 3]; 2],
    /// From 0.
    pub radius: f32,
}
