//! A source's meshes on a rig: morphed, skinned and tinted.

use animbake::{Clip, Pose};
use glam::{Affine3A, Vec3};

use super::body::Body;
use super::bounds::Bounds;
use super::canvas::{Canvas, Ink, PALE, PALE_COOL, PALE_WARM};
use super::fit::{Anchor, anchors};
use super::raster::Raster;
use crate::import::model::{Mesh, Model};

/// So many of a mesh's vertices are enough to frame it.
const OUTLINE_POINTS: usize = 1024;
/// The back of a humanoid's limb is this much as bright, so that a round limb shows its twist.
const BACK_BRIGHTNESS: f32 = 0.7;

pub struct Surface {
    pieces: Vec<Piece>,
    /// Whether the clip can move any of it.
    pub acts: bool,
}

struct Piece {
    mesh: Mesh,
    anchor: Anchor,
    joints: Vec<Anchor>,
    /// Each triangle's ink and brightness.
    tints: Vec<(Ink, f32)>,
}

impl Surface {
    /// `None` if the model is not of the clip's rig.
    pub fn new(model: Model, clip: &Clip) -> Option<Self> {
        let rig = clip.rig();
        let anchors = anchors(&model.nodes, &rig)?;
        let rest = Pose::new(&rig);
        let body = Body::of(&rig, &[clip]);
        let piece = |mesh: Mesh| {
            let joints = mesh.joints.iter().map(|&(node, bind)| anchors[node].holding(bind));
            let anchor = anchors[mesh.node].holding(mesh.to_node);
            let piece = Piece { joints: joints.collect(), anchor, mesh, tints: Vec::new() };
            Piece { tints: piece.tints(&rest, &body), ..piece }
        };
        let mut surface =
            Self { pieces: model.meshes.into_iter().map(piece).collect(), acts: false };
        surface.drop_scenery(clip, &rest);
        Some(surface)
    }

    pub fn is_skinned(&self) -> bool {
        self.pieces.iter().any(Piece::is_skinned)
    }

    /// Some of its vertices, from all over it.
    pub fn outline(&self, pose: &Pose) -> Vec<Vec3> {
        let most = OUTLINE_POINTS.min(16 * OUTLINE_POINTS / self.pieces.len().max(1)).max(2);
        let some = |piece: &Piece| {
            piece.place(pose).into_iter().step_by(piece.mesh.positions.len().div_ceil(most))
        };
        self.pieces.iter().flat_map(some).filter(|at| at.length().is_finite()).collect()
    }

    pub fn draw(&self, canvas: &mut Canvas, pose: &Pose, project: &impl Fn(Vec3) -> Vec3) {
        let mut raster = Raster::new(canvas);
        for piece in &self.pieces {
            let seen: Vec<Vec3> = piece.place(pose).into_iter().map(project).collect();
            for (corners, &(ink, brightness)) in piece.mesh.triangles.iter().zip(&piece.tints) {
                raster.triangle(corners.map(|corner| seen[corner as usize]), ink, brightness);
            }
        }
        raster.paint(canvas);
    }

    /// A floor or a room would hide what moves, or make it small. A still part of a prop stays.
    fn drop_scenery(&mut self, clip: &Clip, rest: &Pose) {
        let rig = clip.rig();
        let mut acts =
            Vec::from_iter((0..rig.node_count()).map(|node| {
                clip.animates(node).contains(&true) || rig.morph_targets(node).len() > 0
            }));
        (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)).for_each(|it| acts[it] = true);
        for node in 0..rig.node_count() {
            acts[node] |= rig.parent(node).is_some_and(|parent| acts[parent]);
        }
        let is_actor =
            |piece: &Piece| piece.is_skinned() || piece.anchor.node.is_some_and(|node| acts[node]);
        let actors = self.pieces.iter().filter(|piece| is_actor(piece));
        let Some(stage) = actors.map(|it| Bounds::of(it.place(rest))).reduce(Bounds::with) else {
            return;
        };
        self.acts = true;
        let most = if self.is_skinned() { 0.0 } else { 4.0 * stage.size().length() };
        self.pieces.retain(|piece| {
            is_actor(piece) || stage.with(Bounds::of(piece.place(rest))).size().length() < most
        });
    }
}

impl Piece {
    fn is_skinned(&self) -> bool {
        !self.mesh.influences.is_empty()
    }

    /// Every vertex, in model space.
    fn place(&self, pose: &Pose) -> Vec<Vec3> {
        let mut shaped = self.mesh.positions.clone();
        let own_node = self.anchor.node.filter(|_| self.anchor.is_own);
        let weights = own_node.map_or(&[][..], |node| pose.weights(node));
        for (offsets, &weight) in self.mesh.morphs.iter().zip(weights).filter(|it| *it.1 != 0.0) {
            offsets.iter().for_each(|&(vertex, offset)| shaped[vertex as usize] += weight * offset);
        }
        let joints: Vec<Affine3A> = self.joints.iter().map(|joint| joint.matrix(pose)).collect();
        let mut sums = vec![(Vec3::ZERO, 0.0); shaped.len()];
        for influence in &self.mesh.influences {
            let vertex = influence.vertex as usize;
            let moved = joints[influence.joint as usize].transform_point3(shaped[vertex]);
            sums[vertex].0 += influence.weight * moved;
            sums[vertex].1 += influence.weight;
        }
        let rigid = self.anchor.matrix(pose);
        let place = |(at, (sum, weight)): (Vec3, (Vec3, f32))| {
            if weight > 0.0 { sum / weight } else { rigid.transform_point3(at) }
        };
        shaped.into_iter().zip(sums).map(place).collect()
    }

    fn tints(&self, rest: &Pose, body: &Body) -> Vec<(Ink, f32)> {
        let side = |anchor: &Anchor| anchor.node.map_or(0, |node| body.sides[node]);
        let mut heaviest = vec![(0.0, side(&self.anchor)); self.mesh.positions.len()];
        for influence in &self.mesh.influences {
            let known = &mut heaviest[influence.vertex as usize];
            if influence.weight > known.0 {
                *known = (influence.weight, side(&self.joints[influence.joint as usize]));
            }
        }
        let placed = self.place(rest);
        let forward = body.left(rest).map_or(Vec3::ZERO, |left| left.cross(Vec3::Y));
        let carrier = self.joints.first().unwrap_or(&self.anchor);
        let winding = carrier.matrix(rest).matrix3.determinant().signum();
        let tint = |corners: &[u32; 3]| {
            let sides: i8 = corners.iter().map(|&corner| heaviest[corner as usize].1).sum();
            let [a, b, c] = corners.map(|corner| placed[corner as usize]);
            let facing = winding * (b - a).cross(c - a).normalize_or_zero().dot(forward);
            let ink = [PALE_COOL, PALE, PALE_WARM][((sides / 2).signum() + 1) as usize];
            (ink, if facing < -0.1 && ink != PALE { BACK_BRIGHTNESS } else { 1.0 })
        };
        self.mesh.triangles.iter().map(tint).collect()
    }
}
