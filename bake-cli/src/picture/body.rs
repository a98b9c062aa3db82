//! What a picture needs to know of a rig's body: its left and right, and the way that it faces.

use animbake::{Pose, Rig};
use glam::Vec3;

use super::bounds::Bounds;
use crate::retarget::{BoneMap, Summary};

pub struct Body {
    /// For each node, 1 on the left, −1 on the right, and otherwise 0.
    pub sides: Vec<i8>,
    /// A humanoid's.
    pub hips: Option<usize>,
    /// A humanoid's left and right thighs, and upper arms.
    pairs: Vec<[usize; 2]>,
}

impl Body {
    pub fn of(rig: &Rig, clips: &[&animbake::Clip]) -> Self {
        let summary =
            Summary::of_rig(rig, clips, &BoneMap::default()).ok().filter(Summary::is_human);
        let parts = summary.map_or(Vec::new(), |summary| summary.parts);
        let node_of =
            |key: &str| rig.node(parts.iter().find(|found| found.part == key)?.nodes.first()?).ok();
        let pair = |limb: &str| {
            Some([node_of(&format!("left-{limb}"))?, node_of(&format!("right-{limb}"))?])
        };
        let pairs = Vec::from_iter(["upper-leg", "upper-arm"].into_iter().filter_map(pair));

        let mut sides =
            if pairs.is_empty() { sides_by_place(rig) } else { vec![0; rig.node_count()] };
        for found in &parts {
            let side = i8::from(found.part.starts_with("left"))
                - i8::from(found.part.starts_with("right"));
            found.nodes.iter().flat_map(|name| rig.node(name)).for_each(|node| sides[node] = side);
        }
        // A limb is of one side all along, though it rest across the middle.
        for node in 0..rig.node_count() {
            let above = rig.parent(node).map_or(0, |parent| sides[parent]);
            if sides[node] == 0 {
                sides[node] = above;
            }
        }
        Self { sides, hips: node_of("hips"), pairs }
    }

    /// The level direction of a humanoid's own left, which is +X when it faces +Z.
    pub fn left(&self, pose: &Pose) -> Option<Vec3> {
        let at = |node: usize| Vec3::from(pose.matrices()[node].translation());
        let across = self.pairs.iter().map(|&[left, right]| at(left) - at(right));
        across.sum::<Vec3>().with_y(0.0).try_normalize()
    }

    /// The degrees from +Z towards +X that a humanoid faces, on the whole.
    pub fn heading(&self, poses: &[Pose]) -> Option<f32> {
        let left = poses.iter().filter_map(|pose| self.left(pose)).sum::<Vec3>().try_normalize()?;
        Some((-left.z).atan2(left.x).to_degrees())
    }
}

/// A joint that rests at +X of the others is on the left.
fn sides_by_place(rig: &Rig) -> Vec<i8> {
    let rest = Pose::new(rig);
    let at = |node: usize| Vec3::from(rest.matrices()[node].translation());
    let joints: Vec<usize> = (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)).collect();
    let size = Bounds::of(joints.iter().map(|&joint| at(joint))).size().length();
    let mut xs: Vec<f32> = joints.iter().map(|&joint| at(joint).x).collect();
    xs.sort_by(f32::total_cmp);
    let mut sides = vec![0; rig.node_count()];
    for &joint in &joints {
        let x = at(joint).x - xs[xs.len() / 2];
        sides[joint] = if x.abs() <= 0.02 * size { 0 } else { x.signum() as i8 };
    }
    sides
}
