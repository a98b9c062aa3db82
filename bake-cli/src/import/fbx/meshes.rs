//! Reads the triangles of each node's mesh, with their skins and blend shapes.

use glam::Vec3;

use super::nodes::{joint_node, rows, vector};
use super::shapes;
use crate::Error;
use crate::import::model::{Influence, Mesh, Model, from_rows};

/// Adds the meshes to `model`. `places` are those of the file's nodes in it.
pub fn read(file: &ufbx::Scene, places: &[Option<usize>], model: &mut Model) -> Result<(), Error> {
    for (source, &place) in file.nodes.iter().zip(places) {
        let (Some(geometry), Some(node), true) = (&source.mesh, place, source.visible) else {
            continue;
        };
        let mut mesh = Mesh {
            node,
            to_node: from_rows(&rows(&source.geometry_to_node)),
            positions: geometry.vertices.iter().map(point).collect(),
            triangles: triangles(geometry),
            ..Mesh::default()
        };
        let clusters = geometry.skin_deformers.iter().take(1).flat_map(|skin| &skin.clusters);
        for cluster in clusters {
            let Some(bone) = joint_node(cluster, places) else { continue };
            let joint = mesh.joints.len() as u32;
            mesh.joints.push((bone, from_rows(&rows(&cluster.geometry_to_bone))));
            for (&vertex, &weight) in cluster.vertices.iter().zip(cluster.weights.iter()) {
                mesh.influences.push(Influence { vertex, joint, weight: weight as f32 });
            }
        }
        for morph in shapes::of(source) {
            let offsets = morph.shape().into_iter().flat_map(|shape| {
                shape.offset_vertices.iter().copied().zip(shape.position_offsets.iter().map(point))
            });
            mesh.morphs.push(offsets.collect());
        }
        model.add(mesh)?;
    }
    Ok(())
}

fn triangles(geometry: &ufbx::Mesh) -> Vec<[u32; 3]> {
    let mut triangles = Vec::with_capacity(geometry.num_triangles);
    let mut corners = vec![0; 3 * geometry.max_face_triangles];
    for &face in geometry.faces.iter().filter(|face| face.num_indices >= 3) {
        let count = ufbx::triangulate_face(&mut corners, geometry, face) as usize;
        let vertex = |corner: u32| geometry.vertex_indices[corner as usize];
        triangles.extend(corners[..3 * count].as_chunks().0.iter().map(|it| it.map(vertex)));
    }
    triangles
}

fn point(at: &ufbx::Vec3) -> Vec3 {
    vector(*at).into()
}
