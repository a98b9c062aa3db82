//! Values that are kept only at the steps where they change.

use std::collections::HashMap;

use serde::Serialize;

/// Before its first step it has no value.
#[derive(Serialize)]
pub(super) struct Series<T> {
    steps: Vec<usize>,
    values: Vec<T>,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { steps: Vec::new(), values: Vec::new() }
    }
}

impl<T: PartialEq> Series<T> {
    /// `step` is no earlier than the last, and replaces that if it is the same.
    pub fn set(&mut self, step: usize, value: T) {
        if self.steps.pop_if(|last| *last == step).is_some() {
            self.values.pop();
        }
        if self.values.last() != Some(&value) {
            self.steps.push(step);
            self.values.push(value);
        }
    }
}

/// Tracks in the order in which they first appear.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Named<T> {
    pub list: Vec<T>,
    #[serde(skip)]
    places: HashMap<String, usize>,
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self { list: Vec::new(), places: HashMap::new() }
    }
}

impl<T> Named<T> {
    pub fn place(&mut self, name: &str, new: impl FnOnce() -> T) -> usize {
        self.places.get(name).copied().unwrap_or_else(|| {
            self.places.insert(name.into(), self.list.len());
            self.list.push(new());
            self.list.len() - 1
        })
    }
}

/// To four places, which is short as text. JSON has no NaN.
pub(super) fn rounded(number: f32) -> f32 {
    Some((number * 1e4).round() / 1e4).filter(|own| own.is_finite()).unwrap_or(0.0)
}
