//! Every test of the plugin, in one program since linking Bevy is slow.

mod allocation;
mod arm;
mod assets;
mod attachments;
mod binding;
mod clocks;
mod compatibility;
mod culling;
mod debug;
mod events;
mod fixed_time;
#[cfg(feature = "gpu")]
mod gpu;
mod hosts;
mod level_of_detail;
mod loading;
mod matching;
mod materials;
mod modifiers;
mod motions;
mod picking;
mod pictures;
mod playing;
mod recorder;
mod reflection;
mod support;
mod tracks;
mod worn;
