//! A tween with its types erased: as a leaf of a tree, and as a lone motion.

use std::any::{Any, TypeId, type_name};

use smallbox::smallbox;

use super::curve::{Line, State, Surroundings};
use super::driven::{Driven, Writes};
use super::lone::{AnyTween, ErasedTween, Timing};
use super::memory::{Memory, Saved};
use super::node::Leaf;
use super::property::Place;
use super::running::{MotionHandle, Motions};
use super::steady::{AnyLine, ErasedLine};
use super::sweep::{Crossing, Sweep};
use super::target::{Components, Target};
use super::tween::Binding;
use super::wobble::Wobbles;
use super::{Property, Tween, Value};
use crate::entity::Entity;
use crate::time::{Ease, Time};

/// The value that a motion's unbound tweens of one type share.
#[derive(Clone)]
pub(super) struct Unbound<V>(pub V);

impl<C: Send + Sync + 'static, V: Value> Tween<C, V> {
    /// Lends `write` its state and its value, unless its component is missing.
    #[inline]
    fn with_place(
        &self,
        sweep: &mut Sweep<'_>,
        slot: usize,
        write: impl FnOnce(&mut Option<State<V>>, Place<'_, C, V>, &mut Wobbles),
    ) {
        let Sweep { memory, target, missing, wobbles, .. } = sweep;
        match &self.binding {
            Binding::Property(property) => match target.get::<C>() {
                Some(component) => {
                    write(memory.slot(slot), Place::Bound(component, *property), wobbles)
                }
                None => *missing = missing.or(Some(type_name::<C>())),
            },
            Binding::Unbound(first) => {
                let mut value = memory.slot(0).clone().unwrap_or_else(|| Unbound(first.clone()));
                write(memory.slot(slot), Place::Unbound(&mut value.0), wobbles);
                *memory.slot(0) = Some(value);
            }
        }
    }
}

impl<C: Send + Sync + 'static, V: Value> Leaf for Tween<C, V> {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing) {
        let Sweep { ease, goal, target: Target { entity, .. }, .. } = *sweep;
        self.with_place(sweep, slot, |state, place, wobbles| {
            self.curve.write(
                state,
                place,
                duration,
                Surroundings { ease, entity, wobbles: Some(wobbles), goal },
                crossing,
            );
        });
    }

    fn cross_again(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing) {
        let surroundings =
            Surroundings { ease: sweep.ease, entity: None, wobbles: None, goal: sweep.goal };
        if let (Binding::Property(property), Some(component)) = (&self.binding, sweep.target.get())
        {
            let place = Place::Bound(component, *property);
            self.curve.write_again(sweep.memory.get(slot), place, duration, surroundings, crossing);
        }
    }

    fn is_from(&self) -> bool {
        self.curve.is_from
    }

    fn prime(&self, sweep: &mut Sweep<'_>, slot: usize, shows: bool) {
        self.with_place(sweep, slot, |state, place, _| self.curve.prime(state, place, shows));
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        let writes =
            if self.curve.relative.is_some() { Writes::Relative } else { Writes::Absolute };
        let (component, property) = match &self.binding {
            Binding::Property(property) => (TypeId::of::<C>(), Some(property.id())),
            Binding::Unbound(_) => (TypeId::of::<Unbound<V>>(), None),
        };
        visit(Driven {
            component,
            is_bound: property.is_some(),
            property,
            writes,
            is_wobble: self.curve.is_wobble(),
        });
    }

    fn save(&self, target: &mut Target<'_>, saved: &mut Saved) {
        match self.binding {
            Binding::Property(property) => property.save(target.get(), saved),
            Binding::Unbound(_) => saved.skip(),
        }
    }

    fn load(&self, target: &mut Target<'_>, saved: &Saved, place: usize) {
        if let Binding::Property(property) = self.binding {
            property.load(target.get(), saved, place);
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

impl<C: Send + Sync + 'static, V: Value> ErasedTween for Tween<C, V> {
    #[inline]
    fn duplicate(&self) -> AnyTween {
        smallbox!(self.clone())
    }

    fn to_leaf(&self) -> Box<dyn Leaf> {
        Box::new(self.clone())
    }

    fn start(
        &self,
        timing: Timing,
        motions: &mut Motions,
        entity: Option<Entity>,
    ) -> Result<MotionHandle, &'static str> {
        motions.start_timed(self.clone(), timing, entity)
    }
}
