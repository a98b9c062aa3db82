//! A rig as points joined by lines.

use animbake::{Clip, Pose, Rig};
use glam::{BVec3, Vec3};

use super::body::Body;
use super::canvas::{BRIGHT, COOL, Canvas, FAINT, GREEN, RED, WARM};
use super::cast::{Cast, Role};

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
    /// A bone, by its side of the body.
    Bone(i8),
    /// To or from a node that is no part of the body.
    Link,
    /// An edge of an object's box.
    Edge,
    /// A node's x, y or z axis.
    Axis(usize),
}

impl Figure {
    /// `clips` say which nodes move. They may be of other rigs with the same names.
    pub fn of(rig: &Rig, clips: &[&Clip]) -> Self {
        let rest = Pose::new(rig);
        let origins = Vec::from_iter(rest.matrices().iter().map(|at| Vec3::from(at.translation())));
        let body = Body::of(rig, clips);
        let cast = Cast::new(rig, &body, &origins, clips);
        let skinned = cast.roles.contains(&Role::Bone);
        let mut figure = Self { points: Vec::new(), lines: Vec::new(), skinned };
        let objects = cast.with_role(Role::Object).count();
        let mut own_points = vec![0; origins.len()];
        for (node, &role) in
            cast.roles.iter().enumerate().filter(|(_, role)| **role != Role::Hidden)
        {
            let own = figure.point(node, Vec3::ZERO);
            own_points[node] = own;
            // A character's controls would be only rays to nowhere.
            if let Some(parent) = cast.above[node].filter(|_| !(skinned && role == Role::Helper)) {
                let style = match role == cast.roles[parent] && role != Role::Helper {
                    true => Style::Bone(body.sides[node]),
                    false => Style::Link,
                };
                figure.lines.push(Line { ends: [own_points[parent], own], style });
            }
            let axes =
                [0, 1, 2].map(|axis| Vec3::from(rest.matrices()[node].rows.map(|row| row[axis])));
            // One metre along each axis in the node's own units, however it is scaled at rest.
            let metre = Vec3::from(
                axes.map(|axis| if axis.length() > 1e-9 { axis.length_recip() } else { 1.0 }),
            );
            let bone = cast.above[node].map(|parent| origins[node] - origins[parent]);
            match role {
                // Beside a character, it is a helper or a prop, and must not outdo the body.
                Role::Object if skinned => figure.add_axes(node, own, metre * cast.size * 0.03),
                Role::Object => {
                    let reach = metre * cast.size * (0.25 / (objects as f32).sqrt()).max(0.02);
                    figure.add_axes(node, own, reach);
                    if objects <= MOST_BOXES {
                        figure.add_box(node, 0.6 * reach);
                    }
                }
                // No bone shows the last joint's turning. A lone chain, such as a rope, gets one more.
                Role::Bone if cast.is_leaf[node] => match bone {
                    Some(bone) if !cast.has_limbs => {
                        let tip = Vec3::from(axes.map(|axis| axis.dot(bone))) * metre * metre;
                        let ends = [own, figure.point(node, tip)];
                        figure.lines.push(Line { ends, style: Style::Bone(0) });
                    }
                    _ => {
                        let share =
                            bone.map_or(0.2, |bone| (0.4 * bone.length() / cast.size).min(0.03));
                        figure.add_axes(node, own, metre * cast.size * share.max(0.003));
                    }
                },
                _ => {}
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

    /// The points of the body. A root that stays behind is no part of that.
    pub fn outline(&self, pose: &Pose) -> Vec<Vec3> {
        let placed = self.place(pose);
        let body = self.lines.iter().filter(|line| line.style != Style::Link);
        body.flat_map(|line| line.ends).map(|point| placed[point]).collect()
    }

    /// `pixels` is the size of the picture.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        pose: &Pose,
        project: &impl Fn(Vec3) -> Vec3,
        pixels: f32,
    ) {
        let points: Vec<Vec3> = self.place(pose).into_iter().map(project).collect();
        let mut lines: Vec<_> =
            self.lines.iter().map(|l| (l.ends.map(|end| points[end]), l.style)).collect();
        // Links go behind everything, and the rest is painted from far to near.
        let order = |([from, to], style): &([Vec3; 2], Style)| {
            if *style == Style::Link { f32::MIN } else { from.z + to.z }
        };
        lines.sort_by(|a, b| order(a).total_cmp(&order(b)));
        for (ends, style) in lines {
            let [from, to] = ends.map(Vec3::truncate);
            match style {
                Style::Link => canvas.line(from, to, 0.6, FAINT),
                Style::Edge => canvas.line(from, to, 1.2, BRIGHT),
                Style::Axis(axis) => {
                    let width = if self.skinned { 1.2 } else { 2.2 };
                    canvas.line(from, to, width, [RED, GREEN, COOL][axis]);
                }
                Style::Bone(side) => {
                    // Short bones are thinner, or fingers would run together.
                    let width = (from.distance(to) / 6.0).clamp(1.2, (pixels / 110.0).max(1.2));
                    let ink = [COOL, BRIGHT, WARM][(side + 1) as usize];
                    canvas.line(from, to, width, ink);
                    canvas.dot(to, width, ink);
                }
            }
        }
    }

    /// The point at a node's origin, unless that node is not drawn.
    pub fn point_of(&self, node: usize) -> Option<usize> {
        self.points.iter().position(|point| point.node == node)
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    fn point(&mut self, node: usize, offset: Vec3) -> usize {
        self.points.push(Point { node, offset });
        self.points.len() - 1
    }

    fn add_axes(&mut self, node: usize, origin: usize, reach: Vec3) {
        for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
            let ends = [origin, self.point(node, direction * reach)];
            self.lines.push(Line { ends, style: Style::Axis(axis) });
        }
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
