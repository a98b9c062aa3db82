//! What an import gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use animbake::{Time, Transform, write};

use super::Fps;
use super::properties::Properties;
use super::springs::Springs;

#[derive(Clone, Default)]
pub struct Scene {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub skins: Vec<write::Skin>,
    pub tracks: Vec<write::NamedTrack>,
    pub clips: Vec<Clip>,
    /// What the named tracks point to.
    pub properties: Properties,
    /// The node of each bone in a VRM file's humanoid table.
    pub human_bones: BTreeMap<String, usize>,
    pub springs: Springs,
}

#[derive(Clone)]
pub struct Node {
    /// Unique in the scene.
    pub name: String,
    /// As the file has it: it may be empty, or shared.
    pub written_name: String,
    pub parent: Option<usize>,
    /// Its index in the file.
    pub source: usize,
    pub rest: Transform,
    pub morph_names: Vec<String>,
    pub morph_rest: Vec<f32>,
}

#[derive(Clone, Default)]
pub struct Clip {
    pub name: String,
    /// Its name with its place among all files' clips, such as `walk#79`, which manifests may hold.
    pub numbered_name: Option<String>,
    /// One at most for each target.
    pub curves: Vec<Curve>,
    pub first_key: Time,
    pub duration: Time,
    pub marks: write::Marks,
    /// The rate that it was made at, if the file or its keys tell.
    pub fps: Option<Fps>,
}

/// The part of a node's transform that a curve drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Translation,
    Rotation,
    Scale,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Translation, Self::Rotation, Self::Scale];

    pub fn components(self) -> usize {
        if self == Self::Rotation { 4 } else { 3 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Node { node: usize, part: Part },
    Weight { node: usize, morph: usize },
    Named { track: usize, component: usize },
}

impl Target {
    pub fn components(self) -> usize {
        if let Self::Node { part, .. } = self { part.components() } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// The keys of one track. Curves that share an accessor share its numbers.
#[derive(Clone)]
pub struct Curve {
    pub target: Target,
    pub interpolation: Interpolation,
    /// One at least, never decreasing.
    pub times: Arc<Vec<Time>>,
    /// One element a key or, for a cubic curve, three: in-tangent, value and out-tangent.
    pub numbers: Arc<Vec<f32>>,
    /// The numbers from one element to the next.
    pub stride: usize,
    /// Where this curve's components start in an element.
    pub offset: usize,
    /// Whether its value ever changes.
    pub moves: bool,
}

impl Curve {
    /// `numbers` holds the target's components for each of `times`.
    pub fn linear(target: Target, times: Arc<Vec<Time>>, numbers: Vec<f32>) -> Self {
        let (interpolation, stride) = (Interpolation::Linear, target.components());
        let numbers = Arc::new(numbers);
        let curve = Self { target, interpolation, times, numbers, stride, offset: 0, moves: true };
        Self { moves: !curve.is_constant(), ..curve }
    }

    /// Padded with zeros.
    #[inline(always)]
    pub fn element(&self, index: usize) -> [f32; 4] {
        let numbers = &self.numbers[index * self.stride + self.offset..];
        match self.target {
            Target::Node { part: Part::Rotation, .. } => {
                [numbers[0], numbers[1], numbers[2], numbers[3]]
            }
            Target::Node { .. } => [numbers[0], numbers[1], numbers[2], 0.0],
            _ => [numbers[0], 0.0, 0.0, 0.0],
        }
    }

    #[inline]
    pub fn value(&self, key: usize) -> [f32; 4] {
        self.element(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key })
    }

    pub(super) fn is_constant(&self) -> bool {
        let (keys, first) = (self.times.len(), self.value(0));
        let flat_after = |key| [2, 3].iter().all(|at| self.element(3 * key + at) == [0.0; 4]);
        (1..keys).all(|key| self.value(key) == first)
            && (self.interpolation != Interpolation::Cubic || (0..keys - 1).all(flat_after))
    }
}
