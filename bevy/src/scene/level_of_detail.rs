//! Poses distant characters less often, and with fewer joints.

use std::collections::HashMap;

use animbake::{Detail, Rig};
use bevy::prelude::*;

use super::bound::Bound;
use super::culling::Revealed;
use super::sight::{Need, Sight};
use crate::assets::blob::Blob;
use crate::assets::libraries::Libraries;
use crate::control::animated::Animated;
use crate::control::components::Pose;

/// As a resource, it has characters that look small posed less often and without their smallest parts,
/// such as fingers.
///
/// It goes by their size on the screen, so it suits any units, zoom and projection. Clocks, events and root
/// motion do not change. It leaves alone those that are [always posed](crate::AlwaysPosed).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// App::new().insert_resource(LevelOfDetail::default());
/// ```
#[derive(Resource, Clone, Copy, Debug, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_animbake"]
#[non_exhaustive]
pub struct LevelOfDetail {
    /// Under this share of a view's height, a character is posed in every second step. Under half of that it
    /// is every third, and under a quarter every fourth. It is 0.1 at first.
    pub threshold: f32,
}

impl Default for LevelOfDetail {
    fn default() -> Self {
        Self::below(0.1)
    }
}

impl LevelOfDetail {
    /// With another threshold.
    pub fn below(threshold: f32) -> Self {
        Self { threshold }
    }

    fn level(self, share_of_view: f32) -> u8 {
        [1.0, 0.5, 0.25].iter().filter(|&&part| share_of_view < part * self.threshold).count() as u8
    }
}

/// A character must shrink this much further to lose detail, so that one on the line does not flicker.
const HYSTERESIS: f32 = 1.1;

/// It runs once more after the resource has gone, to give back what it took.
pub(super) fn has_work(setting: Option<Res<LevelOfDetail>>, mut was_set: Local<bool>) -> bool {
    std::mem::replace(&mut *was_set, setting.is_some()) || setting.is_some()
}

pub(super) fn choose_levels(
    setting: Option<Res<LevelOfDetail>>,
    cameras: Query<(&Camera, &Projection, &GlobalTransform), With<Camera3d>>,
    mut characters: Query<(Entity, &mut Sight, &mut Pose, &Animated, &GlobalTransform)>,
    mut details: Details,
    mut revealed: ResMut<Revealed>,
    mut views: Local<Vec<(Vec3A, Mat4)>>,
) {
    let active = cameras.iter().filter(|(camera, ..)| camera.is_active);
    views.clear();
    views.extend(active.map(|(_, lens, at)| (at.translation_vec3a(), lens.get_clip_from_view())));

    for (character, mut sight, mut pose, animated, place) in &mut characters {
        let level = match (setting.as_deref(), sight.need) {
            (Some(_), Some(Need::NoPose)) => continue,
            (Some(setting), Some(Need::PoseToDraw)) => {
                let size = pose.rig().size() * place.affine().matrix3.y_axis.length();
                let shares = views.iter().map(|view| share_of_view(size, place, view));
                let share = shares.reduce(f32::max).unwrap_or(f32::INFINITY);
                sight
                    .level
                    .unwrap_or(0)
                    .clamp(setting.level(share * HYSTERESIS), setting.level(share))
            }
            _ => 0,
        };
        if Some(level) == sight.level {
            continue;
        }
        let blob = animated.blob().id();
        let detail = (level > 0).then(|| details.of(character, blob, &pose.rig())).flatten();
        // It is of the pose's own rig.
        _ = pose.set_detail(detail.as_ref());
        pose.set_interval(u16::from(level) + 1);
        revealed.0.extend((level == 0 && sight.level > Some(0)).then_some(character));
        sight.level = Some(level);
    }
}

fn share_of_view(size: f32, place: &GlobalTransform, (eye, clip_from_view): &(Vec3A, Mat4)) -> f32 {
    let distance = eye.distance(place.translation_vec3a());
    let top = *clip_from_view * Vec4::new(0.0, size, -distance, 1.0);
    0.5 * (top.y / top.w).abs()
}

/// One detail for each blob, since only characters that share it are batched.
#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct Details<'w, 's> {
    libraries: Res<'w, Libraries>,
    scenes: Query<'w, 's, &'static Bound>,
    known: Local<'s, HashMap<AssetId<Blob>, (Rig, Detail)>>,
}

impl Details<'_, '_> {
    /// It is made from all that the first character to need it wears.
    fn of(&mut self, character: Entity, blob: AssetId<Blob>, rig: &Rig) -> Option<Detail> {
        if let Some((_, detail)) = self.known.get(&blob).filter(|known| known.0 == *rig) {
            return Some(detail.clone());
        }
        let loaded = self.libraries.blobs.get(&blob).filter(|own| own.library.rig() == *rig)?;
        let mut radii = vec![None; rig.node_count()];
        for bound in self.scenes.iter().filter(|own| own.character == character) {
            for (most, &own) in
                radii.iter_mut().zip(&bound.radii).filter(|(most, own)| **own > **most)
            {
                *most = own;
            }
        }
        let detail = loaded.guests().reach.without_small_parts(&radii);
        self.known.retain(|blob, _| self.libraries.blobs.contains_key(blob));
        self.known.insert(blob, (rig.clone(), detail.clone()));
        Some(detail)
    }
}
