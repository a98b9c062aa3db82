//! Poses the character as the source is posed.
//!
//! A node's turn is its rotation from the reference pose, in body space. Turns carry over whatever
//! the two rigs' bone axes are.

use std::sync::Arc;

use super::alignment::Aligner;
use super::body::Body;
use super::geometry::{DQuat, DVec3};
use super::humanoid::BodyPart;
use super::legs::Legs;
use super::links::{self, Link};
use super::pairing::Pairing;
use super::skeleton::Placed;

/// All that is needed to put one file's clips on one character.
pub struct Transfer {
    pub character: Arc<Body>,
    pub source: Body,
    /// The character's, then the source's, if they are human.
    pub legs: Option<[Legs; 2]>,
    pub links: Vec<Link>,
    /// For each link, its turn when the source is in its own reference pose.
    alignments: Vec<DQuat>,
    /// For each link, what the user adds to its turn. It is empty if there is nothing.
    offsets: Vec<DQuat>,
    /// How much larger the character is.
    pub scale: f64,
    /// Where the source's origin is for the character.
    origin: DVec3,
}

/// Where one link is, in body space.
#[derive(Clone, Copy)]
pub struct LinkPose {
    pub turn: DQuat,
    pub position: DVec3,
}

impl Transfer {
    pub fn new(
        character: Arc<Body>,
        source: Body,
        legs: Option<[Legs; 2]>,
        pairing: &Pairing,
    ) -> Self {
        let links = links::links(&character, pairing);
        let (bodies, is_congruent) = ([&*character, &source], pairing.is_congruent);
        let alignments = Aligner { bodies, legs: legs.as_ref(), is_congruent }.turns(&links);
        let (scale, origin) = match &legs {
            Some([own, theirs]) => {
                let scale = own.length / theirs.length;
                let apart = own.hips(&character.placed) - theirs.hips(&source.placed) * scale;
                // One skeleton at one height has one floor, however its feet rest.
                let is_level = is_congruent
                    && source.neutral.is_authored()
                    && apart.y.abs() < 0.005 * own.length;
                let floors = own.ankle_height - scale * theirs.ankle_height;
                (scale, if is_level { apart } else { apart.with_y(floors) })
            }
            None => (ratio_of_sizes(&character, &source, &links), DVec3::ZERO),
        };
        Self { character, source, legs, links, alignments, offsets: Vec::new(), scale, origin }
    }

    /// Turns a part further in every pose, about body space's axes as the part above carries them.
    ///
    /// The nodes of a chain share the turn.
    pub fn add_offset(&mut self, part: BodyPart, offset: DQuat) {
        let is_part = |link: &Link| link.part == Some(part);
        let share =
            offset.share(1.0 / self.links.iter().filter(|link| is_part(link)).count() as f64);
        self.offsets.resize(self.links.len(), DQuat::IDENTITY);
        for (offset, _) in self.offsets.iter_mut().zip(&self.links).filter(|it| is_part(it.1)) {
            *offset = share * *offset;
        }
    }

    /// The source's node that a link follows alone, and the link's axes as that node sees them.
    pub fn partner(&self, link: usize) -> Option<(usize, DQuat)> {
        let theirs = self.links[link].follows.filter(|blend| blend.from == blend.to)?.to;
        let own = self.alignments[link] * self.character.placed[self.links[link].node].rotation;
        Some((theirs, self.source.placed[theirs].rotation.conjugate() * own))
    }

    /// From the source's model space to the character's, for directions.
    pub fn facing(&self) -> DQuat {
        self.character.facing * self.source.facing.conjugate()
    }

    pub fn is_human(&self) -> bool {
        self.legs.is_some()
    }

    /// For each of the source's nodes, whether the character shows its turns.
    pub fn followed(&self) -> Vec<bool> {
        let skeleton = &self.source.skeleton;
        let mut is_followed = vec![false; skeleton.nodes().len()];
        for blend in self.links.iter().filter_map(|link| link.follows) {
            is_followed[blend.from] = true;
            is_followed[blend.to] = true;
        }
        let holds = skeleton.holders(|node| is_followed[node]);
        skeleton.nodes().map(|node| is_followed[node] || holds[node]).collect()
    }

    /// `source` is the source's pose, in body space.
    pub fn pose(&self, source: &[Placed]) -> Vec<LinkPose> {
        let mut pose: Vec<LinkPose> = Vec::with_capacity(self.links.len());
        for (link, &alignment) in self.links.iter().zip(&self.alignments) {
            let turn = match link.follows {
                Some(blend) if blend.share == 0.0 => self.turn_of(source, blend.from) * alignment,
                Some(blend) => {
                    let [from, to] = [blend.from, blend.to].map(|node| self.turn_of(source, node));
                    from.slerp(to, blend.share) * alignment
                }
                None => link.parent.map_or(DQuat::IDENTITY, |parent| pose[parent].turn),
            };
            pose.push(LinkPose { turn, position: DVec3::ZERO });
        }
        self.apply_offsets(&mut pose);
        self.place(&mut pose, source, 0.0);
        pose
    }

    fn apply_offsets(&self, pose: &mut [LinkPose]) {
        let mut added: Vec<DQuat> = Vec::with_capacity(self.offsets.len());
        for (index, (link, &offset)) in self.links.iter().zip(&self.offsets).enumerate() {
            let above = pose[link.parent.unwrap_or(index)].turn;
            let inherited = link.parent.map_or(DQuat::IDENTITY, |parent| added[parent]);
            added.push(above * offset * above.conjugate() * inherited);
            pose[index].turn = added[index] * pose[index].turn;
        }
    }

    /// Works out the positions from the turns, with the hips lowered by `drop`.
    pub fn place(&self, pose: &mut [LinkPose], source: &[Placed], drop: f64) {
        let character = &self.character;
        for (index, link) in self.links.iter().enumerate() {
            let at_rest = character.position(link.node);
            pose[index].position = match (&self.legs, link.parent) {
                (Some([own, theirs]), _) if link.part == Some(BodyPart::Hips) => {
                    // Rigs put the hips' node at any height, but agree on where legs start.
                    let hip_joints = self.origin + theirs.hips(source) * self.scale;
                    let from_node = pose[index].turn * (own.hips(&character.placed) - at_rest);
                    hip_joints - from_node - DVec3::Y * drop
                }
                (_, Some(parent)) => {
                    let bone = at_rest - character.position(self.links[parent].node);
                    pose[parent].position + pose[parent].turn * bone + self.shift(link, source)
                }
                (_, None) => at_rest + self.shift(link, source),
            };
        }
    }

    /// Whether a link moves away from its parent as its source does. Parts keep their lengths.
    pub fn shifts(&self, link: &Link) -> bool {
        link.follows.is_some() && link.part.is_none_or(|part| part == BodyPart::Root)
    }

    fn shift(&self, link: &Link, source: &[Placed]) -> DVec3 {
        let Some(node) = link.follows.filter(|_| self.shifts(link)).map(|blend| blend.to) else {
            return DVec3::ZERO;
        };
        let unshifted = match link.parent.and_then(|parent| self.links[parent].follows) {
            Some(above) => {
                let bone = self.source.vector(above.to, node);
                source[above.to].position() + self.turn_of(source, above.to) * bone
            }
            None => self.source.position(node),
        };
        (source[node].position() - unshifted) * self.scale
    }

    pub fn turn_of(&self, source: &[Placed], node: usize) -> DQuat {
        source[node].rotation * self.source.placed[node].rotation.conjugate()
    }
}

/// By the heights of the nodes that follow each other, which is much as by legs; or by their spread.
fn ratio_of_sizes(character: &Body, source: &Body, links: &[Link]) -> f64 {
    let pairs = links.iter().filter_map(|link| Some((link.node, link.follows?.to)));
    let (own, theirs): (Vec<DVec3>, Vec<DVec3>) =
        pairs.map(|(own, theirs)| (character.position(own), source.position(theirs))).unzip();
    let spread =
        |points: &[DVec3]| points.iter().map(|point| point.distance(points[0])).sum::<f64>();
    let height = |points: &[DVec3]| {
        Some(points.iter().map(|point| point.y).sum::<f64>())
            .filter(|&sum| sum > 0.2 * spread(points))
    };
    let by_height = height(&own).zip(height(&theirs)).map(|(own, theirs)| own / theirs);
    by_height.or(Some(spread(&own) / spread(&theirs))).filter(|r| r.is_normal()).unwrap_or(1.0)
}
