//! The component that holds an entity's modifiers.

use std::sync::Arc;

use super::batch::Posed;
use super::key::{Key, ModifierHandle, ModifierKey};
use super::kinds::public::{IkChain, IkGoal, NodeEdit, SpringChain};
use super::kinds::{AnyModifier, Modifier, Sealed};
use super::solved::Solved;
use super::trail::Carry;
use crate::asset::{Library, Rig};
use crate::error::Error;
use crate::math::{Transform, quat};
use crate::program::Op;
use crate::simd::{Simd, prefetch, prefetch_slice};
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
///     .with_named("gaze", IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0])?);
///
/// // Each frame:
/// if let Some(gaze) = modifiers.get_mut::<IkGoal>("gaze") {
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
    /// Each name, with its place in the list. Clones share them.
    names: Option<Arc<Vec<(String, usize)>>>,
    /// Whether the step has put its entity in place, if that is attached to another. They wait for that.
    pub(crate) is_placed: bool,
    /// What the CPU has worked out, for a character that is posed on the GPU.
    pub(super) solved: Option<Box<Solved>>,
    /// Where such a character's model stood as they were due to run in this step. A new target is for a new
    /// place, so any change by the game clears it.
    pub(super) aimed_from: Option<Transform>,
    /// Whether a platform has moved it since the recorder last asked.
    pub(crate) has_ridden: bool,
}

impl Modifiers {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The spring chains that were baked into `library`, such as a VRM avatar's hair. Each has the name
    /// of its top node.
    pub fn baked(library: &Library) -> Self {
        Self::new().with_baked(library)
    }

    /// Adds those, or replaces the ones of the same names, as after a reload.
    #[must_use]
    pub fn with_baked(mut self, library: &Library) -> Self {
        let rig = library.rig();
        for (top, chain) in SpringChain::baked(&rig, library.springs()) {
            self.insert(rig.name(top), chain);
        }
        self
    }

    /// Adds `modifier` after the others.
    #[must_use]
    pub fn with(mut self, modifier: impl Modifier) -> Self {
        self.push(modifier);
        self
    }

    /// The same, in place.
    pub fn push(&mut self, modifier: impl Modifier) {
        self.aimed_from = None;
        self.list.push(modifier.wrap());
    }

    /// Adds `modifier` under a name. It takes the place of one that has that name already.
    #[must_use]
    pub fn with_named(mut self, name: &str, modifier: impl Modifier) -> Self {
        self.insert(name, modifier);
        self
    }

    /// The same, in place.
    pub fn insert<M: Modifier>(&mut self, name: &str, modifier: M) -> ModifierHandle<M> {
        ModifierHandle::new(self.put(name, modifier.wrap()))
    }

    /// Gives the number of its name.
    fn put(&mut self, name: &str, modifier: AnyModifier) -> usize {
        self.aimed_from = None;
        if let Some((number, place)) = self.look_up(name) {
            self.list[place] = modifier;
            return number;
        }
        let names = Arc::make_mut(self.names.get_or_insert_default());
        names.push((name.into(), self.list.len()));
        self.list.push(modifier);
        names.len() - 1
    }

    /// Brings those that `other` has too together, in its order, where the first of them is.
    pub(crate) fn order_like(&mut self, other: &Self) {
        let mut ranks = vec![None; self.list.len()];
        self.names().for_each(|(name, place)| ranks[place] = other.place_of(name));
        let Some(first) = ranks.iter().position(Option::is_some) else { return };
        let mut order = Vec::from_iter(self.list.drain(..).enumerate());
        order.sort_by_key(|&(old, _)| ranks[old].map_or((old, 0), |rank| (first, rank)));
        for (_, place) in Arc::make_mut(self.names.get_or_insert_default()) {
            *place = order.iter().take_while(|(old, _)| old != place).count();
        }
        self.list.extend(order.into_iter().map(|(_, modifier)| modifier));
    }

    /// Takes the modifier of that name from `other`. If that has no target, the old one's stays.
    pub(crate) fn renew(&mut self, name: &str, other: &Self) {
        let Some(place) = other.place_of(name) else { return };
        let old = self.target_of(name).map(|target| *target);
        self.put(name, other.list[place].clone());
        if let (Some(old), Some(new @ [0.0, 0.0, 0.0])) = (old, self.target_of(name)) {
            *new = old;
        }
    }

    fn target_of(&mut self, name: &str) -> Option<&mut [f32; 3]> {
        let place = self.place_of(name)?;
        match &mut self.list[place] {
            AnyModifier::IkGoal(IkGoal { target, .. })
            | AnyModifier::IkChain(IkChain { target, .. }) => Some(target),
            _ => None,
        }
    }

    pub(crate) fn weight(&self, name: &str) -> Option<f32> {
        Some(self.list[self.place_of(name)?].weight())
    }

    #[inline]
    pub(crate) fn set_weight(&mut self, name: &str, weight: f32) {
        if let Some(place) = self.place_of(name) {
            self.list[place].set_weight(weight);
        }
    }

    /// The handle of the `M` of that name, or an error that suggests the nearest.
    pub fn handle<M: Modifier>(&self, name: &str) -> Result<ModifierHandle<M>, Error> {
        let names = self.names().map(|(name, _)| name);
        let (number, place) =
            self.look_up(name).ok_or_else(|| Error::unknown("modifier", name, names))?;
        if M::peek(&self.list[place]).is_none() {
            let kind = std::any::type_name::<M>().rsplit("::").next().unwrap_or_default();
            return Err(Error::Invalid(format!("the modifier {name:?} is not of type `{kind}`")));
        }
        Ok(ModifierHandle::new(number))
    }

    /// The modifier of that name, handle or index, if there is one and it is an `M`.
    pub fn get<M: Modifier>(&self, key: impl ModifierKey<M>) -> Option<&M> {
        M::peek(self.list.get(self.find(key)?)?)
    }

    /// The same, to change.
    pub fn get_mut<M: Modifier>(&mut self, key: impl ModifierKey<M>) -> Option<&mut M> {
        let place = self.find(key)?;
        self.aimed_from = None;
        M::peek_mut(self.list.get_mut(place)?)
    }

    /// Tells them that the platform under the entity has moved from `before` to `after`, and taken the
    /// entity along. Locked feet then stay on it, and spring bones rest as they do on the ground.
    pub fn ride(&mut self, before: &Transform, after: &Transform) {
        self.has_ridden |= before != after;
        if let Some(carry) = Carry::between(before, after) {
            self.list.iter_mut().for_each(|modifier| modifier.carry(&carry));
        }
    }

    fn find<M: Modifier>(&self, key: impl ModifierKey<M>) -> Option<usize> {
        match key.key() {
            Key::Name(name) => self.place_of(name),
            Key::Handle(number) => Some(self.names.as_ref()?.get(number)?.1),
            Key::Index(index) => {
                (0..self.list.len()).filter(|&own| M::peek(&self.list[own]).is_some()).nth(index)
            }
        }
    }

    pub(super) fn list(&self) -> &[AnyModifier] {
        &self.list
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, usize)> + Clone {
        self.names.iter().flat_map(|names| names.iter()).map(|(name, place)| (&**name, *place))
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.look_up(name).map(|(_, place)| place)
    }

    /// The number of a name, and its modifier's place in the list.
    fn look_up(&self, name: &str) -> Option<(usize, usize)> {
        let mut names = self.names().enumerate();
        names.find_map(|(number, (own, place))| (own == name).then_some((number, place)))
    }

    /// Fetches what they keep on the heap. This reads what `prefetch` fetches.
    #[inline(always)]
    pub(crate) fn prefetch_further(&self) {
        self.list.iter().for_each(AnyModifier::prefetch);
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch_slice(&self.list);
        self.solved.iter().for_each(|solved| prefetch(&**solved));
    }

    /// Lets time pass for those that keep a state.
    #[inline]
    pub(crate) fn wait(&mut self, span: Time) {
        self.aimed_from = None;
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
            ops.push(op);
            if !modifier.is_simulated() {
                if end_of_unsimulated + 1 < ops.len() {
                    ops[end_of_unsimulated..].rotate_right(1);
                }
                end_of_unsimulated += 1;
            }
            named.push(Some(modifier));
        }
    }

    /// Runs those that are not simulated on one character.
    pub(crate) fn apply_unsimulated(&mut self, simd: Simd, posed: &mut Posed) {
        for modifier in self.offsets.iter_mut().chain(&mut self.list) {
            if !modifier.is_simulated() && modifier.kind_and_node(posed.rig).is_some() {
                AnyModifier::apply(simd, &mut [modifier], posed);
            }
        }
    }

    /// All of them, in the order that those which are not simulated run in.
    #[inline]
    pub(super) fn all(&self) -> impl Iterator<Item = &AnyModifier> {
        self.offsets.iter().chain(&self.list)
    }

    #[inline]
    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut AnyModifier> {
        self.offsets.iter_mut().chain(&mut self.list)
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
        Self {
            list: self.list.clone(),
            offsets: self.offsets.clone(),
            names: self.names.clone(),
            is_placed: false,
            has_ridden: false,
            solved: self.solved.clone(),
            aimed_from: self.aimed_from,
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.offsets.clone_from(&other.offsets);
        self.names.clone_from(&other.names);
        self.solved.clone_from(&other.solved);
        self.aimed_from = other.aimed_from;
    }
}
