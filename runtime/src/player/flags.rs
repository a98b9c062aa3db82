//! A player's flags, and how long those that are triggers wait to be taken.

use smallvec::SmallVec;

use crate::time::Time;

/// Flags and machines both go by their bits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    /// A trigger is on until the first machine takes it.
    pub(super) on: u64,
    pub(super) triggers: SmallVec<[Trigger; 2]>,
}

/// A trigger that has not lapsed. Changing this changes the saved format.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trigger {
    pub bit: u8,
    left: Time,
    /// The game said how long it is to wait, so no transition holds it for longer.
    is_timed: bool,
    /// The machines that have taken it. The others still may.
    taken_by: u64,
}

/// About as early as a player presses a button and still means it.
const PATIENCE: Time = Time::hz(5);

impl Flags {
    #[inline]
    pub fn is_on(&self, bit: usize) -> bool {
        self.on >> bit & 1 == 1
    }

    /// Whether `machine` sees it as on.
    #[inline]
    pub fn is_on_for(&self, bit: usize, machine: u64) -> bool {
        let is_left = |own: &Trigger| usize::from(own.bit) == bit && own.taken_by & machine == 0;
        self.is_on(bit) || self.triggers.iter().any(is_left)
    }

    pub fn set(&mut self, bit: usize, on: bool) {
        self.triggers.retain(|own| usize::from(own.bit) != bit);
        self.on = self.on & !(1 << bit) | u64::from(on) << bit;
    }

    pub fn set_for(&mut self, bit: usize, patience: Time) {
        self.set(bit, true);
        let trigger = self.trigger(bit);
        trigger.left = patience;
        trigger.is_timed = true;
    }

    pub fn take(&mut self, bit: usize, machine: u64) {
        self.on &= !(1 << bit);
        self.trigger(bit).taken_by |= machine;
    }

    /// Whether any of `triggers` can still be taken.
    #[inline]
    pub fn has_waiting(&self, triggers: u64) -> bool {
        self.on & triggers != 0 || !self.triggers.is_empty()
    }

    /// Lets `triggers` wait for `span`. Those that are `awaited` outlast their usual time.
    pub fn wait(&mut self, span: Time, triggers: u64, awaited: u64) {
        let mut new = self.on & triggers;
        while new != 0 {
            self.trigger(new.trailing_zeros() as usize);
            new &= new - 1;
        }
        self.triggers.retain(|own| {
            own.left -= span;
            let waits = own.left >= Time::ZERO || !own.is_timed && awaited >> own.bit & 1 == 1;
            self.on &= !(u64::from(!waits) << own.bit);
            waits
        });
    }

    /// The same flags on the bits that `new_bit` gives.
    pub(super) fn moved(&self, new_bit: impl Fn(usize) -> Option<usize>) -> Self {
        let on = (0..64).filter(|&bit| self.is_on(bit)).filter_map(&new_bit);
        let moved = |own: &Trigger| Some(Trigger { bit: new_bit(own.bit.into())? as u8, ..*own });
        Self {
            on: on.fold(0, |all, bit| all | 1 << bit),
            triggers: self.triggers.iter().filter_map(moved).collect(),
        }
    }

    fn trigger(&mut self, bit: usize) -> &mut Trigger {
        let bit = bit as u8;
        let place = self.triggers.iter().position(|own| own.bit == bit).unwrap_or_else(|| {
            self.triggers.push(Trigger { bit, left: PATIENCE, is_timed: false, taken_by: 0 });
            self.triggers.len() - 1
        });
        &mut self.triggers[place]
    }
}
