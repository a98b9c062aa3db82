//! On fixed time, draws poses and transforms between the last two steps.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use super::animator::Animator;
use crate::control::components::Pose;
use crate::convert::{bevy_transform, runtime_transform};
use crate::plugin::AnimbakeSystems::{Apply, Cull, Prepare, Step};
use crate::scene;

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<Animator>().host.moved = Some(Vec::new());
    app.init_resource::<Moves>()
        .add_systems(FixedFirst, begin_moves)
        .add_systems(FixedPostUpdate, remember_poses.after(Prepare).before(Step))
        .add_systems(FixedPostUpdate, (note_moves, add_to_new_poses).after(Step).before(Apply))
        .add_systems(FixedLast, end_moves)
        .add_systems(PostUpdate, (blend_poses, blend_moves).after(Prepare).before(Apply))
        // `GlobalTransform` has what is drawn by now, so `Transform` can go back to the game's.
        .add_systems(PostUpdate, (undo_blended_moves, scene::transforms::<false>()).after(Cull));
}

/// A character's pose before the last step, and the blend that is drawn.
#[derive(Component)]
pub(crate) struct Interpolated {
    /// Empty if there is no earlier pose to start from.
    locals: Vec<Transform>,
    weights: Vec<f32>,
    drawn: animbake::Pose,
}

impl Interpolated {
    pub fn forget(&mut self) {
        self.locals.clear();
        self.weights.clear();
    }
}

/// A character's pose, in either sense.
#[derive(QueryData)]
pub(crate) struct Poses {
    pub stepped: &'static Pose,
    interpolated: Option<&'static Interpolated>,
}

impl<'w> PosesItem<'w, '_> {
    #[inline]
    pub fn drawn(&self) -> &'w animbake::Pose {
        let blend = self.interpolated.filter(|own| !own.locals.is_empty());
        blend.map_or(&self.stepped.0, |own| &own.drawn)
    }

    /// The pose that is drawn if `DRAWN`, or else that of the last step.
    #[inline]
    pub fn pose<const DRAWN: bool>(&self) -> &'w animbake::Pose {
        if DRAWN { self.drawn() } else { &self.stepped.0 }
    }

    /// The same, but `None` while the character is culled.
    #[inline]
    pub fn unless_culled<const DRAWN: bool>(&self) -> Option<&'w animbake::Pose> {
        (!self.stepped.is_culled()).then(|| self.pose::<DRAWN>())
    }
}

fn add_to_new_poses(mut commands: Commands, poses: Query<(Entity, &Pose), Without<Interpolated>>) {
    for (entity, pose) in &poses {
        let drawn = animbake::Pose::new(&pose.rig());
        commands.entity(entity).try_insert(Interpolated { locals: vec![], weights: vec![], drawn });
    }
}

fn remember_poses(mut characters: Query<(&Pose, &mut Interpolated)>) {
    characters.par_iter_mut().for_each(|(pose, mut earlier)| {
        earlier.forget();
        if pose.is_culled() {
            return;
        }
        for node in 0..pose.matrices().len() {
            earlier.locals.push(bevy_transform(pose.local(node)));
            earlier.weights.extend(pose.weights(node));
        }
    });
}

fn blend_poses(time: Res<Time<Fixed>>, mut characters: Query<(&Pose, &mut Interpolated)>) {
    let share = time.overstep_fraction();
    characters.par_iter_mut().for_each(|(pose, interpolated)| {
        let interpolated = interpolated.into_inner();
        if interpolated.drawn.rig() != pose.rig() {
            interpolated.drawn = animbake::Pose::new(&pose.rig());
            interpolated.forget();
        }
        let Interpolated { locals, weights, drawn } = interpolated;
        let mut earlier_weights = weights.iter();
        for (node, earlier) in locals.iter().enumerate() {
            let local = blend(earlier, &bevy_transform(pose.local(node)), share);
            drawn.set_local(node, runtime_transform(&local));
            let pairs = pose.weights(node).iter().zip(earlier_weights.by_ref());
            for (weight, (later, earlier)) in drawn.weights_mut(node).iter_mut().zip(pairs) {
                *weight = earlier + (later - earlier) * share;
            }
        }
        drawn.update_matrices();
    });
}

/// What does not differ keeps its bits, so a node at rest stays at rest.
fn blend(from: &Transform, to: &Transform, share: f32) -> Transform {
    let is_turning = from.rotation != to.rotation;
    Transform {
        translation: from.translation + (to.translation - from.translation) * share,
        rotation: if is_turning { from.rotation.lerp(to.rotation, share) } else { to.rotation },
        scale: from.scale + (to.scale - from.scale) * share,
    }
}

/// The entities whose `Transform` the animator has lately written.
#[derive(Resource, Default)]
struct Moves(EntityHashMap<Move>);

/// From the start of the fixed schedules to their end, so it covers the game's own steering too.
struct Move {
    start: Transform,
    end: Transform,
    /// Whether the animator wrote it in this step.
    is_written: bool,
    /// The game's `Transform`, while a blend stands in for it.
    actual: Option<Transform>,
}

fn begin_moves(mut moves: ResMut<Moves>, transforms: Query<&Transform>) {
    moves.0.retain(|&entity, own| {
        let Ok(&transform) = transforms.get(entity) else { return false };
        own.start = transform;
        std::mem::take(&mut own.is_written)
    });
}

fn note_moves(mut moves: ResMut<Moves>, mut animator: ResMut<Animator>) {
    for (entity, start) in animator.host.moved.iter_mut().flat_map(|moved| moved.drain(..)) {
        let new = Move { start, end: start, is_written: true, actual: None };
        moves.0.entry(entity).or_insert(new).is_written = true;
    }
}

fn end_moves(mut moves: ResMut<Moves>, transforms: Query<&Transform>) {
    for (&entity, own) in &mut moves.0 {
        own.end = transforms.get(entity).copied().unwrap_or(own.end);
    }
}

fn blend_moves(
    time: Res<Time<Fixed>>,
    mut moves: ResMut<Moves>,
    mut animator: ResMut<Animator>,
    mut transforms: Query<&mut Transform>,
) {
    // What a seek or a restore wrote outside a step is a jump.
    animator.host.moved.iter_mut().for_each(Vec::clear);
    for (&entity, own) in &mut moves.0 {
        let Ok(mut transform) = transforms.get_mut(entity) else { continue };
        let blended = blend(&own.start, &own.end, time.overstep_fraction());
        own.actual = Some(*transform);
        // A part that the game has set since the step, as in a teleport, is drawn as it was set.
        if transform.translation == own.end.translation {
            transform.translation = blended.translation;
        }
        if transform.rotation == own.end.rotation {
            transform.rotation = blended.rotation;
        }
        if transform.scale == own.end.scale {
            transform.scale = blended.scale;
        }
    }
}

fn undo_blended_moves(mut moves: ResMut<Moves>, mut transforms: Query<&mut Transform>) {
    for (&entity, own) in &mut moves.0 {
        if let (Some(actual), Ok(mut transform)) = (own.actual.take(), transforms.get_mut(entity)) {
            *transform = actual;
        }
    }
}
