//! The frame that a sprite or a UI image shows.

use std::ops::Range;

use animbake::Time;
use animbake::motion::{Action, Motion, Property, Takes, action, field};
use bevy::image::TextureAtlas;
use bevy::prelude::{Entity, Mut, World};

/// The index into the texture atlas of a `Sprite` or an `ImageNode`.
pub const ATLAS_INDEX: Property<AtlasIndex, usize> = field!(AtlasIndex, 0);

/// What [`ATLAS_INDEX`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtlasIndex(pub usize);

/// Shows each of a texture atlas's `frames` for an equal share of `duration`.
pub fn flipbook<D, E>(frames: Range<usize>, duration: D) -> Motion
where
    Time: Takes<D, E>,
{
    action(Flipbook(frames), duration)
}

struct Flipbook(Range<usize>);

impl Action for Flipbook {
    type Target = AtlasIndex;
    type Start = ();

    fn start(&self, _: &AtlasIndex) {}

    fn update(&self, index: &mut AtlasIndex, _: &(), progress: f32) {
        let count = self.0.len();
        index.0 = self.0.start + ((progress * count as f32) as usize).min(count.saturating_sub(1));
    }
}

pub(super) fn index(world: &mut World, entity: Entity) -> Option<Mut<'_, usize>> {
    fn of(atlas: &mut Option<TextureAtlas>) -> Option<&mut usize> {
        Some(&mut atlas.as_mut()?.index)
    }
    #[cfg(feature = "sprite")]
    if world.get::<bevy::sprite::Sprite>(entity).is_some() {
        let sprite = world.get_mut::<bevy::sprite::Sprite>(entity)?;
        return sprite.filter_map_unchanged(|sprite| of(&mut sprite.texture_atlas));
    }
    #[cfg(feature = "ui")]
    if let Some(image) = world.get_mut::<bevy::ui::widget::ImageNode>(entity) {
        return image.filter_map_unchanged(|image| of(&mut image.texture_atlas));
    }
    None
}
