//! A tween as a leaf of a tree.

use std::any::{Any, TypeId, type_name};

use smallbox::smallbox;

use super::curve::{Line, State, Writer};
use super::tween::{Binding, Tween};
use crate::entity::Entity;
use crate::motions::memory::{Memory, Saved};
use crate::motions::property::{
    Components, Driven, Effects, Extent, Place, Property, Target, Value, Writes,
};
use crate::motions::tree::{AnyLine, Crossing, ErasedLine, Leaf, Purpose, Sweep, SweepParams};
use crate::time::{Ease, Time};

/// The value that a motion's unbound tweens of one type share.
#[derive(Clone)]
struct Unbound<V>(V);

/// The value of a tree's unbound tweens of type `V`; or else the `active` tween's; or else the last `V` that it wrote.
pub(crate) fn value_of_tree<V: Value>(memory: &Memory, active: Option<V>) -> Option<V> {
    let unbound = memory.latest::<Unbound<V>>().map(|value| value.0.clone());
    unbound.or(active).or_else(|| Some(memory.latest::<State<V>>()?.written.clone()))
}

impl<C: Send + Sync + 'static, V: Value> Tween<C, V> {
    /// Lends `write` a writer of its value, and its state, unless its component is missing.
    #[inline]
    fn with_writer(
        &self,
        sweep: &mut Sweep<'_>,
        slot: usize,
        duration: Time,
        write: impl FnOnce(Writer<'_, C, V>, &mut Option<State<V>>, &mut SweepParams<'_>),
    ) {
        let Sweep { memory, target, params, .. } = sweep;
        let entity = target.entity;
        let writer = |place| Writer { curve: &self.curve, duration, entity, place };
        match &self.binding {
            Binding::Property(property) => {
                let Some(component) = target.get::<C>() else {
                    return sweep.note_missing(type_name::<C>());
                };
                write(writer(Place::Bound(component, *property)), memory.slot(slot), params);
            }
            Binding::Unbound(first) => {
                let mut value = memory.slot(0).clone().unwrap_or_else(|| Unbound(first.clone()));
                write(writer(Place::Unbound(&mut value.0)), memory.slot(slot), params);
                *memory.slot(0) = Some(value);
            }
        }
    }
}

impl<C: Send + Sync + 'static, V: Value> Leaf for Tween<C, V> {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing) {
        self.with_writer(sweep, slot, duration, |mut writer, state, params| {
            writer.cross(state, params, crossing)
        });
    }

    fn serves(&self, purpose: Purpose) -> bool {
        self.is_bound()
            && self.curve.is_wobble()
                == matches!(
                    purpose,
                    Purpose::LiftWobbles | Purpose::AddWobbles | Purpose::RewindWobbles
                )
    }

    fn effects(&self) -> Effects {
        self.curve.effects().and(Effects::INNER_WOBBLES.when(self.curve.is_wobble()))
    }

    fn prime(&self, sweep: &mut Sweep<'_>, slot: usize, shows: bool) {
        self.with_writer(sweep, slot, Time::ZERO, |mut writer, state, params| {
            writer.prime(state, params, shows)
        });
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        let writes =
            if self.curve.relative.is_some() { Writes::Relative } else { Writes::Absolute };
        let (component, property) = match &self.binding {
            Binding::Property(property) => (TypeId::of::<C>(), Some(property.id())),
            Binding::Unbound(_) => (TypeId::of::<Unbound<V>>(), None),
        };
        visit(Driven { component, is_bound: property.is_some(), property, writes });
    }

    fn save(&self, target: &mut Target<'_>, saved: &mut Saved) {
        match self.binding {
            Binding::Property(property) => property.save(target.get(), saved),
            Binding::Unbound(_) => saved.skip(),
        }
    }

    fn load(&self, target: &mut Target<'_>, saved: &Saved, place: usize, extent: Extent) {
        if let Binding::Property(property) = self.binding {
            property.load(target.get(), saved, place, extent);
        }
    }

    fn line(&self, memory: &Memory, slot: usize, default_ease: Ease) -> Option<AnyLine> {
        let Binding::Property(property) = self.binding else { return None };
        let line = self.curve.as_line(&memory.get::<State<V>>(slot)?.before, default_ease)?;
        Some(smallbox!(BoundLine { property, line }))
    }
}

struct BoundLine<C, V> {
    property: Property<C, V>,
    line: Line<V>,
}

impl<C: Send + Sync + 'static, V: Value> ErasedLine for BoundLine<C, V> {
    fn write(&self, progress: f32, world: &mut dyn Components, entity: Entity) -> bool {
        let value = self.line.at(progress);
        world.get(entity).map(|component| self.property.set(component, value)).is_some()
    }

    fn remember(&self, progress: f32, memory: &mut Memory, slot: usize, position: i64) {
        if let Some(state) = memory.slot::<State<V>>(slot) {
            state.written = self.line.at(progress);
            state.written_at = position;
        }
    }

    fn read(&self, progress: f32, slot: &mut dyn Any) {
        if let Some(slot) = slot.downcast_mut::<Option<V>>() {
            *slot = Some(self.line.at(progress));
        }
    }
}
