//! A cache in front of a map whose keys are our own ids.

const SLOTS: usize = 256;

/// Each id has one slot, by its low bits. A look in a hash map would take as long as all else for a character.
///
/// Its owner fills it from the map, and empties it whenever a value may change or a use must be noted again.
pub(super) struct Recent(Box<[Option<(u64, u32)>; SLOTS]>);

impl Recent {
    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<u32> {
        self.0[id as usize % SLOTS].filter(|&(own, _)| own == id).map(|(_, value)| value)
    }

    pub fn put(&mut self, id: u64, value: u32) {
        self.0[id as usize % SLOTS] = Some((id, value));
    }

    pub fn clear(&mut self) {
        self.0.fill(None);
    }
}

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([None; SLOTS]))
    }
}
