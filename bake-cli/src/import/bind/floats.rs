//! Binds a clip file's morph weights and named tracks to a rig.

use std::collections::{BTreeMap, BTreeSet};

use crate::Error;
use crate::error::refuse;
use crate::import::properties::Pointer;
use crate::import::{Clip, Curve, Node, Scene, Target};

/// For each of a clip file's floats, those of the rig that follow it.
pub struct Floats(BTreeMap<Target, Vec<Target>>);

/// Which morph targets follow a weight.
#[derive(Clone, Copy, PartialEq)]
pub enum Morphs {
    /// That of the bound node or, if that has none of the name, any that has.
    OfItsNode,
    /// All of its name, since another character's meshes may be split in any way.
    OfAnyNode,
}

impl Floats {
    /// `bound` has the rig's node for each of the other's. The rig gains any named tracks it lacks.
    pub fn new(
        rig: &mut Scene,
        other: &Scene,
        bound: &[Option<usize>],
        morphs: Morphs,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let track_places = bind_tracks(rig, other, bound, warnings)?;
        let mut by_name: BTreeMap<&str, Vec<Target>> = BTreeMap::new();
        for (node, each) in rig.nodes.iter().enumerate() {
            // A name that was made from an index says nothing of the shape.
            let named = each.morph_names.iter().enumerate();
            for (morph, name) in named.filter(|(morph, name)| **name != format!("morph{morph}")) {
                by_name.entry(name).or_default().push(Target::Weight { node, morph });
            }
        }
        let followers = |target: Target| match target {
            Target::Node { .. } => Vec::new(),
            Target::Named { track, component } => {
                vec![Target::Named { track: track_places[track], component }]
            }
            Target::Weight { node, morph } => {
                let own = bound[node].and_then(|own| {
                    let morph = morph_place(&rig.nodes[own], &other.nodes[node], morph)?;
                    Some(Target::Weight { node: own, morph })
                });
                let namesakes = by_name.get(&*other.nodes[node].morph_names[morph]);
                let namesakes = namesakes.filter(|_| own.is_none() || morphs == Morphs::OfAnyNode);
                own.into_iter().chain(namesakes.into_iter().flatten().copied()).collect()
            }
        };
        let mut targets = BTreeMap::new();
        let mut lost = BTreeSet::new();
        for curve in other.clips.iter().flat_map(|clip| &clip.curves) {
            let found = targets.entry(curve.target).or_insert_with(|| followers(curve.target));
            if let (Target::Weight { node, morph }, []) = (curve.target, &found[..])
                && (curve.moves || curve.value(0)[0] != 0.0)
            {
                lost.insert(&other.nodes[node].morph_names[morph]);
            }
        }
        if !lost.is_empty() {
            warnings.push(format!(
                "these morph targets match none of the rig's, so they are left out: {lost:?}"
            ));
        }
        Ok(Self(targets))
    }

    /// The clip's curves of floats, driving the rig's.
    pub fn curves(&self, clip: &Clip) -> Vec<Curve> {
        let mut curves = BTreeMap::new();
        // Where several weights have one name, each has its own first follower before any other does.
        for most in [1, usize::MAX] {
            for curve in &clip.curves {
                for &target in self.0.get(&curve.target).into_iter().flatten().take(most) {
                    curves.entry(target).or_insert_with(|| Curve { target, ..curve.clone() });
                }
            }
        }
        curves.into_values().collect()
    }
}

/// By name or, where either file has none, by index.
fn morph_place(own: &Node, other: &Node, morph: usize) -> Option<usize> {
    let named = own.morph_names.iter().position(|name| *name == other.morph_names[morph]);
    let nameless = format!("morph{morph}");
    let by_index =
        other.morph_names[morph] == nameless || own.morph_names.get(morph) == Some(&nameless);
    named.or((by_index && morph < own.morph_names.len()).then_some(morph))
}

/// The place in the rig of each of the other's named tracks. The rig gains those that it lacks.
fn bind_tracks(
    rig: &mut Scene,
    other: &Scene,
    bound: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, Error> {
    let places: BTreeMap<usize, usize> =
        other.nodes.iter().map(|node| node.source).zip(0..).collect();
    let own_node = |index: usize| Some(rig.nodes[bound[*places.get(&index)?]?].source);
    let (mut track_places, mut lost) = (Vec::new(), BTreeSet::new());
    for mut track in other.tracks.iter().cloned() {
        if let Some(pointer) = Pointer::split(&track.name) {
            let rebound = match places.get(&pointer.index).filter(|_| pointer.list == "/nodes") {
                Some(&node) => own_node(pointer.index)
                    .map(|own| pointer.of(own))
                    .ok_or_else(|| other.nodes[node].name.clone()),
                None => rig.properties.bind(&other.properties, &pointer, own_node),
            };
            // Left as it is, the pointer would drive whichever item of the rig has that index.
            track.name = rebound.unwrap_or_else(|name| {
                lost.insert(pointer.of(&name));
                pointer.of(name)
            });
        }
        if rig.properties.has_item(&track.name) {
            track.rest = rig.properties.rest(&track.name, track.rest.len()).unwrap_or(track.rest);
        }
        let place = rig.tracks.iter().position(|known| known.name == track.name);
        if place.is_some_and(|place| rig.tracks[place].rest.len() != track.rest.len()) {
            refuse!("{:?} has another type in the rig's file; export both again", track.name);
        }
        track_places.push(place.unwrap_or(rig.tracks.len()));
        rig.tracks.extend(place.is_none().then_some(track));
    }
    if !lost.is_empty() {
        warnings.push(format!(
            "these tracks match nothing in the rig's file, so they go by name: {lost:?}"
        ));
    }
    Ok(track_places)
}
