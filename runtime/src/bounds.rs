//! How far a rig's nodes can go, which bounds a character with no pose.

use crate::asset::{Clip, Library, Rig};
use crate::math::{Bounds, Matrix};
use crate::pose::{Detail, Pose};

/// Room for what the clips do not show, such as hips that foot placement lowers.
const MARGIN: f32 = 1.1;

/// A part that reaches less than this share of its rig's size is a finger or a toe, and not a hand.
const SMALL_PART: f32 = 0.06;

/// How far the nodes of a rig can go, for culling a character without computing its pose.
///
/// It allows each joint any rotation, so blends, IK and springs stay inside. Only translations and scales
/// are taken from the clips.
///
/// Its calls take `radii`: for each node, how far from it the geometry that it moves lies, in the node's
/// own units. `None`, or a list that ends early, stands for no geometry.
///
/// ```
/// use animbake::RigBounds;
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let radii = vec![Some(0.15); library.rig().node_count()];
/// let in_model_space = RigBounds::of(&library).around(&radii);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RigBounds {
    rig: Rig,
    nodes: Vec<Range>,
}

/// What the clips do to one node's local transform.
#[derive(Clone, Copy, Debug)]
struct Range {
    translations: Bounds,
    /// The least and the most that its scale is on any axis.
    scales: [f32; 2],
    moves: bool,
}

/// Where a node can be in model space: within `radius` of a point in `centres`.
#[derive(Clone, Copy)]
struct Envelope {
    centres: Bounds,
    radius: f32,
    scale: f32,
    /// Its matrix, if nothing ever moves it.
    fixed: Option<Matrix>,
}

impl RigBounds {
    /// Covers every clip of `library`.
    pub fn of(library: &Library) -> Self {
        let rig = library.rig();
        let at_rest = |node| {
            let rest = rig.rest(node);
            let scales = widened([f32::INFINITY, 0.0], rest.scale);
            Range { translations: Bounds::point(rest.translation), scales, moves: false }
        };
        let mut nodes: Vec<Range> = (0..rig.node_count()).map(at_rest).collect();
        for joint in (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)) {
            nodes[joint].moves = true;
        }
        let mut bounds = Self { rig, nodes };
        library.clips().for_each(|clip| bounds.include(&clip));
        bounds
    }

    /// Grows to cover `clip`. One of another rig does nothing.
    pub fn include(&mut self, clip: &Clip) {
        if clip.rig() != self.rig {
            return;
        }
        let mut varying = Vec::new();
        for (node, range) in self.nodes.iter_mut().enumerate() {
            let [translation, rotation, scale, _] = clip.animates(node);
            range.moves |= translation || rotation || scale;
            varying.extend((translation || scale).then_some(node));
        }
        let mut pose = Pose::new(&self.rig);
        let frames = (0..clip.frame_count()).map(|frame| clip.frame_time(frame));
        for time in frames.chain(clip.switch_times()) {
            if varying.is_empty() || pose.sample(clip, time).is_err() {
                return;
            }
            for &node in &varying {
                let local = pose.local(node);
                let range = &mut self.nodes[node];
                range.translations = range.translations.merged(Bounds::point(local.translation));
                range.scales = widened(range.scales, local.scale);
            }
        }
    }

    /// Whether `node` is a joint of a skin, or a clip moves it against its parent.
    pub fn moves(&self, node: usize) -> bool {
        self.nodes[node].moves
    }

    /// The box in model space that the geometry never leaves, if there is any.
    pub fn around(&self, radii: &[Option<f32>]) -> Option<Bounds> {
        let boxes = self.envelopes().into_iter().zip(radii).filter_map(|(envelope, &radius)| {
            Some(envelope.centres.grown(MARGIN * (envelope.radius + envelope.scale * radius?)))
        });
        boxes.reduce(Bounds::merged)
    }

    /// A detail for distant characters, without small parts such as fingers.
    ///
    /// It keeps a part that clips shrink, as they do to hide it, and one with no geometry, such as the
    /// slot for a weapon.
    pub fn without_small_parts(&self, radii: &[Option<f32>]) -> Detail {
        let envelopes = self.envelopes();
        let count = self.nodes.len();
        let own_extent = |node: usize| Some(envelopes[node].scale * (*radii.get(node)?)?);
        let mut extents: Vec<Option<f32>> = (0..count).map(own_extent).collect();
        let mut is_dropped = vec![false; count];
        for node in (0..count).rev() {
            let (Some(extent), Some(parent)) = (extents[node], self.rig.parent(node)) else {
                continue;
            };
            let Range { translations, scales: [least, most], .. } = self.nodes[node];
            let bone = envelopes[parent].scale * translations.farthest();
            let rest = Bounds::point(self.rig.rest(node).translation);
            let slide = (translations.min.iter().zip(translations.max).zip(rest.min))
                .map(|((min, max), rest)| (rest - min).max(max - rest))
                .fold(0.0, f32::max);
            let reach = extent + envelopes[parent].scale * slide;
            let extent = if least < 0.5 * most { f32::INFINITY } else { reach };
            is_dropped[node] = extent < SMALL_PART * self.rig.size();
            extents[parent] = Some(extents[parent].unwrap_or(0.0).max(bone + extent));
        }
        Detail::dropping(&self.rig, |node| is_dropped[node])
    }

    fn envelopes(&self) -> Vec<Envelope> {
        let fixed = Some(Matrix::IDENTITY);
        let origin = Envelope { centres: Bounds::default(), radius: 0.0, scale: 1.0, fixed };
        let mut envelopes: Vec<Envelope> = Vec::with_capacity(self.nodes.len());
        for node in 0..self.nodes.len() {
            let parent = self.rig.parent(node).map_or(origin, |parent| envelopes[parent]);
            envelopes.push(self.envelope(node, parent));
        }
        envelopes
    }

    fn envelope(&self, node: usize, parent: Envelope) -> Envelope {
        let Range { translations, scales: [_, scale], moves } = self.nodes[node];
        let scale = parent.scale * scale;
        match parent.fixed {
            Some(above) => {
                let fixed = (!moves).then(|| above * self.rig.rest(node).to_matrix());
                Envelope { centres: translations.transformed(above), radius: 0.0, scale, fixed }
            }
            None => {
                let radius = parent.radius + parent.scale * translations.farthest();
                Envelope { radius, scale, ..parent }
            }
        }
    }
}

fn widened(range: [f32; 2], scale: [f32; 3]) -> [f32; 2] {
    scale
        .map(f32::abs)
        .into_iter()
        .fold(range, |[least, most], own| [least.min(own), most.max(own)])
}
