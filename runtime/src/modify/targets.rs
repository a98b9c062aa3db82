//! What an entity's modifiers reach for, as the recorder keeps it.

use super::kinds::AnyModifier;
use super::modifiers::Modifiers;

/// A point that a modifier was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// What the node does with it.
    pub kind: TargetKind,
    /// The node that reaches, looks or stands.
    pub node: usize,
    /// The node whose space it is in, unless it is in the world's.
    pub space: Option<usize>,
    /// The point.
    pub point: [f32; 3],
    /// The modifier's weight.
    pub weight: f32,
}

/// The kinds of [`Target`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    /// The end of a limb or a chain goes to it.
    Reach = 0,
    /// A node turns to it.
    Look = 1,
    /// Only its height counts, which is that of the ground under a foot.
    Ground = 2,
}

impl TargetKind {
    pub(crate) const ALL: [Self; 3] = [Self::Reach, Self::Look, Self::Ground];
}

impl Modifiers {
    /// Gives `visit` the targets of those that have any weight.
    #[inline(always)]
    pub(crate) fn visit_targets(&self, mut visit: impl FnMut(Target)) {
        for modifier in self.list() {
            match modifier {
                AnyModifier::IkGoal(goal) if goal.weight > 0.0 => {
                    let [middle, space] = goal.middle_and_space();
                    let kind = if middle.is_some() { TargetKind::Reach } else { TargetKind::Look };
                    visit(Target {
                        kind,
                        node: goal.end(),
                        space,
                        point: goal.target,
                        weight: goal.weight,
                    });
                }
                AnyModifier::IkChain(chain) if chain.weight > 0.0 => {
                    let kind = TargetKind::Reach;
                    visit(Target {
                        kind,
                        node: chain.end(),
                        space: None,
                        point: chain.target,
                        weight: chain.weight,
                    });
                }
                AnyModifier::FootPlacement(feet) if feet.weight > 0.0 => {
                    for (node, height) in feet.ground_heights() {
                        let point = [0.0, height, 0.0];
                        visit(Target {
                            kind: TargetKind::Ground,
                            node,
                            space: None,
                            point,
                            weight: feet.weight,
                        });
                    }
                }
                _ => {}
            }
        }
    }
}
