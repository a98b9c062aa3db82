//! Every test of the plugin, in one program since linking Bevy is slow.

mod arm;
mod assets;
mod binding;
mod clocks;
mod compatibility;
mod culling;
mod debug;
mod events;
mod fixed_time;
mod hosts;
mod materials;
mod modifiers;
mod motions;
mod pictures;
mod playing;
mod reflection;
mod support;
mod tracks;
