//! A small third-person game. Run it with `cargo run --example game`.
//!
//! Beat the guards and climb the stairs, and the gate opens.

mod cutscene;
mod guards;
mod hero;
mod interface;
mod level;
#[cfg(test)]
mod script;

use bevy::prelude::*;
use bevy_animbake::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins.set(fixtures()), game)).run();
}

fn fixtures() -> AssetPlugin {
    AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures").into(),
        ..default()
    }
}

fn game(app: &mut App) {
    app.add_plugins((AnimbakePlugin::default(), MeshPickingPlugin))
        .add_plugins((
            level::plugin,
            hero::plugin,
            guards::plugin,
            cutscene::plugin,
            interface::plugin,
        ))
        .insert_resource(LevelOfDetail::default());
}
