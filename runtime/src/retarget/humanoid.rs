//! The parts of a human body, and the nodes of one rig that play them.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Left,
    Right,
}

/// A part that each side has one of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limb {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

/// In their order, each part comes after the one that it hangs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyPart {
    /// The node on the floor that some rigs travel with.
    Root,
    Hips,
    Spine,
    Neck,
    Head,
    Limb(Side, Limb),
}

/// The nodes of each part. The spine, the neck and a finger have a chain of them, from the hips out.
///
/// A part with an empty list is known to be absent.
#[derive(Clone, Default)]
pub struct Humanoid(pub BTreeMap<BodyPart, Vec<usize>>);

/// One node of a part.
#[derive(Clone, Copy)]
pub struct Joint {
    pub part: BodyPart,
    /// Its place in the part's chain.
    pub index: usize,
    pub node: usize,
    /// The node that it hangs from in the body, whatever its parent in the rig is.
    pub hangs_from: Option<usize>,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Its direction along x in body space.
    pub fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

impl Limb {
    pub const ARM: [Self; 3] = [Self::UpperArm, Self::LowerArm, Self::Hand];
    pub const LEG: [Self; 3] = [Self::UpperLeg, Self::LowerLeg, Self::Foot];
    pub const FINGERS: [Self; 5] =
        [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];
    const REQUIRED: [Self; 4] = [Self::UpperArm, Self::LowerArm, Self::UpperLeg, Self::LowerLeg];
    const KEYS: [(Self, &str); 13] = [
        (Self::Shoulder, "shoulder"),
        (Self::UpperArm, "upper-arm"),
        (Self::LowerArm, "lower-arm"),
        (Self::Hand, "hand"),
        (Self::Thumb, "thumb"),
        (Self::Index, "index"),
        (Self::Middle, "middle"),
        (Self::Ring, "ring"),
        (Self::Little, "little"),
        (Self::UpperLeg, "upper-leg"),
        (Self::LowerLeg, "lower-leg"),
        (Self::Foot, "foot"),
        (Self::Toes, "toes"),
    ];
}

impl BodyPart {
    pub fn all() -> impl Iterator<Item = Self> {
        let limbs = |side| Limb::KEYS.map(|(limb, _)| Self::Limb(side, limb));
        let trunk = [Self::Root, Self::Hips, Self::Spine, Self::Neck, Self::Head];
        trunk.into_iter().chain(Side::BOTH.into_iter().flat_map(limbs))
    }

    /// Its name in a bone map and in messages.
    pub fn key(self) -> String {
        match self {
            Self::Root => "root".into(),
            Self::Hips => "hips".into(),
            Self::Spine => "spine".into(),
            Self::Neck => "neck".into(),
            Self::Head => "head".into(),
            Self::Limb(Side::Left, limb) => format!("left-{}", Limb::KEYS[limb as usize].1),
            Self::Limb(Side::Right, limb) => format!("right-{}", Limb::KEYS[limb as usize].1),
        }
    }

    pub fn is_chain(self) -> bool {
        match self {
            Self::Limb(_, limb) => Limb::FINGERS.contains(&limb),
            _ => self == Self::Spine || self == Self::Neck,
        }
    }

    pub fn is_required(self) -> bool {
        self == Self::Hips || matches!(self, Self::Limb(_, limb) if Limb::REQUIRED.contains(&limb))
    }

    pub fn mirrored(self) -> Self {
        match self {
            Self::Limb(side, limb) => Self::Limb(side.other(), limb),
            _ => self,
        }
    }

    /// Whether it is `other`, or hangs from that by way of any parts.
    pub fn is_within(self, other: Self) -> bool {
        std::iter::successors(Some(self), |part| part.hangs_from()).any(|part| part == other)
    }

    /// The hips hang from nothing: they go where the clip puts them.
    fn hangs_from(self) -> Option<Self> {
        let Self::Limb(side, limb) = self else {
            return match self {
                Self::Spine => Some(Self::Hips),
                Self::Neck => Some(Self::Spine),
                Self::Head => Some(Self::Neck),
                _ => None,
            };
        };
        let above = match limb {
            Limb::Shoulder => return Some(Self::Spine),
            Limb::UpperLeg => return Some(Self::Hips),
            Limb::UpperArm => Limb::Shoulder,
            Limb::LowerArm => Limb::UpperArm,
            Limb::Hand => Limb::LowerArm,
            Limb::Thumb | Limb::Index | Limb::Middle | Limb::Ring | Limb::Little => Limb::Hand,
            Limb::LowerLeg => Limb::UpperLeg,
            Limb::Foot => Limb::LowerLeg,
            Limb::Toes => Limb::Foot,
        };
        Some(Self::Limb(side, above))
    }
}

impl Humanoid {
    /// From the `humanBones` of a VRM or VRMA file, each with its node.
    pub fn of_vrm(bones: &BTreeMap<String, usize>) -> Self {
        let nodes = |part: BodyPart| {
            let key = part.key().replace('-', "");
            let names = match part {
                BodyPart::Spine => ["spine", "chest", "upperchest"].map(String::from).to_vec(),
                // VRM 1 counts a thumb's joints from its metacarpal, and VRM 0 from its proximal.
                BodyPart::Limb(..) if part.is_chain() => {
                    let joints = ["metacarpal", "proximal", "intermediate", "distal"];
                    joints.map(|joint| format!("{key}{joint}")).to_vec()
                }
                _ => vec![key],
            };
            let node = |name: &String| bones.iter().find(|bone| bone.0.eq_ignore_ascii_case(name));
            names.iter().filter_map(node).map(|bone| *bone.1).collect()
        };
        // The table has no root, which is left to be found.
        let parts = BodyPart::all().filter(|&part| !bones.is_empty() && part != BodyPart::Root);
        Self(parts.map(|part| (part, nodes(part))).collect())
    }

    pub fn chain(&self, part: BodyPart) -> &[usize] {
        self.0.get(&part).map_or(&[], Vec::as_slice)
    }

    /// The part's first node.
    pub fn node(&self, part: BodyPart) -> Option<usize> {
        self.chain(part).first().copied()
    }

    pub fn limb(&self, side: Side, limb: Limb) -> Option<usize> {
        self.node(BodyPart::Limb(side, limb))
    }

    /// The left one and the right one.
    pub fn pair(&self, limb: Limb) -> Option<[usize; 2]> {
        Some([self.limb(Side::Left, limb)?, self.limb(Side::Right, limb)?])
    }

    /// Gives `part` those of `nodes` that play no other, unless it is settled already.
    pub fn suggest(&mut self, part: BodyPart, nodes: impl IntoIterator<Item = usize>) {
        let is_free = |node: &usize| !self.0.values().flatten().any(|taken| taken == node);
        let nodes: Vec<usize> = nodes.into_iter().filter(is_free).collect();
        if !nodes.is_empty() {
            self.0.entry(part).or_insert(nodes);
        }
    }

    /// The parts that retargeting cannot do without, and that it lacks.
    pub fn missing(&self) -> Vec<BodyPart> {
        BodyPart::all().filter(|&part| part.is_required() && self.node(part).is_none()).collect()
    }

    /// Each comes after the one that it hangs from.
    pub fn joints(&self) -> impl Iterator<Item = Joint> {
        self.0.iter().flat_map(move |(&part, chain)| {
            let mut above = std::iter::successors(part.hangs_from(), |part| part.hangs_from());
            let base = above.find_map(|part| self.chain(part).last().copied());
            chain.iter().enumerate().map(move |(index, &node)| {
                let hangs_from = index.checked_sub(1).map(|before| chain[before]).or(base);
                Joint { part, index, node, hangs_from }
            })
        })
    }

    pub fn with_sides_exchanged(&self) -> Self {
        Self(self.0.iter().map(|(part, nodes)| (part.mirrored(), nodes.clone())).collect())
    }
}
