//! The colours that are kept in components: those of sprites, text and UI nodes.

use bevy::prelude::*;

use super::surface::Look;

/// Which of an entity's colours it is: the number of its component, and its place in that.
type Key = (u8, usize);

/// Whether [`each`] would find any.
pub(super) fn has_any(entity: EntityRef) -> bool {
    let has = [
        #[cfg(feature = "sprite")]
        EntityRef::contains::<Sprite>,
        #[cfg(feature = "ui")]
        EntityRef::contains::<TextColor>,
        #[cfg(feature = "ui")]
        EntityRef::contains::<Node>,
        |_: &EntityRef| false,
    ];
    has.iter().any(|has| has(&entity))
}

/// Replaces each colour of `entity`, from its main one on. Only what differs counts as changed.
#[cfg_attr(not(any(feature = "sprite", feature = "ui")), allow(unused))]
pub(super) fn each(
    world: &mut World,
    entity: Entity,
    mut replace: impl FnMut(Key, Color) -> Color,
) {
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    let mut number = 0;
    macro_rules! visit {
        ($component:ty, |$own:ident| $colors:expr) => {
            number += 1;
            if let Some(mut component) = entity.get_mut::<$component>() {
                let $own = component.bypass_change_detection();
                let mut has_changed = false;
                for (place, color) in $colors.into_iter().enumerate() {
                    let new = replace((number, place), *color);
                    has_changed |= std::mem::replace(color, new) != new;
                }
                if has_changed {
                    component.set_changed();
                }
            }
        };
    }
    #[cfg(feature = "sprite")]
    visit!(Sprite, |own| [&mut own.color]);
    #[cfg(feature = "ui")]
    {
        visit!(TextColor, |own| [&mut own.0]);
        visit!(ImageNode, |own| [&mut own.color]);
        visit!(BackgroundColor, |own| [&mut own.0]);
        visit!(BorderColor, |own| [&mut own.top, &mut own.right, &mut own.bottom, &mut own.left]);
        visit!(Outline, |own| [&mut own.color]);
        visit!(BoxShadow, |own| own.0.iter_mut().map(|shadow| &mut shadow.color));
        visit!(BackgroundGradient, |own| own.0.iter_mut().flat_map(stops));
        visit!(BorderGradient, |own| own.0.iter_mut().flat_map(stops));
        visit!(TextShadow, |own| [&mut own.color]);
        visit!(bevy::sprite::Text2dShadow, |own| [&mut own.color]);
        visit!(TextBackgroundColor, |own| [&mut own.0]);
        visit!(UnderlineColor, |own| [&mut own.0]);
        visit!(StrikethroughColor, |own| [&mut own.0]);
    }
}

#[cfg(feature = "ui")]
fn stops(gradient: &mut Gradient) -> impl Iterator<Item = &mut Color> {
    let (straight, angular): (&mut [ColorStop], &mut [AngularColorStop]) = match gradient {
        Gradient::Linear(own) => (&mut own.stops, &mut []),
        Gradient::Radial(own) => (&mut own.stops, &mut []),
        Gradient::Conic(own) => (&mut [], &mut own.stops),
    };
    let straight = straight.iter_mut().map(|stop| &mut stop.color);
    straight.chain(angular.iter_mut().map(|stop| &mut stop.color))
}

/// An entity's main colour, and whether any other shows.
pub(super) fn main(world: &mut World, entity: Entity) -> Option<(Color, bool)> {
    let mut found = None;
    each(world, entity, |_, color| {
        match &mut found {
            None => found = Some((color, false)),
            Some((_, has_others)) => *has_others |= color.alpha() > 0.0,
        }
        color
    });
    found
}

pub(super) fn set_main(world: &mut World, entity: Entity, color: Color) {
    let mut new = Some(color);
    each(world, entity, |_, old| new.take().unwrap_or(old));
}

/// Whether it is a sprite whose alpha does not show as a fade.
#[cfg_attr(not(feature = "sprite"), allow(unused))]
pub(super) fn is_hard_sprite(world: &World, entity: Entity) -> bool {
    #[cfg(feature = "sprite")]
    if let Some(sprite) = world.get::<Sprite>(entity) {
        return sprite.alpha_mode != bevy::sprite::SpriteAlphaMode::Blend;
    }
    false
}

/// An entity's own colours, while its components hold what a look makes of them.
#[derive(Default)]
pub(super) struct OwnColors {
    colors: Vec<OwnColor>,
    #[cfg(feature = "sprite")]
    sprite_mode: Option<bevy::sprite::SpriteAlphaMode>,
}

struct OwnColor {
    key: Key,
    own: Color,
    shown: Color,
}

impl OwnColors {
    /// With the default look, the entity has its own colours again.
    pub fn show(&mut self, world: &mut World, entity: Entity, look: Look) {
        each(world, entity, |key, found| {
            let place = self.colors.iter().position(|own| own.key == key).unwrap_or_else(|| {
                self.colors.push(OwnColor { key, own: found, shown: found });
                self.colors.len() - 1
            });
            let color = &mut self.colors[place];
            color.take_in(found);
            color.shown = look.color(color.own);
            color.shown
        });

        #[cfg(feature = "sprite")]
        if let Some(mut sprite) = world.get_mut::<Sprite>(entity) {
            let blend = bevy::sprite::SpriteAlphaMode::Blend;
            if look.share() < 1.0 && sprite.alpha_mode != blend {
                self.sprite_mode = Some(std::mem::replace(&mut sprite.alpha_mode, blend));
            } else if let Some(mode) = self.sprite_mode.take_if(|_| look.share() == 1.0) {
                sprite.alpha_mode = mode;
            }
        }
    }
}

impl OwnColor {
    /// What the game has set meanwhile is the entity's own. It may have set only the alpha, or all but that.
    fn take_in(&mut self, found: Color) {
        if found == self.shown {
            return;
        }
        let keeps_hue = found.with_alpha(1.0) == self.shown.with_alpha(1.0);
        let keeps_alpha = found.alpha() == self.shown.alpha() && found.alpha() > 0.0;
        let alpha = if keeps_alpha { self.own.alpha() } else { found.alpha() };
        self.own = if keeps_hue { self.own } else { found }.with_alpha(alpha);
    }
}
