//! What each kind of modifier needs of the CPU while its character is on the GPU, and its op there.

use super::AnyModifier;
use super::ik_goal::{IkGoal, Solver};
use super::look_at::LookAt;
use super::node_edit::NodeEdit;
use super::turn_share::Seams;
use crate::asset::Rig;
use crate::math::{Matrix, Transform, clamp_weight, quat, vec3};
use crate::program::{Code, Words};

/// Nothing is read back, so whatever a modifier remembers must be worked out on the CPU.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::modify) enum Needs {
    Nothing,
    /// Its own nodes and their ancestors, for the length of its run.
    Chain,
}

/// A shader has no infinities to rely on, and the squares of larger lengths would overflow.
const FURTHEST: f32 = 1e9;
/// The squared sine of 55°. A look that is steeper may have to roll slowly.
const STEEP: f32 = 0.67;

impl AnyModifier {
    /// Whether it can do without a [`Pose`](crate::Pose). A new kind cannot, until it is added here.
    #[inline]
    pub(in crate::modify) fn goes_to_gpu(&self) -> bool {
        matches!(self, Self::NodeEdit(_) | Self::IkGoal(_) | Self::FootPlacement(_))
    }

    /// For one that acts on `rig`.
    #[inline]
    pub(in crate::modify) fn needs(&self, rig: &Rig, place: &Transform) -> Needs {
        match self {
            Self::NodeEdit(_) => Needs::Nothing,
            Self::IkGoal(goal) if !goal.may_remember(rig, place) => Needs::Nothing,
            _ => Needs::Chain,
        }
    }

    /// Gives `visit` each quad that it may write, with that quad's node.
    pub(in crate::modify) fn visit_written(&self, rig: &Rig, mut visit: impl FnMut(usize, usize)) {
        let mut turned = |node: usize| visit(node, node);
        match self {
            Self::NodeEdit(edit) => {
                rig.layout().of_node(edit.node).into_iter().for_each(|quad| visit(quad, edit.node));
            }
            Self::IkGoal(goal) => match goal.solver() {
                Solver::TwoBone(limb) => limb.joints().into_iter().for_each(turned),
                Solver::LookAt(look) => {
                    look.turning.iter().for_each(|&(at, _)| turned(look.path[at] as usize));
                }
            },
            Self::FootPlacement(feet) => {
                let (hips, legs) = feet.hips_and_legs();
                legs.flatten().for_each(turned);
                visit(rig.layout().of_node(hips)[1], hips);
            }
            _ => {}
        }
    }

    /// A node that it reads, besides those and their ancestors.
    pub(in crate::modify) fn space(&self) -> Option<usize> {
        if let Self::IkGoal(goal) = self { goal.middle_and_space()[1] } else { None }
    }

    pub(in crate::modify) fn note_feet(&mut self, matrix: impl FnMut(usize) -> Matrix) {
        if let Self::FootPlacement(feet) = self {
            feet.note_feet(matrix);
        }
    }

    /// A copy that does what the shader does, if that has an op for it.
    pub(in crate::modify) fn as_on_gpu(&self) -> Option<Self> {
        match self {
            Self::NodeEdit(edit) => Some(Self::NodeEdit(*edit)),
            Self::IkGoal(goal) => Some(Self::IkGoal(goal.with_seams(Seams::new(0)))),
            _ => None,
        }
    }

    /// Appends that op, for a character whose origin in the world is `origin`.
    #[inline]
    pub(in crate::modify) fn write_op(&self, origin: [f32; 3], words: &mut Words) {
        match self {
            Self::NodeEdit(edit) => edit.write_op(words),
            Self::IkGoal(goal) => goal.write_op(origin, words),
            _ => {}
        }
    }
}

fn is_finite<const N: usize>(numbers: &[f32; N]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

impl NodeEdit {
    #[inline]
    pub(super) fn write_op(&self, words: &mut Words) {
        let translation = self.translation.filter(is_finite);
        let rotation = self.rotation.filter(|&own| quat::dot(own, own).is_normal());
        let scale = self.scale.filter(is_finite);
        let flags = [translation.is_some(), rotation.is_some(), scale.is_some(), self.replaces];
        let flags = flags.into_iter().rfold(0, |all, flag| all << 1 | u32::from(flag));
        words.op(Code::Edit, flags, |words| {
            words.push([self.node as u32, self.weight.min(1.0).to_bits()]);
            words.numbers(&translation.unwrap_or_default());
            words.numbers(&rotation.unwrap_or_default());
            words.numbers(&scale.unwrap_or_default());
        });
    }
}

impl IkGoal {
    /// Whether a share of its turn may come near a seam.
    #[inline]
    fn may_remember(&self, rig: &Rig, place: &Transform) -> bool {
        let is_far = |point: [f32; 3]| vec3::dot(point, point) > FURTHEST * FURTHEST;
        if self.seams.remembers() || is_far(self.target) || self.pole.is_some_and(is_far) {
            return true;
        }
        match self.solver() {
            Solver::TwoBone(_) => self.weight < 1.0,
            Solver::LookAt(look) => {
                let is_shared = self.weight < 1.0 || look.turning.len() > 1;
                let may_look_back = look.limit.is_none_or(|limit| limit.cos < -0.01);
                is_shared && may_look_back || self.may_be_steep(look, rig, place)
            }
        }
    }

    /// It goes by where the eye is at rest.
    #[inline]
    fn may_be_steep(&self, look: &LookAt, rig: &Rig, place: &Transform) -> bool {
        let eye = vec3::mul(rig.rest_pose().models[self.end as usize].translation(), place.scale);
        let target = vec3::sub(self.target, place.translation);
        let way = vec3::sub(quat::rotate(quat::inverse(place.rotation), target), eye);
        let rise = vec3::dot(way, look.up);
        self.middle_and_space()[1].is_some() || rise * rise > STEEP * vec3::dot(way, way)
    }

    #[inline]
    fn write_op(&self, origin: [f32; 3], words: &mut Words) {
        let space = self.middle_and_space()[1];
        let relative = |point| if space.is_some() { point } else { vec3::sub(point, origin) };
        let pole = self.pole.filter(is_finite);
        let rotation = self.rotation.filter(is_finite);
        let (code, flags) = match self.solver() {
            Solver::TwoBone(_) => {
                (Code::TwoBone, u32::from(pole.is_some()) | u32::from(rotation.is_some()) << 1)
            }
            Solver::LookAt(look) => (Code::LookAt, look.limit.is_some().into()),
        };
        words.op(code, flags, |words| {
            let [x, y, z] = relative(self.target).map(f32::to_bits);
            let space = space.map_or(Words::NONE, |node| node as u32);
            words.push([space, self.weight.min(1.0).to_bits(), x, y, z]);
            match self.solver() {
                Solver::TwoBone(limb) => {
                    words.push(limb.joints().map(|node| node as u32));
                    let [x, y, z] = pole.map(relative).unwrap_or_default();
                    words.push([clamp_weight(self.softness), x, y, z].map(f32::to_bits));
                    rotation.iter().for_each(|rotation| words.numbers(rotation));
                }
                Solver::LookAt(look) => {
                    words.numbers(&look.forward);
                    words.numbers(&look.up);
                    words.numbers(&[look.limit.map_or(-1.0, |limit| limit.cos)]);
                    for &(at, share) in &look.turning {
                        words.push([look.path[at], share.to_bits()]);
                    }
                }
            }
        });
    }
}
