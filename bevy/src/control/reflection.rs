//! Registers the components, so that inspectors show them and scene files hold them.

use std::any::TypeId;

use bevy::asset::ReflectHandle;
use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::reflect::{CreateTypeData, GetTypeRegistration};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::animated::Animated;
use super::components::{Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale};
use super::facing::Facing;
use super::modifiers::{IkTargets, Riding};
use crate::assets::blob::{Blob, BlobClip};

pub(super) fn plugin(app: &mut App) {
    app.register_type::<Animated>()
        .register_type::<(RootMotion, RootWarp, TimeScale)>()
        .register_type::<(Facing, IkTargets, Riding)>()
        // With these, a scene file has a handle's path.
        .register_type_data::<Handle<Blob>, ReflectHandle>()
        .register_type_data::<Handle<BlobClip>, ReflectHandle>();
    register_built::<Player>(app);
    register_built::<Pose>(app);
    register_built::<Machine>(app);
    register_built::<Modifiers>(app);
}

/// For a component that [`Animated`] builds. It points into a blob, so a scene file has only its name,
/// and loading that inserts nothing.
fn register_built<C>(app: &mut App)
where
    C: Component<Mutability = Mutable> + Clone + Reflect + TypePath + GetTypeRegistration,
{
    fn insert<C: Component + Clone>(entity: &mut EntityWorldMut, value: &dyn PartialReflect) {
        if let Some(component) = value.try_downcast_ref::<C>() {
            entity.insert(component.clone());
        }
    }
    let mut functions =
        <ReflectComponent as CreateTypeData<C>>::create_type_data(()).fn_pointers().clone();
    functions.insert = |entity, value, _| insert::<C>(entity, value);
    functions.apply_or_insert_mapped = |entity, value, _, _, _| insert::<C>(entity, value);
    functions.copy = |from, to, source, target, _| {
        if let Some(component) = from.get::<C>(source) {
            to.entity_mut(target).insert(component.clone());
        }
    };
    app.register_type::<C>();
    let mut registry = app.world().resource::<AppTypeRegistry>().write();
    if let Some(registration) = registry.get_mut(TypeId::of::<C>()) {
        registration.insert(ReflectComponent::new(functions));
    }
}

/// As its scale.
impl Serialize for TimeScale {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(out)
    }
}

impl<'de> Deserialize<'de> for TimeScale {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        f32::deserialize(input).map(Self::new)
    }
}

#[derive(Serialize, Deserialize)]
enum RootMotionMode {
    Applied,
    Reported,
}

/// As `Applied` or `Reported`.
impl Serialize for RootMotion {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mode =
            if self.is_applied() { RootMotionMode::Applied } else { RootMotionMode::Reported };
        mode.serialize(out)
    }
}

impl<'de> Deserialize<'de> for RootMotion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(match RootMotionMode::deserialize(input)? {
            RootMotionMode::Applied => Self::applied(),
            RootMotionMode::Reported => Self::reported(),
        })
    }
}
