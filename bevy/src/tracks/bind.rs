//! Finds what each track of a rig points to in a character's scene.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

use super::drivers::{Driver, Part, Target, TrackedMaterial};
use super::fields::{self, Field, Input, Numbers};
use super::marks::{SourceCamera, SourceLight, SourceMaterial, TEXTURES};

const MATERIALS: &str = "/materials/";
const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights/";
const CAMERAS: &str = "/cameras/";

/// Gives the targets among `entities`, and the tracks that point to something that Bevy does not have.
pub(super) fn bind(
    world: &mut World,
    rig: &animbake::Rig,
    entities: &[Entity],
) -> (Vec<Box<dyn Target>>, Vec<String>) {
    let mut binder = Binder {
        rest: animbake::Pose::new(rig),
        targets: Vec::new(),
        items: BTreeSet::new(),
        used: BTreeSet::new(),
    };
    let mut materials = BTreeMap::new();
    for &entity in entities {
        if let Some(source) = world.get::<SourceMaterial>(entity) {
            materials.entry(source.index).or_insert((source.clone(), Vec::new())).1.push(entity);
        }
        if let Some(SourceLight(index)) = world.get(entity) {
            let item = format!("{LIGHTS}{index}/");
            binder.part(world, entity, &item, component, fields::DIRECTIONAL_LIGHT);
            binder.part(world, entity, &item, component, fields::POINT_LIGHT);
            binder.part(world, entity, &item, component, fields::SPOT_LIGHT);
        }
        if let Some(SourceCamera(index)) = world.get(entity) {
            let item = format!("{CAMERAS}{index}/");
            binder.part(world, entity, &item, perspective, fields::PERSPECTIVE);
            binder.part(world, entity, &item, orthographic, fields::ORTHOGRAPHIC);
        }
    }
    materials.into_values().for_each(|(source, meshes)| binder.material(&source, meshes));
    let unknown = rig.tracks().map(|(name, _)| name).filter(|name| binder.is_unknown(name));
    let unknown = unknown.map(String::from).collect();
    (binder.targets, unknown)
}

struct Binder {
    rest: animbake::Pose,
    targets: Vec<Box<dyn Target>>,
    /// The pointers to the materials, lights and cameras that the scene has.
    items: BTreeSet<String>,
    used: BTreeSet<String>,
}

impl Binder {
    /// `numbers` are for the inputs that have no track.
    fn driver<T>(
        &mut self,
        item: &str,
        field: &'static Field<T>,
        numbers: Numbers,
    ) -> Option<Driver<T>> {
        let track = |Input(pointer, width, _): &Input| {
            let name = format!("{item}{pointer}");
            self.rest.track(&name).is_ok_and(|rest| rest.len() == *width).then_some(name)
        };
        let tracks: Vec<_> = field.inputs.iter().map(track).collect();
        tracks.iter().flatten().next()?;
        self.used.extend(tracks.iter().flatten().cloned());
        let mut driver = Driver { field, tracks, numbers, has_changed: false, has_moved: false };
        driver.read(&|name, _| super::of_pose(&self.rest, name));
        Some(Driver { has_moved: false, ..driver })
    }

    fn drivers<T>(&mut self, item: &str, fields: &'static [Field<T>]) -> Vec<Driver<T>> {
        self.items.insert(item.into());
        fields.iter().filter_map(|field| self.driver(item, field, default())).collect()
    }

    fn part<T: Clone + Send + Sync>(
        &mut self,
        world: &mut World,
        entity: Entity,
        item: &str,
        find: fn(&mut World, Entity) -> Option<Mut<'_, T>>,
        fields: &'static [Field<T>],
    ) {
        let Some(untouched) = find(world, entity).map(|own| own.clone()) else { return };
        let drivers = self.drivers(item, fields);
        if !drivers.is_empty() {
            self.targets.push(Box::new(Part { entity, find, untouched, drivers }));
        }
    }

    fn material(&mut self, source: &SourceMaterial, meshes: Vec<Entity>) {
        let item = format!("{MATERIALS}{}/", source.index);
        let mut drivers = self.drivers(&item, fields::MATERIAL);
        let [red, green, blue, strength] = source.emissive;
        drivers.extend(self.driver(&item, &fields::EMISSIVE, [red, green, blue, strength, 0.0]));

        let transform = |texture| format!("{item}{texture}/extensions/KHR_texture_transform/");
        let first = transform(TEXTURES[source.texture]);
        drivers.extend(self.driver(&first, &fields::TEXTURE_TRANSFORM, source.transform));
        // Exporters give each texture a track, and in Bevy the others move with the first.
        for Input(part, ..) in fields::TEXTURE_TRANSFORM.inputs {
            if self.used.contains(&format!("{first}{part}")) {
                self.used.extend(TEXTURES.map(|texture| transform(texture) + part));
            }
        }
        if !drivers.is_empty() {
            self.targets.push(Box::new(TrackedMaterial { meshes, drivers, copies: Vec::new() }));
        }
    }

    fn is_unknown(&self, track: &str) -> bool {
        let is_the_games = !track.starts_with('/') || track.contains("/extras/");
        let is_in_other_scene =
            [MATERIALS, LIGHTS, CAMERAS].iter().any(|list| track.starts_with(list))
                && !self.items.iter().any(|item| track.starts_with(item));
        // These are bound with the scene's nodes.
        let is_a_nodes = track.ends_with("/KHR_node_visibility/visible")
            || track.starts_with("/meshes/") && track.contains("/weights");
        !(self.used.contains(track) || is_the_games || is_in_other_scene || is_a_nodes)
    }
}

fn component<C: Component<Mutability = Mutable>>(
    world: &mut World,
    entity: Entity,
) -> Option<Mut<'_, C>> {
    world.get_mut(entity)
}

fn perspective(world: &mut World, entity: Entity) -> Option<Mut<'_, PerspectiveProjection>> {
    world.get_mut::<Projection>(entity)?.filter_map_unchanged(|projection| match projection {
        Projection::Perspective(own) => Some(own),
        _ => None,
    })
}

fn orthographic(world: &mut World, entity: Entity) -> Option<Mut<'_, OrthographicProjection>> {
    world.get_mut::<Projection>(entity)?.filter_map_unchanged(|projection| match projection {
        Projection::Orthographic(own) => Some(own),
        _ => None,
    })
}
