//! Resamples, reduces and measures clips.

pub(crate) mod settings;
mod units;

pub(crate) use settings::{ClipSettings, Settings};
pub(crate) use units::{Length, Millimetres, Rate};
