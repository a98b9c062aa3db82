//! On fixed time, draws each `Transform` that the step writes between the last two steps.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::animator::Animator;
use super::interpolation::blend;

/// A move is a teleport if its speed is above this and so is its change of speed, in units a second.
/// The game's own moves have the lower limit, since a tween may set off at any speed.
const GAME_LIMIT: f32 = 40.0;
const STEP_LIMIT: f32 = 200.0;
/// Long steps do not raise the distance that those limits allow.
const LONGEST_STEP: f32 = 0.1;

/// The entities whose `Transform` the animator has lately written.
#[derive(Resource, Default)]
pub(super) struct Moves(EntityHashMap<Move>);

/// From the start of the fixed schedules to their end, so it covers the game's own steering too.
struct Move {
    start: Transform,
    end: Transform,
    before_step: Vec3,
    /// How far the step moved it.
    stepped: Vec3,
    /// How far the game and the step moved it the time before.
    earlier: [Vec3; 2],
    /// Whether the animator wrote it in this step.
    is_written: bool,
    /// The game's `Transform`, while a blend stands in for it.
    actual: Option<Transform>,
}

impl Moves {
    fn take_from(&mut self, animator: &mut Animator) {
        for (entity, start) in animator.host.moved.iter_mut().flat_map(|moved| moved.drain(..)) {
            let new = Move {
                start,
                end: start,
                before_step: start.translation,
                stepped: Vec3::ZERO,
                earlier: [Vec3::ZERO; 2],
                is_written: true,
                actual: None,
            };
            self.0.entry(entity).or_insert(new).is_written = true;
        }
    }
}

/// What a seek, a restore or real time wrote outside the fixed schedules is drawn at once.
fn forget_jumps(animator: &mut Animator) {
    animator.host.moved.iter_mut().for_each(Vec::clear);
}

pub(super) fn begin(
    mut moves: ResMut<Moves>,
    mut animator: ResMut<Animator>,
    transforms: Query<&Transform>,
) {
    forget_jumps(&mut animator);
    moves.0.retain(|&entity, own| {
        let Ok(&transform) = transforms.get(entity) else { return false };
        own.start = transform;
        std::mem::take(&mut own.is_written)
    });
}

pub(super) fn before_step(
    mut moves: ResMut<Moves>,
    mut animator: ResMut<Animator>,
    transforms: Query<&Transform>,
) {
    moves.take_from(&mut animator);
    for (&entity, own) in &mut moves.0 {
        own.before_step = transforms.get(entity).unwrap_or(&own.start).translation;
    }
}

pub(super) fn after_step(
    mut moves: ResMut<Moves>,
    mut animator: ResMut<Animator>,
    transforms: Query<&Transform>,
) {
    moves.take_from(&mut animator);
    for (&entity, own) in &mut moves.0 {
        own.stepped = transforms.get(entity).unwrap_or(&own.start).translation - own.before_step;
    }
}

pub(super) fn end(time: Res<Time<Fixed>>, mut moves: ResMut<Moves>, transforms: Query<&Transform>) {
    let seconds = time.timestep().as_secs_f32().min(LONGEST_STEP);
    for (&entity, own) in &mut moves.0 {
        own.end = transforms.get(entity).copied().unwrap_or(own.end);
        let steered = own.end.translation - own.start.translation - own.stepped;
        let earlier = std::mem::replace(&mut own.earlier, [steered, own.stepped]);
        if is_teleport(steered, earlier[0], GAME_LIMIT * seconds)
            || is_teleport(own.stepped, earlier[1], STEP_LIMIT * seconds)
        {
            own.start = own.end;
        }
    }
}

/// What goes on as fast as before, or gathers speed, is no teleport however fast it is.
fn is_teleport(now: Vec3, earlier: Vec3, limit: f32) -> bool {
    now.length() > limit && now.distance(earlier) > limit + 1.5 * earlier.length()
}

pub(super) fn draw(
    time: Res<Time<Fixed>>,
    mut moves: ResMut<Moves>,
    mut animator: ResMut<Animator>,
    mut transforms: Query<&mut Transform>,
) {
    forget_jumps(&mut animator);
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

pub(super) fn undo(mut moves: ResMut<Moves>, mut transforms: Query<&mut Transform>) {
    for (&entity, own) in &mut moves.0 {
        if let (Some(actual), Ok(mut transform)) = (own.actual.take(), transforms.get_mut(entity)) {
            *transform = actual;
        }
    }
}
