//! Checks a graph's modifiers, and puts them in their stored form.

use animbake::Pose;
use animbake::stored_graph::{self as stored, ModifierKind};
use glam::{EulerRot, Quat, Vec3};

use super::forms::{Degrees, Number, Point, Share, Size, Word};
use super::layers::{by_node, mask, weight};
use super::scope::Scope;
use super::written;
use crate::Error;

/// `None` for an optional one that the rig lacks a node for.
pub fn modifier(
    scope: &Scope,
    name: &Word,
    written: &written::Modifier,
) -> Result<Option<stored::Modifier>, Error> {
    let refuse = |cause: &dyn std::fmt::Display| {
        scope.error(name, format_args!("in the modifier {:?}, {cause}", name.value))
    };
    let kinds = [
        written.look_at.as_ref().map(|own| look_at(scope, own)),
        written.two_bone.as_ref().map(|own| two_bone(scope, own)),
        written.chain.as_ref().map(|own| chain(scope, own)),
        written.feet.as_ref().map(|own| feet(scope, own)),
        written.spring.as_ref().map(|own| spring(scope, own)),
        written.edit.as_ref().map(|own| edit(scope, own)),
        written.pose.as_ref().map(|own| pose(scope, own)),
    ];
    let mut kinds = kinds.into_iter().flatten();
    let kind = kinds.next();
    if kinds.next().is_some() {
        return Err(refuse(&"there are two kinds; give each a modifier of its own"));
    }
    let weight = weight(scope, written.weight.as_ref(), f32::from(!waits_for_game(written)))?;
    let kind = match kind {
        Some(Err(error)) if written.optional && error.name().is_some() => return Ok(None),
        Some(kind) => kind?,
        None if weight.is_fixed() => {
            return Err(refuse(
                &"add a kind such as `look-at`, or a `weight` that follows something",
            ));
        }
        None => ModifierKind::OfGame,
    };
    let stored = stored::Modifier { name: name.value.clone(), kind, weight };
    stored::check_modifier(&scope.rig, &stored).map_err(|cause| refuse(&cause))?;
    Ok(Some(stored))
}

/// Whether it would reach for the origin, or show the rest pose, until the game tells it otherwise.
fn waits_for_game(written: &written::Modifier) -> bool {
    written.look_at.as_ref().is_some_and(|own| own.target.is_none() && own.space.is_none())
        || written.two_bone.as_ref().is_some_and(|own| own.target.is_none() && own.space.is_none())
        || written.chain.as_ref().is_some_and(|own| own.target.is_none())
        || written.pose.is_some()
}

type Kind = Result<ModifierKind, Error>;

fn point(point: Point) -> [f32; 3] {
    point.map(Number::get)
}

fn rotation(degrees: [Degrees; 3]) -> [f32; 4] {
    let [x, y, z] = degrees.map(Degrees::radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x).to_array()
}

fn nodes<const N: usize>(scope: &Scope, words: [&Word; N]) -> Result<[String; N], Error> {
    let mut names = std::array::from_fn(|_| String::new());
    for (name, word) in names.iter_mut().zip(words) {
        *name = scope.node(word)?;
    }
    Ok(names)
}

fn look_at(scope: &Scope, own: &written::LookAt) -> Kind {
    let node = scope.node(&own.node)?;
    // A character faces +Z, whichever way its bones' own axes point.
    let at_rest = Pose::new(&scope.rig).matrices()[scope.rig.node(&node)?].to_transform();
    let ahead = Quat::from_array(at_rest.rotation).conjugate() * Vec3::Z;
    let ahead = ahead * Vec3::from(at_rest.scale).signum();
    Ok(ModifierKind::LookAt(stored::LookAt {
        node,
        target: point(own.target.unwrap_or_default()),
        space: own.space.as_ref().map(|node| scope.node(node)).transpose()?,
        forward: own.forward.map_or(ahead.into(), point),
        up: own.up.map(point),
        limit: own.limit.map(Degrees::radians),
        spread: by_node(scope, &own.spread, Share::get)?,
    }))
}

fn two_bone(scope: &Scope, own: &written::TwoBone) -> Kind {
    Ok(ModifierKind::TwoBone(stored::TwoBone {
        nodes: nodes(scope, own.nodes.each_ref())?,
        target: point(own.target.unwrap_or_default()),
        space: own.space.as_ref().map(|node| scope.node(node)).transpose()?,
        pole: own.pole.map(point),
        rotation: own.rotation.map(rotation),
        softness: own.softness.map(Share::get),
    }))
}

fn chain(scope: &Scope, own: &written::Chain) -> Kind {
    let hinge = |(node, hinge): &(Word, written::Hinge)| {
        let range = hinge.range.map(Degrees::radians);
        Ok(stored::Hinge { node: scope.node(node)?, axis: point(hinge.axis), range })
    };
    Ok(ModifierKind::Chain(stored::Chain {
        nodes: nodes(scope, [&own.from, &own.to])?,
        target: point(own.target.unwrap_or_default()),
        limit: own.limit.map(Degrees::radians),
        limits: by_node(scope, &own.limits, Degrees::radians)?,
        hinges: own.hinges.0.iter().map(hinge).collect::<Result<_, Error>>()?,
    }))
}

fn feet(scope: &Scope, own: &written::Feet) -> Kind {
    Ok(ModifierKind::Feet(stored::Feet {
        hips: scope.node(&own.hips)?,
        legs: own.legs.iter().map(|leg| nodes(scope, leg.each_ref())).collect::<Result<_, _>>()?,
        locks: own.lock,
        reach: own.reach.map(Size::get),
    }))
}

fn spring(scope: &Scope, own: &written::Spring) -> Kind {
    let capsule = |own: &written::Collider| {
        let ends = [own.at, own.to.unwrap_or(own.at)].map(point);
        Ok(stored::Capsule { node: scope.node(&own.node)?, ends, radius: own.radius.get() })
    };
    Ok(ModifierKind::Spring(stored::Spring {
        nodes: nodes(scope, [&own.from, &own.to])?,
        stiffness: own.stiffness.map(Size::get),
        drag: own.drag.map(Size::get),
        gravity: point(own.gravity),
        colliders: own.colliders.iter().map(capsule).collect::<Result<_, Error>>()?,
    }))
}

fn edit(scope: &Scope, own: &written::Edit) -> Kind {
    Ok(ModifierKind::Edit(stored::Edit {
        node: scope.node(&own.node)?,
        replaces: own.replace,
        translation: own.translation.map(point),
        rotation: own.rotation.map(rotation),
        scale: own.scale.map(point),
    }))
}

fn pose(scope: &Scope, own: &written::Pose) -> Kind {
    Ok(ModifierKind::Pose(own.mask.as_ref().map(|own| mask(scope, own)).transpose()?))
}
