//! Motion matching, on the takes of the fixture generator.

mod baking;
mod character;
#[path = "../baker/support.rs"]
#[allow(dead_code, reason = "the baker's tests use the rest")]
mod folder;
mod recorder;
mod search;
mod states;
mod steering;
