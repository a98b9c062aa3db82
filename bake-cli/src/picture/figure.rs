//! A rig as points joined by lines, since a blob has no mesh to draw.

use animbake::{Pose, Rig};
use glam::{BVec3, Vec3};

/// Boxes would hide each other in a larger scene.
const MOST_BOXES: usize = 100;

pub struct Figure {
    points: Vec<Point>,
    pub lines: Vec<Line>,
    /// Whether it has a skin, and so is a character and not a set of objects.
    pub skinned: bool,
}

/// A place in one node's own space.
struct Point {
    node: usize,
    offset: Vec3,
}

pub struct Line {
    /// Indices of points.
    pub ends: [usize; 2],
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A bone, by the sign of its x at rest.
    Bone(i8),
    /// From a child to a parent that is no part of the body, such as a root on the floor.
    Link,
    /// An edge of an object's box.
    Edge,
    /// A node's x, y or z axis.
    Axis(usize),
}

impl Figure {
    /// A skin's joints become bones. Without a skin, every node becomes a box with its axes.
    pub fn of(rig: &Rig) -> Self {
        let (rest, count) = (Pose::new(rig), rig.node_count());
        let origin = |node: usize| Vec3::from(rest.matrices()[node].translation());
        let mut figure =
            Self { points: Vec::new(), lines: Vec::new(), skinned: rig.joint_count() > 0 };
        let mut drawn = vec![!figure.skinned; count];
        (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)).for_each(|node| drawn[node] = true);

        // The nearest ancestor that is drawn.
        let mut above: Vec<Option<usize>> = Vec::new();
        let mut is_leaf = vec![true; count];
        for node in 0..count {
            above.push(rig.parent(node).and_then(|p| if drawn[p] { Some(p) } else { above[p] }));
            above[node].filter(|_| drawn[node]).into_iter().for_each(|p| is_leaf[p] = false);
        }
        let nodes: Vec<usize> = (0..count).filter(|&node| drawn[node]).collect();
        let bounds = Bounds::of(nodes.iter().map(|&node| origin(node)));
        let size = Some(bounds.size().length()).filter(|&size| size > 1e-3).unwrap_or(rig.size());
        // A lone chain that starts on the floor, such as a rope, has no root apart from its body.
        let has_limbs = nodes.iter().filter(|&&node| is_leaf[node]).count() > 1;
        let on_floor = |node| has_limbs && origin(node).length() < 0.02 * size;
        let reach = size
            * if figure.skinned { 0.03 } else { (0.25 / (nodes.len() as f32).sqrt()).max(0.02) };

        let first_points: Vec<usize> =
            (0..count).map(|n| if drawn[n] { figure.point(n, Vec3::ZERO) } else { 0 }).collect();
        for &node in &nodes {
            if let Some(parent) = above[node] {
                let x = (origin(node).x - bounds.centre().x) / size;
                let is_bone = figure.skinned && !(on_floor(parent) && above[parent].is_none());
                let side = if x.abs() < 0.02 { 0 } else { x.signum() as i8 };
                let style = if is_bone { Style::Bone(side) } else { Style::Link };
                figure.lines.push(Line { ends: [first_points[parent], first_points[node]], style });
            }
            // The same reach in model space at rest, however the node is scaled there.
            let lengths = [0, 1, 2]
                .map(|axis| Vec3::from(rest.matrices()[node].rows.map(|row| row[axis])).length());
            let reach =
                Vec3::from(lengths.map(|length| reach / if length > 1e-9 { length } else { 1.0 }));
            if !figure.skinned && count <= MOST_BOXES {
                figure.add_box(node, 0.6 * reach);
            }
            // A leaf has no bone to show its turning.
            if !figure.skinned || is_leaf[node] {
                // Fingers and toes get axes no longer than themselves.
                let bone = above[node]
                    .filter(|_| figure.skinned)
                    .map(|p| origin(p).distance(origin(node)));
                let reach =
                    reach * bone.map_or(1.0, |bone| (0.4 * bone / (0.03 * size)).clamp(0.1, 1.0));
                for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
                    let ends = [first_points[node], figure.point(node, direction * reach)];
                    figure.lines.push(Line { ends, style: Style::Axis(axis) });
                }
            }
        }
        figure
    }

    /// Where every point is. One that has overflowed is put at the origin.
    pub fn place(&self, pose: &Pose) -> Vec<Vec3> {
        let at =
            |point: &Point| Vec3::from(pose.matrices()[point.node].transform_point(point.offset));
        self.points
            .iter()
            .map(at)
            .map(|at| if at.length().is_finite() { at } else { Vec3::ZERO })
            .collect()
    }

    /// The box round the body. A root that stays behind is no part of that.
    pub fn bounds(&self, placed: &[Vec3]) -> Bounds {
        let body = self.lines.iter().filter(|line| line.style != Style::Link);
        Bounds::of(body.flat_map(|line| line.ends).map(|point| placed[point]))
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    fn point(&mut self, node: usize, offset: Vec3) -> usize {
        self.points.push(Point { node, offset });
        self.points.len() - 1
    }

    fn add_box(&mut self, node: usize, half: Vec3) {
        let first = self.points.len();
        for corner in 0..8 {
            let high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            self.point(node, Vec3::select(high, half, -half));
            for bit in [1, 2, 4].into_iter().filter(|bit| corner & bit != 0) {
                let ends = [first + corner - bit, first + corner];
                self.lines.push(Line { ends, style: Style::Edge });
            }
        }
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|at| Self { low: at, high: at });
        boxes.reduce(Self::with).unwrap_or_default()
    }

    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn centre(self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> Vec3 {
        self.high - self.low
    }
}
