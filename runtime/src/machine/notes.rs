//! What a machine that is being recorded keeps of its decisions.

use std::fmt::{self, Write};

use arrayvec::{ArrayString, ArrayVec};

/// Something that a machine did, or would not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    /// The state that it was in.
    pub from: u32,
    /// The state that it entered or was asked for.
    pub to: u32,
    /// Why it went there, or did not.
    pub cause: Cause,
}

/// Why a machine changed state, or did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It took the transition of this order.
    Transition(u32),
    /// The game asked.
    Request,
    /// A request that had been refused was allowed at last.
    Buffered,
    /// A one-shot ended.
    Ended,
    /// The game asked, and was refused for the reason of this code.
    Refused(u32),
}

impl Note {
    pub(crate) fn to_words(self) -> [u32; 4] {
        let (cause, number) = match self.cause {
            Cause::Transition(order) => (0, order),
            Cause::Request => (1, 0),
            Cause::Buffered => (2, 0),
            Cause::Ended => (3, 0),
            Cause::Refused(code) => (4, code),
        };
        [self.from, self.to, cause, number]
    }

    /// `None` for one of a later release, or that names none of so many `states`.
    pub(crate) fn from_words([from, to, cause, number]: [u32; 4], states: usize) -> Option<Self> {
        let causes = [
            Cause::Transition(number),
            Cause::Request,
            Cause::Buffered,
            Cause::Ended,
            Cause::Refused(number),
        ];
        let cause = *causes.get(cause as usize)?;
        ((from.max(to) as usize) < states).then_some(Self { from, to, cause })
    }
}

/// One layer's machine has one. Past its room, later notes are dropped until the recorder takes them.
#[derive(Default)]
pub(super) struct Notes {
    pub list: ArrayVec<Note, 64>,
    /// The first few states that were asked for and are not there, as far as each fits.
    pub unknown: ArrayVec<Shortened, 8>,
    /// These are of the end of the last step. The words are verdicts, four at a time.
    pub passes: f32,
    pub verdicts: Vec<[u32; 4]>,
}

impl Notes {
    pub fn add_unknown(&mut self, name: fmt::Arguments) {
        let mut text = Shortened::default();
        let _ = text.write_fmt(name);
        let _ = self.unknown.try_push(text);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.list.clear();
        self.unknown.clear();
    }
}

/// The start of a text.
#[derive(Default)]
pub(super) struct Shortened(pub ArrayString<64>);

impl Write for Shortened {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|letter| self.0.try_push(letter)).map_err(|_| fmt::Error)
    }
}
