//! Lets a flash that starts during another end where that one began.
//!
//! A tween that goes out and back ends at the value that it found. If it finds what another such tween
//! has just written, it takes that one's start in its place, or the value would stick part of the way.

use std::any::TypeId;
use std::collections::HashMap;

use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::{Place, PropertyId, Value};

/// What the round trips of this step have written so far.
#[derive(Default)]
pub(crate) struct RoundTrips {
    /// Stands for the motion that is moving. Its own tweens follow on from each other.
    pub writer: u32,
    slots: HashMap<(Entity, TypeId, PropertyId), usize>,
    trips: Memory,
}

#[derive(Clone)]
struct Trip<V> {
    writer: u32,
    start: V,
    written: V,
}

impl RoundTrips {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.trips.clear();
    }

    /// Notes that a round trip from `start` has just written to `place`.
    pub fn note<C: 'static, V: Value>(
        &mut self,
        entity: Option<Entity>,
        place: &Place<'_, C, V>,
        start: &V,
    ) {
        let Some(key) = key(entity, place) else { return };
        let next = self.slots.len();
        let trip = Trip { writer: self.writer, start: start.clone(), written: place.get() };
        *self.trips.slot(*self.slots.entry(key).or_insert(next)) = Some(trip);
    }

    /// The start of another motion's round trip, if `place` holds what that wrote.
    pub fn start_beneath<C: 'static, V: Value>(
        &self,
        entity: Option<Entity>,
        place: &Place<'_, C, V>,
    ) -> Option<V> {
        let trip = self.trips.get::<Trip<V>>(*self.slots.get(&key(entity, place)?)?)?;
        (trip.writer != self.writer && trip.written == place.get()).then(|| trip.start.clone())
    }
}

fn key<C: 'static, V>(
    entity: Option<Entity>,
    place: &Place<'_, C, V>,
) -> Option<(Entity, TypeId, PropertyId)> {
    let Place::Bound(_, property) = place else { return None };
    Some((entity?, TypeId::of::<C>(), property.id()))
}
