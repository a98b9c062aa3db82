//! Plays a clip's own rows on another rig, where copying its rotations is right.

use std::collections::BTreeMap;

use super::Rig;
use crate::error::Error;
use crate::math::vec3;
use crate::retarget::{BodyPart, Character, Comparison, DQuat, Hints, Match, Placed, Skeleton};
use crate::retarget::{Source, Transfer, Usage, lowest};

/// Axes that differ by less than so many radians are the same.
const SAME_AXES: f64 = 0.035;
/// Legs are alike if their thighs, and the hips' heights, are within this share of a leg of each other.
const LIKE_LEGS: f64 = 0.05;

/// Where a stored cell goes, and how its value changes on the way.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub cell: usize,
    pub scale: f32,
    pub offset: f32,
}

impl Route {
    pub fn to(cell: usize) -> Self {
        Self { cell, scale: 1.0, offset: 0.0 }
    }

    pub fn apply(self, value: f32) -> f32 {
        value * self.scale + self.offset
    }
}

/// How the rows of one rig are read on another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    /// They are one skeleton, so values stay as they are.
    Exact,
    /// They differ in proportions, so each translation is scaled with its bone.
    Stretched,
}

/// `None` if the rows would be wrong on the character. `bound` has its node for each of the source's.
pub(super) fn sharing(
    character: &Character,
    source: &Match,
    bound: &[Option<usize>],
) -> Option<Sharing> {
    let own = &character.found.skeleton;
    let theirs = &source.skeleton;
    // An armature is taken to be still. Each clip is checked for that.
    let is_in_rig = theirs.subtrees(|node| bound[node].is_some());
    let usage = is_in_rig.iter().map(|&moves| Usage { is_keyed: true, moves, slides: false });
    let usage: Vec<Usage> = usage.collect();
    let parts = [&character.found.humanoid, &source.humanoid];
    let comparison = Comparison { own, theirs, parts, bound, usage: &usage };

    let hips = source.humanoid.node(BodyPart::Hips);
    let first_joint = hips.or_else(|| theirs.nodes().find(|&node| theirs.skinned[node]));
    let is_top = |node: usize| theirs.parents[node].is_none_or(|parent| !is_in_rig[parent]);
    let tops = theirs.nodes().filter(|&node| is_top(node)).chain(first_joint);
    let spaces = tops.filter_map(|node| Some([above(own, bound[node]?), above(theirs, node)]));
    let spaces: Vec<[Placed; 2]> = spaces.collect();
    let is_turned = spaces.iter().any(|[a, b]| a.rotation.angle_between(b.rotation) > SAME_AXES);
    if is_turned || comparison.other_structure().is_some() {
        return None;
    }

    // Where such a rig's hips rest says nothing of how high they stand.
    let hangs = lowest(&theirs.at_rest) < -0.1 * theirs.size();
    let is_same = comparison.difference().is_none();
    let has_same_unit = spaces.iter().all(|[a, b]| (a.unit() / b.unit() - 1.0).abs() < 1e-3);
    match (is_same, hangs || character.legs.is_ok()) {
        (true, true) if has_same_unit => return Some(Sharing::Exact),
        (true, false) => return Some(Sharing::Stretched),
        _ => {}
    }
    let source = Source { found: source, hints: Hints::default(), pairs: &[], usage: &usage };
    let transfer = character.transfer(&source).ok()?;
    let is_right = transfer.is_human() == character.legs.is_ok()
        && only_copies(&transfer, bound)
        && has_like_legs(&transfer);
    (is_right && !hangs).then_some(Sharing::Stretched)
}

/// The space that a node rests in.
fn above(skeleton: &Skeleton, node: usize) -> Placed {
    skeleton.parents[node].map_or(Placed::turned(DQuat::IDENTITY), |it| skeleton.at_rest[it])
}

/// Whether each link follows its namesake, in the same axes.
fn only_copies(transfer: &Transfer, bound: &[Option<usize>]) -> bool {
    let is_same = |turn: DQuat| turn.angle_between(DQuat::IDENTITY) < SAME_AXES;
    let copies = |link: usize| {
        let node = Some(transfer.links[link].node);
        transfer.partner(link).is_some_and(|(theirs, axes)| bound[theirs] == node && is_same(axes))
    };
    is_same(transfer.facing()) && (0..transfer.links.len()).all(copies)
}

/// Whether the character's feet come down where the source's do, with no planting.
fn has_like_legs(transfer: &Transfer) -> bool {
    let Some(legs) = &transfer.legs else { return true };
    let bodies = [&*transfer.character, &transfer.source];
    let [own, theirs] = [0, 1].map(|rig| {
        let hips = bodies[rig].humanoid.node(BodyPart::Hips).unwrap_or_default();
        let lengths = [legs[rig].sides[0].shin.length(), bodies[rig].skeleton.position(hips).y];
        lengths.map(|length| length / legs[rig].length)
    });
    (0..2).all(|length| (own[length] - theirs[length]).abs() < LIKE_LEGS)
}

/// How much larger `to` is, by the height of the first node that stands well above the ground.
pub(super) fn scale(from: &Rig, to: &Rig, bound: &[Option<usize>]) -> f32 {
    let height = |rig: &Rig, node: usize| rig.rest_pose().models[node].translation()[1];
    let stands = |rig: &Rig, node: usize| height(rig, node) > 0.1 * rig.size();
    let hips = pairs(bound).find(|&(old, new)| stands(from, old) && stands(to, new));
    hips.map_or(to.size() / from.size(), |(old, new)| height(to, new) / height(from, old))
}

/// Where each of the cells of `from` goes. With no `scale`, every value stays as it is.
pub(super) fn cells(
    from: &Rig,
    to: &Rig,
    bound: &[Option<usize>],
    scale: Option<f32>,
) -> Result<Vec<Option<Route>>, Error> {
    let mut cells = vec![None; 4 * from.layout().quads()];
    for (old, new) in pairs(bound) {
        route_node((from, old), (to, new), scale.unwrap_or(1.0), &mut cells);
    }
    if scale.is_none() {
        cells.iter_mut().flatten().for_each(|route| *route = Route::to(route.cell));
    }
    // A mesh may have any name, so a weight of one that is not bound goes by its own name alone.
    let mut is_bound = vec![false; to.node_count()];
    pairs(bound).for_each(|(_, new)| is_bound[new] = true);
    let weights = |new: usize| to.morph_targets(new).zip(to.weight_cells(new));
    let others = (0..to.node_count()).rev().filter(|&new| !is_bound[new]);
    let mut others: BTreeMap<&str, usize> = others.flat_map(weights).collect();
    for (old, &new) in bound.iter().enumerate() {
        for (cell, name) in from.weight_cells(old).zip(from.morph_targets(old)) {
            let same = new.and_then(|new| weights(new).find(|weight| weight.0 == name));
            cells[cell] =
                same.map(|weight| weight.1).or_else(|| others.remove(name)).map(Route::to);
        }
    }
    for (name, _) in from.tracks().filter(|track| to.tracks().any(|other| other == *track)) {
        for (old, new) in from.track_cells(name)?.zip(to.track_cells(name)?) {
            cells[old] = Some(Route::to(new));
        }
    }
    Ok(cells)
}

fn pairs(bound: &[Option<usize>]) -> impl Iterator<Item = (usize, usize)> {
    bound.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
}

fn route_node(from: (&Rig, usize), to: (&Rig, usize), scale: f32, cells: &mut [Option<Route>]) {
    let [(old, old_unit), (new, new_unit)] = [from, to].map(|(rig, node)| {
        let parent = rig.parent(node).map(|parent| rig.rest_pose().models[parent]);
        (rig.rest(node), parent.map_or(1.0, |matrix| vec3::length(matrix.column(0))))
    });
    let (old_length, new_length) = (vec3::length(old.translation), vec3::length(new.translation));
    let ratio = |new: f32, old: f32| Some(new / old).filter(|r| r.is_finite()).unwrap_or(1.0);
    // A node at its parent's origin has no length to compare.
    let is_bone = |length: f32, rig: &Rig| length > 1e-3 * rig.size();
    let stretch =
        match is_bone(old_length * old_unit, from.0) && is_bone(new_length * new_unit, to.0) {
            true => new_length / old_length,
            false => scale * ratio(old_unit, new_unit),
        };
    let [[r0, t0, s0], [r1, t1, s1]] = [from, to].map(|(rig, node)| rig.layout().of_node(node));
    for i in 0..4 {
        cells[4 * r0 + i] = Some(Route::to(4 * r1 + i));
    }
    for i in 0..3 {
        let offset = new.translation[i] - old.translation[i] * stretch;
        cells[4 * t0 + i] = Some(Route { cell: 4 * t1 + i, scale: stretch, offset });
        let scale = ratio(new.scale[i], old.scale[i]);
        cells[4 * s0 + i] = Some(Route { cell: 4 * s1 + i, scale, offset: 0.0 });
    }
}
