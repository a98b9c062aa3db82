//! Reads the hierarchy, its blend shapes and its skins.

use std::collections::BTreeSet;

use animbake::{Transform, write};

use super::shapes;
use crate::Error;
use crate::error::refuse;
use crate::import::transforms::without_noise;
use crate::import::{Node, Scene, limits, make_unique, unit};

/// A scene of the nodes alone, and each of the file's nodes' place in it, if it is kept.
pub fn read(file: &ufbx::Scene) -> Result<(Scene, Vec<Option<usize>>), Error> {
    limits::check("nodes", file.nodes.len() as u64, limits::NODES, "export the rig alone")?;
    let (mut nodes, mut places) = (Vec::<Node>::new(), vec![None; file.nodes.len()]);
    let layers = file.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
    let keyed = layers.filter(|property| {
        property.anim_value.curves.iter().flatten().any(|curve| curve.min_value < curve.max_value)
    });
    let moving: BTreeSet<u32> = keyed.map(|property| property.element.element_id).collect();
    let mut floats = 0;
    // Depth first, so that each subtree is one run of nodes.
    let mut pending = vec![(&*file.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        if parent == Some(0) && is_scenery(node) && !moving.contains(&node.element.element_id) {
            continue;
        }
        let place = nodes.len();
        places[node.element.typed_id as usize] = Some(place);
        pending.extend(node.children.iter().rev().map(|child| (&**child, Some(place))));

        let written_name = match parent {
            None => "RootNode".to_owned(),
            Some(parent) if node.is_scale_helper => format!("{} scale", nodes[parent].name),
            Some(_) => node.element.name.to_string(),
        };
        let morphs = shapes::of(node);
        let morph_names = shapes::names(&morphs);
        let morph_rest =
            Vec::from_iter(morphs.iter().map(|it| it.weight(it.channel.weight) as f32));
        floats += morph_rest.len() as u64;
        limits::check("morph weights", floats, limits::FLOATS, "export fewer blend shapes")?;

        let local = &node.local_transform;
        let rest =
            Transform::new(vector(local.translation), rotation(local.rotation), scale(local.scale));
        let numbers = rest.translation.iter().chain(&rest.rotation).chain(&rest.scale);
        if !numbers.chain(&morph_rest).all(|number| number.is_finite()) {
            refuse!("node {written_name:?} is not finite; mend it, and export the file again");
        }
        let name = written_name.clone();
        nodes.push(Node {
            name,
            written_name,
            parent,
            source: place,
            rest,
            morph_names,
            morph_rest,
        });
    }
    let mut names: Vec<String> = nodes.iter().map(|node| node.name.clone()).collect();
    make_unique(&mut names, "node");
    nodes.iter_mut().zip(names).for_each(|(node, name)| node.name = name);
    Ok((Scene { nodes, ..Scene::default() }, places))
}

/// Editors leave their cameras and lights hundreds of metres out, where they would count towards
/// the rig's size and so loosen its tolerance.
fn is_scenery(node: &ufbx::Node) -> bool {
    use ufbx::ElementType::{Camera, CameraSwitcher, Light};
    node.children.is_empty() && matches!(node.attrib_type, Camera | CameraSwitcher | Light)
}

/// One skin for each skin deformer, with a joint for each cluster.
pub fn skins(file: &ufbx::Scene, places: &[Option<usize>]) -> Result<Vec<write::Skin>, Error> {
    let mut skins = Vec::new();
    for deformer in &file.skin_deformers {
        let name = deformer.element.name.to_string();
        let (mut joints, mut inverse_binds) = (Vec::new(), Vec::new());
        for cluster in &deformer.clusters {
            let Some(bone) = &cluster.bone_node else { continue };
            let rows = rows(&cluster.geometry_to_bone);
            if !rows.as_flattened().iter().all(|number| number.is_finite()) {
                let bone = &*bone.element.name;
                refuse!("the bind matrix of {bone:?} is not finite; bind the skin again");
            }
            joints.extend(joint_node(cluster, places).map(|node| node as u32));
            inverse_binds.push(rows);
        }
        skins.push(write::Skin { name, joints, inverse_binds });
    }
    Ok(skins)
}

/// The node that a cluster follows. A bone's own scale has moved to its helper, if it has one.
pub fn joint_node(cluster: &ufbx::SkinCluster, places: &[Option<usize>]) -> Option<usize> {
    let bone = cluster.bone_node.as_ref()?;
    let scaled = bone.scale_helper.as_ref().unwrap_or(bone);
    Some(places[scaled.element.typed_id as usize].unwrap_or(0))
}

pub fn rows(m: &ufbx::Matrix) -> [[f32; 4]; 3] {
    [[m.m00, m.m01, m.m02, m.m03], [m.m10, m.m11, m.m12, m.m13], [m.m20, m.m21, m.m22, m.m23]]
        .map(|row| row.map(|number| number as f32))
}

pub fn vector(vector: ufbx::Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z].map(|number| number as f32)
}

pub fn rotation(turn: ufbx::Quat) -> [f32; 4] {
    unit([turn.x, turn.y, turn.z, turn.w].map(|number| number as f32))
}

pub fn scale(scale: ufbx::Vec3) -> [f32; 3] {
    vector(scale).map(without_noise)
}
