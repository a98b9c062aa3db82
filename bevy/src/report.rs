//! Logs each error once, however many characters or frames it comes from.

use std::collections::HashSet;
use std::fmt::{Display, Write};
use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct Reporter {
    /// What has been said, and room to spell a message out, so that a repeated one allocates nothing.
    said: Mutex<(HashSet<String>, String)>,
}

impl Reporter {
    pub fn error(&self, message: impl Display) {
        let (said, text) = &mut *self.said.lock().unwrap_or_else(PoisonError::into_inner);
        text.clear();
        _ = write!(text, "{message}");
        if !said.contains(text) {
            error!("{text}");
            said.insert(text.clone());
        }
    }
}

/// How a message names an asset.
pub(crate) fn name_of<A: Asset>(handle: &Handle<A>) -> String {
    handle
        .path()
        .map_or_else(|| format!("an unnamed {}", A::short_type_path()), ToString::to_string)
}
