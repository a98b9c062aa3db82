//! The copies of materials that meshes have while motions change them.
//!
//! A mesh draws with the last that it has of three materials: the *shared* one that the game gave it, its *own*
//! copy of that, which motions on the mesh write to, and a *painted* copy of either, which has an ancestor's look.
//! Its handle changes only as a frame ends, just before Bevy announces new assets, so it is never without one.

use std::marker::PhantomData;
use std::mem;
use std::ops::DerefMut;

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::message::MessageCursor;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use super::surface::Look;

/// A component that gives a mesh a material of type `M`.
pub(crate) trait Slot<M: Asset>:
    Component<Mutability = Mutable> + DerefMut<Target = Handle<M>>
{
}
impl<S: Component<Mutability = Mutable> + DerefMut<Target = Handle<M>>, M: Asset> Slot<M> for S {}

#[derive(Resource)]
pub(crate) struct Copies<S: Slot<M>, M: Asset> {
    pub(super) meshes: EntityHashMap<Materials<M>>,
    /// By the material beneath and the root of the look, so a character's meshes share them.
    pub(super) painted: HashMap<(AssetId<M>, Entity), Painted<M>>,
    /// What has changed beneath those.
    pub(super) changed: HashSet<AssetId<M>>,
    pub(super) events: MessageCursor<AssetEvent<M>>,
    pub(super) loading: EntityHashSet,
    slot: PhantomData<S>,
}

/// Those of one mesh.
pub(super) struct Materials<M: Asset> {
    pub(super) shared: Handle<M>,
    pub(super) own: Option<Own<M>>,
    /// It is set anew in each frame.
    pub(super) painted: Option<Handle<M>>,
    /// What the mesh was last given. If it has another, the game has replaced its material.
    pub(super) given: AssetId<M>,
}

pub(super) struct Own<M: Asset> {
    pub(super) handle: Handle<M>,
    /// The shared material, as it was when it was copied.
    pub(super) original: M,
    /// Whether it may have become the same as that again.
    pub(super) is_unchecked: bool,
    /// Whether reflection has seen it differ. Until then, what was changed may be a field that it ignores.
    pub(super) has_differed: bool,
}

pub(super) struct Painted<M: Asset> {
    pub(super) handle: Handle<M>,
    pub(super) look: Look,
    pub(super) is_used: bool,
}

impl<S: Slot<M>, M: Asset> Default for Copies<S, M> {
    fn default() -> Self {
        Self {
            meshes: default(),
            painted: default(),
            changed: default(),
            events: default(),
            loading: default(),
            slot: PhantomData,
        }
    }
}

impl<M: Asset> Materials<M> {
    pub(super) fn unpainted(&self) -> &Handle<M> {
        self.own.as_ref().map_or(&self.shared, |own| &own.handle)
    }
}

impl<S: Slot<M>, M: Asset + Clone> Copies<S, M> {
    /// Takes them out of the world for `work`.
    pub fn scope<R>(world: &mut World, work: impl FnOnce(&mut Self, &mut World) -> R) -> R {
        let mut copies = mem::take(&mut *world.resource_mut::<Self>());
        let result = work(&mut copies, world);
        *world.resource_mut::<Self>() = copies;
        result
    }

    pub(super) fn known(&self, mesh: Entity, slot: &S) -> Option<&Materials<M>> {
        self.meshes.get(&mesh).filter(|known| known.given == slot.id())
    }

    pub fn shared<'a>(&'a self, world: &'a World, mesh: Entity) -> Option<&'a Handle<M>> {
        let slot = world.get::<S>(mesh)?;
        Some(self.known(mesh, slot).map_or(slot, |known| &known.shared))
    }

    pub(super) fn entry(&mut self, world: &World, mesh: Entity) -> Option<&mut Materials<M>> {
        let slot = world.get::<S>(mesh)?;
        if self.known(mesh, slot).is_none() {
            let new =
                Materials { shared: (**slot).clone(), own: None, painted: None, given: slot.id() };
            self.meshes.insert(mesh, new);
        }
        self.meshes.get_mut(&mesh)
    }

    /// Puts another material beneath the mesh's copies.
    pub fn set_shared(&mut self, world: &World, mesh: Entity, shared: Handle<M>) {
        self.entry(world, mesh).into_iter().for_each(|known| known.shared = shared.clone());
    }

    /// A material, to change. What was painted from it follows in the same frame.
    pub fn edit<'w>(&mut self, world: &'w mut World, id: AssetId<M>) -> Option<&'w mut M> {
        if !self.painted.is_empty() {
            self.changed.insert(id);
        }
        Some(world.get_resource_mut::<Assets<M>>()?.into_inner().get_mut(id)?.into_inner())
    }

    /// The mesh's own material, if it has one, and what that was copied from. Both are to change.
    pub fn edit_own<'w>(
        &mut self,
        world: &'w mut World,
        mesh: Entity,
    ) -> Option<(&'w mut M, &mut M)> {
        let id = self.known(mesh, world.get(mesh)?)?.own.as_ref()?.handle.id();
        let material = self.edit(world, id)?;
        let own = self.meshes.get_mut(&mesh)?.own.as_mut()?;
        own.is_unchecked = true;
        Some((material, &mut own.original))
    }

    /// Gives the mesh a material of its own, if it has none.
    pub(super) fn copy(&mut self, world: &mut World, mesh: Entity) -> Option<AssetId<M>> {
        let known = self.entry(world, mesh)?;
        if known.own.is_none() {
            let mut assets = world.get_resource_mut::<Assets<M>>()?;
            let original = assets.get(&known.shared)?.clone();
            let handle = assets.add(original.clone());
            known.own = Some(Own { handle, original, is_unchecked: true, has_differed: false });
        }
        let own = known.own.as_mut()?;
        own.is_unchecked = true;
        Some(own.handle.id())
    }
}
