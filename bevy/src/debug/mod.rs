//! Shows what characters are doing: with gizmos, and to inspectors.

mod draw;
mod status;

use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;

use crate::plugin::AnimbakeSystems;

pub(crate) mod public {
    pub use super::status::{AnimationStatus, ClipStatus};
    pub use super::{AnimbakeDebugPlugin, AnimbakeGizmos};
}

/// Draws characters' skeletons, targets, feet, colliders and bounds, and gives each an
/// [`AnimationStatus`](status::AnimationStatus). Add it after `DefaultPlugins`.
///
/// [`AnimbakeGizmos`] has a switch for each.
#[derive(Clone, Debug, Default)]
pub struct AnimbakeDebugPlugin;

/// The gizmo group of [`AnimbakeDebugPlugin`]. Every switch starts on, and its lines show through meshes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn hide_bounds(mut store: ResMut<GizmoConfigStore>) {
///     store.config_mut::<AnimbakeGizmos>().1.bounds = false;
/// }
/// ```
#[derive(Clone, Debug, Reflect, GizmoConfigGroup)]
#[reflect(Clone, Default)]
#[non_exhaustive]
pub struct AnimbakeGizmos {
    /// A white line for each bone.
    pub skeletons: bool,
    /// The target of two bones or a chain, in orange.
    pub ik_targets: bool,
    /// The pole of two bones, in magenta.
    pub poles: bool,
    /// The target of a look-at, in yellow.
    pub look_ats: bool,
    /// A ring at each placed foot: green while it is planted, and else red.
    pub feet: bool,
    /// The colliders of spring chains, in cyan.
    pub colliders: bool,
    /// The box that a character is culled by, in blue.
    pub bounds: bool,
}

impl Default for AnimbakeGizmos {
    fn default() -> Self {
        Self {
            skeletons: true,
            ik_targets: true,
            poles: true,
            look_ats: true,
            feet: true,
            colliders: true,
            bounds: true,
        }
    }
}

impl Plugin for AnimbakeDebugPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(AnimbakeGizmos, status::AnimationStatus)>()
            .add_systems(PostUpdate, status::update.after(AnimbakeSystems::Cull));
        if !app.is_plugin_added::<GizmoPlugin>() {
            return error!(
                "`AnimbakeDebugPlugin` draws nothing; add it after `DefaultPlugins` or `GizmoPlugin`"
            );
        }
        let config = GizmoConfig { depth_bias: -1.0, ..default() };
        app.insert_gizmo_config(AnimbakeGizmos::default(), config)
            .add_systems(PostUpdate, draw::characters.after(AnimbakeSystems::Cull));
    }
}
