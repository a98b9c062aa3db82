//! Reads the hierarchy, its rest pose and its skins.

use animbake::{Transform, write};
use glam::{DAffine3, DMat4};
use gltf::json;

use super::accessors::{Accessors, Integers, Role};
use super::document::{Document, item};
use crate::Error;
use crate::error::refuse;
use crate::import::transforms::{decompose, unit, without_noise};
use crate::import::{Node, Scene, limits, make_unique};

/// A scene of the nodes alone, and each glTF node's place in it.
pub fn read(document: &Document, warnings: &mut Vec<String>) -> Result<(Scene, Vec<usize>), Error> {
    let list = &document.nodes;
    let parents = parents(list)?;
    let order = parents_first(list, &parents)?;
    let mut places = vec![0; list.len()];
    order.iter().enumerate().for_each(|(place, &source)| places[source] = place);

    let written = |index: usize| list[index].name.clone().unwrap_or_default();
    let mut names: Vec<String> = (0..list.len()).map(written).collect();
    make_unique(&mut names, "node");
    let mut nodes = Vec::with_capacity(list.len());
    for source in order {
        let here = |error: Error| error.within(format_args!("nodes[{source}]"));
        let (morph_names, morph_rest) = morphs(document, &list[source]).map_err(here)?;
        let (rest, sheared) = rest(&list[source]).map_err(here)?;
        if sheared {
            warnings.push(format!(
                "nodes[{source}]: its matrix has shear, which glTF forbids, so it is dropped"
            ));
        }
        nodes.push(Node {
            name: std::mem::take(&mut names[source]),
            written_name: written(source),
            parent: parents[source].map(|parent| places[parent]),
            source,
            rest,
            morph_names,
            morph_rest,
        });
    }
    Ok((Scene { nodes, ..Scene::default() }, places))
}

fn children(node: &json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

fn parents(list: &[json::Node]) -> Result<Vec<Option<usize>>, Error> {
    let mut parents = vec![None; list.len()];
    for (index, node) in list.iter().enumerate() {
        for child in children(node) {
            item(list, "nodes", child).map_err(|e| e.within(format!("nodes[{index}].children")))?;
            match parents[child].replace(index) {
                Some(other) if other != index => refuse!(
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{index}], which \
                     makes a cycle or a shared node; give it one parent"
                ),
                _ => {}
            }
        }
    }
    Ok(parents)
}

/// Depth first, so that each subtree is one run of nodes.
fn parents_first(list: &[json::Node], parents: &[Option<usize>]) -> Result<Vec<usize>, Error> {
    let roots = (0..list.len()).rev().filter(|&node| parents[node].is_none());
    let mut pending: Vec<(usize, u64)> = roots.map(|root| (root, 1)).collect();
    let (mut order, mut seen) = (Vec::with_capacity(list.len()), vec![false; list.len()]);
    while let Some((node, depth)) = pending.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            limits::check("levels of depth", depth, limits::DEPTH, "flatten the hierarchy")
                .map_err(|error| error.within(format_args!("nodes[{node}]")))?;
            order.push(node);
            pending.extend(children(&list[node]).rev().map(|child| (child, depth + 1)));
        }
    }
    if let Some(below) = seen.iter().position(|seen| !seen) {
        let node = (0..list.len()).fold(below, |node, _| parents[node].unwrap_or(node));
        refuse!("nodes[{node}] is its own ancestor; break the cycle in `children`");
    }
    Ok(order)
}

/// The node's transform, and whether its matrix had shear that no transform can hold.
fn rest(node: &json::Node) -> Result<(Transform, bool), Error> {
    let matrix = node.matrix.map(|m| DMat4::from_cols_array(&m.map(f64::from)));
    let (rest, sheared) = match matrix.filter(|matrix| *matrix != DMat4::IDENTITY) {
        Some(matrix) if !matrix.is_finite() => refuse!("its matrix is not finite; export it again"),
        Some(matrix) => {
            let axes = [0, 1, 2].map(|axis| matrix.col(axis).truncate().normalize_or_zero());
            let sheared = (0..3).any(|axis| axes[axis].dot(axes[(axis + 1) % 3]).abs() > 1e-3);
            (decompose(DAffine3::from_mat4(matrix)), sheared)
        }
        None => {
            let rotation = unit(node.rotation.unwrap_or_default().0);
            let scale = node.scale.unwrap_or([1.0; 3]).map(without_noise);
            (Transform::new(node.translation.unwrap_or_default(), rotation, scale), false)
        }
    };
    let mut numbers = rest.translation.iter().chain(&rest.rotation).chain(&rest.scale);
    if !numbers.all(|number| number.is_finite()) {
        refuse!("its transform is not finite; mend it, and export the file again");
    }
    Ok((rest, sheared))
}

/// The names and rest weights of the node's morph targets.
fn morphs(document: &Document, node: &json::Node) -> Result<(Vec<String>, Vec<f32>), Error> {
    let Some(mesh) = node.mesh else { return Ok(Default::default()) };
    let mesh = item(&document.meshes, "meshes", mesh.value())?;
    let count = mesh.morph_count();
    let mut rest = node.weights.clone().unwrap_or_else(|| mesh.weights.clone());
    rest.resize(count, 0.0);
    if !rest.iter().all(|weight| weight.is_finite()) {
        refuse!("a morph weight is not finite; mend it, and export the file again");
    }
    let name = |morph: usize| mesh.extras["targetNames"][morph].as_str().unwrap_or_default().into();
    let mut names: Vec<String> = (0..count).map(name).collect();
    make_unique(&mut names, "morph");
    Ok((names, rest))
}

pub fn skins(
    document: &Document,
    places: &[usize],
    accessors: &mut Accessors,
) -> Result<Vec<write::Skin>, Error> {
    let read = |(index, each)| {
        skin(each, places, accessors).map_err(|error| error.within(format_args!("skins[{index}]")))
    };
    document.skins.iter().enumerate().map(read).collect()
}

fn skin(
    skin: &json::Skin,
    places: &[usize],
    accessors: &mut Accessors,
) -> Result<write::Skin, Error> {
    let joint = |joint: &json::Index<json::Node>| Ok(*item(places, "nodes", joint.value())? as u32);
    let joints: Vec<u32> = skin.joints.iter().map(joint).collect::<Result<_, Error>>()?;
    let mut inverse_binds = vec![animbake::Matrix::IDENTITY.rows; joints.len()];
    if let Some(accessor) = skin.inverse_bind_matrices {
        let numbers = accessors.numbers(accessor.value(), Role::Matrices, Integers::Normalised)?;
        let matrices = numbers.as_chunks::<16>().0;
        if matrices.len() < joints.len() {
            let (joints, matrices) = (joints.len(), matrices.len());
            refuse!("has {joints} joints but {matrices} inverse bind matrices; export it again");
        }
        for (rows, columns) in inverse_binds.iter_mut().zip(matrices) {
            *rows = [0, 1, 2].map(|row| [0, 4, 8, 12].map(|column| columns[column + row]));
        }
    }
    Ok(write::Skin { name: skin.name.clone().unwrap_or_default(), joints, inverse_binds })
}
