//! Lets a flash that starts during another end where that one began.
//!
//! A tween that goes out and back ends at the value that it found. If it starts while another motion
//! has such a trip under way, it takes that one's start in its place, or the value would stick part of the way.

use std::any::TypeId;
use std::collections::HashMap;

use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::{Place, PropertyId, Value};

/// Where the round trips began that are under way in the motions that meet others.
#[derive(Default)]
pub(crate) struct RoundTrips {
    /// Stands for the motion that is moving. Its own tweens follow on from each other.
    pub writer: u32,
    slots: HashMap<(Entity, TypeId, PropertyId), usize>,
    starts: Memory,
}

impl RoundTrips {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.starts.clear();
    }

    /// Notes that a round trip of `place` began at `start`.
    pub fn note<C: 'static, V: Value>(
        &mut self,
        entity: Option<Entity>,
        place: &Place<'_, C, V>,
        start: &V,
    ) {
        let Some(key) = key(entity, place) else { return };
        let next = self.slots.len();
        *self.starts.slot(*self.slots.entry(key).or_insert(next)) =
            Some((self.writer, start.clone()));
    }

    /// That start, if it is another motion's. A tween that `writes` there uses it up, since the next stage of its
    /// motion goes on from what it wrote.
    pub fn start_beneath<C: 'static, V: Value>(
        &mut self,
        entity: Option<Entity>,
        place: &Place<'_, C, V>,
        writes: bool,
    ) -> Option<V> {
        let note = self.starts.slot::<(u32, V)>(*self.slots.get(&key(entity, place)?)?);
        let (writer, start) = if writes { note.take() } else { note.clone() }?;
        (writer != self.writer).then_some(start)
    }
}

fn key<C: 'static, V>(
    entity: Option<Entity>,
    place: &Place<'_, C, V>,
) -> Option<(Entity, TypeId, PropertyId)> {
    let Place::Bound(_, property) = place else { return None };
    Some((entity?, TypeId::of::<C>(), property.id()))
}
