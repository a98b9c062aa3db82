//! A source's meshes, which only previews read.

use glam::{Affine3A, Vec3};

use super::{Node, limits};
use crate::Error;

#[derive(Default)]
pub struct Model {
    /// Those of the file's [`Scene`](super::Scene).
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    /// Vertices, triangles, influences and morph offsets, over all meshes.
    elements: u64,
}

/// The triangles on one node. A rigid mesh is one with no influences.
#[derive(Default)]
pub struct Mesh {
    pub node: usize,
    /// From the vertices' space to the node's, for those that no joint moves.
    pub to_node: Affine3A,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Affine3A)>,
    pub influences: Vec<Influence>,
    /// For each of the node's morph targets, the vertices that it moves, and how far.
    pub morphs: Vec<Vec<(u32, Vec3)>>,
}

#[derive(Clone, Copy)]
pub struct Influence {
    pub vertex: u32,
    pub joint: u32,
    pub weight: f32,
}

impl Model {
    pub fn new(nodes: Vec<Node>) -> Self {
        Self { nodes, ..Self::default() }
    }

    /// Adds what is sound of `mesh`, so that no index of a model is out of range.
    pub fn add(&mut self, mut mesh: Mesh) -> Result<(), Error> {
        let is_vertex = |vertex: u32| (vertex as usize) < mesh.positions.len();
        mesh.triangles.retain(|corners| corners.iter().all(|&corner| is_vertex(corner)));
        mesh.influences.retain(|it| {
            is_vertex(it.vertex) && (it.joint as usize) < mesh.joints.len() && it.weight > 0.0
        });
        for offsets in &mut mesh.morphs {
            offsets.retain(|&(vertex, offset)| is_vertex(vertex) && offset != Vec3::ZERO);
        }
        let offsets: usize = mesh.morphs.iter().map(Vec::len).sum();
        let own = mesh.positions.len() + mesh.triangles.len() + mesh.influences.len() + offsets;
        self.elements += own as u64;
        check_size(self.elements)?;
        if !mesh.triangles.is_empty() {
            self.meshes.push(mesh);
        }
        Ok(())
    }
}

pub fn check_size(elements: u64) -> Result<(), Error> {
    let what = "vertices, triangles and weights";
    limits::check(what, elements, limits::MESH_ELEMENTS, "export lighter meshes")
}

/// An inverse bind matrix, as a skin holds it.
pub fn from_rows(rows: &[[f32; 4]; 3]) -> Affine3A {
    Affine3A::from_cols_array_2d(&[0, 1, 2, 3].map(|column| rows.map(|row| row[column])))
}
