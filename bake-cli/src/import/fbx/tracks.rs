//! Gives a named track to each animated property that is no part of a pose.

use std::collections::{BTreeMap, BTreeSet};

use animbake::write::NamedTrack;
use ufbx::{ElementType, PropFlags, PropType};

use super::drivers::{Property, moves};
use super::shapes;
use crate::import::make_unique;

/// The tracks, such as `lamp.Intensity`, and the property of each.
///
/// Exporters key much that never changes. That gets no track.
pub fn find(file: &ufbx::Scene) -> (Vec<NamedTrack>, Vec<Property<'_>>) {
    let weights = weights(file);
    let mut found = BTreeMap::new();
    for keyed in file.anim_layers.iter().flat_map(|layer| layer.anim_props.iter()) {
        let property = Property { element: &keyed.element, name: &keyed.prop_name };
        let is_of_pose = property.is_of_transform()
            || weights.contains(&property.key())
            || property.element.type_ == ElementType::AnimLayer;
        let Some(stated) = ufbx::find_prop(&property.element.props, property.name) else {
            continue;
        };
        let rest = components(stated);
        let differs = |(curve, rest): (&Option<ufbx::Ref<ufbx::AnimCurve>>, f32)| {
            let curve = curve.as_ref().filter(|curve| !curve.keyframes.is_empty());
            curve.is_some_and(|curve| moves(curve) || curve.min_value as f32 != rest)
        };
        let curves = &keyed.anim_value.curves;
        if !is_of_pose && curves.iter().zip(rest).any(differs) {
            let keyed_width = curves.iter().rposition(Option::is_some).map_or(1, |last| last + 1);
            let rest = rest.map(|number| if number.is_finite() { number } else { 0.0 });
            found
                .entry(property.key())
                .or_insert((property, rest[..keyed_width.max(width(stated))].to_vec()));
        }
    }
    let mut names = Vec::from_iter(found.values().map(|&(property, _)| name(property)));
    make_unique(&mut names, "track");
    let track = |((property, rest), name)| (NamedTrack { name, rest }, property);
    found.into_values().zip(names).map(track).unzip()
}

/// The properties that are morph weights. Blender keys each a second time, on its mesh.
fn weights(file: &ufbx::Scene) -> BTreeSet<(u32, &str)> {
    let mut weights = BTreeSet::new();
    for node in &file.nodes {
        for morph in shapes::of(node) {
            let name = &*morph.channel.element.name;
            weights.insert(morph.property().origin().key());
            weights.extend(node.mesh.iter().map(|mesh| (mesh.element.element_id, name)));
        }
    }
    weights
}

pub fn components(property: &ufbx::Prop) -> [f32; 4] {
    let value = property.value_vec4;
    [value.x, value.y, value.z, 0.0].map(|number| number as f32)
}

fn width(property: &ufbx::Prop) -> usize {
    use PropType::{Color, ColorWithAlpha, Rotation, Scaling, Translation, Vector};
    match property.type_ {
        _ if property.flags.has_any(PropFlags::VALUE_VEC2) => 2,
        Vector | Color | ColorWithAlpha | Translation | Rotation | Scaling => 3,
        _ => 1,
    }
}

/// A camera or a light goes by its node's name, as it often has none of its own.
fn name(Property { element, name }: Property) -> String {
    let owner = element.instances.iter().next().map_or(element, |node| &node.element);
    format!("{}.{name}", &*owner.name)
}
