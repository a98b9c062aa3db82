//! The component that holds an entity's modifiers.

use super::batch::Posed;
use super::kinds::public::NodeEdit;
use super::kinds::{AnyModifier, Modifier, Sealed};
use crate::asset::Rig;
use crate::math::{Transform, quat};
use crate::program::Op;
use crate::simd::{Simd, prefetch_slice};
use crate::time::Time;

/// What changes an entity's [`Pose`](crate::Pose) after its clips are blended, in order.
///
/// Modifiers run in SIMD batches each time that the pose is sampled, before its matrices are made.
/// One at a weight of 0 costs nothing. Their targets are in world space if the entity has a
/// `Transform`, and else in model space. On a prop, only a [`NodeEdit`] of its own node does anything.
///
/// ```
/// use animbake::{IkGoal, Modifiers, NodeEdit};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let mut modifiers = Modifiers::new()
///     .with(NodeEdit::offset(rig.node("hips")?).translation([0.0, -0.1, 0.0]))
///     .with(IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0])?);
///
/// // Each frame:
/// if let Some(gaze) = modifiers.get_mut::<IkGoal>(0) {
///     (gaze.target, gaze.weight) = ([2.0, 1.7, 3.0], 1.0);
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Modifiers {
    list: Vec<AnyModifier>,
    /// What motions have offset nodes by, in order of node. They come first, and each goes when it
    /// changes nothing.
    offsets: Vec<AnyModifier>,
}

impl Modifiers {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `modifier` after the others.
    #[must_use]
    pub fn with(mut self, modifier: impl Modifier) -> Self {
        self.push(modifier);
        self
    }

    /// The same, in place.
    pub fn push(&mut self, modifier: impl Modifier) {
        self.list.push(modifier.wrap());
    }

    /// One of those of type `M`, counted from 0 in the order that they were added.
    pub fn get<M: Modifier>(&self, index: usize) -> Option<&M> {
        self.list.iter().filter_map(M::peek).nth(index)
    }

    /// The same, to change.
    pub fn get_mut<M: Modifier>(&mut self, index: usize) -> Option<&mut M> {
        self.list.iter_mut().filter_map(M::peek_mut).nth(index)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch_slice(&self.list);
    }

    /// Lets time pass for those that move by themselves.
    #[inline]
    pub(crate) fn wait(&mut self, span: Time) {
        self.list.iter_mut().for_each(|modifier| modifier.wait(span));
    }

    /// Appends an op for each that acts on a pose of `rig`, and adds it to the list that the ops name.
    #[inline]
    pub(crate) fn push_ops<'a>(
        &'a mut self,
        rig: &Rig,
        ops: &mut Vec<Op>,
        named: &mut Vec<Option<&'a mut AnyModifier>>,
    ) {
        let mut end_of_unsimulated = ops.len();
        for modifier in self.offsets.iter_mut().chain(&mut self.list) {
            let Some((kind, node)) = modifier.kind_and_node(rig) else { continue };
            let op = Op::Modify { modifier: named.len() as u32, kind, node };
            if modifier.is_simulated() {
                ops.push(op);
            } else {
                ops.insert(end_of_unsimulated, op);
                end_of_unsimulated += 1;
            }
            named.push(Some(modifier));
        }
    }

    /// Runs those that are not simulated on one character, and so changes none of them.
    pub(crate) fn apply_unsimulated(&mut self, simd: Simd, posed: &mut Posed) {
        for modifier in self.offsets.iter_mut().chain(&mut self.list) {
            if !modifier.is_simulated() && modifier.kind_and_node(posed.rig).is_some() {
                AnyModifier::apply(simd, &mut [modifier], posed);
            }
        }
    }

    fn offsets(&self) -> impl Iterator<Item = &NodeEdit> {
        self.offsets.iter().filter_map(NodeEdit::peek)
    }

    /// What motions have offset `node` by.
    pub(crate) fn offset(&self, node: usize) -> Transform {
        let edit = self.offsets().find(|edit| edit.node == node);
        let edit = edit.copied().unwrap_or(NodeEdit::offset(node));
        Transform {
            translation: edit.translation.unwrap_or([0.0; 3]),
            rotation: edit.rotation.unwrap_or(quat::IDENTITY),
            scale: edit.scale.unwrap_or([1.0; 3]),
        }
    }

    pub(crate) fn set_offset(
        &mut self,
        node: usize,
        Transform { translation, rotation, scale }: Transform,
    ) {
        let mut edit = NodeEdit::offset(node);
        edit.translation = Some(translation).filter(|&own| own != [0.0; 3]);
        edit.rotation = Some(rotation).filter(|&own| own != quat::IDENTITY);
        edit.scale = Some(scale).filter(|&own| own != [1.0; 3]);
        let place = self.offsets().take_while(|other| other.node < node).count();
        if self.offsets().nth(place).is_some_and(|other| other.node == node) {
            self.offsets.remove(place);
        }
        if edit != NodeEdit::offset(node) {
            self.offsets.insert(place, edit.wrap());
        }
    }

    /// Applies the offsets, and the edits of `node`, to a prop that shows that node.
    pub(crate) fn edit_prop(&self, node: usize, transform: &mut Transform) {
        let edits = self.list.iter().filter_map(NodeEdit::peek);
        let edits = self.offsets().chain(edits.filter(|edit| edit.node == node));
        edits.for_each(|edit| edit.apply_to(transform));
    }
}

impl Clone for Modifiers {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), offsets: self.offsets.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.offsets.clone_from(&other.offsets);
    }
}
