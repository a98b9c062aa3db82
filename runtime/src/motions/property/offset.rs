//! Properties that sit on top of a clip.

use super::property::Property;
use super::rotation::Rotation;
use crate::math::Transform;
use crate::modify::Modifiers;

/// What is added to a node's translation after the clips have set it, in its parent's space. It rests at zero.
///
/// Shake it, punch it or tween it, and the clip plays on beneath. The entity needs a [`Modifiers`]
/// component, which may be empty. On a prop, any `node` stands for the prop itself.
///
/// ```
/// use animbake::motion::{translation_offset, tween};
/// use animbake::secs;
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let recoil = tween(translation_offset(rig.node("hand_r")?)).punch([0.0, 0.0, -0.05], 1, secs(0.15));
/// # Ok::<(), animbake::Error>(())
/// ```
pub const fn translation_offset(node: usize) -> Property<Modifiers, [f32; 3]> {
    Property::<Modifiers, [f32; 3]>::indexed(
        node,
        |modifiers, node| modifiers.offset(node).translation,
        |modifiers, node, translation| {
            modifiers.set_offset(node, Transform { translation, ..modifiers.offset(node) })
        },
    )
    .at_path(".translation_offset")
}

/// The same for a turn of the node, in its own frame. It rests at no turn.
pub const fn rotation_offset(node: usize) -> Property<Modifiers, Rotation> {
    Property::<Modifiers, Rotation>::indexed(
        node,
        |modifiers, node| Rotation(modifiers.offset(node).rotation),
        |modifiers, node, Rotation(rotation)| {
            modifiers.set_offset(node, Transform { rotation, ..modifiers.offset(node) })
        },
    )
    .at_path(".rotation_offset")
}

/// The same for a factor on the node's scale. It rests at 1.
pub const fn scale_offset(node: usize) -> Property<Modifiers, [f32; 3]> {
    Property::<Modifiers, [f32; 3]>::indexed(
        node,
        |modifiers, node| modifiers.offset(node).scale,
        |modifiers, node, scale| {
            modifiers.set_offset(node, Transform { scale, ..modifiers.offset(node) })
        },
    )
    .at_path(".scale_offset")
}
