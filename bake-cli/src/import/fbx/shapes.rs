//! Blend shapes as morph targets: one for each shape of a channel, in-betweens included.

use std::collections::BTreeMap;

use super::drivers::Property;
use crate::import::make_unique;

#[derive(Clone, Copy)]
pub struct Morph<'a> {
    deformer: &'a ufbx::BlendDeformer,
    pub channel: &'a ufbx::BlendChannel,
    /// Its place among the channel's shapes.
    index: usize,
}

/// The morph targets of a node's mesh. A channel whose shapes were not exported still has one.
pub fn of(node: &ufbx::Node) -> Vec<Morph<'_>> {
    let mut morphs = Vec::new();
    for deformer in node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers) {
        for channel in &deformer.channels {
            let indices = 0..channel.keyframes.len().max(1);
            morphs.extend(indices.map(|index| Morph { deformer, channel, index }));
        }
    }
    morphs
}

/// A name of its own for each. A deformer's name stays only where it tells two apart.
pub fn names(morphs: &[Morph]) -> Vec<String> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    morphs.iter().for_each(|morph| *uses.entry(morph.short_name()).or_default() += 1);
    let name = |morph: &Morph| match morph.short_name() {
        short if uses[&short] == 1 => short,
        _ => morph.named(&morph.channel.element.name),
    };
    let mut names: Vec<String> = morphs.iter().map(name).collect();
    make_unique(&mut names, "morph");
    names
}

impl<'a> Morph<'a> {
    pub fn shape(&self) -> Option<&'a ufbx::BlendShape> {
        self.channel.keyframes.get(self.index).map(|key| &*key.shape)
    }

    /// The weight of its channel.
    pub fn property(&self) -> Property<'a> {
        Property { element: &self.channel.element, name: "DeformPercent" }
    }

    /// Whether its weight is in proportion to its channel's.
    pub fn is_alone(&self) -> bool {
        self.channel.keyframes.len() <= 1
    }

    /// Each shape is whole at its own weight of the channel, and fades out towards its neighbours'.
    /// The mesh itself stands at 0, and the outermost two run on.
    pub fn weight(&self, channel_weight: f64) -> f64 {
        let Some(own) = self.channel.keyframes.get(self.index) else { return channel_weight };
        let stops = self.channel.keyframes.iter().map(|key| key.target_weight);
        let mut stops: Vec<f64> = stops.chain([0.0]).collect();
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        if stops.len() < 2 {
            return channel_weight;
        }
        let next = stops.partition_point(|&stop| stop <= channel_weight).clamp(1, stops.len() - 1);
        let share = (channel_weight - stops[next - 1]) / (stops[next] - stops[next - 1]);
        match own.target_weight {
            stop if stop == stops[next] => share,
            stop if stop == stops[next - 1] => 1.0 - share,
            _ => 0.0,
        }
    }

    /// Maya calls a channel `blendShape1.smile`. Blender's `smile.L` has no such prefix.
    fn short_name(&self) -> String {
        let whole = &*self.channel.element.name;
        let is_prefix = |&(prefix, rest): &(&str, &str)| {
            let names_shape = |key: &ufbx::BlendKeyframe| key.shape.element.name == rest;
            prefix == &*self.deformer.element.name && prefix != whole && !is_side(rest)
                || self.channel.keyframes.iter().any(names_shape)
        };
        self.named(whole.split_once('.').filter(is_prefix).map_or(whole, |(_, rest)| rest))
    }

    /// The channel's last shape takes its name, and one at 50% is `name@50`.
    fn named(&self, channel: &str) -> String {
        match self.channel.keyframes.get(self.index..).unwrap_or_default() {
            [own, _, ..] => format!("{channel}@{}", (own.target_weight * 1e4).round() / 100.0),
            _ => channel.to_owned(),
        }
    }
}

/// Blender names a deformer after its mesh, which a shape key such as `eye.L` may start with.
fn is_side(suffix: &str) -> bool {
    matches!(suffix, "L" | "R" | "l" | "r") || suffix.bytes().all(|byte| byte.is_ascii_digit())
}
