//! Finds what of an FBX file reaches no clip: what moves by other means than keys, and damage.

use std::collections::BTreeSet;

use super::drivers::moves;
use crate::import::Scene;

pub fn motion(file: &ufbx::Scene) -> Vec<String> {
    let cached = (&file.nodes)
        .into_iter()
        .filter(|node| node.mesh.as_ref().is_some_and(|mesh| !mesh.cache_deformers.is_empty()));
    let cached: BTreeSet<&str> = cached.map(|node| &*node.element.name).collect();
    let constrained = constrained(file);
    let mut warnings = Vec::new();
    if !cached.is_empty() {
        warnings.push(format!(
            "a geometry cache moves the vertices of {cached:?}, and a clip cannot hold that; \
             make it a skin or blend shapes"
        ));
    }
    if !constrained.is_empty() {
        warnings.push(format!(
            "constraints move {constrained:?}, which have no keys and so stand still; \
             export with \"Bake Animation\""
        ));
    }
    warnings
}

/// The nodes that have no keys, and that an active constraint ties to one that moves.
fn constrained(file: &ufbx::Scene) -> BTreeSet<&str> {
    let mut is_keyed = vec![false; file.nodes.len()];
    let mut is_moving = vec![false; file.nodes.len()];
    let keyed = file.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
    for keyed in keyed.filter(|keyed| keyed.element.type_ == ufbx::ElementType::Node) {
        let node = keyed.element.typed_id as usize;
        let mut curves = keyed.anim_value.curves.iter().flatten();
        is_keyed[node] |= curves.clone().next().is_some();
        is_moving[node] |= curves.any(|curve| moves(curve));
    }
    let index = |node: &ufbx::Node| node.element.typed_id as usize;
    // ufbx puts parents first.
    for node in &file.nodes {
        is_moving[index(node)] |= node.parent.as_ref().is_some_and(|it| is_moving[index(it)]);
    }
    let mut names = BTreeSet::new();
    for constraint in (&file.constraints).into_iter().filter(|constraint| constraint.active) {
        let targets = constraint.targets.iter().map(|target| &target.node);
        if targets.chain(&constraint.ik_effector).any(|target| is_moving[index(target)]) {
            let driven = constraint.node.iter().filter(|node| !is_keyed[index(node)]);
            names.extend(driven.map(|node| &*node.element.name));
        }
    }
    names
}

/// What ufbx read past, where it bears on the rig or the clips.
pub fn damage(file: &ufbx::Scene, scene: &Scene) -> Vec<String> {
    use ufbx::WarningType::{DuplicateObjectId, UnsupportedVersion};
    let mut warnings = Vec::new();
    if file.metadata.has_warning[DuplicateObjectId as usize] {
        warnings.push(
            "two objects have one id, so keys may reach the wrong one; export it again".into(),
        );
    }
    if file.metadata.has_warning[UnsupportedVersion as usize] {
        let version = file.metadata.version;
        warnings.push(format!("its version, {version}, is unknown, and was read as the nearest"));
    }
    let nodes =
        scene.nodes.iter().flat_map(|node| [&node.name].into_iter().chain(&node.morph_names));
    let mut names = nodes.chain(scene.clips.iter().map(|clip| &clip.name));
    if let Some(name) = names.find(|name| name.contains('\u{fffd}')) {
        warnings.push(format!(
            "the name {name:?} is not UTF-8, so it lost letters; save the file as UTF-8"
        ));
    }
    warnings
}
