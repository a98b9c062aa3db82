//! What a running motion remembers, of whatever types, in storage that can be reused.

use std::any::{Any, TypeId};
use std::ops::Range;

/// Anything that a node can remember.
pub(crate) trait Item: Clone + Send + Sync + 'static {}
impl<T: Clone + Send + Sync + 'static> Item for T {}

/// Numbered slots, in one column for each type.
#[derive(Default)]
pub(crate) struct Memory {
    columns: Vec<Column>,
}

struct Column {
    item: TypeId,
    slots: Box<dyn Slots>,
    /// The slot that was last borrowed to be changed.
    latest: usize,
}

/// A `Vec<Option<T>>`.
trait Slots: Any + Send + Sync {
    fn empty(&self) -> Box<dyn Slots>;
    fn len(&self) -> usize;
    fn clear(&mut self);
    /// `other` is of the same type.
    fn append(&mut self, other: &dyn Slots, range: Range<usize>);
}

impl<T: Item> Slots for Vec<Option<T>> {
    fn empty(&self) -> Box<dyn Slots> {
        Box::new(Self::new())
    }

    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn append(&mut self, other: &dyn Slots, range: Range<usize>) {
        self.extend_from_slice(&typed(other)[range]);
    }
}

fn typed<T: Item>(slots: &dyn Slots) -> &Vec<Option<T>> {
    (slots as &dyn Any).downcast_ref().expect("a column holds the type it is filed under")
}

impl Memory {
    #[inline]
    pub fn slot<T: Item>(&mut self, slot: usize) -> &mut Option<T> {
        let index = self.index(TypeId::of::<T>(), || Box::new(Vec::<Option<T>>::new()));
        let column = &mut self.columns[index];
        column.latest = slot;
        let slots: &mut Vec<Option<T>> = (&mut *column.slots as &mut dyn Any)
            .downcast_mut()
            .expect("a column holds the type it is filed under");
        if slots.len() <= slot {
            slots.resize(slot + 1, None);
        }
        &mut slots[slot]
    }

    pub fn get<T: Item>(&self, slot: usize) -> Option<&T> {
        typed(&*self.column::<T>()?.slots).get(slot)?.as_ref()
    }

    /// The `T` that was changed last.
    pub fn latest<T: Item>(&self) -> Option<&T> {
        let column = self.column::<T>()?;
        typed(&*column.slots).get(column.latest)?.as_ref()
    }

    /// Forgets everything, and keeps the storage.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| column.slots.clear());
    }

    fn column<T: Item>(&self) -> Option<&Column> {
        self.columns.iter().find(|column| column.item == TypeId::of::<T>())
    }

    #[inline]
    fn index(&mut self, item: TypeId, empty: impl FnOnce() -> Box<dyn Slots>) -> usize {
        self.columns.iter().position(|column| column.item == item).unwrap_or_else(|| {
            self.columns.push(Column { item, slots: empty(), latest: 0 });
            self.columns.len() - 1
        })
    }

    /// Adds part of `source` to the end of this memory's column of that type.
    fn append(&mut self, source: &Column, slots: Range<usize>, latest: usize) -> Piece {
        let index = self.index(source.item, || source.slots.empty());
        let column = &mut self.columns[index];
        let start = column.slots.len();
        column.slots.append(&*source.slots, slots);
        column.latest = latest;
        Piece { column: index, slots: start..column.slots.len(), latest }
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        for column in &self.columns {
            clone.append(column, 0..column.slots.len(), column.latest);
        }
        clone
    }
}

/// Many memories and single values, end to end, so that their mix may change without allocation.
#[derive(Default)]
pub(crate) struct Saved {
    all: Memory,
    pieces: Vec<Piece>,
    /// For each value in turn, its slot in the column of its type.
    places: Vec<Option<u32>>,
}

struct Piece {
    column: usize,
    slots: Range<usize>,
    latest: usize,
}

impl Saved {
    pub fn clear(&mut self) {
        self.all.clear();
        self.pieces.clear();
        self.places.clear();
    }

    /// Copies `memory` in, and returns what `load` needs to find it.
    pub fn store(&mut self, memory: &Memory) -> Range<usize> {
        let first = self.pieces.len();
        for column in memory.columns.iter().filter(|column| column.slots.len() > 0) {
            self.pieces.push(self.all.append(column, 0..column.slots.len(), column.latest));
        }
        first..self.pieces.len()
    }

    /// Fills an empty memory.
    pub fn load(&self, pieces: Range<usize>, memory: &mut Memory) {
        for piece in &self.pieces[pieces] {
            memory.append(&self.all.columns[piece.column], piece.slots.clone(), piece.latest);
        }
    }

    pub fn next_place(&self) -> usize {
        self.places.len()
    }

    /// Puts `value` in the next place.
    pub fn push<T: Item>(&mut self, value: T) {
        let slot = self.all.column::<T>().map_or(0, |column| column.slots.len());
        *self.all.slot(slot) = Some(value);
        self.places.push(Some(slot as u32));
    }

    /// Leaves the next place empty.
    pub fn skip(&mut self) {
        self.places.push(None);
    }

    pub fn get<T: Item>(&self, place: usize) -> Option<&T> {
        typed(&*self.all.column::<T>()?.slots)[self.places[place]? as usize].as_ref()
    }
}
