//! Says why a motion was cancelled, if its entity lacked what it drives.

use animbake::{Cancellation, MotionEventKind};
use bevy::prelude::*;

use crate::report::Reporter;
use crate::{AnimbakeSystems, MotionEvent};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, report_cancelled.in_set(AnimbakeSystems::Apply));
}

fn report_cancelled(
    mut events: MessageReader<MotionEvent>,
    names: Query<&Name>,
    reporter: Res<Reporter>,
) {
    for event in events.read() {
        if let MotionEventKind::Cancelled(Cancellation::MissingComponent(kind)) = event.kind {
            let (lack, mend) = explain(kind);
            reporter.error(format_args!(
                "a motion on {} was cancelled: an entity that it drives or follows has no {lack}; {mend}",
                describe(names.get(event.entity).ok()),
            ));
        }
    }
}

/// It leaves out the id, so that a crowd with one fault logs one error.
pub(super) fn describe(name: Option<&Name>) -> String {
    name.map_or_else(|| "an entity with no `Name`".into(), |name| format!("{:?}", name.as_str()))
}

/// What an entity lacks if it has no component of the type named, and the mend.
fn explain(kind: &str) -> (&str, &'static str) {
    let is_ours = kind.starts_with("animbake::") || kind.starts_with("bevy_animbake::");
    match kind.rsplit("::").next().filter(|_| is_ours) {
        Some("Color" | "Opacity" | "Glow" | "Tint") => (
            "material, sprite or UI node to colour, and nor have its descendants",
            "give it one, or use `field!` for a material of your own",
        ),
        Some("Intensity") => ("light", "play it on the light's own entity"),
        Some("AtlasIndex") => ("`Sprite` or `ImageNode` with a texture atlas", "give it one"),
        Some("Visible") => ("`Visibility`", "give it one"),
        Some("Transform") => (
            "`Transform`",
            "give it one, or move a UI node by `UI_TRANSLATION_X`, `UI_SCALE` and the like",
        ),
        Some("Player" | "Pose") => {
            ("`Player` and `Pose`", "play it with `play_motion`, on the `Animated` entity")
        }
        Some("Modifiers") => ("`Modifiers`", "give it an empty one"),
        _ => (
            kind,
            "play it on an entity that has one, which for a material is the mesh's own; a material of your \
             own also needs `app.animate_material`",
        ),
    }
}
