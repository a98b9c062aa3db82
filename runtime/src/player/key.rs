//! How a game says which layer or parameter it means.

/// A layer or a parameter: by its name, or by a number such as the player gives out.
///
/// Calls take a `&str` or a `usize` in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameOrIndex<'a> {
    /// By name.
    Name(&'a str),
    /// By number.
    Index(usize),
}

impl<'a> From<&'a str> for NameOrIndex<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl<'a> From<&'a String> for NameOrIndex<'a> {
    fn from(name: &'a String) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for NameOrIndex<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// The same, to keep.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Key {
    Name(String),
    Index(usize),
}

impl Key {
    pub fn new<'a>(key: impl Into<NameOrIndex<'a>>) -> Self {
        match key.into() {
            NameOrIndex::Name(name) => Self::Name(name.into()),
            NameOrIndex::Index(index) => Self::Index(index),
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn index(&self) -> Option<usize> {
        if let Self::Index(index) = self { Some(*index) } else { None }
    }
}
