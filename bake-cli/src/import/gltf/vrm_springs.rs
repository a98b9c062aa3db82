//! Reads spring bones: VRM 1.0's `VRMC_springBone`, or VRM 0's `secondaryAnimation`.
//!
//! Real avatars often name nodes that are not there, so a bad entry is left out with a warning.

use animbake::write::{self, Collider};
use serde_json::Value;

use super::document::Document;
use crate::import::Node;
use crate::import::springs::{SpringChain, SpringJoint, Springs};

/// `places` are those of the file's nodes among `nodes`.
pub fn read(
    document: &Document,
    nodes: &[Node],
    places: &[usize],
    warnings: &mut Vec<String>,
) -> Springs {
    let is_taken = vec![false; nodes.len()];
    let mut reader = Reader {
        document,
        nodes,
        places,
        is_taken,
        springs: Springs::default(),
        faults: Vec::new(),
    };
    match &document.extensions["VRMC_springBone"] {
        Value::Null => reader.version_0(&document.extensions["VRM"]["secondaryAnimation"]),
        extension => reader.version_1(extension),
    }
    if let [first, others @ ..] = &reader.faults[..] {
        let more =
            if others.is_empty() { String::new() } else { format!(" ({} more)", others.len()) };
        warnings.push(format!("spring bones: {first}, so it is left out{more}"));
    }
    reader.springs
}

struct Reader<'a> {
    document: &'a Document,
    nodes: &'a [Node],
    places: &'a [usize],
    /// Whether a chain turns each node.
    is_taken: Vec<bool>,
    springs: Springs,
    faults: Vec<String>,
}

fn list(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
    value.as_array().into_iter().flatten().enumerate()
}

fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|&number| number >= 0.0).map(|number| number as usize)
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number.clamp(-1e9, 1e9) as f32)
}

/// VRM 0 names its components, and VRM 1.0 lists them.
fn vector(value: &Value, default: [f32; 3]) -> [f32; 3] {
    match value {
        Value::Object(_) => ["x", "y", "z"].map(|axis| number(&value[axis], 0.0)),
        _ => [0, 1, 2].map(|axis| number(&value[axis], default[axis])),
    }
}

/// VRM 0 spells its stiffness `stiffiness`.
fn joint(node: usize, settings: &Value) -> SpringJoint {
    let power = number(&settings["gravityPower"], 0.0);
    SpringJoint {
        node,
        stiffness: number(&settings["stiffness"], number(&settings["stiffiness"], 1.0)).max(0.0),
        drag_force: number(&settings["dragForce"], 0.5).clamp(0.0, 1.0),
        gravity: vector(&settings["gravityDir"], [0.0, -1.0, 0.0]).map(|own| own * power),
        hit_radius: number(&settings["hitRadius"], 0.0).max(0.0),
    }
}

impl Reader<'_> {
    fn version_1(&mut self, extension: &Value) {
        let colliders: Vec<_> = list(&extension["colliders"])
            .map(|(at, collider)| {
                let Value::Object(shapes) = &collider["shape"] else { return None };
                let shape = shapes.get("sphere").or(shapes.get("capsule"))?;
                let offset = vector(&shape["offset"], [0.0; 3]);
                let is_sphere = shapes.contains_key("sphere");
                let tail = if is_sphere { offset } else { vector(&shape["tail"], [0.0; 3]) };
                self.collider(format_args!("colliders[{at}]"), collider, [offset, tail], shape)
            })
            .collect();
        let members = |group: &Value| -> Vec<u32> {
            list(&group["colliders"]).filter_map(|(_, own)| *colliders.get(index(own)?)?).collect()
        };
        let groups: Vec<_> =
            list(&extension["colliderGroups"]).map(|(_, own)| members(own)).collect();

        for (at, spring) in list(&extension["springs"]) {
            let joints =
                list(&spring["joints"]).map(|(_, own)| Some(joint(self.node(&own["node"])?, own)));
            let Some(mut joints) = joints.collect::<Option<Vec<_>>>() else {
                self.faults.push(format!("springs[{at}] has a joint that is no node"));
                continue;
            };
            if !joints.windows(2).all(|pair| self.descends(pair[1].node, pair[0].node)) {
                self.faults
                    .push(format!("springs[{at}] has a joint that is not below the one before"));
                continue;
            }
            let tail = joints.pop().map(|last| last.node);
            if joints.iter().any(|joint| self.is_taken[joint.node]) {
                self.faults.push(format!("springs[{at}] shares a joint with another"));
            } else if !joints.is_empty() {
                let colliders = self.colliders_of(spring, &groups);
                self.push(joints, tail, spring, colliders);
            }
        }
    }

    /// Every node below a group's bones swings, and points at its first child.
    fn version_0(&mut self, animation: &Value) {
        let groups: Vec<Vec<u32>> = list(&animation["colliderGroups"])
            .map(|(at, group)| {
                let sphere = |(_, shape): (usize, &Value)| {
                    // These alone were left in Unity's axes.
                    let [x, y, z] = vector(&shape["offset"], [0.0; 3]);
                    self.collider(
                        format_args!("colliderGroups[{at}]"),
                        group,
                        [[x, y, -z]; 2],
                        shape,
                    )
                };
                list(&group["colliders"]).filter_map(sphere).collect()
            })
            .collect();

        for (at, group) in list(&animation["boneGroups"]) {
            let colliders = self.colliders_of(group, &groups);
            let mut tops: Vec<_> = list(&group["bones"]).map(|(_, bone)| self.node(bone)).collect();
            tops.reverse();
            while let Some(top) = tops.pop() {
                if top.is_none() {
                    self.faults.push(format!("boneGroups[{at}] has a bone that is no node"));
                }
                let mut joints = Vec::new();
                let mut next = top;
                while let Some(node) = next.filter(|&node| !self.is_taken[node]) {
                    joints.push(joint(node, group));
                    let children = self.document.nodes[self.nodes[node].source].children.iter();
                    let mut children = children.flatten().map(|child| self.places[child.value()]);
                    next = children.next();
                    tops.extend(children.map(Some));
                }
                if !joints.is_empty() {
                    self.push(joints, next, group, colliders.clone());
                }
            }
        }
    }

    fn node(&self, value: &Value) -> Option<usize> {
        self.places.get(index(value)?).copied()
    }

    fn descends(&self, below: usize, above: usize) -> bool {
        let parent = |&node: &usize| self.nodes[node].parent;
        let ancestors = std::iter::successors(parent(&below), parent);
        ancestors.take_while(|&node| node >= above).any(|node| node == above)
    }

    /// Gives its place in the list.
    fn collider(
        &mut self,
        name: std::fmt::Arguments,
        owner: &Value,
        ends: [[f32; 3]; 2],
        shape: &Value,
    ) -> Option<u32> {
        let place = self.springs.colliders.len();
        let Some(node) = self.node(&owner["node"]) else {
            self.faults.push(format!("{name} is on no node"));
            return None;
        };
        if place == write::Springs::MOST {
            self.faults.push(format!("{name} is past the limit of {place} colliders"));
            return None;
        }
        let radius = number(&shape["radius"], 0.0).max(0.0);
        self.springs.colliders.push(Collider { node: node as u32, ends, radius });
        Some(place as u32)
    }

    fn colliders_of(&mut self, spring: &Value, groups: &[Vec<u32>]) -> Vec<u32> {
        let mut named: Vec<_> =
            list(&spring["colliderGroups"]).filter_map(|(_, own)| index(own)).collect();
        named.sort_unstable();
        named.dedup();
        let mut colliders = Vec::new();
        for &collider in named.iter().filter_map(|&group| groups.get(group)).flatten() {
            if colliders.contains(&collider) {
                continue;
            }
            if colliders.len() == write::Springs::MOST_COLLIDERS {
                let most = colliders.len();
                self.faults.push(format!("a collider is past a chain's limit of {most}"));
                break;
            }
            colliders.push(collider);
        }
        colliders
    }

    fn push(
        &mut self,
        joints: Vec<SpringJoint>,
        tail: Option<usize>,
        spring: &Value,
        colliders: Vec<u32>,
    ) {
        joints.iter().for_each(|joint| self.is_taken[joint.node] = true);
        let center = self.node(&spring["center"]);
        self.springs.chains.push(SpringChain { joints, tail, center, colliders });
    }
}
