//! Has named tracks drive the materials, lights and cameras that they point to.

pub(crate) fn plugin(_: &mut bevy::app::App) {}
