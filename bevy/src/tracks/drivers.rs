//! Reads tracks, and writes those that have changed to a material, a light or a camera.

use bevy::prelude::*;

use super::fields::{Field, Input, Numbers};
use crate::motion::copies::Copies;
use crate::{Animator, from_bevy};

/// Gives the first components of a track of some width.
pub(super) type Read<'a> = &'a dyn Fn(&str, usize) -> Option<[f32; 4]>;

/// One field, and the tracks that drive it.
pub(super) struct Driver<T: 'static> {
    pub field: &'static Field<T>,
    /// The track for each input that has one.
    pub tracks: Vec<Option<String>>,
    pub numbers: Numbers,
    pub has_changed: bool,
    /// Whether it has ever left its rest value. Until then the field is the game's to set.
    pub has_moved: bool,
}

impl<T> Driver<T> {
    pub fn read(&mut self, read: Read) {
        let before = self.numbers;
        let mut place = 0;
        for (Input(_, width, taken), track) in self.field.inputs.iter().zip(&self.tracks) {
            if let Some(numbers) = track.as_ref().and_then(|track| read(track, *width)) {
                self.numbers[place..][..taken.len()].copy_from_slice(&numbers[taken.clone()]);
            }
            place += taken.len();
        }
        self.has_changed = self.numbers != before;
        self.has_moved |= self.has_changed;
    }

    fn write(&self, target: &mut T) {
        (self.field.write)(target, self.numbers);
    }

    /// `untouched` has only what tracks have written. Where `target` differs from it, a running motion wins.
    fn write_beneath_motions(&self, target: &mut T, untouched: &mut T, has_motions: bool) {
        if !(has_motions && (self.field.differs)(target, untouched)) {
            self.write(target);
        }
        self.write(untouched);
    }
}

/// Something in a character's scene that tracks drive.
pub(super) trait Target: Send + Sync {
    fn read(&mut self, read: Read);

    /// The error says what it lacks.
    fn write(&mut self, world: &mut World) -> Result<(), &'static str>;
}

fn changed<T>(drivers: &[Driver<T>]) -> impl Iterator<Item = &Driver<T>> {
    drivers.iter().filter(|driver| driver.has_changed)
}

fn has_motions(world: &mut World, entity: Entity) -> bool {
    !world.resource_mut::<Animator>().motions(from_bevy(entity)).handles().is_empty()
}

/// A light or a camera.
pub(super) struct Part<T: 'static> {
    pub entity: Entity,
    pub find: fn(&mut World, Entity) -> Option<Mut<'_, T>>,
    pub untouched: T,
    pub drivers: Vec<Driver<T>>,
}

impl<T: Send + Sync> Target for Part<T> {
    fn read(&mut self, read: Read) {
        self.drivers.iter_mut().for_each(|driver| driver.read(read));
    }

    fn write(&mut self, world: &mut World) -> Result<(), &'static str> {
        for driver in changed(&self.drivers) {
            let has_motions = has_motions(world, self.entity);
            if let Some(mut target) = (self.find)(world, self.entity) {
                driver.write_beneath_motions(&mut target, &mut self.untouched, has_motions);
            }
        }
        Ok(())
    }
}

/// One of the file's materials, in one character.
pub(super) struct TrackedMaterial {
    pub meshes: Vec<Entity>,
    pub drivers: Vec<Driver<StandardMaterial>>,
    /// The character's copies, each with what it was made from. Bevy has a second material for mirrored
    /// meshes, and the game may give a mesh yet another.
    pub copies: Vec<(AssetId<StandardMaterial>, Handle<StandardMaterial>)>,
}

type StandardCopies = Copies<MeshMaterial3d<StandardMaterial>, StandardMaterial>;

impl TrackedMaterial {
    /// Gives the mesh the character's copy of its material, unless it has that.
    fn adopt(&mut self, world: &mut World, all: &mut StandardCopies, mesh: Entity) -> Option<()> {
        let shared = all.shared(world, mesh)?.id();
        if self.copies.iter().any(|(_, copy)| copy.id() == shared) {
            return Some(());
        }
        let moved = || self.drivers.iter().filter(|driver| driver.has_moved);
        if self.copies.iter().all(|(source, _)| *source != shared) {
            let mut assets = world.get_resource_mut::<Assets<StandardMaterial>>()?;
            let mut copy = assets.get(shared)?.clone();
            moved().for_each(|driver| driver.write(&mut copy));
            self.copies.push((shared, assets.add(copy)));
        }
        let (_, copy) = self.copies.iter().find(|(source, _)| *source == shared)?;
        all.set_shared(world, mesh, copy.clone());
        Some(())
    }
}

impl Target for TrackedMaterial {
    fn read(&mut self, read: Read) {
        self.drivers.iter_mut().for_each(|driver| driver.read(read));
    }

    fn write(&mut self, world: &mut World) -> Result<(), &'static str> {
        if !self.drivers.iter().any(|driver| driver.has_moved) {
            return Ok(());
        }
        StandardCopies::scope(world, |all, world| {
            for place in 0..self.meshes.len() {
                self.adopt(world, all, self.meshes[place]);
            }
            let is_on = |mesh, copy: &Handle<_>| all.shared(world, mesh) == Some(copy);
            self.copies.retain(|(_, copy)| self.meshes.iter().any(|&mesh| is_on(mesh, copy)));
            if changed(&self.drivers).next().is_none() {
                return;
            }
            for (_, copy) in &self.copies {
                if let Some(material) = all.edit(world, copy.id()) {
                    changed(&self.drivers).for_each(|driver| driver.write(material));
                }
            }
            for &mesh in &self.meshes {
                let has_motions = has_motions(world, mesh);
                if let Some((own, original)) = all.edit_own(world, mesh) {
                    changed(&self.drivers).for_each(|driver| {
                        driver.write_beneath_motions(own, original, has_motions)
                    });
                }
            }
        });

        let has_other = |mesh: EntityRef| {
            mesh.contains::<Mesh3d>() && !mesh.contains::<MeshMaterial3d<StandardMaterial>>()
        };
        // A server has meshes, and no materials at all.
        let lacks = world.contains_resource::<Assets<StandardMaterial>>()
            && self.meshes.iter().any(|&mesh| world.get_entity(mesh).is_ok_and(has_other));
        if lacks { Err("a mesh has no `StandardMaterial`") } else { Ok(()) }
    }
}
