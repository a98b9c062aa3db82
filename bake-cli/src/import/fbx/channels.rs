//! Lists what each take animates: parts of nodes' transforms, morph weights and named tracks.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use ufbx::{ElementType, PropFlags};

use super::drivers::{Drivers, Keyed, Property};
use super::nodes::{rotation, scale, vector};
use super::shapes::{self, Morph};
use super::tracks;
use crate::import::space::model_matrices;
use crate::import::{Part, Scene, Target};

/// How far added keys may leave a curve, as a share of the rig's size or of a value's range.
/// It leaves most of the 0.1% that a bake may be off by to the chain of parents, and to the bake.
const TOLERANCE: f64 = 2.5e-4;

/// ufbx's `TransformFlags`, which its bindings take as a number and give no number of.
const ONLY_TRANSLATION: u32 = 0x14;
const ONLY_ROTATION: u32 = 0x24;
const ONLY_SCALE: u32 = 0x44;

/// One value that is sampled over a take.
pub struct Channel<'a> {
    /// One, or one for each component of a named track.
    pub targets: Vec<Target>,
    pub drivers: Drivers<'a>,
    pub source: Source<'a>,
    pub tolerance: f32,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Part(&'a ufbx::Node, Part),
    Morph(Morph<'a>),
    Property(Property<'a>),
}

impl Source<'_> {
    /// Padded with zeros.
    pub fn evaluate(self, anim: &ufbx::Anim, time: f64) -> [f32; 4] {
        let only = |node, part| ufbx::evaluate_transform_flags(anim, node, time, part);
        let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
        match self {
            Self::Part(node, Part::Translation) => {
                padded(vector(only(node, ONLY_TRANSLATION).translation))
            }
            Self::Part(node, Part::Rotation) => rotation(only(node, ONLY_ROTATION).rotation),
            Self::Part(node, Part::Scale) => padded(scale(only(node, ONLY_SCALE).scale)),
            Self::Morph(morph) => {
                let weight = morph.weight(ufbx::evaluate_blend_weight(anim, morph.channel, time));
                [weight as f32, 0.0, 0.0, 0.0]
            }
            Self::Property(Property { element, name }) => {
                tracks::components(&ufbx::evaluate_prop(anim, element, name, time))
            }
        }
    }
}

/// Targets, and where their values come from.
type Driven<'a> = (Vec<Target>, Source<'a>);

pub struct Channels<'a> {
    file: &'a ufbx::Scene,
    places: &'a [Option<usize>],
    /// The nodes that another's keys can move, by their numbers in the file.
    followers: Vec<u32>,
    /// What each property drives, where it is no part of a transform.
    floats: BTreeMap<(u32, &'a str), Vec<Driven<'a>>>,
    /// The rig's size, in the unit of each node's translation.
    sizes: Option<Vec<f64>>,
}

impl<'a> Channels<'a> {
    /// `properties` are those of the scene's named tracks.
    pub fn new(
        file: &'a ufbx::Scene,
        places: &'a [Option<usize>],
        scene: &Scene,
        properties: Vec<Property<'a>>,
    ) -> Self {
        let mut floats: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (source, &place) in file.nodes.iter().zip(places) {
            let Some(node) = place else { continue };
            for (morph, shape) in shapes::of(source).into_iter().enumerate() {
                let driven = (vec![Target::Weight { node, morph }], Source::Morph(shape));
                floats.entry(shape.property().origin().key()).or_default().push(driven);
            }
        }
        for (track, property) in properties.into_iter().enumerate() {
            let components = 0..scene.tracks[track].rest.len();
            let targets = components.map(|component| Target::Named { track, component }).collect();
            floats.entry(property.key()).or_default().push((targets, Source::Property(property)));
        }
        let follows = |node: &&ufbx::Node| {
            node.parent.as_ref().is_some_and(|parent| parent.scale_helper.is_some())
                || node.element.props.props.iter().any(|it| it.flags.has_any(PropFlags::CONNECTED))
        };
        let followers = (&file.nodes).into_iter().filter(follows).map(|it| it.element.typed_id);
        Self { file, places, followers: followers.collect(), floats, sizes: sizes(scene) }
    }

    pub fn of(&self, take: &'a ufbx::AnimStack) -> Vec<Channel<'a>> {
        let keyed = Keyed::new(take);
        let mut channels = self.of_nodes(&keyed);
        for property in keyed.properties() {
            for (targets, source) in self.floats.get(&property.key()).cloned().unwrap_or_default() {
                let mut drivers = keyed.of_property(property);
                let mut range = drivers.range();
                if let Source::Morph(morph) = source {
                    range = 1.0;
                    drivers.is_linear &= morph.is_alone();
                }
                channels.push(Channel {
                    targets,
                    drivers,
                    source,
                    tolerance: (TOLERANCE * range) as f32,
                });
            }
        }
        channels
    }

    /// A node that has any key gets all three parts, as a take may hold one still away from its rest.
    fn of_nodes(&self, keyed: &Keyed<'a>) -> Vec<Channel<'a>> {
        let elements = keyed.properties().map(|property| property.element);
        let own: BTreeSet<u32> =
            elements.filter(|it| it.type_ == ElementType::Node).map(|it| it.typed_id).collect();
        let mut channels = Vec::new();
        for &id in own.iter().chain(self.followers.iter().filter(|id| !own.contains(id))) {
            let source = &self.file.nodes[id as usize];
            let Some(node) = self.places[id as usize] else { continue };
            for part in Part::ALL {
                let drivers = keyed.of_part(source, part);
                let unit = match (part, &self.sizes) {
                    (Part::Translation, Some(sizes)) => sizes[node],
                    (Part::Translation, None) => drivers.range(),
                    _ => 1.0,
                };
                if drivers.is_set || own.contains(&id) {
                    channels.push(Channel {
                        targets: vec![Target::Node { node, part }],
                        drivers,
                        source: Source::Part(source, part),
                        tolerance: (TOLERANCE * unit) as f32,
                    });
                }
            }
        }
        channels
    }
}

/// The rig's size in the unit of each node's translation. A lone node has none.
fn sizes(scene: &Scene) -> Option<Vec<f64>> {
    let models = model_matrices(&scene.nodes);
    let origins = models.iter().map(|model| model.translation);
    let diagonal =
        origins.clone().fold(DVec3::MIN, DVec3::max) - origins.fold(DVec3::MAX, DVec3::min);
    let size = Some(diagonal.length()).filter(|&size| size > 1e-3)?;
    let stretch = |parent: usize| {
        (0..3).map(|axis| models[parent].matrix3.col(axis).length()).fold(1e-6, f64::max)
    };
    Some(scene.nodes.iter().map(|node| size / node.parent.map_or(1.0, stretch)).collect())
}
