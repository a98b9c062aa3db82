//! How many passes something plays.

/// How many times a clip or a motion plays. A number converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// So many passes in all. There and back is two.
    Times(u32),
    /// Without end.
    Forever,
}

impl From<u32> for Repeat {
    fn from(times: u32) -> Self {
        Self::Times(times)
    }
}
