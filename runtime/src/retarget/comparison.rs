//! Tells whether two rigs are one skeleton, so that clips need only be bound by name.
//!
//! Their rest poses may differ: a clip file often rests in its first frame.

use super::humanoid::{BodyPart, Humanoid};
use super::skeleton::Skeleton;

/// One bone tells of another skeleton if it differs by this share of its length or by so many radians
/// in its parent, and by this share of the rig's size.
const GROSS: Margin = Margin { length: 0.1, angle: 0.35, size: 0.01 };
/// So do a third of the bones, by these.
const FINE: Margin = Margin { length: 0.015, angle: 0.05, size: 0.0005 };

struct Margin {
    length: f64,
    angle: f64,
    size: f64,
}

/// What a source's clips do with one of its nodes.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_keyed: bool,
    pub moves: bool,
    /// Its translation changes, so where it rests says nothing of the skeleton.
    pub slides: bool,
}

/// The character and the source, side by side.
pub struct Comparison<'a> {
    pub own: &'a Skeleton,
    pub theirs: &'a Skeleton,
    /// The character's parts, then the source's.
    pub parts: [&'a Humanoid; 2],
    /// For each of the source's nodes, the character's node of that name.
    pub bound: &'a [Option<usize>],
    /// For each of the source's nodes.
    pub usage: &'a [Usage],
}

/// Whether half of the source's moving nodes are bound, or most of the joints of the character `own`.
pub fn names_agree(own: &Skeleton, bound: &[Option<usize>], usage: &[Usage]) -> bool {
    let is_still = usage.iter().all(|usage| !usage.moves);
    let is_used = |node: &usize| usage[*node].moves || is_still && usage[*node].is_keyed;
    let used = (0..usage.len()).filter(is_used);
    let driven: Vec<usize> = used.clone().filter_map(|node| bound[node]).collect();
    let has_skin = own.skinned.contains(&true);
    let is_joint = |node: &usize| own.skinned[*node] || !has_skin;
    let bound_joints = bound.iter().flatten().copied().filter(is_joint).count();
    2 * driven.len() >= used.count()
        || !driven.is_empty() && 4 * bound_joints >= 3 * own.nodes().filter(is_joint).count()
}

impl Comparison<'_> {
    /// The first way in which the source is another skeleton, in words.
    pub fn difference(&self) -> Option<String> {
        self.other_structure().or_else(|| self.other_bones()).or_else(|| self.other_rolls())
    }

    /// Copying each node's transform to its namesake would not even move the same bones.
    pub fn other_structure(&self) -> Option<String> {
        let others = || "its nodes have other names".to_owned();
        (!names_agree(self.own, self.bound, self.usage))
            .then(others)
            .or_else(|| self.other_parts())
            .or_else(|| self.other_parents())
    }

    /// Of two humanoids, a part that moves is not bound, though the character has it.
    fn other_parts(&self) -> Option<String> {
        let [own, theirs] = self.parts;
        let strays = theirs.joints().find(|joint| {
            let is_free = |node: &usize| !self.bound.contains(&Some(*node));
            self.usage[joint.node].is_keyed
                && self.bound[joint.node].is_none()
                && own.chain(joint.part).get(joint.index).is_some_and(is_free)
        });
        strays.map(|joint| format!("its {} has another name", joint.part.key()))
    }

    /// A node that matters hangs from another, or from one that moves and is not bound.
    fn other_parents(&self) -> Option<String> {
        let theirs = self.theirs;
        let is_under_bound = theirs.subtrees(|node| self.bound[node].is_some());
        let is_moved = theirs.subtrees(|node| self.usage[node].moves);
        let differs = |node: usize| {
            let (own, parent) = self.bound[node].zip(theirs.parents[node])?;
            // A mesh may hang anywhere, since its skin places it.
            let matters = self.usage[node].is_keyed || is_moved[parent] && self.own.skinned[own];
            let is_other = match self.bound[parent] {
                Some(own_parent) => self.own.parents[own] != Some(own_parent),
                None => is_under_bound[parent] || is_moved[parent],
            };
            (matters && is_other).then(|| format!("{:?} has another parent", self.own.names[own]))
        };
        theirs.nodes().find_map(differs)
    }

    /// The source's nodes that are at the ends of bones in both rigs, each with the character's.
    fn bones(&self) -> Vec<(usize, usize)> {
        let own = self.own;
        let humanoid = Some(self.parts[0]).filter(|parts| parts.missing().is_empty());
        // Of a humanoid only the body counts, below its hips, and of any other rig all but its base.
        let mut is_in_body = vec![humanoid.is_none(); own.nodes().len()];
        for joint in humanoid.iter().flat_map(|humanoid| humanoid.joints()) {
            if let Some(above) = joint.hangs_from.filter(|&above| own.is_below(joint.node, above)) {
                own.path(above, joint.node).into_iter().for_each(|node| is_in_body[node] = true);
            }
        }
        let is_driven = self.theirs.subtrees(|node| self.usage[node].is_keyed);
        let slight = GROSS.size * own.size();
        let is_off_base = own.subtrees(|node| own.position(node).length() >= slight);
        let is_base = |node: usize| humanoid.is_none() && !is_off_base[node];
        let bone = |node: usize| {
            let own_node = self.bound[node].filter(|&it| is_in_body[it])?;
            let parent = self.bound[self.theirs.parents[node]?]?;
            let is_bone = own.parents[own_node] == Some(parent) && !is_base(parent);
            let matters = is_driven[node] || humanoid.is_some();
            (is_bone && matters && !self.usage[node].slides).then_some((node, own_node))
        };
        self.theirs.nodes().filter_map(bone).collect()
    }

    /// Bones have other lengths, or lie along other axes of their parents.
    fn other_bones(&self) -> Option<String> {
        let size = self.own.size();
        let fault = |&(node, own): &(usize, usize), margin: &Margin| {
            let parent = self.own.parents[own]?;
            let unit = self.own.at_rest[parent].unit();
            let wanted = self.own.rest[own].translation * unit;
            let bone = self.theirs.rest[node].translation * unit;
            let (own_length, length) = (wanted.length(), bone.length());
            if bone.distance(wanted) <= margin.size * size {
                None
            } else if (length - own_length).abs() > margin.length * own_length {
                let name = &self.own.names[own];
                Some(format!(
                    "{name:?} is {length:.3} from its parent, and {own_length:.3} in the rig"
                ))
            } else {
                let angle = bone.angle_between(wanted);
                (angle > margin.angle).then(|| self.other_axes(parent, angle))
            }
        };
        let bones = self.bones();
        // A prop that is held another way in these clips is no bone of the skeleton.
        let is_prop = |&(node, own): &(usize, usize)| {
            self.usage[node].is_keyed && self.own.children[own].is_empty() && !self.own.skinned[own]
        };
        let gross = bones.iter().filter(|bone| !is_prop(bone)).find_map(|bone| fault(bone, &GROSS));
        let fine: Vec<String> = bones.iter().filter_map(|bone| fault(bone, &FINE)).collect();
        let are_many = fine.len() > 1 && 3 * fine.len() >= bones.len();
        gross.or(fine.into_iter().next().filter(|_| are_many))
    }

    /// Every joint rests in the same place, and yet a bone is turned about its length.
    fn other_rolls(&self) -> Option<String> {
        let slight = GROSS.size * self.own.size();
        let pairs = || self.theirs.nodes().filter_map(|node| Some((node, self.bound[node]?)));
        let bones =
            || pairs().filter(|&(node, own)| self.usage[node].is_keyed && self.own.skinned[own]);
        let is_elsewhere = |(node, own): (usize, usize)| {
            self.theirs.position(node).distance(self.own.position(own)) > slight
        };
        if bones().count() < 3 || pairs().any(is_elsewhere) {
            return None;
        }
        let angle = |(node, own): (usize, usize)| {
            self.theirs.at_rest[node].rotation.angle_between(self.own.at_rest[own].rotation)
        };
        // A head that only looks aside moves no joint either.
        let head = self.parts[0].node(BodyPart::Head);
        let is_bone = |own: usize| !self.own.children[own].is_empty() && Some(own) != head;
        let pair = bones().find(|&pair| is_bone(pair.1) && angle(pair) > GROSS.angle)?;
        Some(self.other_axes(pair.1, angle(pair)))
    }

    fn other_axes(&self, own: usize, angle: f64) -> String {
        format!("the axes of {:?} differ by {:.0}°", self.own.names[own], angle.to_degrees())
    }
}
