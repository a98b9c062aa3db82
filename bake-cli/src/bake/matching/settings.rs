//! What a state asks of its motion database.

use crate::Error;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Matching {
    /// That of the graph and that of the state, with a slash between.
    pub name: String,
    /// Where it is asked for, to begin an error with.
    pub place: String,
    /// Of the clips to match from.
    pub patterns: Vec<String>,
    /// `None` mirrors the takes if the character is symmetric.
    pub mirror: Option<bool>,
    /// Nodes whose places and speeds count, besides the feet.
    pub nodes: Vec<String>,
    pub weights: Weights,
    pub tags: Vec<(String, Vec<TaggedSpan>)>,
}

/// What each kind of feature is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weights {
    pub path: f64,
    pub facing: f64,
    pub feet: f64,
    pub hips: f64,
    pub nodes: f64,
}

impl Matching {
    /// `error`, at its line. It is about no name, or a manifest would look for that in its own text.
    pub(super) fn blame(&self, error: Error) -> Error {
        Error::new(error.kind(), error).within(&self.place)
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self { path: 1.0, facing: 1.0, feet: 1.0, hips: 1.0, nodes: 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TaggedSpan {
    pub pattern: String,
    /// In seconds of the baked clip.
    pub start: f64,
    pub end: Option<f64>,
}
