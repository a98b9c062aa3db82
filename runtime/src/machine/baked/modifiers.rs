//! A stored graph's modifiers.

use super::parts;
use crate::asset::Rig;
use crate::blob::graph::{self as stored, ModifierKind};
use crate::error::Error;
use crate::modify::public::*;
use crate::pose::Pose;

/// What the runtime finds wrong with one modifier, for the baker to report at its line.
#[cfg(feature = "writer")]
pub fn check_modifier(rig: &Rig, stored: &stored::Modifier) -> Result<(), Error> {
    add(&mut Modifiers::new(), rig, stored)
}

pub(super) fn add(to: &mut Modifiers, rig: &Rig, stored: &stored::Modifier) -> Result<(), Error> {
    let name = &stored.name;
    match &stored.kind {
        ModifierKind::OfGame => {}
        ModifierKind::Edit(own) => _ = to.insert(name, edit(rig, own)?),
        ModifierKind::TwoBone(own) => _ = to.insert(name, two_bone(rig, own)?),
        ModifierKind::LookAt(own) => _ = to.insert(name, look_at(rig, own)?),
        ModifierKind::Chain(own) => _ = to.insert(name, chain(rig, own)?),
        ModifierKind::Feet(own) => _ = to.insert(name, feet(rig, own)?),
        ModifierKind::Pose(own) => _ = to.insert(name, pose(rig, own.as_ref())?),
        ModifierKind::Spring(own) => _ = to.insert(name, spring(rig, own)?),
    }
    // A step gives it its weight, if that follows anything.
    to.set_weight(name, if stored.weight.is_fixed() { stored.weight.value } else { 0.0 });
    Ok(())
}

fn edit(rig: &Rig, stored: &stored::Edit) -> Result<NodeEdit, Error> {
    let node = rig.node(&stored.node)?;
    let mut edit = if stored.replaces { NodeEdit::replace(node) } else { NodeEdit::offset(node) };
    edit.translation = stored.translation;
    edit.rotation = stored.rotation;
    edit.scale = stored.scale;
    Ok(edit)
}

fn two_bone(rig: &Rig, stored: &stored::TwoBone) -> Result<IkGoal, Error> {
    let [upper, middle, end] = &stored.nodes;
    let mut goal = IkGoal::two_bone(rig, upper, middle, end)?;
    goal.target = stored.target;
    goal.pole = stored.pole;
    goal.rotation = stored.rotation;
    goal.softness = stored.softness.unwrap_or(goal.softness);
    stored.space.iter().try_fold(goal, |goal, node| goal.in_space_of(node))
}

fn look_at(rig: &Rig, stored: &stored::LookAt) -> Result<IkGoal, Error> {
    let mut goal = IkGoal::look_at(rig, &stored.node, stored.forward)?;
    goal.target = stored.target;
    if let Some(up) = stored.up {
        goal = goal.up(up)?;
    }
    if let Some(limit) = stored.limit {
        goal = goal.limit(limit)?;
    }
    if !stored.spread.is_empty() {
        goal = goal.spread(stored.spread.iter().map(|(node, share)| (node.as_str(), *share)))?;
    }
    stored.space.iter().try_fold(goal, |goal, node| goal.in_space_of(node))
}

fn chain(rig: &Rig, stored: &stored::Chain) -> Result<IkChain, Error> {
    let [top, end] = &stored.nodes;
    let mut chain = IkChain::new(rig, top, end)?;
    chain.target = stored.target;
    if let Some(limit) = stored.limit {
        chain = chain.limit(limit)?;
    }
    for (joint, limit) in &stored.limits {
        chain = chain.limit_joint(joint, *limit)?;
    }
    for stored::Hinge { node, axis, range: [low, high] } in &stored.hinges {
        chain = chain.hinge(node, *axis, *low..=*high)?;
    }
    Ok(chain)
}

fn feet(rig: &Rig, stored: &stored::Feet) -> Result<FootPlacement, Error> {
    let legs = stored.legs.iter().map(|leg| leg.each_ref().map(String::as_str));
    let mut feet = FootPlacement::new(rig, &stored.hips, legs)?;
    feet.locks = stored.locks;
    feet.reach = stored.reach.unwrap_or(feet.reach);
    Ok(feet)
}

fn pose(rig: &Rig, mask: Option<&stored::Mask>) -> Result<PoseOverride, Error> {
    let whole = PoseOverride::new(&Pose::new(rig));
    mask.into_iter().try_fold(whole, |pose, mask| pose.masked(&parts::mask(rig, mask)?))
}

fn spring(rig: &Rig, stored: &stored::Spring) -> Result<SpringChain, Error> {
    let [top, end] = &stored.nodes;
    let mut chain = SpringChain::new(rig, top, end)?;
    chain.stiffness = stored.stiffness.unwrap_or(chain.stiffness);
    chain.drag = stored.drag.unwrap_or(chain.drag);
    chain.gravity = stored.gravity;
    stored
        .colliders
        .iter()
        .try_fold(chain, |chain, own| chain.capsule(&own.node, own.ends, own.radius))
}
