//! Lends, colours and paints the materials of each type, and gives the shared ones back.

use std::any::Any;
use std::marker::PhantomData;
use std::mem;
use std::sync::Arc;

use animbake::host::ComponentType;
use bevy::prelude::*;
use bevy::reflect::ReflectFromPtr;

use super::copies::{Copies, Materials, Own, Painted, Slot};
use super::looks::COLORING;
use super::surface::{Look, Surface};
use crate::{Animator, from_bevy};

/// How to colour a type of material.
pub(super) struct Access<M> {
    pub read: fn(&M) -> Surface,
    pub write: fn(&mut M, Surface),
    /// Reflection sees all of such a type's numbers.
    pub is_bevys: bool,
}

/// What can be done with the meshes that have one type of material.
pub(crate) trait Kind: Send + Sync {
    fn material(&self) -> ComponentType;

    fn is_on(&self, world: &World, mesh: Entity) -> bool;

    /// That of the mesh's own material, or else of its shared one.
    fn surface(&self, world: &World, mesh: Entity) -> Option<Surface>;

    /// It does nothing to a mesh that has no [`surface`](Self::surface).
    fn set_surface(&self, world: &mut World, mesh: Entity, surface: Surface) -> Option<()>;

    /// The mesh's own material, to change.
    fn lend<'w>(&self, world: &'w mut World, mesh: Entity) -> Option<&'w mut dyn Any>;

    fn note_if_loading(&self, world: &mut World, mesh: Entity);

    /// Gives `visit` the meshes that motions may drive, and whose material has yet to load.
    fn visit_loading(&self, world: &World, visit: &mut dyn FnMut(Entity));

    fn begin_frame(&self, world: &mut World);

    /// Has the mesh show `look` in this frame, and tells whether it is of this kind and has a colour.
    fn paint(&self, world: &mut World, mesh: Entity, root: Entity, look: Look) -> bool;

    /// Drops the copies that are no longer needed, and gives each mesh what it is to draw with.
    fn end_frame(&self, world: &mut World);
}

#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Kinds(Arc<Vec<Arc<dyn Kind>>>);

impl Kinds {
    pub fn of(world: &World) -> Self {
        world.resource::<Self>().clone()
    }
}

/// It does nothing for a type that is known.
pub(super) fn register<S: Slot<M>, M: Asset + Clone>(
    app: &mut App,
    access: Option<Access<M>>,
) -> &mut App {
    if app.world().contains_resource::<Copies<S, M>>() {
        return app;
    }
    let kind = Of::<S, M> { access, slot: PhantomData };
    Arc::make_mut(&mut app.world_mut().get_resource_or_init::<Kinds>().0).push(Arc::new(kind));
    app.init_resource::<Copies<S, M>>().add_observer(
        |inserted: On<Insert<S>>, mut world: bevy::ecs::world::DeferredWorld| {
            if is_loading::<S, M>(&world, inserted.entity) {
                world.resource_mut::<Copies<S, M>>().loading.insert(inserted.entity);
            }
        },
    )
}

/// For a handle that was changed in place, which no observer sees.
pub(super) fn note_if_loading(world: &mut World, entity: Entity) {
    Kinds::of(world).iter().for_each(|kind| kind.note_if_loading(world, entity));
}

pub(super) fn is_driven(world: &World, entity: Entity, kinds: &[ComponentType]) -> bool {
    let animator = world.resource::<Animator>();
    kinds.iter().any(|kind| animator.is_driving(from_bevy(entity), kind))
}

fn is_loading<S: Slot<M>, M: Asset>(world: &World, mesh: Entity) -> bool {
    let Some(id) = world.get::<S>(mesh).map(|slot| slot.id()) else { return false };
    world.get_resource::<Assets<M>>().is_some_and(|assets| !assets.contains(id))
        && world.resource::<AssetServer>().load_state(id).is_loading()
}

struct Of<S, M> {
    access: Option<Access<M>>,
    slot: PhantomData<S>,
}

impl<S: Slot<M>, M: Asset + Clone> Of<S, M> {
    /// Whether the mesh's own material is the shared one again, with no motion left to change it.
    fn is_spent(&self, world: &mut World, mesh: Entity, own: &mut Own<M>) -> Option<bool> {
        let is_known = own.has_differed || self.access.as_ref().is_some_and(|own| own.is_bevys);
        let is_driven =
            is_driven(world, mesh, &[self.material()]) || is_driven(world, mesh, &COLORING);
        if !own.is_unchecked || is_driven && is_known {
            return Some(false);
        }
        own.is_unchecked = is_driven;
        let material =
            world.resource_mut::<Assets<M>>().into_inner().get_mut_untracked(&own.handle)?;
        if let Some(Access { read, write, .. }) = &self.access
            && !is_driven
            && read(material).has_colors_of(read(&own.original))
        {
            write(material, read(&own.original));
        }

        let material = world.resource::<Assets<M>>().get(&own.handle)?;
        let types = world.resource::<AppTypeRegistry>().read();
        let reflection = types.get_type_data::<ReflectFromPtr>(self.material().id())?;
        let original = reflection.as_reflect(&own.original)?.as_partial_reflect();
        let is_same = reflection.as_reflect(material)?.reflect_partial_eq(original)?;
        own.has_differed |= !is_same;
        Some(is_same && is_known && !is_driven)
    }
}

impl<S: Slot<M>, M: Asset + Clone> Kind for Of<S, M> {
    fn material(&self) -> ComponentType {
        ComponentType::of::<M>()
    }

    fn is_on(&self, world: &World, mesh: Entity) -> bool {
        world.get::<S>(mesh).is_some()
    }

    fn surface(&self, world: &World, mesh: Entity) -> Option<Surface> {
        let slot = world.get::<S>(mesh)?;
        let known = world.resource::<Copies<S, M>>().known(mesh, slot);
        let material =
            world.get_resource::<Assets<M>>()?.get(known.map_or(&**slot, Materials::unpainted))?;
        Some((self.access.as_ref()?.read)(material))
    }

    fn set_surface(&self, world: &mut World, mesh: Entity, mut new: Surface) -> Option<()> {
        let Access { read, write, .. } = self.access.as_ref()?;
        Copies::<S, M>::scope(world, |copies, world| {
            copies.copy(world, mesh)?;
            let (material, original) = copies.edit_own(world, mesh)?;
            let original = read(original);
            let alpha = new.color.alpha();
            if alpha != read(material).color.alpha() {
                let is_faded = alpha < 1.0 && alpha != original.color.alpha();
                new.mode = if is_faded { original.fading_mode() } else { original.mode };
            }
            write(material, new);
            Some(())
        })
    }

    fn lend<'w>(&self, world: &'w mut World, mesh: Entity) -> Option<&'w mut dyn Any> {
        let id = Copies::<S, M>::scope(world, |copies, world| {
            let id = copies.copy(world, mesh)?;
            copies.edit(world, id).map(|_| id)
        })?;
        Some(world.resource_mut::<Assets<M>>().into_inner().get_mut_untracked(id)?)
    }

    fn note_if_loading(&self, world: &mut World, mesh: Entity) {
        if is_loading::<S, M>(world, mesh) {
            world.resource_mut::<Copies<S, M>>().loading.insert(mesh);
        }
    }

    fn visit_loading(&self, world: &World, visit: &mut dyn FnMut(Entity)) {
        let copies = world.resource::<Copies<S, M>>();
        let driven =
            copies.meshes.iter().filter(|(_, known)| known.own.is_some()).map(|(mesh, _)| mesh);
        let meshes = copies.loading.iter().chain(driven).copied();
        meshes.filter(|&mesh| is_loading::<S, M>(world, mesh)).for_each(visit);
    }

    fn begin_frame(&self, world: &mut World) {
        Copies::<S, M>::scope(world, |copies, world| {
            let messages = world.get_resource::<Messages<AssetEvent<M>>>();
            let Some(messages) = messages.filter(|_| !copies.painted.is_empty()) else { return };
            for event in copies.events.read(messages) {
                if let AssetEvent::Modified { id } = event {
                    copies.changed.insert(*id);
                }
            }
        });
    }

    fn paint(&self, world: &mut World, mesh: Entity, root: Entity, look: Look) -> bool {
        let Some(Access { read, write, .. }) = &self.access else { return false };
        if !self.is_on(world, mesh) {
            return false;
        }
        Copies::<S, M>::scope(world, |copies, world| {
            let beneath = copies.entry(world, mesh)?.unpainted().id();
            let mut assets = world.get_resource_mut::<Assets<M>>()?;
            let paint = |assets: &Assets<M>| {
                let mut material = assets.get(beneath)?.clone();
                let surface = look.surface(read(&material));
                write(&mut material, surface);
                Some(material)
            };
            let key = (beneath, root);
            if !copies.painted.contains_key(&key) {
                let material = paint(&assets)?;
                copies
                    .painted
                    .insert(key, Painted { handle: assets.add(material), look, is_used: true });
            }
            let painted = copies.painted.get_mut(&key)?;
            let is_stale =
                mem::replace(&mut painted.look, look) != look || copies.changed.contains(&beneath);
            if !mem::replace(&mut painted.is_used, true) && is_stale {
                let material = paint(&assets)?;
                *assets.get_mut(&painted.handle)? = material;
            }
            copies.meshes.get_mut(&mesh)?.painted = Some(painted.handle.clone());
            Some(())
        });
        true
    }

    fn end_frame(&self, world: &mut World) {
        Copies::<S, M>::scope(world, |copies, world| {
            copies.meshes.retain(|&mesh, known| {
                if world.get::<S>(mesh).is_none_or(|slot| slot.id() != known.given) {
                    return false;
                }
                known.own.take_if(|own| self.is_spent(world, mesh, own) == Some(true));
                let painted = known.painted.take();
                let wanted = painted.as_ref().unwrap_or(known.unpainted());
                if let Some(mut slot) =
                    world.get_mut::<S>(mesh).filter(|slot| slot.id() != wanted.id())
                {
                    **slot = wanted.clone();
                }
                known.given = wanted.id();
                known.given != known.shared.id()
            });
            copies.painted.retain(|_, painted| mem::take(&mut painted.is_used));
            copies.changed.clear();
            copies.loading.retain(|&mesh| is_loading::<S, M>(world, mesh));
        });
    }
}
