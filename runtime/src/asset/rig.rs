//! The nodes that clips animate, with their rest pose, morph targets, named tracks and skins.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::blocks::BlockSet;
use super::hierarchy::Hierarchy;
use super::layout::Layout;
use super::rest_pose::RestPose;
use crate::blob::schema;
use crate::error::Error;
use crate::math::{Matrix, Quad, Transform};
use crate::names::NameIndex;

/// A hierarchy of nodes. It is a shared handle, cheap to clone.
///
/// A node is an index under [`node_count`](Self::node_count), and parents come before their
/// children. As with a slice, an index out of range panics. Two rigs are equal when their contents
/// are, whichever blobs they came from.
///
/// ```
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
/// let rig = library.rig();
/// let head = rig.node("head")?; // look a node up once, and keep its index
/// assert_eq!(rig.parent(head), Some(rig.node("neck")?));
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Rig(Arc<RigData>);

struct RigData {
    stored: schema::Rig,
    fingerprint: u64,
    layout: Layout,
    rest: RestPose,
    hierarchy: Hierarchy,
    /// Where each of the morphs starts among the floats, then each named track, then their end.
    float_starts: Box<[usize]>,
    switches: Box<[usize]>,
    node_names: NameIndex,
    track_names: NameIndex,
    /// What [`Rig::share`] has lately given out. It drops the dead and the oldest as it adds one.
    shared: Mutex<Vec<Weak<dyn Any + Send + Sync>>>,
}

/// The properties of glTF's Khronos extensions that are true or false.
const SWITCHES: [&str; 3] = ["visible", "selectable", "hoverable"];

impl Rig {
    pub(super) fn new(stored: &schema::Rig) -> Self {
        let layout = Layout { nodes: stored.nodes.len(), floats: stored.floats().count() };
        let mut quads = layout.no_change();
        for (index, node) in stored.nodes.iter().enumerate() {
            layout.set_transform(&mut quads, index, bytemuck::cast(node.rest));
        }
        let cells = &mut quads.as_flattened_mut()[layout.float_cell(0)..];
        cells.iter_mut().zip(stored.floats()).for_each(|(cell, rest)| *cell = rest);

        let joints = stored.skins.iter().flat_map(|s| s.joints.iter().zip(&s.inverse_binds));
        let joints = joints.map(|(&node, &rows)| (node, Matrix { rows })).collect();
        let hierarchy = Hierarchy::new(stored, &vec![true; layout.nodes], joints);
        let widths = stored.morphs.iter().map(|morphs| morphs.rest.len());
        let widths = widths.chain(stored.tracks.iter().map(|track| track.rest.len())).chain([0]);
        let float_starts: Box<[usize]> =
            widths.scan(0, |at, width| Some(std::mem::replace(at, *at + width))).collect();

        let tracks = stored.tracks.iter().zip(&float_starts[stored.morphs.len()..]);
        let switches = tracks.filter(|(track, _)| {
            let property = track.name.rsplit('/').next().unwrap_or_default();
            track.rest.len() == 1 && SWITCHES.contains(&property)
        });
        let switches: Box<[usize]> = switches.map(|(_, &float)| layout.float_cell(float)).collect();
        round_switches(&switches, &mut quads);
        Self(Arc::new(RigData {
            fingerprint: fingerprint(stored),
            stored: stored.clone(),
            layout,
            rest: RestPose::new(layout, &hierarchy, quads),
            hierarchy,
            float_starts,
            switches,
            node_names: NameIndex::default(),
            track_names: NameIndex::default(),
            shared: Mutex::default(),
        }))
    }

    /// How many nodes there are.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.layout().nodes
    }

    /// The node of that name, or an error that suggests the nearest.
    pub fn node(&self, name: &str) -> Result<usize, Error> {
        let name_of = |node| self.name(node);
        let found = self.0.node_names.find(name, self.node_count(), name_of);
        found.ok_or_else(|| Error::unknown("node", name, (0..self.node_count()).map(name_of)))
    }

    /// A node's name, which no other node has.
    pub fn name(&self, node: usize) -> &str {
        &self.0.stored.nodes[node].name
    }

    /// A node's parent, or `None` for a root.
    #[inline]
    pub fn parent(&self, node: usize) -> Option<usize> {
        let parent = self.0.stored.nodes[node].parent;
        (parent != schema::NO_PARENT).then_some(parent as usize)
    }

    /// A node's index in the glTF file that it was baked from.
    pub fn source_index(&self, node: usize) -> usize {
        self.0.stored.nodes[node].source as usize
    }

    /// The node that has `index` in the glTF file, unless it was stripped. It is a search.
    pub fn node_of_source(&self, index: usize) -> Option<usize> {
        (0..self.node_count()).find(|&node| self.source_index(node) == index)
    }

    /// A node's local transform when nothing animates it.
    pub fn rest(&self, node: usize) -> Transform {
        self.layout().transform(self.rest_pose().quads(), node)
    }

    /// The diagonal of the box round the nodes' rest origins, or 1 where that is under 0.001.
    pub fn size(&self) -> f32 {
        self.0.stored.size
    }

    /// The names of a node's morph targets, in the order of [`Pose::weights`](crate::Pose::weights).
    pub fn morph_targets(&self, node: usize) -> impl ExactSizeIterator<Item = &str> {
        let names = self.morphs(node).map(|index| &*self.0.stored.morphs[index].names);
        names.unwrap_or_default().iter().map(String::as_str)
    }

    /// Each named track's name and number of components.
    pub fn tracks(&self) -> impl ExactSizeIterator<Item = (&str, usize)> + Clone {
        self.0.stored.tracks.iter().map(|track| (&*track.name, track.rest.len()))
    }

    /// How many skins there are.
    pub fn skin_count(&self) -> usize {
        self.0.stored.skins.len()
    }

    /// The node of each of a skin's joints, in the glTF's order.
    pub fn joints(&self, skin: usize) -> impl ExactSizeIterator<Item = usize> {
        self.0.stored.skins[skin].joints.iter().map(|&node| node as usize)
    }

    /// The inverse bind matrix of each of a skin's joints.
    pub fn inverse_binds(&self, skin: usize) -> &[Matrix] {
        bytemuck::cast_slice(&self.0.stored.skins[skin].inverse_binds)
    }

    /// How many joints all the skins have together.
    pub fn joint_count(&self) -> usize {
        self.hierarchy().joints.len()
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> Layout {
        self.0.layout
    }

    #[inline(always)]
    pub(crate) fn rest_pose(&self) -> &RestPose {
        &self.0.rest
    }

    #[inline(always)]
    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.0.hierarchy
    }

    /// A well-mixed hash of its contents.
    #[inline(always)]
    pub(crate) fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    pub(crate) fn stored(&self) -> &schema::Rig {
        &self.0.stored
    }

    /// The cells of the named tracks that are true or false, and so are never between 0 and 1.
    #[inline(always)]
    pub(crate) fn switches(&self) -> &[usize] {
        &self.0.switches
    }

    pub(crate) fn round_switches(&self, quads: &mut [Quad]) {
        round_switches(self.switches(), quads);
    }

    /// `node` and then its ancestors, up to a root.
    pub(crate) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The blocks that the place of `node` depends on.
    pub(crate) fn blocks_down_to(&self, node: usize) -> BlockSet {
        BlockSet::of_quads(self.ancestry(node).flat_map(|node| self.layout().of_node(node)))
    }

    fn morphs(&self, node: usize) -> Option<usize> {
        self.0.stored.morphs.binary_search_by_key(&node, |morphs| morphs.node as usize).ok()
    }

    fn float_cells(&self, index: usize) -> Range<usize> {
        let cell = |index: usize| self.layout().float_cell(self.0.float_starts[index]);
        cell(index)..cell(index + 1)
    }

    pub(crate) fn weight_cells(&self, node: usize) -> Range<usize> {
        self.morphs(node).map_or(0..0, |index| self.float_cells(index))
    }

    pub(crate) fn track_cells(&self, name: &str) -> Result<Range<usize>, Error> {
        let tracks = &self.0.stored.tracks;
        let found = self.0.track_names.find(name, tracks.len(), |track| &tracks[track].name);
        let names = self.tracks().map(|(name, _)| name);
        let index = found.ok_or_else(|| Error::unknown("track", name, names))?;
        Ok(self.float_cells(self.0.stored.morphs.len() + index))
    }

    /// How many generations each node is below `root`, if it is in that subtree.
    pub(crate) fn depths_below(&self, root: usize) -> Vec<Option<u32>> {
        let mut depths = vec![None; self.node_count()];
        depths[root] = Some(0);
        for node in root + 1..self.node_count() {
            depths[node] = self.parent(node).and_then(|parent| Some(depths[parent]? + 1));
        }
        depths
    }

    /// A handle to `value`, or to an equal one that is in use. Characters that were each set up alike
    /// then have the same memory, and their addresses tell that they can share a batch.
    pub(crate) fn share<T: Any + Send + Sync + PartialEq>(&self, value: T) -> Arc<T> {
        const MOST: usize = 256;
        let mut shared = self.0.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known = shared.iter().filter_map(|own| own.upgrade()?.downcast::<T>().ok());
        known.find(|own| **own == value).unwrap_or_else(|| {
            shared.retain(|own| own.strong_count() > 0);
            if shared.len() == MOST {
                shared.remove(0);
            }
            let new = Arc::new(value);
            shared.push(Arc::<T>::downgrade(&new));
            new
        })
    }

    /// Refuses `other` unless it is this rig. `what` names the thing that has it.
    pub(crate) fn admit(&self, other: &Self, what: impl fmt::Display) -> Result<(), Error> {
        if self == other { Ok(()) } else { Err(Error::WrongRig(what.to_string())) }
    }
}

fn round_switches(switches: &[usize], quads: &mut [Quad]) {
    let cells = quads.as_flattened_mut();
    switches.iter().for_each(|&cell| cells[cell] = f32::from(cells[cell] > 0.5));
}

fn fingerprint(rig: &schema::Rig) -> u64 {
    let bits = bytemuck::cast_slice::<f32, u32>;
    let hasher = &mut super::hasher();
    [rig.nodes.len(), rig.morphs.len(), rig.tracks.len(), rig.skins.len()].hash(hasher);
    rig.nodes.iter().for_each(|node| (&node.name, node.parent, bits(&node.rest)).hash(hasher));
    rig.morphs.iter().for_each(|each| (each.node, &each.names, bits(&each.rest)).hash(hasher));
    rig.tracks.iter().for_each(|track| (&track.name, bits(&track.rest)).hash(hasher));
    for skin in &rig.skins {
        (&skin.joints, bits(skin.inverse_binds.as_flattened().as_flattened())).hash(hasher);
    }
    hasher.finish()
}

impl PartialEq for Rig {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl Eq for Rig {}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rig({} nodes)", self.node_count())
    }
}
