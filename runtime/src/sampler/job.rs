//! One character's work in a step: its program, and what is wanted of its pose.

use std::ops::Range;

use crate::asset::ClipData;
use crate::lazy::Lazy;
use crate::math::Transform;
use crate::modify::{AnyModifier, Modifiers};
use crate::player::Player;
use crate::pose::{Detail, MaskData, Pose, Skin};
use crate::program::{Inertia, Op, Programs, recycle};

/// What is to be done to one pose.
pub(crate) struct Character<'a> {
    pub pose: &'a mut Pose,
    /// It is of the pose's rig. With none, the pose is taken as it stands.
    pub player: Option<&'a Player>,
    /// With where the character stands.
    pub modifiers: Option<(&'a mut Modifiers, &'a Transform)>,
    /// What locks a matched character's feet. It comes before those, and needs no place.
    pub feet: Option<&'a mut Modifiers>,
    /// Whether to make its matrices and its skin.
    pub finishes: bool,
    pub skin: Option<&'a mut Skin>,
}

/// The programs of the jobs that wait.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub programs: Programs<&'a ClipData, &'a MaskData>,
    /// Those that the ops name. A batch takes its own out.
    pub modifiers: Vec<Option<&'a mut AnyModifier>>,
}

/// A character whose program is written.
pub(super) struct Job<'a> {
    pub pose: &'a mut Pose,
    pub skin: Option<&'a mut Skin>,
    pub place: &'a Transform,
    pub inertia: Option<&'a Lazy<Inertia>>,
    /// Where its layers' ops start, the inertia after the last of them and its modifiers, and where those end.
    ops: [u32; 4],
    pub is_sampled: bool,
    pub stores_matrices: bool,
}

/// Jobs that are alike in this can have their matrices made side by side.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Output {
    rig: u64,
    detail: usize,
    has_skin: bool,
    stores_matrices: bool,
}

impl<'a> Job<'a> {
    #[inline(always)]
    pub fn new(character: Character<'a>, written: &mut Written<'a>) -> Self {
        let Character { pose, player, modifiers, feet, finishes, skin } = character;
        let Written { programs, modifiers: named } = written;
        let start = programs.ops.len();
        let inertia = player.and_then(|player| player.push_ops(programs));
        let middle = programs.ops.len();
        let mut end_of_layers = middle;
        while inertia.is_some()
            && let [.., Op::Inertia { .. }] = programs.ops[start..end_of_layers]
        {
            end_of_layers -= 1;
        }
        if let Some(feet) = feet {
            feet.push_ops(&pose.rig, &mut programs.ops, named);
        }
        let mut place = &Transform::IDENTITY;
        if let Some((modifiers, own_place)) = modifiers {
            modifiers.push_ops(&pose.rig, &mut programs.ops, named);
            place = own_place;
        }
        let ops = [start, end_of_layers, middle, programs.ops.len()].map(|op| op as u32);
        let skin = skin.filter(|skin| finishes && *skin.own_rig() == pose.rig);
        let stores_matrices = finishes && (skin.is_none() || pose.matrices.were_read());
        Self { pose, skin, place, inertia, ops, is_sampled: player.is_some(), stores_matrices }
    }

    /// Its player's ops.
    #[inline(always)]
    pub fn sampling(&self) -> Range<usize> {
        self.ops[0] as usize..self.ops[2] as usize
    }

    /// Those of them up to the end of the last layer.
    #[inline(always)]
    pub fn layers(&self) -> Range<usize> {
        self.ops[0] as usize..self.ops[1] as usize
    }

    /// The rest of them.
    #[inline(always)]
    pub fn last_inertia(&self) -> Range<usize> {
        self.ops[1] as usize..self.ops[2] as usize
    }

    #[inline(always)]
    pub fn modifying(&self) -> Range<usize> {
        self.ops[2] as usize..self.ops[3] as usize
    }

    #[inline(always)]
    pub fn output(&self) -> Output {
        Output {
            rig: self.pose.rig.fingerprint(),
            detail: self.pose.detail.as_ref().map_or(0, Detail::address),
            has_skin: self.skin.is_some(),
            stores_matrices: self.stores_matrices,
        }
    }

    /// It is 0 if it has none. Otherwise it only finds likely partners: whether they batch is found by comparing them.
    #[inline(always)]
    pub fn modifiers_key(&self, written: &Written) -> u32 {
        self.modifying().fold(0, |key: u32, op| {
            let Op::Modify { kind, node, .. } = written.programs.ops[op] else { return key };
            key.rotate_left(11) ^ node << 4 ^ u32::from(kind) | 1 << 31
        })
    }

    /// Whether its modifiers can run beside those of the `other` ops.
    pub fn modifies_with(&self, other: Range<usize>, written: &Written) -> bool {
        let modifier = |op: usize| match written.programs.ops[op] {
            Op::Modify { modifier, .. } => written.modifiers[modifier as usize].as_deref(),
            _ => None,
        };
        self.modifying().len() == other.len()
            && self.modifying().zip(other).all(|(own, other)| {
                modifier(own)
                    .zip(modifier(other))
                    .is_some_and(|(own, other)| own.batches_with(other))
            })
    }
}

impl Written<'_> {
    pub fn clear(&mut self) {
        self.programs.clear();
        self.modifiers.clear();
    }

    /// None, in the same memory, for borrowing anew.
    #[inline(always)]
    pub fn recycle<'b>(self) -> Written<'b> {
        Written { programs: self.programs.recycle(), modifiers: recycle(self.modifiers) }
    }

    /// Grows to be as large as `other`. Both are empty.
    pub fn match_size(&mut self, other: &Self) {
        self.programs.reserve(other.programs.ops.capacity());
        self.modifiers.reserve_exact(other.modifiers.capacity());
    }
}
