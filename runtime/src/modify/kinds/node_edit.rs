//! A modifier that offsets or overrides one node.

use crate::asset::Rig;
use crate::math::{Real, Transform, clamp_weight, quat, vec3};
use crate::modify::kernel::{Each, LaneModifier, gather, gather_vector, in_lanes};
use crate::modify::lane_pose::LanePose;
use crate::simd::Lanes;

/// Offsets or overrides a node's local transform each time that its pose is sampled: to lean a
/// spine, grow a head or drop the hips.
///
/// It does what [`Pose::set_local`](crate::Pose::set_local) would, at next to no cost, since the
/// matrices are made only once. A part that is `None` or not finite is left as the clips have it.
///
/// ```
/// use animbake::{Modifiers, NodeEdit};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let crouch = NodeEdit::offset(rig.node("hips")?).translation([0.0, -0.1, 0.0]);
/// let big_head = NodeEdit::replace(rig.node("head")?).scale([2.0; 3]);
/// let component = Modifiers::new().with(crouch).with(big_head);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct NodeEdit {
    /// In the parent's space. An offset adds it.
    pub translation: Option<[f32; 3]>,
    /// An offset turns the node by it, in the node's own frame.
    pub rotation: Option<[f32; 4]>,
    /// An offset multiplies by it.
    pub scale: Option<[f32; 3]>,
    /// From 0, which changes nothing, to 1, where it starts.
    pub weight: f32,
    pub(in crate::modify) node: usize,
    pub(super) replaces: bool,
}

impl NodeEdit {
    /// Changes `node` from what the clips give it. A node that is not there is not changed.
    pub fn offset(node: usize) -> Self {
        Self { translation: None, rotation: None, scale: None, weight: 1.0, node, replaces: false }
    }

    /// Overrides what the clips give `node`.
    pub fn replace(node: usize) -> Self {
        Self { replaces: true, ..Self::offset(node) }
    }

    /// Sets the translation.
    pub fn translation(self, translation: impl Into<[f32; 3]>) -> Self {
        Self { translation: Some(translation.into()), ..self }
    }

    /// Sets the rotation.
    pub fn rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: Some(rotation.into()), ..self }
    }

    /// Sets the scale.
    pub fn scale(self, scale: impl Into<[f32; 3]>) -> Self {
        Self { scale: Some(scale.into()), ..self }
    }

    /// Edits a prop's transform.
    pub(in crate::modify) fn apply_to(&self, prop: &mut Transform) {
        fn if_finite<const N: usize>(new: Option<[f32; N]>, old: [f32; N]) -> [f32; N] {
            new.filter(|new| new.iter().all(|number| number.is_finite())).unwrap_or(old)
        }
        let edit = Edit { replaces: self.replaces, weight: clamp_weight(self.weight) };
        let Transform { translation, rotation, scale } = *prop;
        let turn = self.rotation.filter(|&own| self.replaces || own != quat::IDENTITY);
        *prop = Transform {
            translation: if_finite(
                self.translation.map(|own| edit.translation(translation, own)),
                translation,
            ),
            rotation: if_finite(turn.map(|own| quat::unit(edit.rotation(rotation, own))), rotation),
            scale: if_finite(self.scale.map(|own| edit.scale(scale, own)), scale),
        };
    }

    /// Whether it has each part.
    #[inline(always)]
    fn parts(&self) -> [bool; 3] {
        [self.rotation.is_some(), self.translation.is_some(), self.scale.is_some()]
    }
}

impl LaneModifier for NodeEdit {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        let acts =
            self.weight > 0.0 && self.node < rig.node_count() && self.parts().contains(&true);
        acts.then_some(self.node)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        (self.node, self.replaces, self.parts()) == (other.node, other.replaces, other.parts())
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], _: &Each<Transform>, pose: &mut LanePose<L>) {
        let edits = &in_lanes(batch);
        let (lanes, Self { node, replaces, .. }) = (pose.lanes, *edits[0]);
        let (translation, weight) = gather_vector(lanes, edits, |edit| {
            (edit.translation.unwrap_or_default(), edit.weight.min(1.0))
        });
        let edit = Edit { replaces, weight };
        if edits[0].translation.is_some() {
            pose.set_translation(node, edit.translation(pose.translation(node), translation));
        }
        if edits[0].rotation.is_some() {
            let rotation = gather(lanes, edits, |edit| edit.rotation.unwrap_or(quat::IDENTITY));
            pose.set_rotation(node, edit.rotation(pose.rotation(node), rotation));
        }
        if edits[0].scale.is_some() {
            let (scale, _) =
                gather_vector(lanes, edits, |edit| (edit.scale.unwrap_or_default(), 0.0));
            pose.set_scale(node, edit.scale(pose.scale(node), scale));
        }
    }
}

/// The arithmetic, for a batch and for a prop. Each call takes what it finds and the edit's own value.
#[derive(Clone, Copy)]
struct Edit<R> {
    replaces: bool,
    weight: R,
}

impl<R: Real> Edit<R> {
    #[inline(always)]
    fn translation(self, found: [R; 3], own: [R; 3]) -> [R; 3] {
        self.towards(found, if self.replaces { own } else { vec3::add(found, own) })
    }

    #[inline(always)]
    fn rotation(self, found: [R; 4], own: [R; 4]) -> [R; 4] {
        quat::nlerp(found, if self.replaces { own } else { quat::mul(found, own) }, self.weight)
    }

    #[inline(always)]
    fn scale(self, found: [R; 3], own: [R; 3]) -> [R; 3] {
        self.towards(found, if self.replaces { own } else { vec3::mul(found, own) })
    }

    /// Unlike a plain lerp, it is exact at a weight of 1.
    #[inline(always)]
    fn towards(self, from: [R; 3], to: [R; 3]) -> [R; 3] {
        vec3::select(-self.weight + 1.0, vec3::lerp(from, to, self.weight), to)
    }
}
